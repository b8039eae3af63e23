//! Trees that each lack a few rows, as under leave-one-group-out, grown on nodes that they have in common.
//!
//! A split's node is a node of all the rows, less the split's absent rows in it. That node is searched once, for every
//! cut that could win without so much weight, and each split scores those again on its own sums. Splits that choose
//! the same cut have the same children. One that is the first at a node, or that would change more than its sums,
//! goes on from there with a node of its own.

use foldwise_core::{Result, Watch};
use foldwise_numeric::partition::Edges;

use super::criterion::Criterion;
use super::cut::{Cut, divide};
use super::growth::Priority;
use super::items::{Item, Items};
use super::outing::{self, Outsider};
use super::ranks::{MISSING, Rank};
use super::rescoring::{Choice, Fate, Searched};
use super::search::{Path, Search};
use super::twig::Twig;
use crate::method::Job;

/// The nodes may hold this many numbers, or this many for each row of the root. Then they start again from the root.
const ROOM: (usize, usize) = (1 << 22, 64);

/// A node is shared while it has more items than this, and than this many times the square of the absent ones. The more
/// are absent, the more cuts could win.
const FEWEST_ITEMS: (usize, usize) = (16, 4);

/// Fewer splits than this do not repay the longer lists of cuts.
const FEWEST_SPLITS: usize = 20;

/// Whether the splits of `job` lack few enough rows to share their first two levels.
pub fn suits(job: &Job) -> bool {
    job.plan.trains_on_the_rest()
        && job.splits().len() >= FEWEST_SPLITS
        && 4 * FEWEST_ITEMS.1 * job.mean_tested().pow(2) <= job.plan.rows()
}

struct Node<C> {
    items: Items,
    path: Path,
    /// How many splits have come here; none for a node that belongs to one.
    visits: Option<usize>,
    searched: Option<Searched<C>>,
    /// From this absent weight on, too many cuts are taken to be in doubt.
    too_heavy: u32,
    forks: Vec<Fork>,
}

/// A cut that some split has chosen.
struct Fork {
    cut: Cut,
    edges: Edges,
    /// The ranks that place the threshold, each with the number of items that have it.
    landmarks: [(Rank, usize); 3],
    /// The left child; the right one follows it.
    children: Option<usize>,
}

/// A split at a node.
struct Stay<'s> {
    node: usize,
    /// The node's items that the split lacks.
    absent: &'s mut [Item],
    riders: &'s mut [Outsider],
}

pub struct Commons<'a, 'b, C, A> {
    search: &'b mut Search<'a, C>,
    budget: Option<usize>,
    /// Is shown each leaf's sums, with the riders that reach it.
    alight: A,
    /// The root is first.
    nodes: Vec<Node<C>>,
    /// About how many numbers they hold.
    held: usize,
    twig: Twig,
}

impl<'a, 'b, C: Criterion, A: FnMut(&C, &[i64], &[Outsider])> Commons<'a, 'b, C, A> {
    pub fn new(search: &'b mut Search<'a, C>, budget: Option<usize>, root: (Items, Path), alight: A) -> Self {
        let mut commons = Self { search, budget, alight, nodes: Vec::new(), held: 0, twig: Twig::default() };
        commons.add(root.0, root.1, Some(0));
        commons
    }

    /// Takes `riders` to their leaves in the tree that lacks the `absent` items.
    pub fn ride(&mut self, absent: &mut [Item], riders: &mut [Outsider], watch: &Watch) -> Result<()> {
        if self.is_full() {
            self.nodes.truncate(1);
            (self.held, self.nodes[0].forks) = (0, Vec::new());
        }
        // In order of priority, which only matters under a budget.
        let mut buds: Vec<(Priority, Stay, Choice)> = Vec::new();
        let (mut arriving, mut cuts) = ([Some(Stay { node: 0, absent, riders }), None], 0);
        loop {
            watch.check()?;
            for mut stay in arriving.into_iter().flatten() {
                if let Some(choice) = self.arrive(&mut stay, watch)? {
                    let priority = Priority::new(choice.gain, self.nodes[stay.node].path);
                    buds.insert(buds.partition_point(|bud| bud.0 < priority), (priority, stay, choice));
                }
            }
            let Some((_, stay, choice)) = buds.pop_if(|_| self.budget != Some(cuts)) else { break };
            let matters = |stay: &Stay, budget: Option<usize>| budget.is_some() || !stay.riders.is_empty();
            arriving = self.cut(stay, choice).map(|stay| matters(&stay, self.budget).then_some(stay));
            cuts += 1;
        }
        buds.iter().for_each(|(_, stay, _)| self.vote(stay));
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.held > ROOM.0.max(ROOM.1 * self.nodes[0].items.len())
    }

    fn add(&mut self, items: Items, path: Path, visits: Option<usize>) -> usize {
        self.held += size_of::<Node<C>>() / size_of::<i64>() + visits.map_or(0, |_| items.len());
        self.nodes.push(Node { items, path, visits, searched: None, too_heavy: u32::MAX, forks: Vec::new() });
        self.nodes.len() - 1
    }

    /// The split's cut of its node, unless its riders have voted.
    fn arrive(&mut self, stay: &mut Stay, watch: &Watch) -> Result<Option<Choice>> {
        match self.share(stay) {
            Fate::Cut(choice) => return Ok(Some(choice)),
            Fate::Leaf => {
                self.vote(stay);
                return Ok(None);
            }
            Fate::Apart => {}
        }
        stay.absent.sort_unstable_by_key(|item| item.position);
        let Node { items, path, .. } = &self.nodes[stay.node];
        let (items, path) = (items.without(stay.absent), *path);
        stay.absent = &mut [];
        if self.budget.is_none() {
            let start = (items, &mut *stay.riders, path);
            return outing::ride(self.search, &mut self.twig, start, watch, &mut self.alight).map(|()| None);
        }
        stay.node = self.add(items, path, None);
        self.arrive(stay, watch)
    }

    /// What the node's own search says of the split, where that is worth while.
    fn share(&mut self, &Stay { node: index, ref absent, .. }: &Stay) -> Fate {
        let (is_full, weight) = (self.is_full(), absent.iter().map(|item| item.weight).sum::<u32>());
        let Node { items, path, visits, searched, too_heavy, .. } = &mut self.nodes[index];
        if let Some(visits) = visits {
            *visits += 1;
            let fewest = FEWEST_ITEMS.0.max(FEWEST_ITEMS.1 * absent.len().pow(2));
            if is_full || *visits == 1 || weight >= *too_heavy || items.len() <= fewest {
                return Fate::Apart;
            }
        }
        let searched = match searched {
            Some(searched) if weight <= searched.removable => searched,
            _ => {
                // With some to spare, so that each slightly heavier split does not search again.
                let Some(wider) = Searched::new(self.search, items, *path, weight + weight / 2) else {
                    *too_heavy = searched.as_ref().map_or(1, |searched| searched.removable + 1);
                    return Fate::Apart;
                };
                let searched = searched.insert(wider);
                self.held += visits.map_or(0, |_| searched.size());
                searched
            }
        };
        let fate = searched.choose(self.search.ranked, absent);
        let Fate::Cut(Choice { cut, .. }) = fate else { return fate };
        let (ranked, fork) = (&self.search.ranked[cut.feature as usize], self.fork(index, cut));
        let holds_all = |&(landmark, holders): &(Rank, usize)| {
            (1..=absent.len()).contains(&holders)
                && absent.iter().filter(|item| ranked.rank(item.position) == landmark).count() == holders
        };
        let moves_threshold =
            !ranked.categorical && self.nodes[index].forks[fork].landmarks.iter().any(holds_all);
        if moves_threshold { Fate::Apart } else { fate }
    }

    /// The place of `cut` among the node's forks.
    fn fork(&mut self, node: usize, cut: Cut) -> usize {
        let Node { items, forks, .. } = &mut self.nodes[node];
        forks.iter().position(|fork| fork.cut == cut).unwrap_or_else(|| {
            self.search.gathered.forget();
            let ranks =
                self.search.gathered.ranks(items, cut.feature, &self.search.ranked[cut.feature as usize]);
            let edges = cut.edges(ranks, items.len(), None);
            let holders = |rank| ranks[..items.len()].iter().filter(|&&other| other == rank).count();
            let landmarks = [edges.below, edges.above, MISSING].map(|rank| (rank, holders(rank)));
            forks.push(Fork { cut, edges, landmarks, children: None });
            forks.len() - 1
        })
    }

    fn cut<'s>(&mut self, stay: Stay<'s>, Choice { cut, left_is_heavier, .. }: Choice) -> [Stay<'s>; 2] {
        let (ranked, fork) = (&self.search.ranked[cut.feature as usize], self.fork(stay.node, cut));
        let Fork { edges, children, .. } = self.nodes[stay.node].forks[fork];
        let left = children.unwrap_or_else(|| {
            let Node { ref mut items, path, visits, ref mut searched, .. } = self.nodes[stay.node];
            self.search.gathered.forget();
            let [left, right] =
                items.sides(cut, self.search.gathered.ranks(items, cut.feature, ranked), edges);
            if visits.is_none() {
                (*items, *searched) = Default::default();
            }
            let left = self.add(left, path.child(true), visits.and(Some(0)));
            self.add(right, path.child(false), visits.and(Some(0)));
            *self.nodes[stay.node].forks[fork].children.insert(left)
        });
        let for_all = cut.for_all_ranks(ranked, edges, left_is_heavier);
        let [absent, absent_right] =
            divide(stay.absent, |_, item| cut.sends_left(ranked.rank(item.position)));
        let [riders, right] = divide(stay.riders, |_, rider| for_all.sends_left(ranked.rank(rider.position)));
        [Stay { node: left, absent, riders }, Stay { node: left + 1, absent: absent_right, riders: right }]
    }

    fn vote(&mut self, stay: &Stay) {
        if let Some(searched) = &mut self.nodes[stay.node].searched {
            let (criterion, total) = searched.without(stay.absent);
            (self.alight)(criterion, total, stay.riders);
        }
    }
}
