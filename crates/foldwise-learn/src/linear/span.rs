//! A table with more columns than rows, through the products of its rows with each other.
//!
//! Least-norm and penalised weights are a weighted sum of the rows, so there is one unknown for each row.

use foldwise_numeric::matrix::{Cholesky, Matrix, View, add_square, product};

/// Products lose twice the digits that the rows do, so they are trusted only down to this.
pub const LEAST_PIVOT: f64 = 1e-5;

pub struct Span {
    /// A column for each row.
    rows: Matrix,
    /// The rows' products, factored.
    pub products: Cholesky,
    /// What was added to every product within a run.
    pub lift: f64,
}

impl Span {
    /// Factors the products of `rows` with `ridge` on their diagonal, unless some rows nearly repeat others.
    ///
    /// The rows come in `runs` of these lengths, each of which may sum to zero. To make up for that, each run
    /// gets a constant column of its own.
    pub fn new(rows: View<'_>, runs: &[usize], ridge: f64) -> Option<Self> {
        let (count, rows) = (rows.nrows(), rows.transpose().to_owned());
        let mut products = Matrix::zeros(count, count);
        add_square(&mut products, 1.0, &rows);
        let lift = (0..count).map(|row| products[(row, row)]).sum::<f64>() / (count * count) as f64;
        let mut end = 0;
        for length in runs {
            end += length;
            for row in end - length..end {
                products.col_as_slice_mut(row)[row..end].iter_mut().for_each(|product| *product += lift);
                products[(row, row)] += ridge;
            }
        }
        Some(Self { products: Cholesky::new(products, LEAST_PIVOT)?, rows, lift })
    }

    /// For each column of `shares`, the sum of the rows with those weights.
    pub fn combine(&self, shares: &Matrix) -> Matrix {
        product(self.rows.as_ref(), shares.as_ref())
    }
}
