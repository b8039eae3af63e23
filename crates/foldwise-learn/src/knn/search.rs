//! Exact nearest neighbours under any split's encoder.
//!
//! The index's tree finds candidates, with a margin that covers its rounding and the difference
//! between its fills and the split's. The candidates are then ranked by the split's own distance in
//! double precision, so the tree's coordinates cannot affect the result.

use foldwise_core::{Feature, Row};
use foldwise_numeric::box_tree::Measure;
use foldwise_numeric::flat::{Flat, PACKET};
use foldwise_numeric::scan::{Counted, Distances, Scan};

use super::index::{Index, Metric};
use crate::preprocess::{Encoder, rounded};

/// Coordinates beyond this could overflow single precision once squared and summed.
const FURTHEST: f64 = 1e15;

/// With this many features the tree prunes little, and scanning for several rows at once is faster.
const MANY_FEATURES: usize = 24;

/// So it is with fewer, if they are so unrelated that a search measures this share of the points.
const LARGE_SHARE: f64 = 0.45;

/// Up to this many coordinates, a scan of the leaves costs less than the turns of a walk through the tree.
const FEW_COORDINATES: usize = 50_000;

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
    queries: [Query; PACKET],
    coordinates: [Vec<f32>; PACKET],
    distances: [Distances; PACKET],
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

/// One row in the course of its search.
#[derive(Default)]
struct Query {
    unscaled: Vec<f64>,
    /// The radius that covers every error is the `k`th least sum times the first, plus the second.
    widening: (f32, f32),
    /// A zero, and then the `k` least sums so far, ascending.
    smallest: Vec<f32>,
    spare: Vec<f32>,
    radius: f32,
    candidates: Vec<(u32, f32)>,
}

impl Query {
    /// The radius that holds every point which could be as near as one that was measured at `sum`.
    #[inline]
    fn widened(&self, sum: f32) -> f32 {
        (sum * self.widening.0 + self.widening.1).min(f32::MAX)
    }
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
    pub fn run(
        &self,
        features: &[Feature],
        rows: &[Row],
        scratch: &mut Scratch,
        mut each: impl FnMut(&[Neighbour]),
    ) {
        let Scratch { queries, coordinates, distances, nearest } = scratch;
        let (tree, squared) = (&self.index.layout().tree, self.index.metric == Metric::Euclidean);
        let measure = Measure { stretches: &self.stretches, squared };
        let counted = self.trained.as_ref().unwrap_or(&self.index.layout().every_point);
        // Indicators make a point dearer to measure, but do not blunt the tree.
        let is_blunt = features.len() >= MANY_FEATURES || self.index.layout().share_searched > LARGE_SHARE;
        let flat =
            (squared && is_blunt && rows.len() >= PACKET).then(|| Flat::new(tree, &self.stretches, counted));
        let is_scanned = flat.is_some() || self.index.len() * self.stretches.len() <= FEW_COORDINATES;
        // How many of the nearest points that count are sure to hold `k` training rows.
        let enough = is_scanned.then_some(self.k + usize::from(matches!(self.copies, Copies::AllBut(_))));
        for rows in rows.chunks(if flat.is_some() { PACKET } else { 1 }) {
            for ((&row, query), coordinates) in rows.iter().zip(&mut *queries).zip(&mut *coordinates) {
                self.start(query, coordinates, features, row, flat.is_some());
            }
            let packet = coordinates.each_ref().map(Vec::as_slice);
            match (&flat, enough) {
                (Some(flat), _) => flat.measure(&packet[..rows.len()], distances),
                (None, Some(count)) => {
                    let scan = Scan { tree, counted, query: packet[0], measure };
                    distances[0].measure_near(scan, count, |sum| queries[0].widened(sum));
                }
                (None, None) => {}
            }
            for (query, distances) in queries[..rows.len()].iter_mut().zip(&*distances) {
                let radius = enough.map(|count| query.widened(distances.reach(count)));
                let visit = &mut |point, sum| self.visit(query, point, sum);
                match radius {
                    Some(radius) => distances.visit(tree, radius, visit),
                    None => tree.search(packet[0], measure, visit),
                }
                self.rank(query, nearest);
                each(nearest);
            }
        }
    }

    fn start(
        &self,
        query: &mut Query,
        coordinates: &mut Vec<f32>,
        features: &[Feature],
        row: Row,
        is_flat: bool,
    ) {
        let (metric, units) = (self.index.metric, &self.index.layout().units);
        query.unscaled.clear();
        query.unscaled.extend(
            self.encoder.terms.iter().map(|term| term.unscaled(features[term.feature].values[row as usize])),
        );
        coordinates.clear();
        let mut size = 0.0;
        for (term, indexed) in self.index.encoder.terms.iter().enumerate() {
            let coordinate =
                (query.unscaled[term] - indexed.mean) * units[term] * f64::from(self.stretches[term]);
            size += metric.power(coordinate);
            coordinates.push(coordinate.clamp(-FURTHEST, FURTHEST) as f32);
        }
        query.widening = self.widening(metric.root(size), is_flat);
        query.smallest.clear();
        query.smallest.resize(self.k + 1, f32::MAX);
        query.smallest[0] = 0.0;
        query.spare.resize(self.k + 1, 0.0);
        query.radius = f32::MAX;
        query.candidates.clear();
    }

    /// The widening for a query that is `size` from the tree's origin.
    fn widening(&self, size: f64, is_flat: bool) -> (f32, f32) {
        let error =
            if size < FURTHEST { 2.0 * (self.fill_error + 3e-7 * size + 1e-15) } else { f64::INFINITY };
        let rounding = 4e-7 * (self.stretches.len() + 8) as f64;
        if self.index.metric == Metric::Manhattan {
            return ((1.0 + rounding) as f32, error as f32);
        }
        // (d + e)² ≤ d² (1 + t) + e² (1 + 1/t) for any t, which spares a square root for each candidate.
        let share = (2.0 * error).clamp(1e-5, 1.0);
        // A near point is about as far from the origin as the query, which bounds a scan's noise.
        let noise = if is_flat { 16.0 * rounding * size * size } else { 0.0 };
        (
            ((1.0 + share) * (1.0 + 4.0 * rounding)) as f32,
            (noise + error * error * (1.0 + 1.0 / share)) as f32,
        )
    }

    /// Takes `point` as a candidate if the split trains on it, and returns the query's new radius.
    #[inline]
    fn visit(&self, query: &mut Query, point: u32, sum: f32) -> f32 {
        let mut count = 0;
        for &position in self.index.members(point) {
            count += self.copies.of(position);
            if count >= self.k {
                break;
            }
        }
        if count > 0 {
            query.candidates.push((point, sum));
            for _ in 0..count.min(self.k) {
                keep_smallest(&query.smallest, sum, &mut query.spare);
                std::mem::swap(&mut query.smallest, &mut query.spare);
            }
            query.radius = query.widened(query.smallest[self.k]);
        }
        query.radius
    }

    fn rank(&self, query: &Query, nearest: &mut Vec<Neighbour>) {
        let (index, width) = (self.index, self.index.width());
        nearest.clear();
        for &(point, _) in query.candidates.iter().filter(|&&(_, sum)| sum <= query.radius) {
            let cells = &index.points[point as usize * width..][..width];
            let gaps = self
                .encoder
                .terms
                .iter()
                .zip(&query.unscaled)
                .map(|(term, own)| (term.unscaled(cells[term.feature]) - own) * term.factor);
            let distance = rounded(index.metric.root(gaps.map(|gap| index.metric.power(gap)).sum()));
            let positions = index
                .members(point)
                .iter()
                .flat_map(|&position| std::iter::repeat_n(position, self.copies.of(position)));
            nearest.extend(positions.take(self.k + 1).map(|position| Neighbour {
                distance,
                target: cells[width - 1],
                position,
            }));
        }
        nearest.sort_unstable_by_key(|neighbour| (neighbour.distance.to_bits(), neighbour.position));
    }
}

/// Writes the ascending `smallest` with `sum` put in and the largest dropped, without a branch.
#[inline]
fn keep_smallest(smallest: &[f32], sum: f32, kept: &mut [f32]) {
    for ((kept, &own), &before) in kept[1..].iter_mut().zip(&smallest[1..]).zip(smallest) {
        let pushed = if before > sum { before } else { sum };
        *kept = if own < pushed { own } else { pushed };
    }
}
