//! Finds what parts the cells of a text file: the reading that gives the most rows of clean cells.

use foldwise_core::table::number::{is_missing, is_number};
use foldwise_core::{Result, usage_error};

use super::syntax::{Separator, Syntax};
use crate::layout::commonest;

/// In order of preference between equal scores.
const CHARACTERS: [char; 6] = ['\t', ';', '|', ',', '，', '；'];

pub fn separator_named(name: &str) -> Result<Separator> {
    let mut characters = name.chars();
    match (name.to_lowercase().as_str(), characters.next(), characters.next()) {
        ("tab" | "\\t", ..) => Ok(Separator::Character('\t')),
        ("space" | " ", ..) => Ok(Separator::Spaces),
        (_, Some(only), None) if !only.is_alphanumeric() && !"\"\r\n.+-".contains(only) => {
            Ok(Separator::Character(only))
        }
        _ => Err(usage_error!(
            "the separator must be one punctuation mark, tab or space, not \"{name}\"",
            "分隔符应为单个标点符号、tab 或 space，而不是“{name}”"
        )),
    }
}

/// The syntax of the table in `head`, whose separator may be `given`.
pub fn detect_syntax(head: &str, given: Option<Separator>) -> Syntax {
    let present =
        CHARACTERS.into_iter().filter(|character| head.contains(*character)).map(Separator::Character);
    let has_space = memchr::memchr2(b' ', b'\t', head.as_bytes()).is_some();
    let spaces = [Separator::Spaces, Separator::Gaps].into_iter().filter(|_| has_space);
    let separators: Vec<Separator> =
        given.map_or_else(|| present.chain(spaces).collect(), |given| vec![given]);
    let is_alone = separators.len() == 1;
    let mut best = (Syntax::new(given.unwrap_or(Separator::Character(','))), 0.0);
    for separator in separators {
        let syntax = Syntax { separator, quotes: [quote_in(head, separator); 2] };
        if is_alone && syntax == best.0 {
            break;
        }
        let score = score(&syntax, head);
        if score > best.1 {
            best = (syntax, score);
        }
    }
    best.0
}

/// Single quotation marks count only where they plainly do the work of double ones.
fn quote_in(head: &str, separator: Separator) -> u8 {
    let single = Syntax { separator, quotes: *b"''" };
    let is_enclosed =
        |line: &str| line.matches('\'').count() > single.fields(line).map(|f| f.matches('\'').count()).sum();
    let is_used = !head.contains('"') && head.contains('\'') && head.lines().take(20).any(is_enclosed);
    if is_used { b'\'' } else { b'"' }
}

fn score(syntax: &Syntax, head: &str) -> f64 {
    let records = syntax.records(head).filter(|record| !syntax.is_blank(record) && !record.starts_with('#'));
    let records: Vec<&str> = records.take(40).collect();
    // Titles and the header come first, and must not outvote the data.
    let (opening, body) = records.split_at(records.len().div_ceil(4).min(records.len().saturating_sub(1)));
    let width = |record: &&str| syntax.fields(record).count();
    let Some(usual) = commonest(body.iter().map(width)).filter(|usual| *usual > 1) else { return 0.0 };
    let clean: usize =
        body.iter().filter(|record| width(record) == usual).map(|r| clean_fields(syntax, r)).sum();
    let is_misfit =
        |record: &&&str| width(record) != usual && (width(record) > 1 || syntax.separator == Separator::Gaps);
    let share = clean as f64 / (usual * body.len()) as f64;
    let needed = if matches!(syntax.separator, Separator::Character(_)) { 0.0 } else { 0.6 };
    if share < needed { 0.0 } else { share + 1e-3 / (1 + opening.iter().filter(is_misfit).count()) as f64 }
}

/// The fields that do not look like several cells run together.
fn clean_fields(syntax: &Syntax, record: &str) -> usize {
    let is_clean = |field: &str| {
        let mut words = field.split_ascii_whitespace();
        let is_run_of_numbers = field.contains(' ') && words.all(|word| is_number(word) || is_missing(word));
        (!field.contains(CHARACTERS) && !is_run_of_numbers) || is_number(field)
    };
    let is_quoted = |field: &str| record.contains(&format!("{0}{field}{0}", char::from(syntax.quotes[0])));
    syntax
        .fields(record)
        .filter(|field| is_clean(field.trim()) || (record.len() < 10_000 && is_quoted(field)))
        .count()
}
