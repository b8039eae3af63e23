//! Kernel rows, kept within a fixed budget of memory.

use std::cell::RefCell;

use foldwise_numeric::kernel::add_rows_precisely;

/// The most numbers that one cache holds: 32 MB.
pub const BUDGET: usize = 8 << 20;

/// Up to this many numbers stay in the processor's own cache, where keeping a row costs nothing.
const CHEAP: usize = 1 << 16;

const ABSENT: u32 = u32::MAX;

thread_local! {
    /// Memory of finished caches. Touching fresh pages costs more than computing the rows in them.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// When it is full, the rows that came first leave first.
pub struct RowCache {
    numbers: Vec<f32>,
    length: usize,
    capacity: usize,
    slot_of: Vec<u32>,
    owners: Vec<u32>,
    next: usize,
    /// Slots whose rows were given up, which are filled first.
    released: Vec<u32>,
}

impl RowCache {
    /// A cache for up to `length` rows of that length.
    pub fn new(length: usize) -> Self {
        let numbers = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        let capacity = (BUDGET / length.max(1)).max(2);
        Self {
            numbers,
            length,
            capacity,
            slot_of: Vec::new(),
            owners: Vec::new(),
            next: 0,
            released: Vec::new(),
        }
    }

    #[inline]
    pub fn lacks(&self, point: usize) -> bool {
        self.slot_of.get(point).is_none_or(|&slot| slot == ABSENT)
    }

    /// How many rows it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The slot of `point`'s row, which `compute` fills if it is absent. Slot `keep` stays as it is.
    #[inline]
    pub fn fetch(&mut self, point: usize, keep: Option<usize>, compute: impl FnOnce(&mut [f32])) -> usize {
        self.slot_of.resize(self.length, ABSENT);
        if self.slot_of[point] != ABSENT {
            return self.slot_of[point] as usize;
        }
        let slot = self.released.pop().map_or_else(|| self.vacate(keep), |slot| slot as usize);
        self.owners[slot] = point as u32;
        self.slot_of[point] = slot as u32;
        let end = (slot + 1) * self.length;
        if self.numbers.len() < end {
            self.numbers.resize(end, 0.0);
        }
        compute(&mut self.numbers[end - self.length..end]);
        slot
    }

    /// Empties the slot whose turn it is, when none is released.
    fn vacate(&mut self, keep: Option<usize>) -> usize {
        let slot = if keep == Some(self.next) { (self.next + 1) % self.capacity } else { self.next };
        self.next = (slot + 1) % self.capacity;
        match self.owners.get(slot) {
            Some(&owner) => self.slot_of[owner as usize] = ABSENT,
            None => self.owners.push(ABSENT),
        }
        slot
    }

    /// Gives up the row of `point`, which was just used and is unlikely to be needed again.
    pub fn release(&mut self, point: usize) {
        if self.owners.len() * self.length > CHEAP {
            self.released.push(std::mem::replace(&mut self.slot_of[point], ABSENT));
        }
    }

    /// Updates the `gradients` for those `changes` of multipliers whose rows are here, and returns the others.
    pub fn apply(&self, changes: &[(usize, f64)], gradients: &mut [f64]) -> Vec<(usize, f64)> {
        let (mut picks, mut others) = (Vec::new(), Vec::new());
        for &(point, change) in changes {
            match self.slot_of.get(point) {
                None | Some(&ABSENT) => others.push((point, change)),
                Some(&slot) => picks.push((slot as usize, -change)),
            }
        }
        add_rows_precisely(&self.numbers, &picks, gradients);
        others
    }

    #[inline]
    pub fn row(&self, slot: usize) -> &[f32] {
        &self.numbers[slot * self.length..][..self.length]
    }
}

impl Drop for RowCache {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.numbers)));
    }
}

#[cfg(test)]
mod tests {
    use foldwise_core::hash::{below, mix};

    use super::*;

    #[test]
    fn a_full_cache_that_releases_rows_never_gives_another_points_row() {
        const LENGTH: usize = 1 << 14;
        let mut cache = RowCache::new(LENGTH);
        cache.capacity = 7;
        for turn in 0..500 {
            let first = below(mix(1, turn), 12);
            let second = (first + 1 + below(mix(2, turn), 11)) % 12;
            let kept = cache.fetch(first, None, |row| row.fill(first as f32));
            let other = cache.fetch(second, Some(kept), |row| row.fill(second as f32));
            assert_eq!([cache.row(kept)[9], cache.row(other)[9]], [first as f32, second as f32]);
            if turn % 3 == 0 {
                cache.release(first);
            }
            let (mut gradients, changes) = (vec![0.0; LENGTH], [(first, -1.0), (second, -100.0), (13, 1.0)]);
            let absent = cache.apply(&changes, &mut gradients);
            let rest: f64 = absent.iter().map(|&(point, change)| -change * point as f64).sum();
            assert_eq!(gradients[LENGTH - 1] + rest, (first + 100 * second) as f64 - 13.0);
        }
        assert_eq!(cache.owners.len(), 7);
    }
}
