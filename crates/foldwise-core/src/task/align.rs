//! Another table in the terms of a training task: columns matched by name, categories by spelling.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::features::{categorical, read_numeric_feature};
use super::labels::{Labels, codes_among};
use super::prepare::Draft;
use super::{DateOrder, Feature, Prepared, Role, Roles, Target, Task, TaskKind};
use crate::table::number::is_missing;
use crate::table::{Column, EMPTY, Table, listing, position_of};
use crate::{Finding, Result, data_error};

/// A table's columns as a fitted model takes them.
#[derive(Clone, Debug)]
pub struct Aligned {
    /// The features in training order. Categories that training never saw follow the known ones.
    pub features: Vec<Feature>,
    /// Where each feature stands among the table's columns.
    pub positions: Vec<usize>,
    /// What the user should know about the table.
    pub findings: Vec<Finding>,
}

/// Every row of `table` as the `trained` features, of which only the names and levels are read.
pub fn align(table: &Table, trained: &[Feature], date_order: Option<DateOrder>) -> Result<Aligned> {
    let align = || {
        table.check()?;
        let table = &*with_omitted_columns(table, trained);
        let (every_row, mut findings) = ((1..=table.rows() as u32).collect::<Vec<_>>(), Vec::new());
        let positions = find_all(table, trained.iter().map(|feature| &feature.name))?;
        let features = align_rows(table, &positions, trained, &every_row, date_order, &mut findings)?;
        Ok(Aligned { features, positions, findings })
    };
    align().map_err(|error| table.origin.blame(error))
}

/// `table` as a test set for `train`, which was prepared with `roles`.
///
/// Classes and categories keep their training codes, and new ones follow. Groups and times are read
/// when the table has those columns; groups are coded on their own, so compare them by name.
pub fn prepare_test(table: &Table, train: &Task, roles: &Roles) -> Result<Prepared> {
    let prepare = || {
        let table = &*with_omitted_columns(table, &train.features);
        let roles = test_roles(table, train, roles)?;
        let mut draft = Draft::new(table, &roles)?;
        let positions = find_all(table, train.features.iter().map(|feature| &feature.name))?;
        let rows = &draft.task.row_numbers;
        draft.task.features =
            align_rows(table, &positions, &train.features, rows, roles.date_order, &mut draft.findings)?;
        let mut verdicts = draft.verdicts_as_asked();
        positions.iter().for_each(|&position| verdicts[position].0 = Role::Feature);
        draft.finish(verdicts, |test| {
            if let (Target::Classes(classes), Some(known)) = (&mut test.target, train.classes()) {
                let mut names = known.names.clone();
                let codes = codes_among(&mut names, &classes.names);
                classes.labels.iter_mut().for_each(|label| *label = codes[*label as usize]);
                (classes.names, classes.positive) = (names, known.positive);
            }
            Ok(())
        })
    };
    prepare().map_err(|error| table.origin.blame(error))
}

/// A sparse file ends at its last column that is not all zero, which may come sooner than in training.
fn with_omitted_columns<'a>(table: &'a Table, trained: &[Feature]) -> Cow<'a, Table> {
    let mut whole = Cow::Borrowed(table);
    if table.origin.omits_zeros {
        let (names, zeros): (HashSet<&str>, _) =
            (table.names().into_iter().collect(), Column::numbers("", vec![0.0; table.rows()]));
        let omitted = trained
            .iter()
            .filter(|feature| feature.name.parse::<u32>().is_ok() && !names.contains(&*feature.name));
        whole
            .to_mut()
            .columns
            .extend(omitted.map(|feature| Column { name: feature.name.clone(), ..zeros.clone() }));
    }
    whole
}

fn test_roles(table: &Table, train: &Task, roles: &Roles) -> Result<Roles> {
    let (target, kind) = match &train.target {
        Target::Classes(_) => (vec![train.target_name.clone()], TaskKind::Classification),
        Target::Numbers(_) => (vec![train.target_name.clone()], TaskKind::Regression),
        Target::Labels(labels) => {
            (labels.iter().map(|(name, _)| name.clone()).collect(), TaskKind::Multilabel)
        }
    };
    find_all(table, target.iter())?;
    let if_present = |name: &String| position_of(&table.names(), name).map(|_| name.clone());
    Ok(Roles {
        target,
        task: Some(kind),
        group: train.groups.as_ref().and_then(|groups| if_present(&groups.name)),
        time: train.times.as_ref().and_then(|times| if_present(&times.name)),
        date_order: roles.date_order,
        drop_incomplete: roles.drop_incomplete,
        ..Roles::default()
    })
}

/// The position of each wanted column. A column's number never stands in for its name here.
fn find_all<'a>(table: &Table, wanted: impl Iterator<Item = &'a String>) -> Result<Vec<usize>> {
    let names = table.names();
    let exact: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let (mut positions, mut absent) = (Vec::new(), Vec::new());
    for name in wanted {
        // Once the answer is an error, a wide table is not searched again for every name.
        let loosely = || (absent.len() * names.len() < 100_000).then(|| position_of(&names, name)).flatten();
        match exact.get(name.as_str()).copied().or_else(loosely) {
            Some(position) => positions.push(position),
            None => absent.push(name),
        }
    }
    if absent.is_empty() {
        return Ok(positions);
    }
    Err(data_error!(
        "the training data's column {absent} is missing here, where the columns are {names}; add or rename it",
        "缺少训练数据中的列 {absent}，现有的列是 {names}；请补上或重命名",
        absent = listing(&absent),
        names = listing(&names)
    ))
}

fn align_rows(
    table: &Table,
    positions: &[usize],
    trained: &[Feature],
    row_numbers: &[u32],
    date_order: Option<DateOrder>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Feature>> {
    let align_one = |(&position, trained): (&usize, &Feature)| {
        let column = &table.columns[position];
        let feature = match &trained.levels {
            Some(levels) => align_categories(column, levels, row_numbers),
            None => read_numeric_feature(column, row_numbers, date_order, findings)?,
        };
        Ok(Feature { name: trained.name.clone(), ..feature })
    };
    positions.iter().zip(trained).map(align_one).collect()
}

fn align_categories(column: &Column, known: &[String], row_numbers: &[u32]) -> Feature {
    let mut labels = Labels::of(column, row_numbers);
    labels.clear(|level| is_missing(level) && !known.iter().any(|known| known == level));
    let (labels, mut levels) = (labels.sorted(), known.to_vec());
    let codes = codes_among(&mut levels, &labels.names);
    let recoded = labels.codes.iter().map(|&code| codes.get(code as usize).copied().unwrap_or(EMPTY));
    categorical(&column.name, recoded, levels)
}
