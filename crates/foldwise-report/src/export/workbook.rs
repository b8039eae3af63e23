//! `results.xlsx`: the main table, the verdict, and every number in full.
//!
//! Words are always stored as strings, so a name such as `=1+1` never becomes a formula.

use foldwise_core::document::Document;
use foldwise_core::{Lang, Result, Text, data_error, text};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::records;
use crate::grid::{Cell, Grid, Mark};
use crate::methods;
use crate::plain::{shorten, visible};
use crate::tables;

/// Excel's limits on a cell's characters and a sheet's rows.
const LONGEST_CELL: usize = 32_767;
const MOST_ROWS: usize = 1_048_576;

/// The bytes of the workbook.
pub fn workbook(document: &Document, lang: Lang) -> Result<Vec<u8>> {
    build(document, lang)
        .map_err(|cause| data_error!("cannot make the workbook: {cause}", "无法生成工作簿：{cause}"))
}

fn build(document: &Document, lang: Lang) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    let main = tables::main(document);
    let sheet = book.add_worksheet().set_name(text!("Table", "主表").get(lang))?;
    fill(sheet, &main, lang, true)?;
    sheet.write_string(main.rows.len() as u32 + 2, 0, fitted(tables::main_caption(document).1.get(lang)))?;
    prose(book.add_worksheet().set_name(text!("Verdict", "结论").get(lang))?, document, lang)?;
    let sheets = [
        (text!("Results", "全部指标"), records::results(document)),
        (text!("Test file", "测试文件"), records::test_file(document)),
        (text!("Splits", "各次划分"), records::splits(document)),
        (text!("Comparisons", "配对比较"), records::comparisons(document)),
        (text!("Classes", "各类别"), records::classes(document)),
        (text!("Importance", "特征重要性"), records::importance(document)),
    ];
    for (name, grid) in sheets.iter().filter(|(_, grid)| !grid.rows.is_empty()) {
        fill(book.add_worksheet().set_name(name.get(lang))?, grid, lang, false)?;
    }
    book.save_to_buffer()
}

/// With `as_shown`, numbers keep the decimals that the report gives them.
fn fill(sheet: &mut Worksheet, grid: &Grid, lang: Lang, as_shown: bool) -> Result<(), XlsxError> {
    for (row, cells) in (0..).zip([&grid.header].into_iter().chain(&grid.rows).take(MOST_ROWS)) {
        for (column, cell) in (0..).zip(cells).filter(|(_, cell)| !cell.get(lang).is_empty()) {
            let mut format = Format::new();
            if row == 0 {
                format = format.set_bold().set_border_bottom(FormatBorder::Thin);
            }
            if usize::from(column) >= grid.word_columns {
                format = format.set_align(FormatAlign::Right);
            }
            write(sheet, (row, column), cell, format, lang, as_shown)?;
        }
    }
    sheet.set_freeze_panes(1, 0)?.autofit();
    Ok(())
}

fn write(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell,
    mut format: Format,
    lang: Lang,
    as_shown: bool,
) -> Result<(), XlsxError> {
    let words = cell.get(lang);
    let dagger = if cell.mark == Some(Mark::Tied) { " †" } else { "" };
    if cell.mark == Some(Mark::Best) {
        format = format.set_bold();
    }
    match cell.number {
        Some(number) if dagger.is_empty() => {
            if as_shown && !words.contains('e') {
                let places = words.split_once('.').map_or(0, |(_, decimals)| decimals.len());
                format = format.set_num_format(format!("{:.places$}", 0.0));
            }
            sheet.write_number_with_format(row, column, number, &format)?
        }
        _ => sheet.write_string_with_format(row, column, fitted(words) + dagger, &format)?,
    };
    Ok(())
}

fn prose(sheet: &mut Worksheet, document: &Document, lang: Lang) -> Result<(), XlsxError> {
    let findings = document.findings.iter().map(|finding| finding.message.clone());
    let verdict = document.verdict.sentences.iter().cloned();
    let references = methods::references(document).into_iter().map(Text::verbatim);
    let wrapped = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    for (row, words) in
        (0..).zip(verdict.chain(findings).chain(methods::paragraphs(document)).chain(references))
    {
        sheet.write_string_with_format(row, 0, fitted(words.get(lang)), &wrapped)?;
    }
    sheet.set_column_width(0, 120)?;
    Ok(())
}

fn fitted(words: &str) -> String {
    shorten(&visible(words), LONGEST_CELL / 4).into_owned()
}
