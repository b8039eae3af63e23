//! Growing a whole tree, best cut first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use foldwise_core::{Result, Watch};

use super::criterion::Criterion;
use super::cut::Cut;
use super::fitted::Node;
use super::items::Items;
use super::search::{Path, Search};
use super::votes::Ballot;

/// The order in which nodes are cut: by gain, and among equal gains by a hash of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority(u64, u64);

impl Priority {
    pub const HIGHEST: Self = Self(u64::MAX, u64::MAX);

    pub fn new(gain: f64, path: Path) -> Self {
        Self(if gain > 0.0 { gain.to_bits() } else { 0 }, path.hash)
    }
}

/// A leaf whose best cut is known.
struct Bud {
    priority: Priority,
    node: usize,
    items: Items,
    path: Path,
    cut: Cut,
    left_is_heavier: bool,
}

/// A tree, or a branch of one, that can be grown further.
pub struct Growth {
    pub nodes: Vec<Node>,
    buds: BinaryHeap<Bud>,
    /// After each cut, the lowest priority of any cut so far.
    lows: Vec<Priority>,
}

impl Growth {
    pub fn new<C: Criterion>(search: &mut Search<C>, ballot: &Ballot, items: Items, path: Path) -> Self {
        let mut growth = Self { nodes: Vec::new(), buds: BinaryHeap::new(), lows: Vec::new() };
        growth.add_leaf(search, ballot, items, path);
        growth
    }

    /// Cuts until the tree has `splits` cuts, or none is left to make.
    pub fn grow<C: Criterion>(
        &mut self,
        search: &mut Search<C>,
        ballot: &Ballot,
        splits: usize,
        watch: &Watch,
    ) -> Result<()> {
        while self.lows.len() < splits && self.cut_next(search, ballot) {
            watch.check()?;
        }
        Ok(())
    }

    /// How many of this branch's cuts, up to `most`, come before a cut elsewhere that has to wait
    /// for one of `priority`.
    pub fn cuts_before<C: Criterion>(
        &mut self,
        search: &mut Search<C>,
        ballot: &Ballot,
        priority: Priority,
        most: usize,
    ) -> usize {
        let is_earlier = |low: &Priority| *low > priority;
        while self.lows.len() < most && self.lows.last().is_none_or(is_earlier) {
            if !self.buds.peek().is_some_and(|bud| is_earlier(&bud.priority)) {
                break;
            }
            self.cut_next(search, ballot);
        }
        self.lows.partition_point(is_earlier)
    }

    fn cut_next<C: Criterion>(&mut self, search: &mut Search<C>, ballot: &Ballot) -> bool {
        let Some(Bud { priority, node, items, path, cut, left_is_heavier }) = self.buds.pop() else {
            return false;
        };
        self.lows.push(self.lows.last().map_or(priority, |&low| low.min(priority)));
        let ranked = &search.ranked[cut.feature as usize];
        search.gathered.forget();
        let ranks = search.gathered.ranks(&items, cut.feature, ranked);
        let edges = cut.edges(ranks, items.len(), None);
        let rule = cut.rule(ranked, edges, left_is_heavier);
        self.nodes[node] = Node::Fork { feature: cut.feature, rule, left: self.nodes.len() as u32 };
        for (side, left) in items.sides(cut, ranks, edges).into_iter().zip([true, false]) {
            self.add_leaf(search, ballot, side, path.child(left));
        }
        true
    }

    fn add_leaf<C: Criterion>(&mut self, search: &mut Search<C>, ballot: &Ballot, items: Items, path: Path) {
        let may_cut = search.enter(&items, path);
        let mut vote = Vec::new();
        ballot.vote(&search.criterion, &search.total, |part, amount| vote.push((part as u32, amount)));
        self.nodes.push(Node::Leaf { weight: search.criterion.weight(&search.total) as u32, vote });
        if let Some(best) = may_cut.then(|| search.run(&items, path, 0)).flatten() {
            let (listed, node) = (search.shortlist.cuts[best], self.nodes.len() - 1);
            let (priority, left_is_heavier) =
                (Priority::new(listed.gain, path), search.left_is_heavier(best));
            self.buds.push(Bud { priority, node, items, path, cut: listed.cut, left_is_heavier });
        }
    }
}

impl Ord for Bud {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority)
    }
}

impl PartialOrd for Bud {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Bud {
    fn eq(&self, other: &Self) -> bool {
        self.priority == other.priority
    }
}

impl Eq for Bud {}
