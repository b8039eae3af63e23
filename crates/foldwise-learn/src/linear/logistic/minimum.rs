//! The minimum of the loss on all rows, and from there that of each split.

use foldwise_core::{Result, Watch};
use foldwise_numeric::matrix::Matrix;

use super::descent::{Descent, Preconditioner};
use super::hessian::hessian;
use super::loss::{Loss, Problem};
use super::pass::Points;
use crate::linear::no_convergence;

/// With more weights than this, a Hessian costs more than the steps that it saves.
const MOST_FOR_HESSIAN: usize = 1500;

/// A search ends when less than this [remains](Descent::remaining).
pub const TOLERANCE: f64 = 1e-18;

const MOST_STEPS: usize = 5000;

/// A split that has not converged after this many steps with the whole table's Hessian is refitted.
const MOST_SHARED_STEPS: usize = 80;

/// The minimum on all the rows to within `tolerance`, from a start at zero.
pub fn minimise(loss: &Loss, whole: &Problem, tolerance: f64, watch: &Watch) -> Result<Vec<f64>> {
    let size = loss.outputs * whole.width();
    let mut descent = Descent::new(vec![0.0; size], 1.0);
    let (mut preconditioner, mut age) = (Preconditioner::Diagonal(loss.diagonal(whole)), 0);
    // A Hessian costs about as much as this many gradients.
    let lifetime = (size / 16).min(20);
    for _ in 0..MOST_STEPS {
        watch.check()?;
        let (points, is_rough) =
            ([(whole, &descent.point[..])], loss.rough().is_some() && descent.allows_rough());
        let gradient = loss.gradients(&points, &loss.sums(&points, is_rough)).swap_remove(0);
        if descent.accept(gradient, is_rough) {
            age += 1;
            if let Some(newer) = (age > lifetime).then(|| exact(loss, whole, &descent.point)).flatten() {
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

fn exact(loss: &Loss, whole: &Problem, point: &[f64]) -> Option<Preconditioner> {
    (point.len() <= MOST_FOR_HESSIAN).then(|| hessian(loss, whole, point))?.map(Preconditioner::Hessian)
}

/// The whole table's minimum, as a start for its splits.
pub struct Start<'a> {
    loss: &'a Loss,
    whole: Problem,
    point: Vec<f64>,
    preconditioner: Preconditioner,
    /// The [`Loss::sums`] at the point.
    sums: Matrix,
}

impl<'a> Start<'a> {
    /// The more `splits` there are, the nearer they lie to the whole table, and the better the start must be.
    pub fn new(loss: &'a Loss, whole: Problem, splits: usize, watch: &Watch) -> Result<Self> {
        let point = minimise(loss, &whole, (splits as f64).powi(-3).max(TOLERANCE), watch)?;
        let preconditioner =
            exact(loss, &whole, &point).unwrap_or_else(|| Preconditioner::Diagonal(loss.diagonal(&whole)));
        let sums = loss.sums(&[(&whole, &point)], false);
        Ok(Self { loss, whole, point, preconditioner, sums })
    }

    /// The minimum of each of `problems`; none for one that is slow to converge.
    pub fn minimise(&self, problems: &[&Problem], watch: &Watch) -> Result<Vec<Option<Vec<f64>>>> {
        let share = |own: &Problem| 1.0 - own.held_out.len() as f64 / self.loss.rows() as f64;
        let mut descents: Vec<_> =
            problems.iter().map(|&own| (own, Descent::new(self.point.clone(), share(own)))).collect();
        let is_done = |descent: &Descent| descent.remaining < TOLERANCE;
        let has_hessian = matches!(self.preconditioner, Preconditioner::Hessian(_));
        for step in 0..if has_hessian { MOST_SHARED_STEPS } else { MOST_STEPS } {
            watch.check()?;
            let open: Vec<_> = descents.iter_mut().filter(|(_, descent)| !is_done(descent)).collect();
            if open.is_empty() {
                break;
            }
            let points: Vec<_> =
                open.iter().map(|(problem, descent)| (*problem, &descent.point[..])).collect();
            let sums = (step == 0).then(|| self.first_sums(&points)).flatten();
            let is_rough = sums.is_none()
                && self.loss.rough().is_some()
                && open.iter().all(|(_, descent)| descent.allows_rough());
            let sums = sums.unwrap_or_else(|| self.loss.sums(&points, is_rough));
            let gradients = self.loss.gradients(&points, &sums).into_iter().zip(open);
            let accepted = gradients
                .filter_map(|(gradient, (_, descent))| descent.accept(gradient, is_rough).then_some(descent));
            self.preconditioner.step(&mut accepted.collect::<Vec<_>>());
        }
        Ok(descents.into_iter().map(|(_, descent)| is_done(&descent).then_some(descent.point)).collect())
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
