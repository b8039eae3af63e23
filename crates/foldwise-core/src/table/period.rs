//! Quarters and months that are no dates as they stand, but can order rows: `2024Q1`, `2024年第1季度`, `Jan-24`.

use super::date::{DAY, MONTHS, full_year, midnight};
use super::number::{extent, is_missing};

/// The start of the period in seconds since 1970.
pub(crate) fn start_of(cell: &str) -> Option<f64> {
    let cell = Some(cell).filter(|cell| cell.len() <= 20)?.to_ascii_lowercase();
    let (year, month) = quarter(&cell).or_else(|| short_month(&cell))?;
    midnight(year, month, 1)
}

/// Whether all these distinct values are periods, missing ones aside.
pub(crate) fn are_periods(levels: &[String]) -> bool {
    let mut present = levels.iter().filter(|level| !is_missing(level)).peekable();
    present.peek().is_some() && present.clone().all(|level| start_of(level).is_some()) && !are_days(present)
}

/// Whether cells such as `Jan-24` lie closer together as days of one year than as months of several.
fn are_days<'a>(cells: impl Iterator<Item = &'a String>) -> bool {
    const LEAP_YEAR: u32 = 2000;
    let places = |cell: &String| {
        let (year, month) = short_month(&cell.to_ascii_lowercase())?;
        Some((midnight(LEAP_YEAR, month, year % 100)? / DAY, f64::from(12 * year + month)))
    };
    let span = |places: &[f64]| extent(places).map(|(first, last)| last - first);
    let both: Option<(Vec<f64>, Vec<f64>)> = cells.map(places).collect();
    // Within one month, both readings give the same order.
    both.is_some_and(|(days, months)| {
        span(&days) < span(&months) && months.iter().any(|month| (month - months[0]) % 12.0 != 0.0)
    })
}

fn quarter(cell: &str) -> Option<(u32, u32)> {
    let (year, number) = match cell.strip_suffix("季度") {
        Some(rest) => rest.split_once('年').map(|(year, number)| (year, number.trim_start_matches('第')))?,
        None if cell.starts_with('q') => {
            cell[1..].split_once([' ', '-']).map(|(number, year)| (year, number))?
        }
        None => cell.split_once('q').map(|(year, number)| (year.trim_end_matches([' ', '-']), number))?,
    };
    let place = ["1", "2", "3", "4", "一", "二", "三", "四"].iter().position(|known| *known == number)?;
    Some((year.parse().ok().filter(|year| (1700..2300).contains(year))?, place as u32 % 4 * 3 + 1))
}

/// As a spreadsheet shows a month.
fn short_month(cell: &str) -> Option<(u32, u32)> {
    let (name, year) = cell.split_once('-').filter(|(name, year)| name.len() == 3 && year.len() == 2)?;
    Some((full_year(year.parse().ok()?), MONTHS.iter().position(|month| month.starts_with(name))? as u32 + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_starts_on_its_first_day() {
        for cell in ["2024Q2", "2024-q2", "Q2 2024", "2024年第2季度", "2024年二季度", "Apr-24"] {
            assert_eq!(start_of(cell), Some(1_711_929_600.0), "{cell}");
        }
        for cell in ["2024Q5", "12Q1", "Q2", "q", "季度", "Abc-24", "Apr-2", "24-Apr"] {
            assert_eq!(start_of(cell), None, "{cell}");
        }
    }
}
