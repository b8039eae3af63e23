//! Turns a fold file, or another program's table of folds, back into plans.

use super::{Entry, FORMAT, Kind, ROW_COLUMN, STAMP_COLUMN, Stamp, has_digest};
use crate::plan::{Coded, Design, Layout};
use crate::scheme::{check_limits, given};
use crate::table::{Column, cell_error, excerpt, listing};
use crate::task::{Groups, Roles, rows_by_identifier};
use crate::{Plan, Result, Row, Split, Table, Task, data_error, text, usage_error};

/// A table of folds that has been matched, row by row, to the data.
pub struct FoldFile<'a> {
    folds: &'a Table,
    task: &'a Task,
    /// `None` for a table that foldwise did not write.
    stamp: Option<Stamp>,
    /// For each row of the task, the number of its row in `folds`.
    row_numbers: Vec<u32>,
}

/// Gives `roles` the group and time that `folds` were made with, unless they already use those otherwise.
///
/// Without them, intervals would count related rows as independent, and tuning would split them.
pub fn inherit_roles(folds: &Table, roles: &mut Roles) {
    // A damaged stamp is reported when the file is opened.
    let Some(Ok(stamp)) = folds.column_called(STAMP_COLUMN).map(read_stamp) else { return };
    for (role, stored) in [(&mut roles.group, stamp.group), (&mut roles.time, stamp.time)] {
        let is_free = |name: &String| !roles.target.contains(name) && !roles.features.contains(name);
        if let Some(name) = stored.filter(|name| role.is_none() && is_free(name)) {
            roles.drop.retain(|dropped| *dropped != name);
            *role = Some(name);
        }
    }
}

impl<'a> FoldFile<'a> {
    /// Matches `folds` to `task`, which was made from `data`. With `check`, other data than the file's is refused.
    pub fn open(folds: &'a Table, data: &Table, task: &'a Task, check: bool) -> Result<Self> {
        let stamp = folds.column_called(STAMP_COLUMN).map(read_stamp).transpose()?;
        let (listed, rows) = (folds.rows(), data.rows());
        if listed != rows {
            return Err(data_error!(
                "these folds are for different data: they list {listed} rows, and the data has {rows}",
                "这些划分属于另一份数据：其中有 {listed} 行，而当前数据有 {rows} 行"
            ));
        }
        if check && stamp.as_ref().is_some_and(|stamp| !has_digest(data, &stamp.data)) {
            return Err(data_error!(
                "these folds were made for different data: a cell, a column or the order of the rows has changed; split again or, if these are the same rows in the same order, use file:path=...,check=false",
                "这些划分是为另一份数据生成的：单元格、列或行的顺序已有改动；请重新划分；若仍是同样的行且顺序未变，可使用 file:path=...,check=false"
            ));
        }
        let places = match folds.column_called(ROW_COLUMN) {
            Some(column) => {
                Some(places_of_rows(column, |line| column.cell(line).parse::<Row>().ok()?.checked_sub(1))?)
            }
            None => rows_by_identifier(folds, data, &["fold", "split"])?
                .map(|(column, rows)| places_of_rows(column, |line| Some(rows[line as usize])))
                .transpose()?,
        };
        let place = |&number: &u32| places.as_ref().map_or(number, |places| places[number as usize - 1]);
        let row_numbers = task.row_numbers.iter().map(place).collect();
        Ok(Self { folds, task, stamp, row_numbers })
    }

    /// Every plan with its spec as it was typed. A table that foldwise did not write has one, called `file`.
    pub fn plans(&self) -> Result<Vec<(String, Plan)>> {
        let Some(stamp) = &self.stamp else { return Ok(vec![("file".to_owned(), self.plan(None)?)]) };
        let verified = |entry: &Entry| {
            let plan = self.plan_of(entry)?;
            // Predictions that came with no folds are one test set, whose training rows are not known.
            let is_test_set = plan.len() == 1 && plan.sizes(0).test == self.task.rows();
            Ok((entry.cv.clone(), if is_test_set { plan } else { given::verify(plan, self.task)? }))
        };
        stamp.schemes.iter().map(verified).collect()
    }

    /// The plan of the scheme or column called `name`, which may be left out where there is only one.
    pub fn plan(&self, name: Option<&str>) -> Result<Plan> {
        let entries = self.stamp.as_ref().map_or(&[][..], |stamp| &stamp.schemes);
        if let Some(entry) = entries.iter().find(|entry| entry.name.as_deref() == name) {
            return given::verify(self.plan_of(entry)?, self.task);
        }
        let mut choices: Vec<&str> = entries.iter().filter_map(|entry| entry.name.as_deref()).collect();
        if choices.is_empty() {
            choices = self.folds.names();
            choices.retain(|name| {
                ![ROW_COLUMN, STAMP_COLUMN].iter().any(|ours| ours.eq_ignore_ascii_case(name))
            });
        }
        let column = match (name, &choices[..]) {
            (Some(name), _) => self.folds.column_called(name),
            (None, [only]) => self.folds.column_called(only),
            (None, _) => self.folds.column_called("fold"),
        };
        let column = column.ok_or_else(|| {
            usage_error!(
                "say which splits to use with file:path=...,name=NAME; the names here are {choices}",
                "请用 file:path=...,name=名称 指明使用哪一组划分；可用的名称有 {choices}",
                choices = listing(&choices)
            )
        })?;
        given::verify(given::from_column(column, &self.row_numbers)?, self.task)
    }

    fn plan_of(&self, entry: &Entry) -> Result<Plan> {
        let (rows, numbers) = (self.task.rows(), &self.row_numbers);
        let cells_of = |index| given::cells(self.folds.column(&entry.column_name(index))?, numbers);
        let columns = (0..entry.columns).map(cells_of);
        let plan = match entry.kind {
            Kind::Fold | Kind::Unit => {
                let folds = columns.map(|cells| self.numbered(&cells?).map(|folds| Coded::new(&folds)));
                partitions(folds.collect::<Result<_>>()?, entry.design)?
            }
            Kind::Set => {
                let splits = columns.map(|cells| given::sides(&cells?, numbers)).collect::<Result<_>>()?;
                let design = match entry.design {
                    Design::Holdout { .. } => Design::Holdout { repeats: entry.columns },
                    Design::Time => Design::Time,
                    _ => Design::Given,
                };
                Plan::new(rows, design, Layout::Sides(splits))
            }
            Kind::Draws => {
                let splits =
                    columns.map(|cells| self.numbered(&cells?).map(|counts| Split::from_counts(&counts)));
                Plan::listed(rows, splits.collect::<Result<_>>()?).with_design(Design::Bootstrap)
            }
        };
        Ok(plan)
    }

    fn numbered(&self, cells: &Groups) -> Result<Vec<u32>> {
        let most = self.folds.rows() as u32;
        let expected = text!("a whole number from 0 to {most}", " 0 到 {most} 的整数");
        given::interpret(cells, &self.row_numbers, expected, |cell| {
            cell.parse().ok().filter(|&number| number <= most)
        })
    }
}

fn partitions(mut repeats: Vec<Coded>, design: Design) -> Result<Plan> {
    let folds = repeats.iter().map(Coded::levels).max().unwrap_or(0);
    Ok(match (&repeats[..], design) {
        ([units], Design::LeavePOut { p }) if p > 1 => {
            let plan = Plan::leave_out(units.buckets(), p);
            check_limits(plan.len(), 0).map(|()| plan)?
        }
        ([units], Design::LeaveOneOut) if folds < units.codes.len() => Plan::leave_out(units.buckets(), 1),
        ([_], _) => given::partition(repeats.remove(0)),
        _ => Plan::partitions(folds, repeats.into_iter().map(|folds| folds.codes).collect()),
    })
}

/// Sorting the file in a spreadsheet moves the stamp, so it is looked for in every row.
fn read_stamp(column: &Column) -> Result<Stamp> {
    let damaged = || {
        data_error!(
            "the cell in column \"{STAMP_COLUMN}\" that describes this file is missing or damaged; split again",
            "“{STAMP_COLUMN}”列中描述本文件的单元格缺失或已损坏；请重新划分"
        )
    };
    let cell = (0..column.rows() as Row).map(|row| column.cell(row)).find(|cell| !cell.is_empty());
    let stamp: serde_json::Value =
        cell.and_then(|cell| serde_json::from_str(&cell).ok()).ok_or_else(damaged)?;
    if let Some(format) = stamp["format"].as_u64().filter(|&format| format > FORMAT.into()) {
        return Err(data_error!(
            "this fold file has format {format}, and this foldwise reads up to format {FORMAT}; update foldwise",
            "该划分文件的格式版本是 {format}，而当前的 foldwise 最高支持版本 {FORMAT}；请升级 foldwise"
        ));
    }
    serde_json::from_value(stamp).map_err(|_| damaged())
}

/// For each row of the data, the number of the row of the fold file that names it.
fn places_of_rows(column: &Column, row_named: impl Fn(Row) -> Option<Row>) -> Result<Vec<u32>> {
    let rows = column.rows();
    let mut places = vec![0; rows];
    for place in 0..rows {
        let free = row_named(place as Row).and_then(|row| places.get_mut(row as usize));
        let Some(free) = free.filter(|earlier| **earlier == 0) else {
            let cell = excerpt(&column.cell(place as Row));
            let fault = text!(
                "\"{cell}\" is repeated or is no row number; list each of the rows 1 to {rows} once",
                "“{cell}”重复出现或不是行号；第 1 至 {rows} 行应各列出一次"
            );
            return Err(cell_error(place, &column.name, fault));
        };
        *free = place as u32 + 1;
    }
    Ok(places)
}
