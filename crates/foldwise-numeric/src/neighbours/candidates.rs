//! The points that one query has met within its shrinking radius.

use fearless_simd::{f32x16, i32x16, prelude::*};

use crate::points::LANES;

/// The points that could be among the nearest few, given how far a distance can be off.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    count: usize,
    /// The radius that covers every error is the `count`th least distance times the first, plus the second.
    widening: (f32, f32),
    /// A zero, and then the `count` least distances so far, ascending; empty if that is too many to keep in order.
    smallest: Vec<f32>,
    pub(super) radius: f32,
    met: Vec<(f32, u32)>,
    /// Without `smallest`, the radius is narrowed when this many points have been met.
    due: usize,
    /// How many leaves a walk has measured.
    pub(super) leaves: usize,
}

impl Candidates {
    /// Starts a search for `count` points. One measured at `d` may be passed by any within `d × widening.0 + widening.1`.
    pub fn reset(&mut self, count: usize, widening: (f32, f32)) {
        self.smallest.clear();
        if count < LANES {
            self.smallest.resize(count + 1, f32::MAX);
            self.smallest[0] = 0.0;
        }
        (self.count, self.due) = (count, count);
        self.met.clear();
        (self.widening, self.radius, self.leaves) = (widening, f32::MAX, 0);
    }

    /// Each candidate's distance and number.
    pub fn points(&mut self) -> &[(f32, u32)] {
        if self.smallest.is_empty() && self.met.len() >= self.count {
            self.select();
        }
        self.drop_the_far();
        &self.met
    }

    /// Unlike `retain`, this takes no branch on a distance.
    fn drop_the_far(&mut self) {
        let (met, mut kept) = (&mut self.met[..], 0);
        for place in 0..met.len() {
            met[kept] = met[place];
            kept += usize::from(met[place].0 <= self.radius);
        }
        self.met.truncate(kept);
    }

    /// Takes in the `distances` to the points of `leaf`, whose numbers are in `order`.
    #[inline(always)]
    pub(super) fn meet<S: Simd>(&mut self, simd: S, order: &[u32], leaf: usize, distances: f32x16<S>) {
        let mut within = distances.simd_le(self.radius).to_bitmask();
        if within == 0 {
            return;
        }
        if within.count_ones() as usize > self.count + 1 {
            self.narrow(nth_least(simd, distances, self.count).max(0.0));
            within = distances.simd_le(self.radius).to_bitmask();
        }
        self.take(&order[leaf * LANES..], &distances.to_array(), within);
    }

    #[inline(always)]
    fn take(&mut self, points: &[u32], distances: &[f32; LANES], mut lanes: u64) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            self.met.push((distances[lane], points[lane]));
            insert(&mut self.smallest, distances[lane]);
            lanes &= lanes - 1;
        }
        match self.smallest.last() {
            Some(&last) => self.narrow(last),
            None if self.met.len() >= self.due => self.select(),
            None => {}
        }
    }

    fn select(&mut self) {
        let (_, &mut (last, _), _) =
            self.met.select_nth_unstable_by(self.count - 1, |a, b| a.0.total_cmp(&b.0));
        self.narrow(last.max(0.0));
        self.drop_the_far();
        self.due = self.met.len() * 3 / 2;
    }

    #[inline(always)]
    fn narrow(&mut self, distance: f32) {
        self.radius = self.radius.min(distance * self.widening.0 + self.widening.1);
    }
}

/// The `n`th least of `distances`, counting from 1.
#[inline(always)]
fn nth_least<S: Simd>(simd: S, distances: f32x16<S>, n: usize) -> f32 {
    let mut minus_lower = i32x16::splat(simd, 0);
    for other in distances.to_array() {
        minus_lower += distances.simd_gt(other).to_vector();
    }
    minus_lower.simd_gt(-(n as i32)).select(distances, f32x16::splat(simd, f32::MIN)).reduce_max()
}

/// Puts `distance` among the ascending `smallest` after the first, and drops the largest, without a branch.
#[inline(always)]
fn insert(smallest: &mut [f32], distance: f32) {
    for place in (1..smallest.len()).rev() {
        let (before, own) = (smallest[place - 1], smallest[place]);
        let pushed = if before > distance { before } else { distance };
        smallest[place] = if own < pushed { own } else { pushed };
    }
}
