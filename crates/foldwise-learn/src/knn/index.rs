//! The training rows of kNN, and a tree over them in single precision.

use std::sync::OnceLock;

use foldwise_core::hash::first_copies;
use foldwise_numeric::box_tree::BoxTree;
use foldwise_numeric::scan::{Counted, share_searched};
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
    pub points: Vec<f64>,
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
    /// The share of the points that a search measures.
    pub share_searched: f64,
    /// For each term, the length of one unit of its unscaled value.
    pub units: Vec<f64>,
    pub has_gaps: Vec<bool>,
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

    pub fn width(&self) -> usize {
        self.points.len() / self.len()
    }

    pub fn members(&self, point: u32) -> &[u32] {
        &self.members[self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize]
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let terms = &self.encoder.terms;
            let widest = terms.iter().map(Term::scaled_variance).fold(1e-200, f64::max).sqrt();
            let units: Vec<f64> = terms.iter().map(|term| term.factor / widest).collect();
            let mut has_gaps = vec![false; terms.len()];
            let mut coordinates = Vec::with_capacity(self.starts.len() * terms.len());
            for cells in self.points.chunks_exact(self.width()) {
                for ((term, unit), has_gaps) in terms.iter().zip(&units).zip(&mut has_gaps) {
                    *has_gaps |= cells[term.feature].is_nan();
                    coordinates.push(((term.unscaled(cells[term.feature]) - term.mean) * unit) as f32);
                }
            }
            let tree = BoxTree::new(&coordinates, self.len());
            let every_point = Counted::new(&tree, |_| true);
            Layout { share_searched: share_searched(&tree, &every_point), every_point, tree, units, has_gaps }
        })
    }
}
