//! The way through a tree to the leaves within a query's reach.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::Space;
use super::box_tree::children;
use super::candidates::Candidates;
use crate::points::{LANES, Lanes};

/// The first leaves are taken nearest first. By then the radius hardly shrinks, and choosing costs more than it saves.
const CHOSEN_LEAVES: usize = 3;

/// Enough levels of boxes for any number of rows.
const LEVELS: usize = 7;

/// The children of one node that are yet to be entered.
#[derive(Clone, Copy)]
struct Frame<S: Simd> {
    first_child: usize,
    waiting: u64,
    distances: f32x16<S>,
}

impl<S: Simd> Frame<S> {
    /// Takes out a waiting child within `radius`: the nearest, if it `chooses`.
    #[inline(always)]
    fn next(&mut self, simd: S, radius: f32, chooses: bool) -> Option<usize> {
        self.waiting &= self.distances.simd_le(radius).to_bitmask();
        let mut eligible = self.waiting;
        if eligible == 0 {
            return None;
        }
        if chooses {
            let waiting = mask32x16::from_bitmask(simd, eligible);
            let nearest = waiting.select(self.distances, f32x16::splat(simd, f32::MAX)).reduce_min();
            eligible &= self.distances.simd_eq(nearest).to_bitmask();
        }
        self.waiting &= !(1 << eligible.trailing_zeros());
        Some(self.first_child + eligible.trailing_zeros() as usize)
    }
}

vectorised! {
    pub(super) fn walk<S>(simd, space: &Space<'_>, queries: &[f32], found: &mut [Candidates]) {
        let mut frames = [Frame { first_child: 0, waiting: 0, distances: f32x16::splat(simd, 0.0) }; LEVELS];
        for (place, found) in found.iter_mut().enumerate() {
            let query = &queries[place * space.stretches.len()..];
            match space.squared {
                true => Ruler::<true> { space, query }.walk(simd, &mut frames, found),
                false => Ruler::<false> { space, query }.walk(simd, &mut frames, found),
            }
        }
    }
}

/// Measures from one query. Distances beyond the radius may fall short, but stay beyond it.
struct Ruler<'a, const SQUARED: bool> {
    space: &'a Space<'a>,
    query: &'a [f32],
}

impl<const SQUARED: bool> Ruler<'_, SQUARED> {
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, frames: &mut [Frame<S>; LEVELS], found: &mut Candidates) {
        let (levels, zero) = (&self.space.tree.levels, f32x16::splat(simd, 0.0));
        let Some(top) = levels.len().checked_sub(1) else { return self.enter_leaf(simd, 0, found) };
        let (mut level, mut block) = (top, 0);
        loop {
            let (lows, highs) = &levels[level];
            let mut frame = Frame {
                first_child: block * LANES,
                waiting: (1 << children(lows, block)) - 1,
                distances: self.sum::<S, true>(
                    simd,
                    (lows.block(block), highs.block(block)),
                    zero,
                    found.radius,
                ),
            };
            if level == 0 {
                while let Some(leaf) = frame.next(simd, found.radius, found.leaves < CHOSEN_LEAVES) {
                    self.enter_leaf(simd, leaf, found);
                }
            }
            frames[level] = frame;
            block = loop {
                match frames[level].next(simd, found.radius, true) {
                    Some(child) => break child,
                    None if level == top => return,
                    None => level += 1,
                }
            };
            level -= 1;
        }
    }

    #[inline(always)]
    fn enter_leaf<S: Simd>(&self, simd: S, leaf: usize, found: &mut Candidates) {
        let (Space { tree, counted, .. }, points) = (self.space, self.space.tree.points.block(leaf));
        let distances =
            self.sum::<S, false>(simd, (points, points), counted.0[leaf].load(simd), found.radius);
        found.leaves += 1;
        found.meet(simd, &tree.order, leaf, distances);
    }

    /// Adds to `sum` the distances to sixteen boxes, or to the points `lows` when they are not `BOXES`.
    #[inline(always)]
    fn sum<S: Simd, const BOXES: bool>(
        &self,
        simd: S,
        (lows, highs): (&[Lanes], &[Lanes]),
        mut sum: f32x16<S>,
        radius: f32,
    ) -> f32x16<S> {
        /// After this many axes, it is worth a look whether all are beyond the radius already.
        const STRIDE: usize = 24;
        let size = lows.len();
        let (highs, stretches, query) = (&highs[..size], &self.space.stretches[..size], &self.query[..size]);
        // Two sums take turns, so that neither waits for its last addition.
        let (mut other, mut start) = (f32x16::splat(simd, 0.0), 0);
        loop {
            for axis in start..size.min(start + STRIDE) {
                let mut gap = lows[axis].load(simd).mul_sub(stretches[axis], query[axis]);
                if BOXES {
                    gap = gap.max(0.0).min(highs[axis].load(simd).mul_sub(stretches[axis], query[axis]));
                }
                (sum, other) = (other, if SQUARED { gap.mul_add(gap, sum) } else { sum + gap.abs() });
            }
            start += STRIDE;
            if start >= size || (sum + other).simd_gt(radius).all_true() {
                return sum + other;
            }
        }
    }
}
