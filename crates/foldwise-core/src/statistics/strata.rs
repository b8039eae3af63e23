//! The score interval of a weighted sum of shares, after Mee (1984).
//!
//! As in Wilson's interval, the variance is that at the bound, and not the observed one. So a stratum whose rows
//! are all right, or all wrong, still counts.

pub(crate) struct Stratum {
    pub rows: f64,
    /// The share of them that are right.
    pub share: f64,
    /// How much higher the sum is with all of them right than with none; above 0.
    pub span: f64,
}

/// How far the interval reaches below the sum, and above it.
pub(crate) fn margins(strata: &[Stratum], critical: f64) -> [f64; 2] {
    [fall(strata, critical, |share| share), fall(strata, critical, |share| 1.0 - share)]
}

/// How far the sum of each stratum's `side` can fall.
fn fall(strata: &[Stratum], critical: f64, side: fn(f64) -> f64) -> f64 {
    // The likeliest shares for a lower sum follow from one multiplier, and give that sum's fall and variance.
    let under = |multiplier: f64| {
        strata.iter().fold((0.0, 0.0), |(fall, variance), &Stratum { rows, share, span }| {
            let (tilt, seen) = (multiplier * span / rows, side(share));
            let root = ((1.0 - tilt).powi(2) + 4.0 * tilt * (1.0 - seen)).sqrt();
            let likeliest = 2.0 * seen / (1.0 + tilt + root);
            (fall + span * (seen - likeliest), variance + span * span * likeliest * (1.0 - likeliest) / rows)
        })
    };
    let most_variance: f64 = strata.iter().map(|stratum| stratum.span.powi(2) / stratum.rows / 4.0).sum();
    let (least, mut inside) = (critical / most_variance.sqrt(), 1.0);
    for halvings in 1..=20 {
        let next = inside - 0.5_f64.powi(halvings);
        if (least / next).powi(2) * under(least / next).1 <= critical * critical {
            inside = next;
        }
    }
    under(least / inside).0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Newcombe (1998), table II, method 5: Mee's intervals for a difference of two shares.
    #[test]
    fn a_difference_of_shares_gets_the_published_interval() {
        let cases = [
            ([56.0, 70.0, 48.0, 80.0], [0.0533, 0.3377]),
            ([9.0, 10.0, 3.0, 10.0], [0.1821, 0.8370]),
            ([5.0, 56.0, 0.0, 29.0], [-0.0313, 0.1926]),
            ([10.0, 10.0, 0.0, 20.0], [0.7225, 1.0]),
        ];
        for ([hits, rows, other_hits, other_rows], expected) in cases {
            let (share, other) = (hits / rows, other_hits / other_rows);
            let strata = [(rows, share), (other_rows, 1.0 - other)];
            let [down, up] =
                margins(&strata.map(|(rows, share)| Stratum { rows, share, span: 1.0 }), 1.959_964);
            let found = [share - other - down, share - other + up];
            assert!((0..2).all(|end| (found[end] - expected[end]).abs() < 1e-4), "{found:?}");
        }
    }
}
