//! The training rows in a node, stored so that vector loops can run over them.

use foldwise_numeric::cuts::padded_ranks;
use foldwise_numeric::partition::{Edges, count_below, divide};

use super::cut::Cut;
use super::ranks::Rank;

/// Room after each list for a whole vector to be stored past its padded end.
const SPARE: usize = 16;

/// A row as a tree sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Item {
    /// Its place among the ranked rows.
    pub position: u32,
    /// How often it was drawn.
    pub weight: u32,
    /// Its class, or its number in whole units.
    pub label: i64,
}

/// Ascending positions, and their weights.
#[derive(Clone, Default)]
pub struct Items {
    len: usize,
    /// The positions in the first half, padded with copies of the first; the weights in the second.
    numbers: Vec<i32>,
}

impl Items {
    fn with_room_for(len: usize) -> Self {
        let room = 2 * (padded_ranks(len) + SPARE);
        // Not `vec![0; room]`: zeroed allocations bypass the allocator's cache of small blocks.
        let mut numbers = Vec::with_capacity(room);
        numbers.resize(room, -1);
        Self { len, numbers }
    }

    /// Those of `pairs`, each a position and a weight, whose weight is not 0.
    pub fn new(pairs: impl ExactSizeIterator<Item = (i32, i32)>) -> Self {
        let (mut items, mut kept) = (Self::with_room_for(pairs.len()), 0);
        let [positions, weights] = items.halves_mut();
        for (position, weight) in pairs {
            (positions[kept], weights[kept]) = (position, weight);
            kept += usize::from(weight > 0);
        }
        items.len = kept;
        items.padded()
    }

    fn halves_mut(&mut self) -> [&mut [i32]; 2] {
        let half = self.numbers.len() / 2;
        self.numbers.split_at_mut(half).into()
    }

    fn padded(mut self) -> Self {
        let first = self.numbers[0];
        self.numbers[self.len..self.len + SPARE].fill(first);
        self
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn padded_positions(&self) -> &[i32] {
        &self.numbers[..padded_ranks(self.len)]
    }

    pub fn positions(&self) -> &[i32] {
        &self.numbers[..self.len]
    }

    pub fn weights(&self) -> &[i32] {
        &self.padded_weights()[..self.len]
    }

    /// The weights, and then numbers that mean nothing.
    pub fn padded_weights(&self) -> &[i32] {
        &self.numbers[self.numbers.len() / 2..]
    }

    /// All but the `absent` ones, which are in order of position.
    pub fn without(&self, absent: &[Item]) -> Self {
        let mut rest = Self::with_room_for(self.len - absent.len());
        let ([positions, weights], mut first) = (rest.halves_mut(), 0);
        let places =
            absent.iter().map(|item| self.positions().partition_point(|&own| (own as u32) < item.position));
        for (skipped, end) in places.chain([self.len]).enumerate() {
            positions[first - skipped..end - skipped].copy_from_slice(&self.positions()[first..end]);
            weights[first - skipped..end - skipped].copy_from_slice(&self.weights()[first..end]);
            first = end + 1;
        }
        rest.padded()
    }

    /// The items, whose padded ranks are `ranks`, on the left of `cut` and on its right.
    pub fn sides(&self, cut: Cut, ranks: &[Rank], edges: Edges) -> [Self; 2] {
        let (mut left, mut right) =
            (Self::with_room_for(edges.left), Self::with_room_for(self.len - edges.left));
        let (positions, weights) = self.numbers.split_at(self.numbers.len() / 2);
        let ranks = &ranks[..self.len.next_multiple_of(8)];
        divide(ranks, cut.low, cut.high, [positions, weights], [left.halves_mut(), right.halves_mut()]);
        [left.padded(), right.padded()]
    }
}

/// The labels of one node's items.
#[derive(Clone, Default)]
pub struct Labelled {
    /// In a classification, each run of one class: its class, its number of items and its weight.
    pub runs: Vec<(usize, usize, i64)>,
    /// In a regression, each item's label.
    pub numbers: Vec<i64>,
    /// The lowest and the highest label.
    pub range: (i64, i64),
}

impl Labelled {
    /// Looks up `items` in `labels`, which has one for each position. Each class's positions end where
    /// `class_ends` says, which is empty in a regression.
    pub fn load(&mut self, items: &Items, labels: &[i64], class_ends: &[i32]) {
        let positions = items.positions();
        let label = |position: &i32| labels[*position as usize];
        self.runs.clear();
        if class_ends.is_empty() {
            self.numbers.resize(positions.len(), 0);
            let (mut lowest, mut highest) = (i64::MAX, i64::MIN);
            for (number, position) in self.numbers.iter_mut().zip(positions) {
                *number = label(position);
                (lowest, highest) = (lowest.min(*number), highest.max(*number));
            }
            self.range = (lowest, highest);
            return;
        }
        let mut first = 0;
        while let Some(position) = positions.get(first) {
            let (class, end) = (label(position) as usize, class_ends[label(position) as usize]);
            let (rows, weight) = count_below(&items.numbers, items.padded_weights(), first..items.len, end);
            self.runs.push((class, rows, weight.into()));
            first += rows;
        }
        self.range = (positions.first().map_or(0, label), positions.last().map_or(0, label));
    }
}
