//! Distances from many queries to all points, a tile of them at a time so that it stays in the cache.
//!
//! Sparse queries take turns, and skip their zeros. Dense ones go in packets, which share each load.

use fearless_simd::{f32x16, prelude::*};

use super::{Candidates, Space};
use crate::points::Lanes;
use crate::sparse::{Queries, TILE, tile_from};

/// Tiles are taken this far apart. In the tree's order, each would be nearer to some queries than the last.
const SKIP: usize = 7;

/// The queries in a packet.
const PACKET: usize = 6;

/// Queries are sparse when at least this share of their coordinates is zero.
const SPARSE: f64 = 0.35;

/// Some leaves, with the squared length of each point that counts, and else infinity.
struct Tile<'a, S: Simd> {
    blocks: [&'a [Lanes]; TILE],
    lengths: [f32x16<S>; TILE],
}

impl<'a, S: Simd> Tile<'a, S> {
    #[inline(always)]
    fn new(simd: S, space: &Space<'a>, first: usize) -> Self {
        let (blocks, mut lengths) =
            (tile_from(&space.tree.points, first), [f32x16::splat(simd, f32::INFINITY); TILE]);
        for ((length, marks), block) in lengths.iter_mut().zip(&space.counted.0[first..]).zip(blocks) {
            *length = marks.load(simd);
            for (lanes, &stretch) in block.iter().zip(space.stretches) {
                let stretched = lanes.load(simd) * stretch;
                *length = stretched.mul_add(stretched, *length);
            }
        }
        Self { blocks, lengths }
    }
}

pub(super) fn scan(space: &Space<'_>, coordinates: &[f32], found: &mut [Candidates]) {
    let (size, leaves) = (space.stretches.len(), space.counted.0.len());
    let firsts: Vec<usize> =
        (0..SKIP).flat_map(|offset| (offset * TILE..leaves).step_by(SKIP * TILE)).collect();
    // On each axis, the factor on a point's coordinate, and the part of the query's squared length.
    let axes = |query: usize| {
        coordinates[query * size..]
            .iter()
            .zip(space.stretches)
            .map(|(x, stretch)| (-2.0 * x * stretch, x * x))
    };
    if coordinates.iter().filter(|&&x| x == 0.0).count() as f64 >= SPARSE * coordinates.len() as f64 {
        let mut queries = Queries::default();
        (0..found.len()).for_each(|query| queries.push(axes(query)));
        return scan_sparse(space, &firsts, &queries, found);
    }
    let mut packets = vec![
        Packet { factors: vec![[0.0; PACKET]; size], squares: [0.0; PACKET] };
        found.len().div_ceil(PACKET)
    ];
    for query in 0..found.len() {
        let (Packet { factors, squares }, place) = (&mut packets[query / PACKET], query % PACKET);
        for (factors, (factor, part)) in factors.iter_mut().zip(axes(query)) {
            (factors[place], squares[place]) = (factor, squares[place] + part);
        }
    }
    scan_dense(space, &firsts, &packets, found);
}

vectorised! {
    fn scan_sparse<S>(simd, space: &Space<'_>, firsts: &[usize], queries: &Queries, found: &mut [Candidates]) {
        for &first in firsts {
            let tile = Tile::new(simd, space, first);
            for (query, found) in found.iter_mut().enumerate() {
                let distances = queries.distances(simd, query, tile.blocks, tile.lengths);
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

#[derive(Clone)]
struct Packet {
    /// For each axis, each query's factor.
    factors: Vec<[f32; PACKET]>,
    squares: [f32; PACKET],
}

vectorised! {
    fn scan_dense<S>(simd, space: &Space<'_>, firsts: &[usize], packets: &[Packet], found: &mut [Candidates]) {
        for &first in firsts {
            let tile = Tile::new(simd, space, first);
            for (packet, found) in packets.iter().zip(found.chunks_mut(PACKET)) {
                for leaf in 0..TILE.min(space.counted.0.len() - first) {
                    let mut sums = [tile.lengths[leaf]; PACKET];
                    for (lanes, factors) in tile.blocks[leaf].iter().zip(&packet.factors) {
                        let coordinates = lanes.load(simd);
                        for query in 0..PACKET {
                            sums[query] = coordinates.mul_add(factors[query], sums[query]);
                        }
                    }
                    for (found, (sums, square)) in found.iter_mut().zip(sums.iter().zip(packet.squares)) {
                        let distances = *sums + square;
                        if distances.simd_le(found.radius).any_true() {
                            found.meet(simd, &space.tree.order, first + leaf, distances);
                        }
                    }
                }
            }
        }
    }
}
