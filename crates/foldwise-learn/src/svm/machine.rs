//! One problem for the solver: a pair of classes, or a whole regression.

use foldwise_core::{Feature, Result, Row, Watch};
use foldwise_numeric::points::{Points, padded};
use foldwise_numeric::rbf::longest_allowed;

use super::Svm;
use super::cache::RowCache;
use super::geometry::Geometry;
use super::solver::Solver;
use super::state::{Limits, State};
use crate::method::{Training, Truth};
use crate::preprocess::Encoder;

/// A class whose rows have the target +1, and a later one whose rows have −1. A regression has
/// only the first, which holds all its rows.
pub type Pair = (usize, Option<usize>);

/// The pairs among the classes that have `members`.
pub fn pairs(target: Truth, members: &[Vec<Row>]) -> Vec<Pair> {
    if target.classes().is_none() {
        return vec![(0, None)];
    }
    let present = || (0..members.len()).filter(|&class| !members[class].is_empty());
    present()
        .flat_map(|first| {
            present().filter(move |&second| second > first).map(move |second| (first, Some(second)))
        })
        .collect()
}

pub fn coordinates<'a>(
    space: &'a Encoder,
    features: &'a [Feature],
    row: Row,
) -> impl Iterator<Item = f32> + 'a {
    space.row(features, row).map(narrowed)
}

pub fn points_of(space: &Encoder, features: &[Feature], rows: &[Row]) -> Points {
    let mut points = Points::zeros(rows.len(), space.terms.len());
    for (axis, term) in space.terms.iter().enumerate() {
        let (term, cells) = (*term, &features[term.feature].values[..]);
        points.set_axis(axis, rows, |row| narrowed(term.scaled(cells[row as usize])));
    }
    points
}

/// The points of each class's `members`.
pub fn points_by_class(space: &Encoder, features: &[Feature], members: &[Vec<Row>]) -> Vec<Points> {
    members.iter().map(|rows| points_of(space, features, rows)).collect()
}

/// A far outlier is pulled in, so that its squares stay finite.
#[inline]
fn narrowed(coordinate: f64) -> f32 {
    coordinate.clamp(-1e17, 1e17) as f32
}

pub struct Machine {
    /// The rows of the first class, then those of the second.
    pub rows: Vec<Row>,
    pub geometry: Geometry,
    pub targets: Vec<f64>,
    /// The limits when `c` is 1.
    unit_limits: Limits,
    /// The largest of them in size.
    pub widest: f64,
    pub tolerance: f64,
}

/// A multiplier for each row of a machine, and the bias.
pub type Solution = (Vec<f64>, f64);

impl Machine {
    /// The problem of `pair`, given the `members` of each class and their `points`.
    pub fn new(svm: &Svm, training: &Training, members: &[Vec<Row>], points: &[Points], pair: Pair) -> Self {
        let (rows, points) = match pair {
            (first, Some(second)) => {
                ([&members[first][..], &members[second]].concat(), points[first].joined(&points[second]))
            }
            (only, None) => (members[only].clone(), points[only].clone()),
        };
        Self::on_rows(svm, training, rows, points, pair)
    }

    /// The same with the pair's `rows` in any order.
    pub fn on_rows(svm: &Svm, training: &Training, rows: Vec<Row>, points: Points, pair: Pair) -> Self {
        let (targets, (lower, upper)) = rows
            .iter()
            .map(|&row| match (training.target, training.target.class(row)) {
                (Truth::Numbers(numbers), _) => (numbers[row as usize], (-1.0, 1.0)),
                (_, class) if class == pair.0 => (1.0, (0.0, training.class_weight(class))),
                (_, class) => (-1.0, (-training.class_weight(class), 0.0)),
            })
            .unzip();
        let tolerance = svm.tolerance(training.target.summary(&rows));
        let unit_limits = Limits { lower, upper, epsilon: svm.epsilon.unwrap_or(0.0) };
        let widest = unit_limits
            .upper
            .iter()
            .chain(&unit_limits.lower)
            .fold(0.0, |widest, limit| limit.abs().max(widest));
        Self {
            rows,
            geometry: Geometry::new(svm.shape.kernel(), points),
            targets,
            unit_limits,
            widest,
            tolerance,
        }
    }

    pub fn limits(&self, c: f64) -> Limits {
        let times_c = |limits: &[f64]| limits.iter().map(|limit| limit * c).collect();
        Limits {
            lower: times_c(&self.unit_limits.lower),
            upper: times_c(&self.unit_limits.upper),
            ..self.unit_limits
        }
    }

    /// Solves for each of the ascending `costs`, starting each from the last solution scaled up.
    pub fn solve_path(&mut self, costs: &[f64], watch: &Watch) -> Result<Vec<Solution>> {
        self.geometry.use_products(longest_allowed(self.widest * costs[costs.len() - 1], self.tolerance));
        self.geometry.tabulate();
        let mut cache = RowCache::new(padded(self.rows.len()));
        let (mut state, mut last_c) =
            (State::new(Vec::new(), self.targets.clone(), &self.unit_limits), costs[0]);
        let mut solve = |&c: &f64| {
            let limits = self.limits(c);
            for (point, target) in self.targets.iter().enumerate() {
                state.set(point, state.multipliers[point] / last_c * c, &limits);
                let value = &mut state.gradients.values[point];
                *value = target - (target - *value) * (c / last_c);
            }
            last_c = c;
            let solver =
                Solver { geometry: &self.geometry, limits: &limits, tolerance: self.tolerance, watch };
            solver.solve(&mut state, &mut cache)?;
            solver.confirm(&mut state, &self.targets, &mut cache)?;
            Ok((state.multipliers.clone(), state.bias))
        };
        costs.iter().map(&mut solve).collect()
    }
}
