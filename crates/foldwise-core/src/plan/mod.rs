//! The splits of one scheme on one task, stored by their structure so that learners can exploit it.

mod buckets;
pub(crate) mod combinations;
mod draws;
mod split;
mod summary;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use buckets::Buckets;
pub use buckets::Coded;
pub(crate) use draws::Draws;
pub(crate) use split::{Side, Window, rows_where, rows_with};
pub use split::{Sizes, Split};
pub use summary::{SideSummary, SplitSummary};

use crate::{Result, Row, Task, usage_error};

/// How the splits of a plan relate to one another, which decides the statistics that suit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Design {
    /// Independent hold-outs.
    Holdout {
        /// The number of splits.
        repeats: usize,
    },
    /// Partitions, one after another, each of which tests every row once.
    KFold {
        /// The number of splits in each partition.
        folds: usize,
        /// The number of partitions.
        repeats: usize,
    },
    /// Each row, or each group, is tested on its own.
    LeaveOneOut,
    /// Every choice of `p` rows or groups is tested.
    LeavePOut {
        /// The number of rows or groups in a test set.
        p: usize,
    },
    /// Draws with replacement, each tested on the rows that it missed.
    Bootstrap,
    /// Each split tests on rows later than its training rows.
    Time,
    /// Splits with no known relation.
    Given,
}

/// A numbered sequence of splits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    rows: usize,
    design: Design,
    grouped: bool,
    pub(crate) layout: Layout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Layout {
    LeaveOneOut,
    Partitions {
        folds: usize,
        repeats: Vec<Buckets>,
    },
    Combinations {
        units: Buckets,
        p: usize,
    },
    /// Each split's test rows; it trains on all the others.
    Tests(Vec<Vec<Row>>),
    Sides(Vec<Vec<Side>>),
    Windows {
        order: Vec<Row>,
        windows: Vec<Window>,
    },
    Draws(Draws),
    Listed(Vec<Split>),
}

impl Plan {
    pub(crate) fn new(rows: usize, design: Design, layout: Layout) -> Self {
        let is_two_sided = |sides: &Vec<Side>| {
            sides.iter().fold(true, |so_far, side| so_far & matches!(side, Side::Train | Side::Test))
        };
        let layout = match layout {
            Layout::Sides(splits) if splits.iter().all(is_two_sided) => {
                Layout::Tests(splits.into_iter().map(|sides| rows_with(&sides, Side::Test)).collect())
            }
            other => other,
        };
        Self { rows, design, grouped: false, layout }
    }

    /// Split `i` tests row `i` and trains on every other row.
    pub fn leave_one_out(rows: usize) -> Self {
        Self::new(rows, Design::LeaveOneOut, Layout::LeaveOneOut)
    }

    /// Each repeat gives every row a fold below `folds`; each fold is tested against the rest.
    ///
    /// # Panics
    ///
    /// If a row's fold is not below `folds`.
    pub fn partitions(folds: usize, repeats: Vec<Vec<u32>>) -> Self {
        let rows = repeats.first().map_or(0, Vec::len);
        let design = Design::KFold { folds, repeats: repeats.len() };
        let repeats = repeats.into_iter().map(|fold_of| Buckets::new(&fold_of, folds)).collect();
        Self::new(rows, design, Layout::Partitions { folds, repeats })
    }

    /// Splits with no structure in common.
    pub fn listed(rows: usize, splits: Vec<Split>) -> Self {
        Self::new(rows, Design::Given, Layout::Listed(splits))
    }

    /// Each choice of `p` of the `units` is tested against the rest.
    pub(crate) fn leave_out(units: Buckets, p: usize) -> Self {
        let rows = units.rows();
        if p > 1 {
            return Self::new(rows, Design::LeavePOut { p }, Layout::Combinations { units, p });
        }
        Self::new(rows, Design::LeaveOneOut, Layout::Partitions { folds: units.len(), repeats: vec![units] })
    }

    pub(crate) fn with_design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    pub(crate) fn with_groups(self, grouped: bool) -> Self {
        Self { grouped, ..self }
    }

    /// Fails unless this is a plan for as many rows as `task` has, and has these `splits`.
    pub(crate) fn check(&self, task: &Task, splits: &Range<usize>) -> Result<()> {
        let (own, rows, count) = (self.rows, task.rows(), self.len());
        if own == rows && splits.end <= count {
            return Ok(());
        }
        Err(usage_error!(
            "the plan has {count} splits of {own} rows, so it cannot give splits {splits:?} of {rows} rows",
            "划分方案含 {own} 行的 {count} 次划分，无法给出 {rows} 行的第 {splits:?} 次划分"
        ))
    }

    /// The number of rows in the task.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How the splits relate to one another.
    pub fn design(&self) -> Design {
        self.design
    }

    /// Whether whole groups were split, as opposed to single rows.
    pub fn is_grouped(&self) -> bool {
        self.grouped
    }

    /// The number of splits.
    pub fn len(&self) -> usize {
        match &self.layout {
            Layout::LeaveOneOut => self.rows,
            Layout::Partitions { folds, repeats } => folds * repeats.len(),
            Layout::Combinations { units, p } => combinations::count(units.len(), *p).unwrap_or(usize::MAX),
            Layout::Tests(splits) => splits.len(),
            Layout::Sides(splits) => splits.len(),
            Layout::Windows { windows, .. } => windows.len(),
            Layout::Draws(draws) => draws.repeats,
            Layout::Listed(splits) => splits.len(),
        }
    }

    /// Whether there is no split.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether split `i` tests row `i` alone and trains on every other row.
    pub fn is_leave_one_out(&self) -> bool {
        matches!(self.layout, Layout::LeaveOneOut)
    }

    /// Whether every split trains once on each row that it does not test.
    pub fn trains_on_the_rest(&self) -> bool {
        match self.layout {
            Layout::LeaveOneOut
            | Layout::Partitions { .. }
            | Layout::Combinations { .. }
            | Layout::Tests(_) => true,
            Layout::Sides(_) | Layout::Windows { .. } | Layout::Draws(_) | Layout::Listed(_) => false,
        }
    }

    /// The test rows of split `index`, without the cost of listing its training rows.
    pub fn test_rows(&self, index: usize) -> Vec<Row> {
        match &self.layout {
            Layout::LeaveOneOut => vec![index as Row],
            Layout::Partitions { folds, repeats } => repeats[index / folds].get(index % folds).to_vec(),
            Layout::Combinations { units, p } => units.union(combinations::nth(units.len(), *p, index)),
            Layout::Tests(splits) => splits[index].clone(),
            Layout::Sides(splits) => rows_with(&splits[index], Side::Test),
            Layout::Windows { order, windows } => ascending(order[windows[index].test.clone()].to_vec()),
            Layout::Draws(draws) => rows_with(&draws.counts(index), 0),
            Layout::Listed(splits) => splits[index].test.clone(),
        }
    }

    /// All the rows of split `index`.
    pub fn split(&self, index: usize) -> Split {
        match &self.layout {
            Layout::Sides(splits) => Split::from_sides(&splits[index]),
            Layout::Windows { order, windows } => Split::from_sides(&windows[index].sides(order)),
            Layout::Draws(draws) => Split::from_counts(&draws.counts(index)),
            Layout::Listed(splits) => splits[index].clone(),
            _ => Split::against_the_rest(self.test_rows(index), self.rows),
        }
    }

    /// The sizes of split `index`, without the cost of listing its training rows.
    pub fn sizes(&self, index: usize) -> Sizes {
        let sizes = |train, validation, test| Sizes { train, validation, test };
        match &self.layout {
            Layout::Sides(splits) => {
                let count = |wanted| splits[index].iter().filter(|&&side| side == wanted).count();
                sizes(count(Side::Train), count(Side::Validation), count(Side::Test))
            }
            Layout::Windows { windows, .. } => {
                let Window { train, validation, test } = &windows[index];
                sizes(train.len(), validation.len(), test.len())
            }
            Layout::Draws(draws) => {
                let counts = draws.counts(index);
                let missed = counts.iter().filter(|&&count| count == 0).count();
                sizes(counts.iter().map(|&count| count as usize).sum(), 0, missed)
            }
            Layout::Listed(splits) => {
                let Split { train, validation, test } = &splits[index];
                sizes(train.len(), validation.len(), test.len())
            }
            _ => {
                let test = self.test_rows(index).len();
                sizes(self.rows - test, 0, test)
            }
        }
    }
}

fn ascending(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_unstable();
    rows
}
