//! K-fold cross-validation: every row is tested once in each repeat.

use super::balance::{self, Effort, Units};
use super::strata::{Strata, Stratify, shuffle_and_repeats};
use super::{Scheme, check_limits, coded_groups, iterative, phrase, refuse_times, repeated, require_units};
use crate::plan::Coded;
use crate::splitter::{Twister, folds, group_folds};
use crate::{Plan, Result, Spec, Task, Text, text};

/// Past this many groups × folds² × classes, `StratifiedGroupKFold` is too slow to be worth racing.
const MOST_RIVAL_WORK: usize = 2_000_000;

struct KFold {
    folds: usize,
    repeats: usize,
    shuffle: bool,
    stratify: Stratify,
}

pub(super) fn parse(spec: &mut Spec) -> Result<Box<dyn Scheme>> {
    let folds = spec.count("k", 2)?.unwrap_or(10);
    let (shuffle, repeats) = shuffle_and_repeats(spec)?;
    Ok(Box::new(KFold {
        folds,
        repeats,
        shuffle: shuffle.unwrap_or(true),
        stratify: Stratify::parse(spec, true)?,
    }))
}

impl Scheme for KFold {
    fn plan(&self, task: &Task, seed: u64) -> Result<Plan> {
        let Self { folds, repeats, .. } = *self;
        refuse_times(task, "kfold")?;
        let (rows, groups) = (task.rows(), coded_groups(task));
        require_units(task, groups.as_ref().map_or(rows, Coded::levels), folds, self.name())?;
        check_limits(folds.saturating_mul(repeats), rows.saturating_mul(repeats))?;
        let strata = self.stratify.strata(task, rows / folds)?;
        // Balancing breaks its ties by lot, so without a shuffle the lots are the same for every seed.
        let twister = &mut Twister::new(if self.shuffle { seed } else { 0 });
        let units = groups.as_ref().map(|groups| (groups, Units::of_groups(groups, &strata)));
        let partition = |repeat| match (&units, &strata) {
            (Some((groups, units)), _) => {
                let effort = Effort::for_repeat(repeat);
                let found = balance::into_folds(units, folds, effort, twister);
                groups.spread(&match scikit_learn_folds(groups, &strata, folds, effort) {
                    Some(rival) => balance::at_least_as_even(units, folds, found, &rival, twister),
                    None => found,
                })
            }
            (None, Strata::None) => folds::plain(rows, folds, self.shuffle.then_some(twister)),
            (None, Strata::Classes(strata) | Strata::Bins(strata)) => {
                folds::stratified(strata, folds, self.shuffle.then_some(twister))
            }
            (None, Strata::Labels(labels)) => {
                iterative::stratify(labels, &folds::even_sizes(rows, folds), twister)
            }
        };
        Ok(Plan::partitions(folds, (0..repeats).map(partition).collect()).with_groups(groups.is_some()))
    }

    fn describe(&self, task: &Task) -> Text {
        let unshuffled = (!self.shuffle).then(|| text!("not shuffled", "不打乱顺序"));
        let stratified = self.stratify.describe(task, task.rows() / self.folds);
        phrase(task, self.name(), [repeated(self.repeats), stratified, unshuffled])
    }
}

/// The fold of each group under `StratifiedGroupKFold`, where that is quick to find.
fn scikit_learn_folds(groups: &Coded, strata: &Strata, folds: usize, effort: Effort) -> Option<Vec<u32>> {
    let (Strata::Classes(classes), Effort::Best) = (strata, effort) else { return None };
    let work = [groups.levels(), folds, folds, classes.levels()].into_iter().fold(1, usize::saturating_mul);
    (work <= MOST_RIVAL_WORK).then(|| group_folds::stratified(classes, groups, folds, None))
}

impl KFold {
    fn name(&self) -> Text {
        let folds = self.folds;
        text!("{folds}-fold cross-validation", "{folds} 折交叉验证")
    }
}
