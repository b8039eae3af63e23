//! Tables with far more columns than rows.
//!
//! The loss depends on the rows only through their products, and the factor of those is a square table with the
//! same products. It has the same minimum, with few enough weights for a Hessian.

use foldwise_core::Result;
use foldwise_numeric::matrix::Matrix;

use super::loss::{Loss, Problem};
use super::minimum::{TOLERANCE, minimise};
use crate::linear::basis::Frame;
use crate::linear::design::Design;
use crate::linear::span::Span;
use crate::linear::weights::Weights;
use crate::method::Training;

/// Whether the square table's Hessians cost less than steps on this many `columns`.
pub fn suits(training: &Training, columns: usize) -> bool {
    let (rows, classes) = (training.rows.len(), training.target.classes().unwrap_or(0));
    let weights = rows * if classes > 2 { classes } else { 1 };
    columns >= (2 * rows).max(weights.saturating_mul(weights) / 100)
}

/// The model on `frame`, unless its rows have no [`Span`].
pub fn fit(frame: &Frame, training: &Training, c: f64) -> Result<Option<Weights>> {
    let rows = training.rows.len();
    let Some(span) = Span::new(frame.matrix(training.features, training.rows, 0).as_ref(), &[rows], 0.0)
    else {
        return Ok(None);
    };
    let mut square = Matrix::zeros(rows, rows + 1);
    square.get_mut(.., ..rows).copy_from(span.products.lower());
    let loss = Loss::on_columns(Design::of_matrix(square), training, c);
    let narrow = minimise(&loss, &Problem::plain(rows, rows), TOLERANCE, training.watch)?;
    let mut shares = Matrix::from_fn(rows, loss.outputs, |row, output| narrow[output * (rows + 1) + row]);
    span.products.solve_upper(shares.as_mut());
    let (slopes, mut weights) = (span.combine(&shares), Vec::new());
    for (output, narrow) in narrow.chunks(rows + 1).enumerate() {
        weights.extend_from_slice(slopes.col_as_slice(output));
        weights.push(narrow[rows] + span.lift * shares.col_as_slice(output).iter().sum::<f64>());
    }
    Ok(Some(loss.model(&weights, &Problem::whole(frame), frame.basis.clone())))
}
