//! Audits an existing pair of training and test files.

use std::collections::{HashMap, HashSet};

use super::duplicates::{beyond_chance, chance_hashes, row_hashes};
use super::likeness::some_rows;
use super::{Subject, Suspect, groups, time};
use crate::table::number::sort_key;
use crate::table::number::spell;
use crate::table::{Column, date, listing};
use crate::task::{ColumnKind, Role, is_missing_group, merging_key, pick};
use crate::wording::{argument, percent_of};
use crate::{Feature, Finding, FindingCode, Task, Text, text};

/// The rows of each file on which distributions are compared.
const SHIFT_ROWS: usize = 5_000;
/// The least Kolmogorov–Smirnov distance that is reported, and the chance of any false report.
const SHIFT_DISTANCE: f64 = 0.15;
const SHIFT_LEVEL: f64 = 0.01;

/// What `test` shares with `train`, and where it differs. `suspects` are those of `train`.
pub fn overlap(train: Subject, test: Subject, suspects: &[Suspect]) -> Vec<Finding> {
    let mut findings = Vec::from_iter(shared_rows(train.task, test.task));
    let by_name: HashMap<&String, &Column> =
        test.table.columns.iter().map(|other| (&other.name, other)).collect();
    for (column, summary) in train.table.columns.iter().zip(&train.data.columns) {
        let Some(other) = by_name.get(&column.name).copied() else { continue };
        let is_suspect =
            |code| suspects.iter().any(|suspect| suspect.code == code && suspect.columns[0] == column.name);
        let is_known = summary.role == Role::Group || is_suspect(FindingCode::PossibleGroups);
        if is_known || (summary.role != Role::Target && groups::is_telling(summary)) {
            findings.extend(shared_groups([(train.task, column), (test.task, other)], is_known));
        }
        if summary.role == Role::Time
            || is_suspect(FindingCode::TimeOrder)
            || summary.kind == ColumnKind::Date
        {
            findings.extend(shared_time(train, column, test, other));
        }
    }
    findings.extend(unseen_classes(train.task, test.task));
    findings.extend(shifted_columns(train.task, test.task));
    findings
}

fn overlap_in(columns: &[&String], message: Text) -> Finding {
    Finding {
        code: FindingCode::TrainTestOverlap,
        columns: columns.iter().copied().cloned().collect(),
        message,
    }
}

fn shared_rows(train: &Task, test: &Task) -> Option<Finding> {
    let known: HashSet<u64> = row_hashes(train).into_iter().collect();
    let hashes = row_hashes(test);
    let first = test.row_numbers[hashes.iter().position(|hash| known.contains(hash))?];
    let count = hashes.iter().filter(|hash| known.contains(hash)).count();
    let unrelated: HashSet<u64> = chance_hashes(train).into_iter().collect();
    let by_chance = hashes.iter().filter(|hash| unrelated.contains(hash)).count();
    let (rows, share) = (test.rows(), percent_of(count, test.rows()));
    let message = text!(
        "The training file holds {count} of the {rows} test rows ({share}), with the same features and target; the first is test row {first}. Remove them from one file.",
        "{rows} 个测试行中有 {count} 行（{share}）也出现在训练文件中，特征和目标完全相同；第一处是测试文件的第 {first} 行。请从其中一个文件里删除。"
    );
    beyond_chance(count, by_chance, rows).then(|| overlap_in(&[], message))
}

/// Unless the column `is_known` to hold groups, its values must recur in training: row numbers do not.
fn shared_groups(sides: [(&Task, &Column); 2], is_known: bool) -> Option<Finding> {
    let [train, test] = sides.map(|(task, column)| {
        let cells = task.row_numbers.iter().map(|number| column.cell(number - 1));
        cells.filter(|cell| !is_missing_group(cell)).collect::<Vec<_>>()
    });
    let key = |cell: &str| if cell.contains(char::is_numeric) { merging_key(cell) } else { cell.to_owned() };
    let known: HashSet<_> = HashSet::<_>::from_iter(&train).into_iter().map(|cell| key(cell)).collect();
    let mut shared: Vec<_> = test.iter().filter(|cell| known.contains(&key(cell))).collect();
    let (name, share) = (&sides[0].1.name, percent_of(shared.len(), sides[1].0.rows()));
    shared.sort_unstable();
    shared.dedup();
    let (count, typed) = (shared.len(), argument(name));
    let message = text!(
        "Both files have {count} of the values of \"{name}\" ({names}), which cover {share} of the test rows. Split again with foldwise split --group {typed}.",
        "“{name}”有 {count} 个取值同时出现在两个文件中（{names}），涉及 {share} 的测试行。请用 foldwise split --group {typed} 重新划分。",
        names = listing(&shared)
    );
    let looks_grouped = known.len() >= 5 && 4 * known.len() <= 3 * train.len();
    (count > 0 && (is_known || looks_grouped)).then(|| overlap_in(&[name], message))
}

fn shared_time(train: Subject, column: &Column, test: Subject, other: &Column) -> Option<Finding> {
    let (earlier, _) = time::read(column, train.task, train.date_order)?;
    let (later, _) = time::read(other, test.task, test.date_order)?;
    let end = earlier.values.iter().copied().reduce(f64::max)?;
    let count = later.values.iter().filter(|&&time| time <= end).count();
    let (name, typed, rows) = (&column.name, argument(&column.name), test.task.rows());
    let end = if earlier.dates { date::spell(end) } else { spell(end) };
    let message = text!(
        "By \"{name}\", {count} of the {rows} test rows are no later than the last training row ({end}). To test on the future, split again with foldwise split --time {typed}.",
        "按“{name}”来看，{rows} 个测试行中有 {count} 行不晚于最后一个训练行（{end}）。若要检验对未来的预测，请用 foldwise split --time {typed} 重新划分。"
    );
    (count > 0).then(|| overlap_in(&[name], message))
}

fn unseen_classes(train: &Task, test: &Task) -> Option<Finding> {
    let (known, classes) = (train.classes()?.names.len(), test.classes()?);
    let count = classes.labels.iter().filter(|&&label| label as usize >= known).count();
    let message = text!(
        "The training file lacks the class of {count} of the test rows ({names}), so no model can get them right. Check the spelling, or split again with stratification.",
        "有 {count} 个测试行的类别（{names}）未在训练文件中出现，任何模型都无法预测正确。请检查拼写，或重新分层划分。",
        names = listing(&classes.names[known..])
    );
    (count > 0).then(|| Finding {
        code: FindingCode::UnseenClass,
        columns: vec![train.target_name.clone()],
        message,
    })
}

fn shifted_columns(train: &Task, test: &Task) -> Option<Finding> {
    let [first, second] = [train, test].map(|task| some_rows(task.rows(), SHIFT_ROWS));
    let (level, spread) =
        (SHIFT_LEVEL / train.features.len() as f64, 1.0 / first.len() as f64 + 1.0 / second.len() as f64);
    let least = ((2.0 / level).ln() * spread / 2.0).sqrt().max(SHIFT_DISTANCE);
    let distance = |(a, b): (&Feature, &Feature)| {
        (largest_gap(&pick(&a.values, &first), &pick(&b.values, &second)), a.name.clone())
    };
    let mut shifted: Vec<(f64, String)> = train.features.iter().zip(&test.features).map(distance).collect();
    shifted.retain(|(distance, _)| *distance > least);
    shifted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = shifted.first()?.0;
    let columns: Vec<String> = shifted.into_iter().map(|(_, name)| name).collect();
    let message = text!(
        "The two files are distributed differently in {names} (Kolmogorov–Smirnov distance up to {most:.2}). Check units and coding; if the shift is real, resampling the training file will not foretell the test score.",
        "两个文件在 {names} 上的分布不同（Kolmogorov–Smirnov 距离最大为 {most:.2}）。请检查单位和编码；如果确有偏移，在训练文件上重采样的得分不能代表测试得分。",
        names = listing(&columns)
    );
    Some(Finding { code: FindingCode::ShiftedColumn, columns, message })
}

/// The Kolmogorov–Smirnov distance, with missing cells as a value above all others.
fn largest_gap(first: &[f64], second: &[f64]) -> f64 {
    let [first, second] = [first, second].map(|values| {
        let mut keys: Vec<i64> = values.iter().map(|&value| sort_key(value)).collect();
        keys.sort_unstable();
        keys
    });
    let share =
        |keys: &[i64], key: i64| keys.partition_point(|&other| other <= key) as f64 / keys.len() as f64;
    first
        .iter()
        .chain(&second)
        .map(|&key| (share(&first, key) - share(&second, key)).abs())
        .fold(0.0, f64::max)
}
