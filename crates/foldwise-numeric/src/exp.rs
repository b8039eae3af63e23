//! The exponential of a vector of numbers that are not far above zero, and the logarithm: a power of two and a polynomial.

use fearless_simd::{f32x8, f32x16, f64x8, prelude::*};

/// Adding this leaves a number's nearest integer in the low bits.
const SHIFT_32: f32 = 12_582_912.0;

/// The same in double precision, plus the exponent's bias.
const SHIFT_64: f64 = 6_755_399_441_055_744.0 + 1023.0;

/// e to the minus `x`.
#[inline(always)]
pub fn decay<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    half_power(x * std::f32::consts::LOG2_E)
}

/// A half to the power of `x`. Results stop at 2⁻⁵⁸, since subnormal numbers are slow to multiply.
#[inline(always)]
pub fn half_power<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.min(58.0);
    let shifted = f32x16::splat(x.simd, SHIFT_32) - x;
    let rest = (shifted - SHIFT_32) + x;
    // The minimax polynomial between −½ and ½ that is 1 at 0. Its relative error is 1e-7.
    let mut series = rest.mul_add(-0.001_326_472_7, 0.009_671_513);
    for term in [-0.055_507_336, 0.240_222_42, -0.693_146_97, 1.0] {
        series = series.mul_add(rest, term);
    }
    f32x16::from_bits(series.to_bits() + (shifted.to_bits() << 23))
}

/// As [`decay`] to a relative error of 1e-14, down to e⁻³⁰⁰.
#[inline(always)]
pub fn precise_decay<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let x = x.min(300.0);
    let shifted = x.mul_add(-std::f64::consts::LOG2_E, SHIFT_64);
    let rest = (shifted - SHIFT_64).mul_add(-std::f64::consts::LN_2, -x);
    // Odd and even terms are summed side by side, so that each step waits for half as many before it.
    let square = rest * rest;
    let (mut odd, mut even) = (
        square.mul_add(1.0 / 39_916_800.0, 1.0 / 362_880.0),
        square.mul_add(1.0 / 3_628_800.0, 1.0 / 40_320.0),
    );
    for factorials in [[5040.0, 720.0], [120.0, 24.0], [6.0, 2.0], [1.0, 1.0]] {
        (odd, even) = (odd.mul_add(square, 1.0 / factorials[0]), even.mul_add(square, 1.0 / factorials[1]));
    }
    let series = odd.mul_add(rest, even);
    series * f64x8::from_bits(shifted.to_bits() << 52)
}

/// As [`precise_decay`] all the way to zero, through the subnormal numbers.
#[inline(always)]
pub fn full_decay<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let root = precise_decay(x * 0.25);
    (root * root) * (root * root)
}

/// The natural logarithm, to within 2e-7 and a relative 1e-7. That of zero is finite.
#[inline(always)]
pub fn ln<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let power = (x.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let rest = f32x8::from_bits(x.to_bits() - (power << 23).cast_unsigned());
    // The rest is within a factor √2 of 1, where the series of artanh is short.
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    let series = square.mul_add(2.0 / 7.0, 2.0 / 5.0).mul_add(square, 2.0 / 3.0).mul_add(square, 2.0);
    power.to_float::<f32x8<S>>().mul_add(std::f32::consts::LN_2, series * ratio)
}
