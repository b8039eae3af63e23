//! Rows copied as they were, and files too large to be held whole.

use super::*;

fn copied(source: &Source) -> Vec<u8> {
    let (mut copy, mut rows) = (source.header_bytes(), 0..);
    let copying = source.each_row(|row, bytes| {
        assert_eq!(Some(row), rows.next());
        copy.extend_from_slice(bytes);
        Ok(())
    });
    copying.map(|()| copy).unwrap()
}

fn open(content: impl AsRef<[u8]>) -> Source {
    Source::from_bytes("data", content.as_ref().to_vec(), &ReadOptions::default()).unwrap()
}

#[test]
fn rows_are_copied_byte_for_byte_without_what_is_not_a_row() {
    let source = open("\u{feff}Title\r\nx;y\r\n007;\"a\nb\"\r\n\r\nx;y\r\n 1,50;c");
    assert_eq!(copied(&source), "\u{feff}x;y\r\n007;\"a\nb\"\r\n 1,50;c\r\n".as_bytes());
    assert_eq!(shown(&source.table_as_written(|_| true).unwrap()), "x,y\n<007>,<a\nb>\n<1,50>,<c>");
    let text = "年龄,诊断结果\n45,健康\n60,患病\n";
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [encoding_rs::GBK.encode(text).0.into_owned(), wide] {
        assert_eq!(copied(&open(&content)), content);
    }
}

#[test]
fn the_copy_of_any_format_reads_as_the_original() {
    for content in [file("trial.xlsx"), file("plain.mat"), formats::ARFF.into(), formats::LIBSVM.into()] {
        assert_eq!(shown(&read(copied(&open(&content)))), shown(&read(&content)));
    }
}

#[test]
fn a_block_with_no_quotation_mark_is_cut_apart_without_losing_or_moving_a_row() {
    let content = lines("x,note", 4_000, |row| format!("{row},{}\r\n", "w".repeat(300)));
    assert!(copied(&open(&content)) == content.replace("\n\n", "\n").as_bytes());
}

#[test]
fn a_file_of_several_blocks_is_read_alike_on_any_number_of_threads() {
    const ROWS: usize = 9_000;
    let note = |row: usize| format!("{}\r\n第{}行", "长".repeat(170 + row % 7), row % 5);
    let late = |row: usize| if row == ROWS - 1 { "1,200".into() } else { row.to_string() };
    let content = lines("x,note,late", ROWS, |row| format!("{row}.25,\"{}\",\"{}\"\r", note(row), late(row)));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("large"), &content).unwrap();
    let source = Source::open(folder.path().join("large"), &ReadOptions::default()).unwrap();
    let expected =
        lines("x,note,late", ROWS, |row| format!("{row}.25,<{}>,{}", note(row), late(row).replace(',', "")));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let table = pool.install(|| source.table()).unwrap();
        assert!(shown(&table) == expected.trim_end());
        assert_eq!(table.origin.hash.unwrap(), blake3::hash(content.as_bytes()).to_hex().as_str());
    }
    assert_eq!(source.columns(&[2]).unwrap().names(), ["late"]);
    assert!(copied(&source) == content.as_bytes());
}

#[test]
fn a_column_read_alone_is_that_column_of_the_whole_table() {
    let cell = |row: usize, column: usize| match (row * 7 + column * 3) % 41 {
        0 => "\"a,b\"".to_owned(),
        1..=4 => String::new(),
        length => "é".repeat(length / 2),
    };
    let row = |row: usize| {
        format!("{row},{}", (1..8).map(|column| cell(row, column)).collect::<Vec<_>>().join(","))
    };
    let content = lines("a,b,c,d,e,f,g,h", 300, row);
    let source = open(&content);
    for (position, column) in source.table().unwrap().columns.into_iter().enumerate() {
        assert_eq!(shown(&source.columns(&[position]).unwrap()), shown(&Table::new(vec![column])));
    }
    let short = open(content.replace(&row(250), "250,x,y")).columns(&[6]).unwrap_err().to_string();
    assert!(short.contains("row 251") && short.contains("3 of 8 cells"), "{short}");
}

#[test]
fn a_label_that_was_defused_reads_back_as_it_was() {
    assert_eq!(shown(&read("x,y\n1,'+ve\n2,'-ve\n3,'a\n")), "x,y\n1,<+ve>\n2,<-ve>\n3,<'a>");
}

#[test]
fn text_in_a_sheet_is_copied_as_written_though_it_reads_as_a_number() {
    let options = ReadOptions { sheet: Some("Kinds".into()), ..ReadOptions::default() };
    let (source, mut copied) =
        (Source::from_bytes("data", file("trial.xlsx"), &options).unwrap(), Vec::new());
    source
        .each_row(|_, line| {
            copied.extend_from_slice(line);
            Ok(())
        })
        .unwrap();
    assert!(String::from_utf8(copied).unwrap().contains("\"1,200\""));
    assert_eq!(source.table().unwrap().columns[1].cell(1), "1200");
}
