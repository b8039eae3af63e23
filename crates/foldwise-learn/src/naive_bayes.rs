//! Naive Bayes: Gaussian on numbers, and categorical with add-one smoothing on categories.
//!
//! The model is a function of per-class counts and moments, so a split's model comes from the whole
//! table's tally less that of its test rows. Scaling reaches it only through the variance floor.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldwise_core::{Feature, Predictions, Result, Row, Spec, Task, text};
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, needs_classes};
use crate::preprocess::{Coded, Encoder, Encoders, Preprocessing, Summary, Term, count_levels, rounded};
use crate::probabilities::{BATCH, from_margins};

/// From this many levels, a category is scored by its codes.
const FEWEST_CODED: usize = 3;

#[derive(Clone)]
pub struct NaiveBayes {
    /// The share of the largest scaled variance that is added to every variance.
    smoothing: f64,
    preprocessing: Preprocessing,
}

impl Method for NaiveBayes {
    type Fitted = Likelihoods;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        needs_classes(spec, task)?;
        let smoothing = spec.positive("smoothing")?.unwrap_or(1e-9);
        Ok(Self { smoothing, preprocessing: Preprocessing::new(settings) })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![("smoothing", "1e-9/1e-6/0.001/0.01/0.1/1".into())]
    }

    fn fit(&self, training: &Training) -> Result<Likelihoods> {
        let encoder = Encoder::fit(training, self.preprocessing);
        Ok(self.likelihoods(&Tally::new(training, &encoder), &encoder, training))
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        if !job.plan.trains_on_the_rest() {
            return job.each_split(|split| job.refit(self, split));
        }
        let encoders = Encoders::new(job, self.preprocessing);
        let whole = Tally::new(&job.whole, &encoders.whole);
        job.each_split(|split| {
            let test = job.plan.test_rows(split);
            let Some(encoder) = encoders.of_split(split, &test) else { return job.refit(self, split) };
            let held_out = Tally::new(&Training { rows: &test, ..job.whole }, &encoder);
            let members = LazyCell::new(|| job.whole.target.by_class(&job.plan.split(split).train));
            let tally = whole.without(held_out, |term, class| {
                Summary::of(&job.whole.features[encoder.terms[term].feature].values, &members[class])
            });
            self.likelihoods(&tally, &encoder, &job.whole).predict(job.whole.features, &test)
        })
    }

    fn cost(&self, size: Size) -> Cost {
        let cells = size.rows * size.columns;
        Cost { split: 1e-9 * cells * (1.0 + size.classes / 10.0), leave_one_out: 3e-8 * cells * size.classes }
    }

    fn describe(&self) -> Description {
        Description::new(text!("naive Bayes", "朴素贝叶斯"))
            .with(
                "",
                text!(
                    "Gaussian for numbers, categorical for categories",
                    "数值特征用高斯分布，类别特征用类别分布"
                ),
            )
            .with_value("smoothing", format_args!("{:e}", self.smoothing))
            .on(Some(self.preprocessing))
    }
}

struct Tally<'a> {
    sizes: Vec<f64>,
    /// For each class and term, the cells that are present, or those that hold the level. Empty for a class of no rows.
    summaries: Vec<Cow<'a, [Summary]>>,
}

impl Tally<'_> {
    fn new(training: &Training, encoder: &Encoder) -> Self {
        let members = training.target.by_class(training.rows);
        let mut summaries = vec![Vec::new(); members.len()];
        let mut present: Vec<_> =
            members.iter().zip(&mut summaries).filter(|(rows, _)| !rows.is_empty()).collect();
        present.iter_mut().for_each(|(_, summaries)| summaries.reserve(encoder.terms.len()));
        for terms in encoder.terms.chunk_by(|a, b| a.feature == b.feature) {
            let feature = &training.features[terms[0].feature];
            for (rows, summaries) in &mut present {
                if feature.levels.is_none() {
                    summaries.push(Summary::of(&feature.values, rows));
                    continue;
                }
                let counts = count_levels(feature, rows);
                let count = |level: u32| counts[(level as usize).min(counts.len() - 1)].into();
                let levels = terms.iter().filter_map(|term| term.level);
                summaries.extend(levels.map(|level| Summary { count: count(level), ..Summary::default() }));
            }
        }
        let sizes = members.iter().map(|rows| rows.len() as f64).collect();
        Self { sizes, summaries: summaries.into_iter().map(Cow::Owned).collect() }
    }

    /// The tally without `part`; `recount` gives a term and class whose subtraction cancels.
    fn without<'a>(&'a self, mut part: Tally<'a>, recount: impl Fn(usize, usize) -> Summary) -> Tally<'a> {
        part.sizes.iter_mut().zip(&self.sizes).for_each(|(size, whole)| *size = whole - *size);
        for (class, (own, whole)) in part.summaries.iter_mut().zip(&self.summaries).enumerate() {
            if own.is_empty() {
                *own = Cow::Borrowed(whole);
                continue;
            }
            for (term, (summary, whole)) in own.to_mut().iter_mut().zip(&**whole).enumerate() {
                *summary = whole.without(*summary).unwrap_or_else(|| recount(term, class));
            }
        }
        part
    }
}

/// Each class's log-likelihood: its constant, less `steepness × (term − peak)²` for every term.
///
/// An indicator has its peak at 0, so that it adds the logarithm of its level's probability.
#[derive(Serialize, Deserialize)]
pub struct Likelihoods {
    constants: Vec<f64>,
    terms: Vec<Term>,
    /// For each term and class, the peak and the steepness.
    curves: Vec<(f64, f64)>,
}

impl NaiveBayes {
    fn likelihoods(&self, tally: &Tally, encoder: &Encoder, training: &Training) -> Likelihoods {
        let prior = |(class, size): (usize, &f64)| (size * training.class_weight(class)).ln();
        let mut constants: Vec<f64> = tally.sizes.iter().enumerate().map(prior).collect();
        let numbers = encoder.terms.iter().filter(|term| term.level.is_none());
        let floor = self.smoothing * numbers.map(Term::scaled_variance).fold(0.0, f64::max);
        let mut levels = vec![0.0; training.features.len()];
        encoder.terms.iter().filter(|term| term.factor > 0.0).for_each(|term| levels[term.feature] += 1.0);

        let (mut terms, mut curves) = (
            Vec::with_capacity(encoder.terms.len()),
            Vec::with_capacity(encoder.terms.len() * constants.len()),
        );
        let mut determinants = vec![LogProduct::ONE; constants.len()];
        // A term that is constant on the training rows says the same of every class.
        for (place, term) in encoder.terms.iter().enumerate().filter(|(_, term)| term.variance > 0.0) {
            let floor = rounded(floor / (term.factor * term.factor));
            terms.push(*term);
            let classes = tally.summaries.iter().zip(&tally.sizes).zip(&mut determinants);
            curves.extend(classes.map(|((summaries, &size), determinant)| {
                if size == 0.0 {
                    (0.0, 0.0)
                } else if term.level.is_some() {
                    (0.0, ((size + levels[term.feature]) / (summaries[place].count + 1.0)).ln())
                } else {
                    let filled = summaries[place].filled(size, term.fill);
                    let variance = filled.variance() + floor;
                    determinant.multiply(variance);
                    (filled.mean, 0.5 / variance)
                }
            }));
        }
        constants
            .iter_mut()
            .zip(determinants)
            .for_each(|(constant, product)| *constant -= 0.5 * product.ln());
        Likelihoods { constants, terms, curves }
    }
}

/// The logarithm of a long product, which takes one only when the product would leave the range of a double.
#[derive(Clone, Copy)]
struct LogProduct {
    logarithm: f64,
    rest: f64,
}

impl LogProduct {
    const ONE: Self = Self { logarithm: 0.0, rest: 1.0 };

    #[inline]
    fn multiply(&mut self, factor: f64) {
        match (self.rest * factor).is_normal() {
            true => self.rest *= factor,
            false => *self = Self { logarithm: self.ln(), rest: factor },
        }
    }

    fn ln(self) -> f64 {
        self.logarithm + self.rest.ln()
    }
}

impl Fitted for Likelihoods {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let fall = |cell: f64, (peak, steepness): (f64, f64)| steepness * (cell - peak).powi(2);
        let mut cells = Vec::with_capacity(rows.len().min(BATCH));
        Ok(from_margins(rows, self.constants.len(), |rows, margins| {
            for (margins, &constant) in margins.iter_mut().zip(&self.constants) {
                margins.fill(constant);
            }
            let (classes, mut later) = (self.constants.len(), &self.curves[..]);
            for terms in self.terms.chunk_by(|a, b| a.feature == b.feature) {
                let (column, curves);
                (column, (curves, later)) =
                    (&features[terms[0].feature].values, later.split_at(terms.len() * classes));
                if terms.len() >= FEWEST_CODED && rows.len() > 1 {
                    let coded = Coded::new(terms, 0, column, rows);
                    for (class, margins) in margins.iter_mut().enumerate() {
                        cells.clear();
                        cells
                            .extend(curves[class..].iter().step_by(classes).map(|&(_, steepness)| steepness));
                        margins
                            .iter_mut()
                            .zip(coded.margins(0, &cells))
                            .for_each(|(margin, fall)| *margin -= fall);
                    }
                    continue;
                }
                for (term, curves) in terms.iter().zip(curves.chunks_exact(classes)) {
                    if let [row] = rows {
                        let cell = term.unscaled(column[*row as usize]);
                        margins
                            .iter_mut()
                            .zip(curves)
                            .for_each(|(margins, curve)| margins[0] -= fall(cell, *curve));
                        continue;
                    }
                    cells.clear();
                    cells.extend(rows.iter().map(|&row| term.unscaled(column[row as usize])));
                    for (margins, &curve) in margins.iter_mut().zip(curves) {
                        margins
                            .iter_mut()
                            .zip(&cells)
                            .for_each(|(margin, &cell)| *margin -= fall(cell, curve));
                    }
                }
            }
        }))
    }
}
