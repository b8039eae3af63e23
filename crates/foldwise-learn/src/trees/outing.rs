//! A descent in its plain form: no test row is among the training rows, and there is no budget of cuts.

use foldwise_core::{Result, Watch};

use super::criterion::Criterion;
use super::cut::divide;
use super::items::Items;
use super::search::{Path, Search};
use super::twig::{self, Twig};

/// A test row that the node does not hold.
#[derive(Clone, Copy)]
pub struct Outsider {
    pub position: u32,
    /// Its place among the votes.
    pub seat: u32,
}

/// Takes `riders` from the node of `items` down to their leaves, and shows `alight` each leaf's sums with
/// those that reach it.
pub fn ride<C: Criterion>(
    search: &mut Search<C>,
    twig: &mut Twig,
    start: (Items, &mut [Outsider], Path),
    watch: &Watch,
    alight: &mut impl FnMut(&C, &[i64], &[Outsider]),
) -> Result<()> {
    let mut waiting = vec![start];
    while let Some((items, riders, path)) = waiting.pop() {
        watch.check()?;
        let may_cut = search.enter(&items, path);
        if may_cut && twig::holds(&items, search.labels.len()) {
            twig.ride(search, &items, riders, path, alight);
            continue;
        }
        let Some(best) = may_cut.then(|| search.run(&items, path, 0)).flatten() else {
            alight(&search.criterion, &search.total, riders);
            continue;
        };
        let (cut, left_is_heavier) = (search.shortlist.cuts[best].cut, search.left_is_heavier(best));
        let ranked = &search.ranked[cut.feature as usize];
        let ranks = search.gathered.ranks(&items, cut.feature, ranked);
        let edges = cut.edges(ranks, items.len(), None);
        let for_all = cut.for_all_ranks(ranked, edges, left_is_heavier);
        let seats = divide(riders, |_, rider| for_all.sends_left(ranked.rank(rider.position)));
        for ((items, riders), left) in
            items.sides(cut, ranks, edges).into_iter().zip(seats).zip([true, false])
        {
            if !riders.is_empty() {
                waiting.push((items, riders, path.child(left)));
            }
        }
    }
    Ok(())
}
