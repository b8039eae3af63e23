//! The sections of the report, one to a file. One that has nothing to show is left out.

mod classes;
mod curves;
mod differences;
mod folds;
mod hard_rows;
mod methods;
mod models;
mod residuals;
mod scores;
mod splits;
mod verdict;

use super::section::Section;
use super::subject::Subject;

pub const ALL: &[fn(&Subject) -> Section] = &[
    verdict::section,
    scores::section,
    folds::section,
    differences::section,
    classes::section,
    curves::section,
    residuals::section,
    splits::section,
    models::section,
    hard_rows::section,
    methods::section,
];
