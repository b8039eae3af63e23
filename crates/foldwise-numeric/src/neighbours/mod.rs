//! Finding the points that may be among a query's nearest, in single precision.

mod box_tree;
mod candidates;
mod scan;
mod walk;

pub use box_tree::{BoxTree, Counted};
pub use candidates::Candidates;

/// Some points, and how distances to them are measured.
#[derive(Clone, Copy, Debug)]
pub struct Space<'a> {
    /// The points.
    pub tree: &'a BoxTree,
    /// Those that can be found.
    pub counted: &'a Counted,
    /// The factor on each axis. The coordinates of a query are already stretched.
    pub stretches: &'a [f32],
    /// Whether gaps are squared before they are summed.
    pub squared: bool,
}

impl Space<'_> {
    /// Adds to `found` the points near each of `queries`, which are laid end to end, by walks through the tree.
    pub fn walk(&self, queries: &[f32], found: &mut [Candidates]) {
        walk::walk(self, queries, found);
    }

    /// The same by measuring every point. Gaps must be squared.
    ///
    /// The error of a distance is then relative to the lengths of the two points.
    pub fn scan(&self, queries: &[f32], found: &mut [Candidates]) {
        scan::scan(self, queries, found);
    }

    /// The share of the leaves that a walk must measure, judged from a few of the tree's own points.
    pub fn share_walked(&self) -> f64 {
        const PROBES: usize = 8;
        const NEIGHBOURS: usize = 6;
        let (points, mut found) = (&self.tree.points, Candidates::default());
        let leaves_for = |probe: usize| {
            let point = points.get((2 * probe + 1) * points.len() / (2 * PROBES));
            found.reset(NEIGHBOURS, (1.0, 0.0));
            self.walk(
                &point.zip(self.stretches).map(|(x, by)| x * by).collect::<Vec<_>>(),
                std::slice::from_mut(&mut found),
            );
            found.leaves
        };
        (0..PROBES).map(leaves_for).sum::<usize>() as f64 / (PROBES * self.counted.0.len()) as f64
    }
}
