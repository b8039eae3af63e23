//! What each line of a predictions file predicts, in the terms of the task.

use foldwise_core::predictions::are_probabilities;
use foldwise_core::table::number::extent;
use foldwise_core::table::{Column, Values, cell_error, excerpt, listing};
use foldwise_core::task::Classes;
use foldwise_core::{Predictions, Result, Row, ScoreKind, Table, Target, Task, data_error, text};

use super::lines::{copied, find};
use crate::Loaded;

const SCORE: &str = "score";

/// How far, as a share, a rounded copy of a numeric target may be from it.
const SAME_NUMBER: f64 = 1e-3;

pub(super) struct Answers<'a> {
    task: &'a Task,
    predicted: Option<Decoded<'a>>,
    truth: Option<Decoded<'a>>,
    /// Each class's column of scores. With two classes, one column is enough.
    scores: Vec<Option<Decoded<'a>>>,
}

/// A column as numbers or indices of classes, with NaN for a cell that is neither.
struct Decoded<'a> {
    column: &'a Column,
    classes: Option<&'a Classes>,
    values: Vec<f64>,
}

impl<'a> Answers<'a> {
    pub fn read(file: &'a Table, Loaded { task, table, .. }: &'a Loaded) -> Result<Self> {
        let decode = |column| Decoded::new(column, task.classes());
        let predicted = find(file, &["prediction", "predicted", "pred", "y_pred", "预测"]);
        let is_copy = |target: &&Column| {
            predicted.is_some_and(|predicted| predicted.name != target.name)
                && !target.name.eq_ignore_ascii_case(SCORE)
        };
        let truth = find(file, &["truth", "y_true"]).or(find(file, &[&task.target_name]).filter(is_copy));
        let (predicted, truth) = (predicted.map(decode), truth.map(decode));
        let bare = find(file, &[SCORE]).filter(|_| copied(file, table, SCORE).is_none());
        let scores = task.classes().map_or(Ok(Vec::new()), |classes| score_columns(file, bare, classes))?;
        if predicted.is_none() && scores.is_empty() {
            return Err(data_error!(
                "there is no column \"prediction\"; the columns are {names}",
                "缺少“prediction”列；现有的列是 {names}",
                names = listing(&file.names())
            ));
        }
        Ok(Self { task, predicted, truth, scores })
    }

    /// The predictions on `lines`, which are about `rows` of the task.
    pub fn predictions(&self, lines: &[usize], rows: &[Row]) -> Result<Predictions> {
        self.check_truth(lines, rows)?;
        let has_scores = |column: &Decoded| lines.iter().any(|&line| !column.values[line].is_nan());
        let scored = match self.predicted.is_none() || self.scores.iter().flatten().any(has_scores) {
            true => self.by_scores(lines)?,
            false => Predictions::default(),
        };
        let Some(predicted) = &self.predicted else {
            return self.check_threshold(&scored, rows).map(|()| scored);
        };
        let predictions = Predictions { values: predicted.at(lines)?, ..scored };
        if self.scores.len() == 2 && is_reversed(&predictions) {
            return Err(data_error!(
                "the scores contradict every prediction: each class is predicted where its score is lowest; check which class each column of scores is for",
                "得分与所有预测相矛盾：被预测为某一类的行，该类得分反而最低；请检查每列得分对应的类别"
            ));
        }
        Ok(predictions)
    }

    fn by_scores(&self, lines: &[usize]) -> Result<Predictions> {
        let columns =
            self.scores.iter().flatten().map(|column| column.at(lines)).collect::<Result<Vec<_>>>()?;
        let in_range = columns.iter().flatten().all(|score| (0.0..=1.0).contains(score));
        let other = |score: f64| if in_range { 1.0 - score } else { -score };
        let scores: Vec<f64> = match &self.scores[..] {
            [None, Some(_)] => columns[0].iter().flat_map(|&score| [other(score), score]).collect(),
            [Some(_), None] => columns[0].iter().flat_map(|&score| [score, other(score)]).collect(),
            _ => (0..lines.len()).flat_map(|place| columns.iter().map(move |column| column[place])).collect(),
        };
        let classes = self.scores.len();
        let kind =
            if are_probabilities(&scores, classes) { ScoreKind::Probability } else { ScoreKind::Decision };
        Ok(Predictions::from_scores(scores, classes, kind))
    }

    /// Fails if a single column of scores, taken for decision values, is plainly meant to be cut elsewhere than at 0.
    fn check_threshold(&self, scored: &Predictions, rows: &[Row]) -> Result<()> {
        /// The middle of rough probabilities, of percentages, and of logarithms of probabilities.
        const MIDDLES: [f64; 3] = [0.5, 50.0, -std::f64::consts::LN_2];
        let (class, classes) = match (&self.scores[..], self.task.classes()) {
            ([Some(_), None], Some(classes)) => (0, classes),
            ([None, Some(_)], Some(classes)) => (1, classes),
            _ => return Ok(()),
        };
        let lines = || {
            scored
                .scores
                .chunks_exact(2)
                .zip(rows)
                .map(|(scores, &row)| (scores[class], classes.labels[row as usize] as usize))
        };
        // Accuracy and balanced accuracy: a model may have been fitted for either.
        let accuracies = |cut: f64| {
            let [mut hits, mut sizes] = [[0.0_f64; 2]; 2];
            for (score, label) in lines() {
                hits[label] += f64::from((score > cut) == (label == class));
                sizes[label] += 1.0;
            }
            let recall = |label: usize| hits[label] / sizes[label].max(1.0);
            [(hits[0] + hits[1]) / rows.len() as f64, (recall(0) + recall(1)) / 2.0]
        };
        let (at_zero, by_chance) = (accuracies(0.0), (3.0 / rows.len() as f64).max(0.1));
        let is_elsewhere =
            |&middle: &f64| accuracies(middle).iter().zip(at_zero).all(|(own, zero)| *own > zero + by_chance);
        let (least, most) = extent(&Vec::from_iter(lines().map(|(score, _)| score))).unwrap_or_default();
        // A rare class leaves plain accuracy little to gain.
        let [plain, balanced] = accuracies(MIDDLES[2]);
        let are_logarithms = most <= 0.0 && plain > at_zero[0] && balanced > at_zero[1] + 3.0 * by_chance;
        if scored.score_kind == ScoreKind::Decision
            && (least >= 0.0 || are_logarithms || MIDDLES.iter().any(is_elsewhere))
        {
            return Err(data_error!(
                "the scores are neither probabilities nor decision values around 0, so they do not show which class is predicted; add a column \"prediction\"",
                "得分既不是概率，也不是以 0 为界的决策值，无法据此确定预测的类别；请添加“prediction”列"
            ));
        }
        Ok(())
    }

    /// A `truth` column that disagrees with the data shows that the rows are numbered differently.
    fn check_truth(&self, lines: &[usize], rows: &[Row]) -> Result<()> {
        let Some(truth) = &self.truth else { return Ok(()) };
        let spread = extent(&truth.values).map_or(0.0, |(least, most)| most - least).min(1.0);
        let agrees = |line: usize, row: usize| match &self.task.target {
            Target::Classes(classes) => truth.values[line] == f64::from(classes.labels[row]),
            Target::Numbers(numbers) => {
                (truth.values[line] - numbers[row]).abs() <= SAME_NUMBER * numbers[row].abs().max(spread)
            }
            Target::Labels(_) => false,
        };
        let Some((&line, &row)) = lines.iter().zip(rows).find(|&(&line, &row)| !agrees(line, row as usize))
        else {
            return Ok(());
        };
        let (cell, row) = (excerpt(&truth.column.cell(line as Row)), self.task.row_numbers[row as usize]);
        let fault = text!(
            "\"{cell}\" is not the target of row {row} of the data; check --target, and that rows are numbered from 1 in the data's order",
            "“{cell}”与数据第 {row} 行的目标值不符；请检查 --target，并确认行号按数据的顺序从 1 开始"
        );
        Err(cell_error(line, &truth.column.name, fault))
    }
}

/// Whether, of two classes, the second is predicted for just the rows that score lowest for it.
fn is_reversed(predictions: &Predictions) -> bool {
    let mut by_class = [Vec::new(), Vec::new()];
    for (&class, scores) in predictions.values.iter().zip(predictions.scores.chunks_exact(2)) {
        by_class[class as usize].push(scores[1]);
    }
    let [first, second] = &by_class;
    let lowest = first.iter().copied().fold(f64::INFINITY, f64::min);
    // In a few rows, thresholds that differ between splits could do that.
    first.len().min(second.len()) >= 10 && second.iter().all(|&score| score < lowest)
}

/// A `bare` column of scores is for the positive class, unless some column names its class.
fn score_columns<'a>(
    file: &'a Table,
    bare: Option<&'a Column>,
    classes: &Classes,
) -> Result<Vec<Option<Decoded<'a>>>> {
    let (mut columns, find) = (vec![None; classes.names.len()], classes.finder());
    for column in &file.columns {
        let Some(name) = column.name.strip_prefix("score:") else { continue };
        let class = find(name).ok_or_else(|| not_a_class(name, classes).within(&column.name))?;
        columns[class as usize] = Some(column);
    }
    if let Some(positive) = classes.positive.filter(|_| columns.iter().all(Option::is_none)) {
        columns[positive as usize] = bare;
    }
    match columns.iter().position(Option::is_none).map(|class| &classes.names[class]) {
        _ if columns.iter().all(Option::is_none) => Ok(Vec::new()),
        Some(class) if columns.len() > 2 => Err(data_error!(
            "there is no column \"score:{class}\"; give a score for every class, or for none",
            "缺少“score:{class}”列；请给出每个类别的得分，或者全部不给"
        )),
        _ => Ok(columns.into_iter().map(|column| Some(Decoded::new(column?, None))).collect()),
    }
}

fn not_a_class(cell: &str, classes: &Classes) -> foldwise_core::Error {
    let cell = excerpt(cell);
    data_error!(
        "\"{cell}\" is not one of the classes, which are {names}",
        "“{cell}”不是已有的类别；类别有 {names}",
        names = listing(&classes.names)
    )
}

impl<'a> Decoded<'a> {
    fn new(column: &'a Column, classes: Option<&'a Classes>) -> Self {
        let values = match (&column.values, classes) {
            (Values::Numbers(numbers), None) => numbers.to_vec(),
            _ => {
                let finder = classes.map(Classes::finder);
                let decode = |level: &String| match &finder {
                    Some(find) => find(level).map(f64::from),
                    None => level.parse().ok(),
                };
                let (codes, levels) = column.as_text();
                let decoded: Vec<Option<f64>> = levels.iter().map(decode).collect();
                codes
                    .iter()
                    .map(|&code| decoded.get(code as usize).copied().flatten().unwrap_or(f64::NAN))
                    .collect()
            }
        };
        Self { column, classes, values }
    }

    fn at(&self, lines: &[usize]) -> Result<Vec<f64>> {
        let value = |&line: &usize| {
            Some(self.values[line]).filter(|value| value.is_finite()).ok_or_else(|| {
                let cell = excerpt(&self.column.cell(line as Row));
                let fault = match self.classes {
                    _ if cell.is_empty() => text!(
                        "the cell is empty; every test row needs a value",
                        "单元格为空；每个测试行都需要有值"
                    ),
                    Some(classes) => not_a_class(&cell, classes).message,
                    None => text!("\"{cell}\" is not a finite number", "“{cell}”不是有限的数值"),
                };
                cell_error(line, &self.column.name, fault)
            })
        };
        lines.iter().map(value).collect()
    }
}
