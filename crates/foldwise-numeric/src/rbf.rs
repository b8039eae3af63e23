//! The RBF kernel from [products](crate::sparse), which is quicker than from gaps but rounds more.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x16, prelude::*};

use crate::exp::halve;
use crate::kernel::add_scaled;
use crate::points::{LANES, Lanes, Points, padded};
use crate::sparse::{Queries, TILE, tile_from};

/// How many weighted kernels are summed in single precision.
const RUN: usize = 32;

/// The greatest squared length at which this kernel's rounding cannot reach `tolerance` through
/// multipliers as `large` as that.
pub fn longest_allowed(large: f64, tolerance: f64) -> f32 {
    /// A bound on a kernel's error for each unit of squared length, with room to spare.
    const ROUNDING: f64 = 5e-6;
    (tolerance / ROUNDING / large.max(1.0)) as f32
}

/// The squared lengths of some points, for whole tiles. The unit is the distance that halves a kernel.
#[derive(Clone, Debug)]
pub struct Lengths(Vec<Lanes>);

impl Lengths {
    /// The lengths of `points`.
    pub fn of(points: &Points) -> Self {
        let blocks = points.len().div_ceil(LANES);
        let mut lengths = vec![Lanes::default(); blocks.next_multiple_of(TILE)];
        for (block, sums) in lengths[..blocks].iter_mut().enumerate() {
            for lanes in points.block(block) {
                sums.0.iter_mut().zip(lanes.0).for_each(|(sum, x)| *sum += x * x);
            }
            sums.0 = sums.0.map(|sum| sum * LOG2_E);
        }
        Self(lengths)
    }

    /// Whether none is above `longest`.
    pub fn are_within(&self, longest: f32) -> bool {
        self.0.iter().flat_map(|lanes| lanes.0).all(|length| length <= longest * LOG2_E)
    }
}

/// Points whose kernel with others is wanted.
#[derive(Default)]
pub struct Sources(Queries);

impl Sources {
    /// Adds one.
    #[inline]
    pub fn push(&mut self, point: impl ExactSizeIterator<Item = f32>) {
        self.0.push(point.map(|x| (-2.0 * LOG2_E * x, LOG2_E * x * x)));
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lengths: &[Lanes; TILE]) -> [f32x16<S>; TILE] {
    [lengths[0].load(simd), lengths[1].load(simd), lengths[2].load(simd), lengths[3].load(simd)]
}

vectorised! {
    /// Fills `rows`, each of padded length, with the kernel of each point and each of `sources` in turn.
    pub fn rows<S>(simd, points: &Points, lengths: &Lengths, sources: &Sources, rows: &mut [f32]) {
        let length = padded(points.len());
        for (first, lengths) in (0..).step_by(TILE).zip(lengths.0.as_chunks().0) {
            let tile = tile_from(points, first);
            for (source, row) in rows.chunks_exact_mut(length).enumerate() {
                let distances = sources.0.distances(simd, source, tile, load(simd, lengths));
                for (row, distances) in row[first * LANES..].chunks_exact_mut(LANES).zip(distances) {
                    halve(distances).store_slice(row);
                }
            }
        }
    }
}

vectorised! {
    /// Adds to each point's entry of `sums` its kernel with each of `sources`, times that one's weight.
    pub fn add_weighted<S>(simd, points: &Points, lengths: &Lengths, sources: &Sources, weights: &[f32], sums: &mut [f64]) {
        let tiles = lengths.0.as_chunks().0.iter().zip(sums[..padded(points.len())].chunks_mut(TILE * LANES));
        for (first, (lengths, sums)) in (0..).step_by(TILE).zip(tiles) {
            let tile = tile_from(points, first);
            for (run, weights) in weights.chunks(RUN).enumerate() {
                let mut parts = [f32x16::splat(simd, 0.0); TILE];
                for (source, &weight) in (run * RUN..).zip(weights) {
                    let distances = sources.0.distances(simd, source, tile, load(simd, lengths));
                    for block in 0..TILE {
                        parts[block] = halve(distances[block]).mul_add(weight, parts[block]);
                    }
                }
                for (sums, part) in sums.chunks_exact_mut(LANES).zip(parts) {
                    add_scaled(simd, [part], [1.0], sums);
                }
            }
        }
    }
}
