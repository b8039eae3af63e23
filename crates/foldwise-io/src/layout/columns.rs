//! Tells a table's columns from the notes at its side.

use std::borrow::Cow;
use std::collections::HashSet;

use foldwise_core::table::number::is_number;

use super::{SAMPLE_ROWS, cell, tally};

/// Fewer cells beside a table are notes, wherever they stand.
const FEWEST_VALUES: usize = 5;

/// The positions of the table's columns, and whether notes stand to the right of them.
///
/// Unless `data` `is_whole`, a column that is empty there may have values further down.
pub fn find_columns(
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
    // Notes and summaries stand at the top, where the cells of a sparse column are scattered or come late.
    let has_name = |at: usize| header.is_some_and(|header| is_name(cell(header, at)));
    let is_data = |at: usize| match data.iter().rposition(|row| !cell(row, at).is_empty()) {
        Some(last) => {
            let values: HashSet<&str> = data.iter().map(|row| cell(row, at)).collect();
            let is_prose = values.len() > counts[at] && tally(values.into_iter()).0 == 0;
            !is_prose && (last >= SAMPLE_ROWS / 2 || (counts[at] >= FEWEST_VALUES && last >= 2 * counts[at]))
        }
        None => !is_whole && has_name(at) && at > 0 && has_name(at - 1),
    };
    let is_dense = |&at: &usize| 2 * counts[at] > data.len() || (is_named(at) && is_data(at));
    let last_dense = (0..width).rfind(is_dense).unwrap_or(last);
    let end = (last_dense + 1..=last).find(|&at| !is_named(at)).unwrap_or(last + 1);
    ((first..end).filter(|&at| at == first || is_used(at)).collect(), end <= last)
}

/// Whether `cell` is short enough for a column's name, and no remark.
fn is_name(cell: &str) -> bool {
    (1..=20).contains(&cell.chars().count())
        && !is_number(cell)
        && !cell.contains([':', '：', '=', '，', '。'])
}
