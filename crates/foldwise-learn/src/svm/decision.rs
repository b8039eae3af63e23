//! The decision values of a fitted model. Pairs share the kernels of each class's support vectors.

use std::borrow::Cow;

use foldwise_core::{Feature, Row};
use foldwise_numeric::kernel;
use foldwise_numeric::points::padded;
use foldwise_numeric::rbf::{self, Lengths, Sources};

use super::fitted::SupportVectors;
use super::geometry::weighted_sum;
use super::machine::points_of;
use super::{Shape, TOLERANCE};

/// How many support vectors' kernels are held at a time.
const VECTORS: usize = 48;

pub struct Decider<'a> {
    model: &'a SupportVectors,
    bunches: Vec<Bunch<'a>>,
}

/// Some support vectors of one class.
struct Bunch<'a> {
    vectors: Vec<Cow<'a, [f32]>>,
    /// The same, where their kernels may come from products.
    sources: Option<Sources>,
    /// Each function that uses them, with the place and the multiplier of each vector that it uses.
    uses: Vec<(usize, Vec<(usize, f64)>)>,
}

impl<'a> Decider<'a> {
    pub fn new(model: &'a SupportVectors) -> Self {
        if model.shape == Shape::Linear {
            return Self {
                model,
                bunches: (0..model.functions.len()).map(|place| Bunch::normal(model, place)).collect(),
            };
        }
        let (size, mut users) = (model.space.terms.len(), vec![Vec::new(); model.vectors.len()]);
        for (place, function) in model.functions.iter().enumerate() {
            function
                .multipliers
                .iter()
                .for_each(|(class, multipliers)| users[*class].push((place, multipliers)));
        }
        // A model does not keep the tolerance of a regression, which follows its target.
        let may_round =
            model.shape == Shape::Rbf && model.functions.iter().all(|function| function.pair.1.is_some());
        let mut bunches = Vec::new();
        for ((count, coordinates), users) in model.vectors.iter().zip(users) {
            for first in (0..*count).step_by(VECTORS) {
                let range = first..(first + VECTORS).min(*count);
                let picks = |multipliers: &[f64]| {
                    multipliers[range.clone()]
                        .iter()
                        .copied()
                        .enumerate()
                        .filter(|(_, by)| *by != 0.0)
                        .collect()
                };
                let mut bunch = Bunch {
                    uses: users.iter().map(|&(place, multipliers)| (place, picks(multipliers))).collect(),
                    vectors: range.map(|vector| coordinates[vector * size..][..size].into()).collect(),
                    sources: None,
                };
                bunch.sources = may_round.then(|| bunch.as_sources()).flatten();
                bunches.push(bunch);
            }
        }
        Self { model, bunches }
    }

    /// For each pair, its decision value for each of `rows`, of which there is at least one.
    pub fn decide(&self, features: &[Feature], rows: &[Row]) -> Vec<Vec<f64>> {
        let (model, length) = (self.model, padded(rows.len()));
        let points = points_of(&model.space, features, rows);
        let (lengths, mut kernels) = (Lengths::of(&points), vec![0.0; VECTORS * length]);
        let mut sums: Vec<Vec<f64>> =
            model.functions.iter().map(|function| vec![function.bias; length]).collect();
        for Bunch { vectors, sources, uses } in &self.bunches {
            let kernels = &mut kernels[..vectors.len() * length];
            match sources {
                Some(sources) => sources.rows(&points, &lengths, kernels),
                None => {
                    for (vector, row) in vectors.iter().zip(kernels.chunks_exact_mut(length)) {
                        kernel::row(model.shape.kernel(), &points, vector, row);
                    }
                }
            }
            uses.iter()
                .for_each(|(place, picks)| kernel::add_rows_precisely(kernels, picks, &mut sums[*place]));
        }
        sums.iter_mut().for_each(|sums| sums.truncate(rows.len()));
        sums
    }
}

impl Bunch<'_> {
    /// The one vector that stands for all those of the linear function at `place`.
    fn normal(model: &SupportVectors, place: usize) -> Self {
        let size = model.space.terms.len();
        let vectors = model.functions[place].multipliers.iter().flat_map(|(class, multipliers)| {
            let points = model.vectors[*class].1.chunks(size.max(1)).map(|point| point.iter().copied());
            points.zip(multipliers.iter().copied())
        });
        Self {
            vectors: vec![weighted_sum(size, vectors).into()],
            sources: None,
            uses: vec![(place, vec![(0, 1.0)])],
        }
    }

    /// None if a vector is too long. A test row may have any length: if it is far longer, its kernels vanish.
    fn as_sources(&self) -> Option<Sources> {
        let multipliers = self.uses.iter().flat_map(|(_, picks)| picks).map(|(_, by)| by.abs());
        let longest = rbf::longest_allowed(multipliers.fold(0.0, f64::max), TOLERANCE);
        let fits = |vector: &Cow<[f32]>| vector.iter().map(|x| x * x).sum::<f32>() <= longest;
        let point = |vector: usize| self.vectors[vector].iter().copied();
        self.vectors.iter().all(fits).then(|| Sources::new(self.vectors.len(), point))
    }
}
