//! How often the intervals of a regression cover the truth, as its target grows more skewed.

use foldwise_core::hash::mix;
use foldwise_core::scoring::{PairedTest, Rules, Trial};
use foldwise_core::{Feature, Metric, Target, Task, Text, Watch};

use super::study::{Record, learner, normal, plan, share};

pub const METRICS: [&str; 3] = ["rmse", "mae", "r2"];

/// Large errors are rare, so the truth needs many rows.
const FRESH_ROWS: usize = 4_000;

/// A normal target that one of two features half explains; with a `skew`, the exponential of that many times it.
fn draw(rows: usize, skew: f64, seed: u64) -> Task {
    let column =
        |stream: u64| Vec::from_iter((0..rows as u64).map(|row| normal(mix(mix(seed, stream), row))));
    let sums = column(0).into_iter().zip(column(2)).map(|(x, noise)| 0.6 * x + 0.8 * noise);
    let target = sums.map(|sum| if skew > 0.0 { (skew * sum).exp() } else { sum });
    let features = [0, 1].map(|stream| Feature::numeric(format!("x{stream}"), column(stream)));
    Task::new(features.into(), Target::Numbers(target.collect()))
}

/// The coverage of each metric over `runs` tables.
pub fn coverage(rows: usize, skew: f64, cv: &str, model: &str, runs: u64) -> [f64; 3] {
    let (mut records, watch) = (<[Record; 3]>::default(), Watch::default());
    let metrics = METRICS.map(|name| Metric::parse(name).expect("a metric"));
    for run in 0..runs {
        let (task, fresh) = (draw(rows, skew, run), draw(FRESH_ROWS, skew, !run));
        let (learner, plan) = (learner(model, &task, run), plan(cv, &task, run).expect("enough rows"));
        let predictions = learner.resample(&task, &plan, 0..plan.len(), &watch).expect("a model that fits");
        let one_model = learner.fit_split(&task, &plan.split(0), &watch).expect("a model that fits");
        let on_fresh = one_model.predict(&fresh.features, &fresh.every_row()).expect("the same features");
        let rules = Rules { metric: metrics[0], test: PairedTest::Auto, seed: run };
        let trial = Trial::new(&task, cv, Text::default(), plan, rules).expect("the default test");
        for (record, metric) in records.iter_mut().zip(metrics) {
            record.intervals.extend(trial.estimate(&task, metric, &predictions).interval);
            record.truths.extend(metric.score(&fresh, &fresh.every_row(), &on_fresh));
        }
    }
    records.map(|record| share(&record.covered()))
}
