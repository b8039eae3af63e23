//! What is learned about a model by fitting it once more, outside the comparison itself.

mod bootstrap;
mod held_out;
mod importance;

pub use bootstrap::bootstrap_632_plus;
pub use held_out::{test_scores, training_score};
pub use importance::importance;

use crate::runner::{checked, contain};
use crate::{Learner, Model, Predictions, Result, Row, Task, Watch};

/// `learner` fitted on every row of `task`.
pub fn fit_all(learner: &dyn Learner, task: &Task, watch: &Watch) -> Result<Box<dyn Model>> {
    contain(|| learner.fit(task, &task.every_row(), watch))
}

/// What `model`, fitted on rows of `trained`, says of `rows` of `asked`.
fn predict(model: &dyn Model, trained: &Task, asked: &Task, rows: &[Row]) -> Result<Predictions> {
    checked(contain(|| model.predict(&asked.features, rows))?, trained, rows.len())
}
