//! The penalised log loss of a training set, or of that set less some rows, and its gradient.
//!
//! Weights are listed output by output: one for each term, then the intercept.

use foldwise_core::Row;
use foldwise_numeric::matrix::{Matrix, add_scaled};

use super::pass::{Pass, Points};
use crate::linear::basis::{Basis, Frame, Recipe};
use crate::linear::design::Design;
use crate::linear::weights::Weights;
use crate::method::{Job, Training};
use crate::preprocess::{Encoder, Encoders};

/// Single precision serves while no column's sum of squares times `c` is above this. Beyond, its
/// rounding drowns the penalty, which alone fixes some of the weights.
const MOST_FOR_ROUGH: f64 = 2e6;

/// A split whose scales differ from the whole table's by more than this factor is refitted.
const MOST_STRETCH: f64 = 4.0;

/// Under a weaker penalty, a split on which a term is constant is refitted: too little pulls its weight back to 0.
const LEAST_PENALTY: f64 = 0.01;

pub struct Loss {
    /// The frame's columns, then a column of ones.
    columns: Design<f64>,
    rough_columns: Option<Design<f32>>,
    /// For each row, its class's place among those present.
    pub labels: Vec<i32>,
    pub row_weights: Option<Vec<f64>>,
    counts: Vec<usize>,
    /// One for two classes, else one for each class present.
    pub outputs: usize,
    pub penalty: f64,
    /// The penalty on the column of the largest variance, if that were scaled to 1.
    pub weakest_penalty: f64,
}

/// What differs between splits.
pub struct Problem {
    /// Ascending positions of the rows that do not count.
    pub held_out: Vec<Row>,
    /// Each term, at the whole table's scale; then the ones.
    pub recipes: Vec<Recipe>,
    /// By how much the split's scale of each term exceeds the whole table's.
    stretches: Vec<f64>,
}

impl Problem {
    pub fn whole(frame: &Frame) -> Self {
        Self::plain(frame.basis.columns(), frame.columns())
    }

    /// All the rows, with a weight on each of the first `terms` columns, and on the column of `ones`.
    pub fn plain(terms: usize, ones: usize) -> Self {
        let recipes = (0..terms).chain([ones]).map(Recipe::same).collect();
        Self { held_out: Vec::new(), recipes, stretches: vec![1.0; terms] }
    }

    /// The column of the frame that each of an output's weights multiplies, marks aside.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.recipes.iter().map(|recipe| recipe.parts[0].0)
    }

    /// The number of weights for each output.
    pub fn width(&self) -> usize {
        self.recipes.len()
    }
}

impl Loss {
    pub fn new(frame: &Frame, training: &Training, c: f64) -> Self {
        Self::on_columns(frame.design(training.features, training.rows, 1), training, c)
    }

    /// The last of `columns` is spare, and takes the ones.
    pub fn on_columns(mut columns: Design<f64>, training: &Training, c: f64) -> Self {
        columns.last_column().fill(1.0);
        let counts = training.target.counts(training.rows);
        let present_before = |class: usize| counts[..class].iter().filter(|&&count| count > 0).count();
        let places: Vec<usize> = (0..=counts.len()).map(present_before).collect();
        let classes = || training.rows.iter().map(|&row| training.target.class(row));
        let most_squares = columns.squares().into_iter().fold(0.0, f64::max);
        let is_mild = most_squares * c.max(0.01) <= MOST_FOR_ROUGH;
        Self {
            rough_columns: is_mild.then(|| columns.narrowed()),
            columns,
            labels: classes().map(|class| places[class] as i32).collect(),
            row_weights: training
                .class_weights
                .map(|weights| classes().map(|class| weights[class]).collect()),
            outputs: if places[counts.len()] <= 2 { places[counts.len()] - 1 } else { places[counts.len()] },
            counts,
            penalty: 1.0 / c,
            weakest_penalty: training.rows.len() as f64 / most_squares / c,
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
        let mut encoder = encoders.of_split(split, &held_out).filter(|_| keeps_classes)?.centred();
        // The penalty brings the weight of a term that is constant on the split's rows to 0, at any scale.
        let constant: Vec<usize> = (0..encoder.terms.len())
            .filter(|&term| encoder.terms[term].variance == 0.0 && encoders.whole.terms[term].variance > 0.0)
            .collect();
        constant.iter().for_each(|&term| encoder.terms[term].factor = encoders.whole.terms[term].factor);
        let mut recipes = frame.recipes(&encoder);
        constant.iter().for_each(|&term| encoder.terms[term].factor = 0.0);
        let stretches: Vec<f64> = recipes.iter().map(|recipe| recipe.parts[0].1).collect();
        let is_near = |stretch| (1.0 / MOST_STRETCH..MOST_STRETCH).contains(stretch);
        if !stretches.iter().all(is_near) || (!constant.is_empty() && self.penalty < LEAST_PENALTY) {
            return None;
        }
        for (Recipe { parts: [(_, own), (_, mark)], .. }, stretch) in recipes.iter_mut().zip(&stretches) {
            (*own, *mark) = (1.0, *mark / stretch);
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
        self.columns.width() > whole.width()
    }

    /// All the rows, with a weight on every column of the frame.
    pub fn framed(&self) -> Problem {
        Problem::plain(self.columns.width() - 1, self.columns.width() - 1)
    }

    /// The weights that each output of each of `points` puts on the frame's columns, run after run.
    pub fn in_frame(&self, points: &Points) -> Vec<f64> {
        let mut weights = vec![0.0; self.columns.width() * self.outputs * points.len()];
        let outputs = points
            .iter()
            .flat_map(|(problem, point)| point.chunks(problem.width()).map(move |output| (problem, output)));
        for (run, (problem, output)) in weights.chunks_mut(self.columns.width()).zip(outputs) {
            for (recipe, weight) in problem.recipes.iter().zip(output) {
                recipe.parts.iter().for_each(|&(part, factor)| run[part] += factor * weight);
            }
        }
        weights
    }

    /// The penalty on each term's weights.
    pub fn penalties<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = f64> + 'a {
        problem.stretches.iter().map(|stretch| self.penalty / (stretch * stretch))
    }

    /// A bound on the curvature of each term.
    pub fn diagonal(&self, whole: &Problem) -> Vec<f64> {
        let squares = self.columns.squares();
        whole.columns().map(|column| squares[column] / 4.0 + self.penalty).collect()
    }

    /// The pass in single precision, if that serves this loss.
    pub fn rough(&self) -> Option<Pass<'_, f32>> {
        self.rough_columns.as_ref().map(|columns| Pass { loss: self, columns })
    }

    pub fn precise(&self) -> Pass<'_, f64> {
        Pass { loss: self, columns: &self.columns }
    }

    /// The [`Pass::sums`] over all the rows.
    pub fn sums(&self, points: &Points, is_rough: bool) -> Matrix {
        let rows = 0..self.rows();
        match self.rough().filter(|_| is_rough) {
            Some(rough) => rough.sums(points, rows),
            None => self.precise().sums(points, rows),
        }
    }

    /// The gradient at each of `points`, given their [`Self::sums`].
    pub fn gradients(&self, points: &Points, sums: &Matrix) -> Vec<Vec<f64>> {
        let gradient = |(place, (problem, point)): (usize, &(&Problem, &[f64]))| {
            let (width, mut gradient) = (problem.width(), Vec::with_capacity(point.len()));
            for (output, weights) in point.chunks(width).enumerate() {
                let sums = sums.col_as_slice(place * self.outputs + output);
                let pulls =
                    weights.iter().zip(self.penalties(problem)).map(|(weight, penalty)| weight * penalty);
                gradient.extend(
                    pulls
                        .chain([0.0])
                        .zip(&problem.recipes)
                        .map(|(pull, recipe)| recipe.mix(|column| sums[column]) + pull),
                );
            }
            centre_outputs(&mut gradient, width);
            gradient
        };
        points.iter().enumerate().map(gradient).collect()
    }
}

/// Where there are several outputs of this `width`, subtracts their mean from each.
///
/// That changes no probability, and leaves the least penalty, so searches keep to weights whose mean is 0.
pub fn centre_outputs(weights: &mut [f64], width: usize) {
    let outputs = weights.len() / width;
    if outputs > 1 {
        let mut means = vec![0.0; width];
        weights.chunks(width).for_each(|output| add_scaled(&mut means, 1.0 / outputs as f64, output));
        weights.chunks_mut(width).for_each(|output| add_scaled(output, -1.0, &means));
    }
}
