//! A small seeded run of the simulation in `examples/calibration`.

#[path = "../../../examples/calibration/errors.rs"]
mod errors;
#[path = "../../../examples/calibration/study.rs"]
mod study;

use study::{METRICS, Population, share, study};

#[test]
fn intervals_cover_and_equal_models_are_seldom_called_different() {
    let rows = |positive_share, group_size| Population { rows: 200, positive_share, group_size };
    for (population, cv, model) in [
        (rows(0.5, 1), "kfold:k=10", "tree"),
        (rows(0.1, 1), "holdout:test=0.2,repeats=5", "nb"),
        (Population { rows: 1_000, ..rows(0.03, 1) }, "kfold:k=10", "tree"),
        (rows(0.5, 5), "kfold:k=10", "knn"),
    ] {
        for (record, metric) in study(population, cv, model, 100).iter().zip(METRICS) {
            let (coverage, false_alarms) = (share(&record.covered()), share(&record.twins_differ));
            assert!(
                coverage >= 0.93 && false_alarms <= 0.06,
                "{cv}, {model}, {metric}: {coverage}, {false_alarms}"
            );
        }
    }
}

#[test]
fn a_weaker_model_is_usually_found_out_on_enough_rows() {
    let population = Population { rows: 2_000, positive_share: 0.5, group_size: 1 };
    for (record, metric) in study(population, "kfold:k=10", "nb", 15).iter().zip(METRICS) {
        assert!(share(&record.weaker_differs) >= 0.8, "{metric}");
        assert!(record.intervals.iter().all(|[low, high]| high - low < 0.07), "{metric}");
    }
}

#[test]
fn intervals_cover_the_errors_of_a_skewed_target() {
    let coverage = errors::coverage(150, 1.0, "kfold:k=10", "ridge", 200);
    assert!(coverage.iter().all(|share| *share >= 0.93), "{:?}: {coverage:?}", errors::METRICS);
}
