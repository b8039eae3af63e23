//! What preprocessing needs to know of one column on some rows, and of those rows less a few.

use std::cmp::Reverse;

use foldwise_core::table::number::ROUNDER;
use foldwise_core::{Feature, Row};

use super::encoder::{MISSING, MOST_LEVELS, Term};
use super::{Preprocessing, Summary};
use crate::{Impute, Scale};

pub enum ColumnTotals {
    Numbers {
        summary: Summary,
        /// The cells in order; empty unless a median or a range is needed.
        sorted: Vec<f64>,
    },
    /// The count of each level, and last that of missing cells.
    Levels(Vec<u32>),
}

impl ColumnTotals {
    pub fn new(feature: &Feature, rows: &[Row], preprocessing: Preprocessing) -> Self {
        if feature.levels.is_some() {
            return Self::Levels(count_levels(feature, rows));
        }
        let ordered = preprocessing.scale == Scale::MinMax || preprocessing.impute == Impute::Median;
        let sorted = if ordered { sorted_cells(feature, rows) } else { Vec::new() };
        Self::Numbers { summary: Summary::of(&feature.values, rows), sorted }
    }

    pub fn most_terms(&self) -> usize {
        match self {
            Self::Numbers { .. } => 1,
            Self::Levels(counts) => counts.len().min(MOST_LEVELS),
        }
    }

    /// Appends the column's terms for the `count` rows that remain without `removed`.
    ///
    /// Returns false, and appends nothing, when the subtraction cancels.
    #[inline]
    pub fn push_terms(&self, input: Input, removed: &[Row], terms: &mut Vec<Term>) -> bool {
        match self {
            Self::Levels(counts) => {
                let mut left = count_levels(input.feature, removed);
                left.iter_mut().zip(counts).for_each(|(count, all)| *count = all - *count);
                terms.extend(level_terms(input, &left));
            }
            Self::Numbers { summary, sorted } => {
                let Some(summary) = summary.without(Summary::of(&input.feature.values, removed)) else {
                    return false;
                };
                let gone = if sorted.is_empty() { Vec::new() } else { sorted_cells(input.feature, removed) };
                let nth = |place| nth_remaining(sorted, &gone, place);
                if summary.count > 0.0 {
                    terms.push(number_term(input, summary, nth));
                }
            }
        }
        true
    }
}

/// One feature as the input of some terms.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub feature: &'a Feature,
    pub position: usize,
    /// The number of training rows.
    pub count: f64,
    pub preprocessing: Preprocessing,
}

/// How many of `rows` hold each level of `feature`, and last how many lack it.
pub fn count_levels(feature: &Feature, rows: &[Row]) -> Vec<u32> {
    let levels = feature.levels.as_ref().map_or(0, |levels| levels.len());
    let (mut counts, cells) = (vec![0; levels + 1], &feature.values[..]);
    rows.iter().for_each(|&row| counts[level_of(cells[row as usize], levels)] += 1);
    counts
}

/// The level in `cell`, or the number of `levels` if it is missing or beyond them.
#[inline]
fn level_of(cell: f64, levels: usize) -> usize {
    let last = f64::from(levels as u32);
    ((if cell < last { cell } else { last }) + ROUNDER).to_bits() as u32 as usize
}

fn sorted_cells(feature: &Feature, rows: &[Row]) -> Vec<f64> {
    let mut cells: Vec<f64> =
        rows.iter().map(|&row| feature.values[row as usize]).filter(|cell| !cell.is_nan()).collect();
    cells.sort_unstable_by(f64::total_cmp);
    cells
}

/// The item at `place` in `sorted` once the items of `gone`, also sorted, are taken out.
fn nth_remaining(sorted: &[f64], gone: &[f64], mut place: usize) -> f64 {
    for &cell in gone {
        place += usize::from(cell <= sorted[place]);
    }
    sorted[place]
}

/// Levels get indicators in this order.
fn standing(level: usize, count: u32) -> (Reverse<u32>, usize) {
    (Reverse(count), level)
}

/// The [`standing`] of the first level that is present and gets no indicator.
fn first_dropped(counts: &[u32]) -> Option<(Reverse<u32>, usize)> {
    let present =
        || (0..counts.len()).filter(|&level| counts[level] > 0).map(|level| standing(level, counts[level]));
    (counts.len() > MOST_LEVELS && present().count() > MOST_LEVELS)
        .then(|| *present().collect::<Vec<_>>().select_nth_unstable(MOST_LEVELS).1)
}

/// For each of `rows`, whether its level loses its indicator to another when that row is left out.
pub fn unseating(features: &[Feature], rows: &[Row]) -> Vec<bool> {
    let mut unseats = vec![false; rows.len()];
    for feature in features.iter().filter(|feature| feature.levels.is_some()) {
        let counts = count_levels(feature, rows);
        let Some(dropped) = first_dropped(&counts) else { continue };
        for (unseats, &row) in unseats.iter_mut().zip(rows) {
            let level = level_of(feature.values[row as usize], counts.len() - 1);
            *unseats |=
                standing(level, counts[level]) < dropped && standing(level, counts[level] - 1) > dropped;
        }
    }
    unseats
}

fn level_terms(input: Input, counts: &[u32]) -> impl Iterator<Item = Term> {
    let dropped = first_dropped(counts);
    let is_kept = move |&level: &usize| {
        counts[level] > 0 && dropped.is_none_or(|dropped| standing(level, counts[level]) < dropped)
    };
    (0..counts.len()).filter(is_kept).map(move |level| {
        let share = f64::from(counts[level]) / input.count;
        Term {
            feature: input.position,
            level: Some(if level + 1 == counts.len() { MISSING } else { level as u32 }),
            fill: 0.0,
            centre: 0.0,
            factor: 1.0,
            mean: share,
            variance: share * (1.0 - share),
        }
    })
}

#[inline]
fn number_term(input: Input, present: Summary, nth: impl Fn(usize) -> f64) -> Term {
    let last = present.count as usize - 1;
    let fill = match input.preprocessing.impute {
        Impute::Median => f64::midpoint(nth(last / 2), nth(last.div_ceil(2))),
        Impute::Mean | Impute::Drop => snapped_mean(present),
    };
    let filled = present.filled(input.count, fill);
    let (centre, width) = match input.preprocessing.scale {
        Scale::Standard => (filled.mean, filled.variance().sqrt()),
        Scale::MinMax => (nth(0), nth(last) - nth(0)),
        Scale::None => (0.0, 1.0),
    };
    let factor = if width > 0.0 { 1.0 / width } else { 1.0 };
    Term {
        feature: input.position,
        level: None,
        fill,
        centre,
        factor,
        mean: filled.mean,
        variance: filled.variance(),
    }
}

/// The mean on a grid far finer than the spread, so that a filled cell ties with the same cells
/// whether the mean was summed or found by subtraction.
fn snapped_mean(summary: Summary) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    // Doubles of this size are one step of the grid apart. A far larger mean is on the grid already.
    let shift = f64::from_bits(summary.variance().sqrt().to_bits() & EXPONENT)
        * (1.5 * ROUNDER / (1_u64 << 38) as f64);
    (summary.mean + shift) - shift
}
