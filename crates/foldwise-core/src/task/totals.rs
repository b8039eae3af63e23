//! Rows of totals among the data, found by their arithmetic.

use std::collections::{BTreeMap, BTreeSet};

use crate::table::number::Extent;
use crate::table::{Column, Table, Values, listing};
use crate::{Error, Result, Text, data_error, text};

/// In fewer rows, or with a sum under this many times the largest of them, counts can add up by chance.
const FEWEST_ROWS: usize = 5;
const LEAST_MULTIPLE: f64 = 2.5;

/// Small counts near the top of a table often add up by chance. With data below it, a row's different totals must
/// multiply to this much.
const LEAST_PRODUCT: f64 = 1000.0;

/// Labels that a total of some rows, or of all, may have.
const LABELS: [&str; 13] = [
    "total", "subtotal", "all", "world", "national", "合计", "总计", "小计", "汇总", "全国", "全省", "全市",
    "全部",
];

/// Under such a label, a total may be off by this share, as a nation's figure is from the sum of its provinces'.
const ROUGHLY: f64 = 0.1;

/// A total that was saved with the digits that its cell showed is off by this share.
const ROUNDING: f64 = 2e-4;

/// Fails if some row holds totals of others.
pub fn refuse_totals(table: &Table) -> Result<()> {
    refuse_totals_within(table, &table.extents())
}

/// The same, given the table's [`Table::extents`].
pub(super) fn refuse_totals_within(table: &Table, extents: &[Extent]) -> Result<()> {
    refuse_exact_totals(table, extents)?;
    table.columns.iter().try_for_each(|column| refuse_labelled_totals(table, column))
}

/// Whether sums in this many columns show that `row` is a total. Among thousands, a few add up by chance.
fn are_enough(columns: usize, table: &Table, row: usize) -> bool {
    let has_number =
        |column: &&Column| matches!(&column.values, Values::Numbers(numbers) if !numbers[row].is_nan());
    columns > 1 && 3 * columns >= table.columns.iter().filter(has_number).count()
}

/// Fails if a few rows that `labels` calls totals hold about as much as all the others.
fn refuse_labelled_totals(table: &Table, labels: &Column) -> Result<()> {
    let Values::Text { codes, levels } = &labels.values else { return Ok(()) };
    // Among a few categories, such as local, regional and national, the label may be one more of them.
    let slack = if levels.len() < FEWEST_ROWS { ROUNDING } else { ROUGHLY };
    let is_label = |(level, _): &(&String, u32)| LABELS.iter().any(|label| level.eq_ignore_ascii_case(label));
    let found: Vec<(&String, u32)> = levels.iter().zip(0..).filter(is_label).collect();
    for &(label, code) in &found {
        let adds_up = |column: &&Column| {
            let Values::Numbers(numbers) = &column.values else { return false };
            let sum = |counts: &dyn Fn(u32) -> bool| -> f64 {
                numbers
                    .iter()
                    .zip(codes)
                    .filter(|(number, own)| !number.is_nan() && counts(**own))
                    .map(|(number, _)| number)
                    .sum()
            };
            let (total, others) =
                (sum(&|own| own == code), sum(&|own| found.iter().all(|(_, code)| own != *code)));
            (total - others).abs() < slack * total.abs()
        };
        let rows: Vec<usize> = (0..codes.len()).filter(|&row| codes[row] == code).collect();
        let names: Vec<&String> = table.columns.iter().filter(adds_up).map(|column| &column.name).collect();
        if 3 * rows.len() <= codes.len()
            && rows.first().is_some_and(|&row| are_enough(names.len(), table, row))
        {
            let others = text!("other rows under the label \"{label}\"", "其他行（标为“{label}”）");
            return Err(total_error(rows[0], others, &names));
        }
    }
    Ok(())
}

/// Fails if a row holds the sum of all the rows above it, or the first that of all below it.
fn refuse_exact_totals(table: &Table, extents: &[Extent]) -> Result<()> {
    let mut totals_by_row = BTreeMap::<usize, Vec<(&String, f64)>>::new();
    for (column, extent) in table.columns.iter().zip(extents) {
        let (Values::Numbers(numbers), Some((least, most))) = (&column.values, extent) else { continue };
        for row in total_rows(numbers, most.max(-least)) {
            totals_by_row.entry(row).or_default().push((&column.name, numbers[row]));
        }
    }
    let is_total = |(row, totals): &(usize, Vec<(&String, f64)>)| {
        let hundredths = |total: f64| if total.fract() == 0.0 { total } else { 100.0 * total };
        let sizes: BTreeSet<u64> = totals.iter().map(|&(_, total)| hundredths(total).abs() as u64).collect();
        let is_telling = sizes.iter().map(|&size| size.max(1) as f64).product::<f64>() >= LEAST_PRODUCT;
        (is_telling || [0, table.rows() - 1].contains(row)) && are_enough(totals.len(), table, *row)
    };
    let Some((above, totals)) = totals_by_row.into_iter().find(is_total) else {
        return Ok(());
    };
    let names = Vec::from_iter(totals.into_iter().map(|(name, _)| name));
    let others = match above {
        0 => text!("the rows below it", "其下各行"),
        _ => text!("the {above} rows above it", "其上 {above} 行"),
    };
    Err(total_error(above, others, &names))
}

fn total_error(place: usize, others: Text, names: &[&String]) -> Error {
    let row = place + 1;
    data_error!(
        "row {row} holds the sums of {others}, in {names}; delete it, and any other totals or subtotals",
        "第 {row} 行是{others}在 {names} 上的合计；请删除该行以及其他合计、小计行",
        others = others,
        names = listing(names)
    )
}

/// The top row if it sums the others, and the first that sums those above it.
fn total_rows(numbers: &[f64], greatest: f64) -> impl Iterator<Item = usize> {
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
        is_large && (total - self.sum).abs() <= ROUNDING * total.abs()
    }
}
