//! What one kind of model implements, and what it is handed.

use std::ops::Range;

use foldwise_core::learner::each_split;
use foldwise_core::{Feature, Plan, Predictions, Result, Row, Spec, Target, Task, Text, Watch, usage_error};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Settings;
use crate::description::Description;
use crate::preprocess::Summary;

/// A kind of model with one value for each of its keys.
pub trait Method: Clone + Send + Sync + 'static {
    /// What fitting gives. Its serialised form is part of the model file's format.
    type Fitted: Fitted;

    /// Whether the model looks at the features, so that selection and balancing mean something.
    const USES_FEATURES: bool = true;

    /// Whether its fitted models give [`Fitted::rules`].
    const HAS_RULES: bool = false;

    /// Leaving out groups costs about as much as leaving out rows, times the size of a group to this power.
    const GROUP_POWER: f64 = 0.3;

    /// Takes this model's keys from `spec`.
    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self>;

    /// The keys and values that `--tune` tries.
    fn built_in_grid(&self, task: &Task) -> Vec<(&'static str, String)>;

    /// The plain fit, which every other path must equal.
    fn fit(&self, training: &Training) -> Result<Self::Fitted>;

    /// Predicts the test rows of the job's splits, sharing what work it can between them.
    fn resample(&self, job: &Job) -> Result<Predictions> {
        job.each_split(|split| job.refit(self, split))
    }

    /// What each of `candidates` predicts for `test`, sharing what work it can between them.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        candidates.iter().map(|method| method.fit(training)?.predict(training.features, test)).collect()
    }

    /// Roughly what the work takes on a task of `size`.
    fn cost(&self, size: Size) -> Cost;

    fn describe(&self) -> Description;
}

/// A fitted model with its preprocessing.
pub trait Fitted: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Predicts `rows` of `features`.
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions>;

    /// The model as rules in the data's own units, if it has such a form.
    fn rules(&self, _features: &[Feature], _target: &Target) -> Option<Text> {
        None
    }
}

/// The size of a task. Regression counts as two classes.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub rows: f64,
    pub features: f64,
    /// The number of columns once categories are encoded.
    pub columns: f64,
    pub classes: f64,
    /// The share of the rows outside the largest class; a half in a regression, or where classes are balanced.
    pub minority: f64,
    /// Whether some number is missing, so that splits differ in their fills.
    pub has_gaps: bool,
}

/// Seconds of one core.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// For one split of a few: a fit, and the prediction of a tenth of the rows.
    pub split: f64,
    /// For the whole of leave-one-out, on the shared path.
    pub leave_one_out: f64,
}

/// The rows that a model is fitted on.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub features: &'a [Feature],
    pub target: Truth<'a>,
    /// Ascending; a row that is listed twice counts twice.
    pub rows: &'a [Row],
    /// The weight of a row of each class, when it is not 1.
    pub class_weights: Option<&'a [f64]>,
    pub watch: &'a Watch,
}

/// A target that can be modelled, for all the rows of the task.
#[derive(Clone, Copy)]
pub enum Truth<'a> {
    Classes { labels: &'a [u32], names: &'a [String] },
    Numbers(&'a [f64]),
}

impl<'a> Truth<'a> {
    pub fn of(task: &'a Task) -> Result<Self> {
        match &task.target {
            Target::Classes(classes) => Ok(Self::Classes { labels: &classes.labels, names: &classes.names }),
            Target::Numbers(numbers) => Ok(Self::Numbers(numbers)),
            Target::Labels(_) => Err(usage_error!(
                "several target columns can be split but not modelled; name one with --target",
                "多个目标列只能用于划分，不能建模；请用 --target 指定一列"
            )),
        }
    }

    /// The number of classes, or `None` in a regression.
    pub fn classes(self) -> Option<usize> {
        match self {
            Self::Classes { names, .. } => Some(names.len()),
            Self::Numbers(_) => None,
        }
    }

    /// The row's class; in a regression all rows are of class 0.
    #[inline]
    pub fn class(self, row: Row) -> usize {
        match self {
            Self::Classes { labels, .. } => labels[row as usize] as usize,
            Self::Numbers(_) => 0,
        }
    }

    /// The row's number, or the index of its class.
    #[inline]
    pub fn value(self, row: Row) -> f64 {
        match self {
            Self::Classes { labels, .. } => labels[row as usize].into(),
            Self::Numbers(numbers) => numbers[row as usize],
        }
    }

    /// In a regression, the summary of the target on `rows`.
    pub fn summary(self, rows: &[Row]) -> Option<Summary> {
        if let Self::Numbers(numbers) = self { Some(Summary::of(numbers, rows)) } else { None }
    }

    /// How many of `rows` each class has.
    pub fn counts(self, rows: &[Row]) -> Vec<usize> {
        let mut counts = vec![0; self.classes().unwrap_or(1)];
        rows.iter().for_each(|&row| counts[self.class(row)] += 1);
        counts
    }

    /// `rows`, class by class.
    pub fn by_class(self, rows: &[Row]) -> Vec<Vec<Row>> {
        let mut members: Vec<Vec<Row>> = self.counts(rows).into_iter().map(Vec::with_capacity).collect();
        rows.iter().for_each(|&row| members[self.class(row)].push(row));
        members
    }
}

impl Training<'_> {
    pub fn class_weight(&self, class: usize) -> f64 {
        self.class_weights.map_or(1.0, |weights| weights[class])
    }
}

/// Some splits of a plan, to be predicted.
pub struct Job<'a> {
    /// Every row of the task, test rows included: what splits have in common is computed from it.
    pub whole: Training<'a>,
    pub plan: &'a Plan,
    /// The plan's splits, ascending, that have the features and class weights of `whole`.
    pub family: &'a [usize],
    /// The places among those of the splits to predict.
    pub asked: Range<usize>,
}

impl Job<'_> {
    pub fn splits(&self) -> &[usize] {
        &self.family[self.asked.clone()]
    }

    /// The mean size of the test sets, rounded down, and at least 1.
    pub fn mean_tested(&self) -> usize {
        let tested: usize = self.splits().iter().map(|&split| self.plan.sizes(split).test).sum();
        (tested / self.asked.len().max(1)).max(1)
    }

    /// Runs `predict` on each split in parallel, and joins what it gives.
    pub fn each_split(&self, predict: impl Fn(usize) -> Result<Predictions> + Sync) -> Result<Predictions> {
        let predict = |place: usize| predict(self.family[place]);
        each_split(self.asked.clone(), self.whole.watch, predict).map(Predictions::join)
    }

    /// Has `predict` serve the splits `size` at a time, and `alone` each for which it gives none.
    ///
    /// Batches are cut by place in the family alone, so that no result depends on who asks for which.
    pub fn each_batch(
        &self,
        size: usize,
        alone: impl Fn(usize) -> Result<Predictions> + Sync,
        predict: impl Fn(&[usize]) -> Result<Vec<Option<Predictions>>> + Sync,
    ) -> Result<Predictions> {
        let batch = |batch: usize| {
            let places = batch * size..self.family.len().min((batch + 1) * size);
            let wanted = places
                .clone()
                .zip(predict(&self.family[places])?)
                .filter(|(place, _)| self.asked.contains(place));
            let parts = wanted.map(|(place, shared)| shared.map_or_else(|| alone(self.family[place]), Ok));
            parts.collect::<Result<Vec<_>>>().map(Predictions::join)
        };
        each_split(self.asked.start / size..self.asked.end.div_ceil(size), self.whole.watch, batch)
            .map(Predictions::join)
    }

    /// Fits one split from nothing: the way out for a split that shared work cannot serve.
    pub fn refit(&self, method: &impl Method, split: usize) -> Result<Predictions> {
        let (split, watch) = (self.plan.split(split), self.whole.watch.part(0.0));
        let fitted = method.fit(&Training { rows: &split.train, watch: &watch, ..self.whole })?;
        fitted.predict(self.whole.features, &split.test)
    }
}

/// Fails unless `task` is a classification.
pub fn needs_classes(spec: &Spec, task: &Task) -> Result<()> {
    let name = &spec.name;
    task.classes().map(|_| ()).ok_or_else(|| {
        usage_error!(
            "{name} predicts classes, but the target is a number; choose another model, or use --task classification",
            "{name} 只能预测类别，而目标是数值；请换一个模型，或使用 --task classification"
        )
    })
}

/// Gives each run of `candidates` that `alike` holds for to `predict`, and restores their order.
pub fn by_family<M>(
    candidates: &[M],
    alike: impl Fn(&M, &M) -> bool,
    predict: impl Fn(&[&M]) -> Result<Vec<Result<Predictions>>>,
) -> Vec<Result<Predictions>> {
    let mut results: Vec<Option<Result<Predictions>>> = vec![None; candidates.len()];
    while let Some(first) = results.iter().position(Option::is_none) {
        let places: Vec<usize> = (first..candidates.len())
            .filter(|&other| alike(&candidates[first], &candidates[other]))
            .collect();
        let family: Vec<&M> = places.iter().map(|&place| &candidates[place]).collect();
        let predicted = predict(&family).unwrap_or_else(|error| vec![Err(error); family.len()]);
        places.into_iter().zip(predicted).for_each(|(place, result)| results[place] = Some(result));
    }
    results.into_iter().flatten().collect()
}

/// Has `walk` visit `stops` in ascending order, and gives its predictions in the order of `stops`.
pub fn along_path<T: PartialOrd + Copy>(
    stops: Vec<T>,
    walk: impl FnOnce(&[T]) -> Result<Vec<Predictions>>,
) -> Result<Vec<Result<Predictions>>> {
    let mut ascending = stops.clone();
    ascending.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let predicted = walk(&ascending)?;
    Ok(stops
        .iter()
        .map(|stop| Ok(predicted[ascending.partition_point(|earlier| earlier < stop)].clone()))
        .collect())
}
