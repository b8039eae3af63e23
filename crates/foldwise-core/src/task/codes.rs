//! Numbers such as 999 and -3, which surveys and registers write for a missing value.

use std::collections::HashSet;

use super::{ColumnSummary, Role};
use crate::table::number::{are_whole, extent, spell};
use crate::table::{Column, Table, Values, has_more_than, listing};
use crate::{Finding, FindingCode, text};

/// Names the modelled columns that seem to hold such a code. It may as well mean "never", so it is not changed.
pub(super) fn missing_codes(table: &Table, summaries: &[ColumnSummary]) -> Option<Finding> {
    let named = |(column, summary): (&Column, &ColumnSummary)| {
        let (Values::Numbers(numbers), Role::Feature | Role::Target) = (&column.values, summary.role) else {
            return None;
        };
        let nines = [summary.min?, summary.max?].into_iter().find(|&code| is_code(code, numbers));
        let code = nines.or(summary.min.filter(|&least| has_negative_codes(least, numbers)))?;
        Some((column.name.clone(), format!("{} ({})", column.name, spell(code))))
    };
    let (columns, found): (Vec<String>, Vec<String>) =
        table.columns.iter().zip(summaries).filter_map(named).unzip();
    let message = text!(
        "These columns have a number apart from their others, like a code for a missing value: {found}. It was used as it stands; if it means missing, empty those cells and run again.",
        "以下各列中有一个数值与其余取值明显不同，像是缺失值的代码：{found}。该值已按原样使用；若它表示缺失，请清空这些单元格后重新运行。",
        found = listing(&found)
    );
    (!columns.is_empty()).then_some(Finding { code: FindingCode::MissingCode, columns, message })
}

/// Whether `code`, the least or greatest of `numbers`, is all nines, and the only negative one or further off than the
/// others' range.
fn is_code(code: f64, numbers: &[f64]) -> bool {
    let is_nines = code == -9.0 || (2..12).any(|digits| code.abs() == (10_i64.pow(digits) - 1) as f64);
    let others = || Vec::from_iter(numbers.iter().copied().filter(|&number| number != code));
    is_nines
        && extent(&others()).is_some_and(|(least, most)| {
            least < most && ((least - code).max(code - most) > most - least || (code < 0.0 && least >= 0.0))
        })
}

/// Whether the negative ones of `numbers`, down to `least`, are a few small whole numbers that do not continue the rest.
fn has_negative_codes(least: f64, numbers: &[f64]) -> bool {
    if !(-10.0..0.0).contains(&least) || !are_whole(&[least]) {
        return false;
    }
    let (codes, others): (Vec<f64>, Vec<f64>) =
        numbers.iter().filter(|number| !number.is_nan()).partition(|&&number| number < 0.0);
    let kinds = HashSet::<u64>::from_iter(codes.iter().map(|code| code.to_bits())).len();
    let has_others = |count: usize| has_more_than(count, others.iter().map(|other| other.to_bits()));
    // Steps that reach 0 may go on below it. A scale may skip 0, and then has as many steps on either side.
    are_whole(&codes)
        && codes.len() >= 3 * kinds
        && has_others(kinds.max(2))
        && (!others.contains(&0.0) || (!are_whole(&others) && has_others(20)))
}
