//! What a learner must do, and the plain loop over splits that every faster path has to equal.

use std::ops::Range;

use rayon::prelude::*;

use crate::predictions::Choice;
use crate::runner::checked;
use crate::{Feature, Plan, Predictions, Result, Row, Split, Task, Text, Watch, usage_error};

/// A way to fit models, preprocessing included. Its threads come from the current rayon pool.
pub trait Learner: Send + Sync {
    /// Fits on `rows` of `task` and on nothing else. The rows ascend, and may repeat.
    fn fit(&self, task: &Task, rows: &[Row], watch: &Watch) -> Result<Box<dyn Model>>;

    /// Fits on the training side of `split`. Only a learner that tunes reads the validation rows.
    fn fit_split(&self, task: &Task, split: &Split, watch: &Watch) -> Result<Box<dyn Model>> {
        self.fit(task, &split.train, watch)
    }

    /// Predicts the test rows of `splits`, with the result of [`refit`] but free to share work.
    fn resample(&self, task: &Task, plan: &Plan, splits: Range<usize>, watch: &Watch) -> Result<Predictions> {
        refit(self, task, plan, splits, watch)
    }

    /// Whether the learner chooses among several candidates.
    fn tunes(&self) -> bool {
        false
    }

    /// Whether its models can be written as [rules](Model::rules).
    fn has_rules(&self) -> bool {
        false
    }

    /// Roughly how many seconds of one core `plan` takes, judged from sizes and never from a clock.
    fn cost(&self, task: &Task, plan: &Plan) -> f64 {
        1e-7 * (plan.len() * task.rows() * task.features.len()) as f64
    }

    /// The model, its settings and its preprocessing, as a phrase for a methods paragraph.
    fn describe(&self) -> Text;
}

/// A fitted model with its preprocessing.
pub trait Model: Send + Sync {
    /// Predicts `rows` of `features`, which have the order and level codes of the training task.
    ///
    /// A category that training never saw has any other code.
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions>;

    /// What tuning chose, for a model that had a grid.
    fn choice(&self) -> Option<Choice> {
        None
    }

    /// The model as rules in the data's own units, for a model that has such a form.
    fn rules(&self, _task: &Task) -> Option<Text> {
        None
    }

    /// The model as bytes for a model file.
    fn save(&self) -> Result<Vec<u8>> {
        Err(usage_error!("only built-in models can be saved", "只有内置模型可以保存"))
    }
}

/// Fits each of `splits` from nothing and predicts its test rows.
pub fn refit<L: Learner + ?Sized>(
    learner: &L,
    task: &Task,
    plan: &Plan,
    splits: Range<usize>,
    watch: &Watch,
) -> Result<Predictions> {
    plan.check(task, &splits)?;
    let parts = each_split(splits, watch, |index| {
        let split = plan.split(index);
        let model = learner.fit_split(task, &split, &watch.part(0.0))?;
        let predictions = checked(model.predict(&task.features, &split.test)?, task, split.test.len())?;
        Ok(Predictions { choices: model.choice().into_iter().collect(), ..predictions })
    })?;
    Ok(Predictions::join(parts))
}

/// Runs `work` on each of `splits` in parallel, reporting progress.
///
/// When several fail, the error is that of the first, whichever thread met it.
pub fn each_split<T: Send>(
    splits: Range<usize>,
    watch: &Watch,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_split_with(splits, watch, || (), |(), index| work(index))
}

/// As [`each_split`], for `work` that keeps its memory in a `scratch` from one split to the next.
pub fn each_split_with<S, T: Send>(
    splits: Range<usize>,
    watch: &Watch,
    scratch: impl Fn() -> S + Send + Sync,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let share = 1.0 / splits.len() as f64;
    let run = |scratch: &mut S, index| {
        watch.check()?;
        let done = work(scratch, index)?;
        watch.advance(share).map(|()| done)
    };
    splits.into_par_iter().map_init(scratch, run).collect::<Vec<_>>().into_iter().collect()
}
