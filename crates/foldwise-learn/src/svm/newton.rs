//! Moving all the free multipliers at once, where steps on pairs of them would zigzag.
//!
//! With the others held still, the objective is a quadratic with one constraint, that the sum stays. Newton's step
//! is followed until a multiplier meets its limit. That one is then held too, which is one more constraint.

use foldwise_numeric::matrix::{Cholesky, Matrix, add_scaled, dot};

use super::state::{Limits, State};

/// The share of the largest kernel that is added to the diagonal. It outweighs their rounding, and lets a step
/// run on to a limit where the kernel has no curvature.
const DAMPING: f64 = 1e-6;

/// The most multipliers that move together.
const MOST_FREE: usize = 400;

/// The free points of `state`, if this many `steps` on pairs have cost as much as moving those together would.
pub fn due_after(steps: usize, state: &State) -> Option<Vec<usize>> {
    // Both sides are rough nanoseconds.
    let is_earned =
        |free: usize| steps * (50 + state.multipliers.len() / 4) > 3500 + free * free * (9 + free / 35);
    let free = is_earned(0).then(|| state.free().count())?;
    ((3..=MOST_FREE).contains(&free) && is_earned(free)).then(|| state.free().collect())
}

/// Improves the `free` multipliers, whose kernel is `kernel`, and returns their changes. Gradients are left to the caller.
pub fn step(free: &[usize], mut kernel: Matrix, state: &mut State, limits: &Limits) -> Vec<(usize, f64)> {
    let size = free.len();
    let damping = DAMPING * (0..size).map(|at| kernel[(at, at)]).fold(0.0, f64::max);
    (0..size).for_each(|at| kernel[(at, at)] += damping);
    let Some(factor) = Cholesky::new(kernel, 0.0) else { return Vec::new() };
    let solve = |right: &[f64]| {
        let mut column = Matrix::from_fn(size, 1, |at, _| right[at]);
        factor.solve(column.as_mut());
        column.col_as_slice(0).to_vec()
    };
    let before: Vec<f64> = free.iter().map(|&point| state.multipliers[point]).collect();
    let mut direction = solve(&free.iter().map(|&point| state.free_slope(point)).collect::<Vec<_>>());
    // For each constraint, the change of the direction that mends it and keeps the earlier ones, with its effect on it.
    let mut mends: Vec<(Vec<f64>, f64)> = Vec::new();
    let (mut normal, mut moving) = (vec![1.0; size], Vec::from_iter(0..size));
    while moving.len() > 1 {
        let mut mend = solve(&normal);
        mends
            .iter()
            .for_each(|(earlier, effect)| add_scaled(&mut mend, -dot(earlier, &normal) / effect, earlier));
        let effect = dot(&mend, &normal);
        let amount = -dot(&direction, &normal) / effect;
        add_scaled(&mut direction, amount, &mend);
        mends.push((mend, effect));
        let drift = moving.iter().map(|&at| direction[at]).sum::<f64>() / moving.len() as f64;
        if !(effect > 0.0 && drift.is_finite()) {
            break;
        }
        moving.iter().for_each(|&at| direction[at] -= drift);
        // In a regression, a multiplier that has come to zero would go on with another slope.
        let room = |point: usize, way| {
            if state.multipliers[point] == 0.0 { 0.0 } else { state.room(point, way, limits) }
        };
        let reach = |&at: &usize| (room(free[at], direction[at].signum()) / direction[at].abs(), at);
        let (share, blocked) = moving
            .iter()
            .map(reach)
            .fold((1.0, size), |first, next| if next.0 < first.0 { next } else { first });
        for &at in &moving {
            state.shift(free[at], direction[at].signum(), share * direction[at].abs(), limits);
            direction[at] *= 1.0 - share;
        }
        if blocked == size {
            break;
        }
        moving.retain(|&at| at != blocked);
        normal.fill(0.0);
        normal[blocked] = 1.0;
    }
    free.iter().zip(before).map(|(&point, before)| (point, state.multipliers[point] - before)).collect()
}
