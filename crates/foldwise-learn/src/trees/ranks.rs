//! Each feature as small whole numbers in the order of its values.

use foldwise_core::table::number::{ROUNDER, any_of, are_whole, extent, sort_key};
use foldwise_core::task::pick;
use foldwise_core::{Feature, Row};
use rayon::prelude::*;

use super::items::Items;

pub type Rank = i32;

/// The rank of a missing cell. Values rank from 1, and not every rank need be taken.
pub const MISSING: Rank = 0;

/// Whole numbers in a range shorter than this are their own ranks, with no sorting.
const WIDEST_UNSORTED: f64 = 128.0;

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

impl Ranks {
    fn narrowed(ranks: Vec<Rank>, count: usize) -> Self {
        match count {
            ..=0x100 => Self::Tiny(ranks.into_iter().map(|rank| rank as u8).collect()),
            0x101..=0x1_0000 => Self::Narrow(ranks.into_iter().map(|rank| rank as u16).collect()),
            _ => Self::Wide(ranks),
        }
    }
}

pub fn rank_all(features: &[Feature], rows: &[Row]) -> Vec<Ranked> {
    features.par_iter().map(|feature| Ranked::new(feature, rows)).collect()
}

impl Ranked {
    fn new(feature: &Feature, rows: &[Row]) -> Self {
        let cells = pick(&feature.values, rows);
        let (lowest, highest) = extent(&cells).unwrap_or_default();
        let (ranks, values) = if highest - lowest < WIDEST_UNSORTED && are_whole(&cells) {
            by_offset(&cells, lowest, highest)
        } else {
            let (ranks, values) = by_sorting(&cells, lowest);
            (Ranks::narrowed(ranks, values.len()), values)
        };
        Self {
            ranks,
            values,
            categorical: feature.levels.is_some(),
            has_missing: any_of(&cells, f64::is_nan),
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

fn by_offset(cells: &[f64], lowest: f64, highest: f64) -> (Ranks, Vec<f64>) {
    let rank = |cell: f64| {
        if cell.is_nan() { MISSING as u8 } else { (cell - lowest + (ROUNDER + 1.0)).to_bits() as u8 }
    };
    let values = (0..=(highest - lowest) as u8).map(|step| lowest + f64::from(step));
    (
        Ranks::Tiny(cells.iter().copied().map(rank).collect()),
        std::iter::once(f64::NAN).chain(values).collect(),
    )
}

/// Cells at the `lowest` value, which in sparse data most are, need no sorting.
fn by_sorting(cells: &[f64], lowest: f64) -> (Vec<Rank>, Vec<f64>) {
    // The bits of a positive float sort as it does, and those of a narrow one take half the passes.
    let (mut sorted, mut kept) = (vec![(0, 0); cells.len()], 0);
    for (&cell, position) in cells.iter().zip(0_u32..) {
        sorted[kept] = (((cell - lowest) as f32).to_bits(), position);
        kept += usize::from(cell > lowest);
    }
    sorted.truncate(kept);
    radsort::sort_by_key(&mut sorted, |&(key, _)| key);
    // In a loop of their own, the look-ups wait on memory side by side.
    let mut values = Vec::with_capacity(kept + 2);
    values.extend(
        [f64::NAN, lowest + 0.0].into_iter().chain(sorted.iter().map(|entry| cells[entry.1 as usize] + 0.0)),
    );
    let (in_order, mut settled) = (&mut values[2..], 0);
    while let Some(place) = in_order[settled..].windows(2).position(|pair| pair[0] > pair[1]) {
        let place = settled + place;
        let key = sorted[place].0;
        let start = place - sorted[..place].iter().rev().take_while(|other| other.0 == key).count();
        settled = place + sorted[place..].iter().take_while(|other| other.0 == key).count();
        sorted[start..settled].sort_unstable_by_key(|entry| sort_key(cells[entry.1 as usize]));
        in_order[start..settled].sort_unstable_by(f64::total_cmp);
    }
    let mut ranks: Vec<Rank> = cells.iter().map(|cell| if cell.is_nan() { MISSING } else { 1 }).collect();
    let (mut rank, mut last) = (1, lowest);
    for (place, entry) in (2..).zip(&sorted) {
        let value = values[place];
        rank += usize::from(value != std::mem::replace(&mut last, value));
        (ranks[entry.1 as usize], values[rank]) = (rank as Rank, value);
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
        let (ranks, values) = by_sorting(&[above, -0.3, f64::NAN, 0.3, below, above, 0.3], below);
        assert_eq!(ranks, [4, 2, MISSING, 3, 1, 4, 3]);
        assert_eq!(values[1..], [below, -0.3, 0.3, above]);
    }

    #[test]
    fn a_far_lowest_cell_does_not_blur_the_others() {
        let (ranks, values) = by_sorting(&[2.5, -1e30, 0.5, 1e60, -0.0, 1e50, 0.0, -1e30], -1e30);
        assert_eq!(ranks, [4, 1, 3, 6, 2, 5, 2, 1]);
        assert_eq!(values[1..], [-1e30, 0.0, 0.5, 2.5, 1e50, 1e60]);
    }
}
