//! Everything around a model that must also stay inside the training rows: tuning, feature
//! selection, balancing and the decision threshold.

mod balance;
mod grid;
mod model;
mod select;
mod tuning;

use std::ops::Range;

use foldwise_core::learner::refit;
use foldwise_core::table::number::any_of;
use foldwise_core::{
    Feature, Learner, Model, Plan, Predictions, Result, Row, Spec, Split, Task, Text, Watch, data_error,
    text, usage_error,
};

use crate::description::and;
use crate::method::{Job, Method, Size, Training, Truth};
use crate::preprocess::MOST_LEVELS;
use crate::{Balance, Settings};
use grid::{Candidate, Grid};
use model::Finished;
pub use model::{load, saved_name};
use tuning::Tuner;

struct Pipeline<M> {
    name: String,
    grid: Grid<M>,
    tuner: Option<Tuner>,
    settings: Settings,
}

pub fn build<M: Method>(spec: Spec, task: &Task, settings: &Settings) -> Result<Box<dyn Learner>> {
    Truth::of(task)?;
    let settings = if M::USES_FEATURES { settings.clone() } else { Settings::default() };
    if settings.balance != Balance::None && task.classes().is_none() {
        return Err(usage_error!(
            "--balance evens out classes, but the target is a number",
            "--balance 用于平衡类别，而目标是数值"
        ));
    }
    let features = task.features.len();
    if let Some(count) = settings.select.filter(|count| !(1..=features).contains(count)) {
        return Err(usage_error!(
            "--select {count} must be between 1 and the {features} features",
            "--select {count} 应在 1 与特征数 {features} 之间"
        ));
    }
    let (name, grid) = (spec.name.clone(), Grid::<M>::new(spec, task, &settings)?);
    let tuner = (!grid.varied.is_empty()).then(|| Tuner::new(task, &settings)).transpose()?;
    Ok(Box::new(Pipeline { name, grid, tuner, settings }))
}

impl<M: Method> Pipeline<M> {
    /// Hands `use_training` the selected features and balanced rows, and the features' positions.
    fn prepare<T>(
        &self,
        task: &Task,
        rows: &[Row],
        watch: &Watch,
        use_training: impl FnOnce(&Training, Option<Vec<usize>>) -> Result<T>,
    ) -> Result<T> {
        if rows.is_empty() {
            return Err(data_error!("there is no row to train on", "没有可用于训练的行"));
        }
        let plain =
            Training { features: &task.features, target: Truth::of(task)?, rows, class_weights: None, watch };
        let selected = self.settings.select.map(|count| select::best_features(&plain, count, &self.settings));
        let features: Option<Vec<Feature>> = selected.as_ref().map(|kept| select::keep(&task.features, kept));
        let weights = (self.settings.balance == Balance::Weights).then(|| balance::class_weights(&plain));
        let drawn = (self.settings.balance == Balance::Oversample)
            .then(|| balance::oversample(&plain, self.settings.seed));
        let training = Training {
            features: features.as_deref().unwrap_or(&task.features),
            rows: drawn.as_deref().unwrap_or(rows),
            class_weights: weights.as_deref(),
            ..plain
        };
        use_training(&training, selected)
    }

    /// What each candidate predicts for the test rows of `split`.
    fn try_candidates(&self, task: &Task, split: &Split, watch: &Watch) -> Result<Vec<Result<Predictions>>> {
        let by_method = self.prepare(task, &split.train, watch, |training, _| {
            Ok(M::predict_grid(&self.grid.methods, training, &split.test))
        })?;
        watch.check()?;
        let finish =
            |candidate: &Candidate| model::finish(by_method[candidate.method].clone()?, candidate.threshold);
        Ok(self.grid.candidates.iter().map(finish).collect())
    }

    /// Whether every split fits the one method on its training rows as they are.
    fn is_plain(&self) -> bool {
        self.tuner.is_none() && self.settings.select.is_none() && self.settings.balance == Balance::None
    }
}

impl<M: Method> Learner for Pipeline<M> {
    fn fit(&self, task: &Task, rows: &[Row], watch: &Watch) -> Result<Box<dyn Model>> {
        self.fit_split(task, &Split { train: rows.to_vec(), ..Split::default() }, watch)
    }

    fn fit_split(&self, task: &Task, split: &Split, watch: &Watch) -> Result<Box<dyn Model>> {
        let quiet = watch.part(0.0);
        let tune =
            |tuner: &Tuner| tuner.choose(task, split, |task, inner| self.try_candidates(task, inner, &quiet));
        let chosen = self.tuner.as_ref().map(tune).transpose()?;
        let candidate = &self.grid.candidates[chosen.map_or(0, |(candidate, _)| candidate)];
        self.prepare(task, &split.train, watch, |training, selected| {
            Ok(Box::new(Finished {
                name: self.name.clone(),
                selected,
                threshold: candidate.threshold,
                choice: chosen.map(|(_, inner_score)| candidate.choice(inner_score)),
                fitted: self.grid.methods[candidate.method].fit(training)?,
            }) as Box<dyn Model>)
        })
    }

    fn resample(&self, task: &Task, plan: &Plan, splits: Range<usize>, watch: &Watch) -> Result<Predictions> {
        if !self.is_plain() || task.rows() < 2 {
            return refit(self, task, plan, splits, watch);
        }
        let rows = task.every_row();
        let whole = Training {
            features: &task.features,
            target: Truth::of(task)?,
            rows: &rows,
            class_weights: None,
            watch,
        };
        let predictions = self.grid.methods[0].resample(&Job { whole, plan, splits })?;
        model::finish(predictions, self.grid.candidates[0].threshold)
    }

    fn tunes(&self) -> bool {
        self.tuner.is_some()
    }

    fn has_rules(&self) -> bool {
        M::HAS_RULES
    }

    fn cost(&self, task: &Task, plan: &Plan) -> f64 {
        let width =
            |feature: &Feature| feature.levels.as_ref().map_or(1, |levels| levels.len().min(MOST_LEVELS));
        let size = Size {
            rows: task.rows() as f64,
            features: task.features.len() as f64,
            columns: task.features.iter().map(width).sum::<usize>() as f64,
            classes: task.classes().map_or(2.0, |classes| classes.names.len() as f64),
            has_gaps: task
                .features
                .iter()
                .any(|feature| feature.levels.is_none() && any_of(&feature.values, f64::is_nan)),
        };
        let cost = self.grid.methods[0].cost(size);
        if self.is_plain() && plan.is_leave_one_out() {
            return cost.leave_one_out;
        }
        // Tuning fits about five inner splits, and candidates share about half of their work.
        let tuning = if self.tuner.is_some() { 2.5 * self.grid.methods.len() as f64 } else { 0.0 };
        let preparing = if self.is_plain() { 0.0 } else { 1e-8 * size.rows * size.columns };
        plan.len() as f64 * (cost.split + preparing) * (1.0 + tuning)
    }

    fn describe(&self) -> Text {
        let threshold = self.grid.candidates[0].threshold.map(|threshold| threshold.least);
        let threshold = threshold.map(|least| text!("decision threshold {least}", "判定阈值 {least}"));
        let model =
            self.grid.methods[0].describe().with("threshold", threshold).text(|key| self.grid.varies(key));
        let selection = self.settings.select.map(|count| {
            text!(
                "keeping the {count} features with the highest F statistic",
                "保留 F 统计量最高的 {count} 个特征"
            )
        });
        let balance = match self.settings.balance {
            Balance::None => None,
            Balance::Weights => Some(text!("with the classes weighted equally", "各类别权重相等")),
            Balance::Oversample => {
                Some(text!("with the smaller classes oversampled at random", "对少数类随机过采样"))
            }
        };
        let tuning = self.tuner.as_ref().map(|tuner| tuner.describe(&self.grid));
        [selection, balance, tuning].into_iter().flatten().fold(model, and)
    }
}
