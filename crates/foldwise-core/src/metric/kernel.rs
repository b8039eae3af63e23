//! The families of metrics, and how each turns a sample into a value.

use super::influence::{Influence, of_counts, of_errors, of_loss, of_ranks};
use super::ranking::{Ranking, Sides};
use super::sample::Sample;
use super::tally::Tally;
use crate::{Text, text};

/// The loss of one prediction, given the true class and the probabilities.
pub(super) type Loss = fn(usize, &[f64]) -> f64;

pub(crate) type Score = Result<f64, Undefined>;

/// Why a metric has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Undefined {
    NoPositives,
    NeverPredicted,
    OneClass,
    OnePrediction,
    ConstantTarget,
    NoScores,
    NoProbabilities,
    Overflow,
}

impl Undefined {
    pub fn reason(self) -> Text {
        match self {
            Self::NoPositives => text!("no test row is of this class", "测试行中没有该类别"),
            Self::NeverPredicted => text!("the model never predicts this class", "模型从未预测该类别"),
            Self::OneClass => text!("the test rows are all of one class", "测试行只有一个类别"),
            Self::OnePrediction => text!("the model predicts one class only", "模型只预测一个类别"),
            Self::ConstantTarget => text!("the test rows all have one value", "测试行的目标值全部相同"),
            Self::NoScores => text!("the model gives labels without scores", "模型只给出类别，没有得分"),
            Self::NoProbabilities => text!("the model gives no probabilities", "模型不输出概率"),
            Self::Overflow => text!("the errors are too large to compute with", "误差过大，无法计算"),
        }
    }
}

pub(super) enum Kernel {
    Counts(fn(&Tally) -> Score),
    CountsWithBeta(fn(&Tally, f64) -> Score),
    /// A function of one class's ranking, and the influence of a row at each step of it.
    Ranks {
        value: fn(&Ranking) -> f64,
        influence: fn(&Ranking, f64) -> Vec<Sides>,
    },
    /// The mean of a loss.
    Probabilities(Loss),
    Errors(fn(&Errors) -> Score),
}

/// The means that regression metrics are made of.
#[derive(Clone, Copy)]
pub(crate) struct Errors {
    pub squared: f64,
    pub absolute: f64,
    /// The variance of the true values.
    pub variance: f64,
    pub centre: f64,
}

impl Errors {
    pub fn of(sample: &Sample) -> Self {
        let error = |place: usize| sample.values[place] - sample.truth[place];
        // Measured from the first value, so that a constant target has a variance of exactly zero.
        let centre = sample.truth[0] + sample.mean(|place| sample.truth[place] - sample.truth[0]);
        Self {
            squared: sample.mean(|place| error(place).powi(2)),
            absolute: sample.mean(|place| error(place).abs()),
            variance: sample.mean(|place| (sample.truth[place] - centre).powi(2)),
            centre,
        }
    }
}

impl Kernel {
    pub fn value(&self, sample: &Sample, beta: f64) -> Score {
        if sample.len() == 0 {
            return Err(Undefined::NoPositives);
        }
        let value = match self {
            Self::Counts(_) | Self::CountsWithBeta(_) => self.of_tally(sample.tally(), beta)?,
            Self::Ranks { value, .. } => {
                let rankings = sample.rankings()?;
                rankings.iter().map(value).sum::<f64>() / rankings.len() as f64
            }
            Self::Probabilities(_) if !sample.has_probabilities() => return Err(Undefined::NoProbabilities),
            Self::Probabilities(loss) => sample.losses(*loss).mean,
            Self::Errors(kernel) => kernel(sample.errors())?,
        };
        if value.is_finite() { Ok(value) } else { Err(Undefined::Overflow) }
    }

    pub fn of_tally(&self, tally: &Tally, beta: f64) -> Score {
        match self {
            Self::Counts(kernel) => kernel(tally),
            Self::CountsWithBeta(kernel) => kernel(tally, beta),
            _ => Err(Undefined::NoScores),
        }
    }

    pub fn influence(&self, sample: &Sample, beta: f64) -> Influence {
        match self {
            Self::Counts(_) | Self::CountsWithBeta(_) => {
                of_counts(sample, |tally| self.of_tally(tally, beta))
            }
            Self::Ranks { value, influence } => of_ranks(sample, *value, *influence),
            Self::Probabilities(loss) => of_loss(sample, *loss),
            Self::Errors(kernel) => of_errors(sample, *kernel),
        }
    }
}
