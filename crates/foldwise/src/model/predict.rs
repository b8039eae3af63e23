//! Predicts the rows of a new table, and keeps the columns that tell them apart.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use foldwise_core::table::{Column, Values, listing, spelling_key, stand_in_name};
use foldwise_core::task::{Aligned, align, evident_dates, in_notation, is_named_id};
use foldwise_core::{Feature, Finding, Predictions, Result, Row, ScoreKind, Table, Text, text};
use foldwise_io::{Expected, ReadOptions, Source};
use foldwise_report::export::CsvWriter;

use super::{FittedModel, Schema};
use crate::{Data, Input};

const PREDICTION: &str = "prediction";

/// The predictions for a table.
#[derive(Clone, Debug)]
pub struct Predicted {
    /// One row per input row: its identifiers or else `row`, then `prediction`, then `score:CLASS` for each class.
    pub table: Table,
    /// Whether the scores are probabilities or decision values.
    pub score_kind: ScoreKind,
    /// What was skipped in reading, and the categories that training never saw.
    pub notes: Vec<Text>,
    /// What the user should know about the table.
    pub findings: Vec<Finding>,
}

impl FittedModel {
    /// Predicts every row of `data`, whose columns are matched by name. Of its roles, only the date order is read.
    pub fn predict(&self, data: &Data) -> Result<Predicted> {
        self.predict_with(data, |table, features, answers| {
            // Naming the answers first keeps their names when the input has a `prediction` column of its own.
            let count = answers.columns.len();
            let mut predicted = Table::new([answers.columns, self.identifiers(table, features)].concat());
            predicted.columns.rotate_left(count);
            Ok(predicted)
        })
    }

    /// As [`predict`](Self::predict), in the two columns that competitions ask for: the likeliest identifier,
    /// and the column `answer`, such as `prediction` or `score:1`, under the target's name.
    pub fn submit(&self, data: &Data, answer: &str) -> Result<Predicted> {
        self.predict_with(data, |table, features, answers| {
            let answer = Column { name: self.schema.target.clone(), ..answers.column(answer)?.clone() };
            let others = table.columns.iter().enumerate().filter(|(at, column)| {
                !features.contains(at) && spelling_key(&column.name) != spelling_key(&answer.name)
            });
            let is_key =
                |column: &&Column| column.missing() == 0 && column.as_text().1.len() == column.rows();
            let is_date = |column: &Column| {
                let numbers = (0..column.rows() as Row).map(|row| column.cell(row).parse().ok());
                numbers
                    .collect::<Option<Vec<f64>>>()
                    .and_then(|all| evident_dates(&column.name, &all))
                    .is_some()
            };
            let doubts = |&(at, column): &(usize, &Column)| {
                let name = &column.name;
                let is_index = *name == stand_in_name(at) || name == "Unnamed: 0";
                [is_index, !is_named_id(name), is_date(column), self.schema.unused.contains(name)]
            };
            let key =
                others.filter(|(_, column)| is_key(column)).min_by_key(doubts).map(|(_, column)| column);
            Ok(Table::new(vec![key.cloned().unwrap_or_else(|| row_numbers(table)), answer]))
        })
    }

    /// `lay_out` is given the input, the positions of its features, and the answers.
    fn predict_with(
        &self,
        data: &Data,
        lay_out: impl FnOnce(&Table, &[usize], Table) -> Result<Table>,
    ) -> Result<Predicted> {
        let trained: Vec<Feature> = self
            .schema
            .features
            .iter()
            .map(|feature| Feature {
                levels: feature.levels.clone().map(Arc::new),
                ..Feature::numeric(&feature.name, Vec::new())
            })
            .collect();
        let date_order = data.roles.date_order.or(self.schema.date_order);
        let notations =
            self.schema.features.iter().filter_map(|own| Some((own.name.as_str(), own.notation.clone()?)));
        let table = in_notation(&*self.read(data)?, notations, date_order)?;
        let Aligned { features, positions, findings } = align(&table, &trained, date_order)?;
        let every_row: Vec<Row> = (0..table.rows() as Row).collect();
        let predictions = self.model.predict(&features, &every_row)?;
        let score_kind = predictions.score_kind;
        let mut notes = table.origin.notes.clone();
        notes.extend(
            features.iter().zip(&trained).filter_map(|(feature, trained)| unseen_note(feature, trained)),
        );
        let table = lay_out(&table, &positions, Table::new(self.answers(predictions)))?;
        Ok(Predicted { table, score_kind, notes, findings })
    }

    /// Only columns that training knew as numbers are typed, so that an identifier `007` and a category `-` survive.
    fn read(&self, data: &Data) -> Result<Arc<Table>> {
        let Input::Path(path) = &data.input else { return data.table() };
        let Schema { features, decimal_comma, .. } = &self.schema;
        let expected = Expected {
            decimal_comma: *decimal_comma,
            features: self.features().map(String::from).collect(),
            ..Expected::default()
        };
        let source = Source::open(path, &ReadOptions { expected, ..data.read.clone() })?;
        let numeric = features.iter().filter(|feature| feature.levels.is_none());
        let numeric: HashSet<String> = numeric.map(|feature| spelling_key(&feature.name)).collect();
        source.table_as_written(|name| !numeric.contains(&spelling_key(name))).map(Arc::new)
    }

    /// Every column that training did not know as a feature, the target or something unused.
    fn identifiers(&self, table: &Table, feature_positions: &[usize]) -> Vec<Column> {
        let features: HashSet<&usize> = feature_positions.iter().collect();
        let others: HashSet<&String> = self.schema.unused.iter().chain([&self.schema.target]).collect();
        let kept = table
            .columns
            .iter()
            .enumerate()
            .filter(|(at, column)| !features.contains(at) && !others.contains(&column.name));
        let kept: Vec<Column> = kept.map(|(_, column)| column.clone()).collect();
        if kept.is_empty() { vec![row_numbers(table)] } else { kept }
    }

    fn answers(&self, predictions: Predictions) -> Vec<Column> {
        let classes = &self.schema.classes;
        if classes.is_empty() {
            return vec![Column::numbers(PREDICTION, predictions.values)];
        }
        let labels =
            Column::categories(PREDICTION, predictions.values.iter().map(|&class| &classes[class as usize]));
        let scores = classes.iter().enumerate().filter(|_| predictions.score_kind != ScoreKind::None).map(
            |(class, name)| {
                Column::numbers(
                    format!("score:{name}"),
                    predictions.scores.iter().skip(class).step_by(classes.len()).copied().collect(),
                )
            },
        );
        std::iter::once(labels).chain(scores).collect()
    }
}

fn row_numbers(table: &Table) -> Column {
    Column::numbers("row", (1..=table.rows()).map(|row| row as f64).collect())
}

fn unseen_note(feature: &Feature, trained: &Feature) -> Option<Text> {
    let known = trained.levels.as_ref()?.len();
    let unseen = feature.levels.as_ref()?.get(known..).filter(|unseen| !unseen.is_empty())?;
    let (name, rows) = (&feature.name, feature.values.iter().filter(|code| **code >= known as f64).count());
    Some(text!(
        "Column \"{name}\" has categories that training never saw ({unseen}); those rows, {rows} in all, count as none of the known ones.",
        "列“{name}”中有训练时未出现的类别（{unseen}）；这 {rows} 行按不属于任何已知类别处理。",
        unseen = listing(unseen)
    ))
}

impl Predicted {
    /// Writes the table as CSV that is safe to open in a spreadsheet.
    pub fn write_csv(&self, file: &mut dyn Write) -> io::Result<()> {
        let columns = &self.table.columns;
        let levels = columns.iter().flat_map(|column| match &column.values {
            Values::Text { levels, .. } => &levels[..],
            Values::Numbers(_) => &[],
        });
        let mut sheet = CsvWriter::new(file, columns.iter().map(|column| &column.name).chain(levels))?;
        columns.iter().try_for_each(|column| sheet.text(&column.name))?;
        sheet.end_row()?;
        for row in 0..self.table.rows() as Row {
            columns.iter().try_for_each(|column| sheet.text(&column.cell(row)))?;
            sheet.end_row()?;
        }
        sheet.finish()
    }
}
