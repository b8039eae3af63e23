//! The multipliers of a problem, the limits on them, and their gradients.

use foldwise_numeric::pair_selection::{Extremes, Gradients, Run, start};
use foldwise_numeric::points::padded;

/// What the multipliers must obey.
#[derive(Clone)]
pub struct Limits {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    pub epsilon: f64,
}

/// A feasible solution, with the gradients `y − Kβ`. Arrays have padded length.
#[derive(Clone, Default)]
pub struct State {
    pub multipliers: Vec<f64>,
    pub gradients: Gradients,
    pub run: Run,
    /// Once solved, the constant term of the decision function.
    pub bias: f64,
}

impl State {
    /// The state with these `multipliers` and gradient `values`, one for each of the limits.
    pub fn new(mut multipliers: Vec<f64>, mut values: Vec<f64>, limits: &Limits) -> Self {
        let length = padded(limits.lower.len());
        multipliers.resize(length, 0.0);
        values.resize(length, 0.0);
        let (rising, falling) = (vec![f32::NEG_INFINITY; length], vec![f32::INFINITY; length]);
        let gradients = Gradients { values, rising, falling };
        let mut state = Self { multipliers, gradients, run: Run::default(), bias: 0.0 };
        (0..limits.lower.len()).for_each(|point| state.set(point, state.multipliers[point], limits));
        state
    }

    /// Copies `other` into this state's memory.
    pub fn reset_to(&mut self, other: &Self) {
        self.multipliers.clone_from(&other.multipliers);
        self.gradients.values.clone_from(&other.gradients.values);
        self.gradients.rising.clone_from(&other.gradients.rising);
        self.gradients.falling.clone_from(&other.gradients.falling);
        self.bias = other.bias;
    }

    /// Sets a multiplier, and with it the ways that it may move. Gradients are left to the caller.
    #[inline]
    pub fn set(&mut self, point: usize, multiplier: f64, limits: &Limits) {
        let epsilon = limits.epsilon as f32;
        let offset = |negative: bool| if negative { epsilon } else { -epsilon };
        self.multipliers[point] = multiplier;
        self.gradients.rising[point] =
            if multiplier < limits.upper[point] { offset(multiplier < 0.0) } else { f32::NEG_INFINITY };
        self.gradients.falling[point] =
            if multiplier > limits.lower[point] { offset(multiplier <= 0.0) } else { f32::INFINITY };
    }

    /// Takes a point out of the problem, and returns the multiplier that it had.
    pub fn retire(&mut self, point: usize) -> f64 {
        (self.gradients.rising[point], self.gradients.falling[point]) = (f32::NEG_INFINITY, f32::INFINITY);
        std::mem::take(&mut self.multipliers[point])
    }

    /// Whether a point has been taken out of the problem.
    pub fn is_retired(&self, point: usize) -> bool {
        self.gradients.rising[point].is_infinite() && self.gradients.falling[point].is_infinite()
    }

    /// How far a multiplier can move in `direction` (±1) before it meets a limit or zero.
    #[inline]
    pub fn room(&self, point: usize, direction: f64, limits: &Limits) -> f64 {
        (self.stop(point, direction, limits) - self.multipliers[point]).abs()
    }

    /// Moves a multiplier by `length` in `direction`, landing exactly on a stop that is within rounding.
    #[inline]
    pub fn shift(&mut self, point: usize, direction: f64, length: f64, limits: &Limits) {
        let (from, stop) = (self.multipliers[point], self.stop(point, direction, limits));
        let arrives = length >= (stop - from).abs() - 1e-12 * (stop.abs() + from.abs());
        self.set(point, if arrives { stop } else { from + direction * length }, limits);
    }

    #[inline]
    fn stop(&self, point: usize, direction: f64, limits: &Limits) -> f64 {
        match (self.multipliers[point] * direction < 0.0, direction > 0.0) {
            (true, _) => 0.0,
            (false, true) => limits.upper[point],
            (false, false) => limits.lower[point],
        }
    }

    /// The rows that would violate optimality if their gradient were off by `reach`.
    pub fn competing(&self, reach: f64) -> Vec<u32> {
        let Gradients { values, rising, falling } = &self.gradients;
        let reach = reach as f32;
        let (mut active, mut kept) = (vec![0; values.len() + 1], 0);
        for (((value, rising), falling), point) in values.iter().zip(rising).zip(falling).zip(0..) {
            let centred = (value - self.bias) as f32;
            active[kept] = point;
            kept += usize::from((centred + rising > -reach) | (centred + falling < reach));
        }
        active.truncate(kept);
        active
    }

    /// The points whose multipliers are neither at a limit nor at zero.
    pub fn free(&self) -> impl Iterator<Item = usize> {
        let Gradients { rising, falling, .. } = &self.gradients;
        let is_free = |&point: &usize| (rising[point] == falling[point]) & (self.multipliers[point] != 0.0);
        (0..self.multipliers.len()).filter(is_free)
    }

    /// How fast the objective grows with a free multiplier, less the bias.
    pub fn free_slope(&self, point: usize) -> f64 {
        self.gradients.values[point] - self.bias + f64::from(self.gradients.rising[point])
    }

    /// Up to `count` of `points` that violate optimality most during a run.
    pub fn most_violating(&self, points: impl Iterator<Item = usize>, count: usize) -> Vec<usize> {
        let Gradients { values, rising, falling } = &self.gradients;
        let violation = |point: usize| {
            let centred = (values[point] - self.bias) as f32 + self.run.drifts[point];
            ((centred + rising[point]).max(-centred - falling[point]), point)
        };
        let mut violating: Vec<_> = points.map(violation).filter(|(by, _)| *by > 0.0).collect();
        if count < violating.len() {
            violating.select_nth_unstable_by_key(count, |&(by, point)| (!by.to_bits(), point));
        }
        violating.into_iter().take(count).map(|(_, point)| point).collect()
    }

    /// How far the state is from optimal. The bias is brought up to date.
    pub fn violation(&mut self) -> f64 {
        let extremes = self.start_run();
        self.settles(extremes, 0.0);
        f64::from(extremes.highest - extremes.lowest)
    }

    /// Starts a run of steps that is centred on the bias.
    pub fn start_run(&mut self) -> Extremes {
        start(&self.gradients, &mut self.run, self.bias)
    }

    /// Brings the gradients up to date with the run.
    pub fn end_run(&mut self) {
        self.gradients
            .values
            .iter_mut()
            .zip(&self.run.drifts)
            .for_each(|(value, &drift)| *value += f64::from(drift));
    }

    /// How fast the objective grows during a run, as one multiplier rises and another falls.
    #[inline]
    pub fn slope(&self, riser: usize, faller: usize) -> f64 {
        let Gradients { values, rising, falling } = &self.gradients;
        let value =
            |point: usize, way: f32| values[point] + f64::from(self.run.drifts[point]) + f64::from(way);
        value(riser, rising[riser]) - value(faller, falling[faller])
    }

    /// Moves the bias, which is also the centre of the extremes, between them.
    #[inline]
    pub fn settles(&mut self, extremes: Extremes, tolerance: f64) -> bool {
        let (highest, lowest) = (f64::from(extremes.highest), f64::from(extremes.lowest));
        let middle = [highest.midpoint(lowest), highest, lowest]
            .into_iter()
            .find(|middle| middle.is_finite())
            .unwrap_or(0.0);
        self.bias += middle;
        highest - lowest < tolerance && middle.abs() < 1e3 * tolerance
    }
}
