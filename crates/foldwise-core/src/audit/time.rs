//! Columns of dates or times along which the target drifts, so that shuffled splits peek at the future.

use super::likeness::{Variable, neighbours, some_rows};
use super::{Remedy, Subject, Suspect};
use crate::table::number::is_missing_number;
use crate::table::number::sort_key;
use crate::table::{Column, Values, has_more_than};
use crate::task::{ColumnKind, ColumnSummary, DateOrder, Role, Times, pick, times_of, words_of};
use crate::wording::argument;
use crate::{FindingCode, Row, Task, text};

/// Words that mark a time wherever they stand in a name.
const WORDS: &[&str] = &["date", "datetime", "timestamp"];
/// Names that mark a time only when they stand alone: `reaction_time` is a quantity.
const NAMES: &[&str] = &["time", "year", "week", "day", "period", "时间", "日期", "年份", "年度", "时间戳"];
/// Names that mark a time when there are more values than the seasons of one year.
const SEASONS: &[&str] = &["month", "quarter", "月份", "季度"];

const FEWEST_TIMES: usize = 10;

/// Neighbours in time must differ by at most this share of what random rows do.
const MOST_GAP: f64 = 0.8;

/// Whether the column holds dates, months such as 202403, or numbers under the name of a time.
fn is_time(column: &Column, summary: &ColumnSummary) -> bool {
    let counts_time = |numbers: &[f64]| {
        let (words, known) = (words_of(&column.name), numbers.iter().filter(|number| !number.is_nan()));
        let is_month = |number: &f64| {
            (190_001.0..210_000.0).contains(number) && (1.0..=12.0).contains(&(number % 100.0))
        };
        let name = words.concat();
        words.iter().any(|word| WORDS.contains(&word.as_str()))
            || NAMES.contains(&name.as_str())
            || (SEASONS.contains(&name.as_str())
                && has_more_than(12, known.clone().map(|number| number.to_bits())))
            || known.clone().all(is_month)
    };
    summary.role != Role::Target
        && match (summary.kind, &column.values) {
            (ColumnKind::Number, Values::Numbers(numbers)) => counts_time(numbers),
            (kind, _) => kind == ColumnKind::Date,
        }
}

/// The times in `column`, and the rows of `task` that have one.
pub(super) fn read(column: &Column, task: &Task, order: Option<DateOrder>) -> Option<(Times, Vec<Row>)> {
    let has_time = |&row: &Row| {
        let place = task.row_numbers[row as usize] - 1;
        match &column.values {
            Values::Numbers(numbers) => !numbers[place as usize].is_nan(),
            Values::Text { .. } => !is_missing_number(&column.cell(place)),
        }
    };
    let rows: Vec<Row> = (0..task.rows() as Row).filter(has_time).collect();
    let numbers = pick(&task.row_numbers, &rows);
    // Dates that read either way round still show whether neighbours are alike.
    let times = [order, Some(DateOrder::MonthFirst)]
        .into_iter()
        .find_map(|order| times_of(column, &numbers, order).ok())?;
    (2 * rows.len() > task.rows()).then_some((times, rows))
}

pub(super) fn suspect(subject: Subject, target: &Variable) -> Option<Suspect> {
    let task = Some(subject.task).filter(|task| task.times.is_none())?;
    let columns = subject.table.columns.iter().zip(&subject.data.columns);
    let (gap, times, rows) = columns
        .filter(|(column, summary)| is_time(column, summary) && summary.role != Role::Group)
        .filter_map(|(column, _)| read(column, task, subject.date_order))
        .filter_map(|(times, rows)| Some((neighbour_gap(&times, &rows, target)?, times, rows)))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    let (name, closer) = (times.name.clone(), format!("{:.0}%", 100.0 * (1.0 - gap)));
    let typed = argument(&name);
    Some(Suspect {
        code: FindingCode::TimeOrder,
        evidence: text!(
            "Rows that are neighbours by \"{name}\" differ {closer} less in the target than random rows do, and shuffled splits train on both sides of each test row.",
            "按“{name}”相邻的行，其目标值的差异比随机两行小 {closer}；而随机划分会让模型用测试行前后的数据训练。"
        ),
        closing: text!("Trained only on rows that are earlier by \"{name}\"", "只用“{name}”更早的行训练时"),
        advice: text!(
            "If the model is meant for later rows, give --time {typed}.",
            "如果模型要用于预测未来，请加上 --time {typed}。"
        ),
        columns: vec![name],
        remedy: Remedy::Follow(times, rows),
    })
}

/// The target's gap between neighbours in time as a share of chance, if it is clearly small.
fn neighbour_gap(times: &Times, rows: &[Row], target: &Variable) -> Option<f64> {
    if !has_more_than(FEWEST_TIMES - 1, times.values.iter().map(|time| time.to_bits())) {
        return None;
    }
    let target = Variable { values: pick(&target.values, rows).into(), categorical: target.categorical };
    let places: Vec<Row> = (0..rows.len() as Row).collect();
    let chance = target.chance_gap(&some_rows(rows.len(), 100_000));
    let gap = target.mean_gap(&neighbours(&places, |place| sort_key(times.values[place as usize]))) / chance;
    let changes = rows.len() as f64 * if target.categorical { chance } else { 1.0 };
    (gap <= MOST_GAP && (1.0 - gap) * changes.sqrt() >= 3.5).then_some(gap)
}
