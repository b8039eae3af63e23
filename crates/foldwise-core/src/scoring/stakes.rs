//! What each class's rows could do to a metric of counts, whatever they were seen to do.
//!
//! A rare class that is all right or all wrong adds nothing to the observed variance. Where its rows weigh more than
//! others, as in balanced accuracy, the interval would then rest on the rows that matter least.

use super::schedule::{Schedule, Unit};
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

    /// The least reach of an interval below the value and above it, with this `inflation` of the variance. None
    /// where all rows have the same stakes.
    pub fn margins(&self, inflation: f64, schedule: &Schedule) -> Option<[f64; 2]> {
        let total: f64 = self.classes.iter().map(|[actual, ..]| actual).sum();
        let stratum = |(class, &[actual, hits, stakes]): (usize, &[f64; 3])| {
            // Nothing shows how far the rows of such a class go together, so only its groups count.
            let is_blind =
                (hits == 0.0 || hits == actual) && 2.0 * actual < total && schedule.unit == Unit::Group;
            let rows = match is_blind {
                true => schedule
                    .support(&Vec::from_iter((0..self.classes.len()).map(|own| f64::from(own == class)))),
                false => schedule.rows_tested as f64 * actual / total,
            };
            Stratum { rows: rows / inflation, share: (hits / actual).min(1.0), span: stakes / self.parts }
        };
        let at_stake =
            self.classes.iter().enumerate().filter(|(_, [.., stakes])| self.is_uneven && *stakes > 0.0);
        let strata: Vec<Stratum> = at_stake.map(stratum).collect();
        (!strata.is_empty()).then(|| margins(&strata, Reference::Normal.critical()))
    }
}
