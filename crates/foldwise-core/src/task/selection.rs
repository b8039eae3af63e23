//! Which of the columns that were given no role become features, and why the others do not.

use super::features::read_feature;
use super::identifier::{Identifier, MOST_CATEGORIES};
use super::{Feature, Role, Roles, Target, Task, compounds, is_named_id};
use crate::table::number::is_missing;
use crate::table::{Column, EMPTY, Table, Values, has_more_than, listing};
use crate::{Finding, FindingCode, Result, Text, data_error, text};

/// The most indicator cells that one feature may need.
const MOST_INDICATORS: usize = 200_000_000;

/// A column's role, with the reason when it is left out.
pub(super) type Verdict = (Role, Option<Text>);

/// Settles every column's role, and adds those that are features to `task`.
pub(super) fn select_features(
    table: &Table,
    asked: &[Option<Role>],
    roles: &Roles,
    task: &mut Task,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Verdict>> {
    // With no rival, a column such as x = 1, 2, 3 can only be meant as the feature.
    let is_alone = asked.iter().filter(|role| role.is_none()).count() == 1;
    let mut verdicts = Vec::new();
    for (position, (column, asked)) in table.columns.iter().zip(asked).enumerate() {
        let verdict = match asked {
            Some(Role::Dropped) => (Role::Dropped, Some(text!("named by --drop", "由 --drop 指定"))),
            Some(role) => (*role, None),
            None if !roles.features.is_empty() => {
                (Role::Unused, Some(text!("not in --features", "不在 --features 中")))
            }
            None => judge(table, position, is_alone, task, findings),
        };
        if verdict.0 == Role::Feature {
            let feature = read_feature(column, &task.row_numbers, roles.date_order, findings)?;
            check_encodable(&feature)?;
            task.features.push(feature);
        }
        verdicts.push(verdict);
    }
    findings.extend(constant_finding(&task.features));
    Ok(verdicts)
}

fn judge(
    table: &Table,
    position: usize,
    is_alone: bool,
    task: &Task,
    findings: &mut Vec<Finding>,
) -> Verdict {
    let column = &table.columns[position];
    let name = &column.name;
    let mut leave_out = |role, code, reason: Text| {
        let rewriting = match &column.values {
            Values::Text { levels, .. } if code == FindingCode::IdColumn && !is_named_id(name) => {
                compounds::advice(levels)
            }
            _ => None,
        };
        let advice = rewriting.unwrap_or_else(|| {
            text!("To use it anyway, list it in --features.", "如仍要使用，请把它列入 --features。")
        });
        let message = text!(
            "Column \"{name}\" was left out: {reason}. {advice}",
            "已排除列“{name}”：{reason}。{advice}",
            reason = reason,
            advice = advice
        );
        findings.push(Finding { code, columns: vec![name.clone()], message });
        (role, Some(reason))
    };
    if column.missing() == column.rows() {
        return leave_out(
            Role::Unused,
            FindingCode::ConstantColumn,
            text!("every cell is missing", "所有单元格均缺失"),
        );
    }
    if !is_alone && is_recoding(column, task) {
        let target = &task.target_name;
        let reason =
            text!("it is the target \"{target}\" under another coding", "它只是目标列“{target}”的另一种编码");
        return leave_out(Role::Leak, FindingCode::TargetLeak, reason);
    }
    match Identifier::detect(table, position) {
        None => (Role::Feature, None),
        Some(Identifier::CountsRows) if is_alone => (Role::Feature, None),
        Some(identifier) => leave_out(Role::Identifier, FindingCode::IdColumn, identifier.reason()),
    }
}

/// Whether the column's values and the classes pair off one to one, or it copies a numeric target.
///
/// In fewer than a dozen rows an honest feature can do that by chance.
fn is_recoding(column: &Column, task: &Task) -> bool {
    let value = |row_number: &u32| match &column.values {
        Values::Numbers(numbers) => numbers[*row_number as usize - 1],
        Values::Text { codes, levels } => match codes[*row_number as usize - 1] {
            code if code == EMPTY || is_missing(&levels[code as usize]) => f64::NAN,
            code => code.into(),
        },
    };
    let filled = || task.row_numbers.iter().map(value).enumerate().filter(|(_, value)| !value.is_nan());
    let matches = match &task.target {
        Target::Numbers(numbers) => filled().all(|(row, value)| value == numbers[row]),
        Target::Classes(classes) => {
            let mut code_of = vec![None; classes.names.len()];
            filled().all(|(row, value)| *code_of[classes.labels[row] as usize].get_or_insert(value) == value)
                && has_more_than(code_of.len() - 1, code_of.iter().flatten().map(|value| value.to_bits()))
                && task.rows() >= 2 * code_of.len()
        }
        Target::Labels(_) => false,
    };
    matches && filled().count() >= (task.rows() / 2).max(12)
}

fn check_encodable(feature: &Feature) -> Result<()> {
    let (name, rows) = (&feature.name, feature.values.len());
    match feature.levels.as_ref().map_or(0, |levels| levels.len()) {
        levels if levels > MOST_CATEGORIES && levels * rows > MOST_INDICATORS => Err(data_error!(
            "column \"{name}\" has {levels} categories in {rows} rows, past the limit of {MOST_INDICATORS} indicator cells; merge its rare categories, or leave it out",
            "列“{name}”在 {rows} 行中有 {levels} 个类别，独热编码后超过了 {MOST_INDICATORS} 个单元格的上限；请合并稀有类别，或排除该列"
        )),
        _ => Ok(()),
    }
}

fn constant_finding(features: &[Feature]) -> Option<Finding> {
    let constant =
        features.iter().filter(|feature| feature.values.iter().all(|value| *value == feature.values[0]));
    let columns: Vec<String> = constant.map(|feature| feature.name.clone()).collect();
    let message = text!(
        "The same value is in every row of {names}, so models learn nothing there. Check that this is as it should be.",
        "{names} 在所有行中取值相同，模型从中学不到任何信息。请确认数据是否本应如此。",
        names = listing(&columns)
    );
    (!columns.is_empty()).then_some(Finding { code: FindingCode::ConstantColumn, columns, message })
}
