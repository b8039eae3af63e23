//! Finding the leaves that test rows reach, while growing only the nodes on their way.
//!
//! A node's cut depends only on the rows in it and on its path, so branches that no test row enters
//! need not exist. Under leave-one-out each row rides down the tree that lacks it: riders that pick
//! the same cut and side have the same child, less themselves, and share its search. Most agree with
//! the full tree, so the descent stays narrow.
//!
//! Under a budget of cuts, a rider's node is cut only if fewer cuts than that come before it. Those
//! are its own path's, and some in the branches beside the path, which do not hold the rider and so
//! are grown once for all who pass them.

use std::cell::RefCell;
use std::rc::Rc;

use foldwise_core::{Result, Watch};

use super::criterion::Criterion;
use super::growth::{Growth, Priority};
use super::items::{Item, Items};
use super::outing::{self, Outsider};
use super::ranks::MISSING;
use super::removal::Removal;
use super::search::{Path, Search};
use super::shortlist::Won;
use super::twig::Twig;
use super::votes::Ballot;

/// A test row on its way down.
#[derive(Clone, Copy)]
pub struct Rider {
    /// Its place among the votes.
    pub seat: u32,
    /// The row itself, which its tree must do without; of weight 0 when it is not in the node.
    pub own: Item,
}

struct Branch {
    items: Items,
    /// In order of their own item's weight and then label.
    riders: Vec<Rider>,
    path: Path,
    /// Under a budget, the branch beside each step of the path.
    beside: Vec<Rc<RefCell<Growth>>>,
}

pub struct Descent<'a, 'b, C> {
    search: &'b mut Search<'a, C>,
    ballot: &'b Ballot,
    budget: Option<usize>,
    /// Under a budget, the search that grows the branches beside a path.
    twin: Option<Search<'a, C>>,
    votes: &'b mut [i64],
    /// Under a budget, for each seat and step, the lowest priority on the path from that step down.
    lows: Vec<Vec<Priority>>,
    waiting: Vec<Branch>,
    removal: Removal,
    twig: Twig,
    owns: Vec<Item>,
    won: Vec<Won>,
    rest: Vec<i64>,
}

impl<'a, 'b, C: Criterion> Descent<'a, 'b, C> {
    pub fn new(
        search: &'b mut Search<'a, C>,
        ballot: &'b Ballot,
        budget: Option<usize>,
        votes: &'b mut [i64],
    ) -> Self {
        let lows = vec![Vec::new(); budget.map_or(0, |_| votes.len() / ballot.width())];
        let (removal, waiting) = (Removal::default(), Vec::new());
        Self {
            twin: budget.map(|_| search.twin()),
            search,
            ballot,
            budget,
            votes,
            lows,
            waiting,
            removal,
            twig: Twig::default(),
            owns: vec![],
            won: vec![],
            rest: vec![],
        }
    }

    /// Adds to the votes of each of `riders`, which are in order of label, that of its leaf.
    pub fn run(mut self, items: Items, mut riders: Vec<Rider>, root: Path, watch: &Watch) -> Result<()> {
        riders.sort_by_key(|rider| rider.own.weight);
        self.waiting.push(Branch { items, riders, path: root, beside: Vec::new() });
        while let Some(mut branch) = self.waiting.pop() {
            watch.check()?;
            if let [Rider { own: own @ Item { weight: 1.., .. }, .. }] = &mut branch.riders[..] {
                branch.items = branch.items.without(&[*own]);
                own.weight = 0;
            }
            match (branch.riders.last().map_or(0, |rider| rider.own.weight), self.budget) {
                (0, None) => self.ride_plainly(branch, watch)?,
                (removable, _) => self.visit(branch, removable),
            }
        }
        Ok(())
    }

    fn ride_plainly(&mut self, Branch { items, riders, path, .. }: Branch, watch: &Watch) -> Result<()> {
        let mut riders: Vec<Outsider> =
            riders.iter().map(|rider| Outsider { position: rider.own.position, seat: rider.seat }).collect();
        let (ballot, votes) = (self.ballot, &mut *self.votes);
        let alight = &mut |criterion: &C, total: &[i64], riders: &[Outsider]| {
            ballot.cast(criterion, total, riders.iter().map(|rider| rider.seat), votes);
        };
        outing::ride(self.search, &mut self.twig, (items, &mut riders, path), watch, alight)
    }

    /// No rider of `branch` weighs more than `removable`.
    fn visit(&mut self, branch: Branch, removable: u32) {
        let may_cut = self.search.enter(&branch.items, branch.path);
        let found = may_cut.then(|| self.search.run(&branch.items, branch.path, removable)).flatten();
        let Some(best) = found.and_then(|_| self.search.shortlist.sort()) else {
            let (outsiders, members) = branch.riders.split_at(branch.outsiders());
            let seats = outsiders.iter().map(|rider| rider.seat);
            self.ballot.cast(&self.search.criterion, &self.search.total, seats, self.votes);
            return members.iter().for_each(|rider| self.alight(rider));
        };
        let (mut with_best, mut others) = (Vec::with_capacity(branch.riders.len()), Vec::new());
        let won = self.choose_cuts(&branch, best);
        for (&rider, &won) in branch.riders.iter().zip(&won) {
            // A rider finds no gain when the node turns pure or must draw more features without it.
            match won.filter(|&(_, gain)| gain > 0.0 || rider.own.weight == 0) {
                None => self.waiting.push(branch.alone(rider)),
                Some((_, gain)) if self.has_spent_budget(&branch, rider, gain) => self.alight(&rider),
                Some((place, _)) if place == best => with_best.push(rider),
                Some((place, _)) => others.push((place, rider)),
            }
        }
        self.won = won;
        if !with_best.is_empty() {
            self.follow(&branch, best, with_best);
        }
        others.sort_by_key(|&(place, _)| place);
        for same_cut in others.chunk_by(|a, b| a.0 == b.0) {
            self.follow(&branch, same_cut[0].0, same_cut.iter().map(|&(_, rider)| rider).collect());
        }
    }

    /// Each rider's cut on the shortlist, and its gain.
    fn choose_cuts(&mut self, branch: &Branch, best: usize) -> Vec<Won> {
        let outsiders = branch.outsiders();
        self.owns.clear();
        self.owns.extend(branch.riders[outsiders..].iter().map(|rider| rider.own));
        let mut won = std::mem::take(&mut self.won);
        won.clear();
        won.resize(outsiders, Some((best, self.search.shortlist.cuts[best].gain)));
        self.removal.choose(self.search, &self.owns, matches!(self.ballot, Ballot::Numbers { .. }), &mut won);
        won
    }

    /// Whether the tree of `rider` has spent its budget before it comes to this node's cut of `gain`.
    #[inline]
    fn has_spent_budget(&mut self, branch: &Branch, rider: Rider, gain: f64) -> bool {
        let (Some(budget), Some(twin)) = (self.budget, &mut self.twin) else { return false };
        let (lows, priority) = (&mut self.lows[rider.seat as usize], Priority::new(gain, branch.path));
        lows.resize(branch.beside.len(), Priority::HIGHEST);
        let mut earlier = branch.beside.len();
        for (low, beside) in lows.iter_mut().zip(&branch.beside) {
            *low = priority.min(*low);
            earlier +=
                beside.borrow_mut().cuts_before(twin, self.ballot, *low, budget.saturating_sub(earlier));
        }
        earlier >= budget
    }

    /// Sends `riders` through the cut at `place` on the shortlist.
    fn follow(&mut self, branch: &Branch, place: usize, mut riders: Vec<Rider>) {
        let (cut, left_is_heavier) =
            (self.search.shortlist.cuts[place].cut, self.search.left_is_heavier(place));
        let ranked = &self.search.ranked[cut.feature as usize];
        let padded_ranks = self.search.gathered.ranks(&branch.items, cut.feature, ranked);
        let ranks = &padded_ranks[..branch.items.len()];
        let edges = cut.edges(padded_ranks, ranks.len(), None);
        let landmarks = [edges.below, edges.above, MISSING];
        let mut is_sole = [None; 3];
        let (mut on_right, mut lefts, mut rights) = (riders.clone(), 0, 0);
        let gap = edges.above.wrapping_sub(edges.below) as u32;
        for turn in 0..riders.len() {
            let rider = riders[turn];
            let rank = ranked.rank(rider.own.position);
            let mut left = cut.sends_left(rank);
            // Only a rank that is missing, or next to the cut, needs the rule itself.
            if !ranked.categorical && (rank == MISSING) | ((rank - edges.below) as u32 <= gap) {
                let sends_left =
                    |edges| cut.rule(ranked, edges, left_is_heavier).sends_left(ranked.values[rank as usize]);
                left = sends_left(edges);
                // A rider that alone holds such a rank moves the threshold by leaving.
                if let Some(landmark) =
                    landmarks.iter().position(|&landmark| landmark == rank && rider.own.weight > 0)
                    && *is_sole[landmark]
                        .get_or_insert_with(|| ranks.iter().filter(|&&other| other == rank).count() == 1)
                    && (rank == MISSING
                        || sends_left(cut.edges(padded_ranks, ranks.len(), Some(rank))) != left)
                {
                    self.waiting.push(branch.alone(rider));
                    continue;
                }
            }
            (riders[lefts], on_right[rights]) = (rider, rider);
            (lefts, rights) = (lefts + usize::from(left), rights + usize::from(!left));
        }
        riders.truncate(lefts);
        on_right.truncate(rights);
        let mut halves = branch.items.sides(cut, padded_ranks, edges);
        for (side, riders) in
            [riders, on_right].into_iter().enumerate().filter(|(_, riders)| !riders.is_empty())
        {
            let (left, mut beside) = (side == 0, branch.beside.clone());
            if let Some(twin) = &mut self.twin {
                let growth =
                    Growth::new(twin, self.ballot, halves[1 - side].clone(), branch.path.child(!left));
                beside.push(Rc::new(RefCell::new(growth)));
            }
            let items =
                if self.twin.is_some() { halves[side].clone() } else { std::mem::take(&mut halves[side]) };
            self.waiting.push(Branch { items, riders, path: branch.path.child(left), beside });
        }
    }

    /// Gives `rider` the vote of the entered node without its own item.
    #[inline]
    fn alight(&mut self, rider: &Rider) {
        let mut total = &self.search.total;
        if rider.own.weight > 0 {
            self.rest.clone_from(total);
            self.search.criterion.add(&mut self.rest, -i64::from(rider.own.weight), rider.own.label);
            total = &self.rest;
        }
        self.ballot.cast(&self.search.criterion, total, std::iter::once(rider.seat), self.votes);
    }
}

impl Branch {
    /// How many riders are not in the node.
    fn outsiders(&self) -> usize {
        self.riders.partition_point(|rider| rider.own.weight == 0)
    }

    fn alone(&self, rider: Rider) -> Self {
        Self { items: self.items.clone(), riders: vec![rider], path: self.path, beside: self.beside.clone() }
    }
}
