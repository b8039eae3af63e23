//! A cut on ranks, and the rule in the data's own units that it becomes.

use foldwise_numeric::partition::{Edges, edges};
use serde::{Deserialize, Serialize};

use super::ranks::{MISSING, Rank, Ranked};

/// Sends left the rows whose rank is in `low..=high`.
///
/// For numbers `low` is 0 when missing cells go left, and 1 when they go right. For a category it
/// equals `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub feature: u32,
    pub low: Rank,
    pub high: Rank,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Rule {
    AtMost {
        threshold: f64,
        missing_left: bool,
    },
    /// One level against the rest; NaN is the level of missing cells.
    Is(f64),
}

impl Rule {
    #[inline]
    pub fn sends_left(self, cell: f64) -> bool {
        match self {
            Self::AtMost { threshold, missing_left } => (cell <= threshold) | (missing_left & cell.is_nan()),
            Self::Is(level) => (cell == level) | (cell.is_nan() & level.is_nan()),
        }
    }
}

impl Cut {
    #[inline]
    pub fn sends_left(self, rank: Rank) -> bool {
        (rank - self.low) as u32 <= (self.high - self.low) as u32
    }

    /// The ranks next to the cut among the first `rows` of the padded `ranks`, leaving out any that equals `absent`.
    pub fn edges(self, ranks: &[Rank], rows: usize, absent: Option<Rank>) -> Edges {
        edges(ranks, rows, self.low, self.high, absent)
    }

    /// The cut that acts as the [rule](Self::rule) does, also on ranks that the node lacks.
    pub fn for_all_ranks(self, ranked: &Ranked, edges: Edges, left_is_heavier: bool) -> Self {
        let Rule::AtMost { threshold, missing_left } = self.rule(ranked, edges, left_is_heavier) else {
            return self;
        };
        let between = &ranked.values[edges.below as usize + 1..ranked.values.len().min(edges.above as usize)];
        let high = edges.below + between.partition_point(|&value| value <= threshold) as Rank;
        Self { low: if missing_left { MISSING } else { MISSING + 1 }, high, ..self }
    }

    /// The rule midway between the `edges`. If the node has no missing cell, one that turns up later
    /// follows the heavier side.
    pub fn rule(self, ranked: &Ranked, edges: Edges, left_is_heavier: bool) -> Rule {
        if ranked.categorical {
            return Rule::Is(ranked.values[self.high as usize]);
        }
        let threshold = match (edges.below, edges.above) {
            (MISSING, _) => f64::NEG_INFINITY,
            (_, Rank::MAX) => f64::INFINITY,
            (below, above) => {
                let (below, above) = (ranked.values[below as usize], ranked.values[above as usize]);
                Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below)
            }
        };
        Rule::AtMost {
            threshold,
            missing_left: if edges.has_zero { self.low == MISSING } else { left_is_heavier },
        }
    }
}

/// Those of `all` that go left, given their place before the division, and then the others.
#[inline]
pub fn divide<T>(all: &mut [T], goes_left: impl Fn(usize, &T) -> bool) -> [&mut [T]; 2] {
    let mut lefts = 0;
    for place in 0..all.len() {
        let left = goes_left(place, &all[place]);
        all.swap(lefts, place);
        lefts += usize::from(left);
    }
    all.split_at_mut(lefts).into()
}
