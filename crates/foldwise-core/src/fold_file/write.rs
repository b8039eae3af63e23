//! Writes plans as a fold file.

use std::io::{self, Write};

use super::{Entry, FORMAT, Kind, ROW_COLUMN, STAMP_COLUMN, Stamp, digest};
use crate::plan::{Design, Layout, Side};
use crate::scheme::given::words_for;
use crate::table::limits;
use crate::task::count_codes;
use crate::{Plan, Table, Task};

/// One column, with a cell for each row of the task. A bootstrap has hundreds, so they are narrow.
enum Cells {
    FromOne(Vec<u32>),
    Sides(Vec<Side>),
    Draws(Vec<u8>),
}

/// Writes `plans`, each given with its spec, which split `task`, which was made from `table`.
///
/// A row of `table` that the task set aside has empty cells, so the file lines up with the data.
pub fn write(out: &mut dyn Write, table: &Table, task: &Task, plans: &[(&str, &Plan)]) -> io::Result<()> {
    let group = task.groups.as_ref().map(|groups| groups.name.clone());
    let time = task.times.as_ref().map(|times| times.name.clone());
    let stamp = Stamp { format: FORMAT, data: digest(table), group, time, schemes: entries(plans) };
    let width = stamp.schemes.iter().map(|entry| entry.columns).sum::<usize>() + 2;
    limits::check_size(table.rows(), width).map_err(io::Error::other)?;
    let (mut names, mut columns) = (vec![ROW_COLUMN.to_owned()], Vec::new());
    for (entry, (_, plan)) in stamp.schemes.iter().zip(plans) {
        names.extend((0..entry.columns).map(|index| entry.column_name(index)));
        columns.extend((0..entry.columns).map(|index| Cells::of(plan, entry.kind, index)));
    }
    writeln!(out, "{},{STAMP_COLUMN}", names.join(","))?;
    let mut last_cell = format!("\"{}\"", serde_json::to_string(&stamp)?.replace('"', "\"\""));
    let mut kept = task.row_numbers.iter().enumerate().peekable();
    let mut line = Vec::new();
    for number in 1..=table.rows() as u32 {
        line.clear();
        write!(line, "{number},")?;
        let row = kept.next_if(|(_, kept)| **kept == number).map(|(row, _)| row);
        for column in &columns {
            row.map_or(Ok(()), |row| column.write(row, &mut line))?;
            line.push(b',');
        }
        line.extend(std::mem::take(&mut last_cell).bytes().chain([b'\n']));
        out.write_all(&line)?;
    }
    Ok(())
}

fn entries(plans: &[(&str, &Plan)]) -> Vec<Entry> {
    let name_of =
        |cv: &str| cv.trim().chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    let entry = |(position, &(cv, plan)): (usize, &(&str, &Plan))| {
        let name = name_of(cv);
        let name = match plans[..position].iter().filter(|(earlier, _)| name_of(earlier) == name).count() {
            0 if !name.is_empty() => name,
            namesakes => format!("{}{}", if name.is_empty() { "cv" } else { &name }, namesakes + 1),
        };
        let (kind, columns) = match &plan.layout {
            Layout::LeaveOneOut => (Kind::Fold, 1),
            Layout::Partitions { repeats, .. } => (Kind::Fold, repeats.len()),
            Layout::Combinations { .. } => (Kind::Unit, 1),
            _ if plan.design() == Design::Bootstrap => (Kind::Draws, plan.len()),
            _ => (Kind::Set, plan.len()),
        };
        Entry {
            cv: cv.to_owned(),
            name: (plans.len() > 1).then_some(name),
            design: plan.design(),
            kind,
            columns,
        }
    };
    plans.iter().enumerate().map(entry).collect()
}

impl Cells {
    fn of(plan: &Plan, kind: Kind, index: usize) -> Self {
        match &plan.layout {
            Layout::LeaveOneOut => Self::FromOne((0..plan.rows() as u32).collect()),
            Layout::Partitions { repeats, .. } => Self::FromOne(repeats[index].codes()),
            Layout::Combinations { units, .. } => Self::FromOne(units.codes()),
            _ if kind == Kind::Draws => {
                // Being drawn 256 times has a chance below 10^-500.
                Self::Draws(
                    count_codes(&plan.split(index).train, plan.rows())
                        .into_iter()
                        .map(|count| count as u8)
                        .collect(),
                )
            }
            _ => Self::Sides(plan.split(index).sides(plan.rows())),
        }
    }

    fn write(&self, row: usize, line: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::FromOne(codes) => write!(line, "{}", codes[row] + 1),
            Self::Sides(sides) => line.write_all(words_for(sides[row])[0].as_bytes()),
            Self::Draws(counts) => write!(line, "{}", counts[row]),
        }
    }
}
