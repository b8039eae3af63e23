//! Tells a file's format from its first bytes, whatever its name, and says how to export those we cannot read.

use foldwise_core::{Error, Result, data_error};

/// A family of formats that share a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Gzip,
    Workbook,
    Parquet,
    Matlab,
}

const READABLE: [(&[u8], Format); 6] = [
    (b"\x1f\x8b", Format::Gzip),
    (b"PK\x03\x04", Format::Workbook),
    (b"\xd0\xcf\x11\xe0", Format::Workbook),
    (b"PAR1\x15", Format::Parquet),
    (b"MATLAB 5.0", Format::Matlab),
    (b"MATLAB 7.3", Format::Matlab),
];

const UNREADABLE: [(&[u8], &str); 16] = [
    (b"$FL2", "SPSS"),
    (b"$FL3", "SPSS"),
    (b"<stata_dta>", "Stata"),
    (b"\x93NUMPY", "NumPy"),
    (b"\x89HDF", "HDF5"),
    (b"ARROW1", "Arrow"),
    (b"SQLite format", "SQLite"),
    (b"%PDF-", "PDF"),
    (b"[{", "JSON"),
    (b"{\"", "JSON"),
    (b"{\n", "JSON"),
    (b"[\n", "JSON"),
    (b"<?xml", "XML"),
    (b"<html", "HTML"),
    (b"<table", "HTML"),
    (b"<!DOCTYPE", "HTML"),
];

impl Format {
    pub fn of(opening: &[u8]) -> Result<Self> {
        if let Some((_, name)) = UNREADABLE.iter().find(|(magic, _)| opening.starts_with(magic)) {
            return Err(data_error!(
                "this is {name}, which foldwise does not read; export the table as CSV, xlsx or Parquet",
                "这是 {name} 格式，foldwise 不能读取；请把表格导出为 CSV、xlsx 或 Parquet"
            ));
        }
        Ok(READABLE
            .iter()
            .find(|(magic, _)| opening.starts_with(magic))
            .map_or(Self::Text, |(_, format)| *format))
    }
}

pub fn unknown_format() -> Error {
    data_error!(
        "the file holds NUL bytes, so it is neither plain text nor a format that foldwise reads; export the table as CSV or, if it is UTF-16 text, give --encoding utf-16le",
        "文件含有 NUL 字节，既不是纯文本，也不是 foldwise 能读取的格式；请把表格导出为 CSV，若是 UTF-16 文本请加 --encoding utf-16le"
    )
}
