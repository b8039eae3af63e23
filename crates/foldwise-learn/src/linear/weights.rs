//! A fitted model whose outputs are weighted sums of its columns.

use foldwise_core::{Feature, Predictions, Result, Row};
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::design::Design;
use crate::method::Fitted;
use crate::probabilities::{BATCH, from_margins};

#[derive(Serialize, Deserialize)]
pub struct Weights {
    pub basis: Basis,
    /// For each output, the weight of each column.
    pub slopes: Vec<f64>,
    /// One for a regression; else one for each class, −∞ if training lacked it.
    pub intercepts: Vec<f64>,
    pub of_classes: bool,
}

impl Fitted for Weights {
    fn predict(&self, features: &[Feature], rows: &[Row]) -> Result<Predictions> {
        let score = |rows: &[Row], outputs: &mut [&mut [f64]]| {
            let (design, mut sums) =
                (Design::new(&self.basis, features, rows, 0), vec![0.0; rows.len() * outputs.len()]);
            design.multiply(0..rows.len(), &design.runs(&self.slopes), &mut sums, rows.len());
            for ((values, sums), intercept) in
                outputs.iter_mut().zip(sums.chunks(rows.len())).zip(&self.intercepts)
            {
                values.iter_mut().zip(sums).for_each(|(value, sum)| *value = sum + intercept);
            }
        };
        if self.of_classes {
            return Ok(from_margins(rows, self.intercepts.len(), score));
        }
        let mut values = vec![0.0; rows.len()];
        rows.chunks(BATCH)
            .zip(values.chunks_mut(BATCH))
            .for_each(|(rows, values)| score(rows, &mut [values]));
        Ok(Predictions::numbers(values))
    }
}
