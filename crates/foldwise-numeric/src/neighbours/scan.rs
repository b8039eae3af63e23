//! Distances from many queries to all points, a tile of them at a time so that it stays in the cache.

use fearless_simd::{f32x16, prelude::*};

use super::{Candidates, Space};
use crate::sparse::{Queries, TILE, tile_from};

/// Tiles are taken this far apart. In the tree's order, each would be nearer to some queries than the last.
const SKIP: usize = 7;

vectorised! {
    pub(super) fn scan<S>(simd, space: &Space<'_>, coordinates: &[f32], found: &mut [Candidates]) {
        let (Space { tree, counted, stretches, .. }, mut queries) = (*space, Queries::default());
        for query in 0..found.len() {
            let axes = coordinates[query * stretches.len()..].iter().zip(stretches);
            queries.push(axes.map(|(x, stretch)| (-2.0 * x * stretch, x * x)));
        }
        for first in (0..SKIP).flat_map(|offset| (offset * TILE..counted.0.len()).step_by(SKIP * TILE)) {
            let (tile, mut lengths) = (tile_from(&tree.points, first), [f32x16::splat(simd, f32::INFINITY); TILE]);
            for ((length, marks), block) in lengths.iter_mut().zip(&counted.0[first..]).zip(tile) {
                *length = marks.load(simd);
                for (lanes, &stretch) in block.iter().zip(stretches) {
                    let stretched = lanes.load(simd) * stretch;
                    *length = stretched.mul_add(stretched, *length);
                }
            }
            for (query, found) in found.iter_mut().enumerate() {
                let distances = queries.distances(simd, query, tile, lengths);
                let least = distances[0].min(distances[1]).min(distances[2].min(distances[3]));
                if least.simd_le(found.radius).any_true() {
                    for (leaf, distances) in (first..).zip(distances) {
                        found.meet(simd, &tree.order, leaf, distances);
                    }
                }
            }
        }
    }
}
