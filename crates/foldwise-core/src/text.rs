//! Sentences for people, written in English and Chinese side by side.

use std::cell::Cell;
use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// A language that foldwise speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    /// English.
    #[default]
    En,
    /// Simplified Chinese.
    Zh,
}

/// One message in every language; the choice between them is made at display time.
///
/// [`text!`](crate::text!) takes both wordings, so a missing translation does not compile.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Stored")]
pub struct Text {
    /// The English wording.
    pub en: String,
    /// The Chinese wording.
    pub zh: String,
}

/// Builds a [`Text`] from an English and a Chinese format string.
///
/// Variables in scope are captured as by `format!`. Other messages go in as named arguments, and
/// each is given in the language of the sentence around it.
///
/// ```
/// use foldwise_core::{Lang, text};
/// let row = 17;
/// let cause = text!("empty", "为空");
/// let message = text!("row {row} is {cause}", "第 {row} 行{cause}", cause = cause);
/// assert_eq!(message.get(Lang::Zh), "第 17 行为空");
/// ```
#[macro_export]
macro_rules! text {
    ($en:literal, $zh:literal $(, $name:ident = $part:expr)* $(,)?) => {
        $crate::Text {
            en: format!($en $(, $name = $part.en)*),
            zh: $crate::text::spaced(format!($zh $(, $name = $crate::text::Part(&$part.zh))*)),
        }
    };
}

/// Stands on both sides of a [`Part`] until the sentence is [`spaced`]. Unicode keeps it for such inner use.
const SEAM: char = '\u{fdd0}';

/// One Chinese message inside another.
#[doc(hidden)]
pub struct Part<'a>(pub &'a str);

impl fmt::Display for Part<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{SEAM}{}{SEAM}", self.0)
    }
}

/// `sentence` with a space wherever a part's edge brings a Chinese character next to a Latin letter or digit.
#[doc(hidden)]
pub fn spaced(sentence: String) -> String {
    let is_chinese = |letter: char| ('一'..='鿿').contains(&letter);
    let is_latin = |letter: char| letter.is_ascii_alphanumeric();
    let join = |whole: String, piece: &str| {
        let meet = (whole.ends_with(is_chinese) && piece.starts_with(is_latin))
            || (whole.ends_with(is_latin) && piece.starts_with(is_chinese));
        whole + if meet { " " } else { "" } + piece
    };
    if sentence.contains(SEAM) { sentence.split(SEAM).fold(String::new(), join) } else { sentence }
}

impl Text {
    /// Words that are not ours to translate, such as another program's error.
    pub fn verbatim(words: impl fmt::Display) -> Self {
        let words = words.to_string();
        Self { en: words.clone(), zh: words }
    }

    /// The wording in `lang`.
    pub fn get(&self, lang: Lang) -> &str {
        match lang {
            Lang::En => &self.en,
            Lang::Zh => &self.zh,
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.en)
    }
}

thread_local! {
    /// The language that [`to_json`] is writing in. serde hands no argument down to a field.
    static WRITING_IN: Cell<Option<Lang>> = const { Cell::new(None) };
}

/// `value` as indented JSON, with each [`Text`] in it as a plain string in `lang`.
pub fn to_json(value: &impl Serialize, lang: Lang) -> serde_json::Result<String> {
    WRITING_IN.set(Some(lang));
    let json = serde_json::to_string_pretty(value);
    WRITING_IN.set(None);
    json
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(lang) = WRITING_IN.get() {
            return serializer.serialize_str(self.get(lang));
        }
        let mut both = serializer.serialize_struct("Text", 2)?;
        both.serialize_field("$en", &self.en)?;
        both.serialize_field("$zh", &self.zh)?;
        both.end()
    }
}

/// A written document holds one language; a value sent between processes holds both.
#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    One(String),
    Both {
        #[serde(rename = "$en")]
        en: String,
        #[serde(rename = "$zh")]
        zh: String,
    },
}

impl From<Stored> for Text {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::One(words) => Self::verbatim(words),
            Stored::Both { en, zh } => Self { en, zh },
        }
    }
}
