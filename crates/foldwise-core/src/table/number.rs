//! Numbers as people type them, and the words that stand for a missing one.

/// The character that parts the whole of a number from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// From here on, a 64-bit float cannot hold every whole number.
pub const EXACT_WHOLE: f64 = (1_u64 << 53) as f64;

/// From here on floats are 1 apart, so adding it leaves a positive number's nearest whole one in the low bits.
pub const ROUNDER: f64 = EXACT_WHOLE / 2.0;

/// Missing among numbers, but kept as written, since among numbered classes it may be one more.
pub const NONE: &str = "None";

/// The unit of a column of percentages, whose numbers are shares of 1.
pub(crate) const PER_CENT: &str = "%";

const CURRENCIES: [&str; 8] = ["US$", "HK$", "R$", "USD", "EUR", "GBP", "CNY", "RMB"];

/// What a laboratory prints after a value outside its normal range.
const OUT_OF_RANGE: [char; 2] = ['↑', '↓'];

const MISSING: &[&str] = &[
    "", "?", "？", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#na", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!", "#null!", "#spill!", "#calc!", "缺失",
];

/// These can be real categories (`none`, the sodium `Na`, a negative test's `-`), but not real numbers.
const NO_NUMBER: &[&str] = &[
    "na", "n.a.", "nat", "none", "nil", "missing", "-", "--", "---", "–", "—", "——", "－", ".", "..", "/",
    "\\", "无", "空", "未知", "未测",
];

/// Whether `cell` is a whole number with leading zeros, such as `007`.
pub fn is_zero_padded(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `cell`, which is read as missing among numbers, may be meant as 0 or as less than can be measured.
pub fn may_be_zero(cell: &str) -> bool {
    const WORDS: &[&str] = &[
        "无",
        "未见",
        "阴性",
        "未检出",
        "nil",
        "neg",
        "negative",
        "nd",
        "n.d.",
        "not detected",
        "undetected",
        "bdl",
        "<lod",
    ];
    cell == "none" || is_among(WORDS, cell)
}

/// Whether `cell` marks a missing value, also among categories.
pub fn is_missing(cell: &str) -> bool {
    // In other letter cases these two are real categories: sodium, and normal adjacent tissue.
    cell == "NA" || cell == "NaT" || is_among(MISSING, cell)
}

/// Whether `cell` marks a missing value in a column of numbers.
pub fn is_missing_number(cell: &str) -> bool {
    is_among(MISSING, cell) || is_among(NO_NUMBER, cell)
}

fn is_among(markers: &[&str], cell: &str) -> bool {
    !cell.starts_with(|first: char| first.is_ascii_digit())
        && markers.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// A key that sorts as `number` does, with all missing numbers together at the end.
#[inline]
pub fn sort_key(number: f64) -> i64 {
    let bits = if number.is_nan() { i64::MAX } else { (number + 0.0).to_bits() as i64 };
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// The number that has this [`sort_key`].
#[inline]
pub fn of_sort_key(key: i64) -> f64 {
    f64::from_bits(if key < 0 { key ^ i64::MAX } else { key } as u64)
}

/// How many of `numbers` are missing.
pub(crate) fn count_missing(numbers: &[f64]) -> usize {
    numbers.iter().map(|number| usize::from(number.is_nan())).sum()
}

/// Whether no number has a fraction. Missing ones do not count.
pub fn are_whole(numbers: &[f64]) -> bool {
    // `fract` is a library call on older processors.
    !any_of(numbers, |number| (number.abs() < ROUNDER) & (number.abs() + ROUNDER - ROUNDER != number.abs()))
}

/// Whether `holds` is true of any of `numbers`, which are tested in blocks that vector instructions can take.
pub fn any_of(numbers: &[f64], holds: impl Fn(f64) -> bool) -> bool {
    numbers.chunks(64).any(|block| block.iter().fold(false, |found, &number| found | holds(number)))
}

/// The least and greatest of some numbers, if there are any.
pub type Extent = Option<(f64, f64)>;

/// The least and greatest of `numbers` that are not missing.
pub fn extent(numbers: &[f64]) -> Extent {
    let (mut least, mut most) = ([f64::INFINITY; 4], [f64::NEG_INFINITY; 4]);
    let mut widen = |block: &[f64]| {
        for ((least, most), &number) in least.iter_mut().zip(&mut most).zip(block) {
            *least = if number < *least { number } else { *least };
            *most = if number > *most { number } else { *most };
        }
    };
    let (blocks, rest) = numbers.as_chunks::<4>();
    blocks.iter().for_each(|block| widen(block));
    widen(rest);
    least
        .into_iter()
        .reduce(f64::min)
        .zip(most.into_iter().reduce(f64::max))
        .filter(|(least, most)| least <= most)
}

/// `number` to ten digits, which leaves out those that are only rounding.
pub fn spell_briefly(number: f64) -> String {
    spell(format!("{number:.9e}").parse().unwrap_or(number))
}

/// `number` in the shortest form that reads back the same; a missing one is empty.
pub fn spell(number: f64) -> String {
    match number.abs() {
        size if size.is_nan() => String::new(),
        size if size >= 1e21 || (size > 0.0 && size < 1e-7) => format!("{number:e}"),
        _ => (number + 0.0).to_string(),
    }
}

/// The ASCII form of a full-width character, a minus sign or a special space.
pub(crate) fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((character as u32 - 0xfee0) as u8),
        '−' | '–' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\u{3000}' => ' ',
        '’' => '\'',
        other => other,
    }
}

/// Whether `cell` is a number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let is_dressed = || [Mark::Point, Mark::Comma].into_iter().any(|mark| parse(cell, mark).is_some());
    cell.parse::<f64>().map_or_else(|_| !is_word_or_date(cell) && is_dressed(), |number| !number.is_nan())
}

/// The number in `cell`, which may have a currency or per cent sign, grouped thousands or wide digits.
pub fn parse(cell: &str, mark: Mark) -> Option<f64> {
    if (mark == Mark::Point || !cell.contains('.'))
        && let Ok(number) = cell.parse::<f64>()
    {
        return Some(number).filter(|number| !number.is_nan());
    }
    // Under a decimal comma, a point in a plain number can only stand before three digits.
    if mark == Mark::Comma
        && let Some((whole, fraction)) = cell.split_once('.')
        && is_digits(fraction)
        && (fraction.len() != 3 || whole.starts_with('0'))
    {
        return None;
    }
    if let Some((whole, fraction)) = cell.split_once(',')
        && [whole.strip_prefix('-').unwrap_or(whole), fraction].iter().all(|part| is_digits(part))
        && (mark == Mark::Comma || fraction.len() != 3)
    {
        // A whole file may be written so, and needs none of the steps below.
        return (mark == Mark::Comma).then(|| [whole, ".", fraction].concat().parse().ok()).flatten();
    }
    if cell.len() > 120 || is_word_or_date(cell) || !cell.chars().any(char::is_numeric) {
        return None;
    }
    let narrow: String = cell.chars().map(narrow).collect();
    let (negative, amount) = take_sign(unwrap_spreadsheet_text(narrow.trim_end_matches(OUT_OF_RANGE)));
    let (amount, percent) = amount.strip_suffix('%').map_or((amount, false), |rest| (rest.trim_end(), true));
    let mut digits = ungroup(amount, mark)?;
    if percent {
        // Moving the exponent gives the float of "0.07" for "7%", which dividing need not.
        digits.push_str("e-2");
    }
    digits.parse::<f64>().ok().map(|number| if negative { -number } else { number })
}

/// What follows the sign in `<0.5` or `≥90`, as a value beyond an instrument's range is written.
pub fn bound_in(cell: &str) -> Option<&str> {
    let rest = cell.strip_prefix(['<', '>', '≤', '≥', '＜', '＞'])?;
    Some(rest.trim_start_matches(['=', ' '])).filter(|bound| is_number(bound))
}

/// Whether a glance shows that `cell` is no number, however it is dressed.
fn is_word_or_date(cell: &str) -> bool {
    let bytes = cell.as_bytes();
    let opens_with_capital = cell.is_ascii() && bytes.first().is_some_and(u8::is_ascii_uppercase);
    let tells = |(place, byte): (usize, &u8)| match byte {
        b'-' if place > 0 => matches!(bytes[place - 1..], [b'0'..=b'9', _, b'0'..=b'9', ..]),
        _ => matches!(byte, b'a'..=b'd' | b'f'..=b'z' | b':' | b'/' | b'_'),
    };
    bytes.iter().enumerate().any(tells)
        || (opens_with_capital && !CURRENCIES.iter().any(|code| cell.starts_with(code)))
}

fn is_digits(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// Spreadsheets keep a number as text by writing `="007"` or `'007`.
fn unwrap_spreadsheet_text(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.unwrap_or(cell).trim_matches('\'')
}

/// Takes the sign, in any order with the currency. Accountants write a loss as `(5)` or `5-`.
fn take_sign(cell: &str) -> (bool, &str) {
    let cell = without_currency(cell);
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or_else(|| cell.strip_prefix('-')).or_else(|| cell.strip_suffix('-')) {
        Some(amount) => (true, without_currency(amount)),
        None => (false, without_currency(cell.strip_prefix('+').unwrap_or(cell))),
    }
}

fn without_currency(cell: &str) -> &str {
    let cell = CURRENCIES
        .iter()
        .find_map(|code| cell.strip_prefix(code).or(cell.strip_suffix(code)))
        .unwrap_or(cell);
    cell.trim_matches(|c| " $€£¥￥₹₩₽元".contains(c))
}

/// `amount` with a decimal point and no thousands separators, if those stand where they should.
fn ungroup(amount: &str, mark: Mark) -> Option<String> {
    let (decimal, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = amount.split_once(decimal).unwrap_or((amount, ""));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\'']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // In India all groups but the last have two digits.
        let even = [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size));
        if !(even && last.len() == 3 && (1..=3).contains(&first.len()) && !first.starts_with('0')) {
            return None;
        }
    }
    let point = if amount.contains(decimal) { "." } else { "" };
    let digits = format!("{}{point}{fraction}", groups.concat());
    digits.starts_with(|c: char| c.is_ascii_digit() || c == '.').then_some(digits)
}
