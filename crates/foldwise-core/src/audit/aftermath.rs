//! Columns that seem to be filled in once the class is known, as the date of a relapse is.
//!
//! Such records are seldom complete, so the bar is lower than for a column's values.

use crate::metric::class_counts;
use crate::table::number::any_of;
use crate::table::spelling_key;
use crate::{Feature, Task};

/// The least share of a class that must bear the mark, and of the marked rows that must be of that class.
const LEAST_MARKED: f64 = 0.8;
const LEAST_PURITY: f64 = 0.98;

/// With fewer rows in a class, or outside it, a mark could follow it by luck.
const FEWEST_ROWS: usize = 15;

/// Whether one of two classes is marked in `feature`: by having a value, by lacking one, or by the target's own name.
pub(super) fn marks_a_class(task: &Task, feature: &Feature) -> bool {
    let Some(classes) = task.classes().filter(|classes| classes.names.len() == 2) else { return false };
    let is_mark = |has_mark: &dyn Fn(f64) -> bool| {
        let (sizes, mut marked) = (class_counts(task), [0.0; 2]);
        for (&cell, &label) in feature.values.iter().zip(&classes.labels) {
            marked[label as usize] += f64::from(has_mark(cell));
        }
        let is_marked = |class: usize| {
            marked[class] >= LEAST_MARKED * sizes[class] as f64
                && marked[class] >= LEAST_PURITY * (marked[0] + marked[1])
                && marked[1 - class] <= (1.0 - LEAST_MARKED) / 2.0 * sizes[1 - class] as f64
        };
        sizes.iter().all(|&size| size >= FEWEST_ROWS) && (0..2).any(is_marked)
    };
    let target = spelling_key(&task.target_name);
    let is_named = |level: &String| level.chars().nth(1).is_some() && target.contains(&spelling_key(level));
    let mut named = feature
        .levels
        .iter()
        .flat_map(|levels| levels.iter().zip(0_u32..))
        .filter(|(level, _)| is_named(level));
    (any_of(&feature.values, f64::is_nan) && (is_mark(&f64::is_nan) || is_mark(&|cell| !cell.is_nan())))
        || named.any(|(_, code)| is_mark(&|cell| cell == f64::from(code)))
}
