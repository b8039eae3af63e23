//! The role of each column.

use foldwise_core::FindingCode::{ConstantColumn, IdColumn, TargetLeak};
use foldwise_core::table::Column;
use foldwise_core::task::{TaskKind, prepare_split};
use foldwise_core::{ErrorKind, Target};

use super::*;

fn named(names: &str) -> Vec<String> {
    names.split(',').map(String::from).collect()
}

/// Forty rows of an honest feature, the column under test, and two classes.
fn beside(name: &str, cell: impl Fn(usize) -> String) -> String {
    lines(&format!("x,{name},y"), 40, |row| format!("{}.5,{},{}", row % 7, cell(row), ["a", "b"][row % 2]))
}

#[test]
fn identifiers_are_left_out_and_named() {
    let identifiers = [
        beside("instant", |row| (row + 1).to_string()),
        beside("shuffled", |row| (row * 7 % 40).to_string()),
        beside("PassengerId", |row| (row * 1000).to_string()),
        beside("patient_id", |row| format!("P{}", row / 4)),
        beside("病人编号", |row| (row / 4).to_string()),
        beside("name", |row| format!("n{}", row.min(33))),
        beside("seen", |row| format!("2024-03-{}", row % 5 + 1)),
    ];
    for content in identifiers {
        let loaded = load(&content);
        assert_eq!(loaded.data.features, ["x"], "{content}");
        assert!(finding(&loaded, IdColumn).unwrap().contains(&loaded.data.ignored[0].column));
        let asked = Roles { features: named("1-2"), ..Roles::default() };
        assert_eq!(load_with(&content, &asked).unwrap().data.features.len(), 2);
    }
}

#[test]
fn amounts_with_many_values_are_features() {
    for name in ["income", "acid", "valid", "body mass index"] {
        assert_eq!(load(beside(name, |row| (row * row * 13).to_string())).data.features, ["x", name]);
    }
    assert_eq!(load("x,y\n1,2.5\n2,4.1\n3,6.2\n4,7.9\n5,9.9\n").data.features, ["x"]);
}

#[test]
fn an_unnamed_first_column_is_row_names_only_under_a_header() {
    let rows = |header| lines(header, 30, |row| format!("{},0.{row},{}", row * 37 % 211, row % 2));
    assert_eq!(load(rows(",x,y")).data.features, ["x"]);
    assert_eq!(load(rows("")).data.features, ["c0", "c1"]);
}

#[test]
fn a_column_of_very_many_categories_is_not_encoded() {
    let content =
        |rows, kinds| lines("x,town,y", rows, |row| format!("0.{row},t{},{}", row % kinds, row % 2));
    assert!(load(content(3000, 301)).data.ignored[0].reason.en.contains("too many categories"));
    let asked = Roles { features: named("town"), ..Roles::default() };
    assert_refused(load_with(content(15_000, 15_000), &asked), &["\"town\"", "limit"]);
}

#[test]
fn a_recoding_of_the_target_is_left_out_but_a_strong_feature_is_not() {
    let recoded = beside("copy", |row| (row % 2 * 5).to_string());
    assert_eq!(load(&recoded).data.features, ["x"]);
    assert!(finding(&load(&recoded), TargetLeak).unwrap().contains("\"copy\""));
    let asked = Roles { features: named("x,copy"), ..Roles::default() };
    assert_eq!(load_with(&recoded, &asked).unwrap().data.features, ["x", "copy"]);
    assert_eq!(load(beside("strong", |row| usize::from(row % 2 == 1 || row == 0).to_string())).findings, []);
}

#[test]
fn constant_and_empty_columns_are_named() {
    let constant = load(beside("same", |_| "3".into()));
    assert!(finding(&constant, ConstantColumn).unwrap().contains("same"));
    assert_eq!(load(beside("blank", |_| String::new())).data.features, ["x"]);
}

#[test]
fn the_task_follows_the_target_unless_it_is_given() {
    let numbered = |rows, values| lines("x,y", rows, |row| format!("0.{row},{}", row % values));
    let kind = |content: String, task| {
        load_with(content, &Roles { task, ..Roles::default() }).map(|loaded| loaded.data.task)
    };
    assert_eq!(kind(numbered(40, 20), None), Ok(TaskKind::Classification));
    assert_eq!(kind(numbered(39, 20), None), Ok(TaskKind::Regression));
    assert_eq!(kind(numbered(400, 21), None), Ok(TaskKind::Regression));
    assert_eq!(kind(numbered(40, 2), Some(TaskKind::Regression)), Ok(TaskKind::Regression));
    assert_refused(
        kind(IRIS.into(), Some(TaskKind::Regression)),
        &["row 1, column \"species\"", "not a number"],
    );
    assert_refused(kind(numbered(40, 1), None), &["single class"]);
    assert_refused(kind(lines("x,y", 40, |row| format!("0.5,n{row}")), None), &["identifier", "--target"]);
    assert_eq!(load(numbered(40, 11)).data.classes.keys().next_back().unwrap(), "10");
}

#[test]
fn the_positive_class_means_yes_or_else_is_the_rarer() {
    let positive = |common: &str, rare: &str, positive: Option<&str>| {
        let content = lines("x,y", 9, |row| format!("0.{row},{}", if row < 6 { common } else { rare }));
        load_with(content, &Roles { positive: positive.map(String::from), ..Roles::default() })
            .map(|loaded| loaded.data.positive.unwrap())
    };
    assert_eq!(positive("Yes", "No", None).unwrap(), "Yes");
    assert_eq!(positive("是", "否", None).unwrap(), "是");
    assert_eq!(positive("+1", "-1", None).unwrap(), "1");
    assert_eq!(positive("健康", "患病", None).unwrap(), "患病");
    assert_eq!(positive("1.0", "2.0", Some("2.0")).unwrap(), "2");
    assert_refused(positive("a", "b", Some("c")), &["no class \"c\"", "a, b"]);
    assert_refused(
        load_with(IRIS, &Roles { positive: Some("setosa".into()), ..Roles::default() }),
        &["two classes"],
    );
}

#[test]
fn columns_are_found_by_name_number_or_range() {
    let content = "\"a, b\",Size,3,kind,z\n1.5,2,7,u,0\n2.5,1,4,v,1\n";
    let features = |typed| {
        load_with(content, &Roles { features: named(typed), ..Roles::default() })
            .map(|loaded| loaded.data.features)
    };
    assert_eq!(features("a, b,size").unwrap(), ["a, b", "Size"]);
    assert_eq!(features("2-4").unwrap(), ["Size", "3", "kind"]);
    assert_eq!(features("6").unwrap_err().kind, ErrorKind::Usage);
    let twice = Roles { target: named("kind"), drop: named("4"), ..Roles::default() };
    assert_refused(load_with(content, &twice), &["\"kind\"", "--target and --drop"]);
}

#[test]
fn groups_and_times_are_not_features_and_must_be_filled() {
    let roles = Roles { group: Some("who".into()), time: Some("when".into()), ..Roles::default() };
    let content =
        "x,y,who,when\n0.5,a,110101199003070011,3\n1.5,b,110101199003070012,1\n2.5,a,110101199003070011,2\n";
    let task = load_with(content, &roles).unwrap().task;
    assert_eq!((task.target_name.as_str(), task.features.len()), ("y", 1));
    assert_eq!(
        (task.groups.unwrap().codes, task.times.unwrap().values),
        (vec![0, 1, 0], vec![3.0, 1.0, 2.0])
    );
    assert_refused(load_with(format!("{content}3.5,b,,4\n"), &roles), &["row 4, column \"who\""]);
}

#[test]
fn incomplete_rows_are_dropped_on_request_and_take_their_class_with_them() {
    let content = "x,k,y\n1.5,u,a\n,u,c\n2.5,NA,b\n3.5,v,b\n4.5,v,\n";
    let loaded = load_with(content, &Roles { drop_incomplete: true, ..Roles::default() }).unwrap();
    assert_eq!((loaded.data.incomplete_rows, loaded.data.rows_without_target), (2, 1));
    assert_eq!((classes(&loaded), &loaded.task.row_numbers[..]), (vec![("a", 1), ("b", 1)], &[1, 4][..]));
}

#[test]
fn several_targets_are_labels() {
    let roles = Roles { target: named("p,q"), ..Roles::default() };
    let Target::Labels(labels) =
        prepare_split(&read("x,p,q\n5,1,no\n6,,no\n7,0,Yes\n"), &roles).unwrap().task.target
    else {
        panic!("not multilabel")
    };
    assert_eq!(labels, [("p".into(), vec![true, false]), ("q".into(), vec![false, true])]);
    assert_refused(prepare_split(&read("x,p,q\n5,1,0\n6,2,1\n"), &roles), &["row 2, column \"p\""]);
}

#[test]
fn columns_in_memory_get_the_roles_that_a_file_gets() {
    let from_file = read(beside("id", |row| row.to_string()));
    let retyped =
        |column: &Column| Column::from_text(&column.name, (0..40).map(|row| column.cell(row))).unwrap();
    let mut table = Table::new(from_file.columns.iter().map(retyped).collect());
    let loaded =
        |table| prepare(table, &Roles::default()).map(|loaded| (loaded.data.columns, loaded.findings));
    assert_eq!(loaded(&table), loaded(&from_file));
    table.columns.push(Column::numbers("short", vec![1.0]));
    assert_refused(prepare(&table, &Roles::default()), &["\"short\" has 1 rows"]);
}

#[test]
fn a_last_column_of_remarks_is_the_target_only_when_it_is_named() {
    let with = |name: &str, cell: fn(usize) -> &'static str| {
        lines(&format!("x,y,{name}"), 40, |row| format!("{}.5,{},{}", row % 7, row % 2, cell(row)))
    };
    let doubtful = [
        (with("seen", |row| ["", "ok", "", "", "again"][row % 5]), "only 16 of its 40 rows"),
        (with("Remarks", |row| ["ok", "again", "ok"][row % 3]), "suggests remarks"),
        (with("备注", |row| ["无", "复查", "无"][row % 3]), "suggests remarks"),
    ];
    for (content, sign) in doubtful {
        let message = load_with(&content, &Roles::default()).unwrap_err().to_string();
        assert!(message.contains(sign) && message.contains("--target"), "{message}");
        let loaded = load_with(&content, &Roles { target: named("3"), ..Roles::default() }).unwrap();
        assert_eq!(loaded.data.features, ["x", "y"]);
    }
    assert_eq!(load(with("Note", |row| ["12", "15", "18"][row % 3])).data.target, "Note");
    assert_eq!(load(with("half", |row| ["", "a", "", "b"][row % 4])).task.rows(), 20);
}

#[test]
fn a_plain_yes_is_positive_though_it_is_commoner_but_a_word_that_may_be_good_news_is_not() {
    for [common, rare, positive] in [
        ["有", "无", "有"],
        ["有", "没有", "有"],
        ["+", "-", "+"],
        ["合格", "不合格", "不合格"],
        ["Tumor", "Normal", "Tumor"],
        ["negative", "control", "control"],
    ] {
        let prepared = load(lines("x,y", 30, |row| format!("{row}.5,{}", [common, common, rare][row % 3])));
        assert_eq!(prepared.data.positive.as_deref(), Some(positive));
    }
}

#[test]
fn an_identifier_in_the_last_place_is_not_the_target() {
    let file = lines("x,outcome,id", 50, |row| format!("{row}.5,{},{row}", row % 2));
    assert_refused(load_with(file, &Roles::default()), &["identifier", "--target"]);
}

#[test]
fn nines_far_from_the_other_numbers_are_named() {
    let line = |row: usize| match row % 10 {
        0 => "999,-9,99,-999".to_owned(),
        _ => format!("{},{},{},{row}.5", 20 + row, row % 5, 2 * row),
    };
    let prepared = load(lines("age,agree,mark,y", 50, line));
    assert!(
        finding(&prepared, FindingCode::MissingCode).unwrap().contains("age (999), agree (-9), y (-999).")
    );
}

#[test]
fn small_negative_codes_are_named_and_scales_below_zero_are_not() {
    let line = |row: usize| {
        let (item, height) = if row % 7 == 1 { (-3, -1.0) } else { (1 + row as i32 % 5, 160.5 + row as f64) };
        format!(
            "{item},{height},{},{},{}",
            row as i32 % 9 - 2,
            [-3, -2, -1, 1, 2, 3][row % 6],
            [-1, 1][row % 2]
        )
    };
    let prepared = load(lines("item,height,degrees,scale,y", 50, line));
    assert!(finding(&prepared, FindingCode::MissingCode).unwrap().contains(": item (-3), height (-1)."));
}

#[test]
fn a_skipped_question_is_no_class() {
    let prepared =
        load(lines("x,y", 40, |row| format!("{row}.5,{}", ["1", "2", "(跳过)", "（空）"][row % 4])));
    assert_eq!(classes(&prepared), [("1", 10), ("2", 10)]);
}

#[test]
fn a_negative_result_among_numbers_may_mean_zero() {
    for word in ["阴性", "ND", "无"] {
        let cell = |row: usize| if row % 5 == 1 { word.to_owned() } else { format!("{row}.5") };
        let prepared = load(lines("level,y", 40, |row| format!("{},{}", cell(row), row % 2)));
        assert!(
            finding(&prepared, FindingCode::TextInNumbers).unwrap().contains("replace it by 0"),
            "{word}"
        );
    }
}

#[test]
fn a_doubtful_guess_of_the_task_is_named_with_its_option() {
    let advice = |name: &str, value: fn(usize) -> usize| {
        let prepared = load(lines(&format!("x,{name}"), 200, |row| format!("{row}.5,{}", value(row))));
        finding(&prepared, FindingCode::TargetKind).map(String::from)
    };
    assert!(advice("mark", usize::isqrt).unwrap().contains("--task regression"));
    assert!(advice("label", |row| row % 26).unwrap().contains("--task classification"));
    assert!(advice("digit", |row| row % 10).is_none() && advice("age", |row| row % 26).is_none());
}
