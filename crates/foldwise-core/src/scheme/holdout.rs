//! The hold-out: one training set and one test set, with a validation set if asked for.
//!
//! It is drawn by lot, or else takes the last rows: in the file without a shuffle, in time under times.

use std::cell::OnceCell;

use super::balance::{self, Units};
use super::size::{Parts, Size};
use super::strata::{Strata, Stratify, shuffle_and_repeats};
use super::timeline::{Length, Timeline};
use super::{Scheme, check_limits, coded_groups, iterative, phrase, repeated, require_units};
use crate::plan::{Buckets, Coded, Design, Layout, Side, Sizes, Window};
use crate::splitter::{Twister, shuffle};
use crate::{Plan, Result, Row, Spec, Task, Text, text, usage_error};

struct Holdout {
    parts: Parts,
    repeats: usize,
    shuffle: Option<bool>,
    stratify: Stratify,
    gap: Option<Length>,
}

pub(super) fn parse(spec: &mut Spec) -> Result<Box<dyn Scheme>> {
    let parts = Parts::parse(spec)?;
    let (shuffle, repeats) = shuffle_and_repeats(spec)?;
    let stratify = Stratify::parse(spec, shuffle != Some(false))?.for_holdout();
    Ok(Box::new(Holdout { parts, repeats, shuffle, stratify, gap: Length::take(spec, "gap", 0)? }))
}

impl Scheme for Holdout {
    fn plan(&self, task: &Task, seed: u64) -> Result<Plan> {
        let (rows, groups) = (task.rows(), coded_groups(task));
        let sizes = self.parts.of(rows)?;
        check_limits(self.repeats, rows.saturating_mul(self.repeats))?;
        if let Some(groups) = &groups {
            require_units(
                task,
                groups.levels(),
                2 + usize::from(sizes.validation > 0),
                text!("this hold-out", "该留出法"),
            )?;
        }
        if task.times.is_some() {
            return self.latest(task, sizes, seed);
        }
        if self.gap.is_some() {
            return Err(usage_error!(
                "holdout takes a gap only with --time",
                "只有指定 --time 时，holdout 才接受 gap"
            ));
        }
        let strata = self.stratify.strata(task, most_bins(sizes))?;
        let wanted = [sizes.train, sizes.test, sizes.validation];
        let splits = match self.shuffle {
            Some(false) => vec![last_rows(rows, groups.as_ref(), &strata, wanted)?],
            _ => self.by_lot(rows, groups.as_ref(), &strata, wanted, &mut Twister::new(seed)),
        };
        let design = Design::Holdout { repeats: self.repeats };
        Ok(Plan::new(rows, design, Layout::Sides(splits)).with_groups(groups.is_some()))
    }

    fn describe(&self, task: &Task) -> Text {
        let Parts { test, train, validation } = self.parts;
        let part = |size: Option<Size>, side: Text| {
            size.map(|size| {
                text!("{size} for {side}", "{side}取 {size}", size = size.describe(), side = side)
            })
        };
        let mut details = vec![
            part(train, text!("training", "训练集")),
            part(validation, text!("validation", "验证集")),
            part(test, text!("testing", "测试集")),
        ];
        if let Some(name) = task.times.as_ref().map(|times| &times.name) {
            details.push(Some(text!("the latest by \"{name}\" held out", "留出“{name}”最晚的行")));
            details.push(self.gap.as_ref().and_then(Length::describe_gap));
        } else {
            let most_bins = self.parts.of(task.rows()).map_or(1, most_bins);
            details.extend([repeated(self.repeats), self.stratify.describe(task, most_bins)]);
            details
                .push((self.shuffle == Some(false)).then(|| text!("the last rows held out", "留出最后的行")));
        }
        phrase(task, text!("hold-out", "留出法"), details)
    }
}

impl Holdout {
    fn by_lot(
        &self,
        rows: usize,
        groups: Option<&Coded>,
        strata: &Strata,
        wanted: [usize; 3],
        twister: &mut Twister,
    ) -> Vec<Vec<Side>> {
        let [train, test, validation] = wanted;
        let all_sides = [train, test, validation, rows - train - test - validation];
        let named =
            |sides: Vec<u32>| sides.into_iter().map(|side| Side::ALL[side as usize]).collect::<Vec<_>>();
        let units = groups.map(|groups| (groups, Units::of_groups(groups, strata)));
        let (members, mut drawn) = (OnceCell::new(), Vec::new());
        let draw = |repeat: usize| match (&units, strata) {
            (Some((groups, units)), _) => {
                drawn.push(balance::into_sides(units, all_sides, &drawn, twister));
                groups.spread(&named(drawn[repeat].clone()))
            }
            (None, Strata::Labels(labels)) => named(iterative::stratify(labels, &all_sides, twister)),
            (None, Strata::None) => {
                let [test, train, validation] = shuffle::plain(rows, [test, train, validation], twister);
                sides_of(rows, [train, test, validation])
            }
            (None, Strata::Classes(strata) | Strata::Bins(strata)) => {
                let allocation = allocate(&strata.counts, wanted, twister);
                let sides =
                    shuffle::stratified(members.get_or_init(|| strata.buckets()), &allocation, twister);
                // The order within a side is not kept, but the next repeat must get scikit-learn's draws.
                for side in sides.iter().filter(|_| repeat + 1 < self.repeats) {
                    twister.shuffle(&mut vec![(); side.len()]);
                }
                sides_of(rows, sides)
            }
        };
        (0..self.repeats).map(draw).collect()
    }

    fn latest(&self, task: &Task, sizes: Sizes, seed: u64) -> Result<Plan> {
        if self.shuffle == Some(true) || self.stratify.asked || self.repeats > 1 {
            return Err(usage_error!(
                "with --time, holdout tests on the latest rows, so it cannot shuffle, stratify or repeat; for several splits use time:k=5",
                "指定 --time 时，holdout 用最晚的行做测试，不能打乱、分层或重复；如需多次划分，请使用 time:k=5"
            ));
        }
        let timeline = Timeline::new(task);
        let (rows, gap) = (task.rows(), self.gap.as_ref());
        let test_start = rows - sizes.test;
        let wanted = [test_start - sizes.validation, test_start];
        let cuts = timeline.cuts(&wanted[usize::from(sizes.validation == 0)..])?;
        let validation = match cuts[..] {
            [start, end] => timeline.before(start, end, gap, None)?,
            _ => 0..0,
        };
        let fills_the_rest = sizes.train + sizes.validation + sizes.test == rows;
        let train =
            timeline.before(0, cuts[0], gap, (!fills_the_rest).then_some(&Length::Rows(sizes.train)))?;
        timeline.into_plan(vec![Window { train, validation, test: cuts[cuts.len() - 1]..rows }], seed)
    }
}

/// Every side should get a row of each bin.
fn most_bins(sizes: Sizes) -> usize {
    [sizes.train, sizes.validation, sizes.test].into_iter().filter(|&size| size > 0).min().unwrap_or(1)
}

fn sides_of(rows: usize, [train, test, validation]: [Vec<Row>; 3]) -> Vec<Side> {
    Side::of_rows(rows, &train, &validation, &test)
}

/// Training rows first, then validation, then test: in the file, or within each stratum.
fn last_rows(rows: usize, groups: Option<&Coded>, strata: &Strata, wanted: [usize; 3]) -> Result<Vec<Side>> {
    let in_order = |strata: Buckets, [train, test, validation]: [Vec<usize>; 3]| {
        let mut lists: [Vec<Row>; 3] = Default::default();
        for (stratum, members) in strata.iter().enumerate() {
            let mut members = members.iter();
            for (side, counts) in [(0, &train), (2, &validation), (1, &test)] {
                lists[side].extend(members.by_ref().take(counts[stratum]));
            }
        }
        sides_of(rows, lists)
    };
    match (groups, strata) {
        (None, Strata::None) => Ok(in_order(Coded::constant(rows).buckets(), wanted.map(|size| vec![size]))),
        (None, Strata::Classes(strata) | Strata::Bins(strata)) => {
            Ok(in_order(strata.buckets(), allocate(&strata.counts, wanted, &mut Twister::new(0))))
        }
        (Some(groups), Strata::None) => Ok(last_groups(groups, wanted)),
        _ => Err(usage_error!(
            "holdout cannot stratify groups or several labels without a shuffle; remove shuffle=false or stratify",
            "不打乱顺序时，holdout 无法对分组或多个标签分层；请去掉 shuffle=false 或 stratify"
        )),
    }
}

/// Takes groups in order of first appearance, and ends each side at the group nearest its size.
fn last_groups(groups: &Coded, [train, test, validation]: [usize; 3]) -> Vec<Side> {
    let order = groups.by_first_appearance();
    let mut waiting = &order[..];
    let mut sides = vec![Side::Unused; order.len()];
    let (mut placed, mut goal) = (0, 0);
    let still_to_serve = 1 + usize::from(validation > 0);
    for (side, size, reserved) in
        [(Side::Train, train, still_to_serve), (Side::Validation, validation, 1), (Side::Test, test, 0)]
    {
        goal += size;
        let mut needs_a_group = size > 0;
        while size > 0
            && waiting.len() > reserved
            && (needs_a_group || 2 * placed + groups.counts[waiting[0]] <= 2 * goal)
        {
            sides[waiting[0]] = side;
            placed += groups.counts[waiting[0]];
            (waiting, needs_a_group) = (&waiting[1..], false);
        }
    }
    groups.spread(&sides)
}

/// scikit-learn's allocation, mended so that a class reaches every side that it has rows for.
///
/// A class missing from a side trades one row with the class that has most there, so sizes hold.
fn allocate(class_counts: &[usize], wanted: [usize; 3], twister: &mut Twister) -> [Vec<usize>; 3] {
    let [train, test, validation] = shuffle::allocate(class_counts, wanted, twister);
    let left = |class: usize| class_counts[class] - train[class] - test[class] - validation[class];
    let unused = (0..class_counts.len()).map(left).collect();
    let mut counts = [train, test, validation, unused];
    for side in 0..wanted.len() {
        for class in 0..class_counts.len() {
            if counts[side][class] > 0 {
                continue;
            }
            let can_spare = |other: &usize| counts[*other][class] > usize::from(*other < side);
            let Some(source) =
                (0..Side::ALL.len()).filter(can_spare).max_by_key(|&other| counts[other][class])
            else {
                continue;
            };
            let donors = (0..class_counts.len()).filter(|&donor| counts[side][donor] > 1);
            let Some(donor) = donors.max_by_key(|&donor| counts[side][donor]) else { break };
            for (class, from, to) in [(class, source, side), (donor, side, source)] {
                counts[from][class] -= 1;
                counts[to][class] += 1;
            }
        }
    }
    let [train, test, validation, _] = counts;
    [train, test, validation]
}
