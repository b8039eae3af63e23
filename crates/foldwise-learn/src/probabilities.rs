//! Predictions from each class's log-odds, for the models that compute those.

use foldwise_core::{Predictions, Row, ScoreKind};
use foldwise_numeric::softmax::softmax;

/// How many rows are scored at a time.
pub const BATCH: usize = 256;

/// Classes whose probabilities differ by less than this share are tied: the gap is rounding.
const TIE: f64 = 1e-11;

/// Predicts `rows` in batches. `score` fills one slice of log-odds per class, −∞ for an absent class.
pub fn from_margins(
    rows: &[Row],
    classes: usize,
    mut score: impl FnMut(&[Row], &mut [&mut [f64]]),
) -> Predictions {
    let mut scores = Vec::with_capacity(rows.len() * classes);
    for rows in rows.chunks(BATCH) {
        let stride = rows.len().next_multiple_of(8);
        let mut margins = vec![0.0; stride * classes];
        let mut by_class: Vec<&mut [f64]> =
            margins.chunks_exact_mut(stride).map(|margins| &mut margins[..rows.len()]).collect();
        score(rows, &mut by_class);
        softmax(&mut margins, stride);
        let first = scores.len();
        scores.resize(first + rows.len() * classes, 0.0);
        for (class, shares) in margins.chunks_exact(stride).enumerate() {
            let rows = scores[first..].chunks_exact_mut(classes);
            rows.zip(shares).for_each(|(row, &share)| row[class] = share);
        }
    }
    let winner = |scores: &[f64]| {
        let highest =
            scores.iter().fold(0.0, |highest, &score| if score > highest { score } else { highest });
        scores.iter().position(|&score| score >= highest * (1.0 - TIE)).unwrap_or(0) as f64
    };
    let values = scores.chunks_exact(classes).map(winner).collect();
    Predictions { values, scores, score_kind: ScoreKind::Probability, ..Predictions::default() }
}
