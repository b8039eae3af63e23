//! How the pairs' decision values become a prediction.

use foldwise_core::{Predictions, ScoreKind};

use super::machine::Pair;
use super::{CLOSE_CALL, TOLERANCE};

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
        // A copy of a free support vector is exactly on the margin. Else the solver's noise would rank such rows.
        let is_on_margin = second.is_some() && (decision.abs() - 1.0).abs() < TOLERANCE;
        let decision = if is_on_margin { decision.signum() } else { decision };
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
