//! Matches the lines of another table to the data's rows, by an identifier that both have.

use std::collections::HashMap;

use super::identifier::Identifier;
use crate::table::{Column, cell_error, excerpt, stand_in_name, undefused};
use crate::{Result, Row, Table, text};

/// The first column of `lines` that names the rows of `data` one to one, and each line's row there.
///
/// With none, lines can only be matched by position, so a shared column that shows another order is an error. The
/// columns with the `own` names say something else, whatever the data has under them.
pub fn rows_by_identifier<'a>(
    lines: &'a Table,
    data: &Table,
    own: &[&str],
) -> Result<Option<(&'a Column, Vec<Row>)>> {
    // A frame's index has no name, and starts again from 0 in each file that is made from it.
    let named =
        data.columns.iter().enumerate().filter(|(position, key)| key.name != stand_in_name(*position));
    let shared = named.filter_map(|(position, key)| Some((position, key, lines.column_called(&key.name)?)));
    let mut reordered = None;
    for (position, key, column) in shared {
        let is_own = own.iter().any(|name| key.name.eq_ignore_ascii_case(name));
        let moved = first_moved(column, key).filter(|_| !is_own);
        reordered = reordered.or(moved.map(|line| (line, key, column)));
        if moved.is_none() && Identifier::detect(data, position).is_none() {
            continue;
        }
        let rows: HashMap<_, Row> = (0..data.rows() as Row).map(|row| (key.cell(row), row)).collect();
        if rows.len() < data.rows() {
            continue;
        }
        let row_of = |line: usize| {
            let cell = column.cell(line as Row);
            rows.get(&cell).or_else(|| rows.get(undefused(&cell))).copied().ok_or_else(|| {
                let cell = excerpt(&cell);
                let fault = text!(
                    "no row of the data has \"{cell}\" here; correct it, or number the rows from 1 in a column \"row\"",
                    "数据中没有哪一行在该列的取值为“{cell}”；请更正，或添加“row”列写明行号（从 1 开始）"
                );
                cell_error(line, &column.name, fault)
            })
        };
        return (0..lines.rows()).map(row_of).collect::<Result<_>>().map(|rows| Some((column, rows)));
    }
    let Some((line, key, column)) = reordered else { return Ok(None) };
    let (cell, due) = (excerpt(&column.cell(line)), excerpt(&key.cell(line)));
    let fault = text!(
        "\"{cell}\" stands where the data has \"{due}\", so the rows are in another order; number them from 1 in a column \"row\"",
        "此处是“{cell}”，而数据中是“{due}”，可见行的顺序不同；请添加“row”列写明行号（从 1 开始）"
    );
    Err(cell_error(line as usize, &column.name, fault))
}

/// The first line at which `column` differs from `key`, if it has the same cells in another order.
fn first_moved(column: &Column, key: &Column) -> Option<Row> {
    let rows = Some(0..key.rows() as Row).filter(|rows| rows.len() == column.rows())?;
    let line = rows.clone().find(|&row| column.cell(row) != key.cell(row))?;
    let [own, others] = [column, key].map(|column| {
        let mut cells = Vec::from_iter(rows.clone().map(|row| column.cell(row)));
        cells.sort_unstable();
        cells
    });
    (own == others).then_some(line)
}
