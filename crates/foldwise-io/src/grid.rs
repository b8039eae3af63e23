//! A grid of cells that may be numbers, dates or text, such as a sheet, as the columns of a table.

use std::borrow::Cow;

use calamine::Data;
use foldwise_core::table::number::spell;
use foldwise_core::table::{Column, Decimal};
use foldwise_core::{Result, Text};

use crate::ReadOptions;
use crate::layout::{Layout, SAMPLE_ROWS};

pub fn is_empty(cell: &Data) -> bool {
    match cell {
        Data::Empty => true,
        Data::String(text) => text.trim().is_empty(),
        _ => false,
    }
}

/// The table in `rows`. What is skipped on the way is added to `notes`.
pub fn read_grid<'a>(
    rows: impl Iterator<Item = &'a [Data]>,
    options: &ReadOptions,
    notes: &mut Vec<Text>,
) -> Result<Vec<Column>> {
    let rows: Vec<&[Data]> = rows.filter(|row| !row.iter().all(is_empty)).collect();
    let sample: Vec<Vec<Cow<str>>> = rows.iter().take(SAMPLE_ROWS).map(|row| texts(row)).collect();
    let mut layout = Layout::detect(&sample, options.header)?;
    let decimal = layout.decimal(&sample[layout.first_row..], options.decimal, Decimal::default())?;
    let (opening, data) = rows.split_at(layout.first_row);
    let is_row =
        |row: &&[Data]| !opening.contains(row) && layout.positions.iter().any(|&at| !is_empty(&row[at]));
    let mut data: Vec<&[Data]> = data.iter().copied().filter(is_row).collect();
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
            Some(numbers) => Ok(Column::numbers(name, numbers)),
            None => Column::typed(name, &cells().map(text).collect(), decimal),
        }
    };
    notes.extend_from_slice(&layout.notes);
    layout.names.iter().zip(&layout.positions).map(read_column).collect()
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
