//! Leaks and false alarms in tables as hospitals, surveys and instruments export them.

use super::leaks::priced;
use super::*;

const ROWS: usize = 400;

fn findings(column: Column, target: Column) -> Vec<Finding> {
    foldwise::check(&table(noise_columns(2, ROWS), [column, target]), None).unwrap().findings
}

#[test]
fn a_clock_is_a_time_and_a_duration_is_not() {
    let is_time = |name: &str, first: f64, place: fn(usize) -> usize| {
        let target = yes_or_no(ROWS, |row| place(row) / 15 % 2 == 1);
        let found = findings(numbers(name, ROWS, |row| first + 0.5 * place(row) as f64), target);
        find(&found, FindingCode::TimeOrder).is_some()
    };
    for name in ["Time (s)", "时间/s", "t", "elapsed_ms", "window_start", "TransactionDT"] {
        assert!(is_time(name, 0.0, |row| row) && !is_time(name, 0.0, |row| row * 137 % ROWS), "{name}");
    }
    assert!(
        !is_time("curing_time", 0.0, |row| row / 20 * 20)
            && !is_time("curing_time", 0.0, |row| row % 12 * 15)
    );
    assert!(!is_time("T (K)", 0.0, |row| row) && !is_time("age_at_diagnosis", 0.0, |row| row));
    assert!(is_time("created_at", 1.7e12, |row| row * 137 % ROWS) && !is_time("weight", 0.0, |row| row));
}

#[test]
fn measurements_in_text_are_no_groups_and_are_named_with_a_remedy() {
    let spellings: [fn(f64) -> String; 5] = [
        |size| if size > 6.0 { format!("{:.2}亿", size - 5.0) } else { format!("{:.0}万", 1500.0 * size) },
        |size| format!("{size:.1}×{:.1}cm", (size * 97.0) % 5.0),
        |size| format!("{size:.2}({})", if size > 5.0 { "阳性" } else { "阴性" }),
        |size| format!("{:.0}/{:.0}", 100.0 + 6.0 * size, 60.0 + (size * 997.0) % 30.0),
        |size| format!("{:.2}×10^{:.0}", 1.0 + size % 1.0, size.floor()),
    ];
    for spell in spellings {
        let column = words("size", ROWS, |row| spell(5.0 + 5.0 * noise(7, row)));
        let found = findings(column, yes_or_no(ROWS, |row| noise(7, row) + 0.3 * noise(8, row) > 0.0));
        assert!(found.len() == 1 && found[0].message.en.contains("are measurements"), "{found:?}");
    }
}

#[test]
fn lists_of_choices_are_named_and_pairs_of_places_are_not() {
    let is_named = |cell: &dyn Fn(usize) -> String| {
        let found = findings(words("q", ROWS, cell), yes_or_no(ROWS, |row| row % 2 == 0));
        found.iter().any(|finding| finding.message.en.contains("several choices"))
    };
    for (joiner, choices) in [("┋", 6), (", ", 6), (";", 12)] {
        let chosen = |row| (0..choices).filter(move |&choice| noise(20 + choice, row) > 0.0);
        assert!(is_named(&|row| chosen(row)
            .map(|own| format!("app {own}"))
            .collect::<Vec<_>>()
            .join(joiner)));
    }
    assert!(!is_named(&|row| format!("town {}, land {}", row % 7, row % 9)));
}

#[test]
fn a_column_that_is_mostly_filled_in_after_the_outcome_is_a_leak() {
    let has_died = |row| noise(9, row) > 0.3;
    let is_noted = |row| has_died(row) && row % 11 > 0;
    for column in [
        numbers("later", ROWS, |row| if is_noted(row) { noise(8, row) } else { f64::NAN }),
        words("later", ROWS, |row| if is_noted(row) { "死亡" } else { ["转院", "回家"][row % 2] }),
    ] {
        let target = Column { name: "院内死亡".into(), ..yes_or_no(ROWS, has_died) };
        let document = run(&table(noise_columns(2, ROWS), [column, target]), &["tree"], KFOLD);
        assert!(priced(&document, FindingCode::TargetLeak, &["later"]).closed.value < 0.7);
    }
    let is_tested = |row| noise(8, row) < if has_died(row) { 0.8 } else { -0.6 };
    let test = numbers("test", ROWS, |row| if is_tested(row) { noise(7, row) } else { f64::NAN });
    assert!(find(&findings(test, yes_or_no(ROWS, has_died)), FindingCode::TargetLeak).is_none());
}

#[test]
fn the_total_of_a_long_scale_is_a_leak() {
    let item = |item: u64, row: usize| (3.0 + 2.4 * noise(item, row)).round();
    let items = (0..33).map(|own| numbers(&format!("q{own}"), ROWS, |row| item(own, row)));
    let total = numbers("total", ROWS, |row| (0..30).map(|own| item(own, row)).sum());
    let found = foldwise::check(&table(items.collect(), [total]), None).unwrap().findings;
    let named = &find(&found, FindingCode::TargetLeak).unwrap().columns;
    assert_eq!(*named, Vec::from_iter((0..30).map(|own| format!("q{own}"))));
}

#[test]
fn a_test_that_a_rare_class_always_gets_and_an_answer_inside_the_targets_name_are_no_leak() {
    let is_ill = |row: usize| row % 20 == 1;
    let is_tested = |row| is_ill(row) || noise(8, row) > 0.7;
    for column in [
        numbers("lactate", ROWS, |row| if is_tested(row) { noise(7, row) } else { f64::NAN }),
        words("fever", ROWS, |row| if is_ill(row) && row > 40 { "No" } else { "Yes" }),
    ] {
        let target = Column { name: "diagnosis".into(), ..yes_or_no(ROWS, is_ill) };
        assert!(find(&findings(column, target), FindingCode::TargetLeak).is_none());
    }
}

#[test]
fn a_grade_and_a_time_of_follow_up_are_leaks() {
    let is_leak = |column, target| find(&findings(column, target), FindingCode::TargetLeak).is_some();
    let mark = |row| 70.0 + 25.0 * noise(9, row);
    let grade = |blur: f64| {
        words("grade", ROWS, |row| ["F", "C", "A"][((mark(row) + blur * noise(8, row)) / 20.0) as usize % 3])
    };
    assert!(is_leak(grade(0.0), numbers("y", ROWS, mark)) && !is_leak(grade(4.0), numbers("y", ROWS, mark)));
    let response = numbers("y", ROWS, |row| (10 * (row % 5)) as f64 + 3.5 * noise(9, row));
    assert!(!is_leak(numbers("dose", ROWS, |row| (row % 5) as f64), response));
    for (time, outcome, expected) in [
        ("OS_time", "OS_status", true),
        ("生存时间(月)", "生存状态", true),
        ("time", "DEATH_EVENT", true),
        ("operation_time", "status", false),
        ("OS_time", "sex", false),
        ("days_since_os_update", "crash_event", false),
    ] {
        let target = Column {
            name: outcome.into(),
            ..yes_or_no(ROWS, |row| noise(9, row) + 2.0 * noise(8, row) < 0.0)
        };
        assert_eq!(is_leak(numbers(time, ROWS, mark), target), expected, "{time}");
    }
}

#[test]
fn yesterdays_price_is_no_leak_and_tomorrows_is() {
    let price = |day: usize| (0..=day).map(|step| 0.3 + noise(9, step)).sum::<f64>();
    let leaks = |day_of: fn(usize) -> usize, other: fn(usize) -> usize| {
        let columns = vec![
            numbers("day", ROWS, |row| 0.5 + day_of(row) as f64),
            numbers("other", ROWS, |row| price(other(day_of(row)))),
            numbers("near", ROWS, |row| price(day_of(row) - 1) + 0.2 * noise(8, row)),
        ];
        let data = table(columns, [numbers("y", ROWS, |row| price(day_of(row)))]).time("day");
        find(&foldwise::check(&data, None).unwrap().findings, FindingCode::TargetLeak).is_some()
    };
    for day_of in [|row| row + 1, |row| ROWS - row] as [fn(usize) -> usize; 2] {
        assert!(!leaks(day_of, |day| day - 1) && leaks(day_of, |day| day + 1));
    }
}

#[test]
fn a_date_in_three_columns_is_followed() {
    let part = |name, of_day: fn(usize) -> usize| numbers(name, ROWS, |row| of_day(row) as f64);
    let columns = vec![
        part("年", |day| 2020 + day / 336),
        part("月", |day| 1 + day / 28 % 12),
        part("日", |day| 1 + day % 28),
        numbers("x", ROWS, |row| row as f64 + noise(1, row)),
    ];
    let seasonal = numbers("y", ROWS, |day| noise(7, day / 28 % 12) + 0.2 * noise(8, day));
    let found = foldwise::check(&table(columns.clone(), [seasonal]), None).unwrap().findings;
    assert!(find(&found, FindingCode::TimeOrder).is_none());
    let data = table(columns, [yes_or_no(ROWS, |row| noise(9, row / 12) > 0.0)]);
    assert!(
        priced(&run(&data, &["tree:max_splits=40"], KFOLD), FindingCode::TimeOrder, &["年"]).closed.value
            < 0.65
    );
    let recommended = foldwise::check(&data, None).unwrap().recommendation;
    assert!(recommended.time.is_none() && recommended.reason.en.contains("--time COLUMN"));
}

#[test]
fn four_batteries_are_groups_but_four_sites_kinds_of_sample_and_diameters_are_not() {
    let is_grouped = |column: Column| {
        let target = numbers("y", ROWS, |row| (row / 100) as f64 + 0.2 * noise(9, row));
        find(&findings(column, target), FindingCode::PossibleGroups).is_some()
    };
    let named = |name, size| words(name, ROWS, |row| format!("B{}", row / size));
    assert!(is_grouped(named("battery_id", 100)) && is_grouped(named("井号", 100)));
    assert!(!is_grouped(named("subject", 100)) && !is_grouped(named("battery", 100)));
    assert!(!is_grouped(named("site", 100)) && !is_grouped(named("Sample", 50)));
    assert!(!is_grouped(numbers("ID (mm)", ROWS, |row| row as f64 / 9.0 + noise(7, row))));
}

#[test]
fn matched_pairs_lead_with_the_higher_score_of_whole_pairs() {
    let matched =
        |x: u64| numbers(&format!("x{x}"), ROWS, |row| noise(x, row / 2) + 0.01 * noise(10 + x, row));
    let columns = [numbers("pair_id", ROWS, |row| (row / 2) as f64), yes_or_no(ROWS, |row| row % 2 == 1)];
    let document = run(&table((0..4).map(matched).collect(), columns), &["knn:k=1"], KFOLD);
    let leak = priced(&document, FindingCode::PossibleGroups, &["pair_id"]);
    assert!(leak.open.value < 0.2 && leak.closed.value > 0.45);
}

#[test]
fn every_level_of_a_category_counts() {
    let town = |row: usize| row % 150;
    let columns = vec![words("town", 900, |row| format!("t{}", town(row)))];
    let data = table(columns, [numbers("y", 900, |row| noise(1, town(row)) + 0.1 * noise(2, row))]);
    assert!(value(&run(&data, &["ridge"], KFOLD), "r2") > 0.9);
}
