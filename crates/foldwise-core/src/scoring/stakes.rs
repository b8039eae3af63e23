//! What each class's rows could do to a metric of counts, whatever they were seen to do.
//!
//! A rare class that is all right or all wrong adds nothing to the observed variance. Where its rows weigh more than
//! others, as in balanced accuracy, the interval would then rest on the rows that matter least.

use super::schedule::Schedule;
use crate::metric::Sample;
use crate::statistics::Reference;
use crate::statistics::strata::{Stratum, margins};

/// Sums over the parts on which a metric is defined.
#[derive(Default)]
pub(super) struct Stakes {
    /// For each class, its rows, those that are right, and their stakes.
    classes: Vec<[f64; 3]>,
    parts: f64,
    /// Whether the rows of some class have other stakes than the rest.
    is_uneven: bool,
}

impl Stakes {
    /// Adds a `sample` in which a row of each class has these `stakes`.
    pub fn add(&mut self, sample: &Sample, stakes: &[f64]) {
        let Some(first) = stakes.first() else { return };
        self.classes.resize(stakes.len(), [0.0; 3]);
        for ((sums, class), stake) in self.classes.iter_mut().zip(&sample.tally().classes).zip(stakes) {
            *sums = [sums[0] + class.actual, sums[1] + class.hits, sums[2] + class.actual * stake];
            self.is_uneven |= class.actual > 0.0 && (stake - first).abs() > 1e-3 * first.abs();
        }
        self.parts += 1.0;
    }

    /// The least reach of an interval below the value and above it, if the parts are worth this many `rows`.
    pub fn margins(&self, rows: f64, schedule: &Schedule) -> [f64; 2] {
        let total: f64 = self.classes.iter().map(|[actual, ..]| actual).sum();
        let stratum = |&[actual, hits, stakes]: &[f64; 3]| {
            let together = if hits == 0.0 || hits == actual { schedule.rows_per_unit() } else { 1.0 };
            let (rows, share) = (rows * actual / total / together, (hits / actual).min(1.0));
            (self.is_uneven && stakes > 0.0).then(|| Stratum { rows, share, span: stakes / self.parts })
        };
        let strata: Vec<Stratum> = self.classes.iter().filter_map(stratum).collect();
        if strata.is_empty() { [0.0; 2] } else { margins(&strata, Reference::Normal.critical()) }
    }
}
