//! Labels that say yes or no.

use crate::table::{listing, spelling_key};
use crate::{Finding, FindingCode, text};

pub(super) const YES: [&str; 10] =
    ["1", "true", "yes", "positive", "是", "y", "t", "pos", "阳性", "tested positive"];
pub(super) const NO: [&str; 11] =
    ["0", "false", "no", "negative", "否", "n", "f", "neg", "阴性", "tested negative", "-1"];

/// These mean yes only beside their opposites.
const PAIRS: [[&str; 2]; 5] =
    [["有", "无"], ["有", "没有"], ["+", "-"], ["(+)", "(-)"], ["present", "absent"]];

/// What makes the opposite of a label, as in 未复发 and `no recurrence`. `not` and `non` as often deny a good outcome.
const DENIALS: [&str; 6] = ["未", "无", "非", "没有", "no ", "without "];

/// The opposite of these is what a study looks for.
const NORMAL: [&str; 14] = [
    "合格",
    "正常",
    "健康",
    "存活",
    "生存",
    "良性",
    "对照",
    "对照组",
    "normal",
    "healthy",
    "alive",
    "benign",
    "control",
    "ctrl",
];

/// What Wenjuanxing writes for a question that was skipped or left blank.
pub(super) const UNANSWERED: [&str; 2] = ["(跳过)", "(空)"];

pub(super) fn means(words: &[&str], label: &str) -> bool {
    words.contains(&spelling_key(label).as_str())
}

/// Whether `label` plainly means yes, where `other` is the only other class.
pub(super) fn means_yes_beside(label: &str, other: &str) -> bool {
    let (key, other) = (spelling_key(label), spelling_key(other));
    let is_denied = |thing: &str| other.strip_suffix(thing).is_some_and(|start| DENIALS.contains(&start));
    means(&YES, label.trim_start_matches('0'))
        || PAIRS.contains(&[&key, &other])
        || (!means(&NORMAL, label) && (is_denied(&key) || key.strip_prefix('有').is_some_and(is_denied)))
        || (means(&NORMAL, &other)
            && ![&NORMAL[..], &NO, &["none", "无"]].iter().any(|words| means(words, label)))
}

/// The finding for the `levels` of a column that was typed partly as yes and no, and partly as 1 and 0.
pub(super) fn mixed_answers(name: &str, levels: &[String]) -> Option<Finding> {
    let has = |words: &[&str]| levels.iter().filter(|level| means(words, level)).count();
    let has_digit = levels.iter().any(|level| level == "0" || level == "1");
    let is_mixed = levels.len() > 2 && has_digit && has(&YES) + has(&NO) == levels.len();
    is_mixed.then(|| {
        let message = text!(
            "Column \"{name}\" seems to say yes or no in several ways, and each counts as a category: {levels}. If so, write them one way.",
            "列“{name}”似乎用多种写法表示是与否，目前每种写法各算一类：{levels}。若是如此，请统一写法。",
            levels = listing(levels)
        );
        Finding { code: FindingCode::SimilarLabels, columns: vec![name.into()], message }
    })
}
