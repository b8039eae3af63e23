//! The `data` part of the result document: what was read, and the role that each column was given.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::labels::count_codes;
use super::selection::Verdict;
use super::times::{evident_dates, read_dates};
use super::{DateOrder, Target, Task, TaskKind};
use crate::table::date::{self, are_dates};
use crate::table::number::{Extent, count_missing, extent, spell_briefly};
use crate::table::{Column, Table, Values, excerpt};
use crate::{Text, text};

/// What was read, and how it is used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DataSummary {
    /// The file or sample, as the user named it.
    pub file: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The BLAKE3 hash of the file's bytes.
    pub hash: Option<String>,
    /// The format of the file.
    pub format: Option<String>,
    /// What the reader skipped or assumed.
    pub notes: Vec<Text>,
    /// The rows in use.
    pub rows: usize,
    /// The data rows of the input, including those set aside.
    pub rows_read: usize,
    /// The rows set aside for having no target.
    pub rows_without_target: usize,
    /// The rows set aside for a missing feature.
    pub incomplete_rows: usize,
    /// The target column; several are joined by commas.
    pub target: String,
    /// The kind of task.
    pub task: TaskKind,
    /// The rows of each class, or the rows that have each label.
    pub classes: IndexMap<String, usize>,
    /// The class that precision and recall are about.
    pub positive: Option<String>,
    /// The columns that models use.
    pub features: Vec<String>,
    /// Those of the features that hold categories.
    pub categorical: Vec<String>,
    /// The missing cells among the features.
    pub missing_cells: usize,
    /// The column of groups.
    pub group: Option<String>,
    /// The column of times.
    pub time: Option<String>,
    /// The columns that were left out.
    pub ignored: Vec<Ignored>,
    /// Every column of the table, in order.
    pub columns: Vec<ColumnSummary>,
}

/// A column that was left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ignored {
    /// The name of the column.
    pub column: String,
    /// Why it was left out.
    pub reason: Text,
}

/// One column over all the rows that were read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    /// The name of the column.
    pub name: String,
    /// What its cells hold.
    #[serde(rename = "type")]
    pub kind: ColumnKind,
    /// What it is used for.
    pub role: Role,
    /// Its missing cells.
    pub missing: usize,
    /// Its distinct values, unless it holds numbers.
    pub distinct: Option<usize>,
    /// Its least number.
    pub min: Option<f64>,
    /// Its greatest number.
    pub max: Option<f64>,
    /// Its least and greatest values, or its first few, ready to print.
    pub range: String,
}

/// What a column's cells hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    /// Numbers.
    Number,
    /// Text whose values recur.
    Category,
    /// Text that is mostly different in each row.
    Text,
    /// Dates, with or without a time of day.
    Date,
    /// Nothing.
    Empty,
}

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// What models predict.
    Target,
    /// An input of the models.
    Feature,
    /// Which rows belong together.
    Group,
    /// When each row was recorded.
    Time,
    /// Left out because it names, counts or dates the rows.
    Identifier,
    /// Left out because it is the target under another coding.
    Leak,
    /// Left out at the user's request.
    Dropped,
    /// Left out because it is empty, or not among the chosen features.
    Unused,
}

impl ColumnKind {
    /// The kind in a word.
    pub fn describe(self) -> Text {
        match self {
            Self::Number => text!("number", "数值"),
            Self::Category => text!("category", "类别"),
            Self::Text => text!("text", "文本"),
            Self::Date => text!("date", "日期"),
            Self::Empty => text!("empty", "空列"),
        }
    }
}

impl Role {
    /// The role in a word.
    pub fn describe(self) -> Text {
        match self {
            Self::Target => text!("target", "目标"),
            Self::Feature => text!("feature", "特征"),
            Self::Group => text!("group", "分组"),
            Self::Time => text!("time", "时间"),
            Self::Identifier => text!("identifier", "标识"),
            Self::Leak => text!("leak", "泄漏"),
            Self::Dropped => text!("dropped", "已排除"),
            Self::Unused => text!("unused", "未使用"),
        }
    }
}

impl DataSummary {
    /// Sums up `task`, made from those rows of `table` that have a target, which number `with_target`.
    pub(super) fn new(
        table: &Table,
        extents: &[Extent],
        task: &Task,
        verdicts: Vec<Verdict>,
        with_target: usize,
        date_order: Option<DateOrder>,
    ) -> Self {
        let (kind, classes) = count_classes(&task.target);
        let (mut columns, mut ignored) = (Vec::new(), Vec::new());
        for ((column, &extent), (role, reason)) in table.columns.iter().zip(extents).zip(verdicts) {
            columns.push(ColumnSummary::new(column, extent, role, date_order));
            ignored.extend(reason.map(|reason| Ignored { column: column.name.clone(), reason }));
        }
        let (origin, features) = (table.origin.clone(), || task.features.iter());
        Self {
            file: origin.file,
            sheet: origin.sheet,
            hash: origin.hash,
            format: origin.format,
            notes: origin.notes,
            rows: task.rows(),
            rows_read: table.rows(),
            rows_without_target: table.rows() - with_target,
            incomplete_rows: with_target - task.rows(),
            target: task.target_name.clone(),
            task: kind,
            classes,
            positive: task
                .classes()
                .and_then(|classes| Some(classes.names[classes.positive? as usize].clone())),
            features: features().map(|feature| feature.name.clone()).collect(),
            categorical: features().filter(|f| f.levels.is_some()).map(|f| f.name.clone()).collect(),
            missing_cells: features().map(|f| count_missing(&f.values)).sum(),
            group: task.groups.as_ref().map(|groups| groups.name.clone()),
            time: task.times.as_ref().map(|times| times.name.clone()),
            ignored,
            columns,
        }
    }
}

fn count_classes(target: &Target) -> (TaskKind, IndexMap<String, usize>) {
    match target {
        Target::Numbers(_) => (TaskKind::Regression, IndexMap::new()),
        Target::Classes(classes) => {
            let counts = count_codes(&classes.labels, classes.names.len());
            (TaskKind::Classification, classes.names.iter().cloned().zip(counts).collect())
        }
        Target::Labels(labels) => {
            let count =
                |(name, has): &(String, Vec<bool>)| (name.clone(), has.iter().filter(|has| **has).count());
            (TaskKind::Multilabel, labels.iter().map(count).collect())
        }
    }
}

impl ColumnSummary {
    fn new(column: &Column, extent: Extent, role: Role, date_order: Option<DateOrder>) -> Self {
        let (name, missing, kind) = (column.name.clone(), column.missing(), ColumnKind::Empty);
        let blank =
            Self { name, kind, role, missing, distinct: None, min: None, max: None, range: String::new() };
        match &column.values {
            _ if missing == column.rows() => blank,
            Values::Numbers(numbers) => {
                let dates = || span_of(&evident_dates(&column.name, numbers)?);
                if let Some(range) = matches!(role, Role::Identifier | Role::Time).then(dates).flatten() {
                    return Self {
                        kind: ColumnKind::Date,
                        distinct: Some(column.as_text().1.len()),
                        range,
                        ..blank
                    };
                }
                let (least, most) = extent.unwrap_or_default();
                let finite = |number: f64| Some(number).filter(|number| number.is_finite());
                let range = format!("{} … {}", spell_briefly(least), spell_briefly(most));
                Self { kind: ColumnKind::Number, min: finite(least), max: finite(most), range, ..blank }
            }
            Values::Text { levels, .. } => {
                let present: Vec<&String> =
                    levels.iter().filter(|level| !column.marks_missing(level)).collect();
                let kind = match present.len() {
                    _ if are_dates(levels) => ColumnKind::Date,
                    distinct if distinct > 12 && 2 * distinct > column.rows() - missing => ColumnKind::Text,
                    _ => ColumnKind::Category,
                };
                let dates = || span_of(&read_dates(column, date_order).ok()?.1);
                let range =
                    (kind == ColumnKind::Date).then(dates).flatten().unwrap_or_else(|| first_few(&present));
                Self { kind, distinct: Some(present.len()), range, ..blank }
            }
        }
    }
}

fn span_of(seconds: &[f64]) -> Option<String> {
    extent(seconds).map(|(first, last)| format!("{} … {}", date::spell(first), date::spell(last)))
}

fn first_few(values: &[&String]) -> String {
    let shown: Vec<String> = values.iter().take(4).map(|value| excerpt(value)).collect();
    shown.join(", ") + if values.len() > shown.len() { ", …" } else { "" }
}
