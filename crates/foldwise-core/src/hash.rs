//! Randomness as a hash of what it is for, so that no result depends on the order of work.

/// Folds `value` into `state` with the SplitMix64 finaliser (Steele, Lea and Flood, 2014).
#[inline]
pub fn mix(state: u64, value: u64) -> u64 {
    let mut bits = (state.rotate_left(23) ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Folds a cell into `state`. All missing cells hash alike, and so do the two zeros.
#[inline]
pub fn mix_number(state: u64, number: f64) -> u64 {
    mix(state, if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() })
}

/// Folds in two cells with one multiplication: enough to tell rows apart, but not to draw from.
///
/// Missing cells count as the lowest float, which is past the limit on cells. The two zeros hash alike.
#[inline]
pub fn absorb(state: u64, cells: [f64; 2]) -> u64 {
    let [first, second] = cells.map(|cell| (if cell > f64::MIN { cell } else { f64::MIN } + 0.0).to_bits());
    let product =
        u128::from(state ^ first ^ 0x243f_6a88_85a3_08d3) * u128::from(second ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// For each of `hashes`, the position of the first that equals it.
pub fn first_copies(hashes: &[u64]) -> Vec<u32> {
    // The keys are hashes already and are kept by the caller, so a table of positions is all it takes.
    let mut table = vec![0_u32; 3 * hashes.len()];
    let first_copy = |(&hash, position): (&u64, u32)| {
        let mut slot = below(hash, table.len());
        while table[slot] > 0 && hashes[table[slot] as usize - 1] != hash {
            slot = if slot > 0 { slot - 1 } else { table.len() - 1 };
        }
        if table[slot] == 0 {
            table[slot] = position + 1;
        }
        table[slot] - 1
    };
    hashes.iter().zip(0..).map(first_copy).collect()
}

/// Folds a name or a label into `state`.
pub fn mix_text(state: u64, words: &str) -> u64 {
    words.bytes().fold(mix(state, words.len() as u64), |state, byte| mix(state, byte.into()))
}

/// Maps a hash to a whole number below `bound`.
#[inline]
pub fn below(hash: u64, bound: usize) -> usize {
    ((u128::from(hash) * bound as u128) >> 64) as usize
}

/// Maps a hash to a number in `[0, 1)`.
#[inline]
pub fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1_u64 << 53) as f64
}
