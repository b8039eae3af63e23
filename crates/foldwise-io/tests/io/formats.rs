//! Formats other than delimited text. No file has its extension here, so only content can tell them.

use super::*;

const TRIAL: &str = "0.5,31,<well>\n1.25,45,<ill>\n2,28,<well>\n0,60,<ill>";

fn sheet(name: &str) -> ReadOptions {
    ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() }
}

#[test]
fn every_container_gives_the_same_table() {
    let files = [
        ("trial.xlsx", "dose,age,outcome"),
        ("trial.xls", "dose,age,outcome"),
        ("trial.ods", "dose,age,outcome"),
        ("cells.mat", "dose,age,outcome"),
        ("plain.mat", "X1,X2,y"),
        ("sparse.mat", "X1,X2,y"),
        ("sideways.mat", "data.X1,data.X2,data.y"),
    ];
    for (name, header) in files {
        assert_eq!(shown(&read(file(name))), format!("{header}\n{TRIAL}"), "{name}");
    }
}

#[test]
fn the_sheet_that_holds_the_table_is_found_and_named() {
    assert_eq!(load(file("trial.xlsx")).data.sheet.as_deref(), Some("数据"));
    let kinds = read_with(file("trial.xlsx"), &sheet("kinds")).unwrap();
    assert_eq!(shown(&kinds), "day,mixed,flag\n<2024-03-05>,,<TRUE>\n<2024-03-06 12:30:00>,1200,<FALSE>");
    assert_refused(read_with(file("trial.xlsx"), &sheet("Sheet9")), &["About, 数据, Kinds"]);
}

#[test]
fn parquet_types_keep_their_meaning() {
    let table = read(file("kinds.parquet"));
    let first = "-1.1,<2024-03-05>,<2024-03-05 12:30:00.25>,<9223372036854775809>,0.5,<>";
    assert_eq!(
        shown(&table),
        format!("decimal,day,moment,long,half,flag\n{first}\n,<>,<>,<9223372036854775810>,2,<true>")
    );
    assert!(table.origin.notes[0].en.contains("list"));
}

#[test]
fn the_index_that_pandas_stores_last_is_neither_target_nor_feature() {
    let data = load(file("indexed.parquet")).data;
    assert_eq!((data.target.as_str(), data.features.join(",")), ("outcome", "dose,age".into()));
}

#[test]
fn matlab_variables_that_make_two_tables_must_be_chosen() {
    assert_refused(read_with(file("two_sets.mat"), &ReadOptions::default()), &["Xtest", "--sheet X,y"]);
    assert_eq!(shown(&read_with(file("two_sets.mat"), &sheet("X,y")).unwrap()), format!("X1,X2,y\n{TRIAL}"));
}

#[test]
fn what_cannot_be_read_comes_with_a_way_to_export_it() {
    let refused = |content: &[u8], words| assert_refused(read_with(content, &ReadOptions::default()), words);
    refused(&file("object.mat"), &["table object", "writetable(T, 'data.csv')"]);
    refused(b"MATLAB 7.3 MAT-file", &["'-v7'"]);
    refused(b"$FL2@(#) SPSS", &["SPSS", "export"]);
    refused(b"[{\"a\": 1}]", &["JSON", "export"]);
    refused(b"a\0,\0b\0\n\0", &["--encoding utf-16le"]);
}

pub const ARFF: &str = "% it's a comment\n@RELATION r\n@attribute 'a {b}' REAL\n@attribute grade{1,2,3}\n\
    @attribute flag {0,1}\n@attribute class {'x, y',z}\n@data\n1.5,3,1,'x, y'\n% it's another\n?,?,0,z % so\n{0 2,3 'x, y'}\n{2 1, 3 z}\n";

#[test]
fn arff_rows_may_be_dense_or_sparse() {
    assert_eq!(
        shown(&read(ARFF)),
        "a {b},grade,flag,class\n1.5,<3>,1,<x, y>\n,<?>,0,<z>\n2,<1>,0,<x, y>\n0,<1>,1,<z>"
    );
    let refused =
        |row: &str, words| assert_refused(read_with(format!("{ARFF}{row}"), &ReadOptions::default()), words);
    refused("1,4,0,z", &["row 5, column \"grade\"", "declared"]);
    refused("1,2", &["row 5, column \"flag\""]);
    refused("{0 1, 4 z}", &["row 5", "below 4"]);
}

pub const LIBSVM: &str = "+1 1:0.5 3:-2e1 # why\n-1\n-1 2:4\n+1 1:1\n";

#[test]
fn libsvm_leaves_out_zeros_and_has_its_label_first() {
    assert_eq!(shown(&read(LIBSVM)), "1,2,3,label\n0.5,0,-20,1\n0,0,0,-1\n0,4,0,-1\n1,0,0,1");
    assert_eq!(read("1 qid:7 0:2\n").names(), ["0", "qid", "label"]);
    assert_refused(read_with(format!("{LIBSVM}1 2:"), &ReadOptions::default()), &["row 5, column \"2\""]);
}

#[test]
fn an_option_that_means_nothing_for_the_format_is_refused() {
    assert_refused(read_with(IRIS, &sheet("1")), &["--sheet"]);
    let encoding = ReadOptions { encoding: Some("gbk".into()), ..ReadOptions::default() };
    assert_refused(read_with(file("trial.xlsx"), &encoding), &["--encoding"]);
}

#[test]
fn categories_of_pandas_stay_categories_in_parquet() {
    assert_eq!(shown(&read(file("categories.parquet"))), "region,grade,dose\n<01>,<3>,1\n<2>,<1>,2");
}
