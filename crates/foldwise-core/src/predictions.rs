//! What a model says about a sequence of rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::table::number::any_of;

/// What the per-class scores of [`Predictions`] mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScoreKind {
    /// There are none: a regression, or a classifier that gives labels alone.
    #[default]
    None,
    /// Probabilities, which sum to one.
    Probability,
    /// Decision values, which only rank.
    Decision,
}

/// Predictions for a sequence of rows. For a plan, that is each split's test rows in turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// For each row the predicted number, or the index of the predicted class.
    pub values: Vec<f64>,
    /// For each row one score per class of the task, also for classes that training lacked.
    pub scores: Vec<f64>,
    /// What the scores mean.
    pub score_kind: ScoreKind,
    /// What tuning chose in each split; empty for a model without a grid.
    pub choices: Vec<Choice>,
    /// For each row, whether a tie in distance or the solver's tolerance decided it, so that another
    /// correct implementation may answer otherwise. Empty for learners that do not say.
    pub close_calls: Vec<bool>,
}

/// The candidate that tuning picked inside one training set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The tuned keys and their values, as `c=1,gamma=0.1`.
    pub keys: String,
    /// The candidate's score on the inner folds, which is optimistic because it won there.
    pub inner_score: f64,
}

impl Predictions {
    /// Predictions of a regression.
    pub fn numbers(values: Vec<f64>) -> Self {
        Self { values, ..Self::default() }
    }

    /// Predicts each row's highest-scoring class; a tie goes to the first.
    pub fn from_scores(scores: Vec<f64>, classes: usize, score_kind: ScoreKind) -> Self {
        let values = scores.chunks_exact(classes).map(|row| first_highest(row) as f64).collect();
        Self { values, scores, score_kind, ..Self::default() }
    }

    /// Those for some of the `rows`, without any choices.
    pub fn part(&self, rows: Range<usize>) -> Self {
        let width = self.scores.len() / self.values.len().max(1);
        Self {
            scores: self.scores[rows.start * width..rows.end * width].to_vec(),
            close_calls: self.close_calls.get(rows.clone()).unwrap_or_default().to_vec(),
            values: self.values[rows].to_vec(),
            score_kind: self.score_kind,
            choices: Vec::new(),
        }
    }

    /// Lays `parts` end to end. Their scores are probabilities only if all of theirs are.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().collect();
        parts.retain(|part| !part.values.is_empty());
        if parts.len() <= 1 {
            return parts.pop().unwrap_or_default();
        }
        let total = |length: fn(&Self) -> usize| parts.iter().map(length).sum();
        let only_ranks = |part: &Self| part.score_kind == ScoreKind::Decision;
        let mut whole = Self {
            values: Vec::with_capacity(total(|part| part.values.len())),
            scores: Vec::with_capacity(total(|part| part.scores.len())),
            score_kind: if parts.iter().any(only_ranks) { ScoreKind::Decision } else { parts[0].score_kind },
            ..Self::default()
        };
        for part in parts {
            whole.values.extend(part.values);
            whole.scores.extend(part.scores);
            whole.choices.extend(part.choices);
            whole.close_calls.extend(part.close_calls);
        }
        whole
    }
}

/// Whether `scores`, one for each of the `classes` in each row, are probabilities but for rounding.
pub fn are_probabilities(scores: &[f64], classes: usize) -> bool {
    /// How far rounded probabilities may be from adding up to one.
    const ROUNDING: f64 = 0.011;
    !any_of(scores, |score| !(0.0..=1.0 + 1e-6).contains(&score))
        && scores.chunks_exact(classes).all(|row| (row.iter().sum::<f64>() - 1.0).abs() <= ROUNDING)
}

/// The position of the highest of `scores`; a tie goes to the first.
#[inline]
pub fn first_highest(scores: &[f64]) -> usize {
    let higher = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.iter().copied().enumerate().reduce(higher).map_or(0, |(position, _)| position)
}
