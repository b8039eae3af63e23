//! The two passes of one SMO step (Fan, Chen and Lin, 2005), over arrays of padded length.
//!
//! Gradients are kept in double precision, and their change over a short run of steps in single. Pairs are
//! chosen on their distance from a centre, which is exact enough because it follows the rows that compete.

use fearless_simd::{f32x8, f64x4, mask32x8, prelude::*};

/// The smallest curvature that a pair is taken to have.
pub const LEAST_CURVATURE: f32 = 1e-12;

/// What choosing a pair reads and writes.
#[derive(Clone, Debug, Default)]
pub struct Gradients {
    /// For each row, how fast the dual objective grows with its multiplier.
    pub values: Vec<f64>,
    /// Added to the value when a multiplier rises; −∞ where it cannot.
    pub rising: Vec<f32>,
    /// Added to the value when a multiplier falls; +∞ where it cannot.
    pub falling: Vec<f32>,
}

/// The gradients during a run of steps.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Each value at the start, less the centre.
    centred: Vec<f32>,
    /// What the steps have added to each value.
    pub drifts: Vec<f32>,
    /// Each value for falling, less the centre.
    lows: Vec<f32>,
}

/// The extremes of the gradients, less the centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    /// The row that gains most by rising.
    pub riser: usize,
    /// Its value for rising.
    pub highest: f32,
    /// The lowest value for falling. The solution is optimal when it is not below `highest`.
    pub lowest: f32,
}

/// The highest value seen in each lane, and the chunk that held it.
struct Leaders<S: Simd> {
    values: f32x8<S>,
    chunks: f32x8<S>,
    /// The compiler would turn a count in whole numbers into slow shuffles.
    next: f32x8<S>,
}

impl<S: Simd> Leaders<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self { values: f32x8::splat(simd, f32::NEG_INFINITY), chunks: zero, next: zero }
    }

    #[inline(always)]
    fn see(&mut self, values: f32x8<S>) {
        let higher: mask32x8<S> = values.simd_gt(self.values);
        self.values = values.max(self.values);
        self.chunks = higher.select(self.next, self.chunks);
        self.next += 1.0;
    }

    #[inline(always)]
    fn best(self) -> (usize, f32) {
        let highest = self.values.reduce_max();
        let lane = self.values.simd_eq(highest).to_bitmask().trailing_zeros() as usize % 8;
        (8 * self.chunks.to_array()[lane] as usize + lane, highest)
    }
}

/// A step of `length` that raises one multiplier and lowers another, given by their kernel rows.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// How far both multipliers move.
    pub length: f32,
    /// The kernel row of the one that rises.
    pub raised: &'a [f32],
    /// The kernel row of the one that falls.
    pub lowered: &'a [f32],
}

vectorised! {
    /// Starts a `run` of steps from `gradients`, and finds their extremes.
    pub fn start<S>(simd, gradients: &Gradients, run: &mut Run, centre: f64) -> Extremes {
        let length = gradients.values.len();
        run.drifts.clear();
        [&mut run.centred, &mut run.drifts, &mut run.lows].into_iter().for_each(|list| list.resize(length, 0.0));
        for (values, centred) in gradients.values.chunks_exact(8).zip(run.centred.chunks_exact_mut(8)) {
            let (first, second) = (f64x4::from_slice(simd, &values[..4]), f64x4::from_slice(simd, &values[4..]));
            let narrow: f32x8<S> = (first - centre).narrow(second - centre);
            narrow.store_slice(centred);
        }
        extremes(simd, gradients, run, None)
    }
}

vectorised! {
    /// Adds `step` to the drifts of the `run`, and finds the extremes.
    pub fn advance<S>(simd, gradients: &Gradients, run: &mut Run, step: Step<'_>) -> Extremes {
        extremes(simd, gradients, run, Some(step))
    }
}

#[inline(always)]
fn extremes<S: Simd>(simd: S, gradients: &Gradients, run: &mut Run, step: Option<Step<'_>>) -> Extremes {
    let centred = run.centred.as_chunks::<8>().0;
    let count = centred.len();
    let (rising, falling) =
        (&gradients.rising.as_chunks().0[..count], &gradients.falling.as_chunks().0[..count]);
    let (drifts, lows) =
        (&mut run.drifts.as_chunks_mut().0[..count], &mut run.lows.as_chunks_mut().0[..count]);
    let step = step
        .map(|step| (step.length, &step.raised.as_chunks().0[..count], &step.lowered.as_chunks().0[..count]));
    let (mut leaders, mut lowest) = (Leaders::new(simd), f32x8::splat(simd, f32::INFINITY));
    for chunk in 0..count {
        let mut values = f32x8::load_array_ref(simd, &centred[chunk]);
        if let Some((length, raised, lowered)) = step {
            let change =
                f32x8::load_array_ref(simd, &lowered[chunk]) - f32x8::load_array_ref(simd, &raised[chunk]);
            let drift = change.mul_add(length, f32x8::load_array_ref(simd, &drifts[chunk]));
            drift.store_array(&mut drifts[chunk]);
            values += drift;
        }
        leaders.see(values + f32x8::load_array_ref(simd, &rising[chunk]));
        let low = values + f32x8::load_array_ref(simd, &falling[chunk]);
        low.store_array(&mut lows[chunk]);
        lowest = lowest.min(low);
    }
    let (riser, highest) = leaders.best();
    Extremes { riser, highest, lowest: lowest.reduce_min() }
}

vectorised! {
    /// The row whose fall, beside the rise of `extremes.riser` with kernel `row`, gains most.
    pub fn best_partner<S>(simd, run: &Run, extremes: Extremes, row: &[f32], diagonal: &[f32]) -> usize {
        let (mut leaders, own) = (Leaders::new(simd), diagonal[extremes.riser]);
        let highest = f32x8::splat(simd, extremes.highest);
        for ((low, row), diagonal) in run.lows.chunks_exact(8).zip(row.chunks_exact(8)).zip(diagonal.chunks_exact(8)) {
            let slope = (highest - f32x8::from_slice(simd, low)).max(0.0);
            let curvature = f32x8::from_slice(simd, row).mul_add(-2.0, f32x8::from_slice(simd, diagonal) + own);
            leaders.see(slope * slope / curvature.max(LEAST_CURVATURE));
        }
        leaders.best().0
    }
}
