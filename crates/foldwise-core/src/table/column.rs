//! One typed column, and the views of it that roles need.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::number::{count_missing, is_missing, spell};
use super::{Cells, Decimal, cell_error, typing, undefused};
use crate::{Error, Result, Row, text};

/// The code of an empty cell in a [`Values::Text`] column.
pub const EMPTY: u32 = u32::MAX;

/// One column of a [`Table`](super::Table).
#[derive(Clone, Debug)]
pub struct Column {
    /// The name in the header.
    pub name: String,
    /// The cells.
    pub values: Values,
    /// Stray words and `None` in a column of numbers, by ascending row. Their cells count as missing, except that
    /// one such as `<0.5` has its bound.
    pub strays: Vec<(Row, String)>,
    /// The unit or per cent sign that was taken off the numbers.
    pub unit: Option<String>,
    /// The text that the numbers were read from, where the file's own lines cannot be read again.
    pub written: Option<Arc<Column>>,
    /// Among numbers, the first word such as `无` that was read as missing, but may mean 0.
    pub may_be_zero: Option<String>,
    /// Why the cells could not be typed, and stay text. A table with such a column cannot be used.
    pub fault: Option<Error>,
    /// Whether the file declares these categories, so that `NA` is one of them.
    pub is_declared: bool,
}

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Numbers, with NaN for a missing cell. A task shares them and does not copy.
    Numbers(Arc<Vec<f64>>),
    /// Text, with each distinct value stored once. Whether `NA` is missing depends on the column's role.
    Text {
        /// For each row an index into `levels`, or [`EMPTY`].
        codes: Vec<u32>,
        /// The distinct values.
        levels: Vec<String>,
    },
}

impl Column {
    /// A column of numbers, with NaN for a missing cell.
    pub fn numbers(name: impl Into<String>, numbers: Vec<f64>) -> Self {
        Self::of(name.into(), Values::Numbers(Arc::new(numbers)))
    }

    fn of(name: String, values: Values) -> Self {
        Self {
            name,
            values,
            strays: Vec::new(),
            unit: None,
            written: None,
            may_be_zero: None,
            fault: None,
            is_declared: false,
        }
    }

    /// A column typed from its cells, as if read from a file. An empty cell is missing.
    ///
    /// ```
    /// use foldwise_core::table::{Column, Values};
    /// let price = Column::from_text("price", ["¥1,200", "３５", "#N/A"])?;
    /// assert!(matches!(&price.values, Values::Numbers(numbers) if numbers[..2] == [1200.0, 35.0]));
    /// # Ok::<(), foldwise_core::Error>(())
    /// ```
    pub fn from_text(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        Self::typed(name, &cells.into_iter().collect(), Decimal::default())
    }

    /// A column typed from its cells, in a table whose decimal mark is as `decimal` says.
    pub fn typed(name: impl Into<String>, cells: &Cells, decimal: Decimal) -> Result<Self> {
        typing::type_column(name.into(), cells, decimal)
    }

    /// A column that stays text even where it looks like numbers. An empty cell is missing.
    pub fn categories(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut levels = IndexSet::<String, RandomState>::default();
        let mut code_of = |cell: &str| match levels.get_index_of(cell) {
            Some(code) => code as u32,
            None if cell.trim().is_empty() => EMPTY,
            None => levels.insert_full(undefused(cell.trim()).to_owned()).0 as u32,
        };
        let codes = cells.into_iter().map(|cell| code_of(cell.as_ref())).collect();
        Self::of(name.into(), Values::Text { codes, levels: levels.into_iter().collect() })
    }

    /// As [`categories`](Self::categories), where the file or frame declares them.
    pub fn declared(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { is_declared: true, ..Self::categories(name, cells) }
    }

    /// Whether this `level` of the column marks a missing cell.
    pub(crate) fn marks_missing(&self, level: &str) -> bool {
        is_missing(level) && !(self.is_declared && level == "NA")
    }

    /// As [`typed`](Self::typed), with any error kept as the column's `fault`, in case nobody needs the column.
    pub fn typed_or_faulty(name: &str, cells: &Cells, decimal: Decimal) -> Self {
        Self::typed(name, cells, decimal)
            .unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::categories(name, cells.iter()) })
    }

    /// As [`typed_or_faulty`](Self::typed_or_faulty), keeping the text of numbers for [`as_written`](Self::as_written).
    pub fn typed_with_text(name: &str, cells: &Cells, decimal: Decimal) -> Self {
        let column = Self::typed_or_faulty(name, cells, decimal);
        let text = || Arc::new(Self::categories(name, cells.iter()));
        Self { written: matches!(column.values, Values::Numbers(_)).then(text), ..column }
    }

    /// The column with `007` for 7, if its text was kept.
    pub fn as_written(&self) -> &Self {
        self.written.as_deref().unwrap_or(self)
    }

    /// Fails if the column has a fault, or a code that stands for no level.
    pub(super) fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let Values::Text { codes, levels } = &self.values else { return Ok(()) };
        let Some(row) = codes.iter().position(|&code| code != EMPTY && code as usize >= levels.len()) else {
            return Ok(());
        };
        let (code, count) = (codes[row], levels.len());
        let fault = text!(
            "code {code} is none of the {count} levels, which are numbered from 0",
            "编码 {code} 不对应 {count} 个取值中的任何一个（编码从 0 开始）"
        );
        Err(cell_error(row, &self.name, fault))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Text { codes, .. } => codes.len(),
        }
    }

    /// The cell in `row` as text; a missing number is empty.
    pub fn cell(&self, row: Row) -> Cow<'_, str> {
        match &self.values {
            Values::Numbers(numbers) => match self.strays.binary_search_by_key(&row, |stray| stray.0) {
                Ok(position) => Cow::Borrowed(&self.strays[position].1),
                Err(_) => Cow::Owned(spell(numbers[row as usize])),
            },
            Values::Text { codes, levels } => {
                levels.get(codes[row as usize] as usize).map_or("", |l| l).into()
            }
        }
    }

    /// The column as a code per row, or [`EMPTY`], and the distinct values as text.
    pub fn as_text(&self) -> (Cow<'_, [u32]>, Cow<'_, [String]>) {
        let numbers = match &self.values {
            Values::Text { codes, levels } => return (codes.into(), levels.into()),
            Values::Numbers(numbers) => numbers,
        };
        let mut distinct = IndexSet::<u64, RandomState>::default();
        let mut code_of = |number: f64| {
            let bits = (number + 0.0).to_bits();
            distinct.get_index_of(&bits).unwrap_or_else(|| distinct.insert_full(bits).0) as u32
        };
        let mut codes: Vec<u32> =
            numbers.iter().map(|&n| if n.is_nan() { EMPTY } else { code_of(n) }).collect();
        let mut words = IndexSet::new();
        for (row, word) in &self.strays {
            codes[*row as usize] = (distinct.len() + words.insert_full(word).0) as u32;
        }
        let levels = distinct.into_iter().map(|bits| spell(f64::from_bits(bits)));
        (codes.into(), levels.chain(words.into_iter().cloned()).collect())
    }

    /// The number of cells that are empty or marked as missing.
    pub fn missing(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => count_missing(numbers),
            Values::Text { codes, levels } => {
                let marked: Vec<bool> = levels.iter().map(|level| self.marks_missing(level)).collect();
                codes.iter().filter(|&&code| marked.get(code as usize).is_none_or(|marked| *marked)).count()
            }
        }
    }
}
