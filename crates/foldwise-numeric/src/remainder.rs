//! What is left of a change in class probabilities once its linear part is taken away.
//!
//! For a small change of the margins that is far smaller than the probabilities. Computed by itself in single
//! precision, it therefore errs by far less than they would.

use fearless_simd::{f32x16, prelude::*};

use crate::exp::decay;
use crate::points::LANES;

/// No margin may change by more than this, or the floor on probabilities would show.
pub const MOST_CHANGE: f64 = 10.0;

/// Floors that keep products clear of subnormal numbers, which are slow.
const LEAST_PROBABILITY: f64 = 1e-20;
const LEAST_BEND: f32 = 1e-15;

/// `probabilities` from [`softmax`](crate::softmax::softmax) in the form that [`remainders`] takes.
pub fn narrowed(probabilities: &[f64], rows: usize) -> Vec<f32> {
    let is_single = probabilities.len() == rows;
    // Of two classes the rarer is kept, negated if it is the first.
    let narrow = |&share: &f64| match is_single && share > 0.5 {
        true => -(1.0 - share).max(LEAST_PROBABILITY) as f32,
        false => share.max(LEAST_PROBABILITY) as f32,
    };
    probabilities.iter().map(narrow).collect()
}

vectorised! {
    /// Replaces `changes` of the margins, one padded run of `rows` per class, by the remainders that they cause
    /// in the [`narrowed`] `probabilities`.
    pub fn remainders<S>(simd, changes: &mut [f32], probabilities: &[f32], rows: usize) {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (changes, probabilities) = (changes.as_chunks_mut::<LANES>().0, probabilities.as_chunks::<LANES>().0);
        let (run, probabilities) = (rows / LANES, &probabilities[..changes.len()]);
        if changes.len() == run {
            for (chunk, signed) in changes.iter_mut().zip(probabilities) {
                let signed = f32x16::load_array_ref(simd, signed);
                let (share, change) = (signed.abs(), f32x16::load_array_ref(simd, chunk) * one.copysign(signed));
                let bend = bend(change);
                let growth = share * (change + bend);
                (signed * (one - share) * (bend - change * growth) / (growth + 1.0)).store_array(chunk);
            }
            return;
        }
        let mut bends = vec![zero; changes.len() / run];
        for first in 0..run {
            let (mut mean, mut total) = (zero, zero);
            for class in 0..bends.len() {
                let share = f32x16::load_array_ref(simd, &probabilities[first + class * run]);
                mean = share.mul_add(f32x16::load_array_ref(simd, &changes[first + class * run]), mean);
            }
            for (class, bent) in bends.iter_mut().enumerate() {
                *bent = bend(f32x16::load_array_ref(simd, &changes[first + class * run]) - mean);
                total = bent.mul_add(f32x16::load_array_ref(simd, &probabilities[first + class * run]), total);
            }
            let (scale, lifted) = (one / (total + 1.0), mean - 1.0);
            for (class, bent) in bends.iter().enumerate() {
                let chunk = &mut changes[first + class * run];
                let share = f32x16::load_array_ref(simd, &probabilities[first + class * run]) * scale;
                (share * total.mul_add(lifted - f32x16::load_array_ref(simd, chunk), *bent)).store_array(chunk);
            }
        }
    }
}

/// eˣ − 1 − x, to the precision of the result itself.
#[inline(always)]
fn bend<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let square = x * x;
    let later = square.mul_add(1.0 / 720.0, x.mul_add(1.0 / 120.0, 1.0 / 24.0));
    let series = square.mul_add(later.mul_add(square, x.mul_add(1.0 / 6.0, 0.5)), LEAST_BEND);
    if square.simd_le(0.02).all_true() {
        return series;
    }
    let mut rest = x.mul_add(1.0 / 39_916_800.0, 1.0 / 3_628_800.0);
    for factorial in [362_880.0, 40_320.0, 5040.0] {
        rest = rest.mul_add(x, 1.0 / factorial);
    }
    let longer = (square * square * square * x).mul_add(rest, series);
    square.simd_le(1.0).select(longer, decay(-x) - 1.0 - x)
}
