//! Rows ordered by their score for one class, as far as AUC and average precision need.
//!
//! Only the rows of the class are sorted. Every other row that reaches them is placed among them by binary
//! search, so many classes together cost little more than one sort.

use std::hint::select_unpredictable;

use crate::Row;
use crate::plan::rows_where;
use crate::table::number::{any_of, of_sort_key, sort_key};
use crate::task::pick;

/// Odd steps are the distinct scores of the class's rows, ascending; even steps are the gaps.
pub(crate) struct Ranking {
    pub class: usize,
    pub steps: Vec<Sides>,
    pub total: Sides,
    /// The lowest step that holds a row. With many classes it holds most of them.
    pub lowest_step: usize,
    /// The rows above that step, and the step of each.
    pub higher_rows: Vec<Row>,
    pub higher_steps: Vec<u32>,
}

/// One number for the rows of the class, and one for the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    pub positive: f64,
    pub negative: f64,
}

impl Sides {
    /// `members` among `rows`, unless a side is empty.
    fn of(members: usize, rows: usize) -> Option<Self> {
        (1..rows)
            .contains(&members)
            .then(|| Self { positive: members as f64, negative: (rows - members) as f64 })
    }
}

impl Ranking {
    /// Ranks rows by their `scores` for `class`. `None` when all rows or none are its `members`, or one of
    /// those has no score.
    pub fn new(class: usize, scores: &[f64], members: &[Row]) -> Option<Self> {
        let total = Sides::of(members.len(), scores.len())?;
        let mut keys: Vec<i64> = members.iter().map(|&row| sort_key(scores[row as usize])).collect();
        keys.sort_unstable();
        let (mut counts, mut cuts) = (vec![[0_u32; 2]], Vec::with_capacity(keys.len()));
        for equal in keys.chunk_by(|a, b| a == b) {
            cuts.push(Some(of_sort_key(equal[0])).filter(|cut| !cut.is_nan())?);
            counts.extend([[0, equal.len() as u32], [0, 0]]);
        }
        let least = cuts[0];
        let lowest_step = usize::from(!any_of(scores, |score| score < least));
        let higher_rows = match lowest_step {
            0 => rows_where(scores, |&score| score >= least),
            _ => rows_where(scores, |&score| score > least),
        };
        let higher_steps = steps_among(cuts, &pick(scores, &higher_rows));
        higher_steps.iter().for_each(|&step| counts[step as usize][0] += 1);
        counts[lowest_step][0] = (scores.len() - higher_rows.len()) as u32;
        let sides = |&[all, positive]: &[u32; 2]| Sides {
            positive: positive.into(),
            negative: (all - positive).into(),
        };
        Some(Self {
            class,
            steps: counts.iter().map(sides).collect(),
            total,
            lowest_step,
            higher_rows,
            higher_steps,
        })
    }

    /// The same for `rows` rows that all have one score.
    pub fn tied(class: usize, rows: usize, members: &[Row]) -> Option<Self> {
        let total = Sides::of(members.len(), rows)?;
        let steps = vec![Sides::default(), total, Sides::default()];
        Some(Self { class, steps, total, lowest_step: 1, higher_rows: Vec::new(), higher_steps: Vec::new() })
    }

    /// The rows at each step, with the rows below it.
    pub fn ascend(&self) -> impl Iterator<Item = (Sides, Sides)> {
        let mut below = Sides::default();
        self.steps.iter().map(move |&here| {
            let above =
                Sides { positive: below.positive + here.positive, negative: below.negative + here.negative };
            (here, std::mem::replace(&mut below, above))
        })
    }
}

/// The step of each of `scores`. Several searches run in step, so that none waits for its own loads.
fn steps_among(mut cuts: Vec<f64>, scores: &[f64]) -> Vec<u32> {
    const TOGETHER: usize = 8;
    // No score is above the padding, or equal to it.
    cuts.resize((cuts.len() + 1).next_power_of_two(), f64::NAN);
    let search = |scores: &[f64; TOGETHER]| -> [u32; TOGETHER] {
        let (mut belows, mut stride) = ([0; TOGETHER], cuts.len() / 2);
        while stride > 0 {
            let probes = &cuts[stride - 1..];
            for (below, &score) in belows.iter_mut().zip(scores) {
                *below = select_unpredictable(probes[*below] < score, *below + stride, *below);
            }
            stride /= 2;
        }
        std::array::from_fn(|place| {
            2 * belows[place] as u32 + u32::from(cuts[belows[place]] == scores[place])
        })
    };
    let (blocks, rest) = scores.as_chunks();
    let last = std::array::from_fn(|place| rest.get(place).copied().unwrap_or_default());
    let mut steps = blocks.iter().chain([&last]).map(search).collect::<Vec<_>>().into_flattened();
    steps.truncate(scores.len());
    steps
}
