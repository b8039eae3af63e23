//! Text formats: delimited tables, ARFF and LIBSVM.

pub mod arff;
mod decimals;
mod delimited;
mod file;
pub mod libsvm;
mod separator;
mod store;
mod syntax;

pub use delimited::Delimited;
pub use file::{Body, TextFile};
