//! `compare`: every model under every scheme on the same splits, then the audit and the verdict.

mod leaks;
mod lineup;
mod options;
mod probes;

pub use options::{Candidate, CompareOptions};

use foldwise_core::audit::{self, Suspect};
use foldwise_core::runner::{self, Job, Outcome};
use foldwise_core::scoring::{self, Assembly, Assessment, Rules, Trial};
use foldwise_core::{Evaluation, Metric, Result, Task, Watch, data_error, usage_error, verdict};
use foldwise_learn::Impute;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::lineup::Lineup;
use crate::data::{load_modelled, load_test};
use crate::{Data, Loaded, schemes};

/// Evaluates models on `data` under resampling schemes, and says what the scores allow one to claim.
///
/// A model that fails keeps its results, with the reason. When [`CompareOptions::watch`] is stopped,
/// the evaluation holds what had finished.
///
/// ```
/// use foldwise::{CompareOptions, Data, compare};
///
/// let options = CompareOptions {
///     models: vec!["knn".into(), "tree:max_depth=1".into()],
///     cv: vec!["kfold:k=10".into()],
///     ..CompareOptions::default()
/// };
/// let document = compare(&Data::new("sample:wine"), &options)?.document;
/// let claim = document.verdict.claim.unwrap();
/// assert_eq!((claim.best.as_str(), claim.beats_baseline), ("knn", Some(true)));
/// # Ok::<(), foldwise::Error>(())
/// ```
pub fn compare(data: &Data, options: &CompareOptions) -> Result<Evaluation> {
    let (pool, mut data) = (Pool::new(options.threads)?, schemes::settle_roles(data, &options.cv)?);
    data.roles.drop_incomplete |= options.settings.impute == Impute::Drop;
    let data = &data;
    let session = pool.run(|| Session::new(data, options, &pool))?;
    let mut suspects = pool.run(|| audit::suspects(session.loaded.subject(data)));
    let test = options
        .test
        .as_ref()
        .map(|test| pool.run(|| load_test(data, &session.loaded, &suspects, test)))
        .transpose()?;
    test.iter().try_for_each(|test| probes::check_classes(&session.loaded.task, &test.task))?;

    let Lineup { trials, .. } = &session.lineup;
    suspects.retain(|suspect| trials.iter().any(|trial| suspect.leaks_under(&trial.plan)));
    let mut assessments =
        session.evaluate(&session.loaded.task, trials, &session.share_of_main_run(&suspects))?;
    let lead = scoring::lead(trials, &assessments);
    let inquiries = session.inquire(suspects, &trials[lead], &assessments[lead])?;
    let models = pool.run(|| session.probe_models(lead, &mut assessments))?;
    let tested = test
        .as_ref()
        .map(|test| pool.run(|| session.score_on(&test.task, &assessments[lead])))
        .transpose()?;

    let Session { loaded: Loaded { table, task, data, mut findings }, lineup, rules, .. } = session;
    findings.extend(test.into_iter().flat_map(|test| test.findings));
    let mut evaluation =
        Assembly { table, task, data, findings, rules, models, trials: lineup.trials, assessments }
            .evaluation();
    let document = &mut evaluation.document;
    (document.skipped, document.test) = (lineup.skipped, tested.flatten());
    (document.run.refit, document.run.audit) = (options.refit, options.audit);
    document.run.interrupted = options.watch.check().is_err();
    verdict::conclude(document, rules.metric, inquiries);
    Ok(evaluation)
}

/// The run's own threads, or none when the caller already runs in a pool. Python forks, and a forked
/// child could never use rayon's global one.
struct Pool(Option<ThreadPool>);

impl Pool {
    fn new(threads: Option<usize>) -> Result<Self> {
        match threads {
            Some(0) => Err(usage_error!("threads must be at least 1", "线程数至少为 1")),
            None if rayon::current_thread_index().is_some() => Ok(Self(None)),
            _ => match ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build() {
                Ok(pool) => Ok(Self(Some(pool))),
                Err(cause) => {
                    Err(data_error!("threads could not be started: {cause}", "无法启动线程：{cause}"))
                }
            },
        }
    }

    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// A run whose data, models and schemes are settled.
struct Session<'a> {
    options: &'a CompareOptions,
    pool: &'a Pool,
    loaded: Loaded,
    lineup: Lineup,
    rules: Rules,
}

impl<'a> Session<'a> {
    fn new(data: &Data, options: &'a CompareOptions, pool: &'a Pool) -> Result<Self> {
        let loaded = load_modelled(data)?;
        let metric = Metric::choose(options.settings.metric.as_deref(), &loaded.task)?;
        let rules = Rules { metric, test: options.paired_test, seed: options.settings.seed };
        let session = Self { lineup: Lineup::new(&loaded, options, rules)?, options, pool, loaded, rules };
        session.check_probes().map(|()| session)
    }

    /// The part of the progress bar that is left once each later pass has had one scheme's worth.
    fn share_of_main_run(&self, suspects: &[Suspect]) -> Watch {
        let priced = suspects.iter().filter(|suspect| self.options.audit && suspect.is_large()).count();
        let passes = (priced + usize::from(self.options.importance)) as f64;
        self.options.watch.part(1.0 / (1.0 + passes / self.lineup.trials.len() as f64))
    }

    /// One later pass's part of what remains of the progress bar, when `passes` are still to come.
    fn share_of_rest(&self, passes: usize) -> Watch {
        self.options.watch.part((1.0 - self.options.watch.progress()) / passes as f64)
    }

    /// Runs every model under each of `trials`.
    fn evaluate(&self, task: &Task, trials: &[Trial], watch: &Watch) -> Result<Vec<Assessment>> {
        let (models, refit) = (&self.lineup.models, self.options.refit);
        let total: f64 = trials.iter().map(|trial| self.lineup.cost(task, &trial.plan)).sum();
        let mut jobs = Vec::new();
        for Trial { cv, plan, .. } in trials {
            jobs.extend(models.iter().map(|model| {
                let watch = watch.part(model.learner.cost(task, plan) / total.max(f64::MIN_POSITIVE));
                Job { model: &model.name, learner: &*model.learner, cv, plan, refit, watch }
            }));
        }
        let outcomes = match &self.options.executor {
            Some(executor) => executor.run(task, &jobs)?,
            None => self.pool.run(|| runner::run_here(task, &jobs)),
        };
        if outcomes.len() != jobs.len() {
            let (given, due) = (outcomes.len(), jobs.len());
            return Err(data_error!(
                "the executor gave {given} outcomes for {due} jobs",
                "执行器为 {due} 个任务返回了 {given} 个结果"
            ));
        }
        let names: Vec<&str> = models.iter().map(|model| model.name.as_str()).collect();
        let mut outcomes = outcomes.into_iter();
        let assess = |trial: &Trial| {
            let rows = trial.test_rows().len();
            let check = |Outcome { predictions, seconds }| Outcome {
                predictions: predictions.and_then(|predictions| runner::checked(predictions, task, rows)),
                seconds,
            };
            trial.assess(task, &names, outcomes.by_ref().take(names.len()).map(check).collect())
        };
        Ok(self.pool.run(|| trials.iter().map(assess).collect()))
    }
}
