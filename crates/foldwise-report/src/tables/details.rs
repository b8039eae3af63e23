//! The smaller tables: splits, classes, paired tests, leaks, tuning, importance and the test file.

use foldwise_core::document::{Cell as Scores, Comparison, Document, Importance, Leak, TestScores};
use foldwise_core::{Text, text};

use super::scores::headline_metrics;
use super::{Notation, under};
use crate::grid::{Cell, Grid};
use crate::wording::{Names, joined, leak_name, metric_title};

/// The candidates named in a summary of tuning.
const MOST_CANDIDATES: usize = 3;

/// The sizes of the first `most` splits of `cv`, each model's ranking metric on them, and what tuning chose.
pub fn splits(document: &Document, cv: &str, names: Names, most: usize) -> Option<Grid> {
    let metric = &document.run.metric;
    let notation = Notation::of(document, metric);
    let models: Vec<_> = under(document, cv).filter(|scores| !scores.splits.is_empty()).collect();
    let tuned = || models.iter().filter_map(|scores| Some((&scores.model, scores.tuning.as_ref()?)));
    let mut header = vec![text!("Split", "划分"), text!("Train", "训练行数"), text!("Test", "测试行数")];
    header.extend(models.iter().map(|scores| names.model(&scores.model)));
    header.extend(
        tuned().map(|(model, _)| text!("{model} chose", "{model} 选中的参数", model = names.model(model))),
    );
    let mut grid = Grid::new(header, 0);
    for (index, split) in models.first()?.splits.iter().enumerate().take(most) {
        let mut row = [index + 1, split.train_rows, split.test_rows].map(Cell::from).to_vec();
        row.extend(
            models
                .iter()
                .map(|scores| notation.value(scores.splits[index].metrics.get(metric).copied().flatten())),
        );
        row.extend(
            tuned().map(|(_, tuning)| tuning.choices.get(index).map_or("", |choice| &choice.keys).into()),
        );
        grid.push(row);
    }
    Some(grid)
}

/// The recall of the first `most` classes under each of `models`.
pub fn classes(document: &Document, models: &[&Scores], most: usize) -> Grid {
    let names = models.iter().map(|scores| Names::Formal(document).model(&scores.model));
    let mut grid =
        Grid::new([text!("Class", "类别"), text!("Times tested", "测试次数")].into_iter().chain(names), 1);
    let confusion = models.iter().find_map(|scores| scores.confusion.as_ref());
    for (index, (class, counts)) in
        document.data.classes.keys().zip(confusion.into_iter().flatten()).enumerate().take(most)
    {
        let tested = counts.iter().sum::<u64>() as usize;
        let recall = |scores: &&Scores| {
            Notation::SHARE.value(scores.per_class.get(index).and_then(|class| class.recall))
        };
        grid.push([class.as_str().into(), tested.into()].into_iter().chain(models.iter().map(recall)));
    }
    grid
}

/// Differences between pairs of models, with their intervals and p-values.
pub fn comparisons(document: &Document, pairs: &[&Comparison]) -> Grid {
    let (names, notation) = (Names::Formal(document), Notation::of(document, &document.run.metric));
    let header = [
        text!("Model A", "模型 A"),
        text!("Model B", "模型 B"),
        text!("A − B", "A − B"),
        text!("95% CI", "95% 置信区间"),
        text!("p (Holm)", "p（Holm 校正）"),
    ];
    let mut grid = Grid::new(header, 2);
    for pair in pairs {
        let p =
            if pair.p.is_some_and(|p| p < 0.001) { "< 0.001".into() } else { Notation::SHARE.value(pair.p) };
        let (a, b) = (names.model(&pair.a).into(), names.model(&pair.b).into());
        grid.push([a, b, notation.value(Some(pair.difference)), notation.interval(pair.interval), p]);
    }
    grid
}

/// For each leak that matters, a caption and each model's ranking metric with it open and closed.
pub fn leaks(document: &Document, names: Names) -> Vec<(Text, Grid)> {
    let (metric, notation) =
        (metric_title(&document.run.metric), Notation::of(document, &document.run.metric));
    let table = |leak: &Leak| {
        let header =
            [text!("Model", "模型"), text!("Leak open", "保留泄漏"), text!("Leak closed", "消除泄漏")];
        let mut grid = Grid::new(header, 1);
        for scores in &leak.scores {
            grid.push([
                names.model(&scores.model).into(),
                notation.value(scores.open),
                notation.value(scores.closed),
            ]);
        }
        let caption = text!(
            "{metric} before and after closing the suspected leak ({cause})",
            "消除疑似泄漏（{cause}）前后的{metric}",
            metric = metric,
            cause = leak_name(leak)
        );
        (caption, grid)
    };
    document.leaks.iter().filter(|leak| leak.matters).map(table).collect()
}

/// For each bootstrap, a caption and the .632+ estimates beside the scores out of bag.
pub fn bootstraps(document: &Document, names: Names) -> Vec<(Text, Grid)> {
    let table = |cv: &str| {
        let has_it =
            |metric: &&str| under(document, cv).any(|scores| scores.bootstrap_632_plus.contains_key(*metric));
        let metric = headline_metrics(document).into_iter().find(has_it)?;
        let notation = Notation::of(document, metric);
        let mut grid = Grid::new(
            [text!("Model", "模型"), text!("Out of bag", "包外估计"), text!(".632+", ".632+ 估计")],
            1,
        );
        for scores in under(document, cv) {
            let corrected = scores.bootstrap_632_plus.get(metric).copied();
            grid.push([
                names.model(&scores.model).into(),
                notation.value(scores.value(metric)),
                notation.value(corrected),
            ]);
        }
        let (metric, scheme) = (metric_title(metric), names.scheme(cv));
        Some((
            text!(
                "{metric} out of bag and by .632+ ({scheme})",
                "{metric}的包外估计与 .632+ 估计（{scheme}）",
                metric = metric,
                scheme = scheme
            ),
            grid,
        ))
    };
    document.schemes.iter().filter_map(|scheme| table(&scheme.cv)).collect()
}

/// What tuning chose most often, and its optimistic score beside the honest one.
pub fn tuning(document: &Document, names: Names) -> Option<Grid> {
    let notation = Notation::of(document, &document.run.metric);
    let header = [
        text!("Model", "模型"),
        text!("Scheme", "评估方法"),
        text!("Chosen (splits)", "选中的参数（次数）"),
        text!("Inner, optimistic", "内层得分（偏乐观）"),
        text!("Test", "测试得分"),
    ];
    let mut grid = Grid::new(header, 3);
    for scores in &document.results {
        let Some(tuning) = &scores.tuning else { continue };
        let mut titles = Some([names.model(&scores.model), names.scheme(&scores.cv)].map(Cell::from));
        let mut values = Some([tuning.inner_score, tuning.outer_score].map(|score| notation.value(score)));
        for chosen in most_chosen(tuning.counts.iter().map(|(keys, &count)| (keys.as_str(), count))) {
            let ([model, scheme], [inner, outer]) =
                (titles.take().unwrap_or_default(), values.take().unwrap_or_default());
            grid.push([model, scheme, chosen.into(), inner, outer]);
        }
    }
    (!grid.rows.is_empty()).then_some(grid)
}

fn most_chosen<'a>(counts: impl Iterator<Item = (&'a str, usize)> + Clone) -> Vec<Text> {
    let mut chosen: Vec<_> = counts
        .clone()
        .take(MOST_CANDIDATES)
        .map(|(keys, count)| text!("{keys} ({count})", "{keys}（{count}）"))
        .collect();
    let others: usize = counts.skip(MOST_CANDIDATES).map(|(_, count)| count).sum();
    chosen.extend((others > 0).then(|| text!("others ({others})", "其他（{others}）")));
    chosen
}

/// How much the ranking metric loses when each of the `most` important features is shuffled.
pub fn importance(document: &Document, features: &[Importance], most: usize) -> Grid {
    let notation = Notation::of(document, &document.run.metric);
    let mut grid = Grid::new([text!("Feature", "特征"), text!("Loss", "得分损失"), text!("SD", "标准差")], 1);
    for feature in features.iter().take(most) {
        grid.push([
            feature.feature.as_str().into(),
            notation.value(Some(feature.value)),
            notation.value(feature.sd),
        ]);
    }
    grid
}

/// The chosen model's headline metrics on the test file, and their caption.
pub fn test_file(document: &Document, test: &TestScores, names: Names) -> (Text, Grid) {
    let mut grid =
        Grid::new([text!("Metric", "指标"), text!("Score", "得分"), text!("95% CI", "95% 置信区间")], 1);
    for metric in headline_metrics(document) {
        let Some(estimate) = test.metrics.get(metric) else { continue };
        let notation = Notation::of(document, metric);
        grid.push([
            metric_title(metric).into(),
            notation.value(estimate.value),
            notation.interval(estimate.interval),
        ]);
    }
    let rows = test.rows;
    let chosen = test.choice.iter().map(|choice| Text::verbatim(&choice.keys));
    let model = joined([names.model(&test.model)].into_iter().chain(chosen), ", ", "，");
    let caption = text!(
        "{model}, fitted on all the data and scored once on the {rows} rows of the test file",
        "{model}用全部数据拟合后，在测试文件的 {rows} 行上评估一次的结果",
        model = model
    );
    (caption, grid)
}
