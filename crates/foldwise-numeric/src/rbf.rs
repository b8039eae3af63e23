//! The RBF kernel from [products](crate::sparse), which is quicker than from gaps but rounds more.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x16, prelude::*};

use crate::exp::half_power;
use crate::kernel::{Kernel, add_scaled};
use crate::packet::{PACKET, Packets, are_dense};
use crate::points::{LANES, Lanes, Points};
use crate::sparse::Queries;
use crate::table;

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
        let in_units = |sums: [f32; LANES]| Lanes(sums.map(|sum| sum * LOG2_E));
        Self(points.squared_lengths().map(|blocks| blocks.map(in_units)).collect())
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> &[Lanes] {
        self.0.as_flattened()
    }

    /// Whether none is above `longest`, which is in the points' own units.
    pub fn are_within(&self, longest: f32) -> bool {
        self.0.iter().flatten().flat_map(|lanes| lanes.0).all(|length| length <= longest * LOG2_E)
    }
}

/// Whether the kernels of points like this one cost far less when several are computed together.
pub fn favours_packets(point: impl ExactSizeIterator<Item = f32>) -> bool {
    /// With fewer coordinates, the exponential is much of the cost.
    const MANY: usize = 32;
    point.len() >= MANY && are_dense(point)
}

/// What a source's coordinate multiplies another point's by, and what it adds to every squared distance.
#[inline(always)]
pub(crate) fn factor_and_part(coordinate: f32) -> (f32, f32) {
    (-2.0 * LOG2_E * coordinate, LOG2_E * coordinate * coordinate)
}

/// Points whose kernel with others is wanted.
pub struct Sources(Layout);

enum Layout {
    Apart(Queries),
    Packed(Packets),
}

impl Sources {
    /// `count` of them, where `point` gives the coordinates of each.
    #[inline]
    pub fn new<P: ExactSizeIterator<Item = f32>>(count: usize, point: impl Fn(usize) -> P) -> Self {
        let axes = |source: usize| point(source).map(factor_and_part);
        if count >= PACKET / 2 && favours_packets(point(0)) {
            return Self(Layout::Packed(Packets::new(count, point(0).len(), axes)));
        }
        let mut queries = Queries::default();
        (0..count).for_each(|source| queries.push(point(source), |_, x| factor_and_part(x)));
        Self(Layout::Apart(queries))
    }

    /// Fills `rows`, each of padded length, with the kernel of each of `points` and each source in turn.
    #[inline]
    pub fn rows(&self, points: &Points, lengths: &Lengths, rows: &mut [f32]) {
        match &self.0 {
            Layout::Apart(queries) => rows_apart(points, lengths, queries, rows),
            Layout::Packed(packets) => table::rows(Kernel::Rbf, points, lengths.blocks(), packets, rows),
        }
    }

    /// Adds to each point's entry of `sums` its kernel with each source, times that one's weight.
    pub fn add_weighted(&self, points: &Points, lengths: &Lengths, weights: &[f64], sums: &mut [f64]) {
        match &self.0 {
            Layout::Apart(queries) => add_apart(points, lengths, queries, weights, sums),
            Layout::Packed(packets) => add_packed(points, lengths, packets, weights, sums),
        }
    }
}

vectorised! {
    fn rows_apart<S>(simd, points: &Points, lengths: &Lengths, sources: &Queries, rows: &mut [f32]) {
        let mut rows = rows.as_chunks_mut::<LANES>().0.as_chunks_mut::<2>().0.iter_mut();
        for source in sources.iter() {
            for ((blocks, lengths), row) in points.pairs().zip(&lengths.0).zip(&mut rows) {
                let [first, second] = source.distances(simd, |axis| [&blocks[0][axis], &blocks[1][axis]], lengths);
                half_power(first).store_array(&mut row[0]);
                half_power(second).store_array(&mut row[1]);
            }
        }
    }
}

vectorised! {
    fn add_apart<S>(simd, points: &Points, lengths: &Lengths, sources: &Queries, weights: &[f64], sums: &mut [f64]) {
        let weighted: Vec<_> = sources.iter().zip(weights.iter().map(|&weight| weight as f32)).collect();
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

vectorised! {
    fn add_packed<S>(simd, points: &Points, lengths: &Lengths, packets: &Packets, weights: &[f64], sums: &mut [f64]) {
        for (first, weights) in (0..).step_by(RUN / PACKET).zip(weights.chunks(RUN / PACKET * PACKET)) {
            for ((block, lengths), sums) in lengths.blocks().iter().enumerate().zip(sums.chunks_exact_mut(LANES)) {
                let mut part = f32x16::splat(simd, 0.0);
                for (packet, weights) in packets.starting_at(first).zip(weights.chunks(PACKET)) {
                    for (distances, &weight) in packet.distances(simd, points.block(block), lengths).into_iter().zip(weights) {
                        part = half_power(distances).mul_add(weight as f32, part);
                    }
                }
                add_scaled(simd, [part], [1.0], sums);
            }
        }
    }
}
