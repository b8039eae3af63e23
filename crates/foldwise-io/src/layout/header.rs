//! Tells a header from the titles above it, and from the units and data below.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;

use foldwise_core::table::date::is_date;
use foldwise_core::table::number::{Mark, bound_in, is_number, parse};

use super::{cell, commonest, filled, tally};

/// The first rows of a file, and what most of them look like.
pub struct Sample<'a> {
    pub rows: &'a [Vec<Cow<'a, str>>],
    /// The rows far enough down to be data.
    body: &'a [Vec<Cow<'a, str>>],
    pub width: usize,
    usually_filled: usize,
    pub is_numeric: Vec<bool>,
}

impl<'a> Sample<'a> {
    pub fn new(rows: &'a [Vec<Cow<'a, str>>]) -> Self {
        let body = &rows[(rows.len() / 2).min(30)..];
        let width = commonest(body.iter().map(Vec::len)).unwrap_or(0);
        let usually_filled = commonest(body.iter().map(|row| filled(row))).unwrap_or(0);
        let is_numeric = |position| {
            let (first, second) = body.split_at(body.len().div_ceil(2));
            let of = |rows: &[Vec<Cow<str>>]| tally(rows.iter().map(|row| cell(row, position)));
            let (numbers, words) = of(first);
            let (more_numbers, more_words) = if numbers == first.len() { (0, 0) } else { of(second) };
            numbers + more_numbers >= (words + more_words).max(1)
        };
        Self { rows, body, width, usually_filled, is_numeric: (0..width).map(is_numeric).collect() }
    }

    /// The header's row, if there is one, and the first row of data.
    pub fn find_header(&self, has_header: Option<bool>) -> (Option<usize>, usize) {
        let rows = self.rows;
        let solid = rows.iter().position(|row| self.is_solid(row)).unwrap_or(0);
        let may_name = |row: &usize| self.is_broad(&rows[*row]) && !self.is_data(*row);
        let has_data = |at: &usize| self.body.iter().any(|row| !cell(row, *at).is_empty());
        let fullest = (0..solid).filter(may_name).rev().max_by_key(|&row| {
            let row = &rows[row];
            let named = (0..row.len()).filter(|&at| !row[at].is_empty()).filter(has_data).count();
            (Reverse(row.len().abs_diff(self.width).min(2)), named, filled(row))
        });
        let header = match has_header {
            Some(false) => None,
            Some(true) => fullest.or(Some(solid)),
            None => fullest.or(Some(solid).filter(|row| self.passes_for_header(*row))),
        };
        let is_data = |row: &usize| match header {
            Some(_) => *row >= solid || self.is_data(*row) || !self.is_units(&rows[*row]),
            None => {
                *row >= solid
                    || self.is_data(*row)
                    || (rows[*row].len() == self.width && self.is_broad(&rows[*row]))
            }
        };
        (header, (header.map_or(0, |row| row + 1)..rows.len()).find(is_data).unwrap_or(rows.len()))
    }

    /// The names in row `upper` and the next, if that only divides the names that span several columns.
    ///
    /// The lower row then looks like data when its names are numbers, as years and wavelengths are.
    pub fn two_row_header(&self, upper: usize) -> Option<Vec<Cow<'a, str>>> {
        let (upper, lower) = (&self.rows[upper], self.rows.get(upper + 1)?);
        let has_data = |at: &usize| self.body.iter().any(|row| !cell(row, *at).is_empty());
        let columns: Vec<usize> = (0..self.width).filter(has_data).collect();
        let is_spanned = |at: usize| {
            cell(upper, at).is_empty()
                || (columns.binary_search(&(at + 1)).is_ok() && cell(upper, at + 1).is_empty())
        };
        let (spanned, single): (Vec<usize>, Vec<usize>) = columns.iter().partition(|&&at| is_spanned(at));
        let divides = !cell(upper, *columns.first()?).is_empty()
            && !spanned.is_empty()
            && !single.is_empty()
            && spanned.iter().all(|&at| !cell(lower, at).is_empty())
            && single.iter().all(|&at| ["", cell(upper, at)].contains(&cell(lower, at)));
        let name = |at: usize| lower.get(at).filter(|name| !name.is_empty()).or(upper.get(at)).cloned();
        divides.then(|| (0..self.width).map(|at| name(at).unwrap_or_default()).collect())
    }

    fn tally_numeric(&self, row: &[Cow<str>]) -> (usize, usize) {
        // Over a column of amounts, a date is a name: sales by month.
        let as_name = |at: usize| {
            !is_number(cell(row, at))
                && is_date(cell(row, at))
                && self.body.iter().any(|other| is_number(cell(other, at)))
        };
        tally(
            (0..self.width)
                .filter(|&at| self.is_numeric[at])
                .map(|at| if as_name(at) { "name" } else { cell(row, at) }),
        )
    }

    /// Whether `row` spans the table, as a title does not.
    fn is_broad(&self, row: &[Cow<str>]) -> bool {
        let has_row_names = self.width == 2 && row.len() == 2 && row[0].is_empty();
        2 * filled(row) > self.usually_filled || has_row_names
    }

    /// Whether `row` has the shape of the data, and numbers where the data has them.
    fn is_solid(&self, row: &[Cow<str>]) -> bool {
        let (numbers, words) = self.tally_numeric(row);
        let fits =
            if self.is_numeric.contains(&true) { numbers > words } else { row.len() + 1 >= self.width };
        fits && self.is_broad(row) && (row.len() + 1 >= self.width || words == 0) && !row[0].starts_with("# ")
    }

    /// Whether a row above the first solid one is data all the same, with gaps or a slip in it.
    fn is_data(&self, row: usize) -> bool {
        let (numbers, words) = self.tally_numeric(&self.rows[row]);
        let is_fraction =
            |cell: &Cow<str>| parse(cell, Mark::Point).is_some_and(|number| number.fract() != 0.0);
        self.rows[row].len() == self.width
            && (numbers > 0 || words == 0)
            && (self.recurring(row) > 0
                || self.rows[row].iter().any(is_fraction)
                || (words == 0 && numbers == filled(&self.rows[row])))
    }

    /// Units, or names in a second language: words where the data has numbers, and nothing like the data.
    fn is_units(&self, row: &[Cow<str>]) -> bool {
        let (numbers, words) = self.tally_numeric(row);
        let bounds = row.iter().filter(|cell| bound_in(cell).is_some()).count();
        let is_rule = row.iter().all(|cell| cell.chars().all(|c| "-=:+".contains(c)));
        let is_known = |at: usize| self.body.iter().any(|other| cell(other, at) == cell(row, at));
        let has_category =
            (0..self.width).any(|at| !self.is_numeric[at] && !cell(row, at).is_empty() && is_known(at));
        is_rule || (words > numbers + 2 * bounds && !has_category)
    }

    /// How many cells of `row`, in columns of text, come again further down.
    fn recurring(&self, row: usize) -> usize {
        let recurs = |&at: &usize| {
            let value = cell(&self.rows[row], at);
            let later = self.rows[row + 1..].iter().filter(|later| **later != self.rows[row]);
            !self.is_numeric[at]
                && !value.is_empty()
                && later.into_iter().any(|later| cell(later, at) == value)
        };
        (0..self.width).filter(recurs).count()
    }

    /// Whether a row that could be data names the columns: new words over text, or numbers in a series.
    fn passes_for_header(&self, row: usize) -> bool {
        let (cells, recurring) = (&self.rows[row], self.recurring(row));
        if !self.is_numeric.contains(&true) {
            return 2 * recurring < self.width;
        }
        let numbers: Vec<f64> = cells.iter().filter_map(|cell| parse(cell, Mark::Point)).collect();
        let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let is_even =
            steps.iter().all(|step| *step == steps[0]) && numbers.iter().all(|number| number.fract() == 0.0);
        let is_ordered = steps.iter().all(|step| *step > 0.0) || steps.iter().all(|step| *step < 0.0);
        let is_series = !steps.is_empty() && is_ordered && (is_even || steps.len() >= 7);
        let has_fractions = self.body.iter().flatten().any(|cell| cell.contains(['.', ',']));
        let counts_columns = is_even
            && steps.len() >= 2
            && steps[0] == 1.0
            && numbers[0] <= 1.0
            && (has_fractions || steps.len() >= 5);
        let repeats = |at: usize| {
            2 * self.body.iter().map(|row| cell(row, at)).collect::<HashSet<_>>().len() <= self.body.len()
        };
        let has_word = self.tally_numeric(cells).1 > 0;
        let has_new_category = (0..self.width).any(|at| !self.is_numeric[at] && repeats(at));
        let signs = [is_series, has_word, has_new_category].into_iter().filter(|sign| *sign).count();
        recurring == 0 && (counts_columns || signs >= 2)
    }
}

/// Whether `row` holds each of some `expected` names.
pub fn names_all(row: &[Cow<str>], expected: &[String]) -> bool {
    let cells = || row.iter().map(|cell| &**cell).collect::<HashSet<_>>();
    expected.first().is_some_and(|first| row.iter().any(|cell| cell == first))
        && cells().is_superset(&expected.iter().map(String::as_str).collect())
}

/// A name, perhaps empty, for each cell of a row. R writes no name over its row names.
pub fn name_each_cell<'a>(
    header: &[Cow<'a, str>],
    data: &[Vec<Cow<str>>],
    width: usize,
) -> Vec<Cow<'a, str>> {
    let mut names = header.to_vec();
    names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).to_owned().into();
    if names.len() == width + 1 && names[0] == "#" {
        names.remove(0);
    }
    if names.len() + 1 == width && data.iter().any(|row| !cell(row, width - 1).is_empty()) {
        let firsts: HashSet<&str> = data.iter().map(|row| cell(row, 0)).collect();
        let has_fraction =
            firsts.iter().any(|first| parse(first, Mark::Point).is_some_and(|n| n.fract() != 0.0));
        let are_row_names = 10 * firsts.len() >= 9 * data.len() && !has_fraction;
        names.insert(if are_row_names { 0 } else { width - 1 }, Cow::default());
    }
    names
}
