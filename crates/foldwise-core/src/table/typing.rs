//! The one place where cells become a typed column, whatever format they came from.

use foldhash::HashSet;

use super::number::{
    EXACT_WHOLE, Mark, NONE, PER_CENT, are_whole, bound_in, is_missing, is_missing_number, is_number,
    may_be_zero, parse,
};
use super::{Cells, Column, cell_error, excerpt, limits};
use crate::{Result, Row, text};

/// Beside this few different numbers, `<18` and `>65` may be categories.
const FEW_VALUES: usize = 12;

/// What is known of a table's decimal mark, which settles cells such as `1,234`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// The user said which it is.
    Given(Mark),
    /// The table suggests this one, but a column's own cells count for more.
    Likely(Mark),
    /// Nothing tells, so a column that could be read either way is an error.
    Unknown,
}

impl Default for Decimal {
    fn default() -> Self {
        Self::Likely(Mark::Point)
    }
}

/// What one cell says by itself.
enum Reading {
    Missing,
    Word,
    /// A number, and the decimal mark that it proves.
    Number(f64, Option<Mark>),
    Either {
        point: f64,
        comma: f64,
    },
}

impl Decimal {
    /// The mark that most of `cells` prove, if any proves one.
    pub fn shown_by<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut proof = Proof::default();
        cells.for_each(|cell| proof.add(&Self::Unknown.read(cell)));
        proof.winner().map(Self::Likely)
    }

    /// The mark, when it is given or likely.
    pub fn mark(self) -> Option<Mark> {
        match self {
            Self::Given(mark) | Self::Likely(mark) => Some(mark),
            Self::Unknown => None,
        }
    }

    fn read(self, cell: &str) -> Reading {
        let under =
            |mark| if matches!(self, Self::Given(given) if given != mark) { None } else { parse(cell, mark) };
        if let Ok(whole) = cell.parse::<i32>() {
            return Reading::Number(whole.into(), None);
        }
        match (under(Mark::Point), under(Mark::Comma)) {
            (Some(point), Some(comma)) if point == comma => Reading::Number(point, None),
            (Some(point), Some(comma)) => Reading::Either { point, comma },
            (Some(point), None) => Reading::Number(point, Some(Mark::Point)),
            (None, Some(comma)) => Reading::Number(comma, Some(Mark::Comma)),
            (None, None) if is_missing_number(cell) => Reading::Missing,
            (None, None) => Reading::Word,
        }
    }
}

/// How many cells prove each decimal mark.
#[derive(Default)]
struct Proof {
    point: usize,
    comma: usize,
}

impl Proof {
    fn add(&mut self, reading: &Reading) {
        self.point += usize::from(matches!(reading, Reading::Number(_, Some(Mark::Point))));
        self.comma += usize::from(matches!(reading, Reading::Number(_, Some(Mark::Comma))));
    }

    fn winner(&self) -> Option<Mark> {
        (self.point + self.comma > 0).then_some(if self.comma > self.point {
            Mark::Comma
        } else {
            Mark::Point
        })
    }
}

/// A column read as numbers, before it is known whether that is what it holds.
#[derive(Default)]
struct Draft<'a> {
    numbers: Vec<f64>,
    words: Vec<(Row, &'a str)>,
    /// Cells such as `<0.5`, which count as their bound.
    bounds: Vec<(Row, &'a str)>,
    /// The rows that read either way, with their value under a decimal comma.
    doubtful: Vec<(usize, f64)>,
    proof: Proof,
}

pub(super) fn type_column(name: String, cells: &Cells, decimal: Decimal) -> Result<Column> {
    if let Some(row) = cells.iter().position(|cell| cell.len() > limits::CELL_BYTES) {
        let limit = limits::CELL_BYTES;
        let fault = text!(
            "the cell is past the limit of {limit} bytes; shorten it, or look for a quotation mark left open",
            "单元格超过了 {limit} 字节的上限；请缩短它，或检查是否有未闭合的引号"
        );
        return Err(cell_error(row, &name, fault));
    }
    // Most columns of words are settled by their few distinct values.
    let opens_with_word =
        cells.iter().next().is_some_and(|cell| !is_number(cell) && !is_missing_number(cell));
    let words =
        (opens_with_word && usual_unit(cells).is_none()).then(|| Column::categories(&name, cells.iter()));
    if let Some(words) = words.filter(|words| !words.as_text().1.iter().any(|level| is_number(level))) {
        return Ok(words);
    }
    if let Some(draft) = Draft::read(cells, decimal).filter(|draft| draft.holds_numbers(cells)) {
        return draft.finish(name, cells, decimal);
    }
    if let Some(unit) = usual_unit(cells)
        && let amounts = cells.iter().map(|cell| cell.strip_suffix(unit).unwrap_or(cell)).collect()
        && let Some(draft) = Draft::read(&amounts, decimal)
        && draft.is_measured()
        && draft.holds_numbers(&amounts)
    {
        return Ok(Column { unit: Some(unit.into()), ..draft.finish(name, &amounts, decimal)? });
    }
    check_given_mark(&name, cells, decimal)?;
    Ok(Column::categories(name, cells.iter()))
}

/// Fails if a column is numbers, but only under the mark that the user ruled out.
fn check_given_mark(name: &str, cells: &Cells, decimal: Decimal) -> Result<()> {
    let Decimal::Given(mark) = decimal else { return Ok(()) };
    let is_numbers = Draft::read(cells, Decimal::Unknown).is_some_and(|draft| draft.holds_numbers(cells));
    let clash = cells.iter().enumerate().find(|(_, cell)| is_number(cell) && parse(cell, mark).is_none());
    let Some((row, cell)) = clash.filter(|_| is_numbers) else { return Ok(()) };
    let fault = text!(
        "\"{cell}\" has another decimal mark than --decimal gives; correct the option, or leave it out",
        "“{cell}”的小数点符号与 --decimal 指定的不符；请更正或去掉该选项"
    );
    Err(cell_error(row, name, fault))
}

/// The unit, such as `kg` or `℃`, that follows a number in `cell`.
fn unit_in(cell: &str) -> Option<&str> {
    let (amount, unit) = cell.split_at(cell.find(|c: char| c.is_alphabetic() || "°℃℉㎡".contains(c))?);
    is_number(amount.trim_end()).then_some(unit)
}

/// The unit of the first cell, or else of at least a fifth of the cells.
fn usual_unit(cells: &Cells) -> Option<&str> {
    let present = || cells.iter().filter(|cell| !is_missing_number(cell));
    let is_usual =
        |unit: &&str| 5 * present().filter(|cell| cell.ends_with(unit)).count() >= present().count();
    present().next().and_then(unit_in).or_else(|| present().take(100).find_map(unit_in).filter(is_usual))
}

impl<'a> Draft<'a> {
    /// Gives up on a column that is plainly words, so that text is not parsed to its end.
    fn read(cells: &'a Cells, decimal: Decimal) -> Option<Self> {
        let (mut draft, rows) = (Self::default(), cells.iter().len());
        let mut known_words = HashSet::default();
        for (row, cell) in cells.iter().enumerate() {
            let is_known = known_words.contains(cell);
            let bound = bound_in(cell);
            let reading = if is_known { Reading::Word } else { decimal.read(bound.unwrap_or(cell)) };
            if bound.is_some() && !matches!(reading, Reading::Word) {
                draft.bounds.push((row as Row, cell));
            }
            draft.proof.add(&reading);
            draft.numbers.push(match reading {
                Reading::Missing => f64::NAN,
                Reading::Number(number, _) => number,
                Reading::Either { point, comma } => {
                    draft.doubtful.push((row, comma));
                    point
                }
                Reading::Word if 2 * draft.words.len() >= rows => return None,
                Reading::Word => {
                    known_words.extend((!is_known && known_words.len() < 1000).then_some(cell));
                    draft.words.push((row as Row, cell));
                    f64::NAN
                }
            });
        }
        Some(draft)
    }

    /// Tells numbers with a few stray words from categories such as `0, 1, 2, 3+`, and from long codes.
    fn holds_numbers(&self, cells: &Cells) -> bool {
        let plain = cells
            .iter()
            .zip(&self.numbers)
            .filter(|(cell, number)| !number.is_nan() && bound_in(cell).is_none());
        let are_amounts = self.bounds.is_empty() || has_more_than(FEW_VALUES, plain.map(|(cell, _)| cell));
        let bounds = if are_amounts { &[] } else { &self.bounds[..] };
        let numbers = self.numbers.iter().filter(|number| !number.is_nan()).count() - bounds.len();
        let words = self.words.len() + bounds.len();
        if numbers == 0 {
            return cells.iter().all(is_missing);
        }
        let too_long = |(cell, number): &(&str, &f64)| {
            **number >= EXACT_WHOLE && cell.bytes().all(|b| b.is_ascii_digit())
        };
        if 2 * cells.iter().zip(&self.numbers).filter(too_long).count() > numbers {
            return false;
        }
        if 50 * words <= numbers || (words == 1 && numbers >= 3) {
            return true;
        }

        let few_words = !has_more_than(3, self.words.iter().chain(bounds).map(|(_, word)| word));
        self.is_measured() && (4 * words <= numbers || (few_words && words < numbers))
    }

    /// Whether the numbers are amounts, as opposed to a few numbered categories.
    fn is_measured(&self) -> bool {
        let present = self.numbers.iter().filter(|number| !number.is_nan());
        !are_whole(&self.numbers) || has_more_than(20, present.map(|number| number.to_bits()))
    }

    fn finish(mut self, name: String, cells: &'a Cells, decimal: Decimal) -> Result<Column> {
        self.settle_mark(&name, cells, decimal)?;
        let unit = self.has_percentages(&name, cells)?.then(|| PER_CENT.to_owned());
        self.words.extend((0..).zip(cells.iter()).filter(|(_, cell)| *cell == NONE));
        self.words.append(&mut self.bounds);
        self.words.sort_unstable();
        let strays = self.words.into_iter().map(|(row, word)| (row, word.to_owned())).collect();
        let may_be_zero = cells.iter().find(|cell| may_be_zero(cell)).map(String::from);
        Ok(Column { strays, unit, may_be_zero, ..Column::numbers(name, self.numbers) })
    }

    fn settle_mark(&mut self, name: &str, cells: &Cells, decimal: Decimal) -> Result<()> {
        match self.proof.winner().or(decimal.mark()) {
            Some(Mark::Point) => {}
            Some(Mark::Comma) => self.doubtful.iter().for_each(|&(row, comma)| self.numbers[row] = comma),
            None => {
                // With nothing to say otherwise, 1.234 is what every program writes for a fraction.
                if let Some(&(row, comma)) =
                    self.doubtful.iter().find(|(row, comma)| comma.abs() < self.numbers[*row].abs())
                {
                    let (cell, point) = (cells.iter().nth(row).unwrap_or_default(), self.numbers[row]);
                    let fault = text!(
                        "\"{cell}\" could be {point} or {comma}; give the decimal mark with --decimal . or --decimal ,",
                        "“{cell}”既可能是 {point}，也可能是 {comma}；请用 --decimal . 或 --decimal , 指明小数点符号"
                    );
                    return Err(cell_error(row, name, fault));
                }
            }
        }
        Ok(())
    }

    /// Beside `12%`, a bare `15` is more likely 15% than 1500%, but that is for the user to say.
    fn has_percentages(&self, name: &str, cells: &Cells) -> Result<bool> {
        let is_percentage = |cell: &str| cell.ends_with(['%', '％']);
        let all = || cells.iter().zip(&self.numbers).enumerate().filter(|(_, (_, number))| !number.is_nan());
        let Some((_, (percentage, _))) = all().find(|(_, (cell, _))| is_percentage(cell)) else {
            return Ok(false);
        };
        let Some((row, (bare, _))) =
            all().find(|(_, (cell, number))| !is_percentage(cell) && number.abs() > 1.0)
        else {
            return Ok(true);
        };
        let (bare, percentage) = (excerpt(bare), excerpt(percentage));
        let fault = text!(
            "\"{bare}\" has no per cent sign, but \"{percentage}\" in the same column has; write them all one way",
            "“{bare}”没有百分号，而同列的“{percentage}”有；请统一写法"
        );
        Err(cell_error(row, name, fault))
    }
}

/// Whether `items` has more than `count` distinct values, found without reading further than needed.
pub(crate) fn has_more_than<T: std::hash::Hash + Eq>(
    count: usize,
    mut items: impl Iterator<Item = T>,
) -> bool {
    let mut seen = HashSet::default();
    items.any(|item| seen.insert(item) && seen.len() > count)
}
