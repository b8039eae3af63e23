//! Finds columns whose weighted sum is a numeric target, by forward selection.

use super::likeness::some_rows;
use crate::task::pick;
use crate::{Feature, Row};

const ROWS: usize = 400;

/// Past this many terms, the search goes on only at a pace that would explain everything in the terms that remain.
const FEW_TERMS: usize = 12;

/// The share of the target's variance that an identity may leave, through rounding.
const LEFT: f64 = 1e-4;

/// The same as a share of what a lag of the target leaves.
const LEFT_OF_LAG: f64 = 0.01;

/// The fewest of `features` whose weighted sum gives `target`; empty when there are none.
pub(super) fn terms<'a>(features: &[&'a Feature], target: &[f64], lag: Option<&Feature>) -> Vec<&'a Feature> {
    let rows = some_rows(target.len(), ROWS);
    let (numeric, rows) = complete_cases(features, rows);
    let left_by = |lag: &Feature| {
        let rows: Vec<Row> = rows.iter().copied().filter(|&row| !lag.values[row as usize].is_nan()).collect();
        Some(1.0 - dot(&standardised(&lag.values, &rows)?, &standardised(target, &rows)?).powi(2))
    };
    let most_left = lag.and_then(left_by).map_or(LEFT, |left| LEFT.min(LEFT_OF_LAG * left));
    let select = |features: &[&'a Feature]| select(features, target, &rows, most_left);
    let Some(mut terms) = select(&numeric) else { return Vec::new() };
    for position in (0..terms.len()).rev() {
        let without = [&terms[..position], &terms[position + 1..]].concat();
        if select(&without).is_some() {
            terms = without;
        }
    }
    features.iter().copied().filter(|feature| terms.iter().any(|term| term.name == feature.name)).collect()
}

/// The correlation of `first` and `second` once what `given` explains is taken from both, unless that is all.
pub(super) fn partial_correlation(first: &[f64], second: &[f64], given: &[f64]) -> Option<f64> {
    let mut rows = some_rows(given.len(), 10 * ROWS);
    rows.retain(|&row| [first, second, given].iter().all(|values| !values[row as usize].is_nan()));
    let direction = standardised(given, &rows)?;
    let rest = |values: &[f64]| {
        let mut column = standardised(values, &rows)?;
        remove_along(&direction, &mut column);
        (dot(&column, &column) > 1e-14).then(|| of_length_one(column))?
    };
    Some(dot(&rest(first)?, &rest(second)?))
}

/// The numeric features, and the `rows` that have them all. A feature that would cost too many rows goes.
fn complete_cases<'a>(features: &[&'a Feature], mut rows: Vec<Row>) -> (Vec<&'a Feature>, Vec<Row>) {
    let missing =
        |feature: &Feature| rows.iter().filter(|&&row| feature.values[row as usize].is_nan()).count();
    let mut numeric: Vec<&Feature> =
        features.iter().copied().filter(|feature| feature.levels.is_none()).collect();
    numeric.sort_by_cached_key(|feature| missing(feature));
    let fewest = rows.len() / 3;
    numeric.retain(|feature| {
        let kept: Vec<Row> =
            rows.iter().copied().filter(|&row| !feature.values[row as usize].is_nan()).collect();
        (kept.len() > fewest).then(|| rows = kept).is_some()
    });
    (numeric, rows)
}

/// Adds the feature that explains most of what is left, until nothing is; `None` if something stays.
fn select<'a>(
    features: &[&'a Feature],
    target: &[f64],
    rows: &[Row],
    most_left: f64,
) -> Option<Vec<&'a Feature>> {
    let mut left = standardised(target, rows)?;
    let mut unused: Vec<(&Feature, Vec<f64>)> = features
        .iter()
        .filter_map(|feature| Some((*feature, standardised(&feature.values, rows)?)))
        .collect();
    let mut chosen = Vec::new();
    // With few rows to each term, noise could be fitted too.
    for remaining in (1..=rows.len() / 8).rev() {
        let gains = unused.iter().enumerate().filter_map(|(place, (_, column))| {
            let square = Some(dot(column, column)).filter(|square| *square > 1e-14)?;
            Some((place, dot(column, &left).powi(2) / square))
        });
        let (best, gain) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (chosen.len() < FEW_TERMS || gain * remaining as f64 >= dot(&left, &left)).then_some(())?;
        let (feature, direction) = unused.remove(best);
        let direction = of_length_one(direction)?;
        chosen.push(feature);
        remove_along(&direction, &mut left);
        if dot(&left, &left) <= most_left {
            return Some(chosen);
        }
        unused.iter_mut().for_each(|(_, column)| remove_along(&direction, column));
    }
    None
}

/// `values` at `rows`, centred and of length one; `None` when they are constant.
fn standardised(values: &[f64], rows: &[Row]) -> Option<Vec<f64>> {
    let mut column = pick(values, rows);
    let first = *column.first()?;
    let centre = first + crate::statistics::mean(column.iter().map(|value| value - first))?;
    column.iter_mut().for_each(|value| *value -= centre);
    of_length_one(column)
}

fn of_length_one(mut column: Vec<f64>) -> Option<Vec<f64>> {
    let length = Some(dot(&column, &column).sqrt()).filter(|length| length.is_normal())?;
    column.iter_mut().for_each(|value| *value /= length);
    Some(column)
}

/// Sums in several lanes, so that no addition waits for the last.
fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(a, b)| a * b)).sum()
}

/// `direction` has length one.
fn remove_along(direction: &[f64], column: &mut [f64]) {
    let amount = dot(direction, column);
    column.iter_mut().zip(direction).for_each(|(value, along)| *value -= amount * along);
}
