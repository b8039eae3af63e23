//! The [same distances](crate::sparse) for dense queries, several at a time so that they share each load.

use fearless_simd::{f32x16, prelude::*};

use crate::points::Lanes;

/// The queries in a packet.
pub(crate) const PACKET: usize = 6;

/// Whether packets suit queries with these `coordinates`: so few are zero that skipping them gains less.
pub(crate) fn are_dense(coordinates: impl ExactSizeIterator<Item = f32>) -> bool {
    const SPARSE: f64 = 0.35;
    let all = coordinates.len() as f64;
    (coordinates.filter(|&x| x == 0.0).count() as f64) < SPARSE * all
}

#[derive(Clone)]
pub(crate) struct Packet {
    /// For each axis, each query's factor on a point's coordinate.
    factors: Vec<[f32; PACKET]>,
    /// What each query adds to the squared length of every point.
    constants: [f32; PACKET],
}

impl Packet {
    /// Packs `count` queries. For each of `size` axes, `axes` gives a query's factor and its part of the constant.
    #[inline(always)]
    pub fn pack<A: Iterator<Item = (f32, f32)>>(
        count: usize,
        size: usize,
        axes: impl Fn(usize) -> A,
    ) -> Vec<Self> {
        let empty = Self { factors: vec![[0.0; PACKET]; size], constants: [0.0; PACKET] };
        let mut packets = vec![empty; count.div_ceil(PACKET)];
        for query in 0..count {
            let (packet, place, mut constant) = (&mut packets[query / PACKET], query % PACKET, 0.0);
            for (factors, (factor, part)) in packet.factors.iter_mut().zip(axes(query)) {
                (factors[place], constant) = (factor, constant + part);
            }
            packet.constants[place] = constant;
        }
        packets
    }

    /// Each query's squared distances to a `block` of points with these squared `lengths`.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, block: &[Lanes], lengths: &Lanes) -> [f32x16<S>; PACKET] {
        let mut sums = [lengths.load(simd); PACKET];
        for (sum, constant) in sums.iter_mut().zip(self.constants) {
            *sum += constant;
        }
        for (lanes, factors) in block.iter().zip(&self.factors) {
            let coordinates = lanes.load(simd);
            for query in 0..PACKET {
                sums[query] = coordinates.mul_add(factors[query], sums[query]);
            }
        }
        sums
    }
}
