//! Schemes as the commands use them: with the table at hand, and able to open a fold file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldwise_core::audit::folds_for;
use foldwise_core::fold_file::{self, FoldFile};
use foldwise_core::scheme::{self, Surroundings};
use foldwise_core::{Plan, Result, Table, Task, usage_error};
use foldwise_io::ReadOptions;

use crate::Data;

/// The one scheme that suits `task` best among the defaults.
pub fn usual_scheme(task: &Task) -> String {
    if task.times.is_some() { "time:k=5".into() } else { format!("kfold:k={}", folds_for(task)) }
}

/// The fold files that `specs` read.
pub fn files(specs: &[String]) -> Vec<PathBuf> {
    specs.iter().filter_map(|spec| scheme::parse(spec).ok()?.file().map(PathBuf::from)).collect()
}

/// `data` with the group and time that its fold `files` were made with.
pub fn inherit_roles(data: &Data, files: &[PathBuf]) -> Result<Data> {
    let mut data = data.clone();
    // A pipe can be read only once.
    for path in files.iter().filter(|path| path.is_file()) {
        fold_file::inherit_roles(&read_folds(path)?, &mut data.roles);
    }
    Ok(data)
}

/// Checks `specs`, and returns `data` with the roles that they imply: a column of folds is neither a
/// feature nor the target, and a fold file keeps its group and time.
pub fn settle_roles(data: &Data, specs: &[String]) -> Result<Data> {
    let mut data = inherit_roles(data, &files(specs))?;
    let roles = &mut data.roles;
    for spec in specs {
        let Some(name) = scheme::parse(spec)?.column().map(str::to_owned) else { continue };
        if roles.target.contains(&name) || roles.features.contains(&name) {
            return Err(usage_error!(
                "column \"{name}\" holds the folds, so it cannot also be the target or a feature",
                "列“{name}”存放的是划分，不能同时作为目标或特征"
            ));
        }
        if ![&roles.group, &roles.time].into_iter().flatten().any(|other| *other == name) {
            roles.drop.push(name);
        }
    }
    Ok(data)
}

/// The splits that `spec` makes of `task`, which was made from `table`.
pub fn plan(spec: &str, table: &Arc<Table>, task: &Task, seed: u64) -> Result<Plan> {
    plan_lazily(spec, &|| Ok(Arc::clone(table)), task, seed)
}

/// As [`plan`], but calls `table` only if the scheme looks at more than the task.
pub fn plan_lazily(
    spec: &str,
    table: &dyn Fn() -> Result<Arc<Table>>,
    task: &Task,
    seed: u64,
) -> Result<Plan> {
    let surroundings = Surroundings { table, read: &|path| read_folds(Path::new(path)) };
    scheme::parse(spec)?.plan_in(&surroundings, task, seed)
}

/// Every plan in the fold file at `path`, with its spec, for `task`, which was made from `table`.
pub fn read_fold_file(path: &Path, table: &Table, task: &Task) -> Result<Vec<(String, Plan)>> {
    let folds = read_folds(path)?;
    let plans = FoldFile::open(&folds, table, task, true).and_then(|file| file.plans());
    plans.map_err(|error| folds.origin.blame(error))
}

/// How many rows the fold file at `path` has not set aside.
pub fn rows_with_folds(path: &Path) -> Option<usize> {
    read_folds(path).ok()?.columns.get(1).map(|first| first.rows() - first.missing())
}

fn read_folds(path: &Path) -> Result<Table> {
    foldwise_io::read(path, &ReadOptions::default())
}
