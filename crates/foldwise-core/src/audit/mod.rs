//! Looks for what would bias an evaluation, without fitting any model.
//!
//! The screens only raise suspicion. Each suspect carries the change that would close its leak, so
//! that the caller can evaluate again and learn what the leak is worth.

mod aftermath;
mod calendar;
mod duplicates;
mod groups;
mod indicators;
mod lags;
mod likeness;
mod overlap;
mod parts;
mod recommend;
mod resemblance;
mod sums;
mod target;
mod time;

pub use overlap::overlap;
pub use recommend::{folds_for, recommend};

use crate::metric::{class_counts, very_uneven};
use crate::table::listing;
use crate::task::{DataSummary, DateOrder, Groups, Times, evenly_spaced};
use crate::wording::{paragraph, percent_of};
use crate::{Finding, FindingCode, Plan, Row, Split, Table, Task, Text, text};

/// The splits that are searched for a suspected leak.
const SPLITS_INSPECTED: usize = 100;

/// A table as it was read, with the task that was made from it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Every column, those left out of the task included.
    pub table: &'a Table,
    /// The task.
    pub task: &'a Task,
    /// The role of each column.
    pub data: &'a DataSummary,
    /// The order of day and month, if the user gave it.
    pub date_order: Option<DateOrder>,
}

/// A possible leak.
#[derive(Clone, Debug)]
pub struct Suspect {
    /// Its kind.
    pub code: FindingCode,
    /// The columns that it concerns.
    pub columns: Vec<String>,
    pub(crate) evidence: Text,
    /// The remedy as the opening of a sentence.
    pub(crate) closing: Text,
    pub(crate) advice: Text,
    remedy: Remedy,
    /// Whether it is priced with an earlier leak closed.
    pub(crate) is_stacked: bool,
}

#[derive(Clone, Debug)]
enum Remedy {
    /// The leak is too small to move a score.
    Needless,
    DropColumns,
    Group(Groups),
    /// Rows with the same number are kept together.
    Join(Vec<u32>),
    /// The times of these rows; the other rows have none.
    Follow(Times, Vec<Row>),
}

impl Suspect {
    /// Whether the leak is large enough to move a score.
    pub fn is_large(&self) -> bool {
        !matches!(self.remedy, Remedy::Needless)
    }

    /// The finding when nothing is fitted: the evidence, and what to do.
    pub fn finding(&self) -> Finding {
        let message = paragraph([self.evidence.clone(), self.advice.clone()]);
        Finding { code: self.code, columns: self.columns.clone(), message }
    }

    /// The same suspect, to be closed on top of an `earlier` one.
    pub fn after(self, earlier: &Self) -> Self {
        let closing = text!(
            "{closing} and without {names}",
            "去掉 {names}，再{closing}",
            closing = self.closing,
            names = listing(&earlier.columns)
        );
        Self { closing, is_stacked: true, ..self }
    }

    /// Whether `plan` leaves the leak open. Folds that the user made may have closed it already.
    pub fn leaks_under(&self, plan: &Plan) -> bool {
        let crosses = |Split { train, test, .. }| match &self.remedy {
            Remedy::DropColumns => true,
            Remedy::Needless => !train.is_empty(),
            Remedy::Group(Groups { codes, .. }) | Remedy::Join(codes) => {
                let mut is_trained = vec![false; codes.iter().max().map_or(0, |&last| last as usize + 1)];
                train.iter().for_each(|&row| is_trained[codes[row as usize] as usize] = true);
                test.iter().any(|&row| is_trained[codes[row as usize] as usize])
            }
            Remedy::Follow(times, rows) => {
                let time = |row: &Row| rows.binary_search(row).ok().map(|place| times.values[place]);
                let latest = train.iter().filter_map(time).fold(f64::NEG_INFINITY, f64::max);
                test.iter().filter_map(time).any(|time| time <= latest)
            }
        };
        plan.is_leave_one_out()
            || evenly_spaced(plan.len(), SPLITS_INSPECTED).any(|index| crosses(plan.split(index)))
    }

    /// `task` with this leak closed, unless that is needless or leaves no feature.
    pub fn close(&self, task: &Task) -> Option<Task> {
        let mut closed = match &self.remedy {
            Remedy::Needless => return None,
            Remedy::DropColumns => task.clone(),
            Remedy::Group(groups) => Task { groups: Some(groups.clone()), ..task.clone() },
            Remedy::Join(keys) => {
                Task { groups: Some(duplicates::numbered_groups("", keys)), ..task.clone() }
            }
            Remedy::Follow(times, rows) if rows.len() == task.rows() => {
                Task { times: Some(times.clone()), ..task.clone() }
            }
            Remedy::Follow(times, rows) => Task { times: Some(times.clone()), ..task.subset(rows) },
        };
        closed.features.retain(|feature| !self.columns.contains(&feature.name));
        (!closed.features.is_empty()).then_some(closed)
    }
}

/// Every suspected leak. Columns that give the target away come first, as they would hide the others.
pub fn suspects(subject: Subject) -> Vec<Suspect> {
    let target = likeness::Variable::target(subject.task);
    let mut suspects = groups::suspects(subject, &target);
    let suspected = suspects.iter().find_map(|suspect| match &suspect.remedy {
        Remedy::Group(groups) => Some(groups),
        _ => None,
    });
    suspects.extend(time::suspect(subject, &target, suspected.or(subject.task.groups.as_ref())));
    let explained: Vec<&String> = suspects.iter().flat_map(|suspect| &suspect.columns).collect();
    let times = suspects.iter().find_map(|suspect| match &suspect.remedy {
        Remedy::Follow(times, _) => Some(times),
        _ => None,
    });
    let lag = lags::lag(subject.task, times.or(subject.task.times.as_ref()));
    let giveaway = target::suspect(subject.task, &target, &explained, lag);
    giveaway.into_iter().chain(suspects).chain(duplicates::suspect(subject.task)).collect()
}

/// Whether a leak into these `rows` could move a score by more than a point or so.
///
/// Scores that weigh classes alike, or are about the positive one, can rest on a small share of the table.
fn can_move_a_score(task: &Task, rows: impl Iterator<Item = usize>) -> bool {
    const LARGE_SHARE: f64 = 0.03;
    let Some(classes) = task.classes() else {
        return rows.count() as f64 >= LARGE_SHARE * task.rows() as f64;
    };
    let (sizes, mut counts) = (class_counts(task), vec![0.0; classes.names.len()]);
    rows.for_each(|row| counts[classes.labels[row] as usize] += 1.0);
    let share = |class: usize| counts[class] / sizes[class].max(1) as f64;
    let of_rows = counts.iter().sum::<f64>() / task.rows() as f64;
    let of_classes = (0..sizes.len()).map(share).sum::<f64>() / sizes.len() as f64;
    of_rows.max(of_classes).max(classes.positive.map_or(0.0, |class| share(class as usize))) >= LARGE_SHARE
}

/// The finding for classes so uneven that accuracy misleads.
pub fn imbalance(task: &Task) -> Option<Finding> {
    let counts = Some(class_counts(task)).filter(|counts| very_uneven(counts))?;
    let (class, &rows) = task.classes()?.names.iter().zip(&counts).max_by_key(|(_, rows)| **rows)?;
    let share = percent_of(rows, task.rows());
    let message = text!(
        "Class \"{class}\" holds {share} of the rows, so always guessing it gets that accuracy. Judge by balanced accuracy (the default here), F1 or AUC, and try --balance weights.",
        "类别“{class}”占全部行的 {share}，一律猜它就能得到这样的准确率。请依据平衡准确率（此时的默认指标）、F1 或 AUC 来评价，并可尝试 --balance weights。"
    );
    Some(Finding { code: FindingCode::Imbalance, columns: vec![task.target_name.clone()], message })
}
