//! A fitted pipeline, and its bytes in a model file.

use std::borrow::Cow;

use foldwise_core::predictions::Choice;
use foldwise_core::table::number::any_of;
use foldwise_core::{
    Error, Feature, Model, Predictions, Result, Row, ScoreKind, Task, Text, data_error, usage_error,
};
use serde::{Deserialize, Serialize};

use super::select;
use crate::method::{Fitted, Method};

/// The positive class is predicted where its score is at least `least`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Threshold {
    pub positive: u32,
    pub least: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Finished<F> {
    /// Comes first, so that it can be read before the model's type is known.
    pub name: String,
    pub selected: Option<Vec<usize>>,
    pub threshold: Option<Threshold>,
    pub choice: Option<Choice>,
    pub fitted: F,
}

impl<F> Finished<F> {
    fn inputs<'a>(&self, features: &'a [Feature]) -> Cow<'a, [Feature]> {
        self.selected.as_ref().map_or(features.into(), |kept| select::keep(features, kept).into())
    }
}

impl<F: Fitted> Model for Finished<F> {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        finish(self.fitted.predict(&self.inputs(features), rows)?, self.threshold)
    }

    fn choice(&self) -> Option<Choice> {
        self.choice.clone()
    }

    fn rules(&self, task: &Task) -> Option<Text> {
        self.fitted.rules(&self.inputs(&task.features), &task.target).filter(|_| self.threshold.is_none())
    }

    fn save(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(self)
            .map_err(|cause| data_error!("the model cannot be saved: {cause}", "模型无法保存：{cause}"))
    }
}

/// Applies the threshold, and refuses predictions that are not numbers.
pub fn finish(mut predictions: Predictions, threshold: Option<Threshold>) -> Result<Predictions> {
    let overflows = |numbers: &[f64]| any_of(numbers, |number| !number.is_finite());
    if overflows(&predictions.values) || overflows(&predictions.scores) {
        return Err(data_error!(
            "the model's arithmetic overflowed; look for extreme values in the features, or scale them",
            "模型计算溢出；请检查特征中的极端值，或对特征进行缩放"
        ));
    }
    if let Some(Threshold { positive, least }) = threshold {
        if predictions.score_kind == ScoreKind::Probability && !(0.0..=1.0).contains(&least) {
            return Err(usage_error!(
                "this model gives probabilities, so its threshold must be between 0 and 1, not {least}",
                "该模型输出概率，阈值应在 0 与 1 之间，而不是 {least}"
            ));
        }
        for (value, scores) in predictions.values.iter_mut().zip(predictions.scores.chunks_exact(2)) {
            *value = f64::from(if scores[positive as usize] >= least { positive } else { 1 - positive });
        }
    }
    Ok(predictions)
}

pub fn saved_name(bytes: &[u8]) -> Result<&str> {
    postcard::take_from_bytes(bytes).map(|(name, _)| name).map_err(damaged)
}

pub fn load<M: Method>(bytes: &[u8]) -> Result<Box<dyn Model>> {
    Ok(Box::new(postcard::from_bytes::<Finished<M::Fitted>>(bytes).map_err(damaged)?))
}

fn damaged(cause: postcard::Error) -> Error {
    data_error!(
        "the saved model is damaged ({cause}); fit it again",
        "保存的模型已损坏（{cause}）；请重新训练"
    )
}
