//! Cells that are more than a category: a measurement such as `120/80`, or several choices such as `tea┋milk`.

use std::collections::HashSet;

use crate::table::number::{is_missing, is_number};
use crate::table::{excerpt, has_more_than};
use crate::task::evenly_spaced;
use crate::{Finding, FindingCode, Text, text};

/// Up to this many different cells make fair categories, whatever they hold.
const FEW_LEVELS: usize = 20;

/// A column is judged by this many of its different cells.
const SAMPLE: usize = 400;

/// What survey tools put between the choices of one answer.
const JOINERS: [char; 7] = ['┋', '|', ';', '；', ',', '，', '、'];

/// The finding for a feature whose categories, `levels`, would be better written as numbers.
pub(super) fn finding(name: &str, levels: &[String]) -> Option<Finding> {
    let message = |advice: Text| {
        text!(
            "Column \"{name}\" was read as categories, one for each different cell. {advice}",
            "列“{name}”被当作类别，每种不同的写法各算一类。{advice}",
            advice = advice
        )
    };
    let message = amounts(name, levels).or_else(|| advice(levels).map(message))?;
    Some(Finding { code: FindingCode::TextInNumbers, columns: vec![name.into()], message })
}

/// How to make features of `levels`, if they are measurements or lists of choices.
pub(super) fn advice(levels: &[String]) -> Option<Text> {
    if let Some(cell) = measurement_among(levels).map(excerpt) {
        return Some(text!(
            "If cells such as \"{cell}\" are measurements, write each number plainly, in one unit and a column of its own: the scores may change a lot.",
            "若“{cell}”之类的单元格是测量值，请统一单位，并把其中每个数值单独存为一列：得分可能因此大不相同。"
        ));
    }
    let cell = excerpt(JOINERS.iter().find_map(|&joiner| list_among(levels, joiner))?);
    Some(text!(
        "If cells such as \"{cell}\" list several choices, give each choice a column of 0 and 1: the scores may change a lot.",
        "若“{cell}”之类的单元格是多选题的答案，请把每个选项单独存为取值 0 和 1 的一列：得分可能因此大不相同。"
    ))
}

fn sample(levels: &[String]) -> impl Iterator<Item = &str> + Clone {
    let most = if levels.len() > FEW_LEVELS { SAMPLE } else { 0 };
    evenly_spaced(levels.len(), SAMPLE)
        .take(most)
        .map(|place| &*levels[place])
        .filter(|level| !is_missing(level))
}

/// One of `levels` that is a measurement with more than a number, if most are measurements.
pub(crate) fn measurement_among(levels: &[String]) -> Option<&str> {
    let mut measured = sample(levels).filter(|level| is_measurement(level));
    (2 * measured.clone().count() > sample(levels).count())
        .then(|| measured.find(|level| !is_number(level)))?
}

/// Whether `cell` opens with a fraction, or is like `35万`, `12×8mm` or a blood pressure. `1.2.3` is a code.
fn is_measurement(cell: &str) -> bool {
    let (first, rest) = leading_digits(cell);
    let mut rest = rest.chars();
    let (sign, (second, end)) = (rest.next(), leading_digits(rest.as_str()));
    match (first.parse::<u32>(), sign, second.parse::<u32>()) {
        (Ok(_), Some('.'), Ok(_)) => !end.starts_with(['.', '_', '-']),
        (Ok(_), Some('万' | '亿'), _) => true,
        (Ok(_), Some('×' | '*' | 'x'), Ok(_)) => true,
        (Ok(upper @ 60..300), Some('/'), Ok(lower @ 30..)) => lower < upper,
        _ => false,
    }
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()))
}

/// One of `levels` with a `joiner`, if they combine a few choices in lists of several lengths.
fn list_among(levels: &[String], joiner: char) -> Option<&str> {
    let (mut lists, count) = (sample(levels).filter(|level| level.contains(joiner)), sample(levels).count());
    let choices = sample(levels).flat_map(|level| level.split(joiner)).map(str::trim);
    let lengths = sample(levels).map(|level| level.matches(joiner).count());
    let are_lists =
        2 * lists.clone().count() > count && !has_more_than(count / 2, choices) && has_more_than(2, lengths);
    lists.next().filter(|_| are_lists)
}

/// The message for categories that are mostly different numbers, bare or with units as in `3.3cm` and `26mm`.
fn amounts(name: &str, levels: &[String]) -> Option<Text> {
    // A band such as `20-29` is a category, and so are a few numbers with many endings, as in `1A` and `1B`.
    let amounts = levels.iter().filter_map(|level| {
        let end =
            level.find(|letter: char| letter.is_alphabetic() || letter == '+').filter(|_| !is_number(level));
        Some(level[..end.unwrap_or(level.len())].trim_end()).filter(|amount| is_number(amount))
    });
    let (count, numbered) = (HashSet::<_>::from_iter(amounts.clone()).len(), amounts.count());
    let word = levels
        .iter()
        .find(|level| !is_number(level))
        .filter(|_| count > FEW_LEVELS && 2 * numbered > levels.len())?;
    let word = excerpt(word);
    Some(text!(
        "Column \"{name}\" has {count} different numbers, but so much text, such as \"{word}\", that it was read as categories. If it is an amount, write it as numbers in one unit.",
        "列“{name}”有 {count} 个不同的数值，但“{word}”之类的文本太多，因此被当作类别。若它是数量，请统一单位并改为数值。"
    ))
}
