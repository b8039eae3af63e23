//! Scores and claims on tables where a plain formula would flatter a model, or fail a good one.

use super::*;

fn ranked_by(metric: &str, data: &Data, model: &str) -> Document {
    let mut options = options(&[model], &[KFOLD]);
    options.settings.metric = Some(metric.into());
    compare(data, &options).unwrap().document
}

fn beats_baseline(document: &Document) -> Option<bool> {
    document.verdict.claim.as_ref().unwrap().beats_baseline
}

fn interval(document: &Document, metric: &str) -> [f64; 2] {
    document.results[0].metrics[metric].interval.unwrap()
}

#[test]
fn a_model_of_noise_is_not_said_to_win_on_a_metric_that_guessing_raises() {
    let data = |signal: f64| {
        table(noise_columns(3, 400), [yes_or_no(400, |row| signal * noise(0, row) + noise(9, row) > 0.4)])
    };
    for metric in ["f1", "recall"] {
        let document = ranked_by(metric, &data(0.0), "knn:k=1");
        assert!(document.verdict.sentences[0].en.contains("guessing classes at random"), "{metric}");
        assert!(find(&document.findings, FindingCode::NoBetterThanBaseline).is_some());
        assert_eq!(beats_baseline(&ranked_by(metric, &data(2.0), "knn:k=1")), Some(true));
    }
}

#[test]
fn by_mae_a_model_must_beat_the_median() {
    let data = |signal: f64| {
        let claim = |row| signal * noise(0, row) + 30.0 * f64::from(noise(9, row) > 0.7);
        table(noise_columns(3, 400), [numbers("y", 400, |row| claim(row) + 0.01 * noise(8, row))])
    };
    assert!(ranked_by("mae", &data(0.0), "svm").verdict.claim.unwrap().matched_by_guessing);
    assert_eq!(beats_baseline(&ranked_by("mae", &data(5.0), "svm")), Some(true));
}

#[test]
fn the_median_to_beat_is_that_of_the_training_rows() {
    let columns =
        [numbers("t", 200, |row| row as f64), numbers("y", 200, |row| row as f64 + 30.0 * noise(9, row))];
    let data = table(vec![numbers("x", 200, |row| row as f64 + noise(1, row))], columns).time("t");
    let mut options = options(&["linear"], &["holdout:test=0.1"]);
    options.settings.metric = Some("mae".into());
    // The median is tried first, and only the guess after it comes near.
    let claim = compare(&data, &options).unwrap().document.verdict.claim.unwrap();
    assert_eq!(claim.guess, Some(foldwise::document::Guess::LastKnown));
}

/// Scores that know nothing have the share of positives, 0.05. Among the 20 rows of one fold they would get 0.18.
#[test]
fn average_precision_is_not_raised_by_folds_with_few_positives() {
    let of_table = |shift: usize| {
        let data = table(noise_columns(3, 200), [yes_or_no(200, |row| row % 20 == shift)]);
        value(&run(&data, &["nb"], KFOLD), "average_precision")
    };
    assert!((0.04..0.1).contains(&((0..20).map(of_table).sum::<f64>() / 20.0)));
}

#[test]
fn a_rare_class_in_many_groups_lets_a_near_perfect_model_beat_the_baseline() {
    for errors in [0, 1] {
        let x = numbers("x", 2000, |row| f64::from(row % 20 == 0 && row >= errors) + 0.1 * noise(1, row));
        let data = table(
            vec![x],
            [numbers("g", 2000, |row| (row / 100) as f64), yes_or_no(2000, |row| row % 20 == 0)],
        );
        let document = ranked_by("balanced_accuracy", &data.group("g"), "knn");
        assert_eq!(beats_baseline(&document), Some(true));
        assert!(["balanced_accuracy", "f1", "mcc"].iter().all(|metric| interval(&document, metric)[0] > 0.3));
    }
}

/// With all of the 30 found, recall may still be 0.89 on one test set, and less after k-fold.
#[test]
fn balanced_accuracy_is_as_unsure_as_its_rare_class_and_no_more() {
    let low = |positives: usize| {
        let x = numbers("x", 1000, |row| f64::from(row < positives) + 0.1 * noise(1, row));
        let data = table(vec![x], [yes_or_no(1000, |row| row < positives || row == 999)]);
        interval(&run(&data, &["knn:k=1"], KFOLD), "balanced_accuracy")[0]
    };
    assert!((0.8..0.92).contains(&low(30)));
    assert!((0.49..0.7).contains(&low(3)));
}

/// One row in a class that it ruled out would cost 36, and three in 150 may go unseen.
#[test]
fn losses_allow_for_a_class_that_is_wrongly_ruled_out() {
    let x = numbers("x", 150, |row| (row % 2) as f64 + 0.5 * noise(1, row));
    let document = run(&table(vec![x], [yes_or_no(150, |row| row % 2 == 1)]), &["knn:k=15"], KFOLD);
    assert!(value(&document, "log_loss") < 0.1 && interval(&document, "log_loss")[1] > 0.72);
    assert!(interval(&document, "brier")[1] >= 0.02);
}
