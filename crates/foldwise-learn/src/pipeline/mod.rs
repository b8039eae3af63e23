//! Everything around a model that must also stay inside the training rows: tuning, feature
//! selection, balancing and the decision threshold.

mod balance;
mod contenders;
mod families;
mod grid;
mod model;
mod preparation;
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
use preparation::Preparation;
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
    /// What each candidate predicts for the test rows of `split`.
    fn try_candidates(&self, task: &Task, split: &Split, watch: &Watch) -> Result<Vec<Result<Predictions>>> {
        let plain = training(task, &split.train, watch)?;
        let by_method = Preparation::fit(&plain, &self.settings)
            .apply(&plain, |training| M::predict_grid(&self.grid.methods, training, &split.test));
        watch.check()?;
        let finish =
            |candidate: &Candidate| model::finish(by_method[candidate.method].clone()?, candidate.threshold);
        Ok(self.grid.candidates.iter().map(finish).collect())
    }
}

/// The `rows` of `task` as they are.
fn training<'a>(task: &'a Task, rows: &'a [Row], watch: &'a Watch) -> Result<Training<'a>> {
    if rows.is_empty() {
        return Err(data_error!("there is no row to train on", "没有可用于训练的行"));
    }
    Ok(Training { features: &task.features, target: Truth::of(task)?, rows, class_weights: None, watch })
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
        let plain = training(task, &split.train, watch)?;
        let preparation = Preparation::fit(&plain, &self.settings);
        Ok(Box::new(Finished {
            name: self.name.clone(),
            fitted: preparation
                .apply(&plain, |training| self.grid.methods[candidate.method].fit(training))?,
            selected: preparation.selected,
            threshold: candidate.threshold,
            choice: chosen.map(|(_, inner_score)| candidate.choice(inner_score)),
        }))
    }

    fn resample(&self, task: &Task, plan: &Plan, splits: Range<usize>, watch: &Watch) -> Result<Predictions> {
        if self.tuner.is_some() || task.rows() < 2 {
            return refit(self, task, plan, splits, watch);
        }
        let (rows, family) = (task.every_row(), Vec::from_iter(0..plan.len()));
        let job = Job { whole: training(task, &rows, watch)?, plan, family: &family, asked: splits };
        let predictions = families::resample(&self.grid.methods[0], &job, &self.settings)?;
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
        let is_uneven = task.classes().is_some() && self.settings.balance == Balance::None;
        let counts = Truth::of(task).ok().filter(|_| is_uneven).map(|truth| truth.counts(&task.every_row()));
        let largest = counts.and_then(|counts| counts.into_iter().max());
        let size = Size {
            rows: task.rows() as f64,
            features: task.features.len() as f64,
            columns: task.features.iter().map(width).sum::<usize>() as f64,
            classes: task.classes().map_or(2.0, |classes| classes.names.len() as f64),
            minority: largest.map_or(0.5, |most| 1.0 - most as f64 / task.rows() as f64),
            has_gaps: task
                .features
                .iter()
                .any(|feature| feature.levels.is_none() && any_of(&feature.values, f64::is_nan)),
        };
        let kept = self.settings.select.map_or(1.0, |count| count as f64 / size.features);
        let cost = self.grid.methods[0].cost(Size {
            features: kept * size.features,
            columns: kept * size.columns,
            ..size
        });
        // The seconds for each row that selection or balancing looks at.
        let preparing = if Preparation::is_needed(&self.settings) { 1e-8 * size.columns } else { 0.0 };
        if self.tuner.is_none() && plan.is_leave_one_out() && self.settings.balance != Balance::Oversample {
            return cost.leave_one_out + 5.0 * preparing * size.rows;
        }
        // Tuning fits about five inner splits, and candidates share about half of their work.
        let tuning = if self.tuner.is_some() { 2.5 * self.grid.methods.len() as f64 } else { 0.0 };
        let apart = plan.len() as f64 * (cost.split + preparing * size.rows) * (1.0 + tuning);
        if self.tuner.is_some() || preparing > 0.0 || !plan.is_grouped() || !plan.trains_on_the_rest() {
            return apart;
        }
        let tested = (0..plan.len()).map(|split| plan.sizes(split).test).sum::<usize>() as f64;
        let group = tested / plan.len() as f64;
        apart.min(cost.leave_one_out * tested / size.rows * group.powf(M::GROUP_POWER))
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
