//! A table's column as a model's input: finite numbers, or codes of sorted categories.

use std::sync::Arc;

use super::answers::mixed_answers;
use super::compounds;
use super::labels::Labels;
use super::times::seconds_in;
use super::{DateOrder, Feature, pick_numbered};
use crate::table::date::{DAY, are_dates};
use crate::table::number::{Mark, any_of, bound_in, is_missing_number, may_be_zero, parse, spell};
use crate::table::{Column, EMPTY, Values, cell_error, excerpt, limits, listing};
use crate::{Finding, FindingCode, Result, Row, Text, text};

/// `column` as a feature, on the rows with these numbers. Dates become days since 1970.
pub fn feature_of(column: &Column, row_numbers: &[u32]) -> Result<Feature> {
    read_feature(column, row_numbers, None, &mut Vec::new())
}

pub(super) fn read_feature(
    column: &Column,
    row_numbers: &[u32],
    date_order: Option<DateOrder>,
    findings: &mut Vec<Finding>,
) -> Result<Feature> {
    match &column.values {
        Values::Text { levels, .. } if !are_dates(levels) => {
            let mut labels = Labels::of(column, row_numbers);
            labels.clear(|level| column.marks_missing(level));
            findings.extend(labels.merge_spellings(&column.name));
            let Labels { codes, names } = labels.sorted();
            findings.extend(compounds::finding(&column.name, &names));
            findings.extend(mixed_answers(&column.name, &names));
            Ok(categorical(&column.name, codes.into_iter(), names))
        }
        _ => read_numeric_feature(column, row_numbers, date_order, findings),
    }
}

pub(super) fn categorical(name: &str, codes: impl Iterator<Item = u32>, levels: Vec<String>) -> Feature {
    let values = codes.map(|code| if code == EMPTY { f64::NAN } else { code.into() }).collect();
    Feature { levels: Some(Arc::new(levels)), ..Feature::numeric(name, values) }
}

/// `column` as a feature that has to be numbers or dates.
pub(super) fn read_numeric_feature(
    column: &Column,
    row_numbers: &[u32],
    date_order: Option<DateOrder>,
    findings: &mut Vec<Finding>,
) -> Result<Feature> {
    let numbers = match &column.values {
        Values::Text { levels, .. } if are_dates(levels) => {
            Arc::new(seconds_in(column, date_order)?.into_iter().map(|seconds| seconds / DAY).collect())
        }
        _ => numbers_in(column, |cell| {
            text!(
                "\"{cell}\" is not a number, but the model was fitted on numbers here; correct the cell, or empty it",
                "“{cell}”不是数值，而模型拟合时该列是数值；请更正或清空该单元格"
            )
        })?,
    };
    let is_in_place =
        row_numbers.iter().zip(1..).fold(true, |so_far, (&number, place)| so_far & (number == place));
    let every_row = is_in_place && row_numbers.len() == numbers.len();
    let values = if every_row { numbers } else { Arc::new(pick_numbered(&numbers, row_numbers)) };
    check_magnitude(&column.name, &values, row_numbers)?;
    findings.extend(stray_findings(column));
    Ok(Feature { name: column.name.clone(), values, levels: None })
}

/// Every row of `column` as a number. A text column's first word is an error, worded by `fault`.
pub(super) fn numbers_in(column: &Column, fault: impl Fn(String) -> Text) -> Result<Arc<Vec<f64>>> {
    let (codes, levels) = match &column.values {
        Values::Numbers(numbers) => return Ok(Arc::clone(numbers)),
        Values::Text { codes, levels } => (codes, levels),
    };
    let read = |level: &String| match bound_in(level) {
        Some(bound) => parse(bound, Mark::Point).or_else(|| parse(bound, Mark::Comma)),
        None => parse(level, Mark::Point).or(is_missing_number(level).then_some(f64::NAN)),
    };
    let numbers: Vec<Option<f64>> = levels.iter().map(read).collect();
    let number_in = |(row, &code): (usize, &u32)| {
        let number = numbers.get(code as usize).copied().unwrap_or(Some(f64::NAN));
        number.ok_or_else(|| cell_error(row, &column.name, fault(excerpt(&levels[code as usize]))))
    };
    codes.iter().enumerate().map(number_in).collect::<Result<_>>().map(Arc::new)
}

/// Fails on a number that is infinite, or so large that its square would be.
pub(super) fn check_magnitude(name: &str, numbers: &[f64], row_numbers: &[u32]) -> Result<()> {
    let is_huge = |number: f64| number.abs() > limits::MAGNITUDE;
    let first = any_of(numbers, is_huge).then(|| numbers.iter().copied().position(is_huge));
    let Some(position) = first.flatten() else { return Ok(()) };
    let (number, limit) = (spell(numbers[position]), limits::MAGNITUDE);
    let fault = text!(
        "{number} is past the limit of ±{limit:e}; correct the cell, empty it, or leave the column out with --drop",
        "{number} 超过了 ±{limit:e} 的上限；请更正或清空该单元格，或用 --drop 排除该列"
    );
    Err(cell_error(row_numbers[position] as usize - 1, name, fault))
}

/// Names the cells of a column of numbers that were read as their bound, and those read as missing.
pub(super) fn stray_findings(column: &Column) -> impl Iterator<Item = Finding> {
    let Column { name, strays, .. } = column;
    let (bounds, mut words): (Vec<_>, Vec<_>) = strays.iter().partition(|(_, word)| bound_in(word).is_some());
    words.retain(|(_, word)| !may_be_zero(word));
    [bound_finding(name, &bounds), word_finding(name, words), zero_finding(column)].into_iter().flatten()
}

fn zero_finding(Column { name, may_be_zero, .. }: &Column) -> Option<Finding> {
    let word = may_be_zero.as_ref()?;
    let message = text!(
        "Column \"{name}\" holds numbers, so \"{word}\" was read as missing. If it means none, or too little to measure, replace it by 0 or by that limit: the scores may change a lot.",
        "列“{name}”是数值列，其中的“{word}”已按缺失值处理。若它表示没有或低于检出限，请改为 0 或该限值：得分可能因此大不相同。"
    );
    Some(Finding { code: FindingCode::TextInNumbers, columns: vec![name.clone()], message })
}

fn bound_finding(name: &str, bounds: &[&(Row, String)]) -> Option<Finding> {
    let (cell, count) = (&bounds.first()?.1, bounds.len());
    let bound = bound_in(cell)?;
    let message = text!(
        "In column \"{name}\", a value beyond a bound was read as that bound ({count} in all): \"{cell}\" as {bound}. Write a number there if you want another.",
        "列“{name}”中有 {count} 个超出界限的值已按界限值读取，如“{cell}”读作 {bound}。如需其他取值，请直接填写数值。"
    );
    Some(Finding { code: FindingCode::TextInNumbers, columns: vec![name.into()], message })
}

pub(super) fn word_finding(name: &str, mut strays: Vec<&(Row, String)>) -> Option<Finding> {
    strays.retain(|(_, word)| !is_missing_number(word));
    let count = Some(strays.len()).filter(|count| *count > 0)?;
    let shown = strays.iter().take(5).map(|(row, word)| (row + 1, excerpt(word)));
    let (en, zh): (Vec<_>, Vec<_>) =
        shown.map(|(row, word)| (format!("row {row} \"{word}\""), format!("第 {row} 行“{word}”"))).unzip();
    let cells = Text { en: listing(&en).en, zh: listing(&zh).zh };
    let message = text!(
        "Column \"{name}\" holds numbers, so its text was read as missing ({count} in all): {cells}. Correct any that should be a number.",
        "列“{name}”是数值列，其中 {count} 个文本单元格已按缺失值处理：{cells}。若本应是数值，请更正。",
        cells = cells
    );
    Some(Finding { code: FindingCode::TextInNumbers, columns: vec![name.into()], message })
}
