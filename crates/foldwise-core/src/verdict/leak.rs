//! What a suspected leak is worth, and the words for it.

use super::wording::{against_baseline, figure, score};
use crate::audit::Suspect;
use crate::document::{Claim, Leak, LeakScores};
use crate::metric::Range;
use crate::scoring::Assessment;
use crate::wording::paragraph;
use crate::{Finding, FindingCode, Metric, Text, text};

/// A fall under this share of the score does not matter, however many rows make it significant.
const SMALLEST_FALL: f64 = 0.005;

/// A suspect, with its price when that was measured.
pub struct Inquiry {
    /// What was suspected.
    pub suspect: Suspect,
    /// What closing it costs.
    pub leak: Option<Leak>,
}

/// Sets the scores with `suspect` left `open` beside those with it `closed`.
pub fn price(suspect: &Suspect, open: &Assessment, closed: &Assessment, metric: Metric) -> Option<Leak> {
    let name = metric.to_string();
    let cells = open.cells.iter().zip(&closed.cells);
    let scores: Vec<LeakScores> = cells
        .map(|(open, closed)| LeakScores {
            model: open.model.clone(),
            open: open.value(&name),
            closed: closed.value(&name),
        })
        .collect();
    let (open, closed) = (open.claim.clone()?, closed.claim.clone()?);
    // An error's interval reaches far to its worse side for rows that were never seen, which both runs lack alike.
    let margin = |[low, high]: [f64; 2]| match metric.range() {
        Range::FromZero | Range::UpToOne => {
            ((open.value - low).min(high - open.value) * (high - low) / 2.0).sqrt()
        }
        _ => (high - low) / 2.0,
    };
    let margin = open.interval.map_or(0.0, margin).max(SMALLEST_FALL * open.value.abs());
    let fall_to = |value: f64| metric.gain(open.value - value);
    let same_model = scores.iter().find(|scores| scores.model == open.best).and_then(|scores| scores.closed);
    // The winner falls a little on any fresh splits, so it is held to twice the best score's standard.
    let falls =
        fall_to(closed.value) > margin / 2.0 || same_model.is_some_and(|value| fall_to(value) > margin);
    // A model that trains on one of a matched pair is misled about the other.
    let rises = suspect.code == FindingCode::PossibleGroups && -fall_to(closed.value) > margin;
    let matters = falls || rises;
    Some(Leak { code: suspect.code, columns: suspect.columns.clone(), open, closed, matters, scores })
}

impl Inquiry {
    /// The finding: the evidence, the price if known, and what to do.
    pub fn finding(&self, metric: Metric) -> Finding {
        let Suspect { code, columns, evidence, advice, .. } = &self.suspect;
        let price = self.leak.as_ref().map(|leak| {
            let (model, open) = (&leak.open.best, figure(leak.open.value));
            let Some(closed) = same_model(leak) else { return unscored(model, &self.suspect) };
            let price = text!(
                "{closing}, the {label} of {model} goes from {open} to {closed}",
                "{closing}，{model} 的{label}由 {open} 变为 {closed}",
                closing = self.suspect.closing,
                label = metric.label()
            );
            match leak.matters {
                true => text!("{price}.", "{price}。", price = price),
                false => text!(
                    "{price}, so it adds little to the score here.",
                    "{price}，可见它在此对得分的抬高很有限。",
                    price = price
                ),
            }
        });
        let message = paragraph([evidence.clone()].into_iter().chain(price).chain([advice.clone()]));
        Finding { code: *code, columns: columns.clone(), message }
    }

    /// The verdict's opening: first the score with the leak closed, and then with it open.
    pub(super) fn headline(&self, leak: &Leak, metric: Metric) -> Text {
        let Claim { best, value, interval, .. } = &leak.closed;
        let closed = text!(
            "Likely leak. {closing}, the best model is {best}, with {score}.",
            "疑似数据泄漏。{closing}，最佳模型是 {best}，{score}。",
            closing = self.suspect.closing,
            score = score(metric, *value, *interval)
        );
        let (model, open) = (&leak.open.best, figure(leak.open.value));
        let open = match same_model(leak) {
            Some(fallen) if self.suspect.is_stacked => text!(
                "With only this leak open {model} scores {open}, against {fallen} with it closed.",
                "仅保留这一处泄漏时 {model} 得分为 {open}，消除后为 {fallen}。"
            ),
            Some(fallen) => text!(
                "With the leak open {model} scores {open}, against {fallen} with it closed.",
                "保留泄漏时 {model} 得分为 {open}，消除泄漏后为 {fallen}。"
            ),
            None => text!(
                "With the leak open {model} scores {open}; with it closed, it failed.",
                "保留泄漏时 {model} 得分为 {open}；消除泄漏后它运行失败。"
            ),
        };
        let advice = text!(
            "Report the closed score unless you can rule the leak out.",
            "除非能排除泄漏，否则请报告消除泄漏后的得分。"
        );
        paragraph([closed, against_baseline(&leak.closed, metric), open, advice])
    }
}

/// The score, with the leak closed, of the model that was best with it open.
fn same_model(leak: &Leak) -> Option<String> {
    let scores = leak.scores.iter().find(|scores| scores.model == leak.open.best);
    scores.and_then(|scores| scores.closed).map(figure)
}

fn unscored(model: &str, suspect: &Suspect) -> Text {
    text!(
        "{closing}, {model} gave no score; a model that asks for a column by name needs that column.",
        "{closing}，{model} 未能给出得分；按名称取列的模型不能缺少该列。",
        closing = suspect.closing
    )
}
