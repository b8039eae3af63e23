//! From the points that may be near a row to its neighbours among one split's training rows.

use foldwise_core::{Feature, Row};

use super::index::Index;
use crate::preprocess::{Encoder, Term, rounded};

/// Distances within this share of each other may be ordered differently by another program.
pub const NEAR_TIE: f64 = 1e-8;

/// How many times the training rows hold each row of an index.
pub enum Copies<'a> {
    Once,
    /// These ascend.
    AllBut(&'a [Row]),
    Counted(Vec<u32>),
}

impl Copies<'_> {
    #[inline]
    fn of(&self, position: u32) -> usize {
        match self {
            Self::Once => 1,
            Self::AllBut(rows) => usize::from(rows.binary_search(&position).is_err()),
            Self::Counted(counts) => counts[position as usize] as usize,
        }
    }
}

/// What a vote needs of its `k` neighbours. Each kind also serves those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Targets,
    /// In order of position, so that their sum rounds alike however they were found.
    FixedOrder,
    /// In order of distance, and then of position.
    Distances,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub distance: f64,
    pub target: f64,
    position: u32,
}

/// The rows of an index that one model trains on, and how it measures them.
pub struct Trained<'a> {
    pub index: &'a Index,
    pub encoder: &'a Encoder,
    pub k: usize,
    pub copies: Copies<'a>,
}

impl Trained<'_> {
    /// This many of the points that count are sure to hold `k` training rows.
    pub fn enough_points(&self) -> usize {
        self.k + if let Copies::AllBut(rows) = self.copies { rows.len() } else { 0 }
    }

    /// The distance to `point` from the row with these `unscaled` terms.
    #[inline]
    fn distance(&self, unscaled: &[f64], point: u32) -> f64 {
        let (metric, cells) = (self.index.metric, self.index.cells(point));
        let terms = self.encoder.terms.iter().zip(unscaled);
        let gaps = terms.map(|(term, own)| (term.unscaled(cells[term.feature]) - own) * term.factor);
        rounded(metric.root(gaps.map(|gap| metric.power(gap)).sum()))
    }

    /// Appends the training rows of `point` to `list`, until that has `most`.
    #[inline(always)]
    fn append(&self, point: u32, distance: f64, most: usize, list: &mut Vec<Neighbour>) {
        let target = self.index.target(point);
        for &position in self.index.members(point) {
            for _ in 0..self.copies.of(position) {
                if list.len() == most {
                    return;
                }
                list.push(Neighbour { distance, target, position });
            }
        }
    }
}

/// The neighbours of one row at a time.
#[derive(Default)]
pub struct Nearest {
    measured: Vec<(f64, u32)>,
    list: Vec<Neighbour>,
}

impl Nearest {
    /// The neighbours among `points` of the row with these `unscaled` terms: the `k` nearest as `need` says, and
    /// then some that tie with the last if any do.
    ///
    /// If the points hold just `k` rows and no distance is needed, all get the distance 0.
    pub fn among(
        &mut self,
        points: &[(f32, u32)],
        split: &Trained,
        unscaled: &[f64],
        need: Need,
    ) -> &[Neighbour] {
        let may_suffice = need < Need::Distances && points.len() <= split.enough_points();
        self.list.clear();
        for &(_, point) in if may_suffice { points } else { &[] } {
            split.append(point, 0.0, split.k + 1, &mut self.list);
        }
        if self.list.len() != split.k {
            self.measured.clear();
            self.measured.extend(points.iter().map(|&(_, point)| (split.distance(unscaled, point), point)));
            self.rank(split);
        }
        if need == Need::FixedOrder {
            self.list[..split.k].sort_unstable_by_key(|neighbour| neighbour.position);
        }
        &self.list
    }

    /// The neighbours of `row` among every point, for a split whose encoder lacks the index's terms.
    pub fn among_all(&mut self, split: &Trained, features: &[Feature], row: Row, need: Need) -> &[Neighbour] {
        let unscaled = |term: &Term| term.unscaled(features[term.feature].values[row as usize]);
        let points: Vec<_> = (0..split.index.len() as u32).map(|point| (0.0, point)).collect();
        self.among(&points, split, &split.encoder.terms.iter().map(unscaled).collect::<Vec<_>>(), need)
    }

    /// Lists the nearest training rows among the points that were measured.
    fn rank(&mut self, split: &Trained) {
        let Self { measured, list } = self;
        measured.sort_unstable_by_key(|(distance, _)| distance.to_bits());
        list.clear();
        for &(distance, point) in &*measured {
            if list.get(split.k - 1).is_some_and(|last| distance > last.distance * (1.0 + 2.0 * NEAR_TIE)) {
                break;
            }
            split.append(point, distance, list.len() + split.k + 1, list);
        }
        list.sort_unstable_by_key(|neighbour| (neighbour.distance.to_bits(), neighbour.position));
    }
}
