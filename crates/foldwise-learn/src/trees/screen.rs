//! Narrowing a node's cuts down to a few stretches of ranks, before any is scored exactly.
//!
//! Sweeps work in single precision on the Gini gain or on entropy. Numbers pass for two classes, each row split
//! between them by where it lies in the node's range. A margin covers all rounding, so the screen
//! never drops a cut that the exact search would list.

use foldwise_core::table::number::ROUNDER;
use foldwise_numeric::cuts::{self, Channel, Node, Scratch, Sweep};
use foldwise_numeric::survey::survey;

use super::items::{Items, Labelled};
use super::panels::Panels;
use super::ranks::Rank;

/// Stretches that are nearer than this share of the thresholds are taken as one.
const NEAR: usize = 8;

/// Cuts at the ranks `first..=last` of a feature.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub feature: u32,
    pub draw: u32,
    pub first: Rank,
    pub last: Rank,
}

/// The labels of the loaded node.
#[derive(Default)]
struct Labels {
    channels: Vec<Channel>,
    /// Each item's amount, where that is not its weight. A regression lists those for one class and then the other.
    amounts: Vec<i32>,
    total: i32,
    firm_side: i32,
    entropy: Option<f32>,
}

impl Labels {
    #[inline]
    fn node<'a>(&'a self, items: &'a Items) -> Node<'a> {
        let Self { ref channels, ref amounts, total, firm_side, entropy } = *self;
        Node {
            channels,
            amounts: if amounts.is_empty() { items.weights() } else { amounts },
            total,
            firm_side,
            entropy,
        }
    }
}

#[derive(Default)]
pub struct Screen {
    labels: Labels,
    /// The slack of the shortlist, in the sweeps' units.
    slack: f32,
    /// How far the root of a gain can be off.
    margin: f32,
    /// The least bound that still earns a place.
    floor: f32,
    /// The first `waiting` of these hold the present node's features; the rest only keep their memory.
    sweeps: Vec<(u32, u32, Sweep)>,
    waiting: usize,
    scratch: Scratch,
    places: Vec<u32>,
    /// A bound on the gains of each feature that was surveyed, and else infinity.
    ceilings: Vec<f32>,
    sums: Vec<i32>,
}

impl Screen {
    /// Turns to a node of `weight` in all. `slack` is in units of the gain of whole rows.
    pub fn load(&mut self, items: &Items, labelled: &Labelled, weight: i64, firm_side: i64, slack: f64) {
        self.labels.channels.clear();
        self.labels.amounts.clear();
        self.labels.entropy = None;
        let mut first = 0;
        for &(_, rows, count) in &labelled.runs {
            self.labels.channels.push(Channel {
                first_row: first,
                first_amount: first,
                rows,
                amount: count as i32,
                share: count as f32 / weight as f32,
            });
            first += rows;
        }
        let (mut unit, mut coarseness) = (1, 0.0);
        if !labelled.numbers.is_empty() {
            unit = 1 << (30 - weight.ilog2()).min(20);
            coarseness = (weight as f32 / unit as f32).sqrt();
            self.split_numbers(items.weights(), labelled, weight, unit);
        }
        (self.labels.total, self.labels.firm_side) =
            (weight as i32 * unit, firm_side.min(weight) as i32 * unit);
        self.margin = coarseness + 1e-6 * weight as f32 * (unit as f32).sqrt() + 1e-4;
        (self.slack, self.floor, self.waiting) = (slack as f32 * unit as f32, f32::NEG_INFINITY, 0);
    }

    /// Gives the loaded node's classes these `weights`, as whole multiples of a fine unit. Returns false if none fits.
    pub fn weigh_classes(&mut self, items: &Items, labelled: &Labelled, weights: &[f64]) -> bool {
        let classes = || labelled.runs.iter().map(|&(.., count)| count).zip(weights);
        let mass: f64 = classes().map(|(count, weight)| count as f64 * weight).sum();
        let lightest = weights.iter().copied().fold(f64::MAX, f64::min);
        let least = (f64::from(1 << 30) * lightest / mass) as i32;
        if least == 0 {
            return false;
        }
        let scale = f64::from(least) / lightest;
        let unit = |weight: &f64| (weight * scale + 0.5) as i32;
        self.labels.total = classes().map(|(count, weight)| count as i32 * unit(weight)).sum();
        let (mut most, mut error) = (0, 0.0_f64);
        for (channel, (count, weight)) in self.labels.channels.iter_mut().zip(classes()) {
            let (own, unit) = (&items.weights()[channel.first_row..][..channel.rows], unit(weight));
            self.labels.amounts.extend(own.iter().map(|own| own * unit));
            channel.amount = count as i32 * unit;
            channel.share = channel.amount as f32 / self.labels.total as f32;
            (most, error) = (most.max(unit), error.max((f64::from(unit) / (weight * scale) - 1.0).abs()));
        }
        self.labels.firm_side = (self.labels.firm_side - 1).saturating_mul(most).saturating_add(1);
        self.margin = 1e-6 * self.labels.total as f32 / (least as f32).sqrt();
        // An impurity grows with each class's mass, so it is off by less than their error times its greatest value.
        let greatest = self.labels.total as f32 * (weights.len() as f32).ln().max(1.0);
        self.slack = self.slack * scale as f32 + (2.0 * error + 1e-7) as f32 * greatest;
        true
    }

    /// Scores the cuts of the loaded and weighed node by entropy.
    pub fn use_entropy(&mut self) {
        let total = f64::from(self.labels.total);
        let term = |channel: &Channel| f64::from(channel.amount) * (total / f64::from(channel.amount)).ln();
        self.labels.entropy = Some(self.labels.channels.iter().map(term).sum::<f64>() as f32);
        // Each channel's terms round by a few units in the last place of the total, and two gains are compared.
        self.slack += 2e-6 * self.labels.total as f32 * self.labels.channels.len() as f32;
    }

    /// Shares out `unit` for each unit of weight between two channels, by where a number lies.
    fn split_numbers(&mut self, weights: &[i32], labelled: &Labelled, weight: i64, unit: i32) {
        let Labelled { numbers, range: (lowest, highest), .. } = labelled;
        let (per_label, rows) = (f64::from(unit) / (highest - lowest) as f64, numbers.len());
        let share_of = |label: i64| ((label - lowest) as f64 * per_label + ROUNDER).to_bits() as i32;
        self.labels
            .amounts
            .extend(numbers.iter().zip(weights).map(|(&label, weight)| weight * share_of(label)));
        let (upper, total) = (self.labels.amounts.iter().sum::<i32>(), weight as i32 * unit);
        self.labels.amounts.extend_from_within(..);
        self.labels.amounts[rows..]
            .iter_mut()
            .zip(weights)
            .for_each(|(amount, weight)| *amount = weight * unit - *amount);
        let share = |amount: i32| (f64::from(amount) / f64::from(total)) as f32;
        let channel =
            |first_amount, amount| Channel { first_row: 0, first_amount, rows, amount, share: share(amount) };
        self.labels.channels.extend([channel(0, upper), channel(rows, total - upper)]);
    }

    /// Bounds the gains of the features in `panels`, all of which the node is going to try.
    pub fn survey(&mut self, panels: &Panels, all_features: usize, items: &Items) {
        self.ceilings.clear();
        self.ceilings.resize(if panels.is_empty() { 0 } else { all_features }, f32::INFINITY);
        // With more than two channels, the bound inside a wide bin is too loose to rule much out.
        let has_two = self.labels.channels.len() == 2;
        for (features, panel) in panels.iter().filter(|(_, panel)| has_two || !panel.is_coarse()) {
            let node = self.labels.node(items);
            let (ceilings, firm) = survey(panel, items.positions(), &node, &mut self.sums);
            for (&feature, ceiling) in features.iter().zip(ceilings) {
                self.ceilings[feature] = ceiling;
            }
            self.raise_floor(firm);
        }
    }

    /// Whether the survey leaves `feature` no chance of a place.
    #[inline]
    pub fn rules_out(&self, feature: u32) -> bool {
        self.ceilings.get(feature as usize).is_some_and(|&ceiling| ceiling < self.floor)
    }

    /// Takes note of a `firm` cut's gain.
    #[inline]
    fn raise_floor(&mut self, firm: f32) {
        let lowered = |gain: f32| {
            if gain > 0.0 { (gain.sqrt() * (1.0 - 1e-5) - self.margin).max(0.0).powi(2) } else { 0.0 }
        };
        if firm > self.floor {
            self.floor = self.floor.max(lowered(lowered(firm) - self.slack));
        }
    }

    /// Sweeps a feature, given the padded `ranks` of the node's `items`.
    #[inline]
    pub fn sweep(&mut self, feature: u32, draw: u32, ranks: &[Rank], items: &Items) {
        let node = self.labels.node(items);
        if self.waiting == self.sweeps.len() {
            self.sweeps.push(Default::default());
        }
        let (own_feature, own_draw, sweep) = &mut self.sweeps[self.waiting];
        if !cuts::sweep(ranks, items.len(), &node, sweep, &mut self.scratch) {
            return;
        }
        (*own_feature, *own_draw) = (feature, draw);
        let (firm, highest) = (sweep.firm, sweep.highest);
        self.raise_floor(firm);
        self.waiting += usize::from(highest >= self.floor);
    }

    /// Appends the stretches that hold every cut above the floor, in the features swept since last time.
    pub fn drain(&mut self, stretches: &mut Vec<Stretch>) {
        let waiting = &self.sweeps[..std::mem::take(&mut self.waiting)];
        for &(feature, draw, ref sweep) in waiting.iter().filter(|(_, _, sweep)| sweep.highest >= self.floor)
        {
            let mut last_place = None;
            let found = cuts::places_reaching(sweep, self.floor, &mut self.places);
            for place in self.places[..found].iter().map(|&place| place as usize) {
                let first = sweep.thresholds[place.saturating_sub(sweep.has_buckets.into())];
                let last = sweep.thresholds[place];
                let is_near = last_place
                    .is_some_and(|earlier| !sweep.has_buckets || (place - earlier) * NEAR < sweep.len);
                match stretches.last_mut().filter(|_| is_near) {
                    Some(stretch) => {
                        (stretch.first, stretch.last) = (stretch.first.min(first), stretch.last.max(last))
                    }
                    None => stretches.push(Stretch { feature, draw, first, last }),
                }
                last_place = Some(place);
            }
        }
    }
}
