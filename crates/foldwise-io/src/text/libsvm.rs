//! LIBSVM text: a label, then `index:value` for each feature that is not zero.

use foldwise_core::table::{Cells, Column, Decimal, cell_error, excerpt};
use foldwise_core::{Result, text};

use super::file::{Body, TextFile};
use super::syntax::{Separator, Syntax};
use crate::bytes::check_expanded;

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_ascii_whitespace()
}

fn pair(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, fast_float2::parse(value).ok()?))
}

pub fn is_libsvm(head: &str) -> bool {
    let mut lines = head.lines().filter(|line| words(line).nth(1).is_some()).take(3).peekable();
    let is_row = |line: &str| {
        words(line)
            .next()
            .is_some_and(|label| !label.contains([',', ';', '/']) && label.matches('-').count() < 2)
            && words(line).skip(1).take(3).all(|word| word.starts_with("qid:") || pair(word).is_some())
    };
    head.contains(':') && lines.peek().is_some() && lines.all(is_row)
}

/// The features, named by their indices, then any `qid`, then `label`.
pub fn read(file: TextFile) -> Result<(Vec<Column>, Body)> {
    let (syntax, range) = (Syntax { separator: Separator::Spaces, quotes: *b"\0\0" }, file.start..file.end());
    let is_aside = Box::new(|line: &str| words(line).next().is_none());
    let body = Body { file, syntax, header: String::new(), range, is_aside, keeps_empty_rows: false };
    let mut rows = Rows::default();
    body.each_batch(|first_row, lines| {
        (first_row..).zip(lines).try_for_each(|(row, line)| rows.read(row, line))?;
        check_expanded(first_row + lines.len(), rows.last_index)
    })?;
    Ok((rows.columns()?, body))
}

/// The cells are kept sparse until the table's size is known to be within the limits.
#[derive(Default)]
struct Rows {
    labels: Cells,
    queries: Cells,
    cells: Vec<(usize, usize, f64)>,
    last_index: usize,
}

impl Rows {
    fn read(&mut self, row: usize, line: &str) -> Result<()> {
        let mut words = words(line).peekable();
        self.labels.push(words.next_if(|label| !label.contains(':')).unwrap_or_default());
        self.queries.push(words.next_if(|word| word.starts_with("qid:")).map_or("", |word| &word[4..]));
        for word in words {
            let Some((index, value)) = pair(word) else {
                let (index, word) = (excerpt(word.split(':').next().unwrap_or_default()), excerpt(word));
                let fault = text!(
                    "\"{word}\" is not of the form index:value; correct it, and check that the file was not cut short",
                    "“{word}”不是 序号:取值 的形式；请更正，并检查文件是否被截断"
                );
                return Err(cell_error(row, &index, fault));
            };
            self.last_index = self.last_index.max(index);
            self.cells.push((row, index, value));
        }
        Ok(())
    }

    fn columns(self) -> Result<Vec<Column>> {
        let first_index = usize::from(self.cells.iter().all(|(_, index, _)| *index > 0));
        let mut features = vec![vec![0.0; self.labels.iter().len()]; self.last_index + 1];
        self.cells.into_iter().for_each(|(row, index, value)| features[index][row] = value);
        let features = features.into_iter().enumerate().skip(first_index);
        let mut columns: Vec<_> =
            features.map(|(index, values)| Column::numbers(index.to_string(), values)).collect();
        if self.queries.iter().any(|query| !query.is_empty()) {
            columns.push(Column::typed("qid", &self.queries, Decimal::default())?);
        }
        columns.push(Column::typed("label", &self.labels, Decimal::default())?);
        Ok(columns)
    }
}
