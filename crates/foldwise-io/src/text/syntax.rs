//! Cuts text into records and records into fields.
//!
//! A record is kept as it was written, line end included, so that it can be copied to another file. The `csv`
//! crate cannot give that, nor part fields at runs of spaces or at a Chinese comma, nor parse numbers in the same pass.

use std::borrow::Cow;

use super::decimals::short_decimals;

/// What parts the fields of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Character(char),
    /// Any run of spaces and tabs.
    Spaces,
    /// A tab or at least two spaces, so that a field may hold single ones.
    Gaps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub separator: Separator,
    /// The marks that may enclose a field.
    pub quotes: [u8; 2],
}

/// How a field that opens with a quotation mark goes on.
enum Quoted {
    /// The closing mark is at this offset.
    Closed(usize),
    /// Text follows the closing mark, so the marks are part of an ordinary field.
    Literal,
    Open,
}

impl Syntax {
    pub fn new(separator: Separator) -> Self {
        Self { separator, quotes: *b"\"\"" }
    }

    /// The length of the first record of `text`, or `None` if a quotation mark stays open.
    fn record_length(&self, text: &str) -> Option<usize> {
        let bytes = text.as_bytes();
        let mut position = 0;
        loop {
            let line_end = position + line_length(&bytes[position..]);
            while let Some(found) = bytes.get(position..line_end).and_then(|line| self.find_quote(line)) {
                let quote = position + found;
                position = quote + 1;
                if self.starts_field(&text[..quote]) {
                    match self.quoted(&text[quote..]) {
                        Quoted::Closed(close) => position += close,
                        Quoted::Literal => {}
                        Quoted::Open => return None,
                    }
                }
            }
            if position <= line_end {
                return Some(line_end);
            }
        }
    }

    #[inline]
    pub fn find_quote(&self, line: &[u8]) -> Option<usize> {
        match self.quotes {
            [one, other] if one == other => memchr::memchr(one, line),
            [one, other] => memchr::memchr2(one, other, line),
        }
    }

    fn starts_field(&self, before: &str) -> bool {
        match self.separator {
            Separator::Character(separator) => {
                before.trim_end_matches(' ').chars().next_back().is_none_or(|last| last == separator)
            }
            _ => before.is_empty() || before.ends_with([' ', '\t']),
        }
    }

    fn ends_field(&self, after: &str) -> bool {
        let (next, separator) = match self.separator {
            Separator::Character(separator) => (after.trim_start_matches(' ').chars().next(), separator),
            _ => (after.chars().next().map(|next| if next == '\t' { ' ' } else { next }), ' '),
        };
        next.is_none_or(|next| next == separator || next == '\n' || next == '\r')
    }

    /// A mark inside the field is doubled or, as R and Weka write it, follows a backslash.
    fn quoted(&self, field: &str) -> Quoted {
        let (bytes, mut position) = (field.as_bytes(), 1);
        while let Some(found) = memchr::memchr(bytes[0], &bytes[position..]) {
            let quote = position + found;
            position = quote + 1;
            if self.ends_field(&field[position..]) {
                return Quoted::Closed(quote);
            }
            match (bytes[quote - 1], bytes[position] == bytes[0]) {
                (b'\\', _) => {}
                (_, true) => position += 1,
                (_, false) => return Quoted::Literal,
            }
        }
        Quoted::Open
    }

    /// The records at the start of `text`, up to a quotation mark that stays open.
    pub fn records<'a>(&self, mut text: &'a str) -> impl Iterator<Item = &'a str> {
        // The length of the text before the next quotation mark, in which every line is a record.
        let mut unquoted = 0;
        std::iter::from_fn(move || {
            if unquoted == 0 {
                unquoted = self.find_quote(text.as_bytes()).unwrap_or(text.len());
            }
            let line = line_length(text.as_bytes());
            let length = if line <= unquoted { line } else { self.record_length(text)? };
            let (record, rest) = text.split_at(length);
            (text, unquoted) = (rest, unquoted.saturating_sub(length));
            (length > 0).then_some(record)
        })
    }

    #[inline]
    pub fn fields<'a>(&self, record: &'a str) -> Fields<'a> {
        let record = match self.separator {
            Separator::Character(_) => {
                let line = record.strip_suffix('\n').unwrap_or(record);
                line.strip_suffix('\r').unwrap_or(line)
            }
            _ => record.trim_ascii(),
        };
        Fields { syntax: *self, rest: Some(record) }
    }

    /// The fields of `record`, without the space around them.
    pub fn cells<'a>(&self, record: &'a str) -> Vec<Cow<'a, str>> {
        let trim = |field: Cow<'a, str>| match field {
            Cow::Borrowed(field) => field.trim().into(),
            Cow::Owned(field) => field.trim().to_owned().into(),
        };
        self.fields(record).map(trim).collect()
    }

    /// Whether `record` has nothing in any field. Old Windows programs end a file with Ctrl-Z.
    #[inline]
    pub fn is_blank(&self, record: &str) -> bool {
        let is_filler = |c: char| {
            c.is_whitespace() || c == '"' || c == '\x1a' || self.separator == Separator::Character(c)
        };
        record.chars().all(is_filler)
    }
}

/// The length of the first line of `text`, with its line end.
#[inline]
fn line_length(text: &[u8]) -> usize {
    let end = memchr::memchr2(b'\n', b'\r', text);
    end.map_or(text.len(), |end| end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

/// The fields of one record.
pub struct Fields<'a> {
    syntax: Syntax,
    /// `None` once the last field is taken.
    rest: Option<&'a str>,
}

impl<'a> Fields<'a> {
    /// The text of the fields that are left.
    pub fn rest(&self) -> &'a str {
        self.rest.unwrap_or_default()
    }

    /// Passes over `count` fields, and says whether there were that many.
    pub fn pass(&mut self, count: usize) -> bool {
        let Some(length) = self.plain_length(self.rest().as_bytes(), count) else {
            return self.take(count).count() == count;
        };
        self.rest = self.rest.map(|rest| &rest[length..]);
        true
    }

    /// The length of `count` fields and their separators, if no quotation mark could hide a separator.
    fn plain_length(&self, bytes: &[u8], count: usize) -> Option<usize> {
        let Separator::Character(separator @ '\0'..='\x7f') = self.syntax.separator else { return None };
        let separators = || memchr::memchr_iter(separator as u8, bytes);
        // Counting is far quicker than finding, and the target is most often the last field.
        let later = bytecount::count(bytes, separator as u8).checked_sub(count)?;
        let last = if later < count { separators().rev().nth(later) } else { separators().nth(count - 1) }?;
        self.syntax.find_quote(&bytes[..last]).is_none().then_some(last + 1)
    }

    /// Fills `numbers` from the next fields for as long as those are short decimals, and says how many were.
    #[inline]
    pub fn next_decimals(&mut self, numbers: &mut [f64]) -> usize {
        let separator = match self.syntax.separator {
            Separator::Character(separator @ '\0'..='\x7f') => separator as u8,
            Separator::Spaces => b' ',
            _ => return 0,
        };
        let Some(rest) = self.rest else { return 0 };
        let (count, length) = short_decimals(rest.as_bytes(), separator, numbers);
        self.rest =
            rest.get(length..).map(|rest| if separator == b' ' { rest.trim_ascii_start() } else { rest });
        count
    }

    /// Takes the next field if it is a plain number, in one pass over its bytes.
    #[inline]
    pub fn next_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        let (number, length) = fast_float2::parse_partial(rest).ok()?;
        self.rest = match rest.as_bytes().get(length) {
            None => None,
            Some(&next) if self.syntax.separator == Separator::Character(next.into()) => {
                Some(rest.get(length + 1..)?)
            }
            Some(b' ' | b'\t') if self.syntax.separator == Separator::Spaces => {
                Some(rest[length..].trim_ascii_start())
            }
            Some(_) => return None,
        };
        Some(number)
    }

    /// Moves past the first separator in `rest` from `start` on, and returns where it stood.
    #[inline]
    fn cut(&mut self, rest: &'a str, start: usize) -> usize {
        let tail = &rest.as_bytes()[start..];
        let found = match self.syntax.separator {
            Separator::Character(separator) if separator.is_ascii() => memchr::memchr(separator as u8, tail),
            Separator::Character(separator) => rest[start..].find(separator),
            Separator::Spaces => memchr::memchr2(b' ', b'\t', tail),
            Separator::Gaps => {
                tail.windows(2).position(|pair| matches!(pair, [b'\t', _] | [b' ', b' ' | b'\t']))
            }
        };
        self.rest = found.map(|at| match self.syntax.separator {
            Separator::Character(separator) => &rest[start + at + separator.len_utf8()..],
            _ => rest[start + at..].trim_ascii_start(),
        });
        found.map_or(rest.len(), |at| start + at)
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Cow<'a, str>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let rest = &rest[rest.bytes().take_while(|byte| *byte == b' ').count()..];
        if rest.as_bytes().first().is_some_and(|first| self.syntax.quotes.contains(first))
            && let Quoted::Closed(close) = self.syntax.quoted(rest)
        {
            self.cut(rest, close + 1);
            return Some(unescape(&rest[1..close], &rest[..1]));
        }
        Some(Cow::Borrowed(&rest[..self.cut(rest, 0)]))
    }
}

fn unescape<'a>(field: &'a str, quote: &str) -> Cow<'a, str> {
    if !field.contains(quote) {
        return field.into();
    }
    field.replace(&quote.repeat(2), quote).replace(&format!("\\{quote}"), quote).into()
}
