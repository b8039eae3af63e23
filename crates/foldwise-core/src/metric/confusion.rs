//! The cell of the confusion matrix that each prediction falls in. Metrics of counts work on the few
//! cells that are filled, however many the rows or the classes.

use crate::plan::Coded;

pub(crate) struct Confusion {
    /// The true and the predicted class of each cell that holds a prediction.
    pub cells: Vec<(usize, usize)>,
    coded: Coded,
}

impl Confusion {
    pub fn new(labels: &[u32], guesses: &[f64], classes: usize) -> Self {
        let place = |(&label, &guess): (&u32, &f64)| label * classes as u32 + guess as u32;
        let places: Vec<u32> = labels.iter().zip(guesses).map(place).collect();
        let coded = Coded::new(&places);
        let mut held = vec![0; coded.levels()];
        coded.codes.iter().zip(places).for_each(|(&cell, place)| held[cell as usize] = place as usize);
        Self { cells: held.into_iter().map(|place| (place / classes, place % classes)).collect(), coded }
    }

    /// The number of predictions in each cell.
    pub fn counts(&self) -> &[usize] {
        self.coded.counts()
    }

    /// The weight of each cell, given that of each prediction unless all weigh 1.
    pub fn sums(&self, weights: Option<&[f64]>) -> Vec<f64> {
        let Some(weights) = weights else { return self.counts().iter().map(|&count| count as f64).collect() };
        let mut sums = vec![0.0; self.cells.len()];
        self.coded.codes.iter().zip(weights).for_each(|(&cell, weight)| sums[cell as usize] += weight);
        sums
    }

    /// The cell of each prediction.
    pub fn codes(&self) -> &[u32] {
        &self.coded.codes
    }
}
