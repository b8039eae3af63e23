//! A coarse look at eight features of a tree's node at once, to tell which are worth a [sweep](crate::cuts).
//!
//! A row's eight bins lie side by side, so counting it takes one look-up where sweeps take eight.

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::cuts::Node;
use crate::gain::Lefts;

/// The features in a panel.
pub const FEATURES: usize = 8;

/// The most bins of a feature. One more stays empty before them, and then every slot fits in a byte.
pub const BINS: usize = 31;
const SLOTS: usize = (BINS + 1) * FEATURES;

/// How a feature's bins are cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binning {
    /// Each bin against the rest.
    Levels,
    /// After each bin.
    Values,
    /// After each bin, and inside any but the first.
    Ranges,
}

/// The bins of some rows in up to eight features.
#[derive(Clone, Debug)]
pub struct Panel {
    slots: Vec<[u8; FEATURES]>,
    bins: usize,
    /// All ones for a feature whose cuts send several bins left.
    ordered: [i32; FEATURES],
    /// The same for one that is cut inside its bins.
    coarse: [i32; FEATURES],
}

impl Panel {
    /// A panel whose features have all of `rows` rows in one bin.
    pub fn new(rows: usize) -> Self {
        let slots = vec![std::array::from_fn(|place| (FEATURES + place) as u8); rows];
        Self { slots, bins: 1, ordered: [0; FEATURES], coarse: [0; FEATURES] }
    }

    /// Sets the feature at `place`, given each row's bin below `count`, which is at most [`BINS`].
    pub fn set(&mut self, place: usize, binning: Binning, count: usize, bins: impl Iterator<Item = u8>) {
        assert!(count <= BINS && place < FEATURES);
        self.slots
            .iter_mut()
            .zip(bins)
            .for_each(|(slots, bin)| slots[place] = (bin + 1) * FEATURES as u8 + place as u8);
        self.bins = self.bins.max(count);
        self.ordered[place] = -i32::from(binning != Binning::Levels);
        self.coarse[place] = -i32::from(binning == Binning::Ranges);
    }

    /// Whether some feature is cut inside its bins.
    pub fn is_coarse(&self) -> bool {
        self.coarse != [0; FEATURES]
    }
}

vectorised! {
    /// For each feature of `panel`, a bound on its gains in the node whose rows are at `positions`; and the best
    /// gain of a firm cut in any of them, or −∞.
    pub fn survey<S>(simd, panel: &Panel, positions: &[i32], node: &Node<'_>, sums: &mut Vec<i32>) -> ([f32; FEATURES], f32) {
        if sums.len() < SLOTS * node.channels.len() {
            sums.resize(SLOTS * node.channels.len(), 0);
        }
        for (channel, sums) in node.channels.iter().zip(sums.as_chunks_mut::<SLOTS>().0) {
            sums[..(panel.bins + 1) * FEATURES].fill(0);
            let amounts = &node.amounts[channel.first_amount..][..channel.rows];
            for (&position, &amount) in positions[channel.first_row..].iter().zip(amounts) {
                for slot in &panel.slots[position as u32 as usize] {
                    sums[usize::from(*slot)] += amount;
                }
            }
            let (mut running, ordered) = (i32x8::splat(simd, 0), i32x8::load_array(simd, panel.ordered));
            for sums in &mut sums.as_chunks_mut::<FEATURES>().0[1..=panel.bins] {
                running = (running & ordered) + i32x8::load_array_ref(simd, sums);
                running.store_array(sums);
            }
        }
        // With their number known, the loops over two channels unroll.
        match *node.channels {
            _ if node.entropy.is_some() => score::<S, true>(simd, panel, node, sums),
            [first, second] => score::<S, false>(simd, panel, &Node { channels: &[first, second], ..*node }, sums),
            _ => score::<S, false>(simd, panel, node, sums),
        }
    }
}

#[inline(always)]
fn score<S: Simd, const ENTROPY: bool>(
    simd: S,
    panel: &Panel,
    node: &Node<'_>,
    sums: &[i32],
) -> ([f32; FEATURES], f32) {
    let (mut highest, mut firm) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, f32::NEG_INFINITY));
    let is_coarse = i32x8::load_array(simd, panel.coarse).simd_lt(0);
    for bin in 0..panel.bins {
        let lefts = Lefts { sums, stride: SLOTS, slot: (bin + 1) * FEATURES, moved: None };
        let (gains, firm_gains) = lefts.gains::<S, ENTROPY>(simd, node);
        (highest, firm) = (highest.max(gains), firm.max(firm_gains));
        if bin > 0 && is_coarse.any_true() {
            highest =
                highest.max(is_coarse.select(lefts.bounds::<S, ENTROPY>(simd, node, gains, FEATURES), gains));
        }
    }
    (highest.to_array(), firm.reduce_max())
}
