//! The few dense operations that the linear models need, on faer.
//!
//! None of these functions is generic, so faer's routines are compiled here once. All run on the
//! calling thread, so their rounding does not depend on the number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::prelude::default;
use faer::{Accum, Par};
use fearless_simd::{f64x8, prelude::*};

use crate::real::Real;

/// A matrix stored column by column.
pub type Matrix = faer::Mat<f64>;
/// A view of a matrix.
pub type View<'a> = faer::MatRef<'a, f64>;
/// A view through which a matrix can be changed.
pub type ViewMut<'a> = faer::MatMut<'a, f64>;

vectorised! {
    /// The sum of the products of `first` and `second`, with a rounding that their alignment cannot change.
    pub fn dot<S>(simd, first: &[f64], second: &[f64]) -> f64 {
        dot_on(simd, first, second)
    }
}

#[inline(always)]
fn dot_on<S: Simd>(simd: S, first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = f64x8::splat(simd, 0.0);
    for (first, second) in first.iter().zip(second) {
        sums += f64x8::load_array_ref(simd, first) * f64x8::load_array_ref(simd, second);
    }
    let rest = first_rest.iter().zip(second_rest).map(|(first, second)| first * second);
    sums.to_array().into_iter().chain(rest).sum()
}

vectorised! {
    /// Adds `factor × more` to `sum`.
    pub fn add_scaled<S>(_simd, sum: &mut [f64], factor: f64, more: &[f64]) {
        sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += factor * more);
    }
}

vectorised! {
    /// Subtracts from `cells` their mean, and returns it. Equal cells become exactly 0.
    pub fn subtract_mean<S>(simd, cells: &mut [f64]) -> f64 {
        let mut mean = cells.first().copied().unwrap_or(0.0);
        // The second round wins back the digits that an outlier in the first cell costs.
        for _ in 0..2 {
            let (blocks, rest) = cells.as_chunks::<8>();
            let mut sums = f64x8::splat(simd, 0.0);
            for block in blocks {
                sums += f64x8::load_array_ref(simd, block) - mean;
            }
            let gaps = sums.to_array().into_iter().chain(rest.iter().map(|cell| cell - mean));
            mean += gaps.sum::<f64>() / cells.len().max(1) as f64;
        }
        cells.iter_mut().for_each(|cell| *cell -= mean);
        mean
    }
}

/// Adds `factor × left × right` to `sum`.
pub fn add_product(sum: ViewMut<'_>, factor: f64, left: View<'_>, right: View<'_>) {
    matmul(sum, Accum::Add, left, right, factor, Par::Seq);
}

/// Adds `factor × rowsᵀ × rows` to the symmetric `sum`.
pub fn add_square(sum: &mut Matrix, factor: f64, rows: &Matrix) {
    f64::add_square(sum, factor, rows);
    for column in 1..sum.ncols() {
        (0..column).for_each(|row| sum[(row, column)] = sum[(column, row)]);
    }
}

/// `left × right`.
pub fn product(left: View<'_>, right: View<'_>) -> Matrix {
    let mut product = Matrix::zeros(left.nrows(), right.ncols());
    f64::multiply(product.as_mut(), left, right);
    product
}

vectorised! {
    /// Writes the squared length of L⁻¹ (row − `mean`) for each of `rows`, given the columns of L end to end.
    pub fn mahalanobis<S>(simd, rows: &Matrix, mean: &[f64], lower: &[f64], squares: &mut [f64]) {
        let (size, zero) = (mean.len(), f64x8::splat(simd, 0.0));
        let mut solved = vec![[zero; 2]; size];
        for (first, squares) in (0..).step_by(16).zip(squares.chunks_mut(16)) {
            let mut sums = [zero; 2];
            for column in 0..size {
                let (cells, mut spare) = (&rows.col_as_slice(column)[first..], [0.0; 16]);
                let cells = cells.first_chunk().unwrap_or_else(|| {
                    spare[..cells.len()].copy_from_slice(cells);
                    &spare
                });
                let mut gaps = [f64x8::from_slice(simd, &cells[..8]) - mean[column], f64x8::from_slice(simd, &cells[8..]) - mean[column]];
                for (earlier, factors) in solved[..column].iter().zip(lower.chunks_exact(size)) {
                    gaps = [earlier[0].mul_add(-factors[column], gaps[0]), earlier[1].mul_add(-factors[column], gaps[1])];
                }
                let scale = lower[column * size + column].recip();
                for half in 0..2 {
                    solved[column][half] = gaps[half] * scale;
                    sums[half] = solved[column][half].mul_add(solved[column][half], sums[half]);
                }
            }
            squares.copy_from_slice(&[sums[0].to_array(), sums[1].to_array()].as_flattened()[..squares.len()]);
        }
    }
}

vectorised! {
    /// Replaces `column` by (L Lᵀ)⁻¹ `column`. For one column, this is several times faster than a blocked solve.
    fn substitute<S>(simd, lower: &Matrix, column: &mut [f64]) {
        let below = |at: usize| &lower.col_as_slice(at)[at + 1..];
        for at in 0..column.len() {
            let solved = column[at] / lower[(at, at)];
            column[at] = solved;
            column[at + 1..].iter_mut().zip(below(at)).for_each(|(later, factor)| *later -= solved * factor);
        }
        for at in (0..column.len()).rev() {
            column[at] = (column[at] - dot_on(simd, below(at), &column[at + 1..])) / lower[(at, at)];
        }
    }
}

/// The factor L of a symmetric matrix L Lᵀ.
#[derive(Clone, Debug)]
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Factors `symmetric`, of which only the lower triangle is read.
    ///
    /// Gives up when the columns before some column explain all but `least_share` of its diagonal.
    pub fn new(mut symmetric: Matrix, least_share: f64) -> Option<Self> {
        let size = symmetric.nrows();
        let diagonal: Vec<f64> = (0..size).map(|at| symmetric[(at, at)]).collect();
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, default()));
        cholesky_in_place(symmetric.as_mut(), default(), Par::Seq, MemStack::new(&mut memory), default())
            .ok()?;
        (0..size).for_each(|column| symmetric.col_as_slice_mut(column)[..column].fill(0.0));
        let holds = |at: usize| symmetric[(at, at)].powi(2) > least_share * diagonal[at];
        (0..size).all(holds).then_some(Self(symmetric))
    }

    /// Replaces `columns` by (L Lᵀ)⁻¹ `columns`.
    pub fn solve(&self, mut columns: ViewMut<'_>) {
        if columns.ncols() == 1
            && let Some(column) = columns.as_mut().col_mut(0).try_as_col_major_mut()
        {
            return substitute(&self.0, column.as_slice_mut());
        }
        self.solve_lower(columns.as_mut());
        self.solve_upper(columns);
    }

    /// Replaces `columns` by L⁻¹ `columns`.
    pub fn solve_lower(&self, columns: ViewMut<'_>) {
        solve_lower_triangular_in_place(self.lower(), columns, Par::Seq);
    }

    /// Replaces `columns` by L⁻ᵀ `columns`.
    pub fn solve_upper(&self, columns: ViewMut<'_>) {
        solve_upper_triangular_in_place(self.0.transpose(), columns, Par::Seq);
    }

    /// L itself.
    pub fn lower(&self) -> View<'_> {
        self.0.as_ref()
    }

    /// The columns of L, end to end.
    pub fn into_columns(self) -> Vec<f64> {
        (0..self.0.ncols()).flat_map(|column| self.0.col_as_slice(column)).copied().collect()
    }
}

/// A matrix as `left × diag(values) × rightᵀ`, with the values descending.
#[derive(Clone, Debug)]
pub struct Singular {
    /// Orthonormal columns, one per value.
    pub left: Matrix,
    /// The singular values.
    pub values: Vec<f64>,
    /// Orthonormal columns, one per value.
    pub right: Matrix,
}

impl Singular {
    /// The thin singular value decomposition of `matrix`, unless it fails to converge.
    pub fn new(matrix: View<'_>) -> Option<Self> {
        let svd = matrix.thin_svd().ok()?;
        let values = svd.S().column_vector().iter().copied().collect();
        Some(Self { left: svd.U().to_owned(), values, right: svd.V().to_owned() })
    }
}

/// The projector onto the directions in which `products`, a positive semi-definite matrix, is below `least`.
///
/// `least × (products + least)⁻¹` is above a half in just those directions, and McWeeny's (1960) iteration
/// takes each of its eigenvalues to the nearer of 0 and 1. That costs far less than a decomposition.
pub fn null_projector(products: View<'_>, least: f64) -> Option<Matrix> {
    let mut root = Matrix::identity(products.nrows(), products.nrows());
    let raised = Cholesky::new(products + &root * faer::Scale(least), 0.0)?;
    raised.solve_lower(root.as_mut());
    let mut projector = product(root.transpose(), root.as_ref()) * faer::Scale(least);
    for _ in 0..100 {
        let square = product(projector.as_ref(), projector.as_ref());
        let mut purer = &square * faer::Scale(3.0);
        add_product(purer.as_mut(), -2.0, square.as_ref(), projector.as_ref());
        let unsettled: f64 =
            (0..square.nrows()).map(|axis| projector[(axis, axis)] - square[(axis, axis)]).sum();
        projector = purer;
        if unsettled.abs() < 1e-9 {
            return Some(projector);
        }
    }
    None
}
