//! The result document: everything that an evaluation found, as plain data that serialises to JSON.
//!
//! Scores are keyed by metric name, and `model` and `cv` repeat the specs as they were typed.

mod scores;
mod splitting;
mod verdict;

pub use scores::{Cell, ClassScores, Estimate, Importance, SplitScores, TestScores, Training, Tuning};
pub use splitting::{Planned, Splitting};
pub use verdict::{Claim, Comparison, Guess, Leak, LeakScores, SchemeEffect, Verdict};

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::task::DataSummary;
use crate::{Finding, Plan, Predictions, Result, Table, Task, Text, usage_error};

/// The version of the document's layout.
pub const FORMAT: u32 = 1;

/// The model that every other is measured against.
pub const BASELINE: &str = "baseline";

/// A document, with the splits and predictions that it was made from.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// What was found.
    pub document: Document,
    /// The table as it was read.
    pub table: Arc<Table>,
    /// The rows that were evaluated.
    pub task: Task,
    /// The plan of each of the document's `schemes`.
    pub plans: Vec<Plan>,
    /// For each of the document's `results`, its splits' test rows in turn; `None` where it failed.
    pub predictions: Vec<Option<Predictions>>,
}

impl Evaluation {
    /// Fails unless the document's results still stand beside their plans and predictions.
    pub fn check(&self) -> Result<()> {
        let Document { models, schemes, results, .. } = &self.document;
        let due =
            models.iter().flat_map(|model| schemes.iter().map(move |scheme| (&model.model, &scheme.cv)));
        let is_sized = |(scheme, own): (&SchemeSummary, &Option<Predictions>)| {
            own.as_ref().is_none_or(|own| own.values.len() == scheme.predictions)
        };
        let is_whole = due.eq(results.iter().map(|cell| (&cell.model, &cell.cv)))
            && (self.predictions.len(), self.plans.len()) == (results.len(), schemes.len())
            && schemes.iter().cycle().zip(&self.predictions).all(is_sized);
        is_whole.then_some(()).ok_or_else(|| {
            usage_error!(
                "the document's results no longer match the evaluation's predictions; sort or filter a copy of them",
                "文档中的结果已与评估的预测不再对应；请在副本上排序或筛选"
            )
        })
    }
}

/// What `compare` and `score` found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    /// The version of this layout.
    pub format: u32,
    /// How the data was read.
    pub data: DataSummary,
    /// How the run was set up.
    pub run: Run,
    /// What may be claimed.
    pub verdict: Verdict,
    /// The models, in the order given, with the baseline last.
    pub models: Vec<ModelSummary>,
    /// The schemes, in the order given.
    pub schemes: Vec<SchemeSummary>,
    /// One entry per model and scheme: each model's schemes in turn.
    pub results: Vec<Cell>,
    /// Every pair of models under every scheme, on the ranking metric.
    pub comparisons: Vec<Comparison>,
    /// What to know before trusting the scores, the gravest first.
    pub findings: Vec<Finding>,
    /// The suspected leaks that were priced by evaluating again with each closed.
    pub leaks: Vec<Leak>,
    /// The defaults that were left out because they would take too long.
    pub skipped: Vec<Skipped>,
    /// The chosen model's scores on a separate test file, when one was given.
    pub test: Option<TestScores>,
}

/// How a run was set up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of foldwise.
    pub version: String,
    /// The seed of the splits and the models.
    pub seed: u64,
    /// The metric that ranks the models.
    pub metric: String,
    /// Whether a higher value of that metric is a better one.
    pub higher_is_better: bool,
    /// What precision, recall and F1 are about: the positive class or the macro average.
    pub averaging: Option<Text>,
    /// Whether every split was fitted from nothing.
    pub refit: bool,
    /// Whether the findings that need extra fits were sought.
    pub audit: bool,
    /// Whether the user stopped the run, so that some results are missing.
    pub interrupted: bool,
}

/// One model of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelSummary {
    /// The spec as typed, or the name of an outside model.
    pub model: String,
    /// The name of a built-in model that was fitted here, as `svm`.
    #[serde(default)]
    pub family: Option<String>,
    /// Its name in a textbook.
    #[serde(default)]
    pub title: Option<Text>,
    /// The model and its preprocessing, as a phrase for a methods paragraph.
    pub description: Text,
    /// Its score on the rows that it was fitted on, where that was cheap to measure.
    pub training: Option<Training>,
    /// Each feature's permutation importance, the greatest first; empty unless asked for.
    pub importance: Vec<Importance>,
    /// The model fitted on all rows, as rules; only for a tree, and when asked for.
    pub rules: Option<Text>,
}

/// One scheme of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemeSummary {
    /// The spec as typed.
    pub cv: String,
    /// The scheme as a phrase for a methods paragraph.
    pub description: Text,
    /// The number of splits.
    pub splits: usize,
    /// The number of predictions of each model, which is what a confusion matrix adds up to.
    pub predictions: usize,
    /// The number of distinct rows that were tested.
    pub rows_tested: usize,
    /// How the scores were pooled and their intervals made, as sentences.
    pub interval_method: Text,
    /// How the models were compared, as a sentence.
    pub test_method: Text,
    /// The works that those sentences cite.
    pub references: Vec<String>,
}

/// A default model or scheme that a large input left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// The model, when it was a model.
    pub model: Option<String>,
    /// The scheme, when it was a scheme.
    pub cv: Option<String>,
    /// Roughly how long it would take on one core.
    pub estimated_seconds: f64,
    /// What was left out, how long it would take, and how to ask for it.
    pub message: Text,
}

/// What `check` found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The version of this layout.
    pub format: u32,
    /// How the data was read.
    pub data: DataSummary,
    /// How the test file was read, when one was given.
    pub test: Option<DataSummary>,
    /// What would bias an evaluation, the gravest first.
    pub findings: Vec<Finding>,
    /// The scheme that suits the data.
    pub recommendation: Recommendation,
}

/// The way to evaluate that suits a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recommendation {
    /// The scheme's spec.
    pub cv: String,
    /// The column to give as `--group`.
    pub group: Option<String>,
    /// The column to give as `--time`.
    pub time: Option<String>,
    /// The metric to rank by; empty for several target columns, which are not modelled.
    pub metric: String,
    /// The options to use and why, as sentences.
    pub reason: Text,
}

/// Values by metric name.
pub type ByMetric<T> = IndexMap<String, T>;

impl Document {
    /// The scores of `model` under the scheme `cv`.
    pub fn cell(&self, model: &str, cv: &str) -> Option<&Cell> {
        self.results.iter().find(|cell| cell.model == model && cell.cv == cv)
    }
}
