//! Linear and quadratic discriminant analysis, with maximum-likelihood covariances as in scikit-learn.

use foldwise_core::{Feature, Predictions, Result, Row, Spec, Task, data_error, text};
use foldwise_numeric::matrix::{
    Cholesky, Matrix, Singular, View, add_product, mahalanobis, null_projector, product,
};
use serde::{Deserialize, Serialize};

use super::basis::{Basis, Frame};
use super::no_convergence;
use super::scatter::{self, Scatter, centre, fill_null_space};
use super::span::Span;
use super::weights::Weights;
use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, Truth, needs_classes};
use crate::preprocess::{Encoder, Preprocessing};
use crate::probabilities::from_margins;

/// LDA ignores directions in which the correlations within classes have less variance than this.
const LEAST_VARIANCE: f64 = 1e-8;

/// Correlations with a smaller pivot than this may hold such a direction.
const LEAST_PIVOT: f64 = 1e-5;

/// QDA refuses a class in which other columns explain all but this share of one.
const LEAST_OWN_SHARE: f64 = 1e-9;

#[derive(Clone)]
pub struct Lda {
    preprocessing: Preprocessing,
}

#[derive(Clone)]
pub struct Qda {
    /// The share of the identity matrix in each class's covariance.
    reg: f64,
    preprocessing: Preprocessing,
}

fn log_priors(counts: &[f64], training: &Training) -> Vec<f64> {
    counts.iter().enumerate().map(|(class, count)| (count * training.class_weight(class)).ln()).collect()
}

fn frame(training: &Training, preprocessing: Preprocessing) -> Frame {
    Frame::of_basis(Basis::plain(Encoder::fit(training, preprocessing).centred()))
}

fn cost(size: Size, matrices: f64) -> Cost {
    let split = size.rows * size.columns * (5e-9 + 1e-10 * size.columns.min(size.rows));
    let shared = matrices * (2e-6 + 1e-8 * size.columns.powi(2));
    Cost { split, leave_one_out: size.rows * if 2.0 * size.columns < size.rows { shared } else { split } }
}

impl Method for Lda {
    type Fitted = Weights;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        needs_classes(spec, task).map(|()| Self { preprocessing: Preprocessing::new(settings) })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn fit(&self, training: &Training) -> Result<Weights> {
        let frame = frame(training, self.preprocessing);
        if frame.columns() < training.rows.len() {
            return from_scatter(&Scatter::new(&frame, training, true), frame.basis, training);
        }
        from_rows(frame, training)
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        scatter::resample(self, job, self.preprocessing, true, |scatter, basis| {
            Some(from_scatter(scatter, basis, &job.whole))
        })
    }

    fn cost(&self, size: Size) -> Cost {
        cost(size, 1.0)
    }

    fn describe(&self) -> Description {
        Description::new(text!("linear discriminant analysis", "线性判别分析")).on(Some(self.preprocessing))
    }
}

/// The class means in units of each column's spread within classes.
struct Centres {
    counts: Vec<f64>,
    rows: f64,
    /// The reciprocal of each column's spread; 0 for a column that no class varies in.
    factors: Vec<f64>,
    means: Matrix,
}

impl Centres {
    fn new(counts: &[f64], means: &[Vec<f64>], squares: impl Iterator<Item = f64>) -> Result<Self> {
        let (rows, classes) =
            (counts.iter().sum::<f64>(), counts.iter().filter(|&&count| count > 0.0).count());
        if rows <= classes as f64 {
            return Err(data_error!(
                "LDA needs more training rows than classes",
                "线性判别分析要求训练行数多于类别数"
            ));
        }
        let factors: Vec<f64> =
            squares.map(|squares| if squares > 0.0 { (rows / squares).sqrt() } else { 0.0 }).collect();
        let means = Matrix::from_fn(factors.len(), counts.len(), |column, class| {
            means[class][column] * factors[column]
        });
        Ok(Self { counts: counts.to_vec(), rows, factors, means })
    }

    /// The means times the pseudo-inverse of the correlations with these axes and `variances`.
    fn through(&self, axes: View<'_>, variances: &[f64]) -> Matrix {
        let axes = axes.get(.., ..variances.partition_point(|&variance| variance > LEAST_VARIANCE));
        let along = product(axes.transpose(), self.means.as_ref());
        product(
            axes,
            Matrix::from_fn(along.nrows(), along.ncols(), |axis, class| {
                along[(axis, class)] / variances[axis]
            })
            .as_ref(),
        )
    }

    /// The model, given the means times the inverse of the correlations.
    fn model(&self, solved: &Matrix, basis: Basis, training: &Training) -> Weights {
        let (mut slopes, mut intercepts) = (Vec::new(), log_priors(&self.counts, training));
        for (class, intercept) in intercepts.iter_mut().enumerate() {
            let (solved, means) = (solved.col_as_slice(class), self.means.col_as_slice(class));
            slopes.extend(solved.iter().zip(&self.factors).map(|(slope, factor)| slope * factor));
            *intercept -= 0.5 * solved.iter().zip(means).map(|(slope, mean)| slope * mean).sum::<f64>();
        }
        Weights { basis, slopes, intercepts, of_classes: true }
    }
}

fn from_scatter(scatter: &Scatter, basis: Basis, training: &Training) -> Result<Weights> {
    let (products, columns) = (&scatter.products[0], basis.columns());
    let centres =
        Centres::new(&scatter.counts, &scatter.means, (0..columns).map(|column| products[(column, column)]))?;
    let factors = &centres.factors;
    let correlations =
        Matrix::from_fn(columns, columns, |a, b| products[(a, b)] * factors[a] * (factors[b] / centres.rows));
    let mut invertible = correlations.clone();
    fill_null_space(&mut invertible, &basis, |column| 1.0 / factors[column]);
    let mut solved = centres.means.clone();
    let cholesky = Cholesky::new(invertible.as_ref(), LEAST_PIVOT).or_else(|| {
        // With no part of the means along the null space, any variance there gives the least-norm solution.
        let null = null_projector(correlations.as_ref(), LEAST_VARIANCE)?;
        add_product(solved.as_mut(), -1.0, null.as_ref(), centres.means.as_ref());
        Cholesky::new((correlations + null).as_ref(), 0.0)
    });
    cholesky.ok_or_else(no_convergence)?.solve(solved.as_mut());
    Ok(centres.model(&solved, basis, training))
}

/// With more columns than rows, the rows are the smaller thing to decompose.
fn from_rows(frame: Frame, training: &Training) -> Result<Weights> {
    let members = training.target.by_class(training.rows);
    let mut deviations = Matrix::zeros(training.rows.len(), frame.columns());
    let (mut means, mut filled) = (Vec::new(), 0);
    for rows in &members {
        let mut part = frame.matrix(training.features, rows, 0);
        means.push(centre(&mut part));
        deviations.get_mut(filled..filled + rows.len(), ..).copy_from(&part);
        filled += rows.len();
    }
    let counts: Vec<f64> = members.iter().map(|rows| rows.len() as f64).collect();
    let squares =
        (0..frame.columns()).map(|column| deviations.col_as_slice(column).iter().map(|gap| gap * gap).sum());
    let centres = Centres::new(&counts, &means, squares)?;
    for (column, factor) in centres.factors.iter().enumerate() {
        deviations.col_as_slice_mut(column).iter_mut().for_each(|gap| *gap *= factor);
    }
    if let Some(span) = Span::new(deviations.as_ref(), &members.iter().map(Vec::len).collect::<Vec<_>>(), 0.0)
    {
        // The pseudo-inverse of DᵀD is Dᵀ (DDᵀ)⁻² D.
        let mut shares = product(deviations.as_ref(), centres.means.as_ref()) * centres.rows;
        (0..2).for_each(|_| span.products.solve(shares.as_mut()));
        return Ok(centres.model(&span.combine(&shares), frame.basis, training));
    }
    let singular = Singular::new(deviations.as_ref()).ok_or_else(no_convergence)?;
    let variances: Vec<f64> = singular.values.iter().map(|value| value * value / centres.rows).collect();
    Ok(centres.model(&centres.through(singular.right.as_ref(), &variances), frame.basis, training))
}

/// A Gaussian for each class.
#[derive(Serialize, Deserialize)]
pub struct Gaussians {
    basis: Basis,
    /// The log prior less half the log determinant; −∞ for a class that training lacked.
    constants: Vec<f64>,
    /// The mean and the covariance's Cholesky factor, column by column.
    shapes: Vec<Option<(Vec<f64>, Vec<f64>)>>,
}

impl Method for Qda {
    type Fitted = Gaussians;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        needs_classes(spec, task)?;
        let share = |value: &str| value.parse().ok().filter(|share| (0.0..=1.0).contains(share));
        let reg = spec.take("reg", text!("a number from 0 to 1", " 0 到 1 之间的数"), share)?.unwrap_or(0.0);
        Ok(Self { reg, preprocessing: Preprocessing::new(settings) })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![("reg", "0/0.01/0.1/0.3/0.7".into())]
    }

    fn fit(&self, training: &Training) -> Result<Gaussians> {
        let frame = frame(training, self.preprocessing);
        self.gaussians(&Scatter::new(&frame, training, false), frame.basis, training)
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        scatter::resample(self, job, self.preprocessing, false, |scatter, basis| {
            Some(self.gaussians(scatter, basis, &job.whole))
        })
    }

    fn cost(&self, size: Size) -> Cost {
        cost(size, size.classes)
    }

    fn describe(&self) -> Description {
        Description::new(text!("quadratic discriminant analysis", "二次判别分析"))
            .with_value("reg", self.reg)
            .on(Some(self.preprocessing))
    }
}

impl Qda {
    fn gaussians(&self, scatter: &Scatter, basis: Basis, training: &Training) -> Result<Gaussians> {
        let (columns, mut constants) = (basis.columns(), log_priors(&scatter.counts, training));
        let mut shapes = vec![None; constants.len()];
        for (class, &count) in scatter.counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let (share, mut covariance) = ((1.0 - self.reg) / count, scatter.products[class].clone());
            for (column, term) in basis.encoder.terms.iter().enumerate() {
                covariance.col_as_slice_mut(column).iter_mut().for_each(|sum| *sum *= share);
                // A column that is constant in all the training rows says the same of every class.
                covariance[(column, column)] += if term.variance > 0.0 { self.reg } else { 1.0 };
            }
            let cholesky = Cholesky::new(covariance.as_ref(), LEAST_OWN_SHARE)
                .ok_or_else(|| singular(training.target, class))?;
            constants[class] -=
                (0..columns).map(|column| cholesky.lower()[(column, column)].ln()).sum::<f64>();
            shapes[class] = Some((scatter.means[class].clone(), cholesky.into_columns()));
        }
        Ok(Gaussians { basis, constants, shapes })
    }
}

fn singular(target: Truth, class: usize) -> foldwise_core::Error {
    let name = if let Truth::Classes { names, .. } = target { &names[class] } else { "" };
    data_error!(
        "the covariance of class \"{name}\" is singular: it has too few rows, or columns that are constant or collinear, as a category's indicators are; use qda:reg=0.1",
        "类别“{name}”的协方差矩阵奇异：样本太少，或存在常数列、共线的列（类别特征的独热编码即是如此）；请改用 qda:reg=0.1"
    )
}

impl Fitted for Gaussians {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        Ok(from_margins(rows, self.constants.len(), |rows, margins| {
            let mut cells = self.basis.matrix(features, rows, 0);
            for (column, term) in self.basis.encoder.terms.iter().enumerate() {
                if term.variance == 0.0 {
                    cells.col_as_slice_mut(column).fill(0.0);
                }
            }
            for ((margins, shape), &constant) in margins.iter_mut().zip(&self.shapes).zip(&self.constants) {
                if let Some((mean, lower)) = shape {
                    mahalanobis(&cells, mean, lower, margins);
                }
                margins.iter_mut().for_each(|margin| *margin = constant - 0.5 * *margin);
            }
        }))
    }
}
