//! The exact search for a node's best cuts: draw features, screen them, and score what is left.

use foldwise_core::hash::mix;

use super::bins::{Bins, add_up_to};
use super::criterion::Criterion;
use super::cut::Cut;
use super::draws::Draws;
use super::items::{Items, Labelled};
use super::panels::Panels;
use super::ranks::{Gathered, MISSING, Rank, Ranked};
use super::screen::{Screen, Stretch};
use super::shortlist::Shortlist;

/// What stays the same for all the nodes of a tree.
#[derive(Clone, Copy)]
pub struct Limits {
    pub min_leaf: i64,
    pub max_depth: u32,
    /// How many features a node draws. It draws more while none of them can be cut.
    pub draws: usize,
}

impl Limits {
    /// Whether a node of this `weight` may be cut.
    #[inline]
    pub fn allow_a_cut(&self, path: Path, weight: i64) -> bool {
        path.depth < self.max_depth && weight >= 2 * self.min_leaf
    }
}

/// Where a node stands in its tree.
#[derive(Clone, Copy)]
pub struct Path {
    /// A hash of the tree and of the turns from its root, which fixes the node's features.
    pub hash: u64,
    pub depth: u32,
}

impl Path {
    pub fn child(self, left: bool) -> Self {
        Self { hash: mix(self.hash, u64::from(left)), depth: self.depth + 1 }
    }
}

pub struct Search<'a, C> {
    pub ranked: &'a [Ranked],
    panels: &'a Panels,
    /// The label of each position.
    pub labels: &'a [i64],
    class_ends: &'a [i32],
    labelled: Labelled,
    pub limits: Limits,
    pub criterion: C,
    /// The sums of the node that was last entered.
    pub total: Vec<i64>,
    pub shortlist: Shortlist,
    pub gathered: Gathered,
    pub draws: Draws,
    screen: Screen,
    stretches: Vec<Stretch>,
    bins: Bins,
    /// The sums of a feature's missing cells, or nothing if the node has none.
    missing: Vec<i64>,
    left: Vec<i64>,
}

impl<'a, C: Criterion> Search<'a, C> {
    pub fn new(
        ranked: &'a [Ranked],
        panels: &'a Panels,
        labels: &'a [i64],
        class_ends: &'a [i32],
        limits: Limits,
        criterion: C,
    ) -> Self {
        Self {
            ranked,
            panels,
            labels,
            class_ends,
            labelled: Labelled::default(),
            limits,
            criterion,
            total: Vec::new(),
            shortlist: Shortlist::default(),
            gathered: Gathered::default(),
            draws: Draws::new(ranked.len(), limits.draws),
            screen: Screen::default(),
            stretches: Vec::new(),
            bins: Bins::default(),
            missing: Vec::new(),
            left: Vec::new(),
        }
    }

    /// A second search, for other nodes while this one's shortlist is still in use.
    pub fn twin(&self) -> Self {
        Self::new(self.ranked, self.panels, self.labels, self.class_ends, self.limits, self.criterion.clone())
    }

    /// Sums the node, and returns whether it may be cut.
    pub fn enter(&mut self, items: &Items, path: Path) -> bool {
        self.labelled.load(items, self.labels, self.class_ends);
        self.criterion.enter(&self.labelled, items.weights(), &mut self.total)
            && self.limits.allow_a_cut(path, self.criterion.weight(&self.total))
    }

    /// Lists the entered node's cuts that could be best with a row of weight up to `removable` taken
    /// out, and returns the place of the best with none taken out.
    pub fn run(&mut self, items: &Items, path: Path, removable: u32) -> Option<usize> {
        self.list(items, path, removable, usize::MAX);
        self.shortlist.best()
    }

    /// Makes the list for [`run`](Self::run). Gives up, and returns false, once it has more than `most` cuts.
    pub fn list(&mut self, items: &Items, path: Path, removable: u32, most: usize) -> bool {
        self.shortlist.reset(&self.criterion, &self.total, self.limits.min_leaf, removable);
        self.gathered.forget();
        self.stretches.clear();
        let (weight, Shortlist { anchor_leaf, slack, .. }) =
            (self.criterion.weight(&self.total), &self.shortlist);
        self.screen.load(items, &self.labelled, weight, *anchor_leaf, slack / self.criterion.screen_scale());
        let is_screened = self
            .criterion
            .class_weights()
            .is_none_or(|weights| self.screen.weigh_classes(items, &self.labelled, weights));
        if is_screened {
            if self.criterion.is_entropy() {
                self.screen.use_entropy();
            }
            self.screen.survey(self.panels, self.ranked.len(), items);
        }
        for draw in 0..self.ranked.len() {
            let feature = self.draws.feature(path, draw);
            let ranked = &self.ranked[feature as usize];
            match is_screened {
                true if self.screen.rules_out(feature) => {}
                true if !ranked.categorical => {
                    self.screen.sweep(
                        feature,
                        draw as u32,
                        self.gathered.ranks(items, feature, ranked),
                        items,
                    );
                }
                _ => self.score_all(items, feature, draw as u32),
            }
            if self.shortlist.exceeds(most) {
                return false;
            }
            if draw + 1 >= self.limits.draws {
                self.screen.drain(&mut self.stretches);
                while let Some(stretch) = self.stretches.pop() {
                    self.score_stretch(items, stretch);
                    if self.shortlist.exceeds(most) {
                        return false;
                    }
                }
                if !self.shortlist.cuts.is_empty() {
                    break;
                }
            }
        }
        if removable > 0 {
            self.shortlist.prune();
        }
        true
    }

    /// Whether the listed cut at `place` has more weight on its left.
    pub fn left_is_heavier(&self, place: usize) -> bool {
        let left = self.shortlist.left(&self.shortlist.cuts[place], self.criterion.width());
        2 * self.criterion.weight(left) > self.criterion.weight(&self.total)
    }

    fn score_stretch(&mut self, items: &Items, Stretch { feature, draw, first, last }: Stretch) {
        let ranks = self.gathered.ranks(items, feature, &self.ranked[feature as usize]);
        let sums = self.bins.start(first, self.criterion.width());
        add_up_to(&self.criterion, items, &self.labelled, ranks, first, sums);
        let is_binned = self.bins.extend_to(&self.criterion, items, self.labels, ranks, last);
        self.score_thresholds(items, feature, draw, is_binned);
    }

    fn score_all(&mut self, items: &Items, feature: u32, draw: u32) {
        let (ranked, width) = (&self.ranked[feature as usize], self.criterion.width());
        let (ranks, span) = (self.gathered.ranks(items, feature, ranked), ranked.values.len());
        let is_binned = if span <= items.len() {
            self.bins.count_all(&self.criterion, items, &self.labelled, ranks, span);
            true
        } else {
            self.bins.start(MISSING - 1, width);
            self.bins.extend_to(&self.criterion, items, self.labels, ranks, span as i32 - 1)
        };
        if !ranked.categorical {
            return self.score_thresholds(items, feature, draw, is_binned);
        }
        let sums = &mut self.bins.sums;
        (width..sums.len()).rev().for_each(|slot| sums[slot] -= sums[slot - width]);
        if !is_binned {
            self.bins.count_sorted(&self.criterion, items, self.labels);
        }
        let Bins { highs, sums, .. } = &self.bins;
        let cut = |bin: usize| Cut { feature, low: highs[bin], high: highs[bin] };
        self.shortlist.offer(&self.criterion, &self.total, sums, draw, cut);
    }

    /// Scores the cuts after the bins and, unless all `is_binned`, those after the sorted items.
    #[inline]
    fn score_thresholds(&mut self, items: &Items, feature: u32, draw: u32, is_binned: bool) {
        let ranked = &self.ranked[feature as usize];
        self.missing.clear();
        if ranked.has_missing {
            self.missing.resize(self.criterion.width(), 0);
            let ranks = self.gathered.ranks(items, feature, ranked);
            add_up_to(&self.criterion, items, &self.labelled, ranks, MISSING, &mut self.missing);
            if self.criterion.weight(&self.missing) == 0 {
                self.missing.clear();
            }
        }
        if !is_binned {
            self.walk_thresholds(items, feature, draw);
        }
        self.offer_thresholds(feature, draw);
    }

    /// Offers the cut after each rank of the sorted items, with the missing cells on the left and then on the right.
    fn walk_thresholds(&mut self, items: &Items, feature: u32, draw: u32) {
        let Self { criterion, total, shortlist, missing, bins, labels, left, .. } = self;
        for low in MISSING..=MISSING + Rank::from(!missing.is_empty()) {
            left.clone_from(&bins.sums);
            if low > MISSING && bins.highs[0] >= MISSING {
                left.iter_mut().zip(&*missing).for_each(|(sum, missing)| *sum -= missing);
            }
            bins.walk((criterion, total), (items, labels), low, left, |high, left, gain| {
                shortlist.consider(gain, left, draw, || Cut { feature, low, high });
            });
        }
    }

    /// Offers the cut after each bin, with the missing cells on the left and then on the right.
    fn offer_thresholds(&mut self, feature: u32, draw: u32) {
        let Self { criterion, total, shortlist, missing, bins: Bins { highs, sums, .. }, .. } = self;
        shortlist.offer(criterion, total, sums, draw, |bin| Cut { feature, low: MISSING, high: highs[bin] });
        if !missing.is_empty() {
            let skipped = highs.partition_point(|&high| high <= MISSING);
            let sums = &mut sums[skipped * criterion.width()..];
            sums.iter_mut().zip(missing.iter().cycle()).for_each(|(sum, missing)| *sum -= missing);
            shortlist.offer(criterion, total, sums, draw, |bin| Cut {
                feature,
                low: MISSING + 1,
                high: highs[skipped + bin],
            });
        }
    }
}
