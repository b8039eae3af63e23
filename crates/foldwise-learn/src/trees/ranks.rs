//! Each feature as small whole numbers in the order of its values.

use foldwise_core::table::number::sort_key;
use foldwise_core::{Feature, Row};
use rayon::prelude::*;

use super::items::Items;

pub type Rank = i32;

/// The rank of a missing cell. Values rank from 1, and not every rank need be taken.
pub const MISSING: Rank = 0;

/// One feature on a list of rows, which are known by their position in that list.
pub struct Ranked {
    ranks: Ranks,
    /// The value of each rank.
    pub values: Vec<f64>,
    pub categorical: bool,
    pub has_missing: bool,
}

/// Narrow ranks keep more rows in the processor's cache.
enum Ranks {
    Tiny(Vec<u8>),
    Narrow(Vec<u16>),
    Wide(Vec<Rank>),
}

pub fn rank_all(features: &[Feature], rows: &[Row]) -> Vec<Ranked> {
    features.par_iter().map(|feature| Ranked::new(feature, rows)).collect()
}

impl Ranked {
    fn new(feature: &Feature, rows: &[Row]) -> Self {
        let cells: Vec<f64> = rows.iter().map(|&row| feature.values[row as usize] + 0.0).collect();
        let (ranks, values) = by_offset(&cells).unwrap_or_else(|| by_sorting(&cells));
        let ranks = if values.len() <= 1 << 8 {
            Ranks::Tiny(ranks.into_iter().map(|rank| rank as u8).collect())
        } else if values.len() <= 1 << 16 {
            Ranks::Narrow(ranks.into_iter().map(|rank| rank as u16).collect())
        } else {
            Ranks::Wide(ranks)
        };
        Self {
            ranks,
            values,
            categorical: feature.levels.is_some(),
            has_missing: cells.iter().any(|cell| cell.is_nan()),
        }
    }

    #[inline]
    pub fn rank(&self, position: u32) -> Rank {
        match &self.ranks {
            Ranks::Tiny(ranks) => ranks[position as usize].into(),
            Ranks::Narrow(ranks) => ranks[position as usize].into(),
            Ranks::Wide(ranks) => ranks[position as usize],
        }
    }
}

/// The ranks of one node's items, in one feature at a time.
#[derive(Default)]
pub struct Gathered {
    ranks: Vec<Rank>,
    feature: Option<u32>,
}

impl Gathered {
    /// Must come before the ranks of another node are asked for.
    pub fn forget(&mut self) {
        self.feature = None;
    }

    /// The rank of each of the padded positions of `items`.
    #[inline]
    pub fn ranks(&mut self, items: &Items, feature: u32, ranked: &Ranked) -> &[Rank] {
        let positions = items.padded_positions();
        if self.ranks.len() < positions.len() {
            self.ranks.resize(positions.len(), 0);
        }
        let gathered = &mut self.ranks[..positions.len()];
        if self.feature.replace(feature) != Some(feature) {
            match &ranked.ranks {
                Ranks::Tiny(ranks) => gather(ranks, positions, gathered),
                Ranks::Narrow(ranks) => gather(ranks, positions, gathered),
                Ranks::Wide(ranks) => gather(ranks, positions, gathered),
            }
        }
        gathered
    }
}

fn gather<T: Copy + Into<Rank>>(ranks: &[T], positions: &[i32], gathered: &mut [Rank]) {
    for (gathered, positions) in
        gathered.as_chunks_mut::<16>().0.iter_mut().zip(positions.as_chunks::<16>().0)
    {
        for (gathered, &position) in gathered.iter_mut().zip(positions) {
            *gathered = ranks[position as u32 as usize].into();
        }
    }
}

/// Whole numbers in a short range are their own ranks, with no sorting.
fn by_offset(cells: &[f64]) -> Option<(Vec<Rank>, Vec<f64>)> {
    const WIDEST: i64 = 128;
    let (mut lowest, mut highest) = (i32::MAX, i32::MIN);
    for &cell in cells.iter().filter(|cell| !cell.is_nan()) {
        if f64::from(cell as i32) != cell {
            return None;
        }
        (lowest, highest) = (lowest.min(cell as i32), highest.max(cell as i32));
    }
    (i64::from(highest) - i64::from(lowest) < WIDEST).then(|| {
        let rank = |&cell: &f64| if cell.is_nan() { MISSING } else { cell as i32 - lowest + 1 };
        let values = std::iter::once(f64::NAN).chain((lowest..=highest).map(f64::from));
        (cells.iter().map(rank).collect(), values.collect())
    })
}

fn by_sorting(cells: &[f64]) -> (Vec<Rank>, Vec<f64>) {
    // Single words sort fastest, so a position takes the place of its cell's last bits.
    let last_bits = cells.len().next_power_of_two() as i64 - 1;
    let present = cells.iter().zip(0..).filter(|(cell, _)| !cell.is_nan());
    let mut sorted = Vec::with_capacity(cells.len());
    sorted.extend(present.map(|(&cell, position)| sort_key(cell) & !last_bits | position));
    sorted.sort_unstable_by_key(|word| word & !last_bits);
    let cell_of = |word: i64| cells[(word & last_bits) as usize];
    if !sorted.is_sorted_by(|&a, &b| cell_of(a) <= cell_of(b)) {
        sorted.sort_by_key(|&word| sort_key(cell_of(word)));
    }
    let (mut ranks, mut values, mut rank) = (vec![MISSING; cells.len()], vec![f64::NAN; sorted.len() + 1], 0);
    let mut last = f64::NAN;
    for word in sorted {
        rank += usize::from(cell_of(word) != std::mem::replace(&mut last, cell_of(word)));
        (ranks[(word & last_bits) as usize], values[rank]) = (rank as Rank, last);
    }
    values.truncate(rank + 1);
    values.shrink_to_fit();
    (ranks, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_that_differ_in_their_last_bit_keep_their_order() {
        let (above, below) = (0.3_f64.next_up(), (-0.3_f64).next_down());
        let (ranks, values) = by_sorting(&[above, -0.3, f64::NAN, 0.3, below, above, 0.3]);
        assert_eq!(ranks, [4, 2, MISSING, 3, 1, 4, 3]);
        assert_eq!(values[1..], [below, -0.3, 0.3, above]);
    }
}
