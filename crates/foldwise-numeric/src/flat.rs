//! Distances from queries to all points at once, for when a tree would prune little.
//!
//! Several queries share each load of the points, and take a distance as ‖p‖² − 2 p·q + ‖q‖², which is
//! one multiplication per coordinate. Its error is therefore relative to the lengths of the two points.

use fearless_simd::prelude::*;

use crate::box_tree::{BoxTree, Measure};
use crate::points::{Lanes, Points};
use crate::scan::{Counted, Distances, Scan};

/// How many queries share each load of the points.
pub const PACKET: usize = 6;

/// Points with their squared lengths under some stretches.
#[derive(Clone, Debug)]
pub struct Flat<'a> {
    points: &'a Points,
    stretches: &'a [f32],
    /// Infinite for the padding, and for the points that do not count.
    squares: Distances,
}

impl<'a> Flat<'a> {
    /// The `counted` points of `tree`, under squared gaps with these `stretches`.
    pub fn new(tree: &'a BoxTree, stretches: &'a [f32], counted: &Counted) -> Self {
        let (mut squares, query) = (Distances::default(), &vec![0.0; stretches.len()]);
        squares.measure_all(Scan { tree, counted, query, measure: Measure { stretches, squared: true } });
        Self { points: &tree.points, stretches, squares }
    }

    /// Measures from each of `queries`: at most [`PACKET`], with their coordinates already stretched.
    pub fn measure(&self, queries: &[&[f32]], distances: &mut [Distances; PACKET]) {
        let queries: [_; PACKET] = std::array::from_fn(|query| queries[query.min(queries.len() - 1)]);
        let factors = |(axis, stretch): (usize, &f32)| queries.map(|query| -2.0 * query[axis] * stretch);
        let factors: Vec<_> = self.stretches.iter().enumerate().map(factors).collect();
        for distances in &mut *distances {
            distances.leaves.clone_from(&self.squares.leaves);
            distances.lanes.resize(self.squares.lanes.len(), Lanes::default());
        }
        measure_packet(self, &factors, queries.map(|query| query.iter().map(|x| x * x).sum()), distances);
    }
}

vectorised! {
    fn measure_packet<S>(
        simd, flat: &Flat<'_>, factors: &[[f32; PACKET]], own: [f32; PACKET], distances: &mut [Distances; PACKET],
    ) {
        for (block, squares) in flat.squares.lanes.iter().enumerate() {
            let mut sums = [squares.load(simd); PACKET];
            for (lanes, factors) in flat.points.block(block).iter().zip(factors) {
                let coordinates = lanes.load(simd);
                for query in 0..PACKET {
                    sums[query] = coordinates.mul_add(factors[query], sums[query]);
                }
            }
            for query in 0..PACKET {
                (sums[query] + own[query]).store_array(&mut distances[query].lanes[block].0);
            }
        }
    }
}
