//! Cells and names as messages quote them.

use crate::{Error, Text, data_error, text};

/// The first dozen of `items` for a message, and how many more there are.
pub fn listing(items: &[impl AsRef<str>]) -> Text {
    const SHOWN: usize = 12;
    let shown: Vec<_> = items.iter().take(SHOWN).map(|item| excerpt(item.as_ref())).collect();
    let (en, zh) = (shown.join(", "), shown.join("、"));
    match items.len().saturating_sub(SHOWN) {
        0 => Text { en, zh },
        more => text!("{en} and {more} more", "{zh} 及另外 {more} 个"),
    }
}

/// The start of a cell, short enough for a message.
pub fn excerpt(cell: &str) -> String {
    cell.char_indices().nth(40).map_or_else(|| cell.to_owned(), |(end, _)| format!("{}…", &cell[..end]))
}

/// An error about the cell in `row`, from 0, of `column`.
pub fn cell_error(row: usize, column: &str, fault: Text) -> Error {
    let row = row + 1;
    data_error!(
        "row {row}, column \"{column}\": {fault}",
        "第 {row} 行，列“{column}”：{fault}",
        fault = fault
    )
}
