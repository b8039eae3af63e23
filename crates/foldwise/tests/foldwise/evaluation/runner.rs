//! Defaults, outside learners, executors, threads and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldwise::{
    Candidate, Executor, Feature, Job, Learner, Model, Outcome, Predictions, Result, Row, Task, Text, Watch,
};

use super::*;

/// A learner whose every prediction is what its function returns when it is fitted.
struct Outside<F>(F);
struct Constant(f64);

impl<F: Fn(&Watch) -> Result<f64> + Send + Sync> Learner for Outside<F> {
    fn fit(&self, _: &Task, _: &[Row], watch: &Watch) -> Result<Box<dyn Model>> {
        Ok(Box::new(Constant(self.0(watch)?)))
    }

    fn cost(&self, _: &Task, _: &foldwise::Plan) -> f64 {
        10.0
    }

    fn describe(&self) -> Text {
        Text::verbatim("a constant")
    }
}

impl Model for Constant {
    fn predict(&self, _: &[Feature], rows: &[Row]) -> Result<Predictions> {
        Ok(Predictions::numbers(vec![self.0; rows.len()]))
    }
}

fn beside_knn(fit: impl Fn(&Watch) -> Result<f64> + Send + Sync + 'static) -> Document {
    let mut options = options(&["knn"], &[KFOLD]);
    options.models.insert(0, Candidate::Outside { name: "mine".into(), learner: Arc::new(Outside(fit)) });
    compare(&Data::new("sample:wine"), &options).unwrap().document
}

fn timeless(data: &Data, options: &CompareOptions) -> String {
    let mut document = compare(data, options).unwrap().document;
    document.results.iter_mut().for_each(|cell| cell.seconds = 0.0);
    format!("{document:?}")
}

fn schemes_of(document: &Document) -> Vec<&str> {
    document.schemes.iter().map(|scheme| scheme.cv.as_str()).collect()
}

#[test]
fn the_defaults_are_five_models_and_the_baseline_under_three_schemes() {
    let options = options(&[], &[]);
    let document = compare(&Data::new("sample:iris"), &options).unwrap().document;
    let models: Vec<&str> = document.models.iter().map(|summary| summary.model.as_str()).collect();
    assert_eq!(models, ["tree", "knn", "nb", "svm", "forest", "baseline"]);
    assert_eq!(schemes_of(&document), ["holdout:test=0.2,repeats=5", KFOLD, "loo"]);
    assert!(document.results.len() == 18 && document.results.iter().all(|cell| cell.error.is_none()));
    assert!(options.watch.progress() > 0.99);
}

#[test]
fn the_default_schemes_bend_to_the_data() {
    let rows = |count| table(noise_columns(2, count), [yes_or_no(count, |row| row % 2 == 0)]);
    let by_default = |data: Data| compare(&data, &options(&["nb"], &[])).unwrap().document;
    assert!(schemes_of(&by_default(rows(8))).ends_with(&["kfold:k=8"]));
    assert_eq!(schemes_of(&by_default(rows(100).time("x0"))), ["time:k=5"]);
    let large = by_default(rows(2_001));
    assert!(!schemes_of(&large).contains(&"loo") && large.skipped[0].message.en.contains("--cv loo"));
}

#[test]
fn a_default_run_on_many_rows_leaves_out_the_svm_and_says_how_to_ask_for_it() {
    let options = options(&[], &[KFOLD]);
    options.watch.stop();
    let data = table(noise_columns(4, 300_000), [yes_or_no(300_000, |row| row % 2 == 0)]);
    let document = compare(&data, &options).unwrap().document;
    let svm = document.skipped.iter().find(|skipped| skipped.model.as_deref() == Some("svm")).unwrap();
    assert!(svm.estimated_seconds > 60.0 && svm.message.en.contains("--model svm"));
    assert!(document.cell("nb", KFOLD).is_some() && document.cell("svm", KFOLD).is_none());
}

#[test]
fn an_outside_learner_is_fitted_once_per_split_and_joins_the_verdict() {
    let fits = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&fits);
    let document = beside_knn(move |_| {
        counter.fetch_add(1, Relaxed);
        Ok(0.0)
    });
    assert_eq!((fits.load(Relaxed), value(&document, "accuracy")), (10, 59.0 / 178.0));
    assert!(
        document.comparisons.iter().any(|pair| pair.a == "knn" && pair.b == "mine" && pair.p < Some(0.001))
    );
}

#[test]
fn a_model_that_fails_crashes_or_talks_nonsense_keeps_its_row() {
    for (document, cause) in [
        (beside_knn(|_| Err(foldwise_core::data_error!("no licence", "没有许可"))), "no licence"),
        (beside_knn(|_| panic!("out of range")), "out of range"),
        (beside_knn(|_| Ok(3.0)), "predicted 3"),
    ] {
        let cell = &document.results[0];
        assert!(cell.error.as_ref().unwrap().en.contains(cause) && cell.value("accuracy").is_none());
        assert_eq!(document.verdict.claim.unwrap().best, "knn");
    }
}

#[test]
fn a_stopped_run_returns_what_had_finished() {
    let document = beside_knn(|watch| {
        watch.stop();
        Ok(0.0)
    });
    assert!(document.run.interrupted && document.results[0].error.is_some());
    assert!(document.results[1].value("accuracy") > Some(0.9));
}

#[test]
fn threads_change_nothing_and_nor_does_cutting_jobs_into_ranges() {
    struct InThirds;
    impl Executor for InThirds {
        fn run(&self, task: &Task, jobs: &[Job]) -> Result<Vec<Outcome>> {
            let run = |job: &Job| {
                let cut = |third: usize| third * job.plan.len() / 3;
                let parts: Result<Vec<_>> =
                    (0..3).map(|third| job.predict(task, cut(third)..cut(third + 1)).predictions).collect();
                Outcome { predictions: parts.map(Predictions::join), seconds: 0.0 }
            };
            Ok(jobs.iter().map(run).collect())
        }
    }
    let (data, plain) =
        (Data::new("sample:wine"), CompareOptions { importance: true, ..options(&["tree", "knn"], &[]) });
    let expected = timeless(&data, &plain);
    assert!(expected == timeless(&data, &CompareOptions { threads: Some(3), ..plain.clone() }));
    assert!(expected == timeless(&data, &CompareOptions { executor: Some(Arc::new(InThirds)), ..plain }));
}

#[test]
fn refitting_gives_the_same_predictions() {
    let confusion = |refit| {
        let document =
            compare(&Data::new("sample:wine"), &CompareOptions { refit, ..options(&["tree"], &["loo"]) })
                .unwrap()
                .document;
        assert_eq!(document.run.refit, refit);
        document.results[0].confusion.clone()
    };
    assert_eq!(confusion(true), confusion(false));
}

#[test]
fn a_named_test_brings_its_own_scheme() {
    let options = CompareOptions { paired_test: "5x2cv".parse().unwrap(), ..options(&["knn", "nb"], &[]) };
    let document = compare(&Data::new("sample:iris"), &options).unwrap().document;
    assert_eq!(
        (schemes_of(&document), document.comparisons[0].test.as_str()),
        (vec!["kfold:k=2,repeats=5"], "5x2cv")
    );
}

#[test]
fn a_model_or_scheme_given_twice_is_refused() {
    for options in [options(&["knn", "knn"], &[KFOLD]), options(&["knn"], &[KFOLD, KFOLD])] {
        assert!(refusal(compare(&Data::new("sample:iris"), &options)).contains("twice"));
    }
}

#[test]
fn a_result_document_of_format_1_still_opens() {
    let stored: Document = serde_json::from_str(include_str!("results-format-1.json")).unwrap();
    let fresh = run(&Data::new("sample:iris"), &["knn"], "holdout");
    assert_eq!((stored.format, &stored.verdict.claim), (1, &fresh.verdict.claim));
    assert_eq!(stored.results[0].confusion, fresh.results[0].confusion);
}

#[test]
fn a_fold_file_fits_its_table_when_numbers_have_become_categories() {
    let with = |column: Column| table(noise_columns(1, 30), [column, yes_or_no(30, |row| row % 2 == 0)]);
    let (folder, numbered) =
        (tempfile::tempdir().unwrap(), with(numbers("site", 30, |row| (row % 3) as f64)));
    let first = compare(&numbered, &options(&["nb"], &["kfold:k=3"])).unwrap();
    foldwise::save(&first, folder.path(), &Default::default()).unwrap();
    let stored = options(&["nb"], &[&format!("file:path={}", folder.path().join("folds.csv").display())]);
    let sites = |count: usize| with(Column::categories("site", (0..30).map(|row| (row % count).to_string())));
    assert_eq!(compare(&sites(3), &stored).unwrap().document.results[0].splits.len(), 3);
    assert!(refusal(compare(&sites(4), &stored)).contains("different data"));
    let (folder, second) =
        (tempfile::tempdir().unwrap(), compare(&sites(3), &options(&["nb"], &["kfold:k=3"])));
    foldwise::save(&second.unwrap(), folder.path(), &Default::default()).unwrap();
    let stored = options(&["nb"], &[&format!("file:path={}", folder.path().join("folds.csv").display())]);
    assert_eq!(compare(&numbered, &stored).unwrap().document.results[0].splits.len(), 3);
}

#[test]
fn hundreds_of_classes_raise_the_estimates_of_the_forest_and_the_svm() {
    let cost = |model: &str, classes: usize| {
        let y = words("y", 4000, |row| format!("c{}", row % classes));
        let task = table(noise_columns(5, 4000), [y]).load().unwrap().task;
        let plan = foldwise_core::scheme::parse(KFOLD).unwrap().plan(&task, 0).unwrap();
        foldwise_learn::build(model, &task, &Default::default()).unwrap().cost(&task, &plan)
    };
    assert!(["forest", "svm"].iter().all(|model| cost(model, 400) > 5.0 * cost(model, 2)));
}
