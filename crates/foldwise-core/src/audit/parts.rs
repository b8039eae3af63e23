//! The parts of an identifier that may name a group, as `P01` does in `P01_3`.

use crate::table::has_more_than;
use crate::table::number::is_missing;

/// The most different starts of identifiers whose rest may name a group.
const MOST_STARTS: usize = 4;

/// Last digits count visits or repeats if they stay within this, in at least twice as many identifiers.
const MOST_REPEATS: usize = 20;

/// The part of an identifier before one of its [`breaks`], after the first, or before two digits that count repeats.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    Before(usize),
    AfterFirst,
    BeforeCounter,
}

/// The cuts that are worth trying on identifiers with these `levels`.
pub(super) fn cuts_of(levels: &[String]) -> Vec<Cut> {
    let count = levels.get(levels.len() / 2).map_or(0, |level| breaks(level).take(4).count());
    // Eyes, sides and visits are few, and may stand before the patient: `OD_001`.
    let few_starts =
        || !has_more_than(MOST_STARTS, levels.iter().map(|level| part(level, Some(Cut::Before(0)))));
    let ending = (count > 0 && few_starts()).then_some(Cut::AfterFirst);
    let last_digits = |level: &String| level[counter_at(level)?..][..2].parse().ok();
    let counter = counter(levels.iter().filter(|level| !is_missing(level)).map(last_digits));
    (0..count).map(Cut::Before).chain(ending).chain(counter).collect()
}

/// The cut before the `last_digits` of some identifiers, if those count repeats.
pub(super) fn counter(mut last_digits: impl Iterator<Item = Option<usize>>) -> Option<Cut> {
    let count = last_digits.try_fold(0, |count, digits| (digits? <= MOST_REPEATS).then_some(count + 1))?;
    (count >= 2 * MOST_REPEATS).then_some(Cut::BeforeCounter)
}

/// Whether the first few `numbers` have one decimal, or a small fraction as 7.02 has. Few measurements do.
pub(super) fn open_like_repeats(numbers: &[f64]) -> bool {
    let is_measured =
        |&number: &f64| number.fract().abs() > 0.21 && (10.0 * number - (10.0 * number).round()).abs() > 1e-6;
    !numbers.iter().take(8).any(is_measured)
}

/// Whether `numbers` are like 7.1, 7.2, 8.1, 8.2: mostly different, and most whole parts start with the same fraction.
pub(super) fn fractions_count_repeats(numbers: &[f64]) -> bool {
    let mut thousandths: Vec<i64> = numbers.iter().map(|number| (number * 1e3).round() as i64).collect();
    thousandths.sort_unstable();
    thousandths.dedup();
    let mut firsts: Vec<i64> =
        thousandths.chunk_by(|a, b| a / 1000 == b / 1000).map(|own| own[0] % 1000).collect();
    firsts.sort_unstable();
    let alike = firsts.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(0);
    5 * thousandths.len() > 4 * numbers.len() && 5 * alike > 4 * firsts.len()
}

/// Where the last two digits of `text` start, if they follow another.
fn counter_at(text: &str) -> Option<usize> {
    let start = text.rfind(|letter: char| letter.is_ascii_digit())?.checked_sub(2)?;
    text.as_bytes()[start..][..2].iter().all(u8::is_ascii_digit).then_some(start + 1)
}

/// Where `P01_3`, `P01R3` or `P01 (2)` could be cut: at a separator, or where digits end.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    let is_break =
        |pair: &[u8]| b"_-./:#".contains(&pair[1]) || (pair[0].is_ascii_digit() && !pair[1].is_ascii_digit());
    text.as_bytes().windows(2).zip(1..).filter(move |(pair, _)| is_break(pair)).map(|(_, place)| place)
}

pub(super) fn part(text: &str, cut: Option<Cut>) -> &str {
    match cut {
        None => text,
        Some(Cut::Before(place)) => breaks(text).nth(place).map_or(text, |end| &text[..end]),
        Some(Cut::AfterFirst) => breaks(text).next().map_or(text, |start| &text[start..]),
        Some(Cut::BeforeCounter) => counter_at(text).map_or(text, |end| &text[..end]),
    }
}
