//! Where the table stands in a text file.

use super::*;

#[test]
fn a_file_with_no_header_loses_no_row() {
    assert_eq!(
        shown(&read("\u{feff}1.5,2,a\n2.5,3,b\n0.5,1,a\n")),
        "c0,c1,c2\n1.5,2,<a>\n2.5,3,<b>\n0.5,1,<a>"
    );
    assert_eq!(read("red,big,yes\nred,small,no\nblue,big,yes\nblue,small,no\n").rows(), 4);
    assert_eq!(read("?,?,a\n2.5,3,b\n0.5,1,a\n0.5,1,a\n").rows(), 4);
    assert_eq!(read("abc,2.5,a\n2.5,3,b\n0.5,1,a\n0.5,1,a\n").rows(), 4);
}

#[test]
fn a_header_is_found_over_text_and_when_its_names_are_numbers() {
    assert_eq!(read("colour,size,ok\nred,big,yes\nred,small,no\n").names(), ["colour", "size", "ok"]);
    for header in
        ["0,1,2,3,4", "0,1,2,3,class", "2019,2020,2021,2022,class", "2024-01,2024-02,2024-03,2024-04,class"]
    {
        let table = read(lines(header, 9, |row| format!("0.{row},7,2.5,{row},{}", row % 2)));
        assert_eq!((table.names().join(","), table.rows()), (header.to_owned(), 9));
    }
}

#[test]
fn the_user_has_the_last_word_on_the_header() {
    let with = |header| ReadOptions { header: Some(header), ..ReadOptions::default() };
    assert_eq!(shown(&read_with("7,3\n1,2\n", &with(true)).unwrap()), "7,3\n1,2");
    assert_eq!(read_with("a,b\nc,d\n", &with(false)).unwrap().rows(), 2);
}

#[test]
fn a_header_one_name_short_loses_no_column() {
    assert_eq!(
        shown(&read("\"x\" \"y\"\n\"7\" 0.5 \"a b\"\n\"9\" 1.5 \"c\"\n")),
        "c0,x,y\n7,0.5,<a b>\n9,1.5,<c>"
    );
    assert_eq!(shown(&read("x,y\n0.5,1,a\n1.5,1,b\n")), "x,y,c2\n0.5,1,<a>\n1.5,1,<b>");
    assert_eq!(shown(&read("x,y\n5,1,\n6,2,\n")), "x,y\n5,1\n6,2");
}

#[test]
fn the_header_is_told_from_a_longer_title_and_known_again_in_another_spelling() {
    let (header, rows) = IRIS.split_once('\n').unwrap();
    let again = format!("\"{}\"", header.to_uppercase().replace(',', "\",\""));
    assert_eq!(
        shown(&read(format!("by Li, Wang, Zhao, Qian, Sun, Zhou\n{IRIS}{again}\n"))),
        shown(&read(IRIS))
    );
    assert_eq!(read(format!("a,10,5,7,species\n{rows}")).rows(), 150);
}

#[test]
fn repeated_and_empty_names_are_made_distinct() {
    assert_eq!(read(",x,x, y \n0,1.5,2,a\n1,2.5,3,b\n").names(), ["c0", "x", "x.1", "y"]);
}

#[test]
fn whatever_is_skipped_is_told() {
    let table = read(format!("Iris, 1936\n{}Total,1,2,3,\n", IRIS.replacen('\n', "\ncm,cm,cm,cm,\n", 1)));
    let notes: Vec<&str> = table.origin.notes.iter().map(|note| note.en.as_str()).collect();
    assert_eq!(table.rows(), 150);
    assert!(
        notes[0].contains("Iris 1936") && notes[1].contains("cm cm") && notes[2].contains("Total"),
        "{notes:?}"
    );
}

#[test]
fn a_last_row_is_not_taken_for_a_total_because_of_its_class() {
    assert_eq!(
        read(lines("kind,x", 160, |row| format!("{},{row}", ["partial", "total"][row / 150]))).rows(),
        160
    );
    assert_eq!(
        read(lines("kind,x", 12, |row| format!("{},{row}", ["partial", "total"][row % 2]))).rows(),
        12
    );
}

#[test]
fn columns_aligned_with_spaces_keep_the_spaces_in_their_names() {
    assert_eq!(
        shown(&read("body mass   kind\n  3.5       a\n 14.25      b\n")),
        "body mass,kind\n3.5,<a>\n14.25,<b>"
    );
    assert_eq!(shown(&read("# x y\n1,5 2,5\n3,5 4\n5,25 6,5\n")), "x,y\n1.5,2.5\n3.5,4\n5.25,6.5");
}

#[test]
fn doubled_tabs_are_padding_only_when_they_break_the_table() {
    assert_eq!(
        read(lines("a\tb\tc", 20, |row| format!("1\t{}2\t3", "\t".repeat(usize::from(row == 11))))).columns
            [1]
        .missing(),
        0
    );
    assert_eq!(
        read(lines("a\tb\tc", 20, |row| format!("1\t{}\t3", if row == 11 { "" } else { "2" }))).columns[1]
            .missing(),
        1
    );
}

#[test]
fn quoted_cells_hold_separators_line_breaks_and_quotation_marks() {
    let table = read(
        "x,y\n1, \"a,b\"\n2,\"two\r\nlines\"\n3,\"say \"\"hi\"\"\"\n4,\"say \\\"hi\\\"\"\n5,6\" nail\n6,\"C:\\\"\n",
    );
    assert_eq!(
        shown(&table),
        "x,y\n1,<a,b>\n2,<two\r\nlines>\n3,<say \"hi\">\n4,<say \"hi\">\n5,<6\" nail>\n6,<C:\\>"
    );
}

#[test]
fn a_stray_quotation_mark_swallows_no_rows() {
    assert_eq!(read("x,y\n1,\"a\n2,b\n3,\"c\"\n4,d\n").rows(), 4);
    assert_refused(
        read_with("x,y\n1,a\n2,\"b\n3,c\n", &ReadOptions::default()),
        &["row 2", "quotation mark"],
    );
}

#[test]
fn a_row_of_the_wrong_length_is_named() {
    let refused = |row: &str, words| {
        assert_refused(read_with(IRIS.replacen("7.9,3.8,6.4,2,", row, 1), &ReadOptions::default()), words)
    };
    refused("7.9,3.8,", &["data: row 132, column \"petal width (cm)\"", "3 of 5"]);
    refused("7,9,3.8,6.4,2,", &["data: row 132 has 6 cells", "column \"species\""]);
}

#[test]
fn a_value_far_down_an_unnamed_column_is_not_lost_silently() {
    let content = lines("x,,y", 200, |row| format!("1.5,{},a", if row == 150 { "7" } else { "" }));
    assert_refused(read_with(content, &ReadOptions::default()), &["row 151, column \"2\""]);
}

#[test]
fn merged_cells_give_their_value_to_each_row_under_them() {
    let table = shown(&read(file("merged.xlsx")));
    let opening: Vec<&str> = table.lines().take(5).collect();
    let rows = ["<east>,0.5,31,<well>", "<east>,1.25,45,<ill>", "<west>,2,28,<well>", "<west>,0,60,<ill>"];
    assert_eq!((opening[0], &opening[1..], table.lines().count()), ("ward,dose,age,outcome", &rows[..], 13));
}

fn pupils(rows: usize) -> String {
    lines("班级,姓名,身高,体重", rows, |row| {
        format!("一班,学生{row},{},{}.5", 160 + row % 9, 50 + row % 7)
    })
}

#[test]
fn summaries_below_the_data_are_skipped_however_they_are_labelled() {
    let footers = [
        "合  计,,3274,1067\n",
        ",总计：,3274,1067\n",
        "平均分,,163.7,53.4\n标准差,,2.6,2.0\n最高分,,168,56.5\n最低分,,160,50.5\n",
        "小计,,3274,1067\n平均,,163.7,53.4\n",
    ];
    for footer in footers {
        assert_eq!(shown(&read(pupils(20) + footer)), shown(&read(pupils(20))), "{footer}");
    }
    assert_eq!(read(pupils(20) + "Max,,170,60\n").rows(), 21);
}

/// The first six pupils measure 975 and 318 together.
#[test]
fn a_total_that_no_label_gives_away_is_refused_by_its_sums() {
    for below in ["", "二班,学生7,170,60\n"] {
        let loaded = load_with(pupils(6) + ",,975,318\n" + below, &Roles::default());
        assert_refused(loaded, &["row 7 holds the sums of the 6 rows above it", "身高, 体重"]);
    }
    assert_eq!(load(pupils(6) + "二班,学生7,975,60\n").task.rows(), 7);
}

#[test]
fn a_total_on_top_is_skipped_by_its_label_or_refused_by_its_sums() {
    let with_top = |label: &str| pupils(6).replacen('\n', &format!("\n{label},,975,318\n"), 1);
    for label in ["合计", "总 计", "Total:"] {
        assert_eq!(load(with_top(label)).task.rows(), 6);
    }
    assert_refused(
        load_with(with_top("全校"), &Roles::default()),
        &["row 1 holds the sums of the rows below it"],
    );
    assert_eq!(load("brand,age,y\nTotal,61,1.5\nShell,55,2.5\nEni,70,3\nBP,48,2\n").task.rows(), 4);
    assert_eq!(load("type,age,y\ntotal,61,1.5\npartial,55,2.5\ntotal,70,3\npartial,48,2\n").task.rows(), 4);
}

#[test]
fn labelled_totals_among_the_rows_are_refused_though_they_are_rough() {
    let year = |label: &str, total: u32| {
        format!("{label},{total},{}\n甲,10,1\n乙,20,2\n丙,30,3\n丁,40,4\n", total / 10)
    };
    let table = |label: &str, total: u32| {
        "地区,人口,产值\n".to_owned() + &year(label, total).repeat(3) + "甲,3,0.5\n"
    };
    for label in ["合计", "全国"] {
        assert_refused(load_with(table(label, 102), &Roles::default()), &["row 1 holds the sums", label]);
    }
    let scopes = table("national", 102).replace(['乙', '丙'], "甲");
    assert_eq!(load(scopes).task.rows(), 16);
    assert_eq!(load(table("total", 50)).task.rows(), 16);
}

#[test]
fn small_counts_that_add_up_by_chance_are_data() {
    let line = |count: &i32| format!("{count},{count},{}\n", 30 + count);
    let lines: String = [1, 1, 1, 1, 1, 5, 2, 1, 3, 9].iter().map(line).collect();
    assert_eq!(load("orders,items,y\n".to_owned() + &lines).task.rows(), 10);
}

#[test]
fn sparse_columns_beyond_a_blank_one_are_data() {
    let late = |row: usize| if row < 60 { ",".into() } else { format!("{row},{}", row % 2) };
    let scattered = |row: usize| if row % 3 != 1 { ",".into() } else { format!("{row},{}", row % 2) };
    for (rows, cells) in [(300, &late as &dyn Fn(usize) -> String), (30, &scattered)] {
        let table = read(lines("a,b,,c,y", rows, |row| format!("{row},0.5,,{}", cells(row))));
        assert_eq!(table.names(), ["a", "b", "c", "y"]);
    }
}

#[test]
fn years_under_a_spanning_name_are_the_second_row_of_the_header() {
    for lower in [",,2021,2022,2023", "name,age,2021,2022,2023"] {
        let table = read(lines(&format!("name,age,income,,\n{lower}"), 30, |row| {
            format!("p{row},{row},1.5,2.5,3.5")
        }));
        assert_eq!((table.names(), table.rows()), (vec!["name", "age", "2021", "2022", "2023"], 30));
    }
}

#[test]
fn summaries_under_a_column_of_names_are_skipped() {
    let rows = lines("name,a,b", 30, |row| format!("p{row},{row},1.5"));
    for footer in ["最大值,29,1.5\n平均值,14.5,1.5", "Mean,14.5,1.5\nSD,8.8,0", "制表人：张三,,审核人：李四"]
    {
        assert_eq!(read(format!("{rows}{footer}\n")).rows(), 30, "{footer}");
    }
    assert_eq!(read(rows.replacen('\n', "\n平均分,14.5,1.5\n", 1)).rows(), 30);
    assert!(["Max", "SD"].iter().all(|name| read(format!("{rows}{name},3,1.5\n")).rows() == 31));
}

#[test]
fn exact_totals_among_a_few_regions_are_refused() {
    let line = |row: usize| {
        let (region, share) = [("全国", 6), ("东部", 3), ("中部", 2), ("西部", 1)][row % 4];
        format!("{region},{},{}", share * (50 + row / 4), share * (9 + row / 4 % 5))
    };
    assert_refused(load_with(lines("region,a,y", 40, line), &Roles::default()), &["row 1", "全国"]);
}

#[test]
fn a_remark_a_legend_and_a_summary_beside_a_long_table_are_notes() {
    let legend = |row: usize| if row < 15 && row % 3 == 1 { format!("note {row},") } else { ",".into() };
    let summary = |row: usize| if row < 24 { format!("{row},0.5") } else { ",".into() };
    let remark = |_| ",".to_owned();
    for (top, cells) in
        [("Legend,", &legend as &dyn Fn(usize) -> String), ("hour,mean", &summary), ("Updated,", &remark)]
    {
        let table = read(lines(&format!("a,y,,{top}"), 200, |row| format!("{row},0.5,,{}", cells(row))));
        assert_eq!(table.names(), ["a", "y"]);
    }
}
