//! `foldwise split`, and its fold file in the other commands.

use std::fs;

use serde_json::{Value, json};

use super::{Desk, classes_csv};

fn rows(split: &Value, side: &str) -> Vec<usize> {
    serde_json::from_value(split[side].clone()).unwrap()
}

fn files(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(desk.path(folder)).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

fn with_data() -> Desk {
    let desk = Desk::new();
    desk.write("data.csv", classes_csv(40, ["a", "b", "y"], &["no", "yes"]));
    desk
}

#[test]
fn each_side_gets_the_input_s_lines_as_they_were() {
    let line =
        |row: usize| format!("00{row};\"two\r\nlines\";1,50;{}\r\n", ["是", "否", "是", "否", ""][row % 5]);
    let (desk, header) = (Desk::new(), "id;note;price;y\r\n");
    desk.write("data.csv", header.to_owned() + &(1..=25).map(line).collect::<String>());
    let document = desk.json("split data.csv --cv holdout:validation=4,test=6 --out parts");
    assert_eq!(document["findings"][0]["code"], "missing_target");
    for (side, size) in [("train", 10), ("validation", 4), ("test", 6)] {
        let rows = rows(&document["splits"][0], side);
        assert!(rows.len() == size && rows.iter().all(|row| row % 5 != 4));
        assert_eq!(
            desk.read(&format!("parts/{side}.csv")),
            header.to_owned() + &rows.into_iter().map(line).collect::<String>()
        );
    }
}

#[test]
fn a_bootstrap_file_repeats_the_rows_that_were_drawn_again() {
    let desk = with_data();
    desk.succeed("split data.csv --cv bootstrap:repeats=2 --write files --out parts");
    assert_eq!(files(&desk, "parts"), ["test_1.csv", "test_2.csv", "train_1.csv", "train_2.csv"]);
    assert_eq!(desk.read("parts/train_2.csv").lines().count(), 41);
}

#[test]
fn the_table_shows_sizes_shares_groups_and_times() {
    let desk = Desk::new();
    let line = |row: usize| format!("2024年3月{}日,p{},{}\n", row + 1, row / 2, ["a", "b"][row % 2]);
    desk.write("data.csv", "day,patient,y\n".to_owned() + &(0..20).map(line).collect::<String>());
    let shown = desk.succeed("split data.csv --time day --group patient");
    let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("test 4 20.0% 2 50.0% 50.0% 2024-03-17 2024-03-20"), "{shown}");
    assert_eq!(files(&desk, "."), ["data.csv"]);
}

#[test]
fn a_fold_file_gives_the_scores_of_its_scheme_and_only_for_its_data() {
    let desk = with_data();
    desk.succeed("split data.csv --cv kfold:k=4,repeats=2 --seed 7 --out folds.csv");
    let metrics =
        |options: &str| desk.json(&format!("compare --model knn {options}"))["results"][0]["metrics"].take();
    let expected = metrics("data.csv --cv kfold:k=4,repeats=2 --seed 7");
    assert_eq!(metrics("data.csv --cv file:path=folds.csv --seed 7"), expected);

    let data = desk.read("data.csv");
    desk.write("saved_again.tsv", data.replace(',', "\t").replace('\n', "\r\n"));
    assert_eq!(metrics("saved_again.tsv --cv file:path=folds.csv --seed 7"), expected);
    let mut lines: Vec<&str> = data.lines().collect();
    lines.swap(1, 3);
    desk.write("other.csv", lines.join("\n"));
    let run = desk.run("compare other.csv --cv file:path=folds.csv");
    assert!(run.status == Some(1) && run.errors.contains("different data"), "{run:?}");
}

#[test]
fn a_column_of_folds_is_neither_the_target_nor_a_feature() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},{},{}\n", row * 7 % 11, ["a", "b"][row % 2], row / 10);
    desk.write("data.csv", "x,y,fold\n".to_owned() + &(0..30).map(line).collect::<String>());
    let data = desk.json("compare data.csv --model nb --cv column:name=fold")["data"].take();
    assert_eq!((&data["target"], &data["features"]), (&json!("y"), &json!(["x"])));
    assert_eq!(
        rows(&desk.json("split data.csv --cv column:name=fold")["splits"][1], "test"),
        (11..=20).collect::<Vec<_>>()
    );
}

#[test]
fn no_output_replaces_the_input_or_someone_else_s_file() {
    let desk = with_data();
    let data = desk.read("data.csv");
    desk.write("contest/train.csv", &data);
    desk.write("notes/test.csv", "mine");
    for arguments in [
        "contest/train.csv --out contest --overwrite",
        "data.csv --out data.csv --overwrite",
        "data.csv --out notes",
        "data.csv --out notes/test.csv",
    ] {
        assert_eq!(desk.run(&format!("split {arguments}")).status, Some(2), "{arguments}");
    }
    assert_eq!(
        [desk.read("data.csv"), desk.read("contest/train.csv"), desk.read("notes/test.csv")],
        [&data, &data, "mine"]
    );
    assert_eq!([files(&desk, "contest"), files(&desk, "notes")], [["train.csv"], ["test.csv"]]);
}

#[test]
fn splitting_again_leaves_no_side_of_the_earlier_split() {
    let desk = with_data();
    desk.succeed("split data.csv --cv holdout:validation=0.2 --out parts");
    desk.succeed("split data.csv --seed 1 --out parts");
    assert_eq!(files(&desk, "parts"), ["test.csv", "train.csv"]);
}

#[test]
fn a_refused_split_writes_nothing() {
    let desk = with_data();
    for arguments in
        ["--cv kfold:k=41", "--cv lpo:p=10", "--cv lpo --write files", "--drop a", "--write both"]
    {
        let run = desk.run(&format!("split data.csv --out parts {arguments}"));
        assert!(matches!(run.status, Some(1 | 2)) && run.output.is_empty(), "{run:?}");
    }
    assert_eq!(files(&desk, "."), ["data.csv"]);
}

#[test]
fn rows_are_not_set_aside_for_lacking_a_remark() {
    let desk = Desk::new();
    let line = |row: usize| format!("{row}.5,{},{}\n", row % 2, ["ok", "", ""][row % 3]);
    desk.write("d.csv", "x,y,seen\n".to_owned() + &(0..30).map(line).collect::<String>());
    let run = desk.run("split d.csv");
    assert!(run.status == Some(1) && run.errors.contains("only 10 of its 30 rows"), "{run:?}");
}

/// The numbers from 1 to 20 sum to 210.
#[test]
fn a_row_of_totals_is_not_dealt_into_a_fold() {
    let (desk, line) = (Desk::new(), |row| format!("{row},{}\n", 3 * row));
    desk.write("data.csv", format!("a,y\n{}", (1..=20).chain([210]).map(line).collect::<String>()));
    let run = desk.run("split data.csv --out folds");
    assert!(run.errors.contains("row 21 holds the sums"), "{}", run.errors);
    assert!(!desk.path("folds").exists());
}
