//! Leave-one-out from the whole table's factors.
//!
//! A row takes one square out of its class's scatter, so the inverse and the determinant without it follow from
//! those with it (Sherman and Morrison, 1950). Refitting the scaler changes nothing: it leaves every Mahalanobis
//! distance as it is, and multiplies all determinants alike.

use foldwise_core::hash::{mix, unit};
use foldwise_core::{Predictions, Row};
use foldwise_numeric::matrix::{Cholesky, Matrix, dot, null_projector, product};

use super::frame;
use super::lda::LEAST_VARIANCE;
use crate::linear::basis::Basis;
use crate::linear::scatter::{LEAST_REMAINDER, Scatter, fill_null_space};
use crate::method::{Job, Training};
use crate::preprocess::{Preprocessing, unseating};
use crate::probabilities::{BATCH, from_margins};

/// A row's part along a direction is none if it is below this many standard deviations of a column.
const ROUNDING: f64 = 1e-10;

pub struct LeftOut {
    basis: Basis,
    counts: Vec<f64>,
    means: Vec<Vec<f64>>,
    /// One for each class, or one for all.
    spreads: Vec<Spread>,
    pooled: bool,
    /// For each row, whether the split without it has other terms.
    unseats: Vec<bool>,
    /// The part of each class's log-odds that all rows share: for a row of another class, and for one of its own.
    constants: Vec<[f64; 2]>,
}

/// A factored scatter L Lᵀ.
struct Spread {
    cholesky: Cholesky,
    rows: f64,
    /// L⁻¹ times the mean of each class; only where classes share it.
    means: Matrix,
    log_determinant: f64,
    /// A row must leave this share of the determinant, or its refit might find the scatter singular.
    least_left: f64,
}

impl Spread {
    /// None unless the pivots are twice the `least_pivot`. Few rows then take away too much, as few can take half.
    fn new(products: &Matrix, rows: f64, least_pivot: f64) -> Option<Self> {
        let cholesky = Cholesky::new(products.clone(), 2.0 * least_pivot)?;
        let pivots =
            || (0..products.nrows()).map(|at| (cholesky.lower()[(at, at)].powi(2), products[(at, at)]));
        let least_share = pivots().map(|(pivot, diagonal)| pivot / diagonal).fold(1.0, f64::min);
        Some(Self {
            rows,
            means: Matrix::new(),
            log_determinant: pivots().map(|(pivot, _)| pivot.ln()).sum(),
            least_left: (least_pivot / least_share).max(LEAST_REMAINDER),
            cholesky,
        })
    }

    /// The spread that classes with these `means` share. Its columns may be collinear.
    fn of_all(
        mut products: Matrix,
        means: &[Vec<f64>],
        basis: &Basis,
        training: &Training,
        least_pivot: f64,
    ) -> Option<Self> {
        fill_null_space(&mut products, basis, |_| 1.0);
        let new = |products: &Matrix| Self::new(products, training.rows.len() as f64, least_pivot);
        let mut spread =
            new(&products).or_else(|| new(&(empty_directions(&products, basis, training)? + &products)))?;
        spread.means = Matrix::from_fn(products.nrows(), means.len(), |column, class| means[class][column]);
        spread.cholesky.solve_lower(spread.means.as_mut());
        Some(spread)
    }
}

impl LeftOut {
    /// None unless the job leaves one out, and the scatters' pivots are well above the `least_pivot` of a refit.
    pub fn new(job: &Job, preprocessing: Preprocessing, pooled: bool, least_pivot: f64) -> Option<Self> {
        let (whole, classes) = (&job.whole, job.whole.target.classes()?);
        let frame = job.plan.is_leave_one_out().then(|| frame(whole, preprocessing))?;
        let (columns, encoder) = (frame.columns(), &frame.basis.encoder);
        if columns + classes + 1 >= whole.rows.len() || encoder.has_gaps(whole.features) {
            return None;
        }
        let Scatter { counts, means, products } = Scatter::new(&frame, whole, pooled);
        let spread = |(mut products, &count): (Matrix, &f64)| {
            for (at, term) in encoder.terms.iter().enumerate() {
                if term.variance == 0.0 {
                    products[(at, at)] = 1.0;
                }
            }
            (0..columns).all(|at| products[(at, at)] > 0.0).then_some(())?;
            match pooled {
                true => Spread::of_all(products, &means, &frame.basis, whole, least_pivot),
                false => Spread::new(&products, count, least_pivot),
            }
        };
        let spreads: Vec<Spread> = products.into_iter().zip(&counts).map(spread).collect::<Option<_>>()?;
        let dimensions = encoder.terms.iter().filter(|term| term.variance > 0.0).count() as f64;
        let constant = |class: usize, gone: f64| {
            let prior = ((counts[class] - gone) * whole.class_weight(class)).ln();
            let own = spreads.get(class).filter(|_| !pooled);
            prior - own.map_or(0.0, |own| 0.5 * (own.log_determinant - dimensions * (own.rows - gone).ln()))
        };
        let constants = (0..classes).map(|class| [constant(class, 0.0), constant(class, 1.0)]).collect();
        (!counts.contains(&0.0)).then_some(Self {
            basis: frame.basis,
            counts,
            means,
            spreads,
            pooled,
            unseats: unseating(whole.features, whole.rows),
            constants,
        })
    }

    /// Predicts each of `rows` without it, unless that would lose digits or change the terms.
    pub fn predict(&self, job: &Job, rows: &[Row]) -> Vec<Option<Predictions>> {
        let cells = self.basis.matrix(job.whole.features, rows, 0);
        let classes: Vec<usize> = rows.iter().map(|&row| job.whole.target.class(row)).collect();
        let offsets: Vec<Matrix> =
            (0..self.spreads.len()).map(|at| self.offsets(&cells, &classes, at)).collect();
        let predict = |(place, &class): (usize, &usize)| {
            let predicted = self.predict_row(class, |at| offsets[at].col_as_slice(place));
            predicted.filter(|_| !self.unseats[rows[place] as usize])
        };
        classes.iter().enumerate().map(predict).collect()
    }

    /// A column for each row: L⁻¹ of spread `at` times the offset from its mean, or if all share it, from the row's own.
    fn offsets(&self, cells: &Matrix, classes: &[usize], at: usize) -> Matrix {
        let mut offsets = cells.transpose().to_owned();
        for (place, &class) in classes.iter().enumerate() {
            let mean = &self.means[if self.pooled { class } else { at }];
            offsets.col_as_slice_mut(place).iter_mut().zip(mean).for_each(|(offset, mean)| *offset -= mean);
        }
        self.spreads[at].cholesky.solve_lower(offsets.as_mut());
        offsets
    }

    /// Predicts a row of `class` from its [`Self::offsets`], unless too little of the scatter is left without it.
    fn predict_row<'a>(&self, class: usize, offsets: impl Fn(usize) -> &'a [f64]) -> Option<Predictions> {
        let at = if self.pooled { 0 } else { class };
        let (spread, own) = (&self.spreads[at], offsets(at));
        // The class's mean moves away from the row, which lengthens the offset between them by this factor.
        let recoil = self.counts[class] / (self.counts[class] - 1.0);
        let left = Some(1.0 - recoil * dot(own, own)).filter(|left| *left > spread.least_left)?;
        let (shrinkage, mut offset) = (left.ln(), own.to_vec());
        let mut deviance = |other: usize| {
            if other == class {
                offset.iter_mut().zip(own).for_each(|(offset, own)| *offset = recoil * own);
            } else if self.pooled {
                let means = spread.means.col_as_slice(class).iter().zip(spread.means.col_as_slice(other));
                offset
                    .iter_mut()
                    .zip(own)
                    .zip(means)
                    .for_each(|((offset, own), (from, to))| *offset = own + (from - to));
            } else {
                return self.spreads[other].rows * dot(offsets(other), offsets(other));
            }
            shrinkage
                + (spread.rows - 1.0) * (dot(&offset, &offset) + recoil * dot(&offset, own).powi(2) / left)
        };
        Some(from_margins(&[0], self.counts.len(), |_, margins| {
            for (other, (margins, constants)) in margins.iter_mut().zip(&self.constants).enumerate() {
                margins[0] = constants[usize::from(other == class)] - 0.5 * deviance(other);
            }
        }))
    }
}

/// Variance along the directions in which `products` has none, unless some row has a part along them.
///
/// With such a part, the least-norm solution would depend on each split's scales.
fn empty_directions(products: &Matrix, basis: &Basis, training: &Training) -> Option<Matrix> {
    let size = products.nrows();
    let lengths: Vec<f64> = (0..size).map(|at| products[(at, at)].sqrt()).collect();
    let correlations = Matrix::from_fn(size, size, |a, b| products[(a, b)] / (lengths[a] * lengths[b]));
    let null = null_projector(correlations.as_ref(), LEAST_VARIANCE)?;
    // One mixture of those directions stands for all.
    let mixture: Vec<f64> = (0..size).map(|at| unit(mix(at as u64, 1)) + 0.5).collect();
    let probe = Matrix::from_fn(size, 1, |at, _| dot(null.col_as_slice(at), &mixture) / lengths[at]);
    let holds_nothing = |rows: &[Row]| {
        let parts = product(basis.matrix(training.features, rows, 0).as_ref(), probe.as_ref());
        parts.norm_max() * (training.rows.len() as f64).sqrt() < ROUNDING
    };
    let scaled = || Matrix::from_fn(size, size, |a, b| null[(a, b)] * lengths[a] * lengths[b]);
    training.rows.chunks(BATCH).all(holds_nothing).then(scaled)
}
