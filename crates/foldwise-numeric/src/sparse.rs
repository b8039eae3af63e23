//! Squared distances as ‖p‖² − 2 p·q + ‖q‖², best from an origin that many points share coordinates with.
//!
//! That is one multiplication per coordinate, and none where the query is at the origin. Its error is
//! relative to the lengths of the two points, and not to their distance.

use fearless_simd::{f32x16, prelude::*};

use crate::points::Lanes;

/// A value that many of `count` numbers share, with about their share. `number` gives each by its place.
pub fn usual_value(count: usize, number: impl Fn(usize) -> f64) -> Option<(f64, f64)> {
    const SAMPLE: usize = 24;
    let mut sample: Vec<f64> = (0..count).step_by(count.div_ceil(SAMPLE).max(1)).map(number).collect();
    // A value with a quarter of the places has two of them close together.
    if !(1..=4).any(|lag| sample.iter().zip(sample.iter().skip(lag)).any(|(a, b)| a == b)) {
        return None;
    }
    sample.sort_unstable_by(f64::total_cmp);
    let commonest = sample.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (commonest.len() >= SAMPLE / 4).then(|| (commonest[0], commonest.len() as f64 / sample.len() as f64))
}

/// Queries by the axes on which they are away from the origin.
#[derive(Default)]
pub(crate) struct Queries {
    /// Those axes of each query in turn, each with the factor on a point's coordinate.
    steps: Vec<(u32, f32)>,
    /// Where each query's steps end, and what it adds to the squared length of every point.
    ends: Vec<(usize, f32)>,
}

impl Queries {
    /// Adds a query. `convert` gives the factor and the part of the constant for an axis and its coordinate.
    #[inline(always)]
    pub fn push(
        &mut self,
        coordinates: impl ExactSizeIterator<Item = f32>,
        convert: impl Fn(usize, f32) -> (f32, f32),
    ) {
        let (first, mut kept, mut constant) = (self.steps.len(), 0, 0.0);
        self.steps.resize(first + coordinates.len(), (0, 0.0));
        let steps = &mut self.steps[first..];
        for (coordinate, axis) in coordinates.zip(0..) {
            steps[kept] = (axis, coordinate);
            kept += usize::from(coordinate != 0.0);
        }
        for (axis, coordinate) in &mut steps[..kept] {
            let (factor, part) = convert(*axis as usize, *coordinate);
            (*coordinate, constant) = (factor, constant + part);
        }
        self.steps.truncate(first + kept);
        self.ends.push((first + kept, constant));
    }

    /// Each query in turn.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Query<'_>> {
        let mut start = 0;
        self.ends.iter().map(move |&(end, constant)| Query {
            steps: &self.steps[std::mem::replace(&mut start, end)..end],
            constant,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    steps: &'a [(u32, f32)],
    constant: f32,
}

impl Query<'_> {
    /// The squared distances to some blocks of points with these squared `lengths`, given their lanes `on_axis`.
    #[inline(always)]
    pub fn distances<'a, S: Simd, const N: usize>(
        self,
        simd: S,
        on_axis: impl Fn(usize) -> [&'a Lanes; N],
        lengths: &[Lanes; N],
    ) -> [f32x16<S>; N] {
        let mut sums = [f32x16::splat(simd, self.constant); N];
        for block in 0..N {
            sums[block] += lengths[block].load(simd);
        }
        for &(axis, factor) in self.steps {
            let lanes = on_axis(axis as usize);
            for block in 0..N {
                sums[block] = lanes[block].load(simd).mul_add(factor, sums[block]);
            }
        }
        sums
    }
}
