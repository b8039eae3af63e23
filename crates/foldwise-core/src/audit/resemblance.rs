//! Whether rows that share a key resemble one another, as the rows of one patient do.
//!
//! Little likeness is enough under a telling name. Any other column needs much, beyond what a shared
//! class explains, and a number must not behave as a quantity does, whose near values are alike too.

use std::cell::OnceCell;

use super::likeness::{Pair, Variable, in_order_of, inside_and_across, shuffled};
use crate::statistics::mean;
use crate::table::number::sort_key;
use crate::task::evenly_spaced;
use crate::{Row, Task};

/// The rows that are searched for pairs, in turn until there are enough. The last is for telling names.
const STAGES: [usize; 5] = [256, 2_048, 16_384, 131_072, usize::MAX];
const UNTELLING_STAGES: usize = 3;
const ENOUGH_PAIRS: usize = 100;
const FEW_PAIRS: usize = 30;
const MOST_FEATURES: usize = 12;

/// What is known of a column before its rows are compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prior {
    /// Its name or role says that it identifies something.
    Telling,
    Categories,
    WholeNumbers,
}

pub(super) struct Judge<'a> {
    task: &'a Task,
    target: &'a Variable<'a>,
    features: Vec<(&'a str, Variable<'a>)>,
    stages: [OnceCell<Stage>; STAGES.len()],
}

/// Some shuffled rows, with the gaps that unrelated rows have among them.
struct Stage {
    rows: Vec<Row>,
    in_target: f64,
    /// Each feature's gap between rows of one class, or of nearly one value of the target.
    given_target: Vec<f64>,
}

impl<'a> Judge<'a> {
    pub fn new(task: &'a Task, target: &'a Variable) -> Self {
        let features = evenly_spaced(task.features.len(), MOST_FEATURES).map(|place| &task.features[place]);
        let features = features.map(|feature| (feature.name.as_str(), Variable::feature(feature))).collect();
        Self { task, target, features, stages: Default::default() }
    }

    /// Whether rows with the same `key`, which comes from `column`, are alike and form enough groups.
    pub fn finds_alike(
        &self,
        column: &str,
        prior: Prior,
        fewest_groups: usize,
        key: impl Fn(Row) -> i64,
    ) -> bool {
        let (stage, mut inside, across) = self.pairs(prior, &key);
        let others: Vec<&Variable> =
            self.features.iter().filter(|(name, _)| *name != column).map(|(_, feature)| feature).collect();
        // Copies of a row share every value, and are another screen's business.
        inside
            .retain(|&pair| prior == Prior::Telling || others.iter().any(|feature| feature.gap(pair) > 0.0));
        let fewest_pairs = if prior == Prior::Telling { 4 } else { 20 };
        if across.len() + 1 < fewest_groups || inside.len() < fewest_pairs {
            return false;
        }
        let ratios = |near: &[Pair], usual: &[f64]| {
            let gaps = self.features.iter().zip(self.gaps(near)).zip(usual);
            let ratios =
                gaps.filter(|(((name, _), _), _)| *name != column).map(|((_, gap), usual)| gap / usual);
            let mut ratios: Vec<f64> = ratios.filter(|ratio| ratio.is_finite()).collect();
            ratios.sort_by(f64::total_cmp);
            ratios
        };
        let in_target = self.target.mean_gap(&inside) / stage.in_target;
        let somewhat = |ratios: Vec<f64>| mean(ratios).is_some_and(|ratio| ratio <= 0.85);
        let alike = |ratios: Vec<f64>| {
            (ratios.len() > 1 && ratios[ratios.len() / 2] <= 0.55) || (in_target <= 0.1 && somewhat(ratios))
        };
        // Where a group holds many classes, as a speaker's vowels do, like must be compared with like.
        let matched = || {
            let mut pairs = in_order_of(&stage.rows, |row| (key(row), sort_key(self.target.at(row))));
            pairs.retain(|&(a, b)| {
                key(a) == key(b) && !(self.target.categorical && self.target.gap((a, b)) > 0.0)
            });
            ratios(&pairs, &stage.given_target)
        };
        match prior {
            Prior::Telling => {
                let at_random = self.gaps(&in_order_of(&stage.rows, |_| ()));
                // A few pairs in a large table may be namesakes, and slightly alike by chance.
                if inside.len() < FEW_PAIRS.min(stage.rows.len() / 4) {
                    return alike(ratios(&inside, &at_random));
                }
                in_target <= 0.8 || somewhat(matched()) || somewhat(ratios(&inside, &at_random))
            }
            Prior::Categories => alike(matched()),
            Prior::WholeNumbers => {
                alike(ratios(&inside, &stage.given_target)) && alike(ratios(&inside, &self.gaps(&across)))
            }
        }
    }

    /// The first stage with enough pairs inside one group, those pairs, and the pairs across adjacent keys.
    fn pairs(&self, prior: Prior, key: &impl Fn(Row) -> i64) -> (&Stage, Vec<Pair>, Vec<Pair>) {
        let last = if prior == Prior::Telling { STAGES.len() } else { UNTELLING_STAGES } - 1;
        let mut number = 0;
        loop {
            let stage = self.stages[number].get_or_init(|| self.stage(STAGES[number]));
            let [inside, across] = inside_and_across(&stage.rows, key);
            if inside.len() >= ENOUGH_PAIRS || number == last || stage.rows.len() == self.task.rows() {
                return (stage, inside, across);
            }
            number += 1;
        }
    }

    /// About `most` rows in a few runs, so that groups of neighbouring rows are met whole.
    fn stage(&self, most: usize) -> Stage {
        const RUNS: usize = 16;
        let rows: Vec<Row> = match self.task.rows() {
            all if all <= most => (0..all as Row).collect(),
            all => evenly_spaced(all, RUNS)
                .flat_map(|start| start as Row..(start + most / RUNS) as Row)
                .collect(),
        };
        let rows = shuffled(&rows);
        let given_target = self.gaps(&in_order_of(&rows, |row| sort_key(self.target.at(row))));
        Stage { in_target: self.target.chance_gap(&rows), given_target, rows }
    }

    fn gaps(&self, pairs: &[Pair]) -> Vec<f64> {
        self.features.iter().map(|(_, feature)| feature.mean_gap(pairs)).collect()
    }
}
