//! A column that holds the last row's target. That is known beforehand, however much it tells.

use super::likeness::some_rows;
use crate::table::has_more_than;
use crate::task::Times;
use crate::{Feature, Target, Task};

const ROWS: usize = 100;
const FEW_VALUES: usize = 5;

/// The feature that mostly holds the numeric target of the row before. `times` show if the newest row is first.
pub(super) fn lag<'a>(task: &'a Task, times: Option<&Times>) -> Option<&'a Feature> {
    let Target::Numbers(targets) = &task.target else { return None };
    let is_newest_first = times.is_some_and(|Times { values, .. }| {
        2 * values.windows(2).filter(|pair| pair[1] < pair[0]).count() > values.len()
    });
    let pairs = some_rows(task.rows() - 1, ROWS).into_iter().map(|row| row as usize);
    let pairs = pairs.map(|row| if is_newest_first { (row + 1, row) } else { (row, row + 1) });
    let changes: Vec<_> = pairs.filter(|&(earlier, later)| targets[earlier] != targets[later]).collect();
    // Where the target has two values, its opposite equals the row before at every change.
    has_more_than(FEW_VALUES, changes.iter().map(|&(earlier, _)| targets[earlier].to_bits())).then_some(())?;
    // The first row of each firm or patient has no row before it.
    task.features.iter().filter(|feature| feature.levels.is_none()).find(|feature| {
        2 * changes.iter().filter(|&&(earlier, later)| feature.values[later] == targets[earlier]).count()
            > changes.len()
    })
}
