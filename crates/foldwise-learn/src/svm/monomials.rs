//! Weighted sums of polynomial kernels on few coordinates.
//!
//! `(a · b + offset)^degree` is a sum over monomials: each one's value at `a`, times that at `b`, times the number of
//! orders of its factors. A weighted sum of kernels thus has one weight for each monomial, however many points it has.

use foldwise_numeric::matrix::{add_scaled, dot};
use foldwise_numeric::points::Points;

/// Whether the monomials cost less than the kernels of this many `sources` would.
pub fn are_cheaper(degree: u32, dimensions: usize, sources: usize) -> bool {
    let count: f64 = (1..=degree).map(|power| 1.0 + dimensions as f64 / f64::from(power)).product();
    6.0 * count < (sources * (dimensions + 4)) as f64
}

/// Subtracts from each point's entry of `values` its kernel with each of the `points`, times that one's weight.
pub fn subtract_weighted(degree: u32, offset: f32, points: &Points, weights: &[f64], values: &mut [f64]) {
    let (count, values) = (points.len(), &mut values[..points.len()]);
    let mut axes = vec![vec![1.0; count]; points.dimensions() + 1];
    for point in 0..count {
        axes.iter_mut().zip(points.get(point)).for_each(|(axis, coordinate)| axis[point] = coordinate.into());
    }
    // The last axis is all ones, and carries the offset.
    let mut factors = vec![1.0; points.dimensions()];
    factors.extend((offset != 0.0).then_some(f64::from(offset)));
    let mut expansion = Expansion { axes, factors, weights, values };
    let orders: f64 = (1..=degree).map(f64::from).product();
    expansion.extend(&vec![1.0; count], Last { axis: 0, power: 0.0 }, degree, -orders);
}

struct Expansion<'a> {
    axes: Vec<Vec<f64>>,
    factors: Vec<f64>,
    weights: &'a [f64],
    values: &'a mut [f64],
}

/// The highest axis in a monomial, and its power there.
#[derive(Clone, Copy)]
struct Last {
    axis: usize,
    power: f64,
}

impl Expansion<'_> {
    /// Adds every monomial that has `left` more factors than `start`, none of them before its `last`.
    fn extend(&mut self, start: &[f64], last: Last, left: u32, coefficient: f64) {
        let times = |other: &[f64]| Vec::from_iter(start.iter().zip(other).map(|(a, b)| a * b));
        let next = |axis: usize| Last { axis, power: if axis == last.axis { last.power + 1.0 } else { 1.0 } };
        if left > 1 {
            for axis in last.axis..self.factors.len() {
                let coefficient = coefficient * self.factors[axis] / next(axis).power;
                self.extend(&times(&self.axes[axis]), next(axis), left - 1, coefficient);
            }
            return;
        }
        let (weighted, mut sums) = (times(self.weights), vec![0.0; start.len()]);
        for axis in last.axis..self.factors.len() {
            let coefficient = coefficient * self.factors[axis] / next(axis).power;
            add_scaled(&mut sums, coefficient * dot(&weighted, &self.axes[axis]), &self.axes[axis]);
        }
        self.values
            .iter_mut()
            .zip(start.iter().zip(sums))
            .for_each(|(value, (start, sum))| *value += start * sum);
    }
}

#[cfg(test)]
mod tests {
    use foldwise_core::hash::{mix, unit};

    use super::*;

    #[test]
    fn monomials_give_the_sum_of_the_kernels() {
        let draw = |point: usize, axis: usize| 2.0 * unit(mix(point as u64, axis as u64)) - 1.0;
        let mut points = Points::zeros(21, 4);
        (0..21).for_each(|point| points.set(point, (0..4).map(|axis| draw(point, axis) as f32)));
        let weights = Vec::from_iter((0..21).map(|point| draw(point, 9)));
        for (degree, offset) in [(1, 0.5), (2, 0.0), (3, 0.0), (3, -1.5), (6, 1.0)] {
            let mut values = vec![0.0; 21];
            subtract_weighted(degree, offset, &points, &weights, &mut values);
            for (at, value) in values.iter().enumerate() {
                let product = |other| {
                    points
                        .get(at)
                        .zip(points.get(other))
                        .map(|(a, b)| f64::from(a) * f64::from(b))
                        .sum::<f64>()
                };
                let term =
                    |other: usize| weights[other] * (product(other) + f64::from(offset)).powi(degree as i32);
                assert!((value + (0..21).map(term).sum::<f64>()).abs() < 1e-9, "{degree}, {offset}");
            }
        }
    }
}
