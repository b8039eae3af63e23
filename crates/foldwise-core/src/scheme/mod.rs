//! The ways to split a task, one file each, and the rules that all of them keep.
//!
//! A scheme gives scikit-learn's rows for the same seed wherever those are sound. Given groups or
//! times, it obeys them or refuses.

mod balance;
mod bootstrap;
mod column;
mod file;
pub(crate) mod given;
mod holdout;
mod iterative;
mod kfold;
mod leave_out;
mod rare;
mod size;
mod strata;
mod time;
mod timeline;

use std::sync::Arc;

pub use given::verify;
pub use rare::rare_class;
pub use size::Size;

use crate::plan::Coded;
use crate::{Plan, Result, Spec, Table, Task, Text, data_error, text, usage_error};

/// The most splits that repeats or leave-p-out may ask for.
pub const MAX_SPLITS: usize = 100_000;

/// The most rows, summed over its repeats, that a plan may store.
const MAX_STORED_ROWS: usize = 500_000_000;

type Parser = fn(&mut Spec) -> Result<Box<dyn Scheme>>;

const SCHEMES: &[(&str, Parser)] = &[
    ("holdout", holdout::parse),
    ("kfold", kfold::parse),
    ("loo", leave_out::parse_one),
    ("lpo", leave_out::parse_several),
    ("bootstrap", bootstrap::parse),
    ("time", time::parse),
    ("column", column::parse),
    ("file", file::parse),
];

/// A way to split any task.
pub trait Scheme: Send + Sync {
    /// The splits of `task`. They depend on its target, groups and times, and on `seed`, alone.
    fn plan(&self, task: &Task, seed: u64) -> Result<Plan>;

    /// What the scheme does to `task`, as a phrase for a methods paragraph.
    fn describe(&self, task: &Task) -> Text;

    /// As [`plan`](Self::plan), for a task made from a whole table. Splits made elsewhere need this.
    fn plan_in(&self, _surroundings: &Surroundings, task: &Task, seed: u64) -> Result<Plan> {
        self.plan(task, seed)
    }

    /// The column that holds the splits, which must not be a feature.
    fn column(&self) -> Option<&str> {
        None
    }

    /// The file that holds the splits, which no output may replace.
    fn file(&self) -> Option<&str> {
        None
    }
}

/// Where a scheme finds splits that were made elsewhere. This crate opens no file, so the caller does.
pub struct Surroundings<'a> {
    /// Gives every column of the table that the task was made from.
    pub table: &'a dyn Fn() -> Result<Arc<Table>>,
    /// Reads the file at a path.
    pub read: &'a dyn Fn(&str) -> Result<Table>,
}

/// Reads a spec such as `kfold:k=5,repeats=2`.
///
/// ```
/// use foldwise_core::{Target, Task, scheme};
/// let task = Task::new(Vec::new(), Target::Numbers((0..100).map(f64::from).collect()));
/// let plan = scheme::parse("holdout:test=0.07")?.plan(&task, 42)?;
/// assert_eq!(plan.split(0).test.len(), 7);
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub fn parse(spec: &str) -> Result<Box<dyn Scheme>> {
    let mut spec: Spec = spec.parse()?;
    let Some((_, parser)) = SCHEMES.iter().find(|(name, _)| *name == spec.name) else {
        let (name, known) = (&spec.name, names().collect::<Vec<_>>().join(", "));
        return Err(usage_error!(
            "there is no scheme \"{name}\"; the schemes are {known}, as in kfold:k=5 or file:path=folds.csv",
            "没有名为“{name}”的划分方法；可用的有 {known}，写法如 kfold:k=5 或 file:path=folds.csv"
        ));
    };
    let scheme = parser(&mut spec)?;
    spec.finish().map(|()| scheme)
}

/// The name of every scheme.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCHEMES.iter().map(|(name, _)| *name)
}

/// The groups that have rows in `task`.
fn coded_groups(task: &Task) -> Option<Coded> {
    task.groups.as_ref().map(|groups| Coded::new(&groups.codes))
}

/// "12 rows", or "12 groups of ..." when `task` has groups.
fn count_of_units(task: &Task, count: usize) -> Text {
    let plural = if count == 1 { "" } else { "s" };
    match task.groups.as_ref().map(|groups| &groups.name) {
        Some(name) => text!("{count} group{plural} of \"{name}\"", "{count} 个“{name}”分组"),
        None => text!("{count} row{plural}", "{count} 行"),
    }
}

/// Fails unless `task` has `needed` rows, or groups, for `what`; `found` is how many it has.
fn require_units(task: &Task, found: usize, needed: usize, what: Text) -> Result<()> {
    if found >= needed {
        return Ok(());
    }
    Err(data_error!(
        "{what} needs at least {needed}, but the data has {found}",
        "{what}至少需要 {needed}，但数据只有 {found}",
        what = what,
        needed = count_of_units(task, needed),
        found = count_of_units(task, found)
    ))
}

/// Fails if `task` has times, for the scheme called `name`, which ignores their order.
fn refuse_times(task: &Task, name: &str) -> Result<()> {
    let Some(column) = task.times.as_ref().map(|times| &times.name) else { return Ok(()) };
    Err(usage_error!(
        "{name} would train on rows later than its test rows by \"{column}\"; with --time, use time:k=5 or holdout",
        "{name} 会用“{column}”晚于测试集的行来训练；指定 --time 时请使用 time:k=5 或 holdout"
    ))
}

/// Fails if a plan of `splits` splits that stores `stored_rows` rows is past a limit.
pub(crate) fn check_limits(splits: usize, stored_rows: usize) -> Result<()> {
    if splits > MAX_SPLITS {
        return Err(usage_error!(
            "that makes {splits} splits, and the limit is {MAX_SPLITS}; ask for fewer",
            "这会产生 {splits} 次划分，而上限是 {MAX_SPLITS} 次；请减少次数"
        ));
    }
    if stored_rows > MAX_STORED_ROWS {
        return Err(usage_error!(
            "those splits would hold {stored_rows} rows in all, and the limit is {MAX_STORED_ROWS}; ask for fewer",
            "这些划分合计要保存 {stored_rows} 行，而上限是 {MAX_STORED_ROWS} 行；请减少次数"
        ));
    }
    Ok(())
}

/// `method`, followed by those of its `details` that apply, and by the groups of `task`.
fn phrase(task: &Task, method: Text, details: impl IntoIterator<Item = Option<Text>>) -> Text {
    let grouped = task.groups.as_ref().map(|groups| {
        let name = &groups.name;
        text!("grouped by \"{name}\"", "按“{name}”分组")
    });
    let details = details.into_iter().chain([grouped]).flatten();
    details.fold(method, |whole, detail| {
        text!("{whole}, {detail}", "{whole}，{detail}", whole = whole, detail = detail)
    })
}

fn repeated(repeats: usize) -> Option<Text> {
    (repeats > 1).then(|| text!("repeated {repeats} times", "重复 {repeats} 次"))
}
