//! Rows of totals that no label gave away, found by their arithmetic.

use std::collections::{BTreeMap, BTreeSet};

use crate::table::number::extent;
use crate::table::{Column, Table, Values, listing};
use crate::{Result, data_error, text};

/// In fewer rows, or with a sum under this many times the largest of them, counts can add up by chance.
const FEWEST_ROWS: usize = 5;
const LEAST_MULTIPLE: f64 = 2.5;

/// Small counts near the top of a table often add up by chance. With data below it, a row's different totals must
/// multiply to this much.
const LEAST_PRODUCT: f64 = 1000.0;

/// Fails if a row holds the sum of all the rows above it, or the first that of all below it, in two columns or
/// more, and in a third of those where it has a number: among thousands, a few add up by chance.
pub fn refuse_totals(table: &Table) -> Result<()> {
    let mut totals_by_row = BTreeMap::<usize, Vec<(&String, f64)>>::new();
    for column in &table.columns {
        let Values::Numbers(numbers) = &column.values else { continue };
        for row in total_rows(numbers) {
            totals_by_row.entry(row).or_default().push((&column.name, numbers[row]));
        }
    }
    let has_number = |column: &Column, row: usize| matches!(&column.values, Values::Numbers(numbers) if !numbers[row].is_nan());
    let is_total = |(row, totals): &(usize, Vec<(&String, f64)>)| {
        let hundredths = |total: f64| if total.fract() == 0.0 { total } else { 100.0 * total };
        let sizes: BTreeSet<u64> = totals.iter().map(|&(_, total)| hundredths(total).abs() as u64).collect();
        let is_telling = sizes.iter().map(|&size| size.max(1) as f64).product::<f64>() >= LEAST_PRODUCT;
        totals.len() > 1
            && (is_telling || [0, table.rows() - 1].contains(row))
            && 3 * totals.len() >= table.columns.iter().filter(|column| has_number(column, *row)).count()
    };
    let Some((above, totals)) = totals_by_row.into_iter().find(is_total) else {
        return Ok(());
    };
    let (row, names) = (above + 1, Vec::from_iter(totals.into_iter().map(|(name, _)| name)));
    let others = match above {
        0 => text!("the rows below it", "其下各行"),
        _ => text!("the {above} rows above it", "其上 {above} 行"),
    };
    Err(data_error!(
        "row {row} holds the sums of {others}, in {names}; delete it, and any other totals or subtotals",
        "第 {row} 行是{others}在 {names} 上的合计；请删除该行以及其他合计、小计行",
        others = others,
        names = listing(&names)
    ))
}

/// The top row if it sums the others, and the first that sums those above it.
fn total_rows(numbers: &[f64]) -> impl Iterator<Item = usize> {
    let greatest = extent(numbers).map_or(0.0, |(least, most)| most.max(-least));
    let mut run = Run::default();
    let is_on_top = numbers.first().is_some_and(|top| top.abs() == greatest) && {
        let mut rest = Run::default();
        numbers[1..].iter().filter(|number| number.abs() > 0.0).for_each(|&number| rest.add(number));
        rest.sums_to(numbers[0])
    };
    let mut below = None;
    for (row, &number) in numbers.iter().enumerate().filter(|(_, number)| number.abs() > 0.0) {
        below = run.sums_to(number).then_some(row);
        run.add(number);
        if below.is_some() || LEAST_MULTIPLE * run.largest > greatest {
            break;
        }
    }
    is_on_top.then_some(0).into_iter().chain(below)
}

/// Some numbers that are neither 0 nor missing.
#[derive(Default)]
struct Run {
    sum: f64,
    largest: f64,
    count: usize,
}

impl Run {
    fn add(&mut self, number: f64) {
        *self =
            Self { sum: self.sum + number, largest: self.largest.max(number.abs()), count: self.count + 1 };
    }

    fn sums_to(&self, total: f64) -> bool {
        let is_large = self.count >= FEWEST_ROWS && total.abs() >= LEAST_MULTIPLE * self.largest;
        // A total that was saved with the digits that its cell showed is off by their rounding.
        is_large && (total - self.sum).abs() <= 2e-4 * total.abs()
    }
}
