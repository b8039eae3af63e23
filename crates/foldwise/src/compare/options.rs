//! What a comparison is asked to do.

use std::path::PathBuf;
use std::sync::Arc;

use foldwise_core::runner::Executor;
use foldwise_core::scoring::PairedTest;
use foldwise_core::{Learner, Watch};
use foldwise_learn::Settings;

use crate::{Data, schemes};

/// A model to compare: a built-in one by its spec, as `"svm:c=10".into()`, or the caller's own.
#[derive(Clone)]
pub enum Candidate {
    /// A built-in model, such as `knn:k=3` or the grid `svm:c=0.1/1/10`.
    Spec(String),
    /// Any other learner. It does its own preprocessing: [`Settings`] do not reach it.
    Outside {
        /// What the results call it.
        name: String,
        /// The learner.
        learner: Arc<dyn Learner>,
    },
}

impl From<&str> for Candidate {
    fn from(spec: &str) -> Self {
        Self::Spec(spec.into())
    }
}

impl From<String> for Candidate {
    fn from(spec: String) -> Self {
        Self::Spec(spec)
    }
}

/// The options of [`compare`](crate::compare). The default is that of the command.
#[derive(Clone)]
pub struct CompareOptions {
    /// The models; when empty, the task's usual five. The baseline is always added.
    pub models: Vec<Candidate>,
    /// The schemes' specs; when empty, those that suit the data's size, groups and times.
    pub cv: Vec<String>,
    /// Preprocessing, tuning, the ranking metric and the seed.
    pub settings: Settings,
    /// How two models are compared.
    pub paired_test: PairedTest,
    /// The size of the run's own thread pool. `None` is every core, or the rayon pool of the caller.
    pub threads: Option<usize>,
    /// Fits every split from nothing, with no shared work.
    pub refit: bool,
    /// Prices suspected leaks and measures training scores, which takes extra fits.
    pub audit: bool,
    /// Measures each model's permutation importance on held-out rows.
    pub importance: bool,
    /// Fits each tree on all rows and writes it as rules.
    pub rules: bool,
    /// A second table on which the best model is scored once. Its roles are those of the first.
    pub test: Option<Data>,
    /// Where the models are fitted, if not on this process's threads.
    pub executor: Option<Arc<dyn Executor>>,
    /// Shows progress, and stops the run with what has finished.
    pub watch: Watch,
}

impl CompareOptions {
    /// The files that a comparison of `data` reads, for [`SaveOptions::inputs`](crate::SaveOptions::inputs).
    pub fn inputs(&self, data: &Data) -> Vec<PathBuf> {
        let tables = [Some(data), self.test.as_ref()].into_iter().flatten().filter_map(Data::path);
        tables.map(PathBuf::from).chain(schemes::files(&self.cv)).collect()
    }
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            cv: Vec::new(),
            settings: Settings::default(),
            paired_test: PairedTest::default(),
            threads: None,
            refit: false,
            audit: true,
            importance: false,
            rules: false,
            test: None,
            executor: None,
            watch: Watch::default(),
        }
    }
}
