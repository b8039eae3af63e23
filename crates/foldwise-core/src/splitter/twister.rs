//! The Mersenne Twister (Matsumoto and Nishimura, 1998), drawn from as NumPy's `RandomState` does.
//!
//! It is written here because its state has to pass to and from NumPy, and the crates keep theirs private.

use crate::hash::mix;

const WORDS: usize = 624;
const SHIFT: usize = 397;

/// A random generator that shuffles exactly as `numpy.random.RandomState` does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twister {
    key: [u32; WORDS],
    /// The key, tempered.
    draws: [u32; WORDS],
    position: usize,
}

impl Twister {
    /// The generator of `RandomState(seed)`. A seed too large for NumPy is first hashed to 32 bits.
    pub fn new(seed: u64) -> Self {
        let mut key = [u32::try_from(seed).unwrap_or(mix(0, seed) as u32); WORDS];
        for word in 1..WORDS {
            let previous = key[word - 1];
            key[word] = (previous ^ (previous >> 30)).wrapping_mul(1_812_433_253).wrapping_add(word as u32);
        }
        Self::from_state(key, WORDS)
    }

    /// Resumes from the key and position of `RandomState.get_state()`.
    pub fn from_state(key: [u32; WORDS], position: usize) -> Self {
        Self { key, draws: key.map(temper), position: position.min(WORDS) }
    }

    /// The key and position for `RandomState.set_state()`.
    pub fn state(&self) -> (&[u32; WORDS], usize) {
        (&self.key, self.position)
    }

    pub(crate) fn next(&mut self) -> u32 {
        self.refill();
        self.position += 1;
        self.draws[self.position - 1]
    }

    /// A number below `bound`, for draws that need not equal NumPy's.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.next()) * bound as u64) >> 32) as usize
    }

    /// Swaps each place, from the last down, with a place drawn at or before it.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        let mut last = items.len().saturating_sub(1);
        let mut partners = [0; WORDS];
        while last > 0 {
            // Drawing a batch without a branch lets the swaps wait on memory side by side.
            let drawn = self.draw_partners(last as u32, &mut partners);
            for &partner in &partners[..drawn] {
                items.swap(last, partner as usize);
                last -= 1;
            }
        }
    }

    pub(crate) fn permutation(&mut self, length: usize) -> Vec<u32> {
        let mut items: Vec<u32> = (0..length as u32).collect();
        self.shuffle(&mut items);
        items
    }

    /// Draws for `last` and the places below it, until the key or the bit length of `last` runs out.
    fn draw_partners(&mut self, last: u32, partners: &mut [u32; WORDS]) -> usize {
        self.refill();
        let mask = u32::MAX >> last.leading_zeros();
        let (mut place, mut position) = (last, self.position);
        while position < WORDS && place > mask >> 1 {
            let partner = self.draws[position] & mask;
            partners[(last - place) as usize] = partner;
            place -= u32::from(partner <= place);
            position += 1;
        }
        self.position = position;
        (last - place) as usize
    }

    fn refill(&mut self) {
        if self.position < WORDS {
            return;
        }
        let key = &mut self.key;
        for word in 0..WORDS - SHIFT {
            key[word] = twist(key[word], key[word + 1], key[word + SHIFT]);
        }
        for word in WORDS - SHIFT..WORDS - 1 {
            key[word] = twist(key[word], key[word + 1], key[word + SHIFT - WORDS]);
        }
        key[WORDS - 1] = twist(key[WORDS - 1], key[0], key[SHIFT - 1]);
        self.draws.iter_mut().zip(key).for_each(|(draw, word)| *draw = temper(*word));
        self.position = 0;
    }
}

#[inline]
fn twist(word: u32, next: u32, far: u32) -> u32 {
    let joined = (word & 0x8000_0000) | (next & 0x7fff_ffff);
    far ^ (joined >> 1) ^ ((joined & 1).wrapping_neg() & 0x9908_b0df)
}

#[inline]
fn temper(mut word: u32) -> u32 {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c_5680;
    word ^= (word << 15) & 0xefc6_0000;
    word ^ (word >> 18)
}
