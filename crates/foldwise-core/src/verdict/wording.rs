//! Scores and claims as phrases that the verdict and the findings share.

use crate::document::{Claim, Guess};
use crate::wording::series;
use crate::{Metric, Text, text};

/// A score with three decimals, or with about four significant digits when it is large or tiny.
pub(crate) fn figure(value: f64) -> String {
    match value.abs() {
        size if size >= 1e9 || (size > 1e-12 && size < 1e-4) => format!("{value:.2e}"),
        1e-4..1e-2 => format!("{value:.5}").trim_end_matches('0').into(),
        1e3.. => format!("{value:.0}"),
        1e2.. => format!("{value:.1}"),
        1e1.. => format!("{value:.2}"),
        _ => format!("{:.3}", value + 0.0),
    }
}

/// "accuracy 0.851 (95% interval 0.823 to 0.875)".
pub(super) fn score(metric: Metric, value: f64, interval: Option<[f64; 2]>) -> Text {
    let (label, value) = (metric.label(), figure(value));
    match interval.map(|bounds| bounds.map(figure)) {
        Some([low, high]) => text!(
            "{label} {value} (95% interval {low} to {high})",
            "{label} {value}（95% 置信区间 {low} 至 {high}）",
            label = label
        ),
        None => text!("{label} {value}", "{label} {value}", label = label),
    }
}

pub(super) fn guess(guess: Guess) -> Text {
    match guess {
        Guess::Median => text!("always guessing the median", "一律猜中位数"),
        Guess::RandomClasses => text!("guessing classes at random", "随机猜测类别"),
        Guess::LastKnown => text!("repeating the last value in training", "沿用训练集中最后一个取值"),
    }
}

/// That the best model is no better than the target of the row before, if so.
pub(super) fn against_previous_row(claim: &Claim) -> Option<Text> {
    let value = figure(claim.previous_row?);
    Some(text!(
        "Repeating the target of the row before scores {value}; where that is known in time, it does at least as well.",
        "直接沿用上一行的目标值可得 {value}；若预测时已知该值，这样做的效果不亚于该模型。"
    ))
}

/// Whether the best model beats the baseline.
pub(super) fn against_baseline(claim: &Claim, metric: Metric) -> Text {
    let label = metric.label();
    match (claim.baseline.map(figure), claim.beats_baseline) {
        (Some(baseline), Some(true)) => {
            text!("It beats the baseline ({baseline}).", "它显著优于基线（{baseline}）。")
        }
        (Some(baseline), _) if let Some(matching) = claim.guess => text!(
            "It is ahead of the baseline ({baseline}), but is not shown to beat {guess}.",
            "它优于基线（{baseline}），但没有证据表明它胜过{guess}。",
            guess = guess(matching)
        ),
        (Some(baseline), Some(false)) => {
            text!(
                "It is not shown to beat the baseline ({baseline}).",
                "没有证据表明它优于基线（{baseline}）。"
            )
        }
        (Some(baseline), None) => text!(
            "The baseline scores {baseline}, but this scheme allows no test against it.",
            "基线得分为 {baseline}，但在该划分方法下无法与之做检验。"
        ),
        (None, _) => text!(
            "The baseline has no {label} to test it against.",
            "基线的{label}无定义，无法与之做检验。",
            label = label
        ),
    }
}

/// Which of the `rivals`, the other models that have a score, the best cannot be told from.
pub(super) fn against_rivals(claim: &Claim, rivals: usize) -> Option<Text> {
    (rivals > 0).then(|| match claim.tied.len() {
        0 => text!("It is significantly better than every other model.", "它显著优于其他所有模型。"),
        _ => text!(
            "This data cannot tell it from {tied}.",
            "现有数据无法区分它与 {tied} 的优劣。",
            tied = series(claim.tied.iter().map(Text::verbatim))
        ),
    })
}
