//! Splits that hold out few rows, started from the solution for the whole table.
//!
//! The start only saves steps. Each split is solved on its own kernel, with its own scaler and fills,
//! until its training rows meet the same optimality conditions as in a refit. Its decision values
//! therefore agree within the solver's tolerance, and one so near zero that the tolerance could pick
//! its sign is solved again from nothing, so that the start never decides a label.

use foldwise_core::{Predictions, Result, Row};
use foldwise_numeric::kernel::{self, Kernel};
use foldwise_numeric::points::{Points, padded};
use foldwise_numeric::rbf::longest_allowed;
use rayon::prelude::*;

use super::cache::RowCache;
use super::decision::Decider;
use super::fitted::{SupportVectors, present};
use super::geometry::Geometry;
use super::machine::{Machine, Pair, coordinates, pairs, points_by_class, points_of};
use super::nearby::{Nearby, is_negligible, outside};
use super::perturbation::Perturbation;
use super::poll::Poll;
use super::solver::Solver;
use super::state::{Limits, State};
use super::{CLOSE_CALL, Shape, Svm};
use crate::method::{Job, Training, Truth};
use crate::preprocess::{Encoder, Encoders, Summary};

/// A warm start pays while a split holds out at most one row in this many.
const FEW: usize = 50;

/// With fewer rows in a pair, only a wide split repays the preparation of products.
const MANY_ROWS: usize = 1000;

pub fn suits(job: &Job) -> bool {
    let holds_out_few = || job.plan.test_rows(0).len() * FEW <= job.whole.rows.len();
    job.plan.is_leave_one_out() || (job.plan.trains_on_the_rest() && job.plan.len() >= FEW && holds_out_few())
}

/// What all pairs share.
struct Run<'a> {
    svm: &'a Svm,
    job: &'a Job<'a>,
    encoders: &'a Encoders<'a>,
    space: Encoder,
    has_gaps: Vec<bool>,
    members: Vec<Vec<Row>>,
    points: Vec<Points>,
    /// Of the target, in a regression.
    summary: Option<Summary>,
}

/// A split that is near enough to the whole table.
struct NearSplit {
    index: usize,
    test: Vec<Row>,
    /// The test rows' coordinates in the split's own space.
    queries: Vec<Vec<f32>>,
    perturbation: Perturbation,
    tolerance: f64,
}

pub fn resample(svm: &Svm, job: &Job, encoders: &Encoders) -> Result<Predictions> {
    let whole = &job.whole;
    let (space, members) =
        (svm.sparse_space(encoders.whole.clone(), whole), whole.target.by_class(whole.rows));
    let run = Run {
        svm,
        job,
        encoders,
        points: points_by_class(&space, whole.features, &members),
        space,
        has_gaps: encoders.whole.terms.iter().map(|term| term.has_gaps(whole.features)).collect(),
        members,
        summary: whole.target.summary(whole.rows),
    };
    let splits: Vec<Option<NearSplit>> =
        job.splits().par_iter().map(|&index| run.near_split(index)).collect();
    let near: Vec<&NearSplit> = splits.iter().flatten().collect();
    let mut polls: Vec<Poll> =
        near.iter().map(|split| Poll::new(present(whole, &run.members), split.test.len())).collect();
    let pairs = pairs(whole.target, &run.members);
    let share = 1.0 / (splits.len() * pairs.len()) as f64;
    for &pair in pairs.iter().filter(|_| !near.is_empty()) {
        let start = Start::new(&run, pair).ok();
        let poll_split = |scratch: &mut Scratch, (split, poll): (&&NearSplit, &mut Poll)| {
            let is_clear =
                |own: &Vec<f64>| pair.1.is_none() || own.iter().all(|decision| decision.abs() >= CLOSE_CALL);
            // Only a refit's failure is the model's.
            let warm = start.as_ref().and_then(|start| start.decide(split, scratch, &run).ok());
            let decisions = warm.filter(is_clear).map_or_else(|| run.decide_from_nothing(split, pair), Ok)?;
            decisions.into_iter().enumerate().for_each(|(seat, decision)| poll.add(seat, pair, decision));
            whole.watch.advance(share)
        };
        near.par_iter()
            .zip(&mut polls)
            .with_max_len(64)
            .try_for_each_init(|| Scratch::new(svm), poll_split)?;
    }
    let mut polls = polls.into_iter();
    let polls: Vec<_> = splits
        .iter()
        .zip(job.splits().iter().copied())
        .map(|(split, index)| (split.as_ref().and_then(|_| polls.next()), index))
        .collect();
    let finish = |(poll, index): (Option<Poll>, usize)| match poll {
        Some(poll) => Ok(poll.finish()),
        None => whole.watch.advance(1.0 / splits.len() as f64).and_then(|()| job.refit(svm, index)),
    };
    polls.into_par_iter().map(finish).collect::<Result<Vec<_>>>().map(Predictions::join)
}

impl Run<'_> {
    fn near_split(&self, index: usize) -> Option<NearSplit> {
        let (whole, test) = (&self.job.whole, self.job.plan.test_rows(index));
        let held_out = whole.target.counts(&test);
        if held_out.iter().zip(&self.members).any(|(&count, members)| count > 0 && count == members.len()) {
            return None;
        }
        let mut space = self.svm.space(self.encoders.of_split(index, &test)?);
        // The values that the whole table puts at zero stay there. No shift can change the RBF kernel.
        for (own, whole) in
            space.terms.iter_mut().zip(&self.space.terms).filter(|_| self.svm.shape == Shape::Rbf)
        {
            own.centre = if whole.centre == whole.mean { own.centre } else { whole.centre };
        }
        let summary = match (whole.target, self.summary) {
            (Truth::Numbers(numbers), Some(summary)) => Some(summary.of_split(numbers, self.job.plan, index)),
            _ => None,
        };
        Some(NearSplit {
            index,
            perturbation: Perturbation::new(&self.space, &space, &self.has_gaps)?,
            queries: test.iter().map(|&row| coordinates(&space, whole.features, row).collect()).collect(),
            test,
            tolerance: self.svm.tolerance(summary),
        })
    }

    /// The decision values that a refit gives for one pair.
    fn decide_from_nothing(&self, split: &NearSplit, pair: Pair) -> Result<Vec<f64>> {
        let (whole, svm) = (&self.job.whole, self.svm);
        let encoder = self
            .encoders
            .of_split(split.index, &split.test)
            .unwrap_or_else(|| unreachable!("a near split has an encoder"));
        let (rows, mut members) =
            (self.job.plan.split(split.index).train, vec![Vec::new(); self.members.len()]);
        for class in [pair.0].into_iter().chain(pair.1) {
            members[class] = outside(&self.members[class], &split.test);
        }
        let space = svm.sparse_space(encoder, &Training { rows: &rows, ..*whole });
        let points = points_by_class(&space, whole.features, &members);
        let solutions =
            Machine::new(svm, whole, &members, &points, pair).solve_path(&[svm.c], whole.watch)?;
        let fitted =
            SupportVectors::new(svm.shape, &space, whole, &members, &points, &[(pair, &solutions[0])]);
        Ok(Decider::new(&fitted).decide(whole.features, &split.test).concat())
    }
}

/// One pair solved on the whole table, with its support vectors first.
struct Start {
    machine: Machine,
    limits: Limits,
    state: State,
    supports: usize,
    /// For each row of the table, its point in this pair.
    point_of: Vec<Option<u32>>,
    /// 1 where a point's cell is filled.
    marks: Option<Points>,
    /// For the RBF kernel.
    nearby: Option<Nearby>,
}

struct Scratch {
    state: State,
    geometry: Geometry,
    row: Vec<f32>,
}

impl Scratch {
    fn new(svm: &Svm) -> Self {
        Self {
            state: State::default(),
            geometry: Geometry::new(svm.shape.kernel(), Points::default()),
            row: Vec::new(),
        }
    }
}

impl Start {
    fn new(run: &Run, pair: Pair) -> Result<Self> {
        let (svm, whole) = (run.svm, &run.job.whole);
        let mut unsorted = Machine::new(svm, whole, &run.members, &run.points, pair);
        // A start that is well inside the tolerance leaves room for a split's small change of kernel.
        // Other kernels have a tighter tolerance already, and their rounding could keep the solver from going further.
        unsorted.tolerance /= if svm.shape == Shape::Rbf { 20.0 } else { 1.0 };
        let (multipliers, bias) = unsorted.solve_path(&[svm.c], whole.watch)?.swap_remove(0);
        let mut order: Vec<(Row, f64)> = unsorted.rows.into_iter().zip(multipliers).collect();
        order.sort_by_key(|&(_, multiplier)| multiplier == 0.0);
        let (rows, multipliers): (Vec<Row>, Vec<f64>) = order.into_iter().unzip();
        let supports = multipliers.partition_point(|&multiplier| multiplier != 0.0);

        let points = points_of(&run.space, whole.features, &rows);
        let mut machine = Machine::on_rows(svm, whole, rows, points, pair);
        let marks = run.has_gaps.contains(&true).then(|| marks(whole, &run.space, &machine.rows));
        let mut point_of = vec![None; whole.rows.len()];
        machine.rows.iter().zip(0..).for_each(|(&row, point)| point_of[row as usize] = Some(point));
        let limits = machine.limits(svm.c);
        let mut state = State { bias, ..State::new(multipliers, Vec::new(), &limits) };
        machine.geometry.rebuild_gradients(&mut state, &machine.targets);
        let is_rbf = machine.geometry.kernel == Kernel::Rbf;
        let nearby = is_rbf.then(|| Nearby::new(&machine, &state, supports, marks.as_ref(), &run.has_gaps));
        machine.geometry.use_products(longest_allowed(machine.widest * svm.c, machine.tolerance));
        Ok(Self { machine, limits, state, supports, point_of, marks, nearby })
    }

    /// Solves `split`, and gives the decision value of each of its test rows.
    fn decide(&self, split: &NearSplit, scratch: &mut Scratch, run: &Run) -> Result<Vec<f64>> {
        let Scratch { state, geometry, row } = scratch;
        let tolerance = split.tolerance;
        state.reset_to(&self.state);
        row.resize(state.multipliers.len(), 0.0);
        let points = split.test.iter().filter_map(|&row| self.point_of[row as usize]);
        let mut orphans: Vec<(usize, f64)> =
            points.map(|point| (point as usize, state.retire(point as usize))).collect();
        orphans.retain(|&(_, multiplier)| multiplier != 0.0);

        let perturbation = &split.perturbation;
        let corrected =
            self.nearby.as_ref().and_then(|nearby| Some((nearby, nearby.correct(perturbation, state)?)));
        let is_exact = corrected.is_some_and(|(_, doubt)| is_negligible(doubt, tolerance));
        let stands = is_exact && orphans.is_empty() && state.violation() < tolerance;
        let needed = if stands { self.supports } else { self.machine.rows.len() };
        geometry.points.move_from(
            &self.machine.geometry.points,
            needed,
            self.marks.as_ref(),
            &perturbation.motions,
        );
        if !stands {
            geometry.follow_points();
            if needed >= MANY_ROWS || geometry.is_wide() {
                geometry.use_products(longest_allowed(self.machine.widest * run.svm.c, tolerance));
            }
            if 2 * self.supports > needed {
                geometry.tabulate();
            }
            let changes = self.rehome(&orphans, state, geometry, row);
            let solver = Solver { geometry, limits: &self.limits, tolerance, watch: run.job.whole.watch };
            if let Some((nearby, doubt)) = corrected {
                geometry.apply(changes.into_iter(), &mut state.gradients.values);
                nearby.solve(&solver, &self.machine, perturbation, state, doubt)?;
            } else {
                let cache = &mut RowCache::new(row.len());
                geometry.rebuild_gradients(state, &self.machine.targets);
                solver.mend(state, cache)?;
                solver.confirm(state, &self.machine.targets, cache)?;
            }
        }
        let is_linear = geometry.kernel == Kernel::LINEAR;
        let normal = is_linear.then(|| geometry.weighted_sum(state.multipliers.iter().copied().enumerate()));
        let mut decide = |query: &Vec<f32>| {
            if let Some(normal) = &normal {
                return normal.iter().zip(query).map(|(a, b)| f64::from(a * b)).sum::<f64>() + state.bias;
            }
            kernel::row(geometry.kernel, &geometry.points, query, row);
            kernel::dot(&row[..padded(needed)], &state.multipliers) + state.bias
        };
        Ok(split.queries.iter().map(&mut decide).collect())
    }

    /// Hands each held-out multiplier to the nearest rows that have room, so that all still sum to 0.
    /// Returns every change of a multiplier.
    fn rehome(
        &self,
        orphans: &[(usize, f64)],
        state: &mut State,
        geometry: &Geometry,
        row: &mut [f32],
    ) -> Vec<(usize, f64)> {
        let mut changes = Vec::new();
        for &(orphan, multiplier) in orphans {
            changes.push((orphan, -multiplier));
            geometry.row(orphan, row);
            let (direction, mut left) = (multiplier.signum(), multiplier.abs());
            while left > 1e-12 * multiplier.abs() {
                let ways = if direction > 0.0 { &state.gradients.rising } else { &state.gradients.falling };
                let nearness = row
                    .iter()
                    .zip(ways)
                    .map(|(&kernel, way)| if way.is_finite() { kernel } else { f32::NEG_INFINITY });
                let nearest = nearness
                    .enumerate()
                    .fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best });
                let (home, f32::MIN..) = nearest else { break };
                let length = left.min(state.room(home, direction, &self.limits));
                state.shift(home, direction, length, &self.limits);
                changes.push((home, direction * length));
                left -= length;
            }
        }
        changes
    }
}

fn marks(whole: &Training, space: &Encoder, rows: &[Row]) -> Points {
    let mut marks = Points::zeros(rows.len(), space.terms.len());
    for (point, &row) in rows.iter().enumerate() {
        let cell = |feature: usize| whole.features[feature].values[row as usize];
        marks.set(
            point,
            space.terms.iter().map(|term| f32::from(term.level.is_none() && cell(term.feature).is_nan())),
        );
    }
    marks
}
