//! The cuts of one node that are the best, or could become so when a row is taken out.

use super::criterion::{Criterion, Gain};
use super::cut::Cut;

#[derive(Clone, Copy)]
pub struct Listed {
    pub cut: Cut,
    pub gain: f64,
    /// When its feature was drawn.
    draw: u32,
    /// Where its left sums start.
    sums: u32,
}

impl Listed {
    /// Whether this cut with `gain` beats `other` with `other_gain`. A tie goes to the feature that
    /// was drawn first, and then to the lower cut.
    #[inline]
    pub fn beats(&self, gain: f64, other: &Self, other_gain: f64) -> bool {
        let order = |listed: &Self| (listed.draw, listed.cut.low, listed.cut.high);
        gain > other_gain || (gain == other_gain && order(self) < order(other))
    }
}

/// A place on the shortlist, and that cut's gain without some rows.
pub type Won = Option<(usize, f64)>;

/// Makes the cut at `place` the winner if, with `gain`, it beats the winner so far.
#[inline]
pub fn challenge(won: &mut Won, cuts: &[Listed], place: usize, gain: f64) {
    if won
        .map_or(gain > f64::NEG_INFINITY, |(best, best_gain)| cuts[place].beats(gain, &cuts[best], best_gain))
    {
        *won = Some((place, gain));
    }
}

#[derive(Clone, Default)]
pub struct Shortlist {
    pub cuts: Vec<Listed>,
    sums: Vec<i64>,
    /// The best gain of a cut that stays legal whichever row is taken out.
    pub anchor: f64,
    /// How far below the anchor a cut can be and still win.
    pub slack: f64,
    /// A margin for rounding, included in the slack.
    pub rounding: f64,
    pub min_leaf: i64,
    /// The weight that both sides of the anchor must have.
    pub anchor_leaf: i64,
}

impl Shortlist {
    /// Empties the list, for a node from which a row of weight up to `removable` may be taken.
    pub fn reset(&mut self, criterion: &impl Criterion, total: &[i64], min_leaf: i64, removable: u32) {
        self.cuts.clear();
        self.sums.clear();
        self.anchor = f64::NEG_INFINITY;
        self.rounding = 1e-11 * criterion.influence(None) * criterion.weight(total) as f64;
        self.slack = criterion.influence(None) * f64::from(removable) + self.rounding;
        (self.min_leaf, self.anchor_leaf) = (min_leaf, min_leaf + i64::from(removable));
    }

    /// The least gain that still earns a place.
    #[inline]
    fn floor(&self) -> f64 {
        self.anchor - self.slack
    }

    /// Scores the cuts whose left sums are `lefts`, and keeps the good ones.
    #[inline]
    pub fn offer<C: Criterion>(
        &mut self,
        criterion: &C,
        total: &[i64],
        lefts: &[i64],
        draw: u32,
        cut: impl Fn(usize) -> Cut,
    ) {
        let width = criterion.width();
        for (place, left) in lefts.chunks_exact(width).enumerate() {
            self.consider(criterion.gain(left, &total[..width]), left, draw, || cut(place));
        }
    }

    /// Keeps the cut with these `left` sums if its gain is good.
    #[inline(always)]
    pub fn consider(&mut self, gain: Gain, left: &[i64], draw: u32, cut: impl FnOnce() -> Cut) {
        let Gain { value: gain, lighter, .. } = gain;
        if gain >= self.floor() && lighter >= self.min_leaf {
            self.cuts.push(Listed { cut: cut(), gain, draw, sums: self.sums.len() as u32 });
            self.sums.extend_from_slice(left);
            if lighter >= self.anchor_leaf && gain > self.anchor {
                self.anchor = gain;
            }
        }
    }

    /// Drops the cuts that the floor has risen above.
    pub fn prune(&mut self) {
        let floor = self.floor();
        self.cuts.retain(|listed| listed.gain >= floor);
    }

    /// Whether more than `most` cuts are above the floor.
    #[inline]
    pub fn exceeds(&mut self, most: usize) -> bool {
        self.cuts.len() > most && {
            self.prune();
            self.cuts.len() > most
        }
    }

    /// Puts the cuts in order of gain, and returns the place of the best.
    pub fn sort(&mut self) -> Option<usize> {
        self.cuts.sort_unstable_by(|a, b| b.gain.total_cmp(&a.gain));
        self.best_of(self.cuts.partition_point(|listed| listed.gain >= self.cuts[0].gain))
    }

    /// The least gain that could win without rows that add at most `influence` to an impurity.
    #[inline]
    pub fn floor_for(&self, influence: f64) -> f64 {
        self.anchor - (influence + self.rounding)
    }

    /// About how many numbers it holds.
    pub fn size(&self) -> usize {
        4 * self.cuts.len() + self.sums.len()
    }

    /// The place of the best cut.
    pub fn best(&self) -> Option<usize> {
        self.best_of(self.cuts.len())
    }

    fn best_of(&self, first: usize) -> Option<usize> {
        let cuts = &self.cuts[..first];
        (0..cuts.len()).reduce(|best, next| {
            if cuts[next].beats(cuts[next].gain, &cuts[best], cuts[best].gain) { next } else { best }
        })
    }

    #[inline]
    pub fn left(&self, listed: &Listed, width: usize) -> &[i64] {
        &self.sums[listed.sums as usize..][..width]
    }
}
