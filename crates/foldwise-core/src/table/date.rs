//! Dates as people write them: ISO, day first, month first, with month names, or as 2024年3月5日.

use std::ops::Range;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

use super::number::{is_missing, narrow};
use crate::{Error, Result, usage_error};

/// The seconds in a day.
pub const DAY: f64 = 86_400.0;

/// The numbers that are taken for years when nothing else says that they are.
pub(crate) const YEARS: Range<f64> = 1900.0..2100.0;

/// The order of the parts of a date such as `01/02/03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
    /// Year, month, day.
    YearFirst,
}

impl DateOrder {
    pub(crate) const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    /// The order as `--date-order` takes it.
    pub fn name(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|order| order.name().eq_ignore_ascii_case(typed)).ok_or_else(|| {
            usage_error!(
                "the date order must be dmy, mdy or ymd, not \"{typed}\"",
                "日期顺序应为 dmy、mdy 或 ymd，而不是“{typed}”"
            )
        })
    }
}

/// Whether `cell` is a date in some order.
pub fn is_date(cell: &str) -> bool {
    Written::read(cell)
        .is_some_and(|written| DateOrder::ALL.iter().any(|order| written.seconds(*order).is_some()))
}

/// Whether nearly all of the first of these distinct values are dates.
pub(crate) fn are_dates(levels: &[String]) -> bool {
    let sample: Vec<_> = levels.iter().filter(|level| !is_missing(level)).take(50).collect();
    !sample.is_empty() && 5 * sample.iter().filter(|level| is_date(level)).count() >= 4 * sample.len()
}

/// Seconds since 1970 in ISO form, with the time of day only when there is one.
pub fn spell(seconds: f64) -> String {
    let milliseconds = (seconds * 1e3).round();
    let pattern = if milliseconds % (1e3 * DAY) == 0.0 { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S%.f" };
    Timestamp::from_millisecond(milliseconds as i64)
        .map_or_else(|_| seconds.to_string(), |time| time.strftime(pattern).to_string())
}

/// The start of a day in seconds since 1970, if the calendar has that day.
pub(crate) fn midnight(year: u32, month: u32, day: u32) -> Option<f64> {
    let day = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(day.duration_since(const { date(1970, 1, 1) }).as_secs() as f64)
}

/// Two digits turn over at 69, as in POSIX.
pub(super) fn full_year(two_digits: u32) -> u32 {
    two_digits + if two_digits < 69 { 2000 } else { 1900 }
}

/// A date taken apart, before the order of its numbers is known.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct Written {
    /// Each number with its count of digits, and then zeros.
    numbers: [(u32, u8); 3],
    named_month: Option<u32>,
    says_year_first: bool,
    /// Seconds after midnight, less the offset from UTC.
    clock: f64,
}

pub(super) const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

impl Written {
    pub(crate) fn read(cell: &str) -> Option<Self> {
        if !(5..=60).contains(&cell.len()) || !cell.contains(char::is_numeric) {
            return None;
        }
        Self::in_digits(cell.as_bytes()).or_else(|| Self::in_any_form(cell))
    }

    /// The forms that programs write, such as `2024-03-05T14:19:00` or `5/3/24 14:19`, read in one pass.
    fn in_digits(cell: &[u8]) -> Option<Self> {
        let (mut parts, mut last, (mut number, mut digits)) = ([(0, 0); 6], 0, (0, 0));
        for &byte in cell {
            match (byte, last) {
                (b'0'..=b'9', _) if digits < 4 => {
                    (number, digits) = (10 * number + u32::from(byte - b'0'), digits + 1)
                }
                (b'-' | b'/' | b'.', 0 | 1) | (b' ' | b'T', 2) | (b':', 3 | 4) if digits > 0 => {
                    (parts[last], last, number, digits) = ((number, digits), last + 1, 0, 0);
                }
                _ => return None,
            }
        }
        parts[last] = (number, digits);
        let [first, second, third, (hours, _), (minutes, _), (seconds, _)] = parts;
        (matches!(last, 2 | 4 | 5) && digits > 0 && hours < 24 && minutes < 60 && seconds < 60).then(|| {
            Self {
                numbers: [first, second, third],
                named_month: None,
                says_year_first: false,
                clock: (3600 * hours + 60 * minutes + seconds).into(),
            }
        })
    }

    fn in_any_form(cell: &str) -> Option<Self> {
        let cell = cell.chars().map(narrow).collect::<String>().to_ascii_lowercase();
        let (day, clock) = match cell.find([':', '时', '点']) {
            Some(colon) => {
                let day = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
                (day, read_clock(&cell[day.len()..], day)?)
            }
            None => (cell.as_str(), 0.0),
        };
        let is_filler = |c: char| c.is_ascii_alphanumeric() || " -/.,'年月日号上下午".contains(c);
        let mut named_month = None;
        for word in day.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
            let begins = |name: &&str| word.len() >= 3 && name.starts_with(word);
            match MONTHS.iter().position(begins) {
                Some(month) => named_month = Some(month as u32 + 1),
                None if WEEKDAYS.iter().any(begins)
                    || ["t", "st", "nd", "rd", "th", "at"].contains(&word) => {}
                None => return None,
            }
        }
        let runs = day.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        let mut numbers = [(0, 0); 3];
        for (place, run) in runs.enumerate() {
            *numbers.get_mut(place)? = (run.parse().ok()?, run.len() as u8);
        }
        let is_fraction =
            named_month.is_none() && matches!(numbers, [_, (_, 1..), (_, 0)]) && day.contains(['.', ',']);
        let says_year_first = day.contains('年');
        (day.chars().all(is_filler) && !is_fraction).then_some(Self {
            numbers,
            named_month,
            says_year_first,
            clock,
        })
    }

    /// Whether it opens with its year, so that no order can change it.
    pub(crate) fn is_year_first(&self) -> bool {
        self.says_year_first || self.numbers[0].1 == 4
    }

    /// Seconds since 1970. A year of four digits in front, or a month's name, counts for more than `order`.
    pub(crate) fn seconds(&self, order: DateOrder) -> Option<f64> {
        let year_first = self.is_year_first();
        let count = self.numbers.iter().filter(|(_, digits)| *digits > 0).count();
        let ((year, digits), month, day) = match (&self.numbers[..count], self.named_month) {
            (&[year @ (_, 4)], Some(month)) => (year, month, 1),
            (&[year, (day, _)], Some(month)) if year_first => (year, month, day),
            (&[(day, _), year], Some(month)) => (year, month, day),
            (&[(packed, 8)], None) => ((packed / 10_000, 4), packed / 100 % 100, packed % 100),
            (&[year @ (1700..2300, 4), (month, _)] | &[(month, _), year @ (1700..2300, 4)], None) => {
                (year, month, 1)
            }
            (&[first, second, third], None) => match order {
                _ if year_first => (first, second.0, third.0),
                DateOrder::YearFirst => Some((first, second.0, third.0)).filter(|_| third.1 <= 2)?,
                DateOrder::DayFirst => (third, second.0, first.0),
                DateOrder::MonthFirst => (third, first.0, second.0),
            },
            _ => return None,
        };
        let year = match digits {
            4 => year,
            2 => full_year(year),
            _ => return None,
        };
        midnight(year, month, day).map(|midnight| midnight + self.clock)
    }
}

/// Reads `14:19:00.5+08:00`, `2:19 pm` or `2时19分`. Chinese puts the half of the day `before` the time.
fn read_clock(clock: &str, before: &str) -> Option<f64> {
    let (clock, offset) = match clock.find(['+', '-']) {
        Some(sign) => (&clock[..sign], read_offset(&clock[sign..])?),
        None => (clock, 0.0),
    };
    let digits = clock.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
    let mut words = clock[digits.len()..].split_whitespace();
    let parts = digits.split([':', '时', '点', '分', '秒']).filter(|part| !part.is_empty());
    let parts = parts.map(|part| part.replace(',', ".").parse().ok()).collect::<Option<Vec<f64>>>()?;
    let part = |position: usize| parts.get(position).copied().unwrap_or(0.0);
    let says = |english: &str, chinese: &str| clock.contains(english) || before.contains(chinese);
    let hour = match (says("am", "上午"), says("pm", "下午")) {
        (_, true) => part(0) % 12.0 + 12.0,
        (true, _) => part(0) % 12.0,
        _ => part(0),
    };
    let known = words.all(|word| ["am", "pm", "z", "utc", "gmt"].contains(&word));
    let on_the_dial = (1..=3).contains(&parts.len()) && part(0) <= 24.0 && part(1) < 60.0 && part(2) < 61.0;
    (known && on_the_dial).then(|| hour * 3600.0 + part(1) * 60.0 + part(2) - offset)
}

fn read_offset(offset: &str) -> Option<f64> {
    let digits = offset[1..].trim().replace(':', "");
    let number = f64::from(digits.parse::<u16>().ok()?);
    let minutes =
        if digits.len() <= 2 { number * 60.0 } else { (number / 100.0).floor() * 60.0 + number % 100.0 };
    Some(if offset.starts_with('-') { -60.0 } else { 60.0 } * minutes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_in_digits_read_as_any_other() {
        let days = [
            "2024-03-05",
            "5/3/24",
            "05.03.2024",
            "2024/3-5",
            "2024-03",
            "20240305",
            "1-2-3-4",
            "2024-03-05-",
        ];
        let clocks = [
            "",
            " 14:19",
            "T04:09:59",
            " 4:9:5",
            " 14",
            " 24:00",
            " 14:60",
            " 14:19:00:00",
            " 14:19:00Z",
            " ",
        ];
        let mut read = 0;
        for cell in days.iter().flat_map(|day| clocks.map(|clock| format!("{day}{clock}"))) {
            if let Some(written) = Written::in_digits(cell.as_bytes()) {
                assert_eq!(Some(written), Written::in_any_form(&cell), "{cell}");
                read += 1;
            }
        }
        assert_eq!(read, 4 * 4);
    }
}
