//! Gets every model's predictions under every plan, here or wherever the caller sends the work.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use crate::learner::refit;
use crate::predictions::are_probabilities;
use crate::table::number::any_of;
use crate::{Error, Learner, Plan, Predictions, Result, ScoreKind, Task, Watch, data_error};

/// One model under one plan.
#[derive(Clone)]
pub struct Job<'a> {
    /// The model's spec, or the name of an outside model.
    pub model: &'a str,
    /// The model's learner.
    pub learner: &'a dyn Learner,
    /// The scheme's spec.
    pub cv: &'a str,
    /// The scheme's splits.
    pub plan: &'a Plan,
    /// Whether every split must be fitted from nothing.
    pub refit: bool,
    /// This job's share of the run's progress.
    pub watch: Watch,
}

/// What came of a [`Job`].
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Each split's test rows in turn, or why the model failed.
    pub predictions: Result<Predictions>,
    /// How long they took.
    pub seconds: f64,
}

/// A way to run jobs other than on this process's threads, such as on a cluster.
///
/// It may cut a job into ranges of splits, predict each as [`Job::predict`] does, and lay the parts
/// end to end with [`Predictions::join`]: the result is the same.
pub trait Executor: Send + Sync {
    /// One outcome per job, or an error that ends the whole run.
    ///
    /// It is called on the thread that started the run: once for the comparison, and once more, with
    /// another `task`, for each leak that is priced.
    fn run(&self, task: &Task, jobs: &[Job<'_>]) -> Result<Vec<Outcome>>;
}

impl Job<'_> {
    /// Predicts the test rows of `splits` on the current rayon pool.
    pub fn predict(&self, task: &Task, splits: Range<usize>) -> Outcome {
        let (started, watch) =
            (Instant::now(), self.watch.part(splits.len() as f64 / self.plan.len() as f64));
        let predictions = contain(|| {
            watch.check()?;
            self.plan.check(task, &splits)?;
            if self.refit || splits.is_empty() {
                refit(self.learner, task, self.plan, splits, &watch)
            } else {
                self.learner.resample(task, self.plan, splits, &watch)
            }
        });
        Outcome { predictions, seconds: started.elapsed().as_secs_f64() }
    }
}

/// Runs a learner's `work`, so that even a panic costs only that model's row.
pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        let cause = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(data_error!("the model crashed: {cause}", "模型崩溃：{cause}"))
    })
}

/// Runs `jobs` on the current rayon pool, the cheapest first, so that a stopped run has the most to show.
///
/// Threads take whole jobs from a queue, and those left without one help inside the others.
pub fn run_here(task: &Task, jobs: &[Job]) -> Vec<Outcome> {
    let mut queue: Vec<(usize, f64)> =
        jobs.iter().map(|job| job.learner.cost(task, job.plan)).enumerate().collect();
    queue.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (next, outcomes) = (AtomicUsize::new(0), vec![OnceLock::new(); jobs.len()]);
    let work = || {
        while let Some(&(job, _)) = queue.get(next.fetch_add(1, Relaxed)) {
            outcomes[job].get_or_init(|| jobs[job].predict(task, 0..jobs[job].plan.len()));
        }
    };
    rayon::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work())));
    outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// `predictions` if they can be scored as those of `rows` rows of `task`. Outside models may give anything.
///
/// Scores that are called probabilities, and are none, only rank.
pub fn checked(mut predictions: Predictions, task: &Task, rows: usize) -> Result<Predictions, Error> {
    let (given, classes) = (predictions.values.len(), task.classes().map(|classes| classes.names.len()));
    let width = classes.filter(|_| predictions.score_kind != ScoreKind::None).unwrap_or(0);
    if given != rows || predictions.scores.len() != rows * width {
        let (scores, expected) = (predictions.scores.len(), rows * width);
        return Err(data_error!(
            "the model gave {given} predictions and {scores} scores, where {rows} and {expected} were due",
            "模型给出了 {given} 个预测和 {scores} 个得分，应为 {rows} 个和 {expected} 个"
        ));
    }
    if predictions.score_kind == ScoreKind::Probability
        && width > 0
        && !are_probabilities(&predictions.scores, width)
    {
        predictions.score_kind = ScoreKind::Decision;
    }
    let is_answer = |&value: &f64| match classes {
        Some(classes) => f64::from(value as u32) == value && value < classes as f64,
        None => value.is_finite(),
    };
    let has_nan =
        || predictions.score_kind != ScoreKind::Probability && any_of(&predictions.scores, f64::is_nan);
    let unusable = predictions.values.iter().copied().find(|value| !is_answer(value));
    match unusable.or_else(|| has_nan().then_some(f64::NAN)) {
        Some(value) => Err(data_error!(
            "the model predicted {value}, which cannot be scored",
            "模型的预测值 {value} 无法评分"
        )),
        None => Ok(predictions),
    }
}
