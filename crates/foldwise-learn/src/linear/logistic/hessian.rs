//! The curvature of the loss on all rows, nearly: it guides the steps, and cannot move the minimum.
//!
//! Each pair of classes adds the rows' cross-products, weighted by the product of the two probabilities.
//! Most rows are far from most pairs' boundary, and are left out of those sums.

use foldwise_numeric::matrix::{Cholesky, Matrix, add_lower_square};
use rayon::prelude::*;

use super::loss::{Loss, Problem};

/// How many rows are summed at a time.
const BLOCK: usize = 2048;

/// A row is left out of a pair's sum if its weight is under this share of the mean.
const SLIGHT: f64 = 1e-3;

/// The factored Hessian of the `whole` problem at `point`.
pub fn hessian(loss: &Loss, whole: &Problem, point: &[f64]) -> Option<Cholesky> {
    let (width, outputs) = (whole.width(), loss.outputs);
    // A single output is paired with the class that it stands against.
    let pairs = (0..outputs.max(2)).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let mut blocks: Vec<_> = pairs.map(|pair| (pair, Matrix::zeros(width, width))).collect();
    loss.each_block(&[(whole, point)], 0..loss.rows(), BLOCK, |rows, probabilities| {
        let of = |output: usize| {
            &probabilities[output.min(outputs - 1) * (probabilities.len() / outputs)..][..rows.len()]
        };
        blocks.par_iter_mut().for_each(|((earlier, later), block)| {
            let both =
                |(first, second): (&f64, &f64)| first * if outputs == 1 { 1.0 - second } else { *second };
            let mut weights: Vec<f64> = of(*earlier).iter().zip(of(*later)).map(both).collect();
            loss.weigh(&mut weights, rows.clone());
            add_lower_square(block.as_mut(), 1.0, weighted_rows(loss, whole, rows.start, &weights).as_ref());
        });
    });
    let mut hessian = Matrix::zeros(point.len(), point.len());
    for &((earlier, later), ref block) in &blocks {
        let signs = [(earlier, earlier, 1.0), (later, later, 1.0), (later, earlier, -1.0)];
        for (down, across, sign) in signs.into_iter().filter(|&(down, ..)| down < outputs) {
            for column in 0..width {
                let sums = &mut hessian.col_as_slice_mut(across * width + column)[down * width..][..width];
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(row, sum)| *sum += sign * block[(row.max(column), row.min(column))]);
            }
        }
    }
    for index in 0..point.len() {
        if index % width < width - 1 {
            hessian[(index, index)] += loss.penalty;
        } else if outputs > 1 {
            (width - 1..point.len()).step_by(width).for_each(|other| hessian[(index, other)] += 1.0);
        }
    }
    Cholesky::new(hessian.as_ref(), 0.0)
}

/// The rows from `first` on whose `weights` are not slight, each times the root of its weight.
fn weighted_rows(loss: &Loss, whole: &Problem, first: usize, weights: &[f64]) -> Matrix {
    let least = SLIGHT * weights.iter().sum::<f64>() / weights.len() as f64;
    let kept = (first..).zip(weights).filter(|(_, weight)| **weight > least);
    let kept: Vec<(usize, f64)> = kept.map(|(row, weight)| (row, weight.sqrt())).collect();
    let mut weighted = Matrix::zeros(kept.len(), whole.width());
    for (term, cells) in loss.terms(whole).enumerate() {
        let column = weighted.col_as_slice_mut(term).iter_mut().zip(&kept);
        column.for_each(|(cell, &(row, root))| *cell = root * cells[row]);
    }
    weighted
}
