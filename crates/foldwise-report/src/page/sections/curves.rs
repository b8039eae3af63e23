//! ROC, precision-recall and calibration curves, for models that give scores.

use foldwise_core::document::Cell as Scores;
use foldwise_core::metric::Curves;
use foldwise_core::predictions::first_highest;
use foldwise_core::task::Classes;
use foldwise_core::{Predictions, Row, ScoreKind, Text, text};
use rayon::prelude::*;

use super::{Section, Subject};
use crate::chart::{Axis, Lines, Series};
use crate::tables::Notation;
use crate::wording::paragraph;

type Point = (f64, f64);

const STEPS: usize = 200;
const BINS: usize = 10;

/// The share in a bin with fewer predictions is mostly noise.
const FEWEST_IN_BIN: usize = 5;

const DIAGONAL: [Point; 2] = [(0.0, 0.0), (1.0, 1.0)];

pub fn section(subject: &Subject) -> Section {
    let mut section = subject
        .section("curves", &text!("ROC, precision-recall and calibration", "ROC 曲线、P-R 曲线与校准曲线"));
    let Some(classes) = subject.task.classes() else { return section };
    roc(&mut section, subject, &curves(subject, "auc"));
    precision_recall(&mut section, subject, &curves(subject, "average_precision"));
    calibration(&mut section, subject, classes);
    section
}

/// Whether `metric` was computed on all the splits' predictions together.
fn is_pooled(scores: &Scores, metric: &str) -> bool {
    scores.metrics[metric].splits_used.is_none()
}

/// Each model's curves, pooled or averaged over splits as its `metric` is.
fn curves<'a>(subject: &Subject<'a>, metric: &str) -> Vec<(&'a Scores, Curves)> {
    let of_model = |&(scores, predictions): &(&'a Scores, &Predictions)| {
        let sizes = match is_pooled(scores, metric) {
            true => vec![subject.tested.len()],
            false => scores.splits.iter().map(|split| split.test_rows).collect(),
        };
        let (mut curves, mut start) = (Curves::new(STEPS), 0);
        for size in sizes {
            curves.add(subject.task, &subject.tested[start..start + size], predictions, start);
            start += size;
        }
        (scores, curves)
    };
    subject.detailed.par_iter().map(of_model).collect()
}

/// Each model's curve, named with its value of the `metric` that is the area under it.
fn named(
    subject: &Subject,
    curves: &[(&Scores, Curves)],
    metric: &str,
    points: fn(&Curves) -> Option<Vec<Point>>,
) -> Vec<Series<Point>> {
    let series = |(scores, curves): &(&Scores, Curves)| {
        let mut series = subject.series(&scores.model, points(curves)?);
        if let Some(area) = scores.value(metric) {
            series.label = format!("{} ({})", series.label, Notation::SHARE.number(area));
        }
        Some(series)
    };
    curves.iter().filter_map(series).collect()
}

fn how_averaged(subject: &Subject, metric: &str) -> Text {
    let classes = match &subject.document.data.positive {
        Some(positive) => text!("The positive class is \"{positive}\".", "正类为“{positive}”。"),
        None => text!(
            "Each class is set against the rest, and the curves are averaged.",
            "按一对其余计算每个类别的曲线后取平均。"
        ),
    };
    let scored = subject.detailed.iter().find(|(scores, _)| scores.value(metric).is_some());
    let splits = match scored.map(|(scores, _)| (scores.splits.len(), is_pooled(scores, metric))) {
        None | Some((1, _)) => None,
        Some((_, true)) => Some(text!(
            "The predictions of all splits are pooled, which can bias the curves downward.",
            "各次划分的预测合并后计算，曲线可能因此略偏低。"
        )),
        Some(_) => Some(text!("Each curve is the mean over the splits.", "曲线为各次划分的平均。")),
    };
    paragraph([classes].into_iter().chain(splits))
}

fn roc(section: &mut Section, subject: &Subject, curves: &[(&Scores, Curves)]) {
    let series = named(subject, curves, "auc", Curves::roc);
    if series.is_empty() {
        return;
    }
    let y = Axis::unit(&subject.say(text!("True positive rate", "真正例率")));
    let chart = Lines {
        series,
        y,
        reference: Some((&subject.say(text!("Chance", "随机猜测")), DIAGONAL)),
        dots: false,
    };
    let caption = text!(
        "ROC curves ({scheme}), with the AUC in brackets.",
        "ROC 曲线（{scheme}），括号内为 AUC。",
        scheme = subject.lead_name()
    );
    let drawing = chart.over(&Axis::unit(&subject.say(text!("False positive rate", "假正例率"))));
    section.figure("roc", &paragraph([caption, how_averaged(subject, "auc")]), drawing);
}

fn precision_recall(section: &mut Section, subject: &Subject, curves: &[(&Scores, Curves)]) {
    let series = named(subject, curves, "average_precision", Curves::precision_recall);
    if series.is_empty() {
        return;
    }
    let chart = Lines {
        series,
        y: Axis::unit(&subject.say(text!("Precision", "精确率"))),
        reference: None,
        dots: false,
    };
    let caption = text!(
        "Precision-recall curves ({scheme}), with the average precision in brackets.",
        "精确率-召回率曲线（{scheme}），括号内为平均精确率。",
        scheme = subject.lead_name()
    );
    let drawing = chart.over(&Axis::unit(&subject.say(text!("Recall", "召回率"))));
    section.figure(
        "precision-recall",
        &paragraph([caption, how_averaged(subject, "average_precision")]),
        drawing,
    );
}

fn calibration(section: &mut Section, subject: &Subject, classes: &Classes) {
    let with_probabilities =
        subject.detailed.iter().filter(|(_, predictions)| predictions.score_kind == ScoreKind::Probability);
    let mut series: Vec<_> = with_probabilities
        .map(|(scores, predictions)| {
            subject.series(&scores.model, reliability(classes, &subject.tested, predictions))
        })
        .collect();
    series.retain(|series| !series.values.is_empty());
    if series.is_empty() {
        return;
    }
    let about = match &subject.document.data.positive {
        Some(positive) => text!("\"{positive}\"", "正类“{positive}”"),
        None => text!("the most likely class", "最可能的类别"),
    };
    let caption = text!(
        "Calibration ({scheme}): the probability given to {about} against how often it was the true class, in {BINS} bins. Bins of fewer than {FEWEST_IN_BIN} predictions, and models that give no probabilities, are left out.",
        "校准曲线（{scheme}）：将{about}的预测概率分为 {BINS} 个区间，与其实际出现的频率比较。不足 {FEWEST_IN_BIN} 次预测的区间和不输出概率的模型未画出。",
        scheme = subject.lead_name(),
        about = about
    );
    let y = Axis::unit(&subject.say(text!("Observed share", "实际频率")));
    let chart = Lines {
        series,
        y,
        reference: Some((&subject.say(text!("Perfect", "理想校准")), DIAGONAL)),
        dots: true,
    };
    section.figure(
        "calibration",
        &caption,
        chart.over(&Axis::unit(&subject.say(text!("Predicted probability", "预测概率")))),
    );
}

/// Each bin's mean probability, and the share of its predictions that came true.
fn reliability(classes: &Classes, rows: &[Row], predictions: &Predictions) -> Vec<Point> {
    let mut bins = [(0_usize, 0.0, 0.0); BINS];
    for (&row, scores) in rows.iter().zip(predictions.scores.chunks_exact(classes.names.len())) {
        let class = classes.positive.map_or_else(|| first_highest(scores), |class| class as usize);
        let (count, promised, kept) = &mut bins[((scores[class] * BINS as f64) as usize).min(BINS - 1)];
        *count += 1;
        *promised += scores[class];
        *kept += f64::from(classes.labels[row as usize] as usize == class);
    }
    let filled = bins.into_iter().filter(|(count, ..)| *count >= FEWEST_IN_BIN);
    filled.map(|(count, promised, kept)| (promised / count as f64, kept / count as f64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bin_holds_its_mean_probability_and_its_share_of_positives() {
        // Five rows average 0.84 and three of them are positive; the sixth is alone in its bin.
        let classes = Classes {
            labels: vec![1, 1, 1, 0, 0, 0],
            names: vec!["a".into(), "b".into()],
            positive: Some(1),
        };
        let scores =
            [0.82, 0.83, 0.84, 0.85, 0.86, 0.1].iter().flat_map(|score| [1.0 - score, *score]).collect();
        let points = reliability(
            &classes,
            &[0, 1, 2, 3, 4, 5],
            &Predictions::from_scores(scores, 2, ScoreKind::Probability),
        );
        assert!(matches!(points[..], [(promised, 0.6)] if (promised - 0.84).abs() < 1e-12), "{points:?}");
    }
}
