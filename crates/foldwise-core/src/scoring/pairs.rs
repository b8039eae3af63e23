//! Paired tests between every two models under one scheme.

use std::str::FromStr;

use super::cell::Scored;
use super::measure::{Measure, NEGLIGIBLE};
use super::schedule::{Pooling, Schedule, Unit};
use crate::document::Comparison;
use crate::statistics::{Reference, paired};
use crate::{Error, Metric, Predictions, Result, Task, Text, text, usage_error};

/// How two models are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PairedTest {
    /// The calibrated choice: exact McNemar for accuracy on one hold-out, else a test on influence values.
    #[default]
    Auto,
    /// Nadeau and Bengio's corrected t test over splits.
    CorrectedT,
    /// The exact McNemar test.
    McNemar,
    /// Dietterich's 5 × 2 cv t test.
    FiveByTwo,
    /// Alpaydin's combined 5 × 2 cv F test.
    FiveByTwoF,
}

const NAMES: [(&str, PairedTest); 5] = [
    ("auto", PairedTest::Auto),
    ("corrected-t", PairedTest::CorrectedT),
    ("mcnemar", PairedTest::McNemar),
    ("5x2cv", PairedTest::FiveByTwo),
    ("5x2cv-f", PairedTest::FiveByTwoF),
];

const FIVE_BY_TWO: &str = "kfold:k=2,repeats=5";

impl FromStr for PairedTest {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
        found.map(|(_, test)| *test).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            usage_error!(
                "there is no paired test \"{typed}\"; the tests are {names}",
                "没有名为“{typed}”的配对检验；可用的检验有 {names}"
            )
        })
    }
}

impl PairedTest {
    /// The scheme that the test was made for, which runs when the user names none.
    pub fn scheme(self) -> Option<&'static str> {
        match self {
            Self::Auto => None,
            Self::CorrectedT => Some("kfold:k=10"),
            Self::McNemar => Some("holdout:test=0.2"),
            Self::FiveByTwo | Self::FiveByTwoF => Some(FIVE_BY_TWO),
        }
    }

    fn name(self) -> &'static str {
        let named = NAMES.iter().find(|(_, test)| *test == self && self != Self::Auto);
        named.map_or("influence", |(name, _)| name)
    }

    /// The test that runs on `schedule`, or why the one that was asked for cannot.
    pub(super) fn settle(self, metric: Metric, schedule: &Schedule) -> Result<Self> {
        let counts_hits = [Metric::ACCURACY, Metric::ERROR_RATE].contains(&metric);
        let rows_once = schedule.pooling == Pooling::Once && schedule.unit == Unit::Row;
        let five_by_two = schedule.repeats() == 5 && schedule.rounds.iter().all(|folds| folds.len() == 2);
        let needs = match self {
            Self::Auto if counts_hits && rows_once && schedule.splits() == 1 => return Ok(Self::McNemar),
            Self::McNemar if !counts_hits => text!("--metric accuracy", " --metric accuracy"),
            Self::McNemar if !rows_once => text!(
                "independent rows that are each tested once: no repeats, --group or --time",
                "各行相互独立且只测试一次：不能有重复、--group 或 --time"
            ),
            Self::CorrectedT if schedule.splits() < 2 || !schedule.lists_splits() => {
                text!("k-fold or repeated hold-outs", " K 折交叉验证或多次留出")
            }
            Self::FiveByTwo | Self::FiveByTwoF if !five_by_two => {
                text!("--cv {FIVE_BY_TWO}", " --cv {FIVE_BY_TWO}")
            }
            _ => return Ok(self),
        };
        let name = self.name();
        Err(usage_error!("the {name} test needs {needs}", "{name} 检验需要{needs}", needs = needs))
    }
}

/// A model that has a value of the ranking metric.
pub(super) struct Rival<'a> {
    pub scored: &'a Scored,
    pub predictions: &'a Predictions,
    pub value: f64,
}

pub(super) struct Referee<'a> {
    pub task: &'a Task,
    pub schedule: &'a Schedule,
    pub metric: Metric,
    pub test: PairedTest,
}

impl Referee<'_> {
    /// Every pair of `rivals`, which come best first.
    pub fn compare_all(&self, rivals: &[Rival]) -> Vec<Comparison> {
        let later = |first: usize| rivals[first + 1..].iter().map(move |b| self.compare(&rivals[first], b));
        let mut comparisons: Vec<Comparison> = (0..rivals.len()).flat_map(later).collect();
        let unadjusted: Vec<f64> = comparisons.iter().filter_map(|pair| pair.p_unadjusted).collect();
        let tested = comparisons.iter_mut().filter(|pair| pair.p_unadjusted.is_some());
        tested.zip(paired::holm(&unadjusted)).for_each(|(pair, p)| pair.p = Some(p));
        comparisons
    }

    pub fn compare(&self, a: &Rival, b: &Rival) -> Comparison {
        let difference = a.value - b.value;
        let outcome = self.run(a, b);
        Comparison {
            cv: a.scored.cell.cv.clone(),
            a: a.scored.cell.model.clone(),
            b: b.scored.cell.model.clone(),
            difference,
            interval: outcome.as_ref().ok().map(|(_, margin)| [difference - margin, difference + margin]),
            p: None,
            p_unadjusted: outcome.as_ref().ok().map(|(p, _)| *p),
            test: self.test.name().into(),
            reason: outcome.err(),
        }
    }

    /// The p-value, and the margin of the difference.
    fn run(&self, a: &Rival, b: &Rival) -> Result<(f64, f64), Text> {
        let too_few = || text!("too few test sets define the metric", "该指标有定义的测试集太少");
        let measures = a.scored.measure.as_ref().zip(b.scored.measure.as_ref()).ok_or_else(too_few)?;
        let (reference, correction) = Reference::for_mean_of(measures.0.support.min(measures.1.support));
        let error = correction.sqrt() * self.standard_error(measures.0, measures.1);
        if !error.is_finite() || self.schedule.units < 2 {
            return Err(text!("too few independent test rows or groups", "相互独立的测试行或分组太少"));
        }
        let ten_folds =
            || Some(self.split_differences(a, b)).filter(|all| all.len() == 10).ok_or_else(too_few);
        let p = match self.test {
            PairedTest::Auto => reference.p_value(a.value - b.value, error),
            PairedTest::McNemar => self.mcnemar(a.predictions, b.predictions),
            PairedTest::FiveByTwo => paired::five_by_two_t(&ten_folds()?),
            PairedTest::FiveByTwoF => paired::five_by_two_f(&ten_folds()?),
            PairedTest::CorrectedT => return self.corrected_t(a, b).ok_or_else(too_few),
        };
        Ok((p, reference.critical() * error))
    }

    /// Never below what one changed row would give, or one changed group if nothing varies at all.
    fn standard_error(&self, a: &Measure, b: &Measure) -> f64 {
        let inflation = a.inflation.max(b.inflation);
        let error =
            (inflation * a.pulls.iter().zip(&b.pulls).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).sqrt();
        let step = a.step.min(b.step) * inflation.sqrt();
        // A group holds few rows of a rare class, and cannot move a score by more than its share of the support.
        let of_group =
            (step * self.schedule.rows_per_unit()).min(inflation.sqrt() / a.support.min(b.support));
        if error <= NEGLIGIBLE * step { of_group.max(step) } else { error.max(step) }
    }

    fn mcnemar(&self, a: &Predictions, b: &Predictions) -> f64 {
        let labels = self.task.classes().map_or(&[][..], |classes| &classes.labels);
        let only = |first: &Predictions, second: &Predictions| {
            let truths = self.schedule.rows.iter().map(|&row| f64::from(labels[row as usize]));
            let answers = truths.zip(first.values.iter().zip(&second.values));
            answers.filter(|(truth, (first, second))| truth == *first && truth != *second).count() as u64
        };
        paired::mcnemar(only(a, b), only(b, a))
    }

    fn corrected_t(&self, a: &Rival, b: &Rival) -> Option<(f64, f64)> {
        let differences = self.split_differences(a, b);
        let train_rows: usize = self.schedule.train_rows.iter().sum();
        let (mean, error) =
            paired::corrected_t(&differences, self.schedule.rows.len() as f64 / train_rows as f64)?;
        let reference = Reference::Student(differences.len() as f64 - 1.0);
        Some((reference.p_value(mean, error), reference.critical() * error))
    }

    fn split_differences(&self, a: &Rival, b: &Rival) -> Vec<f64> {
        let name = self.metric.to_string();
        let splits = a.scored.cell.splits.iter().zip(&b.scored.cell.splits);
        splits.filter_map(|(a, b)| Some(a.metrics[&name]? - b.metrics[&name]?)).collect()
    }
}
