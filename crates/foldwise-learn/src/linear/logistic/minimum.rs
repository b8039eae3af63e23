//! The minimum of the loss on all rows, and from there that of each split.

use foldwise_core::{Plan, Result, Watch};
use foldwise_numeric::matrix::Matrix;

use super::descent::{Descent, Preconditioner};
use super::expansion::Expansion;
use super::hessian::Hessian;
use super::loss::{Loss, Problem};
use super::pass::Points;
use crate::linear::no_convergence;

/// With more weights than this, a Hessian costs more than the steps that it saves.
const MOST_FOR_HESSIAN: usize = 1500;

/// A search ends when less than this [remains](Descent::remaining).
pub const TOLERANCE: f64 = 1e-18;

const MOST_STEPS: usize = 5000;

/// A split's first steps with the whole table's Hessian are not judged: this many, or more for left-out rows,
/// whose steps cost little in their large batches.
const PATIENCE: (usize, usize) = (6, 60);

/// Then what [remains](Descent::remaining) must be below 1, and shrink by this factor at each step. Else the rows
/// that the split lacks made too much of that curvature, and it is refitted.
const LEAST_PACE: f64 = 0.55;

/// The most steps on an [`Expansion`].
const MOST_NEAR_STEPS: usize = 8;

/// An [`Expansion`] that is not precise guides a search until less than this remains.
const NOISE: f64 = 1e-12;

/// The minimum of one `problem` to within `tolerance`, from a start at zero.
pub fn minimise(loss: &Loss, problem: &Problem, tolerance: f64, watch: &Watch) -> Result<Vec<f64>> {
    let size = loss.outputs * problem.width();
    let mut descent = Descent::new(vec![0.0; size], 1.0);
    let (mut preconditioner, mut age) = (Preconditioner::Diagonal(loss.diagonal(problem)), 0);
    // A Hessian costs about as much as this many gradients.
    let lifetime = (size / 16).clamp(1, 20);
    for _ in 0..MOST_STEPS {
        watch.check()?;
        let (points, is_rough) =
            ([(problem, &descent.point[..])], loss.rough().is_some() && descent.allows_rough());
        let gradient = loss.gradients(&points, &loss.sums(&points, is_rough)).swap_remove(0);
        if descent.accept(gradient, is_rough) {
            age += 1;
            if let Some(newer) = (age > lifetime).then(|| exact(loss, problem, &descent.point)).flatten() {
                (preconditioner, age) = (newer, 0);
                descent.forget();
            }
            preconditioner.step(&mut [&mut descent]);
            if descent.remaining < tolerance {
                return Ok(descent.point);
            }
        }
    }
    Err(no_convergence())
}

fn exact(loss: &Loss, problem: &Problem, point: &[f64]) -> Option<Preconditioner> {
    (point.len() <= MOST_FOR_HESSIAN)
        .then(|| Hessian::new(loss, problem, point))?
        .map(Preconditioner::Hessian)
}

/// The whole table's minimum, as a start for its splits.
pub struct Start<'a> {
    loss: &'a Loss,
    whole: Problem,
    point: Vec<f64>,
    preconditioner: Preconditioner,
    /// The [`Loss::sums`] at the point.
    sums: Matrix,
    expansion: Option<Expansion<'a>>,
    patience: usize,
}

/// A split, and how far its search has come.
type Search<'a> = (&'a Problem, Descent);

fn is_open((_, descent): &Search) -> bool {
    descent.remaining >= TOLERANCE || descent.remaining.is_nan()
}

impl<'a> Start<'a> {
    /// The more splits `plan` has, the nearer they lie to the whole table, and the better the start must be.
    pub fn new(loss: &'a Loss, whole: Problem, plan: &Plan, watch: &Watch) -> Result<Self> {
        let point = minimise(loss, &whole, (plan.len() as f64).powi(-3).max(TOLERANCE), watch)?;
        let expands = plan.is_leave_one_out() && point.len() <= MOST_FOR_HESSIAN;
        let expansion = expands.then(|| Expansion::new(loss, &whole, &point)).flatten();
        let shared = expansion
            .as_ref()
            .and_then(|expansion| Hessian::with_curvature(loss, &whole, &expansion.curvature));
        let preconditioner = shared
            .map(Preconditioner::Hessian)
            .or_else(|| exact(loss, &whole, &point))
            .unwrap_or_else(|| Preconditioner::Diagonal(loss.diagonal(&whole)));
        let sums = loss.sums(&[(&whole, &point)], false);
        let patience = if plan.is_leave_one_out() { PATIENCE.1 } else { PATIENCE.0 };
        Ok(Self { loss, whole, point, preconditioner, sums, expansion, patience })
    }

    /// The minimum of each of `problems`; none for one that is slow to converge.
    pub fn minimise(&self, problems: &[&Problem], watch: &Watch) -> Result<Vec<Option<Vec<f64>>>> {
        let share = |own: &Problem| 1.0 - own.held_out.len() as f64 / self.loss.rows() as f64;
        let mut searches: Vec<Search> =
            problems.iter().map(|&own| (own, Descent::new(self.point.clone(), share(own)))).collect();
        if let Some(sums) = self.first_sums(&points_of(searches.iter())) {
            self.step(searches.iter_mut().collect(), false, |_| sums);
        }
        self.expansion.iter().try_for_each(|near| self.search_near(near, &mut searches, watch))?;
        let has_hessian = matches!(self.preconditioner, Preconditioner::Hessian(_));
        for steps in 0..MOST_STEPS {
            watch.check()?;
            let late = steps.checked_sub(self.patience).filter(|_| has_hessian);
            let keeps_pace = |(_, descent): &Search| {
                late.is_none_or(|late| descent.remaining < LEAST_PACE.powi(late as i32))
            };
            let open: Vec<_> =
                searches.iter_mut().filter(|search| is_open(search) && keeps_pace(search)).collect();
            if open.is_empty() {
                break;
            }
            let is_rough =
                self.loss.rough().is_some() && open.iter().all(|(_, descent)| descent.allows_rough());
            self.step(open, is_rough, |points| self.loss.sums(points, is_rough));
        }
        Ok(searches.into_iter().map(|search| (!is_open(&search)).then_some(search.1.point)).collect())
    }

    /// Goes on with `searches` while they are within reach of the `expansion`, and it is precise enough.
    fn search_near(&self, expansion: &Expansion, searches: &mut [Search], watch: &Watch) -> Result<()> {
        let reaches = |(problem, descent): &Search| expansion.reaches(problem, &descent.point);
        let mut near: Vec<&mut Search> =
            searches.iter_mut().filter(|search| is_open(search) && reaches(search)).collect();
        for steps in 1.. {
            watch.check()?;
            if near.is_empty() {
                break;
            }
            let (sums, is_precise) =
                expansion.sums(&points_of(near.iter().map(|search| &**search)), &self.sums);
            self.step(near.iter_mut().map(|search| &mut **search).collect(), false, |_| sums);
            let mut is_precise = is_precise.into_iter();
            near.retain_mut(|search| {
                let is_noisy = is_precise.next() == Some(false) && search.1.remaining < NOISE;
                if is_noisy || (is_open(search) && (steps == MOST_NEAR_STEPS || !reaches(search))) {
                    search.1.turn_precise();
                    return false;
                }
                is_open(search)
            });
        }
        Ok(())
    }

    /// Takes one step in each of `searches`, given how to get the [`Loss::sums`] at their points.
    fn step(&self, searches: Vec<&mut Search>, is_rough: bool, sums: impl FnOnce(&Points) -> Matrix) {
        let points = points_of(searches.iter().map(|search| &**search));
        let gradients = self.loss.gradients(&points, &sums(&points)).into_iter().zip(searches);
        let accepted = gradients
            .filter_map(|(gradient, (_, descent))| descent.accept(gradient, is_rough).then_some(descent));
        self.preconditioner.step(&mut accepted.collect::<Vec<_>>());
    }

    /// Unless fills differ, splits start with the whole table's residuals, so only the stretch of rows
    /// that they hold out needs to be summed again.
    fn first_sums(&self, points: &Points) -> Option<Matrix> {
        let held_out = || points.iter().flat_map(|(problem, _)| &problem.held_out).map(|&row| row as usize);
        let rows = held_out().min()?..held_out().max()? + 1;
        (2 * rows.len() < self.loss.rows() && !self.loss.has_marks(&self.whole)).then(|| {
            let pass = self.loss.precise();
            let (own, before) =
                (pass.sums(points, rows.clone()), pass.sums(&[(&self.whole, &self.point)], rows));
            Matrix::from_fn(own.nrows(), own.ncols(), |column, output| {
                let shared = (column, output % self.loss.outputs);
                own[(column, output)] + (self.sums[shared] - before[shared])
            })
        })
    }
}

fn points_of<'a>(searches: impl Iterator<Item = &'a Search<'a>>) -> Vec<(&'a Problem, &'a [f64])> {
    searches.map(|(problem, descent)| (*problem, &descent.point[..])).collect()
}
