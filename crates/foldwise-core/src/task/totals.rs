//! Rows of totals that no label gave away, found by their arithmetic.

use std::collections::BTreeMap;

use crate::table::number::extent;
use crate::table::{Column, Table, Values, listing};
use crate::{Result, data_error};

/// In fewer rows, or with a sum under this many times the largest of them, counts can add up by chance.
const FEWEST_ROWS: usize = 5;
const LEAST_MULTIPLE: f64 = 2.5;

/// Fails if a row holds the sum of all the rows above it, in two columns or more, and in a third of those
/// where it has a number: among thousands, a few add up by chance.
pub fn refuse_totals(table: &Table) -> Result<()> {
    let mut columns_by_row = BTreeMap::<usize, Vec<&String>>::new();
    for column in &table.columns {
        first_total(column)
            .into_iter()
            .for_each(|row| columns_by_row.entry(row).or_default().push(&column.name));
    }
    let has_number = |column: &Column, row: usize| matches!(&column.values, Values::Numbers(numbers) if !numbers[row].is_nan());
    let is_total = |(row, names): &(usize, Vec<_>)| {
        names.len() > 1
            && 3 * names.len() >= table.columns.iter().filter(|column| has_number(column, *row)).count()
    };
    let Some((above, names)) = columns_by_row.into_iter().find(is_total) else {
        return Ok(());
    };
    let row = above + 1;
    Err(data_error!(
        "row {row} holds the sums of the {above} rows above it, in {names}; delete it, and any other totals or subtotals",
        "第 {row} 行是其上 {above} 行在 {names} 上的合计；请删除该行以及其他合计、小计行",
        names = listing(&names)
    ))
}

fn first_total(column: &Column) -> Option<usize> {
    let Values::Numbers(numbers) = &column.values else { return None };
    let greatest = extent(numbers).map(|(least, most)| most.max(-least))?;
    let (mut sum, mut largest, mut count) = (0.0, 0.0_f64, 0);
    for (row, &number) in numbers.iter().enumerate().filter(|(_, number)| number.abs() > 0.0) {
        let is_large = count >= FEWEST_ROWS && number.abs() >= LEAST_MULTIPLE * largest;
        // A total that was saved with the digits that its cell showed is off by their rounding.
        if is_large && (number - sum).abs() <= 2e-4 * number.abs() {
            return Some(row);
        }
        (sum, largest, count) = (sum + number, largest.max(number.abs()), count + 1);
        if LEAST_MULTIPLE * largest > greatest {
            break;
        }
    }
    None
}
