//! The kernel's side of a problem: its points, their kernel rows, and sums over those.

use foldwise_numeric::kernel::{self, Kernel};
use foldwise_numeric::points::{Points, padded};
use foldwise_numeric::rbf::{self, Lengths, Sources};

pub struct Geometry {
    pub kernel: Kernel,
    pub points: Points,
    /// Of padded length.
    pub diagonal: Vec<f32>,
    /// Set where kernels are computed from products.
    lengths: Option<Lengths>,
}

impl Geometry {
    pub fn new(kernel: Kernel, points: Points) -> Self {
        let mut geometry = Self { kernel, points, diagonal: Vec::new(), lengths: None };
        geometry.follow_points();
        geometry
    }

    /// Has an RBF kernel computed from products, unless a squared length is above `longest`.
    pub fn use_products(&mut self, longest: f32) {
        let lengths = (self.kernel == Kernel::Rbf).then(|| Lengths::of(&self.points));
        self.lengths = lengths.filter(|lengths| lengths.are_within(longest));
    }

    pub fn subset(&self, chosen: &[u32]) -> Self {
        let subset = Self::new(self.kernel, self.points.subset(chosen));
        Self { lengths: self.lengths.as_ref().map(|_| Lengths::of(&subset.points)), ..subset }
    }

    /// Must follow any change of the points.
    pub fn follow_points(&mut self) {
        self.lengths = None;
        self.diagonal.resize(padded(self.points.len()), 1.0);
        if self.kernel != Kernel::Rbf {
            (0..self.points.len())
                .for_each(|point| self.diagonal[point] = self.kernel.own(self.points.get(point)));
        }
    }

    pub fn row(&self, point: usize, row: &mut [f32]) {
        let Some(lengths) = &self.lengths else {
            return kernel::row(self.kernel, &self.points, &self.points.get(point).collect::<Vec<_>>(), row);
        };
        let mut source = Sources::default();
        source.push(self.points.get(point));
        rbf::rows(&self.points, lengths, &source, row);
    }

    /// Updates the `gradients` for `changes` of some points' multipliers.
    pub fn apply(&self, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        self.apply_at(self, changes, gradients);
    }

    /// The same for the gradients `at` a subset of the points.
    pub fn apply_at(&self, at: &Self, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        let changes = changes.filter(|&(_, change)| change != 0.0);
        let (points, weights): (Vec<usize>, Vec<f64>) =
            changes.map(|(point, change)| (point, -change)).unzip();
        if let Some(lengths) = &at.lengths {
            let mut sources = Sources::default();
            points.into_iter().for_each(|point| sources.push(self.points.get(point)));
            return rbf::add_weighted(&at.points, lengths, &sources, &weights, gradients);
        }
        let mut queries = Vec::with_capacity(points.len() * self.points.dimensions());
        points.into_iter().for_each(|point| queries.extend(self.points.get(point)));
        kernel::add_weighted(self.kernel, &at.points, &queries, &weights, gradients);
    }
}
