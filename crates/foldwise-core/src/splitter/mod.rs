//! The splitters of scikit-learn 1.9, with the same indices in the same order, and the same errors.
//!
//! They keep scikit-learn's faults too. The [schemes](crate::scheme) are built from the same parts
//! and mend those.

mod checks;
pub(crate) mod folds;
pub(crate) mod group_folds;
mod round;
pub(crate) mod shuffle;
mod twister;

pub use checks::Portions;
pub use round::{Indices, Round};
pub use twister::Twister;

pub use crate::plan::Coded;
pub use crate::scheme::Size;

use crate::plan::{Buckets, Side, Split};
use crate::{Result, Row, usage_error};

/// What a splitter knows of the data. Classes and groups are numbered in their sorted order.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// The number of rows.
    pub rows: usize,
    /// The class of each row, for the stratified splitters.
    pub classes: Option<Coded>,
    /// The group of each row, for the group splitters.
    pub groups: Option<Coded>,
}

/// One of scikit-learn's splitters. `splits` is its `n_splits`, and `repeats` its `n_repeats`.
///
/// ```
/// use foldwise_core::splitter::{Samples, Splitter, Twister};
/// let splitter = Splitter::RepeatedKFold { splits: 2, repeats: 2 };
/// let splits = splitter.split(&Samples { rows: 5, ..Samples::default() }, &mut Twister::new(258173307))?;
/// assert_eq!(splits[2].test(), [2, 3, 4]);
/// # Ok::<(), foldwise_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each name and field is scikit-learn's")]
pub enum Splitter {
    KFold { splits: usize, shuffle: bool },
    StratifiedKFold { splits: usize, shuffle: bool },
    GroupKFold { splits: usize, shuffle: bool },
    StratifiedGroupKFold { splits: usize, shuffle: bool },
    RepeatedKFold { splits: usize, repeats: usize },
    RepeatedStratifiedKFold { splits: usize, repeats: usize },
    ShuffleSplit { splits: usize, portions: Portions },
    StratifiedShuffleSplit { splits: usize, portions: Portions },
    GroupShuffleSplit { splits: usize, portions: Portions },
    LeaveOneOut,
    LeavePOut { p: usize },
    LeaveOneGroupOut,
    LeavePGroupsOut { p: usize },
    TimeSeriesSplit { splits: usize, max_train_size: Option<usize>, test_size: Option<usize>, gap: usize },
    PredefinedSplit { test_fold: Vec<i64> },
}

impl Splitter {
    /// Every split, in order. For very many, take one [`round`](Self::round) at a time.
    pub fn split(&self, samples: &Samples, twister: &mut Twister) -> Result<Vec<Indices>> {
        let mut splits = Vec::new();
        for _ in 0..self.rounds() {
            let round = self.round(samples, twister)?;
            splits.extend((0..).map_while(|index| round.get(index)));
        }
        Ok(splits)
    }

    /// How many rounds make up all the splits.
    pub fn rounds(&self) -> usize {
        match *self {
            Self::RepeatedKFold { repeats, .. } | Self::RepeatedStratifiedKFold { repeats, .. } => repeats,
            Self::ShuffleSplit { splits, .. }
            | Self::StratifiedShuffleSplit { splits, .. }
            | Self::GroupShuffleSplit { splits, .. } => splits,
            _ => 1,
        }
    }

    /// The splits that follow from the next use of `twister`: one partition, or one shuffle split.
    ///
    /// scikit-learn draws no further ahead than this, which shows when its generator is shared.
    pub fn round(&self, samples: &Samples, twister: &mut Twister) -> Result<Round> {
        let rows = samples.rows;
        match *self {
            Self::KFold { splits, shuffle }
            | Self::StratifiedKFold { splits, shuffle }
            | Self::GroupKFold { splits, shuffle }
            | Self::StratifiedGroupKFold { splits, shuffle } => {
                self.partition(samples, splits, shuffle.then_some(twister))
            }
            Self::RepeatedKFold { splits, .. } | Self::RepeatedStratifiedKFold { splits, .. } => {
                self.partition(samples, splits, Some(twister))
            }
            Self::ShuffleSplit { portions, .. } => {
                Ok(Round::one(shuffled(rows, portions.of(rows, 0.1)?, twister)))
            }
            Self::StratifiedShuffleSplit { portions, .. } => {
                stratified(samples.classes()?, portions.of(rows, 0.1)?, twister).map(Round::one)
            }
            Self::GroupShuffleSplit { portions, .. } => {
                shuffled_groups(samples.groups()?, portions, twister).map(Round::one)
            }
            Self::LeaveOneOut => checks::leave_one_out(rows).map(|()| Round::choices_of_rows(rows, 1)),
            Self::LeavePOut { p } => {
                checks::leave_out(p, rows, "samples").map(|()| Round::choices_of_rows(rows, p))
            }
            Self::LeaveOneGroupOut => Self::LeavePGroupsOut { p: 1 }.round(samples, twister),
            Self::LeavePGroupsOut { p } => {
                let groups = samples.groups()?;
                checks::leave_out(p, groups.levels(), "groups")
                    .map(|()| Round::choices(rows, groups.buckets(), p))
            }
            Self::TimeSeriesSplit { splits, max_train_size, test_size, gap } => {
                let test = checks::time_series(rows, splits, test_size, gap)?;
                let period = |split: usize| {
                    let start = rows - (splits - split) * test;
                    let longest = max_train_size.filter(|&size| size > 0).unwrap_or(rows);
                    [(start - gap).saturating_sub(longest)..start - gap, start..start + test]
                };
                Ok(Round::stretches((0..splits).map(period).collect()))
            }
            Self::PredefinedSplit { ref test_fold } => Ok(Round::predefined(test_fold)),
        }
    }

    fn partition(&self, samples: &Samples, splits: usize, twister: Option<&mut Twister>) -> Result<Round> {
        checks::folds(splits, samples.rows)?;
        let classes =
            || samples.classes().and_then(|classes| checks::class_sizes(splits, classes).map(|()| classes));
        let groups =
            || samples.groups().and_then(|groups| checks::group_count(splits, groups).map(|()| groups));
        let fold_of = match self {
            Self::StratifiedKFold { .. } | Self::RepeatedStratifiedKFold { .. } => {
                folds::stratified(classes()?, splits, twister)
            }
            Self::GroupKFold { .. } => groups()?.spread(&group_folds::plain(groups()?, splits, twister)),
            Self::StratifiedGroupKFold { .. } => {
                groups()?.spread(&group_folds::stratified(classes()?, groups()?, splits, twister))
            }
            _ => folds::plain(samples.rows, splits, twister),
        };
        Ok(Round::choices(samples.rows, Buckets::new(&fold_of, splits), 1))
    }
}

/// The indices of `train_test_split`, stratified if `samples` has classes. No `twister` is `shuffle=False`.
pub fn train_test_split(
    samples: &Samples,
    portions: Portions,
    twister: Option<&mut Twister>,
) -> Result<Indices> {
    let [train, test] = portions.of(samples.rows, 0.25)?;
    match (twister, &samples.classes) {
        (Some(twister), None) => Ok(shuffled(samples.rows, [train, test], twister)),
        (Some(twister), Some(_)) => stratified(samples.classes()?, [train, test], twister),
        (None, None) => Ok(Indices::stretches(&[0..train, train..train + test])),
        (None, Some(_)) => Err(usage_error!(
            "Stratified train/test split is not implemented for shuffle=False",
            "shuffle=False 时不能分层划分"
        )),
    }
}

impl Samples {
    fn classes(&self) -> Result<&Coded> {
        checks::column(self.classes.as_ref(), "y", self.rows)
    }

    fn groups(&self) -> Result<&Coded> {
        checks::column(self.groups.as_ref(), "groups", self.rows)
    }
}

fn shuffled(rows: usize, [train, test]: [usize; 2], twister: &mut Twister) -> Indices {
    let [test, train] = shuffle::plain(rows, [test, train], twister);
    Indices::listed(train, test)
}

fn stratified(classes: &Coded, sizes: [usize; 2], twister: &mut Twister) -> Result<Indices> {
    checks::stratifiable(classes, sizes)?;
    let allocation = shuffle::allocate(&classes.counts, sizes, twister);
    let [mut train, mut test] = shuffle::stratified(&classes.buckets(), &allocation, twister);
    twister.shuffle(&mut train);
    twister.shuffle(&mut test);
    Ok(Indices::listed(train, test))
}

fn shuffled_groups(groups: &Coded, portions: Portions, twister: &mut Twister) -> Result<Indices> {
    let [train, test] = portions.of(groups.levels(), 0.2)?;
    let [test, train]: [Vec<Row>; 2] = shuffle::plain(groups.levels(), [test, train], twister);
    let split = Split::from_sides(&groups.spread(&Side::of_rows(groups.levels(), &train, &[], &test)));
    Ok(Indices::listed(split.train, split.test))
}
