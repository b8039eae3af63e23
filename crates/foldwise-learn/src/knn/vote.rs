//! From a row's neighbours to its prediction.

use foldwise_core::predictions::first_highest;
use foldwise_core::{Predictions, ScoreKind};
use serde::{Deserialize, Serialize};

use super::nearest::{NEAR_TIE, Need, Neighbour};
use crate::preprocess::rounded;

#[derive(Clone, Serialize, Deserialize)]
pub struct Vote {
    pub k: usize,
    pub by_distance: bool,
    /// The weight of each class's votes; `None` in a regression.
    pub class_weights: Option<Vec<f64>>,
}

impl Vote {
    pub fn need(&self) -> Need {
        match (self.by_distance, &self.class_weights) {
            (true, _) => Need::Distances,
            (false, None) => Need::FixedOrder,
            (false, Some(_)) => Need::Targets,
        }
    }

    /// Appends the prediction of `nearest`, which holds the `k` nearest neighbours first, and in order if they vote by distance.
    pub fn cast(&self, nearest: &[Neighbour], predictions: &mut Predictions) {
        let touching = nearest[0].distance == 0.0;
        let ballots = nearest[..self.k].iter().map(|neighbour| {
            let weight = match (self.by_distance, touching) {
                (false, _) => 1.0,
                (true, true) => f64::from(neighbour.distance == 0.0),
                (true, false) => nearest[0].distance / neighbour.distance,
            };
            (neighbour.target, weight)
        });
        predictions.close_calls.push(self.is_close_call(nearest));
        let Some(class_weights) = &self.class_weights else {
            let (sum, total) =
                ballots.fold((0.0, 0.0), |(sum, total), (value, w)| (sum + w * value, total + w));
            return predictions.values.push(sum / total);
        };
        let first = predictions.scores.len();
        predictions.scores.resize(first + class_weights.len(), 0.0);
        let scores = &mut predictions.scores[first..];
        ballots.for_each(|(class, weight)| scores[class as u32 as usize] += weight);
        scores.iter_mut().zip(class_weights).for_each(|(score, weight)| *score = rounded(*score * weight));
        let total: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= total);
        predictions.values.push(first_highest(scores) as f64);
        predictions.score_kind = ScoreKind::Probability;
    }

    /// Whether rows with different targets tie for the last place.
    fn is_close_call(&self, nearest: &[Neighbour]) -> bool {
        let Some(next) = nearest.get(self.k) else { return false };
        let last =
            nearest[..self.k].iter().max_by_key(|neighbour| neighbour.distance.to_bits()).unwrap_or(next);
        let ties = |other: &Neighbour| (other.distance - last.distance).abs() <= NEAR_TIE * last.distance;
        ties(next) && nearest.iter().any(|other| ties(other) && other.target != last.target)
    }
}
