//! Measures how often intervals cover the truth, and how often tests tell models apart.
//!
//! Prints one CSV line per population, scheme, classifier and metric, which
//! `scripts/calibration_tables.py` sums up. The first argument is the seconds of one core that each
//! cell may take, judged from sizes; a second keeps only the cells whose line contains it. With the
//! argument `regression` alone, it prints the table of regressions in Markdown.

mod errors;
mod study;

use study::{METRICS, Population, Record, learner, plan, share, study};

const CLASSIFIERS: [&str; 5] = ["tree", "knn", "nb", "svm", "forest"];
const SCHEMES: [&str; 8] = [
    "holdout:test=0.2",
    "holdout:test=0.2,repeats=5",
    "kfold:k=10",
    "kfold:k=2,repeats=5",
    "loo",
    "lpo:p=2",
    "bootstrap:repeats=20",
    "time:k=5",
];
/// Rows, the share of the positive class, and rows per group.
const POPULATIONS: [(usize, f64, usize); 10] = [
    (100, 0.5, 1),
    (100, 0.1, 1),
    (500, 0.5, 1),
    (500, 0.1, 1),
    (1_000, 0.03, 1),
    (2_000, 0.5, 1),
    (2_000, 0.1, 1),
    (100, 0.5, 5),
    (400, 0.5, 10),
    (500, 0.1, 5),
];
const RUNS: (f64, f64) = (10.0, 400.0);

/// Leave-two-out has as many splits as pairs, so it runs only where there are few rows or groups.
const MOST_SPLITS: usize = 200;

fn main() {
    let mut arguments = std::env::args().skip(1).peekable();
    if arguments.next_if_eq("regression").is_some() {
        return print_regressions();
    }
    let seconds: f64 = arguments.next().map_or(1.0, |typed| typed.parse().expect("seconds per cell"));
    let wanted = arguments.next().unwrap_or_default();
    println!(
        "rows,positive_share,group_size,cv,model,metric,intervals,coverage,width,tests,false_alarms,power"
    );
    for (rows, positive_share, group_size) in POPULATIONS {
        let population = Population { rows, positive_share, group_size };
        for (cv, model) in SCHEMES.iter().flat_map(|cv| CLASSIFIERS.map(|model| (cv, model))) {
            let cell = format!("{rows},{positive_share},{group_size},\"{cv}\",{model}");
            let Some(runs) = runs(population, cv, model, seconds).filter(|_| cell.contains(&wanted)) else {
                continue;
            };
            for (record, metric) in study(population, cv, model, runs).iter().zip(METRICS) {
                print_line(&cell, metric, record);
            }
        }
    }
}

/// Each entry is the mean coverage of each metric, over four models.
fn print_regressions() {
    const SCHEMES: [&str; 3] = ["holdout:test=0.2", "holdout:test=0.2,repeats=5", "kfold:k=10"];
    println!("| Target | Rows | `{}` |\n|---|--:|---|---|---|", SCHEMES.join("` | `"));
    for (target, skew) in [("Normal", 0.0), ("Log-normal, σ = 1", 1.0), ("Log-normal, σ = 1.5", 1.5)] {
        for rows in [100, 500] {
            let entry = |cv: &str| {
                let models =
                    ["ridge", "tree", "knn", "svm"].map(|model| errors::coverage(rows, skew, cv, model, 400));
                let mean = |metric: usize| {
                    models.iter().map(|model| model[metric]).sum::<f64>() / models.len() as f64
                };
                Vec::from_iter(
                    (0..errors::METRICS.len()).map(|metric| format!("{:.0}", 100.0 * mean(metric))),
                )
                .join(" / ")
            };
            println!("| {target} | {rows} | {} |", SCHEMES.map(entry).join(" | "));
        }
    }
}

fn runs(population: Population, cv: &str, model: &str, seconds: f64) -> Option<u64> {
    let [task, ..] = population.draw(cv, 0);
    let plan = plan(cv, &task, 0).filter(|plan| !cv.starts_with("lpo") || plan.len() <= MOST_SPLITS)?;
    let predictions: usize = (0..plan.len()).map(|split| plan.sizes(split).test).sum();
    let one_run = 3.0 * learner(model, &task, 0).cost(&task, &plan) + 3e-6 * predictions as f64 + 2e-3;
    Some((seconds / one_run).clamp(RUNS.0, RUNS.1) as u64)
}

fn print_line(cell: &str, metric: &str, record: &Record) {
    let (intervals, tests) = (record.intervals.len(), record.twins_differ.len());
    if intervals > 0 {
        let width = record.intervals.iter().map(|[low, high]| high - low).sum::<f64>() / intervals as f64;
        let (coverage, false_alarms, power) =
            (share(&record.covered()), share(&record.twins_differ), share(&record.weaker_differs));
        println!("{cell},{metric},{intervals},{coverage:.3},{width:.3},{tests},{false_alarms:.3},{power:.3}");
    }
}
