//! Terminal output, HTML reports and figures for foldwise.
//!
//! Everything here turns a result document into text or bytes. Only PNG figures read files: the fonts.

mod chart;
pub mod export;
pub mod grid;
mod json;
mod methods;
pub mod number;
mod page;
pub mod plain;
mod tables;
pub mod terminal;
mod wording;

pub use grid::{Cell, Grid};
pub use json::json;
pub use page::{Figure, Report};
pub use terminal::Screen;
