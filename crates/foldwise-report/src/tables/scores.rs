//! Model by scheme: the tables of scores, and the notes that explain their gaps.

use foldwise_core::document::{Cell as Scores, Document};
use foldwise_core::task::TaskKind;
use foldwise_core::{Text, text};

use super::{Notation, under};
use crate::grid::{Cell, Grid, Mark};
use crate::wording::{Names, joined, leak_name, metric_name, metric_title, paragraph, sentence};

/// The ranking metric, then the others that papers report.
pub fn headline_metrics(document: &Document) -> Vec<&str> {
    let usual: &[&str] = match document.data.task {
        TaskKind::Regression => &["rmse", "mae", "r2"],
        _ => &["accuracy", "precision", "recall", "f1", "auc"],
    };
    let ranking = document.run.metric.as_str();
    [ranking].into_iter().chain(usual.iter().copied().filter(|metric| *metric != ranking)).collect()
}

fn mark(scores: &Scores) -> Option<Mark> {
    scores.best.then_some(Mark::Best).or(scores.tied_with_best.then_some(Mark::Tied))
}

/// The ranking metric, with a row for each model and a column for each scheme.
pub fn overview(document: &Document, names: Names) -> Grid {
    let metric = &document.run.metric;
    let notation = Notation::of(document, metric);
    let schemes = document.schemes.iter().map(|scheme| names.scheme(&scheme.cv));
    let mut grid = Grid::new([text!("Model", "模型")].into_iter().chain(schemes), 1);
    for row in document.results.chunks(document.schemes.len().max(1)) {
        let cells =
            row.iter().map(|scores| notation.with_deviation(scores.metrics.get(metric)).marked(mark(scores)));
        grid.push([names.model(&row[0].model).into()].into_iter().chain(cells));
    }
    grid
}

/// The headline metrics of each model under `cv`.
pub fn by_scheme(document: &Document, cv: &str, names: Names) -> Grid {
    let mut metrics = headline_metrics(document);
    // A paper on two classes gives sensitivity and specificity side by side. A terminal has no room.
    if matches!(names, Names::Formal(_))
        && document.data.positive.is_some()
        && !metrics.contains(&"specificity")
    {
        let recall = metrics.iter().position(|metric| *metric == "recall");
        metrics.insert(recall.map_or(metrics.len(), |recall| recall + 1), "specificity");
    }
    let notations: Vec<_> = metrics.iter().map(|metric| Notation::of(document, metric)).collect();
    let mut header = vec![text!("Model", "模型"), metric_title(metrics[0]), text!("95% CI", "95% 置信区间")];
    header.extend(metrics[1..].iter().map(|metric| metric_title(metric)));
    let mut grid = Grid::new(header, 1);
    for scores in under(document, cv) {
        let ranking = scores.metrics.get(metrics[0]);
        let mut row = vec![
            names.model(&scores.model).into(),
            notations[0].with_deviation(ranking).marked(mark(scores)),
            notations[0].interval(ranking.and_then(|estimate| estimate.interval)),
        ];
        row.extend(
            metrics
                .iter()
                .zip(&notations)
                .skip(1)
                .map(|(metric, notation)| notation.value(scores.value(metric))),
        );
        grid.push(row);
    }
    grid
}

/// The table for a paper: the headline metrics of every model, in one block of rows per scheme.
pub fn main(document: &Document) -> Grid {
    let names = Names::Formal(document);
    let mut grid = Grid { word_columns: 2, ..Grid::default() };
    for scheme in &document.schemes {
        let block = by_scheme(document, &scheme.cv, names);
        grid.header = [text!("Scheme", "评估方法").into()].into_iter().chain(block.header).collect();
        let mut title = Some(Cell::from(names.scheme(&scheme.cv)));
        for row in block.rows {
            grid.push([title.take().unwrap_or_default()].into_iter().chain(row));
        }
    }
    grid
}

/// The caption of the [`main`] table, and the note under it.
pub fn main_caption(document: &Document) -> (Text, Text) {
    let (ranking, mut results) = (&document.run.metric, document.results.iter());
    let mut sentences = vec![text!(
        "Bold: the best {metric} under that scheme.",
        "粗体：该评估方法下{metric}最优的模型。",
        metric = metric_name(ranking)
    )];
    if results.clone().any(|scores| scores.tied_with_best) {
        sentences.push(text!("†: not significantly different from it.", "†：与最优模型无显著差异。"));
    }
    if results.any(|scores| scores.metrics.get(ranking).is_some_and(|estimate| estimate.sd.is_some())) {
        sentences
            .push(text!("± gives the standard deviation over splits.", "± 之后为各次划分之间的标准差。"));
    }
    sentences.extend(notes(document, Names::Formal(document), |_| true));
    (
        text!("Performance of each model under each scheme", "各模型在不同评估方法下的性能"),
        paragraph(sentences),
    )
}

/// Whether a leak is open, what precision and recall are about, and why values are missing.
///
/// Under a scheme that is not `shown` in full, only the ranking metric is explained.
pub fn notes(document: &Document, names: Names, shown: impl Fn(&str) -> bool) -> Vec<Text> {
    let mut gaps: Vec<(Gap, Vec<&Scores>)> = Vec::new();
    let metrics = headline_metrics(document);
    for scores in &document.results {
        for gap in gaps_of(scores, if shown(&scores.cv) { &metrics } else { &metrics[..1] }) {
            match gaps.iter_mut().find(|(known, _)| *known == gap) {
                Some((_, affected)) => affected.push(scores),
                None => gaps.push((gap, vec![scores])),
            }
        }
    }
    let explain = |((metric, cause), affected): (Gap, Vec<&Scores>)| {
        let (place, cause) = (place(document, &affected, names, &shown), sentence(cause.clone()));
        match metric.map(metric_title) {
            Some(metric) => text!(
                "{metric} ({place}): {cause}",
                "{metric}（{place}）：{cause}",
                metric = metric,
                place = place,
                cause = cause
            ),
            None => text!(
                "No result ({place}): {cause}",
                "没有结果（{place}）：{cause}",
                place = place,
                cause = cause
            ),
        }
    };
    open_leaks(document)
        .chain(document.run.averaging.clone().map(sentence))
        .chain(gaps.into_iter().map(explain))
        .collect()
}

/// A warning for each leak that matters, to go with scores that may be copied without the verdict.
pub fn open_leaks(document: &Document) -> impl Iterator<Item = Text> {
    document.leaks.iter().filter(|leak| leak.matters).map(|leak| {
        let closed = Notation::of(document, &document.run.metric).number(leak.closed.value);
        text!(
            "These scores have a suspected leak ({cause}) left open, and may be biased. With it closed, the best {metric} is {closed}.",
            "这些得分保留了疑似泄漏（{cause}），可能有偏。消除泄漏后，最优的{metric}为 {closed}。",
            cause = leak_name(leak),
            metric = metric_name(&document.run.metric)
        )
    })
}

/// The metric that needs a remark, or none when the model failed, and the reason.
type Gap<'a> = (Option<&'a str>, &'a Text);

fn gaps_of<'a>(scores: &'a Scores, metrics: &[&'a str]) -> Vec<Gap<'a>> {
    if let Some(error) = &scores.error {
        return vec![(None, error)];
    }
    metrics
        .iter()
        .filter_map(|&metric| Some((Some(metric), scores.metrics.get(metric)?.reason.as_ref()?)))
        .collect()
}

/// Names the results in `affected` briefly: by model, by scheme, or by both where it takes both.
fn place(document: &Document, affected: &[&Scores], names: Names, shown: impl Fn(&str) -> bool) -> Text {
    let mut models: Vec<&str> = affected.iter().map(|scores| scores.model.as_str()).collect();
    models.dedup();
    let all_schemes = document.schemes.iter().map(|scheme| scheme.cv.as_str());
    let schemes: Vec<_> =
        all_schemes.clone().filter(|cv| affected.iter().any(|scores| scores.cv == *cv)).collect();
    let model_names = joined(models.iter().map(|model| names.model(model)), ", ", "、");
    let scheme_names = joined(schemes.iter().map(|cv| names.scheme(cv)), ", ", "、");
    let could_be = |scores: &&Scores| scores.error.is_none() || affected[0].error.is_some();
    if affected.len() == schemes.iter().flat_map(|cv| under(document, cv)).filter(could_be).count() {
        scheme_names
    } else if affected.len() == models.len() * schemes.len()
        && all_schemes.filter(|cv| shown(cv)).all(|cv| schemes.contains(&cv))
    {
        model_names
    } else {
        joined([model_names, scheme_names], "; ", "；")
    }
}
