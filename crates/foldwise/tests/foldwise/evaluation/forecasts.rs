//! Scores and claims forward in time.

use super::*;

const ROWS: usize = 400;

fn walk(name: &str, stream: u64) -> Column {
    numbers(name, ROWS, |row| (0..row).map(|step| noise(stream, step)).sum())
}

fn clock() -> Column {
    numbers("t", ROWS, |row| row as f64)
}

#[test]
fn the_order_of_the_rows_counts_as_a_column_of_times_does() {
    let mut data = table(vec![clock(), walk("x", 1)], [walk("y", 2)]);
    data.roles.features = vec!["x".into()];
    let [by_order, by_column] = [data.clone(), data.time("t")].map(|data| run(&data, &["ridge"], "time"));
    assert_eq!(by_order.results[0].metrics, by_column.results[0].metrics);
}

#[test]
fn unrelated_walks_seldom_beat_the_baseline() {
    for cv in ["time", "holdout"] {
        let wins = |seed: &u64| {
            let data =
                table(vec![clock(), walk("a", 3 * seed), walk("b", 3 * seed + 1)], [walk("y", 3 * seed + 2)]);
            run(&data.time("t"), &["ridge"], cv).verdict.claim.unwrap().beats_baseline == Some(true)
        };
        assert!((0..60).filter(wins).count() <= 6, "{cv}");
    }
}

#[test]
fn a_model_that_is_no_better_than_the_row_before_is_told_so() {
    let previous = |y: Column| {
        let x = numbers("x", ROWS, |row| y.cell(row as u32).parse::<f64>().unwrap() + 2.0 * noise(7, row));
        run(&table(vec![clock(), x], [y]).time("t"), &["ridge"], "time").verdict.claim.unwrap().previous_row
    };
    // Each step is uniform from -1 to 1, with a deviation of 0.577.
    assert!(previous(walk("y", 1)).is_some_and(|rmse| (rmse - 0.577).abs() < 0.05));
    assert_eq!(previous(numbers("y", ROWS, |row| 9.0 * noise(1, row))), None);
}

#[test]
fn a_panel_whose_groups_start_together_has_intervals() {
    let columns =
        vec![numbers("t", ROWS, |row| (row / 40) as f64), numbers("g", ROWS, |row| (row % 40) as f64)];
    let x = numbers("x", ROWS, |row| noise(1, row));
    let data = table(columns, [x, numbers("y", ROWS, |row| noise(1, row) + 0.1 * noise(2, row))]);
    let claim = run(&data.time("t").group("g"), &["ridge"], "holdout").verdict.claim.unwrap();
    assert!(claim.interval.is_some() && claim.beats_baseline == Some(true));
}

#[test]
fn old_rows_under_new_dates_are_a_leak_but_a_reading_that_stays_is_not() {
    let copies = |original: fn(usize) -> usize| {
        let x = |stream: u64| numbers(&format!("x{stream}"), ROWS, |row| noise(stream, original(row)));
        let data = table(vec![clock(), x(1), x(2)], [yes_or_no(ROWS, |row| noise(9, original(row)) > 0.0)]);
        let document = run(&data.time("t"), &["knn:k=1"], "time");
        document.leaks.iter().any(|leak| leak.code == FindingCode::DuplicateRows && leak.matters)
    };
    assert!(copies(|row| if row % 3 == 0 {
        row
    } else {
        (noise(5, row).abs() * row as f64) as usize / 3 * 3
    }));
    assert!(!copies(|row| row / 3));
}

#[test]
fn later_orders_of_one_product_are_no_copies() {
    let product = |row: usize| (40.0 * noise(5, row).abs()) as usize;
    let x = |stream: u64| numbers(&format!("x{stream}"), ROWS, |row| noise(stream, product(row)));
    let y = yes_or_no(ROWS, |row| noise(9, product(row)) + noise(8, row) > 0.0);
    let document = run(&table(vec![clock(), x(1), x(2)], [y]).time("t"), &["tree"], "time");
    assert!(find(&document.findings, FindingCode::DuplicateRows).is_none());
}
