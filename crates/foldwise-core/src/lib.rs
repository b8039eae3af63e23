//! The vocabulary of foldwise, and all logic that needs no particular learner or file format.
//!
//! Data flows one way: [`Table`] → [`Task`] → [`Plan`] → [`Predictions`] → result document.
//! This crate opens no file and prints nothing.

pub mod audit;
pub mod document;
pub mod error;
pub mod finding;
pub mod fold_file;
pub mod hash;
pub mod learner;
pub mod metric;
pub mod plan;
pub mod predictions;
pub mod probe;
pub mod runner;
pub mod scheme;
pub mod scoring;
pub mod spec;
pub mod splitter;
mod statistics;
pub mod table;
pub mod task;
pub mod text;
pub mod verdict;
pub mod watch;
pub mod wording;

pub use document::{Document, Evaluation};
pub use error::{Error, ErrorKind, Result};
pub use finding::{Finding, FindingCode};
pub use learner::{Learner, Model};
pub use metric::Metric;
pub use plan::{Plan, Split};
pub use predictions::{Predictions, ScoreKind};
pub use spec::Spec;
pub use table::Table;
pub use task::{Feature, Target, Task};
pub use text::{Lang, Text};
pub use watch::Watch;

/// The index of a row, from 0. Files and documents number rows from 1 instead.
pub type Row = u32;
