//! How a column of amounts was written in training, so that a later table is not read on another scale.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::DateOrder;
use super::times::{read_dates, seconds_in};
use crate::table::date::{DAY, are_dates};
use crate::table::number::{PER_CENT, is_missing_number};
use crate::table::{Column, Table, Values, cell_error, excerpt, position_of, spelling_key};
use crate::{Result, Row, Text, text};

/// The way that the cells of a column of numbers or dates are written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    /// Bare numbers, most of them too large to be shares of 1.
    Amounts,
    /// Bare numbers, at least half of them from -1 to 1, zeros aside.
    Shares,
    /// Numbers with this unit, or per cent sign.
    Unit(String),
    /// Dates in this order.
    Dates(DateOrder),
}

impl Notation {
    /// The notation of `column`, unless it holds categories.
    pub fn of(column: &Column, date_order: Option<DateOrder>) -> Option<Self> {
        match (&column.values, &column.unit) {
            (Values::Numbers(_), Some(unit)) => Some(Self::Unit(unit.clone())),
            (Values::Numbers(numbers), None) if 2 * count_above(1.0, numbers) > count_above(0.0, numbers) => {
                Some(Self::Amounts)
            }
            (Values::Numbers(_), None) => Some(Self::Shares),
            (Values::Text { levels, .. }, _) if are_dates(levels) => {
                read_dates(column, date_order).ok().map(|(order, _)| Self::Dates(order))
            }
            (Values::Text { .. }, _) => None,
        }
    }

    /// `column` on the scale of this notation. Training settles what its own few cells cannot.
    fn read(&self, column: &Column, date_order: Option<DateOrder>) -> Result<Column> {
        let is_dates = matches!(&column.values, Values::Text { levels, .. } if are_dates(levels));
        let clashes = match (self, Self::of(column, date_order)) {
            (Self::Dates(trained), _) if is_dates => {
                let seconds = seconds_in(column, date_order)
                    .or_else(|error| seconds_in(column, date_order.or(Some(*trained))).map_err(|_| error))?;
                return Ok(Column::numbers(
                    &column.name,
                    seconds.iter().map(|seconds| seconds / DAY).collect(),
                ));
            }
            (Self::Dates(_), _) => true,
            _ if is_dates => true,
            (Self::Unit(unit), None) => {
                let cells = (0..column.rows() as Row).map(|row| column.cell(row));
                let bare = cells.map(|cell| cell.strip_suffix(unit.as_str()).unwrap_or(&cell).to_owned());
                return Column::from_text(&column.name, bare).and_then(|bare| match bare.unit {
                    Some(_) => self.read(&bare, date_order),
                    None => Ok(bare),
                });
            }
            (Self::Unit(unit), Some(Self::Unit(own))) => spelling_key(unit) != spelling_key(&own),
            (Self::Unit(unit), Some(Self::Amounts)) => unit == PER_CENT,
            (Self::Amounts, Some(Self::Unit(own))) => own == PER_CENT,
            _ => false,
        };
        match (0..column.rows() as Row).find(|&row| clashes && !is_missing_number(&column.cell(row))) {
            Some(row) => Err(cell_error(row as usize, &column.name, self.fault(column, row))),
            None => Ok(column.clone()),
        }
    }

    fn fault(&self, column: &Column, row: Row) -> Text {
        let found = match &column.unit {
            Some(unit) => text!("the column is in {unit}", "该列的单位是 {unit}"),
            None => {
                let cell = excerpt(&column.cell(row));
                text!("the cell is \"{cell}\"", "该单元格是“{cell}”")
            }
        };
        let trained = match self {
            Self::Amounts | Self::Shares => text!("bare numbers", "不带单位的数值"),
            Self::Unit(unit) => text!("numbers with {unit}", "带 {unit} 的数值"),
            Self::Dates(_) => text!("dates such as 2024-03-05", "形如 2024-03-05 的日期"),
        };
        text!(
            "{found}, but the training data has {trained} here; write both the same way",
            "{found}，而训练数据中该列是{trained}；请统一写法",
            found = found,
            trained = trained
        )
    }
}

fn count_above(size: f64, numbers: &[f64]) -> usize {
    numbers.iter().filter(|number| number.abs() > size).count()
}

/// `table` with each of the `trained` columns that it has on the scale of training. A clash is an error.
pub fn in_notation<'a>(
    table: &Table,
    trained: impl IntoIterator<Item = (&'a str, Notation)>,
    date_order: Option<DateOrder>,
) -> Result<Table> {
    let (names, mut read) = (table.names(), table.clone());
    let exact: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    for (name, notation) in trained {
        // With a column missing, the answer is an error, and a wide table is not searched again.
        let Some(position) = exact.get(name).copied().or_else(|| position_of(&names, name)) else { break };
        let column = notation.read(&table.columns[position], date_order);
        read.columns[position] = column.map_err(|error| table.origin.blame(error))?;
    }
    Ok(read)
}
