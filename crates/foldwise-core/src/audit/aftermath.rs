//! Columns that seem to be filled in once the target is known: the date of a relapse, a grade, a time of follow-up.

use super::likeness::some_rows;
use crate::metric::class_counts;
use crate::table::number::{any_of, sort_key};
use crate::table::{has_more_than, spelling_key};
use crate::task::{has_word, words_of};
use crate::{Feature, Row, Target, Task};

/// Records are seldom complete, so this share of the smaller class may lack its mark. Only a tenth as many others may bear it.
const MOST_UNMARKED: f64 = 0.2;

/// With fewer rows in a class, or outside a grade, a column could follow the target by luck.
const FEWEST_ROWS: usize = 15;

const MOST_GRADES: usize = 15;

const OUTCOMES: &str =
    "status event death dead died deceased censored censor os dfs pfs rfs dss 状态 结局 死亡 事件 复发";
const FOLLOW_UPS: &str = "os dfs pfs rfs dss survival surv follow followup futime 生存 随访";
const FILLERS: &str = "up overall disease free in of d m day month year 天 月 年";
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
            |level: &String| level.chars().nth(1).is_some() && has_word(&target, [&*spelling_key(level)]);
        levels
            .iter()
            .zip(0_u32..)
            .any(|(level, code)| is_named(level) && is_mark(&|cell| cell == f64::from(code)))
    };
    (any_of(&feature.values, f64::is_nan) && (is_mark(&f64::is_nan) || is_mark(&|cell| !cell.is_nan())))
        || feature.levels.as_ref().is_some_and(|levels| named(levels))
}

/// The test of whether a feature is named as the time to an outcome and nothing else, and the target as that outcome.
pub(super) fn follow_up(task: &Task) -> impl Fn(&Feature) -> bool {
    let has_any = |words: &[String], list: &str| has_word(words, list.split(' '));
    let is_outcome = task.classes().is_some_and(|classes| classes.names.len() == 2)
        && has_any(&words_of(&task.target_name), OUTCOMES);
    let is_named = move |words: &[String]| {
        let is_known = |word: &[String]| [FOLLOW_UPS, SPANS, FILLERS].iter().any(|list| has_any(word, list));
        (has_any(words, FOLLOW_UPS) || words == ["time"])
            && has_any(words, SPANS)
            && words.chunks(1).all(is_known)
    };
    move |feature| is_outcome && feature.levels.is_none() && is_named(&words_of(&feature.name))
}

/// Whether each of the few values of `feature` has a stretch of a numeric target to itself, which meets the next.
pub(super) fn is_a_grade(task: &Task, feature: &Feature) -> bool {
    let Target::Numbers(targets) = &task.target else { return false };
    // Each row's target and grade in order, unless a grade comes in two stretches.
    let in_bands = |rows: Vec<Row>| {
        let mut rows: Vec<(f64, f64)> =
            rows.into_iter().map(|row| (targets[row as usize], feature.values[row as usize])).collect();
        rows.retain(|(_, grade)| !grade.is_nan());
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let count = rows.chunk_by(|a, b| a.1 == b.1).count();
        let grades = rows.iter().map(|&(_, grade)| sort_key(grade));
        (count <= MOST_GRADES && has_more_than(count.saturating_sub(1), grades)).then_some(rows)
    };
    let Some(rows) = in_bands(some_rows(task.rows(), 32)).and_then(|_| in_bands(task.every_row())) else {
        return false;
    };
    let bands: Vec<_> = rows.chunk_by(|a, b| a.1 == b.1).collect();
    // Doses or sexes that happen not to overlap leave far more room between them than within.
    let widest_gap = |band: &[(f64, f64)]| {
        let (width, steps) =
            (band[band.len() - 1].0 - band[0].0, band.chunk_by(|a, b| a.0 == b.0).count() - 1);
        width * (6.0 / steps as f64).min(0.25)
    };
    let meet = |pair: &[&[(f64, f64)]]| {
        let gap = pair[1][0].0 - pair[0][pair[0].len() - 1].0;
        gap > 0.0 && gap <= widest_gap(pair[0]).max(widest_gap(pair[1]))
    };
    bands.len() > 1
        && bands.iter().all(|band| rows.len() - band.len() >= FEWEST_ROWS)
        && bands.windows(2).all(meet)
}
