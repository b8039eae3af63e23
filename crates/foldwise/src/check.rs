//! `check`: how a file was read and what would bias an evaluation, with no model fitted.

use foldwise_core::audit::{self, Suspect};
use foldwise_core::document::{Check, FORMAT};
use foldwise_core::scheme::rare_class;
use foldwise_core::{Finding, Result};

use crate::data::load_test;
use crate::{Data, schemes};

/// Finds the leaks and faults in `data`, and recommends a scheme.
///
/// With `test`, it also audits the two tables as a training and a test set. The roles of `data` hold
/// for both.
///
/// ```
/// let check = foldwise::check(&foldwise::Data::new("sample:iris"), None)?;
/// assert_eq!(check.recommendation.cv, "kfold:k=10,repeats=5");
/// # Ok::<(), foldwise::Error>(())
/// ```
pub fn check(data: &Data, test: Option<&Data>) -> Result<Check> {
    let loaded = data.load()?;
    let (task, suspects) = (&loaded.task, audit::suspects(loaded.subject(data)));
    let test = test.map(|test| load_test(data, &loaded, &suspects, test)).transpose()?;
    let recommendation = audit::recommend(task, &suspects);
    let usual = schemes::usual_scheme(task);
    let plan = schemes::plan(&usual, &loaded.table, task, 0).ok();

    let mut findings: Vec<Finding> = suspects.iter().map(Suspect::finding).collect();
    findings.extend(
        audit::imbalance(task).into_iter().chain(plan.and_then(|plan| rare_class(task, &[(&usual, &plan)]))),
    );
    findings.extend(loaded.findings);
    let (test, in_test) = test.map(|test| (test.data, test.findings)).unzip();
    findings.extend(in_test.into_iter().flatten());
    findings.sort_by_key(|finding| finding.code);
    Ok(Check { format: FORMAT, data: loaded.data, test, findings, recommendation })
}
