//! Whether a guess that ignores the features could match a model that beats the baseline.
//!
//! The baseline is the best such guess for accuracy and for squared errors. On F1 or recall, classes drawn at random
//! beat it, and on MAE the median does. Where the target wanders in time, so does its last known value.

use super::cell::Scorer;
use super::pairs::{PairedTest, Referee, Rival};
use super::schedule::times_followed;
use crate::document::Guess;
use crate::statistics::{LEVEL, mean};
use crate::task::{count_codes, pick};
use crate::{Metric, Plan, Predictions, Row, Target, Task};

/// A guess that does better than the `baseline`, and that `best` is not shown to beat.
pub(super) fn matching(best: &Rival, baseline: f64, referee: &Referee, plan: &Plan) -> Option<Guess> {
    let Referee { task, schedule, metric, .. } = *referee;
    let holds_out = |predictions: &Predictions| {
        let scored = &Scorer::new(task, schedule, predictions).score(metric);
        let Some(value) = scored.cell.value(&metric.to_string()) else { return false };
        let pair = Referee { test: PairedTest::Auto, ..*referee }
            .compare(best, &Rival { scored, predictions, value });
        !(metric.gain(best.value - value) > 0.0 && pair.p_unadjusted.is_some_and(|p| p < LEVEL))
    };
    let beats_baseline = |predictions: &Predictions| {
        metric
            .score(task, &schedule.rows, predictions)
            .is_some_and(|value| metric.gain(value - baseline) > 0.0)
    };
    // Kappa is 0 for any guess, however often it names each class.
    let beats_chance =
        || best.scored.cell.metrics[&Metric::KAPPA.to_string()].interval.is_some_and(|[low, _]| low > 0.0);
    match &task.target {
        Target::Numbers(numbers) if metric == Metric::MAE && holds_out(&medians(numbers, plan)) => {
            Some(Guess::Median)
        }
        _ if metric.rewards_guessing() && !beats_chance() => Some(Guess::RandomClasses),
        _ => last_known(task, plan).filter(beats_baseline).filter(holds_out).map(|_| Guess::LastKnown),
    }
}

/// The score of giving each test row the target of the row before it, if that is at least as good as `best`.
///
/// Such a forecast knows earlier test rows, as a model does only through lagged features.
pub(super) fn by_previous_row(best: &Rival, referee: &Referee, plan: &Plan) -> Option<f64> {
    let Referee { task, schedule, metric, .. } = *referee;
    let times = times_followed(task, plan).filter(|_| task.groups.is_none())?;
    let (mut order, mut previous) = (task.every_row(), task.every_row());
    order.sort_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
    for pair in order.windows(2) {
        if times[pair[0] as usize] == times[pair[1] as usize] {
            return None;
        }
        previous[pair[1] as usize] = pair[0];
    }
    let values = schedule.rows.iter().map(|&row| usual_target(task, &[previous[row as usize]]));
    let value = metric.score(task, &schedule.rows, &Predictions::numbers(values.collect::<Option<_>>()?))?;
    (metric.gain(value - best.value) >= 0.0).then_some(value)
}

/// For each test row the target at the last time among its training rows.
fn last_known(task: &Task, plan: &Plan) -> Option<Predictions> {
    let (times, mut values) = (times_followed(task, plan)?, Vec::new());
    for split in 0..plan.len() {
        let mut latest = plan.split(split).train;
        let last = latest.iter().map(|&row| times[row as usize]).reduce(f64::max)?;
        latest.retain(|&row| times[row as usize] == last);
        values.resize(values.len() + plan.sizes(split).test, usual_target(task, &latest)?);
    }
    Some(Predictions::numbers(values))
}

/// The mean target of `rows`, or their commonest class.
fn usual_target(task: &Task, rows: &[Row]) -> Option<f64> {
    match &task.target {
        Target::Numbers(numbers) => mean(rows.iter().map(|&row| numbers[row as usize])),
        Target::Classes(classes) if rows.len() == 1 => Some(classes.labels[rows[0] as usize].into()),
        Target::Classes(classes) => {
            let counts = count_codes(&pick(&classes.labels, rows), classes.names.len());
            (0..counts.len()).max_by_key(|&class| counts[class]).map(|class| class as f64)
        }
        Target::Labels(_) => None,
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
