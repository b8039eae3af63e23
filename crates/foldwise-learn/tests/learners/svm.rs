//! The SVM's solver on problems where steps on pairs of multipliers crawl.

use foldwise_core::{Feature, Target, Task, Watch};
use foldwise_learn::{Scale, Settings, build};

use crate::conformance::assert_shared_equals_refit;
use crate::tables::{Draws, awkward, classes, long_tailed, plan, resample, smooth, wide};

const UNITS: [f64; 4] = [200.0, 1.0, 30.0, 0.5];

fn in_units(columns: impl Iterator<Item = Vec<f64>>) -> Vec<Feature> {
    let feature = |(cells, unit): (Vec<f64>, f64)| {
        Feature::numeric("x", cells.iter().map(|cell| cell * unit).collect())
    };
    columns.zip(UNITS).map(feature).collect()
}

/// The primal objective at `c` = 1. The `weights` are for columns before [`UNITS`], and end with the bias.
fn objective(task: &Task, weights: &[f64]) -> f64 {
    let slopes = || weights.iter().zip(UNITS).map(|(weight, unit)| weight / unit);
    let hinge = |(row, &label): (usize, &u32)| {
        let sum: f64 = slopes().zip(&task.features).map(|(slope, feature)| slope * feature.values[row]).sum();
        (1.0 - (2.0 * f64::from(label) - 1.0) * (sum + weights[4])).max(0.0)
    };
    let hinges: f64 = task.classes().unwrap().labels.iter().enumerate().map(hinge).sum();
    hinges + slopes().map(|slope| slope * slope / 2.0).sum::<f64>()
}

/// Kernels reach a million here, and their rounding a thousand times the tolerance.
#[test]
fn a_linear_svm_on_unscaled_columns_reaches_the_minimum() {
    for seed in 0..6 {
        let (mut task, mut draws) = (smooth(300, 2, seed), Draws(seed));
        task.features = in_units(task.features.iter().map(|feature| feature.values.to_vec()));
        let learner =
            build("svm:kernel=linear", &task, &Settings { scale: Scale::None, ..Settings::default() });
        let model = learner.unwrap().fit(&task, &task.every_row(), &Watch::default()).unwrap();
        let axes = in_units((0..4).map(|axis| (0..5).map(|row| f64::from(row == axis)).collect()));
        let scores = model.predict(&axes, &[0, 1, 2, 3, 4]).unwrap().scores;
        let found: Vec<f64> =
            (0..5).map(|row| scores[2 * row + 1] - f64::from(row < 4) * scores[9]).collect();
        for step in [1e-2, 1e-3].repeat(500) {
            let near: Vec<f64> = found.iter().map(|weight| weight + step * draws.normal()).collect();
            assert!(objective(&task, &found) < objective(&task, &near) + 2e-3, "seed {seed}");
        }
    }
}

#[test]
fn shared_equals_refit_where_many_multipliers_are_free() {
    for class_count in [0, 2, 3] {
        for task in [wide(160, 25, class_count, 41), awkward(220, class_count, 42)] {
            assert_shared_equals_refit(&task, &["svm:kernel=linear"], &["loo"], &Settings::default());
        }
    }
}

#[test]
fn a_far_row_does_not_excuse_a_linear_svm_from_converging() {
    let mut task = smooth(120, 2, 7);
    let mut cells = task.features[0].values.to_vec();
    cells[task.classes().unwrap().labels.iter().position(|&label| label == 1).unwrap()] = 1e8;
    task.features[0] = Feature::numeric("far", cells);
    let learner = build("svm:kernel=linear", &task, &Settings { scale: Scale::None, ..Settings::default() });
    let refusal = learner.unwrap().fit(&task, &task.every_row(), &Watch::default()).err().unwrap();
    assert!(refusal.to_string().contains("scale the features"));
}

#[test]
fn a_target_far_inside_the_tube_gets_a_constant() {
    let mut task = smooth(60, 0, 8);
    task.target = Target::Numbers((0..60).map(|row| 1e-9 * f64::from(row % 7)).collect());
    for spec in ["svm", "svm:kernel=linear"] {
        let learner = build(spec, &task, &Settings::default()).unwrap();
        let predicted = resample(&*learner, &task, &plan("loo", &task)).unwrap();
        assert!(predicted.values.iter().all(|value| (value - 3e-9).abs() < 2e-8), "{spec}");
    }
}

/// Near 1,000, the kernels are about 1e12, and single precision keeps none of what tells the rows apart.
#[test]
fn a_polynomial_that_rounding_would_decide_is_refused() {
    for class_count in [0, 2] {
        let mut task = smooth(80, class_count, 9);
        let cells = task.features[0].values.iter().map(|cell| cell + 1000.0).collect();
        task.features[0] = Feature::numeric("offset", cells);
        let run = |scale, scheme| {
            let learner =
                build("svm:kernel=poly,gamma=0.01", &task, &Settings { scale, ..Settings::default() });
            resample(&*learner.unwrap(), &task, &plan(scheme, &task))
        };
        for scheme in ["loo", "kfold:k=4"] {
            assert!(run(Scale::None, scheme).unwrap_err().to_string().contains("scale the features"));
            assert!(run(Scale::Standard, scheme).is_ok());
        }
    }
}

/// No line does better than always giving the common class, so all of its rows lie on the margin.
#[test]
fn a_linear_svm_finds_no_slope_for_a_rare_class_with_a_weak_signal() {
    let (mut task, mut draws) = (long_tailed(9000, 2, 12), Draws(43));
    let signal = task.features[2].values.iter().map(|cell| cell / 3.0 - 1.0);
    task.target = classes(signal.map(|signal| u32::from(0.35 * signal + draws.normal() > 1.15)).collect());
    let learner = build("svm:kernel=linear", &task, &Settings::default()).unwrap();
    let scores = resample(&*learner, &task, &plan("holdout", &task)).unwrap().scores;
    let farthest = scores.chunks(2).map(|scores| (scores[1] + 1.0).abs()).fold(0.0, f64::max);
    assert!(farthest < 2e-3, "{farthest}");
}
