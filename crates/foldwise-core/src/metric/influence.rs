//! How each prediction pulls on a metric.
//!
//! A prediction's influence value is the metric's derivative by that prediction's weight (the
//! infinitesimal jackknife). Their squares add up to the metric's variance, so a metric gets its
//! interval and its paired test from its formula alone.

use super::kernel::{Errors, Loss, Score, Undefined};
use super::ranking::{Ranking, Sides};
use super::sample::Sample;
use super::tally::{Counts, Tally, ratio};
use crate::task::pick;

/// The relative step of central differences.
const NUDGE: f64 = 1e-5;

pub(crate) struct Influence {
    /// Over all predictions they sum to zero.
    values: Values,
    /// About how far one changed prediction can move the metric; zero where that has no bound.
    pub step: f64,
    /// How much a row of each class weighs in the metric; empty when all rows weigh alike.
    pub leverage: Vec<f64>,
    /// For a metric of counts, how much higher it is when a row of each class is right rather than wrong.
    pub stakes: Vec<f64>,
}

enum Values {
    ByPrediction(Vec<f64>),
    /// All predictions in one cell of the confusion matrix pull alike.
    ByCell(Vec<f64>),
}

impl Influence {
    /// Adds each prediction's value, times `scale`, to the entry of `pulls` that `units` names for it.
    ///
    /// The sample's `deviation` from other samples is shared among the rows that its value rests on.
    /// Without it, a sample with a single group, or a single row of the rare class, would seem not to vary.
    pub fn add_to(&self, pulls: &mut [f64], units: &[u32], sample: &Sample, deviation: f64, scale: f64) {
        let Values::ByPrediction(values) = &self.values else {
            let cells = self.by_cell(sample, deviation, scale);
            let coded = units.iter().zip(sample.confusion().codes());
            return coded.for_each(|(&unit, &cell)| pulls[unit as usize] += cells[cell as usize]);
        };
        let valued = units.iter().zip(values);
        match self.shares_of(deviation, sample)[..] {
            [share] => valued.for_each(|(&unit, value)| pulls[unit as usize] += scale * (value + share)),
            ref shares => {
                for ((&unit, value), &class) in valued.zip(&sample.labels) {
                    pulls[unit as usize] += scale * (value + shares[class as usize]);
                }
            }
        }
    }

    /// What [`Self::add_to`] adds for a prediction in each cell, under a metric of counts without weights.
    pub fn by_cell(&self, sample: &Sample, deviation: f64, scale: f64) -> Vec<f64> {
        let Values::ByCell(values) = &self.values else { unreachable!("the values are not by cell") };
        let shares = self.shares_of(deviation, sample);
        let share = |class: usize| shares.get(class).copied().unwrap_or(shares[0]);
        values
            .iter()
            .zip(&sample.confusion().cells)
            .map(|(value, cell)| scale * (value + share(cell.0)))
            .collect()
    }

    /// The part of `deviation` that falls to a prediction of each class, or to any if there is only one part.
    fn shares_of(&self, deviation: f64, sample: &Sample) -> Vec<f64> {
        if self.leverage.is_empty() {
            return vec![deviation / sample.len() as f64];
        }
        let cells = sample.confusion().cells.iter().zip(sample.confusion().counts());
        let total: f64 = cells.map(|(cell, &count)| count as f64 * self.leverage[cell.0].powi(2)).sum();
        let each = Some(deviation / total).filter(|each| each.is_finite()).unwrap_or(0.0);
        self.leverage.iter().map(|leverage| each * leverage * leverage).collect()
    }
}

/// The derivative of `kernel` by one `field` of `summary`, whose size is about `scale`.
fn slope<T>(
    summary: &mut T,
    field: impl Fn(&mut T) -> &mut f64,
    scale: f64,
    kernel: impl Fn(&T) -> Score,
) -> f64 {
    let (kept, nudge) = (*field(summary), NUDGE * scale);
    if nudge <= 0.0 || nudge.is_nan() {
        return 0.0;
    }
    let [above, below] = [kept + nudge, kept - nudge].map(|nudged| {
        *field(summary) = nudged;
        kernel(summary)
    });
    *field(summary) = kept;
    match (above, below) {
        (Ok(above), Ok(below)) => (above - below) / (2.0 * nudge),
        _ => 0.0,
    }
}

pub(super) fn of_counts(sample: &Sample, kernel: impl Fn(&Tally) -> Score) -> Influence {
    let mut tally = sample.tally().clone();
    let slopes_of = |(class, counts): (usize, &Counts)| Counts {
        hits: slope(&mut tally, |t| &mut t.classes[class].hits, counts.actual + counts.predicted, &kernel),
        actual: slope(&mut tally, |t| &mut t.classes[class].actual, counts.actual, &kernel),
        predicted: slope(&mut tally, |t| &mut t.classes[class].predicted, counts.predicted, &kernel),
    };
    let slopes: Vec<Counts> = sample.tally().classes.iter().enumerate().map(slopes_of).collect();
    let of_cell = |&(label, guess): &(usize, usize)| {
        slopes[label].actual + slopes[guess].predicted + f64::from(label == guess) * slopes[label].hits
    };
    let cells: Vec<f64> = sample.confusion().cells.iter().map(of_cell).collect();
    let values = match sample.weights() {
        None => Values::ByCell(cells),
        Some(weights) => {
            let weighted = sample.confusion().codes().iter().zip(weights);
            Values::ByPrediction(weighted.map(|(&cell, weight)| cells[cell as usize] * weight).collect())
        }
    };
    let leverage: Vec<f64> = slopes.iter().map(|slope| slope.hits.abs()).collect();
    // A wrong row is taken to go to the other classes in proportion to their sizes.
    let classes = || tally.classes.iter().zip(&slopes);
    let (total, all) =
        (tally.total(), classes().map(|(class, slope)| class.actual * slope.predicted).sum::<f64>());
    let stake = |(class, slope): (&Counts, &Counts)| {
        let elsewhere =
            ratio(all - class.actual * slope.predicted, total - class.actual, Undefined::OneClass);
        slope.hits + slope.predicted - elsewhere.unwrap_or(0.0)
    };
    let (step, stakes) = (leverage.iter().copied().fold(0.0, f64::max), classes().map(stake).collect());
    Influence { values, step, leverage, stakes }
}

pub(super) fn of_ranks(
    sample: &Sample,
    value: fn(&Ranking) -> f64,
    influence: fn(&Ranking, f64) -> Vec<Sides>,
) -> Influence {
    let (rankings, classes) = (sample.rankings().unwrap_or_default(), &sample.tally().classes);
    let share = 1.0 / rankings.len() as f64;
    let by_step: Vec<Vec<Sides>> =
        rankings.iter().map(|ranking| influence(ranking, value(ranking))).collect();
    let ranked = || rankings.iter().zip(&by_step);
    // Every row starts with the value of the lowest step, and those that stand higher make up the difference.
    let outside: f64 = ranked().map(|(ranking, by_step)| by_step[ranking.lowest_step].negative).sum();
    let mut by_class = vec![share * outside; classes.len()];
    for (ranking, by_step) in ranked() {
        let Sides { positive, negative } = by_step[ranking.lowest_step];
        by_class[ranking.class] += share * (positive - negative);
    }
    let (mut values, mut step) = (pick(&by_class, &sample.labels), 0.0);
    for (ranking, by_step) in ranked() {
        let lowest = by_step[ranking.lowest_step];
        let rise = |sides: &Sides| {
            [share * (sides.negative - lowest.negative), share * (sides.positive - lowest.positive)]
        };
        let rises: Vec<[f64; 2]> = by_step.iter().map(rise).collect();
        for (&row, &at) in ranking.higher_rows.iter().zip(&ranking.higher_steps) {
            let is_member = sample.labels[row as usize] as usize == ranking.class;
            values[row as usize] += rises[at as usize][usize::from(is_member)];
        }
        // An AUC near 1/2 varies as a share of 3 / (1/positives + 1/negatives) rows does.
        step += share * share * (1.0 / ranking.total.positive + 1.0 / ranking.total.negative) / 3.0;
    }
    let leverage = classes.iter().map(|class| if class.actual > 0.0 { 1.0 / class.actual } else { 0.0 });
    Influence { values: Values::ByPrediction(values), step, leverage: leverage.collect(), stakes: Vec::new() }
}

pub(super) fn of_loss(sample: &Sample, loss: Loss) -> Influence {
    let (losses, step) = (sample.losses(loss), 1.0 / sample.total_weight());
    let of_prediction = |(place, loss): (usize, &f64)| sample.weight(place) * (loss - losses.mean) * step;
    let values = losses.each.iter().enumerate().map(of_prediction).collect();
    Influence { values: Values::ByPrediction(values), step, leverage: Vec::new(), stakes: Vec::new() }
}

pub(super) fn of_errors(sample: &Sample, kernel: fn(&Errors) -> Score) -> Influence {
    let (means, mut nudged, total) = (sample.errors(), *sample.errors(), sample.total_weight());
    let by_squared = slope(&mut nudged, |errors| &mut errors.squared, means.squared, kernel);
    let by_absolute = slope(&mut nudged, |errors| &mut errors.absolute, means.absolute, kernel);
    let by_variance = slope(&mut nudged, |errors| &mut errors.variance, means.variance, kernel);
    let of_prediction = |(place, (&truth, &value)): (usize, (&f64, &f64))| {
        let pull = by_squared * ((value - truth).powi(2) - means.squared)
            + by_absolute * ((value - truth).abs() - means.absolute)
            + by_variance * ((truth - means.centre).powi(2) - means.variance);
        sample.weight(place) * pull / total
    };
    let values = sample.truth.iter().zip(sample.values).enumerate().map(of_prediction).collect();
    Influence { values: Values::ByPrediction(values), step: 0.0, leverage: Vec::new(), stakes: Vec::new() }
}
