//! The extra fits of a comparison: training scores, .632+, importance, rules and the test file.

use std::collections::HashSet;

use foldwise_core::document::{BASELINE, Importance, ModelSummary, TestScores};
use foldwise_core::plan::Design;
use foldwise_core::scoring::Assessment;
use foldwise_core::table::listing;
use foldwise_core::task::{Groups, pick};
use foldwise_core::{Error, ErrorKind, Plan, Result, Task, Watch, data_error, probe, text, usage_error};
use rayon::prelude::*;

use super::Session;
use super::lineup::Entrant;
use crate::schemes::{self, usual_scheme};

/// A stopped run leaves an extra out, and any other failure of one that was asked for is an error.
fn unless_stopped<T>(outcome: Result<T>, model: &Entrant) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Interrupted => Ok(None),
        outcome => outcome.map(Some).map_err(|error| error.within(&model.name)),
    }
}

/// Refuses a test table that has none of the classes of `train`.
pub(super) fn check_classes(train: &Task, test: &Task) -> Result<()> {
    let Some((known, own)) = train.classes().zip(test.classes()) else { return Ok(()) };
    if own.labels.iter().any(|&label| (label as usize) < known.names.len()) {
        return Ok(());
    }
    Err(data_error!(
        "the test file's classes ({own}) are none of the training data's ({known}); write both the same way",
        "测试文件的类别（{own}）与训练数据的类别（{known}）完全不同；请统一写法",
        own = listing(&own.names[known.names.len()..]),
        known = listing(&known.names)
    ))
}

/// The groups that a test set should hold for a feature of groups to show its importance.
const GROUPS_SHUFFLED: usize = 5;

impl Session<'_> {
    /// Refuses, before any work, an extra that no model can give.
    pub(super) fn check_probes(&self) -> Result<()> {
        let models = &self.lineup.models;
        if self.options.rules && !models.iter().any(|model| model.learner.has_rules()) {
            return Err(usage_error!(
                "only a tree has rules; add --model tree",
                "只有决策树能写成规则；请加上 --model tree"
            ));
        }
        if models.len() == 1 && (self.options.importance || self.options.test.is_some()) {
            return Err(usage_error!(
                "importance and a test file need a model other than the baseline",
                "特征重要性和测试文件都需要基线以外的模型"
            ));
        }
        Ok(())
    }

    /// Describes each model, and adds the .632+ estimates to any bootstrap among `assessments`.
    pub(super) fn probe_models(
        &self,
        lead: usize,
        assessments: &mut [Assessment],
    ) -> Result<Vec<ModelSummary>> {
        for (trial, assessment) in self.lineup.trials.iter().zip(&mut *assessments) {
            if trial.plan.design() == Design::Bootstrap {
                self.add_632_plus(assessment);
            }
        }
        let (task, plan, quiet) =
            (&self.loaded.task, &self.lineup.trials[lead].plan, self.options.watch.part(0.0));
        let watch = self.share_of_rest(self.lineup.models.len().max(2) - 1);
        let summarise = |(model, predictions): (&Entrant, &Option<_>)| {
            let (learner, is_live) =
                (&*model.learner, predictions.is_some() && model.name != BASELINE && quiet.check().is_ok());
            // The cost of an outside model is unknown, and its owner may be counting fits.
            let is_audited = is_live && self.options.audit && model.family.is_some();
            let fitted = (is_live && self.options.rules && learner.has_rules())
                .then(|| probe::fit_all(learner, task, &quiet));
            let importance =
                (is_live && self.options.importance).then(|| self.importance(model, lead, &watch));
            Ok(ModelSummary {
                model: model.name.clone(),
                family: model.family.clone(),
                title: model.family.as_deref().and_then(foldwise_learn::title),
                description: learner.describe(),
                training: is_audited.then(|| probe::training_score(learner, task, plan, &quiet)).flatten(),
                importance: unless_stopped(importance.transpose(), model)?.flatten().unwrap_or_default(),
                rules: unless_stopped(fitted.transpose(), model)?
                    .flatten()
                    .and_then(|fitted| fitted.rules(task)),
            })
        };
        let summaries: Vec<Result<_>> =
            self.lineup.models.par_iter().zip(&assessments[lead].predictions).map(summarise).collect();
        summaries.into_iter().collect()
    }

    fn add_632_plus(&self, assessment: &mut Assessment) {
        let (task, quiet) = (&self.loaded.task, self.options.watch.part(0.0));
        let cells = assessment.cells.par_iter_mut().zip(&self.lineup.models);
        cells.filter(|(cell, _)| cell.error.is_none() && quiet.check().is_ok()).for_each(|(cell, model)| {
            let fitted = probe::fit_all(&*model.learner, task, &quiet).ok();
            cell.bootstrap_632_plus =
                fitted.and_then(|fitted| probe::bootstrap_632_plus(task, cell, &*fitted)).unwrap_or_default();
        });
    }

    fn importance(&self, model: &Entrant, lead: usize, watch: &Watch) -> Result<Vec<Importance>> {
        let (task, plan) = (&self.loaded.task, &self.lineup.trials[lead].plan);
        // Shuffling a feature within one row, or among the rows of a few groups, would show little.
        let has_few = |groups: &&Groups| {
            task.times.is_none()
                && HashSet::<u32>::from_iter(pick(&groups.codes, &plan.test_rows(0))).len() < GROUPS_SHUFFLED
        };
        let wider = match task.groups.as_ref().filter(has_few) {
            Some(groups) => Some(format!("kfold:k={}", (groups.names.len() / GROUPS_SHUFFLED).clamp(2, 10))),
            None => matches!(plan.design(), Design::LeaveOneOut | Design::LeavePOut { .. })
                .then(|| usual_scheme(task)),
        };
        let on = |plan: &Plan| {
            probe::importance(&*model.learner, task, plan, (self.rules.metric, self.rules.seed), watch)
        };
        let Some(cv) = wider else { return on(plan) };
        let folds = schemes::plan(&cv, &self.loaded.table, task, self.rules.seed)?;
        // Half of a few groups may be too few to fit or tune on.
        on(&folds).or_else(|error| if task.groups.is_some() { on(plan) } else { Err(error) })
    }

    /// Scores the model that `lead` chose on `test`, unless none was chosen or the run was stopped.
    pub(super) fn score_on(&self, test: &Task, lead: &Assessment) -> Result<Option<TestScores>> {
        let watch = self.options.watch.part(0.0);
        let best = lead.cells.iter().position(|cell| cell.best).filter(|_| watch.check().is_ok());
        let Some(model) = best.map(|best| &self.lineup.models[best]) else { return Ok(None) };
        let scores = probe::test_scores(
            (&model.name, &*model.learner),
            &self.loaded.task,
            test,
            self.rules.metric,
            &watch,
        );
        unless_stopped(scores, model).map_err(|error| {
            let message = text!("on the test data, {cause}", "在测试数据上，{cause}", cause = error.message);
            Error { message, ..error }
        })
    }
}
