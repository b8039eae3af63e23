//! The count, mean and spread of some numbers, from which a part can be taken away again.
//!
//! The updates are those of Chan, Golub and LeVeque (1983).

use foldwise_core::{Plan, Row};

/// A subtraction that leaves less than this share of the spread has lost too many digits.
const LEAST_REMAINDER: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub count: f64,
    pub mean: f64,
    /// The sum of squared deviations from the mean; exactly 0 when all the numbers are equal.
    pub squares: f64,
}

impl Summary {
    /// Summarises the cells of `column` at `rows` that are not missing.
    #[inline]
    pub fn of(column: &[f64], rows: &[Row]) -> Self {
        let first = rows.iter().map(|&row| column[row as usize]).find(|cell| !cell.is_nan());
        let Some(first) = first else { return Self::default() };
        if rows.len() == 1 {
            return Self { count: 1.0, mean: first, squares: 0.0 };
        }
        // One pass is exact enough unless the first cell is an outlier.
        let rough = Self::around(first, column, rows);
        let is_near = (first - rough.mean).powi(2) * rough.count <= 16.0 * rough.squares;
        if is_near { rough } else { Self::around(rough.mean, column, rows) }
    }

    fn around(origin: f64, column: &[f64], rows: &[Row]) -> Self {
        // Most columns have no missing cell, and are summed without looking for one.
        let sums = sum_gaps::<false>(origin, column, rows).or_else(|| sum_gaps::<true>(origin, column, rows));
        let [count, sum, squares] = sums.unwrap_or([f64::NAN; 3]);
        Self { count, mean: origin + sum / count, squares: (squares - sum * (sum / count)).max(0.0) }
    }

    /// The summary without `part`, unless the subtraction cancels.
    #[inline]
    pub fn without(self, part: Self) -> Option<Self> {
        let count = self.count - part.count;
        if count == 0.0 {
            return Some(Self::default());
        }
        if part.count == 0.0 {
            return Some(self);
        }
        let gap = part.mean - self.mean;
        let squares = self.squares - part.squares - gap * gap * part.count * self.count / count;
        let rest = Self { count, mean: self.mean - gap * part.count / count, squares };
        (squares >= LEAST_REMAINDER * self.squares).then_some(rest)
    }

    /// The summary of one split's training rows, given this one of the whole `column`.
    pub fn of_split(self, column: &[f64], plan: &Plan, split: usize) -> Self {
        let subtracted =
            plan.trains_on_the_rest().then(|| self.without(Self::of(column, &plan.test_rows(split))));
        subtracted.flatten().unwrap_or_else(|| Self::of(column, &plan.split(split).train))
    }

    /// The summary once copies of `fill` have brought the count up to `count`.
    #[inline]
    pub fn filled(self, count: f64, fill: f64) -> Self {
        if self.count == 0.0 {
            return Self { count, mean: fill, squares: 0.0 };
        }
        if self.count == count {
            return self;
        }
        let (gap, share) = (fill - self.mean, (count - self.count) / count);
        Self { count, mean: self.mean + gap * share, squares: self.squares + gap * gap * share * self.count }
    }

    pub fn variance(self) -> f64 {
        self.squares / self.count
    }
}

/// The count, sum and squares of the gaps from `origin`, in several lanes so that no addition waits for
/// the last. None if a cell is missing, unless it `SKIPS` those.
fn sum_gaps<const SKIPS: bool>(origin: f64, column: &[f64], rows: &[Row]) -> Option<[f64; 3]> {
    const LANES: usize = 4;
    let [mut missing, mut sums, mut squares] = [[0.0; LANES]; 3];
    let (blocks, rest) = rows.as_chunks::<LANES>();
    let mut add = |cells: [f64; LANES]| {
        for lane in 0..LANES {
            let gap = cells[lane] - origin;
            let (lack, gap) = if SKIPS && gap.is_nan() { (1.0, 0.0) } else { (0.0, gap) };
            missing[lane] = if SKIPS { missing[lane] + lack } else { 0.0 };
            sums[lane] += gap;
            squares[lane] += gap * gap;
        }
    };
    blocks.iter().for_each(|rows| add(rows.map(|row| column[row as usize])));
    add(std::array::from_fn(|lane| rest.get(lane).map_or(origin, |&row| column[row as usize])));
    let [missing, sum, squares] = [missing, sums, squares].map(|lanes| lanes.iter().sum::<f64>());
    (!sum.is_nan()).then_some([rows.len() as f64 - missing, sum, squares])
}

/// `number` to 36 significant bits, so that two routes to it that differ by rounding agree.
pub fn rounded(number: f64) -> f64 {
    f64::from_bits((number.to_bits() + (1 << 15)) & !0xffff)
}
