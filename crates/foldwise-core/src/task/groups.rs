//! A table's column as the groups that no split may cut through.

use std::sync::Arc;

use super::Groups;
use super::labels::Labels;
use crate::table::number::is_missing;
use crate::table::{Column, EMPTY, cell_error};
use crate::{Finding, Result, text};

/// `column` as groups, on the rows with these numbers. A row with no group is an error.
pub fn groups_of(column: &Column, row_numbers: &[u32]) -> Result<Groups> {
    read_groups(column, row_numbers, &mut Vec::new())
}

/// NA may be a region, and if it is not, keeping those rows together still leaks nothing among them.
pub(crate) fn is_missing_group(name: &str) -> bool {
    name != "NA" && is_missing(name)
}

pub(super) fn read_groups(
    column: &Column,
    row_numbers: &[u32],
    findings: &mut Vec<Finding>,
) -> Result<Groups> {
    let mut labels = Labels::of(column, row_numbers);
    labels.clear(is_missing_group);
    if labels.names.iter().any(|name| name.contains(char::is_alphabetic)) {
        findings.extend(labels.merge_codes(&column.name));
    }
    let Labels { codes, names } = labels.sorted();
    if let Some(position) = codes.iter().position(|&code| code == EMPTY) {
        let fault = text!(
            "the group is missing; give every row its group, also below merged cells, or remove the row",
            "缺少分组；请为每一行填写分组（合并单元格需逐行填充），或删除该行"
        );
        return Err(cell_error(row_numbers[position] as usize - 1, &column.name, fault));
    }
    Ok(Groups { name: column.name.clone(), codes, names: Arc::new(names) })
}
