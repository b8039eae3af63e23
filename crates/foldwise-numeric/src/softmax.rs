//! Class probabilities from margins, for many rows at once.

use fearless_simd::{f32x16, f64x8, prelude::*};

use crate::exp::{decay, full_decay, precise_decay};

/// A run of rows is padded to a multiple of this many numbers of type `T`.
pub const fn lanes<T>() -> usize {
    64 / size_of::<T>()
}

macro_rules! softmax {
    ($(#[$doc:meta])* $name:ident, $type:ident, $vector:ident, $decay:ident) => {
        vectorised! {
            $(#[$doc])*
            pub fn $name<S>(simd, margins: &mut [$type], rows: usize) {
                const LANES: usize = lanes::<$type>();
                let one = $vector::splat(simd, 1.0);
                if margins.len() == rows {
                    for chunk in margins.chunks_exact_mut(LANES) {
                        let margin = $vector::from_slice(simd, chunk);
                        let small = $decay(margin.abs());
                        (margin.simd_ge(0.0).select(one, small) / (small + 1.0)).store_slice(chunk);
                    }
                    return;
                }
                for first in (0..rows).step_by(LANES) {
                    let places = (first..margins.len()).step_by(rows);
                    let (mut highest, mut total) = ($vector::splat(simd, $type::MIN), $vector::splat(simd, 0.0));
                    for place in places.clone() {
                        highest = highest.max($vector::from_slice(simd, &margins[place..place + LANES]));
                    }
                    for place in places.clone() {
                        let odds = $decay(highest - $vector::from_slice(simd, &margins[place..place + LANES]));
                        odds.store_slice(&mut margins[place..place + LANES]);
                        total += odds;
                    }
                    let share = one / total;
                    for place in places {
                        let chunk = &mut margins[place..place + LANES];
                        ($vector::from_slice(simd, chunk) * share).store_slice(chunk);
                    }
                }
            }
        }
    };
}

softmax! {
    /// Replaces `margins`, one padded run of `rows` per class, by probabilities.
    ///
    /// A single run stands for two classes, and gives the probability of the second.
    softmax, f64, f64x8, precise_decay
}

softmax! {
    /// As [`softmax`], in single precision.
    rough_softmax, f32, f32x16, decay
}

softmax! {
    /// As [`softmax`], but with no floor, so that the smallest probabilities still rank their rows rightly.
    full_softmax, f64, f64x8, full_decay
}
