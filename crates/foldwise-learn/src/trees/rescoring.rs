//! A node's shortlist, kept so that it can be scored again without some of the node's rows.

use std::ops::Range;

use super::criterion::Criterion;
use super::cut::Cut;
use super::items::{Item, Items};
use super::ranks::{Rank, Ranked};
use super::search::{Path, Search};
use super::shortlist::{Listed, Shortlist, Won, challenge};

/// About the most numbers in one list.
const MOST_NUMBERS: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Choice {
    pub cut: Cut,
    pub gain: f64,
    pub left_is_heavier: bool,
}

/// What becomes of a node without some of its rows.
#[derive(Clone, Copy)]
pub enum Fate {
    Cut(Choice),
    Leaf,
    /// Only a search of the rows that are left can tell.
    Apart,
}

pub struct Searched<C> {
    /// The most weight that may be absent.
    pub removable: u32,
    criterion: C,
    total: Vec<i64>,
    shortlist: Shortlist,
    /// With no row absent; none for a leaf.
    best: Option<Choice>,
    /// The places of the cuts that differ only in their upper end, which rises, and their highest gain.
    runs: Vec<(Range<usize>, f64)>,
    /// The total without the absent rows; the sums of those on a cut's left; and its left sums without them.
    rest: Vec<i64>,
    gone: Vec<i64>,
    left: Vec<i64>,
    /// The absent rows in order of one feature.
    sorted: Vec<(Rank, Item)>,
}

impl<C: Criterion> Searched<C> {
    /// `None` where so many cuts could win that scoring them would cost about as much as a search.
    pub fn new(search: &mut Search<C>, items: &Items, path: Path, removable: u32) -> Option<Self> {
        let may_cut = search.enter(items, path);
        let cells = items.len() * search.limits.draws;
        let most = (5 * cells / 2).min(MOST_NUMBERS) / (search.criterion.width() + 2);
        if may_cut && !search.list(items, path, removable, if removable > 0 { most } else { usize::MAX }) {
            return None;
        }
        let best = may_cut.then(|| search.shortlist.best()).flatten();
        let best = best.map(|place| {
            let listed = search.shortlist.cuts[place];
            Choice { cut: listed.cut, gain: listed.gain, left_is_heavier: search.left_is_heavier(place) }
        });
        let shortlist = best.map_or_else(Shortlist::default, |_| search.shortlist.clone());
        let follows = |Listed { cut: a, .. }: &Listed, Listed { cut: b, .. }: &Listed| {
            (a.feature, a.low) == (b.feature, b.low) && a.high < b.high
        };
        let mut end = 0;
        let runs = shortlist.cuts.chunk_by(follows).map(|run| {
            end += run.len();
            (end - run.len()..end, run.iter().map(|listed| listed.gain).fold(f64::MIN, f64::max))
        });
        Some(Self {
            runs: runs.collect(),
            sorted: Vec::new(),
            gone: search.total.clone(),
            removable: best.map_or(u32::MAX, |_| removable),
            criterion: search.criterion.clone(),
            total: search.total.clone(),
            shortlist,
            best,
            rest: search.total.clone(),
            left: search.total.clone(),
        })
    }

    /// About how many numbers it holds.
    pub fn size(&self) -> usize {
        self.shortlist.size()
    }

    /// The node's sums without the `absent` items.
    pub fn without(&mut self, absent: &[Item]) -> (&C, &[i64]) {
        self.rest.copy_from_slice(&self.total);
        absent
            .iter()
            .for_each(|item| self.criterion.add(&mut self.rest, -i64::from(item.weight), item.label));
        (&self.criterion, &self.rest)
    }

    /// The node's fate without the `absent` items.
    pub fn choose(&mut self, ranked: &[Ranked], absent: &[Item]) -> Fate {
        if absent.is_empty() || self.best.is_none() {
            return self.best.map_or(Fate::Leaf, Fate::Cut);
        }
        self.without(absent);
        let Self { criterion, shortlist, runs, rest, gone, left, sorted, .. } = self;
        let influence = |item: &Item| f64::from(item.weight) * criterion.influence(Some(item.label));
        let floor = shortlist.floor_for(absent.iter().map(influence).sum());
        criterion.narrow(rest);
        let (cuts, width) = (&shortlist.cuts[..], criterion.width());
        let (rest, gone, left) = (&rest[..width], &mut gone[..width], &mut left[..width]);
        let (mut won, mut left_is_heavier, mut sorted_for): (Won, _, _) = (None, false, None);
        for (places, _) in runs.iter().filter(|(_, highest)| *highest >= floor) {
            let Cut { feature, low, .. } = cuts[places.start].cut;
            if sorted_for.replace(feature) != Some(feature) {
                sorted.clear();
                sorted
                    .extend(absent.iter().map(|&item| (ranked[feature as usize].rank(item.position), item)));
                sorted.sort_unstable_by_key(|&(rank, _)| rank);
            }
            let mut waiting = &sorted[sorted.partition_point(|&(rank, _)| rank < low)..];
            gone.fill(0);
            for (place, listed) in
                places.clone().zip(&cuts[places.clone()]).filter(|(_, listed)| listed.gain >= floor)
            {
                while let [(rank, item), later @ ..] = waiting
                    && *rank <= listed.cut.high
                {
                    criterion.add(gone, item.weight.into(), item.label);
                    waiting = later;
                }
                for ((left, all), gone) in left.iter_mut().zip(shortlist.left(listed, width)).zip(&*gone) {
                    *left = all - gone;
                }
                let gain = criterion.gain(left, rest);
                if won.is_none_or(|(_, best)| gain.value >= best) && gain.lighter >= shortlist.min_leaf {
                    challenge(&mut won, cuts, place, gain.value);
                    if won == Some((place, gain.value)) {
                        left_is_heavier = 2 * criterion.weight(left) > criterion.weight(rest);
                    }
                }
            }
        }
        // With no gain, the node may have turned pure, or have to draw more features.
        let won = won.filter(|&(_, gain)| gain > shortlist.rounding);
        won.map_or(Fate::Apart, |(place, gain)| {
            Fate::Cut(Choice { cut: cuts[place].cut, gain, left_is_heavier })
        })
    }
}
