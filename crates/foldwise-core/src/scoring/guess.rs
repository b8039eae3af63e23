//! Whether a guess that ignores the features could match a model that beats the baseline.
//!
//! The baseline is the best such guess for accuracy and for squared errors. On F1 or recall, classes drawn at random
//! beat it, and on MAE the median does.

use super::cell::Scorer;
use super::pairs::{PairedTest, Referee, Rival};
use crate::statistics::LEVEL;
use crate::task::pick;
use crate::{Metric, Predictions, Target};

pub(super) fn could_match(best: &Rival, referee: &Referee) -> bool {
    let Referee { task, schedule, metric, .. } = *referee;
    match &task.target {
        Target::Numbers(numbers) if metric == Metric::MAE => {
            let mut truth = pick(numbers, &schedule.rows);
            let median = *truth.select_nth_unstable_by(schedule.rows.len() / 2, f64::total_cmp).1;
            let predictions = &Predictions::numbers(vec![median; truth.len()]);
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
