//! The trees' sweeps, partitions and weights.

use super::{noise, on_every_path};
use crate::cuts::{self, Channel, Node, Sweep};
use crate::partition::{self, Edges};
use crate::poisson;
use crate::survey::{Binning, Panel, survey};

/// Runs of rows as `classes` uneven channels.
fn channels(amounts: &[i32], classes: usize) -> Vec<Channel> {
    let edge = |class: usize| amounts.len() * class * class / (classes * classes);
    let channel = |class: usize| {
        let (first, end) = (edge(class), edge(class + 1));
        let amount = amounts[first..end].iter().sum::<i32>();
        let share = amount as f32 / amounts.iter().sum::<i32>() as f32;
        Channel { first_row: first, first_amount: first, rows: end - first, amount, share }
    };
    (0..classes).map(channel).collect()
}

fn entropy(amounts: impl Iterator<Item = f32> + Clone) -> f64 {
    let total = f64::from(amounts.clone().sum::<f32>());
    amounts.filter(|&amount| amount > 0.0).map(f64::from).map(|amount| amount * (total / amount).ln()).sum()
}

/// The node with these rows, scored by Gini impurity and by entropy.
fn nodes<'a>(channels: &'a [Channel], amounts: &'a [i32]) -> [Node<'a>; 2] {
    [None, Some(entropy(channels.iter().map(|own| own.amount as f32)) as f32)].map(|entropy| Node {
        channels,
        amounts,
        total: amounts.iter().sum(),
        firm_side: 1,
        entropy,
    })
}

fn plain_gain(node: &Node, goes_left: impl Fn(usize) -> bool) -> f32 {
    let left = |own: &Channel| {
        let rows = (own.first_row..own.first_row + own.rows).filter(|&row| goes_left(row));
        rows.map(|row| node.amounts[row] as f32).sum::<f32>()
    };
    if let Some(before) = node.entropy {
        let right = |own: &Channel| own.amount as f32 - left(own);
        let after = entropy(node.channels.iter().map(left)) + entropy(node.channels.iter().map(right));
        return (f64::from(before) - after) as f32;
    }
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
        for (classes, impurity) in [(2, 0), (3, 0), (2, 1), (3, 1)] {
            let channels = channels(&amounts, classes);
            let node = nodes(&channels, &amounts)[impurity];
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
                    && ceilings[4..].iter().all(|&x| x < 1e-3)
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
        for (((rows, values), lowest, classes), impurity) in cases.flat_map(|case| [(case, 0), (case, 1)]) {
            let draws = |seed, bound: usize| {
                noise(rows, seed).into_iter().map(move |x| (x.abs() * bound as f32) as i32)
            };
            let (mut ranks, amounts): (Vec<i32>, Vec<i32>) =
                (draws(12, values).map(|x| x + lowest).collect(), draws(13, 3).map(|x| x + 1).collect());
            ranks.resize(cuts::padded_ranks(rows), ranks[0]);
            let channels = channels(&amounts, classes);
            let node = nodes(&channels, &amounts)[impurity];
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
