//! Linear and quadratic discriminant analysis, with maximum-likelihood covariances as in scikit-learn.

mod lda;
mod left_out;
mod qda;

pub use lda::Lda;
pub use qda::Qda;

use super::basis::{Basis, Frame};
use super::left_out_cost;
use crate::method::{Cost, Size, Training};
use crate::preprocess::{Encoder, Preprocessing};

fn log_priors(counts: &[f64], training: &Training) -> Vec<f64> {
    counts.iter().enumerate().map(|(class, count)| (count * training.class_weight(class)).ln()).collect()
}

fn frame(training: &Training, preprocessing: Preprocessing) -> Frame {
    Frame::of_basis(Basis::plain(Encoder::fit(training, preprocessing).centred()))
}

/// `has_formula` says whether a complete table's left-out rows can share its factors.
fn cost(size: Size, matrices: f64, has_formula: bool) -> Cost {
    let split = size.rows * size.columns * (5e-9 + 1e-10 * size.columns.min(size.rows));
    Cost { split, leave_one_out: size.rows * matrices * left_out_cost(size, has_formula, split / matrices) }
}
