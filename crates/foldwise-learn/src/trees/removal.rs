//! The best cut of a node without each of its held-out rows in turn.
//!
//! Taking a row out changes a cut's sums only by that row's weight and label, on the side where it
//! lies. So rows that are alike have the same few contenders, and each takes the best for its sides.

use super::criterion::{Criterion, Digest, Gain};
use super::items::Item;
use super::search::Search;
use super::shortlist::{Listed, Won, challenge};

/// A cut that could win for rows on one side of it.
struct Contender {
    place: usize,
    left: bool,
    /// The highest gain that it can have for them.
    highest: f64,
}

#[derive(Default)]
pub struct Removal {
    contenders: Vec<Contender>,
    /// That of each listed cut.
    digests: Vec<Digest>,
}

impl Removal {
    /// Appends the winner for each of `rows`, which are in order of weight and then label.
    ///
    /// With `continuous` labels, rows of near labels are taken together.
    pub fn choose<C: Criterion>(
        &mut self,
        search: &Search<C>,
        rows: &[Item],
        continuous: bool,
        won: &mut Vec<Won>,
    ) {
        let lefts = search
            .shortlist
            .cuts
            .iter()
            .map(|listed| search.shortlist.left(listed, search.criterion.width()));
        self.digests.clear();
        self.digests.extend(lefts.map(|left| search.criterion.digest(left, &search.total)));
        let run_length = if continuous { rows.len().isqrt() } else { usize::MAX };
        let alike = rows.chunk_by(|a, b| a.weight == b.weight && (continuous || a.label == b.label));
        for run in alike.flat_map(|alike| alike.chunks(run_length)) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let influence = |item: Item| search.criterion.influence(Some(item.label));
            let shortlist = &search.shortlist;
            let floor = shortlist.floor_for(f64::from(first.weight) * influence(first).max(influence(last)));
            let cuts = &shortlist.cuts[..shortlist.cuts.partition_point(|listed| listed.gain >= floor)];
            if run.len() <= 2 {
                won.extend(run.iter().map(|&row| best_of_all(search, cuts, &self.digests, row)));
            } else {
                self.find_contenders(search, cuts, first, last);
                won.extend(
                    run.iter().map(|&row| self.best_contender(search, cuts, row, first.label == last.label)),
                );
            }
        }
    }

    /// Keeps, best first, the sides of cuts that could win for a label from `first`'s to `last`'s.
    fn find_contenders<C: Criterion>(
        &mut self,
        search: &Search<C>,
        cuts: &[Listed],
        first: Item,
        last: Item,
    ) {
        self.contenders.clear();
        let mut assured = f64::MIN;
        for (place, cut) in cuts.iter().zip(&self.digests).enumerate() {
            let mut worst = f64::INFINITY;
            for left in [true, false] {
                let (lowest, highest) = gain_range(search, cut, [first, last], left);
                worst = worst.min(lowest);
                if highest >= assured {
                    self.contenders.push(Contender { place, left, highest });
                }
            }
            assured = assured.max(worst);
        }
        self.contenders.retain(|contender| contender.highest >= assured);
        self.contenders.sort_unstable_by(|a, b| b.highest.total_cmp(&a.highest));
    }

    fn best_contender<C: Criterion>(
        &self,
        search: &Search<C>,
        cuts: &[Listed],
        row: Item,
        exact: bool,
    ) -> Won {
        let mut won: Won = None;
        for &Contender { place, left, highest } in &self.contenders {
            if won.is_some_and(|(_, gain)| highest < gain) {
                break;
            }
            if lies_left(search, &cuts[place], row) == left {
                let gain = if exact {
                    highest
                } else {
                    gain_without(search, (&cuts[place], &self.digests[place]), row, left).value
                };
                challenge(&mut won, cuts, place, gain);
            }
        }
        won
    }
}

type Digested<'a> = (&'a Listed, &'a Digest);

/// The gain of `listed` without `row`, or −∞ if that leaves a side too light.
#[inline]
fn gain_without<C: Criterion>(search: &Search<C>, (listed, digest): Digested, row: Item, left: bool) -> Gain {
    let sums = search.shortlist.left(listed, search.criterion.width());
    let gain = search.criterion.gain_without(sums, &search.total, digest, row, left);
    Gain {
        value: if gain.lighter >= search.limits.min_leaf { gain.value } else { f64::NEG_INFINITY },
        ..gain
    }
}

fn best_of_all<C: Criterion>(search: &Search<C>, cuts: &[Listed], digests: &[Digest], row: Item) -> Won {
    let mut won = None;
    for (place, cut) in cuts.iter().zip(digests).enumerate() {
        challenge(&mut won, cuts, place, gain_without(search, cut, row, lies_left(search, cut.0, row)).value);
    }
    won
}

/// The gain is the square of a linear function of the label, so its extremes are at the ends or 0.
#[inline]
fn gain_range<C: Criterion>(search: &Search<C>, cut: Digested, ends: [Item; 2], left: bool) -> (f64, f64) {
    let first = gain_without(search, cut, ends[0], left);
    if ends[0].label == ends[1].label || first.value == f64::NEG_INFINITY {
        return (first.value, first.value);
    }
    let (last, rounding) = (gain_without(search, cut, ends[1], left), search.shortlist.rounding);
    let lowest = if first.leans_left == last.leans_left { first.value.min(last.value) } else { 0.0 };
    (lowest - rounding, first.value.max(last.value) + rounding)
}

#[inline]
fn lies_left<C>(search: &Search<C>, listed: &Listed, row: Item) -> bool {
    listed.cut.sends_left(search.ranked[listed.cut.feature as usize].rank(row.position))
}
