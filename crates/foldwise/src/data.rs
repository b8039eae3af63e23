//! What every command starts from: a table, how to read it, and the role of each column.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldwise_core::audit::{self, Subject, Suspect};
use foldwise_core::task::{
    DataSummary, Notation, Prepared, Role, Roles, in_notation, prepare, prepare_split, prepare_test,
};
use foldwise_core::{Finding, Result, Table, Target, Task, text, usage_error};
use foldwise_io::{ReadOptions, Source};

/// Where a table comes from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, `-` for standard input, or `sample:NAME`.
    Path(PathBuf),
    /// Columns that are already in memory.
    Table(Arc<Table>),
}

/// A table and what to make of it.
///
/// ```
/// let loaded = foldwise::Data::new("sample:penguins").target("sex").load()?;
/// assert_eq!(loaded.data.rows_without_target, 11);
/// # Ok::<(), foldwise_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Data {
    /// Where the table comes from.
    pub input: Input,
    /// How to read a file.
    pub read: ReadOptions,
    /// The role of each column.
    pub roles: Roles,
}

/// A table that has been read, and the task made from it.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The columns that were read, those left out of the task included.
    pub table: Arc<Table>,
    /// What is to be learned.
    pub task: Task,
    /// What was read, and the role of each column.
    pub data: DataSummary,
    /// What the user should know about the data.
    pub findings: Vec<Finding>,
}

impl Data {
    /// A file, `-` for standard input, or `sample:NAME`, with everything detected.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self { input: Input::Path(source.into()), read: ReadOptions::default(), roles: Roles::default() }
    }

    /// Columns in memory, which are given roles just as a file's are.
    pub fn from_table(table: impl Into<Arc<Table>>) -> Self {
        Self { input: Input::Table(table.into()), read: ReadOptions::default(), roles: Roles::default() }
    }

    /// Predicts this column in place of the last.
    pub fn target(mut self, column: impl Into<String>) -> Self {
        self.roles.target = vec![column.into()];
        self
    }

    /// Keeps rows that share this column's value on one side of every split.
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.roles.group = Some(column.into());
        self
    }

    /// Trains only on rows that are earlier by this column.
    pub fn time(mut self, column: impl Into<String>) -> Self {
        self.roles.time = Some(column.into());
        self
    }

    /// The path of the input, unless it is in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.input {
            Input::Path(path) => Some(path),
            Input::Table(_) => None,
        }
    }

    /// Reads the table, and gives no column a role.
    pub fn table(&self) -> Result<Arc<Table>> {
        match &self.input {
            Input::Path(path) => {
                let mut source = Source::open(path, &self.read)?;
                let roles = self.roles.assign(&source.names()).unwrap_or_default();
                let is_unused = |role: Option<Role>| {
                    role == Some(Role::Dropped) || (role.is_none() && !self.roles.features.is_empty())
                };
                source.spare((0..roles.len()).filter(|&position| is_unused(roles[position])));
                source
                    .keep_labels((0..roles.len()).filter(|&position| roles[position] == Some(Role::Target)));
                source.table().map(Arc::new)
            }
            Input::Table(table) if self.read == ReadOptions::default() => Ok(Arc::clone(table)),
            Input::Table(_) => Err(usage_error!(
                "the sheet, encoding, separator, header and decimal mark are options of a file, not of a table in memory",
                "工作表、编码、分隔符、表头和小数点符号是文件的读取选项，不适用于内存中的表格"
            )),
        }
    }

    /// Reads the table and makes the task.
    pub fn load(&self) -> Result<Loaded> {
        self.load_from(self.table()?)
    }

    /// Makes the task from the `table` that was read.
    pub(crate) fn load_from(&self, table: Arc<Table>) -> Result<Loaded> {
        prepare(&table, &self.roles).map(|prepared| Loaded::new(table, prepared))
    }

    /// Reads only what splitting needs: the target, group and time.
    ///
    /// The task has no features. The source, which a table in memory lacks, can copy the rows as they were.
    pub(crate) fn load_for_split(&self, with_hash: bool) -> Result<(Loaded, Option<Source>)> {
        let Input::Path(path) = &self.input else {
            let table = self.table()?;
            return Ok((Loaded::new(Arc::clone(&table), prepare_split(&table, &self.roles)?), None));
        };
        let mut source = Source::open_with(path, &self.read, with_hash)?;
        let (positions, roles) =
            self.split_columns(&source.names()).map_err(|error| error.within(path.display()))?;
        source.spare((0..source.names().len()).filter(|position| !positions.contains(position)));
        source.keep_labels(positions.clone());
        let table = Arc::new(source.columns(&positions)?);
        let prepared = prepare_split(&table, &roles)?;
        Ok((Loaded::new(table, prepared), Some(source)))
    }

    /// The positions that splitting reads, and the roles as they hold among those columns alone.
    fn split_columns(&self, names: &[&str]) -> Result<(Vec<usize>, Roles)> {
        let asked = self.roles.assign(names)?;
        let is_needed = |&at: &usize| matches!(asked[at], Some(Role::Target | Role::Group | Role::Time));
        let positions = (0..names.len()).filter(is_needed).collect();
        let mut roles = Roles { features: Vec::new(), drop: Vec::new(), ..self.roles.by_name(names)? };
        // A target that was not named is still the last column with no other role.
        roles.target.retain(|_| !self.roles.target.is_empty());
        Ok((positions, roles))
    }
}

impl Loaded {
    fn new(table: Arc<Table>, prepared: Prepared) -> Self {
        Self { table, task: prepared.task, data: prepared.data, findings: prepared.findings }
    }

    /// How each feature of numbers was written, and the target of a regression.
    pub(crate) fn notations(&self, source: &Data) -> impl Iterator<Item = (&str, Notation)> {
        let (is_regression, date_order) = (self.task.classes().is_none(), source.roles.date_order);
        let columns = self.table.columns.iter().zip(&self.data.columns);
        columns
            .filter(move |(_, summary)| {
                summary.role == Role::Feature || (summary.role == Role::Target && is_regression)
            })
            .filter_map(move |(column, _)| Some((column.name.as_str(), Notation::of(column, date_order)?)))
    }

    pub(crate) fn subject(&self, source: &Data) -> Subject<'_> {
        Subject {
            table: &self.table,
            task: &self.task,
            data: &self.data,
            date_order: source.roles.date_order,
        }
    }
}

/// Loads `data`, which must have a target that a model can predict.
pub(crate) fn load_modelled(data: &Data) -> Result<Loaded> {
    let loaded = data.load()?;
    match loaded.task.target {
        Target::Labels(_) => Err(usage_error!(
            "several target columns can be split but not scored; give one --target",
            "多个目标列只能用于划分，不能用于评估；请只指定一个 --target"
        )),
        _ => Ok(loaded),
    }
}

/// Reads `test` in the terms of `train`, which was loaded from `source`. Its findings include the overlap.
pub(crate) fn load_test(
    source: &Data,
    train: &Loaded,
    suspects: &[Suspect],
    test: &Data,
) -> Result<Prepared> {
    let mut test = test.clone();
    test.read.expected.decimal_comma = train.table.origin.has_decimal_comma && test.path().is_some();
    test.read.expected.borrows_options =
        source.path().is_some() && test.path().is_some() && test.read.sheet == source.read.sheet;
    let features = train.task.features.iter().map(|feature| feature.name.clone()).collect();
    test.roles = Roles { target: vec![train.task.target_name.clone()], features, ..Roles::default() };
    let table = test.table()?;
    let on_scale = in_notation(&table, train.notations(source), source.roles.date_order)?;
    let mut prepared = prepare_test(&on_scale, &train.task, &source.roles)?;
    for Finding { message, .. } in &mut prepared.findings {
        *message = text!("In the test file: {message}", "测试文件：{message}", message = message);
    }
    let tested =
        Subject { table: &table, task: &prepared.task, data: &prepared.data, ..train.subject(source) };
    let overlap = audit::overlap(train.subject(source), tested, suspects);
    prepared.findings.extend(overlap);
    Ok(prepared)
}
