//! Columns that give the target away: alone, in a sum, or by being recorded after it.
//!
//! The bar is near perfection, because nothing in a table tells a merely strong feature from a leak.

use super::likeness::{Pair, Variable, in_order_of, shuffled, some_rows};
use super::{Remedy, Suspect, aftermath, indicators, lags, sums};
use crate::table::listing;
use crate::table::number::sort_key;
use crate::wording::{argument, paragraph};
use crate::{Feature, FindingCode, Row, Task, Text, text};

/// The rows of the quick look that dismisses nearly every column, and of the careful one.
const GLANCE: usize = 96;
const STUDY: usize = 20_000;

/// The most of the chance gap in the target that may be left between neighbours in a leaking column.
const LEFT_IN_CLASSES: f64 = 0.025;
const LEFT_IN_NUMBERS: f64 = 0.05;

/// The same as a share of what a lag of the target leaves.
const LEFT_OF_LAG: f64 = 0.7;

/// With fewer changes of class than this between random rows, an honest column can sort them by luck.
const FEWEST_CHANGES: f64 = 15.0;

/// Some shuffled rows, with the gap in the target that chance gives among them.
struct Look<'a> {
    target: &'a Variable<'a>,
    rows: Vec<Row>,
    chance: f64,
    /// The total gap that even a perfect order has: one change per class, or the whole range.
    unavoidable: f64,
}

impl<'a> Look<'a> {
    fn new(target: &'a Variable, rows: Vec<Row>) -> Self {
        let rows = shuffled(&rows);
        let in_order = in_order_of(&rows, |row| sort_key(target.at(row)));
        let unavoidable = target.mean_gap(&in_order) * in_order.len() as f64;
        Self { target, chance: target.chance_gap(&rows), unavoidable, rows }
    }

    /// The share of the chance gap that is left once the rows are ordered by `feature`.
    fn left_by(&self, feature: &Feature) -> f64 {
        let key = |row: Row| sort_key(feature.values[row as usize]);
        let pairs = in_order_of(&self.rows, key);
        let in_order = self.target.mean_gap(&pairs) - self.unavoidable / pairs.len() as f64;
        let same_value: Vec<Pair> = pairs.iter().copied().filter(|&(a, b)| key(a) == key(b)).collect();
        let is_coarse = 5 * same_value.len() >= 4 * pairs.len();
        let by_value = if is_coarse { self.target.mean_gap(&same_value) } else { f64::NAN };
        in_order.min(by_value) / (self.chance - self.unavoidable / pairs.len() as f64)
    }
}

/// The columns that give the target away, apart from those `explained` as groups or times.
///
/// Beside a `lag` of the target, only a column that tells more than that does.
pub(super) fn suspect(
    task: &Task,
    target: &Variable,
    explained: &[&String],
    lag: Option<&Feature>,
) -> Option<Suspect> {
    let mut rest: Vec<&Feature> =
        task.features.iter().filter(|feature| !explained.contains(&&feature.name)).collect();
    let sorts = screen(task, target, lag);
    let mut take =
        |holds: &dyn Fn(&Feature) -> bool| Vec::from_iter(rest.extract_if(.., |feature| holds(feature)));
    let mut alone = take(&|feature| sorts(feature) || aftermath::marks_a_class(task, feature));
    let grades = take(&|feature| aftermath::is_a_grade(task, feature));
    let spells = take(&aftermath::follow_up(task));
    let mut summed = match task.classes() {
        Some(classes) => indicators::siblings(&rest, classes),
        None => sums::terms(&rest, &target.values, lag),
    };
    if !alone.is_empty() || summed.len() == 1 {
        alone.append(&mut summed);
    }
    let (mut columns, mut evidence, target) = (Vec::new(), Vec::new(), &task.target_name);
    let mut add = |features: Vec<&Feature>, sentence: &dyn Fn(Text) -> Text| {
        let names: Vec<String> = features.iter().map(|feature| feature.name.clone()).collect();
        evidence.extend((!names.is_empty()).then(|| sentence(listing(&names))));
        columns.extend(names);
    };
    add(alone, &|names| {
        text!(
            "The target \"{target}\" can be read almost without error from {names}.",
            "仅凭 {names} 就几乎能无误地得出目标“{target}”。",
            names = names
        )
    });
    add(summed, &|names| {
        text!(
            "A weighted sum of {names} gives the target \"{target}\" almost exactly.",
            "{names} 的加权和几乎恰好等于目标“{target}”。",
            names = names
        )
    });
    add(grades, &|names| {
        text!(
            "The values of {names} cut the target \"{target}\" into bands, as grades that are made from it do.",
            "{names} 的各个取值恰好把目标“{target}”分成互不重叠的几段，像是由它划定的等级。",
            names = names
        )
    });
    add(spells, &|names| {
        text!(
            "By its name, {names} is the time of follow-up, which ends with the outcome \"{target}\" and is not known beforehand.",
            "{names} 像是随访时间，它随结局“{target}”一同确定，事先无从得知。",
            names = names
        )
    });
    let (names, evidence) = (listing(&columns), paragraph(evidence));
    let list = argument(&columns.join(","));
    let advice = text!(
        "Unless that is known before the target is, give --drop {list}.",
        "除非这些信息在得知目标之前就能获得，否则请加上 --drop {list}。"
    );
    let closing = text!("Without {names}", "去掉 {names} 后", names = names);
    let (code, remedy) = (FindingCode::TargetLeak, Remedy::DropColumns);
    (!columns.is_empty()).then_some(Suspect {
        code,
        columns,
        evidence,
        closing,
        advice,
        remedy,
        is_stacked: false,
    })
}

fn screen<'a>(
    task: &'a Task,
    target: &'a Variable,
    lag: Option<&'a Feature>,
) -> impl Fn(&Feature) -> bool + 'a {
    let (glance, study) = (Look::new(target, glance_rows(task)), std::cell::OnceCell::new());
    move |feature| {
        glance.left_by(feature) < 0.4 && {
            let study = study.get_or_init(|| Look::new(target, some_rows(task.rows(), STUDY)));
            let (scale, most) =
                if target.categorical { (study.chance, LEFT_IN_CLASSES) } else { (0.5, LEFT_IN_NUMBERS) };
            let left = study.left_by(feature);
            let passes = |lag: &Feature| {
                left < LEFT_OF_LAG * study.left_by(lag) || lags::foresees(feature, lag, &target.values)
            };
            scale * study.rows.len() as f64 >= FEWEST_CHANGES
                && left <= most
                && lag.is_none_or(|lag| lag.name != feature.name && passes(lag))
        }
    }
}

/// A few rows, with as many of a rare class as of a common one.
fn glance_rows(task: &Task) -> Vec<Row> {
    let Some(classes) = task.classes() else { return some_rows(task.rows(), GLANCE) };
    let mut by_class = vec![Vec::new(); classes.names.len()];
    classes.labels.iter().zip(0..).for_each(|(&label, row)| by_class[label as usize].push(row));
    let each = (GLANCE / by_class.len()).max(4);
    by_class
        .iter()
        .flat_map(|rows: &Vec<Row>| crate::task::pick(rows, &some_rows(rows.len(), each)))
        .collect()
}
