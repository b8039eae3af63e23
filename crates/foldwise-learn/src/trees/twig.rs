//! The last few levels of a descent, where a node has so few rows that setting up the screen would
//! cost more than scoring every cut.
//!
//! The features, the gains and the order of ties are those of the full search, and so is the cut.

use super::criterion::{Criterion, Gain};
use super::cut::{Cut, divide};
use super::items::{Item, Items};
use super::outing::Outsider;
use super::ranks::{MISSING, Rank, Ranked};
use super::search::{Path, Search};

const MOST_ITEMS: usize = 16;

/// Whether `items` are few enough for a twig, among few enough `rows` that a rank has room for their places.
pub fn holds(items: &Items, rows: usize) -> bool {
    items.len() <= MOST_ITEMS && rows < Rank::MAX as usize / MOST_ITEMS
}

#[derive(Default)]
pub struct Twig {
    total: Vec<i64>,
    left: Vec<i64>,
}

/// A cut, its gain, and the weight on its left.
type Scored = (Cut, f64, i64);

impl Twig {
    /// Takes `riders`, none of which is among the `items` of the entered node, down to their leaves,
    /// and shows `alight` each leaf's sums with those that reach it.
    pub fn ride<C: Criterion>(
        &mut self,
        search: &mut Search<C>,
        items: &Items,
        riders: &mut [Outsider],
        path: Path,
        alight: &mut impl FnMut(&C, &[i64], &[Outsider]),
    ) {
        let mut listed = [Item::default(); MOST_ITEMS];
        for ((item, &position), &weight) in listed.iter_mut().zip(items.positions()).zip(items.weights()) {
            *item = Item {
                position: position as u32,
                weight: weight as u32,
                label: search.labels[position as usize],
            };
        }
        self.total.resize(search.criterion.width(), 0);
        self.left.resize(search.criterion.width(), 0);
        self.descend(search, &mut listed[..items.len()], riders, path, alight);
    }

    fn descend<C: Criterion>(
        &mut self,
        search: &mut Search<C>,
        items: &mut [Item],
        riders: &mut [Outsider],
        path: Path,
        alight: &mut impl FnMut(&C, &[i64], &[Outsider]),
    ) {
        let (total, mut differ) = (&mut self.total[..search.criterion.width()], false);
        total.fill(0);
        for item in &*items {
            search.criterion.add(total, item.weight.into(), item.label);
            differ |= item.label != items[0].label;
        }
        let may_cut = differ && search.limits.allow_a_cut(path, search.criterion.weight(total));
        let Some((cut, _, left_weight)) = may_cut.then(|| self.best_cut(search, items, path)).flatten()
        else {
            return alight(&search.criterion, &self.total, riders);
        };
        let ranked = &search.ranked[cut.feature as usize];
        let mut ranks = [ranked.rank(items[0].position); MOST_ITEMS];
        ranks.iter_mut().zip(&*items).for_each(|(rank, item)| *rank = ranked.rank(item.position));
        let edges = cut.edges(&ranks, items.len(), None);
        let rule = cut.rule(ranked, edges, 2 * left_weight > search.criterion.weight(&self.total));
        let seats =
            divide(riders, |_, rider| rule.sends_left(ranked.values[ranked.rank(rider.position) as usize]));
        let sides = divide(items, |place, _| cut.sends_left(ranks[place]));
        for ((items, riders), left) in sides.into_iter().zip(seats).zip([true, false]) {
            if !riders.is_empty() {
                self.descend(search, items, riders, path.child(left), alight);
            }
        }
    }

    fn best_cut<C: Criterion>(
        &mut self,
        search: &mut Search<C>,
        items: &[Item],
        path: Path,
    ) -> Option<Scored> {
        search.criterion.narrow(&self.total);
        let mut best = (Cut { feature: 0, low: 0, high: 0 }, f64::NEG_INFINITY, 0);
        for draw in 0..search.ranked.len() {
            let feature = search.draws.feature(path, draw);
            let sorted = match items.len() {
                ..=4 => sorted_keys::<4>(&search.ranked[feature as usize], items),
                5..=8 => sorted_keys::<8>(&search.ranked[feature as usize], items),
                _ => sorted_keys::<MOST_ITEMS>(&search.ranked[feature as usize], items),
            };
            let keys = sorted.as_ref().map_or(&[][..], |keys| &keys[..items.len()]);
            self.sweep(search, items, keys, Cut { feature, low: MISSING, high: MISSING }, &mut best);
            if keys.first().is_some_and(|&key| rank_of(key) == MISSING)
                && !search.ranked[feature as usize].categorical
            {
                let present = &keys[keys.partition_point(|&key| rank_of(key) == MISSING)..];
                self.sweep(
                    search,
                    items,
                    present,
                    Cut { feature, low: MISSING + 1, high: MISSING },
                    &mut best,
                );
            }
            // Every cut of two items gains the same, so the first stands.
            if (draw + 1 >= search.limits.draws || items.len() == 2) && best.1.is_finite() {
                return Some(best);
            }
        }
        None
    }

    /// Raises `best` to the cuts that send left the items of ever more of `keys`, or of one level among them.
    #[inline]
    fn sweep<C: Criterion>(
        &mut self,
        search: &Search<C>,
        items: &[Item],
        keys: &[Rank],
        first: Cut,
        best: &mut Scored,
    ) {
        let (criterion, categorical) = (&search.criterion, search.ranked[first.feature as usize].categorical);
        let (left, total) = (&mut self.left[..criterion.width()], &self.total[..criterion.width()]);
        left.fill(0);
        for (place, &key) in keys.iter().enumerate() {
            let (high, item) = (rank_of(key), items[key as usize % MOST_ITEMS]);
            criterion.add(left, item.weight.into(), item.label);
            // After the last rank nothing is on the right, unless missing cells or other levels are.
            let has_right = categorical || first.low > MISSING;
            if keys.get(place + 1).map_or(!has_right, |&next| rank_of(next) == high) {
                continue;
            }
            let Gain { value, lighter, .. } = criterion.gain(left, total);
            if (lighter >= search.limits.min_leaf) & (value > best.1) {
                let low = if categorical { high } else { first.low };
                *best = (Cut { low, high, ..first }, value, criterion.weight(left));
            }
            if categorical {
                left.fill(0);
            }
        }
    }
}

fn rank_of(key: Rank) -> Rank {
    key >> MOST_ITEMS.ilog2()
}

/// Each item's rank and place as one number, ascending, unless all the ranks are equal. `ROOM` holds the items.
#[inline]
fn sorted_keys<const ROOM: usize>(ranked: &Ranked, items: &[Item]) -> Option<[Rank; MOST_ITEMS]> {
    let ([mut keys, mut lower], mut sorted) = ([[0; ROOM]; 2], [0; MOST_ITEMS]);
    let (first, mut differences) = (ranked.rank(items[0].position), 0);
    for ((key, item), place) in keys.iter_mut().zip(items).zip(0..) {
        let rank = ranked.rank(item.position);
        (*key, differences) = (rank * MOST_ITEMS as Rank + place, differences | (rank ^ first));
    }
    if differences == 0 {
        return None;
    }
    // Counting the lower keys sorts without a branch.
    for &other in &keys[..items.len()] {
        lower.iter_mut().zip(keys).for_each(|(lower, key)| *lower += Rank::from(other < key));
    }
    keys[..items.len()].iter().zip(lower).for_each(|(&key, lower)| sorted[lower as usize % MOST_ITEMS] = key);
    Some(sorted)
}
