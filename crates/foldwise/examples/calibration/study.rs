//! One cell of the simulation: many tables from one population, each evaluated by the real engine.
//!
//! A table has three blocks of features, which are independent given the class. Two blocks carry the
//! same signal, so one learner on each makes two models that are truly equal; the third is weaker.

use std::sync::Arc;

use foldwise_core::hash::{mix, unit};
use foldwise_core::runner::Outcome;
use foldwise_core::scoring::{PairedTest, Rules, Trial};
use foldwise_core::task::{Classes, Groups, Times};
use foldwise_core::{Feature, Learner, Metric, Plan, Row, Target, Task, Text, Watch, scheme};
use foldwise_learn::Settings;

pub const METRICS: [&str; 4] = ["accuracy", "balanced_accuracy", "f1", "auc"];
const MODELS: [&str; 3] = ["first", "twin", "weaker"];
/// How far apart the classes lie along each of a block's two features, in standard deviations.
const SHIFTS: [f64; 3] = [1.2, 1.2, 0.8];
/// Only every so many runs fit the weaker model, since power needs less precision than the level.
const POWER_EVERY: u64 = 3;

#[derive(Clone, Copy)]
pub struct Population {
    pub rows: usize,
    pub positive_share: f64,
    /// The consecutive rows that share their class and half of their features' variance.
    pub group_size: usize,
}

/// What one metric's intervals and tests did over all runs of a cell.
#[derive(Clone, Default)]
pub struct Record {
    pub intervals: Vec<[f64; 2]>,
    /// The scores on fresh rows, whose mean is what the intervals should cover.
    pub truths: Vec<f64>,
    pub twins_differ: Vec<bool>,
    pub weaker_differs: Vec<bool>,
}

impl Record {
    pub fn covered(&self) -> Vec<bool> {
        let truth = self.truths.iter().sum::<f64>() / self.truths.len() as f64;
        // An interval that ends at 0 or 1 must not lose the truth to rounding.
        self.intervals.iter().map(|[low, high]| low - 1e-9 <= truth && truth <= high + 1e-9).collect()
    }
}

pub fn share(events: &[bool]) -> f64 {
    events.iter().filter(|event| **event).count() as f64 / events.len() as f64
}

pub fn normal(hash: u64) -> f64 {
    (-2.0 * (1.0 - unit(mix(hash, 0))).ln()).sqrt() * (std::f64::consts::TAU * unit(mix(hash, 1))).cos()
}

impl Population {
    /// The three blocks of one table. A scheme of time is told the order of the rows, not their groups.
    pub fn draw(self, cv: &str, seed: u64) -> [Task; 3] {
        let group_of = |row: usize| (row / self.group_size) as u64;
        let label = |row| u32::from(unit(mix(mix(seed, 0), group_of(row))) < self.positive_share);
        let labels: Vec<u32> = (0..self.rows).map(label).collect();
        let feature = |block: usize, column: u64| {
            let stream = mix(mix(seed, 1 + block as u64), column);
            let noise = |row| {
                (normal(mix(mix(stream, 0), group_of(row))) + normal(mix(mix(stream, 1), row as u64)))
                    / 2_f64.sqrt()
            };
            let values = (0..self.rows).map(|row| SHIFTS[block] * f64::from(labels[row]) + noise(row));
            Feature::numeric(format!("x{column}"), values.collect())
        };
        let classes =
            Classes { labels: labels.clone(), names: vec!["no".into(), "yes".into()], positive: Some(1) };
        let mut task = Task::new(Vec::new(), Target::Classes(classes));
        if cv.starts_with("time") {
            task.times = Some(Times {
                name: "t".into(),
                values: (0..self.rows).map(|row| row as f64).collect(),
                dates: false,
            });
        } else if self.group_size > 1 {
            let names = Arc::new((0..=group_of(self.rows - 1)).map(|group| group.to_string()).collect());
            task.groups = Some(Groups {
                name: "g".into(),
                codes: (0..self.rows).map(|row| group_of(row) as u32).collect(),
                names,
            });
        }
        [0, 1, 2].map(|block| Task { features: vec![feature(block, 0), feature(block, 1)], ..task.clone() })
    }
}

pub fn learner(model: &str, task: &Task, seed: u64) -> Box<dyn Learner> {
    foldwise_learn::build(model, task, &Settings { seed, ..Settings::default() }).expect("a built-in model")
}

pub fn plan(cv: &str, task: &Task, seed: u64) -> Option<Plan> {
    scheme::parse(cv).expect("a scheme").plan(task, seed).ok()
}

/// One record per metric, from `runs` tables.
pub fn study(population: Population, cv: &str, model: &str, runs: u64) -> [Record; 4] {
    let (mut records, watch) = (<[Record; 4]>::default(), Watch::default());
    let metrics = METRICS.map(|name| Metric::parse(name).expect("a metric"));
    for run in 0..runs {
        let seed = foldwise_core::hash::mix_text(mix(run, population.rows as u64), model);
        let blocks = population.draw(cv, seed);
        let (task, fitted) = (&blocks[0], if run % POWER_EVERY == 0 { 3 } else { 2 });
        let (learner, Some(plan)) = (learner(model, task, run), plan(cv, task, run)) else { continue };
        let outcome = |block| Outcome {
            predictions: learner.resample(block, &plan, 0..plan.len(), &watch),
            seconds: 0.0,
        };
        let outcomes: Vec<Outcome> = blocks[..fitted].iter().map(outcome).collect();

        let [fresh, ..] =
            Population { rows: population.rows.max(500), group_size: 1, ..population }.draw(cv, !seed);
        let fresh_rows: Vec<Row> = (0..fresh.rows() as Row).collect();
        let one_model = learner.fit_split(task, &plan.split(run as usize % plan.len()), &watch);
        let on_fresh = one_model.and_then(|model| model.predict(&fresh.features, &fresh_rows)).ok();

        for (record, metric) in records.iter_mut().zip(metrics) {
            let rules = Rules { metric, test: PairedTest::Auto, seed };
            let trial = Trial::new(task, cv, Text::default(), plan.clone(), rules).expect("the default test");
            let shown = trial.assess(task, &MODELS[..fitted], outcomes.clone());
            let differs = |other: &str| {
                let pair = shown
                    .comparisons
                    .iter()
                    .find(|pair| [&pair.a, &pair.b].iter().all(|name| *name == "first" || *name == other))?;
                Some((pair.p_unadjusted? < 0.05, pair.a == "first"))
            };
            record.intervals.extend(
                shown.cells[..2].iter().filter_map(|cell| cell.metrics[&metric.to_string()].interval),
            );
            record.truths.extend(
                on_fresh.as_ref().and_then(|predictions| metric.score(&fresh, &fresh_rows, predictions)),
            );
            record.twins_differ.extend(differs("twin").map(|(differs, _)| differs));
            record.weaker_differs.extend(differs("weaker").map(|(differs, rightly)| differs && rightly));
        }
    }
    records
}
