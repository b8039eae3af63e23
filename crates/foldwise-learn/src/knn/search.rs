//! Exact nearest neighbours under any split's encoder.
//!
//! The index's tree finds candidates, with a margin that covers its rounding and the difference
//! between its fills and the split's. The candidates are then ranked by the split's own distance in
//! double precision, so the tree's coordinates cannot affect the result.

use foldwise_core::{Feature, Row};
use foldwise_numeric::neighbours::{BoxTree, Candidates, Counted, Space};

use super::index::{Index, Metric};
use super::nearest::{Copies, Nearest, Need, Neighbour, Trained};
use crate::preprocess::Encoder;

/// Coordinates beyond this could overflow single precision once squared and summed.
const FURTHEST: f64 = 1e15;

/// Rows with about this many coordinates between them share a scan.
pub const PACKET: usize = 1 << 16;

/// With fewer rows, a scan does not repay its preparation.
const FEW_ROWS: usize = 4;

/// This many queries are prepared together for their walks.
const WALKS: usize = 16;

/// Making a tree without some points costs about as much as scanning every point for this many queries.
const THINNING: usize = 30;

/// A split shares the whole table's scans if none of its scales has shrunk against another by more than this.
const NEAR_STRETCH: f64 = 0.9;

/// Memory that searches reuse.
#[derive(Default)]
pub struct Scratch {
    unscaled: Vec<f64>,
    coordinates: Vec<f32>,
    candidates: Vec<Candidates>,
    nearest: Nearest,
}

/// The rows whose neighbours are wanted.
#[derive(Clone, Copy)]
pub struct Queries<'a> {
    pub features: &'a [Feature],
    pub rows: &'a [Row],
    pub need: Need,
}

pub struct Search<'a> {
    split: Trained<'a>,
    /// The points that the split trains on, if it lacks more than a few.
    counted: Option<Counted>,
    /// A tree of those points alone, where that repays making it.
    thinned: Option<BoxTree>,
    /// The factor from each of the tree's axes to the split's, up to one that all share. The largest is 1.
    stretches: Vec<f32>,
    least_stretch: f64,
    fill_error: f64,
}

impl<'a> Search<'a> {
    /// Prepares to find `k` neighbours for about this many `queries` under `encoder`, which has the terms of `index`.
    pub fn new(index: &'a Index, encoder: &'a Encoder, k: usize, copies: Copies<'a>, queries: usize) -> Self {
        let (layout, split) = (index.layout(), Trained { index, encoder, k, copies });
        let factors = || encoder.terms.iter().zip(&layout.units).map(|(term, unit)| term.factor / unit);
        let largest = factors().fold(f64::MIN_POSITIVE, f64::max);
        let moved_fills = (0..encoder.terms.len()).filter(|&term| layout.has_gaps[term]).map(|term| {
            let (own, indexed) = (&encoder.terms[term], &index.encoder.terms[term]);
            index.metric.power((own.fill - indexed.fill) * own.factor / largest)
        });
        let stretches: Vec<f32> = factors().map(|factor| (factor / largest) as f32).collect();
        let (mut counted, mut thinned) = (None, None);
        if let Copies::Counted(counts) = &split.copies {
            let is_trained =
                |point| index.members(point).iter().any(|&position| counts[position as usize] > 0);
            let spared = || queries * counts.iter().filter(|&&count| count == 0).count();
            thinned = (index.favours_scan() && spared() > THINNING * counts.len())
                .then(|| layout.tree.only(is_trained));
            counted = Some(match &thinned {
                Some(tree) => Counted::new(tree, |_| true),
                None => Counted::new(&layout.tree, is_trained),
            });
        }
        Self {
            counted,
            thinned,
            least_stretch: stretches.iter().fold(1.0, |least, &stretch| stretch.min(least)).into(),
            stretches,
            fill_error: index.metric.root(moved_fills.sum()),
            split,
        }
    }

    /// Shows `each` the neighbours of each of the `queries` in turn, as [`Nearest::among`] lists them.
    pub fn run(&self, queries: Queries, scratch: &mut Scratch, each: impl FnMut(&[Neighbour])) {
        self.run_for(&[], queries, scratch, each);
    }

    /// The same where each query has a search of its `own`, which leaves out a few rows of this one's.
    ///
    /// Those whose scales are near this one's share its scans.
    pub fn run_each(
        &self,
        own: &[&Self],
        queries: Queries,
        scratch: &mut Scratch,
        mut each: impl FnMut(&[Neighbour]),
    ) {
        let is_near = |search: &Self| search.least_stretch > NEAR_STRETCH && self.scans(own.len());
        let mut later = queries.rows;
        for searches in own.chunk_by(|a, b| is_near(a) && is_near(b)) {
            let rows;
            (rows, later) = later.split_at(searches.len());
            match searches {
                [alone] => alone.run(Queries { rows, ..queries }, scratch, &mut each),
                _ => self.run_for(searches, Queries { rows, ..queries }, scratch, &mut each),
            }
        }
    }

    fn scans(&self, queries: usize) -> bool {
        self.split.index.favours_scan() && queries > FEW_ROWS
    }

    /// Finds candidates in this search's space. They are ranked by each query's `own` search, if it has one.
    fn run_for(
        &self,
        own: &[&Self],
        queries: Queries,
        scratch: &mut Scratch,
        mut each: impl FnMut(&[Neighbour]),
    ) {
        let (Scratch { unscaled, coordinates, candidates, nearest }, layout) =
            (scratch, self.split.index.layout());
        let space = Space {
            tree: self.thinned.as_ref().unwrap_or(&layout.tree),
            counted: self.counted.as_ref().unwrap_or(&layout.every_point),
            stretches: &self.stretches,
            squared: self.split.index.metric == Metric::Euclidean,
        };
        let (scans, terms) = (self.scans(queries.rows.len()), self.stretches.len());
        let packet = if scans { (PACKET / (terms + self.split.k)).max(64) } else { WALKS };
        candidates.resize_with(packet.min(queries.rows.len()).max(candidates.len()), Candidates::default);
        for (first, rows) in (0..).step_by(packet).zip(queries.rows.chunks(packet)) {
            let (own, candidates) = (own.get(first..).unwrap_or_default(), &mut candidates[..rows.len()]);
            unscaled.clear();
            coordinates.clear();
            for (query, (&row, found)) in rows.iter().zip(&mut *candidates).enumerate() {
                let split = &own.get(query).unwrap_or(&self).split;
                let size = self.locate(split.encoder, queries.features, row, unscaled, coordinates);
                found.reset(split.enough_points(), self.widening_for(own.get(query).copied(), size, scans));
            }
            match scans {
                true => space.scan(coordinates, candidates),
                false => space.walk(coordinates, candidates),
            }
            for (query, found) in candidates.iter_mut().enumerate() {
                let split = &own.get(query).unwrap_or(&self).split;
                each(nearest.among(found.points(), split, &unscaled[query * terms..], queries.need));
            }
        }
    }

    /// Appends the `unscaled` terms of `row` and its `coordinates`, and returns its distance from the tree's origin.
    fn locate(
        &self,
        encoder: &Encoder,
        features: &[Feature],
        row: Row,
        unscaled: &mut Vec<f64>,
        coordinates: &mut Vec<f32>,
    ) -> f64 {
        let (metric, layout) = (self.split.index.metric, self.split.index.layout());
        let first = unscaled.len();
        unscaled.extend(
            encoder.terms.iter().map(|term| term.unscaled(features[term.feature].values[row as usize])),
        );
        let axes = layout.origin.iter().zip(&layout.units).zip(&self.stretches);
        let mut size = 0.0;
        coordinates.extend(unscaled[first..].iter().zip(axes).map(|(value, ((origin, unit), &stretch))| {
            let coordinate = (value - origin) * unit * f64::from(stretch);
            size += metric.power(coordinate);
            coordinate.clamp(-FURTHEST, FURTHEST) as f32
        }));
        metric.root(size)
    }

    /// The widening for a query that is `size` from the tree's origin.
    ///
    /// Under a search of its `own`, its distances are between those here and that search's least stretch times those.
    fn widening_for(&self, own: Option<&Self>, size: f64, scans: bool) -> (f32, f32) {
        let Some(own) = own else { return self.widening(self.fill_error, size, scans) };
        let excess = (1.0 + 1e-6) / own.least_stretch;
        let (factor, offset) = self.widening(own.fill_error * excess, size, scans);
        (factor * (excess * excess) as f32, offset * (excess * excess) as f32)
    }

    fn widening(&self, fill_error: f64, size: f64, scans: bool) -> (f32, f32) {
        let error = if size < FURTHEST { 2.0 * (fill_error + 3e-7 * size + 1e-15) } else { f64::INFINITY };
        // Each axis may cost two sums half a digit in the last place, and so may a few steps around those.
        let rounding = 1.3e-7 * (self.stretches.len() + 25) as f64;
        if self.split.index.metric == Metric::Manhattan {
            return ((1.0 + rounding) as f32, error as f32);
        }
        // (d + e)² ≤ d² (1 + t) + e² (1 + 1/t) for any t, which spares a square root for each candidate.
        let share = (2.0 * error).clamp(1e-5, 1.0);
        // A near point is about as far from the origin as the query, which bounds a scan's noise.
        let noise = if scans { 16.0 * rounding * size * size } else { 0.0 };
        (
            ((1.0 + share) * (1.0 + 4.0 * rounding)) as f32,
            (noise + error * error * (1.0 + 1.0 / share)) as f32,
        )
    }
}
