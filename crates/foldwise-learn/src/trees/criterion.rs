//! How good a cut is, from sums over the rows on its left and over the whole node.
//!
//! All sums are whole numbers, and one formula turns them into a gain. A cut therefore scores the
//! same, to the last bit, whether its sums were added up or had a held-out row subtracted.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::items::{Item, Labelled};

#[derive(Clone, Copy)]
pub struct Gain {
    /// The fall in impurity, summed over rows; 0 when a side is empty.
    pub value: f64,
    /// The weight of the lighter side.
    pub lighter: i64,
    /// Whether the left side has the higher mean. A gain passes through 0 where this changes.
    pub leans_left: bool,
}

/// The sum of some class counts' squares, and that of the counts.
type Squares = (i64, i64);

/// All that a Gini gain needs of a cut. One row changes it in one step, however many classes there are.
#[derive(Clone, Copy, Default)]
pub struct Digest {
    left: Squares,
    right: Squares,
    node: Squares,
}

/// A measure of impurity. Sums are slices of [`Criterion::width`] numbers.
pub trait Criterion: Clone + Send + Sync {
    /// Turns to a node and writes its `total`. Returns whether its labels differ.
    fn enter(&mut self, labelled: &Labelled, weights: &[i32], total: &mut Vec<i64>) -> bool;

    /// Turns to a part of the entered node, whose sums are `total`, for [`Criterion::gain`] alone.
    fn narrow(&mut self, _total: &[i64]) {}

    fn width(&self) -> usize;

    /// Adds a row to `sums`, or takes it out if `weight` is negative.
    fn add(&self, sums: &mut [i64], weight: i64, label: i64);

    fn weight(&self, sums: &[i64]) -> i64;

    fn gain(&self, left: &[i64], total: &[i64]) -> Gain;

    /// The digest of a cut, if this criterion has a use for one.
    fn digest(&self, _left: &[i64], _total: &[i64]) -> Digest {
        Digest::default()
    }

    /// Moves a row to the `left` of a cut with this `digest`, and returns the new gain.
    #[inline]
    fn cross(&self, left: &mut [i64], total: &[i64], _digest: &mut Digest, row: Item) -> Gain {
        self.add(left, row.weight.into(), row.label);
        self.gain(left, total)
    }

    /// The gain once `row` is taken from the node, and from its left side if it is `on_left`.
    fn gain_without(&self, left: &[i64], total: &[i64], digest: &Digest, row: Item, on_left: bool) -> Gain;

    /// The most that one unit of weight, with `label` or with any, adds to a side's impurity.
    fn influence(&self, label: Option<i64>) -> f64;

    /// The gain as a multiple of the screen's, in which numbers count as shares of their range.
    fn screen_scale(&self) -> f64;

    fn is_entropy(&self) -> bool {
        false
    }

    /// What a row of each of the entered node's classes weighs, where that is not 1.
    fn class_weights(&self) -> Option<&[f64]> {
        None
    }

    /// Shows `each` a leaf's sum for each class, or its weight and its sum of numbers.
    fn read_leaf(&self, total: &[i64], each: impl FnMut(usize, i64));
}

/// The squared error of numbers, as a weight and a weighted sum. On the labels 0 and 1 it is half
/// the Gini impurity, so it serves two classes as well.
#[derive(Clone, Default)]
pub struct Variance {
    two_classes: bool,
    lowest: i64,
    highest: i64,
}

impl Variance {
    pub fn new(two_classes: bool) -> Self {
        Self { two_classes, ..Self::default() }
    }
}

impl Criterion for Variance {
    fn enter(&mut self, labelled: &Labelled, weights: &[i32], total: &mut Vec<i64>) -> bool {
        let mut sums = [0; 2];
        labelled.runs.iter().for_each(|&(class, _, weight)| self.add(&mut sums, weight, class as i64));
        labelled
            .numbers
            .iter()
            .zip(weights)
            .for_each(|(&label, &weight)| self.add(&mut sums, weight.into(), label));
        (self.lowest, self.highest) = labelled.range;
        total.clear();
        total.extend(sums);
        self.lowest < self.highest
    }

    #[inline]
    fn width(&self) -> usize {
        2
    }

    #[inline]
    fn add(&self, sums: &mut [i64], weight: i64, label: i64) {
        sums[1] += weight * label;
        sums[0] += weight;
    }

    #[inline]
    fn weight(&self, sums: &[i64]) -> i64 {
        sums[0]
    }

    #[inline]
    fn gain(&self, left: &[i64], total: &[i64]) -> Gain {
        let (left_weight, right_weight) = (left[0] as f64, (total[0] - left[0]) as f64);
        let contrast = left[1] as f64 * right_weight - (total[1] - left[1]) as f64 * left_weight;
        let weights = left_weight * right_weight * (left_weight + right_weight);
        let value = contrast * contrast / if weights > 1.0 { weights } else { 1.0 };
        Gain { value, lighter: left[0].min(total[0] - left[0]), leans_left: contrast > 0.0 }
    }

    #[inline]
    fn gain_without(&self, left: &[i64], total: &[i64], _: &Digest, row: Item, on_left: bool) -> Gain {
        let (mut left, mut total) = ([left[0], left[1]], [total[0], total[1]]);
        self.add(&mut left, -i64::from(row.weight) * i64::from(on_left), row.label);
        self.add(&mut total, -i64::from(row.weight), row.label);
        self.gain(&left, &total)
    }

    #[inline]
    fn influence(&self, label: Option<i64>) -> f64 {
        let reach =
            label.map_or(self.highest - self.lowest, |label| (self.highest - label).max(label - self.lowest));
        (reach as f64).powi(2)
    }

    fn screen_scale(&self) -> f64 {
        self.influence(None) / 2.0
    }

    fn read_leaf(&self, total: &[i64], mut each: impl FnMut(usize, i64)) {
        each(0, if self.two_classes { total[0] - total[1] } else { total[0] });
        each(1, total[1]);
    }
}

/// Gini impurity or entropy, from a count for each class that the node holds.
#[derive(Clone)]
pub struct Counts {
    entropy: bool,
    class_weights: Option<Vec<f64>>,
    /// The classes in the node, ascending.
    present: Vec<usize>,
    /// Their class weights.
    weights: Vec<f64>,
    /// For plain entropy, `n ln n` for each count up to the node's.
    terms: Arc<Vec<f64>>,
    /// For each class in the node, its place in `present`.
    slots: Vec<u32>,
    /// The purity of the whole node and its weight, which all its cuts share.
    node: (f64, i64),
    influence: f64,
}

impl Counts {
    pub fn new(classes: usize, entropy: bool, class_weights: Option<&[f64]>) -> Self {
        let class_weights = class_weights.map(<[f64]>::to_vec);
        Self {
            entropy,
            class_weights,
            present: Vec::new(),
            weights: Vec::new(),
            terms: Arc::new(vec![0.0]),
            slots: vec![0; classes],
            node: (0.0, 0),
            influence: 0.0,
        }
    }

    /// The gain of any other impurity than plain Gini.
    #[inline]
    fn gain_of(
        &self,
        left: impl Iterator<Item = i64> + Clone,
        total: impl Iterator<Item = i64>,
        before: f64,
    ) -> Gain {
        let right = total.zip(left.clone()).map(|(total, left)| total - left);
        gain_between([self.purity(left), self.purity(right)], before)
    }

    #[inline]
    fn is_plain_gini(&self) -> bool {
        !self.entropy && self.class_weights.is_none()
    }

    /// Minus the impurity of `counts` summed over rows, up to a term that no cut changes.
    #[inline]
    fn purity(&self, counts: impl Iterator<Item = i64>) -> (f64, i64) {
        if self.is_plain_gini() {
            return plain_purity(counts.fold((0, 0), |squares, count| changed(squares, 0, count)));
        }
        let (mut terms, mut mass, mut weight) = (0.0, 0.0, 0);
        if self.class_weights.is_none() {
            counts.for_each(|count| (terms, weight) = (terms + self.terms[count as usize], weight + count));
            return (terms - self.terms[weight as usize], weight);
        }
        for (count, class_weight) in counts.zip(&self.weights) {
            let weighted = count as f64 * class_weight;
            terms += weighted * if self.entropy && count > 0 { weighted.ln() } else { weighted };
            (mass, weight) = (mass + weighted, weight + count);
        }
        let purity = if self.entropy { terms - mass * mass.ln() } else { terms / mass };
        (select_unpredictable(weight > 0, purity, 0.0), weight)
    }
}

/// The Gini purity and the weight of counts with this sum of `squares`.
#[inline]
fn plain_purity((squares, weight): Squares) -> (f64, i64) {
    (squares as f64 / weight.max(1) as f64, weight)
}

/// `squares` after a `change` of one `count`.
#[inline]
fn changed((squares, weight): Squares, count: i64, change: i64) -> Squares {
    (squares + change * (2 * count + change), weight + change)
}

/// The gain of a cut into sides with these purities and weights.
#[inline]
fn gain_between([left, right]: [(f64, i64); 2], before: f64) -> Gain {
    Gain { value: left.0 + right.0 - before, lighter: left.1.min(right.1), leans_left: true }
}

#[inline(always)]
fn squares_of_sides(left: &[i64], total: &[i64]) -> [Squares; 2] {
    let both = |[on_left, on_right]: [_; 2], (left, total): (&i64, &i64)| {
        [changed(on_left, 0, *left), changed(on_right, 0, total - left)]
    };
    left.iter().zip(total).fold([(0, 0); 2], both)
}

impl Criterion for Counts {
    fn enter(&mut self, labelled: &Labelled, _: &[i32], total: &mut Vec<i64>) -> bool {
        self.present.clear();
        total.clear();
        for &(class, _, weight) in &labelled.runs {
            self.slots[class] = self.present.len() as u32;
            self.present.push(class);
            total.push(weight);
        }
        self.weights.clear();
        let weight_of = |&class: &usize| self.class_weights.as_ref().map_or(1.0, |weights| weights[class]);
        self.weights.extend(self.present.iter().map(weight_of));
        let counts = self.terms.len() as i64..=if self.entropy { total.iter().sum() } else { 0 };
        if !counts.is_empty() {
            Arc::make_mut(&mut self.terms).extend(counts.map(|count| count as f64 * (count as f64).ln()));
        }
        self.narrow(total);
        let (lightest, heaviest) =
            self.weights.iter().fold((f64::MAX, 0.0_f64), |(low, high), &w| (low.min(w), high.max(w)));
        let per_weight =
            if self.entropy { (self.node.1 as f64 * heaviest / lightest).ln() + 1.0 } else { 2.0 };
        self.influence = heaviest * per_weight;
        self.present.len() > 1
    }

    fn narrow(&mut self, total: &[i64]) {
        self.node = self.purity(total.iter().copied());
    }

    #[inline]
    fn width(&self) -> usize {
        self.present.len()
    }

    #[inline]
    fn add(&self, sums: &mut [i64], weight: i64, label: i64) {
        sums[self.slots[label as usize] as usize] += weight;
    }

    #[inline]
    fn weight(&self, sums: &[i64]) -> i64 {
        sums.iter().sum()
    }

    #[inline(always)]
    fn gain(&self, left: &[i64], total: &[i64]) -> Gain {
        if self.is_plain_gini() {
            return gain_between(squares_of_sides(left, total).map(plain_purity), self.node.0);
        }
        self.gain_of(left.iter().copied(), total.iter().copied(), self.node.0)
    }

    fn digest(&self, left: &[i64], total: &[i64]) -> Digest {
        let [left, right] = squares_of_sides(left, total);
        Digest { left, right, node: total.iter().fold((0, 0), |squares, &count| changed(squares, 0, count)) }
    }

    #[inline]
    fn cross(&self, left: &mut [i64], total: &[i64], digest: &mut Digest, row: Item) -> Gain {
        let (own, weight) = (self.slots[row.label as usize] as usize, i64::from(row.weight));
        digest.left = changed(digest.left, left[own], weight);
        digest.right = changed(digest.right, total[own] - left[own], -weight);
        left[own] += weight;
        match self.is_plain_gini() {
            true => gain_between([digest.left, digest.right].map(plain_purity), self.node.0),
            false => self.gain(left, total),
        }
    }

    #[inline]
    fn gain_without(&self, left: &[i64], total: &[i64], digest: &Digest, row: Item, on_left: bool) -> Gain {
        let (own, weight) = (self.slots[row.label as usize] as usize, i64::from(row.weight));
        if self.is_plain_gini() {
            let from_left = weight * i64::from(on_left);
            let sides = [
                changed(digest.left, left[own], -from_left),
                changed(digest.right, total[own] - left[own], from_left - weight),
            ];
            return gain_between(
                sides.map(plain_purity),
                plain_purity(changed(digest.node, total[own], -weight)).0,
            );
        }
        // Callers also ask about a side that holds no such row.
        if weight > if on_left { left[own] } else { total[own] - left[own] } {
            return Gain { value: f64::NEG_INFINITY, lighter: 0, leans_left: true };
        }
        let less = |weight: u32| {
            move |(slot, count): (usize, &i64)| count - i64::from(weight) * i64::from(slot == own)
        };
        let total = total.iter().enumerate().map(less(row.weight));
        self.gain_of(
            left.iter().enumerate().map(less(row.weight * u32::from(on_left))),
            total.clone(),
            self.purity(total).0,
        )
    }

    #[inline]
    fn influence(&self, _: Option<i64>) -> f64 {
        self.influence
    }

    fn screen_scale(&self) -> f64 {
        1.0
    }

    fn is_entropy(&self) -> bool {
        self.entropy
    }

    fn class_weights(&self) -> Option<&[f64]> {
        self.class_weights.as_ref().map(|_| &self.weights[..])
    }

    fn read_leaf(&self, total: &[i64], mut each: impl FnMut(usize, i64)) {
        self.present.iter().zip(total).for_each(|(&class, &count)| each(class, count));
    }
}
