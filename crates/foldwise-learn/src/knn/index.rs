//! The training rows of kNN, and a tree over them in single precision.

use std::sync::OnceLock;

use foldwise_core::hash::first_copies;
use foldwise_numeric::neighbours::{BoxTree, Counted, Space};
use foldwise_numeric::sparse::usual_value;
use serde::{Deserialize, Serialize};

use crate::copies::row_hashes;
use crate::method::Training;
use crate::preprocess::{Encoder, Term};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Metric {
    Euclidean,
    Manhattan,
}

impl Metric {
    /// What one axis adds to the sum.
    pub fn power(self, gap: f64) -> f64 {
        if self == Self::Euclidean { gap * gap } else { gap.abs() }
    }

    /// The distance that a sum stands for.
    pub fn root(self, sum: f64) -> f64 {
        if self == Self::Euclidean { sum.sqrt() } else { sum }
    }
}

/// The training rows, with all copies of a row as one point.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub encoder: Encoder,
    pub metric: Metric,
    /// For each point, the cell of each feature and then the target.
    points: Vec<f64>,
    /// The rows' positions in the training list, point by point, ascending within each.
    members: Vec<u32>,
    /// Where each point's members start, and where the last point's end.
    starts: Vec<u32>,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

/// The tree, and the coordinates that it is built in.
pub struct Layout {
    pub tree: BoxTree,
    pub every_point: Counted,
    favours_scan: bool,
    /// For each term, the unscaled value whose coordinate is zero.
    pub origin: Vec<f64>,
    /// For each term, the length of one unit of its unscaled value.
    pub units: Vec<f64>,
    pub has_gaps: Vec<bool>,
    width: usize,
}

impl Index {
    pub fn new(training: &Training, encoder: Encoder, metric: Metric) -> Self {
        let firsts = first_copies(&row_hashes(training));
        let mut members: Vec<u32> = (0..firsts.len() as u32).collect();
        members.sort_by_key(|&position| firsts[position as usize]);
        let (mut points, mut starts) =
            (Vec::with_capacity(members.len() * (training.features.len() + 1)), vec![0]);
        for copies in members.chunk_by(|&a, &b| firsts[a as usize] == firsts[b as usize]) {
            let row = training.rows[copies[0] as usize];
            points.extend(training.features.iter().map(|feature| feature.values[row as usize]));
            points.push(training.target.value(row));
            starts.push(starts[starts.len() - 1] + copies.len() as u32);
        }
        let index = Self { encoder, metric, points, members, starts, layout: OnceLock::new() };
        index.layout();
        index
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The cells of `point`, and then its target.
    #[inline]
    pub fn cells(&self, point: u32) -> &[f64] {
        let width = self.layout().width;
        &self.points[point as usize * width..][..width]
    }

    #[inline]
    pub fn target(&self, point: u32) -> f64 {
        self.points[(point as usize + 1) * self.layout().width - 1]
    }

    #[inline]
    pub fn members(&self, point: u32) -> &[u32] {
        &self.members[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }

    /// Whether many queries are best served by measuring every point.
    pub fn favours_scan(&self) -> bool {
        self.metric == Metric::Euclidean && self.layout().favours_scan
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let (terms, width) = (&self.encoder.terms, self.points.len() / self.len());
            let widest = terms.iter().map(Term::scaled_variance).fold(1e-200, f64::max).sqrt();
            let units: Vec<f64> = terms.iter().map(|term| term.factor / widest).collect();
            let usual = |term: &Term| {
                let value = |point: usize| term.unscaled(self.points[point * width + term.feature]);
                usual_value(self.len(), value).unwrap_or((term.mean, 0.0))
            };
            let (origin, shares): (Vec<f64>, Vec<f64>) = terms.iter().map(usual).unzip();
            let mut has_gaps = vec![false; terms.len()];
            let mut coordinates = vec![0.0; self.len() * terms.len()];
            for (cells, coordinates) in
                self.points.chunks_exact(width).zip(coordinates.chunks_exact_mut(terms.len().max(1)))
            {
                for (axis, (term, coordinate)) in terms.iter().zip(coordinates).enumerate() {
                    has_gaps[axis] |= cells[term.feature].is_nan();
                    *coordinate = ((term.unscaled(cells[term.feature]) - origin[axis]) * units[axis]) as f32;
                }
            }
            let tree = BoxTree::new(&coordinates, self.len());
            let (every_point, stretches) = (Counted::new(&tree, |_| true), &vec![1.0; terms.len()]);
            let walked =
                Space { tree: &tree, counted: &every_point, stretches, squared: true }.share_walked();
            // About the cycles for a leaf. A scan skips the axes on which a query is at the origin.
            let (axes, skipped) = (terms.len() as f64, shares.iter().sum::<f64>());
            let favours_scan = 2.0 * (axes - skipped) + 10.0 < walked * (8.0 * axes + 50.0);
            Layout { tree, every_point, favours_scan, origin, units, has_gaps, width }
        })
    }
}
