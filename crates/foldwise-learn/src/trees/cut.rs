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

    /// The ranks next to the cut, leaving out any that equals `absent`.
    pub fn edges(self, ranks: &[Rank], absent: Option<Rank>) -> Edges {
        edges(ranks, self.low, self.high, absent.unwrap_or(-1))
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
