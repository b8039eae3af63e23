//! Distances from many queries to all points, a tile of them at a time so that it stays in the cache.
//!
//! Sparse queries take turns, and skip their zeros. Dense ones go in packets, which share each load.

use fearless_simd::prelude::*;

use super::{Candidates, Space};
use crate::packet::{PACKET, Packets, are_dense};
use crate::points::{LANES, Lanes};
use crate::sparse::Queries;

/// The leaves that are measured together.
const TILE: usize = 4;

/// Tiles are taken this far apart. In the tree's order, each would be nearer to some queries than the last.
const SKIP: usize = 7;

/// Some leaves, with the squared length of each point that counts, and else infinity.
struct Tile<'a> {
    blocks: [&'a [Lanes]; TILE],
    lengths: [Lanes; TILE],
}

impl<'a> Tile<'a> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, space: &Space<'a>, first: usize) -> Self {
        let last = space.counted.0.len() - 1;
        let blocks = std::array::from_fn(|block| space.tree.points.block((first + block).min(last)));
        let mut lengths = [Lanes([f32::INFINITY; LANES]); TILE];
        for ((length, marks), block) in lengths.iter_mut().zip(&space.counted.0[first..]).zip(blocks) {
            let mut sum = marks.load(simd);
            for (lanes, &stretch) in block.iter().zip(space.stretches) {
                let stretched = lanes.load(simd) * stretch;
                sum = stretched.mul_add(stretched, sum);
            }
            sum.store_array(&mut length.0);
        }
        Self { blocks, lengths }
    }
}

pub(super) fn scan(space: &Space<'_>, coordinates: &[f32], found: &mut [Candidates]) {
    let (size, leaves) = (space.stretches.len(), space.counted.0.len());
    let firsts: Vec<usize> =
        (0..SKIP).flat_map(|offset| (offset * TILE..leaves).step_by(SKIP * TILE)).collect();
    // On each axis, the factor on a point's coordinate, and the part of the query's squared length.
    let convert = |axis: usize, x: f32| (-2.0 * x * space.stretches[axis], x * x);
    let point = |query: usize| coordinates[query * size..][..size].iter().copied();
    let axes = |query: usize| point(query).enumerate().map(|(axis, x)| convert(axis, x));
    if are_dense(coordinates.iter().copied()) {
        return scan_dense(space, &firsts, &Packets::new(found.len(), size, axes), found);
    }
    let mut queries = Queries::default();
    (0..found.len()).for_each(|query| queries.push(point(query), convert));
    scan_sparse(space, &firsts, &queries, found);
}

vectorised! {
    fn scan_sparse<S>(simd, space: &Space<'_>, firsts: &[usize], queries: &Queries, found: &mut [Candidates]) {
        for &first in firsts {
            let tile = Tile::new(simd, space, first);
            let by_axis: Vec<_> = (0..space.stretches.len()).map(|axis| tile.blocks.map(|block| block[axis])).collect();
            for (query, found) in queries.iter().zip(&mut *found) {
                let distances = query.distances(simd, |axis| by_axis[axis].each_ref(), &tile.lengths);
                let least = distances[0].min(distances[1]).min(distances[2].min(distances[3]));
                if least.simd_le(found.radius).any_true() {
                    for (leaf, distances) in (first..).zip(distances) {
                        found.meet(simd, &space.tree.order, leaf, distances);
                    }
                }
            }
        }
    }
}

vectorised! {
    fn scan_dense<S>(simd, space: &Space<'_>, firsts: &[usize], packets: &Packets, found: &mut [Candidates]) {
        for &first in firsts {
            let tile = Tile::new(simd, space, first);
            for (packet, found) in packets.starting_at(0).zip(found.chunks_mut(PACKET)) {
                for leaf in 0..TILE.min(space.counted.0.len() - first) {
                    let distances = packet.distances(simd, tile.blocks[leaf], &tile.lengths[leaf]);
                    for (found, distances) in found.iter_mut().zip(distances) {
                        if distances.simd_le(found.radius).any_true() {
                            found.meet(simd, &space.tree.order, first + leaf, distances);
                        }
                    }
                }
            }
        }
    }
}
