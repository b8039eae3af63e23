//! The features that a node tries, in an order that its path fixes.

use foldwise_core::hash::{below, mix};

use super::search::Path;

/// A shuffle of the features that goes only as far as a node needs, and is then undone.
pub struct Draws {
    order: Vec<u32>,
    swaps: Vec<usize>,
    /// A node that tries every feature takes them as they come.
    is_shuffled: bool,
}

impl Draws {
    /// For nodes that try at least `wanted` of the `features`.
    pub fn new(features: usize, wanted: usize) -> Self {
        Self { order: (0..features as u32).collect(), swaps: Vec::new(), is_shuffled: wanted < features }
    }

    /// The feature of the node at `path` in its `draw`th place. A node asks for each in turn, from 0.
    #[inline]
    pub fn feature(&mut self, path: Path, draw: usize) -> u32 {
        if self.is_shuffled {
            while self.swaps.len() > draw {
                let drawn = self.swaps.pop().unwrap_or_default();
                self.order.swap(self.swaps.len(), drawn);
            }
            let drawn = draw + below(mix(path.hash, 2 + draw as u64), self.order.len() - draw);
            self.order.swap(draw, drawn);
            self.swaps.push(drawn);
        }
        self.order[draw]
    }
}
