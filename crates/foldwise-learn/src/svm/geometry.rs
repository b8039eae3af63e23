//! The kernel's side of a problem: its points, their kernel rows, and sums over those.

use foldwise_numeric::kernel::{self, Kernel};
use foldwise_numeric::points::{Points, padded};
use foldwise_numeric::sparse::Origin;

pub struct Geometry {
    pub kernel: Kernel,
    pub points: Points,
    /// Of padded length.
    pub diagonal: Vec<f32>,
    /// Set where kernel rows skip the usual values.
    origin: Option<Origin>,
}

impl Geometry {
    pub fn new(kernel: Kernel, points: Points) -> Self {
        let mut geometry = Self { kernel, points, diagonal: Vec::new(), origin: None };
        geometry.follow_points();
        geometry
    }

    /// Has kernel rows skip the values that most points share, unless the rounding that this adds could
    /// reach the solver's `tolerance` through multipliers as `large` as that.
    pub fn skip_usual_values(&mut self, large: f64, tolerance: f64) {
        /// A bound on a kernel's error for each unit of squared length, with room to spare.
        const ROUNDING: f64 = 5e-6;
        let longest = (tolerance / ROUNDING / large.max(1.0)) as f32;
        self.origin = (self.kernel == Kernel::Rbf).then(|| Origin::find(&self.points, longest)).flatten();
    }

    pub fn subset(&self, chosen: &[u32]) -> Self {
        let subset = Self::new(self.kernel, self.points.subset(chosen));
        Self { origin: self.origin.as_ref().map(|origin| origin.of(&subset.points)), ..subset }
    }

    /// Must follow any change of the points.
    pub fn follow_points(&mut self) {
        self.origin = None;
        self.diagonal.resize(padded(self.points.len()), 1.0);
        if self.kernel != Kernel::Rbf {
            (0..self.points.len())
                .for_each(|point| self.diagonal[point] = self.kernel.own(self.points.get(point)));
        }
    }

    pub fn row(&self, point: usize, row: &mut [f32]) {
        let query: Vec<f32> = self.points.get(point).collect();
        match &self.origin {
            Some(origin) => kernel::sparse_row(&self.points, origin, &query, row),
            None => kernel::row(self.kernel, &self.points, &query, row),
        }
    }

    /// Updates the `gradients` for `changes` of some points' multipliers.
    pub fn apply(&self, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        let Some(origin) = &self.origin else { return self.apply_at(&self.points, changes, gradients) };
        let (queries, weights) = self.weighted(changes);
        kernel::add_sparse(&self.points, origin, &queries, &weights, gradients);
    }

    /// The same for the gradients `at` other points.
    pub fn apply_at(&self, at: &Points, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        let (queries, weights) = self.weighted(changes);
        kernel::add_weighted(self.kernel, at, &queries, &weights, gradients);
    }

    /// The points that change, end to end, and the weight of each one's kernel in the gradients.
    fn weighted(&self, changes: impl Iterator<Item = (usize, f64)>) -> (Vec<f32>, Vec<f64>) {
        let (mut queries, mut weights) = (Vec::new(), Vec::new());
        for (point, change) in changes.filter(|&(_, change)| change != 0.0) {
            queries.extend(self.points.get(point));
            weights.push(-change);
        }
        (queries, weights)
    }
}
