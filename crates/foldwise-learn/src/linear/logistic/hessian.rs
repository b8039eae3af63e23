//! The curvature of the loss on all rows.
//!
//! Each pair of classes adds the rows' cross-products, weighted by the product of the two probabilities.
//! Most rows are far from most pairs' boundary, and a Hessian that only guides the steps leaves those out.

use foldwise_numeric::matrix::{Cholesky, Matrix};
use foldwise_numeric::real::{Mat, Real};
use rayon::prelude::*;

use super::loss::{Loss, Problem};
use super::pass::Pass;

/// How many rows are summed at a time.
const BLOCK: usize = 1040;

/// A row is left out of a pair's sum if its weight is under this share of the mean.
const SLIGHT: f64 = 1e-3;

/// Nearly the Hessian of the `whole` problem at `point`, factored.
pub fn hessian(loss: &Loss, whole: &Problem, point: &[f64]) -> Option<Cholesky> {
    let rough = loss.rough().and_then(|rough| factored(loss, lower_blocks(&rough, whole, point, SLIGHT)));
    rough.or_else(|| factored(loss, lower_blocks(&loss.precise(), whole, point, SLIGHT)))
}

/// The derivative of the [`Loss::sums`] of the `whole` problem at `point`, with nothing left out.
pub fn curvature(loss: &Loss, whole: &Problem, point: &[f64]) -> Matrix {
    let lower = lower_blocks(&loss.precise(), whole, point, 0.0);
    Matrix::from_fn(point.len(), point.len(), |row, column| lower[(row.max(column), row.min(column))])
}

/// The factored Hessian, given at least the lower triangle of the [`curvature`].
pub fn factored(loss: &Loss, mut hessian: Matrix) -> Option<Cholesky> {
    let size = hessian.nrows();
    let width = size / loss.outputs.max(1);
    for index in 0..size {
        if index % width < width - 1 {
            hessian[(index, index)] += loss.penalty;
        } else if loss.outputs > 1 {
            (width - 1..size).step_by(width).for_each(|other| hessian[(index, other)] += 1.0);
        }
    }
    Cholesky::new(hessian.as_ref(), 0.0)
}

/// Two outputs, and the lower triangle of their sum.
type PairSum<T> = ((usize, usize), Mat<T>);

fn pair_sums<T: Real>(pass: &Pass<T>, whole: &Problem, point: &[f64], slight: f64) -> Vec<PairSum<T>> {
    let (width, outputs) = (whole.width(), pass.loss.outputs);
    // A single output is paired with the class that it stands against.
    let pairs = (0..outputs.max(2)).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let mut blocks: Vec<_> = pairs.map(|pair| (pair, Mat::<T>::zeros(width, width))).collect();
    pass.each_block(&[(whole, point)], 0..pass.loss.rows(), BLOCK, |rows, probabilities| {
        T::softmax(probabilities, probabilities.len() / outputs);
        let of = |output: usize| {
            &probabilities[output.min(outputs - 1) * (probabilities.len() / outputs)..][..rows.len()]
        };
        blocks.par_iter_mut().for_each(|((earlier, later), block)| {
            let both =
                |(&first, &second): (&T, &T)| first * if outputs == 1 { T::of(1.0) - second } else { second };
            let mut weights: Vec<T> = of(*earlier).iter().zip(of(*later)).map(both).collect();
            pass.weigh(&mut weights, rows.clone());
            let weighted = weighted_rows(pass, whole, rows.start, &weights, slight);
            let columns: Vec<&[T]> = weighted.chunks((weighted.len() / width).max(1)).collect();
            T::add_dots(block, T::of(1.0), &columns, None);
        });
    });
    blocks
}

fn lower_blocks<T: Real>(pass: &Pass<T>, whole: &Problem, point: &[f64], slight: f64) -> Matrix {
    let (width, outputs) = (whole.width(), pass.loss.outputs);
    let mut hessian = Matrix::zeros(point.len(), point.len());
    for ((earlier, later), block) in pair_sums(pass, whole, point, slight) {
        let signs = [(earlier, earlier, 1.0), (later, later, 1.0), (later, earlier, -1.0)];
        for (down, across, sign) in signs.into_iter().filter(|&(down, ..)| down < outputs) {
            for column in 0..width {
                let sums = &mut hessian.col_as_slice_mut(across * width + column)[down * width..][..width];
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(row, sum)| *sum += sign * block[(row.max(column), row.min(column))].into());
            }
        }
    }
    hessian
}

/// The rows from `first` on whose `weights` are above the `slight` share of their mean, each times the root of
/// its weight, column by column.
fn weighted_rows<T: Real>(
    pass: &Pass<T>,
    whole: &Problem,
    first: usize,
    weights: &[T],
    slight: f64,
) -> Vec<T> {
    let (mut sums, (blocks, rest)) = ([T::default(); 8], weights.as_chunks::<8>());
    blocks.iter().for_each(|block| sums.iter_mut().zip(block).for_each(|(sum, &weight)| *sum += weight));
    let total: f64 = sums.iter().chain(rest).map(|&sum| sum.into()).sum();
    let (least, mut rows, mut kept) =
        (T::of(slight * total / weights.len() as f64), vec![0_u32; weights.len()], 0);
    for (&weight, row) in weights.iter().zip(0..) {
        rows[kept] = row;
        kept += usize::from(weight > least);
    }
    let roots: Vec<T> = rows[..kept].iter().map(|&row| T::of(weights[row as usize].into().sqrt())).collect();
    let mut weighted = Vec::with_capacity(kept * whole.width());
    for column in whole.columns() {
        let cells = &pass.columns.col_as_slice(column)[first..];
        weighted.extend(rows.iter().zip(&roots).map(|(&row, &root)| root * cells[row as usize]));
    }
    weighted
}
