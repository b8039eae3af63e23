//! Gives the splits of a plan to the descent that shares most between them.

use foldwise_core::{Predictions, Result, Row, Split};
use rayon::prelude::*;

use super::{Design, Grove, Stock, root, sum};
use crate::method::Job;
use crate::trees::Impurity;
use crate::trees::commons::{self, Commons};
use crate::trees::criterion::{Counts, Variance};
use crate::trees::descent::Rider;
use crate::trees::items::Item;
use crate::trees::outing::Outsider;
use crate::trees::votes::keeps_ballot;

impl Grove<'_> {
    /// Predicts the splits of `job`, whose rows are this grove's.
    pub fn resample(&self, design: Design, job: &Job) -> Result<Predictions> {
        if !job.plan.is_leave_one_out() && !commons::suits(job) {
            return job.each_split(|split| self.alone(design, &job.plan.split(split)));
        }
        let rows = self.training.rows;
        let stock = self.stock(rows, rows.len() - 1);
        let tests: Vec<Vec<Row>> = job.splits().iter().map(|&split| job.plan.test_rows(split)).collect();
        let mut absent = tests.clone();
        self.bagging.iter().for_each(|bagging| bagging.last_copies(&mut absent));
        let votes = if job.plan.is_leave_one_out() {
            let rider =
                |(absent, seat): (&Vec<u32>, u32)| Rider { seat, own: self.item(&stock, absent[0], 1) };
            let riders: Vec<Rider> = absent.iter().zip(0..).map(rider).collect();
            self.descend(design, &stock, 0..design.trees, &riders, self.training.watch)?
        } else {
            self.ride_commons(design, &stock, &tests, &absent)?
        };
        let (mut predictions, keeps_ballot, mut seat) =
            (stock.ballot.count(&votes), keeps_ballot(&self.training), 0);
        for (test, &split) in tests.iter().zip(job.splits()) {
            if !keeps_ballot(test) {
                let own = self.alone(design, &job.plan.split(split))?;
                predictions.values[seat..][..test.len()].copy_from_slice(&own.values);
            }
            seat += test.len();
        }
        Ok(predictions)
    }

    /// Predicts a split that shares only the ranks.
    fn alone(&self, design: Design, split: &Split) -> Result<Predictions> {
        let stock = self.stock(&split.train, split.train.len());
        if let Some(budget) = design.budget {
            return self.grow_through(design, &stock, &[budget], &split.test).map(Predictions::join);
        }
        let watch = self.training.watch.part(0.0);
        let votes = self.descend(design, &stock, 0..design.trees, &self.outsiders(&split.test), &watch)?;
        Ok(stock.ballot.count(&votes))
    }

    fn item(&self, stock: &Stock, place: u32, weight: i32) -> Item {
        let position = self.position_of[place as usize];
        Item { position, weight: weight as u32, label: stock.labels[position as usize] }
    }

    /// The summed votes for each of `tests`, of trees that lack the weights of its `absent` places.
    fn ride_commons(
        &self,
        design: Design,
        stock: &Stock,
        tests: &[Vec<Row>],
        absent: &[Vec<u32>],
    ) -> Result<Vec<i64>> {
        let mut seats = 0..;
        let mut outsider = |&place: &u32| Outsider {
            position: self.position_of[place as usize],
            seat: seats.next().unwrap_or(0),
        };
        let riders: Vec<Vec<Outsider>> =
            tests.iter().map(|test| test.iter().map(&mut outsider).collect()).collect();
        let size = seats.start as usize * stock.ballot.width();
        // Threads take whole trees, unless those are too few.
        let parts = rayon::current_num_threads().div_ceil(design.trees);
        let (watch, share) = (self.training.watch, 1.0 / (design.trees * parts) as f64);
        with_criterion!(self, design, stock, |search| {
            let ride = |(mut search, mut votes): (_, Vec<i64>), turn: usize| {
                let root = root(design, turn / parts);
                let weights = stock.weights(root);
                let alight = |criterion: &_, total: &[i64], riders: &[Outsider]| {
                    stock.ballot.cast(criterion, total, riders.iter().map(|rider| rider.seat), &mut votes);
                };
                let mut commons =
                    Commons::new(&mut search, design.budget, (stock.drawn(&weights), root), alight);
                for (absent, riders) in absent.iter().zip(&riders).skip(turn % parts).step_by(parts) {
                    let absent = absent.iter().map(|&place| self.item(stock, place, weights[place as usize]));
                    let mut absent: Vec<Item> = absent.filter(|item| item.weight > 0).collect();
                    commons.ride(&mut absent, &mut riders.clone(), watch)?;
                }
                drop(commons);
                watch.advance(share).map(|()| (search, votes))
            };
            let parts =
                (0..design.trees * parts).into_par_iter().try_fold(|| (search(), vec![0; size]), ride);
            parts.map(|part| part.map(|(_, votes)| votes)).try_reduce(|| vec![0; size], |a, b| Ok(sum(a, b)))
        })
    }
}
