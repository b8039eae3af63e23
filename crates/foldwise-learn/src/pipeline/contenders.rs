//! The features that some left-out row could have selected. The others need no score in any split.
//!
//! A feature's rank follows the length of its sums by class, each over the root of its class's size, divided by its
//! spread. Leaving out a row whose cell is `z` from the mean moves that length by at most `z` times the row's weight,
//! over the root of what remains of its class. It takes `z² n / (n − 1)` from the sum of squares.

use foldwise_core::table::number::extent;

use super::select::{Sums, centre, highest, rounding};
use crate::method::{Training, Truth};
use crate::preprocess::{Encoder, Preprocessing, Term};

/// A feature contends if one row holds all but this share of its sum of squares.
const LEAST_REMAINDER: f64 = 1e-3;

/// The positions, ascending, of every feature that can be among the `count` best on all the rows but one.
pub fn contenders(whole: &Training, count: usize, preprocessing: Preprocessing) -> Vec<usize> {
    let (terms, centre) = (Encoder::fit(whole, preprocessing).terms, centre(whole));
    let (sums, rows) = (Sums::new(whole, &terms, centre), whole.rows.len() as f64);
    let farthest =
        |cells: &[f64], from: f64| extent(cells).map_or(0.0, |(low, high)| (high - from).max(from - low));
    let heaviest = match (whole.target, centre) {
        (Truth::Numbers(numbers), Some(centre)) => farthest(numbers, centre),
        _ => 1.0,
    };
    // A class of one row adds nothing once that row is gone, which the bounds do not allow for.
    let fewest = sums.counts.iter().copied().filter(|&count| count > 0).min().unwrap_or(0) as f64;
    let growth = rows / (rows - 1.0);
    let bounds = |place: usize, term: &Term| {
        let far = farthest(&whole.features[term.feature].values, term.mean);
        let (most, least) = (term.variance * growth, (term.variance - far * far / (rows - 1.0)) * growth);
        let reach = heaviest * far * growth / (fewest - 1.0).sqrt() + sums.size * rounding(term);
        let length = sums.explained(place).sqrt();
        let highest = (length * (fewest / (fewest - 1.0)).sqrt() + reach) / least.sqrt();
        let is_plain = term.level.is_none() && !term.has_gaps(whole.features);
        (is_plain && least > LEAST_REMAINDER * most && highest.is_finite())
            .then_some(((length - reach) / most.sqrt(), highest))
    };
    let (mut least, mut most) = (vec![0.0; whole.features.len()], vec![f64::INFINITY; whole.features.len()]);
    for (place, term) in terms.iter().enumerate() {
        if let Some(bounds) = bounds(place, term) {
            (least[term.feature], most[term.feature]) = bounds;
        }
    }
    let bar = highest(&least, count).into_iter().map(|feature| least[feature]).fold(f64::INFINITY, f64::min);
    (0..most.len()).filter(|&feature| most[feature] >= bar).collect()
}
