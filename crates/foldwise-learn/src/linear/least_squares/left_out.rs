//! Ridge regression's leave-one-out, from the whole table's factor.
//!
//! A row takes one square out of the products, which their inverse can follow (Sherman and Morrison, 1950). In
//! the whole table's columns, the split's own scaler is only a slightly different penalty on each weight. The
//! effect of that difference is a geometric series, which is summed until only rounding is left.

use foldwise_core::{Predictions, Row};
use foldwise_numeric::matrix::{Cholesky, Matrix, dot};

use crate::linear::basis::Frame;
use crate::linear::scatter::{LEAST_REMAINDER, Scatter, with_target};
use crate::linear::span::LEAST_PIVOT;
use crate::method::Job;
use crate::preprocess::{Encoders, Preprocessing, Term};

/// A row that changes some penalty by more than this share is solved alone. Terms shrink by that share at least.
const MOST_CHANGE: f64 = 0.5;

/// A series ends with a term below this share of the weights.
const PRECISION: f64 = 1e-13;

pub struct LeftOut<'a> {
    encoders: Encoders<'a>,
    frame: Frame,
    alpha: f64,
    /// Of each column, and then of the target.
    means: Vec<f64>,
    /// The penalised products.
    cholesky: Cholesky,
    slopes: Vec<f64>,
}

impl<'a> LeftOut<'a> {
    /// None unless the job leaves one out, and no number is missing.
    pub fn new(job: &Job<'a>, preprocessing: Preprocessing, alpha: f64) -> Option<Self> {
        let encoders = job.plan.is_leave_one_out().then(|| Encoders::new(job, preprocessing))?;
        let frame = Frame::new(&encoders.whole, job.whole.features);
        let columns = frame.columns();
        if columns >= job.whole.rows.len() || encoders.whole.has_gaps(job.whole.features) {
            return None;
        }
        let Scatter { mut means, mut products, .. } = Scatter::new(&frame, &job.whole, true);
        let all = &mut products[0];
        (0..columns).for_each(|column| all[(column, column)] += alpha);
        let cholesky = Cholesky::new(all.get(..columns, ..columns).to_owned(), LEAST_PIVOT)?;
        let mut slopes = all.get(..columns, columns..).to_owned();
        cholesky.solve(slopes.as_mut());
        let slopes = slopes.col_as_slice(0).to_vec();
        Some(Self { encoders, frame, alpha, means: means.swap_remove(0), cholesky, slopes })
    }

    /// Predicts each of `rows` without it, unless that would lose digits.
    pub fn predict(&self, job: &Job, rows: &[Row]) -> Vec<Option<Predictions>> {
        let (cells, columns) = (with_target(&self.frame, &job.whole, rows), self.slopes.len());
        let offsets = Matrix::from_fn(columns + 1, rows.len(), |column, place| {
            cells[(place, column)] - self.means[column]
        });
        let mut pulls = offsets.get(..columns, ..).to_owned();
        self.cholesky.solve(pulls.as_mut());
        let mut terms = Matrix::zeros(columns, rows.len());
        let start = |(place, &row): (usize, &Row)| {
            self.start(
                job,
                row,
                offsets.col_as_slice(place),
                pulls.col_as_slice(place),
                terms.col_as_slice_mut(place),
            )
        };
        let mut series: Vec<Option<Series>> = rows.iter().enumerate().map(start).collect();
        loop {
            let mut is_open = false;
            for (place, series) in series.iter_mut().enumerate() {
                is_open |= series.as_mut().is_some_and(|series| series.add(terms.col_as_slice_mut(place)));
            }
            if !is_open {
                break;
            }
            self.cholesky.solve(terms.as_mut());
            for (place, series) in series.iter().enumerate() {
                series.iter().for_each(|series| series.leave_out(terms.col_as_slice_mut(place)));
            }
        }
        series.into_iter().map(|series| Some(Predictions::numbers(vec![series?.prediction]))).collect()
    }

    /// Writes the `slopes` without `row` at the whole table's penalties, given its `offsets` from the means and their `pull`.
    fn start<'b>(
        &self,
        job: &Job,
        row: Row,
        offsets: &'b [f64],
        pull: &'b [f64],
        slopes: &mut [f64],
    ) -> Option<Series<'b>> {
        let (offsets, target) = (&offsets[..pull.len()], offsets[pull.len()]);
        // The means move away from the row, which lengthens its offsets by this factor.
        let recoil = 1.0 + 1.0 / (job.whole.rows.len() - 1) as f64;
        let gain = recoil / Some(1.0 - recoil * dot(offsets, pull)).filter(|left| *left > LEAST_REMAINDER)?;
        let own = self.encoders.of_split(row as usize, &[row])?;
        let change = |(own, whole): (&Term, &Term)| {
            let change = if own.factor > 0.0 { (whole.factor / own.factor).powi(2) - 1.0 } else { 0.0 };
            (change.abs() < MOST_CHANGE).then_some(self.alpha * change)
        };
        let changes = own.terms.iter().zip(&self.encoders.whole.terms).map(change).collect::<Option<_>>()?;
        let residual = gain * (target - dot(offsets, &self.slopes));
        for ((slope, whole), pull) in slopes.iter_mut().zip(&self.slopes).zip(pull) {
            *slope = whole - residual * pull;
        }
        let (prediction, negligible) = (
            job.whole.target.value(row) - residual,
            PRECISION * slopes.iter().map(|slope| slope.abs()).sum::<f64>(),
        );
        Some(Series { offsets, pull, gain, changes, prediction, negligible })
    }
}

/// One row's prediction, as a sum of terms that shrink.
struct Series<'a> {
    offsets: &'a [f64],
    /// The offsets times the inverse of the whole table's products.
    pull: &'a [f64],
    /// By how much the inverse grows along the pull without the row.
    gain: f64,
    /// Of each weight's penalty.
    changes: Vec<f64>,
    prediction: f64,
    /// A term with no larger part ends the series.
    negligible: f64,
}

impl Series<'_> {
    /// Turns a `term` of the weights into the next one's right-hand side, and adds what that does to the
    /// prediction. Returns whether more terms are needed.
    fn add(&mut self, term: &mut [f64]) -> bool {
        let is_open = term.iter().any(|part| part.abs() > self.negligible);
        term.iter_mut().zip(&self.changes).for_each(|(part, change)| *part *= -change);
        self.prediction += self.gain * dot(self.pull, term);
        is_open
    }

    /// Turns a solution with the whole table's products into one without the row.
    fn leave_out(&self, solved: &mut [f64]) {
        let along = self.gain * dot(self.offsets, solved);
        solved.iter_mut().zip(self.pull).for_each(|(part, pull)| *part += along * pull);
    }
}
