//! A file to predict or to test on is read as the training data was, however few rows it has.

use super::*;

/// A desk with a model of `y = 10 x`, fitted on a file whose cells of x are `written`.
fn fitted(written: impl Fn(usize) -> String) -> Desk {
    let desk = Desk::new();
    let lines = (1..=40).map(|x| format!("{};{}\n", written(x), 10 * x));
    desk.write("train.csv", format!("x;y\n{}", lines.collect::<String>()));
    desk.succeed("fit train.csv --model linear --features x --out m");
    desk
}

fn predictions(desk: &Desk, file: &str) -> Vec<f64> {
    desk.write("new.csv", file);
    let last = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap().round();
    desk.succeed("predict m new.csv").lines().skip(1).map(last).collect()
}

#[test]
fn training_settles_the_decimal_mark_the_unit_and_the_order_of_dates() {
    assert_eq!(predictions(&fitted(|x| format!("{x},5")), "id,x\na,\"2,500\"\n"), [20.0]);
    assert_eq!(predictions(&fitted(|x| format!("{x},5")), "id;x\na;2.500\n"), [24_995.0]);
    assert_eq!(predictions(&fitted(|x| format!("{x},5")), "day,x\n2024-01-01,2.500\n"), [20.0]);
    assert_eq!(predictions(&fitted(|x| format!("{x}℃")), "id,x\na,5.5°C\n"), [55.0]);
    assert_eq!(predictions(&fitted(|x| format!("{x} kg")), "id,x\na,5 kg\n"), [50.0]);
    let day = |x: usize| if x <= 31 { format!("{x}/1/2024") } else { format!("{}/2/2024", x - 31) };
    assert_eq!(predictions(&fitted(day), "id,x\na,3/2/2024\n"), [340.0]);
}

#[test]
fn another_scale_is_refused_in_a_file_to_predict_and_in_a_test_file() {
    type Written = fn(usize) -> String;
    let cases: [(Written, &str); 6] = [
        (|x| format!("{x} kg"), "5500.5 g"),
        (|x| format!("{x} kg"), "5 lb"),
        (|x| format!("{x}%"), "45"),
        (|x| format!("{x}.5"), "45%"),
        (|x| format!("{}", 20_200_001 + 100 * (x % 12 + 1) + x / 12), "2020-03-05"),
        (|x| format!("{}-03-05", 1980 + x), "20200305"),
    ];
    for (written, cell) in cases {
        let desk = fitted(written);
        desk.write("new.csv", format!("x;y\n{cell};1\n{cell};2\n"));
        for command in ["predict m new.csv", "check train.csv --features x --test new.csv"] {
            let run = desk.run(command);
            assert!(run.status == Some(1) && run.errors.contains("column \"x\""), "{cell}: {run:?}");
        }
    }
}

#[test]
fn a_row_of_missing_cells_keeps_its_place() {
    let desk = fitted(|x| format!("{x}.0"));
    assert_eq!(predictions(&desk, "x\n1\n\"\"\n3\n\n"), [10.0, 205.0, 30.0]);
    assert_eq!(predictions(&desk, "name,x\nAl Ray,1\n,\nBo Lin,2\nDi Fox,\n"), [10.0, 20.0, 205.0]);
}

#[test]
fn a_submission_takes_the_named_identifier_before_an_index() {
    let desk = fitted(|x| format!("{x}.0"));
    desk.write("new.csv", ",z,PassengerId,x\n0,0.1,892,1\n1,0.7,893,2\n");
    assert!(desk.succeed("predict m new.csv --submission prediction").starts_with("PassengerId,y\n892,"));
}

#[test]
fn the_workbook_has_the_scores_on_the_test_file() {
    let desk = fitted(|x| format!("{x}.0"));
    desk.write("test.csv", "x,y\n50,503\n60,597\n");
    desk.succeed("compare train.csv --model linear --cv kfold --test test.csv --out out");
    let options = foldwise_io::ReadOptions { sheet: Some("Test file".into()), ..Default::default() };
    let sheet = foldwise_io::read(desk.path("out/results.xlsx"), &options).unwrap();
    let cell = |column: &str| sheet.column(column).unwrap().cell(0);
    assert!(cell("metric") == "rmse" && (cell("value").parse::<f64>().unwrap() - 3.0).abs() < 1e-9);
}
