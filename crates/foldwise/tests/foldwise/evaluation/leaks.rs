//! Each kind of leak is named, priced, and put first in the verdict; honest data raises nothing.

use foldwise::document::Leak;

use super::*;

const ROWS: usize = 240;

/// The leak of kind `code`, which must matter and open the verdict with its closed score.
#[track_caller]
pub fn priced<'a>(document: &'a Document, code: FindingCode, columns: &[&str]) -> &'a Leak {
    let finding = find(&document.findings, code).unwrap_or_else(|| panic!("{:?}", document.findings));
    assert_eq!(finding.columns, columns);
    let leak = document.leaks.iter().find(|leak| leak.code == code && leak.matters).unwrap();
    assert!(document.verdict.sentences[0].en.starts_with("Likely leak"));
    leak
}

/// Thirty patients of eight rows, each with a signature of their own and a label that is noise.
fn patients(identity: Column) -> Data {
    let feature =
        |x: u64| numbers(&format!("x{x}"), ROWS, |row| noise(x, row / 8) + 0.1 * noise(10 + x, row));
    table((0..4).map(feature).collect(), [identity, yes_or_no(ROWS, |row| noise(20, row / 8) > 0.0)])
}

fn days() -> Column {
    words("when", ROWS, |row| format!("2020-{:02}-{:02}", 1 + row / 28, 1 + row % 28))
}

#[test]
fn an_identifier_of_sorted_rows_is_left_out_and_named() {
    let data = table(
        noise_columns(3, 150),
        [numbers("id", 150, |row| row as f64), words("y", 150, |row| ["a", "b", "c"][row / 50])],
    );
    let document = run(&data, &["tree"], KFOLD);
    assert_eq!(find(&document.findings, FindingCode::IdColumn).unwrap().columns, ["id"]);
    assert!(value(&document, "accuracy") < 0.45);
}

#[test]
fn a_recoded_target_is_left_out_and_priced_when_it_is_brought_back() {
    let mut data = table(
        noise_columns(2, ROWS),
        [numbers("code", ROWS, |row| (row % 2) as f64), yes_or_no(ROWS, |row| row % 2 == 1)],
    );
    let document = run(&data, &["tree"], KFOLD);
    assert!(
        find(&document.findings, FindingCode::TargetLeak).is_some() && value(&document, "accuracy") < 0.6
    );
    data.roles.features = ["x0", "x1", "code"].map(String::from).into();
    let again = run(&data, &["tree"], KFOLD);
    let leak = priced(&again, FindingCode::TargetLeak, &["code"]);
    assert_eq!((leak.open.value, leak.closed.value), (1.0, value(&document, "accuracy")));
}

#[test]
fn a_column_that_decides_the_class_is_a_leak() {
    let is_yes = |row| noise(9, row) > 0.3;
    for column in [
        numbers("tell", ROWS, |row| noise(9, row)),
        numbers("tell", ROWS, |row| if is_yes(row) { noise(8, row) } else { f64::NAN }),
        words("tell", ROWS, |row| ["a", "b", "c", "d"][2 * (row % 2) + usize::from(is_yes(row))]),
    ] {
        let document =
            run(&table(noise_columns(2, ROWS), [column, yes_or_no(ROWS, is_yes)]), &["tree"], KFOLD);
        assert!(priced(&document, FindingCode::TargetLeak, &["tell"]).closed.value < 0.7);
    }
}

#[test]
fn columns_that_add_up_to_the_target_are_named_and_no_others() {
    let data = table(
        noise_columns(6, ROWS),
        [numbers("y", ROWS, |row| 3.0 * noise(1, row) - 2.0 * noise(4, row) + 7.0)],
    );
    let document = run(&data, &["knn"], KFOLD);
    let leak = priced(&document, FindingCode::TargetLeak, &["x1", "x4"]);
    assert!(leak.closed.value > 2.0 * leak.open.value);
}

#[test]
fn a_table_appended_to_itself_is_scored_with_copies_together() {
    let feature = |x: u64| numbers(&format!("x{x}"), ROWS, |row| noise(x, row % 120));
    let data = table((0..4).map(feature).collect(), [yes_or_no(ROWS, |row| noise(9, row % 120) > 0.0)]);
    let document = run(&data, &["forest"], KFOLD);
    let leak = priced(&document, FindingCode::DuplicateRows, &[]);
    assert!(leak.open.value > 0.9 && leak.closed.value < 0.65, "{leak:?}");
    assert!(find(&document.findings, FindingCode::NoBetterThanBaseline).is_some());
}

#[test]
fn a_few_copies_are_priced_when_they_are_most_of_a_rare_class() {
    let original = |row: usize| if row < 1000 { row } else { row % 10 };
    let feature = |x: u64| numbers(&format!("x{x}"), 1020, |row| noise(x, original(row)));
    let data = table((0..6).map(feature).collect(), [yes_or_no(1020, |row| original(row) < 10)]);
    let document = run(&data, &["knn:k=1"], KFOLD);
    assert_eq!(priced(&document, FindingCode::DuplicateRows, &[]).closed.beats_baseline, Some(false));
}

#[test]
fn patients_who_come_back_are_found_among_many_who_do_not() {
    let patient = |row: usize| if row < 300 { row } else { 300 + row % 50 };
    let feature =
        |x: u64| numbers(&format!("x{x}"), 500, |row| noise(x, patient(row)) + 0.02 * noise(10 + x, row));
    let columns = [
        numbers("patient_id", 500, |row| patient(row) as f64),
        yes_or_no(500, |row| noise(20, patient(row)) > 0.0),
    ];
    let data = table((0..4).map(feature).collect(), columns);
    let document = run(&data, &["knn:k=1"], KFOLD);
    assert_eq!(
        priced(&document, FindingCode::PossibleGroups, &["patient_id"]).closed.beats_baseline,
        Some(false)
    );
    let given = foldwise::check(&data.group("patient_id"), None).unwrap();
    assert!(find(&given.findings, FindingCode::PossibleGroups).is_none());
}

#[test]
fn rows_that_match_because_values_are_few_are_not_copies() {
    let feature = |x: u64| numbers(&format!("x{x}"), ROWS, |row| (noise(x, row) * 1.5).round());
    let data =
        table((0..4).map(feature).collect(), [yes_or_no(ROWS, |row| noise(0, row) + noise(9, row) > 0.0)]);
    assert!(find(&run(&data, &["nb"], KFOLD).findings, FindingCode::DuplicateRows).is_none());
}

#[test]
fn groups_are_found_by_name_by_likeness_and_in_a_prefix() {
    for identity in [
        words("subject", ROWS, |row| format!("S{}", row / 8)),
        numbers("patient_id", ROWS, |row| (row / 8) as f64),
        words("v7", ROWS, |row| format!("k{}", row / 8)),
        numbers("v7", ROWS, |row| (100 + row / 8) as f64),
        numbers("batch", ROWS, |row| (20_240_301 + row / 8 * 7 % 30) as f64),
        numbers("股票代码", ROWS, |row| (600_000 + row / 8) as f64),
        words("编号", ROWS, |row| {
            format!("{}{}", 1000 + row / 8, "甲乙丙丁戊己庚辛".chars().nth(row % 8).unwrap())
        }),
        words("code", ROWS, |row| format!("P{:02} ({})", row / 8, row % 8)),
        numbers("住院号", ROWS, |row| if row % 8 == 0 { (7 * row) as f64 } else { f64::NAN }),
        numbers("born", ROWS, |row| (19_800_301 + row / 8 * 7 % 30) as f64),
        words("file", ROWS, |row| format!("rec_S{:02}_{}", row / 8, row % 8)),
        words("mouse", ROWS, |row| format!("{}.{}{}", 1 + row / 40, row / 8 % 5, ["M", "F"][row / 8 % 2])),
        words("Sample", ROWS, |row| format!("{}.{}", 1 + row / 8, 1 + row % 8)),
        words("file", ROWS, |row| format!("S{}{:05}.asd", row / 8, 1 + row % 8)),
        words("就诊号", ROWS, |row| format!("{}{:02}", 310_000 + row / 8 * 37, 1 + row % 8)),
    ] {
        let name = identity.name.clone();
        let document = run(&patients(identity), &["knn"], KFOLD);
        let leak = priced(&document, FindingCode::PossibleGroups, &[&name]);
        assert!(leak.open.value > 0.9 && leak.closed.beats_baseline == Some(false), "{name}: {leak:?}");
    }
}

#[test]
fn identifiers_that_open_with_the_class_are_no_groups() {
    let feature =
        |x: u64| numbers(&format!("x{x}"), ROWS, |row| 3.0 * noise(x, row % 6) + noise(10 + x, row));
    let columns =
        [words("file", ROWS, |row| format!("kind{}_{row}.jpg", row % 6)), words("y", ROWS, |row| row % 6)];
    let findings = foldwise::check(&table((0..4).map(feature).collect(), columns), None).unwrap().findings;
    assert!(find(&findings, FindingCode::PossibleGroups).is_none());
}

#[test]
fn missing_identifiers_in_a_sorted_file_are_no_groups() {
    let id = numbers("patient_id", ROWS, |row| if row % 5 < 3 { (7 * row) as f64 } else { f64::NAN });
    let data = table(noise_columns(4, ROWS), [id, yes_or_no(ROWS, |row| row < ROWS / 2)]);
    assert!(find(&foldwise::check(&data, None).unwrap().findings, FindingCode::PossibleGroups).is_none());
}

#[test]
fn quarters_are_followed_in_time() {
    let quarters = words("when", ROWS, |row| format!("Q{} {}", 1 + row % 4, 1950 + row / 4));
    let drift = numbers("x", ROWS, |row| row as f64 + noise(1, row));
    let document =
        run(&table(vec![quarters, drift], [yes_or_no(ROWS, |row| row / 15 % 2 == 0)]), &["knn"], KFOLD);
    assert!(priced(&document, FindingCode::TimeOrder, &["when"]).closed.value < 0.65);
    assert_eq!(document.leaks.len(), 1);
}

#[test]
fn a_speaker_who_says_every_vowel_is_a_group_too() {
    let (speaker, vowel) = (|row| row / 24, |row| row % 6);
    let feature = |x: u64| {
        numbers(&format!("x{x}"), ROWS, |row| {
            3.0 * noise(x, vowel(row))
                + noise(x + 5, 6 * speaker(row) + vowel(row))
                + 0.1 * noise(x + 10, row)
        })
    };
    let data =
        table((0..3).map(feature).collect(), [words("speaker", ROWS, speaker), words("y", ROWS, vowel)]);
    let findings = foldwise::check(&data, None).unwrap().findings;
    assert_eq!(find(&findings, FindingCode::PossibleGroups).unwrap().columns, ["speaker"]);
}

#[test]
fn the_closed_score_is_the_one_that_group_gives_even_for_a_dropped_column() {
    let mut data = patients(words("subject", ROWS, |row| format!("S{}", row / 8)));
    let grouped = run(&data.clone().group("subject"), &["knn"], KFOLD);
    assert!(grouped.leaks.is_empty());
    data.roles.drop = vec!["subject".into()];
    let document = run(&data, &["knn"], KFOLD);
    assert_eq!(
        priced(&document, FindingCode::PossibleGroups, &["subject"]).closed.value,
        value(&grouped, "accuracy")
    );
}

#[test]
fn folds_that_already_keep_groups_whole_raise_nothing() {
    let data = patients(words("subject", ROWS, |row| format!("S{}", row / 8)));
    assert!(
        find(
            &run(&data, &["knn"], "kfold:k=10,shuffle=false,stratify=false").findings,
            FindingCode::PossibleGroups
        )
        .is_none()
    );
}

#[test]
fn a_target_that_drifts_is_scored_forward_in_time() {
    let drift = numbers("x", ROWS, |row| row as f64 + noise(1, row));
    let data = table(vec![days(), drift], [yes_or_no(ROWS, |row| row / 15 % 2 == 0)]);
    let document = run(&data, &["knn"], KFOLD);
    let leak = priced(&document, FindingCode::TimeOrder, &["when"]);
    assert!(leak.open.value > 0.85 && leak.closed.value < 0.65);
    assert_eq!(leak.closed.value, value(&run(&data.time("when"), &["knn"], "time:k=5"), "accuracy"));
}

#[test]
fn dates_that_were_saved_as_numbers_give_the_result_of_written_ones() {
    let document = |dates: Column| {
        let drift = numbers("x", ROWS, |row| row as f64 + noise(1, row));
        run(&table(vec![dates, drift], [yes_or_no(ROWS, |row| row / 15 % 2 == 0)]), &["knn"], KFOLD)
    };
    let day = |row: usize| row * 29 / ROWS;
    let written = document(words("date", ROWS, |row| format!("2024-03-{:02}", 1 + day(row))));
    priced(&written, FindingCode::TimeOrder, &["date"]);
    for first in [45_352, 20_240_301] {
        let numbered = document(numbers("date", ROWS, |row| (first + day(row)) as f64));
        assert_eq!(numbered.findings, written.findings);
        assert_eq!(value(&numbered, "accuracy"), value(&written, "accuracy"));
    }
}

#[test]
fn months_and_years_are_times_unless_they_are_seasons_or_ages() {
    let is_time = |name: &str, month: fn(usize) -> usize| {
        let columns = [
            numbers(name, ROWS, |row| month(row) as f64),
            numbers("y", ROWS, |row| (month(row) as f64).sin() + noise(9, row) / 9.0),
        ];
        let findings = foldwise::check(&table(noise_columns(2, ROWS), columns), None).unwrap().findings;
        find(&findings, FindingCode::TimeOrder).is_some()
    };
    assert!(is_time("ym", |row| 202_001 + row / 48 * 100 + row / 4 % 12));
    assert!(is_time("月份", |row| row / 4));
    assert!(is_time("年份", |row| 2015 + row / 30));
    assert!(!is_time("month", |row| row * 37 % 60));
    assert!(!is_time("出生日期", |row| 19_800_301 + row / 8));
    assert!(!is_time("month", |row| 1 + row % 12));
    assert!(["发生日期", "newborn_visit_date"].iter().all(|name| is_time(name, |row| 20_240_301 + row / 8)));
    assert!(!is_time("postcode", |row| 200_001 + row % 12));
}

#[test]
fn dates_and_groups_that_say_nothing_of_the_rows_raise_nothing() {
    let columns = [
        days(),
        words("site", ROWS, |row| format!("s{}", row % 12)),
        yes_or_no(ROWS, |row| noise(0, row) + noise(9, row) > 0.0),
    ];
    let document = run(&table(noise_columns(3, ROWS), columns), &["nb"], KFOLD);
    assert!(
        document.findings.iter().all(|finding| finding.code == FindingCode::IdColumn),
        "{:?}",
        document.findings
    );
}

#[test]
fn without_the_audit_a_suspect_is_named_but_not_priced() {
    let data = patients(words("subject", ROWS, |row| format!("S{}", row / 8)));
    let document =
        compare(&data, &CompareOptions { audit: false, ..options(&["knn"], &[KFOLD]) }).unwrap().document;
    assert!(document.leaks.is_empty() && document.models[0].training.is_none());
    assert!(document.verdict.sentences[0].en.contains("subject"));
}

#[test]
fn noise_with_a_rare_class_is_no_better_than_the_baseline() {
    let document = run(
        &table(noise_columns(4, 500), [yes_or_no(500, |row| row % 25 == 0)]),
        &["knn", "nb", "tree"],
        KFOLD,
    );
    assert!(value(&document, "accuracy") > 0.95);
    assert!(
        [FindingCode::NoBetterThanBaseline, FindingCode::Imbalance].iter().all(|&code| find(
            &document.findings,
            code
        )
        .is_some())
    );
}

#[test]
fn the_samples_raise_no_false_alarm() {
    for sample in ["iris", "wine", "breast_cancer", "digits", "diabetes", "penguins"] {
        let findings = foldwise::check(&Data::new(format!("sample:{sample}")), None).unwrap().findings;
        let leaks = [FindingCode::TargetLeak, FindingCode::PossibleGroups, FindingCode::TimeOrder];
        assert!(findings.iter().all(|finding| !leaks.contains(&finding.code)), "{sample}: {findings:?}");
    }
}

#[test]
fn groups_are_found_at_the_end_of_an_identifier_and_in_a_few_merged_cells() {
    let eyes = |x: u64| numbers(&format!("x{x}"), ROWS, |row| noise(x, row / 2) + 0.1 * noise(10 + x, row));
    let id = words("id", ROWS, |row| format!("{}_{:03}", ["OD", "OS"][row % 2], row / 2));
    let data = table((0..4).map(eyes).collect(), [id, yes_or_no(ROWS, |row| noise(20, row / 2) > 0.0)]);
    priced(&run(&data, &["knn:k=1"], KFOLD), FindingCode::PossibleGroups, &["id"]);

    let visits = |x: u64| numbers(&format!("x{x}"), 96, |row| noise(x, row / 12) + 0.1 * noise(10 + x, row));
    let id = words("patient_id", 96, |row| if row % 12 == 0 { format!("P{row}") } else { String::new() });
    let data = table((0..4).map(visits).collect(), [id, yes_or_no(96, |row| row / 12 % 2 == 0)]);
    priced(&run(&data, &["knn:k=1"], KFOLD), FindingCode::PossibleGroups, &["patient_id"]);
}

#[test]
fn one_year_of_months_is_a_time_and_a_birthday_is_not() {
    let is_time = |column: Column| {
        let data = table(
            noise_columns(1, ROWS),
            [column, numbers("y", ROWS, |row| row as f64 + 9.0 * noise(5, row))],
        );
        find(&run(&data, &["ridge"], KFOLD).findings, FindingCode::TimeOrder).is_some()
    };
    assert!(is_time(numbers("month", ROWS, |row| (202_301 + row / 20) as f64)));
    assert!(!is_time(numbers("postcode", ROWS, |row| (200_001 + row / 20) as f64)));
    for (name, is_birth) in [("患者生日", true), ("dateofbirth", true), ("DOB1", true), ("发生日期", false)]
    {
        assert_eq!(is_time(Column { name: name.into(), ..days() }), !is_birth, "{name}");
    }
}

#[test]
fn the_other_indicators_of_a_one_hot_target_are_a_leak() {
    let class = |row: usize| (20.0 * noise(9, row).abs()) as usize % 15;
    let indicator =
        |own: usize| words(&format!("y{own}"), ROWS, |row| ["False", "True"][usize::from(class(row) == own)]);
    let document = run(&table(noise_columns(2, ROWS), (0..15).map(indicator)), &["logistic"], KFOLD);
    let named = &find(&document.findings, FindingCode::TargetLeak).unwrap().columns;
    assert_eq!(*named, Vec::from_iter((0..14).map(|own| format!("y{own}"))));
}
