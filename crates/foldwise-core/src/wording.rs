//! Small pieces of sentences that findings, the verdict and the reports all use.

use crate::Text;

/// `parts` with each language's own separator between them.
pub fn joined(parts: impl IntoIterator<Item = Text>, english: &str, chinese: &str) -> Text {
    let (en, zh): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.en, part.zh)).unzip();
    Text { en: en.join(english), zh: zh.join(chinese) }
}

/// Sentences run together as each language does it.
pub fn paragraph(sentences: impl IntoIterator<Item = Text>) -> Text {
    joined(sentences, " ", "")
}

/// Items in a row, none of them shortened.
pub fn series(items: impl IntoIterator<Item = Text>) -> Text {
    joined(items, ", ", "、")
}

/// A share from 0 to 1 as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// `part` of `whole` as a percentage.
pub(crate) fn percent_of(part: usize, whole: usize) -> String {
    percent(part as f64 / whole as f64)
}

/// `value` as it would be typed in a shell. Specs and Chinese names need no quotes there.
pub fn argument(value: &str) -> String {
    let is_bare = !value.is_empty()
        && value.chars().all(|letter| letter.is_alphanumeric() || "-_=:,./".contains(letter));
    if is_bare { value.into() } else { format!("'{}'", value.replace('\'', r"'\''")) }
}
