//! The scheme that suits a table, by its time order, groups, size and balance.

use super::{Remedy, Suspect};
use crate::document::Recommendation;
use crate::metric::{class_counts, very_uneven};
use crate::wording::{argument, paragraph};
use crate::{FindingCode, Metric, Target, Task, Text, text};

const FOLDS: usize = 10;
/// Under this many rows the luck of one partition shows in the score.
const SMALL: usize = 1_000;
/// From this many rows one hold-out has an interval under a point wide.
const LARGE: usize = 200_000;

/// The usual number of folds, or fewer where `task` has fewer rows or groups.
pub fn folds_for(task: &Task) -> usize {
    task.groups.as_ref().map_or(task.rows(), |groups| groups.names.len()).clamp(2, FOLDS)
}

/// How to evaluate on `task`, taking its `suspects` of groups and time as real.
pub fn recommend(task: &Task, suspects: &[Suspect]) -> Recommendation {
    let suspected =
        |code| suspects.iter().find(|suspect| suspect.code == code).map(|suspect| &suspect.remedy);
    let time = match suspected(FindingCode::TimeOrder) {
        Some(Remedy::Follow(times, _)) => Some(times),
        _ => task.times.as_ref(),
    };
    let groups = match suspected(FindingCode::PossibleGroups) {
        Some(Remedy::Group(groups)) if time.is_none() => Some(groups),
        _ => task.groups.as_ref(),
    };
    let (cv, why) = match (time, groups) {
        (Some(_), _) => (
            "time:k=5".to_owned(),
            text!(
                "The rows follow one another in time, so each split must train on earlier ones.",
                "各行有时间先后，每次划分都只能用较早的行训练。"
            ),
        ),
        (None, Some(groups)) => {
            let count = groups.names.len();
            let why = text!(
                "The rows form {count} groups, and each must stay on one side.",
                "数据分为 {count} 组，每组必须完整地位于划分的一侧。"
            );
            (format!("kfold:k={}", count.clamp(2, FOLDS)), why)
        }
        (None, None) => by_size(task),
    };
    let needs_dates = time.is_some_and(|times| times.name.is_empty());
    let time = time.map(|times| times.name.clone()).filter(|_| !needs_dates);
    let metric = match task.target {
        Target::Labels(_) => String::new(),
        _ => Metric::default_for(task).to_string(),
    };
    // Groups have no name where no column gives them as it stands, and their finding says how to make one.
    let group = groups.map(|groups| groups.name.clone()).filter(|name| !name.is_empty());
    let option = |flag, column: &Option<String>| {
        column.as_ref().map(|name| format!(" --{flag} {}", argument(name))).unwrap_or_default()
    };
    let options = format!("--cv {cv}{}{}", option("group", &group), option("time", &time));
    let uneven = very_uneven(&class_counts(task)).then(|| {
        text!(
            "The classes are very uneven, so rank by balanced accuracy.",
            "各类别很不均衡，应按平衡准确率排名。"
        )
    });
    let advice = match groups.is_some() && group.is_none() {
        true => text!(
            "First give every row its group in a column, as the finding says. Then use {options} --group COLUMN.",
            "请先按上述提示，用一列写出每行的分组，再使用 {options} --group 列名。"
        ),
        false if needs_dates => text!(
            "First join the date in one column, as the finding says. Then use {options} --time COLUMN.",
            "请先按上述提示，把日期合并为一列，再使用 {options} --time 列名。"
        ),
        false => text!("Use {options}.", "建议使用 {options}。"),
    };
    let reason = paragraph([advice, why].into_iter().chain(uneven));
    Recommendation { cv, group, time, metric, reason }
}

fn by_size(task: &Task) -> (String, Text) {
    let (rows, rarest) = (task.rows(), class_counts(task).into_iter().min().unwrap_or(task.rows()));
    if rarest < FOLDS && rows >= FOLDS {
        let why = text!(
            "The rarest class has only {rarest} of the rows, too few for 10 folds; repeats steady the score.",
            "最少的一类只有 {rarest} 行，不足以分到 10 折；多次重复可使得分更稳定。"
        );
        (format!("kfold:k={},repeats=10", FOLDS / 2), why)
    } else if rows < SMALL {
        let why = text!(
            "With {rows} rows, every row is needed for testing, and repeats even out the luck of one partition.",
            "只有 {rows} 行，每一行都应参与测试；多次重复可抵消单次划分的偶然性。"
        );
        (format!("kfold:k={},repeats=5", folds_for(task)), why)
    } else if rows < LARGE || rarest < LARGE / 100 {
        let why = text!(
            "With {rows} rows, one stratified 10-fold run tests every row and is steady enough.",
            "共 {rows} 行，一次分层 10 折交叉验证即可测试每一行，结果也足够稳定。"
        );
        (format!("kfold:k={FOLDS}"), why)
    } else {
        let why = text!(
            "With {rows} rows, one hold-out is precise, at a tenth of the cost of 10 folds.",
            "共 {rows} 行，一次留出已足够精确，耗时只有 10 折交叉验证的十分之一。"
        );
        ("holdout:test=0.2".to_owned(), why)
    }
}
