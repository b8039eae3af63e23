//! Units that fall in the same cells of the same confusion matrices pull alike under every metric of counts.
//! One of each kind then stands for the others, and a metric's variance costs a pass over those few.

use super::measure::Part;
use super::schedule::Schedule;
use crate::hash::{first_copies, mix};

pub(super) struct Kinds {
    /// For each part, the kind and the cell of each prediction for a unit that stands for its kind.
    pub members: Vec<Vec<(u32, u32)>>,
    /// The number of units of each kind.
    pub sizes: Vec<f64>,
}

impl Kinds {
    /// The kinds among `parts`, unless their predictions have weights.
    pub fn new(parts: &[Part], schedule: &Schedule) -> Option<Self> {
        if parts.iter().any(|part| part.sample.weights().is_some()) {
            return None;
        }
        let cells_of = |part| units_and_cells(part, schedule);
        let mut hashes = vec![0_u64; schedule.units * schedule.repeats()];
        for (part, number) in parts.iter().zip(0..) {
            let marks: Vec<u64> = (0..part.sample.confusion().cells.len() as u64)
                .map(|cell| mix(mix(0, number), cell))
                .collect();
            cells_of(part)
                .for_each(|(unit, cell)| hashes[unit] = hashes[unit].wrapping_add(marks[cell as usize]));
        }
        let (mut kinds, mut sizes) = (first_copies(&hashes), Vec::new());
        // A unit that stands for its kind gets that kind's number, and the others none.
        for unit in 0..kinds.len() {
            let first = kinds[unit] as usize;
            kinds[unit] = if first == unit { sizes.len() as u32 } else { u32::MAX };
            sizes.extend((first == unit).then_some(0_u32));
            sizes[kinds[first] as usize] += 1;
        }
        let members = |part| {
            cells_of(part)
                .map(|(unit, cell)| (kinds[unit], cell))
                .filter(|&(kind, _)| kind != u32::MAX)
                .collect()
        };
        Some(Self {
            members: parts.iter().map(members).collect(),
            sizes: sizes.into_iter().map(f64::from).collect(),
        })
    }
}

/// The unit and the cell of each prediction in `part`. Each repeat has units of its own.
fn units_and_cells<'a>(part: &'a Part, schedule: &'a Schedule) -> impl Iterator<Item = (usize, u32)> {
    let (first, units) = part.units(schedule);
    units.iter().zip(part.sample.confusion().codes()).map(move |(&unit, &cell)| (first + unit as usize, cell))
}
