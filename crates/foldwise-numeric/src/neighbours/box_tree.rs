//! A search tree for near points, sixteen wide: one vector pass measures all of a node's children.
//!
//! Each child is a bounding box, which bounds the distance under any weighting of the axes. One tree
//! therefore serves every split, whatever its scaling.

use crate::points::{LANES, Lanes, Points};

/// How many points are looked at to choose the axis of a cut.
const SAMPLE: usize = 24;

/// Points in tree order, under levels of boxes. Box `i` of a level holds block `i` of the one below.
#[derive(Clone, Debug)]
pub struct BoxTree {
    /// For each place in the tree, the point's number as given.
    pub(crate) order: Vec<u32>,
    pub(crate) points: Points,
    /// The low and high corners of the boxes, from the leaves up.
    pub(crate) levels: Vec<(Points, Points)>,
}

/// For each point of a tree, in its order: zero if it counts, and else infinity.
#[derive(Clone, Debug)]
pub struct Counted(pub(crate) Vec<Lanes>);

impl Counted {
    /// The points of `tree` whose number `counts`.
    pub fn new(tree: &BoxTree, counts: impl Fn(u32) -> bool) -> Self {
        let mut marks = vec![Lanes([f32::INFINITY; LANES]); tree.order.len().div_ceil(LANES)];
        let lanes = marks.iter_mut().flat_map(|lanes| &mut lanes.0).zip(&tree.order);
        lanes.for_each(|(mark, &point)| *mark = if counts(point) { 0.0 } else { f32::INFINITY });
        Self(marks)
    }
}

impl BoxTree {
    /// Builds the tree over `len` points whose `coordinates` are laid end to end.
    pub fn new(coordinates: &[f32], len: usize) -> Self {
        let dimensions = coordinates.len() / len.max(1);
        let mut keyed: Vec<(f32, u32)> = (0..len as u32).map(|point| (0.0, point)).collect();
        arrange(&mut keyed, coordinates, dimensions);
        let order: Vec<u32> = keyed.into_iter().map(|(_, point)| point).collect();
        let mut points = Points::zeros(len, dimensions);
        for (place, &point) in order.iter().enumerate() {
            points.set(place, coordinates[point as usize * dimensions..][..dimensions].iter().copied());
        }
        Self::over(order, points)
    }

    /// A tree of the points whose number `stays`. They keep their order, so it suits scans better than walks.
    pub fn only(&self, stays: impl Fn(u32) -> bool) -> Self {
        let (places, order): (Vec<u32>, Vec<u32>) =
            (0..).zip(self.order.iter().copied()).filter(|&(_, point)| stays(point)).unzip();
        Self::over(order, self.points.subset(&places))
    }

    fn over(order: Vec<u32>, points: Points) -> Self {
        let mut levels: Vec<(Points, Points)> = Vec::new();
        loop {
            let (lows, highs) = levels.last().map_or((&points, &points), |(lows, highs)| (lows, highs));
            if lows.len() <= LANES {
                return Self { order, points, levels };
            }
            let (least, most) = (|a, b| if a < b { a } else { b }, |a, b| if a > b { a } else { b });
            levels.push((corners(lows, least), corners(highs, most)));
        }
    }
}

/// Orders points so that each aligned run of 16, 256, ... of them is compact.
fn arrange(keyed: &mut [(f32, u32)], coordinates: &[f32], dimensions: usize) {
    if keyed.len() <= LANES || dimensions == 0 {
        return;
    }
    let axis = widest_axis(keyed, coordinates, dimensions);
    keyed.iter_mut().for_each(|(key, point)| *key = coordinates[*point as usize * dimensions + axis]);
    let run = LANES.pow((keyed.len() - 1).ilog(LANES));
    let middle = keyed.len().div_ceil(run) / 2 * run;
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (left, right) = keyed.split_at_mut(middle);
    arrange(left, coordinates, dimensions);
    arrange(right, coordinates, dimensions);
}

/// The axis along which a sample of the points lies furthest from its mean, on average.
fn widest_axis(keyed: &[(f32, u32)], coordinates: &[f32], dimensions: usize) -> usize {
    let step = keyed.len().div_ceil(SAMPLE.max(keyed.len() / 16));
    let sample = || {
        keyed
            .iter()
            .step_by(step)
            .map(|&(_, point)| &coordinates[point as usize * dimensions..][..dimensions])
    };
    let share = 1.0 / keyed.len().div_ceil(step) as f32;
    let (mut means, mut spreads) = (vec![0.0; dimensions], vec![0.0_f32; dimensions]);
    for point in sample() {
        means.iter_mut().zip(point).for_each(|(mean, x)| *mean += x * share);
    }
    for point in sample() {
        spreads
            .iter_mut()
            .zip(point.iter().zip(&means))
            .for_each(|(spread, (x, mean))| *spread += (x - mean).abs());
    }
    (0..dimensions).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0)
}

/// One point per block of `below`, holding the `extreme` of each coordinate.
fn corners(below: &Points, extreme: impl Fn(f32, f32) -> f32 + Copy) -> Points {
    let mut corners = Points::zeros(below.len().div_ceil(LANES), below.dimensions());
    for block in 0..corners.len() {
        let filled = children(below, block);
        let corner = |lanes: &Lanes| lanes.0[1..filled].iter().copied().fold(lanes.0[0], extreme);
        corners.set(block, below.block(block).iter().map(corner));
    }
    corners
}

/// How many of the lanes of a block are in use.
#[inline(always)]
pub(crate) fn children(level: &Points, block: usize) -> usize {
    LANES.min(level.len() - block * LANES)
}
