//! Delimited text: finds the table in a file, and reads its columns in parallel.
//!
//! A column whose cells are all plain numbers or markers of a missing one is parsed straight into floats,
//! which is what typing its text would give. A column that turns out to hold anything else is read again.

use std::borrow::Cow;
use std::collections::HashSet;

use foldwise_core::table::number::{Mark, is_zero_padded};
use foldwise_core::table::{Cells, Column, Decimal, cell_error, excerpt, limits};
use foldwise_core::{Error, Result, data_error, text};
use rayon::prelude::*;

use super::file::{Body, SHARE, TextFile, open_quote};
use super::separator::{detect_syntax, separator_named};
use super::store::{Filling, Store, plain_number};
use super::syntax::{Fields, Separator, Syntax};
use crate::ReadOptions;
use crate::layout::{Layout, SAMPLE_ROWS};

pub struct Delimited {
    pub body: Body,
    pub layout: Layout,
    pub decimal: Decimal,
    /// For each column, whether its first cells were plain numbers.
    is_plain: Vec<bool>,
    /// Whether each column seems to hold a few codes with leading zeros.
    is_padded: Vec<bool>,
    /// The columns whose leading zeros matter.
    pub labels: Vec<usize>,
}

impl Delimited {
    pub fn open(file: TextFile, head: &str, options: &ReadOptions) -> Result<Self> {
        let (declared, opening) = opening_lines(head);
        let given = options.separator.as_deref().map(separator_named).transpose()?.or(declared);
        let syntax = detect_syntax(&head[opening..], given);
        let (mut ends, mut records, mut end) = (vec![opening], Vec::new(), opening);
        for record in syntax.records(&head[opening..]) {
            end += record.len();
            if !syntax.is_blank(record) && records.len() < SAMPLE_ROWS {
                records.push(record);
                ends.push(end);
            } else if records.len() == SAMPLE_ROWS {
                break;
            }
        }
        if records.is_empty() && end < head.len() {
            return Err(open_quote(1));
        }
        let rows: Vec<Vec<Cow<str>>> = records.iter().map(|record| syntax.cells(record)).collect();
        let mut layout = Layout::detect(&rows, options)?;
        let (start, sample) = (file.start + ends[layout.first_row] as u64, &rows[layout.first_row..]);
        let range = start..end_of_rows(&file, start, &syntax, &mut layout)?;
        let is_plain = |&position: &usize| {
            let mut cells = sample.iter().filter_map(|row| row.get(position));
            cells.try_fold(false, |any, cell| Some(any | plain_number(cell)?.is_finite())) == Some(true)
        };
        let mut is_plain: Vec<bool> = layout.positions.iter().map(is_plain).collect();
        // Programs that separate by commas write a decimal point, which plain numbers can only confirm.
        let has_commas = syntax.separator == Separator::Character(',');
        // After a training file with a decimal comma, only semicolons are a sign of another.
        let is_open =
            !has_commas && (!options.expected.decimal_comma || syntax.separator == Separator::Character(';'));
        let fallback = if is_open { Decimal::Unknown } else { Decimal::default() };
        let is_confirmed = has_commas && layout.numeric_columns().all(|column| is_plain[column]);
        let decimal = if is_confirmed && options.decimal.is_none() {
            fallback
        } else {
            layout.decimal(sample, options, fallback)?
        };
        is_plain.iter_mut().for_each(|is_plain| *is_plain &= decimal.mark() != Some(Mark::Comma));
        let is_padded = |&position: &usize| {
            let cells = || sample.iter().filter_map(|row| row.get(position));
            cells().any(|cell| is_zero_padded(cell))
                && 2 * HashSet::<_>::from_iter(cells()).len() <= sample.len()
        };
        let is_padded: Vec<bool> = layout.positions.iter().map(is_padded).collect();
        let header = records[layout.header_rows.clone()].concat();
        let is_aside = asides(syntax, &records[..layout.first_row], layout.width);
        let body = Body { file, syntax, header, range, is_aside, keeps_empty_rows: layout.keeps_empty_rows };
        Ok(Self { body, layout, decimal, is_plain, is_padded, labels: Vec::new() })
    }

    pub fn extension(&self) -> &'static str {
        match self.body.syntax.separator {
            Separator::Character('\t') => "tsv",
            Separator::Character(_) => "csv",
            Separator::Spaces | Separator::Gaps => "txt",
        }
    }

    /// The format as it was detected, such as `CSV (;) GBK`.
    pub fn describe(&self) -> String {
        let (kind, encoding) = (self.extension().to_uppercase(), self.body.file.encoding.name());
        match self.body.syntax.separator {
            Separator::Character(mark) if mark != ',' && mark != '\t' => {
                format!("{kind} ({mark}) {encoding}")
            }
            _ => format!("{kind} {encoding}"),
        }
    }

    /// The columns at these ascending positions. Those whose names `as_written` picks are not typed.
    pub fn columns(
        &self,
        wanted: &[usize],
        as_written: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<Column>> {
        let names = &self.layout.names;
        let keeps_text = |column: usize| self.is_padded[column] && self.labels.contains(&column);
        let first_try = |column: usize| {
            if self.is_plain[column] && !keeps_text(column) && !as_written(&names[column]) {
                Store::Numbers(Vec::new())
            } else {
                Store::Text(Cells::default())
            }
        };
        let mut stores = self.read(wanted.iter().map(|&column| (column, first_try(column))))?;
        let failed: Vec<usize> =
            (0..stores.len()).filter(|&at| matches!(stores[at], Store::Failed)).collect();
        if !failed.is_empty() {
            let again = self.read(failed.iter().map(|&at| (wanted[at], Store::Text(Cells::default()))))?;
            failed.into_iter().zip(again).for_each(|(at, store)| stores[at] = store);
        }
        let finish = |(store, &column): (Store, &usize)| match store {
            Store::Text(cells) if as_written(&names[column]) => {
                Column::categories(&names[column], cells.iter())
            }
            Store::Text(cells) if keeps_text(column) => {
                Column::typed_with_text(&names[column], &cells, self.decimal)
            }
            Store::Text(cells) => Column::typed_or_faulty(&names[column], &cells, self.decimal),
            Store::Numbers(numbers) => Column::numbers(&names[column], numbers),
            Store::Unwanted | Store::Failed => unreachable!("every wanted column was read"),
        };
        let grain = if self.body.range.end < SHARE as u64 { usize::MAX } else { 1 };
        Ok(stores.into_par_iter().zip(wanted).with_min_len(grain).map(finish).collect())
    }

    /// One pass over the file, filling the store given for each of some ascending columns.
    fn read(&self, wanted: impl Iterator<Item = (usize, Store)>) -> Result<Vec<Store>> {
        let mut blank = vec![Store::Unwanted; self.layout.positions.last().map_or(0, |last| last + 1)];
        wanted.for_each(|(column, store)| blank[self.layout.positions[column]] = store);
        let (mut stores, columns) =
            (blank.clone(), blank.iter().filter(|store| !matches!(store, Store::Unwanted)).count());
        self.body.each_batch(|first_row, rows| {
            limits::check_size(first_row + rows.len(), columns)?;
            if first_row == 0 {
                // Growing by doubling would leave holes in memory.
                let batch: usize = rows.iter().map(|row| row.len()).sum();
                let batches = (self.body.range.end - self.body.range.start) as f64 / batch.max(1) as f64;
                stores
                    .iter_mut()
                    .for_each(|store| store.make_room((1.05 * batches * rows.len() as f64) as usize));
            }
            let share = (SHARE / rows.first().map_or(1, |row| row.len())).max(16);
            if rows.len() <= share || rayon::current_num_threads() == 1 {
                stores = self.parse(std::mem::take(&mut stores), first_row, rows)?;
                return Ok(());
            }
            let parse =
                |(part, rows): (usize, &[&str])| self.parse(blank.clone(), first_row + part * share, rows);
            let parts: Vec<_> = rows.par_chunks(share).enumerate().map(parse).collect();
            let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
            let append = |(position, store): (usize, &mut Store)| {
                parts.iter().for_each(|part| store.append(&part[position]))
            };
            stores.par_iter_mut().enumerate().for_each(append);
            Ok(())
        })?;
        stores.retain(|store| !matches!(store, Store::Unwanted));
        Ok(stores)
    }

    fn parse(&self, stores: Vec<Store>, first_row: usize, records: &[&str]) -> Result<Vec<Store>> {
        let width = stores.len();
        let (has_gaps, mut filling) =
            (width > self.layout.positions.len(), Filling::new(stores, records.len()));
        for (row, record) in (first_row..).zip(records) {
            let mut fields = self.body.syntax.fields(record);
            let is_full = filling.take_row(&mut fields);
            let has_extra =
                |fields: Fields| fields.skip(self.layout.width - width).any(|field| !field.trim().is_empty());
            if !is_full || (!fields.rest().is_empty() && has_extra(fields)) {
                return Err(self.ragged(row, record));
            }
            if has_gaps {
                let cells = self.body.syntax.cells(record);
                self.layout.check_gaps(row, |position| cells[position].to_string())?;
            }
        }
        Ok(filling.finish())
    }

    fn ragged(&self, row: usize, record: &str) -> Error {
        let (cells, width) = (self.body.syntax.cells(record), self.layout.width);
        let count = cells.len();
        match self.layout.positions.iter().position(|position| *position >= count) {
            Some(column) => {
                let fault = text!(
                    "the row ends before this column, with {count} of {width} cells; complete it, and check that the file was not cut short",
                    "该行在此列之前就结束了，{width} 个单元格中只有 {count} 个；请补全，并检查文件是否被截断"
                );
                cell_error(row, &self.layout.names[column], fault)
            }
            None => {
                let (row, last) = (row + 1, self.layout.names.last().map_or("", String::as_str));
                let extra =
                    excerpt(cells.iter().skip(width).find(|cell| !cell.is_empty()).map_or("", |cell| cell));
                data_error!(
                    "row {row} has {count} cells where the table has {width}, with \"{extra}\" after column \"{last}\"; put quotation marks around a cell that holds the separator, or give --separator or --header",
                    "第 {row} 行有 {count} 个单元格，而表格只有 {width} 列，列“{last}”之后多出了“{extra}”；含分隔符的单元格请加上引号，或用 --separator、--header 指明格式"
                )
            }
        }
    }
}

/// The separator that Excel's `sep=` line declares, and the length of that line and of an opening comment.
///
/// The comment's last line is left, since NumPy writes the header there.
fn opening_lines(head: &str) -> (Option<Separator>, usize) {
    let mut lines = head.split_inclusive('\n');
    let first = lines.clone().next().unwrap_or_default();
    let declaration = first.trim_matches(['"', '\r', '\n']).to_lowercase();
    let declared = declaration.strip_prefix("sep=").and_then(|rest| rest.chars().next());
    let declared = declared.and_then(|character| separator_named(&character.to_string()).ok());
    let skipped = declared.and_then(|_| lines.next()).map_or(0, str::len);
    let comment: Vec<usize> =
        lines.take_while(|line| line.starts_with("# ") || line.trim() == "#").map(str::len).collect();
    (declared, skipped + comment.iter().rev().skip(1).sum::<usize>())
}

/// Where the rows end: before any totals and notes below them.
fn end_of_rows(file: &TextFile, start: u64, syntax: &Syntax, layout: &mut Layout) -> Result<u64> {
    let tail = file.tail(start)?;
    // An odd quotation mark may close a cell that began on an earlier line.
    let lines =
        tail.split_inclusive(['\n', '\r']).rev().take_while(|line| line.matches('"').count() % 2 == 0);
    let lines: Vec<&str> = lines.collect();
    let above = |at: usize| {
        lines[at + 1..]
            .iter()
            .find(|line| !syntax.is_blank(line))
            .map_or_else(Vec::new, |line| syntax.cells(line))
    };
    let is_footer =
        |&at: &usize| syntax.is_blank(lines[at]) || layout.skip_footer(&syntax.cells(lines[at]), &above(at));
    let footer_length: usize = (0..lines.len()).take_while(is_footer).map(|at| lines[at].len()).sum();
    let (rows, footer) = tail.split_at(tail.len() - footer_length);
    let splits_line_end = rows.ends_with('\r') && footer.starts_with('\n');
    Ok(file.end() - footer.len() as u64 + u64::from(splits_line_end))
}

/// Comments, and the lines above the table where they come again, as in files that were joined.
fn asides(syntax: Syntax, opening: &[&str], width: usize) -> Box<dyn Fn(&str) -> bool + Send + Sync> {
    let opening: Vec<Vec<u8>> = opening.iter().map(|line| bare(line).collect()).collect();
    let mut may_open = [false; 256];
    let firsts =
        opening.iter().flat_map(|line| line.first()).flat_map(|first| [*first, first.to_ascii_uppercase()]);
    firsts.chain("#\" \u{feff}".bytes()).for_each(|first| may_open[usize::from(first)] = true);
    Box::new(move |record| {
        if !record.as_bytes().first().is_some_and(|&first| may_open[usize::from(first)]) {
            return false;
        }
        opening.iter().any(|line| bare(record).eq(line.iter().copied()))
            || (record.starts_with('#') && syntax.fields(record).count() != width)
    })
}

/// `line` without what differs between two savings of it.
fn bare(line: &str) -> impl Iterator<Item = u8> {
    let bytes = line.strip_prefix('\u{feff}').unwrap_or(line).bytes();
    bytes.filter(|byte| !matches!(byte, b'"' | b' ' | b'\r' | b'\n')).map(|byte| byte.to_ascii_lowercase())
}
