//! A path, or columns in memory, as the library's [`Data`].

use std::path::PathBuf;

use foldwise::table::Column;
use foldwise::{Data, Input, Result, Table};
use foldwise_io::ReadOptions;
use pyo3::prelude::*;

use crate::arrays::Copied;
use crate::options::DataOptions;

#[derive(FromPyObject)]
pub enum Source {
    Path(PathBuf),
    Columns(Vec<Cells>),
}

#[derive(FromPyObject)]
pub enum Cells {
    Numbers(String, Copied<f64>),
    /// A name, each row's index into the words or -1, the words, and whether they stay categories.
    Words(String, Copied<i64>, Vec<String>, bool),
}

impl Cells {
    fn column(self) -> Result<Column> {
        match self {
            Self::Numbers(name, numbers) => Ok(Column::numbers(name, numbers.0)),
            Self::Words(name, codes, words, are_categories) => {
                let cells = codes.0.iter().map(|&code| words.get(code as usize).map_or("", String::as_str));
                if are_categories {
                    Ok(Column::declared(name, cells))
                } else {
                    Column::from_text(name, cells)
                }
            }
        }
    }
}

impl Source {
    fn is_file(&self) -> bool {
        matches!(self, Self::Path(_))
    }

    fn input(self) -> Result<Input> {
        match self {
            Self::Path(path) => Ok(Input::Path(path)),
            Self::Columns(columns) => {
                let columns = columns.into_iter().map(Cells::column).collect::<Result<_>>()?;
                Ok(Input::Table(Table::new(columns).into()))
            }
        }
    }
}

/// The data, and the test table that goes with it.
pub fn open(source: Source, test: Option<Source>, options: DataOptions) -> Result<(Data, Option<Data>)> {
    let (read, roles) = options.resolve()?;
    // With one file and one table in memory, the reading options are about the file.
    let has_file = source.is_file() || test.as_ref().is_some_and(Source::is_file);
    let data = |source: Source| {
        let read = if has_file && !source.is_file() { ReadOptions::default() } else { read.clone() };
        Ok(Data { input: source.input()?, read, roles: roles.clone() })
    };
    Ok((data(source)?, test.map(data).transpose()?))
}
