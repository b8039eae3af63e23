//! Finds the other columns of a target that was spread over one indicator for each class.

use std::cmp::Reverse;

use crate::Feature;
use crate::task::Classes;

/// Among many rare indicators, some cover any rows by chance.
const FEWEST_ROWS: usize = 3;

/// Those of `features` of which exactly one is on wherever the second of two `classes` is off, and none elsewhere.
pub(super) fn siblings<'a>(features: &[&'a Feature], classes: &Classes) -> Vec<&'a Feature> {
    let is_apart = |feature: &&&Feature| {
        let mut cells = feature.values.iter().zip(&classes.labels);
        classes.names.len() == 2 && cells.all(|(&cell, &label)| cell == 0.0 || (cell == 1.0 && label == 0))
    };
    let rows_of = |feature: &'a Feature| {
        (feature, Vec::from_iter((0..classes.labels.len()).filter(|&row| feature.values[row] == 1.0)))
    };
    let mut candidates: Vec<_> = features.iter().filter(is_apart).copied().map(rows_of).collect();
    candidates.sort_by_key(|(_, rows)| Reverse(rows.len()));
    let mut is_covered: Vec<bool> = classes.labels.iter().map(|&label| label == 1).collect();
    candidates.retain(|(_, rows)| {
        let is_new = rows.len() >= FEWEST_ROWS && rows.iter().all(|&row| !is_covered[row]);
        rows.iter().for_each(|&row| is_covered[row] |= is_new);
        is_new
    });
    let is_found = |feature: &&Feature| candidates.iter().any(|(found, _)| found.name == feature.name);
    if is_covered.contains(&false) { Vec::new() } else { features.iter().copied().filter(is_found).collect() }
}
