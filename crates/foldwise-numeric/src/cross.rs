//! Every dot product between two lists of long columns.
//!
//! A general matrix product first copies its operands into panels, which with few columns takes longer than multiplying.

use fearless_simd::{f32x8, f64x4, prelude::*};

/// Twelve sums, of this many columns by this many, keep the processor busy and stay in its registers.
const MANY: usize = 4;
const FEW: usize = 3;

/// Columns are taken this many rows at a time, so that those in use stay in the fastest cache.
const ROWS: usize = 512;

macro_rules! cross {
    ($module:ident, $type:ident, $vector:ident) => {
        pub(crate) mod $module {
            use super::*;

            const LANES: usize = 32 / size_of::<$type>();

            vectorised! {
                /// Adds to `sums` the dot product of each of `left` with each of `right`, times `factor`.
                ///
                /// With no `right`, it is `left` again, and only the lower triangle of `sums` has a meaning.
                pub fn add_dots<S>(
                    simd, sums: &mut faer::Mat<$type>, factor: $type, left: &[&[$type]], right: Option<&[&[$type]]>,
                ) {
                    let rows = left.first().map_or(0, |column| column.len());
                    for first in (0..rows).step_by(ROWS) {
                        let rows = first..rows.min(first + ROWS);
                        for (across, few) in (0..).step_by(FEW).zip(right.unwrap_or(left).chunks(FEW)) {
                            let others: [_; FEW] = std::array::from_fn(|place| &few[place.min(few.len() - 1)][rows.clone()]);
                            for down in (right.map_or(across, |_| 0)..left.len()).step_by(MANY) {
                                let many = std::array::from_fn(|place| &left[(down + place).min(left.len() - 1)][rows.clone()]);
                                let dots = match few.len() {
                                    1 => dots::<S, 1>(simd, many, others),
                                    2 => dots::<S, 2>(simd, many, others),
                                    _ => dots::<S, FEW>(simd, many, others),
                                };
                                for (column, dots) in (across..).zip(&dots[..few.len()]) {
                                    let sums = sums.col_as_slice_mut(column)[down..].iter_mut();
                                    sums.zip(dots).for_each(|(sum, dot)| *sum += factor * dot);
                                }
                            }
                        }
                    }
                }
            }

            /// The products of `left` with each of the first `N` of `right`.
            #[inline(always)]
            fn dots<S: Simd, const N: usize>(simd: S, left: [&[$type]; MANY], right: [&[$type]; FEW]) -> [[$type; MANY]; FEW] {
                let (rows, vectors) = (left[0].len(), left[0].len() / LANES);
                let whole_left: [_; MANY] = std::array::from_fn(|place| &left[place].as_chunks::<LANES>().0[..vectors]);
                let whole_right: [_; N] = std::array::from_fn(|place| &right[place].as_chunks::<LANES>().0[..vectors]);
                let mut sums = [[$vector::splat(simd, 0.0); MANY]; N];
                for vector in 0..vectors {
                    for down in 0..MANY {
                        let cells = $vector::load_array_ref(simd, &whole_left[down][vector]);
                        for across in 0..N {
                            let other = $vector::load_array_ref(simd, &whole_right[across][vector]);
                            sums[across][down] = cells.mul_add(other, sums[across][down]);
                        }
                    }
                }
                let mut dots = [[0.0; MANY]; FEW];
                for across in 0..N {
                    for down in 0..MANY {
                        dots[across][down] = sums[across][down].reduce_sum();
                    }
                }
                for row in vectors * LANES..rows {
                    let cells = [left[0][row], left[1][row], left[2][row], left[3][row]];
                    for (dots, right) in dots[..N].iter_mut().zip(right) {
                        dots.iter_mut().zip(cells).for_each(|(dot, cell)| *dot += cell * right[row]);
                    }
                }
                dots
            }
        }
    };
}

cross!(single, f32, f32x8);
cross!(double, f64, f64x4);
