//! The area under the ROC curve: the chance that a row of the class outscores a row outside it.
//! With many classes it is the mean over each class against the rest.

use super::ranking::{Ranking, Sides};
use super::{Definition, Kernel, SHARE};
use crate::text;

pub(super) const METRIC: Definition = Definition {
    name: "auc",
    label: || text!("AUC", "AUC"),
    higher_is_better: true,
    range: SHARE,
    kernel: Kernel::Ranks { value, influence },
};

fn value(ranking: &Ranking) -> f64 {
    let won: f64 =
        ranking.ascend().map(|(here, below)| here.positive * (below.negative + here.negative / 2.0)).sum();
    won / (ranking.total.positive * ranking.total.negative)
}

/// DeLong's placement values, centred.
fn influence(ranking: &Ranking, auc: f64) -> Vec<Sides> {
    let Sides { positive, negative } = ranking.total;
    let (per_positive, per_negative) = (positive.recip(), negative.recip());
    let placement = |(here, below): (Sides, Sides)| Sides {
        positive: ((below.negative + here.negative / 2.0) * per_negative - auc) * per_positive,
        negative: (1.0 - (below.positive + here.positive / 2.0) * per_positive - auc) * per_negative,
    };
    ranking.ascend().map(placement).collect()
}
