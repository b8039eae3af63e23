//! One draw of scikit-learn's `ShuffleSplit` and `StratifiedShuffleSplit`, for any number of sides.

use super::Twister;
use crate::Row;
use crate::plan::Buckets;

/// Cuts a permutation of the rows into consecutive parts of `sizes`.
pub(crate) fn plain<const SIDES: usize>(
    rows: usize,
    sizes: [usize; SIDES],
    twister: &mut Twister,
) -> [Vec<Row>; SIDES] {
    let mut permutation = twister.permutation(rows).into_iter();
    sizes.map(|size| permutation.by_ref().take(size).collect())
}

/// How many rows of each class each side gets. Every side is served from what the earlier ones left.
pub(crate) fn allocate<const SIDES: usize>(
    class_counts: &[usize],
    sizes: [usize; SIDES],
    twister: &mut Twister,
) -> [Vec<usize>; SIDES] {
    let mut left = class_counts.to_vec();
    sizes.map(|size| {
        let taken = largest_remainders(&left, size, twister);
        left.iter_mut().zip(&taken).for_each(|(left, taken)| *left -= taken);
        taken
    })
}

/// Shuffles each class, and deals it to the sides by `allocation`. scikit-learn then shuffles each side.
pub(crate) fn stratified<const SIDES: usize>(
    classes: &Buckets,
    allocation: &[Vec<usize>; SIDES],
    twister: &mut Twister,
) -> [Vec<Row>; SIDES] {
    let mut sides = allocation.each_ref().map(|counts| Vec::with_capacity(counts.iter().sum()));
    for (class, rows) in classes.iter().enumerate() {
        let mut rows = rows.to_vec();
        twister.shuffle(&mut rows);
        let mut rows = rows.into_iter();
        for (side, counts) in sides.iter_mut().zip(allocation) {
            side.extend(rows.by_ref().take(counts[class]));
        }
    }
    sides
}

/// Shares `draws` in proportion to `counts`; classes with exactly equal remainders draw lots.
fn largest_remainders(counts: &[usize], draws: usize, twister: &mut Twister) -> Vec<usize> {
    let total = counts.iter().sum::<usize>().max(1) as f64;
    let quotas: Vec<f64> = counts.iter().map(|&count| count as f64 / total * draws as f64).collect();
    let mut taken: Vec<usize> = quotas.iter().map(|&quota| quota as usize).collect();
    let mut missing = draws.saturating_sub(taken.iter().sum());
    let mut classes: Vec<usize> = (0..counts.len()).collect();
    classes.sort_by(|&a, &b| quotas[b].fract().total_cmp(&quotas[a].fract()));
    for tied in classes.chunk_by_mut(|&a, &b| quotas[a].fract() == quotas[b].fract()) {
        if missing == 0 {
            break;
        }
        twister.shuffle(tied);
        tied.iter().take(missing).for_each(|&class| taken[class] += 1);
        missing = missing.saturating_sub(tied.len());
    }
    taken
}
