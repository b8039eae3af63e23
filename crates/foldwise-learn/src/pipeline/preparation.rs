//! What selection and balancing come to on one training set.

use super::{balance, select};
use crate::method::Training;
use crate::{Balance, Settings};

#[derive(PartialEq, Eq, Hash)]
pub struct Preparation {
    /// The positions of the features that are kept.
    pub selected: Option<Vec<usize>>,
    /// The size of each class, where classes are weighted.
    pub counts: Option<Vec<usize>>,
    /// The seed of oversampling.
    pub seed: Option<u64>,
}

impl Preparation {
    pub fn is_needed(settings: &Settings) -> bool {
        settings.select.is_some() || settings.balance != Balance::None
    }

    pub fn fit(training: &Training, settings: &Settings) -> Self {
        Self {
            selected: settings.select.map(|count| select::best_features(training, count, settings)),
            counts: (settings.balance == Balance::Weights).then(|| training.target.counts(training.rows)),
            seed: (settings.balance == Balance::Oversample).then_some(settings.seed),
        }
    }

    /// Hands `work` the selected features and the balanced rows of `plain`.
    pub fn apply<T>(&self, plain: &Training, work: impl FnOnce(&Training) -> T) -> T {
        let features = self.selected.as_ref().map(|kept| select::keep(plain.features, kept));
        let weights = self.counts.as_deref().map(balance::class_weights);
        let drawn = self.seed.map(|seed| balance::oversample(plain, seed));
        work(&Training {
            features: features.as_deref().unwrap_or(plain.features),
            rows: drawn.as_deref().unwrap_or(plain.rows),
            class_weights: weights.as_deref(),
            ..*plain
        })
    }
}
