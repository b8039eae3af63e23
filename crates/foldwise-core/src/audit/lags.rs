//! A column that holds the last row's target. That is known beforehand, however much it tells.

use super::likeness::some_rows;
use super::sums::partial_correlation;
use crate::table::has_more_than;
use crate::task::Times;
use crate::{Feature, Target, Task};

const ROWS: usize = 100;
const FEW_VALUES: usize = 5;

/// With no times to show which row came first, a lag must be named as one.
const NAMES: [&str; 7] = ["lag", "prev", "last", "上", "前", "昨", "滞后"];

/// A column that follows the target's steps this closely is not from the past.
const LEAST_FORESIGHT: f64 = 0.2;

/// The feature that mostly holds the numeric target of the row before. `times` show if the newest row is first.
pub(super) fn lag<'a>(task: &'a Task, times: Option<&Times>) -> Option<&'a Feature> {
    let Target::Numbers(targets) = &task.target else { return None };
    let is_newest_first = times.is_some_and(|Times { values, .. }| {
        2 * values.windows(2).filter(|pair| pair[1] < pair[0]).count() > values.len()
    });
    let pairs = some_rows(task.rows() - 1, ROWS).into_iter().map(|row| row as usize);
    let pairs: Vec<_> =
        pairs.map(|row| if is_newest_first { (row + 1, row) } else { (row, row + 1) }).collect();
    // Where the target seldom changes or has two values, a copy or its opposite would match by chance.
    let changes = || pairs.iter().filter(|&&(earlier, later)| targets[earlier] != targets[later]);
    has_more_than(FEW_VALUES, changes().map(|&(earlier, _)| targets[earlier].to_bits())).then_some(())?;
    let is_placed =
        |name: &str| times.is_some() || NAMES.iter().any(|word| name.to_lowercase().contains(word));
    // The first row of each firm or patient has no row before it.
    task.features.iter().filter(|feature| feature.levels.is_none()).find(|feature| {
        let matches = changes().filter(|&&(earlier, later)| feature.values[later] == targets[earlier]);
        2 * matches.count() > pairs.len() && is_placed(&feature.name)
    })
}

/// Whether `feature` tells of the step from `lag` to the `target`, as tomorrow's value does.
pub(super) fn foresees(feature: &Feature, lag: &Feature, target: &[f64]) -> bool {
    partial_correlation(&feature.values, target, &lag.values).is_some_and(|own| own.abs() >= LEAST_FORESIGHT)
}
