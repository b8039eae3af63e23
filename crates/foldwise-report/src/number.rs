//! Numbers as people read them.

pub use foldwise_core::wording::percent;

/// What stands in a table for a value that is undefined.
pub const UNDEFINED: &str = "-";

/// A value of the user's data, in up to six significant digits and with no trailing zeros.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match value.abs() {
        size if size >= 1e15 || (size > 0.0 && size < 1e-5) => format!("{rounded:e}"),
        1e5.. => format!("{value:.0}"),
        _ => format!("{}", rounded + 0.0),
    }
}
