//! Screening all the cuts of one feature in a tree's node, in single precision and without sorting.
//!
//! A sweep bounds the fall in Gini impurity or entropy for each threshold, and leaves exact sums to the caller.

use fearless_simd::{f32x8, f32x16, i16x16, i32x4, i32x8, i32x16, prelude::*};

use crate::gain::Lefts;

/// Up to this many rows, every row's rank is a threshold, and each is compared with all.
const FEW_ROWS: usize = 64;
const ROWS_PER_BUCKET: usize = 3;
const MOST_BUCKETS: usize = 1024;

/// Each channel's sums start with this many spare slots. Rows of the lowest rank take turns among
/// them, since in sparse data adding them all to one slot would make each wait for the last.
const SPARE: usize = 7;

/// A run of rows whose amounts count towards one class.
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// The place of its first rank.
    pub first_row: usize,
    /// The place of its first amount.
    pub first_amount: usize,
    /// The number of its rows.
    pub rows: usize,
    /// The sum of its amounts.
    pub amount: i32,
    /// Its share of the node's total.
    pub share: f32,
}

/// The labels of a node's rows.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    /// The channels.
    pub channels: &'a [Channel],
    /// What each row adds to its channel.
    pub amounts: &'a [i32],
    /// The sum of all amounts.
    pub total: i32,
    /// A cut is firm when each side has at least this much.
    pub firm_side: i32,
    /// Its entropy summed over its amounts, if cuts are scored by that.
    pub entropy: Option<f32>,
}

/// What a sweep found.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    /// How many of the thresholds are in use.
    pub len: usize,
    /// Each threshold sends left the ranks up to it. They ascend, unless they are the rows' own.
    pub thresholds: Vec<i32>,
    /// The highest gain at each threshold or, if `has_buckets`, anywhere since the one before.
    pub bounds: Vec<f32>,
    /// Whether ranks lie between the thresholds.
    pub has_buckets: bool,
    /// The highest of the bounds.
    pub highest: f32,
    /// The best gain of a firm cut, or −∞.
    pub firm: f32,
}

/// Memory that sweeps reuse.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    lefts: Vec<i32>,
    slots: Vec<u32>,
}

#[inline(always)]
fn at_least<T: Clone + Default>(vector: &mut Vec<T>, len: usize) -> &mut [T] {
    if vector.len() < len {
        vector.resize(len, T::default());
    }
    &mut vector[..len]
}

/// `len` rounded up to the length that a list of ranks is padded to, with copies of one of them.
pub fn padded_ranks(len: usize) -> usize {
    len.next_multiple_of(16)
}

vectorised! {
    /// Sweeps the first `rows` of the padded `ranks`. Rows of rank 0 may go to either side.
    /// Returns false if all ranks are equal.
    pub fn sweep<S>(simd, ranks: &[i32], rows: usize, node: &Node<'_>, sweep: &mut Sweep, scratch: &mut Scratch) -> bool {
        let (mut lowest, mut highest) = (i32x16::splat(simd, i32::MAX), i32x16::splat(simd, 0));
        for chunk in ranks.chunks_exact(16) {
            lowest = lowest.min(i32x16::from_slice(simd, chunk));
            highest = highest.max(i32x16::from_slice(simd, chunk));
        }
        let (lowest, span) = (lowest.reduce_min(), (highest.reduce_max() - lowest.reduce_min()) as usize);
        if span == 0 {
            return false;
        }
        let by_row = rows <= FEW_ROWS && span > ranks.len();
        let buckets = (rows / ROWS_PER_BUCKET.max(node.channels.len())).clamp(32, MOST_BUCKETS);
        let shift = if rows <= FEW_ROWS || span <= buckets { 0 } else { (span / buckets).ilog2() + 1 };
        sweep.has_buckets = shift > 0;
        sweep.len = if by_row { rows } else if shift > 0 { span.div_ceil(1 << shift) + 1 } else { span };
        let thresholds = at_least(&mut sweep.thresholds, padded_ranks(sweep.len));
        if by_row {
            thresholds.copy_from_slice(ranks);
        } else {
            thresholds.iter_mut().zip(0..).for_each(|(threshold, step)| *threshold = lowest + (step << shift));
        }
        // With their number known, the loops over two channels unroll.
        match *node.channels {
            [first, second] => bound(simd, ranks, rows, (lowest, span, shift), &Node { channels: &[first, second], ..*node }, sweep, scratch),
            _ => bound(simd, ranks, rows, (lowest, span, shift), node, sweep, scratch),
        }
        true
    }
}

/// Fills in the bounds of a sweep whose thresholds are set, `1 << shift` apart over a `span` from `lowest`.
#[inline(always)]
fn bound<S: Simd>(
    simd: S,
    ranks: &[i32],
    rows: usize,
    (lowest, span, shift): (i32, usize, u32),
    node: &Node<'_>,
    sweep: &mut Sweep,
    scratch: &mut Scratch,
) {
    let thresholds = &sweep.thresholds[..padded_ranks(sweep.len)];
    let lefts = at_least(&mut scratch.lefts, (thresholds.len() + SPARE + 1) * node.channels.len());
    if rows <= FEW_ROWS || span <= 16 {
        match node.total.max(lowest + (span + thresholds.len()) as i32) <= i16::MAX.into() {
            true => compare_all::<S, true>(simd, ranks, thresholds, node, lefts),
            false => compare_all::<S, false>(simd, ranks, thresholds, node, lefts),
        }
    } else {
        count_buckets(simd, ranks, lowest, shift, node, at_least(&mut scratch.slots, ranks.len()), lefts);
    }
    let missing = (lowest == 0).then(|| thresholds.iter().position(|&threshold| threshold == 0)).flatten();
    at_least(&mut sweep.bounds, thresholds.len()).fill(0.0);
    (sweep.highest, sweep.firm) = (0.0, f32::NEG_INFINITY);
    match node.entropy {
        Some(_) => score_by_entropy(node, lefts, missing, sweep),
        None => score_both_ways::<S, false>(simd, node, lefts, missing, sweep),
    }
}

vectorised! {
    fn score_by_entropy<S>(simd, node: &Node<'_>, lefts: &[i32], missing: Option<usize>, sweep: &mut Sweep) {
        score_both_ways::<S, true>(simd, node, lefts, missing, sweep);
    }
}

#[inline(always)]
fn score_both_ways<S: Simd, const ENTROPY: bool>(
    simd: S,
    node: &Node<'_>,
    lefts: &[i32],
    missing: Option<usize>,
    sweep: &mut Sweep,
) {
    score::<S, ENTROPY>(simd, node, lefts, None, sweep);
    if missing.is_some() {
        score::<S, ENTROPY>(simd, node, lefts, missing, sweep);
    }
}

/// Writes each channel's sum up to each threshold, by comparing every row with every threshold.
///
/// If all those numbers are `SMALL` enough for 16 bits, a vector holds twice as many.
#[inline(always)]
fn compare_all<S: Simd, const SMALL: bool>(
    simd: S,
    ranks: &[i32],
    thresholds: &[i32],
    node: &Node<'_>,
    lefts: &mut [i32],
) {
    let stride = thresholds.len() + SPARE + 1;
    for (chunk, thresholds) in thresholds.chunks_exact(16).enumerate() {
        let wide = i32x16::from_slice(simd, thresholds);
        let small: i16x16<S> = wide.split().0.narrow(wide.split().1);
        for (place, channel) in node.channels.iter().enumerate() {
            let amounts = &node.amounts[channel.first_amount..][..channel.rows];
            let (mut sums, mut small_sums) = (i32x16::splat(simd, 0), i16x16::splat(simd, 0));
            for (&rank, &amount) in ranks[channel.first_row..].iter().zip(amounts) {
                if SMALL {
                    small_sums +=
                        !i16x16::splat(simd, rank as i16).simd_gt(small).to_vector() & amount as i16;
                } else {
                    sums += !i32x16::splat(simd, rank).simd_gt(wide).to_vector() & amount;
                }
            }
            let sums = if SMALL { small_sums.widen().0.combine(small_sums.widen().1) } else { sums };
            sums.store_slice(&mut lefts[place * stride + SPARE + 16 * chunk..][..16]);
        }
    }
}

/// The same by counting rows into buckets of `1 << shift` ranks, after one for the lowest alone.
#[inline(always)]
fn count_buckets<S: Simd>(
    simd: S,
    ranks: &[i32],
    lowest: i32,
    shift: u32,
    node: &Node<'_>,
    slots: &mut [u32],
    lefts: &mut [i32],
) {
    let turns = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    for (ranks, slots) in ranks.chunks_exact(8).zip(slots.chunks_exact_mut(8)) {
        let buckets = (i32x8::from_slice(simd, ranks) + ((1 << shift) - 1 - lowest)) >> shift;
        buckets.simd_eq(0).select(turns, buckets + SPARE as i32).cast_unsigned().store_slice(slots);
    }
    lefts.fill(0);
    let stride = lefts.len() / node.channels.len();
    for (channel, lefts) in node.channels.iter().zip(lefts.chunks_exact_mut(stride)) {
        for (&slot, amount) in
            slots[channel.first_row..].iter().zip(&node.amounts[channel.first_amount..][..channel.rows])
        {
            lefts[slot as usize] += amount;
        }
        let mut carried = i32x4::splat(simd, 0);
        for lefts in lefts.as_chunks_mut().0 {
            let mut sums = i32x4::load_array_ref(simd, lefts);
            sums += sums.shift_elements_right::<1>(0);
            sums += sums.shift_elements_right::<2>(0);
            (sums + carried).store_array(lefts);
            carried += sums.to_array()[3];
        }
        lefts[SPARE - 1] = lefts[SPARE];
    }
}

/// Raises the sweep's bounds to the gains of its cuts, with the rows up to threshold `moved` sent right.
#[inline(always)]
fn score<S: Simd, const ENTROPY: bool>(
    simd: S,
    node: &Node<'_>,
    lefts: &[i32],
    moved: Option<usize>,
    sweep: &mut Sweep,
) {
    let (stride, moved) = (padded_ranks(sweep.len) + SPARE + 1, moved.map(|moved| SPARE + moved));
    let (mut highest, mut firm) = (f32x8::splat(simd, sweep.highest), f32x8::splat(simd, sweep.firm));
    for (chunk, bounds) in sweep.bounds[..sweep.len.next_multiple_of(8)].chunks_exact_mut(8).enumerate() {
        let lefts = Lefts { sums: lefts, stride, slot: SPARE + 8 * chunk, moved };
        let (gains, firm_gains) = lefts.gains::<S, ENTROPY>(simd, node);
        let bound = if sweep.has_buckets { lefts.bounds::<S, ENTROPY>(simd, node, gains, 1) } else { gains };
        firm = firm.max(firm_gains);
        highest = highest.max(bound);
        bound.max(f32x8::from_slice(simd, bounds)).store_slice(bounds);
    }
    (sweep.highest, sweep.firm) = (highest.reduce_max(), firm.reduce_max());
}

vectorised! {
    /// Writes the places, ascending, of the sweep's bounds that reach `floor`, and returns their number.
    pub fn places_reaching<S>(simd, sweep: &Sweep, floor: f32, places: &mut Vec<u32>) -> usize {
        let (places, mut kept) = (at_least(places, sweep.len + 16), 0);
        for (chunk, bounds) in sweep.bounds[..padded_ranks(sweep.len)].chunks_exact(16).enumerate() {
            let mut reaching = f32x16::from_slice(simd, bounds).simd_ge(floor).to_bitmask();
            while reaching != 0 {
                places[kept] = 16 * chunk as u32 + reaching.trailing_zeros();
                kept += usize::from((places[kept] as usize) < sweep.len);
                reaching &= reaching - 1;
            }
        }
        kept
    }
}
