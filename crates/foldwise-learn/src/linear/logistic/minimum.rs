//! Searching for the minimum of a loss. Several searches can share each pass over the rows.

use foldwise_core::{Result, Watch};
use foldwise_numeric::matrix::Matrix;

use super::descent::{Descent, Preconditioner};
use super::hessian::Hessian;
use super::loss::{Loss, Problem};
use crate::linear::no_convergence;

/// With more weights than this, a whole Hessian costs more than the steps that it saves.
pub const MOST_FOR_HESSIAN: usize = 1500;

/// A search ends when less than this [remains](Descent::remaining).
pub const TOLERANCE: f64 = 1e-18;

/// Once less than this remains, the curvature hardly changes any more.
const SETTLED: f64 = 1e-2;

pub const MOST_STEPS: usize = 5000;

/// A problem, and how far the search for its minimum has come.
pub struct Search<'a> {
    pub problem: &'a Problem,
    pub descent: Descent,
    /// Whether it computes Hessians of its own.
    pub is_apart: bool,
    /// The latest of those.
    own: Option<Preconditioner>,
    /// The steps since then.
    age: usize,
}

impl<'a> Search<'a> {
    pub fn new(loss: &Loss, problem: &'a Problem, point: Vec<f64>) -> Self {
        let share = 1.0 - problem.held_out.len() as f64 / loss.rows() as f64;
        Self { problem, descent: Descent::new(point, share), is_apart: false, own: None, age: 0 }
    }

    pub fn is_open(&self) -> bool {
        // Apart from the others, its pace is uneven, and so is the estimate of what remains.
        let tolerance = if self.is_apart { TOLERANCE / 100.0 } else { TOLERANCE };
        self.descent.remaining >= tolerance || self.descent.remaining.is_nan()
    }

    /// Counts a step, and computes a Hessian if one is due.
    fn grow_older(&mut self, loss: &Loss) {
        // A Hessian costs about as much as this many gradients.
        let lifetime = (self.descent.point.len() / 16).clamp(1, 20);
        self.age += 1;
        // Blocks leave much to the descent's memory, which a change would clear.
        let has_blocks = matches!(&self.own, Some(Preconditioner::Hessian(own)) if !own.is_whole());
        let is_due =
            self.is_apart && self.age > lifetime && !(has_blocks && self.descent.remaining < SETTLED);
        let newer = || Hessian::new(loss, self.problem, &self.descent.point, MOST_FOR_HESSIAN);
        if let Some(newer) = is_due.then(newer).flatten() {
            (self.own, self.age) = (Some(Preconditioner::Hessian(newer)), 0);
            self.descent.forget();
        }
    }
}

/// Takes one step in each of `searches`, given the [`Loss::sums`] at their points.
pub fn step(
    loss: &Loss,
    shared: &Preconditioner,
    searches: &mut [&mut Search],
    sums: &Matrix,
    is_rough: bool,
) {
    let (gradients, mut together) = (loss.gradients(&points_of(searches), sums), Vec::new());
    for (search, gradient) in searches.iter_mut().zip(gradients) {
        if search.descent.accept(gradient, is_rough) {
            search.grow_older(loss);
            match &search.own {
                Some(own) => own.step(&mut [&mut search.descent]),
                None => together.push(&mut search.descent),
            }
        }
    }
    shared.step(&mut together);
}

/// The same after a pass over all the rows, which is rough if every search allows that.
pub fn pass_and_step(loss: &Loss, shared: &Preconditioner, searches: &mut [&mut Search]) {
    let is_rough = loss.rough().is_some() && searches.iter().all(|search| search.descent.allows_rough());
    let sums = loss.sums(&points_of(searches), is_rough);
    step(loss, shared, searches, &sums, is_rough);
}

/// The minimum of one `problem` to within `tolerance`, from a start at zero.
pub fn minimise(loss: &Loss, problem: &Problem, tolerance: f64, watch: &Watch) -> Result<Vec<f64>> {
    minimise_from(vec![0.0; loss.outputs * problem.width()], (loss, problem), tolerance, watch)
}

/// The same from any `start`.
pub fn minimise_from(
    start: Vec<f64>,
    (loss, problem): (&Loss, &Problem),
    tolerance: f64,
    watch: &Watch,
) -> Result<Vec<f64>> {
    let mut search = Search { is_apart: true, ..Search::new(loss, problem, start) };
    let diagonal = Preconditioner::Diagonal(loss.diagonal(problem));
    for _ in 0..MOST_STEPS {
        watch.check()?;
        pass_and_step(loss, &diagonal, &mut [&mut search]);
        if search.descent.remaining < tolerance {
            return Ok(search.descent.point);
        }
    }
    Err(no_convergence())
}

pub fn points_of<'a>(searches: &'a [&mut Search]) -> Vec<(&'a Problem, &'a [f64])> {
    searches.iter().map(|search| (search.problem, &search.descent.point[..])).collect()
}
