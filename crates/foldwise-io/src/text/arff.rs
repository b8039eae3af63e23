//! Weka's ARFF: declared attributes, then rows that are dense, or sparse as `{index value, ...}`.

use std::borrow::Cow;
use std::collections::HashSet;

use foldwise_core::table::{Cells, Column, Decimal, cell_error, excerpt, limits};
use foldwise_core::{Error, Result, data_error, text};

use super::file::{Body, TextFile};
use super::syntax::{Separator, Syntax};
use crate::bytes::check_expanded;

const LIST: Syntax = Syntax { separator: Separator::Character(','), quotes: *b"'\"" };
const WORDS: Syntax = Syntax { separator: Separator::Spaces, ..LIST };

struct Attribute {
    name: String,
    /// The values of a nominal attribute.
    allowed: Option<HashSet<String>>,
    /// What a sparse row means by leaving the attribute out.
    omitted: String,
}

fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = line.trim().split_at_checked(word.len())?;
    first.eq_ignore_ascii_case(word).then(|| rest.trim())
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('%')
}

pub fn is_arff(head: &str) -> bool {
    let first = head.lines().find(|line| !line.trim().is_empty() && !is_comment(line));
    first.is_some_and(|line| keyword(line, "@relation").is_some())
}

pub fn read(file: TextFile) -> Result<(Vec<Column>, Body)> {
    let (attributes, header) = read_header(file.lines(file.start..file.end(), &mut Vec::new())?)?;
    let range = file.start + header.len() as u64..file.end();
    // A row is one line, whatever quotation marks it or a comment holds.
    let syntax = Syntax { quotes: *b"\0\0", ..LIST };
    let body = Body { file, syntax, header, range, is_aside: Box::new(is_comment), keeps_empty_rows: false };
    body.each_batch(|first_row, rows| check_expanded(first_row + rows.len(), attributes.len()))?;
    let mut columns = vec![Cells::default(); attributes.len()];
    body.each_batch(|first_row, rows| {
        (first_row..)
            .zip(rows)
            .try_for_each(|(row, record)| read_row(row, record.trim(), &attributes, &mut columns))
    })?;
    let columns = attributes.into_iter().zip(columns).map(|(attribute, cells)| attribute.column(&cells));
    Ok((columns.collect::<Result<_>>()?, body))
}

/// The attributes, and the text up to the first row.
fn read_header(text: &str) -> Result<(Vec<Attribute>, String)> {
    let (mut attributes, mut length) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        length += line.len();
        if let Some(declaration) = keyword(line, "@attribute") {
            attributes.push(Attribute::declared(declaration)?);
            limits::check_size(0, attributes.len())?;
        } else if keyword(line, "@data").is_some() && !attributes.is_empty() {
            return Ok((attributes, text[..length].to_owned()));
        }
    }
    Err(data_error!(
        "this ARFF file has no @attribute lines followed by @data; check that it was not cut short",
        "这个 ARFF 文件缺少 @attribute 行或其后的 @data 行；请检查文件是否被截断"
    ))
}

impl Attribute {
    fn declared(declaration: &str) -> Result<Self> {
        let list = declaration.strip_suffix('}').and_then(|rest| {
            let name_end =
                rest.strip_prefix(['\'', '"']).and_then(|name| name.find(&rest[..1])).map_or(0, |at| at + 2);
            rest[name_end..].find('{').map(|brace| (&rest[..name_end + brace], &rest[name_end + brace + 1..]))
        });
        let words = WORDS.cells(list.map_or(declaration, |(name, _)| name));
        let kind = words.get(1).map(|kind| kind.to_lowercase()).unwrap_or_default();
        let name = words[0].to_string();
        match list.map(|(_, values)| LIST.cells(values)) {
            Some(values) => Ok(Self {
                name,
                omitted: values[0].to_string(),
                allowed: Some(values.into_iter().map(String::from).collect()),
            }),
            None if ["numeric", "real", "integer"].iter().any(|known| kind.starts_with(known)) => {
                Ok(Self { name, allowed: None, omitted: "0".into() })
            }
            None if kind == "string" || kind == "date" => {
                Ok(Self { name, allowed: None, omitted: String::new() })
            }
            None => {
                let declaration = excerpt(declaration);
                Err(data_error!(
                    "cannot read \"@attribute {declaration}\"; an attribute must be numeric, string, date or a list in braces",
                    "无法读取“@attribute {declaration}”；属性类型应为 numeric、string、date 或花括号中的取值列表"
                ))
            }
        }
    }

    fn check(&self, row: usize, cell: &str) -> Result<()> {
        if cell == "?" || self.allowed.as_ref().is_none_or(|allowed| allowed.contains(cell)) {
            return Ok(());
        }
        let cell = excerpt(cell);
        let fault = text!(
            "\"{cell}\" is not among the declared values; correct it, or add it to the @attribute line",
            "“{cell}”不在声明的取值中；请更正，或把它加入 @attribute 行"
        );
        Err(cell_error(row, &self.name, fault))
    }

    /// Nominal values stay categories even when they are digits, but 0 and 1 are their own indicator.
    fn column(self, cells: &Cells) -> Result<Column> {
        match self.allowed {
            Some(allowed) if !allowed.iter().all(|value| value == "0" || value == "1") => {
                Ok(Column::declared(self.name, cells.iter()))
            }
            _ => Column::typed(self.name, cells, Decimal::default()),
        }
    }
}

fn read_row(row: usize, record: &str, attributes: &[Attribute], columns: &mut [Cells]) -> Result<()> {
    let cells = match record.strip_prefix('{') {
        Some(sparse) => spread(sparse, attributes).ok_or_else(|| bad_sparse_row(row, attributes.len()))?,
        None => dense(record, attributes.len()),
    };
    if cells.len() != attributes.len() {
        let (count, declared) = (cells.len(), attributes.len());
        let fault = text!(
            "the row has {count} values for {declared} attributes; correct it, and check that the file was not cut short",
            "该行有 {count} 个取值，而属性有 {declared} 个；请更正，并检查文件是否被截断"
        );
        return Err(cell_error(row, &attributes[count.min(declared - 1)].name, fault));
    }
    for ((cell, attribute), column) in cells.iter().zip(attributes).zip(columns) {
        attribute.check(row, cell)?;
        column.push(cell);
    }
    Ok(())
}

/// Weka also takes values parted by tabs, and a comment after them.
fn dense(record: &str, width: usize) -> Vec<Cow<'_, str>> {
    let bare =
        record.rsplit_once('%').filter(|(row, _)| row.ends_with([' ', '\t'])).map_or(record, |(row, _)| row);
    let record = if record.ends_with(['\'', '"']) { record } else { bare };
    Some(LIST.cells(record))
        .filter(|cells| cells.len() > 1 || width == 1)
        .unwrap_or_else(|| WORDS.cells(record))
}

/// The cells of a sparse row, given from after its opening brace.
fn spread<'a>(sparse: &str, attributes: &'a [Attribute]) -> Option<Vec<Cow<'a, str>>> {
    let mut cells: Vec<Cow<str>> = attributes.iter().map(|attribute| Cow::from(&attribute.omitted)).collect();
    let mut rest = sparse.strip_suffix('}')?.trim();
    while !rest.is_empty() {
        let (index, values) = rest.trim_start().split_once([' ', '\t'])?;
        let mut fields = LIST.fields(values);
        *cells.get_mut(index.parse::<usize>().ok()?)? = fields.next()?.trim().to_owned().into();
        rest = fields.rest();
    }
    Some(cells)
}

fn bad_sparse_row(row: usize, attributes: usize) -> Error {
    let row = row + 1;
    data_error!(
        "row {row} is not of the form {{index value, ...}} with indices below {attributes}; correct it, and check that the file was not cut short",
        "第 {row} 行不是 {{序号 取值, ...}} 的形式（序号应小于 {attributes}）；请更正，并检查文件是否被截断"
    )
}
