//! What a pass over a table needs, in either precision. Single precision takes half the time.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Par};
pub use faer::{Mat, MatMut, MatRef};

use crate::cross;
use crate::softmax::{rough_softmax, softmax};

/// `f32` or `f64`.
pub trait Real: faer::traits::RealField + Copy + Default + Into<f64> + Send + Sync {
    /// The nearest to `number`.
    fn of(number: f64) -> Self;

    /// Writes `left × right` to `product`.
    fn multiply(product: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>);

    /// Adds to `sums` the dot product of each of `left` with each of `right`, times `factor`.
    ///
    /// With no `right`, it is `left` again, and only the lower triangle of `sums` has a meaning.
    fn add_dots(sums: &mut Mat<Self>, factor: Self, left: &[&[Self]], right: Option<&[&[Self]]>);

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

            fn add_dots(sums: &mut Mat<Self>, factor: Self, left: &[&[Self]], right: Option<&[&[Self]]>) {
                cross::$precision::add_dots(sums, factor, left, right);
            }

            fn softmax(margins: &mut [Self], rows: usize) {
                $softmax(margins, rows);
            }
        }
    };
}

real!(f32, single, rough_softmax);
real!(f64, double, softmax);
