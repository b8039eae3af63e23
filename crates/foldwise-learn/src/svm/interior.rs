//! A linear kernel's whole problem at once, by Mehrotra's (1992) interior-point method.
//!
//! The kernel has the rank of the columns, so each step solves a system of their size, and the number of steps hardly
//! depends on the data. Pairs crawl where the best slope is near zero, as a whole class then lies on the margin. The
//! result is only a better state: the solver's own test still decides when it is optimal.

use foldwise_core::{Result, Watch};
use foldwise_numeric::matrix::{Cholesky, Matrix, add_scaled, add_square, dot};
use foldwise_numeric::points::Points;

use super::state::{Limits, State};

const MOST_STEPS: usize = 80;
const MOST_AXES: usize = 1000;

/// The share of the way to the boundary that a step may go.
const NEARLY_ALL: f64 = 0.995;

/// The search ends when the mean gap, as a share of a multiplier's limit, is this share of the tolerance.
const LAST_GAP: f64 = 1e-8;

/// Whether this many `steps` on pairs of `points` have cost as much as this method would.
pub fn is_due(steps: usize, points: &Points) -> bool {
    // Both sides are rough nanoseconds. Many points outgrow the cache of kernel rows.
    let (count, axes) = (points.len(), points.dimensions());
    let step = 50 + count / 4 + if count > 3000 { count * axes / 16 } else { 0 };
    (1..=MOST_AXES.min(count / 2)).contains(&axes)
        && steps * step > 45 * count * (60 + 4 * axes + axes * axes / 16)
}

/// A point's multiplier on one side of zero: how far it is from zero and from its limit, and the price of each.
struct Side {
    point: usize,
    sign: f64,
    rooms: [f64; 2],
    prices: [f64; 2],
}

/// The change of a side's first room, and of its prices.
type Move = (f64, [f64; 2]);

impl Side {
    fn gaps(&self) -> [f64; 2] {
        [0, 1].map(|end| self.rooms[end] * self.prices[end])
    }

    /// The inverse of the barrier's curvature.
    fn ease(&self) -> f64 {
        1.0 / (self.prices[0] / self.rooms[0] + self.prices[1] / self.rooms[1])
    }

    /// The share of `change` that would use up a room or a price, inverted.
    fn strain(&self, &(step, prices): &Move) -> f64 {
        let rooms = (-step / self.rooms[0]).max(step / self.rooms[1]);
        rooms.max(-prices[0] / self.prices[0]).max(-prices[1] / self.prices[1])
    }

    fn moved(&self, &(step, prices): &Move, share: f64) -> Self {
        Self {
            rooms: [self.rooms[0] + share * step, self.rooms[1] - share * step],
            prices: [0, 1].map(|end| self.prices[end] + share * prices[end]),
            ..*self
        }
    }
}

struct Problem<'a> {
    /// The points' coordinates, and then a column of ones.
    columns: Matrix,
    start: &'a State,
    epsilon: f64,
}

impl Problem<'_> {
    /// The columns' sums under a weight for each point.
    fn sums(&self, weights: &[f64]) -> Vec<f64> {
        (0..self.columns.ncols()).map(|column| dot(self.columns.col_as_slice(column), weights)).collect()
    }

    /// Each point's value under these `slopes`, the last of which is the bias.
    fn values(&self, slopes: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.columns.nrows()];
        slopes
            .iter()
            .enumerate()
            .for_each(|(column, &slope)| add_scaled(&mut values, slope, self.columns.col_as_slice(column)));
        values
    }

    /// For each point, the sum of `amounts` over its sides.
    fn by_point(&self, sides: &[Side], amounts: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns.nrows()];
        sides.iter().zip(amounts).for_each(|(side, amount)| sums[side.point] += amount);
        sums
    }

    /// How fast the objective falls along each side, and by how much the multipliers' sum has grown.
    fn costs(&self, sides: &[Side], bias: f64) -> (Vec<f64>, f64) {
        let mut changes = self.by_point(sides, sides.iter().map(|side| side.sign * side.rooms[0]));
        add_scaled(&mut changes, -1.0, &self.start.multipliers[..self.columns.nrows()]);
        let mut slopes = self.sums(&changes);
        let excess = std::mem::replace(&mut slopes[self.columns.ncols() - 1], bias);
        let (values, gradients) = (self.values(&slopes), &self.start.gradients.values);
        let cost = |side: &Side| self.epsilon - side.sign * (gradients[side.point] - values[side.point]);
        (sides.iter().map(cost).collect(), excess)
    }

    fn factor(&self, sides: &[Side]) -> Option<Cholesky> {
        let mut roots = self.by_point(sides, sides.iter().map(Side::ease));
        roots.iter_mut().for_each(|ease| *ease = ease.sqrt());
        let (size, mut scaled) = (self.columns.ncols(), self.columns.clone());
        for column in 0..size {
            scaled.col_as_slice_mut(column).iter_mut().zip(&roots).for_each(|(cell, root)| *cell *= root);
        }
        let mut system = Matrix::zeros(size, size);
        add_square(&mut system, 1.0, &scaled);
        // The bias has no penalty. The share keeps collinear columns above the rounding of their sums.
        (0..size).for_each(|at| system[(at, at)] += 1e-14 * system[(at, at)] + f64::from(at + 1 < size));
        Cholesky::new(system, 0.0)
    }

    /// Newton's step for each side and for the bias, towards the gaps that `aims` gives.
    fn direction(
        &self,
        (sides, factor): (&[Side], &Cholesky),
        (costs, excess): (&[f64], f64),
        aims: &[[f64; 2]],
    ) -> (Vec<Move>, f64) {
        let pull = |((side, cost), aim): ((&Side, &f64), &[f64; 2])| {
            aim[0] / side.rooms[0] - aim[1] / side.rooms[1] - cost
        };
        let pulls: Vec<f64> = sides.iter().zip(costs).zip(aims).map(pull).collect();
        let eased = sides.iter().zip(&pulls).map(|(side, pull)| side.sign * pull * side.ease());
        let (sums, last) = (self.sums(&self.by_point(sides, eased)), self.columns.ncols() - 1);
        let mut slopes =
            Matrix::from_fn(last + 1, 1, |at, _| sums[at] + if at == last { excess } else { 0.0 });
        factor.solve(slopes.as_mut());
        let values = self.values(slopes.col_as_slice(0));
        let change = |((side, pull), aim): ((&Side, &f64), &[f64; 2])| {
            let step = (pull - side.sign * values[side.point]) * side.ease();
            let price = |end: usize, step: f64| {
                (aim[end] - side.prices[end] * step) / side.rooms[end] - side.prices[end]
            };
            (step, [price(0, step), price(1, -step)])
        };
        (sides.iter().zip(&pulls).zip(aims).map(change).collect(), slopes[(last, 0)])
    }

    /// One step of predictor and corrector, unless the system is too near singular.
    fn step(&self, sides: &mut [Side], bias: &mut f64, gap: f64) -> Option<()> {
        let (factor, (costs, excess)) = (self.factor(sides)?, self.costs(sides, *bias));
        let toward = |aims: &[[f64; 2]]| {
            let (moves, bias) = self.direction((sides, &factor), (&costs, excess), aims);
            let strain =
                sides.iter().zip(&moves).map(|(side, change)| side.strain(change)).fold(0.0, f64::max);
            (moves, bias, (NEARLY_ALL / strain).min(1.0))
        };
        let (moves, _, share) = toward(&vec![[0.0; 2]; sides.len()]);
        let reached =
            mean_gap(sides.iter().zip(&moves).map(|(side, change)| side.moved(change, share).gaps()));
        let aim = gap * (reached / gap).powi(3);
        let aims: Vec<_> =
            moves.iter().map(|(step, prices)| [aim - step * prices[0], aim + step * prices[1]]).collect();
        let (moves, shift, share) = toward(&aims);
        shift.is_finite().then(|| {
            sides.iter_mut().zip(&moves).for_each(|(side, change)| *side = side.moved(change, share));
            *bias += share * shift;
        })
    }

    /// The multipliers, with those that have a price at their limits, and the sum that they had at the start.
    fn settled(&self, sides: &mut [Side], least_price: f64) -> Option<Vec<f64>> {
        for side in &mut *sides {
            let limit = side.rooms[0] + side.rooms[1];
            match [0, 1].map(|end| side.prices[end] > least_price || side.rooms[end] < 1e-9 * limit) {
                [true, _] => side.rooms = [0.0, limit],
                [_, true] => side.rooms = [limit, 0.0],
                _ => {}
            }
        }
        let (_, excess) = self.costs(sides, 0.0);
        let room = |side: &Side| side.rooms[0].min(side.rooms[1]);
        let share =
            excess / sides.iter().map(room).sum::<f64>().max(1e-12 * sides[0].rooms.iter().sum::<f64>());
        let multipliers = sides.iter().map(|side| side.sign * side.rooms[0] - share * room(side));
        (share.abs() <= 1.0).then(|| self.by_point(sides, multipliers))
    }

    /// How much the objective grows with these `multipliers` in place of the start's.
    fn gain(&self, multipliers: &[f64]) -> f64 {
        let (start, mut changes) = (&self.start.multipliers[..multipliers.len()], multipliers.to_vec());
        add_scaled(&mut changes, -1.0, start);
        let (slopes, size) =
            (self.sums(&changes), |all: &[f64]| all.iter().map(|one| one.abs()).sum::<f64>());
        dot(&changes, &self.start.gradients.values[..changes.len()])
            - dot(&slopes, &slopes) / 2.0
            - self.epsilon * (size(multipliers) - size(start))
    }
}

fn mean_gap(gaps: impl ExactSizeIterator<Item = [f64; 2]>) -> f64 {
    let count = 2.0 * gaps.len() as f64;
    gaps.flatten().sum::<f64>() / count
}

/// Improves `state` if it can, and returns the changes of its multipliers. Gradients are left to the caller.
pub fn solve(
    points: &Points,
    state: &mut State,
    (limits, tolerance): (&Limits, f64),
    watch: &Watch,
) -> Result<Vec<(usize, f64)>> {
    let (mut columns, mut sides) =
        (Matrix::from_fn(points.len(), points.dimensions() + 1, |_, _| 1.0), Vec::new());
    for point in (0..points.len()).filter(|&point| !state.is_retired(point)) {
        points.get(point).enumerate().for_each(|(axis, cell)| columns[(point, axis)] = cell.into());
        for limit in [limits.upper[point], limits.lower[point]].into_iter().filter(|&limit| limit != 0.0) {
            sides.push(Side { point, sign: limit.signum(), rooms: [limit.abs() / 2.0; 2], prices: [0.0; 2] });
        }
    }
    let (problem, mut bias) = (Problem { columns, start: state, epsilon: limits.epsilon }, state.bias);
    let (costs, count) = (problem.costs(&sides, bias).0, sides.len() as f64);
    let spare = tolerance + costs.iter().map(|cost| cost.abs()).sum::<f64>() / count;
    sides
        .iter_mut()
        .zip(costs)
        .for_each(|(side, cost)| side.prices = [cost.max(0.0) + spare, spare - cost.min(0.0)]);
    let last_gap = LAST_GAP * tolerance * sides.iter().map(|side| 2.0 * side.rooms[0]).sum::<f64>() / count;
    for _ in 0..MOST_STEPS {
        watch.check()?;
        let gap = mean_gap(sides.iter().map(Side::gaps));
        if gap < last_gap || problem.step(&mut sides, &mut bias, gap).is_none() {
            break;
        }
    }
    let better = problem.settled(&mut sides, tolerance / 10.0);
    let better = better.filter(|multipliers| problem.gain(multipliers) > 0.0);
    let mut changes = Vec::new();
    for (point, multiplier) in better.into_iter().flatten().enumerate() {
        // Halves of a limit need not add up to it.
        let near = |limit: &f64| (multiplier - limit).abs() <= 1e-12 * limit.abs();
        let multiplier =
            [limits.lower[point], limits.upper[point]].into_iter().find(near).unwrap_or(multiplier);
        if multiplier != state.multipliers[point] {
            changes.push((point, multiplier - state.multipliers[point]));
            state.set(point, multiplier, limits);
        }
    }
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use foldwise_core::hash::{mix, unit};
    use foldwise_numeric::kernel::Kernel;

    use super::*;
    use crate::svm::geometry::Geometry;

    #[test]
    fn one_solve_meets_the_conditions_of_optimality() {
        const ROWS: usize = 600;
        let noise = |row: usize, column: u64| 2.0 * unit(mix(mix(5, column), row as u64)) - 1.0;
        let mut points = Points::zeros(ROWS, 5);
        // The last column repeats the first.
        (0..ROWS).for_each(|row| points.set(row, (0..5).map(|axis| noise(row, axis % 4) as f32)));
        let geometry = Geometry::new(Kernel::LINEAR, points);
        let numbers: Vec<f64> = (0..ROWS).map(|row| 0.4 * noise(row, 0) + noise(row, 9)).collect();
        // Even classes, a rare one that leaves no slope, and a regression.
        for (cut, c) in [(Some(0.0), 1.0), (Some(0.0), 50.0), (Some(0.8), 1.0), (None, 3.0)] {
            let targets: Vec<f64> =
                numbers.iter().map(|&number| cut.map_or(number, |cut| (number - cut).signum())).collect();
            let limit = |sign: f64| {
                targets.iter().map(|&own| if cut.is_none() || own == sign { sign * c } else { 0.0 }).collect()
            };
            let limits = Limits {
                lower: limit(-1.0),
                upper: limit(1.0),
                epsilon: if cut.is_none() { 0.1 } else { 0.0 },
            };
            let mut state = State::new(Vec::new(), targets.clone(), &limits);
            state.retire(7);
            solve(&geometry.points, &mut state, (&limits, 1e-4), &Watch::default()).unwrap();
            geometry.rebuild_gradients(&mut state, &targets);
            assert!(state.violation() < 1e-4, "{cut:?}, {c}");
            assert!(state.multipliers.iter().sum::<f64>().abs() < 1e-9 && state.multipliers[7] == 0.0);
            assert!(
                (0..ROWS)
                    .all(|row| (limits.lower[row]..=limits.upper[row]).contains(&state.multipliers[row]))
            );
        }
    }
}
