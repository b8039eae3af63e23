//! Sequential minimal optimisation of the dual, with second-order choice of pairs.
//!
//! Classes and regression are one problem: maximise `yᵀβ − ½ βᵀKβ − ε Σ|β|`, with `Σβ = 0` and each
//! `β` within its own limits. Rows that rest far from the margin are set aside while the others are
//! solved as a smaller problem, and all are checked again before the solver stops. Where pairs make slow
//! progress, the free multipliers take [Newton's step](super::newton), and a linear kernel is solved
//! [whole](super::interior).

use foldwise_core::table::number::extent;
use foldwise_core::task::pick;
use foldwise_core::{Error, Result, Watch, data_error};
use foldwise_numeric::kernel::Kernel;
use foldwise_numeric::matrix::Matrix;
use foldwise_numeric::pair_selection::{Extremes, LEAST_CURVATURE, Step, advance, best_partner};
use foldwise_numeric::points::padded;

use super::cache::RowCache;
use super::geometry::Geometry;
use super::state::{Limits, State};
use super::{interior, newton};

/// A problem of fewer rows is not worth shrinking.
const SMALL: usize = 200;

/// Rows within this many tolerances of competing stay in the smaller problem.
pub const NEARLY: f64 = 20.0;

/// The most kernel rows that are computed together, where they share their loads.
const TOGETHER: usize = 24;

/// How many steps are taken between looks at all the rows: at first, and at most.
const BURST: (usize, usize) = (8, 128);

/// The share of the margin, or of half a target's range, that rounding may move a polynomial's values by.
const MOST_ROUNDING: f64 = 0.01;

const MOST_STEPS: usize = 20_000_000;
const MOST_ROUNDS: u32 = 30;

pub struct Solver<'a> {
    pub geometry: &'a Geometry,
    pub limits: &'a Limits,
    pub tolerance: f64,
    pub watch: &'a Watch,
}

impl Solver<'_> {
    /// Improves `state` until it is optimal. `cache` may hold rows of the same geometry.
    pub fn solve(&self, state: &mut State, cache: &mut RowCache) -> Result<()> {
        self.solve_counting(state, cache, BURST.0, &mut 0)
    }

    /// The same from a `state` so near the optimum that rows can be set aside at once.
    pub fn mend(&self, state: &mut State, cache: &mut RowCache) -> Result<()> {
        self.solve_counting(state, cache, 0, &mut 0)
    }

    /// Makes sure that a solved `state` does not rest on the rounding of its kernels, which on unscaled columns can
    /// be far above the tolerance.
    pub fn confirm(&self, state: &mut State, targets: &[f64], cache: &mut RowCache) -> Result<()> {
        match self.geometry.kernel {
            Kernel::Rbf => Ok(()),
            Kernel::LINEAR => self.refine(state, targets, cache),
            Kernel::Polynomial { .. } => {
                let reach = extent(targets).map_or(0.0, |(least, most)| (most - least) / 2.0);
                let is_clear = self.geometry.rounding(&state.multipliers) <= MOST_ROUNDING * reach;
                is_clear.then_some(()).ok_or_else(no_convergence)
            }
        }
    }

    /// Goes on until gradients that are computed afresh agree that `state` is optimal.
    fn refine(&self, state: &mut State, targets: &[f64], cache: &mut RowCache) -> Result<()> {
        let mut steps = 0;
        for round in 2..MOST_ROUNDS {
            self.geometry.rebuild_gradients(state, targets);
            // Fresh gradients round too, so each round asks a little less. Only rows near their target count.
            let size = |(target, value): (&f64, &f64)| (target - value).abs().min(target.abs());
            let largest = targets.iter().zip(&state.gradients.values).map(size).fold(0.0, f64::max);
            let allowed = f64::from(round) * (self.tolerance + 5e-7 * largest);
            if state.violation() < allowed {
                return Ok(());
            }
            self.solve_counting(state, cache, 0, &mut steps)?;
        }
        Err(no_convergence())
    }

    fn solve_counting(
        &self,
        state: &mut State,
        cache: &mut RowCache,
        mut burst: usize,
        steps: &mut usize,
    ) -> Result<()> {
        let (count, mut zigzags, mut own_steps) = (self.geometry.points.len(), 0, 0);
        while let Some(violation) = self.take_steps(state, cache, burst) {
            self.watch.check()?;
            *steps += burst;
            if *steps > MOST_STEPS || !violation.is_finite() {
                return Err(no_convergence());
            }
            (zigzags, own_steps) = (zigzags + burst, own_steps + burst);
            let Geometry { kernel, points, .. } = self.geometry;
            if *kernel == Kernel::LINEAR && interior::is_due(own_steps, points) {
                let changes = interior::solve(points, state, (self.limits, self.tolerance), self.watch)?;
                self.geometry.apply(changes.into_iter(), &mut state.gradients.values);
                (burst, zigzags, own_steps) = (0, 0, 0);
                continue;
            }
            burst = (2 * burst).clamp(BURST.0, BURST.1);
            if count >= SMALL {
                let active = state.competing(violation / 2.0 + NEARLY * self.tolerance);
                if 2 * active.len() < count {
                    let moved = self.solve_among(&active, state, steps)?;
                    moved.update_others(&active, state, |changes, values| self.apply(changes, cache, values));
                    (burst, zigzags) = (BURST.0, 0);
                }
            }
            if let Some(free) = newton::due_after(zigzags, state).filter(|free| self.trusts(free, state)) {
                self.move_together(&free, state, cache);
                zigzags = 0;
            }
        }
        Ok(())
    }

    /// Whether Newton's step on the `free` points would follow the kernel rather than its rounding, or be checked.
    fn trusts(&self, free: &[usize], state: &State) -> bool {
        let size = |&point: &usize| f64::from(self.geometry.diagonal[point]) * state.multipliers[point].abs();
        self.geometry.kernel == Kernel::LINEAR
            || free.iter().map(size).all(|size| 1e-8 * size < self.tolerance)
    }

    fn move_together(&self, free: &[usize], state: &mut State, cache: &mut RowCache) {
        let mut kernel = Matrix::zeros(free.len(), free.len());
        for (column, &point) in free.iter().enumerate() {
            let slot = self.fetch(point, None, state, cache);
            let (cells, row) = (kernel.col_as_slice_mut(column), cache.row(slot));
            cells.iter_mut().zip(free).for_each(|(cell, &other)| *cell = row[other].into());
        }
        let changes = newton::step(free, kernel, state, self.limits);
        self.apply(&changes, cache, &mut state.gradients.values);
    }

    /// Updates the `gradients` for `changes` of multipliers.
    fn apply(&self, changes: &[(usize, f64)], cache: &RowCache, gradients: &mut [f64]) {
        self.geometry.apply(cache.apply(changes, gradients).into_iter(), gradients);
    }

    /// Takes up to `count` steps, and returns the violation that is left unless it is within tolerance.
    fn take_steps(&self, state: &mut State, cache: &mut RowCache, count: usize) -> Option<f64> {
        let mut extremes = state.start_run();
        if state.settles(extremes, self.tolerance) {
            return None;
        }
        for _ in 0..count {
            let Some(next) = self.step(state, cache, extremes) else { break };
            extremes = next;
        }
        state.end_run();
        extremes = state.start_run();
        (!state.settles(extremes, self.tolerance)).then(|| f64::from(extremes.highest - extremes.lowest))
    }

    /// Moves the best pair, unless none gains enough as far as this run can tell.
    #[inline]
    fn step(&self, state: &mut State, cache: &mut RowCache, extremes: Extremes) -> Option<Extremes> {
        let (geometry, limits, riser) = (self.geometry, self.limits, extremes.riser);
        if f64::from(extremes.highest - extremes.lowest) < self.tolerance {
            return None;
        }
        let raised = self.fetch(riser, None, state, cache);
        let faller = best_partner(&state.run, extremes, cache.row(raised), &geometry.diagonal);
        let slope = Some(state.slope(riser, faller)).filter(|slope| *slope > 0.0)?;
        let lowered = self.fetch(faller, Some(raised), state, cache);
        let (raised, lowered) = (cache.row(raised), cache.row(lowered));
        let curvature = (raised[riser] - lowered[riser]) + (lowered[faller] - raised[faller]);
        let room = state.room(riser, 1.0, limits).min(state.room(faller, -1.0, limits));
        let length = (slope / f64::from(curvature.max(LEAST_CURVATURE))).min(room);
        let were_idle = [riser, faller].map(|point| state.multipliers[point] == 0.0);
        state.shift(riser, 1.0, length, limits);
        state.shift(faller, -1.0, length, limits);
        let extremes =
            advance(&state.gradients, &mut state.run, Step { length: length as f32, raised, lowered });
        // A multiplier that goes all the way to its limit in one step seldom comes back.
        for ((point, limits), was_idle) in
            [(riser, &limits.upper), (faller, &limits.lower)].into_iter().zip(were_idle)
        {
            if was_idle && state.multipliers[point] == limits[point] {
                cache.release(point);
            }
        }
        Some(extremes)
    }

    /// The slot of `point`'s kernel row. Slot `keep` stays as it is.
    #[inline]
    fn fetch(&self, point: usize, keep: Option<usize>, state: &State, cache: &mut RowCache) -> usize {
        if self.geometry.favours_packets && cache.lacks(point) {
            self.fetch_ahead(point, keep, state, cache);
        }
        cache.fetch(point, keep, |row| self.geometry.row(point, row))
    }

    /// Computes the row of `point` together with those that the next steps are likely to miss.
    fn fetch_ahead(&self, point: usize, keep: Option<usize>, state: &State, cache: &mut RowCache) {
        let others = (0..self.geometry.points.len()).filter(|&other| other != point && cache.lacks(other));
        let mut wanted = state.most_violating(others, (TOGETHER - 1).min(cache.capacity() / 4));
        wanted.push(point);
        let length = state.multipliers.len();
        let mut rows = vec![0.0; wanted.len() * length];
        self.geometry.rows(&wanted, &mut rows);
        for (&point, row) in wanted.iter().zip(rows.chunks(length)) {
            cache.fetch(point, keep, |slot| slot.copy_from_slice(row));
        }
    }

    /// Solves for the `active` rows with the rest held still, whose gradients go stale.
    pub fn solve_among(&self, active: &[u32], state: &mut State, steps: &mut usize) -> Result<Moved> {
        let geometry = self.geometry.subset(active);
        let limits = Limits {
            lower: pick(&self.limits.lower, active),
            upper: pick(&self.limits.upper, active),
            ..*self.limits
        };
        let mut inner =
            State::new(pick(&state.multipliers, active), pick(&state.gradients.values, active), &limits);
        inner.bias = state.bias;
        let solver = Solver { geometry: &geometry, limits: &limits, ..*self };
        solver.solve_counting(&mut inner, &mut RowCache::new(padded(active.len())), BURST.0, steps)?;
        let (mut changes, mut square) = (Vec::with_capacity(active.len()), 0.0);
        for ((&point, &multiplier), &value) in
            active.iter().zip(&inner.multipliers).zip(&inner.gradients.values)
        {
            let (point, change) = (point as usize, multiplier - state.multipliers[point as usize]);
            square += change * (std::mem::replace(&mut state.gradients.values[point], value) - value);
            state.set(point, multiplier, self.limits);
            changes.extend((change != 0.0).then_some((point, change)));
        }
        state.bias = inner.bias;
        Ok(Moved { changes, distance: square.abs().sqrt() })
    }
}

fn no_convergence() -> Error {
    data_error!(
        "the SVM solver did not converge; scale the features, or lower c",
        "SVM 求解未收敛；请对特征进行缩放，或减小 c"
    )
}

impl Moved {
    /// Has `apply` update the gradients for these changes, and keeps those of the `active` rows as they are.
    pub fn update_others(
        &self,
        active: &[u32],
        state: &mut State,
        apply: impl FnOnce(&[(usize, f64)], &mut [f64]),
    ) {
        let values = &mut state.gradients.values;
        let solved = pick(values, active);
        apply(&self.changes, values);
        active.iter().zip(solved).for_each(|(&point, value)| values[point as usize] = value);
    }
}

/// What solving among some rows changed.
pub struct Moved {
    /// The points whose multiplier changed, and by how much.
    pub changes: Vec<(usize, f64)>,
    /// The norm of the change of the decision function.
    pub distance: f64,
}
