//! Shared work under selection and class weights.

use foldwise_core::{Feature, Predictions, Watch};
use foldwise_learn::{Balance, Impute, Settings, build};

use crate::conformance::{SCHEMES, assert_shared_equals_refit, defaults};
use crate::tables::{Draws, awkward, classes, complete, extreme, plan, resample, smooth, wide, with_levels};

fn prepared(select: Option<usize>, balance: Balance) -> Settings {
    Settings { select, balance, ..Settings::default() }
}

#[test]
fn shared_equals_refit_under_selection() {
    for class_count in [0, 2, 4] {
        for task in
            [wide(70, 20, class_count, 2), extreme(50, class_count, 3), with_levels(70, 150, class_count, 4)]
        {
            for (count, impute) in [(2, Impute::Median), (3, Impute::Mean)] {
                let settings = Settings { impute, ..prepared(Some(count), Balance::None) };
                assert_shared_equals_refit(&task, &defaults(&task), SCHEMES, &settings);
            }
        }
    }
}

#[test]
fn shared_equals_refit_under_balancing() {
    for class_count in [2, 4] {
        for task in [smooth(150, class_count, 1), extreme(60, class_count, 3), complete(90, class_count, 2)] {
            let specs =
                [&defaults(&task)[..], &["tree:criterion=entropy", "forest:trees=3,min_leaf=3"]].concat();
            for settings in [prepared(None, Balance::Weights), prepared(Some(3), Balance::Weights)] {
                assert_shared_equals_refit(&task, &specs, SCHEMES, &settings);
            }
            assert_shared_equals_refit(&task, &specs, &SCHEMES[1..], &prepared(Some(3), Balance::Oversample));
        }
    }
}

/// Columns of 0 and 1 often have the same F statistic, and then rounding alone would choose between them.
#[test]
fn selection_breaks_ties_as_the_refit_does() {
    for (seed, origin) in (0..24).zip([0.0, 0.1, 1e7].into_iter().cycle()) {
        let (mut task, mut draws) = (smooth(24, [0, 2][seed as usize % 2], seed), Draws(seed));
        let mut column = |place| {
            Feature::numeric(
                format!("x{place}"),
                (0..24).map(|_| origin + 0.3 * draws.below(2) as f64).collect(),
            )
        };
        task.features = (0..30).map(&mut column).collect();
        let settings = prepared(Some(1 + seed as usize), Balance::None);
        assert_shared_equals_refit(&task, &["tree"], &SCHEMES[..2], &settings);
    }
}

/// Among columns of noise the last places are close, and a far cell or target can take one from far behind.
#[test]
fn a_left_out_row_can_change_the_selection_among_many_columns() {
    for seed in 0..30 {
        let (rows, mut draws) = ([12, 60, 200][seed as usize / 10], Draws(seed));
        let mut task = smooth(rows, [0, 2, 5][seed as usize % 3], seed);
        let power = 1 + 2 * (seed as i32 % 2);
        let mut column = |_| Feature::numeric("x", (0..rows).map(|_| draws.normal().powi(power)).collect());
        task.features = (0..80).map(&mut column).collect();
        let settings = prepared(Some([1, 3, 10, 79][seed as usize % 4]), Balance::None);
        assert_shared_equals_refit(&task, &["knn:k=1"], &["loo"], &settings);
    }
}

#[test]
fn neither_threads_nor_chunks_of_splits_change_a_family() {
    let task = awkward(120, 3, 10);
    let plan = plan("loo", &task);
    for spec in ["logistic", "svm", "lda", "knn", "forest:trees=3"] {
        let learner = build(spec, &task, &prepared(Some(4), Balance::Weights)).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let chunk = |splits| learner.resample(&task, &plan, splits, &Watch::default()).unwrap();
        let chunks = Predictions::join([0..2, 2..71, 71..plan.len()].map(chunk));
        assert!(pool.install(|| resample(&*learner, &task, &plan).unwrap()) == chunks, "{spec}");
    }
}

/// The sum of the weighted Gini impurities of the groups that `side_of` makes of the rows.
fn impurity(labels: &[u32], side_of: impl Fn(usize) -> bool) -> f64 {
    let classes = 1 + *labels.iter().max().unwrap() as usize;
    let (mut sizes, mut sides) = (vec![0.0; classes], [vec![0.0; classes], vec![0.0; classes]]);
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    for (row, &label) in labels.iter().enumerate() {
        sides[usize::from(side_of(row))][label as usize] += 1.0 / sizes[label as usize];
    }
    let of = |masses: &Vec<f64>| {
        let mass: f64 = masses.iter().sum();
        mass - masses.iter().map(|own| own * own).sum::<f64>() / mass.max(1e-300)
    };
    sides.iter().map(of).sum()
}

#[test]
fn a_weighted_tree_makes_the_best_of_all_cuts() {
    let mut draws = Draws(5);
    for seed in 0..60 {
        let (rows, class_count) = ([40, 150, 700][seed as usize % 3], 2 + draws.below(4));
        let mut task = smooth(rows, class_count, seed);
        let mut labels = task.classes().unwrap().labels.clone();
        let rarity = [1, 5, 40][draws.below(3)];
        labels.iter_mut().filter(|_| draws.below(rarity) > 0).for_each(|label| *label = 0);
        labels[0] = 1;
        task.target = classes(labels.clone());
        let learner = build("tree:max_splits=1", &task, &prepared(None, Balance::Weights)).unwrap();
        let model = learner.fit(&task, &task.every_row(), &Watch::default()).unwrap();
        let predicted = model.predict(&task.features, &task.every_row()).unwrap();
        let own = impurity(&labels, |row| predicted.part(row..row + 1) == predicted.part(0..1));
        for cells in task.features.iter().map(|feature| &feature.values) {
            assert!(
                cells.iter().all(|&cut| own <= impurity(&labels, |row| cells[row] <= cut) + 1e-12),
                "seed {seed}"
            );
        }
    }
}
