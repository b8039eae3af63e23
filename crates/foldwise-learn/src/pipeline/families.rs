//! Sharing work under selection and class weights.
//!
//! Each split selects and weighs on its own training rows, but many come to the same: left-out rows of one class
//! have the same weights, and few change the selection. Such a family of splits shares work as plain splits do.

use std::collections::HashMap;

use foldwise_core::learner::each_split;
use foldwise_core::{Predictions, Result};
use rayon::prelude::*;

use super::contenders::contenders;
use super::preparation::Preparation;
use super::select::{Selector, keep};
use crate::method::{Job, Method, Training};
use crate::preprocess::Preprocessing;
use crate::{Balance, Settings};

/// Fewer splits than this do not repay the work on the whole table.
const LEAST_FAMILY: usize = 4;

/// How many splits' preparations are held at a time.
const CHUNK: usize = 4096;

/// Predicts the splits of `job`, whose family is the whole plan.
pub fn resample<M: Method>(method: &M, job: &Job, settings: &Settings) -> Result<Predictions> {
    if !Preparation::is_needed(settings) {
        return method.resample(job);
    }
    let quiet = Training { watch: &job.whole.watch.part(0.0), ..job.whole };
    let alone = |preparation: Option<&Preparation>, split: usize| {
        let split = job.plan.split(split);
        let plain = Training { rows: &split.train, ..quiet };
        let predict = |training: &Training| {
            M::predict_grid(std::slice::from_ref(method), training, &split.test).swap_remove(0)
        };
        match preparation {
            Some(known) => known.apply(&plain, predict),
            None => Preparation::fit(&plain, settings).apply(&plain, predict),
        }
    };
    if settings.balance == Balance::Oversample || !job.plan.trains_on_the_rest() {
        return job.each_split(|split| alone(None, split));
    }
    let families = families(job, settings)?;
    let predict = |(preparation, family): &(Preparation, Vec<usize>)| {
        let place = |split: usize| family.partition_point(|&earlier| earlier < split);
        let asked = place(job.asked.start)..place(job.asked.end);
        let watch = &job.whole.watch.part(asked.len() as f64 / job.asked.len() as f64);
        let own = Job { whole: Training { watch, ..job.whole }, plan: job.plan, family, asked };
        let predictions = match family.len() < LEAST_FAMILY || own.asked.is_empty() {
            true => own.each_split(|split| alone(Some(preparation), split)),
            false => preparation.apply(&own.whole, |whole| {
                method.resample(&Job { whole: *whole, asked: own.asked.clone(), ..own })
            }),
        };
        Ok(by_split(&own, &predictions?))
    };
    let mut parts = each_split(0..families.len(), quiet.watch, |family| predict(&families[family]))?.concat();
    parts.sort_by_key(|&(split, _)| split);
    Ok(Predictions::join(parts.into_iter().map(|(_, part)| part)))
}

/// The splits of each preparation, in order of the first. Whichever splits are asked for, the families are the same.
fn families(job: &Job, settings: &Settings) -> Result<Vec<(Preparation, Vec<usize>)>> {
    let positions = match settings.select.filter(|_| job.plan.is_leave_one_out()) {
        Some(count) => contenders(&job.whole, count, Preprocessing::new(settings)),
        None => (0..job.whole.features.len()).collect(),
    };
    let features = &keep(job.whole.features, &positions);
    let narrowed = Job { whole: Training { features, ..job.whole }, asked: job.asked.clone(), ..*job };
    let selector = settings.select.map(|count| Selector::new(&narrowed, count, settings));
    let (target, whole_counts) = (job.whole.target, job.whole.target.counts(job.whole.rows));
    let in_table = |chosen: Vec<usize>| chosen.into_iter().map(|place| positions[place]).collect();
    let prepare = |&split: &usize| {
        let test = job.plan.test_rows(split);
        let counts = || whole_counts.iter().zip(target.counts(&test)).map(|(all, gone)| all - gone).collect();
        job.whole.watch.check().map(|()| Preparation {
            selected: selector.as_ref().map(|selector| selector.of_split(split, &test)).map(in_table),
            counts: (settings.balance == Balance::Weights).then(counts),
            seed: None,
        })
    };
    let mut families: HashMap<Preparation, Vec<usize>> = HashMap::new();
    for splits in job.family.chunks(CHUNK) {
        let prepared: Vec<Preparation> = splits.par_iter().map(prepare).collect::<Result<_>>()?;
        prepared
            .into_iter()
            .zip(splits)
            .for_each(|(own, &split)| families.entry(own).or_default().push(split));
    }
    let mut families = Vec::from_iter(families);
    families.sort_by_key(|(_, splits)| splits[0]);
    Ok(families)
}

/// Each split of `job` with its part of the `predictions`.
fn by_split(job: &Job, predictions: &Predictions) -> Vec<(usize, Predictions)> {
    let mut end = 0;
    let part = |&split: &usize| {
        let start = end;
        end += job.plan.sizes(split).test;
        (split, predictions.part(start..end))
    };
    job.splits().iter().map(part).collect()
}
