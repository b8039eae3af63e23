//! Columns of dates or times along which the target drifts, so that shuffled splits peek at the future.

use super::likeness::{Variable, neighbours, some_rows};
use super::{Remedy, Subject, Suspect, calendar};
use crate::table::date::YEARS;
use crate::table::number::{is_missing_number, sort_key};
use crate::table::period::are_periods;
use crate::table::{Column, Values, has_more_than};
use crate::task::{
    ColumnKind, ColumnSummary, DateOrder, Groups, Role, Times, has_word, pick, times_of, words_of,
};
use crate::wording::argument;
use crate::{FindingCode, Row, Task, text};

/// Words that mark a time wherever they stand in a name.
const WORDS: &[&str] = &["date", "datetime", "timestamp"];
/// Names that mark a time only when they stand alone: `reaction_time` is a quantity.
const NAMES: &[&str] =
    &["time", "year", "week", "day", "period", "时间", "日期", "年", "年份", "年度", "年月", "时间戳"];
/// Words that mark a time when the numbers tick evenly, or are Unix times. A sorted `curing_time` does neither.
const HINTS: &[&str] = &[
    "time", "elapsed", "start", "sec", "secs", "seconds", "ms", "tick", "frame", "step", "时间", "时刻", "帧",
];
/// Last words for which it is enough that the numbers run on in the file's order.
const STAMPS: &[&str] = &["ts", "dt"];
/// Names that mark a time when the numbers run on past one year's, in the file's order. Else they may be ages.
const SEASONS: &[&str] = &["month", "quarter", "月份", "季度"];
/// Names that leave no doubt that `202403` is a month.
const MONTHS: &[&str] = &["month", "ym", "yearmonth", "yyyymm", "月份"];

/// The fewest different times: of any kind, and of calendar years.
const FEWEST_TIMES: (usize, usize) = (10, 6);

/// Neighbours in time must differ by at most this share of what random rows do.
const MOST_GAP: f64 = 0.8;

/// Whether the column holds dates or periods, or numbers under the name of a time.
fn is_time(column: &Column, summary: &ColumnSummary) -> bool {
    let holds_times = match &column.values {
        _ if summary.kind == ColumnKind::Date => true,
        Values::Numbers(numbers) => summary.kind == ColumnKind::Number && count_time(&column.name, numbers),
        Values::Text { levels, .. } => are_periods(levels),
    };
    holds_times && summary.role != Role::Target && !words_of(&column.name).iter().any(|word| is_birth(word))
}

/// The day of birth describes a person, and is not when the row was recorded. That of a `childbirth` or 发生日期 is.
fn is_birth(word: &str) -> bool {
    ["born", "dob"].contains(&word.trim_end_matches(char::is_numeric))
        || word.starts_with("birth")
        || word.contains("出生")
        || ["ofbirth", "生日"].iter().any(|ending| word.ends_with(ending))
}

fn count_time(name: &str, numbers: &[f64]) -> bool {
    let (words, known) = (words_of(name), || numbers.iter().filter(|number| !number.is_nan()));
    // As 202403 or 2024.03.
    let is_month =
        |digits: f64| YEARS.contains(&(digits / 100.0)) && (0.99..12.01).contains(&(digits % 100.0));
    let runs_on = || {
        let count = |way: f64| numbers.windows(2).filter(|pair| way * (pair[1] - pair[0]) > 0.0).count();
        10 * count(-1.0) < numbers.len() && 2 * count(-1.0) < count(1.0)
    };
    let spans_years = || has_more_than(12, known().map(|number| number.to_bits()));
    let are_months = || [1.0, 100.0].iter().any(|unit| known().all(|number| is_month(number * unit)));
    let is_epoch = |per_second: f64| known().all(|number| (1e9..2.2e9).contains(&(number / per_second)));
    let is_unix = || [1.0, 1e3, 1e6, 1e9].into_iter().any(is_epoch);
    // A capital T is a temperature.
    let is_hinted = has_word(&words, HINTS.iter().copied()) || (name.starts_with('t') && words[0] == "t");
    let is_clock = match words.last().map_or("", String::as_str) {
        last if STAMPS.contains(&last) => runs_on() || is_unix(),
        "at" => is_unix(),
        _ => is_hinted && (ticks(numbers) || is_unix()),
    };
    let name = words.concat();
    words.iter().any(|word| WORDS.contains(&word.as_str()))
        || is_clock
        || NAMES.contains(&name.as_str())
        || (MONTHS.contains(&name.as_str()) && are_months())
        || ((are_months() || (SEASONS.contains(&name.as_str()) && runs_on())) && spans_years())
}

/// Whether most `numbers` are about one step after the last, and they seldom start again.
fn ticks(numbers: &[f64]) -> bool {
    let mut steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let usual = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
    let even = steps.iter().filter(|&step| (step - usual).abs() < usual / 2.0).count();
    10 * even > 7 * steps.len() && 50 * steps.partition_point(|&step| step < 0.0) < steps.len()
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

/// `groups` are those that were given, or else suspected.
pub(super) fn suspect(subject: Subject, target: &Variable, groups: Option<&Groups>) -> Option<Suspect> {
    let task = Some(subject.task).filter(|task| task.times.is_none())?;
    let columns = subject.table.columns.iter().zip(&subject.data.columns);
    let judge =
        |(times, rows): (Times, Vec<Row>)| Some((neighbour_gap(&times, &rows, target, groups)?, times, rows));
    let whole = columns
        .filter(|(column, summary)| is_time(column, summary) && summary.role != Role::Group)
        .filter_map(|(column, _)| judge(read(column, task, subject.date_order)?))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let Some((gap, times, rows)) = whole else {
        let calendar::Joined { year, dates, months } = calendar::joined(subject)?;
        let (gap, times, rows) = judge(read(&dates, task, None)?)?;
        // A model knows the month, so neighbours must be more alike than any two rows of one month are.
        let month = |row: Row| sort_key(months[task.row_numbers[row as usize] as usize - 1]);
        let in_season = target.mean_gap(&neighbours(&rows, month)) / target.chance_gap(&rows);
        (gap <= MOST_GAP * in_season).then_some(())?;
        let advice = text!(
            "If the model is meant for later rows, join them into a column of dates and give it as --time.",
            "如果模型要用于预测未来，请把它们合并为一列日期，并用 --time 指定。"
        );
        // The month and the day stay features, as they would beside a column of dates.
        let remedy = Remedy::Follow(Times { name: String::new(), ..times.clone() }, rows.clone());
        return Some(Suspect { advice, remedy, columns: vec![year], ..following(gap, times, rows) });
    };
    Some(following(gap, times, rows))
}

fn following(gap: f64, times: Times, rows: Vec<Row>) -> Suspect {
    let (name, closer) = (times.name.clone(), format!("{:.0}%", 100.0 * (1.0 - gap)));
    let typed = argument(&name);
    Suspect {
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
        is_stacked: false,
    }
}

/// The target's gap between neighbours in time as a share of chance, if it is clearly small.
fn neighbour_gap(times: &Times, rows: &[Row], target: &Variable, groups: Option<&Groups>) -> Option<f64> {
    let fewest =
        if times.values.iter().all(|time| YEARS.contains(time)) { FEWEST_TIMES.1 } else { FEWEST_TIMES.0 };
    if !has_more_than(fewest - 1, times.values.iter().map(|time| time.to_bits())) {
        return None;
    }
    let target = Variable { values: pick(&target.values, rows).into(), categorical: target.categorical };
    let places: Vec<Row> = (0..rows.len() as Row).collect();
    let chance = target.chance_gap(&some_rows(rows.len(), 100_000));
    let mut pairs = neighbours(&places, |place| sort_key(times.values[place as usize]));
    if let Some(groups) = groups {
        // A patient's rows of one day are alike because they are one patient's.
        let visit = |place: Row| (groups.codes[rows[place as usize] as usize], times.values[place as usize]);
        pairs.retain(|&(earlier, later)| visit(earlier) != visit(later));
    }
    let gap = target.mean_gap(&pairs) / chance;
    let changes = (pairs.len() + 1) as f64 * if target.categorical { chance } else { 1.0 };
    // Few batches give few pairs, and a drift among them could hardly meet the usual standard.
    let standard = if 3 * pairs.len() < 2 * rows.len() { 1.8 } else { 3.5 };
    (gap <= MOST_GAP && (1.0 - gap) * changes.sqrt() >= standard).then_some(gap)
}
