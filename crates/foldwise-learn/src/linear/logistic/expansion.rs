//! Gradients near the whole table's minimum, for splits that leave out one row.
//!
//! A gradient is that at the minimum, plus the curvature times the step, plus a remainder. The identity is
//! exact, and only the remainder needs a pass over the rows. It is mostly so small that a pass in single
//! precision gives the gradient to within the solver's tolerance; a split for which it is not takes plain passes.

use std::iter::repeat_n;

use foldwise_numeric::matrix::{Matrix, View, add_scaled, dot, product};
use foldwise_numeric::real::Real;
use foldwise_numeric::remainder::{MOST_CHANGE, narrowed, remainders};
use foldwise_numeric::softmax::lanes;

use super::hessian::curvature;
use super::loss::{Loss, Problem};
use super::pass::{BLOCK, Pass, Points};

/// The limit on the length of the remainder's sums times that of the step, which is about how much the left-out
/// row's probabilities respond to a gradient. Rounding moves them by up to some 3e-7 of that product.
const MOST_REMAINDER: f64 = 4e-4;

/// With fewer rows for each weight, the product with the curvature costs what single precision saves.
const ROWS_PER_WEIGHT: usize = 2;

pub struct Expansion<'a> {
    pass: Pass<'a, f32>,
    /// The whole table, with a weight on every column.
    framed: Problem,
    centre: Vec<f64>,
    pub curvature: Matrix,
    /// The probabilities at the centre, block by block.
    probabilities: Vec<Vec<f32>>,
    /// The greatest length of a row.
    longest: f64,
}

impl<'a> Expansion<'a> {
    /// The expansion around the `whole` problem's `point`, unless the rows are too few.
    pub fn new(loss: &'a Loss, whole: &Problem, point: &[f64]) -> Option<Self> {
        let centre = loss.in_frame(&[(whole, point)]);
        let pass = loss.rough().filter(|_| (1..loss.rows() / ROWS_PER_WEIGHT).contains(&centre.len()))?;
        let mut probabilities = Vec::new();
        loss.precise().each_block(&centre, 0..loss.rows(), BLOCK, |_, margins| {
            let stride = margins.len() / loss.outputs;
            f64::softmax(margins, stride);
            probabilities.push(narrowed(margins, stride));
        });
        let longest = pass.columns.longest();
        let curvature = curvature(loss, &centre);
        Some(Self { pass, framed: loss.framed(), centre, curvature, probabilities, longest })
    }

    /// The way from the centre to each of `points`, in the frame.
    fn steps(&self, points: &Points) -> Vec<f64> {
        let mut steps = self.pass.loss.in_frame(points);
        steps.chunks_mut(self.centre.len()).for_each(|step| add_scaled(step, -1.0, &self.centre));
        steps
    }

    /// Whether it serves `problem` at `point`.
    pub fn reaches(&self, problem: &Problem, point: &[f64]) -> bool {
        let step = self.steps(&[(problem, point)]);
        dot(&step, &step).sqrt() * self.longest < MOST_CHANGE
    }

    /// The [`Loss::sums`] of `points`, given the whole table's `at_centre`, and whether each is precise.
    pub fn sums(&self, points: &Points, at_centre: &Matrix) -> (Matrix, Vec<bool>) {
        let (loss, width, steps) = (self.pass.loss, self.framed.width(), self.steps(points));
        let mut sums = self.pass.sums_of(points, &steps, 0..loss.rows(), &|changes, rows, problem| {
            remainders(changes, &self.probabilities[rows.start / BLOCK], changes.len() / loss.outputs);
            self.pass.weigh_for(problem, changes, rows);
        });
        let mut is_precise = Vec::with_capacity(points.len());
        let linear = product(
            self.curvature.as_ref(),
            View::from_column_major_slice(&steps, self.centre.len(), points.len()),
        );
        for (place, ((problem, _), step)) in points.iter().zip(steps.chunks(self.centre.len())).enumerate() {
            let row = problem.held_out[0] as usize;
            let cells = loss.precise().columns.row(row);
            let own = (0..loss.outputs).map(|output| sums.col_as_slice(place * loss.outputs + output));
            let squares: f64 = own.map(|sums| dot(sums, sums)).sum();
            is_precise.push((squares * dot(step, step)).sqrt() < MOST_REMAINDER);
            let residuals = self.linear_residuals(row, &cells, step);
            for (output, linear) in linear.col_as_slice(place).chunks_exact(width).enumerate() {
                let sums = sums.col_as_slice_mut(place * loss.outputs + output);
                let residual = residuals[output * lanes::<f64>()];
                for (column, (sum, linear)) in sums.iter_mut().zip(linear).enumerate() {
                    *sum += linear + (at_centre[(column, output)] - residual * cells[column]);
                }
            }
        }
        (sums, is_precise)
    }

    /// The residuals of one `row` after `step`, less their remainder, at the start of a padded run for each output.
    fn linear_residuals(&self, row: usize, cells: &[f64], step: &[f64]) -> Vec<f64> {
        let stride = lanes::<f64>();
        let margins =
            |weights: &[f64]| weights.chunks(cells.len()).map(|own| dot(own, cells)).collect::<Vec<_>>();
        let mut runs: Vec<f64> =
            margins(&self.centre).into_iter().flat_map(|margin| repeat_n(margin, stride)).collect();
        f64::softmax(&mut runs, stride);
        let changes = margins(step);
        let mean: f64 = runs.iter().step_by(stride).zip(&changes).map(|(share, change)| share * change).sum();
        runs.iter_mut()
            .step_by(stride)
            .zip(changes)
            .for_each(|(share, change)| *share += *share * (change - mean));
        self.pass.loss.precise().subtract_truth(&mut runs, row..row + 1, &self.framed);
        runs
    }
}
