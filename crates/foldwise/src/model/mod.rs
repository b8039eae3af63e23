//! A finished model: fitted on every row, saved to a file, and used on rows that have no label.

mod file;
mod fit;
mod predict;

pub use fit::{Fit, FitOptions, fit};
use foldwise_core::task::{DateOrder, Notation};
use foldwise_core::{Model, Text};
pub use predict::Predicted;
use serde::{Deserialize, Serialize};

/// A fitted model with its preprocessing, and all that it needs to know about a new table.
///
/// ```
/// use foldwise::{Data, FitOptions, FittedModel, fit};
/// let iris = Data::new("sample:iris");
/// let bytes = fit(&iris, &FitOptions::new("knn:k=3"))?.model.to_bytes()?;
/// let predicted = FittedModel::from_bytes(&bytes)?.predict(&iris)?;
/// assert_eq!(predicted.table.column("prediction")?.cell(0), "setosa");
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub struct FittedModel {
    schema: Schema,
    model: Box<dyn Model>,
}

/// The part of a model file that is JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Schema {
    /// The version of foldwise that fitted the model.
    version: String,
    /// The spec as typed.
    model: String,
    description: Text,
    /// The hash of the training file.
    data_hash: Option<String>,
    target: String,
    /// Empty for a regression.
    classes: Vec<String>,
    features: Vec<FeatureSchema>,
    /// Training columns that were neither features nor fit to tell rows apart.
    unused: Vec<String>,
    date_order: Option<DateOrder>,
    #[serde(default)]
    decimal_comma: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FeatureSchema {
    name: String,
    /// The categories in the order of their codes, or `None` for numbers.
    levels: Option<Vec<String>>,
    /// How the numbers were written.
    #[serde(default)]
    notation: Option<Notation>,
}

impl FittedModel {
    /// The model's spec, as it was typed.
    pub fn spec(&self) -> &str {
        &self.schema.model
    }

    /// The model, its settings and its preprocessing in words.
    pub fn describe(&self) -> &Text {
        &self.schema.description
    }

    /// The name of the column that the model predicts.
    pub fn target(&self) -> &str {
        &self.schema.target
    }

    /// The classes in the order of their scores; none for a regression.
    pub fn classes(&self) -> &[String] {
        &self.schema.classes
    }

    /// The columns that a new table must have.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.schema.features.iter().map(|feature| feature.name.as_str())
    }
}
