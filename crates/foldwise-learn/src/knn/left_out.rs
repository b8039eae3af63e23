//! Splits that lack a few rows. Their scales are near the whole table's, so several share each of its scans.

use foldwise_core::learner::each_split_with;
use foldwise_core::{Predictions, Result, Row};

use super::Knn;
use super::index::Index;
use super::nearest::{Copies, Nearest, Trained};
use super::search::{PACKET, Queries, Scratch, Search};
use crate::method::Job;
use crate::preprocess::{Encoder, Encoders};

/// About how many test rows are searched together.
const TOGETHER: usize = 96;

/// A query must find one more candidate for each row that its split lacks. That repays a pass over the table for each
/// split while the table has this many rows for the square of those.
const ROWS_PER_SQUARE: usize = 32;

struct LeftOut {
    split: usize,
    test: Vec<Row>,
    /// None unless it has the terms of the index.
    encoder: Option<Encoder>,
}

pub fn suits(job: &Job) -> bool {
    let lacks_few = || ROWS_PER_SQUARE * job.mean_tested().pow(2) <= job.plan.rows();
    job.plan.is_leave_one_out() || (job.plan.trains_on_the_rest() && lacks_few())
}

pub fn resample(knn: &Knn, job: &Job, encoders: &Encoders, index: &Index) -> Result<Predictions> {
    let (features, rows) = (job.whole.features, job.whole.rows.len());
    let together = (PACKET / index.encoder.terms.len().max(1)).clamp(1, TOGETHER);
    let (whole, size) = (
        Search::new(index, &index.encoder, knn.k, Copies::Once, together),
        together.div_ceil(job.mean_tested()),
    );
    let batch = |scratch: &mut Scratch, batch: usize| {
        let left_out = |&split: &usize| {
            let test = job.plan.test_rows(split);
            LeftOut { split, encoder: encoders.of_split(split, &test), test }
        };
        let splits: Vec<LeftOut> = job.splits().iter().skip(batch * size).take(size).map(left_out).collect();
        let mut predicted = Predictions::default();
        for run in splits.chunk_by(|a, b| a.encoder.is_some() && b.encoder.is_some()) {
            let vote =
                knn.vote(&job.whole, rows - run.iter().map(|split| split.test.len()).max().unwrap_or(0))?;
            if let [LeftOut { split, test, encoder: None }] = run {
                let encoder = &encoders.with_own_terms(*split, test);
                let split = Trained { index, encoder, k: knn.k, copies: Copies::AllBut(test) };
                for &row in test {
                    vote.cast(
                        Nearest::default().among_all(&split, features, row, vote.need()),
                        &mut predicted,
                    );
                }
                continue;
            }
            let searches: Vec<Search> = run
                .iter()
                .filter_map(|own| {
                    Some(Search::new(index, own.encoder.as_ref()?, knn.k, Copies::AllBut(&own.test), 1))
                })
                .collect();
            let (rows, own): (Vec<Row>, Vec<&Search>) = run
                .iter()
                .zip(&searches)
                .flat_map(|(split, search)| split.test.iter().map(move |&row| (row, search)))
                .unzip();
            let queries = Queries { features, rows: &rows, need: vote.need() };
            whole.run_each(&own, queries, scratch, |nearest| vote.cast(nearest, &mut predicted));
        }
        Ok(predicted)
    };
    each_split_with(0..job.asked.len().div_ceil(size), job.whole.watch, Scratch::default, batch)
        .map(Predictions::join)
}
