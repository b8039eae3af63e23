//! Text values as sorted categories, with spellings of one word merged.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use unicode_normalization::UnicodeNormalization;

use super::{Classes, pick_numbered};
use crate::table::number::{Mark, parse, spell};
use crate::table::{Column, EMPTY, listing, spelling_key, undefused};
use crate::{Finding, FindingCode, text};

/// A column's values on some rows, as codes into sorted names.
pub(super) struct Labels {
    /// For each row an index into `names`, or [`EMPTY`].
    pub codes: Vec<u32>,
    pub names: Vec<String>,
}

impl Labels {
    /// The values of `column` at the rows with these numbers.
    pub fn of(column: &Column, row_numbers: &[u32]) -> Self {
        let (codes, levels) = column.as_text();
        Self { codes: pick_numbered(&codes, row_numbers), names: levels.into_owned() }
    }

    /// The number of rows with each name.
    pub fn counts(&self) -> Vec<usize> {
        count_codes(&self.codes, self.names.len())
    }

    /// Empties the cells whose name `is_missing`.
    pub fn clear(&mut self, is_missing: impl Fn(&str) -> bool) {
        let kept = self.names.iter().zip(0..).map(|(name, code)| if is_missing(name) { EMPTY } else { code });
        self.recode(&kept.collect::<Vec<_>>());
    }

    /// Drops unused names and sorts the rest: by value when all are numbers, else as text.
    pub fn sorted(mut self) -> Self {
        let counts = self.counts();
        let mut order: Vec<usize> = (0..self.names.len()).filter(|&code| counts[code] > 0).collect();
        let values: Vec<Option<f64>> = self.names.iter().map(|name| name.parse().ok()).collect();
        let by_value = order.iter().all(|&code| values[code].is_some());
        let value = |code: usize| values[code].filter(|_| by_value).unwrap_or(0.0);
        order.sort_unstable_by(|&a, &b| {
            value(a).total_cmp(&value(b)).then_with(|| self.names[a].cmp(&self.names[b]))
        });
        let mut new_codes = vec![EMPTY; self.names.len()];
        order.iter().zip(0..).for_each(|(&old, new)| new_codes[old] = new);
        self.recode(&new_codes);
        self.names = order.into_iter().map(|code| std::mem::take(&mut self.names[code])).collect();
        self
    }

    /// Gives each other spelling of a word the code of its commonest spelling, and says so.
    pub fn merge_spellings(&mut self, column: &str) -> Option<Finding> {
        self.merge(column, is_same_word)
    }

    /// The same for groups, where `s01` is `S01`: to take them apart could leak, and to join them cannot.
    pub fn merge_codes(&mut self, column: &str) -> Option<Finding> {
        self.merge(column, |other, usual| usual.0.contains(char::is_numeric) || is_same_word(other, usual))
    }

    fn merge(
        &mut self,
        column: &str,
        is_same: impl Fn((&str, usize), (&str, usize)) -> bool,
    ) -> Option<Finding> {
        let counts = self.counts();
        let mut spellings = IndexMap::<String, Vec<usize>>::new();
        for code in (0..self.names.len()).filter(|&code| counts[code] > 0) {
            spellings.entry(merging_key(&self.names[code])).or_default().push(code);
        }
        let (mut new_codes, mut merged) = ((0..self.names.len() as u32).collect::<Vec<_>>(), Vec::new());
        for alike in spellings.values() {
            let usual = *alike.iter().max_by_key(|&&code| (counts[code], &self.names[code]))?;
            for &other in alike.iter().filter(|&&other| other != usual) {
                if is_same((&self.names[other], counts[other]), (&self.names[usual], counts[usual])) {
                    new_codes[other] = usual as u32;
                    merged.push(format!("{} ({}) → {}", self.names[other], counts[other], self.names[usual]));
                }
            }
        }
        self.recode(&new_codes);
        let message = text!(
            "In column \"{column}\", different spellings of one value were merged: {merged}. If they mean different things, give them different names.",
            "列“{column}”中同一取值的不同写法已合并：{merged}。若它们含义不同，请改用不同的名称。",
            merged = listing(&merged)
        );
        (!merged.is_empty()).then(|| Finding {
            code: FindingCode::SimilarLabels,
            columns: vec![column.into()],
            message,
        })
    }

    fn recode(&mut self, new_codes: &[u32]) {
        if new_codes.iter().copied().eq(0..new_codes.len() as u32) {
            return;
        }
        for code in &mut self.codes {
            *code = new_codes.get(*code as usize).copied().unwrap_or(EMPTY);
        }
    }
}

/// A [`spelling_key`] under which `12.0` is `12`, and `TRUE` is `1`, as they are to the programs that write them.
pub(crate) fn merging_key(name: &str) -> String {
    let whole = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    match spelling_key(whole.unwrap_or(undefused(name))) {
        key if key == "true" => "1".into(),
        key if key == "false" => "0".into(),
        key => key,
    }
}

/// How often each code below `size` occurs.
pub(crate) fn count_codes(codes: &[u32], size: usize) -> Vec<usize> {
    // Equal codes often come in runs, and would each wait for the last if they shared one counter.
    let mut counts = vec![[0_u32; 4]; size];
    let mut count = |codes: &[u32]| {
        for (turn, &code) in codes.iter().enumerate().filter(|(_, code)| **code != EMPTY) {
            counts[code as usize][turn] += 1;
        }
    };
    let (fours, rest) = codes.as_chunks::<4>();
    fours.iter().for_each(|four| count(four));
    count(rest);
    counts.iter().map(|counts| counts.iter().sum::<u32>() as usize).collect()
}

/// Whether two spellings with one key, each given with its count, are one word.
///
/// Case can carry meaning: in the vowels `hid` and `hId`, the letters `a` and `A`, the genotypes `Aa` and `aa`.
fn is_same_word((other, other_rows): (&str, usize), (usual, usual_rows): (&str, usize)) -> bool {
    let letters = |word: &str| word.nfkc().filter(|c| c.is_alphabetic()).collect::<Vec<_>>();
    let (other_letters, usual_letters) = (letters(other), letters(usual));
    if other_letters == usual_letters || other_letters.is_empty() || usual_letters.is_empty() {
        return true;
    }
    if usual_letters.chunks(2).all(|pair| pair.len() == 2 && pair[0].eq_ignore_ascii_case(&pair[1])) {
        return false;
    }
    let is_word = usual_letters.len() > 1 || "ynmft".contains(&usual.to_lowercase());
    10 * other_rows <= usual_rows || (is_word && has_ordinary_case(other) && has_ordinary_case(usual))
}

/// All capitals, or none but at the start of a word.
fn has_ordinary_case(words: &str) -> bool {
    let inner_capital = |word: &str| word.chars().skip(1).any(char::is_uppercase);
    !words.chars().any(char::is_lowercase) || !words.split(|c: char| !c.is_alphabetic()).any(inner_capital)
}

/// Finds a label among `known`: as it is written, or else as the only one that it spells or numbers another way.
fn finder(known: &[String]) -> impl Fn(&str) -> Option<u32> {
    let key = |name: &str| {
        parse(name, Mark::Point).filter(|n| n.abs() < 1e15).map_or_else(|| merging_key(name), spell)
    };
    let (exact, mut by_key): (HashMap<&str, u32>, _) =
        (known.iter().map(String::as_str).zip(0..).collect(), HashMap::new());
    for (name, code) in known.iter().zip(0..) {
        by_key.entry(key(name)).and_modify(|only| *only = None).or_insert(Some(code));
    }
    move |name| exact.get(undefused(name)).copied().or_else(|| *by_key.get(&key(name))?)
}

impl Classes {
    /// Finds the class that a label stands for, in any spelling that fits only one.
    pub fn finder(&self) -> impl Fn(&str) -> Option<u32> {
        finder(&self.names)
    }
}

/// The code of each of `names` among `known`, to which those that match no spelling are added.
pub(super) fn codes_among(known: &mut Vec<String>, names: &[String]) -> Vec<u32> {
    let (find, mut new) = (finder(known), IndexSet::new());
    let mut code_of = |name: &String| {
        let found = find(name).filter(|&code| is_same_word((name, 0), (&known[code as usize], 1)));
        found.unwrap_or_else(|| (known.len() + new.insert_full(name.clone()).0) as u32)
    };
    let codes = names.iter().map(&mut code_of).collect();
    drop(find);
    known.extend(new);
    codes
}
