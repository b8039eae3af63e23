//! What a pass over a table needs, in either precision. Single precision takes half the time.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Par};
pub use faer::{Mat, MatMut, MatRef};

use crate::softmax::{rough_softmax, softmax};

/// `f32` or `f64`.
pub trait Real: faer::traits::RealField + Copy + Default + Into<f64> + Send + Sync {
    /// The nearest to `number`.
    fn of(number: f64) -> Self;

    /// Adds `left × right` to `product`, or writes it there unless it `adds`.
    fn multiply(product: MatMut<'_, Self>, adds: bool, left: MatRef<'_, Self>, right: MatRef<'_, Self>);

    /// Adds `factor × rowsᵀ × rows` to the lower triangle of `sum`.
    fn add_lower_square(sum: MatMut<'_, Self>, factor: Self, rows: MatRef<'_, Self>);

    /// See [`softmax`].
    fn softmax(margins: &mut [Self], rows: usize);
}

macro_rules! real {
    ($type:ty, $softmax:ident) => {
        impl Real for $type {
            #[inline]
            fn of(number: f64) -> Self {
                number as Self
            }

            #[inline(never)]
            fn multiply(
                product: MatMut<'_, Self>,
                adds: bool,
                left: MatRef<'_, Self>,
                right: MatRef<'_, Self>,
            ) {
                matmul(product, if adds { Accum::Add } else { Accum::Replace }, left, right, 1.0, Par::Seq);
            }

            #[inline(never)]
            fn add_lower_square(sum: MatMut<'_, Self>, factor: Self, rows: MatRef<'_, Self>) {
                let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    sum,
                    lower,
                    Accum::Add,
                    rows.transpose(),
                    whole,
                    rows,
                    whole,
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

real!(f32, rough_softmax);
real!(f64, softmax);
