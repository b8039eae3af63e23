//! Columns that seem to be filled in once the target is known: the date of a relapse, a grade, a time of follow-up.

use super::likeness::some_rows;
use crate::metric::class_counts;
use crate::table::number::{any_of, sort_key};
use crate::table::spelling_key;
use crate::task::words_of;
use crate::{Feature, Row, Target, Task};

/// Records are seldom complete, so this share of the smaller class may lack its mark. Only a tenth as many others may bear it.
const MOST_UNMARKED: f64 = 0.2;

/// With fewer rows in a class, or outside a grade, a column could follow the target by luck.
const FEWEST_ROWS: usize = 15;

const MOST_GRADES: usize = 15;

const OUTCOMES: &str =
    "status event death dead died deceased censored censor os dfs pfs rfs dss 状态 结局 死亡 事件 复发";
const FOLLOW_UPS: &str = "os dfs pfs rfs dss survival surv follow followup futime 生存 随访";
const SPANS: &str = "time days months years futime 时间 时长 天数 月数 生存期";

/// Whether one of two classes is marked in `feature`: by having a value, by lacking one, or by the target's own name.
pub(super) fn marks_a_class(task: &Task, feature: &Feature) -> bool {
    let Some(classes) = task.classes().filter(|classes| classes.names.len() == 2) else { return false };
    let is_mark = |has_mark: &dyn Fn(f64) -> bool| {
        let (sizes, mut marked) = (class_counts(task), [0.0; 2]);
        for (&cell, &label) in feature.values.iter().zip(&classes.labels) {
            marked[label as usize] += f64::from(has_mark(cell));
        }
        let smaller = sizes[0].min(sizes[1]);
        let allowed = MOST_UNMARKED * smaller as f64;
        let is_marked = |class: usize| {
            sizes[class] as f64 - marked[class] <= allowed && marked[1 - class] <= allowed / 10.0
        };
        smaller >= FEWEST_ROWS && (0..2).any(is_marked)
    };
    let named = |levels: &[String]| {
        let target = words_of(&task.target_name);
        let is_named =
            |level: &String| level.chars().nth(1).is_some() && has_word(&target, &spelling_key(level));
        levels
            .iter()
            .zip(0_u32..)
            .any(|(level, code)| is_named(level) && is_mark(&|cell| cell == f64::from(code)))
    };
    (any_of(&feature.values, f64::is_nan) && (is_mark(&f64::is_nan) || is_mark(&|cell| !cell.is_nan())))
        || feature.levels.as_ref().is_some_and(|levels| named(levels))
}

/// Chinese has no spaces, so there a word may be a part of a longer run.
fn has_word(words: &[String], wanted: &str) -> bool {
    words.iter().any(|word| word == wanted || (!wanted.is_ascii() && word.contains(wanted)))
}

/// Whether `feature` is named as the time to an outcome, and the target as that outcome.
pub(super) fn is_follow_up(task: &Task, feature: &Feature) -> bool {
    let has_any = |name: &str, list: &str| {
        let words = words_of(name);
        list.split(' ').any(|wanted| has_word(&words, wanted))
    };
    let is_named = || has_any(&feature.name, FOLLOW_UPS) || feature.name.eq_ignore_ascii_case("time");
    task.classes().is_some_and(|classes| classes.names.len() == 2)
        && feature.levels.is_none()
        && has_any(&task.target_name, OUTCOMES)
        && has_any(&feature.name, SPANS)
        && is_named()
}

/// Whether each of the few values of `feature` has a stretch of a numeric target to itself, which meets the next.
pub(super) fn is_a_grade(task: &Task, feature: &Feature) -> bool {
    let Target::Numbers(targets) = &task.target else { return false };
    let are_banded = |rows: Vec<Row>, widest_gap: f64| {
        let mut bands = Vec::<(i64, f64, f64)>::new();
        for row in rows.into_iter().map(|row| row as usize).filter(|&row| !feature.values[row].is_nan()) {
            let (grade, target) = (sort_key(feature.values[row]), targets[row]);
            match bands.iter().position(|band| band.0 == grade) {
                Some(own) => bands[own] = (grade, bands[own].1.min(target), bands[own].2.max(target)),
                None if bands.len() == MOST_GRADES => return false,
                None => bands.push((grade, target, target)),
            }
        }
        bands.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [(_, least, _), .., (_, _, most)] = bands[..] else { return widest_gap >= 1.0 };
        let mut gaps = bands.windows(2).map(|pair| (pair[1].1 - pair[0].2) / (most - least));
        gaps.all(|gap| gap > 0.0 && gap <= widest_gap)
    };
    // A flag on the few highest rows may be there by luck.
    let is_spread = || {
        let mut grades: Vec<i64> =
            feature.values.iter().filter(|cell| !cell.is_nan()).map(|&cell| sort_key(cell)).collect();
        grades.sort_unstable();
        grades.chunk_by(i64::eq).all(|same| grades.len() - same.len() >= FEWEST_ROWS)
    };
    are_banded(some_rows(task.rows(), 64), 1.0) && are_banded(task.every_row(), 0.1) && is_spread()
}
