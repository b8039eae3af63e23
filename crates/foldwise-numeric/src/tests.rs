//! Every vector loop against plain arithmetic, on this processor's instructions and the portable ones.

use std::cell::Cell;

use crate::cuts::{self, Channel, Node, Sweep};
use crate::kernel::{self, Kernel, Response};
use crate::matrix::{
    Cholesky, Matrix, add_scaled, add_square, dot, mahalanobis, null_projector, product, subtract_mean,
};
use crate::neighbours::{BoxTree, Candidates, Counted, Space};
use crate::pair_selection::{Gradients, Run, Step, advance, best_partner, start};
use crate::partition::{self, Edges};
use crate::points::{Motion, Points, padded};
use crate::poisson;
use crate::rbf::{self, Lengths, Sources};
use crate::real::{Mat, Real};
use crate::remainder::{narrowed, remainders};
use crate::softmax::{full_softmax, rough_softmax, softmax};
use crate::survey::{Binning, Panel, survey};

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

#[test]
fn joined_points_keep_their_order() {
    let coordinates = noise(70 * 3, 16);
    for cut in [0, 5, 16, 47, 64, 70] {
        let joined = points(&coordinates[..3 * cut], 3).joined(&points(&coordinates[3 * cut..], 3));
        assert_eq!((0..joined.len()).flat_map(|point| joined.get(point)).collect::<Vec<_>>(), coordinates);
    }
}

#[test]
fn the_walk_and_the_scan_find_the_nearest_points_and_those_within_the_widening() {
    on_every_path(|| {
        let shapes = [(1, 2, true), (17, 1, false), (5000, 3, true), (300, 70, false), (300, 70, true)];
        // With a floor of zero, half of the coordinates are zero and some points tie.
        for ((len, size, squared), floor) in
            shapes.into_iter().flat_map(|shape| [(shape, 0.0), (shape, -1.0)])
        {
            let [coordinates, queries] = [(len, 8), (7, 9)].map(|(count, seed)| {
                noise(count * size, seed).into_iter().map(|x| x.max(floor)).collect::<Vec<_>>()
            });
            let stretches: Vec<f32> = noise(size, 10).iter().map(|stretch| stretch.abs()).collect();
            let (tree, counts) = (&BoxTree::new(&coordinates, len), |point: u32| point % 3 != 1);
            let thinned = &tree.only(counts);
            let ways = [(1, false), (5, false), (40, false), (5, squared), (40, squared)];
            for ((wanted, scans), tree) in ways.into_iter().flat_map(|way| [(way, tree), (way, thinned)]) {
                let space =
                    Space { tree, counted: &Counted::new(tree, counts), stretches: &stretches, squared };
                let mut found = vec![Candidates::default(); 7];
                found.iter_mut().for_each(|found| found.reset(wanted, (1.1, 0.001)));
                match scans {
                    true => space.scan(&queries, &mut found),
                    false => space.walk(&queries, &mut found),
                }
                for (query, found) in queries.chunks(size).zip(&mut found) {
                    let distance = |point: u32| -> f32 {
                        let gap = |axis: usize| {
                            coordinates[point as usize * size + axis] * stretches[axis] - query[axis]
                        };
                        (0..size).map(|axis| gap(axis).abs().powi(1 + i32::from(squared))).sum()
                    };
                    let mut all: Vec<u32> = (0..len as u32).filter(|&point| counts(point)).collect();
                    all.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                    let radius = all.get(wanted - 1).map_or(f32::MAX, |&last| 1.1 * distance(last) + 0.001);
                    let within = |radius: f32| all.partition_point(|&point| distance(point) <= radius);
                    let (least, most) = (within(radius * 0.9999 - 1e-5), within(radius * 1.0001 + 1e-5));
                    let found: Vec<u32> = found.points().iter().map(|&(_, point)| point).collect();
                    assert!(all[..least].iter().all(|point| found.contains(point)));
                    assert!(found.len() <= most && found.iter().all(|point| all[..most].contains(point)));
                }
            }
        }
    });
}

#[test]
fn unrelated_coordinates_blunt_the_tree() {
    let share = |dimensions: usize| {
        let uniform: Vec<f32> = noise(4000 * dimensions, 11).iter().map(|x| x.abs()).collect();
        let (tree, stretches) = (&BoxTree::new(&uniform, 4000), &vec![1.0; dimensions]);
        Space { tree, counted: &Counted::new(tree, |_| true), stretches, squared: true }.share_walked()
    };
    on_every_path(|| assert!(share(2) < 0.1 && share(20) > 0.8, "{} and {}", share(2), share(20)));
}

#[test]
fn a_mean_is_subtracted_exactly_from_equal_cells_and_beside_an_outlier() {
    on_every_path(|| {
        let mut equal = [0.1; 19];
        assert_eq!((subtract_mean(&mut equal), equal), (0.1, [0.0; 19]));
        let mut cells: Vec<f64> = [1e17, -1e17].into_iter().chain([0.0; 6]).chain([32.0; 8]).collect();
        assert_eq!((subtract_mean(&mut cells), cells[2], cells[15]), (16.0, -16.0, 16.0));
    });
}

#[test]
fn a_dot_product_takes_every_pair() {
    let counts: Vec<f64> = (1..=21).map(f64::from).collect();
    on_every_path(|| assert_eq!(dot(&counts, &counts), 21.0 * 22.0 * 43.0 / 6.0));
}

/// Each row is made as the mean plus L z, so its squared distance is ‖z‖².
#[test]
fn mahalanobis_undoes_the_factor() {
    let (lower, mean, draws) =
        ([2.0, 1.0, -1.0, 0.0, 3.0, 0.5, 0.0, 0.0, 0.25], [1.0, -2.0, 4.0], noise(63, 14));
    let z = |row: usize, axis: usize| f64::from(draws[3 * row + axis]);
    let cell =
        |row, column| mean[column] + (0..3).map(|axis| lower[3 * axis + column] * z(row, axis)).sum::<f64>();
    on_every_path(|| {
        let mut squares = [0.0; 21];
        mahalanobis(&Matrix::from_fn(21, 3, cell), &mean, &lower, &mut squares);
        for (row, square) in squares.iter().enumerate() {
            assert!((square - (0..3).map(|axis| z(row, axis).powi(2)).sum::<f64>()).abs() < 1e-13);
        }
    });
}

#[test]
fn a_square_fills_both_triangles() {
    on_every_path(|| {
        for (length, size) in [(5, 1), (5, 3), (16, 5), (601, 13), (1, 70), (90, 133)] {
            let rows = Matrix::from_fn(length, size, |row, column| ((row * column + row) % 11) as f64);
            let mut sum = Matrix::zeros(size, size);
            add_square(&mut sum, -1.0, &rows);
            assert_eq!(sum, -product(rows.transpose(), rows.as_ref()));
        }
    });
}

#[test]
fn a_solve_undoes_the_product_for_one_column_and_for_several() {
    let (cells, mut products) = (noise(60 * 37, 21), Matrix::zeros(37, 37));
    add_square(&mut products, 1.0, &Matrix::from_fn(60, 37, |row, column| cells[37 * row + column].into()));
    let cholesky = Cholesky::new(products.clone(), 0.0).unwrap();
    on_every_path(|| {
        for count in [1, 3] {
            let wanted = Matrix::from_fn(37, count, |row, column| (row + 5 * column) as f64);
            let mut solved = product(products.as_ref(), wanted.as_ref());
            cholesky.solve(solved.as_mut());
            assert!((solved - wanted).norm_max() < 1e-10);
        }
    });
}

#[test]
fn a_scaled_sum_takes_every_part() {
    on_every_path(|| {
        let (mut sum, more): (Vec<f64>, Vec<f64>) =
            (0..37).map(|at| (f64::from(at), f64::from(2 * at))).unzip();
        add_scaled(&mut sum, 1.5, &more);
        assert!(sum.into_iter().eq((0..37).map(|at| f64::from(4 * at))));
    });
}

#[test]
fn dots_take_every_pair_of_columns() {
    let cells: Vec<f32> = noise(11 * 531, 17).iter().map(|x| (9.0 * x).round()).collect();
    let columns: Vec<&[f32]> = cells.chunks(531).collect();
    on_every_path(|| {
        for cut in [1, 6, 7] {
            let ((left, right), mut sums) = (columns.split_at(cut), Mat::zeros(cut, 11 - cut));
            f32::add_dots(&mut sums, left, right);
            for (down, across) in (0..cut).flat_map(|down| (0..11 - cut).map(move |across| (down, across))) {
                let dot: f32 = left[down].iter().zip(right[across]).map(|(a, b)| a * b).sum();
                assert_eq!(sums[(down, across)], dot);
            }
        }
    });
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
fn the_full_softmax_has_no_floor() {
    let gaps = [0.0, 30.0, 299.0, 301.0, 700.0, 730.0, 800.0, f64::INFINITY];
    on_every_path(|| {
        let mut margins = [[0.0; 8], gaps.map(|gap| -gap)].concat();
        full_softmax(&mut margins, 8);
        for (found, gap) in margins[8..].iter().zip(gaps) {
            let expected = (-gap).exp() / (1.0 + (-gap).exp());
            assert!((found - expected).abs() <= 1e-13 * expected + 1e-323, "{gap}");
        }
    });
}

#[test]
fn softmax_equals_the_formula() {
    let margins: Vec<f64> = noise(48, 11).into_iter().map(|margin| f64::from(margin) * 30.0).collect();
    on_every_path(|| {
        let (mut two, mut three) = (margins.clone(), margins.clone());
        softmax(&mut two, 48);
        softmax(&mut three, 16);
        for (precise, rows) in [(&two, 48), (&three, 16)] {
            let mut rough: Vec<f32> = margins.iter().map(|&margin| margin as f32).collect();
            rough_softmax(&mut rough, rows);
            assert!(
                rough.iter().zip(precise).all(|(&rough, precise)| (f64::from(rough) - precise).abs() < 2e-6)
            );
        }
        for (place, margin) in margins.iter().enumerate() {
            let total: f64 = (0..3).map(|class| margins[place % 16 + 16 * class].exp()).sum();
            assert!((two[place] * (1.0 + (-margin).exp()) - 1.0).abs() < 1e-13);
            assert!((three[place] * total / margin.exp() - 1.0).abs() < 1e-13);
        }
    });
}

#[test]
fn remainders_are_precise_beside_their_own_size() {
    let margins: Vec<f64> = noise(48, 11).into_iter().map(|margin| f64::from(margin) * 6.0).collect();
    on_every_path(|| {
        for (rows, size) in [16, 48].into_iter().flat_map(|rows| [0.01, 0.3, 3.0].map(|size| (rows, size))) {
            let changes: Vec<f32> = noise(48, 12).iter().map(|change| change * size).collect();
            let mut after: Vec<f64> =
                margins.iter().zip(&changes).map(|(margin, &by)| margin + f64::from(by)).collect();
            let (mut before, mut found) = (margins.clone(), changes.clone());
            softmax(&mut before, rows);
            softmax(&mut after, rows);
            remainders(&mut found, &narrowed(&before, rows), rows);
            for place in 0..48 {
                let mean: f64 =
                    (place % rows..48).step_by(rows).map(|at| before[at] * f64::from(changes[at])).sum();
                let expected = after[place] - before[place] * (1.0 + f64::from(changes[place]) - mean);
                let scale = f64::from(size * size) * before[place] * (1.0 - before[place]) + expected.abs();
                assert!(
                    (f64::from(found[place]) - expected).abs() < 1e-6 * scale + 1e-14,
                    "{rows}, {size}, {place}"
                );
            }
        }
    });
}

/// Runs of rows as `classes` uneven channels.
fn channels(amounts: &[i32], classes: usize) -> Vec<Channel> {
    let edge = |class: usize| amounts.len() * class * class / (classes * classes);
    let channel = |class: usize| {
        let (first, end) = (edge(class), edge(class + 1));
        let share = amounts[first..end].iter().sum::<i32>() as f32 / amounts.iter().sum::<i32>() as f32;
        Channel { first_row: first, first_amount: first, rows: end - first, share }
    };
    (0..classes).map(channel).collect()
}

fn plain_gain(node: &Node, goes_left: impl Fn(usize) -> bool) -> f32 {
    let left = |own: &Channel| {
        let rows = (own.first_row..own.first_row + own.rows).filter(|&row| goes_left(row));
        rows.map(|row| node.amounts[row] as f32).sum::<f32>()
    };
    let (mass, total) = (node.channels.iter().map(left).sum::<f32>(), node.total as f32);
    let squares: f32 = node.channels.iter().map(|own| (left(own) - own.share * mass).powi(2)).sum();
    if mass > 0.0 && mass < total { squares * total / (mass * (total - mass)) } else { 0.0 }
}

#[test]
fn a_survey_bounds_each_feature_and_is_exact_where_its_bins_are() {
    let kinds = [
        (Binning::Values, 31, 1),
        (Binning::Levels, 9, 1),
        (Binning::Ranges, 121, 4),
        (Binning::Values, 1, 1),
    ];
    let whole = |seed, bound: usize| {
        noise(400, seed).iter().map(|x| (x.abs() * bound as f32) as usize).collect::<Vec<_>>()
    };
    let (mut panel, mut values) = (Panel::new(400), Vec::new());
    for (place, &(binning, count, width)) in kinds.iter().enumerate() {
        values.push(whole(20 + place, count));
        panel.set(
            place,
            binning,
            (count - 1) / width + 1,
            values[place].iter().map(|value| value.div_ceil(width) as u8),
        );
    }
    let positions: Vec<i32> = (0..400).step_by(2).collect();
    let amounts: Vec<i32> = whole(13, 3)[..200].iter().map(|&amount| amount as i32 + 1).collect();
    on_every_path(|| {
        for classes in [2, 3] {
            let channels = channels(&amounts, classes);
            let node =
                Node { channels: &channels, amounts: &amounts, total: amounts.iter().sum(), firm_side: 1 };
            let (ceilings, firm) = survey(&panel, &positions, &node, &mut vec![7; 9]);
            let best = |place: usize, step: usize| {
                let (own, is_levels) = (&values[place], kinds[place].0 == Binning::Levels);
                let gain = |cut| {
                    plain_gain(&node, |row| if is_levels { own[2 * row] == cut } else { own[2 * row] <= cut })
                };
                (0..kinds[place].1).step_by(step).map(gain).fold(0.0, f32::max)
            };
            assert!([0, 1, 3].into_iter().all(|place| (ceilings[place] - best(place, 1)).abs() < 1e-3));
            assert!(
                ceilings[2] >= best(2, 1)
                    && ceilings[2] < best(2, 1) + 40.0
                    && ceilings[4..].iter().all(|&x| x == 0.0)
            );
            assert!((firm - best(0, 1).max(best(1, 1)).max(best(2, 4))).abs() < 1e-3);
        }
    });
}

#[test]
fn a_sweep_bounds_the_gain_of_every_cut() {
    on_every_path(|| {
        // Ranks from 32,760 cross the limit of 16 bits.
        let sizes = [(9, 1000), (50, 12), (60, 40), (700, 9), (700, 100), (700, 5000)];
        let cases = sizes.into_iter().flat_map(|size| [(size, 0, 2), (size, 0, 3), (size, 32_760, 3)]);
        for ((rows, values), lowest, classes) in cases {
            let draws = |seed, bound: usize| {
                noise(rows, seed).into_iter().map(move |x| (x.abs() * bound as f32) as i32)
            };
            let (mut ranks, amounts): (Vec<i32>, Vec<i32>) =
                (draws(12, values).map(|x| x + lowest).collect(), draws(13, 3).map(|x| x + 1).collect());
            ranks.resize(cuts::padded_ranks(rows), ranks[0]);
            let channels = channels(&amounts, classes);
            let node =
                Node { channels: &channels, amounts: &amounts, total: amounts.iter().sum(), firm_side: 1 };
            let (gain, mut sweep) =
                (|threshold| plain_gain(&node, |row| ranks[row] <= threshold), Sweep::default());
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
    let ranks: Vec<i32> = (0..100).map(|row| row * 37 % 100 * 2).chain([0; 4]).collect();
    on_every_path(|| {
        let edges = |low, high, absent| partition::edges(&ranks, 100, low, high, absent);
        assert_eq!(edges(1, 51, Some(52)), Edges { below: 50, above: 54, has_zero: true, left: 25 });
        assert_eq!(edges(0, 50, Some(50)), Edges { below: 48, above: 52, has_zero: true, left: 26 });
        assert_eq!(edges(1, 198, None), Edges { below: 198, above: i32::MAX, has_zero: true, left: 99 });
    });
}

#[test]
fn sums_over_some_rows_take_in_no_neighbour() {
    let numbers: Vec<i32> = (0..48).collect();
    on_every_path(|| {
        for (rows, end) in [(0..3, 9), (5..30, 21), (5..30, 22), (8..40, 99), (13..14, 14)] {
            let below = rows.start as i32..end.min(rows.end as i32);
            let expected = (below.len(), below.sum());
            assert_eq!(partition::count_below(&numbers, &numbers, rows.clone(), end), expected);
            assert_eq!(partition::sum_up_to(&numbers, &numbers, rows, end - 1), expected.1);
        }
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
