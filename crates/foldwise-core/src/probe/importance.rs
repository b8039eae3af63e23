//! Permutation importance on held-out rows (Breiman, 2001).

use std::sync::Arc;

use rayon::prelude::*;

use super::predict;
use crate::document::Importance;
use crate::hash::{mix, mix_text};
use crate::learner::each_split;
use crate::runner::contain;
use crate::statistics::{deviation, mean};
use crate::task::evenly_spaced;
use crate::task::pick;
use crate::{Learner, Metric, Model, Plan, Result, Row, Task, Watch};

const MOST_SPLITS: usize = 10;
const MOST_ROWS: usize = 1_000;
const SHUFFLES: usize = 3;

/// Copies of a few held-out rows are stacked up to about this many, so that one call tries several features.
const STACK: usize = 256;

/// Each feature's importance under `metric` on the first splits of `plan`, the greatest first.
pub fn importance(
    learner: &dyn Learner,
    task: &Task,
    plan: &Plan,
    (metric, seed): (Metric, u64),
    watch: &Watch,
) -> Result<Vec<Importance>> {
    let by_split = each_split(0..plan.len().min(MOST_SPLITS), watch, |index| {
        let split = plan.split(index);
        let model = contain(|| learner.fit_split(task, &split, &watch.part(0.0)))?;
        let rows: Vec<Row> =
            evenly_spaced(split.test.len(), MOST_ROWS).map(|place| split.test[place]).collect();
        losses(&*model, &task.subset(&rows), metric, mix(mix_text(seed, "importance"), index as u64), watch)
    })?;
    let summarise = |(position, feature): (usize, &crate::Feature)| {
        let losses: Vec<f64> = by_split.iter().filter_map(|losses| losses[position]).collect();
        let value = mean(losses.iter().copied())?;
        Some(Importance { feature: feature.name.clone(), value, sd: deviation(&losses) })
    };
    let mut importance: Vec<Importance> = task.features.iter().enumerate().filter_map(summarise).collect();
    importance.sort_by(|a, b| b.value.total_cmp(&a.value));
    Ok(importance)
}

/// For each feature, how much worse `model` does on `held_out` once that feature is shuffled.
fn losses(
    model: &dyn Model,
    held_out: &Task,
    metric: Metric,
    seed: u64,
    watch: &Watch,
) -> Result<Vec<Option<f64>>> {
    let rows = held_out.every_row();
    let intact = metric.score(held_out, &rows, &predict(model, held_out, held_out, &rows)?);
    let shuffle = |turn: usize| {
        let mut order = rows.clone();
        order.sort_by_cached_key(|&row| mix(mix(seed, turn as u64), row.into()));
        order
    };
    let orders: Vec<Row> = (0..SHUFFLES).flat_map(shuffle).collect();
    let positions: Vec<usize> = (0..held_out.features.len()).collect();
    let together = (STACK / orders.len().max(1)).min(positions.len()).max(1);
    let stacked = held_out.subset(&rows.repeat(together * SHUFFLES));
    let try_features = |asked: &mut Task, positions: &[usize]| {
        watch.check()?;
        let firsts = (0..positions.len()).map(|place| place * orders.len());
        for (first, &position) in firsts.clone().zip(positions) {
            let cells = &mut Arc::make_mut(&mut asked.features[position].values)[first..][..orders.len()];
            cells.copy_from_slice(&pick(&held_out.features[position].values, &orders));
        }
        let predicted =
            predict(model, held_out, asked, &stacked.every_row()[..positions.len() * orders.len()]);
        for &position in positions {
            asked.features[position].values = Arc::clone(&stacked.features[position].values);
        }
        let predicted = predicted?;
        let loss = |first: usize| {
            let score = metric.score(held_out, &rows, &predicted.part(first..first + rows.len()));
            Some(metric.gain(intact? - score?))
        };
        let mean_loss = |first: usize| mean((0..SHUFFLES).filter_map(|turn| loss(first + turn * rows.len())));
        Ok(firsts.map(mean_loss).collect::<Vec<_>>())
    };
    let losses: Result<Vec<_>> =
        positions.par_chunks(together).map_init(|| stacked.clone(), try_features).collect();
    Ok(losses?.concat())
}
