//! Finds the table among a file's rows: titles, header, units, totals, and notes at the side.
//!
//! Text files and sheets share this. Whatever is skipped is put in a note for the user.

mod columns;
mod header;
mod notes;
mod summaries;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use foldwise_core::table::date::is_date;
use foldwise_core::table::number::{Mark, is_missing_number, is_number, spell_briefly};
use foldwise_core::table::{Decimal, cell_error, distinct_names, excerpt, limits};
use foldwise_core::{Result, Text, data_error, text, usage_error};

use self::columns::find_columns;
use self::header::{Sample, name_each_cell, names_all};
use crate::ReadOptions;

/// The rows that a layout is told from.
pub const SAMPLE_ROWS: usize = 100;

/// The last rows of a sample that may be totals and notes.
const MOST_FOOTERS: usize = 10;

/// Where the table stands among the rows that are not blank.
pub struct Layout {
    /// Empty if there is no header.
    pub header_rows: Range<usize>,
    pub first_row: usize,
    pub names: Vec<String>,
    /// Where each column stands in a row.
    pub positions: Vec<usize>,
    /// The cells of a row, notes at the side included. Any further ones must be empty.
    pub width: usize,
    pub notes: Vec<Text>,
    /// Whether an empty row among the others counts, as nothing but their places tells the rows apart.
    pub keeps_empty_rows: bool,
    /// For each position in a row, whether it holds numbers or dates.
    is_numeric: Vec<bool>,
    /// Whether the rows are to be predicted, so that one with nothing but a name counts too.
    is_predicted: bool,
    /// Whether the first column has many values, all different, so that it holds no category.
    has_row_names: bool,
    /// The values seen in the first columns, none of which can be the label of a totals row.
    words: HashSet<String>,
}

/// The value that comes most often; between equals, the greatest.
pub fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

fn filled(row: &[Cow<str>]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn cell<'a>(row: &'a [Cow<str>], position: usize) -> &'a str {
    row.get(position).map_or("", |cell| cell)
}

/// How many of `cells` are numbers or dates, and how many are words.
fn tally<'a>(cells: impl Iterator<Item = &'a str>) -> (usize, usize) {
    cells.fold((0, 0), |(numbers, words), cell| match cell {
        _ if is_number(cell) || is_date(cell) => (numbers + 1, words),
        _ if is_missing_number(cell) => (numbers, words),
        _ => (numbers, words + 1),
    })
}

fn quote(row: &[Cow<str>]) -> String {
    let brief = |cell: &Cow<str>| {
        cell.parse().ok().filter(|_| cell.contains('.')).map_or_else(|| cell.to_string(), spell_briefly)
    };
    excerpt(&row.iter().filter(|cell| !cell.is_empty()).take(20).map(brief).collect::<Vec<_>>().join(" "))
}

impl Layout {
    /// The layout of a table whose first rows, blank ones aside, are `rows`.
    pub fn detect(rows: &[Vec<Cow<str>>], options: &ReadOptions) -> Result<Self> {
        let (has_header, expected) = (options.header, &options.expected.features);
        if rows.is_empty() {
            return Err(data_error!(
                "there is no data; give a table with one row per sample",
                "没有数据；请提供每行一个样本的表格"
            ));
        }
        limits::check_size(0, rows.iter().map(Vec::len).max().unwrap_or(0))?;
        let sample = Sample::new(rows);
        let (mut header_row, mut first_row) = sample.find_header(has_header);
        if let Some(row) = rows.iter().position(|row| names_all(row, expected))
            && has_header.is_none()
            && header_row.is_none()
        {
            (header_row, first_row) = (Some(row), row + 1);
        }
        let mut header_rows = header_row.map_or(0..0, |row| row..row + 1);
        let two_rows =
            header_row.filter(|row| row + 1 == first_row).and_then(|row| sample.two_row_header(row));
        if two_rows.is_some() {
            (header_rows.end, first_row) = (first_row + 1, first_row + 1);
        }
        let first_row = first_row + usize::from(sample.is_leading_total(first_row));
        let data = &rows[first_row..];
        let header =
            two_rows.or_else(|| header_row.map(|row| name_each_cell(&rows[row], data, sample.width)));
        let width = header.as_ref().map_or(sample.width, Vec::len);
        let (positions, has_side_notes) =
            find_columns(header.as_deref(), data, width, rows.len() < SAMPLE_ROWS);
        let names =
            distinct_names(positions.iter().map(|&at| header.as_ref().map_or("", |header| cell(header, at))));
        let skipped = (0..first_row).filter(|row| !header_rows.contains(row));
        let mut notes: Vec<Text> = skipped.map(|row| notes::skipped(&quote(&rows[row]))).take(3).collect();
        if header.is_none() && has_header.is_none() {
            notes.push(notes::no_header(names.len()));
        }
        if has_side_notes {
            let beside =
                header.as_ref().map_or(&[][..], |header| &header[positions[positions.len() - 1] + 1..]);
            notes.push(notes::side_notes(&quote(beside)));
        }
        let firsts = positions
            .iter()
            .take(3)
            .filter(|&&at| at == positions[0] || sample.is_numeric.get(at) != Some(&true));
        let rows_of_data = || data.iter().rev().skip(MOST_FOOTERS.min(data.len() / 2));
        let words =
            firsts.flat_map(|&at| rows_of_data().map(move |row| cell(row, at).to_lowercase())).collect();
        let row_names: HashSet<&str> = data.iter().map(|row| cell(row, positions[0])).collect();
        let width = if header.is_some() { width } else { positions[positions.len() - 1] + 1 };
        Ok(Self {
            header_rows,
            keeps_empty_rows: names.len() == expected.len(),
            first_row,
            names,
            positions,
            width,
            notes,
            is_predicted: !expected.is_empty(),
            has_row_names: row_names.len() >= data.len().max(10),
            is_numeric: sample.is_numeric,
            words,
        })
    }

    /// The columns that hold numbers or dates.
    pub fn numeric_columns(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.positions.len()).filter(|&column| self.is_numeric.get(self.positions[column]) == Some(&true))
    }

    /// The decimal mark as it is given, else as the cells of `sample` show it, else as expected, else `fallback`.
    pub fn decimal(
        &self,
        sample: &[Vec<Cow<str>>],
        options: &ReadOptions,
        fallback: Decimal,
    ) -> Result<Decimal> {
        let cells = sample
            .iter()
            .flat_map(|row| self.numeric_columns().map(|column| cell(row, self.positions[column])));
        let is_comma_expected = options.expected.decimal_comma
            && (fallback == Decimal::Unknown || cells.clone().any(|cell| cell.contains(',')));
        let fallback = if is_comma_expected { Decimal::Likely(Mark::Comma) } else { fallback };
        match options.decimal {
            None => Ok(Decimal::shown_by(cells).unwrap_or(fallback)),
            Some('.') => Ok(Decimal::Given(Mark::Point)),
            Some(',') => Ok(Decimal::Given(Mark::Comma)),
            Some(other) => Err(usage_error!(
                "the decimal mark must be . or , and not \"{other}\"",
                "小数点符号应为 . 或 , 而不是“{other}”"
            )),
        }
    }

    /// Fails if a row has a value where the table's first rows left an unnamed column empty.
    pub fn check_gaps(&self, row: usize, cell_at: impl Fn(usize) -> String) -> Result<()> {
        let mut gaps = (0..self.positions[self.positions.len() - 1])
            .filter(|at| self.positions.binary_search(at).is_err());
        let Some(position) = gaps.find(|&at| !cell_at(at).is_empty()) else { return Ok(()) };
        let value = excerpt(&cell_at(position));
        let fault = text!(
            "\"{value}\" stands in a column with no name and no other values; name the column, or delete the cell",
            "“{value}”所在的列既无列名也无其他取值；请为该列命名，或删除该单元格"
        );
        Err(cell_error(row, &(position + 1).to_string(), fault))
    }
}
