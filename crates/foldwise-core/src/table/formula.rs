//! Text that a spreadsheet would run as a formula.

use std::borrow::Cow;

const FORMULA_MARKS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// `cell` as it was before it was [`defused`].
pub fn undefused(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_MARKS)).unwrap_or(cell)
}

/// `cell` behind an apostrophe, if a spreadsheet that opens a CSV file would run it as a formula.
pub fn defused(cell: &str) -> Cow<'_, str> {
    let opens_formula = cell.len() > 1 && cell.starts_with(FORMULA_MARKS);
    if opens_formula && !cell.parse::<f64>().is_ok_and(f64::is_finite) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
