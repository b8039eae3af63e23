//! The features in coarse bins, for trees whose nodes try them all.

use std::iter::repeat_n;

use foldwise_numeric::survey::{BINS, Binning, FEATURES, Panel};
use rayon::prelude::*;

use super::ranks::Ranked;

/// With fewer features than this, a survey saves less than it costs.
const FEWEST: usize = 4;

/// Panels, each with the features that it holds.
pub type Panels = Vec<(Vec<usize>, Panel)>;

/// The panels of those of the `ranked` features that can be surveyed.
pub fn panels_of(ranked: &[Ranked], rows: usize) -> Panels {
    // Missing numbers can go to either side, and levels cannot share a bin.
    let suits = |own: &Ranked| if own.categorical { own.values.len() <= BINS } else { !own.has_missing };
    let mut features: Vec<usize> = (0..ranked.len()).filter(|&feature| suits(&ranked[feature])).collect();
    features.sort_by_key(|&feature| ranked[feature].values.len());
    let panel = |features: &[usize]| {
        let mut panel = Panel::new(rows);
        for (place, ranked) in features.iter().map(|&feature| &ranked[feature]).enumerate() {
            let (binning, bin_of) = bins_of_ranks(ranked);
            let count = bin_of.last().map_or(0, |&last| usize::from(last) + 1);
            panel.set(
                place,
                binning,
                count,
                (0..rows as u32).map(|position| bin_of[ranked.rank(position) as usize]),
            );
        }
        (features.to_vec(), panel)
    };
    features.par_chunks(FEATURES).filter(|features| features.len() >= FEWEST).map(panel).collect()
}

/// The lowest number has a bin to itself, since in sparse data most rows hold it.
fn bins_of_ranks(ranked: &Ranked) -> (Binning, Vec<u8>) {
    let ranks = 0..ranked.values.len();
    if ranked.categorical {
        return (Binning::Levels, ranks.map(|rank| rank as u8).collect());
    }
    let width = ranks.len().saturating_sub(2).div_ceil(BINS - 1).max(1);
    let later = (1..).flat_map(|bin| repeat_n(bin, width));
    let binning = if width == 1 { Binning::Values } else { Binning::Ranges };
    (binning, [0, 0].into_iter().chain(later).take(ranks.len()).collect())
}
