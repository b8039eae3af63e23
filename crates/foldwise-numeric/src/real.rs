//! What a pass over a table needs, in either precision. Single precision takes half the time.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Par};
pub use faer::{Mat, MatMut, MatRef};

use crate::cross;
use crate::softmax::{rough_softmax, softmax};

/// From this many columns on, a square repays copying them into panels.
const MANY_COLUMNS: usize = 50;

/// `f32` or `f64`.
pub trait Real: faer::traits::RealField + Copy + Default + Into<f64> + Send + Sync {
    /// The nearest to `number`.
    fn of(number: f64) -> Self;

    /// Writes `left × right` to `product`.
    fn multiply(product: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>);

    /// Adds to `sums` the dot product of each of `left` with each of `right`.
    fn add_dots(sums: &mut Mat<Self>, left: &[&[Self]], right: &[&[Self]]);

    /// Adds `factor × rowsᵀ × rows` to `sums`, of which only the lower triangle then has a meaning.
    fn add_square(sums: &mut Mat<Self>, factor: Self, rows: &Mat<Self>);

    /// See [`softmax`].
    fn softmax(margins: &mut [Self], rows: usize);
}

/// Each column of `matrix` on `rows`.
pub fn columns_of<T>(matrix: &Mat<T>, rows: Range<usize>) -> Vec<&[T]> {
    (0..matrix.ncols()).map(|column| &matrix.col_as_slice(column)[rows.clone()]).collect()
}

macro_rules! real {
    ($type:ty, $precision:ident, $softmax:ident) => {
        impl Real for $type {
            #[inline]
            fn of(number: f64) -> Self {
                number as Self
            }

            #[inline(never)]
            fn multiply(product: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>) {
                matmul(product, Accum::Replace, left, right, 1.0, Par::Seq);
            }

            fn add_dots(sums: &mut Mat<Self>, left: &[&[Self]], right: &[&[Self]]) {
                cross::$precision::add_dots(sums, 1.0, left, Some(right));
            }

            #[inline(never)]
            fn add_square(sums: &mut Mat<Self>, factor: Self, rows: &Mat<Self>) {
                if rows.ncols() < MANY_COLUMNS {
                    return cross::$precision::add_dots(
                        sums,
                        factor,
                        &columns_of(rows, 0..rows.nrows()),
                        None,
                    );
                }
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    sums,
                    lower,
                    Accum::Add,
                    rows.transpose(),
                    full,
                    rows,
                    full,
                    factor,
                    Par::Seq,
                );
            }

            fn softmax(margins: &mut [Self], rows: usize) {
                $softmax(margins, rows);
            }
        }
    };
}

real!(f32, single, rough_softmax);
real!(f64, double, softmax);
