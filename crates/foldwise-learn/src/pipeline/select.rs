//! Keeping the features that, one at a time, say most about the target on the training rows.
//!
//! Features rank by the share of variance that they have in common with the target, which orders
//! them as the F statistic does. A category counts by its best level.

use foldwise_core::{Feature, Row};

use crate::Settings;
use crate::method::{Job, Training};
use crate::preprocess::{Encoder, Encoders, Preprocessing, Term};

/// The positions, ascending, of the `count` best features; a tie goes to the earlier one.
pub fn best_features(training: &Training, count: usize, settings: &Settings) -> Vec<usize> {
    let terms = Encoder::fit(training, Preprocessing::new(settings)).terms;
    let sums = Sums::new(training, &terms, centre(training));
    let mut scores = vec![0.0_f64; training.features.len()];
    for (place, term) in terms.iter().enumerate().filter(|(_, term)| term.variance > 0.0) {
        scores[term.feature] = scores[term.feature].max(sums.explained(place) / term.variance);
    }
    highest(&scores, count)
}

pub fn keep(features: &[Feature], positions: &[usize]) -> Vec<Feature> {
    positions.iter().map(|&position| features[position].clone()).collect()
}

pub fn centre(training: &Training) -> Option<f64> {
    training.target.summary(training.rows).map(|summary| summary.mean)
}

/// The part of a term's variance that the target explains, up to a factor common to all terms.
fn explained(sums: impl Iterator<Item = f64>, counts: &[usize]) -> f64 {
    sums.zip(counts).map(|(sum, &count)| sum * sum / count.max(1) as f64).sum()
}

/// A bound on how far rounding moves a cell of `term`.
pub fn rounding(term: &Term) -> f64 {
    1e-9 * term.variance.sqrt() + 1e-13 * term.mean.abs()
}

pub fn highest(scores: &[f64], count: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..scores.len()).collect();
    if count < scores.len() {
        positions.select_nth_unstable_by(count, |&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
    }
    positions.truncate(count);
    positions.sort_unstable();
    positions
}

/// Sums over some rows by class. A row weighs 1, or in a regression its target less a centre.
pub struct Sums {
    pub counts: Vec<usize>,
    weights: Vec<f64>,
    /// The root of the sum of the rows' squared weights, and so of the highest score that there can be.
    pub size: f64,
    /// For each term and class, the weighted sum of the gaps from the term's mean, and the weight of the filled cells.
    terms: Vec<[f64; 2]>,
}

impl Sums {
    pub fn new(training: &Training, terms: &[Term], centre: Option<f64>) -> Self {
        let (target, counts) = (training.target, training.target.counts(training.rows));
        let weigh = |&row: &Row| (row, centre.map_or(1.0, |centre| target.value(row) - centre));
        let members: Vec<Vec<_>> =
            target.by_class(training.rows).iter().map(|rows| rows.iter().map(weigh).collect()).collect();
        let weights = members.iter().map(|rows| rows.iter().map(|(_, weight)| weight).sum()).collect();
        let mut sums = Vec::with_capacity(terms.len() * counts.len());
        for term in terms {
            let column = &training.features[term.feature].values;
            sums.extend(members.iter().map(|rows| sum_gaps(term, column, rows)));
        }
        let size = members.iter().flatten().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        Self { counts, weights, size, terms: sums }
    }

    /// What is [`explained`] of the term at `place`.
    pub fn explained(&self, place: usize) -> f64 {
        explained(self.terms[place * self.counts.len()..].iter().map(|[sum, _]| *sum), &self.counts)
    }
}

/// One entry of [`Sums::terms`], from some `rows` with their weights.
#[inline]
fn sum_gaps(term: &Term, column: &[f64], rows: &[(Row, f64)]) -> [f64; 2] {
    let [mut gaps, mut filled] = [0.0; 2];
    for &(row, weight) in rows {
        let cell = column[row as usize];
        gaps += weight * (term.unscaled(cell) - term.mean);
        if cell.is_nan() {
            filled += weight;
        }
    }
    [gaps, filled]
}

/// Selects for splits that train on the rest, from the whole table's sums less those of their test rows.
pub struct Selector<'a> {
    job: &'a Job<'a>,
    count: usize,
    settings: &'a Settings,
    encoders: Encoders<'a>,
    centre: Option<f64>,
    whole: Sums,
}

impl<'a> Selector<'a> {
    pub fn new(job: &'a Job<'a>, count: usize, settings: &'a Settings) -> Self {
        let (encoders, centre) = (Encoders::new(job, Preprocessing::new(settings)), centre(&job.whole));
        let whole = Sums::new(&job.whole, &encoders.whole.terms, centre);
        Self { job, count, settings, encoders, centre, whole }
    }

    /// The [`best_features`] of the split that tests `test`.
    pub fn of_split(&self, split: usize, test: &[Row]) -> Vec<usize> {
        self.by_subtraction(split, test).unwrap_or_else(|| {
            let rows = &self.job.plan.split(split).train;
            best_features(&Training { rows, ..self.job.whole }, self.count, self.settings)
        })
    }

    /// None where rounding could decide.
    fn by_subtraction(&self, split: usize, test: &[Row]) -> Option<Vec<usize>> {
        let (own, terms, all) =
            (self.encoders.of_split(split, test)?, &self.encoders.whole.terms, &self.whole);
        let gone = Sums::new(&Training { rows: test, ..self.job.whole }, terms, self.centre);
        let counts: Vec<usize> = all.counts.iter().zip(&gone.counts).map(|(all, gone)| all - gone).collect();
        let [mut least, mut most] = [(); 2].map(|()| vec![0.0_f64; self.job.whole.features.len()]);
        for (place, (own, whole)) in
            own.terms.iter().zip(terms).enumerate().filter(|(_, (own, _))| own.variance > 0.0)
        {
            let sum = |class: usize| {
                let [sum, filled] = [0, 1].map(|part| {
                    all.terms[place * counts.len() + class][part]
                        - gone.terms[place * counts.len() + class][part]
                });
                sum + filled * (own.fill - whole.fill)
                    + (all.weights[class] - gone.weights[class]) * (whole.mean - own.mean)
            };
            let root = (explained((0..counts.len()).map(sum), &counts) / own.variance).sqrt();
            let doubt = all.size * rounding(whole) / own.variance.sqrt();
            (root + doubt).is_finite().then_some(())?;
            least[own.feature] = least[own.feature].max(root - doubt);
            most[own.feature] = most[own.feature].max(root + doubt);
        }
        let chosen = highest(&least, self.count);
        let bar = chosen.iter().map(|&feature| least[feature]).fold(f64::INFINITY, f64::min);
        (most.iter().filter(|&&most| most >= bar).count() == chosen.len()).then_some(chosen)
    }
}
