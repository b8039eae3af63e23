//! The measures of how good predictions are. A new one is a file here and a line in [`ALL`].

mod confusion;
mod curve;
mod kernel;
mod ranking;
mod sample;
mod tally;

mod accuracy;
mod auc;
mod average_precision;
mod balanced_accuracy;
mod brier;
mod error_rate;
mod f1;
mod fbeta;
mod influence;
mod kappa;
mod log_loss;
mod macro_f1;
mod mae;
mod mcc;
mod micro_f1;
mod mse;
mod precision;
mod r2;
mod recall;
mod rmse;
mod specificity;
mod weighted_f1;

use std::fmt;

pub use curve::Curves;
use influence::Influence;
use kernel::Kernel;
pub(crate) use kernel::{Score, Undefined};
pub(crate) use sample::Sample;

use crate::{Predictions, Result, Row, Spec, Task, Text, text, usage_error};

const ALL: &[&Definition] = &[
    &accuracy::METRIC,
    &balanced_accuracy::METRIC,
    &precision::METRIC,
    &recall::METRIC,
    &specificity::METRIC,
    &f1::METRIC,
    &macro_f1::METRIC,
    &micro_f1::METRIC,
    &weighted_f1::METRIC,
    &fbeta::METRIC,
    &mcc::METRIC,
    &kappa::METRIC,
    &auc::METRIC,
    &average_precision::METRIC,
    &log_loss::METRIC,
    &brier::METRIC,
    &error_rate::METRIC,
    &rmse::METRIC,
    &mse::METRIC,
    &mae::METRIC,
    &r2::METRIC,
];

/// What medicine and scikit-learn call two of them.
const ALIASES: [(&str, &str); 2] = [("sensitivity", "recall"), ("roc_auc", "auc")];

const DEFAULT_BETA: f64 = 2.0;

/// Classes are very uneven when the largest is more than this many times the average of the others.
const UNEVEN_RATIO: usize = 5;

struct Definition {
    name: &'static str,
    label: fn() -> Text,
    higher_is_better: bool,
    range: Range,
    kernel: Kernel,
}

/// The values that a metric can take, which decide the shape of its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Between(f64, f64),
    /// From 0 to 1 for two classes, and to 2 for more.
    SquaredProbability,
    FromZero,
    UpToOne,
}

const SHARE: Range = Range::Between(0.0, 1.0);

/// One measure of predictions. It displays as its name in documents and on the command line.
///
/// ```
/// use foldwise_core::{Metric, Predictions, Target, Task};
/// let task = Task::new(Vec::new(), Target::Numbers(vec![1.0, 2.0, 3.0]));
/// let reversed = Predictions::numbers(vec![3.0, 2.0, 1.0]);
/// assert_eq!(Metric::parse("r2")?.score(&task, &[0, 1, 2], &reversed), Some(-3.0));
/// # Ok::<(), foldwise_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Metric {
    definition: &'static Definition,
    beta: f64,
}

impl Metric {
    pub(crate) const ACCURACY: Self = Self::of(&accuracy::METRIC);
    pub(crate) const ERROR_RATE: Self = Self::of(&error_rate::METRIC);
    pub(crate) const KAPPA: Self = Self::of(&kappa::METRIC);
    pub(crate) const BALANCED_ACCURACY: Self = Self::of(&balanced_accuracy::METRIC);
    pub(crate) const AVERAGE_PRECISION: Self = Self::of(&average_precision::METRIC);
    pub(crate) const MAE: Self = Self::of(&mae::METRIC);
    pub(crate) const MSE: Self = Self::of(&mse::METRIC);
    pub(crate) const RMSE: Self = Self::of(&rmse::METRIC);
    pub(crate) const R2: Self = Self::of(&r2::METRIC);
    pub(crate) const PER_CLASS: [Self; 4] = [
        Self::of(&precision::METRIC),
        Self::of(&recall::METRIC),
        Self::of(&specificity::METRIC),
        Self::of(&f1::METRIC),
    ];

    const fn of(definition: &'static Definition) -> Self {
        Self { definition, beta: DEFAULT_BETA }
    }

    /// Reads a name such as `auc` or `fbeta:beta=0.5`.
    pub fn parse(typed: &str) -> Result<Self> {
        let mut spec: Spec = typed.parse()?;
        let name =
            ALIASES.iter().find(|(alias, _)| *alias == spec.name).map_or(&*spec.name, |(_, name)| name);
        let Some(definition) = ALL.iter().find(|definition| definition.name == name) else {
            let names = ALL.iter().map(|definition| definition.name).collect::<Vec<_>>().join(", ");
            return Err(usage_error!(
                "there is no metric \"{typed}\"; the metrics are {names}",
                "没有名为“{typed}”的指标；可用的指标有 {names}"
            ));
        };
        let mut metric = Self::of(definition);
        if matches!(definition.kernel, Kernel::CountsWithBeta(_)) {
            metric.beta = spec.positive("beta")?.unwrap_or(DEFAULT_BETA);
        }
        spec.finish().map(|()| metric)
    }

    /// The metric that was `typed`, if it suits `task`, or else the default when none was.
    pub fn choose(typed: Option<&str>, task: &Task) -> Result<Self> {
        let metric = typed.map_or(Ok(Self::default_for(task)), Self::parse)?;
        if metric.suits(task) {
            return Ok(metric);
        }
        let names = Self::all_for(task).map(|metric| metric.definition.name).collect::<Vec<_>>().join(", ");
        let target = &task.target_name;
        let kind = match task.classes() {
            Some(_) => text!("classification", "分类"),
            None => text!("regression", "回归"),
        };
        Err(usage_error!(
            "predicting \"{target}\" is a {kind}, which {metric} cannot score; use one of {names}, or change --task",
            "预测“{target}”是{kind}任务，不能用 {metric} 评价；请改用 {names} 之一，或修改 --task",
            kind = kind
        ))
    }

    /// Accuracy; balanced accuracy when the classes are very uneven; RMSE for a regression.
    pub fn default_for(task: &Task) -> Self {
        match task.classes() {
            None => Self::RMSE,
            Some(_) if very_uneven(&class_counts(task)) => Self::BALANCED_ACCURACY,
            Some(_) => Self::ACCURACY,
        }
    }

    /// Every metric that suits `task`.
    pub fn all_for(task: &Task) -> impl Iterator<Item = Self> {
        ALL.iter().map(|definition| Self::of(definition)).filter(|metric| metric.suits(task))
    }

    fn suits(self, task: &Task) -> bool {
        matches!(self.definition.kernel, Kernel::Errors(_)) == task.classes().is_none()
    }

    /// Whether a higher value is a better one.
    pub fn higher_is_better(self) -> bool {
        self.definition.higher_is_better
    }

    /// The name for people.
    pub fn label(self) -> Text {
        let (label, beta) = ((self.definition.label)(), self.beta);
        match self.definition.kernel {
            Kernel::CountsWithBeta(_) => {
                text!("{label} (β = {beta})", "{label}（β = {beta}）", label = label)
            }
            _ => label,
        }
    }

    /// Scores `predictions` of `rows` taken together, or gives `None` where the metric is undefined.
    pub fn score(self, task: &Task, rows: &[Row], predictions: &Predictions) -> Option<f64> {
        self.value(&Sample::new(task, rows, predictions, 0)).ok()
    }

    /// `value` with its sign set so that more is better.
    pub(crate) fn gain(self, value: f64) -> f64 {
        if self.higher_is_better() { value } else { -value }
    }

    pub(crate) fn range(self) -> Range {
        self.definition.range
    }

    /// Whether its values are in the target's units, or a power of them.
    pub fn has_units(self) -> bool {
        matches!(self.definition.kernel, Kernel::Errors(_)) && self.range() == Range::FromZero
    }

    /// Whether the metric compares the scores of rows, which is sound only within one fitted model.
    pub(crate) fn ranks_rows(self) -> bool {
        matches!(self.definition.kernel, Kernel::Ranks { .. })
    }

    /// Whether the metric looks at each class's rows as a sample of their own, whatever their number.
    pub(crate) fn weighs_classes_alike(self) -> bool {
        self.ranks_rows() || [Self::BALANCED_ACCURACY, Self::of(&recall::METRIC)].contains(&self)
    }

    /// Whether classes drawn at random can score better than the majority class.
    pub(crate) fn rewards_guessing(self) -> bool {
        let fair = [
            Self::ACCURACY,
            Self::ERROR_RATE,
            Self::of(&micro_f1::METRIC),
            Self::BALANCED_ACCURACY,
            Self::KAPPA,
        ];
        self.counts_cells() && !fair.contains(&self)
    }

    /// Whether the metric follows from the confusion matrix.
    pub(crate) fn counts_cells(self) -> bool {
        matches!(self.definition.kernel, Kernel::Counts(_) | Kernel::CountsWithBeta(_))
    }

    pub(crate) fn value(self, sample: &Sample) -> Score {
        self.definition.kernel.value(sample, self.beta)
    }

    /// The value of a metric of counts with `class` as the positive one.
    pub(crate) fn value_for_class(self, sample: &Sample, class: usize) -> Score {
        self.definition.kernel.of_tally(&sample.tally().about(class), self.beta)
    }

    /// For a metric of probabilities, the loss of a row that is wrong for certain.
    pub(crate) fn worst_loss(self) -> Option<f64> {
        if let Kernel::Probabilities(loss) = self.definition.kernel {
            Some(loss(0, &[0.0, 1.0]))
        } else {
            None
        }
    }

    /// How each prediction pulls on the metric, which must have a value on `sample`.
    pub(crate) fn influence(self, sample: &Sample) -> Influence {
        self.definition.kernel.influence(sample, self.beta)
    }
}

/// The rows of each class; empty for a regression.
pub(crate) fn class_counts(task: &Task) -> Vec<usize> {
    task.classes()
        .map_or_else(Vec::new, |classes| crate::task::count_codes(&classes.labels, classes.names.len()))
}

pub(crate) fn very_uneven(counts: &[usize]) -> bool {
    let Some(&largest) = counts.iter().max() else { return false };
    largest * (counts.len() - 1) > UNEVEN_RATIO * (counts.iter().sum::<usize>() - largest)
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.definition.name == other.definition.name && self.beta == other.beta
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.definition.kernel {
            Kernel::CountsWithBeta(_) => write!(formatter, "{}:beta={}", self.definition.name, self.beta),
            _ => formatter.write_str(self.definition.name),
        }
    }
}

impl fmt::Debug for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
