//! What each side of a split holds: rows, classes, groups and a stretch of time.

use serde::Serialize;

use crate::{Plan, Row, Target, Task};

/// The sides of one split, described.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SplitSummary {
    /// The training side, with each copy of a row counted.
    pub train: SideSummary,
    /// The validation side of a three-way hold-out.
    pub validation: Option<SideSummary>,
    /// The test side.
    pub test: SideSummary,
}

/// One side of a split, described.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SideSummary {
    /// The number of rows.
    pub rows: usize,
    /// The rows of each class of the task, or with each of its labels; empty for a numeric target.
    pub counts: Vec<usize>,
    /// The mean of a numeric target.
    pub mean: Option<f64>,
    /// The number of groups, when the task has groups.
    pub groups: Option<usize>,
    /// The first and the last time, when the task has times.
    pub period: Option<(f64, f64)>,
}

impl SplitSummary {
    /// Describes split `index` of `plan`.
    pub fn of(task: &Task, plan: &Plan, index: usize) -> Self {
        let split = plan.split(index);
        Self {
            train: SideSummary::of(task, &split.train),
            validation: (!split.validation.is_empty()).then(|| SideSummary::of(task, &split.validation)),
            test: SideSummary::of(task, &split.test),
        }
    }
}

impl SideSummary {
    /// Describes all the rows of `task`.
    pub fn of_task(task: &Task) -> Self {
        Self::of(task, &task.every_row())
    }

    /// Each of `counts` as a share of the side's rows.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().map(|&count| count as f64 / self.rows as f64)
    }

    fn of(task: &Task, rows: &[Row]) -> Self {
        let places = || rows.iter().map(|&row| row as usize);
        let count_codes = |codes: &[u32], levels: usize| {
            let mut counts = vec![0; levels];
            places().for_each(|row| counts[codes[row] as usize] += 1);
            counts
        };
        let (counts, mean) = match &task.target {
            Target::Classes(classes) => (count_codes(&classes.labels, classes.names.len()), None),
            Target::Labels(labels) => {
                (labels.iter().map(|(_, column)| places().filter(|&row| column[row]).count()).collect(), None)
            }
            Target::Numbers(numbers) => {
                (Vec::new(), Some(places().map(|row| numbers[row]).sum::<f64>() / rows.len() as f64))
            }
        };
        let groups = task.groups.as_ref().map(|groups| {
            count_codes(&groups.codes, groups.names.len()).into_iter().filter(|&count| count > 0).count()
        });
        let period = task.times.as_ref().and_then(|times| {
            let moments = places().map(|row| (times.values[row], times.values[row]));
            moments.reduce(|(first, last), (time, _)| (first.min(time), last.max(time)))
        });
        Self { rows: rows.len(), counts, mean, groups, period }
    }
}
