//! From the minimum on the whole table to that of each split.

use foldwise_core::{Plan, Result, Watch};
use foldwise_numeric::matrix::Matrix;

use super::descent::Preconditioner;
use super::expansion::Expansion;
use super::hessian::{Hessian, MOST_NUMBERS};
use super::loss::{Loss, Problem};
use super::minimum::{
    MOST_FOR_HESSIAN, MOST_STEPS, Search, TOLERANCE, minimise, pass_and_step, points_of, step,
};
use super::pass::Points;

/// A split's first steps with the whole table's Hessian are not judged: this many, or more for left-out rows,
/// whose steps cost little in their large batches.
const PATIENCE: (usize, usize) = (6, 60);

/// Then what remains must be below 1, and shrink by this factor at each step. Else the rows
/// that the split lacks made too much of that curvature, and it needs Hessians of its own.
const LEAST_PACE: f64 = 0.55;

/// A split that takes this many steps more is refitted.
const MOST_LATE_STEPS: usize = 100;

/// The most steps on an [`Expansion`].
const MOST_NEAR_STEPS: usize = 8;

/// An [`Expansion`] that is not precise guides a search until less than this remains.
const NOISE: f64 = 1e-12;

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

impl<'a> Start<'a> {
    /// The more splits `plan` has, the nearer they lie to the whole table, and the better the start must be.
    pub fn new(loss: &'a Loss, whole: Problem, plan: &Plan, watch: &Watch) -> Result<Self> {
        let point = minimise(loss, &whole, (plan.len() as f64).powi(-3).max(TOLERANCE), watch)?;
        let expands = plan.is_leave_one_out() && point.len() <= MOST_FOR_HESSIAN;
        let expansion = expands.then(|| Expansion::new(loss, &whole, &point)).flatten();
        let shared = expansion
            .as_ref()
            .and_then(|expansion| Hessian::with_curvature(loss, &whole, &expansion.curvature));
        // Left-out rows are many, and repay a larger Hessian.
        let most = if plan.is_leave_one_out() { MOST_NUMBERS.isqrt() } else { MOST_FOR_HESSIAN };
        let preconditioner = shared
            .or_else(|| Hessian::new(loss, &whole, &point, most))
            .map_or_else(|| Preconditioner::Diagonal(loss.diagonal(&whole)), Preconditioner::Hessian);
        let sums = loss.sums(&[(&whole, &point)], false);
        let patience = if plan.is_leave_one_out() { PATIENCE.1 } else { PATIENCE.0 };
        Ok(Self { loss, whole, point, preconditioner, sums, expansion, patience })
    }

    /// The minimum of each of `problems`; none for one that is slow to converge.
    pub fn minimise(&self, problems: &[&Problem], watch: &Watch) -> Result<Vec<Option<Vec<f64>>>> {
        let (loss, shared) = (self.loss, &self.preconditioner);
        let mut searches: Vec<Search> =
            problems.iter().map(|own| Search::new(loss, own, self.point.clone())).collect();
        let mut open: Vec<&mut Search> = searches.iter_mut().collect();
        if let Some(sums) = self.first_sums(&points_of(&open)) {
            step(loss, shared, &mut open, &sums, false);
        }
        self.expansion.iter().try_for_each(|near| self.search_near(near, &mut open, watch))?;
        let has_hessian = matches!(shared, Preconditioner::Hessian(hessian) if hessian.is_whole());
        for steps in 0..if has_hessian { self.patience + MOST_LATE_STEPS } else { MOST_STEPS } {
            watch.check()?;
            if let Some(late) = steps.checked_sub(self.patience).filter(|_| has_hessian) {
                let most = LEAST_PACE.powi(late as i32);
                open.iter_mut().for_each(|search| search.is_apart |= search.descent.remaining >= most);
            }
            // Under a weak penalty, the whole table's minimum can be a worse start than zero.
            open.retain(|search| search.is_open() && (!search.is_apart || loss.rough().is_some()));
            if open.is_empty() {
                break;
            }
            pass_and_step(loss, shared, &mut open);
        }
        Ok(searches.into_iter().map(|search| (!search.is_open()).then_some(search.descent.point)).collect())
    }

    /// Goes on with `searches` while they are within reach of the `expansion`, and it is precise enough.
    fn search_near(&self, expansion: &Expansion, searches: &mut [&mut Search], watch: &Watch) -> Result<()> {
        let reaches = |search: &Search| expansion.reaches(search.problem, &search.descent.point);
        let near = searches.iter_mut().filter(|search| search.is_open() && reaches(search));
        let mut near: Vec<&mut Search> = near.map(|search| &mut **search).collect();
        for steps in 1.. {
            watch.check()?;
            if near.is_empty() {
                break;
            }
            let (sums, is_precise) = expansion.sums(&points_of(&near), &self.sums);
            step(self.loss, &self.preconditioner, &mut near, &sums, false);
            let mut is_precise = is_precise.into_iter();
            near.retain_mut(|search| {
                let is_noisy = is_precise.next() == Some(false) && search.descent.remaining < NOISE;
                if is_noisy || (search.is_open() && (steps == MOST_NEAR_STEPS || !reaches(search))) {
                    search.descent.turn_precise();
                    return false;
                }
                search.is_open()
            });
        }
        Ok(())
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
