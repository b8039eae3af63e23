//! Intervals and tests as formulas over plain numbers. `scoring` decides which of them applies.

pub(crate) mod interval;
pub(crate) mod paired;
pub(crate) mod point632;
pub(crate) mod strata;
pub(crate) mod winner;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance of a false claim that intervals and tests allow.
pub(crate) const LEVEL: f64 = 0.05;

/// The distribution of an estimate's error divided by its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reference {
    Normal,
    /// Student's t with these degrees of freedom.
    Student(f64),
}

impl Reference {
    /// The reference for a mean of `count` observations, and Bessel's correction of its variance.
    pub fn for_mean_of(count: f64) -> (Self, f64) {
        let freedom = (count - 1.0).max(1.0);
        (Self::Student(freedom), 1.0 + 1.0 / freedom)
    }

    /// statrs loses accuracy with very many degrees of freedom, where t is normal anyway.
    fn student(self) -> Option<StudentsT> {
        match self {
            Self::Student(freedom) if freedom < 5_000.0 => StudentsT::new(0.0, 1.0, freedom).ok(),
            _ => None,
        }
    }

    /// The standard errors on each side of a 95% interval.
    pub fn critical(self) -> f64 {
        let upper = 1.0 - LEVEL / 2.0;
        self.student().map_or_else(|| Normal::standard().inverse_cdf(upper), |t| t.inverse_cdf(upper))
    }

    /// The two-sided p-value of `difference`. No difference is no evidence, even with no error.
    pub fn p_value(self, difference: f64, standard_error: f64) -> f64 {
        if difference == 0.0 {
            return 1.0;
        }
        let statistic = (difference / standard_error).abs().min(1e100);
        2.0 * self.student().map_or_else(|| Normal::standard().sf(statistic), |t| t.sf(statistic))
    }
}

/// The mean, or `None` of no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The sum of the squares of `values`, in several lanes so that no addition waits for the last.
#[inline]
pub(crate) fn sum_of_squares(values: &[f64]) -> f64 {
    let (mut sums, (blocks, rest)) = ([0.0; 4], values.as_chunks::<4>());
    for block in blocks {
        sums.iter_mut().zip(block).for_each(|(sum, value)| *sum += value * value);
    }
    rest.iter().fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, value| sum + value * value)
}

/// The sample standard deviation, or `None` of fewer than two values.
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt()).filter(|deviation| deviation.is_finite())
}
