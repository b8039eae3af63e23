//! From a table and the user's choices to a task, with what was found on the way.

use super::codes::missing_codes;
use super::groups::read_groups;
use super::selection::{Verdict, select_features};
use super::target::{check_learnable, read_target, refuse_remarks, settle_classes};
use super::totals::refuse_totals_within;
use super::{DataSummary, Role, Roles, Task, times_of};
use crate::table::number::Extent;
use crate::table::{Column, Table};
use crate::{Finding, Result, Row, data_error};

/// A task, and the account of how it was made.
#[derive(Clone, Debug)]
pub struct Prepared {
    /// What is to be learned.
    pub task: Task,
    /// What was read, and the role of each column.
    pub data: DataSummary,
    /// What the user should know about the data.
    pub findings: Vec<Finding>,
}

/// Gives each column of `table` its role, and sets aside the rows that cannot be used.
///
/// ```
/// use foldwise_core::table::{Column, Table};
/// use foldwise_core::task::{Roles, prepare};
/// let table = Table::new(vec![
///     Column::numbers("patient_id", vec![11.0, 12.0, 15.0, 19.0]),
///     Column::numbers("dose", vec![0.5, 1.5, 0.7, 2.0]),
///     Column::from_text("cured", ["no", "yes", "no", "yes "])?,
/// ]);
/// let data = prepare(&table, &Roles::default())?.data;
/// assert_eq!(data.features, ["dose"]);
/// assert_eq!(data.positive.as_deref(), Some("yes"));
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub fn prepare(table: &Table, roles: &Roles) -> Result<Prepared> {
    let prepare = || {
        let mut draft = Draft::new(table, roles)?;
        let verdicts = select_features(table, &draft.asked, roles, &mut draft.task, &mut draft.findings)?;
        let prepared = draft.finish(verdicts, |task| settle_classes(&mut task.target, roles))?;
        check_learnable(&prepared.task.target_name, &prepared.task.target, roles)?;
        check_has_features(&prepared.data).map(|()| prepared)
    };
    prepare().map_err(|error| table.origin.blame(error))
}

/// As [`prepare`], for a task that is only split: it has no features, and may have a single class.
pub fn prepare_split(table: &Table, roles: &Roles) -> Result<Prepared> {
    let prepare = || {
        let draft = Draft::new(table, roles)?;
        let verdicts = draft.verdicts_as_asked();
        draft.finish(verdicts, |task| settle_classes(&mut task.target, roles))
    };
    prepare().map_err(|error| table.origin.blame(error))
}

/// A task that has its target, and waits for its features.
pub(super) struct Draft<'a> {
    table: &'a Table,
    roles: &'a Roles,
    asked: Vec<Option<Role>>,
    extents: Vec<Extent>,
    pub task: Task,
    pub findings: Vec<Finding>,
}

impl<'a> Draft<'a> {
    pub fn new(table: &'a Table, roles: &'a Roles) -> Result<Self> {
        table.check()?;
        let extents = table.extents();
        refuse_totals_within(table, &extents)?;
        let (asked, mut findings) = (roles.assign(&table.names())?, Vec::new());
        let targets: Vec<&Column> = having(table, &asked, Role::Target).collect();
        let (target, row_numbers) = read_target(&targets, roles.task, &mut findings)?;
        if roles.target.is_empty() {
            refuse_remarks(targets[0], row_numbers.len())?;
        }
        let target_name = targets.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(",");
        let task = Task { features: Vec::new(), target_name, target, groups: None, times: None, row_numbers };
        Ok(Self { table, roles, asked, extents, task, findings })
    }

    pub fn verdicts_as_asked(&self) -> Vec<Verdict> {
        self.asked.iter().map(|role| (role.unwrap_or(Role::Unused), None)).collect()
    }

    /// Settles the rows, and then all that depends on them. `settle` has the last word on the classes.
    pub fn finish(
        self,
        verdicts: Vec<Verdict>,
        settle: impl FnOnce(&mut Task) -> Result<()>,
    ) -> Result<Prepared> {
        let Self { table, roles, asked, extents, mut task, mut findings } = self;
        let with_target = task.rows();
        if roles.drop_incomplete {
            task = complete_rows(&task)?;
        }
        settle(&mut task)?;
        if let Some(column) = having(table, &asked, Role::Group).next() {
            task.groups = Some(read_groups(column, &task.row_numbers, &mut findings)?);
        }
        if let Some(column) = having(table, &asked, Role::Time).next() {
            task.times = Some(times_of(column, &task.row_numbers, roles.date_order)?);
        }
        let data = DataSummary::new(table, &extents, &task, verdicts, with_target, roles.date_order);
        findings.extend(missing_codes(table, &data.columns));
        findings.sort_by_key(|finding| finding.code);
        Ok(Prepared { task, data, findings })
    }
}

fn having<'a>(table: &'a Table, asked: &[Option<Role>], role: Role) -> impl Iterator<Item = &'a Column> {
    table.columns.iter().zip(asked).filter(move |(_, asked)| **asked == Some(role)).map(|(column, _)| column)
}

fn complete_rows(task: &Task) -> Result<Task> {
    let is_complete = |row: &Row| task.features.iter().all(|feature| !feature.values[*row as usize].is_nan());
    let rows: Vec<Row> = (0..task.rows() as Row).filter(is_complete).collect();
    if rows.is_empty() {
        return Err(data_error!(
            "every row has a missing feature, so --impute drop leaves none; use --impute mean, or --drop the emptiest columns",
            "每一行都有缺失的特征，--impute drop 之后不剩任何行；请改用 --impute mean，或用 --drop 排除缺失最多的列"
        ));
    }
    Ok(if rows.len() == task.rows() { task.clone() } else { task.subset(&rows) })
}

fn check_has_features(data: &DataSummary) -> Result<()> {
    let target = &data.target;
    match data.ignored.first() {
        _ if !data.features.is_empty() => Ok(()),
        None => Err(data_error!(
            "there is no column to predict \"{target}\" from; if the file has more columns, give their separator with --separator",
            "没有可用来预测“{target}”的列；若文件其实有更多列，请用 --separator 指定分隔符"
        )),
        Some(ignored) => {
            let column = &ignored.column;
            Err(data_error!(
                "every column that could predict \"{target}\" was left out (\"{column}\": {reason}); choose some with --features",
                "可用来预测“{target}”的列都已被排除（“{column}”：{reason}）；请用 --features 指定特征",
                reason = ignored.reason
            ))
        }
    }
}
