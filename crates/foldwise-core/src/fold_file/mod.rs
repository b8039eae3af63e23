//! The fold file: a plain CSV with one line per row of the data, which says where each split puts it.
//!
//! The first cell of the last column is a stamp, in JSON, with the format's version, a digest of the
//! data and the schemes. It sits in a cell because no way to write a comment suits every CSV reader.

mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use read::{FoldFile, inherit_roles};
pub use write::write;

use crate::Table;
use crate::hash::{mix, mix_number, mix_text};
use crate::plan::Design;
use crate::table::number::is_number;
use crate::table::{Column, Values};

const FORMAT: u32 = 1;
const ROW_COLUMN: &str = "row";
const STAMP_COLUMN: &str = "foldwise";

#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    data: String,
    /// The columns that the splits obey.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    schemes: Vec<Entry>,
}

/// One scheme of the file.
#[derive(Serialize, Deserialize)]
struct Entry {
    cv: String,
    /// What tells this scheme's columns from those of the others, when there are others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    design: Design,
    kind: Kind,
    columns: usize,
}

/// What the cells of a scheme's columns hold.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// The fold that tests the row, from 1, in one column per repeat.
    Fold,
    /// The row's side, in one column per split.
    Set,
    /// How often the row was drawn, in one column per split.
    Draws,
    /// The row's unit, from 1. Every choice of `p` units is a test set.
    Unit,
}

impl Entry {
    fn column_name(&self, index: usize) -> String {
        let kind = match self.kind {
            Kind::Fold => "fold",
            Kind::Set => "set",
            Kind::Draws => "draws",
            Kind::Unit => "unit",
        };
        let number = (self.columns > 1).then(|| (index + 1).to_string());
        [self.name.as_deref(), Some(kind), number.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("_")
    }
}

/// Whether a file that begins with the line `header` is a fold file.
pub fn is_header(header: &str) -> bool {
    header.starts_with(&format!("{ROW_COLUMN},")) && header.trim_end().ends_with(&format!(",{STAMP_COLUMN}"))
}

/// A digest of the cells, row by row. Saving the table another way, or renaming or moving columns, keeps it.
///
/// Categories of digits count as the numbers that a text file gives.
fn digest(table: &Table) -> String {
    let retyped = |column: &Column| {
        let cells = (0..column.rows() as u32).map(|row| column.cell(row));
        let has_digits = matches!(&column.values, Values::Text { levels, .. } if levels.iter().any(|level| is_number(level)));
        has_digits.then(|| Column::from_text(&column.name, cells).ok()).flatten()
    };
    digest_of(table.columns.iter().map(|column| retyped(column).unwrap_or_else(|| column.clone())))
}

/// Numbers count to single precision, because spreadsheets and parsers differ in the last digits. Text among
/// them counts as missing, also a bound such as `<0.5`.
fn digest_of(columns: impl Iterator<Item = Column>) -> String {
    let of_column = |column: Column| match &column.values {
        Values::Numbers(numbers) => {
            let mut strays = column.strays.iter().map(|(row, _)| *row).peekable();
            (0..).zip(numbers.iter()).fold(0, |state, (row, &number)| {
                mix_number(state, strays.next_if_eq(&row).map_or(f64::from(number as f32), |_| f64::NAN))
            })
        }
        Values::Text { codes, levels } => {
            let hashes: Vec<u64> = levels.iter().map(|level| mix_text(0, level)).collect();
            codes.iter().fold(0, |state, &code| mix(state, hashes.get(code as usize).copied().unwrap_or(0)))
        }
    };
    let sum = columns.map(of_column).fold(0, u64::wrapping_add);
    format!("{sum:016x}")
}

/// Whether `table` has this digest. Some stored files have that of such categories as text.
fn has_digest(table: &Table, wanted: &str) -> bool {
    digest(table) == wanted || digest_of(table.columns.iter().cloned()) == wanted
}
