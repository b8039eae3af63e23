//! Predictions from each class's log-odds, for the models that compute those.

use foldwise_core::{Predictions, Row, ScoreKind};
use foldwise_numeric::softmax::{full_softmax, lanes};

/// How many rows are scored at a time. With a power of two, the classes would compete for the same cache sets.
pub const BATCH: usize = 200;

/// Classes whose probabilities differ by less than this share are tied: the gap is rounding.
const TIE: f64 = 1e-11;

/// Predicts `rows` in batches. `score` fills one slice of log-odds per class, −∞ for an absent class.
pub fn from_margins(
    rows: &[Row],
    classes: usize,
    mut score: impl FnMut(&[Row], &mut [&mut [f64]]),
) -> Predictions {
    let (mut values, mut scores) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len() * classes));
    for rows in rows.chunks(BATCH) {
        let stride = rows.len().next_multiple_of(lanes::<f64>());
        let mut margins = vec![0.0; stride * classes];
        let mut by_class: Vec<&mut [f64]> =
            margins.chunks_exact_mut(stride).map(|margins| &mut margins[..rows.len()]).collect();
        score(rows, &mut by_class);
        full_softmax(&mut margins, stride);
        let first = scores.len();
        scores.resize(first + rows.len() * classes, 0.0);
        for (row, scores) in scores[first..].chunks_exact_mut(classes).enumerate() {
            scores
                .iter_mut()
                .zip(margins.chunks_exact(stride))
                .for_each(|(score, shares)| *score = shares[row]);
        }
        values.extend(&winners(&margins, stride)[..rows.len()]);
    }
    Predictions { values, scores, score_kind: ScoreKind::Probability, ..Predictions::default() }
}

/// For each row the first class with its highest probability, given a run of `rows` for each class.
fn winners(probabilities: &[f64], rows: usize) -> Vec<f64> {
    let (mut highest, mut winners) = (vec![0.0; rows], vec![0.0; rows]);
    for (class, shares) in probabilities.chunks_exact(rows).enumerate().rev() {
        for ((highest, winner), &share) in highest.iter_mut().zip(&mut winners).zip(shares) {
            *winner = if share >= *highest * (1.0 - TIE) { class as f64 } else { *winner };
            *highest = if share > *highest { share } else { *highest };
        }
    }
    winners
}
