//! The SVM's kernels and steps.

use super::{noise, on_every_path, points};
use crate::kernel::{self, Kernel, Response};
use crate::pair_selection::{Gradients, Run, Step, advance, best_partner, start};
use crate::points::{Motion, Points, padded};
use crate::rbf::{self, Lengths, Sources};

fn plain(kernel: Kernel, a: &[f32], b: &[f32]) -> f64 {
    let pairs = a.iter().zip(b).map(|(&a, &b)| (f64::from(a), f64::from(b)));
    match kernel {
        Kernel::Rbf => (-pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>()).exp(),
        Kernel::Polynomial { degree, offset } => {
            (pairs.map(|(a, b)| a * b).sum::<f64>() + f64::from(offset)).powi(degree as i32)
        }
    }
}

fn weighted_sum(kernel: Kernel, at: &[f32], sources: &[f32], weights: &[f64]) -> f64 {
    sources.chunks(at.len()).zip(weights).map(|(source, weight)| weight * plain(kernel, at, source)).sum()
}

#[test]
fn kernel_rows_and_sums_equal_the_formulas() {
    let (coordinates, queries) = (noise(37 * 5, 1), noise(70 * 5, 2));
    let weights: Vec<f64> = noise(70, 3).into_iter().map(f64::from).collect();
    on_every_path(|| {
        for kernel in [Kernel::Rbf, Kernel::Polynomial { degree: 3, offset: 0.5 }] {
            let (mut row, mut sums) = (vec![0.0; padded(37)], vec![0.0; padded(37)]);
            kernel::row(kernel, &points(&coordinates, 5), &queries[..5], &mut row);
            kernel::add_weighted(kernel, &points(&coordinates, 5), &queries, &weights, &mut sums);
            for (point, at) in coordinates.chunks(5).enumerate() {
                let expected = plain(kernel, at, &queries[..5]);
                assert!((f64::from(row[point]) - expected).abs() < 1e-6 * (1.0 + expected.abs()));
                assert!((sums[point] - weighted_sum(kernel, at, &queries, &weights)).abs() < 1e-4);
            }
            let expected: f64 =
                row.iter().zip(&weights).map(|(&value, weight)| f64::from(value) * weight).sum();
            let mut fivefold = vec![0.0; row.len()];
            kernel::add_rows(&[(&row[..], 1.0); 5], &mut fivefold);
            assert!(
                fivefold.iter().zip(&row).all(|(sum, &value)| (sum - 5.0 * f64::from(value)).abs() < 1e-5)
            );
            assert!((kernel::dot(&row, &weights) - expected).abs() < 1e-9);
        }
    });
}

#[test]
fn the_response_predicts_a_small_stretch_to_first_order() {
    let (coordinates, weights) = (noise(40 * 3, 4), [1.0, -0.5, 0.25, -0.75]);
    let motions = [1.01, 1.0, 0.99].map(|stretch| Motion { shift: 0.0, stretch, offset: 0.0 });
    let amounts = motions.map(|motion| 1.0 - motion.stretch.powi(2));
    on_every_path(|| {
        let (before, mut after) = (points(&coordinates, 3), Points::default());
        after.move_from(&before, 40, None, &motions);
        let moved: Vec<f32> = (0..40).flat_map(|point| after.get(point)).collect();
        let response = Response::new(&before, None, &weights, &[(0, 0), (1, 1), (2, 2)]);
        let mut changes = vec![0.0; padded(40)];
        response.add_to(&amounts, &mut changes);
        for (point, change) in changes[..40].iter().enumerate() {
            let sum = |all: &[f32]| weighted_sum(Kernel::Rbf, &all[3 * point..][..3], all, &weights);
            assert!((sum(&moved) - sum(&coordinates) - change).abs() < 3e-4);
        }
        assert!(changes.iter().any(|change| change.abs() > 3e-3));
    });
}

#[test]
fn a_step_updates_the_gradients_and_picks_the_best_pair() {
    let (raised, lowered) = (noise(64, 5), noise(64, 6));
    let before: Vec<f64> = noise(64, 7).into_iter().map(f64::from).collect();
    let after: Vec<f64> =
        (0..64).map(|row| before[row] + 0.5 * f64::from(lowered[row] - raised[row])).collect();
    let best = |rows: &mut dyn Iterator<Item = usize>, value: &dyn Fn(usize) -> f64| {
        rows.max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap()
    };
    on_every_path(|| {
        let gradients = Gradients {
            values: before.clone(),
            rising: (0..64).map(|row| if row % 2 == 0 { 0.0 } else { f32::NEG_INFINITY }).collect(),
            falling: (0..64).map(|row| if row % 3 == 0 { 0.0 } else { f32::INFINITY }).collect(),
        };
        let mut run = Run::default();
        assert_eq!(start(&gradients, &mut run, 0.1).riser, best(&mut (0..64).step_by(2), &|row| before[row]));
        let extremes =
            advance(&gradients, &mut run, Step { length: 0.5, raised: &raised, lowered: &lowered });
        assert!((0..64).all(|row| before[row] + f64::from(run.drifts[row]) == after[row]));
        assert_eq!(extremes.riser, best(&mut (0..64).step_by(2), &|row| after[row]));
        let gain =
            |row: usize| (after[extremes.riser] - after[row]).max(0.0).powi(2) / f64::from(1.0 - raised[row]);
        assert_eq!(best_partner(&run, extremes, &raised, &[1.0; 64]), best(&mut (0..64).step_by(3), &gain));
    });
}

#[test]
fn precise_sums_of_rows_survive_weights_that_cancel() {
    let row = noise(64, 15);
    on_every_path(|| {
        let mut sums = vec![1.0; 64];
        kernel::add_rows_precisely(
            &[vec![9.0; 64], row.clone()].concat(),
            &[(1, 1e6), (1, 0.3), (1, -1e6)],
            &mut sums,
        );
        assert!(sums.iter().zip(&row).all(|(sum, &value)| (sum - 1.0 - 0.3 * f64::from(value)).abs() < 1e-9));
    });
}

#[test]
fn kernel_rows_and_sums_from_products_equal_the_formula() {
    // Sources with few zeros go in packets, and the others apart.
    for (floor, is_packed) in [(0.4, false), (-1.0, true)] {
        let draw = |count: usize, seed| {
            noise(count * 40, seed)
                .into_iter()
                .map(|x| if x < floor { 0.0 } else { x / 4.0 })
                .collect::<Vec<_>>()
        };
        let (coordinates, queries) = (draw(139, 1), draw(41, 2));
        let query = |query: usize| queries[40 * query..][..40].iter().copied();
        let (points, sources) = (points(&coordinates, 40), Sources::new(41, query));
        let (lengths, weights): (_, Vec<f64>) =
            (Lengths::of(&points), noise(41, 3).into_iter().map(f64::from).collect());
        assert!(lengths.are_within(10.0) && !lengths.are_within(0.5));
        assert_eq!(rbf::favours_packets(query(0)), is_packed);
        on_every_path(|| {
            let (mut rows, mut sums) = (vec![0.0; 41 * padded(139)], vec![0.0; padded(139)]);
            sources.rows(&points, &lengths, &mut rows);
            sources.add_weighted(&points, &lengths, &weights, &mut sums);
            for (point, at) in coordinates.chunks(40).enumerate() {
                for (row, query) in rows.chunks(padded(139)).zip(queries.chunks(40)) {
                    assert!((f64::from(row[point]) - plain(Kernel::Rbf, at, query)).abs() < 1e-6);
                }
                assert!((sums[point] - weighted_sum(Kernel::Rbf, at, &queries, &weights)).abs() < 5e-6);
            }
        });
    }
}

#[test]
fn a_table_of_kernels_equals_the_formula() {
    let coordinates: Vec<f32> = noise(139 * 40, 1).iter().map(|x| x / 4.0).collect();
    for kernel in [Kernel::Rbf, Kernel::Polynomial { degree: 3, offset: 0.5 }] {
        on_every_path(|| {
            let mut table = vec![f32::NAN; 139 * padded(139)];
            crate::table::fill(kernel, &points(&coordinates, 40), &mut table);
            for (row, source) in table.chunks(padded(139)).zip(coordinates.chunks(40)) {
                for (&cell, at) in row.iter().zip(coordinates.chunks(40)) {
                    assert!((f64::from(cell) - plain(kernel, at, source)).abs() < 3e-6);
                }
            }
        });
    }
}
