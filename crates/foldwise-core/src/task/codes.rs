//! Numbers such as 999 and -9, which surveys and registers write for a missing value.

use super::{ColumnSummary, Role};
use crate::table::number::{extent, spell};
use crate::table::{Column, Table, Values, listing};
use crate::{Finding, FindingCode, text};

/// Names the modelled columns that seem to hold such a code. It may as well mean "never", so it is not changed.
pub(super) fn missing_codes(table: &Table, summaries: &[ColumnSummary]) -> Option<Finding> {
    let named = |(column, summary): (&Column, &ColumnSummary)| {
        let (Values::Numbers(numbers), Role::Feature | Role::Target) = (&column.values, summary.role) else {
            return None;
        };
        let code = [summary.min?, summary.max?].into_iter().find(|&code| is_code(code, numbers))?;
        Some((column.name.clone(), format!("{} ({})", column.name, spell(code))))
    };
    let (columns, found): (Vec<String>, Vec<String>) =
        table.columns.iter().zip(summaries).filter_map(named).unzip();
    let message = text!(
        "These columns have a number far from their others, like a code for a missing value: {found}. It was used as it stands; if it means missing, empty those cells and run again.",
        "以下各列中有一个数值远离其余取值，像是缺失值的代码：{found}。该值已按原样使用；若它表示缺失，请清空这些单元格后重新运行。",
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
