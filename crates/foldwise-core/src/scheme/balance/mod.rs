//! Shares out whole groups so that each side gets its share of the rows and of every class at once.
//!
//! That problem is NP-hard. A quick first assignment is improved by moves and exchanges, and where
//! groups are few, the best of several such tries is kept.

mod ledger;
mod units;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ledger::{Goal, Ledger};
pub(super) use units::{ROWS, Units};

use crate::splitter::Twister;
use crate::task::count_codes;

/// A group is offered to this many of the smallest folds, which keeps very many folds cheap.
const FOLDS_OFFERED: usize = 16;
/// The units that all tries together may hold, so that only small problems are tried again.
const UNITS_TRIED: usize = 400;
const MOST_TRIES: usize = 12;
/// A hold-out should differ from this many before it.
const MOST_REMEMBERED: usize = 50;
/// The position of the rows that a hold-out leaves out, after its three sides.
const UNUSED: usize = 3;
/// A hold-out's size was asked for by number, so it outweighs all the classes together by this much.
const HOLDOUT_SIZE_WEIGHT: f64 = 50.0;
/// The most that a goal may be missed for free, as a share of what the smallest side should hold.
const SLACK: f64 = 0.08;

/// How hard to search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Best,
    /// One try, with slack, because with few groups the best of many is the same split in every repeat.
    Fresh,
}

impl Effort {
    pub fn for_repeat(repeat: usize) -> Self {
        if repeat == 0 { Self::Best } else { Self::Fresh }
    }
}

fn fold_goals(units: &Units, folds: usize) -> Vec<Goal> {
    (0..folds).flat_map(|_| Goal::for_share(units, 1.0 / folds as f64, 1.0)).collect()
}

/// The folds `found` if they are as even as `rival` both in rows and in the strata, and else `rival` improved.
pub(super) fn at_least_as_even(
    units: &Units,
    folds: usize,
    found: Vec<u32>,
    rival: &[u32],
    twister: &mut Twister,
) -> Vec<u32> {
    let goals = fold_goals(units, folds);
    let mut ledger = Ledger::filled(units, &goals, rival);
    let ceiling = ledger.spreads();
    if count_codes(rival, folds).contains(&0) || Ledger::filled(units, &goals, &found).is_within(ceiling) {
        return found;
    }
    ledger.ceiling = Some(ceiling);
    ledger.improve(true, twister);
    ledger.side_of
}

/// The fold of each unit. There are at least as many units as folds, and no fold stays empty.
pub(super) fn into_folds(units: &Units, folds: usize, effort: Effort, twister: &mut Twister) -> Vec<u32> {
    let mut goals = fold_goals(units, folds);
    if effort == Effort::Fresh {
        allow_slack(&mut goals, units, 1.0 / folds as f64);
    }
    best_of_tries(units, &goals, effort, twister, |ledger, twister| {
        let mut smallest: BinaryHeap<_> = (0..folds).map(|fold| Reverse((0, fold))).collect();
        let mut offered = Vec::new();
        for (placed, unit) in roughly_largest_first(units, twister).into_iter().enumerate() {
            let offers = if placed < folds { 1 } else { FOLDS_OFFERED };
            offered.extend(std::iter::from_fn(|| smallest.pop()).take(offers));
            let costs = offered.iter().map(|Reverse((_, fold))| ledger.cost_of_placing(unit, *fold));
            let best = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(offer, _)| offer);
            let Reverse((rows, fold)) = &mut offered[best];
            *rows += units.rows(unit);
            ledger.place(unit, *fold);
            smallest.extend(offered.drain(..));
        }
    })
}

/// The side of each unit, as a position in `sizes`: training, test, validation and unused rows.
///
/// Among few groups, the search for even strata can end in one of the `earlier` splits from any start. It is then
/// tried again with more slack in the strata.
pub(super) fn into_sides(
    units: &Units,
    sizes: [usize; 4],
    earlier: &[Vec<u32>],
    twister: &mut Twister,
) -> Vec<u32> {
    let (effort, recent) =
        (Effort::for_repeat(earlier.len()), &earlier[earlier.len().saturating_sub(MOST_REMEMBERED)..]);
    let mut sides = draw_sides(units, sizes, effort, 1.0, twister);
    for retry in 1..MOST_TRIES {
        if !recent.contains(&sides) {
            break;
        }
        sides = draw_sides(units, sizes, effort, f64::from(1 << retry), twister);
    }
    sides
}

/// The start is a plain lottery, so that large groups are tested as often as small ones.
fn draw_sides(
    units: &Units,
    sizes: [usize; 4],
    effort: Effort,
    leeway: f64,
    twister: &mut Twister,
) -> Vec<u32> {
    let rows = units.totals[ROWS] as f64;
    let sides: Vec<usize> = (0..sizes.len()).filter(|&side| sizes[side] > 0).collect();
    let smallest_share =
        sizes[..UNUSED].iter().filter(|&&size| size > 0).min().map_or(0.0, |&size| size as f64 / rows);
    let goals_of = |&side: &usize| {
        let goals = Goal::for_share(units, sizes[side] as f64 / rows, HOLDOUT_SIZE_WEIGHT);
        goals.map(move |goal| if side < UNUSED { goal } else { Goal { if_none: 0.0, ..goal } })
    };
    let mut goals: Vec<Goal> = sides.iter().flat_map(goals_of).collect();
    allow_slack(&mut goals, units, smallest_share);
    goals
        .chunks_mut(units.totals.len())
        .flat_map(|side| &mut side[ROWS + 1..])
        .for_each(|goal| goal.slack *= leeway);
    let needed = sides.iter().filter(|&&side| side < UNUSED).count();
    let places = best_of_tries(units, &goals, effort, twister, |ledger, twister| {
        let mut room: Vec<f64> = sides.iter().map(|&side| sizes[side] as f64).collect();
        let mut open = sides.len() - 1;
        for (placed, unit) in
            twister.permutation(units.len()).into_iter().map(|unit| unit as usize).enumerate()
        {
            // A side closes at the first unit that does not fit; topping it up would favour small units.
            while placed >= needed && open > 0 && room[open] < units.rows(unit) as f64 / 2.0 {
                open -= 1;
            }
            let place = if placed < needed { placed } else { open };
            room[place] -= units.rows(unit) as f64;
            ledger.place(unit, place);
        }
    });
    places.into_iter().map(|place| sides[place as usize] as u32).collect()
}

/// Makes a miss of up to half a typical unit free. Aiming closer would bring the same few
/// well-fitting groups together under every seed.
fn allow_slack(goals: &mut [Goal], units: &Units, smallest_share: f64) {
    let mut rows: Vec<usize> = (0..units.len()).map(|unit| units.rows(unit)).collect();
    let half_a_unit = *rows.select_nth_unstable(units.len() / 2).1 as f64 / 2.0;
    for (goal, &total) in goals.iter_mut().zip(units.totals.iter().cycle()) {
        goal.slack = half_a_unit.min(SLACK * smallest_share * total as f64);
    }
}

/// Improves the balance of single rows on sides of `sizes`, by exchanges alone, so that sizes hold.
pub(super) fn polish(units: &Units, sizes: &[usize], side_of: &[u32], twister: &mut Twister) -> Vec<u32> {
    let goals_of = |&size: &usize| Goal::for_share(units, size as f64 / units.len() as f64, 0.0);
    let goals: Vec<Goal> = sizes.iter().flat_map(goals_of).collect();
    let mut ledger = Ledger::filled(units, &goals, side_of);
    if !ledger.is_settled() {
        ledger.improve(false, twister);
    }
    ledger.side_of
}

fn best_of_tries(
    units: &Units,
    goals: &[Goal],
    effort: Effort,
    twister: &mut Twister,
    start: impl Fn(&mut Ledger, &mut Twister),
) -> Vec<u32> {
    let mut best = (f64::INFINITY, Vec::new());
    let tries = if effort == Effort::Best { (UNITS_TRIED / units.len()).clamp(1, MOST_TRIES) } else { 1 };
    for _ in 0..tries {
        let mut ledger = Ledger::new(units, goals);
        start(&mut ledger, twister);
        if !ledger.is_settled() {
            ledger.improve(true, twister);
        }
        let (cost, settled) = (ledger.cost(), ledger.is_settled());
        if cost < best.0 {
            best = (cost, ledger.side_of);
        }
        if settled {
            break;
        }
    }
    best.1
}

/// Hard units go first, while there is room to make up for them. A random factor varies the order by seed.
fn roughly_largest_first(units: &Units, twister: &mut Twister) -> Vec<usize> {
    let largest_share = |unit| {
        let shares = units
            .get(unit)
            .iter()
            .map(|&(quantity, amount)| amount as f32 / units.totals[quantity as usize] as f32);
        shares.fold(0.0, f32::max)
    };
    // The bits of a positive number sort as the number does.
    let key =
        |unit| Reverse((largest_share(unit) * (1.0 + twister.next() as f32 / u32::MAX as f32)).to_bits());
    let mut keyed: Vec<_> = (0..units.len()).map(key).zip(0..units.len() as u32).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, unit)| unit as usize).collect()
}
