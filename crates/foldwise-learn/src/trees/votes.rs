//! What leaves say, as whole numbers, so that trees can be added up in any order.

use foldwise_core::{Predictions, Row, ScoreKind};
use serde::{Deserialize, Serialize};

use super::criterion::Criterion;
use crate::method::{Training, Truth};

/// The vote of one whole tree.
const WHOLE: f64 = (1_u64 << 44) as f64;

/// How labels and votes relate to the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ballot {
    /// A vote has a share for each class.
    Classes { weights: Vec<f64> },
    /// A label is a number of `unit`s above `origin`. A vote is a count of 1 and a mean label.
    Numbers { origin: f64, unit: f64 },
}

impl Ballot {
    /// The ballot of `training`, if it had `count` rows that span the same range.
    pub fn new(training: &Training, count: usize) -> Self {
        if let Some(classes) = training.target.classes() {
            return Self::Classes {
                weights: (0..classes).map(|class| training.class_weight(class)).collect(),
            };
        }
        let (lowest, highest) = range(training);
        let span = Some(highest - lowest).filter(|span| *span > 1e-290).unwrap_or(1.0);
        Self::Numbers { origin: lowest, unit: (span.log2().ceil() - f64::from(label_bits(count))).exp2() }
    }

    #[inline]
    pub fn label(&self, target: Truth, row: u32) -> i64 {
        match self {
            Self::Classes { .. } => target.class(row) as i64,
            Self::Numbers { origin, unit } => ((target.value(row) - origin) / unit + 0.5) as i64,
        }
    }

    /// How many numbers a vote has.
    pub fn width(&self) -> usize {
        match self {
            Self::Classes { weights } => weights.len(),
            Self::Numbers { .. } => 2,
        }
    }

    /// Shows `each` the parts of the vote of a leaf with the sums `total`. An empty leaf abstains.
    #[inline]
    pub fn vote(&self, criterion: &impl Criterion, total: &[i64], mut each: impl FnMut(usize, i64)) {
        let weight = criterion.weight(total);
        match self {
            _ if weight == 0 => {}
            Self::Numbers { .. } => {
                criterion.read_leaf(total, |part, sum| {
                    each(part, if part == 0 { 1 } else { (sum + weight / 2) / weight })
                });
            }
            Self::Classes { weights } => {
                let mut mass = 0.0;
                criterion.read_leaf(total, |class, count| mass += count as f64 * weights[class]);
                criterion.read_leaf(total, |class, count| {
                    if count > 0 {
                        each(class, (count as f64 * weights[class] / mass * WHOLE + 0.5) as i64);
                    }
                });
            }
        }
    }

    /// Adds to the `votes` of each of `seats` that of a leaf with the sums `total`.
    #[inline]
    pub fn cast(
        &self,
        criterion: &impl Criterion,
        total: &[i64],
        seats: impl Iterator<Item = u32> + Clone,
        votes: &mut [i64],
    ) {
        let width = self.width();
        self.vote(criterion, total, |part, amount| {
            seats.clone().for_each(|seat| votes[seat as usize * width + part] += amount);
        });
    }

    /// The predictions that the summed `votes` of some rows stand for.
    pub fn count(&self, votes: &[i64]) -> Predictions {
        let rows = votes.chunks_exact(self.width());
        if let Self::Numbers { origin, unit } = self {
            return Predictions::numbers(
                rows.map(|vote| origin + unit * vote[1] as f64 / vote[0].max(1) as f64).collect(),
            );
        }
        let mut scores = Vec::with_capacity(votes.len());
        for vote in rows {
            let total = vote.iter().sum::<i64>() as f64;
            scores.extend(
                vote.iter()
                    .map(|&share| if total > 0.0 { share as f64 / total } else { 1.0 / vote.len() as f64 }),
            );
        }
        Predictions::from_scores(scores, self.width(), ScoreKind::Probability)
    }
}

/// The unit of labels is a power of two, which keeps whole numbers exact, and leaves room for the sum of `count`.
fn label_bits(count: usize) -> i32 {
    (60 - (count + 64).ilog2() as i32).min(44)
}

/// Tells whether `training` without some rows has the ballot that it would have without any one ordinary row.
pub fn keeps_ballot<'a>(training: &Training<'a>) -> impl Fn(&[Row]) -> bool + 'a {
    let (target, count, (lowest, highest)) = (training.target, training.rows.len(), range(training));
    let holders =
        move |rows: &[Row], extreme| rows.iter().filter(|&&row| target.value(row) == extreme).count();
    let extremes = [lowest, highest].map(|extreme| (extreme, holders(training.rows, extreme)));
    move |absent| {
        target.classes().is_some()
            || (label_bits(count - absent.len()) == label_bits(count - 1)
                && extremes.iter().all(|&(extreme, all)| holders(absent, extreme) < all))
    }
}

/// The lowest and highest target of the training rows.
fn range(training: &Training) -> (f64, f64) {
    let values = training.rows.iter().map(|&row| training.target.value(row));
    values.fold((f64::MAX, f64::MIN), |(lowest, highest), value| (lowest.min(value), highest.max(value)))
}
