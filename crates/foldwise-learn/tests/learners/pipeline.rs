//! Tuning, selection and balancing stay inside the training rows; bad specs are refused.

use foldwise_core::task::Groups;
use foldwise_core::{ErrorKind, Feature, Metric, Row, Split, Task, Watch};
use foldwise_learn::{Balance, Settings, build};

use crate::tables::{Draws, awkward, category, classes, largest_gap, plan, resample, smooth};

fn noise(rows: usize, columns: usize, seed: u64) -> Task {
    let mut draws = Draws(seed);
    let features = (0..columns).map(|_| Feature::numeric("x", (0..rows).map(|_| draws.normal()).collect()));
    Task::new(features.collect(), classes((0..rows as u32).map(|row| row % 2).collect()))
}

fn score(task: &Task, spec: &str, settings: &Settings, metric: &str) -> f64 {
    let plan = plan("kfold:k=5", task);
    let predictions = resample(&*build(spec, task, settings).unwrap(), task, &plan).unwrap();
    let rows: Vec<Row> = (0..plan.len()).flat_map(|split| plan.test_rows(split)).collect();
    Metric::parse(metric).unwrap().score(task, &rows, &predictions).unwrap()
}

/// The mean over 20 tables of 40 rows has a standard error of about 0.025.
fn assert_at_chance(columns: usize, spec: &str, settings: &Settings) {
    let mean =
        (0..20).map(|seed| score(&noise(40, columns, seed), spec, settings, "accuracy")).sum::<f64>() / 20.0;
    assert!((mean - 0.5).abs() < 0.07, "{spec}: {mean}");
}

#[test]
fn selecting_among_a_thousand_noise_columns_stays_at_chance() {
    assert_at_chance(1000, "knn", &Settings { select: Some(5), ..Settings::default() });
}

#[test]
fn tuning_on_noise_stays_at_chance() {
    for spec in ["knn", "svm", "tree"] {
        assert_at_chance(5, spec, &Settings { tune: true, ..Settings::default() });
    }
}

/// On noise, one neighbour scores far above chance only by finding a copy of the row.
fn inner_score(task: &Task, train: Vec<Row>, settings: &Settings) -> f64 {
    let settings = Settings { metric: Some("balanced_accuracy".into()), ..settings.clone() };
    let model = build("knn:k=1/2", task, &settings).unwrap().fit(task, &train, &Watch::default()).unwrap();
    model.choice().unwrap().inner_score
}

#[test]
fn copies_in_a_bootstrap_draw_stay_together_in_the_inner_folds() {
    let thrice = (0..200).flat_map(|row| [row; 3]).collect();
    assert!(inner_score(&noise(200, 3, 1), thrice, &Settings::default()) < 0.62);
}

#[test]
fn oversampling_happens_after_the_inner_split() {
    let rows = (0..400).filter(|row| row % 2 == 0 || row % 10 == 1).collect();
    assert!(
        inner_score(
            &noise(400, 3, 2),
            rows,
            &Settings { balance: Balance::Oversample, ..Settings::default() }
        ) < 0.62
    );
}

#[test]
fn inner_folds_obey_the_groups() {
    let codes: Vec<u32> = (0..600).map(|row| row / 3).collect();
    let mut task = noise(200, 3, 3).subset(&codes);
    assert!(inner_score(&task, (0..600).collect(), &Settings::default()) > 0.9);
    let names: Vec<String> = (0..200).map(|group| format!("{group:03}")).collect();
    task.groups = Some(Groups { name: "group".into(), codes, names: names.into() });
    assert!(inner_score(&task, (0..600).collect(), &Settings::default()) < 0.62);
}

#[test]
fn each_candidate_of_a_shared_grid_scores_as_it_does_alone() {
    let grids = [
        (3, "tree:max_splits=", "9/2/none"),
        (3, "forest:trees=", "7/1/3"),
        (3, "knn:k=", "7/1/20"),
        (0, "svm:c=", "10/0.1/1"),
        (0, "ridge:alpha=", "30/0/3"),
        (3, "logistic:c=", "0.1/3/30/1"),
    ];
    for (class_count, start, values) in grids {
        let (task, watch) = (awkward(120, class_count, 4), Watch::default());
        let metric = Metric::parse(if class_count == 0 { "mse" } else { "brier" }).unwrap();
        let settings = Settings { metric: Some(metric.to_string()), ..Settings::default() };
        let split = Split { train: (0..80).collect(), validation: (80..120).collect(), test: Vec::new() };
        let fit = |values: &str| {
            build(&format!("{start}{values}"), &task, &settings)
                .unwrap()
                .fit_split(&task, &split, &watch)
                .unwrap()
        };
        let alone = |value: &str| {
            metric.score(
                &task,
                &split.validation,
                &fit(value).predict(&task.features, &split.validation).unwrap(),
            )
        };
        let values: Vec<&str> = values.split('/').collect();
        for grid in [&values[..], &values[..2], &values[1..]] {
            let best = grid.iter().map(|value| alone(value).unwrap()).fold(f64::MAX, f64::min);
            let gap = largest_gap(&[best], &[fit(&grid.join("/")).choice().unwrap().inner_score]);
            assert!(gap < if start.starts_with("svm") { 1e-3 } else { 1e-9 }, "{start}{grid:?}: {gap}");
        }
    }
}

#[test]
fn a_sample_of_a_grid_follows_the_seed() {
    let task = smooth(60, 2, 5);
    let chosen = |seed| {
        let settings = Settings { grid_sample: Some(1), seed, ..Settings::default() };
        let learner = build("knn:k=1/2/3/4/5/6/7/8/9", &task, &settings).unwrap();
        resample(&*learner, &task, &plan("holdout", &task)).unwrap().choices.remove(0).keys
    };
    assert_eq!(chosen(1), chosen(1));
    assert!((2..8).any(|seed| chosen(seed) != chosen(1)));
}

#[test]
fn balancing_raises_the_recall_of_a_rare_class_for_every_model() {
    let whole = smooth(900, 2, 6);
    let labels = &whole.classes().unwrap().labels;
    let task =
        whole.subset(&(0..900).filter(|&row| labels[row as usize] == 0 || row % 8 == 0).collect::<Vec<_>>());
    for spec in
        ["tree:max_depth=2", "forest:trees=9,min_leaf=10", "knn:k=15", "nb", "svm", "logistic", "lda", "qda"]
    {
        let recall = |balance| score(&task, spec, &Settings { balance, ..Settings::default() }, "recall");
        assert!(
            recall(Balance::Weights).min(recall(Balance::Oversample)) > recall(Balance::None) + 0.1,
            "{spec}"
        );
    }
}

#[test]
fn a_tree_reads_as_rules_in_the_units_of_the_data() {
    let age = Feature::numeric("age", vec![20.0, 30.0, f64::NAN, 50.0, 60.0, 70.0, 80.0]);
    let ward = category("ward", vec![1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 1.0], 2);
    let task = Task::new(vec![age, ward], classes(vec![0, 0, 0, 1, 1, 0, 1]));
    let model = build("tree", &task, &Settings::default()).unwrap().fit(
        &task,
        &[0, 1, 2, 3, 4, 5, 6],
        &Watch::default(),
    );
    let expected = "all rows\n  age ≤ 40 or missing → c00 (100%, n = 3)\n  age > 40\n    ward = l000 → c00 (100%, n = 1)\n    ward ≠ l000 → c01 (100%, n = 3)\n";
    assert_eq!(model.unwrap().rules(&task).unwrap().en, expected);
}

#[test]
fn a_wrong_spec_is_refused_with_what_is_wrong() {
    let refusals = [
        (2, "boost", "there is no model \"boost\""),
        (2, "knn:n=3", "knn has no key \"n\""),
        (2, "knn:k=3/0", "k must be a whole number of at least 1"),
        (2, "svm:kernel=linear,gamma=1", "svm has no key \"gamma\""),
        (2, "svm:epsilon=1", "svm has no key \"epsilon\""),
        (2, "ridge", "ridge predicts numbers"),
        (0, "nb", "nb predicts classes"),
        (3, "nb:threshold=0.2", "two classes"),
    ];
    for (class_count, spec, expected) in refusals {
        let error = build(spec, &smooth(40, class_count, 7), &Settings::default()).err().unwrap();
        assert!(error.kind == ErrorKind::Usage && error.to_string().contains(expected), "{spec}: {error}");
    }
}
