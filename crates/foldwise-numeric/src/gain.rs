//! The gain of eight cuts at once, and a bound on the gain of any cut between each and an earlier one.
//!
//! The Gini gain is `Σ (l − share × L)² × N / (L × R)` over channels with `l` on the left. A side's entropy, summed
//! over its rows, is `−Σ l ln(l / L)`.

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::cuts::Node;
use crate::exp::ln;

/// For each channel, its sums on the left of eight cuts.
#[derive(Clone, Copy)]
pub(crate) struct Lefts<'a> {
    /// Each channel's run of sums in turn.
    pub sums: &'a [i32],
    pub stride: usize,
    /// Where the eight start in a run.
    pub slot: usize,
    /// The slot of a sum that goes right after all.
    pub moved: Option<usize>,
}

impl Lefts<'_> {
    #[inline(always)]
    fn of<S: Simd>(self, simd: S, channel: usize) -> i32x8<S> {
        let first = channel * self.stride;
        let moved = self.moved.map_or(0, |slot| self.sums[first + slot]);
        i32x8::from_slice(simd, &self.sums[first + self.slot..][..8]) - moved
    }

    #[inline(always)]
    fn mass<S: Simd>(self, simd: S, node: &Node<'_>) -> i32x8<S> {
        let mut mass = i32x8::splat(simd, 0);
        for channel in 0..node.channels.len() {
            mass += self.of(simd, channel);
        }
        mass
    }

    /// The gain of each cut, and the same with −∞ for those that are not firm.
    #[inline(always)]
    pub fn gains<S: Simd, const ENTROPY: bool>(self, simd: S, node: &Node<'_>) -> (f32x8<S>, f32x8<S>) {
        let mass = self.mass(simd, node);
        let gains =
            if ENTROPY { self.entropy_gains(simd, node, self) } else { self.gini_gains(simd, node, mass) };
        let lighter = mass.min(-mass + node.total);
        (gains, lighter.simd_ge(node.firm_side).select(gains, f32x8::splat(simd, f32::NEG_INFINITY)))
    }

    #[inline(always)]
    fn gini_gains<S: Simd>(self, simd: S, node: &Node<'_>, mass: i32x8<S>) -> f32x8<S> {
        let mut squares = f32x8::splat(simd, 0.0);
        for (place, channel) in node.channels.iter().enumerate() {
            let excess = mass
                .to_float::<f32x8<S>>()
                .mul_add(-channel.share, self.of(simd, place).to_float::<f32x8<S>>());
            squares = excess.mul_add(excess, squares);
        }
        scaled(node, squares, mass)
    }

    /// The node's entropy, less that on the left of the `earlier` cuts and that on the right of these.
    #[inline(always)]
    fn entropy_gains<S: Simd>(self, simd: S, node: &Node<'_>, earlier: Self) -> f32x8<S> {
        let (per_left, per_right) =
            (reciprocal(earlier.mass(simd, node)), reciprocal(-self.mass(simd, node) + node.total));
        let mut gains = f32x8::splat(simd, node.entropy.unwrap_or(0.0));
        for (place, channel) in node.channels.iter().enumerate() {
            let left: f32x8<S> = earlier.of(simd, place).to_float();
            let right: f32x8<S> = (-self.of(simd, place) + channel.amount).to_float();
            gains += left.mul_add(ln(left * per_left), right * ln(right * per_right));
        }
        gains
    }

    /// A bound on the gain of any cut between these, which have `gains`, and those that are `back` slots earlier.
    #[inline(always)]
    pub fn bounds<S: Simd, const ENTROPY: bool>(
        self,
        simd: S,
        node: &Node<'_>,
        gains: f32x8<S>,
        back: usize,
    ) -> f32x8<S> {
        let earlier = Self { slot: self.slot - back, ..self };
        if ENTROPY {
            // No row lowers the entropy of the side that it joins.
            return self.entropy_gains(simd, node, earlier);
        }
        if let [first, _] = node.channels {
            // The gain is convex in the sums, so it is highest where one channel's rows all come before the other's.
            let mut bounds = gains;
            for (own, other) in [(self, earlier), (earlier, self)] {
                let (own, mass) = (own.of(simd, 0), own.of(simd, 0) + other.of(simd, 1));
                let excess = mass.to_float::<f32x8<S>>().mul_add(-first.share, own.to_float::<f32x8<S>>());
                // In a regression, a side here can be far lighter than a row, which would magnify rounding.
                let excess = excess.abs() + 2e-7 * node.total as f32;
                bounds = bounds.max(scaled(node, excess * (excess + excess), mass));
            }
            return bounds;
        }
        // Between two cuts, a channel's excess peaks where its own rows come first, or last.
        let (mass, before) = (self.mass(simd, node), earlier.mass(simd, node));
        let (start, left, mut peaks): (f32x8<S>, f32x8<S>, _) =
            (before.to_float(), mass.to_float(), f32x8::splat(simd, 0.0));
        for (place, channel) in node.channels.iter().enumerate() {
            let (from, to): (f32x8<S>, f32x8<S>) =
                (earlier.of(simd, place).to_float(), self.of(simd, place).to_float());
            let first = (start + (to - from)).mul_add(-channel.share, to);
            let last = (left - (to - from)).mul_add(-channel.share, from);
            let peak = first.abs().max(last.abs());
            peaks = peak.mul_add(peak, peaks);
        }
        let by_peaks = peaks * node.total as f32 / sides(node, before).min(sides(node, mass)).max(1e-6);
        // Near the ends that is loose, but no cut gains more than twice what crosses it.
        by_peaks.min((mass - before).to_float::<f32x8<S>>().mul_add(2.0, gains))
    }
}

/// One over `mass`, or 1 for none.
#[inline(always)]
fn reciprocal<S: Simd>(mass: i32x8<S>) -> f32x8<S> {
    f32x8::splat(mass.simd, 1.0) / mass.max(1).to_float::<f32x8<S>>()
}

/// L × R, given the `mass` on the left.
#[inline(always)]
fn sides<S: Simd>(node: &Node<'_>, mass: i32x8<S>) -> f32x8<S> {
    mass.to_float::<f32x8<S>>() * (-mass + node.total).to_float::<f32x8<S>>()
}

/// The gain, given the sum of `squares` of the excesses; 0 where a side is empty.
#[inline(always)]
fn scaled<S: Simd>(node: &Node<'_>, squares: f32x8<S>, mass: i32x8<S>) -> f32x8<S> {
    let sides = sides(node, mass);
    let is_cut = mass.min(-mass + node.total).simd_gt(0);
    is_cut.select(squares * node.total as f32 / sides, f32x8::splat(mass.simd, 0.0))
}
