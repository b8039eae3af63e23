//! A plan as the statistics see it: which predictions are pooled, and which are independent.

use std::borrow::Cow;
use std::ops::Range;

use crate::plan::Design;
use crate::table::has_more_than;
use crate::{Plan, Row, Task};

/// The most splits that a result lists one by one.
const MOST_LISTED: usize = 20_000;

/// The fewest and the most blocks of time that a variance is taken over.
const TIME_BLOCKS: (usize, usize) = (5, 20);

/// How the predictions of a plan become one score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pooling {
    /// No row is tested twice, and all predictions are pooled.
    Once,
    /// Each repeat tests every row once and is pooled; the repeats are averaged.
    Repeats,
    /// Each split is scored alone, and the splits are averaged.
    Splits,
    /// Each row's predictions share one row's weight, and all are pooled.
    PerRow,
}

/// What counts as one independent observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Row,
    Group,
    TimeBlock,
}

pub(super) struct Schedule {
    /// Each split's test rows in turn, as predictions are laid out.
    pub rows: Vec<Row>,
    starts: Vec<usize>,
    /// The training rows of each split that is listed.
    pub train_rows: Vec<usize>,
    pub pooling: Pooling,
    /// The splits that are pooled together.
    pub rounds: Vec<Range<usize>>,
    pub times_tested: Vec<u32>,
    pub rows_tested: usize,
    pub unit: Unit,
    pub units: usize,
    /// The unit of each prediction.
    pub unit_of: Vec<u32>,
    /// The factor on the variance for what the test rows cannot show: the luck of the training rows.
    pub inflation: f64,
    /// The tested rows of each class, with a regression's rows as one class.
    class_rows: Vec<usize>,
    /// The unit and class of each tested row, unless rows are the units.
    members: Vec<(u32, u32)>,
    pub leaves_one_out: bool,
}

impl Schedule {
    pub fn new(task: &Task, plan: &Plan) -> Self {
        let (mut rows, mut starts) = (Vec::new(), vec![0]);
        for split in 0..plan.len() {
            rows.extend(plan.test_rows(split));
            starts.push(rows.len());
        }
        let mut times_tested = vec![0_u32; task.rows()];
        rows.iter().for_each(|&row| times_tested[row as usize] += 1);
        let rows_tested = times_tested.iter().filter(|&&times| times > 0).count();
        let (pooling, rounds) = pool(plan, &rows, &starts, task.rows(), rows_tested);
        let (unit, units, unit_of_row) = assign_units(task, plan, &times_tested);
        let tested = || (0..task.rows()).filter(|&row| times_tested[row] > 0);
        let class_of = |row: usize| task.classes().map_or(0, |classes| classes.labels[row]);
        let mut class_rows = vec![0; task.classes().map_or(1, |classes| classes.names.len())];
        tested().for_each(|row| class_rows[class_of(row) as usize] += 1);
        let members = if unit == Unit::Row {
            Vec::new()
        } else {
            tested().map(|row| (unit_of_row[row], class_of(row))).collect()
        };
        let mut schedule = Self {
            unit_of: crate::task::pick(&unit_of_row, &rows),
            leaves_one_out: plan.is_leave_one_out(),
            train_rows: Vec::new(),
            inflation: 1.0,
            class_rows,
            members,
            rows,
            starts,
            pooling,
            rounds,
            times_tested,
            rows_tested,
            unit,
            units,
        };
        if schedule.lists_splits() {
            schedule.train_rows = (0..plan.len()).map(|split| plan.sizes(split).train).collect();
        }
        schedule.inflation += match unit {
            Unit::Row if plan.len() == 1 => 0.0,
            Unit::Row | Unit::Group if plan.len() > 1 => schedule.share_tested(),
            // No two rows each train the other's model here, so only the luck of the training rows is added.
            _ => schedule.tested_per_trained(),
        };

        schedule
    }

    pub fn splits(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn lists_splits(&self) -> bool {
        !self.leaves_one_out && self.splits() <= MOST_LISTED
    }

    /// The places of the predictions of `splits`.
    pub fn places(&self, splits: Range<usize>) -> Range<usize> {
        self.starts[splits.start]..self.starts[splits.end]
    }

    /// How many times over the same units are measured. Their variances are averaged, since more
    /// repeats are not more data.
    pub fn repeats(&self) -> usize {
        if self.pooling == Pooling::Repeats { self.rounds.len() } else { 1 }
    }

    /// The independent units that a metric rests on, given the `leverage` of a row of each class.
    ///
    /// This is Satterthwaite's count. An AUC over 10 positive rows and 1,000 others rests on about 10.
    pub fn support(&self, leverage: &[f64]) -> f64 {
        let weight = |class: usize| leverage.get(class).map_or(1.0, |leverage| leverage.powi(2));
        let over_rows = |power| {
            self.class_rows
                .iter()
                .enumerate()
                .map(|(class, &rows)| rows as f64 * weight(class).powi(power))
                .sum::<f64>()
        };
        let squares = if self.unit == Unit::Row {
            over_rows(2)
        } else {
            let mut weights = vec![0.0; self.units];
            self.members.iter().for_each(|&(unit, class)| weights[unit as usize] += weight(class as usize));
            weights.iter().map(|weight| weight * weight).sum()
        };
        Some(over_rows(1).powi(2) / squares)
            .filter(|support| support.is_finite())
            .unwrap_or(self.units as f64)
    }

    /// The factor on the variance for counts that rest on a rare class. How often a model predicts such
    /// a class swings with its few training rows, so their luck counts twice.
    pub fn inflation_for_rare_class(&self) -> f64 {
        1.0 + 2.0 * if self.splits() == 1 { self.tested_per_trained() } else { self.inflation - 1.0 }
    }

    /// The rows that could all be wrong together, for all that the data shows when none is.
    pub fn rows_per_unit(&self) -> f64 {
        if self.unit == Unit::Group { self.rows_tested as f64 / self.units as f64 } else { 1.0 }
    }

    /// The mean ratio of test rows to training rows, each at most 1; zero when training is unknown.
    fn tested_per_trained(&self) -> f64 {
        let trained = self.train_rows.iter().enumerate().filter(|(_, rows)| **rows > 0);
        let ratios =
            trained.map(|(split, &rows)| (self.places(split..split + 1).len() as f64 / rows as f64).min(1.0));
        crate::statistics::mean(ratios).unwrap_or(0.0)
    }

    /// Kish's effective share of the rows that are tested: 1 when all weigh alike.
    fn share_tested(&self) -> f64 {
        let rows = self.times_tested.len() as f64;
        if self.pooling == Pooling::PerRow {
            return self.rows_tested as f64 / rows;
        }
        let squares: f64 = self.times_tested.iter().map(|&times| f64::from(times).powi(2)).sum();
        (self.rows.len() as f64).powi(2) / squares / rows
    }
}

fn pool(
    plan: &Plan,
    rows: &[Row],
    starts: &[usize],
    all: usize,
    tested: usize,
) -> (Pooling, Vec<Range<usize>>) {
    let (splits, whole) = (plan.len(), std::iter::once(0..plan.len()).collect());
    let each_alone = || (Pooling::Splits, (0..splits).map(|split| split..split + 1).collect());
    match plan.design() {
        Design::Bootstrap | Design::LeavePOut { .. } => (Pooling::PerRow, whole),
        Design::Holdout { .. } if splits > 1 => each_alone(),
        _ if rows.len() == tested => (Pooling::Once, whole),
        _ => partitions(rows, starts, all).map_or_else(each_alone, |repeats| (Pooling::Repeats, repeats)),
    }
}

/// The runs of splits that each test all rows once, if the plan consists of such runs.
fn partitions(rows: &[Row], starts: &[usize], all: usize) -> Option<Vec<Range<usize>>> {
    let (mut repeats, mut repeat_of_row) = (Vec::new(), vec![usize::MAX; all]);
    for (repeat, tested) in rows.chunks(all).enumerate() {
        if tested.iter().any(|&row| std::mem::replace(&mut repeat_of_row[row as usize], repeat) == repeat) {
            return None;
        }
        let split_at = |repeat: usize| starts.binary_search(&(repeat * all)).ok();
        repeats.push(split_at(repeat)?..split_at(repeat + 1)?);
    }
    Some(repeats)
}

/// The kind of unit, how many of them are tested, and each tested row's.
fn assign_units(task: &Task, plan: &Plan, times_tested: &[u32]) -> (Unit, usize, Vec<u32>) {
    let tested = || (0..task.rows()).filter(|&row| times_tested[row] > 0);
    let blocks = times_followed(task, plan).map(|times| time_blocks(task, &times, tested().collect()));
    // Groups that all start together fall into one block, and are then the better units.
    let are_enough = |blocks: &Vec<u32>| has_more_than(TIME_BLOCKS.0 - 1, tested().map(|row| blocks[row]));
    let (unit, labels) = match (blocks, &task.groups) {
        (Some(blocks), groups) if groups.is_none() || are_enough(&blocks) => (Unit::TimeBlock, blocks),
        (_, Some(groups)) => (Unit::Group, groups.codes.clone()),
        _ => (Unit::Row, (0..task.rows() as u32).collect()),
    };
    let mut unit_of_label = vec![u32::MAX; labels.iter().max().map_or(0, |&most| most as usize + 1)];
    let (mut unit_of_row, mut units) = (vec![0; task.rows()], 0);
    for row in tested() {
        let known = &mut unit_of_label[labels[row] as usize];
        if *known == u32::MAX {
            (*known, units) = (units, units + 1);
        }
        unit_of_row[row] = *known;
    }
    (unit, units as usize, unit_of_row)
}

/// The time of each row, if `plan` goes forward in time. With no column of times, that is the order of the rows.
pub(super) fn times_followed<'a>(task: &'a Task, plan: &Plan) -> Option<Cow<'a, [f64]>> {
    match &task.times {
        Some(times) => Some(Cow::Borrowed(&times.values)),
        None => (plan.design() == Design::Time).then(|| (0..task.rows()).map(|row| row as f64).collect()),
    }
}

/// Cuts the `tested` rows into equal runs of time. A timestamp stays whole, and so does a group.
fn time_blocks(task: &Task, times: &[f64], mut tested: Vec<usize>) -> Vec<u32> {
    tested.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let blocks = ((tested.len() as f64).cbrt().round() as usize).clamp(TIME_BLOCKS.0, TIME_BLOCKS.1);
    let mut block_of_group = vec![None; task.groups.as_ref().map_or(0, |groups| groups.names.len())];
    let (mut block_of_row, mut earlier) = (vec![0; times.len()], 0);
    for moment in tested.chunk_by(|&a, &b| times[a] == times[b]) {
        let block = (earlier * blocks / tested.len()) as u32;
        for &row in moment {
            block_of_row[row] = match &task.groups {
                Some(groups) => *block_of_group[groups.codes[row] as usize].get_or_insert(block),
                None => block,
            };
        }
        earlier += moment.len();
    }
    block_of_row
}
