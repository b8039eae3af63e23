//! Distances from one query to the points of a tree's nearest leaves.
//!
//! The boxes of all leaves are measured in one pass, and then the leaves within reach in another. That is
//! more arithmetic than a walk through the tree, but none of it waits for a branch.

use fearless_simd::{f32x16, prelude::*};

use crate::box_tree::{BoxTree, Measure, Visitor, distances};
use crate::points::{LANES, Lanes};

/// For each point of a tree, in its order: zero if it counts, and else infinity.
#[derive(Clone, Debug)]
pub struct Counted(pub(crate) Vec<Lanes>);

/// The distances from one query to some leaves of a tree.
#[derive(Clone, Debug, Default)]
pub struct Distances {
    pub(crate) leaves: Vec<u32>,
    pub(crate) lanes: Vec<Lanes>,
    boxes: Vec<Lanes>,
}

impl Counted {
    /// The points of `tree` whose number `counts`.
    pub fn new(tree: &BoxTree, counts: impl Fn(u32) -> bool) -> Self {
        let mut marks = vec![Lanes([f32::INFINITY; LANES]); tree.order.len().div_ceil(LANES)];
        let lanes = marks.iter_mut().flat_map(|lanes| &mut lanes.0).zip(&tree.order);
        lanes.for_each(|(mark, &point)| *mark = if counts(point) { 0.0 } else { f32::INFINITY });
        Self(marks)
    }
}

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    /// Whose leaves are scanned.
    pub tree: &'a BoxTree,
    /// The points to find. The others are infinitely far.
    pub counted: &'a Counted,
    /// The query's coordinates, already stretched.
    pub query: &'a [f32],
    /// How distance is measured.
    pub measure: Measure<'a>,
}

impl Distances {
    /// Measures every leaf.
    pub(crate) fn measure_all(&mut self, scan: Scan<'_>) {
        self.leaves.splice(.., 0..scan.counted.0.len() as u32);
        self.lanes.clear();
        measure_leaves(self, scan, f32::MAX);
    }

    /// Measures at least the points that lie within `widened(d)`, where `d` reaches `count` of them.
    pub fn measure_near(&mut self, scan: Scan<'_>, count: usize, widened: impl Fn(f32) -> f32) {
        if scan.tree.levels.is_empty() {
            return self.measure_all(scan);
        }
        self.leaves.clear();
        self.lanes.clear();
        measure_boxes(&mut self.boxes, scan);
        let first = reach(&self.boxes, 2 + count.div_ceil(LANES / 2)).min(f32::MAX);
        list_between(&self.boxes, -1.0, first, &mut self.leaves);
        measure_leaves(self, scan, f32::MAX);
        let radius = widened(self.reach(count)).min(f32::MAX);
        list_between(&self.boxes, first, radius, &mut self.leaves);
        measure_leaves(self, scan, radius);
    }

    /// A distance that at least `count` points are within, and few more. It may be infinite.
    pub fn reach(&self, count: usize) -> f32 {
        reach(&self.lanes, count)
    }

    /// Shows `visit` every measured point within `radius`, and within any smaller one that it returns.
    pub fn visit(&self, tree: &BoxTree, radius: f32, visit: &mut Visitor<'_>) {
        visit_within(self, &tree.order, radius, visit);
    }
}

/// The share of its leaves that a search of `tree` must measure, judged from a few of its own points.
pub fn share_searched(tree: &BoxTree, counted: &Counted) -> f64 {
    const PROBES: usize = 8;
    const NEIGHBOURS: usize = 6;
    let (stretches, mut found) = (&vec![1.0; tree.points.dimensions()], Distances::default());
    let leaves_for = |probe: usize| {
        let query = &tree.points.get((2 * probe + 1) * tree.points.len() / (2 * PROBES)).collect::<Vec<_>>();
        let scan = Scan { tree, counted, query, measure: Measure { stretches, squared: true } };
        found.measure_near(scan, NEIGHBOURS, |reach| reach);
        found.leaves.len()
    };
    (0..PROBES).map(leaves_for).sum::<usize>() as f64 / (PROBES * counted.0.len()) as f64
}

vectorised! {
    fn measure_boxes<S>(simd, boxes: &mut Vec<Lanes>, scan: Scan<'_>) {
        let ((lows, highs), Measure { stretches, squared }) = (&scan.tree.levels[0], scan.measure);
        boxes.resize(lows.len().div_ceil(LANES), Lanes::default());
        for (block, lanes) in boxes.iter_mut().enumerate() {
            let corners = (lows.block(block), highs.block(block));
            let sums = match squared {
                true => distances::<S, true, true>(simd, corners, stretches, scan.query, f32::MAX),
                false => distances::<S, false, true>(simd, corners, stretches, scan.query, f32::MAX),
            };
            sums.min(f32::MAX).store_array(&mut lanes.0);
        }
        let last = (lows.len() - 1) / LANES;
        boxes[last].0[lows.len() - last * LANES..].fill(f32::INFINITY);
    }
}

vectorised! {
    fn list_between<S>(simd, boxes: &[Lanes], above: f32, radius: f32, leaves: &mut Vec<u32>) {
        for (group, blocks) in (0..).zip(boxes.chunks(4)) {
            let mut within = 0;
            for (block, lanes) in blocks.iter().enumerate() {
                let sums = lanes.load(simd);
                within |= (sums.simd_gt(above) & sums.simd_le(radius)).to_bitmask() << (block * LANES);
            }
            while within != 0 {
                leaves.push(64 * group + within.trailing_zeros());
                within &= within - 1;
            }
        }
    }
}

vectorised! {
    /// Measures the leaves that are listed but have no distances yet. Those beyond `radius` may fall short.
    fn measure_leaves<S>(simd, found: &mut Distances, scan: Scan<'_>, radius: f32) {
        let (done, Measure { stretches, squared }) = (found.lanes.len(), scan.measure);
        for &leaf in &found.leaves[done..] {
            let points = scan.tree.points.block(leaf as usize);
            let sums = match squared {
                true => distances::<S, true, false>(simd, (points, points), stretches, scan.query, radius),
                false => distances::<S, false, false>(simd, (points, points), stretches, scan.query, radius),
            };
            let mut lanes = Lanes::default();
            (sums + scan.counted.0[leaf as usize].load(simd)).store_array(&mut lanes.0);
            found.lanes.push(lanes);
        }
    }
}

vectorised! {
    /// Each lane's least distance belongs to another point, so the `n`th least of them has `n` within it.
    fn reach<S>(simd, distances: &[Lanes], count: usize) -> f32 {
        // More points than half the lanes are drawn in equal shares from interleaved groups of blocks.
        let (groups, none, mut reach) = (count.div_ceil(LANES / 2), f32x16::splat(simd, f32::INFINITY), 0.0_f32);
        for group in 0..groups {
            let mut least = none;
            for lanes in distances.iter().skip(group).step_by(groups) {
                least = least.min(lanes.load(simd));
            }
            for _ in 1..count.div_ceil(groups) {
                least = least.simd_gt(least.reduce_min()).select(least, none);
            }
            reach = reach.max(least.reduce_min());
        }
        reach
    }
}

vectorised! {
    fn visit_within<S>(simd, found: &Distances, numbers: &[u32], radius: f32, visit: &mut Visitor<'_>) {
        let mut radius = radius.min(f32::MAX);
        for (leaves, blocks) in found.leaves.chunks(4).zip(found.lanes.chunks(4)) {
            let mut within = 0;
            for (block, lanes) in blocks.iter().enumerate() {
                within |= lanes.load(simd).simd_le(radius).to_bitmask() << (block * LANES);
            }
            while within != 0 {
                let (block, lane) = (within.trailing_zeros() as usize / LANES, within.trailing_zeros() as usize % LANES);
                let point = numbers[leaves[block] as usize * LANES + lane];
                radius = radius.min(visit(point, blocks[block].0[lane].max(0.0)));
                within &= within - 1;
            }
        }
    }
}
