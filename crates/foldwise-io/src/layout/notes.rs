//! What the user is told of the parts of a file that are not its table.

use foldwise_core::table::stand_in_name;
use foldwise_core::{Text, text};

pub fn skipped(line: &str) -> Text {
    text!("Skipped a line above the data: \"{line}\".", "已跳过数据上方的一行：“{line}”。")
}

pub fn no_header(columns: usize) -> Text {
    let (first, last) = (stand_in_name(0), stand_in_name(columns.saturating_sub(1)));
    text!(
        "Found no header, so the columns are called {first} to {last}; --header yes reads the first row as names.",
        "未发现表头，各列依次命名为 {first} 至 {last}；若第一行是列名，请加 --header yes。"
    )
}

/// `top` is what the header has above them.
pub fn side_notes(top: &str) -> Text {
    match top {
        "" => text!("Skipped the notes to the right of the table.", "已跳过表格右侧的备注。"),
        _ => text!(
            "Skipped the notes to the right of the table, under \"{top}\". If they are data, delete the blank column before them.",
            "已跳过表格右侧“{top}”下的备注。若它们是数据，请删除其左侧的空白列。"
        ),
    }
}
