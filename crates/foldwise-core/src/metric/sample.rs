//! Predictions beside their true answers, with the summaries that several metrics share.

use std::cell::OnceCell;

use super::confusion::Confusion;
use super::kernel::{Errors, Undefined};
use super::ranking::Ranking;
use super::tally::Tally;
use crate::plan::Buckets;
use crate::task::pick;
use crate::{Predictions, Row, ScoreKind, Target, Task};

/// Predictions that are scored together.
pub(crate) struct Sample<'a> {
    /// The true numbers of a regression.
    pub truth: Vec<f64>,
    pub values: &'a [f64],
    /// The true classes of a classification.
    pub labels: Vec<u32>,
    scores: &'a [f64],
    score_kind: ScoreKind,
    weights: Option<Vec<f64>>,
    classes: usize,
    positive: Option<usize>,
    confusion: OnceCell<Confusion>,
    tally: OnceCell<Tally>,
    errors: OnceCell<Errors>,
    rankings: OnceCell<Vec<Ranking>>,
}

impl<'a> Sample<'a> {
    /// The predictions of `rows`, which begin at place `start` of `predictions`.
    pub fn new(task: &Task, rows: &[Row], predictions: &'a Predictions, start: usize) -> Self {
        let (truth, labels) = match &task.target {
            Target::Classes(classes) => (Vec::new(), pick(&classes.labels, rows)),
            Target::Numbers(numbers) => (pick(numbers, rows), Vec::new()),
            Target::Labels(_) => Default::default(),
        };
        let classes = task.classes().map_or(0, |classes| classes.names.len());
        let width = if predictions.score_kind == ScoreKind::None { 0 } else { classes };
        let end = start + rows.len();
        let values = &predictions.values[start..end];
        Self {
            truth,
            values,
            labels,
            scores: &predictions.scores[start * width..end * width],
            score_kind: predictions.score_kind,
            weights: None,
            classes,
            positive: task.classes().and_then(|classes| classes.positive).map(|class| class as usize),
            confusion: OnceCell::new(),
            tally: OnceCell::new(),
            errors: OnceCell::new(),
            rankings: OnceCell::new(),
        }
    }

    /// Counts each prediction as `weights` says. Metrics that rank rows take no weights.
    pub fn weighted(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    pub fn len(&self) -> usize {
        self.truth.len().max(self.labels.len())
    }

    #[inline]
    pub fn weight(&self, place: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[place])
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.len() as f64, |weights| weights.iter().sum())
    }

    /// The weighted mean of `term`, which takes the place of a prediction.
    pub fn mean(&self, term: impl Fn(usize) -> f64) -> f64 {
        (0..self.len()).map(|place| self.weight(place) * term(place)).sum::<f64>() / self.total_weight()
    }

    /// Multiplies `values`, one for each prediction, by their weights.
    pub fn weigh(&self, mut values: Vec<f64>) -> Vec<f64> {
        let weights = self.weights.as_deref().unwrap_or_default();
        values.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
        values
    }

    pub fn confusion(&self) -> &Confusion {
        self.confusion.get_or_init(|| Confusion::new(&self.labels, self.values, self.classes))
    }

    pub fn tally(&self) -> &Tally {
        self.tally.get_or_init(|| {
            let (mut tally, confusion) = (Tally::empty(self.classes, self.positive), self.confusion());
            for (&(label, guess), weight) in
                confusion.cells.iter().zip(confusion.sums(self.weights.as_deref()))
            {
                tally.add(label, guess, weight);
            }
            tally
        })
    }

    pub fn errors(&self) -> &Errors {
        self.errors.get_or_init(|| Errors::of(self))
    }

    /// A ranking for the positive class, or for each of many classes that has rows on both sides.
    pub fn rankings(&self) -> Result<&[Ranking], Undefined> {
        if self.score_kind == ScoreKind::None {
            return Err(Undefined::NoScores);
        }
        let rankings = self.rankings.get_or_init(|| {
            let classes = self.positive.map_or(0..self.classes, |class| class..class + 1);
            let members = Buckets::new(&self.labels, self.classes);
            let rank = |class: usize| {
                let scores: Vec<f64> = self.scores.chunks_exact(self.classes).map(|row| row[class]).collect();
                Ranking::new(class, &scores, members.get(class))
            };
            classes.filter_map(rank).collect()
        });
        if rankings.is_empty() { Err(Undefined::OneClass) } else { Ok(rankings) }
    }

    pub fn has_probabilities(&self) -> bool {
        self.score_kind == ScoreKind::Probability
    }

    /// The `loss` of each prediction, given its true class and each class's score.
    pub fn losses(&self, loss: fn(usize, &[f64]) -> f64) -> Vec<f64> {
        let scored = self.labels.iter().zip(self.scores.chunks_exact(self.classes));
        scored.map(|(&label, scores)| loss(label as usize, scores)).collect()
    }
}
