//! SVM kernels between queries and a set of points. Gamma is folded into the coordinates.

use fearless_simd::{f32x16, f64x8, prelude::*};

use crate::exp::decay;
use crate::points::{LANES, Lanes, Points};

/// The similarity of two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// exp(−‖a − b‖²).
    Rbf,
    /// (a · b + offset) to the power of the degree.
    Polynomial {
        /// The power, at least 1.
        degree: u32,
        /// The constant term.
        offset: f32,
    },
}

impl Kernel {
    /// a · b, under which a weighted sum of kernels is the kernel of the weighted sum.
    pub const LINEAR: Self = Self::Polynomial { degree: 1, offset: 0.0 };

    /// The kernel of a point with itself, given its squared length.
    #[inline]
    pub fn own(self, square: f32) -> f32 {
        match self {
            Self::Rbf => 1.0,
            Self::Polynomial { degree, offset } => {
                (1..degree).fold(square + offset, |power, _| power * (square + offset))
            }
        }
    }
}

#[inline(always)]
pub(crate) fn raised<S: Simd>(base: f32x16<S>, degree: u32) -> f32x16<S> {
    let mut power = base;
    for _ in 1..degree {
        power *= base;
    }
    power
}

/// The kernel of `N` pairs of a block and a query, whose independent sums keep the processor busy.
#[inline(always)]
fn tile<S: Simd, const N: usize>(
    simd: S,
    kernel: Kernel,
    blocks: [&[Lanes]; N],
    queries: [&[f32]; N],
) -> [f32x16<S>; N] {
    let dimensions = blocks[0].len();
    for pair in 0..N {
        assert!(blocks[pair].len() == dimensions && queries[pair].len() == dimensions);
    }
    let mut sums = [f32x16::splat(simd, 0.0); N];
    match kernel {
        Kernel::Rbf => {
            for axis in 0..dimensions {
                for pair in 0..N {
                    let gap = blocks[pair][axis].load(simd) - queries[pair][axis];
                    sums[pair] = gap.mul_add(gap, sums[pair]);
                }
            }
            for sum in &mut sums {
                *sum = decay(*sum);
            }
        }
        Kernel::Polynomial { degree, offset } => {
            for axis in 0..dimensions {
                for pair in 0..N {
                    sums[pair] = blocks[pair][axis].load(simd).mul_add(queries[pair][axis], sums[pair]);
                }
            }
            for sum in &mut sums {
                *sum = raised(*sum + offset, degree);
            }
        }
    }
    sums
}

vectorised! {
    /// Fills `row`, of padded length, with the kernel of `query` and each point.
    pub fn row<S>(simd, kernel: Kernel, points: &Points, query: &[f32], row: &mut [f32]) {
        for (blocks, row) in points.pairs().zip(row.as_chunks_mut::<LANES>().0.as_chunks_mut::<2>().0) {
            let [first, second] = tile(simd, kernel, blocks, [query; 2]);
            first.store_array(&mut row[0]);
            second.store_array(&mut row[1]);
        }
    }
}

vectorised! {
    /// Adds to each point's entry of `sums` its kernel with each of `queries`, times that query's weight.
    pub fn add_weighted<S>(simd, kernel: Kernel, points: &Points, queries: &[f32], weights: &[f64], sums: &mut [f64]) {
        // A batch of queries stays in the fastest cache while all the points pass by.
        const BATCH: usize = 64;
        let size = points.dimensions();
        for (batch, weights) in weights.chunks(BATCH).enumerate() {
            let query = |place: usize| &queries[(batch * BATCH + place) * size..][..size];
            for ([first, second], sums) in points.pairs().zip(sums.chunks_exact_mut(2 * LANES)) {
                let (twos, odd) = weights.as_chunks::<2>();
                for (two, weights) in twos.iter().enumerate() {
                    let (one, other) = (query(2 * two), query(2 * two + 1));
                    let [a, b, c, d] = tile(simd, kernel, [first, first, second, second], [one, other, one, other]);
                    add_scaled(simd, [a, b], *weights, &mut sums[..LANES]);
                    add_scaled(simd, [c, d], *weights, &mut sums[LANES..]);
                }
                if let &[weight] = odd {
                    let [a, b] = tile(simd, kernel, [first, second], [query(weights.len() - 1); 2]);
                    add_scaled(simd, [a], [weight], &mut sums[..LANES]);
                    add_scaled(simd, [b], [weight], &mut sums[LANES..]);
                }
            }
        }
    }
}

#[inline(always)]
pub(crate) fn add_scaled<S: Simd, const N: usize>(
    simd: S,
    values: [f32x16<S>; N],
    weights: [f64; N],
    sums: &mut [f64],
) {
    let (mut low, mut high) = (f64x8::from_slice(simd, &sums[..8]), f64x8::from_slice(simd, &sums[8..]));
    for place in 0..N {
        let (low_value, high_value) = values[place].widen();
        low = low_value.mul_add(weights[place], low);
        high = high_value.mul_add(weights[place], high);
    }
    low.store_slice(&mut sums[..8]);
    high.store_slice(&mut sums[8..]);
}

vectorised! {
    /// Adds to `sums` each of `rows` times its weight. Rows are summed four at a time in single precision.
    pub fn add_rows<S>(simd, rows: &[(&[f32], f32)], sums: &mut [f64]) {
        for group in rows.chunks(4) {
            let fours: [_; 4] = std::array::from_fn(|place| group.get(place).copied().unwrap_or((group[0].0, 0.0)));
            let count = sums.len() / LANES;
            let fours = fours.map(|(row, weight)| (&row.as_chunks::<LANES>().0[..count], weight));
            for (block, sums) in sums.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let mut sum = f32x16::splat(simd, 0.0);
                for (row, weight) in fours {
                    sum = f32x16::load_array_ref(simd, &row[block]).mul_add(weight, sum);
                }
                add_scaled(simd, [sum], [1.0], sums);
            }
        }
    }
}

vectorised! {
    /// As [`add_rows`] in double precision, for weights that may be large and cancel.
    ///
    /// `table` holds rows of the padded length of `sums`, and `picks` names some by place, each with its weight.
    pub fn add_rows_precisely<S>(simd, table: &[f32], picks: &[(usize, f64)], sums: &mut [f64]) {
        const WIDTH: usize = 2 * LANES;
        let (table, sums) = (table.as_chunks::<WIDTH>().0, sums.as_chunks_mut::<WIDTH>().0);
        let stride = sums.len();
        // A few rows at a time, so that the processor can foresee the loads along each.
        for picks in picks.chunks(8) {
            for (stretch, sums) in sums.iter_mut().enumerate() {
                let mut parts = [f64x8::splat(simd, 0.0); 4];
                for &(row, weight) in picks {
                    for (half, values) in table[row * stride + stretch].chunks_exact(LANES).enumerate() {
                        let (low, high) = f32x16::from_slice(simd, values).widen();
                        parts[2 * half] = low.mul_add(weight, parts[2 * half]);
                        parts[2 * half + 1] = high.mul_add(weight, parts[2 * half + 1]);
                    }
                }
                for (sums, part) in sums.chunks_exact_mut(8).zip(parts) {
                    (f64x8::from_slice(simd, sums) + part).store_slice(sums);
                }
            }
        }
    }
}

vectorised! {
    /// The sum of `row` times `weights`; both have padded length.
    pub fn dot<S>(simd, row: &[f32], weights: &[f64]) -> f64 {
        let (mut low, mut high) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for (row, weights) in row.chunks_exact(LANES).zip(weights.chunks_exact(LANES)) {
            let (low_value, high_value) = f32x16::from_slice(simd, row).widen();
            low = low_value.mul_add(f64x8::from_slice(simd, &weights[..8]), low);
            high = high_value.mul_add(f64x8::from_slice(simd, &weights[8..]), high);
        }
        (low + high).to_array().iter().sum()
    }
}

/// A way in which squared distances can change: by the product of the gaps along two axes.
///
/// Axes past the points' own are those of their marks.
pub type Direction = (usize, usize);

/// How a weighted sum of RBF kernels at each point responds to small changes of the distances.
///
/// It holds, for each point and direction, Σ weight × kernel × product of gaps.
#[derive(Clone, Debug)]
pub struct Response(Points);

impl Response {
    /// The response of the sum over the first `weights.len()` of `points`.
    pub fn new(points: &Points, marks: Option<&Points>, weights: &[f64], directions: &[Direction]) -> Self {
        let axes = |point| points.get(point).chain(marks.into_iter().flat_map(move |marks| marks.get(point)));
        let mut all = Points::zeros(points.len(), points.dimensions() * (1 + usize::from(marks.is_some())));
        (0..points.len()).for_each(|point| all.set(point, axes(point)));
        let sources: Vec<f32> = (0..weights.len()).flat_map(axes).collect();
        let mut slopes = Points::zeros(points.len(), directions.len());
        respond(&mut slopes, &all, points.dimensions(), &sources, weights, directions);
        Self(slopes)
    }

    /// Adds to each of `sums` its slopes times `amounts`, one amount per direction.
    pub fn add_to(&self, amounts: &[f32], sums: &mut [f64]) {
        add_weighted(Kernel::LINEAR, &self.0, amounts, &[1.0], sums);
    }
}

vectorised! {
    fn respond<S>(
        simd, slopes: &mut Points, points: &Points, own_axes: usize, sources: &[f32], weights: &[f64],
        directions: &[Direction],
    ) {
        for block in 0..points.len().div_ceil(LANES) {
            let (lanes, mut sums) = (points.block(block), vec![f32x16::splat(simd, 0.0); directions.len()]);
            for (source, &weight) in sources.chunks_exact(lanes.len().max(1)).zip(weights) {
                let [kernel] = tile(simd, Kernel::Rbf, [&lanes[..own_axes]], [&source[..own_axes]]);
                let weighted = kernel * weight as f32;
                for (sum, &(first, second)) in sums.iter_mut().zip(directions) {
                    let gap = lanes[first].load(simd) - source[first];
                    let other = if first == second { gap } else { lanes[second].load(simd) - source[second] };
                    *sum = (gap * other).mul_add(weighted, *sum);
                }
            }
            for lane in 0..LANES.min(points.len() - block * LANES) {
                slopes.set(block * LANES + lane, sums.iter().map(|sum| sum.as_slice()[lane]));
            }
        }
    }
}
