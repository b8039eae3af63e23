//! What the user asked of each column, and those requests checked against a table's names.

use std::collections::HashMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{DateOrder, Role};
use crate::table::find_column;
use crate::{Error, Result, Text, text, usage_error};

/// The user's choices of role. A column is given by name, by number from 1, or in a range such as `3-7`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    /// The column to predict, or several yes-or-no columns; when empty, the last column with no other role.
    pub target: Vec<String>,
    /// The kind of task, when it should not be told from the target.
    pub task: Option<TaskKind>,
    /// The class that precision and recall are about.
    pub positive: Option<String>,
    /// The only features, used even when they look like identifiers; all usable columns when empty.
    pub features: Vec<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// The column that says which rows belong together.
    pub group: Option<String>,
    /// The column that says when each row was recorded.
    pub time: Option<String>,
    /// How to read dates that could be day first or month first.
    pub date_order: Option<DateOrder>,
    /// Whether rows with a missing feature are set aside.
    pub drop_incomplete: bool,
}

/// What kind of thing the target is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    /// One class per row.
    #[default]
    Classification,
    /// One number per row.
    Regression,
    /// Several yes-or-no columns.
    Multilabel,
}

impl TaskKind {
    /// The kind in words.
    pub fn describe(self) -> Text {
        match self {
            Self::Classification => text!("classification", "分类"),
            Self::Regression => text!("regression", "回归"),
            Self::Multilabel => text!("multilabel", "多标签"),
        }
    }
}

impl FromStr for TaskKind {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        match typed.to_lowercase().as_str() {
            "classification" => Ok(Self::Classification),
            "regression" => Ok(Self::Regression),
            _ => Err(usage_error!(
                "the task must be classification or regression, not \"{typed}\"",
                "任务类型应为 classification 或 regression，而不是“{typed}”"
            )),
        }
    }
}

impl Roles {
    /// The role asked for each of the columns called `names`. Two roles for one column are refused.
    pub fn assign(&self, names: &[&str]) -> Result<Vec<Option<Role>>> {
        let exact: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let requests = [
            (Role::Target, &self.target[..]),
            (Role::Group, self.group.as_slice()),
            (Role::Time, self.time.as_slice()),
            (Role::Feature, &self.features[..]),
            (Role::Dropped, &self.drop[..]),
        ];
        let mut roles = vec![None; names.len()];
        for (role, wanted) in requests {
            let positions = match wanted {
                [one] if matches!(role, Role::Group | Role::Time) => vec![find_column(names, one)?],
                _ => find_columns(names, &exact, wanted)?,
            };
            for position in positions {
                match roles[position].replace(role) {
                    Some(earlier) if earlier != role => return Err(conflict(names[position], earlier, role)),
                    _ => {}
                }
            }
        }
        if self.target.is_empty() {
            assign_default_target(names, &mut roles)?;
        }
        Ok(roles)
    }

    /// The same target, group and time by name, so that they hold in a table of fewer columns.
    pub fn by_name(&self, names: &[&str]) -> Result<Self> {
        let roles = self.assign(names)?;
        let named = |role| {
            let having = names.iter().zip(&roles).filter(move |(_, given)| **given == Some(role));
            having.map(|(name, _)| (*name).to_owned())
        };
        Ok(Self {
            target: named(Role::Target).collect(),
            group: named(Role::Group).next(),
            time: named(Role::Time).next(),
            features: named(Role::Feature).collect(),
            drop: named(Role::Dropped).collect(),
            ..self.clone()
        })
    }
}

/// The target is the last column that was given no other role.
fn assign_default_target(names: &[&str], roles: &mut [Option<Role>]) -> Result<()> {
    let Some(last) = roles.iter().rposition(Option::is_none) else {
        let count = names.len();
        return Err(usage_error!(
            "none of the {count} columns is left to be the target; name it with --target",
            "{count} 列中已没有可作为目标的列；请用 --target 指定"
        ));
    };
    roles[last] = Some(Role::Target);
    Ok(())
}

fn conflict(name: &str, first: Role, second: Role) -> Error {
    let option = |role| match role {
        Role::Target => "--target",
        Role::Group => "--group",
        Role::Time => "--time",
        Role::Feature => "--features",
        _ => "--drop",
    };
    let (first, second) = (option(first), option(second));
    usage_error!(
        "column \"{name}\" is given to both {first} and {second}; choose one",
        "列“{name}”同时出现在 {first} 和 {second} 中；请只保留一处"
    )
}

/// A list typed on the command line is cut at every comma, also at one inside a name.
fn find_columns(names: &[&str], exact: &HashMap<&str, usize>, mut wanted: &[String]) -> Result<Vec<usize>> {
    const MOST_PIECES: usize = 6;
    let mut positions = Vec::new();
    while let Some(first) = wanted.first() {
        let joined = |pieces: usize| exact.get(wanted[..pieces].join(",").trim()).map(|at| (pieces, *at));
        let (pieces, found) = match (1..=wanted.len().min(MOST_PIECES)).find_map(joined) {
            Some((pieces, position)) => (pieces, position..=position),
            None => match find_column(names, first) {
                Ok(position) => (1, position..=position),
                Err(_) if first.contains(['，', '、']) => {
                    let pieces: Vec<String> = first.split(['，', '、']).map(str::to_owned).collect();
                    positions.extend(find_columns(names, exact, &pieces)?);
                    wanted = &wanted[1..];
                    continue;
                }
                Err(error) => (1, numbered_range(first, names.len()).ok_or(error)?),
            },
        };
        positions.extend(found);
        wanted = &wanted[pieces..];
    }
    Ok(positions)
}

fn numbered_range(typed: &str, columns: usize) -> Option<std::ops::RangeInclusive<usize>> {
    let (first, last) = typed.split_once('-')?;
    let (first, last): (usize, usize) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
    (1 <= first && first <= last && last <= columns).then(|| first - 1..=last - 1)
}
