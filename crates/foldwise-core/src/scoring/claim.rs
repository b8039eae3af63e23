//! What one scheme's scores and tests allow to be said of the best model.

use super::guess;
use super::pairs::{Referee, Rival};
use super::schedule::Schedule;
use crate::document::{BASELINE, Claim, Comparison};
use crate::statistics::{LEVEL, winner};
use crate::{Metric, Plan};

/// The claim for the first of `rivals` that is not the baseline. They come best first.
pub(super) fn claim(
    rivals: &[Rival],
    comparisons: &[Comparison],
    referee: &Referee,
    plan: &Plan,
    seed: u64,
) -> Option<Claim> {
    let Referee { metric, schedule, .. } = *referee;
    let (baseline, models): (Vec<&Rival>, Vec<&Rival>) =
        rivals.iter().partition(|rival| rival.scored.cell.model == BASELINE);
    let (best, others) = models.split_first()?;
    let cell = &best.scored.cell;
    let p_against = |other: &Rival| p_between(comparisons, [&cell.model, &other.scored.cell.model]);
    let tied = others.iter().filter(|other| p_against(other).is_none_or(|p| p >= LEVEL));
    let beats =
        |other: &&Rival| Some(p_against(other)? < LEVEL && metric.gain(best.value - other.value) > 0.0);
    let is_ahead = baseline.first().and_then(beats);
    let beaten = baseline.first().filter(|_| is_ahead == Some(true));
    let guess = beaten.and_then(|baseline| guess::matching(best, baseline.value, referee, plan));
    Some(Claim {
        cv: cell.cv.clone(),
        best: cell.model.clone(),
        value: best.value,
        interval: cell.metrics[&metric.to_string()].interval,
        tied: tied.map(|other| other.scored.cell.model.clone()).collect(),
        baseline: baseline.first().map(|baseline| baseline.value),
        beats_baseline: is_ahead.map(|is_ahead| is_ahead && guess.is_none()),
        matched_by_guessing: guess.is_some(),
        guess,
        previous_row: guess::by_previous_row(best, referee, plan),
        corrected: optimism(&models, metric, schedule, seed).map(|luck| best.value - metric.gain(luck)),
    })
}

/// The corrected p-value of the pair of models with these `names`.
pub(super) fn p_between(comparisons: &[Comparison], names: [&String; 2]) -> Option<f64> {
    comparisons.iter().find(|pair| names.contains(&&pair.a) && names.contains(&&pair.b))?.p
}

fn optimism(models: &[&Rival], metric: Metric, schedule: &Schedule, seed: u64) -> Option<f64> {
    if models.len() < 2 || schedule.units < 2 {
        return None;
    }
    let blocks = schedule.units.min(winner::MOST_BLOCKS);
    let scale = metric.gain(1.0) / (schedule.repeats() as f64).sqrt();
    let by_block = |model: &&Rival| {
        let mut sums = vec![0.0; blocks];
        let repeats = model.scored.measure.as_ref()?.pulls.chunks(schedule.units);
        for pulls in repeats.flat_map(|repeat| repeat.chunks(blocks)) {
            sums.iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += scale * pull);
        }
        Some(sums)
    };
    let influence: Vec<Vec<f64>> = models.iter().map(by_block).collect::<Option<_>>()?;
    let scores: Vec<f64> = models.iter().map(|model| metric.gain(model.value)).collect();
    Some(winner::optimism(&scores, &influence, seed))
}
