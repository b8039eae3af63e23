//! File readers and writers for foldwise.
//!
//! [`read`] turns a file of any supported format into a [`Table`]. The format is told from the content.

mod bytes;
mod format;
mod grid;
mod guard;
mod layout;
mod matlab;
mod parquet;
mod samples;
mod source;
mod text;
mod workbook;
mod write;

use std::path::Path;

use foldwise_core::{Result, Table, usage_error};
pub use samples::sample_names;
pub use source::Source;
pub use write::{AtomicFile, refuse_overwrite, write_atomically};

/// What the user says about a file. Whatever is left unset is detected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The sheet of a workbook, by name or by number from 1; or variables of a MATLAB file, such as `X,y`.
    pub sheet: Option<String>,
    /// The encoding of a text file, such as `gbk`.
    pub encoding: Option<String>,
    /// What parts the cells of a text file: one character, `tab` or `space`.
    pub separator: Option<String>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<char>,
    /// What is known from a model's training data.
    pub expected: Expected,
}

/// What a model's training data tells about a later file, which may have too few rows to show it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// Whether the mark is a comma, where the file has commas in its numbers or semicolons between them, and shows no other.
    pub decimal_comma: bool,
    /// The columns that a file to predict must have. A row that names them is the header. In a file of these columns
    /// alone, an empty row among the others is one whose every cell is missing.
    pub features: Vec<String>,
    /// Whether the options were given for training, so that those of another format are passed over.
    pub borrows_options: bool,
}

impl ReadOptions {
    /// Fails if an option is set that means nothing for `format`.
    fn refuse_all_but(&self, allowed: &[&str], format: &str) -> Result<()> {
        let options = [
            ("--sheet", self.sheet.is_some()),
            ("--encoding", self.encoding.is_some()),
            ("--separator", self.separator.is_some()),
            ("--header", self.header.is_some()),
            ("--decimal", self.decimal.is_some()),
        ];
        match options
            .into_iter()
            .find(|(option, is_set)| *is_set && !self.expected.borrows_options && !allowed.contains(option))
        {
            None => Ok(()),
            Some((option, _)) => Err(usage_error!(
                "{option} does not apply to this {format} file; leave it out",
                "{option} 不适用于这个 {format} 文件；请去掉该选项"
            )),
        }
    }
}

/// Reads the table in a file, in standard input (`-`) or in a built-in sample (`sample:NAME`).
///
/// Large files are parsed on the current rayon pool.
///
/// ```
/// let table = foldwise_io::read("sample:iris", &Default::default())?;
/// assert_eq!((table.rows(), table.columns.len()), (150, 5));
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub fn read(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Table> {
    Source::open(source, options)?.table()
}
