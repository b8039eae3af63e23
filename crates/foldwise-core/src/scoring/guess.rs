//! Whether a guess that ignores the features could match a model that beats the baseline.
//!
//! The baseline is the best such guess for accuracy and for squared errors. On F1 or recall, classes drawn at random
//! beat it, and on MAE the median does.

use super::cell::Scorer;
use super::pairs::{PairedTest, Referee, Rival};
use crate::statistics::LEVEL;
use crate::task::pick;
use crate::{Metric, Plan, Predictions, Target};

pub(super) fn could_match(best: &Rival, referee: &Referee, plan: &Plan) -> bool {
    let Referee { task, schedule, metric, .. } = *referee;
    match &task.target {
        Target::Numbers(numbers) if metric == Metric::MAE => {
            let predictions = &medians(numbers, plan);
            let scored = &Scorer::new(task, schedule, predictions).score(metric);
            let Some(value) = scored.cell.value(&metric.to_string()) else { return false };
            let pair = Referee { test: PairedTest::Auto, ..*referee }
                .compare(best, &Rival { scored, predictions, value });
            !(best.value < value && pair.p_unadjusted.is_some_and(|p| p < LEVEL))
        }
        // Kappa is 0 for any guess, however often it names each class.
        _ if metric.rewards_guessing() => {
            !best.scored.cell.metrics[&Metric::KAPPA.to_string()].interval.is_some_and(|[low, _]| low > 0.0)
        }
        _ => false,
    }
}

/// For each test row the median of its training rows, or of all rows where that is nearly the same or unknown.
fn medians(numbers: &[f64], plan: &Plan) -> Predictions {
    let median = |mut numbers: Vec<f64>| {
        let middle = numbers.len() / 2;
        *numbers.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    let (of_all, mut values) = (median(numbers.to_vec()), Vec::new());
    for split in 0..plan.len() {
        let sizes = plan.sizes(split);
        let is_own = sizes.train > 0 && 50 * sizes.train < 49 * numbers.len();
        let own = if is_own { median(pick(numbers, &plan.split(split).train)) } else { of_all };
        values.resize(values.len() + sizes.test, own);
    }
    Predictions::numbers(values)
}
