//! The one measure behind the screens: how alike chosen pairs of rows are, against random pairs.

use std::borrow::Cow;

use crate::hash::{below, mix};
use crate::task::evenly_spaced;
use crate::{Feature, Row, Target, Task};

pub(super) type Pair = (Row, Row);

/// A feature or the target.
pub(super) struct Variable<'a> {
    pub values: Cow<'a, [f64]>,
    pub categorical: bool,
}

impl<'a> Variable<'a> {
    pub fn target(task: &'a Task) -> Self {
        let values = match &task.target {
            Target::Classes(classes) => classes.labels.iter().map(|&label| f64::from(label)).collect(),
            Target::Numbers(numbers) => Cow::from(numbers),
            Target::Labels(_) => vec![0.0; task.rows()].into(),
        };
        Self { values, categorical: task.classes().is_some() }
    }

    pub fn feature(feature: &'a Feature) -> Self {
        Self { values: Cow::from(&feature.values[..]), categorical: feature.levels.is_some() }
    }

    pub fn at(&self, row: Row) -> f64 {
        self.values[row as usize]
    }

    /// How far apart two rows are; NaN when a number is missing.
    pub fn gap(&self, pair: Pair) -> f64 {
        gap(&self.values, self.categorical, pair)
    }

    /// The mean gap of `pairs`; NaN when there is none.
    pub fn mean_gap(&self, pairs: &[Pair]) -> f64 {
        let (values, categorical) = (&self.values[..], self.categorical);
        let gaps = pairs.iter().map(|&pair| gap(values, categorical, pair)).filter(|gap| !gap.is_nan());
        crate::statistics::mean(gaps).unwrap_or(f64::NAN)
    }

    /// The mean gap of random pairs of `rows`.
    pub fn chance_gap(&self, rows: &[Row]) -> f64 {
        self.mean_gap(&neighbours(rows, |_| ()))
    }
}

#[inline]
fn gap(values: &[f64], categorical: bool, (first, second): Pair) -> f64 {
    let (first, second) = (values[first as usize], values[second as usize]);
    if categorical { f64::from(first.to_bits() != second.to_bits()) } else { (first - second).abs() }
}

/// Each of `rows` with the next in the order of `key`. Ties are shuffled, since files are often sorted by class.
pub(super) fn neighbours<K: Ord>(rows: &[Row], key: impl Fn(Row) -> K) -> Vec<Pair> {
    let ascend = rows.is_sorted_by(|&earlier, &later| key(earlier) < key(later));
    if ascend { in_order_of(rows, key) } else { in_order_of(&shuffled(rows), key) }
}

/// `rows` in an order that has nothing to do with the file's.
pub(super) fn shuffled(rows: &[Row]) -> Vec<Row> {
    let mut order = rows.to_vec();
    (1..order.len()).for_each(|place| order.swap(place, below(mix(0, place as u64), place + 1)));
    order
}

/// As [`neighbours`], for rows that are [`shuffled`] already.
pub(super) fn in_order_of<K: Ord>(rows: &[Row], key: impl Fn(Row) -> K) -> Vec<Pair> {
    keyed_in_order(rows, key).windows(2).map(|pair| (pair[0].1, pair[1].1)).collect()
}

/// The same pairs, parted into those with one key and those with two.
pub(super) fn inside_and_across<K: Ord>(rows: &[Row], key: impl Fn(Row) -> K) -> [Vec<Pair>; 2] {
    let mut sides = [Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len())];
    for pair in keyed_in_order(rows, key).windows(2) {
        sides[usize::from(pair[0].0 != pair[1].0)].push((pair[0].1, pair[1].1));
    }
    sides
}

fn keyed_in_order<K: Ord>(rows: &[Row], key: impl Fn(Row) -> K) -> Vec<(K, Row)> {
    let mut order: Vec<(K, Row)> = rows.iter().map(|&row| (key(row), row)).collect();
    order.sort_by(|a, b| a.0.cmp(&b.0));
    order
}

/// At most `most` of `rows` rows, one from each equal stretch, so that no period in the file is met in step.
pub(super) fn some_rows(rows: usize, most: usize) -> Vec<Row> {
    let stretch = (rows / most).max(1) as u64;
    evenly_spaced(rows, most).map(|start| (start as u64 + mix(1, start as u64) % stretch) as Row).collect()
}
