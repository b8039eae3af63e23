//! Honest mistakes of a program that uses the library.

use std::sync::Arc;

use foldwise::table::Values;
use foldwise::{
    Candidate, Feature, FitOptions, Job, Learner, Model, Plan, Predictions, Result, Row, SaveOptions,
    ScoreKind, Task, Text, Watch, save,
};

use super::*;

#[derive(Clone, Copy)]
struct Says(fn(&[Row]) -> Predictions);

impl Learner for Says {
    fn fit(&self, _: &Task, _: &[Row], _: &Watch) -> Result<Box<dyn Model>> {
        Ok(Box::new(*self))
    }

    fn describe(&self) -> Text {
        Text::verbatim("a fixed answer")
    }
}

impl Model for Says {
    fn predict(&self, _: &[Feature], rows: &[Row]) -> Result<Predictions> {
        Ok(self.0(rows))
    }
}

fn small() -> Data {
    table(noise_columns(2, 30), [yes_or_no(30, |row| row % 2 == 0)])
}

fn left_out(learner: Says) -> Document {
    let models = vec![Candidate::Outside { name: "mine".into(), learner: Arc::new(learner) }];
    compare(&small(), &CompareOptions { models, ..options(&[], &["loo"]) }).unwrap().document
}

#[test]
fn scores_that_are_no_probabilities_get_no_log_loss() {
    let halves = |_: &[Row]| Predictions::from_scores(vec![0.5, 0.5], 2, ScoreKind::Probability);
    assert!((value(&left_out(Says(halves)), "log_loss") - 2.0_f64.ln()).abs() < 1e-12);
    let learners = [
        Says(|_| Predictions::from_scores(vec![1.0, 1.0], 2, ScoreKind::Probability)),
        Says(|_| Predictions::from_scores(vec![-1.0, 2.0], 2, ScoreKind::Probability)),
        Says(|rows| {
            let kind = if rows == [0] { ScoreKind::Probability } else { ScoreKind::Decision };
            Predictions::from_scores(vec![0.5, 0.5], 2, kind)
        }),
    ];
    for learner in learners {
        let cell = left_out(learner).results.remove(0);
        assert!(cell.value("log_loss").is_none() && cell.value("auc") == Some(0.5));
    }
}

#[test]
fn a_prediction_too_few_is_not_made_up_by_one_too_many_in_another_split() {
    let document = left_out(Says(|rows| Predictions::numbers(vec![0.0; rows[0] as usize % 3])));
    assert!(document.results[0].error.as_ref().unwrap().en.contains("gave 0 predictions"));
}

#[test]
fn a_job_takes_an_empty_range_and_refuses_a_plan_for_another_table() {
    let task = small().load().unwrap().task;
    let learner = foldwise_learn::build("knn", &task, &Default::default()).unwrap();
    let predict = |rows, splits| {
        let (plan, watch) = (&Plan::leave_one_out(rows), Watch::default());
        Job { model: "knn", learner: &*learner, cv: "loo", plan, refit: false, watch }
            .predict(&task, splits)
            .predictions
    };
    let whole = predict(30, 0..30).unwrap();
    assert_eq!(Predictions::join([0..0, 0..9, 9..30].map(|splits| predict(30, splits).unwrap())), whole);
    assert!(
        [predict(20, 0..20), predict(30, 0..31)].into_iter().all(|bad| refusal(bad).contains("the plan has"))
    );
}

#[test]
fn a_table_with_a_repeated_name_or_a_code_without_a_level_is_refused() {
    let with = |column: Column| {
        let mut table = (*small().load().unwrap().table).clone();
        table.columns.insert(0, column);
        refusal(foldwise::fit(&Data::from_table(table), &FitOptions::new("nb")))
    };
    assert!(with(numbers("x1", 30, |row| noise(7, row))).contains("two columns are called \"x1\""));
    let values = Values::Text { codes: [1, 2].repeat(15), levels: vec!["a".into(), "b".into()] };
    assert!(with(Column { values, ..numbers("kind", 30, |_| 0.0) }).contains("code 2"));
}

#[test]
fn earlier_results_outlast_a_stopped_run_and_sorted_results() {
    let (folder, options) = (tempfile::tempdir().unwrap(), options(&["knn", "nb"], &["kfold:k=3"]));
    let mut evaluation = compare(&small(), &options).unwrap();
    save(&evaluation, &folder, &SaveOptions::default()).unwrap();
    let saved = || std::fs::read(folder.path().join("predictions.csv")).unwrap();
    let before = saved();
    evaluation.document.results.reverse();
    assert!(refusal(save(&evaluation, &folder, &SaveOptions::default())).contains("no longer match"));
    options.watch.stop();
    let stopped = compare(&small(), &options).unwrap();
    assert!(refusal(save(&stopped, &folder, &SaveOptions::default())).contains("was stopped"));
    assert_eq!(saved(), before);
}

#[test]
fn a_quick_fit_heeds_its_watch() {
    let options = FitOptions::new("knn");
    assert!(foldwise::fit(&small(), &options).is_ok() && options.watch.progress() == 1.0);
    options.watch.stop();
    assert_eq!(foldwise::fit(&small(), &options).err().unwrap().kind, foldwise::ErrorKind::Interrupted);
}
