//! Linear discriminant analysis: one covariance for all classes.

use foldwise_core::{Predictions, Result, Row, Spec, Task, data_error, text};
use foldwise_numeric::matrix::{Cholesky, Matrix, Singular, View, add_product, null_projector, product};

use super::left_out::LeftOut;
use super::{cost, frame, log_priors};
use crate::Settings;
use crate::description::Description;
use crate::linear::basis::{Basis, Frame};
use crate::linear::no_convergence;
use crate::linear::scatter::{Scatter, by_subtraction, centre, fill_null_space, resample};
use crate::linear::span::Span;
use crate::linear::weights::Weights;
use crate::method::{Cost, Job, Method, Size, Training, needs_classes};
use crate::preprocess::Preprocessing;

/// LDA ignores directions in which the correlations within classes have less variance than this.
pub const LEAST_VARIANCE: f64 = 1e-8;

/// Correlations with a smaller pivot than this may hold such a direction.
const LEAST_PIVOT: f64 = 1e-5;

#[derive(Clone)]
pub struct Lda {
    preprocessing: Preprocessing,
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
        let fit = |scatter: &Scatter, basis| Some(from_scatter(scatter, basis, &job.whole));
        let alone = by_subtraction(self, job, self.preprocessing, true, fit);
        let left_out = LeftOut::new(job, self.preprocessing, true, LEAST_PIVOT);
        resample(job, left_out.map(|left_out| move |rows: &[Row]| left_out.predict(job, rows)), alone)
    }

    fn cost(&self, size: Size) -> Cost {
        cost(size, 1.0, true)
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
    let correlations = || {
        Matrix::from_fn(columns, columns, |a, b| products[(a, b)] * factors[a] * (factors[b] / centres.rows))
    };
    let mut invertible = correlations();
    fill_null_space(&mut invertible, &basis, |column| 1.0 / factors[column]);
    let mut solved = centres.means.clone();
    let cholesky = Cholesky::new(invertible, LEAST_PIVOT).or_else(|| {
        let correlations = correlations();
        // With no part of the means along the null space, any variance there gives the least-norm solution.
        let null = null_projector(correlations.as_ref(), LEAST_VARIANCE)?;
        add_product(solved.as_mut(), -1.0, null.as_ref(), centres.means.as_ref());
        Cholesky::new(correlations + null, 0.0)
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
