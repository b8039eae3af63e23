//! Which model, scheme, split and row each line of a predictions file is about.

use std::collections::{HashMap, HashSet};

use foldwise_core::table::number::sort_key;
use foldwise_core::table::{Column, Values, cell_error, excerpt, undefused};
use foldwise_core::task::{pick, rows_by_identifier};
use foldwise_core::{Error, Result, Row, Table, data_error, text};

use crate::Loaded;

/// What a file with no `model` column calls its model.
const UNNAMED: &str = "predictions";

/// Columns that describe a prediction, and so are not copied from the data.
const OWN: [&str; 7] = ["model", "cv", "split", "fold", "repeat", "prediction", "score"];

pub(super) struct Lines {
    /// In order of first appearance.
    pub models: Vec<String>,
    /// In order of first appearance; `None` when the file names no scheme.
    pub schemes: Vec<Option<String>>,
    /// Each line's row in the task.
    pub rows: Vec<Row>,
    /// Each line's repeat and split, as keys that sort in the splits' order.
    pub splits: Option<Vec<[i64; 2]>>,
    by_scheme_and_model: HashMap<(usize, usize), Vec<usize>>,
}

/// The column with one of `names`, in any letter case.
pub(super) fn find<'a>(file: &'a Table, names: &[&str]) -> Option<&'a Column> {
    names.iter().find_map(|name| file.column_called(name))
}

/// The column of `data` with this `name`, if the `file` has one too that holds nothing but its values.
pub(super) fn copied<'a>(file: &Table, data: &'a Table, name: &str) -> Option<&'a Column> {
    let (copy, own) = (file.column_called(name)?.as_text().1, data.column_called(name)?);
    let values: HashSet<String> = own.as_text().1.iter().cloned().collect();
    copy.iter().all(|value| values.contains(value)).then_some(own)
}

impl Lines {
    pub fn read(file: &Table, loaded: &Loaded) -> Result<Self> {
        file.check()?;
        let (models, model_of) = names(find(file, &["model"]), file.rows());
        let (schemes, scheme_of) = names(find(file, &["cv"]), file.rows());
        let rows = task_rows(file, loaded)?;
        let mut by_scheme_and_model: HashMap<_, Vec<usize>> = HashMap::new();
        for line in (0..file.rows()).filter(|&line| rows[line].is_some()) {
            by_scheme_and_model.entry((scheme_of[line], model_of[line])).or_default().push(line);
        }
        let splits = find(file, &["split", "fold"]).map(|splits| {
            let repeats = find(file, &["repeat"]).map_or_else(|| vec![0; file.rows()], sort_keys);
            repeats.into_iter().zip(sort_keys(splits)).map(<[i64; 2]>::from).collect()
        });
        Ok(Self {
            models: models.into_iter().map(|model| model.unwrap_or(UNNAMED.into())).collect(),
            rows: rows.into_iter().map(Option::unwrap_or_default).collect(),
            schemes,
            splits,
            by_scheme_and_model,
        })
    }

    /// The lines of `model` under a scheme, less those about rows that were set aside.
    pub fn of(&self, scheme: usize, model: &str) -> &[usize] {
        let model = self.models.iter().position(|name| name == model);
        model.and_then(|model| self.by_scheme_and_model.get(&(scheme, model))).map_or(&[], Vec::as_slice)
    }

    /// Leads `error` with the model and the scheme, where the file has several.
    pub fn blame(&self, error: Error, model: &str, cv: &str) -> Error {
        let error = if self.schemes.len() > 1 { error.within(cv) } else { error };
        if self.models.len() > 1 { error.within(model) } else { error }
    }
}

/// The distinct cells of `column` in order of first appearance, and each line's place among them.
fn names(column: Option<&Column>, lines: usize) -> (Vec<Option<String>>, Vec<usize>) {
    let Some((codes, levels)) = column.map(Column::as_text) else { return (vec![None], vec![0; lines]) };
    let (mut names, mut places) = (Vec::new(), HashMap::new());
    let place = |code: &u32| {
        *places.entry(*code).or_insert_with(|| {
            names.push(levels.get(*code as usize).map(|level| undefused(level).to_owned()));
            names.len() - 1
        })
    };
    let places = codes.iter().map(place).collect();
    (names, places)
}

/// Numbers sort by value, and text by first appearance.
fn sort_keys(column: &Column) -> Vec<i64> {
    match &column.values {
        Values::Numbers(numbers) => numbers.iter().map(|&number| sort_key(number)).collect(),
        Values::Text { .. } => names(Some(column), 0).1.into_iter().map(|place| place as i64).collect(),
    }
}

/// Each line's row in the task, or `None` for a row that was set aside.
fn task_rows(file: &Table, loaded: &Loaded) -> Result<Vec<Option<Row>>> {
    let (lines, all, task) = (file.rows(), loaded.table.rows(), &loaded.task);
    let mut row_at = vec![None; all];
    task.row_numbers.iter().zip(0..).for_each(|(&number, row)| row_at[number as usize - 1] = Some(row));
    let Some(column) = find(file, &["row"]) else {
        return if let Some((_, rows)) = rows_by_identifier(file, &loaded.table, &OWN)? {
            Ok(pick(&row_at, &rows))
        } else if lines == all {
            Ok(row_at)
        } else {
            Err(data_error!(
                "there are {lines} predictions for {all} rows of data; add a column \"row\" with each row's number, from 1",
                "共有 {lines} 个预测，而数据有 {all} 行；请添加“row”列，写明每行的行号（从 1 开始）"
            ))
        };
    };
    let is_place = |own: &Column| (0..all as Row).all(|row| own.cell(row).parse() == Ok(row + 1));
    if copied(file, &loaded.table, "row").is_some_and(|own| !is_place(own))
        && find(file, &["truth"]).is_none()
    {
        return Err(data_error!(
            "the column \"row\" could hold the rows' numbers, or copy the data's own column \"row\"; rename the data's column and any copy of it",
            "“row”列既可能是行号，也可能是数据中同名列的副本；请重命名数据中的该列及其副本"
        ));
    }
    let row_of = |line: usize| {
        let number = match &column.values {
            Values::Numbers(numbers) => numbers[line],
            Values::Text { .. } => column.cell(line as Row).parse().unwrap_or(f64::NAN),
        };
        let place = (number.fract() == 0.0 && number >= 1.0).then(|| number as usize - 1);
        place.and_then(|place| row_at.get(place).copied()).ok_or_else(|| {
            let cell = excerpt(&column.cell(line as Row));
            let fault = text!(
                "\"{cell}\" is not a row of the data, whose rows are numbered from 1 to {all}",
                "“{cell}”不是数据的行号；行号应在 1 到 {all} 之间"
            );
            cell_error(line, &column.name, fault)
        })
    };
    (0..lines).map(row_of).collect()
}
