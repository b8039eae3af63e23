//! Every vector loop against plain arithmetic, on this processor's instructions and the portable ones.

use std::cell::Cell;

use crate::box_tree::{BoxTree, Measure};
use crate::cuts::{self, Channel, Node, Sweep};
use crate::flat::{Flat, PACKET};
use crate::kernel::{self, Kernel, Response};
use crate::matrix::{Matrix, dot, null_projector};
use crate::pair_selection::{Gradients, Step, advance, best_partner};
use crate::partition::{self, Edges};
use crate::points::{Motion, Points, padded};
use crate::poisson;
use crate::scan::{Counted, Distances, Scan, share_searched};
use crate::softmax::softmax;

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
        let mut gradients = Gradients {
            values: before.clone(),
            rising: (0..64).map(|row| if row % 2 == 0 { 0.0 } else { f32::NEG_INFINITY }).collect(),
            falling: (0..64).map(|row| if row % 3 == 0 { 0.0 } else { f32::INFINITY }).collect(),
            lows: vec![0.0; 64],
        };
        let extremes =
            advance(&mut gradients, Some(Step { length: 0.5, raised: &raised, lowered: &lowered }), 0.1);
        assert_eq!(gradients.values, after);
        assert_eq!(extremes.riser, best(&mut (0..64).step_by(2), &|row| after[row]));
        let gain =
            |row: usize| (after[extremes.riser] - after[row]).max(0.0).powi(2) / f64::from(1.0 - raised[row]);
        assert_eq!(
            best_partner(&gradients.lows, extremes, &raised, &[1.0; 64]),
            best(&mut (0..64).step_by(3), &gain)
        );
    });
}

#[test]
fn the_tree_and_the_scan_find_every_point_within_the_radius() {
    on_every_path(|| {
        for (len, dimensions, squared, count) in
            [(1, 2, true, 2), (17, 1, false, 1), (700, 3, true, 1), (300, 70, false, 1), (300, 70, true, 6)]
        {
            let (coordinates, queries) = (noise(len * dimensions, 8), noise(count * dimensions, 9));
            let stretches: Vec<f32> = noise(dimensions, 10).iter().map(|stretch| stretch.abs()).collect();
            let queries: Vec<&[f32]> = queries.chunks(dimensions).collect();
            let distance = |query: usize, point: usize| -> f32 {
                let gap = |axis: usize| {
                    coordinates[point * dimensions + axis] * stretches[axis] - queries[query][axis]
                };
                (0..dimensions).map(|axis| gap(axis).abs().powi(1 + i32::from(squared))).sum()
            };
            let (radius, mut found) = (1.001 * distance(0, len / 2), Vec::new());
            let tree = BoxTree::new(&coordinates, len);
            let (mut measured, measure): ([Distances; PACKET], _) =
                (Default::default(), Measure { stretches: &stretches, squared });
            let counted = &Counted::new(&tree, |_| true);
            match queries[..] {
                [query] => {
                    let scan = Scan { tree: &tree, counted, query, measure };
                    measured[0].measure_near(scan, 1, |nearest| nearest.max(radius));
                }
                _ => Flat::new(&tree, &stretches, counted).measure(&queries, &mut measured),
            }
            for (query, (distances, coordinates)) in measured.iter().zip(&queries).enumerate() {
                let [mut walked, mut scanned] = [Vec::new(), Vec::new()];
                let note = |points: &mut Vec<_>, point: u32, far: f32| {
                    points.extend((far <= radius).then_some((query, point as usize)));
                    radius
                };
                tree.search(coordinates, measure, &mut |point, far| note(&mut walked, point, far));
                distances.visit(&tree, radius, &mut |point, far| note(&mut scanned, point, far));
                walked.sort_unstable();
                scanned.sort_unstable();
                assert_eq!(walked, scanned);
                found.extend(scanned);
                for wanted in [1, 5, 20].into_iter().filter(|&wanted| wanted <= len) {
                    let reach = 1.001 * distances.reach(wanted);
                    let within = (0..len).filter(|&point| distance(query, point) <= reach).count();
                    assert!(within >= wanted && (wanted > 1 || within <= 3), "{within} for {wanted}");
                }
            }
            found.sort_unstable();
            let all = (0..count).flat_map(|query| (0..len).map(move |point| (query, point)));
            assert_eq!(
                found,
                all.filter(|&(query, point)| distance(query, point) <= radius).collect::<Vec<_>>()
            );
        }
    });
}

#[test]
fn unrelated_coordinates_blunt_the_tree() {
    let share = |dimensions: usize| {
        let uniform: Vec<f32> = noise(4000 * dimensions, 11).iter().map(|x| x.abs()).collect();
        let tree = BoxTree::new(&uniform, 4000);
        share_searched(&tree, &Counted::new(&tree, |_| true))
    };
    on_every_path(|| assert!(share(2) < 0.1 && share(20) > 0.8, "{} and {}", share(2), share(20)));
}

#[test]
fn a_dot_product_takes_every_pair() {
    let counts: Vec<f64> = (1..=21).map(f64::from).collect();
    on_every_path(|| assert_eq!(dot(&counts, &counts), 21.0 * 22.0 * 43.0 / 6.0));
}

/// The columns are u, v and u + v, so the null space is that of (1, 1, −1).
#[test]
fn the_null_projector_keeps_only_the_collinear_direction() {
    let (rows, null) = ([[2.0, 1.0, 3.0], [1.0, 5.0, 6.0], [3.0, 6.0, 9.0]], [1.0, 1.0, -1.0]);
    let products = Matrix::from_fn(3, 3, |row, column| rows[row][column]);
    let expected = Matrix::from_fn(3, 3, |row, column| null[row] * null[column] / 3.0);
    assert!((null_projector(products.as_ref(), 1e-8).unwrap() - expected).norm_max() < 1e-14);
}

#[test]
fn softmax_equals_the_formula() {
    let margins: Vec<f64> = noise(48, 11).into_iter().map(|margin| f64::from(margin) * 30.0).collect();
    on_every_path(|| {
        let (mut two, mut three) = (margins.clone(), margins.clone());
        softmax(&mut two, 48);
        softmax(&mut three, 16);
        for (place, margin) in margins.iter().enumerate() {
            let total: f64 = (0..3).map(|class| margins[place % 16 + 16 * class].exp()).sum();
            assert!((two[place] * (1.0 + (-margin).exp()) - 1.0).abs() < 1e-13);
            assert!((three[place] * total / margin.exp() - 1.0).abs() < 1e-13);
        }
    });
}

#[test]
fn a_sweep_bounds_the_gain_of_every_cut() {
    on_every_path(|| {
        for (rows, values) in [(9, 1000), (50, 12), (60, 40), (700, 9), (700, 100), (700, 5000)] {
            let draws = |seed, bound: usize| {
                noise(rows, seed).into_iter().map(move |x| (x.abs() * bound as f32) as i32)
            };
            let (mut ranks, amounts): (Vec<i32>, Vec<i32>) =
                (draws(12, values).collect(), draws(13, 3).map(|x| x + 1).collect());
            ranks.resize(cuts::padded_ranks(rows), ranks[0]);
            let total: i32 = amounts.iter().sum();
            let channel = |(first, end): (usize, usize)| {
                let share = amounts[first..end].iter().sum::<i32>() as f32 / total as f32;
                Channel { first_row: first, first_amount: first, rows: end - first, share }
            };
            let channels = [(0, rows / 4), (rows / 4, rows / 2), (rows / 2, rows)].map(channel);
            let gain = |threshold: i32| {
                let left = |own: &Channel| {
                    partition::sum_up_to(
                        &ranks[own.first_row..][..own.rows],
                        &amounts[own.first_row..],
                        threshold,
                    ) as f32
                };
                let mass: f32 =
                    (0..rows).filter(|&row| ranks[row] <= threshold).map(|row| amounts[row] as f32).sum();
                let squares: f32 = channels.iter().map(|own| (left(own) - own.share * mass).powi(2)).sum();
                squares * total as f32 / (mass * (total as f32 - mass))
            };
            let (node, mut sweep) =
                (Node { channels: &channels, amounts: &amounts, total, firm_side: 1 }, Sweep::default());
            assert!(cuts::sweep(&ranks, rows, &node, &mut sweep, &mut Default::default()));
            for &rank in ranks.iter().filter(|&rank| Some(rank) != ranks.iter().max()) {
                let covering = (0..sweep.len)
                    .filter(|&place| sweep.thresholds[place] >= rank)
                    .min_by_key(|&place| sweep.thresholds[place]);
                assert!(gain(rank) <= sweep.bounds[covering.unwrap()] + 1e-3);
                assert!(sweep.has_buckets || gain(rank) <= sweep.firm + 1e-3);
            }
            let mut places = Vec::new();
            let kept = cuts::places_reaching(&sweep, 0.5, &mut places);
            assert!(
                (0..sweep.len as u32)
                    .filter(|&place| sweep.bounds[place as usize] >= 0.5)
                    .eq(places[..kept].iter().copied())
            );
            assert!(sweep.firm <= sweep.highest + 1e-3 && sweep.highest < sweep.firm + 20.0);
        }
    });
}

#[test]
fn edges_are_the_ranks_next_to_a_cut() {
    let ranks: Vec<i32> = (0..100).map(|row| row * 37 % 100 * 2).collect();
    on_every_path(|| {
        assert_eq!(
            partition::edges(&ranks, 1, 51, 52),
            Edges { below: 50, above: 54, has_zero: true, left: 25 }
        )
    });
}

#[test]
fn counts_follow_the_poisson_distribution() {
    let keys: Vec<u32> = (0..100_000_u32).map(|key| key.wrapping_mul(0x9e37_79b9)).collect();
    on_every_path(|| {
        let (mut counts, mut probability, mut cumulative) = (vec![0; keys.len()], (-1.0_f64).exp(), 0.0);
        poisson::counts(&keys, 0x1234_5678_9abc_def0, &mut counts);
        for (count, bound) in (0..).zip(poisson::CUMULATIVE) {
            cumulative += probability;
            assert!((cumulative * 2.0_f64.powi(31) - f64::from(bound)).abs() <= 1.0);
            assert!(
                (counts.iter().filter(|&&drawn| drawn == count).count() as f64 / 1e5 - probability).abs()
                    < 0.005
            );
            probability /= f64::from(count + 1);
        }
    });
}

#[test]
fn dividing_keeps_the_order_on_both_sides() {
    let (ranks, places): (Vec<i32>, Vec<i32>) = (0..40).map(|row| (row * 7 % 40, row)).unzip();
    let (inside, outside): (Vec<i32>, Vec<i32>) =
        places.iter().partition(|&&row| (5..=17).contains(&ranks[row as usize]));
    on_every_path(|| {
        let ([mut a, mut b, mut c, mut d], mut within) = ([[0; 56]; 4], [0; 40]);
        partition::divide(&ranks, 5, 17, [&places, &places], [[&mut a, &mut b], [&mut c, &mut d]]);
        assert!(a[..13] == inside && b[..13] == inside && c[..27] == outside && d[..27] == outside);
        assert!(partition::places_within(&ranks, 5, 17, &mut within) == 13 && within[..13] == inside);
    });
}
