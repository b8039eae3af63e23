//! Rows sorted into numbered buckets: the members of each fold, class or group.

use serde::{Deserialize, Serialize};

use crate::Row;
use crate::task::count_codes;

/// The rows of each bucket, ascending, in two flat lists.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Buckets {
    starts: Vec<u32>,
    rows: Vec<Row>,
}

impl Buckets {
    /// Sorts rows by their `codes`, which are all below `buckets`.
    pub fn new(codes: &[u32], buckets: usize) -> Self {
        let mut starts = vec![0];
        starts.extend(count_codes(codes, buckets).iter().scan(0, |end, &count| {
            *end += count as u32;
            Some(*end)
        }));
        let (mut next, mut rows) = (starts.clone(), vec![0; codes.len()]);
        for (row, &code) in codes.iter().enumerate() {
            rows[next[code as usize] as usize] = row as Row;
            next[code as usize] += 1;
        }
        Self { starts, rows }
    }

    /// One bucket for each of `rows` rows.
    pub fn singles(rows: usize) -> Self {
        Self { starts: (0..=rows as u32).collect(), rows: (0..rows as Row).collect() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, bucket: usize) -> &[Row] {
        &self.rows[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Row]> {
        (0..self.len()).map(|bucket| self.get(bucket))
    }

    /// The rows of all these buckets, ascending.
    pub fn union(&self, buckets: Vec<usize>) -> Vec<Row> {
        let mut rows = buckets.iter().map(|&bucket| self.get(bucket)).collect::<Vec<_>>().concat();
        if buckets.len() > 1 {
            rows.sort_unstable();
        }
        rows
    }

    /// The number of rows in all buckets.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The bucket of each row.
    pub fn codes(&self) -> Vec<u32> {
        let mut codes = vec![0; self.rows.len()];
        for (bucket, rows) in self.iter().enumerate() {
            rows.iter().for_each(|&row| codes[row as usize] = bucket as u32);
        }
        codes
    }
}

/// A class or a group for each row, numbered from 0 with no number unused.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coded {
    pub(crate) codes: Vec<u32>,
    pub(crate) counts: Vec<usize>,
}

impl Coded {
    /// Numbers the distinct `values` in ascending order.
    pub fn new(values: &[u32]) -> Self {
        let levels = values.iter().max().map_or(0, |&highest| highest as usize + 1);
        // A few rows out of a large table have codes too far apart for a look-up table.
        if levels > 4 * values.len() {
            let mut distinct = values.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            let rank = |value: &u32| distinct.partition_point(|lower| lower < value) as u32;
            let codes: Vec<u32> = values.iter().map(rank).collect();
            return Self { counts: count_codes(&codes, distinct.len()), codes };
        }
        let mut counts = count_codes(values, levels);
        let mut used = 0;
        let rank = |&count: &usize| {
            used += u32::from(count > 0);
            used.saturating_sub(1)
        };
        let ranks: Vec<u32> = counts.iter().map(rank).collect();
        counts.retain(|&count| count > 0);
        Self { codes: values.iter().map(|&value| ranks[value as usize]).collect(), counts }
    }

    /// Puts all of `rows` in one class.
    pub(crate) fn constant(rows: usize) -> Self {
        Self { codes: vec![0; rows], counts: vec![rows] }
    }

    /// The number of rows with each distinct value.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    pub(crate) fn levels(&self) -> usize {
        self.counts.len()
    }

    pub(crate) fn buckets(&self) -> Buckets {
        Buckets::new(&self.codes, self.levels())
    }

    pub(crate) fn by_first_appearance(&self) -> Vec<usize> {
        let mut seen = vec![false; self.levels()];
        let codes = self.codes.iter().map(|&code| code as usize);
        codes.filter(|&code| !std::mem::replace(&mut seen[code], true)).take(self.levels()).collect()
    }

    /// Gives each row the item of its class or group.
    pub(crate) fn spread<T: Copy>(&self, items: &[T]) -> Vec<T> {
        crate::task::pick(items, &self.codes)
    }
}
