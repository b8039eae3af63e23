use std::ops::Range;

use foldwise::check;

use super::*;

/// Visits of patients, four each and one a day.
fn visits(rows: Range<usize>, offset: f64, classes: &[&str]) -> Data {
    let (count, at) = (rows.len(), |row: usize| rows.start + row);
    let columns = vec![
        words("patient", count, |row| format!("P{}", at(row) / 4)),
        words("date", count, |row| {
            format!("{}-{:02}-{:02}", 2020 + at(row) / 336, 1 + at(row) / 28 % 12, 1 + at(row) % 28)
        }),
        numbers("dose", count, |row| noise(1, at(row)) + offset),
        numbers("age", count, |row| noise(2, at(row))),
    ];
    let mut data =
        table(columns, [words("y", count, |row| classes[mix(3, at(row) as u64) as usize % classes.len()])]);
    data.roles.features = vec!["dose".into(), "age".into()];
    data
}

fn audit(test: &Data) -> Vec<(FindingCode, String)> {
    let findings = check(&visits(0..200, 0.0, &["a", "b"]), Some(test)).unwrap().findings;
    findings.into_iter().map(|finding| (finding.code, finding.columns.concat())).collect()
}

#[test]
fn a_sound_pair_has_no_finding() {
    assert_eq!(audit(&visits(200..300, 0.0, &["a", "b"])), []);
}

#[test]
fn shared_rows_groups_and_times_are_each_named() {
    let overlap = ["", "patient", "date"].map(|column| (FindingCode::TrainTestOverlap, column.to_owned()));
    assert_eq!(audit(&visits(190..300, 0.0, &["a", "b"])), overlap);
}

#[test]
fn an_unseen_class_and_a_shifted_column_are_named() {
    let expected =
        [(FindingCode::UnseenClass, "y".to_owned()), (FindingCode::ShiftedColumn, "dose".to_owned())];
    assert_eq!(audit(&visits(200..300, 1.0, &["a", "b", "c"])), expected);
}

#[test]
fn the_recommendation_follows_time_groups_balance_and_size() {
    let recommended = |data: Data| check(&data, None).unwrap().recommendation;
    let plain = |rows, every| table(noise_columns(2, rows), [yes_or_no(rows, |row| row % every == 0)]);
    assert_eq!(recommended(visits(0..200, 0.0, &["a", "b"]).time("date")).cv, "time:k=5");
    assert!(
        recommended(visits(0..24, 0.0, &["a", "b"]).group("patient"))
            .reason
            .en
            .contains("kfold:k=6 --group patient")
    );
    assert_eq!(recommended(plain(2_000, 2)).cv, "kfold:k=10");
    let rare = recommended(plain(100, 25));
    assert_eq!((rare.cv.as_str(), rare.metric.as_str()), ("kfold:k=5,repeats=10", "balanced_accuracy"));
}

#[test]
fn several_labels_get_no_metric() {
    let label = |name, stream| numbers(name, 40, |row| f64::from(noise(stream, row) > noise(9, row)));
    let mut data = table(vec![numbers("x", 40, |row| noise(1, row))], [label("a", 2), label("b", 3)]);
    data.roles.target = vec!["a".into(), "b".into()];
    assert_eq!(check(&data, None).unwrap().recommendation.metric, "");
}
