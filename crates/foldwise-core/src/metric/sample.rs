//! Predictions beside their true answers, with the summaries that several metrics share.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::confusion::Confusion;
use super::kernel::{Errors, Loss, Undefined};
use super::ranking::Ranking;
use super::tally::Tally;
use crate::plan::Buckets;
use crate::table::number::any_of;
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
    losses: RefCell<Vec<(Loss, Rc<Losses>)>>,
}

/// The loss of each prediction, and their weighted mean.
pub(crate) struct Losses {
    pub each: Vec<f64>,
    pub mean: f64,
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
            losses: RefCell::default(),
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

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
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
            let (is_constant, mut scores) = (self.has_constant_scores(), Vec::new());
            let rank = |class: usize| {
                if is_constant {
                    return Ranking::tied(class, self.len(), members.get(class));
                }
                scores.clear();
                scores.extend(self.scores.chunks_exact(self.classes).map(|row| row[class]));
                Ranking::new(class, &scores, members.get(class))
            };
            classes.filter_map(rank).collect()
        });
        if rankings.is_empty() { Err(Undefined::OneClass) } else { Ok(rankings) }
    }

    pub fn has_probabilities(&self) -> bool {
        self.score_kind == ScoreKind::Probability
    }

    pub fn rules_out_a_class(&self) -> bool {
        self.has_probabilities() && any_of(self.scores, |score| score == 0.0)
    }

    /// Whether every row has the same scores, as under the baseline.
    fn has_constant_scores(&self) -> bool {
        self.scores.get(self.classes..).is_some_and(|later| self.scores.starts_with(later))
    }

    pub fn losses(&self, loss: Loss) -> Rc<Losses> {
        let mut known = self.losses.borrow_mut();
        if let Some((_, losses)) = known.iter().find(|(other, _)| std::ptr::fn_addr_eq(*other, loss)) {
            return Rc::clone(losses);
        }
        let each: Vec<f64> = if self.has_constant_scores() {
            let by_class = (0..self.classes).map(|class| loss(class, &self.scores[..self.classes]));
            pick(&by_class.collect::<Vec<_>>(), &self.labels)
        } else {
            let scored = self.labels.iter().zip(self.scores.chunks_exact(self.classes));
            scored.map(|(&label, scores)| loss(label as usize, scores)).collect()
        };
        let losses = Rc::new(Losses { mean: self.mean(|place| each[place]), each });
        known.push((loss, Rc::clone(&losses)));
        losses
    }
}
