//! The target column as classes, numbers or labels, and the rows that have one.

use super::answers::{NO, UNANSWERED, YES, means, means_yes_beside, mixed_answers};
use super::features::{check_magnitude, stray_findings, word_finding};
use super::kind::{MOST_NUMBERED_CLASSES, kind_finding, likely_kind};
use super::labels::{Labels, count_codes};
use super::{Classes, Roles, Target, TaskKind, is_named_id, pick_numbered};
use crate::table::number::{NONE, are_whole, is_missing, is_missing_number, is_zero_padded, spell};
use crate::table::{Column, EMPTY, Values, cell_error, excerpt, has_more_than, limits, listing};
use crate::{Finding, FindingCode, Result, data_error, text, usage_error};

const REMARKS: [&str; 9] =
    ["remark", "remarks", "note", "notes", "comment", "comments", "备注", "備註", "说明"];

/// The target, and the numbers of the rows that have one.
pub(super) fn read_target(
    columns: &[&Column],
    kind: Option<TaskKind>,
    findings: &mut Vec<Finding>,
) -> Result<(Target, Vec<u32>)> {
    let every_row: Vec<u32> = (1..=columns[0].rows() as u32).collect();
    let (target, row_numbers) = match (columns, kind.unwrap_or_else(|| likely_kind(columns[0]))) {
        ([column], TaskKind::Classification) => read_classes(column, &every_row, findings)?,
        ([column], TaskKind::Regression) => read_numbers(column, &every_row, findings)?,
        (_, TaskKind::Regression) if kind.is_some() => {
            return Err(usage_error!("a regression takes one target column", "回归只能有一个目标列"));
        }
        _ => read_labels(columns, &every_row)?,
    };
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    if row_numbers.is_empty() {
        return Err(data_error!(
            "no row has a value in the target column {names}; name the right column with --target",
            "目标列 {names} 没有任何取值；请用 --target 指定正确的列",
            names = listing(&names)
        ));
    }
    findings.extend(kind_finding(columns[0], &target).filter(|_| kind.is_none()));
    findings.extend(missing_finding(names, &every_row, &row_numbers));
    Ok((target, row_numbers))
}

/// Fails if `column`, which is the target only by its place, looks like remarks: `filled` of its rows have a value.
pub(super) fn refuse_remarks(column: &Column, filled: usize) -> Result<()> {
    let (name, rows) = (&column.name, column.rows());
    let sign = if 2 * filled < rows {
        text!("only {filled} of its {rows} rows have a value", "它的 {rows} 行中只有 {filled} 行有取值")
    } else if means(&REMARKS, name) && !matches!(column.values, Values::Numbers(_)) {
        text!("its name suggests remarks", "从列名看它像是备注")
    } else {
        return Ok(());
    };
    Err(data_error!(
        "the last column, \"{name}\", would be the target, but {sign}; name the target with --target",
        "最后一列“{name}”本应作为目标，但{sign}；请用 --target 指定目标列",
        sign = sign
    ))
}

fn read_classes(
    column: &Column,
    every_row: &[u32],
    findings: &mut Vec<Finding>,
) -> Result<(Target, Vec<u32>)> {
    let mut labels = Labels::of(column, every_row);
    let counts = labels.counts();
    // Among numbered classes a word that recurs is one more class, and any other is a slip.
    let slips = column.strays.iter().filter(|(row, _)| counts[labels.codes[*row as usize] as usize] < 3);
    let slips: Vec<_> = slips.collect();
    slips.iter().for_each(|(row, _)| labels.codes[*row as usize] = EMPTY);
    findings.extend(word_finding(&column.name, slips));
    let marker = if matches!(column.values, Values::Numbers(_)) { NONE } else { "NA" };
    let marker_is_class = is_a_class(marker, &labels.names, &counts);
    labels.clear(|name| {
        if name == marker { !marker_is_class } else { is_missing(name) || means(&UNANSWERED, name) }
    });
    findings.extend(labels.merge_spellings(&column.name));
    let Labels { mut codes, mut names } = labels.sorted();
    restore_zeros(column, &codes, &mut names);
    findings.extend(mixed_answers(&column.name, &names));
    let row_numbers = every_row.iter().copied().filter(|&row| codes[row as usize - 1] != EMPTY).collect();
    codes.retain(|&code| code != EMPTY);
    let (name, count, limit) = (&column.name, names.len(), limits::CLASSES);
    if count > limit {
        return Err(data_error!(
            "the target \"{name}\" has {count} classes, past the limit of {limit}; name the right column with --target",
            "目标列“{name}”有 {count} 个类别，超过了 {limit} 个的上限；请用 --target 指定正确的列"
        ));
    }
    Ok((Target::Classes(Classes { labels: codes, names, positive: None }), row_numbers))
}

/// Names a class `01` if the file always writes it so. `codes` are those of every row.
fn restore_zeros(column: &Column, codes: &[u32], names: &mut [String]) {
    let Some(Values::Text { codes: written, levels }) = column.written.as_ref().map(|text| &text.values)
    else {
        return;
    };
    let mut spellings = vec![None; names.len()];
    for (&class, &own) in codes.iter().zip(written).filter(|(class, _)| **class != EMPTY) {
        let spelling = spellings[class as usize].get_or_insert(own);
        *spelling = if *spelling == own { own } else { EMPTY };
    }
    for (name, spelling) in names.iter_mut().zip(spellings) {
        if let Some(padded) =
            spelling.and_then(|code| levels.get(code as usize)).filter(|text| is_zero_padded(text))
        {
            name.clone_from(padded);
        }
    }
}

/// `NA` is North America when it is about as common as other classes, and R's missing value beside yes and no.
/// The same goes for Python's `None` among numbers.
fn is_a_class(marker: &str, names: &[String], counts: &[usize]) -> bool {
    let Some(marker) = names.iter().position(|name| name == marker) else { return false };
    let others: Vec<usize> =
        (0..names.len()).filter(|&code| code != marker && !is_missing(&names[code])).collect();
    let is_answer = |&code: &usize| means(&YES, &names[code]) || means(&NO, &names[code]);
    let usual_size = others.iter().map(|&code| counts[code]).sum::<usize>() / others.len().max(1);
    !(others.len() == 2 && others.iter().all(is_answer)) && 4 * counts[marker] >= usual_size
}

fn read_numbers(
    column: &Column,
    every_row: &[u32],
    findings: &mut Vec<Finding>,
) -> Result<(Target, Vec<u32>)> {
    let numbers = super::features::numbers_in(column, |cell| {
        text!(
            "\"{cell}\" is not a number; correct it, or use --task classification",
            "“{cell}”不是数值；请更正，或改用 --task classification"
        )
    })?;
    findings.extend(stray_findings(column));
    let row_numbers: Vec<u32> =
        every_row.iter().copied().filter(|&row| !numbers[row as usize - 1].is_nan()).collect();
    let numbers = pick_numbered(&numbers, &row_numbers);
    check_magnitude(&column.name, &numbers, &row_numbers)?;
    Ok((Target::Numbers(numbers), row_numbers))
}

fn read_labels(columns: &[&Column], every_row: &[u32]) -> Result<(Target, Vec<u32>)> {
    let answers = columns.iter().map(|column| read_answers(column)).collect::<Result<Vec<_>>>()?;
    let is_complete = |row: &u32| answers.iter().all(|column| column[*row as usize - 1].is_some());
    let row_numbers: Vec<u32> = every_row.iter().copied().filter(is_complete).collect();
    let labels = columns.iter().zip(&answers).map(|(column, answers)| {
        (column.name.clone(), pick_numbered(answers, &row_numbers).into_iter().flatten().collect())
    });
    Ok((Target::Labels(labels.collect()), row_numbers))
}

fn read_answers(column: &Column) -> Result<Vec<Option<bool>>> {
    let (codes, levels) = column.as_text();
    let meanings: Vec<_> = levels.iter().map(|level| (means(&YES, level), means(&NO, level))).collect();
    let answer = |(row, &code): (usize, &u32)| match meanings.get(code as usize) {
        Some((false, false)) if !is_missing_number(&levels[code as usize]) => {
            let cell = excerpt(&levels[code as usize]);
            let fault = text!(
                "\"{cell}\" is neither yes nor no; with several targets, each must hold 1 and 0, or yes and no",
                "“{cell}”既不是“是”也不是“否”；有多个目标列时，每列只能取 1 和 0，或 是 和 否"
            );
            Err(cell_error(row, &column.name, fault))
        }
        Some(&(yes, no)) if yes || no => Ok(Some(yes)),
        _ => Ok(None),
    };
    codes.iter().enumerate().map(answer).collect()
}

fn missing_finding(columns: Vec<String>, every_row: &[u32], kept: &[u32]) -> Option<Finding> {
    let count = Some(every_row.len() - kept.len()).filter(|count| *count > 0)?;
    let without: Vec<_> =
        every_row.iter().filter(|row| kept.binary_search(row).is_err()).map(u32::to_string).collect();
    let advice = match count > kept.len() {
        true => text!(
            "If {columns} is not what you mean to predict, give --target.",
            "如果 {columns} 并非要预测的列，请用 --target 指定。",
            columns = listing(&columns)
        ),
        false => text!(
            "Fill in {columns} to use them.",
            "补全 {columns} 后即可使用。",
            columns = listing(&columns)
        ),
    };
    let message = text!(
        "Rows with no target were set aside: {count} in all (row {rows}). {advice}",
        "有 {count} 行缺少目标值，已排除（行号：{rows}）。{advice}",
        rows = listing(&without),
        advice = advice
    );
    Some(Finding { code: FindingCode::MissingTarget, columns, message })
}

/// Drops the classes that no row has any more, and settles the positive one.
pub(super) fn settle_classes(target: &mut Target, roles: &Roles) -> Result<()> {
    if let Target::Classes(classes) = target {
        let Classes { labels, names, .. } =
            std::mem::replace(classes, Classes { labels: Vec::new(), names: Vec::new(), positive: None });
        let Labels { codes, names } = Labels { codes: labels, names }.sorted();
        *classes = Classes { labels: codes, names, positive: None };
    }
    match (target, &roles.positive) {
        (Target::Classes(classes), wanted) if classes.names.len() == 2 => {
            classes.positive = Some(match wanted {
                Some(wanted) => find_class(classes, wanted)?,
                None => likely_positive(classes),
            });
            Ok(())
        }
        (_, None) => Ok(()),
        (_, Some(_)) => Err(usage_error!(
            "--positive needs a target with exactly two classes; leave it out",
            "--positive 只适用于恰有两个类别的目标列；请去掉该选项"
        )),
    }
}

fn find_class(classes: &Classes, wanted: &str) -> Result<u32> {
    classes.finder()(wanted).ok_or_else(|| {
        usage_error!(
            "there is no class \"{wanted}\" to be the positive one; the classes are {names}",
            "没有类别“{wanted}”可作为正类；现有类别是 {names}",
            names = listing(&classes.names)
        )
    })
}

/// The class that means yes, else the rarer one; between equals, the later.
fn likely_positive(Classes { labels, names, .. }: &Classes) -> u32 {
    let counts = count_codes(labels, 2);
    let yes = (0..2).find(|&class| means_yes_beside(&names[class], &names[1 - class]));
    yes.map_or(u32::from(counts[1] <= counts[0]), |class| class as u32)
}

impl Classes {
    /// Whether there are so many, for the rows, that they seem to identify them.
    pub(crate) fn are_like_names(&self) -> bool {
        self.names.len() > MOST_NUMBERED_CLASSES.max(self.labels.len() / 2)
    }
}

/// Fails if there is nothing in `target` for a model to learn.
pub(super) fn check_learnable(name: &str, target: &Target, roles: &Roles) -> Result<()> {
    let rows = target.rows();
    let only = match target {
        Target::Classes(classes) if roles.task.is_none() && classes.are_like_names() => {
            let count = classes.names.len();
            return Err(data_error!(
                "the target \"{name}\" has {count} different values in {rows} rows, like an identifier; name the right column with --target, or insist with --task classification",
                "目标列“{name}”在 {rows} 行中有 {count} 个不同取值，像是标识列；请用 --target 指定正确的列，或用 --task classification 确认"
            ));
        }
        Target::Numbers(numbers) if roles.target.is_empty() && is_named_id(name) && are_whole(numbers) => {
            return Err(data_error!(
                "the last column, \"{name}\", would be the target, but it is named as an identifier; name the target with --target",
                "最后一列“{name}”本应作为目标，但列名表明它是标识列；请用 --target 指定目标列"
            ));
        }
        Target::Classes(classes) if classes.names.len() == 1 => excerpt(&classes.names[0]),
        Target::Numbers(numbers) if !has_more_than(1, numbers.iter().map(|n| (n + 0.0).to_bits())) => {
            spell(numbers[0])
        }
        _ => return Ok(()),
    };
    Err(data_error!(
        "the target \"{name}\" has a single class or value, \"{only}\", so there is nothing to learn; name the right column with --target",
        "目标列“{name}”只有一个类别或取值“{only}”，无从学习；请用 --target 指定正确的列"
    ))
}
