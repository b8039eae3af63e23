//! How one metric's values are written, so that a column lines up on its decimal point.

use foldwise_core::Metric;
use foldwise_core::document::{Document, Estimate};

use crate::grid::Cell;
use crate::number::UNDEFINED;

/// The number of decimals of one metric.
#[derive(Clone, Copy)]
pub struct Notation {
    places: usize,
}

impl Notation {
    /// For a metric with no unit.
    pub const SHARE: Self = Self { places: 3 };

    /// Three decimals, or four digits of the least value when the target's unit makes it large or tiny.
    pub fn of(document: &Document, metric: &str) -> Self {
        let values = document.results.iter().filter_map(|scores| scores.value(metric));
        match values.filter(|value| *value > 0.0).reduce(f64::min) {
            Some(least)
                if Metric::parse(metric).is_ok_and(Metric::has_units) && !(0.1..10.0).contains(&least) =>
            {
                Self { places: (3.0 - least.log10().floor()).max(0.0) as usize }
            }
            _ => Self::SHARE,
        }
    }

    pub fn number(self, value: f64) -> String {
        if value != 0.0 && (self.places > 7 || value.abs() >= 1e9) {
            return format!("{value:.3e}");
        }
        let written = format!("{value:.*}", self.places.min(7));
        // A small negative value rounds to zero, which has no sign.
        if written.bytes().all(|byte| b"-0.".contains(&byte)) { written.replace('-', "") } else { written }
    }

    pub fn value(self, value: Option<f64>) -> Cell {
        let Some(value) = value else { return UNDEFINED.into() };
        let mut cell = Cell::from(self.number(value));
        cell.number = Some(value);
        cell
    }

    /// The value, and the standard deviation over splits where there is one.
    pub fn with_deviation(self, estimate: Option<&Estimate>) -> Cell {
        match estimate.map_or((None, None), |estimate| (estimate.value, estimate.sd)) {
            (Some(value), Some(sd)) => format!("{} ± {}", self.number(value), self.number(sd)).into(),
            (value, _) => self.value(value),
        }
    }

    pub fn interval(self, interval: Option<[f64; 2]>) -> Cell {
        let written = |[low, high]: [f64; 2]| format!("[{}, {}]", self.number(low), self.number(high));
        interval.map_or(UNDEFINED.to_owned(), written).into()
    }
}
