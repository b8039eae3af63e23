//! Matches the lines of a predictions file to the test rows of a plan, one to one.

use foldwise_core::{Error, Plan, Result, Row, Split, Task, Text, data_error, scheme, text};

use super::lines::Lines;

/// One of `wanted` for each test row of each split of `plan` in turn.
pub(super) fn arrange(lines: &Lines, wanted: &[usize], plan: &Plan, task: &Task) -> Result<Vec<usize>> {
    let tests =
        (0..plan.len()).flat_map(|split| plan.test_rows(split).into_iter().map(move |row| (row, split)));
    let mut due: Vec<((Row, usize), usize)> = tests.zip(0..).collect();
    due.sort_unstable();
    let is_once = due.windows(2).all(|pair| pair[0].0.0 != pair[1].0.0);
    let (split_of, splits) = number_splits(lines, wanted).unzip();
    if !is_once && splits != Some(plan.len()) {
        let (found, all) = (splits.unwrap_or(0), plan.len());
        return Err(data_error!(
            "rows are tested more than once, so a column \"split\" must number all {all} splits; it numbers {found}",
            "有些行被测试多次，因此需要用“split”列为全部 {all} 次划分编号；目前只有 {found} 个编号"
        ));
    }
    let split_of = split_of.unwrap_or_else(|| vec![0; wanted.len()]);
    let mut given: Vec<((Row, usize), usize)> =
        wanted.iter().zip(split_of).map(|(&line, split)| ((lines.rows[line], split), line)).collect();
    given.sort_unstable();

    // Rows alone are compared first, since a missing row can shift the numbers of the splits.
    let keys = |list: &[((Row, usize), usize)], by_split: bool| {
        list.iter().map(|&((row, split), _)| (row, by_split.then_some(split))).collect::<Vec<_>>()
    };
    for by_split in [!is_once, splits.is_some()] {
        first_mismatch(&keys(&due, by_split), &keys(&given, by_split), task).map_or(Ok(()), Err)?;
    }
    let mut in_order = vec![0; due.len()];
    due.iter().zip(&given).for_each(|(&(_, place), &(_, line))| in_order[place] = line);
    Ok(in_order)
}

/// The first fault that keeps the sorted rows and splits that are `given` from being those `due`.
fn first_mismatch(
    due: &[(Row, Option<usize>)],
    given: &[(Row, Option<usize>)],
    task: &Task,
) -> Option<Error> {
    let name = |&(row, split): &(Row, Option<usize>)| {
        let row = task.row_numbers[row as usize];
        match split.map(|split| split + 1) {
            Some(split) => text!("row {row} in split {split}", "第 {split} 次划分中的第 {row} 行"),
            None => text!("row {row}", "第 {row} 行"),
        }
    };
    if let Some(pair) = given.windows(2).find(|pair| pair[0] == pair[1]) {
        return Some(data_error!(
            "{row} is predicted twice; keep one prediction",
            "{row}有两个预测；请只保留一个",
            row = name(&pair[0])
        ));
    }
    if let Some(extra) = given.iter().find(|key| due.binary_search(key).is_err()) {
        return Some(data_error!(
            "{row} is predicted, but is not a test row there; give the fold file that was really used as --folds",
            "{row}有预测，但它并不是该处的测试行；请用 --folds 给出实际使用的划分文件",
            row = name(extra)
        ));
    }
    let (missing, count) =
        (due.iter().find(|key| given.binary_search(key).is_err())?, due.len() - given.len());
    Some(data_error!(
        "{row} has no prediction ({count} missing in all); predict every test row, or give the splits as --folds",
        "{row}没有预测（共缺 {count} 个）；请预测每一个测试行，或用 --folds 给出划分文件",
        row = name(missing)
    ))
}

/// The split of each of `wanted`, from 0 however the file numbers them, and how many there are.
fn number_splits(lines: &Lines, wanted: &[usize]) -> Option<(Vec<usize>, usize)> {
    let keys = lines.splits.as_ref()?;
    let mut distinct: Vec<[i64; 2]> = wanted.iter().map(|&line| keys[line]).collect();
    distinct.sort_unstable();
    distinct.dedup();
    Some((
        wanted.iter().map(|&line| distinct.partition_point(|key| *key < keys[line])).collect(),
        distinct.len(),
    ))
}

/// The name, description and plan that `wanted` show by themselves: folds, or else one test set.
pub(super) fn infer(lines: &Lines, wanted: &[usize], task: &Task) -> Result<(&'static str, Text, Plan)> {
    let rows = task.rows();
    let Some((split_of, splits)) = number_splits(lines, wanted).filter(|(_, splits)| *splits > 1) else {
        let description = text!(
            "one test set of all {rows} rows, as no folds were given",
            "未给出划分，全部 {rows} 行视为一个测试集"
        );
        return Ok((
            "test",
            description,
            Plan::listed(rows, vec![Split { test: (0..rows as Row).collect(), ..Split::default() }]),
        ));
    };
    let repeats = ((wanted.len() + rows / 2) / rows).max(1);
    let folds = splits.div_ceil(repeats).max(2);
    // A row that no line places stays in the first fold, where the matching finds it missing.
    let mut fold_of = vec![vec![0; rows]; splits.div_ceil(folds)];
    for (&line, split) in wanted.iter().zip(split_of) {
        fold_of[split / folds][lines.rows[line] as usize] = (split % folds) as u32;
    }
    let is_leave_one_out = folds == rows && fold_of.len() == 1 && fold_of[0].is_sorted();
    let plan = if is_leave_one_out { Plan::leave_one_out(rows) } else { Plan::partitions(folds, fold_of) };
    let description =
        text!("the {splits} folds that came with the predictions", "随预测给出的 {splits} 折划分");
    arrange(lines, wanted, &plan, task)?;
    scheme::verify(plan, task).map(|plan| ("folds", description, plan))
}
