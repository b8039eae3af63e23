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

/// Queries in packets, all in one block of memory.
pub(crate) struct Packets {
    /// For each packet, its constants and then its factors.
    numbers: Vec<[f32; PACKET]>,
    size: usize,
}

pub(crate) struct Packet<'a> {
    /// What each query adds to the squared length of every point.
    constants: &'a [f32; PACKET],
    /// For each axis, each query's factor on a point's coordinate.
    factors: &'a [[f32; PACKET]],
}

impl Packets {
    /// Packs `count` queries. For each of `size` axes, `axes` gives a query's factor and its part of the constant.
    #[inline(always)]
    pub fn new<A: Iterator<Item = (f32, f32)>>(count: usize, size: usize, axes: impl Fn(usize) -> A) -> Self {
        let mut numbers = vec![[0.0; PACKET]; count.div_ceil(PACKET) * (1 + size)];
        for query in 0..count {
            let packet = &mut numbers[query / PACKET * (1 + size)..][..1 + size];
            let (place, mut constant) = (query % PACKET, 0.0);
            for (factors, (factor, part)) in packet[1..].iter_mut().zip(axes(query)) {
                (factors[place], constant) = (factor, constant + part);
            }
            packet[0][place] = constant;
        }
        Self { numbers, size }
    }

    /// The packets from place `first` on.
    #[inline(always)]
    pub fn starting_at(&self, first: usize) -> impl Iterator<Item = Packet<'_>> {
        let mut rest = &self.numbers[first * (1 + self.size)..];
        std::iter::from_fn(move || {
            let (constants, later) = rest.split_first()?;
            rest = &later[self.size..];
            Some(Packet { constants, factors: &later[..self.size] })
        })
    }
}

impl Packet<'_> {
    /// Each query's squared distances to a `block` of points with these squared `lengths`.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, block: &[Lanes], lengths: &Lanes) -> [f32x16<S>; PACKET] {
        let mut sums = [lengths.load(simd); PACKET];
        for (sum, &constant) in sums.iter_mut().zip(self.constants) {
            *sum += constant;
        }
        for (lanes, factors) in block.iter().zip(self.factors) {
            let coordinates = lanes.load(simd);
            for query in 0..PACKET {
                sums[query] = coordinates.mul_add(factors[query], sums[query]);
            }
        }
        sums
    }
}
