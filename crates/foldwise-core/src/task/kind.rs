//! Whether a target of whole numbers holds classes or amounts.

use super::answers::means;
use super::labels::count_codes;
use super::{Target, TaskKind};
use crate::table::number::are_whole;
use crate::table::{Column, Values, has_more_than};
use crate::{Finding, FindingCode, text};

/// The most values that a column of whole numbers may have and still be taken for classes.
pub(super) const MOST_NUMBERED_CLASSES: usize = 20;

/// From this many values, uneven classes may well be marks or counts.
const MANY_CLASSES: usize = 8;

const CLASS_NAMES: [&str; 7] = ["class", "label", "category", "type", "类别", "标签", "类型"];

pub(super) fn likely_kind(column: &Column) -> TaskKind {
    match &column.values {
        Values::Numbers(numbers) if !has_few_whole(numbers, MOST_NUMBERED_CLASSES) => TaskKind::Regression,
        _ => TaskKind::Classification,
    }
}

/// Whether `numbers` are whole and have at most `most` values, with two rows to each.
fn has_few_whole(numbers: &[f64], most: usize) -> bool {
    let present = || numbers.iter().filter(|number| !number.is_nan()).map(|number| (number + 0.0).to_bits());
    are_whole(numbers) && !has_more_than(most.min(present().count() / 2), present())
}

/// The finding for a `column` that was read as `target` by a guess that is in doubt.
pub(super) fn kind_finding(column: &Column, target: &Target) -> Option<Finding> {
    let (name, is_named_class) = (&column.name, means(&CLASS_NAMES, &column.name));
    let message = match (target, &column.values) {
        (Target::Classes(classes), Values::Numbers(_)) if !is_named_class => {
            let (count, sizes) = (classes.names.len(), count_codes(&classes.labels, classes.names.len()));
            (count >= MANY_CLASSES && *sizes.iter().max()? > 3 * sizes.iter().min()?).then_some(())?;
            text!(
                "The {count} whole numbers in \"{name}\" were taken for classes, so a near miss counts as wrong. If they are marks or counts, give --task regression: the verdict may change.",
                "“{name}”的 {count} 个整数取值被当作类别，预测得再接近也算错。若它们是分数或计数，请加上 --task regression：结论可能因此改变。"
            )
        }
        (Target::Numbers(numbers), _) if is_named_class && has_few_whole(numbers, numbers.len() / 5) => {
            text!(
                "The whole numbers in \"{name}\" were taken for amounts. If they stand for classes, give --task classification.",
                "“{name}”中的整数被当作数量。若它们代表类别，请加上 --task classification。"
            )
        }
        _ => return None,
    };
    Some(Finding { code: FindingCode::TargetKind, columns: vec![name.clone()], message })
}
