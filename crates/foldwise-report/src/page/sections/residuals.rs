//! For a regression: predicted against actual, and residuals against predicted.

use foldwise_core::task::evenly_spaced;
use foldwise_core::{Target, Text, text};

use super::{Section, Subject};
use crate::chart::{Axis, Points};
use crate::wording::paragraph;

/// More would only darken the cloud and swell the page.
const MOST_POINTS: usize = 800;

pub fn section(subject: &Subject) -> Section {
    let mut section = subject.section("residuals", &text!("Predictions and residuals", "预测值与残差"));
    let Target::Numbers(truth) = &subject.task.target else { return section };
    let places = evenly_spaced(subject.tested.len(), MOST_POINTS);
    let (actual_title, predicted_title) =
        (subject.say(text!("Actual", "真实值")), subject.say(text!("Predicted", "预测值")));
    for (scores, predictions) in &subject.detailed {
        let pairs: Vec<_> = places
            .clone()
            .map(|place| (truth[subject.tested[place] as usize], predictions.values[place]))
            .collect();
        let residuals: Vec<_> =
            pairs.iter().map(|(actual, predicted)| (*predicted, actual - predicted)).collect();
        let (style, model, scheme) =
            (subject.style(&scores.model), subject.names.model(&scores.model), subject.lead_name());

        let both = |title| Axis::covering(title, pairs.iter().flat_map(|pair| [pair.0, pair.1]));
        let chart = Points {
            x: both(&actual_title),
            y: both(&predicted_title),
            points: pairs.clone(),
            style,
            slope: 1.0,
        };
        let caption = text!(
            "{model}: predicted against actual values ({scheme}).",
            "{model}的预测值与真实值（{scheme}）。",
            model = model,
            scheme = scheme
        );
        section.figure(
            &subject.model_figure("predicted", &scores.model),
            &sampled(caption, subject),
            chart.draw(),
        );

        let x = Axis::covering(&predicted_title, residuals.iter().map(|point| point.0));
        let y_title = subject.say(text!("Residual (actual − predicted)", "残差（真实值 − 预测值）"));
        let y = Axis::covering(&y_title, residuals.iter().flat_map(|point| [point.1, -point.1]));
        let chart = Points { x, y, points: residuals, style, slope: 0.0 };
        let caption = text!(
            "{model}: residuals against predicted values ({scheme}).",
            "{model}的残差图（{scheme}）。",
            model = model,
            scheme = scheme
        );
        section.figure(
            &subject.model_figure("residuals", &scores.model),
            &sampled(caption, subject),
            chart.draw(),
        );
    }
    section
}

fn sampled(caption: Text, subject: &Subject) -> Text {
    let all = subject.tested.len();
    let note = text!(
        "An even sample of {MOST_POINTS} of the {all} predictions is drawn.",
        "图中为从 {all} 次预测中等距抽取的 {MOST_POINTS} 个点。"
    );
    paragraph([caption].into_iter().chain((all > MOST_POINTS).then_some(note)))
}
