//! Rows of one patient stay related through every command, and through the files between them.

use serde_json::Value;

use super::{Desk, noise};

const VISITS: usize = 6;

/// Twenty patients whose visits are alike, and whose class nothing else tells.
fn desk() -> Desk {
    let visit = |row: usize| {
        let (patient, number) = (row / VISITS, row % VISITS);
        let [a, b] = [0, 1].map(|column| noise(patient, column) + 0.02 * noise(row, column + 2));
        format!("P{patient:02}_{number},{},{a:.4},{b:.4},{}\n", 100 + 3 * patient, patient % 2)
    };
    let desk = Desk::new();
    desk.write(
        "d.csv",
        "visit,patient,a,b,ill\n".to_owned() + &(0..20 * VISITS).map(visit).collect::<String>(),
    );
    desk
}

/// A table with a line for each visit, last first.
fn by_visit(header: &str, cells: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("P{:02}_{},{}\n", row / VISITS, row % VISITS, cells(row));
    format!("visit,{header}\n") + &(0..20 * VISITS).rev().map(line).collect::<String>()
}

fn finds(document: &Value, code: &str) -> bool {
    document["findings"].as_array().unwrap().iter().any(|finding| finding["code"] == code)
}

fn accuracy(document: &Value) -> &Value {
    &document["results"][0]["metrics"]["accuracy"]
}

#[test]
fn a_fold_file_keeps_the_groups_that_it_was_made_with() {
    let desk = desk();
    let grouped = desk.json("compare d.csv --group patient --model knn:k=1/9 --cv kfold:k=4 --out first");
    for again in [
        "compare d.csv --model knn:k=1/9 --cv file:path=first/folds.csv",
        "compare d.csv --model knn:k=1/9 --cv file:path=first/folds.csv --drop patient",
        "score d.csv --predictions first/predictions.csv --folds first/folds.csv",
    ] {
        let document = desk.json(again);
        assert_eq!(
            (accuracy(&document), &document["data"]["group"]),
            (accuracy(&grouped), &"patient".into())
        );
    }
}

#[test]
fn results_never_replace_the_fold_file_that_they_follow() {
    let desk = desk();
    desk.succeed("split d.csv --cv kfold:k=3 --out out");
    let run = desk.run("compare d.csv --model nb --cv file:path=out/folds.csv --out out --overwrite");
    assert!(run.status == Some(2) && run.errors.contains("overwrite the input"), "{run:?}");
}

#[test]
fn split_and_fit_name_the_groups_that_they_were_not_given() {
    let desk = desk();
    for command in ["split d.csv", "fit d.csv --model nb --out m"] {
        assert!(finds(&desk.json(command), "possible_groups"), "{command}");
        assert!(!finds(&desk.json(&format!("{command} --group patient")), "possible_groups"), "{command}");
    }
}

#[test]
fn groups_of_single_rows_do_not_hide_the_real_ones() {
    let document = desk().json("compare d.csv --group visit --drop patient --model knn:k=1 --cv kfold");
    let leak = &document["leaks"][0];
    assert!(leak["code"] == "possible_groups" && leak["matters"] == true, "{leak}");
}

#[test]
fn files_that_travel_without_the_verdict_show_an_open_leak() {
    let desk = desk();
    let document = desk.json("compare d.csv --model knn:k=1 --cv kfold --out open");
    let closed = document["leaks"][0]["scores"][0]["closed"].as_f64().unwrap();
    let results = desk.read("open/results.csv");
    let last: Vec<&str> = results.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!(last[0], "accuracy_leak_closed:patient");
    assert!((last[1].parse::<f64>().unwrap() - closed).abs() < 1e-12);
    for figure in ["scores", "roc"] {
        assert!(desk.read(&format!("open/figures/{figure}.svg")).contains("Suspected leak left open"));
    }

    desk.json("compare d.csv --group patient --model knn:k=1 --cv kfold --out closed");
    assert!(
        ["results.csv", "figures/scores.svg"]
            .iter()
            .all(|file| !desk.read(&format!("closed/{file}")).contains("leak"))
    );
}

#[test]
fn a_group_typed_in_another_case_is_the_same_group() {
    let desk = Desk::new();
    let visit =
        |row: usize| format!("{}{:02},{},{}\n", ["s", "S"][row % 2], row / 4, noise(row, 0), row / 4 % 2);
    desk.write("d.csv", "subject,a,ill\n".to_owned() + &(0..24).map(visit).collect::<String>());
    assert_eq!(desk.json("split d.csv --group subject --cv loo")["splits"].as_array().unwrap().len(), 6);
}

#[test]
fn folds_that_come_with_predictions_must_keep_groups_whole() {
    let desk = desk();
    desk.write(
        "p.csv",
        by_visit("split,prediction", |row| format!("1.{},{}", 1 + row % 3, row / VISITS % 2)),
    );
    assert_eq!(desk.json("score d.csv --predictions p.csv")["schemes"][0]["splits"], 3);
    let run = desk.run("score d.csv --predictions p.csv --group patient");
    assert!(run.status == Some(1) && run.errors.contains("on two sides"), "{run:?}");
}

#[test]
fn predictions_and_folds_are_matched_by_the_identifier_that_they_carry() {
    let desk = desk();
    desk.write("p.csv", by_visit("prediction", |row| (row / VISITS % 2).to_string()));
    assert_eq!(accuracy(&desk.json("score d.csv --predictions p.csv --out scored"))["value"], 1.0);
    let again = desk.json("score d.csv --predictions scored/predictions.csv --folds scored/folds.csv");
    assert_eq!(accuracy(&again)["value"], 1.0);

    desk.write("f.csv", by_visit("fold", |row| (row / 60).to_string()));
    assert_eq!(desk.json("split d.csv --cv file:path=f.csv")["splits"][0]["test"][0], 1);
    desk.write("p.csv", desk.read("p.csv").replace("P03_1", "P33_1"));
    assert!(desk.run("score d.csv --predictions p.csv").errors.contains("no row of the data has \"P33_1\""));
}

#[test]
fn scores_of_the_wrong_class_are_refused() {
    let desk = desk();
    desk.write("p.csv", by_visit("prediction,score:1", |row| ["0,0.8", "1,0.3"][row % 2].into()));
    assert!(desk.run("score d.csv --predictions p.csv").errors.contains("contradict every prediction"));
    desk.write("p.csv", desk.read("p.csv").replace("score:1", "score:0"));
    desk.succeed("score d.csv --predictions p.csv");
}
