//! An opened input of any format: its columns, and its rows as they were written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use foldwise_core::table::number::Mark;
use foldwise_core::table::{Column, Origin, defused};
use foldwise_core::{Result, Row, Table};

use crate::bytes::{Bytes, damaged};
use crate::format::{Format, unknown_format};
use crate::text::{Body, Delimited, TextFile, arff, libsvm};
use crate::{ReadOptions, matlab, parquet, workbook};

/// A file, standard input or a sample, opened so that it can be read more than once.
///
/// Delimited UTF-8 text stays on disk, so a few of its columns can be read and its rows copied in little memory.
pub struct Source {
    origin: Origin,
    content: Content,
    /// The positions of the columns that may have a fault.
    spared: HashSet<usize>,
}

enum Content {
    Delimited(Box<Delimited>),
    /// A format that is read whole, with its lines and extension if it is text.
    Loaded {
        columns: Vec<Column>,
        text: Option<(Body, &'static str)>,
    },
}

impl Source {
    /// Opens a file, standard input (`-`) or a built-in sample (`sample:NAME`).
    pub fn open(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::open_with(source, options, true)
    }

    /// As [`open`](Self::open), with or without the file's hash, which is much of the cost of reading one column.
    pub fn open_with(source: impl AsRef<Path>, options: &ReadOptions, with_hash: bool) -> Result<Self> {
        let name = source.as_ref().display().to_string();
        let bytes = Bytes::open(source.as_ref()).map_err(|error| error.within(&name))?;
        Self::new(name, bytes, options, with_hash)
    }

    /// Opens the content of a file that is already in memory. Messages call it `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        Self::new(name.into(), Bytes::Memory(bytes.into()), options, true)
    }

    fn new(name: String, bytes: Bytes, options: &ReadOptions, with_hash: bool) -> Result<Self> {
        let mut origin = Origin { file: Some(name), ..Origin::default() };
        let content =
            Content::open(bytes, options, with_hash, &mut origin).map_err(|error| origin.blame(error))?;
        Ok(Self { origin, content, spared: HashSet::new() })
    }

    /// Lets the columns at these positions, which nobody needs, stay text where their numbers cannot be read.
    pub fn spare(&mut self, positions: impl IntoIterator<Item = usize>) {
        self.spared.extend(positions);
    }

    /// Has the columns at these positions keep the text of classes such as `01`, which takes longer to read.
    pub fn keep_labels(&mut self, positions: impl IntoIterator<Item = usize>) {
        if let Content::Delimited(text) = &mut self.content {
            text.labels.extend(positions);
        }
    }

    /// The names of the columns.
    pub fn names(&self) -> Vec<&str> {
        match &self.content {
            Content::Delimited(text) => text.layout.names.iter().map(String::as_str).collect(),
            Content::Loaded { columns, .. } => columns.iter().map(|column| column.name.as_str()).collect(),
        }
    }

    /// The whole table.
    pub fn table(&self) -> Result<Table> {
        self.table_as_written(|_| false)
    }

    /// The whole table. The columns that `as_written` picks stay text: `007` is not read as 7.
    pub fn table_as_written(&self, as_written: impl Fn(&str) -> bool + Sync) -> Result<Table> {
        self.select(&(0..self.names().len()).collect::<Vec<_>>(), &as_written)
    }

    /// A table of the columns at these positions among [`names`](Self::names), in the file's order.
    pub fn columns(&self, positions: &[usize]) -> Result<Table> {
        self.select(positions, &|_| false)
    }

    fn select(&self, positions: &[usize], as_written: &(dyn Fn(&str) -> bool + Sync)) -> Result<Table> {
        let mut positions = positions.to_vec();
        positions.sort_unstable();
        positions.dedup();
        let columns = match &self.content {
            Content::Delimited(text) => text.columns(&positions, as_written),
            Content::Loaded { columns, .. } => {
                let select = |column: &Column| {
                    let cells = if as_written(&column.name) { column.as_written() } else { column };
                    Column { name: column.name.clone(), ..cells.clone() }
                };
                Ok(positions.iter().map(|&at| select(&columns[at])).collect())
            }
        };
        let table = columns.map(|mut columns: Vec<Column>| {
            for (column, position) in columns.iter_mut().zip(&positions) {
                column.fault.take_if(|_| self.spared.contains(position) || as_written(&column.name));
            }
            Table { columns, origin: self.origin.clone() }
        });
        table.and_then(|table| table.check().map(|()| table)).map_err(|error| self.origin.blame(error))
    }

    /// The usual extension of a file that holds [`header_bytes`](Self::header_bytes) and some of the rows.
    pub fn extension(&self) -> &'static str {
        match &self.content {
            Content::Delimited(text) => text.extension(),
            Content::Loaded { text, .. } => text.as_ref().map_or("csv", |(_, extension)| extension),
        }
    }

    /// What a file of some of these rows must open with: the header, in the input's encoding.
    pub fn header_bytes(&self) -> Vec<u8> {
        match self.body() {
            Ok(body) => body.file.encode_opening(&body.header),
            // Without a byte-order mark, Excel misreads any text beyond ASCII.
            Err(_) => ["\u{feff}".as_bytes(), &csv_line(self.names().into_iter().map(Cow::from))].concat(),
        }
    }

    /// Hands `take` each data row as it was written, with a line end. Formats that are not text give CSV.
    pub fn each_row(&self, mut take: impl FnMut(Row, &[u8]) -> Result<()>) -> Result<()> {
        match self.body() {
            Ok(body) => body.each_row(take),
            Err(columns) => (0..columns.first().map_or(0, Column::rows) as Row).try_for_each(|row| {
                take(row, &csv_line(columns.iter().map(|column| column.as_written().cell(row))))
            }),
        }
    }

    /// The lines of a text format, or else the columns.
    fn body(&self) -> Result<&Body, &[Column]> {
        match &self.content {
            Content::Delimited(text) => Ok(&text.body),
            Content::Loaded { columns, text } => text.as_ref().map(|(body, _)| body).ok_or(columns),
        }
    }
}

fn csv_line<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> Vec<u8> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    line.write_record(cells.map(|cell| defused(&cell).into_owned())).expect("memory takes any write");
    line.into_inner().expect("memory takes any write")
}

impl Content {
    fn open(mut bytes: Bytes, options: &ReadOptions, with_hash: bool, origin: &mut Origin) -> Result<Self> {
        let format_of = |bytes: &Bytes| Format::of(bytes.slice(0..16, &mut Vec::new())?);
        let (hash, mut is_utf8) = bytes.survey(with_hash)?;
        origin.hash = hash;
        if format_of(&bytes)? == Format::Gzip {
            bytes = bytes.gunzip()?;
            is_utf8 = bytes.survey(false)?.1;
        }
        let columns = match format_of(&bytes)? {
            Format::Gzip => return Err(damaged("gzip", "packed twice")),
            Format::Text => {
                return Self::text(
                    TextFile::decode(bytes, is_utf8, options.encoding.as_deref())?,
                    options,
                    origin,
                );
            }
            Format::Workbook => {
                options.refuse_all_but(&["--sheet", "--header", "--decimal"], "Excel")?;
                workbook::read(&bytes.whole()?, options, origin)?
            }
            Format::Matlab => {
                options.refuse_all_but(&["--sheet", "--header", "--decimal"], "MAT")?;
                matlab::read(&bytes.whole()?, options, origin)?
            }
            Format::Parquet => {
                options.refuse_all_but(&[], "Parquet")?;
                parquet::read(bytes.whole()?.into_owned(), origin)?
            }
        };
        Ok(Self::Loaded { columns: Table::new(columns).columns, text: None })
    }

    fn text(file: TextFile, options: &ReadOptions, origin: &mut Origin) -> Result<Self> {
        let head = file.head()?;
        if head.contains('\0') {
            return Err(unknown_format());
        }
        let (read, format, extension): (fn(TextFile) -> _, _, _) = if arff::is_arff(&head) {
            (arff::read, "ARFF", "arff")
        } else if options.separator.is_none() && libsvm::is_libsvm(&head) {
            origin.omits_zeros = true;
            (libsvm::read, "LIBSVM", "txt")
        } else {
            options.refuse_all_but(&["--encoding", "--separator", "--header", "--decimal"], "CSV")?;
            let text = Delimited::open(file, &head, options)?;
            (origin.format, origin.notes) = (Some(text.describe()), text.layout.notes.clone());
            origin.has_decimal_comma = text.decimal.mark() == Some(Mark::Comma);
            return Ok(Self::Delimited(Box::new(text)));
        };
        options.refuse_all_but(&["--encoding"], format)?;
        origin.format = Some(format.into());
        let (columns, body) = read(file)?;
        Ok(Self::Loaded { columns: Table::new(columns).columns, text: Some((body, extension)) })
    }
}
