//! Solving an RBF problem from the solution of a nearby one.
//!
//! Only rows that compete at the margin need exact gradients. Those of the others are carried along on
//! the old kernel with a bound on their error, the doubt, and are computed afresh only when the doubt
//! could hide a violation. The result meets the same conditions as a solve from nothing.

use foldwise_core::Result;
use foldwise_numeric::kernel::{Response, add_rows};
use foldwise_numeric::points::Points;
use rayon::prelude::*;

use super::cache::BUDGET;
use super::geometry::Geometry;
use super::machine::Machine;
use super::perturbation::{Perturbation, directions};
use super::solver::{Moved, NEARLY, Solver};
use super::state::State;

/// The share of the tolerance up to which a gradient counts as exact.
const NEGLIGIBLE: f64 = 0.5;

/// A violation of this many doubts is mostly real.
const FAR: f64 = 10.0;

/// Kernel rows are kept for points whose gradient is within this of competing.
const LIKELY_TO_MOVE: f64 = 0.15;

/// What is kept of the solved problem.
pub struct Nearby {
    response: Response,
    /// √(βᵀKβ).
    norm: f64,
    /// Σ|β|.
    mass: f64,
    /// The kernel rows of the points nearest the margin; empty for the others.
    rows: Vec<Vec<f32>>,
}

impl Nearby {
    /// `state` solves `machine`, whose first `supports` points are its support vectors.
    pub fn new(
        machine: &Machine,
        state: &State,
        supports: usize,
        marks: Option<&Points>,
        has_gaps: &[bool],
    ) -> Self {
        let (geometry, multipliers, values) =
            (&machine.geometry, &state.multipliers, &state.gradients.values);
        let length = multipliers.len();
        let mut reaches = std::iter::successors(Some(LIKELY_TO_MOVE), |reach| Some(reach / 2.0)).take(8);
        let fitting = reaches
            .find_map(|reach| Some(state.competing(reach)).filter(|kept| kept.len() * length <= BUDGET));
        let kept =
            fitting.unwrap_or_else(|| state.competing(0.0).into_iter().take(BUDGET / length).collect());
        let row = |point: usize| {
            let mut row = Vec::new();
            if kept.binary_search(&(point as u32)).is_ok() {
                row.resize(length, 0.0);
                geometry.row(point, &mut row);
            }
            row
        };
        let squares = multipliers
            .iter()
            .zip(&machine.targets)
            .zip(values)
            .map(|((beta, target), value)| beta * (target - value));
        Self {
            response: Response::new(&geometry.points, marks, &multipliers[..supports], &directions(has_gaps)),
            norm: squares.sum::<f64>().abs().sqrt(),
            mass: multipliers.iter().map(|multiplier| multiplier.abs()).sum(),
            rows: (0..length).into_par_iter().map(row).collect(),
        }
    }

    /// Corrects the gradients for `perturbation` and returns the doubt, unless that is too large to help.
    pub fn correct(&self, perturbation: &Perturbation, state: &mut State) -> Option<f64> {
        let doubt = Some(perturbation.remainder(self.norm, self.mass)).filter(|doubt| *doubt < 1.0)?;
        self.response.add_to(&perturbation.amounts, &mut state.gradients.values);
        Some(doubt)
    }

    /// Improves `state`, whose gradients may be off by `doubt`, until it is optimal for `solver`.
    pub fn solve(
        &self,
        solver: &Solver,
        old: &Machine,
        perturbation: &Perturbation,
        state: &mut State,
        mut doubt: f64,
    ) -> Result<()> {
        let (mut exact, mut steps, spread) = (Vec::new(), 0, state.violation().min(1e30));
        // Far from the optimum many rows compete. Coming near it on doubtful gradients leaves few to refresh.
        if !is_negligible(doubt, solver.tolerance) && spread > FAR * doubt {
            let (active, tolerance) = (state.competing(spread / 4.0), solver.tolerance.max(doubt));
            let moved = Solver { tolerance, ..*solver }.solve_among(&active, state, &mut steps)?;
            doubt += self.carry(&moved, &active, &old.geometry, perturbation, state);
        }
        loop {
            let spread = state.violation().abs().min(1e30);
            let active = state.competing(spread / 2.0 + NEARLY * solver.tolerance + 1.5 * doubt);
            if !is_negligible(doubt, solver.tolerance) {
                refresh(solver.geometry, &old.targets, &outside(&active, &exact), state);
            }
            let moved = solver.solve_among(&active, state, &mut steps)?;
            let others_rest = |state: &mut State, error: f64| {
                let gap = (-state.violation()).clamp(0.0, 1e30);
                outside(&state.competing(gap / 2.0 + error + solver.tolerance / 100.0), &active).is_empty()
            };
            // No value of a function in the kernel's space exceeds its norm.
            if others_rest(state, doubt + moved.distance) {
                return Ok(());
            }
            doubt += self.carry(&moved, &active, &old.geometry, perturbation, state);
            if others_rest(state, doubt) {
                return Ok(());
            }
            exact = active;
        }
    }

    /// Updates the gradients outside `active` on the `old` kernel, and returns what that adds to the doubt.
    fn carry(
        &self,
        moved: &Moved,
        active: &[u32],
        old: &Geometry,
        perturbation: &Perturbation,
        state: &mut State,
    ) -> f64 {
        moved.update_others(active, state, |changes, values| self.apply(old, changes, values));
        perturbation.difference(moved.distance, moved.changes.iter().map(|(_, change)| change.abs()).sum())
    }

    /// Updates `gradients` for `changes` of multipliers, on the `old` kernel.
    fn apply(&self, old: &Geometry, changes: &[(usize, f64)], gradients: &mut [f64]) {
        let (unknown, known): (Vec<_>, Vec<_>) =
            changes.iter().partition(|&&(point, _)| self.rows[point].is_empty());
        let known: Vec<(&[f32], f32)> =
            known.into_iter().map(|(point, change)| (&self.rows[point][..], -change as f32)).collect();
        add_rows(&known, gradients);
        old.apply(unknown.into_iter(), gradients);
    }
}

pub fn is_negligible(doubt: f64, tolerance: f64) -> bool {
    doubt <= NEGLIGIBLE * tolerance
}

/// The `points` that are not among `others`; both ascend.
pub fn outside(points: &[u32], others: &[u32]) -> Vec<u32> {
    let mut others = others.iter().peekable();
    let is_outside = |point: &u32| {
        while others.next_if(|&other| other < point).is_some() {}
        others.peek() != Some(&point)
    };
    points.iter().copied().filter(is_outside).collect()
}

/// Computes the gradients of `points` from nothing.
fn refresh(geometry: &Geometry, targets: &[f64], points: &[u32], state: &mut State) {
    if points.is_empty() {
        return;
    }
    let values = geometry.gradients(points, targets, &state.multipliers);
    points.iter().zip(values).for_each(|(&point, value)| state.gradients.values[point as usize] = value);
}
