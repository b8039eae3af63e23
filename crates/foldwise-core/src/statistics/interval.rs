//! Intervals from a variance, shaped so that they stay inside the metric's range.

/// Wilson's interval for a `share` of `rows`, which need not be a whole number.
pub(crate) fn wilson(share: f64, rows: f64, critical: f64) -> [f64; 2] {
    let pull = critical * critical / rows;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    [(centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0)]
}

/// The rows of which a plain `share` would have this `variance` (Korn and Graubard, 1998).
pub(crate) fn effective_rows(share: f64, variance: f64) -> f64 {
    share * (1.0 - share) / variance
}

/// The interval of a positive `value` whose logarithm is close to normal.
pub(crate) fn logarithmic(value: f64, variance: f64, critical: f64) -> [f64; 2] {
    let factor = (critical * variance.sqrt() / value).exp();
    [value / factor, value * factor]
}

/// The upper end of that interval once `value` has one more part of size `unseen`, whose variance is `inflation` times
/// its square. `value` is the `power`th root of the sum that gets that part.
pub(crate) fn upper_with_unseen(
    value: f64,
    variance: f64,
    critical: f64,
    [unseen, inflation, power]: [f64; 3],
) -> f64 {
    let (more, spread) = (power * unseen / value, power * variance.sqrt() / value);
    let [_, high] = logarithmic(1.0 + more, spread * spread + inflation * more * more, critical);
    value * high.powf(power.recip())
}

/// The degrees of freedom of a variance from the `pulls` of this many `units`: all of those where the pulls are
/// normal, and fewer as their kurtosis rises.
pub(crate) fn freedom_of_variance(pulls: &[f64], units: usize) -> f64 {
    let squares = super::sum_of_squares(pulls);
    let kurtosis = pulls.len() as f64 * pulls.iter().map(|pull| (pull * pull / squares).powi(2)).sum::<f64>();
    (units as f64 / (kurtosis - 2.0).max(1.0)).max(2.0)
}
