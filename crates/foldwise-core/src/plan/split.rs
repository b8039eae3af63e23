//! One split, as lists of rows or as a side for each row.

use std::iter::repeat_n;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Row;

/// The rows of one split. Each list ascends; only `train` may hold a row more than once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// The rows that a model is fitted on.
    pub train: Vec<Row>,
    /// The rows that tune a model, in a three-way hold-out.
    pub validation: Vec<Row>,
    /// The rows that score a model.
    pub test: Vec<Row>,
}

/// The number of rows on each side of a split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    /// Training rows, each copy counted.
    pub train: usize,
    /// Validation rows.
    pub validation: usize,
    /// Test rows.
    pub test: usize,
}

/// Where one split puts a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Side {
    Train,
    Test,
    Validation,
    Unused,
}

/// One split as stretches of a sequence of rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Window {
    pub train: Range<usize>,
    pub validation: Range<usize>,
    pub test: Range<usize>,
}

impl Split {
    pub(crate) fn sides(&self, rows: usize) -> Vec<Side> {
        Side::of_rows(rows, &self.train, &self.validation, &self.test)
    }

    pub(crate) fn from_sides(sides: &[Side]) -> Self {
        let [train, validation, test] =
            [Side::Train, Side::Validation, Side::Test].map(|side| rows_with(sides, side));
        Self { train, validation, test }
    }

    /// Trains on each row as often as it was drawn, and tests on the rows never drawn.
    pub(crate) fn from_counts(counts: &[u32]) -> Self {
        let train = (0..).zip(counts).flat_map(|(row, &count)| repeat_n(row, count as usize)).collect();
        Self { train, validation: Vec::new(), test: rows_with(counts, 0) }
    }

    pub(crate) fn against_the_rest(test: Vec<Row>, rows: usize) -> Self {
        let mut train = vec![0; rows - test.len()];
        Self::write_the_rest(&test, &mut train);
        Self { train, validation: Vec::new(), test }
    }

    /// Fills `places` with the first rows that are not among the ascending `test`.
    pub(crate) fn write_the_rest<Index: From<Row>>(test: &[Row], places: &mut [Index]) {
        // Writing a whole block, and overwriting what went too far, spares a branch on each short run.
        const BLOCK: usize = 24;
        let count_from = |first: usize, run: &mut [Index]| {
            run.iter_mut().enumerate().for_each(|(step, place)| *place = ((first + step) as Row).into());
        };
        let (mut start, past_the_end) = (0, (places.len() + test.len()) as Row);
        for (skipped, &held_out) in test.iter().chain([&past_the_end]).enumerate() {
            let end = held_out as usize - skipped;
            match places[start..].first_chunk_mut::<BLOCK>() {
                Some(block) if end - start <= BLOCK => count_from(start + skipped, block),
                _ => count_from(start + skipped, &mut places[start..end]),
            }
            start = end;
        }
    }
}

impl Side {
    /// The sides in the order of their claim on a scarce class.
    pub const ALL: [Self; 4] = [Self::Train, Self::Test, Self::Validation, Self::Unused];

    /// The side of each of `rows` rows, from lists in any order.
    pub fn of_rows(rows: usize, train: &[Row], validation: &[Row], test: &[Row]) -> Vec<Self> {
        let mut sides = vec![Self::Unused; rows];
        for (side, list) in Self::ALL.into_iter().zip([train, test, validation]) {
            list.iter().for_each(|&row| sides[row as usize] = side);
        }
        sides
    }
}

impl Window {
    /// The side of each row, when `order` lists the rows that the stretches count.
    pub fn sides(&self, order: &[Row]) -> Vec<Side> {
        let rows = |stretch: &Range<usize>| &order[stretch.clone()];
        Side::of_rows(order.len(), rows(&self.train), rows(&self.validation), rows(&self.test))
    }
}

pub(crate) fn rows_with<T: PartialEq>(column: &[T], wanted: T) -> Vec<Row> {
    rows_where(column, |value| *value == wanted)
}

pub(crate) fn rows_where<T>(column: &[T], is_wanted: impl Fn(&T) -> bool) -> Vec<Row> {
    let count = column.iter().filter(|value| is_wanted(value)).count();
    // Each row is written, and overwritten unless it is wanted, which spares a branch that cannot be predicted.
    let (mut rows, mut kept) = (vec![0; count + 1], 0);
    for (row, value) in (0..).zip(column).take(if count > 0 { column.len() } else { 0 }) {
        rows[kept] = row;
        kept += usize::from(is_wanted(value));
    }
    rows.truncate(count);
    rows
}
