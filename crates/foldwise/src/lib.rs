//! Compare models on a table by resampling, with honest uncertainty.
//!
//! [`compare`] splits the data every sound way, fits each model with all its preprocessing inside each
//! split, and returns a [`Document`] with the scores, the verdict and the leaks that it found.
//!
//! ```
//! use foldwise::{CompareOptions, Data, Lang, compare};
//!
//! let data = Data::new("sample:penguins").target("species");
//! let document = compare(&data, &CompareOptions::default())?.document;
//! for sentence in &document.verdict.sentences {
//!     println!("{}", sentence.get(Lang::En));
//! }
//! let knn = &document.cell("knn", "kfold:k=10").unwrap().metrics["accuracy"];
//! assert!(knn.value > Some(0.95) && knn.interval.is_some());
//! # Ok::<(), foldwise::Error>(())
//! ```
//!
//! [`check`] audits a table without fitting anything, and [`score`] judges predictions that were made
//! elsewhere. To enter a model of your own, implement [`Learner`] and pass it as a [`Candidate`]:
//!
//! ```
//! use std::sync::Arc;
//! use foldwise::*;
//!
//! struct Median;
//! struct Constant(f64);
//!
//! impl Learner for Median {
//!     fn fit(&self, task: &Task, rows: &[Row], _: &Watch) -> Result<Box<dyn Model>> {
//!         let Target::Numbers(numbers) = &task.target else {
//!             return Err(Error { kind: ErrorKind::Usage, message: Text::verbatim("a median needs numbers") });
//!         };
//!         let mut seen: Vec<f64> = rows.iter().map(|&row| numbers[row as usize]).collect();
//!         seen.sort_by(f64::total_cmp);
//!         Ok(Box::new(Constant(seen[seen.len() / 2])))
//!     }
//!
//!     fn describe(&self) -> Text {
//!         Text::verbatim("the training rows' median")
//!     }
//! }
//!
//! impl Model for Constant {
//!     fn predict(&self, _: &[Feature], rows: &[Row]) -> Result<Predictions> {
//!         Ok(Predictions::numbers(vec![self.0; rows.len()]))
//!     }
//! }
//!
//! let median = Candidate::Outside { name: "median".into(), learner: Arc::new(Median) };
//! let options = CompareOptions { models: vec![median, "ridge".into()], ..CompareOptions::default() };
//! let document = compare(&Data::new("sample:diabetes"), &options)?.document;
//! assert_eq!(document.verdict.claim.unwrap().best, "ridge");
//! # Ok::<(), Error>(())
//! ```

mod check;
pub mod cli;
mod compare;
mod data;
mod folder;
mod model;
mod save;
mod schemes;
mod score;
mod split;

pub use check::check;
pub use compare::{Candidate, CompareOptions, compare};
pub use data::{Data, Input, Loaded};
pub use foldwise_core::learner::refit;
pub use foldwise_core::plan::{Design, Sizes};
pub use foldwise_core::predictions::Choice;
pub use foldwise_core::runner::{Executor, Job, Outcome};
pub use foldwise_core::scoring::PairedTest;
pub use foldwise_core::task::{
    Classes, ColumnKind, ColumnSummary, DataSummary, DateOrder, Groups, Ignored, Role, Roles, TaskKind, Times,
};
pub use foldwise_core::{
    Document, Error, ErrorKind, Evaluation, Feature, Finding, FindingCode, Lang, Learner, Model, Plan,
    Predictions, Result, Row, ScoreKind, Split, Table, Target, Task, Text, Watch, document, table,
};
pub use foldwise_io::{Expected, ReadOptions};
pub use foldwise_learn::{Balance, Impute, Scale, Settings};
pub use model::{Fit, FitOptions, FittedModel, Predicted, fit};
pub use save::{SaveOptions, save};
pub use score::{ScoreOptions, score};
pub use split::{SplitOptions, SplitOutput, Splits, split};
