//! Every vector loop against plain arithmetic, on this processor's instructions and the portable ones.

mod algebra;
mod kernels;
mod neighbours;
mod trees;

use std::cell::Cell;

use crate::points::Points;

thread_local! {
    pub static PORTABLE: Cell<bool> = const { Cell::new(false) };
}

fn on_every_path(check: impl Fn()) {
    for portable in [false, true] {
        PORTABLE.set(portable);
        check();
    }
}

fn noise(count: usize, seed: usize) -> Vec<f32> {
    (0..count).map(|i| (((i + 1000 * seed) as f64 * 12.9898).sin() * 43758.5453).fract() as f32).collect()
}

fn points(coordinates: &[f32], dimensions: usize) -> Points {
    let mut points = Points::zeros(coordinates.len() / dimensions, dimensions);
    coordinates.chunks(dimensions).enumerate().for_each(|(point, at)| points.set(point, at.iter().copied()));
    points
}
