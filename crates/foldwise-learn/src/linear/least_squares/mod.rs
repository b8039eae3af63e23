//! Least squares and ridge regression.
//!
//! Well-conditioned products of the columns, or of a wide table's rows, are solved by Cholesky, and anything
//! else by the singular values of the rows themselves. Collinear or wide data gets the least-norm solution.

mod left_out;

use std::cell::OnceCell;

use foldwise_core::{Predictions, Result, Row, Spec, Task, text, usage_error};
use foldwise_numeric::matrix::{Cholesky, Matrix, Singular, product};

use super::basis::{Basis, Frame, describe_degree, parse_degree};
use super::scatter::{Scatter, by_subtraction, centre, fill_null_space, resample, with_target};
use super::span::{LEAST_PIVOT, Span};
use super::weights::Weights;
use super::{left_out_cost, no_convergence};
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, by_family};
use crate::preprocess::{Encoder, Preprocessing, unseating};
use crate::{Scale, Settings};
use left_out::LeftOut;

/// Singular values below this share of the largest are zero but for rounding.
const NEGLIGIBLE: f64 = 1e-12;

/// A row whose leverage is nearer to 1 than this is refitted.
const LEAST_SLACK: f64 = 1e-4;

#[derive(Clone)]
pub struct LeastSquares<const PENALISED: bool> {
    alpha: f64,
    degree: usize,
    preprocessing: Preprocessing,
}

pub type Linear = LeastSquares<false>;
pub type Ridge = LeastSquares<true>;

impl<const PENALISED: bool> Method for LeastSquares<PENALISED> {
    type Fitted = Weights;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        if task.classes().is_some() {
            let name = &spec.name;
            return Err(usage_error!(
                "{name} predicts numbers, but the target has classes; use logistic, or --task regression",
                "{name} 只能预测数值，而目标是类别；请改用 logistic，或使用 --task regression"
            ));
        }
        let alpha = if PENALISED { spec.non_negative("alpha")?.unwrap_or(1.0) } else { 0.0 };
        Ok(Self { alpha, degree: parse_degree(spec)?, preprocessing: Preprocessing::new(settings) })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![if PENALISED { ("alpha", "0.01/0.1/1/10/100/1000".into()) } else { ("degree", "1/2".into()) }]
    }

    fn fit(&self, training: &Training) -> Result<Weights> {
        let frame = self.frame(training)?;
        let solved = match frame.columns() < training.rows.len() {
            true => self.solve(&Scatter::new(&frame, training, true), frame.basis.clone()),
            false => self.solve_wide(&frame, training),
        };
        solved.map_or_else(|| Ok(Factored::new(frame, training)?.solve(self.alpha)), Ok)
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        if self.alpha == 0.0 && job.plan.is_leave_one_out() {
            // At any other scale, a column of tiny numbers would pass for rounding.
            let preprocessing = Preprocessing { scale: Scale::Standard, ..self.preprocessing };
            let frame = Self { preprocessing, ..*self }.frame(&job.whole)?;
            if !frame.basis.encoder.has_gaps(job.whole.features) {
                return self.by_leverage(job, &Factored::new(frame, &job.whole)?);
            }
        }
        if self.degree > 1 {
            return job.each_split(|split| job.refit(self, split));
        }
        let alone = by_subtraction(self, job, self.preprocessing, true, |scatter, basis| {
            self.solve(scatter, basis).map(Ok)
        });
        let left_out = LeftOut::new(job, self.preprocessing, self.alpha);
        resample(job, left_out.map(|left_out| move |rows: &[Row]| left_out.predict(job, rows)), alone)
    }

    /// The products of the columns, or else one factorisation of the rows, serve every `alpha`.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        by_family(
            candidates,
            |a, b| a.degree == b.degree,
            |family| {
                let (frame, factored) = (family[0].frame(training)?, OnceCell::new());
                let scatter =
                    (frame.columns() < training.rows.len()).then(|| Scatter::new(&frame, training, true));
                let fit = |method: &Self| {
                    let solved =
                        scatter.as_ref().and_then(|scatter| method.solve(scatter, frame.basis.clone()));
                    let factor = || Factored::new(method.frame(training)?, training);
                    solved.map_or_else(
                        || {
                            factored
                                .get_or_init(factor)
                                .as_ref()
                                .map(|own| own.solve(method.alpha))
                                .map_err(Clone::clone)
                        },
                        Ok,
                    )
                };
                Ok(family.iter().map(|method| fit(method)?.predict(training.features, test)).collect())
            },
        )
    }

    fn cost(&self, size: Size) -> Cost {
        let columns = (1..=self.degree)
            .fold(1.0, |count, degree| count * (size.columns + degree as f64) / degree as f64);
        let split = size.rows * columns * (5e-9 + 1e-10 * columns.min(size.rows));
        let is_shared = self.degree == 1 || self.alpha == 0.0;
        let row = if is_shared { left_out_cost(Size { columns, ..size }, true, split) } else { split };
        Cost { split, leave_one_out: size.rows * row }
    }

    fn describe(&self) -> Description {
        let description = match PENALISED {
            true => Description::new(text!("ridge regression", "岭回归")).with_value("alpha", self.alpha),
            false => Description::new(text!("least squares", "最小二乘线性回归")),
        };
        description.with("degree", describe_degree(self.degree)).on(Some(self.preprocessing))
    }
}

impl<const PENALISED: bool> LeastSquares<PENALISED> {
    fn frame(&self, training: &Training) -> Result<Frame> {
        let mut encoder = Encoder::fit(training, self.preprocessing);
        if self.degree > 1 && self.alpha == 0.0 {
            // Without a penalty the scale changes nothing, and powers of raw values lose their digits.
            encoder = encoder.standardised();
        }
        Ok(Frame::of_basis(Basis::new(
            if self.degree == 1 { encoder.centred() } else { encoder },
            self.degree,
        )?))
    }

    fn solve(&self, scatter: &Scatter, basis: Basis) -> Option<Weights> {
        let (columns, all) = (basis.columns(), &scatter.products[0]);
        let mut products = all.get(..columns, ..columns).to_owned();
        if self.degree == 1 {
            fill_null_space(&mut products, &basis, |_| 1.0);
        }
        (0..columns).for_each(|column| products[(column, column)] += self.alpha);
        let mut slopes = all.get(..columns, columns..).to_owned();
        Cholesky::new(products, LEAST_PIVOT)?.solve(slopes.as_mut());
        Some(through_the_means(basis, &slopes, &scatter.means[0]))
    }

    fn solve_wide(&self, frame: &Frame, training: &Training) -> Option<Weights> {
        let mut matrix = with_target(frame, training, training.rows);
        let means = centre(&mut matrix);
        let (rows, target) = matrix.split_at_col(frame.columns());
        let (span, mut shares) = (Span::new(rows, &[rows.nrows()], self.alpha)?, target.to_owned());
        span.products.solve(shares.as_mut());
        Some(through_the_means(frame.basis.clone(), &span.combine(&shares), &means))
    }

    /// Without a penalty, the residual of a left-out row is its own divided by 1 − its leverage.
    /// Refitting the scaler changes nothing, because it leaves the span of the columns as it is.
    fn by_leverage(&self, job: &Job, factored: &Factored) -> Result<Predictions> {
        let (left, rank) = (&factored.singular.left, factored.rank());
        let unseats = unseating(job.whole.features, job.whole.rows);
        job.each_split(|row| {
            let leverage =
                1.0 / left.nrows() as f64 + (0..rank).map(|axis| left[(row, axis)].powi(2)).sum::<f64>();
            if 1.0 - leverage < LEAST_SLACK || unseats[row] {
                return job.refit(self, row);
            }
            let fitted: f64 = (0..rank).map(|axis| left[(row, axis)] * factored.projections[(axis, 0)]).sum();
            let truth = job.whole.target.value(row as Row);
            let residual = truth - factored.means[factored.basis.columns()] - fitted;
            Ok(Predictions::numbers(vec![truth - residual / (1.0 - leverage)]))
        })
    }
}

/// The model with these `slopes` that predicts the last of `means` from the others.
fn through_the_means(basis: Basis, slopes: &Matrix, means: &[f64]) -> Weights {
    let slopes = slopes.col_as_slice(0).to_vec();
    let intercept =
        means[slopes.len()] - slopes.iter().zip(means).map(|(slope, mean)| slope * mean).sum::<f64>();
    Weights { basis, slopes, intercepts: vec![intercept], of_classes: false }
}

/// The singular value decomposition of the centred training rows.
struct Factored {
    basis: Basis,
    means: Vec<f64>,
    singular: Singular,
    /// The target along each left singular vector.
    projections: Matrix,
}

impl Factored {
    fn new(frame: Frame, training: &Training) -> Result<Self> {
        let mut matrix = with_target(&frame, training, training.rows);
        let means = centre(&mut matrix);
        let (columns, target) = matrix.split_at_col(frame.columns());
        let singular = Singular::new(columns).ok_or_else(no_convergence)?;
        Ok(Self {
            projections: product(singular.left.transpose(), target),
            basis: frame.basis,
            means,
            singular,
        })
    }

    fn rank(&self) -> usize {
        let values = &self.singular.values;
        values.partition_point(|value| *value > NEGLIGIBLE * values[0])
    }

    fn solve(&self, alpha: f64) -> Weights {
        let (values, rank) = (&self.singular.values, self.rank());
        let shrunk = Matrix::from_fn(rank, 1, |axis, _| {
            self.projections[(axis, 0)] / (values[axis] + alpha / values[axis])
        });
        through_the_means(
            self.basis.clone(),
            &product(self.singular.right.get(.., ..rank), shrunk.as_ref()),
            &self.means,
        )
    }
}
