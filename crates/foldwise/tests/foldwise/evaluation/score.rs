use foldwise::{SaveOptions, ScoreOptions, save, score};

use super::*;

const ROWS: usize = 12;

fn data() -> Data {
    table(noise_columns(1, ROWS), [yes_or_no(ROWS, |row| row % 2 == 0)])
}

/// Right predictions of the rows with these numbers, in three folds.
fn predictions(rows: &[usize], extra: Option<Column>) -> ScoreOptions {
    let columns = vec![
        numbers("row", rows.len(), |line| rows[line] as f64),
        numbers("split", rows.len(), |line| (rows[line] % 3) as f64),
        words("prediction", rows.len(), |line| ["no", "yes"][rows[line] % 2]),
    ];
    ScoreOptions::new(table(columns, extra))
}

#[test]
fn the_predictions_that_compare_saves_give_its_scores_again() {
    for sample in ["sample:wine", "sample:diabetes"] {
        let (data, folder) = (Data::new(sample), tempfile::tempdir().unwrap());
        let schemes = ["holdout:repeats=3", "kfold:k=5,repeats=2", "loo", "bootstrap:repeats=4"];
        let evaluation = compare(&data, &options(&["knn", "tree:max_depth=2"], &schemes)).unwrap();
        save(&evaluation, folder.path(), &SaveOptions::default()).unwrap();
        for folds in [Some(folder.path().join("folds.csv")), None] {
            let options =
                ScoreOptions { folds, ..ScoreOptions::new(Data::new(folder.path().join("predictions.csv"))) };
            let again = score(&data, &options).unwrap().document;
            for (first, second) in evaluation.document.results.iter().zip(&again.results) {
                assert_eq!(
                    (&first.model, &first.cv, &first.metrics),
                    (&second.model, &second.cv, &second.metrics)
                );
            }
            assert_eq!(
                (&again.comparisons, &again.verdict),
                (&evaluation.document.comparisons, &evaluation.document.verdict)
            );
        }
    }
}

#[test]
fn lines_are_matched_by_row_in_any_order() {
    let document =
        score(&data(), &predictions(&[12, 3, 5, 1, 2, 4, 6, 7, 8, 9, 10, 11], None)).unwrap().document;
    assert_eq!((value(&document, "accuracy"), document.results[0].splits.len()), (1.0, 3));
    assert!(document.results[0].metrics["auc"].reason.is_some());
}

#[test]
fn one_column_of_probabilities_is_enough_for_two_classes() {
    let file = table(vec![numbers("score", ROWS, |row| if row % 2 == 0 { 0.8 } else { 0.4 })], []);
    let document = score(&data(), &ScoreOptions::new(file)).unwrap().document;
    assert_eq!((value(&document, "accuracy"), value(&document, "auc")), (1.0, 1.0));
    assert!((value(&document, "brier") - (0.04 + 0.16) / 2.0).abs() < 1e-12);
}

#[test]
fn missing_doubled_and_misnumbered_rows_are_errors() {
    let all: Vec<usize> = (1..=ROWS).collect();
    let shifted_truth = yes_or_no(ROWS, |row| row % 2 == 1);
    for (options, cause) in [
        (predictions(&all[..11], None), "row 12 has no prediction"),
        (predictions(&[&all[..], &[5]].concat(), None), "row 5 is predicted twice"),
        (predictions(&(0..ROWS).collect::<Vec<_>>(), None), "numbered from 1"),
        (
            predictions(&all, Some(Column { name: "truth".into(), ..shifted_truth })),
            "is not the target of row",
        ),
        (ScoreOptions::new(table(vec![words("prediction", 5, |_| "yes")], [])), "5 predictions for 12 rows"),
        (
            ScoreOptions::new(table(vec![words("prediction", ROWS, |_| "maybe")], [])),
            "not one of the classes",
        ),
    ] {
        let message = refusal(score(&data(), &options));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn predictions_made_with_other_folds_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    save(
        &compare(&data(), &options(&["nb"], &["kfold:k=3"])).unwrap(),
        folder.path(),
        &SaveOptions::default(),
    )
    .unwrap();
    let options = ScoreOptions {
        folds: Some(folder.path().join("folds.csv")),
        ..predictions(&(1..=ROWS).collect::<Vec<_>>(), None)
    };
    assert!(refusal(score(&data(), &options)).contains("not a test row there"));
}

/// Right predictions in reverse order, with no row numbers and with this column beside them.
fn reversed(extra: Column) -> ScoreOptions {
    ScoreOptions::new(table(vec![extra], [words("prediction", ROWS, |line| ["yes", "no"][line % 2])]))
}

#[test]
fn a_shared_column_that_shows_another_order_matches_the_lines_or_refuses_them() {
    let with = |column: Column| table(noise_columns(1, ROWS), [column, yes_or_no(ROWS, |row| row % 2 == 0)]);
    let (account, back) = (|row: usize| (row * row + 7) as f64, |line: usize| ROWS - 1 - line);
    let shuffled = reversed(numbers("account", ROWS, |line| account(back(line))));
    let scored = score(&with(numbers("account", ROWS, account)), &shuffled).unwrap().document;
    assert_eq!(value(&scored, "accuracy"), 0.0);
    let repeated = reversed(numbers("id", ROWS, |line| (back(line) / 2) as f64));
    assert!(
        refusal(score(&with(numbers("id", ROWS, |row| (row / 2) as f64)), &repeated))
            .contains("another order")
    );
    let own_rows = with(numbers("row", ROWS, |row| (back(row) + 1) as f64));
    assert!(refusal(score(&own_rows, &predictions(&Vec::from_iter(1..=ROWS), None))).contains("own column"));
    assert!(refusal(score(&data(), &reversed(yes_or_no(ROWS, |line| line < 5)))).contains("not the target"));
}

#[test]
fn scores_alone_need_a_known_threshold_and_a_named_class_wins() {
    let of =
        |name: &str, low: f64, high: f64| numbers(name, ROWS, |row| if row % 2 == 0 { high } else { low });
    let scored = |columns| score(&data(), &ScoreOptions::new(table(columns, [])));
    assert!(refusal(scored(vec![of("score", 20.0, 80.0)])).contains("neither probabilities"));
    for columns in [vec![of("score", -2.0, 3.0)], vec![of("score:yes", 0.2, 0.8), of("score", 0.9, 0.1)]] {
        let document = scored(columns).unwrap().document;
        assert!(
            value(&document, "accuracy") == 1.0 && find(&document.findings, FindingCode::RareClass).is_none()
        );
    }
}
