//! The finding for classes that some split cannot train on, or cannot test.

use crate::plan::Design;
use crate::table::{excerpt, listing};
use crate::task::count_codes;
use crate::task::pick;
use crate::{Finding, FindingCode, Plan, Row, Task, text};

/// A bootstrap draw leaves a class of this many rows off one side about once in 10^20 times.
const SURELY_DRAWN: usize = 100;

/// For each class, how many splits of a plan lack it on either side.
struct Absences {
    from_train: Vec<usize>,
    from_test: Vec<usize>,
}

/// Names the classes that are missing from a training or test set of `plans`, each given with its spec.
pub fn rare_class(task: &Task, plans: &[(&str, &Plan)]) -> Option<Finding> {
    let classes = task.classes()?;
    let totals = count_codes(&classes.labels, classes.names.len());
    let mut is_rare = vec![false; totals.len()];
    let mut worst = None;
    for &(cv, plan) in plans {
        let Some(absences) = Absences::count(&classes.labels, &totals, plan) else { continue };
        for class in (0..totals.len()).filter(|&class| totals[class] > 0) {
            let (train, test) = (absences.from_train[class], absences.from_test[class]);
            is_rare[class] |= train + test > 0;
            worst = worst.max((train + test > 0).then_some((train, test, cv, plan.len(), class)));
        }
    }
    let (train, test, cv, splits, class) = worst?;
    let rare = (0..totals.len()).filter(|&class| is_rare[class]);
    let rare: Vec<String> =
        rare.map(|class| format!("{} ({})", excerpt(&classes.names[class]), totals[class])).collect();
    let name = excerpt(&classes.names[class]);
    let harm = if train > 0 {
        text!(
            "{train} of {splits} training sets have no {name}, so those models cannot predict it",
            "{splits} 个训练集中有 {train} 个不含 {name}，这些模型无法预测该类"
        )
    } else {
        text!("{test} of {splits} test sets have no {name}", "{splits} 个测试集中有 {test} 个不含 {name}")
    };
    let message = text!(
        "Some classes do not reach every split (rows in brackets): {rare}. Under {cv}, {harm}. Scores for such a class are unsteady; use fewer and larger test sets, merge it with a similar class, or collect more of it. If it means that the outcome is unknown, empty those cells.",
        "有些类别未能出现在每次划分中（括号内为行数）：{rare}。在 {cv} 下，{harm}。这些类别的得分很不稳定；请减少折数或加大测试集、把它并入相近的类别，或补充该类数据。若它表示结局未知（如失访），请清空这些单元格。",
        rare = listing(&rare),
        harm = harm
    );
    Some(Finding { code: FindingCode::RareClass, columns: vec![task.target_name.clone()], message })
}

impl Absences {
    /// `None` when no class can be missing.
    fn count(labels: &[u32], totals: &[usize], plan: &Plan) -> Option<Self> {
        let is_common = |&total: &usize| total == 0 || total >= SURELY_DRAWN;
        if plan.design() == Design::Bootstrap && !plan.is_grouped() && totals.iter().all(is_common) {
            return None;
        }
        let mut absences =
            Self { from_train: vec![0; totals.len()], from_test: vec![plan.len(); totals.len()] };
        let trains_on_the_rest = plan.trains_on_the_rest();
        for index in 0..plan.len() {
            let tested = counts(labels, &plan.test_rows(index), totals.len());
            tested.iter().for_each(|&(class, _)| absences.from_test[class] -= 1);
            if trains_on_the_rest {
                tested.iter().for_each(|&(class, count)| {
                    absences.from_train[class] += usize::from(count == totals[class])
                });
            } else if plan.sizes(index).train > 0 {
                absences.from_train.iter_mut().for_each(|splits| *splits += 1);
                let trained = counts(labels, &plan.split(index).train, totals.len());
                trained.iter().for_each(|&(class, _)| absences.from_train[class] -= 1);
            }
        }
        // These designs are scored on all their test sets together, and no one set is meant to hold every class.
        if matches!(plan.design(), Design::LeaveOneOut | Design::LeavePOut { .. } | Design::Bootstrap) {
            absences.from_test.fill(0);
        }
        Some(absences)
    }
}

/// The classes among `rows` with their counts, in time that does not depend on the absent ones.
fn counts(labels: &[u32], rows: &[Row], classes: usize) -> Vec<(usize, usize)> {
    let mut present = pick(labels, rows);
    if rows.len() >= classes {
        return count_codes(&present, classes)
            .into_iter()
            .enumerate()
            .filter(|&(_, count)| count > 0)
            .collect();
    }
    present.sort_unstable();
    present.chunk_by(|a, b| a == b).map(|same| (same[0] as usize, same.len())).collect()
}
