//! Settles which models and schemes run: those asked for, or the defaults that the data's size allows.

use std::sync::Arc;

use foldwise_core::audit::folds_for;
use foldwise_core::document::{BASELINE, Skipped};
use foldwise_core::scoring::{Rules, Trial};
use foldwise_core::{Learner, Plan, Result, Spec, Table, Task, Text, scheme, text, usage_error};
use foldwise_learn::{Impute, Settings};

use super::{Candidate, CompareOptions};
use crate::Loaded;
use crate::schemes::{self, usual_scheme};

const HOLDOUTS: &str = "holdout:test=0.2,repeats=5";
const LEAVE_ONE_OUT: &str = "loo";

/// The most rows, and the most cells of features, for which leave-one-out is a default.
const LEAVE_ONE_OUT_ROWS: usize = 2_000;
const LEAVE_ONE_OUT_CELLS: usize = 200_000;

/// The most seconds of one core, judged from sizes, that one default model or scheme may take.
const PATIENCE: f64 = 60.0;

/// One model of a run.
pub(super) struct Entrant {
    pub name: String,
    pub learner: Arc<dyn Learner>,
    /// The spec without its keys; `None` for an outside model.
    pub family: Option<String>,
}

pub(super) struct Lineup {
    /// The baseline is last.
    pub models: Vec<Entrant>,
    pub trials: Vec<Trial>,
    pub skipped: Vec<Skipped>,
}

/// The scheme `cv` on `task`, which was made from `table`.
pub(super) fn trial(cv: &str, table: &Arc<Table>, task: &Task, rules: Rules) -> Result<Trial> {
    let plan = schemes::plan(cv, table, task, rules.seed)?;
    Trial::new(task, cv, scheme::parse(cv)?.describe(task), plan, rules)
}

impl Lineup {
    pub fn new(loaded: &Loaded, options: &CompareOptions, rules: Rules) -> Result<Self> {
        let task = &loaded.task;
        let mut lineup = Self { models: entrants(task, options)?, trials: Vec::new(), skipped: Vec::new() };
        let trial = |cv: &str| trial(cv, &loaded.table, task, rules);
        let asked: Vec<&str> = match options.paired_test.scheme() {
            Some(cv) if options.cv.is_empty() => vec![cv],
            _ => options.cv.iter().map(String::as_str).collect(),
        };
        refuse_repeats(&asked)?;
        lineup.trials = asked.iter().map(|cv| trial(cv)).collect::<Result<_>>()?;
        if asked.is_empty() {
            // A table too small for a hold-out of a fifth can still be cut into folds.
            lineup.trials.extend(trial(HOLDOUTS).ok().filter(|_| task.times.is_none()));
            lineup.trials.push(trial(&usual_scheme(task))?);
        }
        let validates = |trial: &Trial| trial.plan.sizes(0).validation > 0;
        if options.settings.inner.is_some() && lineup.trials.iter().all(validates) {
            return Err(usage_error!(
                "--inner has no effect, because a three-way hold-out tunes on its validation rows; leave out one of the two",
                "--inner 不起作用，因为三分留出法用验证集调参；请去掉其中之一"
            ));
        }
        if options.models.is_empty() {
            lineup.drop_slow_models(task);
        }
        let units = task.groups.as_ref().map_or(task.rows(), |groups| groups.names.len());
        if asked.is_empty() && task.times.is_none() && units > folds_for(task) {
            let plan = schemes::plan(LEAVE_ONE_OUT, &loaded.table, task, rules.seed)?;
            match lineup.too_large_to_leave_out(task, &plan) {
                Some(skipped) => lineup.skipped.push(skipped),
                None => lineup.trials.push(trial(LEAVE_ONE_OUT)?),
            }
        }
        Ok(lineup)
    }

    /// The seconds of one core that all models take on `plan`, judged from sizes.
    pub fn cost(&self, task: &Task, plan: &Plan) -> f64 {
        self.models.iter().map(|model| model.learner.cost(task, plan)).sum()
    }

    /// The cheapest model stays whatever it costs.
    fn drop_slow_models(&mut self, task: &Task) {
        let cost = |model: &Entrant| {
            self.trials.iter().map(|trial| model.learner.cost(task, &trial.plan)).sum::<f64>()
        };
        let rivals = self.models.iter().filter(|model| model.name != BASELINE);
        let most = rivals.map(cost).fold(f64::INFINITY, f64::min).max(PATIENCE);
        let (kept, slow): (Vec<_>, Vec<_>) = std::mem::take(&mut self.models)
            .into_iter()
            .partition(|model| model.name == BASELINE || cost(model) <= most);
        self.skipped.extend(slow.iter().map(|model| {
            let (name, estimated_seconds) = (&model.name, cost(model));
            let message = text!(
                "{name} was left out: on this much data it would take roughly {time} of one core. Ask for it with --model {name}.",
                "已略去 {name}：在这么大的数据上，单核大约需要 {time}。如需运行，请加上 --model {name}。",
                time = duration(estimated_seconds)
            );
            Skipped { model: Some(name.clone()), cv: None, estimated_seconds, message }
        }));
        self.models = kept;
    }

    fn too_large_to_leave_out(&self, task: &Task, plan: &Plan) -> Option<Skipped> {
        let estimated_seconds = self.cost(task, plan);
        let is_small =
            task.rows() <= LEAVE_ONE_OUT_ROWS && task.rows() * task.features.len() <= LEAVE_ONE_OUT_CELLS;
        let why = match is_small {
            true if estimated_seconds <= PATIENCE => return None,
            true => text!("with these models and groups it is slow", "对这些模型和分组而言太慢"),
            false => text!(
                "it is a default up to {LEAVE_ONE_OUT_ROWS} rows and {LEAVE_ONE_OUT_CELLS} cells",
                "它只在不超过 {LEAVE_ONE_OUT_ROWS} 行且不超过 {LEAVE_ONE_OUT_CELLS} 个单元格时默认运行"
            ),
        };
        let message = text!(
            "Leave-one-out was left out: {why}. It would take roughly {time} of one core; ask for it with --cv loo.",
            "已略去留一法：{why}。单核大约需要 {time}；如需运行，请加上 --cv loo。",
            why = why,
            time = duration(estimated_seconds)
        );
        Some(Skipped { model: None, cv: Some(LEAVE_ONE_OUT.into()), estimated_seconds, message })
    }
}

fn entrants(task: &Task, options: &CompareOptions) -> Result<Vec<Entrant>> {
    let built_in = |spec: &str| {
        let learner = foldwise_learn::build(spec, task, &options.settings)?.into();
        let family = spec.parse::<Spec>()?.name;
        Ok(Entrant {
            name: if family == BASELINE { BASELINE } else { spec }.into(),
            learner,
            family: Some(family),
        })
    };
    let entrant = |candidate: &Candidate| match candidate {
        Candidate::Spec(spec) => built_in(spec),
        Candidate::Outside { name, learner } => {
            Ok(Entrant { name: name.clone(), learner: Arc::clone(learner), family: None })
        }
    };
    let mut models: Vec<Entrant> = match &options.models[..] {
        [] => {
            foldwise_learn::default_models(task).iter().map(|spec| built_in(spec)).collect::<Result<_>>()?
        }
        asked => asked.iter().map(entrant).collect::<Result<_>>()?,
    };
    models.retain(|model| model.family.as_deref() != Some(BASELINE));
    let Settings { metric, seed, impute, .. } = options.settings.clone();
    let impute = if impute == Impute::Drop { impute } else { Impute::default() };
    let for_any_model = Settings { metric, seed, impute, ..Settings::default() };
    if options.settings != for_any_model && models.iter().all(|model| model.family.is_none()) {
        return Err(usage_error!(
            "scaling, filling, balancing, selection and tuning apply to built-in models only, and none was given",
            "缩放、填补、类别平衡、特征选择和调参只作用于内置模型，但未指定任何内置模型"
        ));
    }
    options.settings.refuse_idle_tuning(models.iter().any(|model| model.learner.tunes()))?;
    models.push(built_in(BASELINE)?);
    refuse_repeats(&models.iter().map(|model| model.name.as_str()).collect::<Vec<_>>())?;
    Ok(models)
}

fn refuse_repeats(names: &[&str]) -> Result<()> {
    match (0..names.len()).find(|&place| names[..place].contains(&names[place])).map(|place| names[place]) {
        Some(name) => {
            Err(usage_error!("\"{name}\" is given twice; give it once", "“{name}”出现了两次；请只保留一个"))
        }
        None => Ok(()),
    }
}

fn duration(seconds: f64) -> Text {
    let (minutes, hours, days) = (seconds / 60.0, seconds / 3_600.0, seconds / 86_400.0);
    match seconds.max(1.0) {
        seconds @ ..100.0 => text!("{seconds:.0} s", "{seconds:.0} 秒"),
        ..6_000.0 => text!("{minutes:.0} minutes", "{minutes:.0} 分钟"),
        ..200_000.0 => text!("{hours:.0} hours", "{hours:.0} 小时"),
        _ => text!("{days:.0} days", "{days:.0} 天"),
    }
}
