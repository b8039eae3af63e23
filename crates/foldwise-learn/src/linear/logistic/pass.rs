//! One pass over the rows: their probabilities under some weights, and the sums that gradients are made of.

use std::ops::Range;

use foldwise_numeric::matrix::Matrix;
use foldwise_numeric::points::LANES;
use foldwise_numeric::real::Real;
use rayon::prelude::*;

use super::loss::{Loss, Problem};
use crate::linear::design::Design;

/// How many rows are scored at a time.
pub const BLOCK: usize = 336;

/// Threads share the rows in parts that depend on their number alone: at most this many, of this size at least.
const PARTS: (usize, usize) = (16, 3 * BLOCK);

/// Some problems, each with its weights.
pub type Points<'a> = [(&'a Problem, &'a [f64])];

type Conversion<'a, T> = dyn Fn(&mut [T], Range<usize>, &Problem) + Sync + 'a;

/// A loss with its columns in one precision.
pub struct Pass<'a, T> {
    pub loss: &'a Loss,
    pub columns: &'a Design<T>,
}

impl<T: Real> Pass<'_, T> {
    /// Shows `each` every `block` of `rows` with its margins. Those are in padded runs, one for each run of
    /// `weights` [in the frame](Loss::in_frame).
    pub fn each_block(
        &self,
        weights: &[f64],
        rows: Range<usize>,
        block: usize,
        mut each: impl FnMut(Range<usize>, &mut [T]),
    ) {
        let (count, weights) = (weights.len() / self.columns.width(), self.columns.runs(weights));
        let mut margins = vec![T::default(); block.min(rows.len()).next_multiple_of(LANES) * count];
        for first in rows.clone().step_by(block).filter(|_| count > 0) {
            let rows = first..rows.end.min(first + block);
            let stride = rows.len().next_multiple_of(LANES);
            let margins = &mut margins[..stride * count];
            self.columns.multiply(rows.clone(), &weights, margins, stride);
            each(rows, margins);
        }
    }

    /// Over `rows`, each column of the frame times the residuals of each output of each of `points`.
    pub fn sums(&self, points: &Points, rows: Range<usize>) -> Matrix {
        self.sums_of(points, &self.loss.in_frame(points), rows, &|margins, rows, problem| {
            T::softmax(margins, margins.len() / self.loss.outputs);
            self.subtract_truth(margins, rows, problem);
        })
    }

    /// The same for whatever `convert` makes of the margins that one problem's `weights` give a [`BLOCK`] of rows.
    pub fn sums_of(
        &self,
        points: &Points,
        weights: &[f64],
        rows: Range<usize>,
        convert: &Conversion<T>,
    ) -> Matrix {
        let (size, count) = (
            rows.len().div_ceil(PARTS.0).next_multiple_of(BLOCK).max(PARTS.1),
            points.len() * self.loss.outputs,
        );
        let part = |first: usize| {
            let mut sums = self.columns.dots(count);
            self.each_block(weights, first..rows.end.min(first + size), BLOCK, |rows, margins| {
                let stride = margins.len() / count;
                for (margins, (problem, _)) in
                    margins.chunks_exact_mut(stride * self.loss.outputs).zip(points)
                {
                    convert(margins, rows.clone(), problem);
                }
                let runs: Vec<&[T]> = margins.chunks_exact(stride).map(|run| &run[..rows.len()]).collect();
                self.columns.add_dots(&mut sums, rows, &runs);
            });
            sums
        };
        let parts: Vec<_> = rows.clone().into_par_iter().step_by(size).map(part).collect();
        self.columns.total(&parts, count)
    }

    /// Turns one problem's probabilities on `rows` into weighted residuals, 0 for a held-out row.
    pub fn subtract_truth(&self, residuals: &mut [T], rows: Range<usize>, problem: &Problem) {
        let (stride, labels) = (residuals.len() / self.loss.outputs, &self.loss.labels[rows.clone()]);
        if self.loss.outputs == 1 {
            residuals.iter_mut().zip(labels).for_each(|(residual, &label)| *residual -= T::of(label.into()));
        } else {
            labels
                .iter()
                .enumerate()
                .for_each(|(row, &label)| residuals[label as usize * stride + row] -= T::of(1.0));
        }
        self.weigh_for(problem, residuals, rows);
    }

    /// Weighs each output's run of `residuals` on `rows`, with 0 for a row that `problem` holds out.
    pub fn weigh_for(&self, problem: &Problem, residuals: &mut [T], rows: Range<usize>) {
        let stride = residuals.len() / self.loss.outputs;
        residuals.chunks_exact_mut(stride).for_each(|run| self.weigh_run(problem, run, rows.clone()));
    }

    /// Multiplies `values`, one for each of `rows`, by those rows' weights, or by 0 where `problem` holds one out.
    pub fn weigh_run(&self, problem: &Problem, values: &mut [T], rows: Range<usize>) {
        if let Some(weights) = &self.loss.row_weights {
            values
                .iter_mut()
                .zip(&weights[rows.clone()])
                .for_each(|(value, &weight)| *value *= T::of(weight));
        }
        let later = &problem.held_out[problem.held_out.partition_point(|&row| (row as usize) < rows.start)..];
        for row in later.iter().map(|&row| row as usize).take_while(|&row| row < rows.end) {
            values[row - rows.start] = T::default();
        }
    }
}
