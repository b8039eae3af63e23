//! Choosing a candidate from the training rows alone: by inner folds, or on a validation part.

use std::collections::HashSet;

use foldwise_core::learner::each_split;
use foldwise_core::scheme;
use foldwise_core::task::Groups;
use foldwise_core::{Metric, Plan, Predictions, Result, Row, Split, Task, Text, Watch, data_error, text};

use super::grid::Grid;
use crate::Settings;
use crate::method::Method;

const INNER_FOLDS: usize = 5;

/// Mean scores that differ by less than this share are tied: the gap is rounding.
const TIE: f64 = 1e-12;

pub struct Tuner {
    metric: Metric,
    /// The inner scheme as typed; the default depends on each training set.
    inner: Option<String>,
    description: Text,
    seed: u64,
}

/// What each candidate predicts for the test rows of a split of a task.
pub trait Trial: Fn(&Task, &Split) -> Result<Vec<Result<Predictions>>> + Sync {}
impl<F: Fn(&Task, &Split) -> Result<Vec<Result<Predictions>>> + Sync> Trial for F {}

impl Tuner {
    pub fn new(task: &Task, settings: &Settings) -> Result<Self> {
        let inner = settings.inner.clone();
        Ok(Self {
            metric: Metric::choose(settings.metric.as_deref(), task)?,
            description: scheme::parse(&inner.clone().unwrap_or_else(|| default_scheme(task)))?
                .describe(task),
            inner,
            seed: settings.seed,
        })
    }

    /// The best candidate and its mean inner score. A tie goes to the first, and a candidate that
    /// fails on some inner split is passed over.
    pub fn choose(&self, task: &Task, outer: &Split, trial: impl Trial) -> Result<(usize, f64)> {
        let scores = if outer.validation.is_empty() {
            let inner_task = training_task(task, &outer.train);
            let spec = self.inner.clone().unwrap_or_else(|| default_scheme(&inner_task));
            let plan = scheme::parse(&spec)?
                .plan(&inner_task, self.seed)
                .map_err(|error| error.within("--inner"))?;
            self.score_plan(&inner_task, &plan, &trial)?
        } else {
            let split =
                Split { train: outer.train.clone(), test: outer.validation.clone(), ..Split::default() };
            vec![self.score(task, &split.test, trial(task, &split)?)]
        };
        let means: Vec<Result<f64>> =
            (0..scores[0].len()).map(|candidate| self.mean(&scores, candidate)).collect();
        let sign = if self.metric.higher_is_better() { 1.0 } else { -1.0 };
        let scored =
            means.iter().enumerate().filter_map(|(candidate, mean)| Some((candidate, *mean.as_ref().ok()?)));
        let best = scored
            .reduce(|best, next| if sign * (next.1 - best.1) > TIE * best.1.abs() { next } else { best });
        best.map_or_else(|| means[0].clone().map(|mean| (0, mean)), Ok)
    }

    /// For each inner split, each candidate's score. Folds of one row are pooled and scored as one.
    fn score_plan(
        &self,
        task: &Task,
        plan: &Plan,
        trial: &impl Trial,
    ) -> Result<Vec<Vec<Result<Option<f64>>>>> {
        let (splits, watch) = (0..plan.len(), Watch::default());
        if !plan.is_leave_one_out() {
            return each_split(splits, &watch, |index| {
                let split = plan.split(index);
                Ok(self.score(task, &split.test, trial(task, &split)?))
            });
        }
        let by_row = each_split(splits, &watch, |index| trial(task, &plan.split(index)))?;
        let pool = |candidate: usize| {
            by_row.iter().map(|row| row[candidate].clone()).collect::<Result<Vec<_>>>().map(Predictions::join)
        };
        let rows = task.every_row();
        Ok(vec![self.score(task, &rows, (0..by_row[0].len()).map(pool).collect())])
    }

    fn score(
        &self,
        task: &Task,
        rows: &[Row],
        predicted: Vec<Result<Predictions>>,
    ) -> Vec<Result<Option<f64>>> {
        predicted.into_iter().map(|predictions| Ok(self.metric.score(task, rows, &predictions?))).collect()
    }

    /// A candidate's mean over the splits where the metric is defined.
    fn mean(&self, scores: &[Vec<Result<Option<f64>>>], candidate: usize) -> Result<f64> {
        let defined: Vec<f64> =
            scores.iter().filter_map(|split| split[candidate].clone().transpose()).collect::<Result<_>>()?;
        if defined.is_empty() {
            let metric = self.metric;
            return Err(data_error!(
                "{metric} is undefined on every inner split, so it cannot tune this model; choose another --metric",
                "{metric} 在所有内层划分上都没有定义，无法用于调参；请用 --metric 换一个指标"
            ));
        }
        Ok(defined.iter().sum::<f64>() / defined.len() as f64)
    }

    pub fn describe<M: Method>(&self, grid: &Grid<M>) -> Text {
        let values = grid.varied.iter().map(|(key, values)| format!("{key} = {}", values.replace('/', ", ")));
        let (values, count) = (values.collect::<Vec<_>>().join("; "), grid.candidates.len());
        let all: usize = grid.varied.iter().map(|(_, values)| values.split('/').count()).product();
        let candidates = match count < all {
            true => text!(
                "{count} candidates drawn at random from {all}",
                "随机抽取的 {count} 个（共 {all} 个）候选"
            ),
            false => text!("{count} candidates", "{count} 个候选"),
        };
        text!(
            "tuned for {metric} over {candidates} ({values}) inside each training set, by {inner}",
            "在每个训练集内部通过{inner}，按{metric}从{candidates}（{values}）中调参",
            candidates = candidates,
            metric = self.metric.label(),
            inner = self.description
        )
    }
}

/// The training rows as a task of their own, in which the copies of a row stay together.
fn training_task(task: &Task, rows: &[Row]) -> Task {
    let mut inner = task.subset(rows);
    if inner.groups.is_none() && rows.windows(2).any(|pair| pair[0] == pair[1]) {
        let names = task.row_numbers.iter().map(u32::to_string).collect::<Vec<_>>().into();
        inner.groups = Some(Groups { name: "row".into(), codes: rows.to_vec(), names });
    }
    inner
}

/// Five folds, forward in time if there are times, and fewer where there are fewer rows or groups.
fn default_scheme(task: &Task) -> String {
    if task.times.is_some() {
        return format!("time:k={INNER_FOLDS}");
    }
    let units =
        task.groups.as_ref().map_or(task.rows(), |groups| groups.codes.iter().collect::<HashSet<_>>().len());
    format!("kfold:k={}", units.clamp(2, INNER_FOLDS))
}
