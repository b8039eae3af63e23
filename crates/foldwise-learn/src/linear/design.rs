//! A linear model's columns on some rows: a matrix, and beside it the [codes](Coded) of categories of many levels.

use std::ops::Range;

use foldwise_core::{Feature, Row};
use foldwise_numeric::matrix::{Matrix, add_square, dot, subtract_mean};
use foldwise_numeric::real::{Mat, MatMut, MatRef, Real, columns_of};

use super::basis::Basis;
use crate::preprocess::{Coded, Encoder, Term};

/// With fewer levels, matrix products on the indicators themselves are quicker.
const FEWEST_LEVELS: usize = 48;

pub struct Design<T> {
    /// The columns that are not coded, in order.
    pub dense: Mat<T>,
    /// Where each of those stands among all the columns.
    places: Vec<usize>,
    coded: Vec<Coded>,
}

/// Runs of weights, one for each column.
pub struct Runs<'a, T> {
    all: &'a [f64],
    dense: Vec<T>,
}

/// The products of the columns with some runs of values.
pub struct Dots<T> {
    dense: Mat<T>,
    /// A row for every column, unless none is coded.
    coded: Matrix,
}

fn by_feature(basis: &Basis) -> impl Iterator<Item = &[Term]> {
    basis.encoder.terms.chunk_by(|a, b| a.feature == b.feature)
}

/// Whether a design of `basis` has coded columns.
pub fn has_codes(basis: &Basis) -> bool {
    basis.columns() == basis.encoder.terms.len()
        && by_feature(basis).any(|terms| terms.len() >= FEWEST_LEVELS)
}

impl Design<f64> {
    pub fn of_matrix(dense: Matrix) -> Self {
        Self { places: (0..dense.ncols()).collect(), dense, coded: Vec::new() }
    }

    /// The columns of `basis` on `rows`, followed by `spare` dense columns of zeros.
    pub fn new(basis: &Basis, features: &[Feature], rows: &[Row], spare: usize) -> Self {
        if !has_codes(basis) {
            return Self::of_matrix(basis.matrix(features, rows, spare));
        }
        let (mut terms, mut places, mut coded, mut first) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for own in by_feature(basis) {
            if own.len() >= FEWEST_LEVELS {
                coded.push(Coded::new(own, first, &features[own[0].feature].values, rows));
            } else {
                terms.extend_from_slice(own);
                places.extend(first..first + own.len());
            }
            first += own.len();
        }
        places.extend(first..first + spare);
        Self { dense: Basis::plain(Encoder { terms }).matrix(features, rows, spare), places, coded }
    }

    pub fn last_column(&mut self) -> &mut [f64] {
        self.dense.col_as_slice_mut(self.dense.ncols() - 1)
    }

    pub fn narrowed(&self) -> Design<f32> {
        let dense = Mat::from_fn(self.dense.nrows(), self.dense.ncols(), |row, column| {
            self.dense[(row, column)] as f32
        });
        Design { dense, places: self.places.clone(), coded: self.coded.clone() }
    }

    /// A number for each column, given those of the `dense` ones and of each coded feature's.
    fn laid_out<'a, C: Iterator<Item = f64>>(
        &'a self,
        dense: impl Iterator<Item = f64>,
        of_coded: impl Fn(&'a Coded) -> C,
    ) -> Vec<f64> {
        let mut all = vec![0.0; self.width()];
        self.places.iter().zip(dense).for_each(|(&place, number)| all[place] = number);
        for coded in &self.coded {
            all[coded.columns.clone()]
                .iter_mut()
                .zip(of_coded(coded))
                .for_each(|(own, number)| *own = number);
        }
        all
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        self.laid_out(self.dense.row(row).iter().copied(), |coded| coded.row(row))
    }

    /// Each column's sum of squares.
    pub fn squares(&self) -> Vec<f64> {
        let dense = columns_of(&self.dense, 0..self.dense.nrows());
        self.laid_out(dense.into_iter().map(|cells| dot(cells, cells)), Coded::squares)
    }

    /// Subtracts from each column its mean, and returns those. A constant column becomes 0.
    pub fn centre(&mut self) -> Vec<f64> {
        let mut means = vec![0.0; self.width()];
        for (column, &place) in self.places.iter().enumerate() {
            means[place] = subtract_mean(self.dense.col_as_slice_mut(column));
        }
        self.coded.iter_mut().for_each(|coded| coded.centre(&mut means));
        means
    }

    /// Adds the products of the columns, times `factor`, to the symmetric `sum`.
    pub fn add_square(&self, sum: &mut Matrix, factor: f64) {
        if self.coded.is_empty() {
            return add_square(sum, factor, &self.dense);
        }
        let (rows, roots) = (Vec::from_iter(0..self.dense.nrows() as u32), vec![1.0; self.dense.nrows()]);
        let products = self.products(&rows, &roots);
        for column in 0..sum.ncols() {
            let cells = sum.col_as_slice_mut(column).iter_mut().enumerate();
            cells.for_each(|(row, cell)| *cell += factor * products[(row.max(column), row.min(column))]);
        }
    }
}

impl<T: Real> Design<T> {
    pub fn width(&self) -> usize {
        self.places.len() + self.coded.iter().map(|coded| coded.columns.len()).sum::<usize>()
    }

    pub fn is_dense(&self) -> bool {
        self.coded.is_empty()
    }

    /// Prepares `weights`, which hold whole runs, for [`Self::multiply`].
    pub fn runs<'a>(&self, weights: &'a [f64]) -> Runs<'a, T> {
        let mut dense = Vec::with_capacity(weights.len());
        for run in weights.chunks(self.width().max(1)) {
            dense.extend(self.places.iter().map(|&place| T::of(run[place])));
        }
        Runs { all: weights, dense }
    }

    /// Writes the weighted sum of the columns on `rows` for each run of `weights`, `stride` apart.
    pub fn multiply(&self, rows: Range<usize>, weights: &Runs<T>, margins: &mut [T], stride: usize) {
        let count = margins.len() / stride;
        let view = MatMut::from_column_major_slice_mut(margins, stride, count).get_mut(..rows.len(), ..);
        let dense = MatRef::from_column_major_slice(&weights.dense, self.places.len(), count);
        T::multiply(view, self.dense.get(rows.clone(), ..), dense);
        for coded in &self.coded {
            for (margins, run) in margins.chunks_exact_mut(stride).zip(weights.all.chunks(self.width())) {
                let margins = margins[..rows.len()].iter_mut().zip(coded.margins(rows.start, run));
                margins.for_each(|(margin, more)| *margin += T::of(more));
            }
        }
    }

    /// Sums of nothing yet, for `count` runs.
    pub fn dots(&self, count: usize) -> Dots<T> {
        let coded = Matrix::zeros(if self.is_dense() { 0 } else { self.width() }, count);
        Dots { dense: Mat::zeros(self.places.len(), count), coded }
    }

    /// Adds to `dots` the products of each column on `rows` with each of `runs`.
    pub fn add_dots(&self, dots: &mut Dots<T>, rows: Range<usize>, runs: &[&[T]]) {
        T::add_dots(&mut dots.dense, &columns_of(&self.dense, rows.clone()), runs);
        for coded in &self.coded {
            for (place, run) in runs.iter().enumerate() {
                coded.add_dots(
                    rows.start,
                    run.iter().map(|&value| value.into()),
                    dots.coded.col_as_slice_mut(place),
                );
            }
        }
    }

    /// The sum of `parts`, with a row for each column.
    pub fn total(&self, parts: &[Dots<T>], count: usize) -> Matrix {
        let mut total = Matrix::zeros(self.width(), count);
        for (part, run) in parts.iter().flat_map(|part| (0..count).map(move |run| (part, run))) {
            let sums = total.col_as_slice_mut(run);
            self.places
                .iter()
                .zip(part.dense.col_as_slice(run))
                .for_each(|(&place, &more)| sums[place] += more.into());
            sums.iter_mut().zip(part.coded.col_as_slice(run)).for_each(|(sum, more)| *sum += more);
        }
        total
    }

    /// These dense `columns` on `rows`, which count from `first`, each row times its root.
    pub fn weighted(&self, columns: &[usize], first: usize, rows: &[u32], roots: &[T]) -> Mat<T> {
        let mut weighted = Mat::zeros(rows.len(), columns.len());
        for (place, &column) in columns.iter().enumerate() {
            let cells = &self.dense.col_as_slice(column)[first..];
            let products = weighted.col_as_slice_mut(place).iter_mut().zip(rows.iter().zip(roots));
            products.for_each(|(product, (&row, &root))| *product = root * cells[row as usize]);
        }
        weighted
    }

    /// The lower triangle of the products of the columns on `rows`, each row times the square of its root.
    pub fn products(&self, rows: &[u32], roots: &[T]) -> Matrix {
        let weighted = self.weighted(&Vec::from_iter(0..self.places.len()), 0, rows, roots);
        let (mut dense, mut products) =
            (Mat::zeros(self.places.len(), self.places.len()), Matrix::zeros(self.width(), self.width()));
        T::add_square(&mut dense, T::of(1.0), &weighted);
        let coded: Vec<Coded> = self.coded.iter().map(|coded| coded.subset(rows)).collect();
        for (column, &across) in self.places.iter().enumerate() {
            let (sums, cells) = (products.col_as_slice_mut(across), weighted.col_as_slice(column));
            let below = self.places.iter().zip(dense.col_as_slice(column)).skip(column);
            below.for_each(|(&down, &sum)| sums[down] = sum.into());
            let values = || cells.iter().zip(roots).map(|(&cell, &root)| (cell * root).into());
            coded.iter().for_each(|coded| coded.add_dots(0, values(), sums));
        }
        for earlier in coded.iter().flat_map(|coded| coded.columns.clone()) {
            let later = self.places.iter().filter(|&&place| place > earlier);
            later.for_each(|&place| products[(place, earlier)] = products[(earlier, place)]);
        }
        let weights: Vec<f64> = roots.iter().map(|&root| (root * root).into()).collect();
        for (place, later) in coded.iter().enumerate() {
            coded[..=place].iter().for_each(|earlier| later.cross(earlier, &weights, &mut products));
        }
        products
    }
}

impl Design<f32> {
    /// A bound on the length of a row. Centred indicators have a square of at most 2.
    pub fn longest(&self) -> f64 {
        let dense = self.dense.row_iter().map(|row| row.norm_l2()).fold(0.0, f32::max);
        f64::from(dense).hypot((2.0 * self.coded.len() as f64).sqrt())
    }
}
