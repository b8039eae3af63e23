//! Evening out the classes of the training rows.

use foldwise_core::Row;
use foldwise_core::hash::{below, mix, mix_text};

use crate::method::Training;

/// Weights that give every class the same total, and average 1 over the rows that `counts` counts.
pub fn class_weights(counts: &[usize]) -> Vec<f64> {
    let each = counts.iter().sum::<usize>() as f64 / counts.iter().filter(|&&count| count > 0).count() as f64;
    counts.iter().map(|&count| each / count.max(1) as f64).collect()
}

/// The training rows, and further draws from each class until it is as large as the largest.
pub fn oversample(training: &Training, seed: u64) -> Vec<Row> {
    let members = training.target.by_class(training.rows);
    let largest = members.iter().map(Vec::len).max().unwrap_or(0);
    let mut rows = training.rows.to_vec();
    for (class, members) in members.iter().filter(|members| !members.is_empty()).enumerate() {
        let stream = mix(mix_text(seed, "oversample"), class as u64);
        rows.extend(
            (members.len()..largest).map(|draw| members[below(mix(stream, draw as u64), members.len())]),
        );
    }
    rows.sort_unstable();
    rows
}
