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
const SHUFFLES: u64 = 3;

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
    let score = |asked: &Task| Ok(metric.score(held_out, &rows, &predict(model, held_out, asked, &rows)?));
    let intact: Option<f64> = score(held_out)?;
    let shuffle = |turn| {
        let mut order = rows.clone();
        order.sort_by_cached_key(|&row| mix(mix(seed, turn), row.into()));
        order
    };
    let orders: Vec<Vec<Row>> = (0..SHUFFLES).map(shuffle).collect();
    let loss = |asked: &mut Task, position: usize| {
        watch.check()?;
        let values = &held_out.features[position].values;
        let mut shuffled = |order: &Vec<Row>| {
            asked.features[position].values = Arc::new(pick(values, order));
            score(asked)
        };
        let scores: Result<Vec<Option<f64>>> = orders.iter().map(&mut shuffled).collect();
        asked.features[position].values = Arc::clone(values);
        Ok(mean(scores?.into_iter().filter_map(|score| Some(metric.gain(intact? - score?)))))
    };
    (0..held_out.features.len()).into_par_iter().map_init(|| held_out.clone(), loss).collect()
}
