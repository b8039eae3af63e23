//! Matches the lines of another table to the data's rows, by an identifier that both have.

use std::collections::HashMap;

use super::identifier::Identifier;
use crate::table::{Column, cell_error, excerpt, stand_in_name, undefused};
use crate::{Result, Row, Table, text};

/// The first column of `lines` that names the rows of `data` one to one, and each line's row there.
pub fn rows_by_identifier<'a>(lines: &'a Table, data: &Table) -> Result<Option<(&'a Column, Vec<Row>)>> {
    // A frame's index has no name, and starts again from 0 in each file that is made from it.
    let named =
        data.columns.iter().enumerate().filter(|(position, key)| key.name != stand_in_name(*position));
    let shared = named.filter_map(|(position, key)| Some((position, key, lines.column_called(&key.name)?)));
    for (_, key, column) in shared.filter(|(position, ..)| Identifier::detect(data, *position).is_some()) {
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
    Ok(None)
}
