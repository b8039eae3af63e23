//! The RBF kernel from [products](crate::sparse), which is quicker than from gaps but rounds more.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x16, prelude::*};

use crate::exp::half_power;
use crate::kernel::add_scaled;
use crate::points::{LANES, Lanes, Points};
use crate::sparse::Queries;

/// How many weighted kernels are summed in single precision.
const RUN: usize = 32;

/// The greatest squared length at which this kernel's rounding cannot reach `tolerance` through
/// multipliers as `large` as that.
pub fn longest_allowed(large: f64, tolerance: f64) -> f32 {
    /// A bound on a kernel's error for each unit of squared length, with room to spare.
    const ROUNDING: f64 = 5e-6;
    (tolerance / ROUNDING / large.max(1.0)) as f32
}

/// The squared lengths of some points. The unit is the distance that halves a kernel.
#[derive(Clone, Debug)]
pub struct Lengths(Vec<[Lanes; 2]>);

impl Lengths {
    /// The lengths of `points`.
    pub fn of(points: &Points) -> Self {
        let of_block = |block: &[Lanes]| {
            let mut sums = [0.0; LANES];
            for lanes in block {
                sums.iter_mut().zip(lanes.0).for_each(|(sum, x)| *sum += x * x);
            }
            Lanes(sums.map(|sum| sum * LOG2_E))
        };
        Self(points.pairs().map(|blocks| blocks.map(of_block)).collect())
    }

    /// Whether none is above `longest`, which is in the points' own units.
    pub fn are_within(&self, longest: f32) -> bool {
        self.0.iter().flatten().flat_map(|lanes| lanes.0).all(|length| length <= longest * LOG2_E)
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

vectorised! {
    /// Fills `rows`, each of padded length, with the kernel of each point and each of `sources` in turn.
    pub fn rows<S>(simd, points: &Points, lengths: &Lengths, sources: &Sources, rows: &mut [f32]) {
        let mut rows = rows.as_chunks_mut::<LANES>().0.as_chunks_mut::<2>().0.iter_mut();
        for source in sources.0.iter() {
            for ((blocks, lengths), row) in points.pairs().zip(&lengths.0).zip(&mut rows) {
                let [first, second] = source.distances(simd, |axis| [&blocks[0][axis], &blocks[1][axis]], lengths);
                half_power(first).store_array(&mut row[0]);
                half_power(second).store_array(&mut row[1]);
            }
        }
    }
}

vectorised! {
    /// Adds to each point's entry of `sums` its kernel with each of `sources`, times that one's weight.
    pub fn add_weighted<S>(simd, points: &Points, lengths: &Lengths, sources: &Sources, weights: &[f64], sums: &mut [f64]) {
        let weighted: Vec<_> = sources.0.iter().zip(weights.iter().map(|&weight| weight as f32)).collect();
        for ((blocks, lengths), sums) in points.pairs().zip(&lengths.0).zip(sums.chunks_exact_mut(2 * LANES)) {
            for run in weighted.chunks(RUN) {
                let mut parts = [f32x16::splat(simd, 0.0); 2];
                for &(source, weight) in run {
                    let [first, second] = source.distances(simd, |axis| [&blocks[0][axis], &blocks[1][axis]], lengths);
                    parts = [half_power(first).mul_add(weight, parts[0]), half_power(second).mul_add(weight, parts[1])];
                }
                add_scaled(simd, [parts[0]], [1.0], &mut sums[..LANES]);
                add_scaled(simd, [parts[1]], [1.0], &mut sums[LANES..]);
            }
        }
    }
}
