//! What holds for every scheme on every table.

use std::collections::BTreeSet;

use foldwise_core::task::pick;
use foldwise_core::{Row, Split, Target, Task, scheme};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{all, classes, grouped, of_class, splits, timed};

const SPECS: &[&str] = &[
    "holdout",
    "holdout:test=0.9,repeats=3",
    "holdout:test=0.3,validation=0.2",
    "holdout:train=0.3,validation=2,test=0.2",
    "holdout:validation=0.3,shuffle=false",
    "holdout:shuffle=false,stratify=true",
    "holdout:stratify=false,repeats=2",
    "holdout:validation=0.3,gap=1",
    "kfold:k=3,repeats=2",
    "kfold:k=20",
    "kfold:k=2,shuffle=false",
    "kfold:k=4,stratify=false",
    "kfold:k=3,bins=4",
    "loo",
    "lpo",
    "bootstrap:repeats=5",
    "bootstrap:repeats=5,stratify=true",
    "time:k=3",
    "time:k=2,gap=2,window=5",
    "time:k=2,gap=1d,window=3d",
];

#[test]
fn every_scheme_that_makes_its_own_splits_is_among_the_specs() {
    let untested: Vec<_> =
        scheme::names().filter(|name| !SPECS.iter().any(|spec| spec.starts_with(name))).collect();
    assert_eq!(untested, ["column", "file"]);
}

/// Tables of each kind of target, with unused classes and groups, tied times, and few rows.
fn tasks() -> impl Strategy<Value = Task> {
    let rows = vec((0..6_u32, 0..40_u32, 0..15_u32), 1..45);
    (rows, 0..3, 0..3_u32, prop::bool::weighted(0.3)).prop_map(|(rows, kind, grouping, has_times)| {
        let mut task = classes(rows.iter().map(|row| row.0));
        let label = |bit: u32| (bit.to_string(), rows.iter().map(|row| row.0 >> bit & 1 == 1).collect());
        match kind {
            0 => task.target = Target::Numbers(rows.iter().map(|row| f64::from(row.0)).collect()),
            1 => task.target = Target::Labels((0..4).map(label).collect()),
            _ => {}
        }
        if grouping > 0 {
            task = grouped(task, rows.iter().map(|row| row.1 / grouping.pow(3) * 50).collect());
        }
        if has_times { timed(task, rows.iter().map(|row| row.2), true) } else { task }
    })
}

fn assert_sound(task: &Task, split: &Split) {
    let sides = [&split.train, &split.validation, &split.test];
    assert!(!split.train.is_empty() && !split.test.is_empty());
    assert!(sides.iter().all(|rows| rows.is_sorted()));
    let own_rows = (0..task.rows() as Row).collect();
    let units = task.groups.as_ref().map_or(&own_rows, |groups| &groups.codes);
    for (earlier, later) in [(0, 1), (0, 2), (1, 2)].map(|(earlier, later)| (sides[earlier], sides[later])) {
        let units_of = |rows| pick(units, rows).into_iter().collect::<BTreeSet<_>>();
        assert!(units_of(earlier).is_disjoint(&units_of(later)));
        if let Some(times) = &task.times {
            let (earlier, later) = (pick(&times.values, earlier), pick(&times.values, later));
            assert!(earlier.iter().all(|before| later.iter().all(|after| before < after)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sides_never_meet_and_obey_groups_and_times(task in tasks(), seed: u64) {
        for spec in SPECS {
            let scheme = scheme::parse(spec).unwrap();
            let Ok(plan) = scheme.plan(&task, seed) else { continue };
            let splits = all(&plan);
            prop_assert_eq!(&splits, &all(&scheme.plan(&task, seed).unwrap()));
            for (index, split) in splits.iter().enumerate() {
                assert_sound(&task, split);
                let sizes = plan.sizes(index);
                prop_assert_eq!([sizes.train, sizes.validation, sizes.test], [split.train.len(), split.validation.len(), split.test.len()]);
                prop_assert_eq!(&plan.test_rows(index), &split.test);
                prop_assert_eq!(spec.contains("validation"), sizes.validation > 0, "{}", spec);
                prop_assert!(!plan.trains_on_the_rest() || sizes.train + sizes.test == task.rows());
            }
        }
    }

    #[test]
    fn k_fold_tests_each_row_once_whenever_there_are_enough_units(task in tasks(), k in 2..6_usize, seed: u64) {
        let task = Task { times: None, ..task };
        let units = task.groups.as_ref().map_or(task.rows(), |groups| groups.codes.iter().collect::<BTreeSet<_>>().len());
        let plan = scheme::parse(&format!("kfold:k={k}")).unwrap().plan(&task, seed);
        prop_assert_eq!(plan.is_ok(), units >= k);
        if let Ok(plan) = plan {
            let mut tested: Vec<Row> = all(&plan).into_iter().flat_map(|split| split.test).collect();
            tested.sort_unstable();
            prop_assert!(tested.into_iter().eq(0..task.rows() as Row));
        }
    }

    #[test]
    fn stratified_folds_differ_by_at_most_one_row_of_each_class(labels in vec(0..5_u32, 12..200), k in 2..12, seed: u64) {
        let task = classes(labels);
        let folds = splits(&format!("kfold:k={k}"), &task, seed);
        for class in 0..5 {
            let counts: Vec<usize> = folds.iter().map(|split| of_class(&task, class, &split.test)).collect();
            prop_assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 1);
        }
    }

    #[test]
    fn a_holdout_has_its_size_and_every_class_of_two_on_both_sides(labels in vec(0..8_u32, 40..80), test in 8..32_usize, seed: u64) {
        let task = classes(labels.iter().map(|label| label.saturating_sub(3)));
        let split = splits(&format!("holdout:test={test}"), &task, seed).remove(0);
        prop_assert_eq!((split.train.len(), split.test.len()), (labels.len() - test, test));
        for class in 0..5 {
            let (trained, tested) = (of_class(&task, class, &split.train), of_class(&task, class, &split.test));
            prop_assert!(trained + tested == 0 || trained > 0 && (tested > 0 || trained == 1));
        }
    }
}
