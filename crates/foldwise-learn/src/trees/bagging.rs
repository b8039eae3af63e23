//! How often each tree of a forest draws each row.
//!
//! A row's weight is Poisson(1), hashed from the tree, the row's own content, and which copy of that
//! content it is. No other row affects it, so a forest without some rows is the same forest less
//! their weights, in whatever order the rows come.

use foldwise_core::hash::{first_copies, mix};

use crate::copies::row_hashes;
use crate::method::Training;

pub struct Bagging {
    hashes: Vec<u64>,
    /// For each place, the first that holds the same row.
    firsts: Vec<u32>,
}

impl Bagging {
    pub fn new(training: &Training) -> Self {
        let hashes = row_hashes(training);
        Self { firsts: first_copies(&hashes), hashes }
    }

    /// The key from which each of `places` gets its weights, when just those are trained on.
    pub fn keys(&self, places: &[u32]) -> Vec<u32> {
        let mut seen = vec![0_u32; self.hashes.len()];
        let key = |&place: &u32| {
            let copies = &mut seen[self.firsts[place as usize] as usize];
            *copies += 1;
            mix(self.hashes[place as usize], (*copies).into()) as u32
        };
        places.iter().map(key).collect()
    }

    /// For each of `splits`, the places whose weights go when its own are left out: those of the last copies.
    pub fn last_copies(&self, splits: &mut [Vec<u32>]) {
        let mut last: Vec<u32> = self.firsts.clone();
        let earlier: Vec<u32> = self
            .firsts
            .iter()
            .zip(0..)
            .map(|(&first, place)| std::mem::replace(&mut last[first as usize], place))
            .collect();
        for places in splits {
            places.iter_mut().for_each(|place| *place = last[self.firsts[*place as usize] as usize]);
            places.sort_unstable();
            for copies in places.chunk_by_mut(|a, b| a == b) {
                (1..copies.len()).for_each(|copy| copies[copy] = earlier[copies[copy - 1] as usize]);
            }
        }
    }
}
