//! Logistic regression with a ridge penalty, multinomial for more than two classes.
//!
//! The loss is strictly convex, so where the search starts cannot change where it ends. Splits start
//! from the whole table's solution and Hessian, and many take their steps together in one matrix
//! product. They work in the whole table's columns, where a split's own scaling is only a different
//! penalty on each weight, and its own fills a weight on the marks of filled cells. Early steps are taken
//! in single precision, and only a precise gradient can end a search.

mod descent;
mod expansion;
mod hessian;
mod loss;
mod minimum;
mod pass;
mod start;
mod wide;

use foldwise_core::{Predictions, Result, Row, Spec, Task, Text, text};

use super::basis::{Basis, Frame, describe_degree, parse_degree};
use super::weights::Weights;
use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, by_family, needs_classes};
use crate::preprocess::{Encoder, Encoders, Preprocessing};
use loss::{Loss, Problem};
use minimum::{TOLERANCE, minimise, minimise_from};
use start::Start;

/// How many splits share one product: of many, and of a few, which must also be shared among threads.
const BATCH: (usize, usize) = (48, 5);

#[derive(Clone)]
pub struct Logistic {
    c: f64,
    degree: usize,
    preprocessing: Preprocessing,
}

impl Method for Logistic {
    type Fitted = Weights;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        needs_classes(spec, task)?;
        let c = spec.positive("c")?.unwrap_or(1.0);
        Ok(Self { c, degree: parse_degree(spec)?, preprocessing: Preprocessing::new(settings) })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![("c", "0.001/0.01/0.1/1/10/100".into())]
    }

    fn fit(&self, training: &Training) -> Result<Weights> {
        let frame = self.frame(training)?;
        if wide::suits(training, frame.columns())
            && let Some(model) = wide::fit(&frame, training, self.c)?
        {
            return Ok(model);
        }
        let loss = Loss::new(&frame, training, self.c);
        let problem = Problem::whole(&frame);
        let weights = minimise(&loss, &problem, TOLERANCE, training.watch)?;
        Ok(loss.model(&weights, &problem, frame.basis))
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        if self.degree > 1
            || !job.plan.trains_on_the_rest()
            || wide::suits(&job.whole, job.whole.features.len())
        {
            return job.each_split(|split| job.refit(self, split));
        }
        let encoders = Encoders::new(job, self.preprocessing);
        let frame = Frame::new(&encoders.whole, job.whole.features);
        let loss = Loss::new(&frame, &job.whole, self.c);
        let Ok(start) = Start::new(&loss, Problem::whole(&frame), job.plan, job.whole.watch) else {
            return job.each_split(|split| job.refit(self, split));
        };
        let size = if job.plan.len() > 5 * BATCH.0 { BATCH.0 } else { BATCH.1 };
        job.each_batch(
            size,
            |split| job.refit(self, split),
            |splits| {
                let prepared: Vec<_> =
                    splits.iter().map(|&split| loss.problem_of(job, &encoders, &frame, split)).collect();
                let problems: Vec<&Problem> = prepared.iter().flatten().map(|(problem, _)| problem).collect();
                let mut solved = start.minimise(&problems, job.whole.watch)?.into_iter();
                let predict = |prepared: Option<(Problem, Encoder)>| {
                    let ((problem, encoder), weights) = (prepared?, solved.next()??);
                    let model = loss.model(&weights, &problem, Basis::plain(encoder));
                    Some(model.predict(job.whole.features, &problem.held_out))
                };
                prepared.into_iter().map(predict).map(Option::transpose).collect()
            },
        )
    }

    /// Each minimum starts the search under the next weaker penalty.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        let path = |family: &[&Self]| {
            let frame = family[0].frame(training)?;
            let (problem, mut last) = (Problem::whole(&frame), None);
            let mut fit = |method: &Self| {
                if wide::suits(training, frame.columns()) {
                    return method.fit(training);
                }
                let loss = Loss::new(&frame, training, method.c);
                let weights = match last.take().filter(|(c, _)| *c < method.c) {
                    Some((_, start)) => minimise_from(start, (&loss, &problem), TOLERANCE, training.watch),
                    None => minimise(&loss, &problem, TOLERANCE, training.watch),
                }?;
                Ok(loss.model(&last.insert((method.c, weights)).1, &problem, frame.basis.clone()))
            };
            Ok(family.iter().map(|method| fit(method)?.predict(training.features, test)).collect())
        };
        by_family(candidates, |a, b| a.degree == b.degree, path)
    }

    fn cost(&self, size: Size) -> Cost {
        let columns = size.columns.powi(self.degree as i32).min(5000.0);
        let pass = size.rows * (size.classes - 1.0) * (2e-9 + 1.5e-10 * columns);
        Cost {
            split: 40.0 * pass,
            leave_one_out: size.rows * pass * if self.degree == 1 { 6.0 } else { 100.0 },
        }
    }

    fn describe(&self) -> Description {
        Description::new(text!("L2-penalised logistic regression", "L2 正则化逻辑回归"))
            .with("c", Text::verbatim(format!("C = {}", self.c)))
            .with("degree", describe_degree(self.degree))
            .on(Some(self.preprocessing))
    }
}

impl Logistic {
    fn frame(&self, training: &Training) -> Result<Frame> {
        let encoder = Encoder::fit(training, self.preprocessing);
        Basis::new(if self.degree == 1 { encoder.centred() } else { encoder }, self.degree)
            .map(Frame::of_basis)
    }
}
