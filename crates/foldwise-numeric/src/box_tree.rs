//! A search tree for near points, sixteen wide: one vector pass measures all of a node's children.
//!
//! Each child is a bounding box, which bounds the distance under any weighting of the axes. One tree
//! therefore serves every split, whatever its scaling.

use fearless_simd::{f32x16, mask32x16, prelude::*};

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

/// How distance is measured.
#[derive(Clone, Copy, Debug)]
pub struct Measure<'a> {
    /// The factor on each axis.
    pub stretches: &'a [f32],
    /// Whether gaps are squared before they are summed.
    pub squared: bool,
}

/// Takes a point's number and its distance, and returns the distance beyond which no point is wanted.
pub type Visitor<'a> = dyn FnMut(u32, f32) -> f32 + 'a;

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

    /// Shows `visit` every point within the radius that it last returned, near ones mostly first.
    ///
    /// The coordinates of `query` are already stretched.
    pub fn search(&self, query: &[f32], measure: Measure<'_>, visit: &mut Visitor<'_>) {
        search(self, query, measure, visit);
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
fn children(level: &Points, block: usize) -> usize {
    LANES.min(level.len() - block * LANES)
}

/// The distances from `query` to sixteen boxes, or to the points `lows` when they are not `BOXES`.
///
/// Stops early, with sums that are already too large, once all are beyond `radius`.
#[inline(always)]
pub(crate) fn distances<S: Simd, const SQUARED: bool, const BOXES: bool>(
    simd: S,
    (lows, highs): (&[Lanes], &[Lanes]),
    stretches: &[f32],
    query: &[f32],
    radius: f32,
) -> f32x16<S> {
    const STRIDE: usize = 24;
    let size = lows.len();
    let (highs, stretches, query) = (&highs[..size], &stretches[..size], &query[..size]);
    // Two sums take turns, so that neither waits for its last addition.
    let (mut sum, mut other) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for start in (0..size).step_by(STRIDE) {
        if start > 0 && (sum + other).simd_gt(radius).all_true() {
            break;
        }
        for axis in start..size.min(start + STRIDE) {
            let mut gap = lows[axis].load(simd).mul_sub(stretches[axis], query[axis]);
            if BOXES {
                gap = gap.max(0.0).min(highs[axis].load(simd).mul_sub(stretches[axis], query[axis]));
            }
            (sum, other) = (other, if SQUARED { gap.mul_add(gap, sum) } else { sum + gap.abs() });
        }
    }
    sum + other
}

/// The children of one node that are yet to be entered.
#[derive(Clone, Copy)]
struct Frame<S: Simd> {
    first_child: usize,
    waiting: u64,
    distances: f32x16<S>,
}

/// Takes out of `waiting`, which is not empty, the lane of the least distance.
#[inline(always)]
fn take_nearest<S: Simd>(simd: S, distances: f32x16<S>, waiting: &mut u64) -> (usize, f32) {
    let nearest =
        mask32x16::from_bitmask(simd, *waiting).select(distances, f32x16::splat(simd, f32::MAX)).reduce_min();
    let lane = (distances.simd_eq(nearest).to_bitmask() & *waiting).trailing_zeros();
    *waiting &= !(1 << lane);
    (lane as usize, nearest)
}

vectorised! {
    fn search<S>(simd, tree: &BoxTree, query: &[f32], measure: Measure<'_>, visit: &mut Visitor<'_>) {
        match measure.squared {
            true => walk::<S, true>(simd, tree, query, measure.stretches, visit),
            false => walk::<S, false>(simd, tree, query, measure.stretches, visit),
        }
    }
}

#[inline(always)]
fn walk<S: Simd, const SQUARED: bool>(
    simd: S,
    tree: &BoxTree,
    query: &[f32],
    stretches: &[f32],
    visit: &mut Visitor<'_>,
) {
    let top = tree.levels.len();
    let mut frames = [Frame { first_child: 0, waiting: 0, distances: f32x16::splat(simd, 0.0) }; 8];
    let (mut level, mut block, mut radius) = (top, 0, f32::MAX);
    loop {
        let (level_points, distances) = if level > 0 {
            let (lows, highs) = &tree.levels[level - 1];
            (
                lows,
                distances::<S, SQUARED, true>(
                    simd,
                    (lows.block(block), highs.block(block)),
                    stretches,
                    query,
                    radius,
                ),
            )
        } else {
            let points = tree.points.block(block);
            (&tree.points, distances::<S, SQUARED, false>(simd, (points, points), stretches, query, radius))
        };
        frames[level] = Frame {
            first_child: block * LANES,
            waiting: (1 << children(level_points, block)) - 1,
            distances,
        };
        loop {
            let frame = &mut frames[level];
            frame.waiting &= frame.distances.simd_le(radius).to_bitmask();
            if frame.waiting == 0 {
                if level == top {
                    return;
                }
                level += 1;
                continue;
            }
            let (lane, distance) = take_nearest(simd, frame.distances, &mut frame.waiting);
            if level > 0 {
                (level, block) = (level - 1, frame.first_child + lane);
                break;
            }
            radius = visit(tree.order[frame.first_child + lane], distance);
        }
    }
}
