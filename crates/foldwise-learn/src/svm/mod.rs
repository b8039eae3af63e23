//! Support vector machines: classes one against one as in LIBSVM, and ε-insensitive regression.
//!
//! Splits that hold out few rows start from the whole table's solution (`warm`). Larger ones are
//! solved from nothing with shared preprocessing: their kernel differs too much for a warm start to
//! save its rows, which are most of the cost.

mod cache;
mod decision;
mod fitted;
mod geometry;
mod interior;
mod machine;
mod monomials;
mod nearby;
mod newton;
mod perturbation;
mod poll;
mod solver;
mod state;
mod warm;

use foldwise_core::{Predictions, Result, Row, Spec, Task, Text, text};
use foldwise_numeric::kernel::Kernel;
use foldwise_numeric::sparse::usual_value;
use rayon::prelude::*;

use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, along_path, by_family};
use crate::preprocess::{Encoder, Encoders, Preprocessing, Summary};
use fitted::SupportVectors;
use machine::{Machine, pairs, points_by_class};

/// The largest violation of the optimality conditions that the solver leaves, as in LIBSVM.
const TOLERANCE: f64 = 1e-3;

/// A decision value this near zero could have either sign within the tolerance.
const CLOSE_CALL: f64 = 4.0 * TOLERANCE;

#[derive(Clone, Copy, PartialEq)]
pub struct Svm {
    shape: Shape,
    c: f64,
    gamma: Gamma,
    /// The half-width of the tube in a regression; `None` for classes.
    epsilon: Option<f64>,
    preprocessing: Preprocessing,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
enum Shape {
    Rbf,
    Linear,
    Polynomial { degree: u32, offset: f64 },
}

#[derive(Clone, Copy, PartialEq)]
enum Gamma {
    /// 1 / (columns × the variance of all cells).
    Scale,
    /// 1 / columns.
    Auto,
    Value(f64),
}

impl Shape {
    fn kernel(self) -> Kernel {
        match self {
            Self::Rbf => Kernel::Rbf,
            Self::Linear => Kernel::LINEAR,
            Self::Polynomial { degree, offset } => Kernel::Polynomial { degree, offset: offset as f32 },
        }
    }
}

impl Method for Svm {
    type Fitted = SupportVectors;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        let number = |value: &str| value.parse().ok().filter(|number: &f64| number.is_finite());
        let cubic = Shape::Polynomial { degree: 3, offset: 0.0 };
        let mut shape = spec
            .choice("kernel", &[("rbf", Shape::Rbf), ("linear", Shape::Linear), ("poly", cubic)])?
            .unwrap_or(Shape::Rbf);
        if let Shape::Polynomial { degree, offset } = &mut shape {
            let degrees = text!("a whole number from 1 to 10", " 1 到 10 的整数");
            *degree = spec
                .take("degree", degrees, |value| value.parse().ok().filter(|d| (1..=10).contains(d)))?
                .unwrap_or(3);
            *offset = spec.take("coef0", text!("a number", "一个数"), number)?.unwrap_or(0.0);
        }
        let read_gamma = |value: &str| match value {
            "scale" => Some(Gamma::Scale),
            "auto" => Some(Gamma::Auto),
            _ => number(value).filter(|gamma| *gamma > 0.0).map(Gamma::Value),
        };
        let gamma = match shape {
            Shape::Linear => Some(Gamma::Value(1.0)),
            _ => spec.take(
                "gamma",
                text!("scale, auto or a number above 0", " scale、auto 或大于 0 的数"),
                read_gamma,
            )?,
        };
        let epsilon = task.classes().is_none().then(|| spec.non_negative("epsilon")).transpose()?;
        Ok(Self {
            shape,
            c: spec.positive("c")?.unwrap_or(1.0),
            gamma: gamma.unwrap_or(Gamma::Scale),
            epsilon: epsilon.map(|epsilon| epsilon.unwrap_or(0.1)),
            preprocessing: Preprocessing::new(settings),
        })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        match self.shape {
            Shape::Rbf => vec![("c", "0.1/1/10/100".into()), ("gamma", "scale/0.001/0.01/0.1/1".into())],
            _ => vec![("c", "0.01/0.1/1/10".into())],
        }
    }

    fn fit(&self, training: &Training) -> Result<SupportVectors> {
        self.fit_encoded(training, Encoder::fit(training, self.preprocessing))
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        let encoders = Encoders::new(job, self.preprocessing);
        if warm::suits(job) {
            return warm::resample(self, job, &encoders);
        }
        job.each_split(|index| {
            let (split, watch) = (job.plan.split(index), job.whole.watch.part(0.0));
            let Some(encoder) = encoders.of_split(index, &split.test) else { return job.refit(self, index) };
            let fitted =
                self.fit_encoded(&Training { rows: &split.train, watch: &watch, ..job.whole }, encoder)?;
            fitted.predict(job.whole.features, &split.test)
        })
    }

    /// One kernel serves every `c`, and each solution starts the next.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        let encoder = Encoder::fit(training, candidates[0].preprocessing);
        by_family(
            candidates,
            |a, b| *a == Self { c: a.c, ..*b },
            |family| {
                along_path(family.iter().map(|svm| svm.c).collect(), |costs| {
                    let fitted = family[0].fit_path(training, encoder.clone(), costs)?;
                    fitted.iter().map(|fitted| fitted.predict(training.features, test)).collect()
                })
            },
        )
    }

    fn cost(&self, size: Size) -> Cost {
        // Large problems outgrow the cache of kernel rows, and compute them more than once.
        let split = size.rows * size.rows * (1e-9 + 4e-11 * size.columns) * (1.0 + size.rows / 1e5);
        // A rare class has few support vectors, and needs about as many of the other.
        let split = split * (0.03 + 4.0 * size.minority).min(1.0);
        // With many columns, most rows are near the margin, and a warm start saves few kernels. A polynomial
        // kernel has no first-order correction, so it saves few too.
        let least = if matches!(self.shape, Shape::Polynomial { .. }) { 0.3 } else { 1.0 / 30.0 };
        // A large `c` takes more steps, and leaves more multipliers free to move.
        let hardness = self.c.clamp(1.0, 1e3).powf(0.25);
        let (split, warm) =
            (split * hardness, ((size.columns / 400.0).powi(2).max(least) * hardness).min(0.7));
        let for_pairs = size.classes.powi(2) * (5e-6 + 1.5e-9 * size.rows);
        Cost {
            split: split + for_pairs,
            leave_one_out: split * size.rows * warm + 3e-6 * size.rows * size.classes.powi(2),
        }
    }

    fn describe(&self) -> Description {
        let description = match self.epsilon {
            Some(epsilon) => Description::new(text!("support vector regression", "支持向量回归"))
                .with_value("epsilon", epsilon),
            None => Description::new(text!("a support vector machine", "支持向量机")),
        };
        let gamma = match self.gamma {
            Gamma::Scale => "scale".to_owned(),
            Gamma::Auto => "auto".to_owned(),
            Gamma::Value(gamma) => gamma.to_string(),
        };
        let description = match self.shape {
            Shape::Rbf => {
                description.with("kernel", text!("RBF kernel", "RBF 核")).with_value("gamma", gamma)
            }
            Shape::Linear => description.with("kernel", text!("linear kernel", "线性核")),
            Shape::Polynomial { degree, offset } => description
                .with("kernel", text!("polynomial kernel", "多项式核"))
                .with_value("degree", degree)
                .with_value("gamma", gamma)
                .with_value("coef0", offset),
        };
        description.with("c", Text::verbatim(format!("C = {}", self.c))).on(Some(self.preprocessing))
    }
}

impl Svm {
    fn fit_encoded(&self, training: &Training, encoder: Encoder) -> Result<SupportVectors> {
        Ok(self.fit_path(training, encoder, &[self.c])?.swap_remove(0))
    }

    /// One model for each of the ascending `costs`.
    fn fit_path(&self, training: &Training, encoder: Encoder, costs: &[f64]) -> Result<Vec<SupportVectors>> {
        let (space, members) =
            (self.sparse_space(encoder, training), training.target.by_class(training.rows));
        let (pairs, points) =
            (pairs(training.target, &members), points_by_class(&space, training.features, &members));
        let solve = |&pair| {
            let solutions =
                Machine::new(self, training, &members, &points, pair).solve_path(costs, training.watch)?;
            training.watch.advance(1.0 / pairs.len() as f64).map(|()| solutions)
        };
        let solved: Vec<_> = pairs.par_iter().map(solve).collect::<Result<_>>()?;
        let model = |step: usize| {
            let solutions: Vec<_> =
                pairs.iter().zip(&solved).map(|(&pair, path)| (pair, &path[step])).collect();
            SupportVectors::new(self.shape, &space, training, &members, &points, &solutions)
        };
        Ok((0..costs.len()).map(model).collect())
    }

    /// `encoder` with gamma folded into its scales, and centred where the kernel allows it, which
    /// saves digits in single precision.
    fn space(&self, mut encoder: Encoder) -> Encoder {
        let used = || encoder.terms.iter().filter(|term| term.factor > 0.0);
        let columns = used().count() as f64;
        let means = || used().map(|term| (term.mean - term.centre) * term.factor);
        let mean = means().sum::<f64>() / columns;
        let squares: f64 =
            used().zip(means()).map(|(term, own)| term.scaled_variance() + (own - mean).powi(2)).sum();
        let gamma = match self.gamma {
            Gamma::Scale if squares > 0.0 => 1.0 / squares,
            Gamma::Scale => 1.0,
            Gamma::Auto => 1.0 / columns.max(1.0),
            Gamma::Value(gamma) => gamma,
        };
        encoder.terms.iter_mut().for_each(|term| term.factor *= gamma.sqrt());
        if matches!(self.shape, Shape::Polynomial { .. }) { encoder } else { encoder.centred() }
    }

    /// As [`Self::space`], with a value that many training rows share at zero, where the RBF kernel skips it.
    fn sparse_space(&self, encoder: Encoder, training: &Training) -> Encoder {
        let (mut space, rows) = (self.space(encoder), training.rows);
        for term in space.terms.iter_mut().filter(|_| self.shape == Shape::Rbf) {
            let cells = &training.features[term.feature].values;
            let usual = usual_value(rows.len(), |place| term.unscaled(cells[rows[place] as usize]));
            // A centre far from the other rows would cost them their digits.
            let is_near = |&(value, _): &(f64, f64)| ((value - term.mean) * term.factor).abs() <= 1.0;
            term.centre = usual.filter(is_near).map_or(term.centre, |(value, _)| value);
        }
        space
    }

    /// The solver's tolerance, given the summary of a regression's target. It is tighter for a target
    /// of small spread, and for unbounded kernels, whose far rows magnify what the solver leaves.
    fn tolerance(&self, target: Option<Summary>) -> f64 {
        let spread = target.map(|summary| summary.variance().sqrt()).filter(|spread| *spread > 0.0);
        // Gradients are compared in single precision, with the tube's width added.
        let least = 1e-4 * self.epsilon.unwrap_or(0.0);
        TOLERANCE
            * spread.map_or(1.0, |spread| spread.max(least).min(1.0))
            * if self.shape == Shape::Rbf { 1.0 } else { 0.1 }
    }
}

#[cfg(test)]
mod tests {
    use foldwise_core::{Feature, Target, Watch};

    use super::*;
    use crate::Scale;
    use crate::method::Truth;

    #[test]
    fn a_usual_value_is_the_centre_unless_it_is_far_from_the_other_rows() {
        let cell = |usual: f64, row: i32| if row % 3 == 0 { usual } else { f64::from(row) / 24.0 };
        let feature = |usual| Feature::numeric("x", (0..24).map(|row| cell(usual, row)).collect());
        let task = Task::new(vec![feature(0.0), feature(-99_999.0)], Target::Numbers(vec![0.0; 24]));
        let settings = Settings { scale: Scale::None, ..Settings::default() };
        let svm = Svm::parse(&mut "svm:gamma=0.5".parse().unwrap(), &task, &settings).unwrap();
        let (rows, watch): (Vec<Row>, _) = ((0..24).collect(), &Watch::default());
        let training = Training {
            features: &task.features,
            target: Truth::of(&task).unwrap(),
            rows: &rows,
            class_weights: None,
            watch,
        };
        let terms = svm.sparse_space(Encoder::fit(&training, svm.preprocessing), &training).terms;
        assert_eq!([terms[0].centre, terms[1].centre], [0.0, terms[1].mean]);
    }
}
