//! The curvature of the loss.
//!
//! Each pair of classes adds the rows' cross-products, weighted by the product of the two probabilities.
//! Most rows are far from most pairs' boundary, and a Hessian that only guides the steps leaves those out.
//!
//! Only differences between classes change a probability. The factored Hessian is that of the differences from the
//! last class, which has one output fewer. Where that is too large, each class's own block stands for the whole.

use foldwise_numeric::matrix::{Cholesky, Matrix};
use foldwise_numeric::real::{Mat, Real};
use rayon::prelude::*;

use super::loss::{Loss, Problem, centre_outputs};
use super::pass::Pass;

/// How many rows are summed at a time, unless some columns are coded.
const BLOCK: usize = 1040;

/// A row is left out of a pair's sum if its weight is under this share of the mean: in single precision, and where
/// the penalty is too weak for that, and so for making up what is left out.
const SLIGHT: (f64, f64) = (1e-2, 1e-4);

/// The least curvature of an intercept, as a share of a weak penalty. It would slow the steps near a minimum, so the
/// exact Hessian there has none.
const LEAST_CURVATURE: f64 = 1e-2;

/// The most numbers in one Hessian: 72 MB.
pub const MOST_NUMBERS: usize = 9_000_000;

pub struct Hessian {
    /// Along the diagonal: one for all the weights, or one for each class.
    factors: Vec<Cholesky>,
    width: usize,
}

impl Hessian {
    /// Nearly the Hessian of `problem` at `point`, or its diagonal blocks if it has more than `most` rows.
    pub fn new(loss: &Loss, problem: &Problem, point: &[f64], most: usize) -> Option<Self> {
        let is_whole = point.len() <= most;
        if !is_whole && (loss.outputs == 1 || point.len() * problem.width() > MOST_NUMBERS) {
            return None;
        }
        let rough = loss.rough().and_then(|rough| Self::summed(&rough, problem, point, SLIGHT.0, is_whole));
        // Along a rare column, slight rows may be all that stands between a weak penalty and a wild step.
        let slight = SLIGHT.1.min(loss.weakest_penalty);
        rough.or_else(|| Self::summed(&loss.precise(), problem, point, slight, is_whole))
    }

    fn summed<T: Real>(
        pass: &Pass<T>,
        problem: &Problem,
        point: &[f64],
        slight: f64,
        is_whole: bool,
    ) -> Option<Self> {
        let (loss, width) = (pass.loss, problem.width());
        let factor = |lower: Matrix| penalised(loss, problem, lower, LEAST_CURVATURE);
        let factors = if is_whole {
            vec![factor(lower_blocks(pass, problem, point, slight, free_outputs(loss)))?]
        } else {
            let blocks =
                pair_sums(pass, problem, point, slight, (0..loss.outputs).map(|class| (class, class)));
            let widened =
                |block: &Mat<T>| Matrix::from_fn(width, width, |row, column| block[(row, column)].into());
            blocks.par_iter().map(|(_, block)| factor(widened(block))).collect::<Option<_>>()?
        };
        Some(Self { factors, width })
    }

    /// Whether it has the blocks between classes too.
    pub fn is_whole(&self) -> bool {
        self.factors.len() == 1
    }

    /// The Hessian of the `whole` problem with this [`curvature`].
    pub fn with_curvature(loss: &Loss, whole: &Problem, curvature: &Matrix) -> Option<Self> {
        let runs = (0..free_outputs(loss)).map(|output| output * curvature.nrows() / loss.outputs);
        let places: Vec<usize> =
            runs.flat_map(|run| whole.columns().map(move |column| run + column)).collect();
        let own = Matrix::from_fn(places.len(), places.len(), |a, b| curvature[(places[a], places[b])]);
        Some(Self { factors: vec![penalised(loss, whole, own, 0.0)?], width: whole.width() })
    }

    /// Replaces each column of `gradients` by Newton's step against it.
    pub fn solve(&self, gradients: &mut Matrix) {
        let mut size = 0;
        for factor in &self.factors {
            factor.solve(gradients.as_mut().subrows_mut(size, factor.lower().nrows()));
            size += factor.lower().nrows();
        }
        for column in 0..gradients.ncols() {
            let step = gradients.col_as_slice_mut(column);
            step[size..].fill(0.0);
            centre_outputs(step, self.width);
        }
    }
}

/// The factor of the curvature in `lower`, once the penalty is added.
fn penalised(loss: &Loss, problem: &Problem, mut lower: Matrix, least_curvature: f64) -> Option<Cholesky> {
    let (size, width) = (lower.nrows(), problem.width());
    // The penalty is on weights whose mean over the classes is 0.
    let mean = if loss.outputs > 1 { 1.0 / loss.outputs as f64 } else { 0.0 };
    for (term, penalty) in loss.penalties(problem).enumerate() {
        for column in (term..size).step_by(width) {
            lower[(column, column)] += penalty;
            (column..size).step_by(width).for_each(|row| lower[(row, column)] -= mean * penalty);
        }
    }
    // An intercept has no penalty. Without this, that of a class far from the others could take any step.
    let floor = least_curvature * loss.weakest_penalty.min(1.0);
    (width - 1..size).step_by(width).for_each(|at| lower[(at, at)] += floor);
    Cholesky::new(lower, 0.0)
}

fn free_outputs(loss: &Loss) -> usize {
    loss.outputs - usize::from(loss.outputs > 1)
}

/// The derivative of the whole table's [`Loss::sums`] at a `point` in the frame, with nothing left out.
pub fn curvature(loss: &Loss, point: &[f64]) -> Matrix {
    let lower = lower_blocks(&loss.precise(), &loss.framed(), point, 0.0, loss.outputs);
    Matrix::from_fn(point.len(), point.len(), |row, column| lower[(row.max(column), row.min(column))])
}

/// Two outputs, and the lower triangle of their sum. An output twice stands for itself against all the others.
type PairSum<T> = ((usize, usize), Mat<T>);

fn pair_sums<T: Real>(
    pass: &Pass<T>,
    problem: &Problem,
    point: &[f64],
    slight: f64,
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Vec<PairSum<T>> {
    let (width, outputs) = (problem.width(), pass.loss.outputs);
    let mut blocks: Vec<_> = pairs.map(|pair| (pair, Mat::<T>::zeros(width, width))).collect();
    let (design, columns) = (pass.columns, Vec::from_iter(problem.columns()));
    pass.each_block(
        &pass.loss.in_frame(&[(problem, point)]),
        0..pass.loss.rows(),
        if design.is_dense() { BLOCK } else { pass.loss.rows() },
        |rows, probabilities| {
            T::softmax(probabilities, probabilities.len() / outputs);
            let of = |output: usize| {
                &probabilities[output.min(outputs - 1) * (probabilities.len() / outputs)..][..rows.len()]
            };
            blocks.par_iter_mut().for_each(|((earlier, later), block)| {
                let is_own = outputs == 1 || earlier == later;
                let both =
                    |(&first, &second): (&T, &T)| first * if is_own { T::of(1.0) - second } else { second };
                let mut weights: Vec<T> = of(*earlier).iter().zip(of(*later)).map(both).collect();
                pass.weigh_run(problem, &mut weights, rows.clone());
                let (kept, roots) = weighty_rows(&weights, slight);
                if design.is_dense() {
                    return T::add_square(
                        block,
                        T::of(1.0),
                        &design.weighted(&columns, rows.start, &kept, &roots),
                    );
                }
                let products = design.products(&kept, &roots);
                *block = Mat::from_fn(width, width, |down, across| {
                    T::of(products[(columns[down], columns[across])])
                });
            });
        },
    );
    blocks
}

/// The curvature of the first few `outputs`, in its lower triangle at least.
fn lower_blocks<T: Real>(
    pass: &Pass<T>,
    problem: &Problem,
    point: &[f64],
    slight: f64,
    outputs: usize,
) -> Matrix {
    let width = problem.width();
    let mut hessian = Matrix::zeros(outputs * width, outputs * width);
    // A single output is paired with the class that it stands against.
    let pairs =
        (0..pass.loss.outputs.max(2)).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    for ((earlier, later), block) in pair_sums(pass, problem, point, slight, pairs) {
        let signs = [(earlier, earlier, 1.0), (later, later, 1.0), (later, earlier, -1.0)];
        for (down, across, sign) in signs.into_iter().filter(|&(down, ..)| down < outputs) {
            for column in 0..width {
                let sums = &mut hessian.col_as_slice_mut(across * width + column)[down * width..][..width];
                let lower = sums[column..].iter_mut().zip(&block.col_as_slice(column)[column..]);
                lower.for_each(|(sum, &part)| *sum += sign * part.into());
                if down > across {
                    (0..column).for_each(|row| sums[row] += sign * block[(column, row)].into());
                }
            }
        }
    }
    hessian
}

/// The rows whose `weights` are above the `slight` share of their mean, and the roots of those.
fn weighty_rows<T: Real>(weights: &[T], slight: f64) -> (Vec<u32>, Vec<T>) {
    let (mut sums, (blocks, rest)) = ([T::default(); 8], weights.as_chunks::<8>());
    blocks.iter().for_each(|block| sums.iter_mut().zip(block).for_each(|(sum, &weight)| *sum += weight));
    let total: f64 = sums.iter().chain(rest).map(|&sum| sum.into()).sum();
    let (least, mut rows, mut kept) =
        (T::of(slight * total / weights.len() as f64), vec![0_u32; weights.len()], 0);
    for (&weight, row) in weights.iter().zip(0..) {
        rows[kept] = row;
        kept += usize::from(weight > least);
    }
    rows.truncate(kept);
    let roots = rows.iter().map(|&row| T::of(weights[row as usize].into().sqrt())).collect();
    (rows, roots)
}
