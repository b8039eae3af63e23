//! Distances from queries to all points at once, for when a tree would prune little or cost more.
//!
//! Several queries share each load of the points, and take a distance as ‖p‖² − 2 p·q + ‖q‖², which is
//! one multiplication per coordinate. Its error is therefore relative to the lengths of the two points.

use fearless_simd::{f32x16, prelude::*};

use crate::box_tree::{BoxTree, Measure, Visitor};
use crate::points::{LANES, Lanes, Points, padded};

/// How many queries share each load of the points.
pub const PACKET: usize = 6;

/// The distances from one query to the points of a tree, in its order.
#[derive(Clone, Debug, Default)]
pub struct Distances(Vec<Lanes>);

/// Points with their squared lengths under some stretches.
#[derive(Clone, Debug)]
pub struct Flat<'a> {
    points: &'a Points,
    stretches: &'a [f32],
    /// Infinite for the padding, and for the points that do not count.
    squares: Distances,
}

impl<'a> Flat<'a> {
    /// The points of `tree` whose number `counts`, under squared gaps with these `stretches`.
    pub fn new(tree: &'a BoxTree, stretches: &'a [f32], counts: impl Fn(u32) -> bool) -> Self {
        let mut squares = Distances::default();
        squares.measure(tree, &vec![0.0; stretches.len()], Measure { stretches, squared: true });
        let lanes = squares.0.iter_mut().flat_map(|lanes| &mut lanes.0).zip(&tree.order);
        lanes.for_each(|(square, &point)| *square += if counts(point) { 0.0 } else { f32::INFINITY });
        Self { points: &tree.points, stretches, squares }
    }

    /// Measures from each of `queries`: at most [`PACKET`], with their coordinates already stretched.
    pub fn measure(&self, queries: &[&[f32]], distances: &mut [Distances; PACKET]) {
        let queries: [_; PACKET] = std::array::from_fn(|query| queries[query.min(queries.len() - 1)]);
        let factors = |(axis, stretch): (usize, &f32)| queries.map(|query| -2.0 * query[axis] * stretch);
        let factors: Vec<_> = self.stretches.iter().enumerate().map(factors).collect();
        distances.iter_mut().for_each(|distances| distances.0.resize(self.squares.0.len(), Lanes::default()));
        measure_packet(self, &factors, queries.map(|query| query.iter().map(|x| x * x).sum()), distances);
    }
}

impl Distances {
    /// Measures from one `query`, whose coordinates are already stretched, gap by gap.
    pub fn measure(&mut self, tree: &BoxTree, query: &[f32], measure: Measure<'_>) {
        let len = tree.points.len();
        self.0.resize(padded(len) / LANES, Lanes::default());
        measure_one(&tree.points, query, measure, &mut self.0);
        (len..self.0.len() * LANES).for_each(|place| self.0[place / LANES].0[place % LANES] = f32::INFINITY);
    }

    /// A distance that at least `count` points are within, and few more. It may be infinite.
    pub fn reach(&self, count: usize) -> f32 {
        reach(&self.0, count)
    }

    /// Shows `visit` every point of `tree` within `radius`, and within any smaller one that it returns.
    pub fn visit(&self, tree: &BoxTree, radius: f32, visit: &mut Visitor<'_>) {
        visit_within(&self.0, &tree.order, radius, visit);
    }
}

vectorised! {
    fn measure_one<S>(simd, points: &Points, query: &[f32], measure: Measure<'_>, sums: &mut [Lanes]) {
        for (pair, sums) in sums.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let blocks = points.block(2 * pair).iter().zip(points.block(2 * pair + 1));
            let mut both = [f32x16::splat(simd, 0.0); 2];
            for ((first, second), (&stretch, &own)) in blocks.zip(measure.stretches.iter().zip(query)) {
                for (sum, lanes) in both.iter_mut().zip([first, second]) {
                    let gap = lanes.load(simd).mul_sub(stretch, own);
                    *sum = if measure.squared { gap.mul_add(gap, *sum) } else { *sum + gap.abs() };
                }
            }
            both[0].store_array(&mut sums[0].0);
            both[1].store_array(&mut sums[1].0);
        }
    }
}

vectorised! {
    fn measure_packet<S>(
        simd, flat: &Flat<'_>, factors: &[[f32; PACKET]], own: [f32; PACKET], distances: &mut [Distances; PACKET],
    ) {
        for (block, squares) in flat.squares.0.iter().enumerate() {
            let mut sums = [squares.load(simd); PACKET];
            for (lanes, factors) in flat.points.block(block).iter().zip(factors) {
                let coordinates = lanes.load(simd);
                for query in 0..PACKET {
                    sums[query] = coordinates.mul_add(factors[query], sums[query]);
                }
            }
            for query in 0..PACKET {
                (sums[query] + own[query]).store_array(&mut distances[query].0[block].0);
            }
        }
    }
}

vectorised! {
    /// Each lane's least distance belongs to another point, so the `n`th least of them has `n` within it.
    fn reach<S>(simd, distances: &[Lanes], count: usize) -> f32 {
        // More points than half the lanes are drawn in equal shares from interleaved groups of blocks.
        let (groups, none, mut reach) = (count.div_ceil(LANES / 2), f32x16::splat(simd, f32::INFINITY), 0.0_f32);
        for group in 0..groups {
            let mut least = none;
            for lanes in distances.iter().skip(group).step_by(groups) {
                least = least.min(lanes.load(simd));
            }
            for _ in 1..count.div_ceil(groups) {
                least = least.simd_gt(least.reduce_min()).select(least, none);
            }
            reach = reach.max(least.reduce_min());
        }
        reach
    }
}

vectorised! {
    fn visit_within<S>(simd, distances: &[Lanes], numbers: &[u32], radius: f32, visit: &mut Visitor<'_>) {
        let mut radius = radius.min(f32::MAX);
        for (block, lanes) in distances.iter().enumerate() {
            let mut within = lanes.load(simd).simd_le(radius).to_bitmask();
            while within != 0 {
                let lane = within.trailing_zeros() as usize;
                radius = radius.min(visit(numbers[block * LANES + lane], lanes.0[lane].max(0.0)));
                within &= within - 1;
            }
        }
    }
}
