//! A table's column as the times that splits must follow.

use super::features::{check_magnitude, numbers_in};
use super::identifier::is_named_id;
use super::{DateOrder, Times, pick_numbered, words_of};
use crate::table::date::{DAY, Written, YEARS, are_dates, is_date, midnight, spell};
use crate::table::number::{extent, is_missing_number};
use crate::table::period::{are_periods, start_of};
use crate::table::{Column, Values, cell_error, excerpt, has_more_than};
use crate::{Error, Result, Text, text};

/// `column` as times, on the rows with these numbers. A row with no time is an error.
pub fn times_of(column: &Column, row_numbers: &[u32], date_order: Option<DateOrder>) -> Result<Times> {
    let name = column.name.clone();
    let (mut values, dates) = match &column.values {
        Values::Text { levels, .. } if are_dates(levels) => {
            (pick_numbered(&seconds_in(column, date_order)?, row_numbers), true)
        }
        Values::Text { codes, levels } if are_periods(levels) => {
            let starts: Vec<f64> = levels.iter().map(|level| start_of(level).unwrap_or(f64::NAN)).collect();
            let start = |code: u32| starts.get(code as usize).copied().unwrap_or(f64::NAN);
            (pick_numbered(codes, row_numbers).into_iter().map(start).collect(), true)
        }
        _ => {
            let all = numbers_in(column, not_a_time)?;
            let numbers = pick_numbered(&all, row_numbers);
            check_magnitude(&name, &numbers, row_numbers)?;
            refuse_short_months(&name, &all)?;
            match numbered_dates(&name, &numbers) {
                Some(seconds) => (seconds, true),
                None if let Some(spelled) = with_year_last(&name, &all) => {
                    return times_of(&spelled, row_numbers, date_order);
                }
                None => (numbers, false),
            }
        }
    };
    if matches!(column.values, Values::Text { .. }) && dates {
        settle_century(&mut values, |place| column.cell(row_numbers[place] - 1).into_owned());
    }
    if let Some(position) = values.iter().position(|value| value.is_nan()) {
        let row = row_numbers[position] - 1;
        let fault = match column.cell(row) {
            cell if is_missing_number(&cell) => {
                text!("the time is missing; fill it in, or remove the row", "缺少时间；请补全，或删除该行")
            }
            cell => not_a_time(excerpt(&cell)),
        };
        return Err(cell_error(row as usize, &name, fault));
    }
    Ok(Times { name, values, dates })
}

/// Years of two digits turn over after 2068. Those that then lie nearer to the others a century earlier are moved there.
fn settle_century(seconds: &mut [f64], cell: impl Fn(usize) -> String) {
    const CENTURY: f64 = 36_525.0 * DAY;
    /// The start of 2039, before which a date is not doubted.
    const FAR_AHEAD: f64 = 25_202.0 * DAY;
    let Some((first, last)) = extent(seconds).filter(|(_, last)| *last >= FAR_AHEAD) else { return };
    let latest = seconds.iter().position(|time| *time == last).map(cell).unwrap_or_default();
    if latest.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 4) {
        return;
    }
    let mut sorted: Vec<f64> = seconds.iter().copied().filter(|time| !time.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let widest = sorted.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    if let Some(&[before, _]) = widest.filter(|gap| gap[1] - gap[0] > first + CENTURY - last) {
        seconds.iter_mut().filter(|time| **time > before).for_each(|time| *time -= CENTURY);
    }
}

/// Fails on months written as 2024.1 to 2024.12, among which October has become January.
fn refuse_short_months(name: &str, numbers: &[f64]) -> Result<()> {
    let hundredths = |number: f64| (100.0 * number.fract() * 1e4).round() / 1e4;
    let is_late = |number: f64| [11.0, 12.0].contains(&hundredths(number));
    let is_month = |&number: &f64| {
        YEARS.contains(&number)
            && (is_late(number) || (hundredths(number) % 10.0 == 0.0 && number.fract() > 0.0))
    };
    let present = || numbers.iter().filter(|number| !number.is_nan());
    let is_evident = present().all(is_month) && present().any(|&number| hundredths(number) >= 20.0);
    let Some(row) = numbers.iter().position(|&number| is_evident && is_late(number)) else { return Ok(()) };
    let fault = text!(
        "these are months, but as numbers 2024.10 is 2024.1 and comes before 2024.2; write them as 2024-10",
        "该列是月份，但作为数值时 2024.10 等于 2024.1，且排在 2024.2 之前；请写成 2024-10"
    );
    Err(cell_error(row, name, fault))
}

/// Numbers that end in their year, as 31032024, 032024 and 03.2024 do, as dates with strokes.
fn with_year_last(name: &str, numbers: &[f64]) -> Option<Column> {
    let spelled = |&number: &f64| {
        if number.is_nan() {
            return Some(String::new());
        }
        let digits = if number < 13.0 { (number * 1e10).round() / 1e6 } else { number };
        let (opening, year) = ((digits / 1e4) as u32, digits % 1e4);
        let cell = match opening {
            ..100 => format!("{opening}/{year}"),
            _ => format!("{}/{}/{year}", opening / 100, opening % 100),
        };
        Some(cell).filter(|cell| YEARS.contains(&year) && year.fract() == 0.0 && is_date(cell))
    };
    let cells: Vec<String> = numbers.iter().map(spelled).collect::<Option<_>>()?;
    // A counter may pass through such numbers, but does not start its last four digits again.
    has_more_than(2, cells.iter().map(|cell| cell.rsplit_once('/').map(|(opening, _)| opening)))
        .then(|| Column::categories(name, cells))
}

fn not_a_time(cell: String) -> Text {
    text!(
        "\"{cell}\" cannot be read as a time like the rest; write dates as 2024-03-05, or check --date-order",
        "“{cell}”无法与该列其余内容一样读作时间；请把日期写成 2024-03-05，或检查 --date-order"
    )
}

/// Dates that were saved as numbers: 20240305, or a spreadsheet's count of days under a name that says so.
fn numbered_dates(name: &str, numbers: &[f64]) -> Option<Vec<f64>> {
    let says_date = || ["date", "day", "日期"].iter().any(|word| name.to_lowercase().contains(word));
    seconds_of(numbers, packed).or_else(|| seconds_of(numbers, serial).filter(|_| says_date()))
}

/// `numbers` as seconds since 1970, if they are dates even though nobody has called the column a time.
///
/// That takes plain signs: `days` may be an amount.
pub fn evident_dates(name: &str, numbers: &[f64]) -> Option<Vec<f64>> {
    /// About one eight-digit number in thirty reads as a date.
    const BY_CHANCE: usize = 3;
    /// A spreadsheet's count for the year 2050.
    const LAST_DAY: f64 = 54_789.0;
    let are_many = |seconds: &[f64]| {
        has_more_than(BY_CHANCE, seconds.iter().filter(|time| !time.is_nan()).map(|time| time.to_bits()))
    };
    let packed = seconds_of(numbers, packed).filter(|seconds| are_many(seconds) || names_a_date(name));
    let counted = || seconds_of(numbers, |days| serial(days).filter(|_| days < LAST_DAY));
    packed.or_else(|| counted().filter(|_| names_a_date(name))).filter(|_| !is_named_id(name))
}

/// Whether `name` is that of a date, and not of an amount on one, as `sales to date` or `到期日期余额` is.
fn names_a_date(name: &str) -> bool {
    const LINKS: [&str; 9] = ["to", "at", "on", "by", "per", "of", "since", "until", "from"];
    let words = words_of(name);
    let in_english = words
        .iter()
        .position(|word| word == "date" || word == "datetime")
        .is_some_and(|place| !words[..place].iter().skip(1).any(|word| LINKS.contains(&word.as_str())));
    let ends_the_name = |(_, rest): (&str, &str)| rest == "时间" || !rest.starts_with(char::is_alphabetic);
    in_english || name.rsplit_once("日期").is_some_and(ends_the_name)
}

/// Each of `numbers` as seconds since 1970, if `read` takes all that are not missing.
fn seconds_of(numbers: &[f64], read: fn(f64) -> Option<f64>) -> Option<Vec<f64>> {
    numbers.iter().map(|&number| if number.is_nan() { Some(number) } else { read(number) }).collect()
}

fn packed(number: f64) -> Option<f64> {
    let digits = Some(number as u32).filter(|_| (1.7e7..2.3e7).contains(&number) && number.fract() == 0.0)?;
    midnight(digits / 10_000, digits / 100 % 100, digits % 100)
}

fn serial(days: f64) -> Option<f64> {
    const SPREADSHEET_DAYS_TO_1970: f64 = 25_569.0;
    (1e4..8e4).contains(&days).then(|| ((days - SPREADSHEET_DAYS_TO_1970) * DAY).round())
}

/// Every row of a column of dates in seconds since 1970, with NaN where it is missing.
pub(super) fn seconds_in(column: &Column, date_order: Option<DateOrder>) -> Result<Vec<f64>> {
    let (codes, _) = column.as_text();
    let (_, seconds) = read_dates(column, date_order)?;
    Ok(codes.iter().map(|&code| seconds.get(code as usize).copied().unwrap_or(f64::NAN)).collect())
}

/// The one order that reads every date in `column`, and the seconds of each distinct value.
pub(super) fn read_dates(column: &Column, date_order: Option<DateOrder>) -> Result<(DateOrder, Vec<f64>)> {
    let (codes, levels) = column.as_text();
    let blame = |level: usize, fault: Text| -> Error {
        cell_error(codes.iter().position(|&code| code as usize == level).unwrap_or(0), &column.name, fault)
    };
    let written: Vec<Option<Written>> = levels.iter().map(|level| Written::read(level)).collect();
    let read_all = |order| {
        let read = |level: usize| match &written[level] {
            Some(written) => written.seconds(order).ok_or(level),
            None => is_missing_number(&levels[level]).then_some(f64::NAN).ok_or(level),
        };
        (0..levels.len()).map(read).collect::<Result<Vec<f64>, usize>>()
    };
    let (mut readings, mut furthest) = (Vec::new(), 0);
    let orders = DateOrder::ALL.into_iter().filter(|order| date_order.is_none_or(|given| given == *order));
    let differ = !written.iter().flatten().all(Written::is_year_first);
    for order in orders.take(if differ { DateOrder::ALL.len() } else { 1 }) {
        match read_all(order) {
            Ok(seconds) => readings.push((order, seconds)),
            Err(level) => furthest = furthest.max(level),
        }
    }
    let mut readings = readings.into_iter();
    let (order, seconds) =
        readings.next().ok_or_else(|| blame(furthest, not_a_time(excerpt(&levels[furthest]))))?;
    for (other_order, other) in readings {
        if let Some(level) = (0..levels.len()).find(|&level| (seconds[level] - other[level]).abs() > 0.0) {
            let (cell, first, second) = (&levels[level], spell(seconds[level]), spell(other[level]));
            let (order, other_order) = (order.name(), other_order.name());
            let fault = text!(
                "\"{cell}\" could be {first} or {second}; say which with --date-order {order} or --date-order {other_order}",
                "“{cell}”既可能是 {first}，也可能是 {second}；请用 --date-order {order} 或 --date-order {other_order} 指明"
            );
            return Err(blame(level, fault));
        }
    }
    Ok((order, seconds))
}
