//! Every score of one model under one scheme.

use indexmap::IndexMap;

use super::kinds::Kinds;
use super::measure::{MANY_ROWS, Measure, Part};
use super::schedule::{Pooling, Schedule};
use crate::document::{ByMetric, Cell, ClassScores, Estimate, SplitScores, Tuning};
use crate::metric::{Metric, Sample, Undefined};
use crate::statistics::{deviation, mean};
use crate::{Predictions, Task, Text, text};

/// A cell, with what the paired tests need of its ranking metric.
pub(super) struct Scored {
    pub cell: Cell,
    /// `None` when the ranking metric has no value, or one that is too biased to test.
    pub measure: Option<Measure>,
}

/// The metrics that a cell reports, by name: all that suit the task, and the ranking one.
pub(super) fn reported(task: &Task, ranking: Metric) -> ByMetric<Metric> {
    Metric::all_for(task).chain([ranking]).map(|metric| (metric.to_string(), metric)).collect()
}

pub(super) struct Scorer<'a> {
    task: &'a Task,
    schedule: &'a Schedule,
    predictions: &'a Predictions,
    /// `None` where each split is a round.
    rounds: Option<Vec<Part<'a>>>,
    splits: Vec<Part<'a>>,
}

impl<'a> Scorer<'a> {
    pub fn new(task: &'a Task, schedule: &'a Schedule, predictions: &'a Predictions) -> Self {
        let splits = if schedule.leaves_one_out { 0 } else { schedule.splits() };
        let splits = (0..splits).map(|split| Part::new(task, schedule, predictions, split..split + 1));
        let is_pooled = schedule.rounds.len() != splits.len() || schedule.pooling == Pooling::PerRow;
        let rounds = is_pooled.then(|| Part::rounds(task, schedule, predictions));
        Self { task, schedule, predictions, rounds, splits: splits.collect() }
    }

    fn rounds(&self) -> &[Part<'a>] {
        self.rounds.as_ref().unwrap_or(&self.splits)
    }

    pub fn score(&self, ranking: Metric) -> Scored {
        let metrics = reported(self.task, ranking);
        let splits = self.split_scores(&metrics);
        let kinds = self.task.classes().and_then(|_| Kinds::new(self.rounds(), self.schedule));
        let (mut estimates, mut ranking_measure) = (ByMetric::new(), None);
        for (position, (name, metric)) in metrics.into_iter().enumerate() {
            // The paired tests need each unit's own pull on the ranking metric.
            let kinds = kinds.as_ref().filter(|_| metric.counts_cells() && metric != ranking);
            let (estimate, measure) = self.measure(metric, kinds);
            let per_split: Vec<f64> = splits.iter().filter_map(|split| split.metrics[position]).collect();
            estimates.insert(name, Estimate { sd: deviation(&per_split), ..estimate });
            if metric == ranking {
                ranking_measure = measure;
            }
        }
        let cell = Cell {
            tuning: self.tuning(estimates[&ranking.to_string()].value),
            metrics: estimates,
            confusion: self.confusion(),
            per_class: self.per_class(),
            splits,
            ..Cell::default()
        };
        Scored { cell, measure: ranking_measure }
    }

    pub fn estimate(&self, metric: Metric) -> Estimate {
        self.measure(metric, None).0
    }

    fn measure(&self, metric: Metric, kinds: Option<&Kinds>) -> (Estimate, Option<Measure>) {
        let together = (metric == Metric::AVERAGE_PRECISION).then(|| self.pooled_for_precision()).flatten();
        let by_split = metric.ranks_rows() && together.is_none();
        let parts = together.as_deref().unwrap_or(if by_split { &self.splits } else { self.rounds() });
        let measure = match Measure::new(metric, parts, kinds, self.schedule) {
            Ok(measure) => measure,
            Err(Undefined::OneClass) if metric.ranks_rows() => return (self.pooled_ranks(metric), None),
            Err(why) => return (undefined(why.reason()), None),
        };
        let classes = self.task.classes().map_or(0, |classes| classes.names.len());
        let interval = measure.interval(metric, classes, self.schedule);
        let (used, all) = (measure.parts_used, parts.len());
        let reason = if interval.is_none() {
            Some(text!(
                "too little varies among the test rows for an interval",
                "测试数据的变异太少，无法给出区间"
            ))
        } else if together.is_some() {
            Some(text!(
                "pooled over splits, as each holds few rows of a class",
                "各次划分中某类别的行数太少，故合并后计算"
            ))
        } else {
            (used < all).then(|| {
                text!(
                    "the mean of the {used} of {all} test sets that define it",
                    "{all} 个测试集中有定义的 {used} 个的平均值"
                )
            })
        };
        let splits_used = by_split.then_some(used);
        (Estimate { value: Some(measure.value), sd: None, interval, reason, splits_used }, Some(measure))
    }

    /// The predictions of each repeat, if a split holds so few rows of a class that its own average precision is
    /// too high: a single row that is ranked at random gets several times its share.
    fn pooled_for_precision(&self) -> Option<Vec<Part<'a>>> {
        let (Self { task, schedule, predictions, splits, .. }, classes) = (self, self.task.classes()?);
        let is_scarce = |class: usize| {
            let rows: f64 = splits.iter().map(|part| part.sample.tally().classes[class].actual).sum();
            rows < MANY_ROWS * splits.len() as f64
        };
        let has_scarce = classes
            .positive
            .map_or_else(|| (0..classes.names.len()).any(is_scarce), |class| is_scarce(class as usize));
        let is_defined = || splits.iter().any(|part| part.sample.rankings().is_ok());
        let whole = std::iter::once(0..splits.len()).collect();
        let repeats = if schedule.pooling == Pooling::Repeats { schedule.rounds.clone() } else { whole };
        let part = |splits| Part::new(task, schedule, predictions, splits);
        (splits.len() > 1 && has_scarce && is_defined()).then(|| repeats.into_iter().map(part).collect())
    }

    /// A metric of ranks when no split holds both classes, so that different models' scores must be mixed.
    fn pooled_ranks(&self, metric: Metric) -> Estimate {
        let reason = text!(
            "pooled over splits, which biases it low and allows no interval; k-fold gives a fair value",
            "合并各次划分后计算，结果偏低且无法给出区间；K 折交叉验证可给出公允的值"
        );
        match metric.value(&Sample::new(self.task, &self.schedule.rows, self.predictions, 0)) {
            Ok(value) => Estimate { value: Some(value), ..undefined(reason) },
            Err(why) => undefined(why.reason()),
        }
    }

    fn split_scores(&self, metrics: &ByMetric<Metric>) -> Vec<SplitScores> {
        let scores = |(part, &train_rows): (&Part, &usize)| {
            let mut causes = Vec::new();
            let mut value = |metric: &Metric| metric.value(&part.sample).map_err(|why| causes.push(why)).ok();
            let metrics = metrics.iter().map(|(name, metric)| (name.clone(), value(metric))).collect();
            SplitScores { train_rows, test_rows: part.sample.len(), metrics, reason: reasons(causes) }
        };
        self.splits.iter().zip(&self.schedule.train_rows).map(scores).collect()
    }

    fn confusion(&self) -> Option<Vec<Vec<u64>>> {
        let classes = self.task.classes()?.names.len();
        let mut counts = vec![vec![0; classes]; classes];
        for Part { sample, .. } in self.rounds() {
            for (&(label, guess), &count) in sample.confusion().cells.iter().zip(sample.confusion().counts())
            {
                counts[label][guess] += count as u64;
            }
        }
        Some(counts)
    }

    fn per_class(&self) -> Vec<ClassScores> {
        let scores = |(class, name): (usize, &String)| {
            let mut causes = Vec::new();
            let [precision, recall, specificity, f1] = Metric::PER_CLASS.map(|metric| {
                let values = || self.rounds().iter().map(|part| metric.value_for_class(&part.sample, class));
                let value = mean(values().flatten());
                causes.extend(values().filter_map(Result::err).filter(|_| value.is_none()).take(1));
                value
            });
            ClassScores { class: name.clone(), precision, recall, specificity, f1, reason: reasons(causes) }
        };
        self.task.classes().iter().flat_map(|classes| classes.names.iter().enumerate()).map(scores).collect()
    }

    fn tuning(&self, outer_score: Option<f64>) -> Option<Tuning> {
        let choices = Some(&self.predictions.choices).filter(|choices| !choices.is_empty())?;
        let mut counts: IndexMap<String, usize> = IndexMap::new();
        choices.iter().for_each(|choice| *counts.entry(choice.keys.clone()).or_default() += 1);
        counts.sort_by(|_, first, _, second| second.cmp(first));
        Some(Tuning {
            inner_score: mean(
                choices.iter().map(|choice| choice.inner_score).filter(|score| score.is_finite()),
            ),
            outer_score,
            counts,
            choices: if self.schedule.lists_splits() { choices.clone() } else { Vec::new() },
        })
    }
}

pub(super) fn undefined(reason: Text) -> Estimate {
    Estimate { reason: Some(reason), ..Estimate::default() }
}

/// Each of `causes` once.
fn reasons(causes: Vec<Undefined>) -> Option<Text> {
    let distinct = causes.iter().enumerate().filter(|(place, cause)| !causes[..*place].contains(cause));
    distinct.map(|(_, cause)| cause.reason()).reduce(|first, second| {
        text!("{first}; {second}", "{first}；{second}", first = first, second = second)
    })
}
