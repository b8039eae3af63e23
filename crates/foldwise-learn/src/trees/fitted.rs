//! Fitted trees: predicting with them, and reading one as rules.

use std::cmp::Ordering;

use foldwise_core::table::number::spell_briefly;
use foldwise_core::wording::joined;
use foldwise_core::{Feature, Predictions, Result, Row, Target, Text, text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cut::{Rule, divide};
use super::votes::Ballot;
use crate::method::Fitted;

#[derive(Clone, Serialize, Deserialize)]
pub enum Node {
    /// The right child follows the left one.
    Fork {
        feature: u32,
        rule: Rule,
        left: u32,
    },
    Leaf {
        weight: u32,
        vote: Vec<(u32, i64)>,
    },
}

/// One tree or many, each with its root first.
#[derive(Serialize, Deserialize)]
pub struct Trees {
    pub ballot: Ballot,
    pub trees: Vec<Vec<Node>>,
}

/// How many rows go down a tree together.
const BATCH: usize = 8192;

/// Adds to the `votes` of each of `rows` that of its leaf.
pub fn add_votes(tree: &[Node], features: &[Feature], rows: &[Row], votes: &mut [i64]) {
    let width = votes.len() / rows.len().max(1);
    let mut seated: Vec<(Row, u32)> = rows.iter().copied().zip(0..).collect();
    let mut waiting = vec![(0, &mut seated[..])];
    while let Some((node, seated)) = waiting.pop() {
        match &tree[node as usize] {
            &Node::Fork { feature, rule, left } => {
                let cells = &features[feature as usize].values[..];
                let cell = |&(row, _): &(Row, u32)| cells[row as usize];
                // With the rule's kind settled out here, the loop is one comparison for each row.
                let sides = match rule {
                    Rule::AtMost { threshold, missing_left: false } => {
                        divide(seated, |_, own| cell(own) <= threshold)
                    }
                    Rule::AtMost { threshold, missing_left: true } => {
                        divide(seated, |_, own| cell(own).partial_cmp(&threshold) != Some(Ordering::Greater))
                    }
                    Rule::Is(_) => divide(seated, |_, own| rule.sends_left(cell(own))),
                };
                waiting.extend((left..).zip(sides).filter(|(_, side)| !side.is_empty()));
            }
            Node::Leaf { vote, .. } => {
                for &(part, amount) in vote {
                    seated
                        .iter()
                        .for_each(|&(_, seat)| votes[seat as usize * width + part as usize] += amount);
                }
            }
        }
    }
}

impl Fitted for Trees {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let width = self.ballot.width();
        let mut votes = vec![0; rows.len() * width];
        rows.par_chunks(BATCH).zip(votes.par_chunks_mut(BATCH * width)).for_each(|(rows, votes)| {
            self.trees.iter().for_each(|tree| add_votes(tree, features, rows, votes));
        });
        Ok(self.ballot.count(&votes))
    }

    /// One line per node, indented by its depth.
    fn rules(&self, features: &[Feature], target: &Target) -> Option<Text> {
        let [tree] = &self.trees[..] else { return None };
        let mut rules = Text::default();
        let mut waiting = vec![(0, 0_usize, text!("all rows", "全部样本"))];
        while let Some((node, depth, condition)) = waiting.pop() {
            let indent = "  ".repeat(depth);
            let outcome = match &tree[node] {
                Node::Leaf { weight, vote } => self.outcome(*weight, vote, target),
                Node::Fork { feature, rule, left } => {
                    for (child, is_left) in [(left + 1, false), (*left, true)] {
                        waiting.push((
                            child as usize,
                            depth + 1,
                            condition_of(&features[*feature as usize], *rule, is_left),
                        ));
                    }
                    Text::default()
                }
            };
            rules.en += &format!("{indent}{}{}\n", condition.en, outcome.en);
            rules.zh += &format!("{indent}{}{}\n", condition.zh, outcome.zh);
        }
        let note = self.note_on_counts(tree, features.first().map_or(0, |feature| feature.values.len()));
        Some(joined([rules].into_iter().chain(note), "", ""))
    }
}

impl Trees {
    /// Says so if the leaves' figures are not those of the table's `rows`.
    fn note_on_counts(&self, tree: &[Node], rows: usize) -> Option<Text> {
        let weight = |node: &Node| if let Node::Leaf { weight, .. } = node { *weight as usize } else { 0 };
        if tree.iter().map(weight).sum::<usize>() > rows {
            return Some(text!(
                "Counts and shares include the copies that oversampling made.\n",
                "n 和百分比包含过采样生成的副本。\n"
            ));
        }
        matches!(&self.ballot, Ballot::Classes { weights } if weights.iter().any(|&weight| weight != 1.0))
            .then(|| text!("Shares are those of the weighted classes.\n", "百分比按类别加权后计算。\n"))
    }

    fn outcome(&self, rows: u32, vote: &[(u32, i64)], target: &Target) -> Text {
        let mut votes = vec![0; self.ballot.width()];
        vote.iter().for_each(|&(part, amount)| votes[part as usize] = amount);
        let predicted = self.ballot.count(&votes);
        let Target::Classes(classes) = target else {
            let mean = spell_briefly(predicted.values[0]);
            return text!(" → {mean} (n = {rows})", " → {mean}（n = {rows}）");
        };
        let class = predicted.values[0] as usize;
        let (name, share) = (&classes.names[class], 100.0 * predicted.scores[class]);
        text!(" → {name} ({share:.0}%, n = {rows})", " → {name}（{share:.0}%，n = {rows}）")
    }
}

fn condition_of(feature: &Feature, rule: Rule, left: bool) -> Text {
    let name = &feature.name;
    let missing = |is_missing: bool| match is_missing {
        true => text!("{name} is missing", "{name} 缺失"),
        false => text!("{name} is not missing", "{name} 不缺失"),
    };
    match (rule, &feature.levels) {
        (Rule::Is(level), Some(levels)) if !level.is_nan() => {
            Text::verbatim(format!("{name} {} {}", if left { "=" } else { "≠" }, levels[level as usize]))
        }
        (Rule::Is(_), _) => missing(left),
        (Rule::AtMost { threshold, missing_left }, _) if threshold.is_infinite() => {
            missing(missing_left == left)
        }
        (Rule::AtMost { threshold, missing_left }, _) => {
            let comparison = format!("{name} {} {}", if left { "≤" } else { ">" }, spell_briefly(threshold));
            if missing_left == left && feature.values.iter().any(|cell| cell.is_nan()) {
                text!("{comparison} or missing", "{comparison} 或缺失")
            } else {
                Text::verbatim(comparison)
            }
        }
    }
}
