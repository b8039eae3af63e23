//! Runs the trees of a model over a training set, in parallel.

use std::ops::Range;

use foldwise_core::hash::{mix, mix_text};
use foldwise_core::task::pick;
use foldwise_core::{Predictions, Result, Row, Watch};
use foldwise_numeric::poisson;
use rayon::prelude::*;

use super::bagging::Bagging;
use super::criterion::{Counts, Criterion, Variance};
use super::descent::{Descent, Rider};
use super::fitted::{Trees, add_votes};
use super::growth::Growth;
use super::items::{Item, Items};
use super::panels::{Panels, panels_of};
use super::ranks::{Ranked, rank_all};
use super::search::{Limits, Path, Search};
use super::votes::Ballot;
use super::{Impurity, Shape};
use crate::method::Training;

/// What a tree or a forest comes down to.
#[derive(Clone, Copy)]
pub struct Design {
    pub shape: Shape,
    /// The most cuts in a tree.
    pub budget: Option<usize>,
    pub trees: usize,
    /// How many features a node draws.
    pub draws: usize,
    /// The seed of a forest; a single tree draws nothing.
    pub seed: Option<u64>,
}

/// Ranked rows, on any subset of which trees can be grown.
///
/// A row's place is its index in the list of rows. Its position is its index once they are arranged by
/// class, which keeps the rows of a nearly pure node close together in memory.
pub struct Grove<'a> {
    training: Training<'a>,
    place_of: Vec<u32>,
    position_of: Vec<u32>,
    /// Empty in a regression.
    class_ends: Vec<i32>,
    ranked: Vec<Ranked>,
    /// Empty for a forest.
    panels: Panels,
    bagging: Option<Bagging>,
}

/// The rows that one model trains on, before any tree draws from them.
struct Stock {
    ballot: Ballot,
    /// The label of each position; 0 for one that is not trained on.
    labels: Vec<i64>,
    /// Each training row's position and its index in the training list, in order of position.
    members: Vec<(u32, u32)>,
    /// In a forest, the key of each training row for its weights.
    keys: Option<Vec<u32>>,
}

/// Evaluates `$work` with `$search` bound to a way of making searches under the design's criterion.
macro_rules! with_criterion {
    ($grove:expr, $design:expr, $stock:expr, |$search:ident| $work:expr) => {{
        let (training, entropy) = (&$grove.training, $design.shape.impurity == Impurity::Entropy);
        match training.target.classes() {
            Some(classes) if classes != 2 || entropy || training.class_weights.is_some() => {
                let $search =
                    || $grove.search($design, &$stock, Counts::new(classes, entropy, training.class_weights));
                $work
            }
            classes => {
                let $search = || $grove.search($design, &$stock, Variance::new(classes.is_some()));
                $work
            }
        }
    }};
}

mod resample;

impl<'a> Grove<'a> {
    pub fn new(training: &Training<'a>, bagged: bool) -> Self {
        let (target, rows) = (training.target, training.rows);
        let mut place_of: Vec<u32> = (0..rows.len() as u32).collect();
        place_of.sort_by_key(|&place| target.class(rows[place as usize]));
        let mut position_of = vec![0; rows.len()];
        place_of.iter().zip(0..).for_each(|(&place, position)| position_of[place as usize] = position);
        let end_of =
            |class| place_of.partition_point(|&place| target.class(rows[place as usize]) <= class) as i32;
        let ranked = rank_all(training.features, &pick(rows, &place_of));
        Self {
            training: *training,
            class_ends: (0..target.classes().unwrap_or(0)).map(end_of).collect(),
            panels: if bagged { Panels::new() } else { panels_of(&ranked, rows.len()) },
            ranked,
            bagging: bagged.then(|| Bagging::new(training)),
            place_of,
            position_of,
        }
    }

    /// Grows every tree in full on all the rows.
    pub fn fit(&self, design: Design) -> Result<Trees> {
        let (stock, watch) = (self.whole_stock(), self.training.watch);
        let trees = with_criterion!(self, design, stock, |search| {
            let grow = |search: &mut _, tree| {
                let root = root(design, tree);
                let mut growth = Growth::new(search, &stock.ballot, stock.drawn(&stock.weights(root)), root);
                growth.grow(search, &stock.ballot, design.budget.unwrap_or(usize::MAX), watch)?;
                watch.advance(1.0 / design.trees as f64).map(|()| growth.nodes)
            };
            (0..design.trees).into_par_iter().map_init(search, grow).collect::<Result<_>>()?
        });
        Ok(Trees { ballot: stock.ballot, trees })
    }

    /// What one tree on all the rows predicts for `test` at each of the ascending `budgets`.
    pub fn predict_budgets(
        &self,
        design: Design,
        budgets: &[usize],
        test: &[Row],
    ) -> Result<Vec<Predictions>> {
        self.grow_through(design, &self.whole_stock(), budgets, test)
    }

    /// What a forest predicts for the last `tested` rows at each of the ascending `sizes`, when it is
    /// grown on the others.
    pub fn predict_sizes(&self, design: Design, sizes: &[usize], tested: usize) -> Result<Vec<Predictions>> {
        let places: Vec<u32> = (0..self.training.rows.len() as u32).collect();
        let (train, test) = places.split_at(places.len() - tested);
        let stock = self.stock(train, train.len());
        let (mut votes, mut grown) = (vec![0; test.len() * stock.ballot.width()], 0);
        let mut grow_to = |&size: &usize| {
            let more =
                self.descend(design, &stock, grown..size, &self.outsiders(test), self.training.watch)?;
            (votes, grown) = (sum(std::mem::take(&mut votes), more), size);
            Ok(stock.ballot.count(&votes))
        };
        sizes.iter().map(&mut grow_to).collect()
    }

    /// The summed votes of `trees` for `riders`.
    fn descend(
        &self,
        design: Design,
        stock: &Stock,
        trees: Range<usize>,
        riders: &[Rider],
        watch: &Watch,
    ) -> Result<Vec<i64>> {
        let (size, share) = (riders.len() * stock.ballot.width(), 1.0 / design.trees as f64);
        let mut riders = riders.to_vec();
        riders.sort_unstable_by_key(|rider| (rider.own.label, rider.own.position));
        with_criterion!(self, design, stock, |search| {
            let ride = |(mut search, mut votes): (_, Vec<i64>), tree| {
                let root = root(design, tree);
                let (weights, mut riders) = (stock.weights(root), riders.clone());
                for own in riders.iter_mut().map(|rider| &mut rider.own).filter(|own| own.weight > 0) {
                    own.weight = weights[self.place_of[own.position as usize] as usize] as u32;
                }
                let descent = Descent::new(&mut search, &stock.ballot, design.budget, &mut votes);
                descent.run(stock.drawn(&weights), riders, root, watch)?;
                watch.advance(share).map(|()| (search, votes))
            };
            let parts = trees.into_par_iter().try_fold(|| (search(), vec![0; size]), ride);
            parts.map(|part| part.map(|(_, votes)| votes)).try_reduce(|| vec![0; size], |a, b| Ok(sum(a, b)))
        })
    }

    fn grow_through(
        &self,
        design: Design,
        stock: &Stock,
        budgets: &[usize],
        test: &[Row],
    ) -> Result<Vec<Predictions>> {
        with_criterion!(self, design, stock, |search| {
            let mut search = search();
            let mut growth = Growth::new(
                &mut search,
                &stock.ballot,
                stock.drawn(&stock.weights(root(design, 0))),
                root(design, 0),
            );
            let mut grow_to = |&budget: &usize| {
                growth.grow(&mut search, &stock.ballot, budget, self.training.watch)?;
                let mut votes = vec![0; test.len() * stock.ballot.width()];
                add_votes(&growth.nodes, self.training.features, test, &mut votes);
                Ok(stock.ballot.count(&votes))
            };
            budgets.iter().map(&mut grow_to).collect()
        })
    }

    fn search<'s, C: Criterion>(&'s self, design: Design, stock: &'s Stock, criterion: C) -> Search<'s, C> {
        let Shape { min_leaf, max_depth, .. } = design.shape;
        let max_depth = max_depth.and_then(|depth| depth.try_into().ok()).unwrap_or(u32::MAX);
        let limits =
            Limits { min_leaf: min_leaf.min(i32::MAX as usize) as i64, max_depth, draws: design.draws };
        Search::new(&self.ranked, &self.panels, &stock.labels, &self.class_ends, limits, criterion)
    }

    fn whole_stock(&self) -> Stock {
        let count = self.training.rows.len();
        self.stock(&(0..count as u32).collect::<Vec<_>>(), count)
    }

    /// The rows at `places`, with labels in the units of a training set of `count` rows.
    fn stock(&self, places: &[u32], count: usize) -> Stock {
        let (target, rows) = (self.training.target, pick(self.training.rows, places));
        let ballot = Ballot::new(&Training { rows: &rows, ..self.training }, count);
        let (mut labels, mut by_class) =
            (vec![0; self.place_of.len()], vec![Vec::new(); self.class_ends.len().max(1)]);
        for ((position, &row), index) in pick(&self.position_of, places).into_iter().zip(&rows).zip(0..) {
            labels[position as usize] = ballot.label(target, row);
            by_class[target.class(row)].push((position, index));
        }
        Stock {
            ballot,
            labels,
            members: by_class.concat(),
            keys: self.bagging.as_ref().map(|bagging| bagging.keys(places)),
        }
    }

    /// Riders for the rows at `places`, which are not trained on.
    fn outsiders(&self, places: &[u32]) -> Vec<Rider> {
        let rider = |(position, seat)| Rider { seat, own: Item { position, weight: 0, label: 0 } };
        pick(&self.position_of, places).into_iter().zip(0..).map(rider).collect()
    }
}

impl Stock {
    /// How often the tree at `root` draws each row of the training list.
    fn weights(&self, root: Path) -> Vec<i32> {
        let mut weights = vec![1; self.members.len()];
        self.keys.iter().for_each(|keys| poisson::counts(keys, root.hash, &mut weights));
        weights
    }

    fn drawn(&self, weights: &[i32]) -> Items {
        Items::new(self.members.iter().map(|&(position, place)| (position as i32, weights[place as usize])))
    }
}

fn root(design: Design, tree: usize) -> Path {
    Path { hash: mix(mix_text(design.seed.unwrap_or(0), "tree"), tree as u64), depth: 0 }
}

fn sum(mut votes: Vec<i64>, more: Vec<i64>) -> Vec<i64> {
    votes.iter_mut().zip(more).for_each(|(vote, more)| *vote += more);
    votes
}
