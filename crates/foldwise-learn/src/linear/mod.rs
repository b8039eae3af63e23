//! Models that are linear in their terms: least squares, ridge, logistic regression, LDA and QDA.

mod basis;
mod discriminant;
mod least_squares;
mod logistic;
mod scatter;
mod span;
mod weights;

use foldwise_core::{Error, data_error};

pub use discriminant::{Lda, Qda};
pub use least_squares::{Linear, Ridge};
pub use logistic::Logistic;

fn no_convergence() -> Error {
    data_error!(
        "the solver did not converge; scale the features, or penalise the model more",
        "求解未收敛；请对特征进行缩放，或加大正则化强度"
    )
}
