//! Numbers such as 999 and -9, which surveys and registers write for a missing value.

use super::{Target, Task};
use crate::table::listing;
use crate::table::number::{extent, spell};
use crate::{Finding, FindingCode, text};

/// Names the columns of `task` that seem to hold such a code. It may as well mean "never", so it is not changed.
pub(super) fn missing_codes(task: &Task) -> Option<Finding> {
    let numbered: Vec<f64>;
    let target = match &task.target {
        Target::Numbers(numbers) => &numbers[..],
        Target::Classes(classes) => {
            numbered = classes.names.iter().map(|name| name.parse().unwrap_or(f64::NAN)).collect();
            &numbered
        }
        Target::Labels(_) => &[],
    };
    let numeric = task.features.iter().filter(|feature| feature.levels.is_none());
    let columns =
        numeric.map(|feature| (&feature.name, &feature.values[..])).chain([(&task.target_name, target)]);
    let (columns, found): (Vec<String>, Vec<String>) = columns
        .filter_map(|(name, numbers)| {
            code_in(numbers).map(|code| (name.clone(), format!("{name} ({})", spell(code))))
        })
        .unzip();
    let message = text!(
        "These columns have a number far from their others, like a code for a missing value: {found}. It was used as it stands; if it means missing, empty those cells and run again.",
        "以下各列中有一个数值远离其余取值，像是缺失值的代码：{found}。该值已按原样使用；若它表示缺失，请清空这些单元格后重新运行。",
        found = listing(&found)
    );
    (!columns.is_empty()).then_some(Finding { code: FindingCode::MissingCode, columns, message })
}

/// The least or greatest of `numbers`, if it is all nines, and the only negative one or further off than the others' range.
fn code_in(numbers: &[f64]) -> Option<f64> {
    let is_nines =
        |code: &f64| *code == -9.0 || (2..12).any(|digits| code.abs() == (10_i64.pow(digits) - 1) as f64);
    let stands_apart = |code: &f64| {
        let others: Vec<f64> = numbers.iter().copied().filter(|number| number != code).collect();
        extent(&others).is_some_and(|(least, most)| {
            least < most && ((least - code).max(code - most) > most - least || (*code < 0.0 && least >= 0.0))
        })
    };
    <[f64; 2]>::from(extent(numbers)?).into_iter().filter(is_nines).find(stands_apart)
}
