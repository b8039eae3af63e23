//! The indicators of one category, kept as a code for each row. A sum over them then takes one step for each row,
//! however many levels there are.

use std::ops::Range;

use foldwise_core::Row;
use foldwise_numeric::matrix::Matrix;

use super::encoder::{MISSING, MOST_LEVELS, Term};

/// A number for each code. No code can be out of its bounds.
type ByCode = [f64; 256];
const _: () = assert!(MOST_LEVELS < 256);

#[derive(Clone)]
pub struct Coded {
    /// The columns of its indicators.
    pub columns: Range<usize>,
    /// For each row the place of the indicator that is on, or their number if none is.
    codes: Vec<u8>,
    centres: Vec<f64>,
    factors: Vec<f64>,
}

impl Coded {
    /// The `terms` of a feature with these `cells`, on `rows`. They stand from column `first` on.
    pub fn new(terms: &[Term], first: usize, cells: &[f64], rows: &[Row]) -> Self {
        let none = terms.len() as u8;
        let (mut of_level, mut of_missing) = (Vec::new(), none);
        for (term, code) in terms.iter().zip(0..) {
            match term.level.filter(|&level| level != MISSING) {
                Some(level) => {
                    of_level.resize(level as usize, none);
                    of_level.push(code);
                }
                None => of_missing = code,
            }
        }
        let code = |cell: f64| {
            if cell.is_nan() { of_missing } else { *of_level.get(cell as usize).unwrap_or(&none) }
        };
        Self {
            columns: first..first + terms.len(),
            codes: rows.iter().map(|&row| code(cells[row as usize])).collect(),
            centres: terms.iter().map(|term| term.centre).collect(),
            factors: terms.iter().map(|term| term.factor).collect(),
        }
    }

    /// The same indicators on the rows at `places`.
    pub fn subset(&self, places: &[u32]) -> Self {
        let codes = places.iter().map(|&place| self.codes[place as usize]).collect();
        Self {
            columns: self.columns.clone(),
            codes,
            centres: self.centres.clone(),
            factors: self.factors.clone(),
        }
    }

    /// Each indicator's centre and factor.
    fn scales(&self) -> impl Iterator<Item = (f64, f64)> {
        self.centres.iter().copied().zip(self.factors.iter().copied())
    }

    /// The indicators of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.scales()
            .zip(0..)
            .map(move |((centre, factor), code)| (f64::from(self.codes[row] == code) - centre) * factor)
    }

    /// The sum of `values`, one for each row from `first` on, for each code.
    fn totals(&self, first: usize, values: impl Iterator<Item = f64>) -> ByCode {
        let mut totals = [0.0; _];
        self.codes[first..].iter().zip(values).for_each(|(&code, value)| totals[usize::from(code)] += value);
        totals
    }

    /// Each indicator's sum of products with some values, given their `totals` for each code.
    fn dots<'a>(&'a self, totals: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let all: f64 = totals[..=self.centres.len()].iter().sum();
        self.scales().zip(totals).map(move |((centre, factor), own)| (own - centre * all) * factor)
    }

    /// Adds to the `sums` of its columns their products with `values`, one for each row from `first` on.
    pub fn add_dots(&self, first: usize, values: impl Iterator<Item = f64>, sums: &mut [f64]) {
        let totals = self.totals(first, values);
        sums[self.columns.clone()].iter_mut().zip(self.dots(&totals)).for_each(|(sum, dot)| *sum += dot);
    }

    /// What the indicators add to each row from `first` on, given the `weights` of all columns.
    pub fn margins(&self, first: usize, weights: &[f64]) -> impl Iterator<Item = f64> {
        let (mut by_code, mut shift): (ByCode, _) = ([0.0; _], 0.0);
        for ((own, (centre, factor)), weight) in
            by_code.iter_mut().zip(self.scales()).zip(&weights[self.columns.clone()])
        {
            *own = weight * factor;
            shift -= *own * centre;
        }
        self.codes[first..].iter().map(move |&code| by_code[usize::from(code)] + shift)
    }

    /// Each indicator's sum of squares.
    pub fn squares(&self) -> impl Iterator<Item = f64> {
        let (counts, rows) = (self.totals(0, std::iter::repeat(1.0)), self.codes.len() as f64);
        self.scales().zip(counts).map(move |((centre, factor), count)| {
            (count * (1.0 - centre).powi(2) + (rows - count) * centre * centre) * factor * factor
        })
    }

    /// Moves each indicator's mean to 0, and writes what it was among `means`.
    pub fn centre(&mut self, means: &mut [f64]) {
        let (counts, rows) = (self.totals(0, std::iter::repeat(1.0)), self.codes.len() as f64);
        let own = self.centres.iter_mut().zip(&self.factors).zip(&mut means[self.columns.clone()]);
        for (((centre, factor), mean), count) in own.zip(counts) {
            *mean = (count / rows - std::mem::replace(centre, count / rows)) * factor;
        }
    }

    /// Writes to `products` the sums over the rows of each indicator times each of `other`, times the row's weight.
    pub fn cross(&self, other: &Self, weights: &[f64], products: &mut Matrix) {
        let (down, across) = (self.centres.len() + 1, other.centres.len() + 1);
        let mut totals = vec![0.0; down * across];
        for ((&own, &others), weight) in self.codes.iter().zip(&other.codes).zip(weights) {
            totals[usize::from(others) * down + usize::from(own)] += weight;
        }
        let overall = self.totals(0, weights.iter().copied());
        let overall: Vec<f64> = self.dots(&overall).collect();
        for ((column, totals), (centre, factor)) in
            other.columns.clone().zip(totals.chunks(down)).zip(other.scales())
        {
            let cells = products.col_as_slice_mut(column)[self.columns.clone()].iter_mut();
            cells
                .zip(self.dots(totals).zip(&overall))
                .for_each(|(cell, (own, all))| *cell = (own - centre * all) * factor);
        }
    }
}
