//! Dividing the rows of a tree's node by their ranks in one feature.

use std::ops::Range;

use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};

const LANES: [i32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Which lanes of the eight places from `first` on are among `rows`.
#[inline(always)]
fn among<S: Simd>(simd: S, first: usize, rows: &Range<usize>) -> mask32x8<S> {
    let lanes = i32x8::load_array(simd, LANES);
    lanes.simd_gt(rows.start as i32 - first as i32 - 1) & lanes.simd_lt(rows.end as i32 - first as i32)
}

vectorised! {
    /// The sum of the `amounts` at `rows` whose rank is at most `threshold`. Both lists are padded to a multiple of 8.
    pub fn sum_up_to<S>(simd, ranks: &[i32], amounts: &[i32], rows: Range<usize>, threshold: i32) -> i32 {
        let (chunks, zero) = (rows.start / 8..rows.end.div_ceil(8), i32x8::splat(simd, 0));
        let (ranks, amounts) = (&ranks.as_chunks().0[chunks.clone()], &amounts.as_chunks().0[chunks.clone()]);
        let mut sums = zero;
        for ((ranks, amounts), chunk) in ranks.iter().zip(amounts).zip(chunks.clone()) {
            let mut counted = !i32x8::load_array_ref(simd, ranks).simd_gt(threshold);
            if chunk == chunks.start || chunk + 1 == chunks.end {
                counted &= among(simd, 8 * chunk, &rows);
            }
            sums += counted.to_vector() & i32x8::load_array_ref(simd, amounts);
        }
        sums.reduce_sum()
    }
}

vectorised! {
    /// How many of the ascending `positions` at `rows` are below `end`, and the sum of their `amounts`. Both lists
    /// go on for 8 places more.
    pub fn count_below<S>(simd, positions: &[i32], amounts: &[i32], rows: Range<usize>, end: i32) -> (usize, i32) {
        let (mut first, mut sums) = (rows.start, i32x8::splat(simd, 0));
        while first + 8 < rows.end && positions[first + 8] < end {
            sums += i32x8::from_slice(simd, &amounts[first..first + 8]);
            first += 8;
        }
        let counted = i32x8::from_slice(simd, &positions[first..first + 8]).simd_lt(end) & among(simd, first, &rows);
        sums += counted.to_vector() & i32x8::from_slice(simd, &amounts[first..first + 8]);
        (first - rows.start + counted.to_bitmask().count_ones() as usize, sums.reduce_sum())
    }
}

/// How some ranks lie around a cut that sends `low..=high` left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edges {
    /// The highest rank up to `high`, or 0.
    pub below: i32,
    /// The lowest rank above it, or `i32::MAX`.
    pub above: i32,
    /// Whether some rank is 0.
    pub has_zero: bool,
    /// How many go left.
    pub left: usize,
}

vectorised! {
    /// The edges of a cut among the first `rows` of `ranks`, which are padded to a multiple of 8 with copies of the
    /// first. Ranks that equal `absent` cannot be `below` or `above`.
    pub fn edges<S>(simd, ranks: &[i32], rows: usize, low: i32, high: i32, absent: Option<i32>) -> Edges {
        let (ranks, highs) = (&ranks[..rows.next_multiple_of(8)], i32x8::splat(simd, high));
        // As unsigned numbers, gaps in the wrong direction are the widest.
        let (mut down, mut up) = (u32x8::splat(simd, high as u32), u32x8::splat(simd, (i32::MAX - high - 1) as u32));
        let (mut lowest, mut rights) = (i32x8::splat(simd, i32::MAX), i32x8::splat(simd, 0));
        for ranks in ranks.chunks_exact(8) {
            let ranks = i32x8::from_slice(simd, ranks);
            lowest = lowest.min(ranks);
            rights -= (ranks.simd_lt(low) | ranks.simd_gt(high)).to_vector();
            let gaps = match absent {
                Some(absent) => ranks.simd_eq(absent).select(highs, highs - ranks),
                None => highs - ranks,
            };
            (down, up) = (down.min(gaps.cast_unsigned()), up.min(!gaps.cast_unsigned()));
        }
        let padding = ranks.first().filter(|first| !(low..=high).contains(first)).map_or(0, |_| ranks.len() - rows);
        Edges {
            below: high - down.reduce_min() as i32,
            above: high + 1 + up.reduce_min() as i32,
            has_zero: lowest.reduce_min() == 0,
            left: rows + padding - rights.reduce_sum() as usize,
        }
    }
}

vectorised! {
    /// Copies to `sides` those of `values` whose rank is within `low..=high`, and then the others.
    /// All lengths are padded: the inputs to a multiple of 8, and each side by 16 beyond its share.
    pub fn divide<S>(simd, ranks: &[i32], low: i32, high: i32, values: [&[i32]; 2], sides: [[&mut [i32]; 2]; 2]) {
        let ([[left_first, left_second], [right_first, right_second]], mut lefts) = (sides, 0);
        let inputs = ranks.chunks_exact(8).zip(values[0].chunks_exact(8)).zip(values[1].chunks_exact(8));
        for (chunk, ((ranks, first), second)) in inputs.enumerate() {
            let (ranks, rights) = (i32x8::from_slice(simd, ranks), 8 * chunk - lefts);
            let (first, second) = (i32x8::from_slice(simd, first), i32x8::from_slice(simd, second));
            let goes_right = ranks.simd_lt(low) | ranks.simd_gt(high);
            first.compress(!goes_right).store_slice(&mut left_first[lefts..lefts + 8]);
            second.compress(!goes_right).store_slice(&mut left_second[lefts..lefts + 8]);
            first.compress(goes_right).store_slice(&mut right_first[rights..rights + 8]);
            second.compress(goes_right).store_slice(&mut right_second[rights..rights + 8]);
            lefts += 8 - goes_right.to_bitmask().count_ones() as usize;
        }
    }
}

vectorised! {
    /// Writes the places of the `ranks`, padded to a multiple of 8, that are within `low..=high`, and
    /// returns their number. `places` must be as long as `ranks`.
    pub fn places_within<S>(simd, ranks: &[i32], low: i32, high: i32, places: &mut [i32]) -> usize {
        let (mut next, mut kept) = (i32x8::load_array(simd, LANES), 0);
        for ranks in ranks.chunks_exact(8) {
            let ranks = i32x8::from_slice(simd, ranks);
            let within = !(ranks.simd_lt(low) | ranks.simd_gt(high));
            next.compress(within).store_slice(&mut places[kept..kept + 8]);
            kept += within.to_bitmask().count_ones() as usize;
            next += 8;
        }
        kept
    }
}
