//! Rows ordered by their score for one class, as far as AUC and average precision need.
//!
//! Only the rows of the class are sorted. Every other row is placed among them by binary search, so
//! many classes together cost little more than one sort.

use std::hint::select_unpredictable;

use crate::Row;
use crate::task::pick;

/// Odd steps are the distinct scores of the class's rows, ascending; even steps are the gaps.
pub(crate) struct Ranking {
    pub class: usize,
    pub steps: Vec<Sides>,
    pub total: Sides,
    /// The step of each row.
    pub step_of: Vec<u32>,
}

/// One number for the rows of the class, and one for the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    pub positive: f64,
    pub negative: f64,
}

impl Ranking {
    /// Ranks rows by their `scores` for `class`. `None` when all rows or none are its `members`.
    pub fn new(class: usize, scores: &[f64], members: &[Row]) -> Option<Self> {
        if members.is_empty() || members.len() == scores.len() {
            return None;
        }
        let total = Sides { positive: members.len() as f64, negative: (scores.len() - members.len()) as f64 };
        let mut cuts = pick(scores, members);
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup();
        let mut counts = vec![[0_u32; 2]; 2 * cuts.len() + 1];
        let step_of = steps_among(cuts, scores);
        step_of.iter().for_each(|&step| counts[step as usize][0] += 1);
        members.iter().for_each(|&row| counts[step_of[row as usize] as usize][1] += 1);
        let sides = |&[all, positive]: &[u32; 2]| Sides {
            positive: positive.into(),
            negative: (all - positive).into(),
        };
        Some(Self { class, steps: counts.iter().map(sides).collect(), total, step_of })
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
