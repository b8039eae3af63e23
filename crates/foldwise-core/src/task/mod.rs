//! What is to be learned: features, a target, and the groups and times that splits must obey.

mod align;
mod answers;
mod codes;
mod compounds;
mod features;
mod groups;
mod identifier;
mod keys;
mod kind;
mod labels;
mod notation;
mod prepare;
mod roles;
mod selection;
mod summary;
mod target;
mod times;
mod totals;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use align::{Aligned, align, prepare_test};
pub(crate) use compounds::measurement_among;
pub use features::feature_of;
pub use groups::groups_of;
pub(crate) use groups::is_missing_group;
pub use identifier::{MOST_CATEGORIES, is_named_id};
pub(crate) use identifier::{has_word, words_of};
pub use keys::rows_by_identifier;
pub(crate) use labels::{count_codes, merging_key};
pub use notation::{Notation, in_notation};
pub use prepare::{Prepared, prepare, prepare_split};
pub use roles::{Roles, TaskKind};
pub use summary::{ColumnKind, ColumnSummary, DataSummary, Ignored, Role};
pub use times::{evident_dates, times_of};
pub use totals::refuse_totals;

use crate::Row;
pub use crate::table::date::DateOrder;

/// Rows that all have a target, with every column's role settled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// The columns that models may use.
    pub features: Vec<Feature>,
    /// The name of the target column.
    pub target_name: String,
    /// What models predict.
    pub target: Target,
    /// The groups that no split may cut through.
    pub groups: Option<Groups>,
    /// The times that splits must follow.
    pub times: Option<Times>,
    /// Each row's place among the data rows of the input, from 1.
    pub row_numbers: Vec<u32>,
}

/// One input column of a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feature {
    /// The name of the column.
    pub name: String,
    /// A finite number, or an index into `levels`; NaN when the cell is missing.
    pub values: Arc<Vec<f64>>,
    /// The categories in sorted order, or `None` for a column of numbers.
    pub levels: Option<Arc<Vec<String>>>,
}

/// The true answer for each row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Target {
    /// One class per row.
    Classes(Classes),
    /// One finite number per row.
    Numbers(Vec<f64>),
    /// Several yes-or-no columns, which can be split but not modelled.
    Labels(Vec<(String, Vec<bool>)>),
}

/// The target of a classification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classes {
    /// For each row an index into `names`.
    pub labels: Vec<u32>,
    /// The classes in sorted order: by value when all are numbers, else as text.
    pub names: Vec<String>,
    /// The class that precision and recall are about, when there are two.
    pub positive: Option<u32>,
}

/// Which rows belong together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Groups {
    /// The name of the column.
    pub name: String,
    /// For each row an index into `names`. A subset of rows may leave some unused.
    pub codes: Vec<u32>,
    /// The groups in sorted order.
    pub names: Arc<Vec<String>>,
}

/// When each row was recorded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Times {
    /// The name of the column.
    pub name: String,
    /// Seconds since 1970 when `dates` is set, else the column's own numbers. None is missing.
    pub values: Vec<f64>,
    /// Whether the column holds dates, as opposed to plain numbers such as a year or a step.
    pub dates: bool,
}

impl Feature {
    /// A column of numbers.
    pub fn numeric(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), values: Arc::new(values), levels: None }
    }

    /// The same column on `rows` alone.
    pub fn subset(&self, rows: &[Row]) -> Self {
        Self { values: Arc::new(pick(&self.values, rows)), ..self.clone() }
    }
}

impl Target {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.labels.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(columns) => columns.first().map_or(0, |(_, column)| column.len()),
        }
    }
}

impl Task {
    /// The index of each row.
    pub fn every_row(&self) -> Vec<Row> {
        (0..self.rows() as Row).collect()
    }

    /// A task with no groups or times, whose rows are numbered in order.
    pub fn new(features: Vec<Feature>, target: Target) -> Self {
        let row_numbers = (1..=target.rows() as u32).collect();
        Self { features, target_name: "target".into(), target, groups: None, times: None, row_numbers }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    /// The classes, when this is a classification.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.target {
            Target::Classes(classes) => Some(classes),
            _ => None,
        }
    }

    /// The task on `rows` alone, which may repeat. Classes, levels and groups keep their codes.
    pub fn subset(&self, rows: &[Row]) -> Self {
        let target = match &self.target {
            Target::Classes(classes) => Target::Classes(Classes {
                labels: pick(&classes.labels, rows),
                names: classes.names.clone(),
                positive: classes.positive,
            }),
            Target::Numbers(numbers) => Target::Numbers(pick(numbers, rows)),
            Target::Labels(columns) => Target::Labels(
                columns.iter().map(|(name, column)| (name.clone(), pick(column, rows))).collect(),
            ),
        };
        Self {
            features: self.features.iter().map(|feature| feature.subset(rows)).collect(),
            target_name: self.target_name.clone(),
            target,
            groups: self.groups.as_ref().map(|groups| Groups {
                name: groups.name.clone(),
                codes: pick(&groups.codes, rows),
                names: Arc::clone(&groups.names),
            }),
            times: self.times.as_ref().map(|times| Times {
                name: times.name.clone(),
                values: pick(&times.values, rows),
                dates: times.dates,
            }),
            row_numbers: pick(&self.row_numbers, rows),
        }
    }
}

/// The items of `column` at `rows`.
pub fn pick<T: Copy>(column: &[T], rows: &[Row]) -> Vec<T> {
    rows.iter().map(|&row| column[row as usize]).collect()
}

/// At most `most` of the numbers below `count`, spread evenly.
pub fn evenly_spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |place| place * count / taken)
}

/// The items of a table's `column` at the rows with these numbers, from 1.
fn pick_numbered<T: Copy>(column: &[T], row_numbers: &[u32]) -> Vec<T> {
    row_numbers.iter().map(|&number| column[number as usize - 1]).collect()
}
