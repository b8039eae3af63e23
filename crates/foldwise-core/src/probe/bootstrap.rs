//! The .632+ estimates that stand beside a bootstrap's out-of-bag scores.

use super::predict;
use crate::document::{ByMetric, Cell};
use crate::metric::Sample;
use crate::statistics::point632::point632_plus;
use crate::{Metric, Model, Task};

/// The estimates for `cell`, given the same `model` fitted on all rows.
pub fn bootstrap_632_plus(task: &Task, cell: &Cell, model: &dyn Model) -> Option<ByMetric<f64>> {
    let rows = task.every_row();
    let apparent = predict(model, task, task, &rows).ok()?;
    let sample = Sample::new(task, &rows, &apparent, 0);
    let blend = |loss: Metric, uninformed| {
        Some(point632_plus(loss.value(&sample).ok()?, cell.value(&loss.to_string())?, uninformed))
    };
    let estimates = if task.classes().is_some() {
        let error = blend(Metric::ERROR_RATE, 1.0 - sample.tally().chance_agreement())?;
        [(Metric::ACCURACY, 1.0 - error), (Metric::ERROR_RATE, error)]
    } else {
        let centre = sample.mean(|place| sample.values[place]);
        let spread = |numbers: &[f64]| sample.mean(|place| (numbers[place] - centre).powi(2));
        let squared = blend(Metric::MSE, spread(&sample.truth) + spread(sample.values))?;
        [(Metric::RMSE, squared.sqrt()), (Metric::MSE, squared)]
    };
    Some(estimates.into_iter().map(|(metric, value)| (metric.to_string(), value)).collect())
}
