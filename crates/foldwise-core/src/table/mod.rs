//! A file's content as typed columns, before any column has been given a role.

mod cells;
mod column;
pub mod date;
mod formula;
pub mod limits;
mod messages;
pub mod number;
pub(crate) mod period;
mod typing;

use std::collections::{HashMap, HashSet};

pub use cells::Cells;
pub use column::{Column, EMPTY, Values};
pub use formula::{defused, undefused};
pub use messages::{cell_error, excerpt, listing};
pub use typing::Decimal;
pub(crate) use typing::has_more_than;

use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result, Text, data_error, usage_error};

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The columns, in the order of the file.
    pub columns: Vec<Column>,
    /// Where the columns came from.
    pub origin: Origin,
}

/// Where a table came from. A table built in memory has none of these.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The file or sample, as the user named it.
    pub file: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The BLAKE3 hash of the file's bytes, in hexadecimal.
    pub hash: Option<String>,
    /// The format, such as `CSV (;) GBK` or `Parquet`.
    pub format: Option<String>,
    /// What the reader skipped or assumed.
    pub notes: Vec<Text>,
    /// Whether the format leaves out zeros, so that a numbered column that it never mentions is all zero.
    pub omits_zeros: bool,
    /// Whether the file was read with a decimal comma.
    pub has_decimal_comma: bool,
}

impl Origin {
    /// The same error, led by the file and sheet.
    pub fn blame(&self, error: Error) -> Error {
        match (&self.file, &self.sheet) {
            (Some(file), Some(sheet)) => error.within(format!("{file} [{sheet}]")),
            (Some(file), None) => error.within(file),
            _ => error,
        }
    }
}

impl Table {
    /// A table of `columns`, which are given [distinct names](distinct_names).
    ///
    /// Columns of unequal length are refused when the table is used.
    pub fn new(mut columns: Vec<Column>) -> Self {
        let names = distinct_names(columns.iter().map(|column| column.name.as_str()));
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        Self { columns, origin: Origin::default() }
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// The names of the columns.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// The extent of each column of numbers.
    pub(crate) fn extents(&self) -> Vec<number::Extent> {
        let of_column = |column: &Column| match &column.values {
            Values::Numbers(numbers) => number::extent(numbers),
            Values::Text { .. } => None,
        };
        self.columns.iter().map(of_column).collect()
    }

    /// The column with this name, or this number from 1.
    pub fn column(&self, wanted: &str) -> Result<&Column> {
        find_column(&self.names(), wanted).map(|position| &self.columns[position])
    }

    /// The column with this name, in any letter case.
    pub fn column_called(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))
    }

    /// Fails unless there are rows, every column has them all, a name of its own and no fault, and no limit is passed.
    pub fn check(&self) -> Result<()> {
        self.columns.iter().try_for_each(Column::check)?;
        let mut names = foldhash::HashSet::default();
        if let Some(Column { name, .. }) = self.columns.iter().find(|column| !names.insert(&column.name)) {
            return Err(data_error!(
                "two columns are called \"{name}\"; rename one",
                "有两列都名为“{name}”；请重命名其中一列"
            ));
        }
        let rows = self.rows();
        if let Some(uneven) = self.columns.iter().find(|column| column.rows() != rows) {
            let (name, found) = (&uneven.name, uneven.rows());
            return Err(data_error!(
                "column \"{name}\" has {found} rows, but the first column has {rows}",
                "列“{name}”有 {found} 行，而第一列有 {rows} 行"
            ));
        }
        if rows == 0 {
            return Err(data_error!(
                "there are no rows of data; give a table with one row per sample",
                "没有数据行；请提供每行一个样本的表格"
            ));
        }
        limits::check_size(rows, self.columns.len())
    }
}

/// The name given to the column at `position`, from 0, when the file gives it none.
pub fn stand_in_name(position: usize) -> String {
    format!("c{position}")
}

/// `names` without surrounding space, with a stand-in for an empty one and `.1`, `.2` after repeats.
pub fn distinct_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut repeats = HashMap::<String, usize>::new();
    let name_one = |(position, name): (usize, &str)| {
        let base = if name.trim().is_empty() { stand_in_name(position) } else { name.trim().to_owned() };
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            let repeat = repeats.entry(base.clone()).or_default();
            *repeat += 1;
            name = format!("{base}.{repeat}");
        }
        name
    };
    names.enumerate().map(name_one).collect()
}

/// The position of the column called `wanted`: exactly, or else the only one that differs in spelling.
pub(crate) fn position_of(names: &[&str], wanted: &str) -> Option<usize> {
    names.iter().position(|name| *name == wanted.trim()).or_else(|| {
        let key = spelling_key(wanted);
        let mut alike = (0..names.len()).filter(|&position| spelling_key(names[position]) == key);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The position of the column with this name, or else with this number from 1.
pub fn find_column(names: &[&str], wanted: &str) -> Result<usize> {
    let numbered = || wanted.trim().parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < names.len());
    position_of(names, wanted).or_else(numbered).ok_or_else(|| {
        let count = names.len();
        usage_error!(
            "there is no column \"{wanted}\"; the {count} columns are {names}",
            "没有列“{wanted}”；现有的 {count} 列是 {names}",
            names = listing(names)
        )
    })
}

/// What is left of a name or label once letter case, Unicode form, spacing and a full stop are set aside.
pub fn spelling_key(words: &str) -> String {
    let plain: String = words.nfkc().collect();
    let parts = plain.trim_end_matches(['.', '。']).split(|c: char| c.is_whitespace() || c == '_');
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}
