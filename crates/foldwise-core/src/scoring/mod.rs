//! From the predictions of several models under one scheme to their scores, tests and best model.

mod assemble;
mod cell;
mod claim;
mod guess;
mod kinds;
mod measure;
mod methods;
mod pairs;
mod schedule;
mod stakes;

pub use assemble::{Assembly, lead};
pub use pairs::PairedTest;

use rayon::prelude::*;

use self::cell::{Scored, Scorer};
use self::pairs::{Referee, Rival};
use self::schedule::{Pooling, Schedule};
use crate::document::{BASELINE, Cell, Claim, Comparison, Estimate, SchemeSummary};
use crate::runner::Outcome;
use crate::statistics::LEVEL;
use crate::wording::paragraph;
use crate::{Metric, Plan, Predictions, Result, Row, Task, Text, text};

/// How models are ranked and compared.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The metric that ranks them.
    pub metric: Metric,
    /// The test between two of them.
    pub test: PairedTest,
    /// The seed of the correction for picking the best.
    pub seed: u64,
}

/// One scheme on one task, ready to score predictions.
pub struct Trial {
    /// The scheme's spec.
    pub cv: String,
    /// Its splits.
    pub plan: Plan,
    description: Text,
    schedule: Schedule,
    rules: Rules,
}

/// All that one scheme shows.
pub struct Assessment {
    /// The scheme and its methods.
    pub scheme: SchemeSummary,
    /// Each model's scores.
    pub cells: Vec<Cell>,
    /// Each model's predictions, where it did not fail.
    pub predictions: Vec<Option<Predictions>>,
    /// The paired tests.
    pub comparisons: Vec<Comparison>,
    /// The best model, if any has a score.
    pub claim: Option<Claim>,
}

impl Trial {
    /// Fails if the paired test that `rules` name does not suit `plan`.
    pub fn new(task: &Task, cv: &str, description: Text, plan: Plan, rules: Rules) -> Result<Self> {
        let schedule = Schedule::new(task, &plan);
        let test = rules.test.settle(rules.metric, &schedule).map_err(|error| error.within(cv))?;
        Ok(Self { cv: cv.into(), plan, description, schedule, rules: Rules { test, ..rules } })
    }

    /// Each split's test rows in turn, which is the order of predictions.
    pub fn test_rows(&self) -> &[Row] {
        &self.schedule.rows
    }

    /// Orders schemes by how well a verdict can rest on them: least first is best.
    ///
    /// Testing every row beats testing some, and folds beat single rows, which have no AUC.
    pub fn preference(&self) -> impl Ord + use<> {
        let schedule = &self.schedule;
        let by_design = match schedule.pooling {
            Pooling::Once | Pooling::Repeats if schedule.splits() > 1 => u8::from(schedule.leaves_one_out),
            Pooling::PerRow => 2,
            _ => 3,
        };
        (by_design, std::cmp::Reverse(schedule.rows_tested))
    }

    /// One metric of `predictions` with its interval.
    pub fn estimate(&self, task: &Task, metric: Metric, predictions: &Predictions) -> Estimate {
        Scorer::new(task, &self.schedule, predictions).estimate(metric)
    }

    /// Scores and compares the `outcomes` of `models`.
    pub fn assess(&self, task: &Task, models: &[&str], outcomes: Vec<Outcome>) -> Assessment {
        let (Rules { metric, test, seed }, schedule) = (self.rules, &self.schedule);
        let scored: Vec<Scored> = models
            .par_iter()
            .zip(&outcomes)
            .map(|(model, outcome)| self.score(task, model, outcome))
            .collect();
        let predictions: Vec<_> = outcomes.into_iter().map(|outcome| outcome.predictions.ok()).collect();
        let rivals = rank(&scored, &predictions, metric);
        let referee = Referee { task, schedule, metric, test };
        let comparisons = referee.compare_all(&rivals);
        let claim = claim::claim(&rivals, &comparisons, &referee, &self.plan, seed);
        let is_tied = |claim: &Claim, model: &String| match model.as_str() {
            BASELINE => claim::p_between(&comparisons, [model, &claim.best]).is_some_and(|p| p >= LEVEL),
            _ => claim.tied.contains(model),
        };
        let mark = |Scored { cell, .. }| Cell {
            best: claim.as_ref().is_some_and(|claim| claim.best == cell.model),
            tied_with_best: claim.as_ref().is_some_and(|claim| is_tied(claim, &cell.model)),
            ..cell
        };
        let cells: Vec<Cell> = scored.into_iter().map(mark).collect();
        Assessment {
            scheme: self.summary(task, &cells, &comparisons),
            cells,
            predictions,
            comparisons,
            claim,
        }
    }

    fn score(&self, task: &Task, model: &str, outcome: &Outcome) -> Scored {
        let Scored { cell, measure } = match &outcome.predictions {
            Ok(predictions) => Scorer::new(task, &self.schedule, predictions).score(self.rules.metric),
            Err(error) => {
                let missing = cell::undefined(text!("the model gave no predictions", "模型未给出预测"));
                let names = cell::reported(task, self.rules.metric).into_keys();
                let metrics = names.map(|name| (name, missing.clone())).collect();
                Scored {
                    cell: Cell { error: Some(error.message.clone()), metrics, ..Cell::default() },
                    measure: None,
                }
            }
        };
        Scored {
            cell: Cell { model: model.into(), cv: self.cv.clone(), seconds: outcome.seconds, ..cell },
            measure,
        }
    }

    fn summary(&self, task: &Task, cells: &[Cell], comparisons: &[Comparison]) -> SchemeSummary {
        let mut references = Vec::new();
        let interval_method = methods::intervals(task, &self.schedule, cells, &mut references);
        let test_method = match comparisons.iter().any(|pair| pair.p.is_some()) {
            true => methods::tests(self.rules.test, &self.schedule, &mut references),
            false => text!("No paired test could be made.", "无法进行配对检验。"),
        };
        let tunes_on_validation =
            self.plan.sizes(0).validation > 0 && cells.iter().any(|cell| cell.tuning.is_some());
        let tuning = tunes_on_validation.then(|| {
            text!(
                "Tuning used the validation rows in place of inner folds.",
                "调参使用验证集，而非内层划分。"
            )
        });
        let interval_method = paragraph(tuning.into_iter().chain([interval_method]));
        references.sort_unstable();
        references.dedup();
        SchemeSummary {
            cv: self.cv.clone(),
            description: self.description.clone(),
            splits: self.plan.len(),
            predictions: self.schedule.rows.len(),
            rows_tested: self.schedule.rows_tested,
            interval_method,
            test_method,
            references: references.into_iter().map(String::from).collect(),
        }
    }
}

/// The models that have a value of `metric`, best first; a tie goes to the one given first.
fn rank<'a>(scored: &'a [Scored], predictions: &'a [Option<Predictions>], metric: Metric) -> Vec<Rival<'a>> {
    let name = metric.to_string();
    let rival = |(scored, predictions): (&'a Scored, &'a Option<Predictions>)| {
        Some(Rival { scored, predictions: predictions.as_ref()?, value: scored.cell.value(&name)? })
    };
    let mut rivals: Vec<Rival> = scored.iter().zip(predictions).filter_map(rival).collect();
    rivals.sort_by(|a, b| metric.gain(b.value).total_cmp(&metric.gain(a.value)));
    rivals
}
