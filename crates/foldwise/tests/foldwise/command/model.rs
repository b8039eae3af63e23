//! `fit` and `predict`.

use foldwise::{Data, FitOptions, FittedModel, Row, fit};

use super::{Desk, classes_csv, noise};

/// Passengers with an identifier, a name, categories and gaps. Women and children tend to live.
fn passengers(rows: std::ops::Range<usize>, labelled: bool) -> String {
    let line = |row: usize| {
        let (sex, age) = (["male", "female"][row % 2], 70.0 * noise(row, 0));
        let lived = usize::from(sex == "female" || age < 10.0);
        let age = if row.is_multiple_of(7) { String::new() } else { format!("{age:.1}") };
        let label = if labelled { format!(",{lived}") } else { String::new() };
        format!("{row:04},\"Doe, No. {row}\",{sex},{age},{}{label}\n", ["S", "C", "-"][row % 3])
    };
    format!("PassengerId,Name,Sex,Age,Port{}\n", if labelled { ",Lived" } else { "" })
        + &rows.map(line).collect::<String>()
}

fn desk_with_model() -> Desk {
    let desk = Desk::new();
    desk.write("train.csv", passengers(0..120, true));
    desk.write("new.csv", passengers(200..203, false));
    desk.succeed("fit train.csv --model tree:max_depth=1 --out m");
    desk
}

#[track_caller]
fn assert_fails(desk: &Desk, arguments: &str, status: i32, words: &str) {
    let run = desk.run(arguments);
    assert!(run.status == Some(status) && run.errors.contains(words), "{run:?}");
}

#[test]
fn predictions_keep_identifiers_as_written_and_give_probabilities() {
    let desk = desk_with_model();
    desk.succeed("predict m new.csv --out p.csv");
    let written = desk.read("p.csv");
    let lines: Vec<&str> = written.lines().collect();
    assert_eq!(lines[0], "PassengerId,Name,prediction,score:0,score:1");
    assert!(lines[1].starts_with("0200,\"Doe, No. 200\",0,0."), "{written}");
    assert_eq!((lines[2], lines.len()), ("0201,\"Doe, No. 201\",1,0,1", 4));
    assert_eq!(desk.succeed("predict m new.csv"), written);
}

#[test]
fn a_submission_has_the_identifier_and_one_answer_under_the_name_of_the_target() {
    let desk = desk_with_model();
    desk.succeed("fit train.csv --features Sex --model tree --out m");
    desk.succeed("predict m new.csv --submission prediction --out s.csv");
    assert_eq!(desk.read("s.csv"), "PassengerId,Lived\n0200,0\n0201,1\n0202,0\n");
    assert!(desk.succeed("predict m new.csv --submission score:0").contains("\n0201,0\n"));
    assert_fails(&desk, "predict m new.csv --submission prediction --out s.csv", 2, "--overwrite");
    assert_fails(&desk, "predict m new.csv --submission chance", 2, "prediction, score:0, score:1");
    desk.write("dated.csv", "date,id,Sex\n20240305,a7,male\n20240309,a2,female\n");
    assert_eq!(desk.succeed("predict m dated.csv --submission prediction"), "id,Lived\na7,0\na2,1\n");
}

#[test]
fn columns_may_come_in_any_order_and_a_new_category_is_noted() {
    let desk = desk_with_model();
    desk.write("new.csv", "port;AGE;Sex\nQ;30,5;Female\n-;;female\n");
    let run = desk.run("predict m new.csv");
    assert_eq!(run.output, "row,prediction,score:0,score:1\n1,1,0,1\n2,1,0,1\n");
    assert!(run.errors.contains("\"Port\" has categories that training never saw (Q)"), "{run:?}");
    desk.write("new.csv", "Sex,Port\nmale,S\n");
    assert_fails(&desk, "predict m new.csv --out p.csv", 1, "column Age is missing");
    assert!(!desk.path("p.csv").exists());
}

#[test]
fn every_model_predicts_after_saving_exactly_as_before() {
    for data in [Data::new("sample:penguins"), Data::new("sample:penguins").target("bill_depth_mm")] {
        let task = data.load().unwrap().task;
        for name in foldwise_learn::model_names()
            .filter(|name| foldwise_learn::build(name, &task, &Default::default()).is_ok())
        {
            let options = FitOptions::new(if name == "qda" { "qda:reg=0.1" } else { name });
            let fitted = fit(&data, &options).unwrap().model;
            let reopened = FittedModel::from_bytes(&fitted.to_bytes().unwrap()).unwrap();
            let [before, after] = [fitted, reopened].map(|model| model.predict(&data).unwrap().table);
            assert_eq!(format!("{before:?}"), format!("{after:?}"), "{name}");
            assert_eq!(after.rows(), 344);
        }
    }
}

#[test]
fn a_model_file_of_format_1_still_predicts() {
    // Written by `foldwise fit sample:iris --model tree:max_depth=2`, which gets 144 of the 150 rows right.
    let model = FittedModel::from_bytes(include_bytes!("iris-format-1.model")).unwrap();
    let iris = Data::new("sample:iris");
    let (truth, predicted) = (iris.table().unwrap(), model.predict(&iris).unwrap().table);
    let is_right =
        |row: &Row| predicted.column("prediction").unwrap().cell(*row) == truth.columns[4].cell(*row);
    assert_eq!((0..150).filter(is_right).count(), 144);
}

#[test]
fn a_damaged_newer_or_foreign_model_file_is_refused() {
    let desk = desk_with_model();
    let whole = std::fs::read(desk.path("m")).unwrap();
    for position in 0..whole.len() {
        let mut changed = whole.clone();
        changed[position] ^= 1;
        assert!(
            FittedModel::from_bytes(&changed).is_err()
                && FittedModel::from_bytes(&whole[..position]).is_err()
        );
    }
    desk.write("cut", &whole[..whole.len() - 1]);
    assert_fails(&desk, "predict cut new.csv", 1, "cut: the model file is damaged");
    desk.write("newer", [b"foldwise model 2", &whole[16..]].concat());
    assert_fails(&desk, "predict newer new.csv", 1, "format 2");
    assert_fails(&desk, "predict new.csv m", 1, "not a foldwise model");
}

#[test]
fn only_an_earlier_output_is_replaced_unasked_and_never_an_input() {
    let desk = desk_with_model();
    assert_fails(&desk, "fit train.csv --model nb --out ./train.csv --overwrite", 2, "overwrite the input");
    assert_fails(&desk, "predict m new.csv --out m --overwrite", 2, "overwrite the input");
    assert_fails(&desk, "fit train.csv --model nb --out new.csv", 2, "--overwrite");
    assert_fails(&desk, "predict m new.csv --out train.csv", 2, "--overwrite");
    assert_fails(&desk, "predict m new.csv --out p.xlsx", 2, "CSV");
    desk.write("mine.csv", "row,prediction,score:1\n1,0,0.2\n");
    assert_fails(&desk, "predict m new.csv --out mine.csv", 2, "--overwrite");
    assert_eq!(desk.read("train.csv"), passengers(0..120, true));
    for again in [
        "fit train.csv --model nb --out m",
        "predict m new.csv --out p.csv",
        "predict m train.csv --out p.csv",
    ] {
        desk.succeed(again);
    }
}

#[test]
fn fit_shows_what_tuning_chose_and_the_rules_or_says_why_not() {
    let desk = Desk::new();
    desk.write("d.csv", classes_csv(90, ["dose", "idle", "y"], &["a", "b", "c"]));
    let fitted = desk.json("fit d.csv --model tree:max_depth=1/2 --rules --out m");
    assert_eq!(fitted["choice"]["keys"], "max_depth=2");
    assert!(fitted["rules"].as_str().unwrap().contains("dose"));
    assert_fails(&desk, "fit d.csv --model nb --rules --out other", 2, "no rules");
    assert_fails(&desk, "fit d.csv --model nb --inner kfold:k=3 --out other", 2, "no model has a grid");
    assert_fails(&desk, "compare d.csv --model nb --grid-sample 3", 2, "no model has a grid");
    assert_fails(&desk, "compare d.csv --model lda --tune", 2, "nothing to tune");
    assert!(!desk.path("other").exists());
}

#[test]
fn rows_dropped_from_fitting_are_still_predicted() {
    let desk = desk_with_model();
    assert_eq!(desk.json("fit train.csv --model knn --impute drop --out m")["data"]["incomplete_rows"], 18);
    assert_eq!(desk.succeed("predict m train.csv").lines().count(), 121);
}
