//! The built-in learners on bare arrays: one fit, or all the splits of a plan with shared work.

use foldwise::{Feature, Plan, Predictions, Row, Task};
use foldwise_core::task::Classes;
use foldwise_core::{Split, Target};
use numpy::{IntoPyArray, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arrays::{Array, Copied};
use crate::caller::Session;
use crate::error::raise;
use crate::options::ModelOptions;

/// The values, the scores row after row, and the close calls.
type Answer<'py> = (Array<'py, f64>, Array<'py, f64>, Array<'py, bool>);

fn answer(py: Python<'_>, predictions: Predictions) -> Answer<'_> {
    let Predictions { values, scores, close_calls, .. } = predictions;
    (values.into_pyarray(py), scores.into_pyarray(py), close_calls.into_pyarray(py))
}

/// The features of a C-ordered array that holds one column of the data in each of its rows.
fn features(columns: &PyReadonlyArray2<'_, f64>) -> PyResult<Vec<Feature>> {
    let cells = columns.as_slice()?.chunks_exact(columns.shape()[1]);
    Ok(cells
        .enumerate()
        .map(|(place, cells)| Feature::numeric(format!("x{place}"), cells.to_vec()))
        .collect())
}

/// The columns, the target, and the classes that it indexes unless it is a number.
#[derive(FromPyObject)]
struct Problem<'py>(PyReadonlyArray2<'py, f64>, Copied<f64>, Option<Vec<String>>);

impl Problem<'_> {
    fn task(self) -> PyResult<Task> {
        let Self(columns, Copied(truth), classes) = self;
        let target = match classes {
            None => Target::Numbers(truth),
            Some(names) => {
                let labels = truth.iter().map(|&label| label as u32).collect();
                Target::Classes(Classes { labels, positive: (names.len() == 2).then_some(1), names })
            }
        };
        Ok(Task::new(features(&columns)?, target))
    }
}

#[derive(FromPyObject)]
enum Layout {
    /// The number of folds, and for each repeat each row's fold.
    Partitions(usize, Vec<Copied<u32>>),
    /// Each split's training and test rows, ascending.
    Listed(Vec<(Copied<Row>, Copied<Row>)>),
}

fn plan(layout: Option<Layout>, rows: usize) -> Plan {
    match layout {
        None => Plan::leave_one_out(rows),
        Some(Layout::Partitions(folds, repeats)) => {
            Plan::partitions(folds, repeats.into_iter().map(|fold_of| fold_of.0).collect())
        }
        Some(Layout::Listed(splits)) => {
            let split = |(Copied(train), Copied(test))| Split { train, test, ..Split::default() };
            Plan::listed(rows, splits.into_iter().map(split).collect())
        }
    }
}

/// Predicts each split's test rows in turn. No `layout` means leave-one-out.
#[pyfunction]
fn resample<'py>(
    py: Python<'py>,
    problem: Problem<'py>,
    spec: &str,
    options: ModelOptions,
    layout: Option<Layout>,
    threads: Option<usize>,
) -> PyResult<Answer<'py>> {
    let task = problem.task()?;
    let predictions = Session::with_threads(threads).run(py, |caller| {
        let (learner, plan) =
            (foldwise_learn::build(spec, &task, &options.settings()?)?, plan(layout, task.rows()));
        learner.resample(&task, &plan, 0..plan.len(), &caller.watch)
    })?;
    Ok(answer(py, predictions))
}

#[pyfunction]
fn fit(
    py: Python<'_>,
    problem: Problem<'_>,
    spec: &str,
    options: ModelOptions,
    threads: Option<usize>,
) -> PyResult<Model> {
    let task = problem.task()?;
    Session::with_threads(threads).run(py, |caller| {
        let rows = task.every_row();
        foldwise_learn::build(spec, &task, &options.settings()?)?.fit(&task, &rows, &caller.watch).map(Model)
    })
}

#[pyclass(frozen, module = "foldwise._native")]
struct Model(Box<dyn foldwise::Model>);

#[pymethods]
impl Model {
    #[new]
    fn load(saved: &[u8]) -> PyResult<Self> {
        foldwise_learn::load(saved).map(Self).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (self.0.save().map_err(raise)?,)))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        columns: PyReadonlyArray2<'py, f64>,
        threads: Option<usize>,
    ) -> PyResult<Answer<'py>> {
        /// Ctrl-C is heeded between batches of this many rows.
        const BATCH: usize = 1 << 15;
        let (features, rows): (_, Vec<Row>) = (features(&columns)?, (0..columns.shape()[1] as Row).collect());
        let parts: Vec<Predictions> = Session::with_threads(threads).run(py, |caller| {
            rows.chunks(BATCH)
                .map(|rows| caller.watch.check().and_then(|()| self.0.predict(&features, rows)))
                .collect()
        })?;
        Ok(answer(py, Predictions::join(parts)))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(fit, module)?)?;
    module.add_function(wrap_pyfunction!(resample, module)?)
}
