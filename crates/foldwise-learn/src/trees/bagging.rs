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

    /// For each place, that of its last copy: leaving out any copy removes the last one's weight.
    pub fn last_copies(&self) -> Vec<u32> {
        let mut last_of_first = self.firsts.clone();
        self.firsts.iter().zip(0..).for_each(|(&first, place)| last_of_first[first as usize] = place);
        self.firsts.iter().map(|&first| last_of_first[first as usize]).collect()
    }
}
