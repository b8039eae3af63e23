//! The kernel's side of a problem: its points, their kernel rows, and sums over those.

use foldwise_core::task::pick;
use foldwise_numeric::kernel::{self, Kernel};
use foldwise_numeric::points::{Points, padded};
use foldwise_numeric::rbf::{self, Lengths, Sources};
use foldwise_numeric::table;

use super::cache::BUDGET;
use super::monomials;
use super::state::State;

/// With this many coordinates, most points are support vectors, and a kernel costs far more than keeping it.
const MANY_AXES: usize = 100;

pub struct Geometry {
    pub kernel: Kernel,
    pub points: Points,
    /// Of padded length.
    pub diagonal: Vec<f32>,
    /// Set where kernels are computed from products.
    lengths: Option<Lengths>,
    /// Whether rows cost far less when several are computed together.
    pub favours_packets: bool,
    /// Every kernel row, or none.
    table: Vec<f32>,
}

impl Geometry {
    pub fn new(kernel: Kernel, points: Points) -> Self {
        let (diagonal, table) = Default::default();
        let mut geometry = Self { kernel, points, diagonal, lengths: None, favours_packets: false, table };
        geometry.follow_points();
        geometry
    }

    /// Has an RBF kernel computed from products, unless a squared length is above `longest`.
    pub fn use_products(&mut self, longest: f32) {
        let lengths = (self.kernel == Kernel::Rbf).then(|| Lengths::of(&self.points));
        self.lengths = lengths.filter(|lengths| lengths.are_within(longest));
        self.favours_packets = self.lengths.is_some() && self.is_wide();
    }

    /// Whether the points have many coordinates, and few that are zero.
    pub fn is_wide(&self) -> bool {
        !self.points.is_empty() && rbf::favours_packets(self.points.get(0))
    }

    /// Computes every kernel row at once, if that is likely to pay and they fit the budget.
    pub fn tabulate(&mut self) {
        let size = self.points.len() * padded(self.points.len());
        let allows_products = self.kernel != Kernel::Rbf || self.lengths.is_some();
        if allows_products && self.points.dimensions() >= MANY_AXES && size <= BUDGET && self.is_wide() {
            self.table.resize(size, 0.0);
            table::fill(self.kernel, &self.points, &mut self.table);
            self.favours_packets = false;
        }
    }

    /// The `chosen` points. Where their kernel rows are known, they need no coordinates.
    pub fn subset(&self, chosen: &[u32]) -> Self {
        if self.table.is_empty() {
            let subset = Self::new(self.kernel, self.points.subset(chosen));
            let lengths = self.lengths.as_ref().map(|_| Lengths::of(&subset.points));
            return Self { lengths, favours_packets: self.favours_packets, ..subset };
        }
        let mut table = vec![0.0; chosen.len() * padded(chosen.len())];
        for (row, &point) in table.chunks_mut(padded(chosen.len()).max(1)).zip(chosen) {
            let known = self.known_row(point as usize);
            row.iter_mut().zip(chosen).for_each(|(cell, &other)| *cell = known[other as usize]);
        }
        let mut subset = Self { table, ..Self::new(self.kernel, Points::zeros(chosen.len(), 0)) };
        subset.diagonal[..chosen.len()].copy_from_slice(&pick(&self.diagonal, chosen));
        subset
    }

    /// Must follow any change of the points.
    pub fn follow_points(&mut self) {
        (self.lengths, self.favours_packets) = (None, false);
        self.table.clear();
        self.diagonal.resize(padded(self.points.len()), 1.0);
        if self.kernel != Kernel::Rbf {
            let squares = self.points.squared_lengths().flatten().flatten();
            let diagonal = self.diagonal[..self.points.len()].iter_mut();
            diagonal.zip(squares).for_each(|(own, square)| *own = self.kernel.own(square));
        }
    }

    pub fn row(&self, point: usize, row: &mut [f32]) {
        if self.table.is_empty() {
            self.rows(&[point], row)
        } else {
            row.copy_from_slice(self.known_row(point))
        }
    }

    fn known_row(&self, point: usize) -> &[f32] {
        &self.table[point * padded(self.points.len())..][..padded(self.points.len())]
    }

    /// Computes the kernel row of each of `points`.
    pub fn rows(&self, points: &[usize], rows: &mut [f32]) {
        if let Some(lengths) = &self.lengths {
            return self.sources(points).rows(&self.points, lengths, rows);
        }
        for (&point, row) in points.iter().zip(rows.chunks_mut(padded(self.points.len()))) {
            kernel::row(self.kernel, &self.points, &self.points.get(point).collect::<Vec<_>>(), row);
        }
    }

    fn sources(&self, points: &[usize]) -> Sources {
        Sources::new(points.len(), |source| self.points.get(points[source]))
    }

    /// Updates the `gradients` for `changes` of some points' multipliers.
    pub fn apply(&self, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        if self.table.is_empty() {
            return self.apply_at(self, changes, gradients);
        }
        let picks: Vec<_> =
            changes.filter(|&(_, change)| change != 0.0).map(|(point, change)| (point, -change)).collect();
        kernel::add_rows_precisely(&self.table, &picks, gradients);
    }

    /// The gradients of the `chosen` points, computed from nothing.
    pub fn gradients(&self, chosen: &[u32], targets: &[f64], multipliers: &[f64]) -> Vec<f64> {
        let changes = multipliers.iter().copied().enumerate();
        if self.table.is_empty() {
            let mut values = pick(targets, chosen);
            values.resize(padded(chosen.len()), 0.0);
            self.apply_at(&self.subset(chosen), changes, &mut values);
            return values;
        }
        let mut values = targets.to_vec();
        values.resize(multipliers.len(), 0.0);
        self.apply(changes, &mut values);
        pick(&values, chosen)
    }

    /// Computes every gradient from nothing.
    pub fn rebuild_gradients(&self, state: &mut State, targets: &[f64]) {
        let (changes, values) = (state.multipliers.iter().copied().enumerate(), &mut state.gradients.values);
        values[..targets.len()].copy_from_slice(targets);
        let supports = changes.clone().filter(|&(_, multiplier)| multiplier != 0.0).count();
        match self.kernel {
            // A sum of points rounds far less than a table of linear kernels.
            Kernel::LINEAR => self.apply_at(self, changes, values),
            Kernel::Polynomial { degree, offset }
                if monomials::are_cheaper(degree, self.points.dimensions(), supports) =>
            {
                monomials::subtract_weighted(degree, offset, &self.points, &state.multipliers, values)
            }
            _ => self.apply(changes, values),
        }
    }

    /// About how far the rounding of kernels moves a typical point's gradient under these `multipliers`.
    pub fn rounding(&self, multipliers: &[f64]) -> f64 {
        let mut sizes: Vec<f64> =
            self.diagonal[..self.points.len()].iter().map(|own| own.abs().into()).collect();
        let squares: f64 = sizes.iter().zip(multipliers).map(|(size, by)| size * by * by).sum();
        let typical = *sizes.select_nth_unstable_by(self.points.len() / 2, f64::total_cmp).1;
        f64::from(f32::EPSILON) * (squares * typical).sqrt()
    }

    /// The sum of some points, each times its weight.
    pub fn weighted_sum(&self, weights: impl Iterator<Item = (usize, f64)>) -> Vec<f32> {
        let used = weights.filter(|&(_, weight)| weight != 0.0);
        weighted_sum(self.points.dimensions(), used.map(|(point, weight)| (self.points.get(point), weight)))
    }

    fn apply_at(&self, at: &Self, changes: impl Iterator<Item = (usize, f64)>, gradients: &mut [f64]) {
        let changes = changes.filter(|&(_, change)| change != 0.0);
        let (points, weights): (Vec<usize>, Vec<f64>) =
            changes.map(|(point, change)| (point, -change)).unzip();
        if let Some(lengths) = &at.lengths {
            return self.sources(&points).add_weighted(&at.points, lengths, &weights, gradients);
        }
        if self.kernel == Kernel::LINEAR {
            let query = self.weighted_sum(points.into_iter().zip(weights));
            return kernel::add_weighted(self.kernel, &at.points, &query, &[1.0], gradients);
        }
        let mut queries = Vec::with_capacity(points.len() * self.points.dimensions());
        points.into_iter().for_each(|point| queries.extend(self.points.get(point)));
        kernel::add_weighted(self.kernel, &at.points, &queries, &weights, gradients);
    }
}

/// The sum of some `points` of `size` coordinates, each times its weight, in double precision until the end.
pub fn weighted_sum<P: Iterator<Item = f32>>(
    size: usize,
    points: impl Iterator<Item = (P, f64)>,
) -> Vec<f32> {
    let mut sums = vec![0.0; size];
    for (point, weight) in points {
        sums.iter_mut().zip(point).for_each(|(sum, x)| *sum += weight * f64::from(x));
    }
    sums.into_iter().map(|sum| sum as f32).collect()
}
