//! `score`: the metrics, intervals and verdict of `compare`, for predictions that were made elsewhere.

mod answers;
mod lines;
mod matching;

use std::path::PathBuf;

use foldwise_core::document::{BASELINE, ModelSummary};
use foldwise_core::runner::Outcome;
use foldwise_core::scoring::{Assembly, Assessment, PairedTest, Rules, Trial};
use foldwise_core::verdict::{self, Inquiry};
use foldwise_core::{Evaluation, Learner, Metric, Plan, Predictions, Result, Task, Text, Watch};
use foldwise_core::{audit, data_error, probe, scheme, text};
use foldwise_learn::Settings;

use self::answers::Answers;
use self::lines::Lines;
use crate::data::load_modelled;
use crate::{Data, Loaded, schemes};

/// The options of [`score`].
#[derive(Clone, Debug)]
pub struct ScoreOptions {
    /// A table with the column `prediction`, and as needed `row`, `split`, `model`, `cv` and one
    /// `score:CLASS` per class. Its roles are not used.
    pub predictions: Data,
    /// The fold file that the predictions were made with.
    pub folds: Option<PathBuf>,
    /// The metric that ranks the models.
    pub metric: Option<String>,
    /// How two models are compared.
    pub paired_test: PairedTest,
    /// The seed of the schemes that the `cv` column names, when there is no fold file.
    pub seed: u64,
}

impl ScoreOptions {
    /// The defaults, for `predictions`.
    pub fn new(predictions: Data) -> Self {
        let seed = Settings::default().seed;
        Self { predictions, folds: None, metric: None, paired_test: PairedTest::default(), seed }
    }
}

/// Scores predictions of the target of `data`. A row that is missing or given twice is an error.
pub fn score(data: &Data, options: &ScoreOptions) -> Result<Evaluation> {
    let data = &schemes::inherit_roles(data, options.folds.as_slice())?;
    let with_folds = |data: &Data| -> Result<_> {
        let loaded = load_modelled(data)?;
        let read = |path: &PathBuf| schemes::read_fold_file(path, &loaded.table, &loaded.task);
        let folds = options.folds.as_ref().map(read).transpose();
        Ok((loaded, folds))
    };
    let (mut loaded, mut folds) = with_folds(data)?;
    if folds.is_err() && loaded.data.missing_cells > 0 {
        // A run with `--impute drop` gives no fold to the rows with gaps.
        let mut complete = data.clone();
        complete.roles.drop_incomplete = true;
        if let Ok(fitting @ (_, Ok(_))) = with_folds(&complete)
            && options.folds.as_deref().and_then(schemes::rows_with_folds) == Some(fitting.0.task.rows())
        {
            (loaded, folds) = fitting;
        }
    }
    let folds = folds?;
    let metric = Metric::choose(options.metric.as_deref(), &loaded.task)?;
    let rules = Rules { metric, test: options.paired_test, seed: options.seed };
    let file = options.predictions.table()?;
    let baseline = foldwise_learn::build(BASELINE, &loaded.task, &Settings::default())?;
    let read = || {
        let (lines, answers) = (Lines::read(&file, &loaded)?, Answers::read(&file, &loaded)?);
        let scorer = Scorer { loaded: &loaded, lines, answers, folds, rules, baseline: &*baseline };
        let schemes = (0..scorer.lines.schemes.len()).map(|scheme| scorer.assess(scheme));
        Ok((schemes.collect::<Result<(Vec<_>, Vec<_>)>>()?, scorer.summaries()))
    };
    let ((trials, assessments), models) = read().map_err(|error| file.origin.blame(error))?;

    let mut suspects = audit::suspects(loaded.subject(data));
    suspects.retain(|suspect| trials.iter().any(|trial| suspect.leaks_under(&trial.plan)));
    let Loaded { table, task, data, findings } = loaded;
    let mut evaluation =
        Assembly { table, task, data, findings, rules, models, trials, assessments }.evaluation();
    let unpriced = suspects.into_iter().map(|suspect| Inquiry { suspect, leak: None }).collect();
    verdict::conclude(&mut evaluation.document, metric, unpriced);
    Ok(evaluation)
}

struct Scorer<'a> {
    loaded: &'a Loaded,
    lines: Lines,
    answers: Answers<'a>,
    folds: Option<Vec<(String, Plan)>>,
    rules: Rules,
    baseline: &'a dyn Learner,
}

impl Scorer<'_> {
    /// The file's models, and then the baseline, which the file may hold too.
    fn models(&self) -> Vec<&str> {
        self.lines
            .models
            .iter()
            .map(String::as_str)
            .filter(|model| *model != BASELINE)
            .chain([BASELINE])
            .collect()
    }

    fn summaries(&self) -> Vec<ModelSummary> {
        let summary = |model: &str| {
            let description = match model {
                BASELINE => self.baseline.describe(),
                _ => text!("{model}, which was fitted elsewhere", "在外部训练的模型 {model}"),
            };
            ModelSummary {
                model: model.into(),
                title: foldwise_learn::title(model),
                description,
                ..ModelSummary::default()
            }
        };
        self.models().into_iter().map(summary).collect()
    }

    fn assess(&self, scheme: usize) -> Result<(Trial, Assessment)> {
        let (task, trial, models) = (&self.loaded.task, self.trial(scheme)?, self.models());
        let outcome = |model: &&str| {
            let predictions = match self.lines.of(scheme, model) {
                [] if *model == BASELINE => self.predict_baseline(task, &trial.plan),
                [] => Err(data_error!("the file has none of its predictions", "文件中没有该模型的预测")),
                lines => {
                    let in_order = matching::arrange(&self.lines, lines, &trial.plan, task);
                    let predictions =
                        in_order.and_then(|lines| self.answers.predictions(&lines, trial.test_rows()));
                    Ok(predictions.map_err(|error| self.lines.blame(error, model, &trial.cv))?)
                }
            };
            Ok(Outcome { predictions, seconds: 0.0 })
        };
        let outcomes = models.iter().map(outcome).collect::<Result<_>>()?;
        let assessment = trial.assess(task, &models, outcomes);
        Ok((trial, assessment))
    }

    /// With one test set and no training rows, the baseline can only learn from the test rows.
    fn predict_baseline(&self, task: &Task, plan: &Plan) -> Result<Predictions> {
        match plan.sizes(0).train {
            0 => probe::fit_all(self.baseline, task, &Watch::default())?
                .predict(&task.features, &plan.test_rows(0)),
            _ => self.baseline.resample(task, plan, 0..plan.len(), &Watch::default()),
        }
    }

    /// The splits from the fold file; else those of the named scheme if they fit; else those that the lines show.
    fn trial(&self, scheme: usize) -> Result<Trial> {
        let (task, named) = (&self.loaded.task, self.lines.schemes[scheme].as_deref());
        let trial = |cv: &str, description, plan| Trial::new(task, cv, description, plan, self.rules);
        if let Some(folds) = &self.folds {
            let (cv, plan) = choose(folds, named, self.lines.schemes.len())?;
            return trial(
                cv,
                text!("the splits \"{cv}\" of a fold file", "划分文件中的“{cv}”划分"),
                plan.clone(),
            );
        }
        let lines = self
            .lines
            .models
            .iter()
            .map(|model| self.lines.of(scheme, model))
            .find(|lines| !lines.is_empty());
        let lines = lines.unwrap_or_default();
        let replanned = named.and_then(|cv| self.replan(cv));
        let mismatch = match replanned
            .map(|(how, plan)| (matching::arrange(&self.lines, lines, &plan, task), how, plan))
        {
            Some((Ok(_), description, plan)) => return trial(named.unwrap_or_default(), description, plan),
            Some((Err(error), ..)) => Some(error.within(named.unwrap_or_default())),
            None => None,
        };
        let (cv, description, plan) =
            matching::infer(&self.lines, lines, task).map_err(|error| mismatch.unwrap_or(error))?;
        trial(named.unwrap_or(cv), description, plan)
    }

    /// The plan of `cv`, unless it names a file or a column: a file's content must not open other files.
    fn replan(&self, cv: &str) -> Option<(Text, Plan)> {
        let (task, scheme) = (&self.loaded.task, scheme::parse(cv).ok()?);
        Some((scheme.describe(task), scheme.plan(task, self.rules.seed).ok()?))
    }
}

/// The plan that is `named`, or the only one when the predictions too have only one scheme.
fn choose<'a>(
    folds: &'a [(String, Plan)],
    named: Option<&str>,
    schemes: usize,
) -> Result<&'a (String, Plan)> {
    let only = folds.first().filter(|_| folds.len() == 1 && schemes == 1);
    folds.iter().find(|(cv, _)| Some(cv.as_str()) == named).or(only).ok_or_else(|| {
        let known = folds.iter().map(|(cv, _)| cv.as_str()).collect::<Vec<_>>().join("; ");
        data_error!(
            "a column \"cv\" must say which of the fold file's schemes each prediction belongs to: {known}",
            "需要用“cv”列指明每个预测属于划分文件中的哪一种划分：{known}"
        )
    })
}
