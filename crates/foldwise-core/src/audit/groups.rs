//! Columns that look like patients, speakers or sites, whose rows a split must not separate.

use std::collections::HashSet;

use super::duplicates::numbered_groups;
use super::likeness::Variable;
use super::parts::{Cut, counter, cuts_of, fractions_count_repeats, open_like_repeats, part};
use super::resemblance::{Judge, Prior};
use super::{Remedy, Subject, Suspect, can_move_a_score};
use crate::hash::mix_text;
use crate::table::number::{are_whole, is_missing, sort_key};
use crate::table::period::are_periods;
use crate::table::{Column, Values, excerpt};
use crate::task::{
    ColumnKind, ColumnSummary, Groups, Role, count_codes, groups_of, is_named_id, measurement_among, words_of,
};
use crate::wording::{argument, percent_of};
use crate::{FindingCode, Row, Task, text};

/// Things of which even a few are groups, where a few sites or batches may as well be a feature.
const INDIVIDUALS: &str =
    "subj patient participant person individual writer donor well 患者 病人 受试者 被试 井 井号 井名";
/// These are individuals as `battery_id`, and may be kinds without such an ending.
const NUMBERED: &str = "subject speaker mouse battery 电池";
const NAMES: &str = "subject speaker mouse author user customer client student animal family household site hospital center centre clinic \
    school store firm company ticker batch session recording device machine group cluster pid \
    用户 客户 学生 姓名 医院 中心 学校 批次 设备 企业 公司 股票 证券";
/// These may also name a kind of specimen, so they tell only of numbers such as `7.1` and `7.2`.
const SAMPLES: &str = "sample specimen 样品 样本 标本";
const CHINESE_ENDINGS: &[&str] = &["名称", "简称", "姓名", "编号"];
const ENDINGS: &[&str] = &["id", "no", "nr", "nbr", "num", "number", "code", "name", "#"];

const MOST_SUSPECTS: usize = 2;

/// Whether the column's name or role says that it identifies something.
pub(super) fn is_telling(column: &ColumnSummary) -> bool {
    has_telling_name(&column.name) || (column.role == Role::Identifier && column.kind != ColumnKind::Date)
}

fn has_telling_name(name: &str) -> bool {
    is_one_of(&[INDIVIDUALS, NAMES], name) || is_numbered(name)
}

fn is_numbered(name: &str) -> bool {
    is_named_id(name) && is_one_of(&[NUMBERED], name)
}

/// Whether `name` is one of `things`, perhaps with an ending such as `id`.
fn is_one_of(things: &[&str], name: &str) -> bool {
    let is_thing = |word: &String| {
        let stem = CHINESE_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending));
        things.iter().flat_map(|list| list.split(' ')).any(|thing| thing == word || Some(thing) == stem)
    };
    match &words_of(name)[..] {
        [word] => is_thing(word),
        [word, ending] => is_thing(word) && ENDINGS.contains(&ending.as_str()),
        _ => false,
    }
}

/// A way to group the rows: by a column, or by a part of its text.
struct Candidate<'a> {
    column: &'a Column,
    cut: Option<Cut>,
    prior: Prior,
    /// A key for each distinct text; `None` where the cell is missing.
    level_keys: Vec<Option<i64>>,
    /// Each row's key, where only the first row of each group names it.
    filled_down: Option<Vec<i64>>,
}

pub(super) fn suspects(subject: Subject, target: &Variable) -> Vec<Suspect> {
    let task = subject.task;
    // Groups that leave most rows alone, as a column of record numbers does, close no leak.
    let is_grouped = |groups: &Groups| 2 * rows_alone(groups) <= task.rows();
    if task.groups.as_ref().is_some_and(is_grouped) || task.times.is_some() {
        return Vec::new();
    }
    let columns = subject.table.columns.iter().zip(&subject.data.columns);
    let candidates = columns.flat_map(|(column, summary)| candidates(column, summary));
    let judge = Judge::new(task, target);
    let is_coarser = |own: &Groups, given: &Groups| lies_within(given, own) && !lies_within(own, given);
    let mut found: Vec<(Candidate, Groups)> = candidates
        .filter(|candidate| {
            let name = &candidate.column.name;
            judge
                .finds_alike(name, candidate.prior, candidate.fewest_groups(), |row| candidate.key(task, row))
        })
        .filter_map(|candidate| candidate.groups(task).map(|groups| (candidate, groups)))
        .filter(|(_, groups)| task.groups.as_ref().is_none_or(|given| is_coarser(groups, given)))
        .collect();
    // Whole columns come before prefixes, and coarse groups before the fine ones inside them.
    found.sort_by_key(|(candidate, groups)| (candidate.prior, candidate.cut.is_some(), groups.names.len()));
    found.dedup_by(|(candidate, later), (_, earlier)| {
        let is_named = candidate.prior == Prior::Telling && candidate.cut.is_none();
        lies_within(later, earlier) && (!is_named || lies_within(earlier, later))
    });
    found.into_iter().take(MOST_SUSPECTS).map(|(candidate, groups)| candidate.suspect(task, groups)).collect()
}

fn candidates<'a>(column: &'a Column, summary: &ColumnSummary) -> Vec<Candidate<'a>> {
    // Batches and patients may be known by their dates, and a number that reads as a date may be any code.
    let is_date = match &column.values {
        Values::Text { levels, .. } => summary.kind == ColumnKind::Date || are_periods(levels),
        Values::Numbers(_) => false,
    };
    if matches!(summary.role, Role::Target | Role::Leak)
        || summary.kind == ColumnKind::Empty
        || (is_date && !is_telling(summary))
    {
        return Vec::new();
    }
    let is_named = || has_telling_name(&column.name) || is_named_id(&column.name);
    let levels: &[String] = match &column.values {
        Values::Numbers(_) => &[],
        Values::Text { levels, .. } if measurement_among(levels).is_some() && !is_named() => {
            return Vec::new();
        }
        Values::Text { levels, .. } => levels,
    };
    let candidate = |cut: Option<Cut>| {
        let key = |level: &String| (!is_missing(level)).then(|| mix_text(0, part(level, cut)) as i64);
        let prior = match levels {
            // Two sites may each number their own patients from 1.
            _ if matches!(cut, Some(Cut::AfterFirst)) => Prior::Categories,
            _ if cut.is_some() || is_telling(summary) => Prior::Telling,
            [] => Prior::WholeNumbers,
            _ => Prior::Categories,
        };
        let plain =
            Candidate { column, cut, prior, level_keys: levels.iter().map(key).collect(), filled_down: None };
        // A few gaps may as well be missing identifiers, so the name is no evidence for the groups that they make.
        let filled_down = plain.fill_down(summary);
        let is_doubtful = filled_down.is_some() && 3 * summary.missing < 2 * column.rows();
        Candidate { prior: if is_doubtful { Prior::Categories } else { prior }, filled_down, ..plain }
    };
    let is_identifier = !is_date && (summary.role == Role::Identifier || summary.kind == ColumnKind::Text);
    let cuts = match &column.values {
        Values::Numbers(numbers) if !are_whole(numbers) => {
            let are_repeats = open_like_repeats(numbers)
                && (is_named() || is_one_of(&[SAMPLES], &column.name))
                && fractions_count_repeats(numbers);
            return Vec::from_iter(are_repeats.then(|| candidate(Some(Cut::Before(0)))));
        }
        _ if !is_identifier => Vec::new(),
        Values::Numbers(numbers) => {
            let known = numbers.iter().filter(|number| !number.is_nan());
            Vec::from_iter(counter(known.map(|number| Some((number % 100.0) as usize))))
        }
        Values::Text { .. } => cuts_of(levels),
    };
    std::iter::once(None).chain(cuts.into_iter().map(Some)).map(candidate).collect()
}

/// Whether keeping the `coarse` groups whole keeps the `fine` ones whole too.
fn lies_within(fine: &Groups, coarse: &Groups) -> bool {
    let mut home = vec![None; fine.names.len()];
    fine.codes
        .iter()
        .zip(&coarse.codes)
        .all(|(&fine, coarse)| *home[fine as usize].get_or_insert(coarse) == coarse)
}

impl Candidate<'_> {
    fn fewest_groups(&self) -> usize {
        let name = &self.column.name;
        match self.prior {
            Prior::Telling
                if self.cut.is_none() && (is_one_of(&[INDIVIDUALS], name) || is_numbered(name)) =>
            {
                3
            }
            Prior::Telling => 5,
            _ => 10,
        }
    }

    /// A row whose cell is missing is a group of its own.
    fn key(&self, task: &Task, row: Row) -> i64 {
        let place = task.row_numbers[row as usize] as usize - 1;
        let own = || self.key_at(place).unwrap_or(i64::MAX - i64::from(row));
        self.filled_down.as_ref().map_or_else(own, |keys| keys[place])
    }

    fn key_at(&self, place: usize) -> Option<i64> {
        match &self.column.values {
            Values::Numbers(numbers) => {
                let unit = if matches!(self.cut, Some(Cut::BeforeCounter)) { 100.0 } else { 1.0 };
                (!numbers[place].is_nan()).then(|| sort_key((numbers[place] / unit).trunc()))
            }
            Values::Text { codes, .. } => self.level_keys.get(codes[place] as usize).copied().flatten(),
        }
    }

    /// The keys of a column of identifiers that looks like merged cells: it has gaps, and none comes twice.
    fn fill_down(&self, summary: &ColumnSummary) -> Option<Vec<i64>> {
        let has_gaps = self.prior == Prior::Telling && self.cut.is_none() && summary.missing > 0;
        let (mut last, mut seen) = (self.key_at(0).filter(|_| has_gaps)?, HashSet::new());
        let key = |place: usize| {
            let own = self.key_at(place);
            last = own.unwrap_or(last);
            own.is_none_or(|key| seen.insert(key)).then_some(last)
        };
        (0..self.column.rows()).map(key).collect()
    }

    /// The groups, if enough rows have company and none of them holds most rows.
    fn groups(&self, task: &Task) -> Option<Groups> {
        let keys: Vec<i64> = (0..task.rows() as Row).map(|row| self.key(task, row)).collect();
        let groups = numbered_groups("", &keys);
        let sizes = sizes(&groups);
        let in_company = (0..task.rows()).filter(|&row| sizes[groups.codes[row] as usize] > 1);
        if !can_move_a_score(task, in_company) || sizes.iter().any(|size| 2 * size > task.rows()) {
            return None;
        }
        if self.cut.is_some() && are_the_classes(task, &groups) {
            return None;
        }
        // Coded as `--group` codes them, the same groups give the very splits that it would. Others have no name.
        let as_option = self.cut.is_none().then(|| groups_of(self.column, &task.row_numbers).ok());
        Some(as_option.flatten().unwrap_or(groups))
    }

    fn suspect(&self, task: &Task, groups: Groups) -> Suspect {
        let (name, count) = (&self.column.name, groups.names.len());
        let share = percent_of(task.rows() - rows_alone(&groups), task.rows());
        let typed = argument(name);
        let first = self.column.cell(task.row_numbers[0] - 1);
        let (whole, shared) = (excerpt(&first), excerpt(part(&first, self.cut)));
        let (source, closing, advice) = match self.cut {
            None => (
                text!("Column \"{name}\"", "列“{name}”"),
                text!(
                    "With each \"{name}\" kept on one side of every split",
                    "让同一“{name}”的行始终位于划分的同一侧后"
                ),
                match groups.name.is_empty() {
                    true => text!(
                        "If the model is meant for new ones, fill in that column's empty cells and give --group {typed}.",
                        "如果模型要用于新的个体，请补全该列的空单元格，并加上 --group {typed}。"
                    ),
                    false => text!(
                        "If the model is meant for new ones, give --group {typed}.",
                        "如果模型要用于新的个体，请加上 --group {typed}。"
                    ),
                },
            ),
            Some(_) => (
                text!(
                    "A part of \"{name}\" ({shared} in {whole})",
                    "“{name}”的一部分（如 {whole} 中的 {shared}）"
                ),
                text!(
                    "With each such part of \"{name}\" kept on one side of every split",
                    "让“{name}”中该部分相同的行始终位于划分的同一侧后"
                ),
                text!(
                    "If the model is meant for new ones, put that part in a column and give it as --group.",
                    "如果模型要用于新的个体，请把该部分单独存为一列，并用 --group 指定。"
                ),
            ),
        };
        let evidence = text!(
            "{source} forms {count} groups of rows that resemble one another, and {share} of the rows have a relative that a model may train on.",
            "{source}把数据分成 {count} 组，组内各行彼此相似；{share} 的行有同组的行可能进入训练集。",
            source = source
        );
        let (code, columns) = (FindingCode::PossibleGroups, vec![name.clone()]);
        Suspect { code, columns, evidence, closing, advice, remedy: Remedy::Group(groups), is_stacked: false }
    }
}

/// Whether most rows are of a class that lies in one group, as when files are named `rose_01` by their class.
fn are_the_classes(task: &Task, groups: &Groups) -> bool {
    let Some(classes) = task.classes() else { return false };
    let (mut home, mut is_spread) = (vec![None; classes.names.len()], vec![false; classes.names.len()]);
    for (&class, group) in classes.labels.iter().zip(&groups.codes) {
        is_spread[class as usize] |= *home[class as usize].get_or_insert(group) != group;
    }
    2 * classes.labels.iter().filter(|&&class| is_spread[class as usize]).count() < task.rows()
}

fn rows_alone(groups: &Groups) -> usize {
    sizes(groups).into_iter().filter(|&size| size == 1).count()
}

fn sizes(groups: &Groups) -> Vec<usize> {
    count_codes(&groups.codes, groups.names.len())
}
