//! Tuning, importance, rules, the test file, and the findings that come from scores.

use super::*;

/// `x0` decides the class, with some noise.
fn signal(rows: usize, first: usize) -> Data {
    let feature = |x: u64| numbers(&format!("x{x}"), rows, |row| noise(x, first + row));
    table(
        (0..3).map(feature).collect(),
        [yes_or_no(rows, |row| noise(0, first + row) + 0.6 * noise(9, first + row) > 0.0)],
    )
}

fn pure_noise(rows: usize) -> Data {
    table(noise_columns(5, rows), [yes_or_no(rows, |row| row % 2 == 0)])
}

#[test]
fn the_verdict_tells_models_apart_only_where_the_test_does() {
    let document = run(&Data::new("sample:wine"), &["tree:max_depth=1", "svm", "nb"], KFOLD);
    let claim = document.verdict.claim.as_ref().unwrap();
    assert_eq!((claim.tied.len(), claim.beats_baseline), (1, Some(true)));
    assert!(claim.corrected.unwrap() < claim.value && !document.results[0].tied_with_best);
    assert_eq!(document.comparisons.len(), 6);
}

#[test]
fn tuning_shows_each_choice_and_an_inner_score_that_flatters() {
    let document = run(&pure_noise(100), &["knn:k=1/3/5/7/9/15/25"], KFOLD);
    let tuning = document.results[0].tuning.as_ref().unwrap();
    assert_eq!((tuning.choices.len(), tuning.counts.values().sum()), (10, 10));
    assert!(
        tuning.inner_score > tuning.outer_score && tuning.outer_score == Some(value(&document, "accuracy"))
    );
}

#[test]
fn importance_finds_the_one_feature_that_matters_even_under_leave_one_out() {
    let options = CompareOptions { importance: true, ..options(&["nb"], &["loo"]) };
    let importance = &compare(&signal(300, 0), &options).unwrap().document.models[0].importance;
    assert_eq!((importance[0].feature.as_str(), importance.len()), ("x0", 3));
    assert!(importance[0].value > 0.2 && importance[1].value < 0.04);
}

#[test]
fn rules_come_from_a_tree_and_are_refused_without_one() {
    let with_rules =
        |model| compare(&signal(100, 0), &CompareOptions { rules: true, ..options(&[model], &[KFOLD]) });
    assert!(
        with_rules("tree:max_depth=1").unwrap().document.models[0].rules.as_ref().unwrap().en.contains("x0")
    );
    assert!(refusal(with_rules("knn")).contains("--model tree"));
}

#[test]
fn the_test_file_scores_the_chosen_model_and_does_not_sway_the_choice() {
    let with_test = |test| {
        compare(&signal(200, 0), &CompareOptions { test, ..options(&["knn:k=1", "nb"], &[KFOLD]) })
            .unwrap()
            .document
    };
    let (plain, fresh, seen) =
        (with_test(None), with_test(Some(signal(80, 200))), with_test(Some(signal(80, 0))));
    assert_eq!(fresh.verdict.claim, plain.verdict.claim);
    let test = fresh.test.unwrap();
    assert_eq!((test.model.as_str(), test.confusion.unwrap().concat().iter().sum::<u64>()), ("nb", 80));
    assert!(test.metrics["accuracy"].value > Some(0.75));
    assert!(
        find(&fresh.findings, FindingCode::TrainTestOverlap).is_none()
            && find(&seen.findings, FindingCode::TrainTestOverlap).is_some()
    );
}

#[test]
fn a_class_that_only_the_test_file_has_counts_as_wrong() {
    let test = table(noise_columns(3, 30), [words("y", 30, |row| ["yes", "no", "maybe"][row % 3])]);
    let document =
        compare(&signal(100, 50), &CompareOptions { test: Some(test), ..options(&["nb"], &[KFOLD]) })
            .unwrap()
            .document;
    assert_eq!(document.test.unwrap().per_class[2].recall, Some(0.0));
}

#[test]
fn point_632_plus_is_not_fooled_by_a_model_that_memorises() {
    // Efron and Tibshirani's example: 1-NN on noise has the error 1/2, where plain .632 gives 0.316.
    let document = run(&pure_noise(200), &["knn:k=1"], "bootstrap:repeats=30");
    let out_of_bag = value(&document, "error_rate");
    let capped = out_of_bag.min(0.5);
    let expected =
        0.632 * out_of_bag + capped * 0.368 * 0.632 * (capped / 0.5) / (1.0 - 0.368 * capped / 0.5);
    let found = document.results[0].bootstrap_632_plus["error_rate"];
    assert!((found - expected).abs() < 1e-12 && (found - 0.5).abs() < 0.1, "{found}");
}

#[test]
fn a_tree_that_memorises_is_called_overfit_and_a_stump_is_not() {
    let overfit =
        |model| find(&run(&signal(400, 0), &[model], KFOLD).findings, FindingCode::Overfit).is_some();
    assert!(overfit("tree:max_splits=none") && !overfit("tree:max_depth=1"));
}

#[test]
fn an_easy_last_stretch_shows_as_test_above_train_and_as_sensitivity_to_the_split() {
    let is_yes =
        |row| if row < 400 { noise(0, row) + 2.0 * noise(9, row) > 0.0 } else { noise(0, row) > 0.0 };
    let data = table(noise_columns(2, 500), [yes_or_no(500, is_yes)]);
    let last_fifth = "holdout:test=0.2,shuffle=false";
    assert!(find(&run(&data, &["nb"], last_fifth).findings, FindingCode::TestAboveTrain).is_some());
    let both = compare(&data, &options(&["nb"], &[last_fifth, KFOLD])).unwrap().document;
    assert!(find(&both.findings, FindingCode::SplitSensitive).is_some());
    assert_eq!(both.verdict.claim.unwrap().cv, KFOLD);
}

/// Ten patients of twenty rows, whose target is their age and a little noise.
fn ten_patients() -> Data {
    let age = |row: usize| 30.0 * noise(4, row / 20);
    let columns = vec![numbers("patient", 200, |row| (row / 20) as f64), numbers("age", 200, age)];
    table(columns, [numbers("y", 200, |row| age(row) + 9.0 * noise(5, row))]).group("patient")
}

#[test]
fn a_feature_of_groups_is_important_though_each_fold_holds_one() {
    let options = CompareOptions { importance: true, ..options(&["ridge"], &[KFOLD]) };
    let document = compare(&ten_patients(), &options).unwrap().document;
    assert!(document.models[0].importance[0].value > 5.0);
}

#[test]
fn repeated_hold_outs_of_a_few_groups_differ() {
    let document = run(&ten_patients(), &["ridge"], "holdout:test=0.2,repeats=5");
    let scores = document.results[0].splits.iter().map(|split| split.metrics["rmse"].unwrap().to_bits());
    assert_eq!(std::collections::HashSet::<u64>::from_iter(scores).len(), 5);
}

#[test]
fn importance_keeps_the_given_folds_where_wider_ones_leave_too_few_groups_to_tune_on() {
    let options = CompareOptions { importance: true, ..options(&["knn:k=3/9"], &["loo"]) };
    let document =
        compare(&Data::new("sample:penguins").target("sex").group("island"), &options).unwrap().document;
    assert!(document.models[0].importance[0].value > 0.0);
}
