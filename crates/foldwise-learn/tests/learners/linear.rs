//! The linear models' shared work, on tables that reach each of its shortcuts and their limits.

use std::ops::Range;
use std::sync::Arc;

use foldwise_core::learner::refit;
use foldwise_core::{Feature, Target, Task, Watch};
use foldwise_learn::{Impute, Scale, Settings, build};

use crate::conformance::{assert_same, assert_shared_equals_refit};
use crate::tables::{
    Draws, awkward, category, complete, largest_gap, long_tailed, plan, resample, smooth, wide,
};

fn assert_left_out_equals_refit(task: &Task, spec: &str, rows: Range<usize>) {
    let (learner, plan) = (build(spec, task, &Settings::default()).unwrap(), plan("loo", task));
    let shared = learner.resample(task, &plan, rows.clone(), &Watch::default()).unwrap();
    assert_same(spec, "loo", task, &shared, &refit(&*learner, task, &plan, rows, &Watch::default()).unwrap());
}

/// Logistic regression batches leave-one-out more widely, and shares a large table's rows among threads.
#[test]
fn linear_models_equal_their_refit_on_a_large_table_and_on_collinear_columns() {
    let mut task = smooth(1100, 3, 16);
    let sums = task.features[0].values.iter().zip(&*task.features[1].values).map(|(a, b)| a + b);
    task.features.push(Feature::numeric("sum", sums.collect()));
    for spec in ["logistic", "lda"] {
        assert_left_out_equals_refit(&task, spec, 950..990);
    }
}

#[test]
fn logistic_regression_leaves_one_out_as_its_refit_does_on_long_tails() {
    for class_count in [2, 3] {
        let specs = ["logistic", "logistic:c=300"];
        assert_shared_equals_refit(&long_tailed(400, class_count, 3), &specs, &["loo"], &Settings::default());
    }
}

/// With few rows for each weight, most left-out rows need a precise pass after the rough ones.
#[test]
fn logistic_regression_leaves_one_out_as_its_refit_does_with_missing_numbers_and_many_weights() {
    for (class_count, impute) in [(2, Impute::Median), (4, Impute::Mean)] {
        let (task, settings) = (wide(260, 12, class_count, 5), Settings { impute, ..Settings::default() });
        assert_shared_equals_refit(&task, &["logistic", "logistic:c=20"], &["loo"], &settings);
    }
}

#[test]
fn leaving_one_out_of_the_whole_tables_factor_equals_the_refit() {
    for scale in [Scale::Standard, Scale::MinMax, Scale::None] {
        let settings = Settings { scale, ..Settings::default() };
        for (rows, noise) in [(130, 2), (60, 45)] {
            let ridges = ["ridge", "ridge:alpha=0.01", "ridge:alpha=300"];
            assert_shared_equals_refit(&complete(rows, 0, noise), &ridges, &["loo"], &settings);
            assert_shared_equals_refit(&complete(rows, 3, noise), &["lda", "qda"], &["loo"], &settings);
        }
        for class_count in [2, 3] {
            let mut task = long_tailed(150, class_count, 12);
            task.features.push(Feature::numeric("constant", vec![0.1; 150]));
            assert_shared_equals_refit(&task, &["lda", "qda"], &["loo"], &settings);
        }
    }
}

#[test]
fn barely_penalised_logistic_regression_converges_on_classes_that_can_be_parted() {
    for (seed, spec) in (0..24).zip(["logistic:c=1e8", "logistic:c=1e12"].iter().cycle()) {
        let task = wide(36, 10, 4, seed / 2);
        let learner = build(spec, &task, &Settings::default()).unwrap();
        let refitted = refit(&*learner, &task, &plan("loo", &task), 0..task.rows(), &Watch::default());
        assert_eq!(refitted.err(), None, "{spec}, seed {seed}");
    }
}

/// Row 1 is alone in its level.
#[test]
fn weakly_penalised_logistic_regression_forgets_a_level_that_a_split_lacks() {
    assert_left_out_equals_refit(&awkward(60, 4, 28), "logistic:c=1e7", 1..2);
}

/// Each added column differs from its usual value in one row, and may have missing cells.
#[test]
fn logistic_regression_gives_no_weight_to_a_column_that_is_constant_in_a_split() {
    for (class_count, scale) in [(2, Scale::Standard), (3, Scale::MinMax), (3, Scale::None)] {
        let mut task = smooth(70, class_count, 6);
        for (place, (usual, odd, gaps)) in
            [(0.0, 1.0, 0), (0.1, 250.0, 0), (5.0, 4.0, 9)].into_iter().enumerate()
        {
            let cell = |row| {
                if row == place {
                    odd
                } else if row >= 70 - gaps {
                    f64::NAN
                } else {
                    usual
                }
            };
            task.features.push(Feature::numeric("rare", (0..70).map(cell).collect()));
        }
        let settings = Settings { scale, ..Settings::default() };
        assert_shared_equals_refit(&task, &["logistic", "logistic:c=100"], &["loo", "kfold:k=5"], &settings);
    }
}

#[test]
fn tiny_units_change_no_left_out_prediction() {
    let task = smooth(60, 0, 27);
    let Target::Numbers(numbers) = &task.target else { unreachable!() };
    let shrunk = |cells: &[f64], unit: f64| cells.iter().map(|cell| cell * unit).collect::<Vec<_>>();
    let (mut tiny_column, mut tiny_target) = (task.clone(), task.clone());
    tiny_column.features[0] = Feature::numeric("tiny", shrunk(&task.features[0].values, 1e-13));
    tiny_target.target = Target::Numbers(shrunk(numbers, 1e-170));
    for (spec, scale, tiny, unit) in
        [("linear", Scale::None, tiny_column, 1.0), ("ridge", Scale::MinMax, tiny_target, 1e170)]
    {
        let learner = build(spec, &task, &Settings { scale, ..Settings::default() }).unwrap();
        let [plain, tiny] =
            [&task, &tiny].map(|task| resample(&*learner, task, &plan("loo", task)).unwrap().values);
        assert!(largest_gap(&plain, &shrunk(&tiny, unit)) < 1e-9, "{spec}");
    }
}

/// A column that is a sum of others exactly, to within rounding to 5 digits, or but for a shift of one class.
#[test]
fn lda_leaves_one_out_as_its_refit_does_on_collinear_columns() {
    let whole = complete(90, 3, 3);
    let (labels, [a, b]) = (&whole.classes().unwrap().labels, [1, 5].map(|at| &whole.features[at].values));
    let spoils: [&dyn Fn(f64, usize) -> f64; 3] =
        [&|sum, _| sum, &|sum, _| (sum * 1e5).round() / 1e5, &|sum, row| sum + f64::from(labels[row] == 1)];
    for spoil in spoils {
        let mut task = whole.clone();
        task.features
            .push(Feature::numeric("sum", (0..a.len()).map(|row| spoil(a[row] + b[row], row)).collect()));
        assert_shared_equals_refit(&task, &["lda"], &["loo"], &Settings::default());
    }
}

/// The classes can almost be parted, so the whole table's Hessian says little about a fold.
#[test]
fn logistic_regression_equals_its_refit_where_folds_converge_slowly() {
    for class_count in [2, 3] {
        let task = wide(240, 90, class_count, 25);
        assert_shared_equals_refit(
            &task,
            &["logistic", "logistic:c=10"],
            &["kfold:k=4"],
            &Settings::default(),
        );
    }
}

/// Forty classes of over forty columns have too many weights for a whole Hessian, except under leave-one-out.
#[test]
fn logistic_regression_equals_its_refit_on_the_blocks_of_its_hessian() {
    let task = wide(320, 36, 40, 32);
    assert_shared_equals_refit(&task, &["logistic"], &["kfold:k=4"], &Settings::default());
    assert_left_out_equals_refit(&task, "logistic", 3..7);
}

/// The scales lie on both sides of the one at which single precision is given up.
#[test]
fn logistic_regression_converges_on_unscaled_columns() {
    for (seed, unit) in [(1, 0.3), (2, 1.0), (3, 5.0), (4, 60.0), (5, 60.0)] {
        let mut task = smooth(1000, 5, seed);
        for feature in &mut task.features {
            *feature =
                Feature::numeric(&feature.name, feature.values.iter().map(|cell| cell * unit).collect());
        }
        let settings = Settings { scale: Scale::None, ..Settings::default() };
        assert_shared_equals_refit(&task, &["logistic", "logistic:c=100"], &["kfold:k=5"], &settings);
    }
}

/// Columns in other units are the same problem under another penalty.
#[test]
fn logistic_regression_converges_on_large_units_as_under_a_weak_penalty() {
    for seed in 0..12 {
        let mut task = wide(100, 4, 6, seed);
        let far = task.classes().unwrap().labels.iter().zip(&*task.features[2].values);
        let far = Feature::numeric("far", far.map(|(&label, cell)| f64::from(label) + cell / 6.0).collect());
        task.features = [far].into_iter().chain(task.features.drain(6..)).collect();
        let (mut large, settings) = (task.clone(), Settings { scale: Scale::None, ..Settings::default() });
        for feature in &mut large.features {
            *feature =
                Feature::numeric(&feature.name, feature.values.iter().map(|cell| cell * 1e3).collect());
        }
        let [plain, large] = [("logistic:c=1e6", task), ("logistic", large)].map(|(spec, task)| {
            resample(&*build(spec, &task, &settings).unwrap(), &task, &plan("kfold:k=5", &task)).unwrap()
        });
        assert!(largest_gap(&plain.scores, &large.scores) < 1e-5, "seed {seed}");
    }
}

#[test]
fn barely_penalised_logistic_regression_converges_on_rare_columns() {
    for seed in 0..12 {
        let (mut task, mut draws) = (smooth(40, 2 + seed as usize % 2, seed), Draws(seed));
        let rare = |_| Feature::numeric("rare", (0..40).map(|_| f64::from(draws.below(14) == 0)).collect());
        task.features = (0..12).map(rare).collect();
        let learner = build("logistic:c=1e10", &task, &Settings::default()).unwrap();
        assert_eq!(resample(&*learner, &task, &plan("loo", &task)).err(), None, "seed {seed}");
    }
}

/// Unscaled columns of 0 and 1 are the same table, and are never coded.
#[test]
fn categories_of_many_levels_give_the_predictions_of_their_indicators() {
    let settings = Settings { scale: Scale::None, ..Settings::default() };
    for (class_count, specs) in
        [(0, &["ridge", "linear"][..]), (2, &["logistic", "lda"]), (3, &["logistic", "qda:reg=0.2"])]
    {
        let (mut coded, mut draws) = (smooth(500, class_count, 41), Draws(42));
        Arc::make_mut(&mut coded.features[1].values)[..9].fill(f64::NAN);
        let mut spread = coded.clone();
        for (place, levels) in [(0, 52), (3, 61)] {
            let codes: Vec<usize> = (0..coded.rows())
                .map(|row| if row % 9 == 0 { levels } else { draws.below(levels) })
                .collect();
            let cells = codes.iter().map(|&code| if code == levels { f64::NAN } else { code as f64 });
            coded.features.insert(place, category("many", cells.collect(), levels));
            let indicator =
                |level| Feature::numeric("one", codes.iter().map(|&code| f64::from(code == level)).collect());
            spread.features.extend((0..=levels).map(indicator));
        }
        for (spec, scheme) in specs
            .iter()
            .flat_map(|spec| ["kfold:k=5", "bootstrap:repeats=2", "loo"].map(|scheme| (spec, scheme)))
        {
            let [ours, plain] = [&coded, &spread].map(|task| {
                let (learner, plan) = (build(spec, task, &settings).unwrap(), plan(scheme, task));
                learner.resample(task, &plan, 0..plan.len().min(60), &Watch::default()).unwrap()
            });
            assert_same(spec, scheme, &coded, &ours, &plain);
        }
    }
}
