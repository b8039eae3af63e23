//! One metric of one model over a whole plan: its value, how each unit pulls on it, and its interval.

use std::ops::Range;

use super::kinds::Kinds;
use super::schedule::{Pooling, Schedule, Unit};
use super::stakes::Stakes;
use crate::metric::{Metric, Range as Bounds, Sample, Undefined};
use crate::statistics::interval::{
    effective_rows, freedom_of_variance, logarithmic, upper_with_unseen, wilson,
};
use crate::statistics::{Reference, sum_of_squares};
use crate::{Predictions, Task};

/// A standard error under this share of one row's step is rounding error, and stands for zero.
pub(super) const NEGLIGIBLE: f64 = 1e-4;

/// A score that rests on less than this share of the units rests on a rare class.
pub(super) const RARE_SHARE: f64 = 0.3;

/// From this many rows behind a score, its variance is taken as known.
pub(super) const MANY_ROWS: f64 = 30.0;

/// The rule of three: what was never seen may still happen this often.
const UNSEEN: f64 = 3.0;

/// A sample of skewed errors may lack this many like its largest.
const UNSEEN_ERRORS: f64 = 2.0;

/// Some splits' predictions, scored together.
pub(super) struct Part<'a> {
    pub sample: Sample<'a>,
    start: usize,
}

impl<'a> Part<'a> {
    pub fn new(task: &Task, schedule: &Schedule, predictions: &'a Predictions, splits: Range<usize>) -> Self {
        let places = schedule.places(splits);
        let start = places.start;
        Self { sample: Sample::new(task, &schedule.rows[places], predictions, start), start }
    }

    /// Where the units of this part's repeat start among those of all repeats, and the unit of each prediction.
    pub fn units<'s>(&self, schedule: &'s Schedule) -> (usize, &'s [u32]) {
        (
            self.start * schedule.repeats() / schedule.rows.len() * schedule.units,
            &schedule.unit_of[self.start..],
        )
    }

    /// One part for each of the schedule's rounds.
    pub fn rounds(task: &Task, schedule: &Schedule, predictions: &'a Predictions) -> Vec<Self> {
        let round = |splits: &Range<usize>| {
            let part = Self::new(task, schedule, predictions, splits.clone());
            if schedule.pooling != Pooling::PerRow {
                return part;
            }
            let share = |&row: &u32| 1.0 / f64::from(schedule.times_tested[row as usize]);
            Self { sample: part.sample.weighted(schedule.rows.iter().map(share).collect()), ..part }
        };
        schedule.rounds.iter().map(round).collect()
    }
}

/// The mean of a metric over parts.
pub(super) struct Measure {
    pub value: f64,
    /// The parts on which the metric is defined.
    pub parts_used: usize,
    /// Each unit's influence on the value, repeat by repeat; or that of each kind, with the same sum of squares.
    pub pulls: Vec<f64>,
    /// About how far one changed row can move the value.
    pub step: f64,
    /// The independent units that the value rests on.
    pub support: f64,
    /// The factor on its variance for the luck of the training rows.
    pub inflation: f64,
    /// For a metric of probabilities, whether one of them is 0.
    rules_out: bool,
    stakes: Stakes,
}

impl Measure {
    /// The `kinds` of the `parts` may be given for a metric of counts.
    pub fn new(
        metric: Metric,
        parts: &[Part],
        kinds: Option<&Kinds>,
        schedule: &Schedule,
    ) -> Result<Self, Undefined> {
        let (mut defined, mut undefined) = (Vec::new(), Undefined::OneClass);
        for (number, part) in parts.iter().enumerate() {
            match metric.value(&part.sample) {
                Ok(value) => defined.push((number, value)),
                Err(why) => undefined = why,
            }
        }
        let value = crate::statistics::mean(defined.iter().map(|(_, value)| *value)).ok_or(undefined)?;
        let (used, repeats) = (defined.len() as f64, schedule.repeats());
        let scale = (repeats as f64).sqrt() / used;
        let (mut pulls, mut step) =
            (vec![0.0; kinds.map_or(schedule.units * repeats, |kinds| kinds.sizes.len())], 0.0);
        let (mut leverage, mut stakes) = (Vec::<f64>::new(), Stakes::default());
        for &(number, part_value) in &defined {
            let part = &parts[number];
            let influence = metric.influence(&part.sample);
            let samples =
                if metric.weighs_classes_alike() { classes_in_balance(&influence.leverage) } else { 1.0 };
            // Where the same units meet in many parts, their shares add up before they are squared.
            let recur = matches!(schedule.pooling, Pooling::Splits | Pooling::PerRow);
            let deviation = (part_value - value) * if recur { samples } else { samples.sqrt() };
            if let Some(kinds) = kinds {
                let cells = influence.by_cell(&part.sample, deviation, scale);
                kinds.members[number]
                    .iter()
                    .for_each(|&(kind, cell)| pulls[kind as usize] += cells[cell as usize]);
            } else {
                let (first, units) = part.units(schedule);
                influence.add_to(&mut pulls[first..], units, &part.sample, deviation, scale);
            }
            step += influence.step * part.sample.total_weight() / used;
            stakes.add(&part.sample, &influence.stakes);
            leverage.resize(influence.leverage.len(), 0.0);
            leverage.iter_mut().zip(&influence.leverage).for_each(|(sum, one)| *sum += one);
        }
        for (pull, size) in pulls.iter_mut().zip(kinds.map_or(&[][..], |kinds| &kinds.sizes)) {
            *pull *= size.sqrt();
        }
        let share_used = used / parts.len() as f64;
        // Folds that lack a class hold none of its rows, but may hold many of the groups.
        let support = schedule.support(&leverage) * if schedule.unit == Unit::Row { 1.0 } else { share_used };
        let is_rare = !metric.ranks_rows() && support < RARE_SHARE * schedule.support(&[]);
        let inflation = if is_rare { schedule.inflation_for_rare_class() } else { schedule.inflation };
        let rows_used = schedule.rows_tested as f64 * share_used;
        let rules_out =
            metric.worst_loss().is_some() && parts.iter().any(|part| part.sample.rules_out_a_class());
        Ok(Self {
            value,
            parts_used: defined.len(),
            pulls,
            step: step / rows_used,
            support,
            inflation,
            rules_out,
            stakes,
        })
    }

    /// The 95% interval, or `None` when nothing shows how much the value varies.
    pub fn interval(&self, metric: Metric, classes: usize, schedule: &Schedule) -> Option<[f64; 2]> {
        if schedule.units < 2 {
            return None;
        }
        // On one test set of rows, Wilson's interval for counts is sound however few they are.
        let is_plain = schedule.splits() == 1 && self.step > 0.0 && !metric.ranks_rows();
        let (reference, correction) = match schedule.unit {
            Unit::Row if is_plain || self.support >= MANY_ROWS => (Reference::Normal, 1.0),
            _ => Reference::for_mean_of(self.support),
        };
        let inflation = if is_plain { schedule.inflation } else { self.inflation };
        let (variance, critical) =
            (correction * inflation * sum_of_squares(&self.pulls), reference.critical());
        let positive = |value: f64| {
            // A few large errors can carry the variance, and a sample more often lacks them than has too many.
            let for_tail = Reference::Student(freedom_of_variance(&self.pulls, schedule.units)).critical();
            let [low, _] = logarithmic(value, variance, critical);
            let unseen = [
                self.unseen_errors(metric, classes, schedule),
                inflation,
                if metric == Metric::RMSE { 2.0 } else { 1.0 },
            ];
            let high = upper_with_unseen(value, variance, critical.max(for_tail), unseen);
            Some([low, high]).filter(|[low, high]| low < high && high.is_finite())
        };
        let between = |least: f64, most: f64| {
            let (width, value) = (most - least, self.value);
            let share = ((value - least) / width).clamp(0.0, 1.0);
            let rows = self.effective_rows(metric, share, width, variance / inflation, schedule) / inflation;
            let [low, high] = wilson(share, rows, critical).map(|bound| least + width * bound);
            let observed = [value - low, high - value];
            let [down, up] = match self.stakes.margins(inflation, schedule) {
                // For independent rows, that is the whole of this metric's variance.
                Some(margins) if metric == Metric::BALANCED_ACCURACY && schedule.unit == Unit::Row => margins,
                Some([down, up]) => [observed[0].max(down), observed[1].max(up)],
                None => return Some([low.min(value), high.max(value)]),
            };
            Some([(value - down).max(least).min(value), (value + up).min(most).max(value)])
        };
        let within_losses = |[low, high]: [f64; 2]| {
            let Some(worst) = metric.worst_loss() else { return [low, high] };
            let unseen = if self.rules_out { UNSEEN / schedule.rows_tested as f64 } else { 0.0 };
            let most = if metric.range() == Bounds::FromZero { worst } else { high.max(worst) };
            [low, high.max(unseen * worst).min(most).max(self.value)]
        };
        match metric.range() {
            Bounds::Between(least, most) => between(least, most),
            Bounds::SquaredProbability => {
                between(0.0, if classes == 2 { 1.0 } else { 2.0 }).map(within_losses)
            }
            Bounds::FromZero => positive(self.value).map(within_losses),
            Bounds::UpToOne => positive(1.0 - self.value).map(|[low, high]| [1.0 - high, 1.0 - low]),
        }
    }

    /// How much worse a regression's score would be with a few more rows like its worst.
    fn unseen_errors(&self, metric: Metric, classes: usize, schedule: &Schedule) -> f64 {
        if classes > 0 || schedule.unit != Unit::Row {
            return 0.0;
        }
        let worst = self.pulls.iter().map(|&pull| -metric.gain(pull)).fold(0.0, f64::max);
        UNSEEN_ERRORS * worst * (schedule.repeats() as f64).sqrt()
    }

    /// The rows of which a plain share would vary as much as this value, which is `share` of its range's `width`.
    fn effective_rows(
        &self,
        metric: Metric,
        share: f64,
        width: f64,
        variance: f64,
        schedule: &Schedule,
    ) -> f64 {
        let rows_behind = (width / self.step).min(schedule.rows_tested as f64);
        let rows = effective_rows(share, variance / (width * width));
        // A few rows of a class may all do well by luck, and averaging a row's predictions hides their spread.
        let is_thin = self.support < MANY_ROWS || schedule.pooling == Pooling::PerRow;
        let is_understated = metric.ranks_rows() || (is_thin && metric.range() != Bounds::SquaredProbability);
        if variance.sqrt() <= NEGLIGIBLE * self.step || !rows.is_normal() {
            (rows_behind / schedule.rows_per_unit()).max(self.support.min(rows_behind))
        } else if is_understated {
            rows.min(rows_behind)
        } else {
            rows
        }
    }
}

/// How many classes share the variance of a metric that weighs them alike: 2 for two even ones, 1 when one is rare.
///
/// Influence values sum to zero within each class, so each of them has a deviation to make up.
fn classes_in_balance(leverage: &[f64]) -> f64 {
    leverage.iter().sum::<f64>().powi(2) / sum_of_squares(leverage)
}
