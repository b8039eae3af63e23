//! The parts of the document that say what may be claimed.

use serde::{Deserialize, Serialize};

use crate::{FindingCode, Text};

/// What the scores allow the user to claim.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The verdict in plain words, in the order to show: priced leaks come first.
    pub sentences: Vec<Text>,
    /// The best model under the most reliable scheme that ran; `None` when no model has a score.
    #[serde(flatten)]
    pub claim: Option<Claim>,
    /// How far the choice of scheme moves scores and ranks, when several ran.
    pub scheme_effect: Option<SchemeEffect>,
}

/// The best model under one scheme, by the ranking metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The scheme.
    pub cv: String,
    /// The model with the best score.
    pub best: String,
    /// That score.
    pub value: f64,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// The other models, the baseline aside, that the paired test cannot tell from it.
    pub tied: Vec<String>,
    /// The baseline's score.
    pub baseline: Option<f64>,
    /// Whether the paired test finds it better than the baseline, and than guessing; `None` when there was no test.
    pub beats_baseline: Option<bool>,
    /// Whether it is ahead of the baseline, but not shown to be ahead of a better guess.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub matched_by_guessing: bool,
    /// That guess.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guess: Option<Guess>,
    /// The score of repeating the target of the row before in time, where that is at least as good.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_row: Option<f64>,
    /// The score to expect of the winner once its having been picked is allowed for.
    pub corrected: Option<f64>,
}

/// A way to ignore the features that can do better than the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guess {
    /// Classes drawn at random.
    RandomClasses,
    /// The median of the training rows.
    Median,
    /// The target of the latest training rows.
    LastKnown,
}

/// How much the choice of scheme matters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemeEffect {
    /// The model whose score moves most against its noise.
    pub model: String,
    /// The two schemes that it moves between.
    pub schemes: [String; 2],
    /// How far it moves.
    pub spread: f64,
    /// How far chance alone could move it, from the two intervals.
    pub noise: f64,
    /// Whether the same model leads under every scheme.
    pub same_best: bool,
    /// The most places that any model's rank moves.
    pub rank_shift: usize,
}

/// A paired test of two models on the same splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The scheme.
    pub cv: String,
    /// The model with the better score.
    pub a: String,
    /// The other model.
    pub b: String,
    /// The ranking metric of `a` less that of `b`.
    pub difference: f64,
    /// The 95% interval of the difference, for this pair alone.
    pub interval: Option<[f64; 2]>,
    /// The two-sided p-value after Holm's correction for all the pairs under this scheme.
    pub p: Option<f64>,
    /// The p-value for this pair alone.
    pub p_unadjusted: Option<f64>,
    /// The name of the test.
    pub test: String,
    /// Why there is no p-value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Text>,
}

/// What a suspected leak is worth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    /// The finding that suspects it.
    pub code: FindingCode,
    /// The columns that it concerns.
    pub columns: Vec<String>,
    /// The best model with the leak open.
    pub open: Claim,
    /// The best model with the leak closed.
    pub closed: Claim,
    /// Whether closing it costs enough that the verdict leads with it.
    pub matters: bool,
    /// Each model's ranking metric, open and closed.
    pub scores: Vec<LeakScores>,
}

/// One model with a leak open and closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakScores {
    /// The model.
    pub model: String,
    /// Its score with the leak open.
    pub open: Option<f64>,
    /// Its score with the leak closed.
    pub closed: Option<f64>,
}
