//! Quadratic discriminant analysis: a covariance for each class.

use foldwise_core::{Feature, Predictions, Result, Row, Spec, Task, data_error, text};
use foldwise_numeric::matrix::{Cholesky, mahalanobis};
use serde::{Deserialize, Serialize};

use super::left_out::LeftOut;
use super::{cost, frame, log_priors};
use crate::Settings;
use crate::description::Description;
use crate::linear::basis::Basis;
use crate::linear::scatter::{Scatter, by_subtraction, resample};
use crate::method::{Cost, Fitted, Job, Method, Size, Training, Truth, needs_classes};
use crate::preprocess::Preprocessing;
use crate::probabilities::from_margins;

/// QDA refuses a class in which other columns explain all but this share of one.
const LEAST_OWN_SHARE: f64 = 1e-9;

#[derive(Clone)]
pub struct Qda {
    /// The share of the identity matrix in each class's covariance.
    reg: f64,
    preprocessing: Preprocessing,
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
        let fit = |scatter: &Scatter, basis| Some(self.gaussians(scatter, basis, &job.whole));
        let alone = by_subtraction(self, job, self.preprocessing, false, fit);
        let left_out = (self.reg == 0.0)
            .then(|| LeftOut::new(job, self.preprocessing, false, LEAST_OWN_SHARE))
            .flatten();
        resample(job, left_out.map(|left_out| move |rows: &[Row]| left_out.predict(job, rows)), alone)
    }

    fn cost(&self, size: Size) -> Cost {
        cost(size, size.classes, self.reg == 0.0)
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
            let cholesky =
                Cholesky::new(covariance, LEAST_OWN_SHARE).ok_or_else(|| singular(training.target, class))?;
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
