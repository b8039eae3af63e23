//! Workbooks (xlsx, xlsb, xls and ods): picks the sheet that holds the table.

use std::io::Cursor;

use calamine::{
    Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets, open_workbook_auto_from_rs,
};
use foldwise_core::table::{Column, Origin, find_column, listing};
use foldwise_core::{Result, data_error, text, usage_error};

use crate::ReadOptions;
use crate::bytes::{check_unpacked, damaged, unpacked_size};
use crate::grid::{is_empty, read_grid};
use crate::guard::guarded;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], options: &ReadOptions, origin: &mut Origin) -> Result<Vec<Column>> {
    let (name, sheet) = guarded("Excel", || {
        if bytes.starts_with(b"PK") {
            check_archive(bytes)?;
        }
        let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            data_error!(
                "this is not a workbook that can be opened: it is damaged, has a password, or is another kind of file; unpack it, or save it again as xlsx without a password",
                "无法作为工作簿打开：文件已损坏、设有密码，或是其他类型的文件；请先解压，或另存为不带密码的 xlsx"
            )
        })?;
        origin.format = Some(format_name(&workbook).into());
        let (name, mut sheet) = match &options.sheet {
            Some(wanted) => named_sheet(&mut workbook, wanted),
            None => likely_sheet(&mut workbook, origin),
        }?;
        fill_merged(&mut workbook, &name, &mut sheet);
        Ok((name, sheet))
    })?;
    origin.sheet = Some(name);
    read_grid(sheet.rows(), options, origin)
}

/// The sizes that an archive declares give a quick refusal, and the true ones a sure one.
fn check_archive(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged("xlsx", cause))?;
    check_unpacked(archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX))?;
    let mut size = 0;
    for index in 0..archive.len() {
        size += unpacked_size(archive.by_index(index).map_err(|cause| damaged("xlsx", cause))?, "xlsx")?;
        check_unpacked(size)?;
    }
    Ok(())
}

fn format_name(workbook: &Workbook) -> &'static str {
    match workbook {
        Sheets::Xls(_) => "xls",
        Sheets::Xlsx(_) => "xlsx",
        Sheets::Xlsb(_) => "xlsb",
        Sheets::Ods(_) => "ods",
    }
}

fn load(workbook: &mut Workbook, name: &str) -> Result<(String, Range<Data>)> {
    let sheet = workbook.worksheet_range(name).map_err(|cause| damaged(format_name(workbook), cause))?;
    Ok((name.to_owned(), sheet))
}

/// Gives every row under a cell that is merged down one column the value that the sheet shows there.
fn fill_merged(workbook: &mut Workbook, name: &str, sheet: &mut Range<Data>) {
    /// A taller cell with nothing above it is a note beside the table.
    const MOST_HEADER_ROWS: u32 = 3;
    let merged = match workbook {
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).ok(),
        Sheets::Ods(_) => None,
    };
    let last_row = sheet.end().map_or(0, |(row, _)| row);
    for Dimensions { start: (top, column), end } in merged.into_iter().flatten() {
        let filled = |row| sheet.get_value((row, column)).filter(|cell| !is_empty(cell));
        let is_in_table = end.0 - top < MOST_HEADER_ROWS || (0..top).rev().any(|row| filled(row).is_some());
        if let Some(value) = filled(top).filter(|_| end.1 == column && is_in_table).cloned() {
            (top + 1..=end.0.min(last_row)).for_each(|row| sheet.set_value((row, column), value.clone()));
        }
    }
}

fn named_sheet(workbook: &mut Workbook, wanted: &str) -> Result<(String, Range<Data>)> {
    let names = workbook.sheet_names();
    let position =
        find_column(&names.iter().map(|name| name.trim()).collect::<Vec<_>>(), wanted).map_err(|_| {
            usage_error!(
                "there is no sheet \"{wanted}\"; the sheets are {names}",
                "没有工作表“{wanted}”；现有的工作表是 {names}",
                names = listing(&names)
            )
        })?;
    load(workbook, &names[position])
}

/// The first visible sheet that holds at least half as much of a table as any other.
fn likely_sheet(workbook: &mut Workbook, origin: &mut Origin) -> Result<(String, Range<Data>)> {
    let sheets = workbook.sheets_metadata().to_vec();
    let shown = sheets
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut sheets = shown.map(|sheet| load(workbook, &sheet.name)).collect::<Result<Vec<_>>>()?;
    sheets.retain(|(_, sheet)| !sheet.is_empty());
    let sizes: Vec<usize> = sheets.iter().map(|(_, sheet)| table_size(sheet)).collect();
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let Some(chosen) = sizes.iter().position(|size| 2 * size >= largest) else {
        return Err(data_error!(
            "no visible sheet holds any data; name a hidden one with --sheet",
            "可见的工作表中都没有数据；若数据在隐藏的工作表中，请用 --sheet 指定"
        ));
    };
    let (name, sheet) = sheets.remove(chosen);
    if !sheets.is_empty() {
        let others: Vec<&String> = sheets.iter().map(|(other, _)| other).collect();
        origin.notes.push(text!(
            "Read the sheet \"{name}\"; --sheet chooses another ({others}).",
            "已读取工作表“{name}”；可用 --sheet 改选其他工作表（{others}）。",
            others = listing(&others)
        ));
    }
    Ok((name, sheet))
}

/// The cells in rows that have several. Numbers count most, since a description has few.
fn table_size(sheet: &Range<Data>) -> usize {
    let weight = |cell: &Data| {
        if matches!(cell, Data::Float(_) | Data::Int(_)) { 3 } else { usize::from(!is_empty(cell)) }
    };
    let broad = sheet.rows().filter(|row| row.iter().filter(|cell| !is_empty(cell)).count() > 1);
    broad.flatten().map(weight).sum()
}
