use std::sync::Arc;

use foldwise_core::document::Comparison;
use foldwise_core::task::{Groups, Times};

use super::*;

const ROWS: usize = 120;

struct Fixture {
    expected: Value,
    task: Task,
    answers: Vec<Vec<f64>>,
}

impl Fixture {
    fn new() -> Self {
        let expected = reference("statistics");
        let answers = expected["scores"].as_array().unwrap().iter().map(numbers).collect();
        Self { task: classification(&numbers(&expected["truth"]), 2), answers, expected }
    }

    fn accuracy(&self, plan: Plan, test: PairedTest) -> Assessment {
        assess(&self.task, plan, "accuracy", test, &self.answers)
    }

    #[track_caller]
    fn check_p(&self, shown: &Assessment, expected: &Value) {
        assert_close(&[pair(shown, "0", "1").p_unadjusted.unwrap()], &[expected.as_f64().unwrap()], 1e-6);
    }
}

fn pair<'a>(shown: &'a Assessment, one: &str, other: &str) -> &'a Comparison {
    let is_theirs = |pair: &&Comparison| [&pair.a, &pair.b].iter().all(|name| *name == one || *name == other);
    shown.comparisons.iter().find(is_theirs).unwrap()
}

#[track_caller]
fn check_interval(shown: &Assessment, metric: &str, expected: &Value) {
    assert_close(&shown.cells[0].metrics[metric].interval.unwrap(), &numbers(expected), 1e-6);
}

fn folds(count: usize, repeats: usize, fold_of: impl Fn(usize) -> usize) -> Plan {
    Plan::partitions(count, vec![(0..ROWS).map(|row| fold_of(row) as u32).collect(); repeats])
}

#[test]
fn one_hold_out_has_wilson_mcnemar_and_holm_as_in_statsmodels() {
    let fixture = Fixture::new();
    let shown = fixture.accuracy(one_test_set(&fixture.task), PairedTest::Auto);
    check_interval(&shown, "accuracy", &fixture.expected["wilson"]);
    check_interval(&shown, "recall", &fixture.expected["wilson_recall"]);
    let pairs = [("0", "1"), ("0", "2"), ("1", "2")].map(|(one, other)| pair(&shown, one, other));
    assert_close(&pairs.map(|pair| pair.p_unadjusted.unwrap()), &numbers(&fixture.expected["mcnemar"]), 1e-9);
    assert_close(&pairs.map(|pair| pair.p.unwrap()), &numbers(&fixture.expected["holm"]), 1e-9);
}

#[test]
fn standard_errors_agree_with_delong_and_the_jackknife() {
    let Fixture { expected, task, answers } = Fixture::new();
    for (metric, error) in expected["standard_errors"].as_object().unwrap() {
        let shown = assess(&task, one_test_set(&task), metric, PairedTest::Auto, &answers);
        let [low, high] = pair(&shown, "0", "1").interval.unwrap();
        // With Bessel's correction, t gives 1.99 standard errors on 120 rows and 2.03 on the positive ones.
        // DeLong's error has that correction already.
        let errors = (high - low) / 2.0 / error.as_f64().unwrap();
        assert!((if metric == "auc" { 1.96 } else { 1.98 }..2.035).contains(&errors), "{metric}: {errors}");
    }
}

#[test]
fn leave_one_out_and_k_fold_count_half_the_rows_and_repeats_add_none() {
    let fixture = Fixture::new();
    for plan in [Plan::leave_one_out(ROWS), folds(10, 1, |row| row % 10), folds(10, 7, |row| row % 10)] {
        let shown = fixture.accuracy(plan, PairedTest::Auto);
        check_interval(&shown, "accuracy", &fixture.expected["wilson_half"]);
        fixture.check_p(&shown, &fixture.expected["doubled"]);
    }
}

#[test]
fn groups_are_the_unit_as_in_cluster_robust_least_squares() {
    let mut fixture = Fixture::new();
    let names = Arc::new((0..ROWS / 4).map(|group| group.to_string()).collect());
    fixture.task.groups =
        Some(Groups { name: "g".into(), codes: (0..ROWS as u32).map(|row| row / 4).collect(), names });
    let shown = fixture.accuracy(folds(10, 1, |row| row / 4 % 10), PairedTest::Auto);
    check_interval(&shown, "accuracy", &fixture.expected["groups"]["interval"]);
    fixture.check_p(&shown, &fixture.expected["groups"]["p"]);
}

#[test]
fn blocks_of_time_are_the_unit_as_in_cluster_robust_least_squares() {
    let mut fixture = Fixture::new();
    fixture.task.times =
        Some(Times { name: "t".into(), values: (0..ROWS).map(|row| row as f64).collect(), dates: false });
    let forward = [20, 70].map(|cut| Split {
        train: (0..cut).collect(),
        test: (cut..cut + 50).collect(),
        ..Split::default()
    });
    let shown = fixture.accuracy(Plan::listed(ROWS, forward.into()), PairedTest::Auto);
    check_interval(&shown, "accuracy", &fixture.expected["time"]["interval"]);
    fixture.check_p(&shown, &fixture.expected["time"]["p"]);
}

#[test]
fn the_named_tests_equal_baycomp_and_mlxtend() {
    let fixture = Fixture::new();
    let halves = || Plan::partitions(2, serde_json::from_value(fixture.expected["halves"].clone()).unwrap());
    for (test, plan, name) in [
        ("corrected-t", folds(10, 1, |row| row % 10), "corrected_t"),
        ("5x2cv", halves(), "five_by_two"),
        ("5x2cv-f", halves(), "five_by_two_f"),
    ] {
        fixture.check_p(&fixture.accuracy(plan, test.parse().unwrap()), &fixture.expected[name]);
    }
}

#[test]
fn a_named_test_is_refused_where_it_does_not_apply() {
    let task = Fixture::new().task;
    for (test, metric, plan) in [
        (PairedTest::McNemar, "f1", one_test_set(&task)),
        (PairedTest::McNemar, "accuracy", folds(2, 5, |row| row % 2)),
        (PairedTest::FiveByTwo, "accuracy", folds(10, 1, |row| row % 10)),
        (PairedTest::CorrectedT, "accuracy", Plan::leave_one_out(ROWS)),
    ] {
        let rules = Rules { metric: Metric::parse(metric).unwrap(), test, seed: 1 };
        assert!(Trial::new(&task, "cv", Text::default(), plan, rules).is_err(), "{test:?}");
    }
}

#[test]
fn the_winners_score_is_corrected_as_by_resampling_the_rows() {
    let fixture = Fixture::new();
    let claim = fixture.accuracy(Plan::leave_one_out(ROWS), PairedTest::Auto).claim.unwrap();
    let luck = claim.value - fixture.expected["winners_score"].as_f64().unwrap();
    assert_close(&[claim.value - claim.corrected.unwrap()], &[luck], 0.3);
}

#[test]
fn regression_intervals_are_formed_on_the_logarithm_of_the_error() {
    let case = &reference("metrics")[2];
    let task = Task::new(Vec::new(), Target::Numbers(numbers(&case["truth"])));
    let shown = assess(&task, one_test_set(&task), "rmse", PairedTest::Auto, &[numbers(&case["values"])]);
    check_interval(&shown, "mse", &case["intervals"]["mse"]);
    check_interval(&shown, "rmse", &case["intervals"]["rmse"]);
    check_interval(&shown, "r2", &case["intervals"]["r2"]);
}

#[test]
fn a_perfect_model_is_told_from_a_constant_one_although_neither_varies() {
    let Fixture { expected, task, .. } = Fixture::new();
    let answers = [numbers(&expected["truth"]), vec![0.0; ROWS]];
    for metric in ["balanced_accuracy", "f1", "auc"] {
        let shown = assess(&task, folds(3, 1, |row| row % 3), metric, PairedTest::Auto, &answers);
        let [low, high] = shown.cells[0].metrics[metric].interval.unwrap();
        assert!(low > 0.8 && low < 0.99 && high == 1.0, "{metric}: {low} to {high}");
        assert!(shown.comparisons[0].p < Some(1e-6), "{metric}");
    }
}

/// The ranking metric is measured unit by unit, and the others by kinds of unit.
#[test]
fn an_interval_is_the_same_whichever_metric_ranks() {
    let labels: Vec<f64> = (0..90).map(|row| f64::from(row % 3 == 0)).collect();
    let answers = [(0..90).map(|row| f64::from(row * 37 % 100) / 99.0).collect()];
    let mut task = classification(&labels, 2);
    let names = Arc::new((0..30).map(|group| group.to_string()).collect());
    for groups in
        [None, Some(Groups { name: "g".into(), codes: (0..90).map(|row| row / 3).collect(), names })]
    {
        task.groups = groups;
        for scheme in ["holdout:repeats=6", "kfold:k=3,repeats=2", "loo", "bootstrap:repeats=5"] {
            let interval = |ranking: &str, metric: &str| {
                let plan = foldwise_core::scheme::parse(scheme).unwrap().plan(&task, 1).unwrap();
                assess(&task, plan, ranking, PairedTest::Auto, &answers).cells[0].metrics[metric]
                    .interval
                    .unwrap()
            };
            for metric in ["accuracy", "recall", "f1", "mcc"] {
                assert_close(&interval("brier", metric), &interval(metric, metric), 1e-12);
            }
        }
    }
}
