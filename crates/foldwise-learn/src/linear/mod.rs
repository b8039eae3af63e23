//! Models that are linear in their terms: least squares, ridge, logistic regression, LDA and QDA.

mod basis;
mod design;
mod discriminant;
mod least_squares;
mod logistic;
mod scatter;
mod span;
mod weights;

use foldwise_core::{Error, data_error};

use crate::method::Size;
pub use discriminant::{Lda, Qda};
pub use least_squares::{Linear, Ridge};
pub use logistic::Logistic;

fn no_convergence() -> Error {
    data_error!(
        "the solver did not converge; scale the features, or penalise the model more",
        "求解未收敛；请对特征进行缩放，或加大正则化强度"
    )
}

/// The seconds for one left-out row and one matrix: by a formula if it has one, by a factor of its own, or by a `refit`.
fn left_out_cost(size: Size, has_formula: bool, refit: f64) -> f64 {
    let squares = size.columns * size.columns;
    if has_formula && !size.has_gaps && size.columns < size.rows {
        return 1e-6 + 3e-10 * squares;
    }
    if 2.0 * size.columns < size.rows { 2e-6 + 1e-8 * squares } else { refit }
}
