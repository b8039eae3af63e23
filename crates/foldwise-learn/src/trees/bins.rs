//! A node's exact sums up to each of some ranks: counted into bins where many items share a rank, and else
//! added up item by item.

use std::hint::select_unpredictable;

use foldwise_numeric::partition::{places_within, sum_up_to};

use super::criterion::{Criterion, Gain};
use super::items::{Item, Items, Labelled};
use super::ranks::{MISSING, Rank};

/// Sorting an item costs about as much as this many of a bin's sums.
const SUMS_PER_ITEM: usize = 4;

/// From this many items on, a radix sort is the quicker.
const MANY_ITEMS: usize = 200;

/// Ascending ranks, each with the sums of all the node's items up to it.
#[derive(Default)]
pub struct Bins {
    pub highs: Vec<Rank>,
    pub sums: Vec<i64>,
    places: Vec<i32>,
    /// For each item in the stretch, its steps past the first bin and its place.
    keys: Vec<u64>,
    /// The weight at each rank, in several counters so that equal ranks do not wait for one another. Zero between uses.
    tallies: Vec<[i32; 4]>,
}

impl Bins {
    /// Starts again with one bin, whose sums the caller fills in.
    pub fn start(&mut self, rank: Rank, width: usize) -> &mut [i64] {
        self.highs.clear();
        self.highs.push(rank);
        self.sums.clear();
        self.sums.resize(width, 0);
        &mut self.sums
    }

    /// Adds a bin for each rank after the first bin's, up to `last`, that some item has. If they would be too
    /// many, it only sorts those items for a [walk](Self::walk), and returns false.
    pub fn extend_to<C: Criterion>(
        &mut self,
        criterion: &C,
        items: &Items,
        labels: &[i64],
        ranks: &[Rank],
        last: Rank,
    ) -> bool {
        let (first, span, width) = (self.highs[0], (last - self.highs[0]) as usize, criterion.width());
        if span == 0 {
            return true;
        }
        if self.places.len() < ranks.len() {
            self.places.resize(ranks.len(), 0);
        }
        let found = places_within(ranks, first + 1, last, &mut self.places);
        let places =
            self.places[..found].iter().map(|&place| place as usize).take_while(|&place| place < items.len());
        self.keys.clear();
        self.keys.extend(places.map(|place| ((ranks[place] - first) as u64) << 32 | place as u64));
        if span * width.max(SUMS_PER_ITEM) > SUMS_PER_ITEM * self.keys.len() {
            match self.keys.len() {
                ..MANY_ITEMS => self.keys.sort_unstable(),
                _ => radsort::sort_by_key(&mut self.keys, |key| (key >> 32) as u32),
            }
            return false;
        }
        self.sums.resize((span + 1) * width, 0);
        for &key in &self.keys {
            let Item { weight, label, .. } = item_of(key, items, labels);
            criterion.add(&mut self.sums[(key >> 32) as usize * width..][..width], weight.into(), label);
        }
        self.accumulate(criterion, span);
        true
    }

    /// Moves the sorted items from rank `low` on to the `left` one by one, and shows `each` every rank's cut.
    #[inline]
    pub fn walk<C: Criterion>(
        &self,
        (criterion, total): (&C, &[i64]),
        (items, labels): (&Items, &[i64]),
        low: Rank,
        left: &mut [i64],
        mut each: impl FnMut(Rank, &[i64], Gain),
    ) {
        let rank = |key: u64| self.highs[0] + (key >> 32) as Rank;
        let (left, total) = (&mut left[..criterion.width()], &total[..criterion.width()]);
        let (keys, mut digest) =
            (&self.keys[self.keys.partition_point(|&key| rank(key) < low)..], criterion.digest(left, total));
        for (turn, &key) in keys.iter().enumerate() {
            let gain = criterion.cross(left, total, &mut digest, item_of(key, items, labels));
            // No cut parts equal ranks. A branch on that would be hard to predict.
            let is_inside = keys.get(turn + 1).is_some_and(|next| next >> 32 == key >> 32);
            each(
                rank(key),
                left,
                Gain { value: select_unpredictable(is_inside, f64::NAN, gain.value), ..gain },
            );
        }
    }

    /// Adds a bin for each rank of the sorted items, with the sums of that rank alone.
    pub fn count_sorted(&mut self, criterion: &impl Criterion, items: &Items, labels: &[i64]) {
        for equal in self.keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let start = self.sums.len();
            self.highs.push(self.highs[0] + (equal[0] >> 32) as Rank);
            self.sums.resize(start + criterion.width(), 0);
            for Item { weight, label, .. } in equal.iter().map(|&key| item_of(key, items, labels)) {
                criterion.add(&mut self.sums[start..], weight.into(), label);
            }
        }
    }

    /// Starts again with an empty bin, and then one for each of the ranks below `span` that some item has.
    pub fn count_all(
        &mut self,
        criterion: &impl Criterion,
        items: &Items,
        labelled: &Labelled,
        ranks: &[Rank],
        span: usize,
    ) {
        let (width, weights, mut first) = (criterion.width(), items.weights(), 0);
        self.start(MISSING - 1, (span + 1) * width);
        self.tallies.resize(span, [0; 4]);
        for &(class, rows, _) in &labelled.runs {
            for (turn, (&rank, weight)) in
                ranks[first..first + rows].iter().zip(&weights[first..]).enumerate()
            {
                self.tallies[rank as usize][turn % 4] += weight;
            }
            for (sums, tally) in self.sums[width..].chunks_exact_mut(width).zip(&mut self.tallies) {
                criterion.add(sums, std::mem::take(tally).iter().sum::<i32>().into(), class as i64);
            }
            first += rows;
        }
        for ((&label, &weight), &rank) in labelled.numbers.iter().zip(weights).zip(ranks) {
            criterion.add(&mut self.sums[(rank as usize + 1) * width..][..width], weight.into(), label);
        }
        self.accumulate(criterion, span);
    }

    /// Turns the sums of each of `span` ranks after the first bin into running sums, and drops the empty ones.
    fn accumulate(&mut self, criterion: &impl Criterion, span: usize) {
        let (width, sums) = (criterion.width(), &mut self.sums);
        for bin in 1..=span {
            let (own, next) = (bin * width, self.highs.len() * width);
            if criterion.weight(&sums[own..own + width]) > 0 {
                (0..width).for_each(|slot| sums[next + slot] = sums[next - width + slot] + sums[own + slot]);
                self.highs.push(self.highs[0] + bin as Rank);
            }
        }
        sums.truncate(self.highs.len() * width);
    }
}

#[inline]
fn item_of(key: u64, items: &Items, labels: &[i64]) -> Item {
    let (position, weight) = (items.positions()[key as u32 as usize], items.weights()[key as u32 as usize]);
    Item { position: position as u32, weight: weight as u32, label: labels[position as usize] }
}

/// Adds to `sums` the `items` whose rank is at most `threshold`.
#[inline]
pub fn add_up_to(
    criterion: &impl Criterion,
    items: &Items,
    labelled: &Labelled,
    ranks: &[Rank],
    threshold: Rank,
    sums: &mut [i64],
) {
    let (weights, mut first) = (items.weights(), 0);
    for &(class, rows, _) in &labelled.runs {
        let weight = sum_up_to(ranks, items.padded_weights(), first..first + rows, threshold);
        criterion.add(sums, weight.into(), class as i64);
        first += rows;
    }
    let sums = &mut sums[..criterion.width()];
    for ((&label, &weight), &rank) in labelled.numbers.iter().zip(weights).zip(ranks) {
        criterion.add(sums, i64::from(weight) * i64::from(rank <= threshold), label);
    }
}
