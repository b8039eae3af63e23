//! A grid of cells that may be numbers, dates or text, such as a sheet, as the columns of a table.

use std::borrow::Cow;

use calamine::Data;
use foldwise_core::Result;
use foldwise_core::table::number::{Mark, spell};
use foldwise_core::table::{Column, Decimal, Origin};

use crate::ReadOptions;
use crate::layout::{Layout, SAMPLE_ROWS};

pub fn is_empty(cell: &Data) -> bool {
    match cell {
        Data::Empty => true,
        Data::String(text) => text.trim().is_empty(),
        _ => false,
    }
}

/// The table in `rows`. What is skipped on the way is noted in `origin`.
pub fn read_grid<'a>(
    rows: impl Iterator<Item = &'a [Data]>,
    options: &ReadOptions,
    origin: &mut Origin,
) -> Result<Vec<Column>> {
    let rows: Vec<&[Data]> = rows.collect();
    let filled = || (0..rows.len()).filter(|&row| !rows[row].iter().all(is_empty));
    let sample: Vec<Vec<Cow<str>>> = filled().take(SAMPLE_ROWS).map(|row| texts(rows[row])).collect();
    let mut layout = Layout::detect(&sample, options)?;
    let decimal = layout.decimal(&sample[layout.first_row..], options, Decimal::default())?;
    origin.has_decimal_comma = decimal.mark() == Some(Mark::Comma);
    let (opening, data) = rows.split_at(filled().take(layout.first_row).last().map_or(0, |row| row + 1));
    let has_cells = |row: &[Data]| layout.positions.iter().any(|&at| !is_empty(&row[at]));
    let is_row =
        |row: &&[Data]| if has_cells(row) { !opening.contains(row) } else { layout.keeps_empty_rows };
    let last = data.iter().rposition(|row| has_cells(row));
    let mut data: Vec<&[Data]> =
        data[..last.map_or(0, |last| last + 1)].iter().copied().filter(is_row).collect();
    while let [.., above, last] = data[..]
        && layout.skip_footer(&texts(last), &texts(above))
    {
        data.pop();
    }
    for (row, cells) in data.iter().enumerate() {
        layout.check_gaps(row, |position| text(&cells[position]))?;
    }
    let read_column = |(name, &position): (&String, &usize)| {
        let cells = || data.iter().map(|row| &row[position]);
        match cells().map(number).collect() {
            Some(numbers) => Column::numbers(name, numbers),
            None => Column::typed_with_text(name, &cells().map(text).collect(), decimal),
        }
    };
    origin.notes.extend_from_slice(&layout.notes);
    Ok(layout.names.iter().zip(&layout.positions).map(read_column).collect())
}

fn number(cell: &Data) -> Option<f64> {
    match cell {
        Data::Float(number) => Some(*number),
        Data::Int(number) => Some(*number as f64),
        Data::Empty | Data::Error(_) => Some(f64::NAN),
        _ => None,
    }
}

fn texts(row: &[Data]) -> Vec<Cow<'static, str>> {
    row.iter().map(|cell| text(cell).into()).collect()
}

pub fn text(cell: &Data) -> String {
    match cell {
        Data::Float(number) => spell(*number),
        Data::Error(_) => "#N/A".into(),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        // A duration or a bare time of day is a number of days, which is how the sheet holds it.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => spell(time.as_f64()),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
            }
        },
        other => other.to_string().trim().to_owned(),
    }
}
