//! The mean squared distance between the probabilities and the truth, halved for two classes as in
//! scikit-learn.

use super::{Definition, Kernel, Range};
use crate::statistics::sum_of_squares;
use crate::text;

pub(super) const METRIC: Definition = Definition {
    name: "brier",
    label: || text!("Brier score", "Brier 分数"),
    higher_is_better: false,
    range: Range::SquaredProbability,
    kernel: Kernel::Probabilities(loss),
};

fn loss(truth: usize, probabilities: &[f64]) -> f64 {
    let (own, squares) = (probabilities[truth], sum_of_squares(probabilities));
    let distance = (squares - own * own) + (1.0 - own).powi(2);
    if probabilities.len() == 2 { distance / 2.0 } else { distance }
}
