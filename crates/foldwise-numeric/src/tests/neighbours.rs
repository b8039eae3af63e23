//! The search for near points.

use super::{noise, on_every_path, points};
use crate::neighbours::{BoxTree, Candidates, Counted, Space};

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
