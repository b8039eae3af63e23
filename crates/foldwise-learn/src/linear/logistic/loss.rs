//! The penalised log loss of a training set, or of that set less some rows, and its gradient.
//!
//! Weights are listed output by output: one for each term, then the intercept.

use std::ops::Range;

use foldwise_core::Row;
use foldwise_numeric::matrix::{Matrix, ViewMut, add_product, dot, set_product};
use foldwise_numeric::softmax::softmax;
use rayon::prelude::*;

use crate::linear::basis::{Basis, Frame, Recipe};
use crate::linear::weights::Weights;
use crate::method::{Job, Training};
use crate::preprocess::{Encoder, Encoders};

/// How many rows are scored at a time.
const BLOCK: usize = 192;

/// Threads share the rows in parts that depend on their number alone: at most this many, of this size at least.
const PARTS: (usize, usize) = (16, 5 * BLOCK);

/// A split whose scales differ from the whole table's by more than this factor is refitted.
const MOST_STRETCH: f64 = 4.0;

pub struct Loss {
    /// The frame's columns, then a column of ones.
    columns: Matrix,
    /// For each row, its class's place among those present.
    labels: Vec<i32>,
    row_weights: Option<Vec<f64>>,
    counts: Vec<usize>,
    /// One for two classes, else one for each class present.
    pub outputs: usize,
    pub penalty: f64,
}

/// What differs between splits.
pub struct Problem {
    /// Ascending positions of the rows that do not count.
    pub held_out: Vec<Row>,
    /// Each term, at the whole table's scale; then the ones.
    recipes: Vec<Recipe>,
    /// By how much the split's scale of each term exceeds the whole table's.
    stretches: Vec<f64>,
}

impl Problem {
    pub fn whole(frame: &Frame) -> Self {
        let recipes = (0..frame.basis.columns()).chain([frame.columns()]).map(Recipe::same).collect();
        Self { held_out: Vec::new(), recipes, stretches: vec![1.0; frame.basis.columns()] }
    }

    /// The number of weights for each output.
    pub fn width(&self) -> usize {
        self.recipes.len()
    }
}

impl Loss {
    pub fn new(frame: &Frame, training: &Training, c: f64) -> Self {
        let mut columns = frame.matrix(training.features, training.rows, 1);
        columns.col_as_slice_mut(frame.columns()).fill(1.0);
        let counts = training.target.counts(training.rows);
        let present_before = |class: usize| counts[..class].iter().filter(|&&count| count > 0).count();
        let places: Vec<usize> = (0..=counts.len()).map(present_before).collect();
        let classes = || training.rows.iter().map(|&row| training.target.class(row));
        Self {
            columns,
            labels: classes().map(|class| places[class] as i32).collect(),
            row_weights: training
                .class_weights
                .map(|weights| classes().map(|class| weights[class]).collect()),
            outputs: if places[counts.len()] <= 2 { places[counts.len()] - 1 } else { places[counts.len()] },
            counts,
            penalty: 1.0 / c,
        }
    }

    /// The problem of a split and its encoder, unless it lacks a class or is scaled very differently.
    pub fn problem_of(
        &self,
        job: &Job,
        encoders: &Encoders,
        frame: &Frame,
        split: usize,
    ) -> Option<(Problem, Encoder)> {
        let held_out = job.plan.test_rows(split);
        let keeps_classes = job
            .whole
            .target
            .counts(&held_out)
            .iter()
            .zip(&self.counts)
            .all(|(&gone, &all)| gone < all || all == 0);
        let encoder = encoders.of_split(split, &held_out).filter(|_| keeps_classes)?.centred();
        let (mut recipes, mut stretches) = (frame.recipes(&encoder), Vec::new());
        for recipe in &mut recipes {
            let stretch = recipe.parts[0].1;
            if stretch != 0.0 && !(1.0 / MOST_STRETCH..MOST_STRETCH).contains(&stretch) {
                return None;
            }
            // A term that the split lacks is constant on its rows, so the penalty brings its weight to 0.
            stretches.push(if stretch == 0.0 { 1.0 } else { stretch });
            let divisor = stretches[stretches.len() - 1];
            *recipe = Recipe {
                parts: [(recipe.parts[0].0, 1.0), (recipe.parts[1].0, recipe.parts[1].1 / divisor)],
                ..*recipe
            };
        }
        recipes.push(Recipe::same(frame.columns()));
        Some((Problem { held_out, recipes, stretches }, encoder))
    }

    /// The model on the split's own `basis`.
    pub fn model(&self, weights: &[f64], problem: &Problem, basis: Basis) -> Weights {
        let terms = problem.stretches.len();
        let zeros = vec![0.0; if self.outputs <= 1 { terms + 1 } else { 0 }];
        let mut outputs = zeros.chunks(terms + 1).chain(weights.chunks(terms + 1));
        let (mut slopes, mut intercepts) = (Vec::new(), Vec::new());
        for &count in &self.counts {
            let weights = if count > 0 { outputs.next() } else { None };
            let own =
                (0..terms).map(|term| weights.map_or(0.0, |weights| weights[term] / problem.stretches[term]));
            let shift: f64 =
                own.clone().zip(&problem.recipes).map(|(slope, recipe)| slope * recipe.constant).sum();
            intercepts.push(weights.map_or(f64::NEG_INFINITY, |weights| weights[terms] - shift));
            slopes.extend(own);
        }
        Weights { basis, slopes, intercepts, of_classes: true }
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// Whether the frame has marks of filled cells, for which the `whole` problem has no weight.
    pub fn has_marks(&self, whole: &Problem) -> bool {
        self.columns.ncols() > whole.width()
    }

    /// The cells that each of an output's weights multiplies, in the `whole` problem.
    pub fn terms(&self, whole: &Problem) -> impl Iterator<Item = &[f64]> {
        whole.recipes.iter().map(|recipe| self.columns.col_as_slice(recipe.parts[0].0))
    }

    /// A bound on the curvature of each term.
    pub fn diagonal(&self, whole: &Problem) -> Vec<f64> {
        self.terms(whole).map(|cells| dot(cells, cells) / 4.0 + self.penalty).collect()
    }

    /// Multiplies `values`, one for each of `rows`, by those rows' weights.
    pub fn weigh(&self, values: &mut [f64], rows: Range<usize>) {
        if let Some(weights) = &self.row_weights {
            values.iter_mut().zip(&weights[rows]).for_each(|(value, weight)| *value *= weight);
        }
    }

    /// Shows `each` every `block` of `rows` with its probabilities. Those are in runs of a multiple of
    /// 8, one for each output of each of `points`.
    pub fn each_block(
        &self,
        points: &[(&Problem, &[f64])],
        rows: Range<usize>,
        block: usize,
        mut each: impl FnMut(Range<usize>, &mut [f64]),
    ) {
        let mut weights = Matrix::zeros(self.columns.ncols(), points.len() * self.outputs);
        let outputs = points
            .iter()
            .flat_map(|(problem, point)| point.chunks(problem.width()).map(move |output| (problem, output)));
        for (column, (problem, output)) in outputs.enumerate() {
            let weights = weights.col_as_slice_mut(column);
            for (recipe, weight) in problem.recipes.iter().zip(output) {
                recipe.parts.iter().for_each(|&(part, factor)| weights[part] += factor * weight);
            }
        }
        let mut margins = vec![0.0; block.min(rows.len()).next_multiple_of(8) * weights.ncols()];
        for first in rows.clone().step_by(block).filter(|_| self.outputs > 0) {
            let rows = first..rows.end.min(first + block);
            let stride = rows.len().next_multiple_of(8);
            let margins = &mut margins[..stride * weights.ncols()];
            let view = ViewMut::from_column_major_slice_mut(margins, stride, weights.ncols());
            set_product(view.get_mut(..rows.len(), ..), self.columns.get(rows.clone(), ..), weights.as_ref());
            margins.chunks_exact_mut(stride * self.outputs).for_each(|margins| softmax(margins, stride));
            each(rows, margins);
        }
    }

    /// Over `rows`, each column of the frame times the residuals of each output of each of `points`.
    pub fn sums(&self, points: &[(&Problem, &[f64])], rows: Range<usize>) -> Matrix {
        let size = rows.len().div_ceil(PARTS.0).next_multiple_of(BLOCK).max(PARTS.1);
        let part = |first: usize| {
            let mut sums = Matrix::zeros(self.columns.ncols(), points.len() * self.outputs);
            self.each_block(points, first..rows.end.min(first + size), BLOCK, |rows, residuals| {
                let stride = rows.len().next_multiple_of(8);
                for (residuals, (problem, _)) in residuals.chunks_exact_mut(stride * self.outputs).zip(points)
                {
                    self.subtract_truth(residuals, rows.clone(), problem);
                }
                let residuals = ViewMut::from_column_major_slice_mut(residuals, stride, sums.ncols());
                let residuals = residuals.as_ref().get(..rows.len(), ..);
                add_product(sums.as_mut(), 1.0, self.columns.get(rows, ..).transpose(), residuals);
            });
            sums
        };
        let parts: Vec<Matrix> = rows.clone().into_par_iter().step_by(size).map(part).collect();
        parts.into_iter().reduce(|sums, more| sums + more).expect("there is a row")
    }

    /// The gradient at each of `points`, given their [`Self::sums`] over all the rows.
    pub fn gradients(&self, points: &[(&Problem, &[f64])], sums: &Matrix) -> Vec<Vec<f64>> {
        let gradient = |(place, (problem, point)): (usize, &(&Problem, &[f64]))| {
            let (width, mut gradient) = (problem.width(), Vec::with_capacity(point.len()));
            // Adding one number to every intercept changes no probability, so their sum is held at 0.
            let drift: f64 =
                if self.outputs > 1 { point.iter().skip(width - 1).step_by(width).sum() } else { 0.0 };
            for (output, weights) in point.chunks(width).enumerate() {
                let sums = sums.col_as_slice(place * self.outputs + output);
                let penalties = weights.iter().zip(&problem.stretches);
                let pulls = penalties
                    .map(|(weight, stretch)| self.penalty * weight / (stretch * stretch))
                    .chain([drift]);
                gradient.extend(
                    pulls
                        .zip(&problem.recipes)
                        .map(|(pull, recipe)| recipe.mix(|column| sums[column]) + pull),
                );
            }
            gradient
        };
        points.iter().enumerate().map(gradient).collect()
    }

    /// Turns one problem's probabilities on `rows` into weighted residuals, 0 for a held-out row.
    fn subtract_truth(&self, residuals: &mut [f64], rows: Range<usize>, problem: &Problem) {
        let (stride, labels) = (residuals.len() / self.outputs, &self.labels[rows.clone()]);
        if self.outputs == 1 {
            residuals.iter_mut().zip(labels).for_each(|(residual, &label)| *residual -= f64::from(label));
        } else {
            labels
                .iter()
                .enumerate()
                .for_each(|(row, &label)| residuals[label as usize * stride + row] -= 1.0);
        }
        let before = |end: usize| problem.held_out.partition_point(|&row| (row as usize) < end);
        let held_out = &problem.held_out[before(rows.start)..before(rows.end)];
        for residuals in residuals.chunks_exact_mut(stride) {
            self.weigh(residuals, rows.clone());
            held_out.iter().for_each(|&row| residuals[row as usize - rows.start] = 0.0);
        }
    }
}
