//! Splits made elsewhere: what their cells mean, and the proof that they obey groups and times.

use crate::plan::{Coded, Design, Layout, Side};
use crate::table::number::is_missing;
use crate::table::{Column, cell_error, excerpt};
use crate::task::count_codes;
use crate::task::{Groups, Times, groups_of, pick};
use crate::{Error, Plan, Result, Row, Spec, Split, Task, Text, data_error, text, usage_error};

/// The fold of a row that is never tested, as in scikit-learn's `PredefinedSplit`.
const ALWAYS_TRAIN: &str = "-1";

/// The words for each side. A fold file is written with the first.
pub(crate) fn words_for(side: Side) -> &'static [&'static str] {
    match side {
        Side::Train => &["train", "training", "训练", "训练集"],
        Side::Test => &["test", "testing", "测试", "测试集"],
        Side::Validation => &["validation", "valid", "val", "dev", "验证", "验证集"],
        Side::Unused => &["unused"],
    }
}

fn side_called(word: &str) -> Option<Side> {
    Side::ALL.into_iter().find(|&side| words_for(side).iter().any(|known| known.eq_ignore_ascii_case(word)))
}

pub(super) fn take_text(spec: &mut Spec, key: &'static str) -> Result<Option<String>> {
    spec.take(key, text!("a name", "名称"), |value| (!value.is_empty()).then(|| value.to_owned()))
}

pub(super) fn only_for_whole_tables(name: &str) -> Error {
    usage_error!(
        "{name} gives splits of the whole table, so it cannot split a part of it; use kfold, holdout or time here",
        "{name} 给出的是整张表的划分，不能用于划分其中一部分；此处请使用 kfold、holdout 或 time"
    )
}

/// The cells of `column` in the rows with these numbers, none of which may be empty.
pub(crate) fn cells(column: &Column, row_numbers: &[u32]) -> Result<Groups> {
    groups_of(column, row_numbers).map_err(|other| {
        let empty = row_numbers.iter().find(|&&number| is_missing(&column.cell(number - 1)));
        let fault = text!(
            "the cell is empty; give every row its fold, or one of train, validation and test. Folds made with --impute drop need that option again",
            "单元格为空；请为每一行填写折号，或 train、validation、test 之一。用 --impute drop 生成的划分需要再次给出该选项"
        );
        empty.map_or(other, |&number| cell_error(number as usize - 1, &column.name, fault))
    })
}

/// The meaning of each of `cells`. `read` returns `None` for a cell that is not `expected`.
pub(crate) fn interpret<T: Copy>(
    cells: &Groups,
    row_numbers: &[u32],
    expected: Text,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let meanings: Vec<Option<T>> = cells.names.iter().map(|name| read(name)).collect();
    let meaning = |(&code, &number): (&u32, &u32)| {
        meanings[code as usize].ok_or_else(|| {
            let cell = excerpt(&cells.names[code as usize]);
            let fault = text!("\"{cell}\" is not {expected}", "“{cell}”不是{expected}", expected = expected);
            cell_error(number as usize - 1, &cells.name, fault)
        })
    };
    cells.codes.iter().zip(row_numbers).map(meaning).collect()
}

pub(crate) fn sides(cells: &Groups, row_numbers: &[u32]) -> Result<Vec<Side>> {
    let expected = text!("train, validation, test or unused", " train、validation、test 或 unused");
    interpret(cells, row_numbers, expected, side_called)
}

/// One hold-out if `column` names sides, and else one split for each of its values.
pub(crate) fn from_column(column: &Column, row_numbers: &[u32]) -> Result<Plan> {
    let (cells, rows) = (cells(column, row_numbers)?, row_numbers.len());
    if cells.names.iter().any(|name| side_called(name).is_some()) {
        let splits = vec![sides(&cells, row_numbers)?];
        return Ok(Plan::new(rows, Design::Holdout { repeats: 1 }, Layout::Sides(splits)));
    }
    let folds = Coded::new(&cells.codes);
    let Some(never_tested) = cells.codes.iter().position(|&code| cells.names[code as usize] == ALWAYS_TRAIN)
    else {
        return Ok(partition(folds));
    };
    let tested = (0..folds.levels() as u32).filter(|&fold| fold != folds.codes[never_tested]);
    super::check_limits(folds.levels(), folds.levels() * rows)?;
    let sides_of = |tested| {
        folds.codes.iter().map(|&fold| if fold == tested { Side::Test } else { Side::Train }).collect()
    };
    let design = if folds.levels() == 2 { Design::Holdout { repeats: 1 } } else { Design::Given };
    Ok(Plan::new(rows, design, Layout::Sides(tested.map(sides_of).collect())))
}

/// Tests each of `folds` against the rest, in the form that lets learners share most work.
pub(crate) fn partition(folds: Coded) -> Plan {
    let rows = folds.codes.len();
    if folds.codes.iter().copied().eq(0..rows as u32) {
        Plan::leave_one_out(rows)
    } else if folds.levels() == rows {
        Plan::leave_out(folds.buckets(), 1)
    } else {
        Plan::partitions(folds.levels(), vec![folds.codes])
    }
}

/// Refuses `plan` unless each split has both sides and obeys the groups and times of `task`.
pub fn verify(plan: Plan, task: &Task) -> Result<Plan> {
    if plan.is_empty() {
        return Err(data_error!("no row is ever tested", "没有任何一行用于测试"));
    }
    for index in 0..plan.len() {
        let (number, sizes) = (index + 1, plan.sizes(index));
        let (train, test) = (sizes.train, sizes.test);
        if train == 0 || test == 0 {
            return Err(data_error!(
                "split {number} has {train} training rows and {test} test rows; it needs some of each",
                "第 {number} 次划分有 {train} 行训练数据和 {test} 行测试数据；两者都不能为空"
            ));
        }
        if let Some(times) = &task.times {
            verify_order(&plan.split(index), number, times, task)?;
        }
    }
    let Some(groups) = &task.groups else { return Ok(plan) };
    if let Some((index, group)) = first_cut_group(&plan, groups) {
        let (number, name, group) = (index + 1, &groups.name, excerpt(&groups.names[group as usize]));
        return Err(data_error!(
            "split {number} has rows of \"{name}\" = {group} on two sides; with --group, give folds that keep each group whole, or use kfold",
            "第 {number} 次划分把“{name}”为 {group} 的行分到了两侧；指定 --group 时，请提供不拆散分组的划分，或改用 kfold"
        ));
    }
    Ok(plan.with_groups(true))
}

fn first_cut_group(plan: &Plan, groups: &Groups) -> Option<(usize, u32)> {
    let sizes = count_codes(&groups.codes, groups.names.len());
    let trains_on_the_rest = plan.trains_on_the_rest();
    (0..plan.len()).find_map(|index| {
        // Counting the test rows alone keeps a plan of very many folds linear.
        let cut = if trains_on_the_rest {
            let mut tested = pick(&groups.codes, &plan.test_rows(index));
            tested.sort_unstable();
            tested
                .chunk_by(|a, b| a == b)
                .find(|rows| rows.len() < sizes[rows[0] as usize])
                .map(|rows| rows[0])
        } else {
            let mut side_of = vec![None; sizes.len()];
            let sides = plan.split(index).sides(plan.rows());
            let mut used = groups.codes.iter().zip(sides).filter(|(_, side)| *side != Side::Unused);
            used.find(|&(&group, side)| *side_of[group as usize].get_or_insert(side) != side)
                .map(|(&group, _)| group)
        };
        cut.map(|group| (index, group))
    })
}

fn verify_order(split: &Split, number: usize, times: &Times, task: &Task) -> Result<()> {
    let time = |row: Row| times.values[row as usize];
    let by_time = |a: &Row, b: &Row| time(*a).total_cmp(&time(*b));
    let sides: Vec<_> =
        [&split.train, &split.validation, &split.test].into_iter().filter(|rows| !rows.is_empty()).collect();
    for pair in sides.windows(2) {
        let ends = pair[0].iter().copied().max_by(by_time).zip(pair[1].iter().copied().min_by(by_time));
        if let Some((last, first)) = ends.filter(|&(last, first)| time(last) >= time(first)) {
            let (name, last, first) =
                (&times.name, task.row_numbers[last as usize], task.row_numbers[first as usize]);
            return Err(data_error!(
                "split {number} learns from row {last} and holds out row {first}, which is no later by \"{name}\"; with --time, give splits that hold out later rows only, or use time:k=5",
                "第 {number} 次划分用第 {last} 行来学习，却留出了“{name}”并不更晚的第 {first} 行；指定 --time 时，请提供只留出较晚数据的划分，或改用 time:k=5"
            ));
        }
    }
    Ok(())
}
