//! Columns that name or count rows, and so say nothing about a new one.

use super::labels::count_codes;
use super::times::evident_dates;
use crate::table::date::are_dates;
use crate::table::number::{are_whole, extent, is_missing};
use crate::table::{Table, Values, has_more_than, stand_in_name};
use crate::{Text, text};

/// The most categories in a feature that was not asked for by name.
pub const MOST_CATEGORIES: usize = 200;

/// Why a column identifies rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Identifier {
    Named,
    CountsRows,
    NearlyAllDifferent { distinct: usize, filled: usize },
    ManyCategories { distinct: usize },
    Dates,
}

impl Identifier {
    /// Whether the column at `position` identifies rows.
    pub fn detect(table: &Table, position: usize) -> Option<Self> {
        let column = &table.columns[position];
        let is_unnamed =
            |at: usize| table.columns.get(at).is_some_and(|column| column.name == stand_in_name(at));
        let is_row_names = position == 0 && is_unnamed(0) && !is_unnamed(1);
        match &column.values {
            Values::Numbers(numbers) if evident_dates(&column.name, numbers).is_some() => Some(Self::Dates),
            Values::Numbers(numbers) => detect_in_numbers(&column.name, is_row_names, numbers),
            Values::Text { levels, .. } if are_dates(levels) => Some(Self::Dates),
            Values::Text { .. } if is_named_id(&column.name) => Some(Self::Named),
            Values::Text { codes, levels } => {
                let counts = count_codes(codes, levels.len());
                let present = || levels.iter().zip(&counts).filter(|(level, _)| !is_missing(level));
                let (distinct, filled) = (present().count(), present().map(|(_, count)| count).sum());
                if (distinct == filled && filled >= 6) || (distinct > 12 && 5 * distinct > 3 * filled) {
                    Some(Self::NearlyAllDifferent { distinct, filled })
                } else {
                    (distinct > MOST_CATEGORIES).then_some(Self::ManyCategories { distinct })
                }
            }
        }
    }

    pub fn reason(self) -> Text {
        match self {
            Self::Named => text!("named as an identifier", "列名表明它是标识列"),
            Self::CountsRows => text!("it counts the rows", "它只是行的序号"),
            Self::NearlyAllDifferent { distinct, filled } => text!(
                "text that is nearly all different ({distinct} values in {filled} cells)",
                "文本几乎各不相同（{filled} 个单元格中有 {distinct} 个取值）"
            ),
            Self::ManyCategories { distinct } => text!(
                "too many categories to encode ({distinct}, where {MOST_CATEGORIES} is the most)",
                "类别过多，不宜编码（{distinct} 个，上限为 {MOST_CATEGORIES} 个）"
            ),
            Self::Dates => text!("dates, which --time can follow", "日期列，可用 --time 按时间划分"),
        }
    }
}

fn detect_in_numbers(name: &str, is_row_names: bool, numbers: &[f64]) -> Option<Identifier> {
    let present = || numbers.iter().filter(|number| !number.is_nan());
    if !are_whole(numbers) {
        return None;
    }
    let mostly_distinct = || has_more_than(numbers.len() * 9 / 10, present().map(|number| number.to_bits()));
    if is_named_id(name) || ((hints_at_id(name) || is_serial(name, numbers)) && mostly_distinct()) {
        return Some(Identifier::Named);
    }
    // Row names keep their gaps, order and repeats when a frame is filtered, shuffled or joined.
    let names_rows =
        is_row_names && has_more_than(numbers.len() / 4, present().map(|number| number.to_bits()));
    (names_rows || counts_rows(numbers)).then_some(Identifier::CountsRows)
}

/// Whole numbers that run through a range once, in any order and with at most a few gaps.
fn counts_rows(numbers: &[f64]) -> bool {
    // Most columns of whole numbers repeat one at once.
    if numbers.windows(2).take(100).any(|pair| pair[0] == pair[1]) {
        return false;
    }
    let rows = numbers.len() as f64;
    let (least, most) = extent(numbers).unwrap_or_default();
    let span = most - least + 1.0;
    let climbs = numbers.windows(2).all(|pair| pair[0] < pair[1]);
    let all_distinct = || has_more_than(numbers.len() - 1, numbers.iter().map(|number| number.to_bits()));

    (climbs && rows >= 5.0 && span == rows)
        || (rows >= 20.0 && (rows..=1.25 * rows).contains(&span) && all_distinct())
}

/// The words of `PassengerId`, `patient_ID` or `Case #`, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (position, character) in name.char_indices() {
        let previous = name[..position].chars().next_back().unwrap_or(' ');
        if (previous.is_lowercase() && character.is_uppercase())
            || previous.is_ascii() != character.is_ascii()
        {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric() && c != '#').filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether `words` hold any of the `wanted`. Chinese has no spaces, so there a word may be a part of a longer run.
pub(crate) fn has_word<'a>(words: &[String], wanted: impl IntoIterator<Item = &'a str>) -> bool {
    let is_there = |wanted: &str| {
        words.iter().any(|word| word == wanted || (!wanted.is_ascii() && word.contains(wanted)))
    };
    wanted.into_iter().any(is_there)
}

/// Whether `name` is that of an identifier, as `PassengerId` and `学号` are.
pub fn is_named_id(name: &str) -> bool {
    const WHOLE: &str = "uid uuid guid userid patientid customerid sampleid rowid rownames rowname mrn subjid usubjid stkcd gvkey permno";
    const CHINESE: &str = "编号 序号 学号 工号 住院号 门诊号 就诊号 病历号 病案号 登记号 身份证号 订单号 股票代码 证券代码 公司代码 企业代码";
    let words = words_of(name);
    let joined = words.concat();
    let is_pandas_index = name == "Unnamed: 0" || name.starts_with("__index_level_");
    is_pandas_index
        || [words.first(), words.last()].into_iter().flatten().any(|word| word == "id")
        || WHOLE.split(' ').any(|whole| whole == joined)
        || CHINESE
            .split(' ')
            .any(|ending| name.ends_with(ending) || name.trim_end_matches('码').ends_with(ending))
}

/// Names that an identifier may have, but so may a quantity.
fn hints_at_id(name: &str) -> bool {
    let words = words_of(name);
    let is_last = |hints: &[&str]| words.last().is_some_and(|word| hints.contains(&word.as_str()));
    is_last(&["no", "#", "nr", "code", "key", "idx"])
        || (words.len() == 1 && is_last(&["index", "row", "obs", "pid"]))
}

/// Whether long numbers stand under a name such as 病理号 or 联系电话. Short ones may be counts, as of 挂号.
fn is_serial(name: &str, numbers: &[f64]) -> bool {
    let is_named =
        ["号", "号码", "电话", "手机", "phone"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    is_named && !name.ends_with("信号") && extent(numbers).is_some_and(|(least, _)| least >= 10_000.0)
}
