//! The reference line: the majority class, or the training rows' mean.
//!
//! The classes are counted over the whole table. With equal classes, the majority of the training
//! rows under leave-one-out is always the wrong class, and anything would beat a score of zero.

use foldwise_core::predictions::first_highest;
use foldwise_core::{Feature, Predictions, Result, Row, ScoreKind, Spec, Task, text};
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, Truth};
use crate::preprocess::Summary;

#[derive(Clone)]
pub struct Baseline {
    regression: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Constant {
    Shares(Vec<f64>),
    Mean(f64),
}

impl Method for Baseline {
    type Fitted = Constant;
    const USES_FEATURES: bool = false;

    fn parse(_: &mut Spec, task: &Task, _: &Settings) -> Result<Self> {
        Ok(Self { regression: task.classes().is_none() })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn fit(&self, training: &Training) -> Result<Constant> {
        Ok(match training.target {
            Truth::Classes { labels, names } => {
                let mut counts = vec![0.0; names.len()];
                labels.iter().for_each(|&label| counts[label as usize] += 1.0);
                Constant::Shares(counts.into_iter().map(|count| count / labels.len() as f64).collect())
            }
            Truth::Numbers(numbers) => Constant::Mean(Summary::of(numbers, training.rows).mean),
        })
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        let Truth::Numbers(numbers) = job.whole.target else {
            let tested = job.splits().iter().map(|&split| job.plan.sizes(split).test).sum();
            job.whole.watch.advance(1.0)?;
            return Ok(self.fit(&job.whole)?.repeated(tested));
        };
        let whole = Summary::of(numbers, job.whole.rows);
        job.each_split(|split| {
            let mean = whole.of_split(numbers, job.plan, split).mean;
            Constant::Mean(mean).predict(&[], &job.plan.test_rows(split))
        })
    }

    fn cost(&self, size: Size) -> Cost {
        Cost { split: 2e-9 * size.rows, leave_one_out: 1e-7 * size.rows }
    }

    fn describe(&self) -> Description {
        Description::new(match self.regression {
            true => text!("a baseline that predicts the training rows' mean", "以训练集均值作为预测值的基线"),
            false => text!("a baseline that always predicts the majority class", "始终预测多数类的基线"),
        })
    }
}

impl Constant {
    fn repeated(&self, rows: usize) -> Predictions {
        match self {
            Self::Shares(shares) => Predictions {
                values: vec![first_highest(shares) as f64; rows],
                scores: shares.repeat(rows),
                score_kind: ScoreKind::Probability,
                ..Predictions::default()
            },
            Self::Mean(mean) => Predictions::numbers(vec![*mean; rows]),
        }
    }
}

impl Fitted for Constant {
    fn predict(&self, _: &[Feature], rows: &[Row]) -> Result<Predictions> {
        Ok(self.repeated(rows.len()))
    }
}
