//! Where the fields of delimited text go: a store for each position in a row.

use foldwise_core::table::Cells;
use foldwise_core::table::number::{EXACT_WHOLE, NONE, is_missing_number, may_be_zero};

use super::syntax::Fields;

/// Numbers wait in rows until there are this many. Writing to every column in turn would crowd the cache.
const WAITING_ROWS: usize = 32;

/// A column's cells so far.
#[derive(Clone)]
pub enum Store {
    Unwanted,
    Numbers(Vec<f64>),
    /// The column was taken for plain numbers, and is not.
    Failed,
    Text(Cells),
}

impl Store {
    /// Takes the next field, if there is one. A number is written to `waiting`.
    #[inline]
    fn take(&mut self, fields: &mut Fields, waiting: &mut f64) -> bool {
        let number = match self {
            Self::Numbers(_) => match fields.next_number() {
                Some(number) => Some(number).filter(|number| number.abs() < EXACT_WHOLE),
                None => match fields.next() {
                    Some(field) => plain_number(field.trim()),
                    None => return false,
                },
            },
            Self::Text(cells) => return fields.next().map(|field| cells.push(&field)).is_some(),
            Self::Unwanted | Self::Failed => return fields.next().is_some(),
        };
        match number {
            Some(number) => *waiting = number,
            None => *self = Self::Failed,
        }
        true
    }

    /// Makes room for about this many `rows`. The guess may be far too high, so failing is no error.
    pub fn make_room(&mut self, rows: usize) {
        if let Self::Numbers(numbers) = self {
            numbers.try_reserve(rows).ok();
        }
    }

    pub fn append(&mut self, later: &Self) {
        match (&mut *self, later) {
            (Self::Numbers(numbers), Self::Numbers(later)) => numbers.extend_from_slice(later),
            (Self::Text(cells), Self::Text(later)) => cells.append(later),
            (_, Self::Failed) => *self = Self::Failed,
            _ => {}
        }
    }
}

/// The number in a cell that needs no typing, or NaN for a marker of a missing one.
pub fn plain_number(cell: &str) -> Option<f64> {
    let number = fast_float2::parse(cell).ok().filter(|number: &f64| number.abs() < EXACT_WHOLE);
    number.or_else(|| (is_missing_number(cell) && cell != NONE && !may_be_zero(cell)).then_some(f64::NAN))
}

/// Stores that are taking rows.
pub struct Filling {
    stores: Vec<Store>,
    /// How many stores at the start are unwanted.
    passed: usize,
    /// For each position, where the run of numbers that starts there ends.
    run_ends: Vec<usize>,
    waiting: Vec<f64>,
    waiting_rows: usize,
}

impl Filling {
    /// Makes room for `rows` more in `stores`.
    pub fn new(mut stores: Vec<Store>, rows: usize) -> Self {
        let mut run_ends: Vec<usize> = (0..=stores.len()).collect();
        for (position, store) in stores.iter_mut().enumerate().rev() {
            if let Store::Numbers(numbers) = store {
                numbers.reserve(rows);
                run_ends[position] = run_ends[position + 1];
            }
        }
        let passed = stores.iter().take_while(|store| matches!(store, Store::Unwanted)).count();
        let waiting = vec![0.0; rows.min(WAITING_ROWS) * stores.len()];
        Self { stores, passed, run_ends, waiting, waiting_rows: 0 }
    }

    /// Takes a field for each store, and says whether there were enough.
    #[inline]
    pub fn take_row(&mut self, fields: &mut Fields) -> bool {
        if self.waiting_rows == WAITING_ROWS {
            self.flush();
        }
        let (width, mut position) = (self.stores.len(), self.passed);
        let waiting = &mut self.waiting[self.waiting_rows * width..][..width];
        self.waiting_rows += 1;
        if position > 0 && !fields.pass(position) {
            return false;
        }
        loop {
            if self.run_ends[position] > position {
                position += fields.next_decimals(&mut waiting[position..self.run_ends[position]]);
            }
            let Some(store) = self.stores.get_mut(position) else { return true };
            if !store.take(fields, &mut waiting[position]) {
                return false;
            }
            position += 1;
        }
    }

    fn flush(&mut self) {
        let width = self.stores.len();
        let waiting = &self.waiting[..std::mem::take(&mut self.waiting_rows) * width];
        for (position, store) in self.stores.iter_mut().enumerate() {
            if let Store::Numbers(numbers) = store {
                numbers.extend(waiting.chunks_exact(width).map(|row| row[position]));
            }
        }
    }

    pub fn finish(mut self) -> Vec<Store> {
        self.flush();
        self.stores
    }
}
