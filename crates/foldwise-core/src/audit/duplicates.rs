//! Copies of a row, which let a model meet its test rows in training.

use std::sync::Arc;

use super::likeness::Variable;
use super::{Remedy, Suspect, can_move_a_score};
use crate::hash::{absorb, below, first_copies, mix};
use crate::table::number::extent;
use crate::task::Groups;
use crate::wording::percent_of;
use crate::{Feature, FindingCode, Row, Task, text};

const FEW_FEATURES: usize = 6;

/// A hash of each row's features and target.
pub(super) fn row_hashes(task: &Task) -> Vec<u64> {
    with_features(&task.features, target_hashes(task))
}

fn with_features(features: &[Feature], mut hashes: Vec<u64>) -> Vec<u64> {
    for [first, second] in in_twos(features) {
        let cells = first.iter().zip(second);
        hashes
            .iter_mut()
            .zip(cells)
            .for_each(|(hash, (&first, &second))| *hash = absorb(*hash, [first, second]));
    }
    hashes
}

/// The same for rows whose features are drawn apart, which shows how often rows match by chance.
pub(super) fn chance_hashes(task: &Task) -> Vec<u64> {
    let (mut hashes, rows) = (target_hashes(task), task.rows());
    // Each feature reads one list of random rows, from a place of its own.
    let draws: Vec<Row> =
        (0..rows + task.features.len()).map(|draw| below(mix(0, draw as u64), rows) as Row).collect();
    for ([first, second], place) in in_twos(&task.features).zip((0..).step_by(2)) {
        let shift = usize::from(place + 1 < task.features.len());
        for (hash, (&one, &other)) in
            hashes.iter_mut().zip(draws[place..].iter().zip(&draws[place + shift..]))
        {
            *hash = absorb(*hash, [first[one as usize], second[other as usize]]);
        }
    }
    hashes
}

/// The features two by two. An odd one is paired with itself.
fn in_twos(features: &[Feature]) -> impl Iterator<Item = [&[f64]; 2]> {
    features.chunks(2).map(|two| [&two[0].values[..], &two[two.len() - 1].values[..]])
}

fn target_hashes(task: &Task) -> Vec<u64> {
    Variable::target(task).values.iter().map(|&value| absorb(0, [value, 0.0])).collect()
}

/// Whether `matches` among `rows` are more than a table of so few distinct values has by chance.
pub(super) fn beyond_chance(matches: usize, by_chance: usize, rows: usize) -> bool {
    let excess = matches.saturating_sub(by_chance);
    2 * by_chance < rows && (excess > by_chance + 3 * by_chance.isqrt() || 4 * excess > rows)
}

pub(super) fn suspect(task: &Task) -> Option<Suspect> {
    // Rows that differ in the first few of many features need no further look.
    if task.features.len() > 8 * FEW_FEATURES {
        copies(task, with_features(&task.features[..FEW_FEATURES], target_hashes(task))).first()?;
    }
    let (rows, pairs) = (task.rows(), copies(task, row_hashes(task)));
    let &(original, copy) = pairs.first()?;
    if !beyond_chance(pairs.len(), copies(task, chance_hashes(task)).len(), rows) {
        return None;
    }
    let (count, share) = (pairs.len(), percent_of(pairs.len(), rows));
    let (original, copy) = (task.row_numbers[original], task.row_numbers[copy]);
    let evidence = text!(
        "In {count} of {rows} rows ({share}), every feature and the target repeat an earlier row; row {copy} repeats row {original}.",
        "{rows} 行中有 {count} 行（{share}）的特征和目标与前面某行完全相同，例如第 {copy} 行与第 {original} 行。"
    );
    let is_large = can_move_a_score(task, pairs.iter().map(|&(_, copy)| copy));
    // Forward in time, rows recur honestly, as orders of one product do. Their targets then differ at times.
    let same_features = || copies(task, with_features(&task.features, vec![0; rows])).len();
    if task.times.is_some() && (!is_large || 20 * pairs.len() < 19 * same_features()) {
        return None;
    }
    let advice = match is_large {
        true => text!(
            "Remove them, unless they are separate observations.",
            "除非它们确实是各自独立的观测，否则请删除重复行。"
        ),
        false => text!("They are too few to move a score much.", "数量很少，对得分影响不大。"),
    };
    Some(Suspect {
        is_stacked: false,
        code: FindingCode::DuplicateRows,
        columns: Vec::new(),
        evidence,
        closing: text!("With copies of a row kept together", "让重复行始终位于划分的同一侧后"),
        advice,
        remedy: if is_large { Remedy::Join(keep_together(task, &pairs)) } else { Remedy::Needless },
    })
}

fn group_of(task: &Task, row: usize) -> usize {
    task.groups.as_ref().map_or(row, |groups| groups.codes[row] as usize)
}

/// Each row that repeats an earlier one of another group, after that earlier row.
fn copies(task: &Task, hashes: Vec<u64>) -> Vec<(usize, usize)> {
    let pairs = first_copies(&hashes).into_iter().map(|first| first as usize).zip(0..);
    // A reading that stays the same for a while is no copy, and seldom reaches across a cut in time.
    let times = task.times.as_ref().map(|times| &times.values);
    let soon = times.and_then(|times| extent(times)).map_or(0.0, |(first, last)| (last - first) / 20.0);
    let are_apart = |&(original, copy): &(usize, usize)| {
        group_of(task, original) != group_of(task, copy)
            && times.is_none_or(|times| (times[original] - times[copy]).abs() > soon)
    };
    pairs.filter(are_apart).collect()
}

/// A number for each row that it shares with its group, and with every group that `pairs` link to that.
fn keep_together(task: &Task, pairs: &[(usize, usize)]) -> Vec<u32> {
    let mut parent: Vec<usize> =
        (0..task.groups.as_ref().map_or(task.rows(), |groups| groups.names.len())).collect();
    let root = |parent: &mut [usize], row: usize| {
        let mut group = group_of(task, row);
        while parent[group] != group {
            parent[group] = parent[parent[group]];
            group = parent[group];
        }
        group
    };
    for &(original, copy) in pairs {
        let (first, second) = (root(&mut parent, original), root(&mut parent, copy));
        parent[second] = first;
    }
    (0..task.rows()).map(|row| root(&mut parent, row) as u32).collect()
}

/// Groups of the rows that share a key, numbered in the order of the keys. `name` is empty when no
/// column holds them.
pub(super) fn numbered_groups<K: Ord + Copy>(name: &str, keys: &[K]) -> Groups {
    let mut order: Vec<(K, usize)> = keys.iter().copied().zip(0..).collect();
    order.sort_by_key(|&(key, _)| key);
    let (mut codes, mut names) = (vec![0; keys.len()], Vec::new());
    for members in order.chunk_by(|a, b| a.0 == b.0) {
        members.iter().for_each(|&(_, row)| codes[row] = names.len() as u32);
        names.push((names.len() + 1).to_string());
    }
    Groups { name: name.into(), codes, names: Arc::new(names) }
}
