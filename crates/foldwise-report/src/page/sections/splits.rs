//! A picture of which rows each split trains and tests on, and the class shares of its test rows.

use std::cmp::Reverse;

use foldwise_core::plan::{SideSummary, SplitSummary};
use foldwise_core::task::Classes;
use foldwise_core::task::evenly_spaced;
use foldwise_core::{Plan, Row, Split, Task, Text, text};

use super::folds::first_only;
use super::{Section, Subject};
use crate::chart::{Roles, Series, Shares};
use crate::wording::paragraph;

const MOST_SPLITS: usize = 10;
const MOST_ROWS: usize = 120;

/// Smaller classes are drawn as one, since the eye cannot follow more patterns.
const MOST_CLASSES: usize = 7;

pub fn section(subject: &Subject) -> Section {
    let mut section = subject.section("splits", &text!("The splits", "数据划分"));
    let (order, rows) = rows_to_draw(subject.task);
    for (scheme, plan) in subject.document.schemes.iter().zip(subject.plans) {
        // Split i of a leave-one-out tests row i, which has to be among those drawn.
        let shown: Vec<usize> = match plan.is_leave_one_out() {
            true => rows.iter().take(MOST_SPLITS).map(|&row| row as usize).collect(),
            false => (0..plan.len().min(MOST_SPLITS)).collect(),
        };
        let splits: Vec<_> = shown.iter().map(|&index| (index + 1, plan.split(index))).collect();
        picture(&mut section, subject, (&scheme.cv, plan), &splits, (&order, &rows));
        if let Some(classes) =
            subject.task.classes().filter(|_| splits.iter().any(|(_, split)| split.test.len() > 2))
        {
            shares(&mut section, subject, &scheme.cv, plan, classes);
        }
    }
    section
}

/// An even sample of the rows, in the order that shows the design best, and that order in words.
fn rows_to_draw(task: &Task) -> (Text, Vec<Row>) {
    let mut rows = task.every_row();
    let order = match (&task.times, &task.groups) {
        (Some(times), _) => {
            rows.sort_by(|&a, &b| times.values[a as usize].total_cmp(&times.values[b as usize]));
            text!("Rows, from the earliest to the latest", "样本（按时间先后排列）")
        }
        (None, Some(groups)) => {
            rows.sort_by_key(|&row| groups.codes[row as usize]);
            text!("Rows, group by group", "样本（按分组排列）")
        }
        (None, None) => text!("Rows, in the order of the file", "样本（按文件中的顺序排列）"),
    };
    (order, evenly_spaced(rows.len(), MOST_ROWS).map(|place| rows[place]).collect())
}

fn picture(
    section: &mut Section,
    subject: &Subject,
    (cv, plan): (&str, &Plan),
    splits: &[(usize, Split)],
    (order, rows): (&Text, &[Row]),
) {
    let roles = [
        (text!("Training", "训练集"), "#bcd7ec"),
        (text!("Validation", "验证集"), "#e69f00"),
        (text!("Test", "测试集"), "#0b3c6e"),
        (text!("Unused", "未使用"), "#f6f6f6"),
    ];
    let strip = |split: &Split| {
        let sides = [&split.train, &split.validation, &split.test];
        let role = |row| sides.iter().position(|side| side.binary_search(row).is_ok()).unwrap_or(sides.len());
        rows.iter().map(role).collect()
    };
    let chart = Roles {
        rows: splits.iter().map(|(number, _)| number.to_string()).collect(),
        cells: splits.iter().map(|(_, split)| strip(split)).collect(),
        roles: roles.into_iter().map(|(name, colour)| (subject.say(name), colour)).collect(),
        x_title: &subject.say(order.clone()),
        y_title: &subject.say(text!("Split", "划分序号")),
    };
    let mut caption = vec![text!(
        "The role of each row in each split ({scheme}).",
        "每个样本在各次划分中的用途（{scheme}）。",
        scheme = subject.names.scheme(cv)
    )];
    let (shown, all, drawn, total) = (splits.len(), plan.len(), rows.len(), subject.task.rows());
    caption.extend((shown < all).then(|| {
        text!("{shown} of the {all} splits are drawn.", "共 {all} 次划分，图中为其中 {shown} 次。")
    }));
    caption.extend((drawn < total).then(|| {
        text!(
            "The rows are an even sample of {drawn} from {total}.",
            "图中为从 {total} 个样本中等距抽取的 {drawn} 个。"
        )
    }));
    section.figure(&subject.scheme_figure("splits", cv), &paragraph(caption), chart.draw());
}

fn shares(section: &mut Section, subject: &Subject, cv: &str, plan: &Plan, classes: &Classes) {
    let whole = SideSummary::of_task(subject.task).counts;
    let mut counts = vec![whole.clone()];
    let mut rows = vec![subject.say(text!("All rows", "全部样本"))];
    for index in 0..plan.len().min(MOST_SPLITS) {
        let tested = SplitSummary::of(subject.task, plan, index).test;
        rows.push(format!("{} (n = {})", index + 1, tested.rows));
        counts.push(tested.counts);
    }
    let share_of = |members: &[usize], counts: &[usize]| {
        members.iter().map(|&class| counts[class]).sum::<usize>() as f64 / counts.iter().sum::<usize>() as f64
    };
    let series = |(style, members): (usize, Vec<usize>)| Series {
        label: match members[..] {
            [class] => classes.names[class].clone(),
            _ => subject.say(text!("Other classes", "其他类别")),
        },
        style,
        values: counts.iter().map(|counts| share_of(&members, counts)).collect(),
    };
    let chart = Shares {
        rows,
        series: bundles(&whole).into_iter().enumerate().map(series).collect(),
        x_title: &subject.say(text!("Share of the test rows", "在测试集中的占比")),
        y_title: &subject.say(text!("Split", "划分序号")),
    };
    let caption = text!(
        "Class shares among the test rows of each split ({scheme}).",
        "各次划分测试集中的类别占比（{scheme}）。",
        scheme = subject.names.scheme(cv)
    );
    let caption = paragraph([caption].into_iter().chain(first_only(MOST_SPLITS, plan.len())));
    let name = subject.scheme_figure("shares", cv);
    section.figure(&name, &caption, chart.draw(&name));
}

/// Each class alone, or the largest alone and the rest together.
fn bundles(counts: &[usize]) -> Vec<Vec<usize>> {
    let mut classes: Vec<usize> = (0..counts.len()).collect();
    let mut rest = None;
    if counts.len() > MOST_CLASSES {
        classes.sort_by_key(|&class| Reverse(counts[class]));
        rest = Some(classes.split_off(MOST_CLASSES - 1));
    }
    classes.into_iter().map(|class| vec![class]).chain(rest).collect()
}
