//! Class means and the cross-products around them: all that LDA, QDA and least squares need.
//!
//! Sums over a split's training rows are the whole table's less those of its test rows, and its own
//! scaling and fills are a linear map of the frame, so they can be applied to the small matrices.

use std::sync::LazyLock;

use foldwise_core::{Predictions, Result, Row};
use foldwise_numeric::matrix::{Matrix, subtract_mean};

use super::basis::{Basis, Frame, Recipe};
use super::design::has_codes;
use crate::method::{Fitted, Job, Method, Training, Truth};
use crate::preprocess::{Encoders, Preprocessing};

/// A subtraction that leaves less than this share of a sum of squares has lost too many digits.
pub const LEAST_REMAINDER: f64 = 1e-3;

/// Rows are encoded this many at a time. With codes, a pass over the products costs more than such a batch, so it has a
/// row for this many of those.
const BATCH: (usize, usize) = (512, 32);

/// A regression is one class, with the target as its last column.
#[derive(Clone)]
pub struct Scatter {
    pub counts: Vec<f64>,
    pub means: Vec<Vec<f64>>,
    /// One matrix for each class, or one for all.
    pub products: Vec<Matrix>,
}

/// The frame's columns on `rows`, and in a regression the target.
pub fn with_target(frame: &Frame, training: &Training, rows: &[Row]) -> Matrix {
    let mut matrix = frame.matrix(training.features, rows, usize::from(training.target.classes().is_none()));
    write_target(&mut matrix, training, rows);
    matrix
}

/// In a regression, writes the target to the last column of `matrix`.
fn write_target(matrix: &mut Matrix, training: &Training, rows: &[Row]) {
    if let Truth::Numbers(numbers) = training.target {
        let cells = matrix.col_as_slice_mut(matrix.ncols() - 1).iter_mut();
        cells.zip(rows).for_each(|(cell, &row)| *cell = numbers[row as usize]);
    }
}

/// Subtracts from each column of `matrix` its mean, and returns those. A constant column becomes 0.
pub fn centre(matrix: &mut Matrix) -> Vec<f64> {
    (0..matrix.ncols()).map(|column| subtract_mean(matrix.col_as_slice_mut(column))).collect()
}

impl Scatter {
    pub fn new(frame: &Frame, training: &Training, pooled: bool) -> Self {
        let classes = training.target.classes();
        let (width, classes) = (frame.columns() + usize::from(classes.is_none()), classes.unwrap_or(1));
        let products = vec![Matrix::zeros(width, width); if pooled { 1 } else { classes }];
        let mut scatter =
            Self { counts: vec![0.0; classes], means: vec![vec![0.0; width]; classes], products };
        scatter.add(frame, training, 1.0);
        scatter
    }

    /// Adds the training rows, or takes them out if `sign` is −1 (Chan, Golub and LeVeque, 1983).
    fn add(&mut self, frame: &Frame, training: &Training, sign: f64) {
        let batch = BATCH.0.max(if has_codes(&frame.basis) { frame.columns().pow(2) / BATCH.1 } else { 0 });
        let spare = usize::from(training.target.classes().is_none());
        for (class, members) in training.target.by_class(training.rows).iter().enumerate() {
            for rows in members.chunks(batch) {
                let mut part = frame.design(training.features, rows, spare);
                write_target(&mut part.dense, training, rows);
                let mut gaps = part.centre();
                let (before, added) = (self.counts[class], sign * rows.len() as f64);
                let share = added / (before + added).max(1.0);
                for (gap, mean) in gaps.iter_mut().zip(&mut self.means[class]) {
                    *gap -= *mean;
                    *mean += *gap * share;
                }
                self.counts[class] += added;
                let last = self.products.len() - 1;
                let products = &mut self.products[class.min(last)];
                if rows.len() > 1 {
                    part.add_square(products, sign);
                }
                for (column, gap) in gaps.iter().enumerate().filter(|_| before + added > 0.0) {
                    let factor = gap * before * share;
                    products
                        .col_as_slice_mut(column)
                        .iter_mut()
                        .zip(&gaps)
                        .for_each(|(sum, gap)| *sum += factor * gap);
                }
            }
        }
    }

    /// The scatter of the columns that `recipes` make; none if one of them lost its digits since `whole`.
    fn mapped(&self, recipes: &[Recipe], whole: &Self) -> Option<Self> {
        let map = |(products, before): (&Matrix, &Matrix)| {
            let (mut mapped, mut mixed) = (Matrix::zeros(recipes.len(), recipes.len()), Vec::new());
            for (column, Recipe { parts: [(own, stretch), (mark, shift)], .. }) in recipes.iter().enumerate()
            {
                let parts = products.col_as_slice(*own).iter().zip(products.col_as_slice(*mark));
                mixed.clear();
                mixed.extend(parts.map(|(own, mark)| stretch * own + shift * mark));
                let cells = mapped.col_as_slice_mut(column).iter_mut().zip(recipes);
                cells.for_each(|(cell, recipe)| *cell = recipe.mix(|row| mixed[row]));
                // A held-out outlier takes digits away twice: with its own square, and with the fill that it made.
                let least = LEAST_REMAINDER * stretch * (stretch * before[(*own, *own)]);
                (mapped[(column, column)] >= least).then_some(())?;
            }
            Some(mapped)
        };
        let map_means = |means: &Vec<f64>| {
            recipes.iter().map(|recipe| recipe.mix(|column| means[column]) + recipe.constant).collect()
        };
        let products = self.products.iter().zip(&whole.products).map(map).collect::<Option<_>>()?;
        Some(Self {
            counts: self.counts.clone(),
            means: self.means.iter().map(map_means).collect(),
            products,
        })
    }
}

/// Predicts left-out rows by a `formula` if there is one, and `alone` each split that it does not serve.
pub fn resample(
    job: &Job,
    formula: Option<impl Fn(&[Row]) -> Vec<Option<Predictions>> + Sync>,
    alone: impl Fn(usize) -> Result<Predictions> + Sync,
) -> Result<Predictions> {
    /// How many left-out rows share a triangular solve.
    const TOGETHER: usize = 48;
    let Some(formula) = formula else { return job.each_split(alone) };
    job.each_batch(TOGETHER, alone, |splits| {
        Ok(formula(&splits.iter().map(|&split| split as Row).collect::<Vec<_>>()))
    })
}

/// A function that predicts a split from its scatter. `fit` gives none where that is not precise enough.
pub fn by_subtraction<M: Method>(
    method: &M,
    job: &Job,
    preprocessing: Preprocessing,
    pooled: bool,
    fit: impl Fn(&Scatter, Basis) -> Option<Result<M::Fitted>> + Sync,
) -> impl Fn(usize) -> Result<Predictions> + Sync {
    let table = LazyLock::new(move || {
        let encoders = job.plan.trains_on_the_rest().then(|| Encoders::new(job, preprocessing))?;
        let frame = Frame::new(&encoders.whole, job.whole.features);
        let whole =
            (frame.columns() < job.whole.rows.len() / 2).then(|| Scatter::new(&frame, &job.whole, pooled))?;
        Some((encoders, frame, whole))
    });
    let shared = move |split: usize, test: &[Row]| {
        let (encoders, frame, whole) = table.as_ref()?;
        let encoder = encoders.of_split(split, test)?.centred();
        let mut recipes = frame.recipes(&encoder);
        recipes.extend(job.whole.target.classes().is_none().then(|| Recipe::same(frame.columns())));
        let mut scatter = whole.clone();
        scatter.add(frame, &Training { rows: test, ..job.whole }, -1.0);
        fit(&scatter.mapped(&recipes, whole)?, Basis::plain(encoder))
    };
    move |split| {
        let test = job.plan.test_rows(split);
        shared(split, &test)
            .map_or_else(|| job.refit(method, split), |fitted| fitted?.predict(job.whole.features, &test))
    }
}

/// Makes `products` invertible along the directions that are known to hold no variance, without
/// changing the least-norm solution for a right-hand side that has no part along them.
///
/// Those are each constant column, and each feature's indicators where they sum to one. `units` are
/// the lengths by which the columns have been divided.
pub fn fill_null_space(products: &mut Matrix, basis: &Basis, units: impl Fn(usize) -> f64) {
    let terms = &basis.encoder.terms;
    let varying: Vec<usize> = (0..terms.len()).filter(|&term| products[(term, term)] > 0.0).collect();
    for block in varying.chunk_by(|&a, &b| terms[a].feature == terms[b].feature) {
        let covers_all_rows = (block.iter().map(|&term| terms[term].mean).sum::<f64>() - 1.0).abs() < 1e-12;
        let trace: f64 = block.iter().map(|&term| products[(term, term)]).sum();
        if terms[block[0]].level.is_some() && covers_all_rows && block.len() > 1 {
            let size =
                trace / block.len() as f64 / block.iter().map(|&term| units(term).powi(2)).sum::<f64>();
            for (&a, &b) in block.iter().flat_map(|a| block.iter().map(move |b| (a, b))) {
                products[(a, b)] += size * units(a) * units(b);
            }
        }
    }
    for column in 0..products.nrows() {
        if products[(column, column)] <= 0.0 {
            products[(column, column)] = 1.0;
        }
    }
}
