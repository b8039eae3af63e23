//! Scores of one fitted model: on its own training rows, and on a separate test file.

use super::{fit_all, predict};
use crate::document::{TestScores, Training};
use crate::runner::{Outcome, contain};
use crate::scoring::{PairedTest, Rules, Trial};
use crate::task::evenly_spaced;
use crate::{Learner, Metric, Plan, Predictions, Result, ScoreKind, Split, Task, Text, Watch};

/// The most training rows that are predicted.
const TRAINING_ROWS: usize = 500;

/// The most seconds of one core, judged from sizes, that a training score may cost.
const CHEAP: f64 = 1.0;

/// The score of `learner` on training rows of the first split of `plan`, where that is cheap.
pub fn training_score(learner: &dyn Learner, task: &Task, plan: &Plan, watch: &Watch) -> Option<Training> {
    let mut split = plan.split(0);
    split.test = evenly_spaced(split.train.len(), TRAINING_ROWS).map(|place| split.train[place]).collect();
    split.test.dedup();
    let metric = if task.classes().is_some() { Metric::default_for(task) } else { Metric::R2 };
    let trial = single_split(task, split.clone(), metric)
        .ok()
        .filter(|trial| learner.cost(task, &trial.plan) <= CHEAP)?;
    let model = contain(|| learner.fit_split(task, &split, watch)).ok()?;
    let estimate = trial.estimate(task, metric, &predict(&*model, task, task, &split.test).ok()?);
    Some(Training { metric: metric.to_string(), value: estimate.value?, interval: estimate.interval })
}

/// Fits `learner`, which is called `name`, on all of `train` and scores it on all of `test`.
pub fn test_scores(
    (name, learner): (&str, &dyn Learner),
    train: &Task,
    test: &Task,
    metric: Metric,
    watch: &Watch,
) -> Result<TestScores> {
    let (model, rows) = (fit_all(learner, train, watch)?, test.every_row());
    let classes = test.classes().map_or_else(Vec::new, |classes| classes.names.clone());
    let predictions = widen(predict(&*model, train, test, &rows)?, classes.len());
    let trial = single_split(test, Split { test: rows, ..Split::default() }, metric)?;
    let cell = trial
        .assess(test, &[name], vec![Outcome { predictions: Ok(predictions), seconds: 0.0 }])
        .cells
        .remove(0);
    let (metrics, confusion, per_class) = (cell.metrics, cell.confusion, cell.per_class);
    Ok(TestScores {
        model: name.into(),
        rows: test.rows(),
        classes,
        choice: model.choice(),
        metrics,
        confusion,
        per_class,
    })
}

fn single_split(task: &Task, split: Split, metric: Metric) -> Result<Trial> {
    let rules = Rules { metric, test: PairedTest::Auto, seed: 0 };
    Trial::new(task, "", Text::default(), Plan::listed(task.rows(), vec![split]), rules)
}

/// Gives the lowest score to each class that only the test file has.
fn widen(predictions: Predictions, classes: usize) -> Predictions {
    let known = predictions.scores.len() / predictions.values.len();
    if known == 0 || known == classes {
        return predictions;
    }
    let lowest = if predictions.score_kind == ScoreKind::Probability { 0.0 } else { f64::MIN };
    let rows = predictions.scores.chunks_exact(known);
    let scores = rows
        .flat_map(|row| row.iter().copied().chain(std::iter::repeat_n(lowest, classes - known)))
        .collect();
    Predictions { scores, ..predictions }
}
