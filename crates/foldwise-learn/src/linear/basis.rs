//! The columns of a linear model: the encoded terms, and their products up to a degree.

use foldwise_core::{Feature, Result, Row, Spec, Text, data_error, text};
use foldwise_numeric::matrix::Matrix;
use serde::{Deserialize, Serialize};

use super::design::Design;
use crate::preprocess::Encoder;

const MOST_DEGREE: usize = 20;

/// The most columns that polynomial terms may make.
const MOST_COLUMNS: usize = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Basis {
    pub encoder: Encoder,
    /// Each further column as an earlier column times a term.
    products: Vec<(usize, usize)>,
}

pub fn parse_degree(spec: &mut Spec) -> Result<usize> {
    let degrees = text!("a whole number from 1 to {MOST_DEGREE}", " 1 到 {MOST_DEGREE} 的整数");
    let read = |value: &str| value.parse().ok().filter(|degree| (1..=MOST_DEGREE).contains(degree));
    Ok(spec.take("degree", degrees, read)?.unwrap_or(1))
}

pub fn describe_degree(degree: usize) -> Option<Text> {
    (degree > 1).then(|| text!("polynomial terms up to degree {degree}", "含至多 {degree} 次多项式项"))
}

impl Basis {
    pub fn plain(encoder: Encoder) -> Self {
        Self { encoder, products: Vec::new() }
    }

    /// Every product of up to `degree` terms, but for those of two indicators of one feature, which
    /// are zero or repeat the indicator.
    pub fn new(encoder: Encoder, degree: usize) -> Result<Self> {
        let terms = &encoder.terms;
        let mut products: Vec<(usize, usize)> = Vec::new();
        let mut newest = 0..terms.len();
        for _ in 1..degree {
            for column in newest.clone() {
                let last = column.checked_sub(terms.len()).map_or(column, |product| products[product].1);
                let differs =
                    |&term: &usize| terms[term].level.is_none() || terms[term].feature != terms[last].feature;
                products.extend((last..terms.len()).filter(differs).map(|term| (column, term)));
                if terms.len() + products.len() > MOST_COLUMNS {
                    return Err(data_error!(
                        "degree {degree} makes more than {MOST_COLUMNS} columns; lower it, or keep fewer features with --select",
                        "{degree} 次多项式产生的列数超过 {MOST_COLUMNS}；请降低次数，或用 --select 减少特征"
                    ));
                }
            }
            newest = newest.end..terms.len() + products.len();
        }
        Ok(Self { encoder, products })
    }

    pub fn columns(&self) -> usize {
        self.encoder.terms.len() + self.products.len()
    }

    /// The columns on `rows`, followed by `spare` columns of zeros.
    pub fn matrix(&self, features: &[Feature], rows: &[Row], spare: usize) -> Matrix {
        let (terms, mut matrix) = (&self.encoder.terms, Matrix::zeros(rows.len(), self.columns() + spare));
        for (column, term) in terms.iter().enumerate() {
            let (term, cells) = (*term, &features[term.feature].values[..]);
            let encoded = matrix.col_as_slice_mut(column).iter_mut().zip(rows);
            encoded.for_each(|(cell, &row)| *cell = term.scaled(cells[row as usize]));
        }
        for (column, &(earlier, term)) in (terms.len()..).zip(&self.products) {
            (0..rows.len())
                .for_each(|row| matrix[(row, column)] = matrix[(row, earlier)] * matrix[(row, term)]);
        }
        matrix
    }
}

/// A table's terms in a form from which every split's follow: each term centred and scaled as on the
/// whole table, and then a mark for the filled cells of each term that has some.
///
/// A split's term is a multiple of the whole's, plus a multiple of its mark, plus a constant.
pub struct Frame {
    pub basis: Basis,
    /// The terms that have a mark, in the order of the marks.
    pub marked: Vec<usize>,
}

/// One of a split's columns, in those of a [`Frame`].
#[derive(Clone, Copy)]
pub struct Recipe {
    pub parts: [(usize, f64); 2],
    pub constant: f64,
}

impl Frame {
    pub fn new(whole: &Encoder, features: &[Feature]) -> Self {
        let marked = (0..whole.terms.len()).filter(|&term| whole.terms[term].has_gaps(features)).collect();
        Self { basis: Basis::plain(whole.clone().centred()), marked }
    }

    /// A frame of one split alone, whose columns are those of `basis`.
    pub fn of_basis(basis: Basis) -> Self {
        Self { basis, marked: Vec::new() }
    }

    pub fn columns(&self) -> usize {
        self.basis.columns() + self.marked.len()
    }

    /// The columns on `rows`, followed by `spare` columns of zeros.
    pub fn matrix(&self, features: &[Feature], rows: &[Row], spare: usize) -> Matrix {
        let mut matrix = self.basis.matrix(features, rows, self.marked.len() + spare);
        self.mark(&mut matrix, features, rows, spare);
        matrix
    }

    /// The same, with categories of many levels as codes.
    pub fn design(&self, features: &[Feature], rows: &[Row], spare: usize) -> Design<f64> {
        let mut design = Design::new(&self.basis, features, rows, self.marked.len() + spare);
        self.mark(&mut design.dense, features, rows, spare);
        design
    }

    /// Writes the marks before the last `spare` columns of `matrix`.
    fn mark(&self, matrix: &mut Matrix, features: &[Feature], rows: &[Row], spare: usize) {
        for (column, &term) in (matrix.ncols() - spare - self.marked.len()..).zip(&self.marked) {
            let cells = &features[self.basis.encoder.terms[term].feature].values;
            matrix
                .col_as_slice_mut(column)
                .iter_mut()
                .zip(rows)
                .for_each(|(mark, &row)| *mark = cells[row as usize].is_nan().into());
        }
    }

    /// The recipe of each term of `own`, which has the whole table's terms.
    pub fn recipes(&self, own: &Encoder) -> Vec<Recipe> {
        let whole = &self.basis.encoder.terms;
        let recipe = |term: usize| {
            let (own, whole) = (&own.terms[term], &whole[term]);
            let mark = self
                .marked
                .binary_search(&term)
                .map(|mark| (self.basis.columns() + mark, (own.fill - whole.fill) * own.factor));
            Recipe {
                parts: [(term, own.factor / whole.factor), mark.unwrap_or((term, 0.0))],
                constant: (whole.centre - own.centre) * own.factor,
            }
        };
        (0..whole.len()).map(recipe).collect()
    }
}

impl Recipe {
    /// The frame's `column` as it is.
    pub fn same(column: usize) -> Self {
        Self { parts: [(column, 1.0), (column, 0.0)], constant: 0.0 }
    }

    /// The sum of its parts, given the value of each of the frame's columns.
    #[inline]
    pub fn mix(&self, value: impl Fn(usize) -> f64) -> f64 {
        let [(own, stretch), (mark, shift)] = self.parts;
        if shift == 0.0 { stretch * value(own) } else { stretch * value(own) + shift * value(mark) }
    }
}
