//! A text file as UTF-8, and the stretch of it that holds the rows, streamed a block at a time.

use std::borrow::Cow;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use foldwise_core::table::limits::CELL_BYTES;
use foldwise_core::{Error, Result, Row, data_error, usage_error};

use super::syntax::Syntax;
use crate::bytes::{BLOCK, Bytes, damaged};
use crate::layout::SAMPLE_ROWS;

/// The bytes that are worth handing to another thread.
pub const SHARE: usize = 1 << 17;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct TextFile {
    utf8: Bytes,
    pub encoding: &'static Encoding,
    /// Where the text starts, after any byte-order mark.
    pub start: u64,
}

impl TextFile {
    /// `bytes` in the `given` encoding, or a guessed one. Bytes that are UTF-8 already stay on disk.
    pub fn decode(bytes: Bytes, is_utf8: bool, given: Option<&str>) -> Result<Self> {
        let given = given.map(encoding_named).transpose()?;
        if is_utf8 && given.is_none_or(|given| given == UTF_8) {
            let has_mark = bytes.slice(0..3, &mut Vec::new())? == BYTE_ORDER_MARK.as_bytes();
            return Ok(Self { utf8: bytes, encoding: UTF_8, start: if has_mark { 3 } else { 0 } });
        }
        let bytes = bytes.whole()?;
        let guess = || {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        };
        let (text, encoding, has_errors) = given.unwrap_or_else(guess).decode(&bytes);
        if has_errors {
            let (name, line) =
                (encoding.name(), text.split('\u{fffd}').next().unwrap_or_default().split('\n').count());
            return Err(data_error!(
                "line {line} is not valid {name}; name the right encoding with --encoding, or save the file again",
                "文件第 {line} 行不是有效的 {name} 文本；请用 --encoding 指定正确的编码，或重新保存文件"
            ));
        }
        Ok(Self { utf8: Bytes::Memory(text.into_owned().into_bytes().into()), encoding, start: 0 })
    }

    pub fn end(&self) -> u64 {
        self.utf8.length()
    }

    /// The whole lines in `range`, which starts at a line.
    pub fn lines<'a>(&'a self, range: Range<u64>, buffer: &'a mut Vec<u8>) -> Result<&'a str> {
        let reaches_end = range.end >= self.end();
        let bytes = self.utf8.slice(range, buffer)?;
        // A carriage return in the last place may be half of a line end.
        let last_break = || {
            memchr::memrchr(b'\n', bytes).or(memchr::memrchr(b'\r', &bytes[..bytes.len().saturating_sub(1)]))
        };
        let length = if reaches_end { bytes.len() } else { last_break().map_or(0, |at| at + 1) };
        simdutf8::compat::from_utf8(&bytes[..length]).map_err(|cause| damaged("UTF-8", cause))
    }

    /// The first lines: enough to see the shape of a table, however long its lines or its opening comment.
    pub fn head(&self) -> Result<String> {
        let (mut size, mut buffer) = (1 << 14, Vec::new());
        loop {
            let head = self.lines(self.start..self.start + size, &mut buffer)?;
            let lines = head
                .split(['\n', '\r'])
                .filter(|line| !line.trim().is_empty() && !line.starts_with(['#', '%']));
            let enough = if size < 1 << 16 { SAMPLE_ROWS } else { 16 };
            if size >= self.end() || size >= 32 * BLOCK || lines.take(enough).count() == enough {
                return Ok(head.to_owned());
            }
            size *= 2;
        }
    }

    /// The last few whole lines from `start` on.
    pub fn tail(&self, start: u64) -> Result<String> {
        let (first, mut buffer) = (self.end().saturating_sub(1 << 12).max(start), Vec::new());
        let bytes = self.utf8.slice(first..self.end(), &mut buffer)?;
        let cut = if first == start {
            0
        } else {
            memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |at| at + 1)
        };
        Ok(String::from_utf8_lossy(&bytes[cut..]).into_owned())
    }

    /// `text` as the file's own encoding has it.
    #[inline]
    fn encode<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        match self.encoding {
            encoding if encoding == UTF_8 => text.as_bytes().into(),
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding if encoding == encoding_rs::GBK => encoding_rs::GB18030.encode(text).0,
            encoding => encoding.encode(text).0,
        }
    }

    /// `header` as the opening of a file like this one.
    pub fn encode_opening(&self, header: &str) -> Vec<u8> {
        let has_mark = self.start > 0 || [UTF_16LE, UTF_16BE].contains(&self.encoding);
        self.encode(&[if has_mark { BYTE_ORDER_MARK } else { "" }, header].concat()).into_owned()
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    // Python and Windows have their own names for the usual ones.
    let label = match name.to_lowercase().replace('_', "-") {
        label if label == "utf-8-sig" => "utf-8".to_owned(),
        label if label == "cp936" => "gbk".to_owned(),
        label => label.replace("latin-", "latin").replace("utf16", "utf-16").replace("16-", "16"),
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        usage_error!(
            "there is no encoding \"{name}\"; usual ones are utf-8, utf-16le, gbk, big5 and windows-1252",
            "没有名为“{name}”的编码；常用的有 utf-8、utf-16le、gbk、big5 和 windows-1252"
        )
    })
}

/// The rows of a text file. Reading and copying both go through this, so they number rows alike.
pub struct Body {
    pub file: TextFile,
    pub syntax: Syntax,
    /// The lines that a file of some of these rows must open with.
    pub header: String,
    pub range: Range<u64>,
    /// Whether a record that is not blank is something other than a row, such as a comment.
    pub is_aside: Box<dyn Fn(&str) -> bool + Send + Sync>,
    /// Whether a record of empty cells, such as `,,` or `""`, is a row.
    pub keeps_empty_rows: bool,
}

impl Body {
    /// Hands `take` the rows in batches, each with the index of its first row.
    pub fn each_batch(&self, mut take: impl FnMut(usize, &[&str]) -> Result<()>) -> Result<()> {
        let (mut position, mut size, mut row, mut buffer) = (self.range.start, BLOCK, 0, Vec::new());
        while position < self.range.end {
            let end = self.range.end.min(position + size);
            let text = self
                .file
                .lines(position..if end == self.range.end { self.file.end() } else { end }, &mut buffer)?;
            let text = &text[..text.len().min((end - position) as usize)];
            let is_shared =
                rayon::current_num_threads() > 1 && self.syntax.find_quote(text.as_bytes()).is_none();
            let (rows, used) = if is_shared { self.rows_in_parallel(text) } else { self.rows_in(text) };
            take(row, &rows)?;
            row += rows.len();
            if used < text.len() && (end == self.range.end || (used == 0 && self.has_endless_field(text))) {
                return Err(open_quote(row + 1));
            }
            position += used as u64;
            size = if used == 0 { 2 * size } else { size };
        }
        Ok(())
    }

    /// Hands `take` each row in the file's own encoding. The last gets a line end if it has none.
    pub fn each_row(&self, mut take: impl FnMut(Row, &[u8]) -> Result<()>) -> Result<()> {
        let mut line_end = None;
        self.each_batch(|first_row, records| {
            let end_of = |record: &&str| ["\r\n", "\n", "\r"].into_iter().find(|end| record.ends_with(end));
            line_end = records.iter().rev().find_map(end_of).or(line_end);
            (first_row as Row..).zip(records).try_for_each(|(row, record)| match record.as_bytes() {
                [.., b'\n' | b'\r'] => take(row, &self.file.encode(record)),
                _ => take(row, &self.file.encode(&[record, line_end.unwrap_or("\n")].concat())),
            })
        })
    }

    /// As [`Self::rows_in`], for a text with no quotation mark, which can be cut at any line end.
    fn rows_in_parallel<'a>(&self, text: &'a str) -> (Vec<&'a str>, usize) {
        let middle = text.len() / 2;
        let cut = memchr::memchr(b'\n', &text.as_bytes()[middle..]).map(|at| middle + at + 1);
        let Some(cut) = cut.filter(|&cut| middle > 2 * SHARE && cut < text.len()) else {
            return self.rows_in(text);
        };
        let (first, second) =
            rayon::join(|| self.rows_in_parallel(&text[..cut]), || self.rows_in_parallel(&text[cut..]));
        ([first.0, second.0].concat(), first.1 + second.1)
    }

    /// The rows among the whole records that `text` starts with, and the length of those records.
    fn rows_in<'a>(&self, text: &'a str) -> (Vec<&'a str>, usize) {
        let mut used = 0;
        let records = self.syntax.records(text).inspect(|record| used += record.len());
        let is_row = |record: &&str| match self.syntax.is_blank(record) {
            true => self.keeps_empty_rows && record.contains(|c: char| c == '\t' || c.is_ascii_punctuation()),
            false => !(self.is_aside)(record),
        };
        let rows = records.filter(is_row).collect();
        (rows, used)
    }

    fn has_endless_field(&self, text: &str) -> bool {
        text.len() - text.find(['\n', '\r']).unwrap_or(text.len()) > CELL_BYTES
    }
}

pub fn open_quote(row: usize) -> Error {
    data_error!(
        "row {row}: a quotation mark is not closed within {CELL_BYTES} bytes or before the file ends; close or remove it",
        "第 {row} 行：引号在 {CELL_BYTES} 字节内或文件结束前没有闭合；请补全或删除该引号"
    )
}
