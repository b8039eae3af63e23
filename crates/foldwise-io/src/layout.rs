//! Finds the table among a file's rows: titles, header, units, totals, and notes at the side.
//!
//! Text files and sheets share this. Whatever is skipped is put in a note for the user.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use foldwise_core::table::date::is_date;
use foldwise_core::table::number::{Mark, is_missing_number, is_number, parse, spell_briefly};
use foldwise_core::table::{Decimal, cell_error, distinct_names, excerpt, limits, stand_in_name};
use foldwise_core::{Result, Text, data_error, text, usage_error};

use crate::ReadOptions;

/// The rows that a layout is told from.
pub const SAMPLE_ROWS: usize = 100;

/// The last rows of a sample that may be totals and notes.
const MOST_FOOTERS: usize = 10;

/// Fewer cells beside a table are notes, wherever they stand.
const FEWEST_VALUES: usize = 5;

/// The labels of rows that sum up the others.
const TOTALS: &str = "total totals grandtotal subtotal sum 合计 总计 小计 汇总 总和 平均分 平均数 平均值 均值 标准差 最高分 最低分 最大值 最小值 中位数";

/// Where the table stands among the rows that are not blank.
pub struct Layout {
    /// Empty if there is no header.
    pub header_rows: Range<usize>,
    pub first_row: usize,
    pub names: Vec<String>,
    /// Where each column stands in a row.
    pub positions: Vec<usize>,
    /// The cells of a row, notes at the side included. Any further ones must be empty.
    pub width: usize,
    pub notes: Vec<Text>,
    /// Whether an empty row among the others counts, as nothing but their places tells the rows apart.
    pub keeps_empty_rows: bool,
    /// For each position in a row, whether it holds numbers or dates.
    is_numeric: Vec<bool>,
    /// Whether the first column has many values, all different, so that it holds no category.
    has_row_names: bool,
    /// The values seen in the first columns, none of which can be the label of a totals row.
    words: HashSet<String>,
}

/// The first rows of a file, and what most of them look like.
struct Sample<'a> {
    rows: &'a [Vec<Cow<'a, str>>],
    /// The rows far enough down to be data.
    body: &'a [Vec<Cow<'a, str>>],
    width: usize,
    usually_filled: usize,
    is_numeric: Vec<bool>,
}

/// The value that comes most often; between equals, the greatest.
pub fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

fn filled(row: &[Cow<str>]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn cell<'a>(row: &'a [Cow<str>], position: usize) -> &'a str {
    row.get(position).map_or("", |cell| cell)
}

/// How many of `cells` are numbers or dates, and how many are words.
fn tally<'a>(cells: impl Iterator<Item = &'a str>) -> (usize, usize) {
    cells.fold((0, 0), |(numbers, words), cell| match cell {
        _ if is_number(cell) || is_date(cell) => (numbers + 1, words),
        _ if is_missing_number(cell) => (numbers, words),
        _ => (numbers, words + 1),
    })
}

/// Whether `cell` is short enough for a column's name, and no remark.
fn is_name(cell: &str) -> bool {
    cell.chars().count() <= 20 && !cell.contains([':', '：', '=', '，', '。'])
}

fn label_of(cell: &str) -> String {
    cell.trim_end_matches([':', '：']).to_lowercase()
}

fn is_among(label: &str, words: &str) -> bool {
    let word: String = label.split_whitespace().collect();
    words.split(' ').any(|known| known == word)
}

fn quote(row: &[Cow<str>]) -> String {
    let brief = |cell: &Cow<str>| {
        cell.parse().ok().filter(|_| cell.contains('.')).map_or_else(|| cell.to_string(), spell_briefly)
    };
    excerpt(&row.iter().filter(|cell| !cell.is_empty()).take(20).map(brief).collect::<Vec<_>>().join(" "))
}

impl Layout {
    /// The layout of a table whose first rows, blank ones aside, are `rows`.
    pub fn detect(rows: &[Vec<Cow<str>>], options: &ReadOptions) -> Result<Self> {
        let (has_header, expected) = (options.header, &options.expected.features);
        if rows.is_empty() {
            return Err(data_error!(
                "there is no data; give a table with one row per sample",
                "没有数据；请提供每行一个样本的表格"
            ));
        }
        limits::check_size(0, rows.iter().map(Vec::len).max().unwrap_or(0))?;
        let sample = Sample::new(rows);
        let (mut header_row, mut first_row) = sample.find_header(has_header);
        if let Some(row) = rows.iter().position(|row| names_all(row, expected))
            && has_header.is_none()
            && header_row.is_none()
        {
            (header_row, first_row) = (Some(row), row + 1);
        }
        let mut header_rows = header_row.map_or(0..0, |row| row..row + 1);
        let two_rows =
            header_row.filter(|row| row + 1 == first_row).and_then(|row| sample.two_row_header(row));
        if two_rows.is_some() {
            (header_rows.end, first_row) = (first_row + 1, first_row + 1);
        }
        let first_row = first_row + usize::from(sample.is_leading_total(first_row));
        let data = &rows[first_row..];
        let header =
            two_rows.or_else(|| header_row.map(|row| name_each_cell(&rows[row], data, sample.width)));
        let width = header.as_ref().map_or(sample.width, Vec::len);
        let (positions, has_side_notes) =
            find_columns(header.as_deref(), data, width, rows.len() < SAMPLE_ROWS);
        let names =
            distinct_names(positions.iter().map(|&at| header.as_ref().map_or("", |header| cell(header, at))));
        let skipped = (0..first_row).filter(|row| !header_rows.contains(row)).map(|row| quote(&rows[row]));
        let mut notes: Vec<Text> = skipped
            .map(|line| {
                text!("Skipped a line above the data: \"{line}\".", "已跳过数据上方的一行：“{line}”。")
            })
            .take(3)
            .collect();
        if header.is_none() && has_header.is_none() {
            let (first, last) = (stand_in_name(0), stand_in_name(names.len().saturating_sub(1)));
            notes.push(text!(
                "Found no header, so the columns are called {first} to {last}; --header yes reads the first row as names.",
                "未发现表头，各列依次命名为 {first} 至 {last}；若第一行是列名，请加 --header yes。"
            ));
        }
        if has_side_notes {
            notes.push(text!("Skipped the notes to the right of the table.", "已跳过表格右侧的备注。"));
        }
        let firsts = positions
            .iter()
            .take(3)
            .filter(|&&at| at == positions[0] || sample.is_numeric.get(at) != Some(&true));
        let rows_of_data = || data.iter().rev().skip(MOST_FOOTERS.min(data.len() / 2));
        let words =
            firsts.flat_map(|&at| rows_of_data().map(move |row| cell(row, at).to_lowercase())).collect();
        let row_names: HashSet<&str> = data.iter().map(|row| cell(row, positions[0])).collect();
        let width = if header.is_some() { width } else { positions[positions.len() - 1] + 1 };
        Ok(Self {
            header_rows,
            keeps_empty_rows: names.len() == expected.len(),
            first_row,
            names,
            positions,
            width,
            notes,
            has_row_names: row_names.len() >= data.len().max(10),
            is_numeric: sample.is_numeric,
            words,
        })
    }

    /// The columns that hold numbers or dates.
    pub fn numeric_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.positions.len()).filter(|&column| self.is_numeric.get(self.positions[column]) == Some(&true))
    }

    /// The decimal mark as it is given, else as the cells of `sample` show it, else as expected, else `fallback`.
    pub fn decimal(
        &self,
        sample: &[Vec<Cow<str>>],
        options: &ReadOptions,
        fallback: Decimal,
    ) -> Result<Decimal> {
        let fallback = if options.expected.decimal_comma { Decimal::Likely(Mark::Comma) } else { fallback };
        let cells = sample
            .iter()
            .flat_map(|row| self.numeric_columns().map(|column| cell(row, self.positions[column])));
        match options.decimal {
            None => Ok(Decimal::shown_by(cells).unwrap_or(fallback)),
            Some('.') => Ok(Decimal::Given(Mark::Point)),
            Some(',') => Ok(Decimal::Given(Mark::Comma)),
            Some(other) => Err(usage_error!(
                "the decimal mark must be . or , and not \"{other}\"",
                "小数点符号应为 . 或 , 而不是“{other}”"
            )),
        }
    }

    /// Whether `row`, which has no data below it, is a note or a total. If so, that is noted.
    pub fn skip_footer(&mut self, row: &[Cow<str>], above: &[Cow<str>]) -> bool {
        // These may also be a category, and the last two someone's name.
        const SUMMARIES: &str = "mean average median sd std 平均 min max";
        let first =
            self.positions.iter().map(|&at| cell(row, at)).find(|cell| !cell.is_empty()).unwrap_or_default();
        let label = label_of(first);
        let is_category =
            self.words.contains(&label) || above.iter().any(|cell| cell.to_lowercase() == label);
        if tally([label.as_str()].into_iter()).1 == 0 || is_category {
            return false;
        }
        let is_first = !cell(row, self.positions[0]).is_empty();
        let among_numbers = is_first && self.is_numeric.get(self.positions[0]) == Some(&true);
        let is_among = |words: &str| is_among(&label, words);
        let has_gaps = filled(row) < self.names.len();
        let is_total = (is_among(TOTALS) && (is_first || has_gaps))
            || (is_among(SUMMARIES) && (among_numbers || (has_gaps && !label.is_ascii())))
            || (is_among(SUMMARIES) && is_first && self.has_row_names && !is_among("min max"));
        let spaces = |words: &str| words.matches(' ').count();
        let is_like_others =
            row.len() == self.width && self.words.iter().any(|known| spaces(known) >= spaces(&label));
        let is_prose = among_numbers
            || (is_first && (label.contains([':', '：', '`']) || (label.contains(' ') && !is_like_others)));
        let is_signature = row.iter().all(|cell| cell.is_empty() || (cell.contains('：') && !is_date(cell)));
        let is_short = filled(row) == 1
            || (row.len() != self.width && tally(row.iter().map(|cell| &**cell)).0 == 0 && among_numbers);
        let is_footer = self.names.len() > 1 && (is_total || (is_prose && is_short) || is_signature);
        if is_footer {
            let line = quote(row);
            self.notes.push(text!(
                "Skipped a line below the data: \"{line}\".",
                "已跳过数据下方的一行：“{line}”。"
            ));
        }
        is_footer
    }

    /// Fails if a row has a value where the table's first rows left an unnamed column empty.
    pub fn check_gaps(&self, row: usize, cell_at: impl Fn(usize) -> String) -> Result<()> {
        let mut gaps = (0..self.positions[self.positions.len() - 1])
            .filter(|at| self.positions.binary_search(at).is_err());
        let Some(position) = gaps.find(|&at| !cell_at(at).is_empty()) else { return Ok(()) };
        let value = excerpt(&cell_at(position));
        let fault = text!(
            "\"{value}\" stands in a column with no name and no other values; name the column, or delete the cell",
            "“{value}”所在的列既无列名也无其他取值；请为该列命名，或删除该单元格"
        );
        Err(cell_error(row, &(position + 1).to_string(), fault))
    }
}

impl<'a> Sample<'a> {
    fn new(rows: &'a [Vec<Cow<'a, str>>]) -> Self {
        let body = &rows[(rows.len() / 2).min(30)..];
        let width = commonest(body.iter().map(Vec::len)).unwrap_or(0);
        let usually_filled = commonest(body.iter().map(|row| filled(row))).unwrap_or(0);
        let is_numeric = |position| {
            let (first, second) = body.split_at(body.len().div_ceil(2));
            let of = |rows: &[Vec<Cow<str>>]| tally(rows.iter().map(|row| cell(row, position)));
            let (numbers, words) = of(first);
            let (more_numbers, more_words) = if numbers == first.len() { (0, 0) } else { of(second) };
            numbers + more_numbers >= (words + more_words).max(1)
        };
        Self { rows, body, width, usually_filled, is_numeric: (0..width).map(is_numeric).collect() }
    }

    /// The header's row, if there is one, and the first row of data.
    fn find_header(&self, has_header: Option<bool>) -> (Option<usize>, usize) {
        let rows = self.rows;
        let solid = rows.iter().position(|row| self.is_solid(row)).unwrap_or(0);
        let may_name = |row: &usize| self.is_broad(&rows[*row]) && !self.is_data(*row);
        let has_data = |at: &usize| self.body.iter().any(|row| !cell(row, *at).is_empty());
        let fullest = (0..solid).filter(may_name).rev().max_by_key(|&row| {
            let row = &rows[row];
            let named = (0..row.len()).filter(|&at| !row[at].is_empty()).filter(has_data).count();
            (Reverse(row.len().abs_diff(self.width).min(2)), named, filled(row))
        });
        let header = match has_header {
            Some(false) => None,
            Some(true) => fullest.or(Some(solid)),
            None => fullest.or(Some(solid).filter(|row| self.passes_for_header(*row))),
        };
        let is_data = |row: &usize| match header {
            Some(_) => *row >= solid || self.is_data(*row) || !self.is_units(&rows[*row]),
            None => {
                *row >= solid
                    || self.is_data(*row)
                    || (rows[*row].len() == self.width && self.is_broad(&rows[*row]))
            }
        };
        (header, (header.map_or(0, |row| row + 1)..rows.len()).find(is_data).unwrap_or(rows.len()))
    }

    /// Whether `row` is labelled as the total of those below it, as in a yearbook. `Total` may be a name, and must
    /// tower over them.
    fn is_leading_total(&self, row: usize) -> bool {
        let Some((top, below)) = self.rows[row..].split_first() else { return false };
        let label = label_of(cell(top, 0));
        let towers = |at: usize| {
            let size = |cells: &Vec<Cow<str>>| parse(cell(cells, at), Mark::Point).map(f64::abs);
            size(top)
                .zip(below.iter().filter_map(size).reduce(f64::max))
                .is_some_and(|(own, most)| own > 1.5 * most)
        };
        is_among(&label, TOTALS)
            && below.iter().all(|cells| label_of(cell(cells, 0)) != label)
            && (!label.is_ascii() || (0..self.width).any(towers))
    }

    /// The names in row `upper` and the next, if that only divides the names that span several columns.
    ///
    /// The lower row then looks like data when its names are numbers, as years and wavelengths are.
    fn two_row_header(&self, upper: usize) -> Option<Vec<Cow<'a, str>>> {
        let (upper, lower) = (&self.rows[upper], self.rows.get(upper + 1)?);
        let has_data = |at: &usize| self.body.iter().any(|row| !cell(row, *at).is_empty());
        let columns: Vec<usize> = (0..self.width).filter(has_data).collect();
        let is_spanned = |at: usize| {
            cell(upper, at).is_empty()
                || (columns.binary_search(&(at + 1)).is_ok() && cell(upper, at + 1).is_empty())
        };
        let (spanned, single): (Vec<usize>, Vec<usize>) = columns.iter().partition(|&&at| is_spanned(at));
        let divides = !cell(upper, *columns.first()?).is_empty()
            && !spanned.is_empty()
            && !single.is_empty()
            && spanned.iter().all(|&at| !cell(lower, at).is_empty())
            && single.iter().all(|&at| ["", cell(upper, at)].contains(&cell(lower, at)));
        let name = |at: usize| lower.get(at).filter(|name| !name.is_empty()).or(upper.get(at)).cloned();
        divides.then(|| (0..self.width).map(|at| name(at).unwrap_or_default()).collect())
    }

    fn tally_numeric(&self, row: &[Cow<str>]) -> (usize, usize) {
        // Over a column of amounts, a date is a name: sales by month.
        let as_name = |at: usize| {
            !is_number(cell(row, at))
                && is_date(cell(row, at))
                && self.body.iter().any(|other| is_number(cell(other, at)))
        };
        tally(
            (0..self.width)
                .filter(|&at| self.is_numeric[at])
                .map(|at| if as_name(at) { "name" } else { cell(row, at) }),
        )
    }

    /// Whether `row` spans the table, as a title does not.
    fn is_broad(&self, row: &[Cow<str>]) -> bool {
        let has_row_names = self.width == 2 && row.len() == 2 && row[0].is_empty();
        2 * filled(row) > self.usually_filled || has_row_names
    }

    /// Whether `row` has the shape of the data, and numbers where the data has them.
    fn is_solid(&self, row: &[Cow<str>]) -> bool {
        let (numbers, words) = self.tally_numeric(row);
        let fits =
            if self.is_numeric.contains(&true) { numbers > words } else { row.len() + 1 >= self.width };
        fits && self.is_broad(row) && (row.len() + 1 >= self.width || words == 0) && !row[0].starts_with("# ")
    }

    /// Whether a row above the first solid one is data all the same, with gaps or a slip in it.
    fn is_data(&self, row: usize) -> bool {
        let (numbers, words) = self.tally_numeric(&self.rows[row]);
        let is_fraction =
            |cell: &Cow<str>| parse(cell, Mark::Point).is_some_and(|number| number.fract() != 0.0);
        self.rows[row].len() == self.width
            && (numbers > 0 || words == 0)
            && (self.recurring(row) > 0
                || self.rows[row].iter().any(is_fraction)
                || (words == 0 && numbers == filled(&self.rows[row])))
    }

    /// Units, or names in a second language: words where the data has numbers, and nothing like the data.
    fn is_units(&self, row: &[Cow<str>]) -> bool {
        let (numbers, words) = self.tally_numeric(row);
        let is_rule = row.iter().all(|cell| cell.chars().all(|c| "-=:+".contains(c)));
        let is_known = |at: usize| self.body.iter().any(|other| cell(other, at) == cell(row, at));
        let has_category =
            (0..self.width).any(|at| !self.is_numeric[at] && !cell(row, at).is_empty() && is_known(at));
        is_rule || (words > numbers && !has_category)
    }

    /// How many cells of `row`, in columns of text, come again further down.
    fn recurring(&self, row: usize) -> usize {
        let recurs = |&at: &usize| {
            let value = cell(&self.rows[row], at);
            let later = self.rows[row + 1..].iter().filter(|later| **later != self.rows[row]);
            !self.is_numeric[at]
                && !value.is_empty()
                && later.into_iter().any(|later| cell(later, at) == value)
        };
        (0..self.width).filter(recurs).count()
    }

    /// Whether a row that could be data names the columns: new words over text, or numbers in a series.
    fn passes_for_header(&self, row: usize) -> bool {
        let (cells, recurring) = (&self.rows[row], self.recurring(row));
        if !self.is_numeric.contains(&true) {
            return 2 * recurring < self.width;
        }
        let numbers: Vec<f64> = cells.iter().filter_map(|cell| parse(cell, Mark::Point)).collect();
        let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let is_even =
            steps.iter().all(|step| *step == steps[0]) && numbers.iter().all(|number| number.fract() == 0.0);
        let is_ordered = steps.iter().all(|step| *step > 0.0) || steps.iter().all(|step| *step < 0.0);
        let is_series = !steps.is_empty() && is_ordered && (is_even || steps.len() >= 7);
        let has_fractions = self.body.iter().flatten().any(|cell| cell.contains(['.', ',']));
        let counts_columns = is_even
            && steps.len() >= 2
            && steps[0] == 1.0
            && numbers[0] <= 1.0
            && (has_fractions || steps.len() >= 5);
        let repeats = |at: usize| {
            2 * self.body.iter().map(|row| cell(row, at)).collect::<HashSet<_>>().len() <= self.body.len()
        };
        let has_word = self.tally_numeric(cells).1 > 0;
        let has_new_category = (0..self.width).any(|at| !self.is_numeric[at] && repeats(at));
        let signs = [is_series, has_word, has_new_category].into_iter().filter(|sign| *sign).count();
        recurring == 0 && (counts_columns || signs >= 2)
    }
}

/// Whether `row` holds each of some `expected` names.
fn names_all(row: &[Cow<str>], expected: &[String]) -> bool {
    let cells = || row.iter().map(|cell| &**cell).collect::<HashSet<_>>();
    expected.first().is_some_and(|first| row.iter().any(|cell| cell == first))
        && cells().is_superset(&expected.iter().map(String::as_str).collect())
}

/// A name, perhaps empty, for each cell of a row. R writes no name over its row names.
fn name_each_cell<'a>(header: &[Cow<'a, str>], data: &[Vec<Cow<str>>], width: usize) -> Vec<Cow<'a, str>> {
    let mut names = header.to_vec();
    names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).to_owned().into();
    if names.len() == width + 1 && names[0] == "#" {
        names.remove(0);
    }
    if names.len() + 1 == width && data.iter().any(|row| !cell(row, width - 1).is_empty()) {
        let firsts: HashSet<&str> = data.iter().map(|row| cell(row, 0)).collect();
        let has_fraction =
            firsts.iter().any(|first| parse(first, Mark::Point).is_some_and(|n| n.fract() != 0.0));
        let are_row_names = 10 * firsts.len() >= 9 * data.len() && !has_fraction;
        names.insert(if are_row_names { 0 } else { width - 1 }, Cow::default());
    }
    names
}

/// The positions of the table's columns, and whether notes stand to the right of them.
///
/// Unless `data` `is_whole`, a column that is empty there may have values further down.
fn find_columns(
    header: Option<&[Cow<str>]>,
    data: &[Vec<Cow<str>>],
    width: usize,
    is_whole: bool,
) -> (Vec<usize>, bool) {
    let counts: Vec<usize> =
        (0..width).map(|at| data.iter().filter(|row| !cell(row, at).is_empty()).count()).collect();
    let is_named = |at: usize| header.is_some_and(|header| !cell(header, at).is_empty());
    let is_used = |at: usize| is_named(at) || counts[at] > 0;
    let (first, last) =
        ((0..width).find(|&at| is_used(at)).unwrap_or(0), (0..width).rfind(|&at| is_used(at)).unwrap_or(0));
    if header.is_none() {
        return ((first..=last).collect(), false);
    }
    // Notes stand together at the top, where the cells of a sparse column are scattered, late or many numbers.
    let is_data = |at: usize| match data.iter().rposition(|row| !cell(row, at).is_empty()) {
        Some(last) if counts[at] >= FEWEST_VALUES && last >= 2 * counts[at] => true,
        Some(last) => {
            let (numbers, words) = tally(data.iter().map(|row| cell(row, at)));
            last >= SAMPLE_ROWS / 2 || numbers >= words.max(4 * FEWEST_VALUES)
        }
        None => !is_whole && header.is_some_and(|header| is_name(cell(header, at))),
    };
    let is_dense = |&at: &usize| 2 * counts[at] > data.len() || (is_named(at) && is_data(at));
    let last_dense = (0..width).rfind(is_dense).unwrap_or(last);
    let end = (last_dense + 1..=last).find(|&at| !is_named(at)).unwrap_or(last + 1);
    ((first..end).filter(|&at| at == first || is_used(at)).collect(), end <= last)
}
