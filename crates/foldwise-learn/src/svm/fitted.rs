//! The fitted model, and how its pairs' decision values become a prediction.

use foldwise_core::{Feature, Predictions, Result, Row, ScoreKind};
use foldwise_numeric::kernel;
use foldwise_numeric::points::padded;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::machine::{Pair, Solution, coordinates, points_of};
use super::{CLOSE_CALL, Shape};
use crate::method::{Fitted, Training};
use crate::preprocess::Encoder;

/// How many rows one thread predicts at a time.
const BATCH: usize = 128;

/// How many support vectors' kernels with those rows are held at a time.
const VECTORS: usize = 48;

#[derive(Serialize, Deserialize)]
pub struct SupportVectors {
    shape: Shape,
    space: Encoder,
    /// Which classes had training rows; empty in a regression.
    present: Vec<bool>,
    /// For each class, how many of its rows any pair uses, and their coordinates end to end.
    vectors: Vec<(usize, Vec<f32>)>,
    functions: Vec<DecisionFunction>,
}

#[derive(Serialize, Deserialize)]
struct DecisionFunction {
    pair: Pair,
    /// For each class of the pair, a multiplier for each of its vectors, padded as model files hold them.
    multipliers: Vec<(usize, Vec<f64>)>,
    bias: f64,
}

/// Each class of `pair` with its rows' part of `multipliers`.
fn by_class<'a>(
    pair: Pair,
    members: &[Vec<Row>],
    multipliers: &'a [f64],
) -> impl Iterator<Item = (usize, &'a [f64])> {
    let (first, rest) = multipliers.split_at(members[pair.0].len());
    std::iter::once((pair.0, first)).chain(pair.1.map(|second| (second, &rest[..members[second].len()])))
}

impl SupportVectors {
    pub(super) fn new(
        shape: Shape,
        space: &Encoder,
        training: &Training,
        members: &[Vec<Row>],
        solutions: &[(Pair, &Solution)],
    ) -> Self {
        let mut is_used: Vec<Vec<bool>> = members.iter().map(|rows| vec![false; rows.len()]).collect();
        for (class, multipliers) in
            solutions.iter().flat_map(|(pair, solution)| by_class(*pair, members, &solution.0))
        {
            is_used[class]
                .iter_mut()
                .zip(multipliers)
                .for_each(|(is_used, multiplier)| *is_used |= *multiplier != 0.0);
        }
        let used = |class: usize| {
            is_used[class].iter().enumerate().filter(|(_, is_used)| **is_used).map(|(place, _)| place)
        };
        let vectors = |class: usize| {
            let mut laid_out = Vec::new();
            used(class).for_each(|place| {
                laid_out.extend(coordinates(space, training.features, members[class][place]))
            });
            (used(class).count(), laid_out)
        };
        let function = |&(pair, (multipliers, bias)): &(Pair, &Solution)| {
            let compact = |(class, multipliers): (usize, &[f64])| {
                let mut kept: Vec<f64> = used(class).map(|place| multipliers[place]).collect();
                kept.resize(padded(kept.len()), 0.0);
                (class, kept)
            };
            DecisionFunction {
                pair,
                multipliers: by_class(pair, members, multipliers).map(compact).collect(),
                bias: *bias,
            }
        };
        Self {
            shape,
            space: space.clone(),
            present: present(training, members),
            vectors: (0..members.len()).map(vectors).collect(),
            functions: solutions.iter().map(function).collect(),
        }
    }

    /// For each pair, its decision value for each of `rows`, of which there is at least one.
    pub fn decide(&self, features: &[Feature], rows: &[Row]) -> Vec<Vec<f64>> {
        let (points, size, length) =
            (points_of(&self.space, features, rows), self.space.terms.len(), padded(rows.len()));
        let mut sums: Vec<Vec<f64>> =
            self.functions.iter().map(|function| vec![function.bias; length]).collect();
        let mut users = vec![Vec::new(); self.vectors.len()];
        for (place, function) in self.functions.iter().enumerate() {
            function
                .multipliers
                .iter()
                .for_each(|(class, multipliers)| users[*class].push((place, multipliers)));
        }
        let mut kernels = vec![0.0; VECTORS * length];
        for ((count, coordinates), users) in self.vectors.iter().zip(users) {
            for first in (0..*count).step_by(VECTORS) {
                for (vector, row) in (first..*count).zip(kernels.chunks_exact_mut(length)) {
                    kernel::row(self.shape.kernel(), &points, &coordinates[vector * size..][..size], row);
                }
                let mut used = Vec::with_capacity(VECTORS);
                for &(place, multipliers) in &users {
                    let weighted = kernels.chunks_exact(length).zip(&multipliers[first..*count]);
                    used.clear();
                    used.extend(weighted.filter(|(_, by)| **by != 0.0).map(|(row, &by)| (row, by)));
                    kernel::add_rows_precisely(&used, &mut sums[place]);
                }
            }
        }
        sums.iter_mut().for_each(|sums| sums.truncate(rows.len()));
        sums
    }
}

/// Which classes have `members`; empty in a regression.
pub fn present(training: &Training, members: &[Vec<Row>]) -> Vec<bool> {
    members.iter().map(|rows| !rows.is_empty()).take(training.target.classes().unwrap_or(0)).collect()
}

impl Fitted for SupportVectors {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let batch = |rows: &[Row]| {
            let mut poll = Poll::new(self.present.clone(), rows.len());
            for (function, decisions) in self.functions.iter().zip(self.decide(features, rows)) {
                decisions
                    .into_iter()
                    .enumerate()
                    .for_each(|(seat, value)| poll.add(seat, function.pair, value));
            }
            poll.finish()
        };
        Ok(Predictions::join(rows.par_chunks(BATCH).map(batch).collect::<Vec<_>>()))
    }
}

/// The pairs' votes on some rows.
pub struct Poll {
    present: Vec<bool>,
    /// For each row and class, the pairs that it won and the sum of its decision values.
    tallies: Vec<(u32, f64)>,
    /// For each row and class, how many of its pairs were too close to call.
    doubts: Vec<u32>,
}

impl Poll {
    pub fn new(present: Vec<bool>, rows: usize) -> Self {
        let size = rows * present.len().max(1);
        Self { present, tallies: vec![(0, 0.0); size], doubts: vec![0; size] }
    }

    pub fn add(&mut self, seat: usize, (first, second): Pair, decision: f64) {
        let start = seat * self.present.len().max(1);
        self.tallies[start + first].1 += decision;
        if let Some(second) = second {
            self.tallies[start + second].1 -= decision;
            self.tallies[start + if decision > 0.0 { first } else { second }].0 += 1;
            for class in [first, second] {
                self.doubts[start + class] += u32::from(decision.abs() < CLOSE_CALL);
            }
        }
    }

    /// The class with most votes wins, and the first of them on a tie. Scores are scikit-learn's: the
    /// decision value for two classes, and for more the votes plus under a third for confidence.
    pub fn finish(self) -> Predictions {
        let classes = self.present.len();
        if classes == 0 {
            return Predictions::numbers(self.tallies.into_iter().map(|(_, value)| value).collect());
        }
        let mut predictions = Predictions { score_kind: ScoreKind::Decision, ..Predictions::default() };
        for (tallies, doubts) in self.tallies.chunks_exact(classes).zip(self.doubts.chunks_exact(classes)) {
            let standing = |&class: &usize| (self.present[class], tallies[class].0);
            let winner = (0..classes).rev().max_by_key(standing).unwrap_or(0);
            let rivals = |class: usize| {
                class != winner && tallies[class].0 + doubts[class] + doubts[winner] >= tallies[winner].0
            };
            predictions.values.push(winner as f64);
            predictions
                .close_calls
                .push((0..classes).any(|class| rivals(class) && doubts[class] + doubts[winner] > 0));
            predictions.scores.extend(tallies.iter().zip(&self.present).map(|(&(votes, sum), present)| {
                match present {
                    false => -1.0,
                    true if classes == 2 => sum,
                    true => f64::from(votes) + sum / (3.0 * (sum.abs() + 1.0)),
                }
            }));
        }
        predictions
    }
}
