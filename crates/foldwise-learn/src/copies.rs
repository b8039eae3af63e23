//! Telling rows apart by what they hold, and not by where they stand.

use foldwise_core::hash::{mix, mix_number, mix_text};

use crate::method::{Training, Truth};

/// A hash of each training row's cells and target. Categories and classes count by name, so a row
/// hashes alike in every table that holds it.
pub fn row_hashes(training: &Training) -> Vec<u64> {
    let by_name = |names: &[String]| -> Vec<u64> { names.iter().map(|name| mix_text(0, name)).collect() };
    let rows = || training.rows.iter().map(|&row| row as usize);
    let mut hashes: Vec<u64> = match training.target {
        Truth::Classes { labels, names } => {
            let names = by_name(names);
            rows().map(|row| names[labels[row] as usize]).collect()
        }
        Truth::Numbers(numbers) => rows().map(|row| mix_number(0, numbers[row])).collect(),
    };
    for feature in training.features {
        let levels = feature.levels.as_ref().map(|levels| by_name(levels));
        for (hash, row) in hashes.iter_mut().zip(rows()) {
            let cell = feature.values[row];
            *hash = match &levels {
                Some(levels) if !cell.is_nan() => mix(*hash, levels[cell as usize]),
                _ => mix_number(*hash, cell),
            };
        }
    }
    hashes
}
