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
    assert!(is_time("created_at", 1.7e12, |row| row * 137 % ROWS) && !is_time("weight", 0.0, |row| row));
}

#[test]
fn measurements_in_text_are_no_groups_and_are_named_with_a_remedy() {
    let spellings: [fn(f64) -> String; 4] = [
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
