//! Fits one model on every row of a table.

use std::collections::HashMap;

use foldwise_core::audit::{self, Suspect};
use foldwise_core::predictions::Choice;
use foldwise_core::task::{DataSummary, Role};
use foldwise_core::{Finding, Result, Text, Watch, probe, usage_error};
use foldwise_learn::{Impute, Settings};
use serde::Serialize;

use super::{FeatureSchema, FittedModel, Schema};
use crate::data::load_modelled;
use crate::{Data, Loaded};

/// What to fit, and how.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// The model's spec. One with a grid is tuned on inner folds, then fitted on every row.
    pub model: String,
    /// Preprocessing, tuning and the seed.
    pub settings: Settings,
    /// Whether to give the model as rules. A model that has no such form is then refused.
    pub rules: bool,
    /// Reports progress, and can stop the fit.
    pub watch: Watch,
}

/// A fitted model, and the account of how it was made.
#[derive(Serialize)]
pub struct Fit {
    /// The model, ready to save or to predict.
    #[serde(skip)]
    pub model: FittedModel,
    /// What was read, and the role of each column.
    pub data: DataSummary,
    /// What tuning chose, for a model with a grid.
    pub choice: Option<Choice>,
    /// The model as rules in the data's own units, when they were asked for.
    pub rules: Option<Text>,
    /// What the user should know about the data.
    pub findings: Vec<Finding>,
}

impl FitOptions {
    /// The model that `spec` names, with default settings.
    pub fn new(spec: impl Into<String>) -> Self {
        Self { model: spec.into(), settings: Settings::default(), rules: false, watch: Watch::default() }
    }
}

/// Fits a model on every row of `data`, on the current rayon pool.
pub fn fit(data: &Data, options: &FitOptions) -> Result<Fit> {
    let mut data = data.clone();
    data.roles.drop_incomplete |= options.settings.impute == Impute::Drop;
    let loaded = load_modelled(&data)?;
    let suspects = audit::suspects(loaded.subject(&data));
    let mut notations: HashMap<_, _> =
        loaded.notations(&data).map(|(name, own)| (name.to_owned(), own)).collect();
    let Loaded { table, task, data: summary, findings } = loaded;
    let findings = suspects.iter().map(Suspect::finding).chain(findings).collect();
    let spec = &options.model;
    let learner = foldwise_learn::build(spec, &task, &options.settings)?;
    refuse_idle_tuning(options, learner.tunes())?;
    let model = probe::fit_all(&*learner, &task, &options.watch).map_err(|error| error.within(spec))?;
    options.watch.advance(1.0)?;
    let no_rules = || {
        usage_error!(
            "{spec} has no rules to show; --rules is for trees",
            "{spec} 没有可显示的规则；--rules 适用于决策树"
        )
    };
    let rules = options.rules.then(|| model.rules(&task).ok_or_else(no_rules)).transpose()?;
    let unused = summary.columns.iter().filter(|column| matches!(column.role, Role::Unused | Role::Leak));
    let features = task.features.iter().map(|feature| FeatureSchema {
        name: feature.name.clone(),
        levels: feature.levels.as_deref().cloned(),
        notation: notations.remove(&feature.name),
    });
    let schema = Schema {
        version: env!("CARGO_PKG_VERSION").into(),
        model: spec.clone(),
        description: learner.describe(),
        data_hash: summary.hash.clone(),
        target: task.target_name.clone(),
        classes: task.classes().map(|classes| classes.names.clone()).unwrap_or_default(),
        features: features.collect(),
        unused: unused.map(|column| column.name.clone()).collect(),
        date_order: data.roles.date_order,
        decimal_comma: table.origin.has_decimal_comma,
    };
    Ok(Fit { choice: model.choice(), model: FittedModel { schema, model }, data: summary, rules, findings })
}

/// With no scores to rank, a metric could only steer tuning.
fn refuse_idle_tuning(options: &FitOptions, tunes: bool) -> Result<()> {
    let spec = &options.model;
    if !tunes && options.settings.metric.is_some() {
        return Err(usage_error!(
            "--metric steers tuning, but {spec} has no grid; give it one, or add --tune",
            "--metric 只用于调参，但 {spec} 没有参数网格；请给出网格，或加 --tune"
        ));
    }
    options.settings.refuse_idle_tuning(tunes)
}
