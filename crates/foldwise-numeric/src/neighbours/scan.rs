//! Distances from many queries to all points, a tile of them at a time so that it stays in the cache.
//!
//! A distance is taken as ‖p‖² − 2 p·q + ‖q‖², which is one multiplication per coordinate, and none
//! where the query is at zero.

use fearless_simd::{f32x16, prelude::*};

use super::{Candidates, Space};

/// The leaves in a tile.
const TILE: usize = 4;

/// Tiles are taken this far apart. In the tree's order, each would be nearer to some queries than the last.
const SKIP: usize = 7;

vectorised! {
    pub(super) fn scan<S>(simd, space: &Space<'_>, queries: &[f32], found: &mut [Candidates]) {
        let (Space { tree, counted, stretches, .. }, size) = (*space, space.stretches.len());
        // Each query's axes that are not zero, with their factors; then where those end, and its ‖q‖².
        let (mut steps, mut ends, mut kept) = (vec![(0_u32, 0.0); queries.len()], Vec::new(), 0);
        for query in (0..found.len()).map(|query| &queries[query * size..][..size]) {
            for ((coordinate, stretch), axis) in query.iter().zip(stretches).zip(0..) {
                steps[kept] = (axis, -2.0 * coordinate * stretch);
                kept += usize::from(*coordinate != 0.0);
            }
            ends.push((kept, query.iter().map(|x| x * x).sum::<f32>()));
        }
        let (leaves, none) = (counted.0.len(), f32x16::splat(simd, f32::INFINITY));
        for first in (0..SKIP).flat_map(|offset| (offset * TILE..leaves).step_by(SKIP * TILE)) {
            let blocks: [_; TILE] = std::array::from_fn(|leaf| &tree.points.block((first + leaf).min(leaves - 1))[..size]);
            let mut lengths = [none; TILE];
            for (leaf, marks) in counted.0[first..].iter().take(TILE).enumerate() {
                lengths[leaf] = marks.load(simd);
                for (lanes, &stretch) in blocks[leaf].iter().zip(stretches) {
                    let coordinates = lanes.load(simd) * stretch;
                    lengths[leaf] = coordinates.mul_add(coordinates, lengths[leaf]);
                }
            }
            assert!(blocks[0].len() == size && blocks[1].len() == size && blocks[2].len() == size && blocks[3].len() == size);
            let mut start = 0;
            for (found, &(end, square)) in found.iter_mut().zip(&ends) {
                let mut sums = lengths;
                for &(axis, factor) in &steps[std::mem::replace(&mut start, end)..end] {
                    for leaf in 0..TILE {
                        sums[leaf] = blocks[leaf][axis as usize].load(simd).mul_add(factor, sums[leaf]);
                    }
                }
                let least = sums[0].min(sums[1]).min(sums[2].min(sums[3]));
                if (least + square).simd_le(found.radius).any_true() {
                    for (leaf, sums) in (first..).zip(sums) {
                        found.meet(simd, &tree.order, leaf, sums + square);
                    }
                }
            }
        }
    }
}
