//! The document's numbers in full, one record to a row, under the names that the JSON gives them.

use std::io::{self, Write};

use foldwise_core::Lang;
use foldwise_core::document::{Cell as Scores, Document};

use super::CsvWriter;
use crate::grid::{Cell, Grid};
use crate::tables::headline_metrics;
use crate::wording::leak_name;

/// Beyond these, a workbook would run to millions of cells. The JSON has everything.
const MOST_SPLITS: usize = 2_000;
const MOST_CONFUSION_COLUMNS: usize = 100;

/// Writes `results.csv`: a row for each model and scheme.
pub fn results_csv(document: &Document, lang: Lang, file: &mut dyn Write) -> io::Result<()> {
    let grid = results(document);
    let rows = || [&grid.header].into_iter().chain(&grid.rows);
    let mut sheet = CsvWriter::new(file, rows().flatten().map(|cell| cell.get(lang)))?;
    for row in rows() {
        row.iter().try_for_each(|cell| sheet.text(cell.get(lang)))?;
        sheet.end_row()?;
    }
    sheet.finish()
}

fn metric_names(document: &Document) -> Vec<&str> {
    let fullest = document.results.iter().max_by_key(|scores| scores.metrics.len());
    fullest.into_iter().flat_map(|scores| scores.metrics.keys()).map(String::as_str).collect()
}

fn key(scores: &Scores) -> Vec<Cell> {
    vec![scores.model.as_str().into(), scores.cv.as_str().into()]
}

pub(super) fn results(document: &Document) -> Grid {
    let metrics = metric_names(document);
    let corrected =
        document.results.iter().map(|scores| &scores.bootstrap_632_plus).max_by_key(|values| values.len());
    let corrected: Vec<_> = corrected.into_iter().flat_map(|values| values.keys()).collect();
    let mut header = ["model", "cv", "error", "best", "tied_with_best", "seconds"].map(String::from).to_vec();
    header.extend(
        metrics.iter().flat_map(|metric| ["", "_sd", "_low", "_high"].map(|part| format!("{metric}{part}"))),
    );
    header.extend(corrected.iter().map(|metric| format!("{metric}_632_plus")));
    let leaks = || document.leaks.iter().filter(|leak| leak.matters);
    let cause = |leak| leak_name(leak).get(Lang::En).to_owned();
    header.extend(leaks().map(|leak| format!("{}_leak_closed:{}", document.run.metric, cause(leak))));
    let mut grid = Grid::new(header, 5);
    for scores in &document.results {
        let mut row = key(scores);
        row.push(scores.error.clone().unwrap_or_default().into());
        row.extend([scores.best, scores.tied_with_best].map(|flag| flag.to_string().into()));
        row.push(Cell::exact(Some(scores.seconds)));
        for metric in &metrics {
            let estimate = scores.metrics.get(*metric).cloned().unwrap_or_default();
            let [low, high] = ends(estimate.interval);
            row.extend([estimate.value, estimate.sd, low, high].map(Cell::exact));
        }
        row.extend(
            corrected.iter().map(|metric| Cell::exact(scores.bootstrap_632_plus.get(*metric).copied())),
        );
        row.extend(leaks().map(|leak| {
            let own = leak.scores.iter().find(|own| own.model == scores.model && leak.open.cv == scores.cv);
            Cell::exact(own.and_then(|own| own.closed))
        }));
        grid.push(row);
    }
    grid
}

pub(super) fn test_file(document: &Document) -> Grid {
    let mut grid = Grid::new(["model", "metric", "value", "low", "high"], 2);
    let Some(test) = &document.test else { return grid };
    for (metric, estimate) in &test.metrics {
        let [low, high] = ends(estimate.interval);
        let words = [&test.model, metric].map(|words| Cell::from(words.as_str()));
        grid.push(words.into_iter().chain([estimate.value, low, high].map(Cell::exact)));
    }
    grid
}

fn ends(interval: Option<[f64; 2]>) -> [Option<f64>; 2] {
    interval.map_or([None; 2], |ends| ends.map(Some))
}

pub(super) fn splits(document: &Document) -> Grid {
    let metrics = headline_metrics(document);
    let mut header = vec!["model", "cv", "split", "train_rows", "test_rows"];
    header.extend(&metrics);
    if document.results.iter().any(|scores| scores.tuning.is_some()) {
        header.extend(["chosen", "inner_score"]);
    }
    let mut grid = Grid::new(header, 2);
    for scores in &document.results {
        for (index, split) in scores.splits.iter().enumerate().take(MOST_SPLITS) {
            let mut row = key(scores);
            row.extend([index + 1, split.train_rows, split.test_rows].map(Cell::from));
            row.extend(
                metrics.iter().map(|metric| Cell::exact(split.metrics.get(*metric).copied().flatten())),
            );
            if let Some(choice) = scores.tuning.as_ref().and_then(|tuning| tuning.choices.get(index)) {
                row.extend([choice.keys.as_str().into(), Cell::exact(Some(choice.inner_score))]);
            }
            grid.push(row);
        }
    }
    grid
}

pub(super) fn comparisons(document: &Document) -> Grid {
    let mut grid = Grid::new(["cv", "a", "b", "test", "difference", "low", "high", "p", "p_unadjusted"], 4);
    for pair in &document.comparisons {
        let [low, high] = ends(pair.interval);
        let words = [&pair.cv, &pair.a, &pair.b, &pair.test].map(|words| Cell::from(words.as_str()));
        grid.push(
            words
                .into_iter()
                .chain([Some(pair.difference), low, high, pair.p, pair.p_unadjusted].map(Cell::exact)),
        );
    }
    grid
}

/// Each class's scores, then its row of the confusion matrix.
pub(super) fn classes(document: &Document) -> Grid {
    let header = ["model", "cv", "class", "precision", "recall", "specificity", "f1"].map(String::from);
    let classes =
        document.data.classes.keys().filter(|_| document.data.classes.len() <= MOST_CONFUSION_COLUMNS);
    let predicted = classes.map(|class| format!("predicted:{class}"));
    let mut grid = Grid::new(header.into_iter().chain(predicted), 3);
    for scores in &document.results {
        for (class, counts) in scores.per_class.iter().zip(scores.confusion.iter().flatten()) {
            let mut row = key(scores);
            row.push(class.class.as_str().into());
            row.extend([class.precision, class.recall, class.specificity, class.f1].map(Cell::exact));
            row.extend(
                counts.iter().take(grid.header.len() - row.len()).map(|&count| Cell::from(count as usize)),
            );
            grid.push(row);
        }
    }
    grid
}

pub(super) fn importance(document: &Document) -> Grid {
    let mut grid = Grid::new(["model", "feature", "importance", "sd"], 2);
    for model in &document.models {
        for feature in &model.importance {
            let words = [&model.model, &feature.feature].map(|words| Cell::from(words.as_str()));
            grid.push(words.into_iter().chain([Some(feature.value), feature.sd].map(Cell::exact)));
        }
    }
    grid
}
