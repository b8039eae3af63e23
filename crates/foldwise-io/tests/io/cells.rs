//! Cells as people type them.

use foldwise_core::FindingCode::{MissingTarget, SimilarLabels, TextInNumbers};
use foldwise_core::table::Column;

use super::*;

fn numbers(cells: &[&str]) -> Option<Vec<f64>> {
    match Column::from_text("x", cells).unwrap().values {
        Values::Numbers(numbers) => Some(numbers.to_vec()),
        Values::Text { .. } => None,
    }
}

/// A table whose target has each label so many times.
fn labelled(counts: &[(&str, usize)]) -> Prepared {
    let labels: Vec<&str> = counts.iter().flat_map(|&(label, count)| vec![label; count]).collect();
    load(lines("x,y", labels.len(), |row| format!("{row}.5,{}", labels[row])))
}

#[test]
fn numbers_are_read_as_typed() {
    let typed = [
        ("１２．５", 12.5),
        ("1,234,567.5", 1_234_567.5),
        ("1.234.567,5", 1_234_567.5),
        ("1\u{a0}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("0,125", 0.125),
        ("7%", 0.07),
        ("-$1,200", -1200.0),
        ("¥ 30", 30.0),
        ("30元", 30.0),
        ("(45.5)", -45.5),
        ("45.5-", -45.5),
        ("−3", -3.0),
        ("1,5E-03", 0.0015),
        ("=\"12\"", 12.0),
        ("3504.", 3504.0),
        ("5.5 kg", 5.5),
    ];
    for (cell, number) in typed {
        assert_eq!(numbers(&[cell]), Some(vec![number]), "{cell}");
    }
}

#[test]
fn what_only_looks_like_a_number_stays_text() {
    for cell in ["1,2,3", "1.2.3", "10-20", "2nd", "3级", "--5", "1 2", "110101199003070011"] {
        assert_eq!(numbers(&[cell, cell]), None, "{cell}");
    }
    assert_eq!(numbers(&["0", "1", "2", "3+", "0", "3+"]), None);
}

#[test]
fn usual_markers_in_a_column_of_numbers_are_missing_values() {
    for marker in ["#N/A", "#DIV/0!", "?", "NA", "n/a", "NaN", "None", "-", ""] {
        let loaded = load(IRIS.replacen("4.9", marker, 1));
        assert_eq!((loaded.data.missing_cells, loaded.data.categorical.len()), (1, 0), "{marker}");
        assert_eq!(loaded.findings, []);
    }
}

#[test]
fn a_stray_word_among_numbers_is_named_with_its_row() {
    for (cell, row) in [("5.1,3.5", 1), ("7.9,3.8", 132)] {
        let loaded = load(IRIS.replacen(cell, "abc,3.5", 1));
        assert_eq!((loaded.data.rows, loaded.data.missing_cells, loaded.data.categorical.len()), (150, 1, 0));
        assert!(finding(&loaded, TextInNumbers).unwrap().contains(&format!("row {row} \"abc\"")));
    }
}

#[test]
fn a_comma_that_could_be_either_mark_is_settled_by_the_table_or_refused() {
    assert_eq!(shown(&read("a;b\n1,234;0,5\n2,345;1\n")), "a,b\n1.234,0.5\n2.345,1");
    assert_eq!(shown(&read("a;b\n1.234;0,5\n2.345;1\n")), "a,b\n1234,0.5\n2345,1");
    assert_eq!(shown(&read("a,b\n\"1,234\",5\n12,1\n")), "a,b\n1234,5\n12,1");
    let comma = ReadOptions { decimal: Some(','), ..ReadOptions::default() };
    assert_refused(read_with("a,b\n0.125,1\n0.5,2\n", &comma), &["row 1, column \"a\"", "--decimal"]);
    let doubtful = "a;b\n12;5\n1,234;1\n";
    assert_refused(read_with(doubtful, &ReadOptions::default()), &["data: row 2, column \"a\"", "--decimal"]);

    assert_eq!(shown(&read_with(doubtful, &comma).unwrap()), "a,b\n12,5\n1.234,1");
}

#[test]
fn percentages_with_and_without_their_sign_are_refused() {
    assert_refused(Column::from_text("share", ["12%", "15"]), &["row 2, column \"share\"", "per cent"]);
}

#[test]
fn infinite_and_enormous_numbers_are_refused_with_row_and_column() {
    for number in ["inf", "-Infinity", "1e308", "1e999"] {
        let content = IRIS.replacen("4.9", number, 1);
        assert_refused(
            load_with(&content, &Roles::default()),
            &["data: row 2, column \"sepal length (cm)\""],
        );
        assert!(load_with(&content, &Roles { drop: vec!["1".into()], ..Roles::default() }).is_ok());
    }
}

#[test]
fn none_and_na_can_be_classes() {
    assert_eq!(classes(&labelled(&[("None", 9), ("1", 10), ("2", 10)])), [("1", 10), ("2", 10), ("None", 9)]);
    assert_eq!(classes(&labelled(&[("None", 9), ("0", 10), ("1", 10)])), [("0", 10), ("1", 10)]);
    assert_eq!(classes(&labelled(&[("None", 2), ("Mild", 30)])), [("Mild", 30), ("None", 2)]);
    assert_eq!(
        classes(&labelled(&[("NA", 10), ("EU", 20), ("AS", 20)])),
        [("AS", 20), ("EU", 20), ("NA", 10)]
    );
    assert_eq!(classes(&labelled(&[("NA", 10), ("yes", 10), ("no", 10)])), [("no", 10), ("yes", 10)]);
}

#[test]
fn spellings_of_one_label_are_one_class() {
    let padded = labelled(&[("yes", 5), ("yes ", 5), ("no", 5)]);
    assert_eq!((classes(&padded), &padded.findings[..]), (vec![("no", 5), ("yes", 10)], &[][..]));
    for (usual, other) in
        [("yes", "Yes"), ("yes", "YES"), ("café", "cafe\u{301}"), (">50K", ">50K."), ("very_low", "Very Low")]
    {
        let loaded = labelled(&[(usual, 20), (other, 3), ("zz", 5)]);
        assert_eq!(classes(&loaded), [(usual, 23), ("zz", 5)]);
        assert!(finding(&loaded, SimilarLabels).unwrap().contains(other));
    }
}

#[test]
fn case_that_carries_meaning_is_kept() {
    assert_eq!(classes(&labelled(&[("hid", 90), ("hId", 90)])).len(), 2);
    assert_eq!(classes(&labelled(&[("a", 30), ("A", 30)])).len(), 2);
    assert_eq!(classes(&labelled(&[("AA", 81), ("Aa", 18), ("aa", 1)])).len(), 3);
}

#[test]
fn rows_with_no_target_are_set_aside_and_counted() {
    for labels in [["a", "b"], ["0", "1"]] {
        let loaded = labelled(&[(labels[0], 20), ("", 1), ("?", 1), ("NA", 1), (labels[1], 20)]);
        assert_eq!((loaded.data.rows, loaded.data.rows_without_target), (40, 3));
        assert_eq!(loaded.task.row_numbers[19..21], [20, 24]);
        assert_eq!(loaded.task.features[0].values[20], 23.5);
        assert!(finding(&loaded, MissingTarget).unwrap().contains("21, 22, 23"));
    }
}

#[test]
fn laboratory_values_are_numbers() {
    let column = |cell: fn(usize) -> String| {
        let prepared = load(lines("x,y", 60, |row| format!("{},{}", cell(row), row % 2)));
        (
            prepared.task.features[0].values[..3].to_vec(),
            finding(&prepared, FindingCode::TextInNumbers).is_some(),
        )
    };
    let bounded = |row| if row % 3 == 1 { format!("{row}.5") } else { "<0.5".into() };
    assert_eq!(column(bounded), (vec![0.5, 1.5, 0.5], true));
    assert_eq!(
        column(|row| format!("{}{}", 7 * row, ["↑", " ↓", ""][row % 3])),
        (vec![0.0, 7.0, 14.0], false)
    );
    assert_eq!(
        column(|row| format!("{}{}", 20 + row / 2, if row == 0 { "" } else { "岁" })).0,
        [20.0, 20.0, 21.0]
    );
    assert_eq!(column(|row| ["<0.5", "0.5", ">0.5"][row % 3].into()), (vec![1.0, 0.0, 2.0], false));
}

#[test]
fn truth_values_are_the_ones_and_zeros_beside_them() {
    let prepared =
        load(lines("x,y", 40, |row| format!("{row}.5,{}", ["TRUE", "1", "0", "FALSE", "1", "0"][row % 6])));
    assert_eq!(classes(&prepared), [("0", 20), ("1", 20)]);
}
