//! A node's exact sums up to each of some ranks.

use foldwise_numeric::partition::{places_within, sum_up_to};

use super::criterion::Criterion;
use super::items::{Items, Labelled};
use super::ranks::{MISSING, Rank};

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

    /// Adds a bin for each rank after the first bin's, up to `last`, that some item has.
    pub fn extend_to<C: Criterion>(
        &mut self,
        criterion: &C,
        items: &Items,
        labels: &[i64],
        ranks: &[Rank],
        last: Rank,
    ) {
        let (first, span) = (self.highs[0], (last - self.highs[0]) as usize);
        if span == 0 {
            return;
        }
        if self.places.len() < ranks.len() {
            self.places.resize(ranks.len(), 0);
        }
        let found = places_within(ranks, first + 1, last, &mut self.places);
        let places =
            self.places[..found].iter().map(|&place| place as usize).take_while(|&place| place < items.len());
        self.keys.clear();
        self.keys.extend(places.map(|place| ((ranks[place] - first) as u64) << 32 | place as u64));
        let (positions, weights) = (items.positions(), items.weights());
        let add = |sums: &mut [i64], key: u64| {
            criterion.add(
                sums,
                weights[key as u32 as usize].into(),
                labels[positions[key as u32 as usize] as usize],
            );
        };
        let width = criterion.width();
        if span > self.keys.len() {
            return self.sort(width, add);
        }
        self.sums.resize((span + 1) * width, 0);
        self.keys.iter().for_each(|&key| add(&mut self.sums[(key >> 32) as usize * width..][..width], key));
        self.accumulate(criterion, span);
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

    #[inline]
    fn sort(&mut self, width: usize, add: impl Fn(&mut [i64], u64)) {
        self.keys.sort_unstable();
        self.highs.resize(self.keys.len() + 1, 0);
        self.sums.resize(self.highs.len() * width, 0);
        let (highs, sums, mut bin) = (&mut self.highs[..], &mut self.sums[..], 0);
        let (first, mut last_rank) = (highs[0], highs[0]);
        for &key in &self.keys {
            let rank = first + (key >> 32) as Rank;
            let next = bin + usize::from(rank != last_rank);
            (0..width).for_each(|slot| sums[next * width + slot] = sums[bin * width + slot]);
            add(&mut sums[next * width..][..width], key);
            (highs[next], bin, last_rank) = (rank, next, rank);
        }
        self.highs.truncate(bin + 1);
        self.sums.truncate((bin + 1) * width);
    }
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
