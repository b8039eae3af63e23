//! CSV that a spreadsheet opens correctly: Chinese stays Chinese, and text never becomes a formula.

use std::io::{self, Write};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Writes a CSV file cell by cell.
///
/// ```
/// let mut file = Vec::new();
/// let mut sheet = foldwise_report::export::CsvWriter::new(&mut file, ["=1+1", "-2"])?;
/// sheet.text("=1+1")?;
/// sheet.text("-2")?;
/// sheet.number(0.5)?;
/// sheet.end_row()?;
/// sheet.finish()?;
/// assert_eq!(file, b"'=1+1,-2,0.5\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct CsvWriter<W: Write> {
    writer: csv::Writer<W>,
}

impl<W: Write> CsvWriter<W> {
    /// Starts a file that will hold `words`.
    ///
    /// Excel takes a file for UTF-8 only if it opens with a byte order mark, which some other programs
    /// take for part of the first name. So the mark is written only when one of `words` needs it.
    pub fn new(mut file: W, words: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        if !words.into_iter().all(|words| words.as_ref().is_ascii()) {
            file.write_all(BYTE_ORDER_MARK.as_bytes())?;
        }
        Ok(Self { writer: csv::Writer::from_writer(file) })
    }

    /// Writes a cell of text, behind an apostrophe if a spreadsheet would run it as a formula.
    pub fn text(&mut self, words: &str) -> io::Result<()> {
        Ok(self.writer.write_field(foldwise_core::table::defused(words).as_bytes())?)
    }

    /// Writes a number in the fewest digits that read back the same. NaN is an empty cell.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        let mut buffer = zmij::Buffer::new();
        let digits = if number.is_nan() { "" } else { buffer.format(number) };
        Ok(self.writer.write_field(digits.strip_suffix(".0").unwrap_or(digits))?)
    }

    /// Ends a row, which must have as many cells as the first.
    pub fn end_row(&mut self) -> io::Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
