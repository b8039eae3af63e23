//! Minimising a smooth convex function from its gradients alone: L-BFGS (Nocedal, 1980).
//!
//! The caller computes each gradient, so it can compute those of many searches in one product.
//! With the exact Hessian as the preconditioner, and the memory cleared, a step is Newton's.

use std::collections::VecDeque;

use foldwise_numeric::matrix::{Matrix, add_scaled, dot};

use super::hessian::Hessian;

const MEMORY: usize = 30;

/// A step stands if the slope along it has not turned upward by more than this share.
const OVERSHOOT: f64 = 0.2;

/// That share is of at most this many times the slope along the step before. A far longer step can fall briefly and
/// then climb gently, to end far above its start.
const MOST_GROWTH: f64 = 10.0;

/// A step is taken to shrink [`Descent::remaining`] at least a tenth as much as the step before it did.
const CAUTION: f64 = 10.0;

/// A search that needs more lessons than this has a poor preconditioner, and its steps understate what remains.
const FEW_LESSONS: f64 = 6.0;

/// Rough gradients guide a search while more than this remains: before it knows its pace, and after.
const ROUGH_UNTIL: (f64, f64) = (1e-2, 1e-6);

/// A rough gradient is not believed when it says that less than this remains.
const ROUGH_FLOOR: f64 = 1e-9;

/// The most rough gradients in a search, in case their noise is all that remains.
const MOST_ROUGH_STEPS: usize = 60;

/// An estimate of the function's curvature.
pub enum Preconditioner {
    Hessian(Hessian),
    /// Repeats along the weights, and is known only up to a factor.
    Diagonal(Vec<f64>),
}

pub struct Descent {
    /// Where the next gradient is wanted, and in the end the minimum.
    pub point: Vec<f64>,
    /// About the square of its distance from the minimum, measured in standard errors of the weights.
    pub remaining: f64,
    /// The share of the Hessian's rows that this function has, and so about its share of the curvature.
    share: f64,
    /// The point from which the present step is taken, and its gradient.
    base: Option<(Vec<f64>, Vec<f64>)>,
    /// Twice the fall that the present step promised.
    promise: f64,
    /// The downward slope at the start of the last step that stood.
    slope: f64,
    memory: VecDeque<Lesson>,
    rough_steps: usize,
    /// Whether the last accepted gradient was rough.
    is_rough: bool,
}

/// An earlier step, with the change of the gradient that it caused.
struct Lesson {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

impl Preconditioner {
    /// Steps each of `descents` from the point that it has just accepted.
    pub fn step(&self, descents: &mut [&mut Descent]) {
        let mut directions =
            Matrix::zeros(descents.first().map_or(0, |first| first.point.len()), descents.len());
        let unwind =
            |(place, descent): (usize, &&mut Descent)| descent.unwind(directions.col_as_slice_mut(place));
        let shares: Vec<Vec<f64>> = descents.iter().enumerate().map(unwind).collect();
        match self {
            Self::Hessian(_) if descents.is_empty() => {}
            Self::Hessian(hessian) => {
                hessian.solve(&mut directions);
                for (place, descent) in descents.iter().enumerate() {
                    directions.col_as_slice_mut(place).iter_mut().for_each(|part| *part /= descent.share);
                }
            }
            Self::Diagonal(diagonal) => {
                for (place, descent) in descents.iter().enumerate() {
                    descent.divide(directions.col_as_slice_mut(place), diagonal);
                }
            }
        }
        for (place, (descent, shares)) in descents.iter_mut().zip(shares).enumerate() {
            descent.advance(directions.col_as_slice_mut(place), shares);
        }
    }
}

impl Descent {
    pub fn new(point: Vec<f64>, share: f64) -> Self {
        Self {
            point,
            share,
            remaining: f64::INFINITY,
            base: None,
            promise: 0.0,
            slope: f64::INFINITY,
            memory: VecDeque::new(),
            rough_steps: 0,
            is_rough: false,
        }
    }

    /// Whether the next gradient may be computed in single precision.
    pub fn allows_rough(&self) -> bool {
        let least = if self.memory.is_empty() { ROUGH_UNTIL.0 } else { ROUGH_UNTIL.1 };
        self.remaining > least && self.rough_steps < MOST_ROUGH_STEPS
    }

    /// Takes the `gradient` at the point. Returns false, and moves the point back, if it overshot.
    pub fn accept(&mut self, gradient: Vec<f64>, is_rough: bool) -> bool {
        let turns_precise = self.is_rough && !is_rough;
        self.rough_steps =
            if turns_precise { MOST_ROUGH_STEPS } else { self.rough_steps + usize::from(is_rough) };
        if let Some((base, base_gradient)) = &self.base {
            let step = difference(&self.point, base);
            let (before, after) = (dot(base_gradient, &step), dot(&gradient, &step));
            let overshot = after > OVERSHOOT * (-before).min(MOST_GROWTH * self.slope) || after.is_nan();
            if overshot && turns_precise {
                // The step may have followed noise, and then no shorter one would do either.
                self.point.clone_from(base);
                self.restart();
                return false;
            }
            if overshot {
                self.point.clone_from(base);
                add_scaled(&mut self.point, (before / (before - after)).clamp(0.05, 0.9), &step);
                self.promise = 0.0;
                return false;
            }
            self.slope = before.abs();
            self.memory.truncate(MEMORY - 1);
            if after > before && !(self.is_rough && -before < ROUGH_FLOOR) {
                let change = difference(&gradient, base_gradient);
                self.memory.push_front(Lesson { step, change, curvature: after - before });
            }
        }
        (self.base, self.is_rough) = (Some((self.point.clone(), gradient)), is_rough);
        true
    }

    /// Starts afresh from the point, on precise gradients alone.
    fn restart(&mut self) {
        *self =
            Self { rough_steps: MOST_ROUGH_STEPS, ..Self::new(std::mem::take(&mut self.point), self.share) };
    }

    /// Goes on from the point with precise gradients, which cannot be compared with the earlier ones.
    pub fn turn_precise(&mut self) {
        (self.base, self.remaining, self.rough_steps) = (None, f64::INFINITY, MOST_ROUGH_STEPS);
    }

    /// Must follow a change to a Hessian of this function's own.
    pub fn forget(&mut self) {
        self.memory.clear();
        (self.promise, self.share) = (0.0, 1.0);
    }

    fn gradient(&self) -> &[f64] {
        &self.base.as_ref().expect("a step follows an accepted gradient").1
    }

    /// The first of Nocedal's two loops: writes the gradient less what the memory explains of it.
    fn unwind(&self, direction: &mut [f64]) -> Vec<f64> {
        direction.copy_from_slice(self.gradient());
        let take_out = |lesson: &Lesson| {
            let share = dot(&lesson.step, direction) / lesson.curvature;
            add_scaled(direction, -share, &lesson.change);
            share
        };
        self.memory.iter().map(take_out).collect()
    }

    /// Divides `direction` by `diagonal`, scaled to the curvature that the last step met.
    fn divide(&self, direction: &mut [f64], diagonal: &[f64]) {
        let scale = self.memory.front().map_or(1.0, |Lesson { change, curvature, .. }| {
            curvature
                / change.iter().zip(diagonal.iter().cycle()).map(|(part, by)| part * part / by).sum::<f64>()
        });
        direction.iter_mut().zip(diagonal.iter().cycle()).for_each(|(part, by)| *part *= scale / by);
    }

    /// The second loop, and the step itself.
    fn advance(&mut self, direction: &mut [f64], shares: Vec<f64>) {
        for (lesson, share) in self.memory.iter().zip(shares).rev() {
            add_scaled(direction, share - dot(&lesson.change, direction) / lesson.curvature, &lesson.step);
        }
        add_scaled(&mut self.point, -1.0, direction);
        let promise = dot(self.gradient(), direction).abs();
        let doubt = (self.memory.len() as f64 / FEW_LESSONS).max(1.0).powi(4);
        self.remaining = doubt * promise * (CAUTION * promise / self.promise).min(1.0);
        if self.is_rough && self.remaining < ROUGH_FLOOR {
            self.remaining = ROUGH_FLOOR;
        }
        self.promise = promise;
    }
}
