//! The fitted model: the support vectors, and each pair's multipliers.

use foldwise_core::{Feature, Predictions, Result, Row};
use foldwise_numeric::points::{Points, padded};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Shape;
use super::decision::Decider;
use super::machine::{Pair, Solution};
use super::poll::Poll;
use crate::method::{Fitted, Training};
use crate::preprocess::Encoder;

/// How many rows one thread predicts at a time.
const BATCH: usize = 128;

#[derive(Serialize, Deserialize)]
pub struct SupportVectors {
    pub(super) shape: Shape,
    pub(super) space: Encoder,
    /// Which classes had training rows; empty in a regression.
    present: Vec<bool>,
    /// For each class, how many of its rows any pair uses, and their coordinates end to end.
    pub(super) vectors: Vec<(usize, Vec<f32>)>,
    pub(super) functions: Vec<DecisionFunction>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DecisionFunction {
    pub pair: Pair,
    /// For each class of the pair, a multiplier for each of its vectors, padded as model files hold them.
    pub multipliers: Vec<(usize, Vec<f64>)>,
    pub bias: f64,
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
        points: &[Points],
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
            used(class).for_each(|place| laid_out.extend(points[class].get(place)));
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
}

/// Which classes have `members`; empty in a regression.
pub fn present(training: &Training, members: &[Vec<Row>]) -> Vec<bool> {
    members.iter().map(|rows| !rows.is_empty()).take(training.target.classes().unwrap_or(0)).collect()
}

impl Fitted for SupportVectors {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let decider = Decider::new(self);
        let batch = |rows: &[Row]| {
            let mut poll = Poll::new(self.present.clone(), rows.len());
            for (function, decisions) in self.functions.iter().zip(decider.decide(features, rows)) {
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
