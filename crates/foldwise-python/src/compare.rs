//! `compare`, and the evaluation that it returns.

use std::path::PathBuf;
use std::sync::Arc;

use foldwise::{CompareOptions, Executor, SaveOptions};
use foldwise_report::{Report, Screen, json, terminal};
use numpy::{IntoPyArray, ToPyArray};
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::caller::Session;
use crate::cluster::Cluster;
use crate::data::{self, Source};
use crate::options::{ModelOptions, SessionOptions, parsed};
use crate::outside::{Entrant, truth};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    models: Vec<Entrant>,
    cv: Vec<String>,
    test: Option<Source>,
    paired_test: Option<String>,
    refit: Option<bool>,
    audit: Option<bool>,
    importance: Option<bool>,
    rules: Option<bool>,
}

#[pyclass(frozen, module = "foldwise._native")]
struct Evaluation {
    evaluation: foldwise::Evaluation,
    session: Session,
    inputs: Vec<PathBuf>,
}

/// With `dispatch`, the models are fitted wherever that function sends them.
#[pyfunction]
fn compare(source: Source, options: &Bound<'_, PyAny>, dispatch: Option<Py<PyAny>>) -> PyResult<Evaluation> {
    let (session, reading) = (options.extract::<SessionOptions>()?.session()?, options.extract()?);
    let (asked, settings): (Request, ModelOptions) = (options.extract()?, options.extract()?);
    session.run(options.py(), |caller| {
        let (data, test) = data::open(source, asked.test, reading)?;
        let usual = CompareOptions::default();
        let options = CompareOptions {
            models: asked.models.into_iter().map(|model| model.candidate(caller)).collect(),
            cv: asked.cv,
            settings: settings.settings()?,
            paired_test: parsed(asked.paired_test.as_deref())?.unwrap_or(usual.paired_test),
            refit: asked.refit.unwrap_or(usual.refit),
            audit: asked.audit.unwrap_or(usual.audit),
            importance: asked.importance.unwrap_or(usual.importance),
            rules: asked.rules.unwrap_or(usual.rules),
            test,
            executor: dispatch.map(|dispatch| Arc::new(Cluster::new(dispatch, caller)) as Arc<dyn Executor>),
            watch: caller.watch.clone(),
            ..usual
        };
        Ok(Evaluation {
            evaluation: foldwise::compare(&data, &options)?,
            session,
            inputs: options.inputs(&data),
        })
    })
}

#[pymethods]
impl Evaluation {
    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.session.run(py, |_| {
            let mut screen = Screen::new(self.session.lang, None);
            terminal::evaluation(&mut screen, &self.evaluation.document);
            Ok(screen.finish())
        })
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        self.session.run(py, |_| json(&self.evaluation.document, self.session.lang))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.session.run(py, |_| Report::new(&self.evaluation, self.session.lang, None).html())
    }

    fn save(&self, py: Python<'_>, folder: PathBuf, png: bool, overwrite: bool) -> PyResult<()> {
        self.session.run(py, |caller| {
            let (lang, inputs, watch) = (self.session.lang, self.inputs.clone(), caller.watch.clone());
            let options = SaveOptions { lang, png, overwrite, inputs, watch, command: None };
            foldwise::save(&self.evaluation, folder, &options)
        })
    }

    /// For each prediction under a scheme: its split and its row, both from 1, and the true value.
    fn tested<'py>(
        &self,
        py: Python<'py>,
        scheme: usize,
    ) -> (Array<'py, i64>, Array<'py, i64>, Array<'py, f64>) {
        let (task, plan) = (&self.evaluation.task, &self.evaluation.plans[scheme]);
        let in_split = |split| plan.test_rows(split).into_iter().map(move |row| (split as i64 + 1, row));
        let (splits, rows): (Vec<_>, Vec<_>) = (0..plan.len()).flat_map(in_split).unzip();
        let numbers: Vec<i64> = rows.iter().map(|&row| task.row_numbers[row as usize].into()).collect();
        (splits.into_pyarray(py), numbers.into_pyarray(py), truth(task, &rows).into_pyarray(py))
    }

    /// The values and the scores of one of the document's results, unless it failed.
    fn predicted<'py>(&self, py: Python<'py>, result: usize) -> Option<(Array<'py, f64>, Array<'py, f64>)> {
        let predictions = self.evaluation.predictions[result].as_ref()?;
        Some((predictions.values.to_pyarray(py), predictions.scores.to_pyarray(py)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Evaluation>()?;
    module.add_function(wrap_pyfunction!(compare, module)?)
}
