//! A date that is spread over columns for the year, the month, and perhaps the day and the hour.

use std::sync::Arc;

use super::Subject;
use crate::table::date::YEARS;
use crate::table::number::any_of;
use crate::table::{Column, Values};
use crate::task::Role;

/// Each part's names, and its greatest value.
const PARTS: [(&[&str], f64); 4] = [
    (&["year", "yr", "年", "年份"], f64::MAX),
    (&["month", "mnth", "mon", "月", "月份"], 12.0),
    (&["day", "日"], 31.0),
    (&["hour", "hr", "时", "小时"], 24.0),
];

pub(super) struct Joined {
    /// The name of the column of years.
    pub year: String,
    /// Numbers in the order of the dates, named by their parts.
    pub dates: Column,
    pub months: Arc<Vec<f64>>,
}

pub(super) fn joined(subject: Subject) -> Option<Joined> {
    let part = |&(names, most): &(&[&str], f64)| {
        let columns = subject.table.columns.iter().zip(&subject.data.columns);
        let mut named = columns.filter(|(column, summary)| {
            names.iter().any(|name| name.eq_ignore_ascii_case(&column.name)) && summary.role != Role::Target
        });
        named.find_map(|(column, _)| match &column.values {
            Values::Numbers(numbers) if !any_of(numbers, |number| number > most) => {
                Some((&*column.name, numbers))
            }
            _ => None,
        })
    };
    let parts: Vec<_> = PARTS.iter().map_while(part).collect();
    let &[(year, years), (_, months), ..] = &parts[..] else { return None };
    let date = |row: usize| parts.iter().fold(0.0, |date, (_, numbers)| 32.0 * date + numbers[row]);
    let name = parts.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    let are_years = years.iter().all(|year| year.is_nan() || YEARS.contains(year));
    are_years.then(|| Joined {
        year: year.to_owned(),
        dates: Column::numbers(name, (0..years.len()).map(date).collect()),
        months: Arc::clone(months),
    })
}
