//! k nearest neighbours.
//!
//! Centring cancels in a distance and scaling is a weight per column, so one index over all rows
//! serves every split: it is searched under that split's weights, and skips the rows it does not
//! train on.

mod index;
mod left_out;
mod nearest;
mod search;
mod vote;

use foldwise_core::learner::each_split_with;
use foldwise_core::{Feature, Predictions, Result, Row, Spec, Split, Task, data_error, text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Fitted, Job, Method, Size, Training, by_family};
use crate::preprocess::{Encoder, Encoders, Preprocessing};
use index::{Index, Metric};
use nearest::{Copies, Need};
use search::{Queries, Scratch, Search};
use vote::Vote;

/// How many rows one thread predicts at a time.
const BATCH: usize = 512;

#[derive(Clone)]
pub struct Knn {
    k: usize,
    metric: Metric,
    by_distance: bool,
    preprocessing: Preprocessing,
}

#[derive(Serialize, Deserialize)]
pub struct Neighbours {
    index: Index,
    vote: Vote,
}

impl Method for Knn {
    type Fitted = Neighbours;

    fn parse(spec: &mut Spec, _: &Task, settings: &Settings) -> Result<Self> {
        let metrics = [("euclidean", Metric::Euclidean), ("manhattan", Metric::Manhattan)];
        Ok(Self {
            k: spec.count("k", 1)?.unwrap_or(5),
            metric: spec.choice("metric", &metrics)?.unwrap_or(Metric::Euclidean),
            by_distance: spec.choice("weights", &[("uniform", false), ("distance", true)])?.unwrap_or(false),
            preprocessing: Preprocessing::new(settings),
        })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![("k", "1/3/5/7/9/15/21/31".into()), ("weights", "uniform/distance".into())]
    }

    fn fit(&self, training: &Training) -> Result<Neighbours> {
        let vote = self.vote(training, training.rows.len())?;
        Ok(Neighbours { index: self.index(training), vote })
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        let encoders = Encoders::new(job, self.preprocessing);
        let index = Index::new(&job.whole, encoders.whole.clone(), self.metric);
        if left_out::suits(job) {
            return left_out::resample(self, job, &encoders, &index);
        }
        let predict_split = |scratch: &mut Scratch, place: usize| {
            let split = job.family[place];
            let Split { train, test, .. } = job.plan.split(split);
            let Some(encoder) = encoders.of_split(split, &test) else { return job.refit(self, split) };
            let (vote, mut counts) = (self.vote(&job.whole, train.len())?, vec![0; job.whole.rows.len()]);
            train.iter().for_each(|&row| counts[row as usize] += 1);
            let search = Search::new(&index, &encoder, self.k, Copies::Counted(counts), test.len());
            Ok(predict(&search, &[vote], job.whole.features, &test, scratch).swap_remove(0))
        };
        each_split_with(job.asked.clone(), job.whole.watch, Scratch::default, predict_split)
            .map(Predictions::join)
    }

    /// One list of neighbours serves every `k` and both weightings.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        by_family(
            candidates,
            |a, b| a.metric == b.metric,
            |family| {
                let index = family[0].index(training);
                let votes: Vec<_> =
                    family.iter().map(|method| method.vote(training, training.rows.len())).collect();
                let possible: Vec<Vote> = votes.iter().flatten().cloned().collect();
                let search = Search::new(
                    &index,
                    &index.encoder,
                    possible.iter().map(|vote| vote.k).max().unwrap_or(1),
                    Copies::Once,
                    test.len(),
                );
                let mut predicted =
                    predict(&search, &possible, training.features, test, &mut Scratch::default()).into_iter();
                Ok(votes.into_iter().map(|vote| vote.map(|_| predicted.next().unwrap_or_default())).collect())
            },
        )
    }

    fn cost(&self, size: Size) -> Cost {
        let reached = size.rows.min(7.0 * size.rows.sqrt() * 1.4_f64.powf(size.features));
        let leave_one_out = size.rows * (1e-6 + 5e-11 * reached * size.columns);
        Cost { split: leave_one_out / 10.0, leave_one_out }
    }

    fn describe(&self) -> Description {
        let metric = match self.metric {
            Metric::Euclidean => text!("Euclidean distance", "欧氏距离"),
            Metric::Manhattan => text!("Manhattan distance", "曼哈顿距离"),
        };
        Description::new(text!("k-nearest neighbours", "K 近邻"))
            .with_value("k", self.k)
            .with("metric", metric)
            .with(
                "weights",
                self.by_distance.then(|| text!("votes weighted by inverse distance", "按距离倒数加权")),
            )
            .on(Some(self.preprocessing))
    }
}

impl Knn {
    fn index(&self, training: &Training) -> Index {
        Index::new(training, Encoder::fit(training, self.preprocessing), self.metric)
    }

    fn vote(&self, training: &Training, rows: usize) -> Result<Vote> {
        let k = self.k;
        if k > rows {
            return Err(data_error!(
                "k = {k} is more than the {rows} training rows; use a smaller k",
                "k = {k} 大于训练集的 {rows} 行；请使用更小的 k"
            ));
        }
        let weights = |classes| (0..classes).map(|class| training.class_weight(class)).collect();
        Ok(Vote { k, by_distance: self.by_distance, class_weights: training.target.classes().map(weights) })
    }
}

impl Fitted for Neighbours {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let search = Search::new(&self.index, &self.index.encoder, self.vote.k, Copies::Once, rows.len());
        let votes = std::slice::from_ref(&self.vote);
        Ok(predict(&search, votes, features, rows, &mut Scratch::default()).swap_remove(0))
    }
}

/// What each of `votes` predicts for `rows`.
fn predict(
    search: &Search,
    votes: &[Vote],
    features: &[Feature],
    rows: &[Row],
    scratch: &mut Scratch,
) -> Vec<Predictions> {
    let need = |vote: &Vote| if vote.k == votes[0].k { vote.need() } else { Need::Distances };
    let need = votes.iter().map(need).max().unwrap_or(Need::Targets);
    let batch = |scratch: &mut Scratch, rows: &[Row]| {
        let mut predicted = vec![Predictions::default(); votes.len()];
        search.run(Queries { features, rows, need }, scratch, |nearest| {
            votes.iter().zip(&mut predicted).for_each(|(vote, predicted)| vote.cast(nearest, predicted));
        });
        predicted
    };
    if rows.len() <= BATCH {
        return batch(scratch, rows);
    }
    let mut batches: Vec<Vec<Predictions>> =
        rows.par_chunks(BATCH).map_init(Scratch::default, batch).collect();
    let join = |vote| Predictions::join(batches.iter_mut().map(|batch| std::mem::take(&mut batch[vote])));
    (0..votes.len()).map(join).collect()
}
