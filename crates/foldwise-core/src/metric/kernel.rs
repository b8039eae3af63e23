//! The families of metrics: how each turns a sample into a value, and into influence values.
//!
//! A prediction's influence value is the metric's derivative by that prediction's weight (the
//! infinitesimal jackknife). Their squares add up to the metric's variance, so a metric gets its
//! interval and its paired test from its formula alone.

use super::ranking::{Ranking, Sides};
use super::sample::Sample;
use super::tally::{Counts, Tally};
use crate::{Text, text};

/// The relative step of central differences.
const NUDGE: f64 = 1e-5;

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
    /// The mean of a loss, given the true class and the probabilities.
    Probabilities(fn(usize, &[f64]) -> f64),
    Errors(fn(&Errors) -> Score),
}

pub(crate) struct Influence {
    /// One value per prediction. They sum to zero.
    pub values: Vec<f64>,
    /// About how far one changed prediction can move the metric; zero where that has no bound.
    pub step: f64,
    /// How much a row of each class weighs in the metric; empty when all rows weigh alike.
    pub leverage: Vec<f64>,
}

/// The means that regression metrics are made of.
#[derive(Clone, Copy)]
pub(crate) struct Errors {
    pub squared: f64,
    pub absolute: f64,
    /// The variance of the true values.
    pub variance: f64,
    centre: f64,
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
            Self::Probabilities(loss) => {
                let losses = sample.losses(*loss);
                sample.mean(|place| losses[place])
            }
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

/// The derivative of `kernel` by one `field` of `summary`, whose size is about `scale`.
fn slope<T>(
    summary: &mut T,
    field: impl Fn(&mut T) -> &mut f64,
    scale: f64,
    kernel: impl Fn(&T) -> Score,
) -> f64 {
    let (kept, nudge) = (*field(summary), NUDGE * scale);
    let [above, below] = [kept + nudge, kept - nudge].map(|nudged| {
        *field(summary) = nudged;
        kernel(summary)
    });
    *field(summary) = kept;
    match (above, below) {
        (Ok(above), Ok(below)) if nudge > 0.0 => (above - below) / (2.0 * nudge),
        _ => 0.0,
    }
}

fn of_counts(sample: &Sample, kernel: impl Fn(&Tally) -> Score) -> Influence {
    let mut tally = sample.tally().clone();
    let slopes_of = |(class, counts): (usize, &Counts)| Counts {
        hits: slope(&mut tally, |t| &mut t.classes[class].hits, counts.actual + counts.predicted, &kernel),
        actual: slope(&mut tally, |t| &mut t.classes[class].actual, counts.actual, &kernel),
        predicted: slope(&mut tally, |t| &mut t.classes[class].predicted, counts.predicted, &kernel),
    };
    let slopes: Vec<Counts> = sample.tally().classes.iter().enumerate().map(slopes_of).collect();
    let of_cell = |label: usize, guess: usize| {
        slopes[label].actual + slopes[guess].predicted + f64::from(label == guess) * slopes[label].hits
    };
    Influence {
        values: sample.weigh(sample.confusion().spread(of_cell)),
        step: slopes.iter().map(|slope| slope.hits.abs()).fold(0.0, f64::max),
        leverage: slopes.iter().map(|slope| slope.hits.abs()).collect(),
    }
}

fn of_ranks(
    sample: &Sample,
    value: fn(&Ranking) -> f64,
    influence: fn(&Ranking, f64) -> Vec<Sides>,
) -> Influence {
    let rankings = sample.rankings().unwrap_or_default();
    let share = 1.0 / rankings.len() as f64;
    let (mut values, mut step) = (vec![0.0; sample.len()], 0.0);
    for ranking in rankings {
        let by_step: Vec<[f64; 2]> =
            influence(ranking, value(ranking)).iter().map(|sides| [sides.negative, sides.positive]).collect();
        for ((sum, &label), &at) in values.iter_mut().zip(&sample.labels).zip(&ranking.step_of) {
            *sum += share * by_step[at as usize][usize::from(label as usize == ranking.class)];
        }
        // An AUC near 1/2 varies as a share of 3 / (1/positives + 1/negatives) rows does.
        step += share * share * (1.0 / ranking.total.positive + 1.0 / ranking.total.negative) / 3.0;
    }
    let leverage = sample
        .tally()
        .classes
        .iter()
        .map(|class| if class.actual > 0.0 { 1.0 / class.actual } else { 0.0 })
        .collect();
    Influence { values, step, leverage }
}

fn of_loss(sample: &Sample, loss: fn(usize, &[f64]) -> f64) -> Influence {
    let mut values = sample.losses(loss);
    let (mean, step) = (sample.mean(|place| values[place]), 1.0 / sample.total_weight());
    for (place, value) in values.iter_mut().enumerate() {
        *value = sample.weight(place) * (*value - mean) * step;
    }
    Influence { values, step, leverage: Vec::new() }
}

fn of_errors(sample: &Sample, kernel: fn(&Errors) -> Score) -> Influence {
    let (means, mut nudged, total) = (sample.errors(), *sample.errors(), sample.total_weight());
    let by_squared = slope(&mut nudged, |errors| &mut errors.squared, means.squared, kernel);
    let by_absolute = slope(&mut nudged, |errors| &mut errors.absolute, means.absolute, kernel);
    let by_variance = slope(&mut nudged, |errors| &mut errors.variance, means.variance, kernel);
    let of_prediction = |(place, (&truth, &value)): (usize, (&f64, &f64))| {
        let pull = by_squared * ((value - truth).powi(2) - means.squared)
            + by_absolute * ((value - truth).abs() - means.absolute)
            + by_variance * ((truth - means.centre).powi(2) - means.variance);
        sample.weight(place) * pull / total
    };
    let values = sample.truth.iter().zip(sample.values).enumerate().map(of_prediction).collect();
    Influence { values, step: 0.0, leverage: Vec::new() }
}
