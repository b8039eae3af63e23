//! Kernel rows of dense points, a [packet](crate::packet) at a time.

use fearless_simd::prelude::*;

use crate::exp::half_power;
use crate::kernel::{Kernel, raised};
use crate::packet::{PACKET, Packets};
use crate::points::{LANES, Lanes, Points, padded};
use crate::rbf::{Lengths, factor_and_part};

/// Fills `table` with a row of padded length for each of `points`. Half is computed, and half mirrored.
///
/// The RBF kernel comes [from products](crate::rbf).
pub fn fill(kernel: Kernel, points: &Points, table: &mut [f32]) {
    /// Whole blocks and whole packets.
    const BAND: usize = 3 * LANES;
    let (length, is_rbf) = (padded(points.len()), kernel == Kernel::Rbf);
    let lengths = if is_rbf { Lengths::of(points) } else { Lengths::of(&Points::zeros(points.len(), 0)) };
    let axes =
        |point: usize| points.get(point).map(move |x| if is_rbf { factor_and_part(x) } else { (x, 0.0) });
    for first in (0..points.len()).step_by(BAND) {
        let end = points.len().min(first + BAND);
        let packets = Packets::new(end - first, points.dimensions(), |source| axes(first + source));
        let (earlier, band) = table[..end * length].split_at_mut(first * length);
        rows(kernel, points, &lengths.blocks()[..end.div_ceil(LANES)], &packets, band);
        for (point, row) in earlier.chunks_exact_mut(length).enumerate() {
            row[first..].iter_mut().zip(band.chunks_exact(length)).for_each(|(cell, own)| *cell = own[point]);
        }
    }
}

vectorised! {
    /// Fills the start of each query's row, for as many blocks as have `lengths`.
    pub(crate) fn rows<S>(simd, kernel: Kernel, points: &Points, lengths: &[Lanes], packets: &Packets, rows: &mut [f32]) {
        let (rows, blocks) = (rows.as_chunks_mut::<LANES>().0, padded(points.len()) / LANES);
        for (block, lengths) in lengths.iter().enumerate() {
            for (packet, rows) in packets.starting_at(0).zip(rows.chunks_mut(PACKET * blocks)) {
                let sums = packet.distances(simd, points.block(block), lengths);
                for (sum, row) in sums.into_iter().zip(rows.chunks_exact_mut(blocks)) {
                    let values = match kernel {
                        Kernel::Rbf => half_power(sum),
                        Kernel::Polynomial { degree, offset } => raised(sum + offset, degree),
                    };
                    values.store_array(&mut row[block]);
                }
            }
        }
    }
}
