//! Exact nearest neighbours under any split's encoder.
//!
//! The index's tree finds candidates, with a margin that covers its rounding and the difference
//! between its fills and the split's. The candidates are then ranked by the split's own distance in
//! double precision, so the tree's coordinates cannot affect the result.

use foldwise_core::{Feature, Row};
use foldwise_numeric::neighbours::{Candidates, Counted, Space};

use super::index::{Index, Metric};
use super::vote::NEAR_TIE;
use crate::preprocess::{Encoder, rounded};

/// Coordinates beyond this could overflow single precision once squared and summed.
const FURTHEST: f64 = 1e15;

/// Rows with about this many coordinates between them share a scan.
const PACKET: usize = 1 << 16;

/// With fewer rows, a scan does not repay its preparation.
const FEW_ROWS: usize = 4;

/// How many times the training rows hold each row of an index.
pub enum Copies {
    Once,
    AllBut(Row),
    Counted(Vec<u32>),
}

impl Copies {
    #[inline]
    fn of(&self, position: u32) -> usize {
        match self {
            Self::Once => 1,
            Self::AllBut(row) => usize::from(position != *row),
            Self::Counted(counts) => counts[position as usize] as usize,
        }
    }
}

/// Memory that searches reuse.
#[derive(Default)]
pub struct Scratch {
    unscaled: Vec<f64>,
    coordinates: Vec<f32>,
    candidates: Vec<Candidates>,
    measured: Vec<(f64, u32)>,
    nearest: Vec<Neighbour>,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub distance: f64,
    pub target: f64,
    position: u32,
}

pub struct Search<'a> {
    index: &'a Index,
    encoder: &'a Encoder,
    k: usize,
    copies: &'a Copies,
    /// The points that the split trains on, if it lacks more than one.
    trained: Option<Counted>,
    /// The factor from each of the tree's axes to the split's, up to one that all share.
    stretches: Vec<f32>,
    fill_error: f64,
}

impl<'a> Search<'a> {
    /// Prepares to find `k` neighbours under `encoder`, which has the terms of `index`.
    pub fn new(index: &'a Index, encoder: &'a Encoder, k: usize, copies: &'a Copies) -> Self {
        let layout = index.layout();
        let factors = || encoder.terms.iter().zip(&layout.units).map(|(term, unit)| term.factor / unit);
        let largest = factors().fold(f64::MIN_POSITIVE, f64::max);
        let moved_fills = (0..encoder.terms.len()).filter(|&term| layout.has_gaps[term]).map(|term| {
            let (own, indexed) = (&encoder.terms[term], &index.encoder.terms[term]);
            index.metric.power((own.fill - indexed.fill) * own.factor / largest)
        });
        let stretches = factors().map(|factor| (factor / largest) as f32).collect();
        let is_trained = |point| index.members(point).iter().any(|&position| copies.of(position) > 0);
        let trained = matches!(copies, Copies::Counted(_)).then(|| Counted::new(&layout.tree, is_trained));
        Self {
            index,
            encoder,
            k,
            copies,
            trained,
            stretches,
            fill_error: index.metric.root(moved_fills.sum()),
        }
    }

    /// Shows `each` the neighbours of each of `rows` in turn: at least `k`, in order of distance and
    /// then of position, and with some that tie with the last if any do.
    ///
    /// Unless it `needs_distances`, the first `k` are in order of position alone, and if no other row is near
    /// they all get the distance 0.
    pub fn run(
        &self,
        features: &[Feature],
        rows: &[Row],
        needs_distances: bool,
        scratch: &mut Scratch,
        mut each: impl FnMut(&[Neighbour]),
    ) {
        let (Scratch { unscaled, coordinates, candidates, measured, nearest }, layout) =
            (scratch, self.index.layout());
        let space = Space {
            tree: &layout.tree,
            counted: self.trained.as_ref().unwrap_or(&layout.every_point),
            stretches: &self.stretches,
            squared: self.index.metric == Metric::Euclidean,
        };
        let (scans, terms) =
            (space.squared && layout.favours_scan && rows.len() > FEW_ROWS, self.stretches.len());
        // This many of the points that count are sure to hold `k` training rows.
        let enough = self.k + usize::from(matches!(self.copies, Copies::AllBut(_)));
        for rows in rows.chunks(if scans { (PACKET / (terms + self.k)).max(64) } else { 1 }) {
            unscaled.clear();
            coordinates.clear();
            candidates.resize_with(rows.len(), Candidates::default);
            for (&row, found) in rows.iter().zip(&mut *candidates) {
                found.reset(enough, self.widening(self.locate(features, row, unscaled, coordinates), scans));
            }
            if scans {
                space.scan(coordinates, candidates)
            } else {
                space.walk(coordinates, &mut candidates[0])
            }
            for (query, found) in candidates.iter_mut().enumerate() {
                measured.clear();
                measured.extend(found.points().map(|point| (0.0, point)));
                let measures = needs_distances || self.holds_more_than_k(measured);
                if measures {
                    measured.iter_mut().for_each(|(distance, point)| {
                        *distance = self.distance(&unscaled[query * terms..], *point)
                    });
                    measured.sort_unstable_by_key(|(distance, _)| distance.to_bits());
                }
                self.rank(measured, nearest);
                if measures && !needs_distances {
                    nearest[..self.k].sort_unstable_by_key(|neighbour| neighbour.position);
                }
                each(nearest);
            }
        }
    }

    /// Appends the `unscaled` terms of `row` and its `coordinates`, and returns its distance from the tree's origin.
    fn locate(
        &self,
        features: &[Feature],
        row: Row,
        unscaled: &mut Vec<f64>,
        coordinates: &mut Vec<f32>,
    ) -> f64 {
        let (metric, layout) = (self.index.metric, self.index.layout());
        let first = unscaled.len();
        unscaled.extend(
            self.encoder.terms.iter().map(|term| term.unscaled(features[term.feature].values[row as usize])),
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
    fn widening(&self, size: f64, scans: bool) -> (f32, f32) {
        let error =
            if size < FURTHEST { 2.0 * (self.fill_error + 3e-7 * size + 1e-15) } else { f64::INFINITY };
        let rounding = 4e-7 * (self.stretches.len() + 8) as f64;
        if self.index.metric == Metric::Manhattan {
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

    /// The split's own distance to `point`, from the row with these `unscaled` terms.
    #[inline]
    fn distance(&self, unscaled: &[f64], point: u32) -> f64 {
        let (metric, cells) = (self.index.metric, self.index.cells(point));
        let terms = self.encoder.terms.iter().zip(unscaled);
        let gaps = terms.map(|(term, own)| (term.unscaled(cells[term.feature]) - own) * term.factor);
        rounded(metric.root(gaps.map(|gap| metric.power(gap)).sum()))
    }

    fn holds_more_than_k(&self, found: &[(f64, u32)]) -> bool {
        let mut rows = 0;
        found.iter().flat_map(|&(_, point)| self.index.members(point)).any(|&position| {
            rows += self.copies.of(position);
            rows > self.k
        })
    }

    /// Writes the `nearest` training rows among the points that were `measured`, which ascend.
    fn rank(&self, measured: &[(f64, u32)], nearest: &mut Vec<Neighbour>) {
        nearest.clear();
        for &(distance, point) in measured {
            if nearest.get(self.k - 1).is_some_and(|last| distance > last.distance * (1.0 + 2.0 * NEAR_TIE)) {
                break;
            }
            let (cells, most) = (self.index.cells(point), nearest.len() + self.k + 1);
            let target = cells[cells.len() - 1];
            for &position in self.index.members(point) {
                let copies = self.copies.of(position).min(most - nearest.len());
                nearest.extend(std::iter::repeat_n(Neighbour { distance, target, position }, copies));
                if nearest.len() == most {
                    break;
                }
            }
        }
        nearest.sort_unstable_by_key(|neighbour| (neighbour.distance.to_bits(), neighbour.position));
    }
}
