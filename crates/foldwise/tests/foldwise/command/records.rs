//! Tables as hospitals keep them, and what is said about them.

use super::*;

/// A desk with `t.csv`: a telling feature `x`, the `columns` that `cells` fills, and the target `y`.
fn desk_with(columns: &str, cells: impl Fn(usize) -> String, classes: [&str; 2]) -> Desk {
    let line = |row: usize| {
        let class = usize::from(!row.is_multiple_of(3));
        format!("{:.3},{},{}\n", class as f64 + 1.5 * noise(row, 0), cells(row), classes[class])
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("x,{columns},y\n{}", (0..120).map(line).collect::<String>()));
    desk
}

fn amount(row: usize) -> String {
    format!("{:.1}", 90.0 * noise(row, 1))
}

/// Each finding of a command, as its code and first column.
fn findings(desk: &Desk, arguments: &str) -> Vec<String> {
    let name = |finding: &Value| {
        format!("{} {}", finding["code"].as_str().unwrap(), finding["columns"][0].as_str().unwrap_or(""))
    };
    desk.json(arguments)["findings"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn a_class_beside_its_denial_is_positive_though_it_is_the_commoner() {
    let positive = |classes| desk_with("z", amount, classes).json("check t.csv")["data"]["positive"].clone();
    for pair in [
        ["未复发", "复发"],
        ["良性", "恶性"],
        ["无效", "有效"],
        ["(-)", "(+)"],
        ["No recurrence", "recurrence"],
    ] {
        assert_eq!(positive(pair), pair[1]);
    }
    for pair in [["非正常", "正常"], ["non-survivor", "survivor"]] {
        assert_eq!(positive(pair), pair[0]);
    }
}

#[test]
fn cells_that_could_be_read_another_way_are_named() {
    let cells = |row: usize| {
        let smoked = if row.is_multiple_of(4) { "无".into() } else { amount(row) };
        let size = format!("{}{}", 1 + row % 30, ["cm", "mm"][row % 2]);
        format!("{smoked},{size},{},{}", ["是", "否", "1", "0"][row / 3 % 4], 2_000_000 + row * 7919 % 90_001)
    };
    let found = findings(&desk_with("吸烟量,大小,高血压,病理号", cells, ["a", "b"]), "check t.csv");
    for finding in
        ["text_in_numbers 吸烟量", "text_in_numbers 大小", "similar_labels 高血压", "id_column 病理号"]
    {
        assert!(found.iter().any(|own| own == finding), "{finding} in {found:?}");
    }
}

#[test]
fn a_column_that_cannot_be_read_stops_only_the_runs_that_use_it() {
    let desk =
        desk_with("z,Ki67", |row| format!("{},{}{}", amount(row), row + 2, ["%", ""][row % 2]), ["a", "b"]);
    assert!(desk.run("compare t.csv --model nb").errors.contains("per cent sign"));
    desk.succeed("split t.csv --cv kfold --out folds.csv");
    desk.succeed("compare t.csv --model nb --drop Ki67、z --cv file:path=folds.csv --test t.csv");
    desk.succeed("fit t.csv --model nb --features x --out m");
    desk.succeed("predict m t.csv");
}

#[test]
fn patients_with_one_date_each_are_no_drift_in_time() {
    let line = |row: usize| {
        let (patient, day) = (row / 3, (336.0 * noise(row / 3, 2)) as usize);
        let (x, ill) = (noise(patient, 3) + 0.02 * noise(row, 4), noise(patient, 5) < 0.5);
        format!("P{patient},2023-{:02}-{:02},{x:.4},{ill}\n", 1 + day / 28, 1 + day % 28)
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("patient,date,x,y\n{}", (0..240).map(line).collect::<String>()));
    assert!(findings(&desk, "check t.csv").contains(&"possible_groups patient".into()));
    for arguments in ["check t.csv", "check t.csv --group patient"] {
        assert!(!findings(&desk, arguments).contains(&"time_order date".into()));
    }
}

#[test]
fn a_drift_among_batches_with_one_date_each_is_found() {
    let line = |row: usize| {
        let (day, level) = (row / 20, (0..row / 20).map(|day| noise(day, 8) - 0.4).sum::<f64>());
        format!(
            "B{day},2023-01-{:02},{:.3},{:.3}\n",
            day + 1,
            level + noise(row, 9),
            level + 0.5 * noise(row, 10)
        )
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("batch,date,x,y\n{}", (0..500).map(line).collect::<String>()));
    assert!(findings(&desk, "check t.csv --group batch").contains(&"time_order date".into()));
}

#[test]
fn a_test_file_is_matched_to_training_in_any_spelling() {
    let desk = desk_with("patient", |row| format!("s{:02}", row / 4), ["0", "1"]);
    let file = desk.read("t.csv");
    desk.write("upper.csv", file.replace(",s", "1,S"));
    let found = findings(&desk, "check t.csv --group patient --test upper.csv");
    assert!(found.contains(&"train_test_overlap patient".into()));
    assert_eq!(desk.json("check t.csv --positive FALSE")["data"]["positive"], "0");
    desk.write("words.csv", file.replace(",0\n", ",良性\n").replace(",1\n", ",恶性\n"));
    assert!(
        desk.run("compare t.csv --model nb --test words.csv").errors.contains("none of the training data's")
    );
}

#[test]
fn scores_that_are_not_cut_at_zero_are_refused_for_a_rare_class_too() {
    let (desk, is_rare) = (Desk::new(), |row: usize| row.is_multiple_of(10));
    let column = |name: &str, cell: &dyn Fn(usize) -> String| {
        format!("{name}\n{}", (0..300).map(|row| cell(row) + "\n").collect::<String>())
    };
    desk.write("t.csv", column("x,y", &|row| format!("{},{}", amount(row), u8::from(is_rare(row)))));
    let share = |row: usize| 0.1 * noise(row, 6) + if is_rare(row) { 0.89 } else { 0.001 };
    desk.write("percent.csv", column("score", &|row| (100.0 * share(row) - 0.5).to_string()));
    desk.write("log.csv", column("score", &|row| share(row).ln().to_string()));
    for file in ["percent.csv", "log.csv"] {
        let errors = desk.run(&format!("score t.csv --predictions {file}")).errors;
        assert!(errors.contains("add a column \"prediction\""), "{errors}");
    }
}

#[test]
fn the_methods_say_only_what_was_done() {
    let desk = desk_with("z", amount, ["a", "b"]);
    let pooled = desk.succeed("compare t.csv --model nb --cv loo --metric auc --json");
    assert!(pooled.contains("No paired test") && !pooled.contains("DeLong") && !pooled.contains("Holm"));
    let tuned = desk.succeed("compare t.csv --model knn --tune --grid-sample 3 --cv kfold:k=3 --json");
    assert!(tuned.contains("3 candidates drawn at random from 16") && !tuned.contains("validation rows"));
    let rules =
        |options| desk.succeed(&format!("fit t.csv --model tree --rules --out m --overwrite {options}"));
    assert!(rules("--balance oversample").contains("copies") && !rules("").contains("copies"));
    assert!(desk.succeed("compare t.csv --model nb --cv kfold --metric auc --lang zh").contains("的 AUC"));
}

#[test]
fn classes_keep_their_leading_zeros() {
    let desk = desk_with("z", amount, ["02", "01"]);
    assert_eq!(desk.json("check t.csv")["data"]["positive"], "01");
    desk.succeed("fit t.csv --model nb --out m");
    let predicted = desk.succeed("predict m t.csv");
    assert!(
        predicted.starts_with("row,prediction,score:01,score:02\n") && predicted.contains(",01,"),
        "{predicted}"
    );
}

#[test]
fn the_test_table_may_be_another_sheet_or_another_format() {
    let desk = Desk::new();
    let sheets = [("train", 60), ("test", 25)];
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row(0, 0, ["x", "y"]).unwrap();
        for row in 1..=rows {
            sheet.write_row(row as u32, 0, [noise(row, rows as u64), (row % 2) as f64]).unwrap();
        }
    }
    workbook.save(desk.path("t.xlsx")).unwrap();
    desk.write("t.csv", "x,y\n0.5,0\n0.1,1\n0.7,1\n");
    let tested = |test| {
        desk.json(&format!("compare t.xlsx --sheet train --model nb --cv kfold --test {test}"))["test"]["rows"].clone()
    };
    assert_eq!([tested("t.xlsx --test-sheet test"), tested("t.csv")], [25, 3]);
    assert_eq!(desk.run("check t.xlsx --test t.csv --test-sheet test").status, Some(2));
}

#[test]
fn a_last_column_of_names_does_not_send_every_single_name_to_training() {
    let desk = Desk::new();
    let line = |row: usize| format!("{},name{}\n", amount(row), if row < 80 { row / 2 } else { row });
    desk.write("t.csv", format!("x,name\n{}", (0..200).map(line).collect::<String>()));
    let tested = |cv| desk.json(&format!("split t.csv --cv {cv}"))["splits"][0]["test"].clone();
    assert_eq!(tested("holdout"), tested("holdout:stratify=false"));
}

#[test]
fn a_run_without_incomplete_rows_can_be_scored_again() {
    let desk =
        desk_with("z", |row| if row.is_multiple_of(7) { String::new() } else { amount(row) }, ["a", "b"]);
    let first = desk.json("compare t.csv --model nb --cv kfold --impute drop --out d");
    let again = desk.json("score t.csv --predictions d/predictions.csv --folds d/folds.csv");
    assert_eq!(first["results"][0]["metrics"]["accuracy"], again["results"][0]["metrics"]["accuracy"]);
    // Gaps in a column that the run did not use must not set aside rows that it predicted.
    let gap =
        |row: usize, step: usize| if row.is_multiple_of(step) { String::new() } else { amount(row + step) };
    let desk = desk_with("z,w", |row| format!("{},{}", gap(row, 7), gap(row, 5)), ["a", "b"]);
    desk.succeed("compare t.csv --model nb --cv kfold --impute drop --drop w --out d");
    assert_eq!(desk.run("score t.csv --predictions d/predictions.csv --folds d/folds.csv").status, Some(1));
}

#[test]
fn a_report_marks_a_baseline_that_ties_and_names_the_groups_left_out() {
    let desk = desk_with("z,site", |row| format!("{},site{}", amount(row), row / 20), ["a", "b"]);
    let run = |features| {
        desk.json(&format!(
            "compare t.csv --model nb --features {features} --group site --cv loo --out {features}"
        ))
    };
    assert_eq!(
        [run("z"), run("x")].map(|document| document["results"][1]["tied_with_best"].clone()),
        [true, false]
    );
    assert!(desk.read("x/report.html").contains("6 = site5"));
}

#[test]
fn groups_that_no_column_gives_are_not_recommended_as_they_stand() {
    let line = |row: usize| {
        format!(
            "S{:02}_{},{:.3},{}\n",
            row / 8,
            row % 8,
            noise(row / 8, 3) + 0.01 * noise(row, 4),
            noise(row / 8, 5) < 0.5
        )
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("id,x,y\n{}", (0..240).map(line).collect::<String>()));
    assert!(desk.succeed("check t.csv --json").contains("First give every row its group"));
}
