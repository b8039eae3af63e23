//! `compare`, `check` and `score` as a library, on small generated tables.

mod calibration;
mod cases;
mod check;
mod forecasts;
mod honesty;
mod leaks;
mod mistakes;
mod probes;
mod records;
mod runner;
mod score;

use foldwise::table::Column;
use foldwise::{CompareOptions, Data, Document, Finding, FindingCode, Table, compare};
use foldwise_core::hash::{mix, unit};

const KFOLD: &str = "kfold:k=10";

/// A number between -1 and 1 that depends on its arguments alone.
fn noise(stream: u64, place: usize) -> f64 {
    2.0 * unit(mix(mix(0, stream), place as u64)) - 1.0
}

fn numbers(name: &str, rows: usize, value: impl Fn(usize) -> f64) -> Column {
    Column::numbers(name, (0..rows).map(value).collect())
}

fn words<T: ToString>(name: &str, rows: usize, word: impl Fn(usize) -> T) -> Column {
    Column::from_text(name, (0..rows).map(|row| word(row).to_string())).unwrap()
}

fn noise_columns(count: u64, rows: usize) -> Vec<Column> {
    (0..count).map(|column| numbers(&format!("x{column}"), rows, |row| noise(column, row))).collect()
}

fn yes_or_no(rows: usize, is_yes: impl Fn(usize) -> bool) -> Column {
    words("y", rows, |row| if is_yes(row) { "yes" } else { "no" })
}

fn table(features: Vec<Column>, rest: impl IntoIterator<Item = Column>) -> Data {
    Data::from_table(Table::new(features.into_iter().chain(rest).collect()))
}

fn options(models: &[&str], cv: &[&str]) -> CompareOptions {
    let (models, cv) =
        (models.iter().map(|&model| model.into()).collect(), cv.iter().map(|&cv| cv.into()).collect());
    CompareOptions { models, cv, threads: Some(1), ..CompareOptions::default() }
}

fn run(data: &Data, models: &[&str], cv: &str) -> Document {
    compare(data, &options(models, &[cv])).unwrap().document
}

/// A metric of the first model under the first scheme.
fn value(document: &Document, metric: &str) -> f64 {
    document.results[0].value(metric).unwrap()
}

fn find(findings: &[Finding], code: FindingCode) -> Option<&Finding> {
    findings.iter().find(|finding| finding.code == code)
}

fn refusal<T>(outcome: foldwise::Result<T>) -> String {
    outcome.err().expect("an error").to_string()
}
