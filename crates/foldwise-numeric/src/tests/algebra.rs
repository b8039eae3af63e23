//! Dense algebra and the softmax.

use super::{noise, on_every_path};
use crate::matrix::{
    Cholesky, Matrix, add_scaled, add_square, dot, mahalanobis, null_projector, product, subtract_mean,
};
use crate::real::{Mat, Real};
use crate::remainder::{narrowed, remainders};
use crate::softmax::{full_softmax, rough_softmax, softmax};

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
