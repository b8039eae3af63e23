//! Turns features into the columns of numbers that a model sees.
//!
//! A split's encoder equals one fitted on its training rows: it comes from the whole table's totals
//! less those of the test rows, and is fitted directly where that subtraction cancels.

use foldwise_core::table::number::any_of;
use foldwise_core::task::MOST_CATEGORIES;
use foldwise_core::{Feature, Plan, Row};
use serde::{Deserialize, Serialize};

use super::Preprocessing;
use super::column::{ColumnTotals, Input};
use crate::method::{Job, Training};

/// A feature gets indicators for at most this many levels: the most frequent in the training rows. Only a feature that
/// was asked for by name can have more.
pub const MOST_LEVELS: usize = MOST_CATEGORIES + 1;

/// The level of a missing category, which counts as one more category.
pub const MISSING: u32 = u32::MAX;

/// One encoded column: a filled and scaled number, or the indicator of one level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub feature: usize,
    pub level: Option<u32>,
    pub fill: f64,
    pub centre: f64,
    /// 0 for a term that the training rows lack.
    pub factor: f64,
    /// The mean of [`Term::unscaled`] on the training rows.
    pub mean: f64,
    /// Its variance there.
    pub variance: f64,
}

impl Term {
    #[inline]
    pub fn unscaled(&self, cell: f64) -> f64 {
        match self.level {
            None if cell.is_nan() => self.fill,
            None => cell,
            Some(MISSING) => f64::from(cell.is_nan()),
            Some(level) => f64::from(cell == f64::from(level)),
        }
    }

    #[inline]
    pub fn scaled(&self, cell: f64) -> f64 {
        (self.unscaled(cell) - self.centre) * self.factor
    }

    /// The term on one row of `features`.
    #[inline]
    pub fn at(&self, features: &[Feature], row: Row) -> f64 {
        self.scaled(features[self.feature].values[row as usize])
    }

    /// The variance of the scaled term on the training rows.
    pub fn scaled_variance(&self) -> f64 {
        self.variance * self.factor * self.factor
    }

    /// Whether the term is a number that some row of `features` lacks.
    pub fn has_gaps(&self, features: &[Feature]) -> bool {
        self.level.is_none() && any_of(&features[self.feature].values, f64::is_nan)
    }
}

/// The terms of every feature, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    pub terms: Vec<Term>,
}

impl Encoder {
    pub fn fit(training: &Training, preprocessing: Preprocessing) -> Self {
        Totals::new(training.features, training.rows, preprocessing).encoder(&[], Vec::new)
    }

    /// One row, encoded.
    pub fn row<'a>(&'a self, features: &'a [Feature], row: Row) -> impl Iterator<Item = f64> + 'a {
        self.terms.iter().map(move |term| term.at(features, row))
    }

    /// The same encoder with every term centred on its mean, for models that no shift can change.
    pub fn centred(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.centre = term.mean);
        self
    }

    /// The same encoder with every term at mean 0 and, unless it is constant, variance 1.
    pub fn standardised(mut self) -> Self {
        self.terms
            .iter_mut()
            .filter(|term| term.variance > 0.0)
            .for_each(|term| term.factor = term.variance.sqrt().recip());
        self.centred()
    }

    /// Whether some number is missing, so that splits differ in their fills.
    pub fn has_gaps(&self, features: &[Feature]) -> bool {
        self.terms.iter().any(|term| term.has_gaps(features))
    }

    /// This encoder with the terms of `layout`, unless it has one that `layout` lacks.
    fn laid_out_as(self, layout: &Self) -> Option<Self> {
        let place = |term: &Term| (term.feature, term.level);
        if self.terms.iter().map(place).eq(layout.terms.iter().map(place)) {
            return Some(self);
        }
        let mut own = self.terms.into_iter().peekable();
        let terms = layout.terms.iter().map(|wanted| {
            let found = own.next_if(|term| place(term) == place(wanted));
            found.unwrap_or(Term { factor: 0.0, mean: 0.0, variance: 0.0, ..*wanted })
        });
        let terms = terms.collect();
        own.peek().is_none().then_some(Self { terms })
    }
}

struct Totals<'a> {
    features: &'a [Feature],
    columns: Vec<ColumnTotals>,
    count: usize,
    preprocessing: Preprocessing,
}

impl<'a> Totals<'a> {
    fn new(features: &'a [Feature], rows: &[Row], preprocessing: Preprocessing) -> Self {
        let columns =
            features.iter().map(|feature| ColumnTotals::new(feature, rows, preprocessing)).collect();
        Self { features, columns, count: rows.len(), preprocessing }
    }

    fn encoder(&self, removed: &[Row], remaining: impl Fn() -> Vec<Row>) -> Encoder {
        let (count, preprocessing) = ((self.count - removed.len()) as f64, self.preprocessing);
        let mut terms = Vec::with_capacity(self.columns.iter().map(ColumnTotals::most_terms).sum());
        for (position, (feature, column)) in self.features.iter().zip(&self.columns).enumerate() {
            let input = Input { feature, position, count, preprocessing };
            if !column.push_terms(input, removed, &mut terms) {
                ColumnTotals::new(feature, &remaining(), preprocessing).push_terms(input, &[], &mut terms);
            }
        }
        Encoder { terms }
    }
}

/// The encoders of a plan's splits, all with the terms of the whole table's encoder.
pub struct Encoders<'a> {
    /// Fitted on every row. It only gives shared work its coordinates, and never shapes a prediction.
    pub whole: Encoder,
    totals: Totals<'a>,
    plan: &'a Plan,
}

impl<'a> Encoders<'a> {
    pub fn new(job: &Job<'a>, preprocessing: Preprocessing) -> Self {
        let totals = Totals::new(job.whole.features, job.whole.rows, preprocessing);
        Self { whole: totals.encoder(&[], Vec::new), totals, plan: job.plan }
    }

    /// The encoder of the split that tests `test`; none if it keeps a level that the whole does not.
    pub fn of_split(&self, split: usize, test: &[Row]) -> Option<Encoder> {
        self.with_own_terms(split, test).laid_out_as(&self.whole)
    }

    /// The same with the terms of that split's training rows.
    pub fn with_own_terms(&self, split: usize, test: &[Row]) -> Encoder {
        let train = || self.plan.split(split).train;
        if self.plan.trains_on_the_rest() {
            self.totals.encoder(test, train)
        } else {
            Totals::new(self.totals.features, &train(), self.totals.preprocessing).encoder(&[], Vec::new)
        }
    }
}
