//! The suite that every learner passes. A new one is tested with its defaults, unasked.

use foldwise_core::learner::refit;
use foldwise_core::task::Groups;
use foldwise_core::{Feature, Predictions, Row, Target, Task, Watch};
use foldwise_learn::{Balance, Impute, Scale, Settings, build, load, model_names};

use crate::tables::{
    Draws, awkward, category, complete, extreme, largest_gap, long_tailed, many_levels, plan, resample,
    smooth, wide,
};

/// Every key of every model, away from its default.
const KEYED: &[&str] = &[
    "tree:max_splits=none",
    "tree:max_splits=3",
    "tree:max_splits=7,min_leaf=3",
    "tree:max_splits=none,max_depth=3,min_leaf=2",
    "tree:criterion=entropy,max_splits=9",
    "forest:trees=5,max_features=1",
    "forest:trees=4,max_features=all,min_leaf=3,max_depth=4",
    "forest:trees=4,criterion=entropy",
    "knn:k=1",
    "knn:k=4,metric=manhattan",
    "knn:k=6,weights=distance",
    "nb:smoothing=0.1",
    "nb:threshold=0.3",
    "svm:c=10,gamma=0.5",
    "svm:c=0.05,gamma=auto",
    "svm:epsilon=0.5",
    "svm:kernel=linear",
    "svm:kernel=poly,degree=2,coef0=1",
    "logistic:c=0.05",
    "logistic:degree=2",
    "qda:reg=0.2",
    "linear:degree=2",
    "ridge:alpha=20",
    "ridge:degree=2",
];

pub const SCHEMES: &[&str] = &["loo", "kfold:k=4,repeats=2", "holdout:repeats=2", "bootstrap:repeats=2"];

pub fn defaults(task: &Task) -> Vec<&'static str> {
    model_names().filter(|spec| build(spec, task, &Settings::default()).is_ok()).collect()
}

fn every_spec(task: &Task) -> Vec<&'static str> {
    let keyed = KEYED.iter().copied().filter(|spec| build(spec, task, &Settings::default()).is_ok());
    defaults(task).into_iter().chain(keyed).collect()
}

pub fn assert_same(spec: &str, context: &str, task: &Task, a: &Predictions, b: &Predictions) {
    // Two solutions within the SVM solver's tolerance differ by a few times that.
    let tolerance = if spec.starts_with("svm") { 4e-3 } else { 1e-9 };
    let (values, scores) = (largest_gap(&a.values, &b.values), largest_gap(&a.scores, &b.scores));
    let allowed = if task.classes().is_some() { 0.0 } else { tolerance };
    assert!(
        values <= allowed && scores <= tolerance,
        "{spec}, {context}: values off by {values:e}, scores by {scores:e}"
    );
}

pub fn assert_shared_equals_refit(task: &Task, specs: &[&str], schemes: &[&str], settings: &Settings) {
    for (spec, scheme) in specs.iter().flat_map(|spec| schemes.iter().map(move |scheme| (spec, scheme))) {
        let (learner, plan) = (build(spec, task, settings).unwrap(), plan(scheme, task));
        let context = format!("{scheme}, {} rows, {:?}, {:?}", task.rows(), settings.scale, settings.impute);
        match (
            resample(&*learner, task, &plan),
            refit(&*learner, task, &plan, 0..plan.len(), &Watch::default()),
        ) {
            (Ok(shared), Ok(refitted)) => assert_same(spec, &context, task, &shared, &refitted),
            (Err(shared), Err(refitted)) if *spec == "qda" => assert_eq!(shared, refitted),
            (shared, refitted) => panic!("{spec}, {context}: {:?} and {:?}", shared.err(), refitted.err()),
        }
    }
}

#[test]
fn every_keyed_spec_suits_some_task() {
    let tested: Vec<&str> = [0, 2].iter().flat_map(|&classes| every_spec(&smooth(20, classes, 1))).collect();
    assert!(KEYED.iter().copied().chain(model_names()).all(|spec| tested.contains(&spec)));
}

#[test]
fn shared_equals_refit_for_every_key() {
    for class_count in [0, 2, 4] {
        for task in [smooth(61, class_count, 1), awkward(70, class_count, 2), extreme(50, class_count, 3)] {
            assert_shared_equals_refit(&task, &every_spec(&task), SCHEMES, &Settings::default());
        }
    }
}

#[test]
fn shared_equals_refit_under_every_scale_and_fill() {
    for (scale, impute) in
        [(Scale::MinMax, Impute::Mean), (Scale::None, Impute::Median), (Scale::Standard, Impute::Median)]
    {
        for class_count in [0, 3] {
            let task = awkward(60, class_count, 4);
            let specs: Vec<&str> = every_spec(&task)
                .into_iter()
                .filter(|spec| !spec.contains("tree") && *spec != "forest")
                .collect();
            assert_shared_equals_refit(
                &task,
                &specs,
                &SCHEMES[..2],
                &Settings { scale, impute, ..Settings::default() },
            );
        }
    }
}

#[test]
fn shared_equals_refit_on_tables_large_enough_for_every_shortcut() {
    for class_count in [0, 2, 3] {
        let task = awkward(700, class_count, 5);
        let specs = ["tree", "tree:max_splits=none,min_leaf=2", "forest:trees=2", "knn", "svm"];
        assert_shared_equals_refit(&task, &specs, &SCHEMES[..2], &Settings::default());
    }
}

#[test]
fn shared_equals_refit_on_wide_tables() {
    for class_count in [0, 2, 3] {
        for task in [wide(26, 120, class_count, 21), wide(230, 40, class_count, 22)] {
            let mut specs: Vec<&str> = defaults(&task).into_iter().filter(|spec| *spec != "forest").collect();
            specs.push("svm:kernel=linear,c=0.01");
            assert_shared_equals_refit(&task, &specs, &SCHEMES[..2], &Settings::default());
        }
    }
}

/// Constant columns change no kernel, but they make the SVM skip zeros, and compute one row at a time.
#[test]
fn kernel_rows_in_packets_and_tables_give_the_svm_of_single_rows() {
    let linear = "svm:kernel=linear,c=0.003";
    let (narrower, wider) = ("svm:c=0.5,gamma=0.008", "svm:c=0.5,gamma=0.003");
    for (more, class_count, spec) in
        [(40, 0, narrower), (40, 3, narrower), (120, 0, wider), (120, 2, wider), (120, 2, linear)]
    {
        let dense = wide(450, more, class_count, 23);
        let mut sparse = dense.clone();
        sparse.features.extend(vec![dense.features[3].clone(); 2 * more]);
        let [together, apart] = [&dense, &sparse].map(|task| {
            resample(&*build(spec, task, &Settings::default()).unwrap(), task, &plan("kfold:k=3", task))
                .unwrap()
        });
        assert_same(spec, "wide", &dense, &together, &apart);
    }
}

#[test]
fn shared_equals_refit_when_small_groups_are_left_out() {
    for class_count in [0, 2] {
        let mut task = awkward(200, class_count, 6);
        let names: Vec<String> = (0..68).map(|group| format!("{group:02}")).collect();
        let codes = (0..task.rows() as u32).map(|row| row % 68).collect();
        task.groups = Some(Groups { name: "group".into(), codes, names: names.into() });
        assert_shared_equals_refit(&task, &defaults(&task), &["loo"], &Settings::default());
    }
}

/// Some groups hold the only rows of a level, or take a kept level's place from it. One is far larger than the rest.
#[test]
fn knn_and_the_svm_equal_their_refit_when_splits_lack_a_few_rows() {
    for (class_count, make) in [
        (0, awkward as fn(_, _, _) -> Task),
        (3, extreme),
        (2, many_levels),
        (2, |rows, classes, seed| wide(rows, 12, classes, seed)),
    ] {
        let mut task = make(320, class_count, 7);
        let codes: Vec<u32> = (0..task.rows() as u32).map(|row| row.saturating_sub(30) / 3).collect();
        let names: Vec<String> = (0..=codes[task.rows() - 1]).map(|group| format!("{group:03}")).collect();
        task.groups = Some(Groups { name: "group".into(), codes, names: names.into() });
        let specs = ["knn", "knn:k=14,weights=distance", "knn:k=2,metric=manhattan", "svm"];
        assert_shared_equals_refit(&task, &specs, &["loo"], &Settings::default());
    }
}

/// Groups of near rows stay together down a tree. Some hold copies of other groups' rows, or a node's only gaps.
#[test]
fn trees_equal_their_refit_on_random_tables_of_small_groups() {
    let mut draws = Draws(33);
    for seed in 0..60 {
        let make = [awkward, extreme, smooth][draws.below(3)];
        let mut task = make(150 + draws.below(250), [0, 2, 5][draws.below(3)], seed);
        let (rows, mut order) = (task.rows(), task.every_row());
        if seed % 2 == 0 {
            let values = &task.features[0].values;
            order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        }
        let (mut codes, mut group) = (vec![0; rows], 0);
        for row in order {
            codes[row as usize] = group;
            group += u32::from(draws.below(3) == 0);
        }
        let names: Vec<String> = (0..=group).map(|group| format!("{group:03}")).collect();
        task.groups = Some(Groups { name: "group".into(), codes, names: names.into() });
        let (size, leaf) = (1 + draws.below(30), 1 + draws.below(3));
        let criterion = if task.classes().is_some() && seed % 3 == 0 { ",criterion=entropy" } else { "" };
        let specs = [
            format!("tree:max_splits={size},min_leaf={leaf}{criterion}"),
            format!("forest:trees=2,min_leaf={leaf},max_features={}{criterion}", 1 + size % 4),
        ];
        let weighs = task.classes().is_some() && seed % 5 == 0;
        let settings = Settings {
            balance: if weighs { Balance::Weights } else { Balance::None },
            ..Settings::default()
        };
        assert_shared_equals_refit(&task, &specs.each_ref().map(String::as_str), &["loo"], &settings);
    }
}

#[test]
fn shared_equals_refit_when_a_category_has_too_many_levels() {
    for class_count in [0, 2] {
        let task = many_levels(220, class_count, 7);
        let specs: Vec<&str> = defaults(&task).into_iter().filter(|spec| *spec != "forest").collect();
        assert_shared_equals_refit(&task, &specs, &SCHEMES[..2], &Settings::default());
    }
}

/// With these counts, only some rows change which levels have an indicator, and the others take the formulas.
#[test]
fn shared_equals_refit_where_a_left_out_row_unseats_a_level() {
    for (class_count, specs) in [(0, ["knn", "linear", "ridge"]), (2, ["knn:weights=distance", "lda", "nb"])]
    {
        let task = many_levels(420, class_count, 31);
        assert_shared_equals_refit(&task, &specs, &["loo"], &Settings::default());
    }
}

#[test]
fn trees_equal_their_refit_with_many_classes() {
    let specs = ["tree", "forest:trees=2", "tree:criterion=entropy,max_splits=5"];
    for task in [smooth(330, 40, 29), awkward(330, 40, 30)] {
        assert_shared_equals_refit(&task, &specs, &["loo"], &Settings::default());
    }
}

/// Left-out rows share a scan under the whole table's scales, and a large hold-out scans its training rows alone.
#[test]
fn scanning_for_neighbours_equals_the_refit() {
    for (class_count, impute) in [(0, Impute::Mean), (3, Impute::Median)] {
        let mut task = long_tailed(260, class_count, 20);
        task.features.extend(awkward(260, class_count, 19).features);
        let (specs, settings) =
            (["knn", "knn:k=20,weights=distance"], Settings { impute, ..Settings::default() });
        assert_shared_equals_refit(&task, &specs, &["loo", "holdout:test=0.5"], &settings);
    }
}

/// Many rows of many features are measured together. One row walks the tree, or measures a small table alone.
#[test]
fn scanning_for_neighbours_equals_walking_the_tree() {
    for mut task in [awkward(200, 3, 14), extreme(200, 0, 15), smooth(2800, 2, 17)] {
        task.features = task.features.iter().cycle().take(30).cloned().collect();
        let rows: Vec<Row> = (0..task.rows() as Row).collect();
        for train in [&rows[..rows.len() - 50], &rows[50..]] {
            let model = build("knn", &task, &Settings::default())
                .unwrap()
                .fit(&task, train, &Watch::default())
                .unwrap();
            let one_by_one = rows.chunks(1).map(|row| model.predict(&task.features, row).unwrap());
            assert!(model.predict(&task.features, &rows).unwrap() == Predictions::join(one_by_one));
        }
    }
}

#[test]
fn trees_and_neighbours_equal_their_refit_on_random_tables() {
    let mut draws = Draws(8);
    for seed in 0..150 {
        let task = awkward(10 + draws.below(40), [0, 2, 5][draws.below(3)], seed);
        let (size, leaf) = (1 + draws.below(12), 1 + draws.below(3));
        let specs = [
            format!("tree:max_splits={size},min_leaf={leaf}"),
            format!("forest:trees=2,min_leaf={leaf},max_features={}", 1 + size % 4),
            format!("knn:k={size}"),
        ];
        assert_shared_equals_refit(
            &task,
            &specs.each_ref().map(String::as_str),
            &["loo"],
            &Settings::default(),
        );
    }
}

#[test]
fn a_held_out_label_never_reaches_its_prediction() {
    let incomplete = [(0, "loo"), (2, "loo"), (3, "loo"), (0, "kfold:k=4"), (3, "kfold:k=4")]
        .map(|(count, scheme)| (awkward(40, count, 9), scheme));
    for (task, scheme) in incomplete.into_iter().chain([0, 3].map(|count| (complete(40, count, 1), "loo"))) {
        let (plan, class_count) =
            (plan(scheme, &task), task.classes().map_or(0, |classes| classes.names.len()));
        // The classification baseline is a fixed line over the whole table, on purpose.
        let specs = every_spec(&task)
            .into_iter()
            .filter(|spec| *spec != "qda" && (*spec != "baseline" || class_count == 0));
        for (spec, split) in specs.flat_map(|spec| (0..plan.len()).step_by(5).map(move |split| (spec, split)))
        {
            let mut changed = task.clone();
            for row in plan.test_rows(split) {
                match &mut changed.target {
                    Target::Classes(own) => {
                        own.labels[row as usize] = (own.labels[row as usize] + 1) % class_count as u32
                    }
                    Target::Numbers(numbers) => numbers[row as usize] += 3.0,
                    Target::Labels(_) => unreachable!(),
                }
            }
            let learner = build(spec, &task, &Settings::default()).unwrap();
            let predict = |task| learner.resample(task, &plan, split..split + 1, &Watch::default()).unwrap();
            assert_same(spec, scheme, &task, &predict(&task), &predict(&changed));
        }
    }
}

#[test]
fn neither_threads_nor_chunks_of_splits_change_a_bit() {
    let incomplete =
        [(0, "loo"), (3, "loo"), (2, "kfold:k=4")].map(|(count, scheme)| (awkward(90, count, 10), scheme));
    for (task, scheme) in incomplete.into_iter().chain([0, 3].map(|count| (complete(90, count, 1), "loo"))) {
        let plan = plan(scheme, &task);
        for spec in defaults(&task).into_iter().map(|spec| if spec == "qda" { "qda:reg=0.1" } else { spec }) {
            let learner = build(spec, &task, &Settings::default()).unwrap();
            let on = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| resample(&*learner, &task, &plan).unwrap())
            };
            let chunk = |splits| learner.resample(&task, &plan, splits, &Watch::default()).unwrap();
            let whole = on(1);
            assert!(whole == on(3), "{spec}, {scheme}: threads");
            assert!(
                whole == Predictions::join([chunk(0..3), chunk(3..plan.len())]),
                "{spec}, {scheme}: chunks"
            );
        }
    }
}

#[test]
fn a_saved_model_predicts_exactly_as_before() {
    for class_count in [0, 2, 4] {
        let task = awkward(60, class_count, 11);
        let rows: Vec<Row> = (0..task.rows() as Row).collect();
        for spec in every_spec(&task).into_iter().filter(|spec| *spec != "qda") {
            let model = build(spec, &task, &Settings::default())
                .unwrap()
                .fit(&task, &rows[10..], &Watch::default())
                .unwrap();
            let loaded = load(&model.save().unwrap()).unwrap();
            assert!(model.predict(&task.features, &rows) == loaded.predict(&task.features, &rows), "{spec}");
        }
    }
}

#[test]
fn tiny_and_uninformative_tables_give_a_result_or_a_reason() {
    for (class_count, rows) in [(0, 2), (0, 3), (2, 2), (2, 3), (3, 8)] {
        let mut task = awkward(12, class_count, 12).subset(&(0..rows).collect::<Vec<_>>());
        for features in [task.features.clone(), task.features[3..4].to_vec(), Vec::new()] {
            task.features = features;
            for spec in every_spec(&task) {
                let learner = build(spec, &task, &Settings::default()).unwrap();
                match resample(&*learner, &task, &plan("loo", &task)) {
                    Ok(predictions) => assert_eq!(predictions.values.len(), task.rows(), "{spec}"),
                    Err(error) => assert!(["knn", "lda", "qda"].contains(&&spec[..3]), "{spec}: {error}"),
                }
            }
        }
    }
}

#[test]
fn a_stop_request_ends_every_learner() {
    let (task, watch) = (smooth(60, 2, 13), Watch::default());
    watch.stop();
    for (spec, scheme) in defaults(&task).into_iter().flat_map(|spec| [(spec, "loo"), (spec, "kfold")]) {
        let (learner, plan) = (build(spec, &task, &Settings::default()).unwrap(), plan(scheme, &task));
        assert_eq!(
            learner.resample(&task, &plan, 0..plan.len(), &watch),
            Err(foldwise_core::Error::interrupted())
        );
    }
}

/// With many indicators, the SVM's kernel rows skip zeros: in a refit, and in a warm start on many rows.
#[test]
fn shared_equals_refit_on_a_sparse_table() {
    for class_count in [0, 2] {
        let (mut task, mut draws) = (smooth(140, class_count, 8), Draws(8));
        task.features.push(category("many", (0..140).map(|_| draws.below(30) as f64).collect(), 30));
        assert_shared_equals_refit(&task, &["svm", "knn", "tree"], &["loo"], &Settings::default());

        let mut task = awkward(1100, class_count, 8);
        task.features.push(category("many", (0..task.rows()).map(|_| draws.below(30) as f64).collect(), 30));
        let (learner, plan, watch) =
            (build("svm", &task, &Settings::default()).unwrap(), plan("loo", &task), Watch::default());
        let [shared, refitted] =
            [learner.resample(&task, &plan, 0..20, &watch), refit(&*learner, &task, &plan, 0..20, &watch)];
        assert_same("svm", "many rows", &task, &shared.unwrap(), &refitted.unwrap());
    }
}

/// kNN walks its tree on the narrow table, and scans the wide and mostly empty one.
#[test]
fn neighbours_are_those_of_a_plain_search() {
    for (rows, features, filled) in [(900, 2, 4), (300, 40, 1)] {
        let mut draws = Draws(features);
        let mut column = |filled| -> Vec<f64> {
            (0..rows).map(|_| if draws.below(4) < filled { draws.normal() + 50.0 } else { 50.0 }).collect()
        };
        let (columns, numbers): (Vec<_>, _) = ((0..features).map(|_| column(filled)).collect(), column(4));
        let named = columns
            .iter()
            .enumerate()
            .map(|(place, cells)| Feature::numeric(format!("x{place}"), cells.clone()));
        let task = Task::new(named.collect(), Target::Numbers(numbers.clone()));
        let (plan, settings) =
            (plan("kfold:k=3", &task), Settings { scale: Scale::None, ..Settings::default() });
        for k in [3, 25] {
            let mut expected = Vec::new();
            for split in (0..plan.len()).map(|split| plan.split(split)) {
                for row in split.test.iter().map(|&row| row as usize) {
                    let gap = |other: u32| {
                        columns.iter().map(|x| (x[row] - x[other as usize]).powi(2)).sum::<f64>()
                    };
                    let mut others: Vec<(f64, u32)> =
                        split.train.iter().map(|&other| (gap(other), other)).collect();
                    others.sort_by(|a, b| a.0.total_cmp(&b.0));
                    expected.push(
                        others[..k].iter().map(|&(_, other)| numbers[other as usize]).sum::<f64>() / k as f64,
                    );
                }
            }
            let learner = build(&format!("knn:k={k}"), &task, &settings).unwrap();
            assert!(largest_gap(&resample(&*learner, &task, &plan).unwrap().values, &expected) < 1e-12);
        }
    }
}

/// With few distinct rows, most are copies of a free support vector, and their ties decide the AUC.
#[test]
fn rows_on_the_svms_margin_tie_with_and_without_a_warm_start() {
    let mut task = smooth(150, 2, 26);
    let coarse =
        |feature: &Feature| feature.values.iter().map(|cell| (cell / 2.0).round().clamp(0.0, 2.0)).collect();
    task.features = task.features[..2].iter().map(|own| Feature::numeric(&own.name, coarse(own))).collect();
    let (learner, plan) = (build("svm", &task, &Settings::default()).unwrap(), plan("loo", &task));
    let [shared, refitted] =
        [resample(&*learner, &task, &plan), refit(&*learner, &task, &plan, 0..150, &Watch::default())].map(
            |predictions| -> Vec<bool> {
                predictions.unwrap().scores.iter().map(|score| score.abs() == 1.0).collect()
            },
        );
    assert_eq!(shared, refitted);
    assert!(2 * shared.iter().filter(|&&is_on_margin| is_on_margin).count() > shared.len());
}

/// Copies of a row with different targets get multipliers of ±c, far larger than what they sum to.
#[test]
fn svr_keeps_its_digits_when_multipliers_cancel() {
    let (cells, unit) = ((0..60).map(|row| f64::from(row % 6)).collect(), 1e-6);
    let numbers = (0..60).map(|row| unit * f64::from(row % 6 + row / 6 % 5 - 2)).collect();
    let task = Task::new(vec![Feature::numeric("x", cells)], Target::Numbers(numbers));
    let learner = build("svm:epsilon=0,gamma=5", &task, &Settings::default()).unwrap();
    let model = learner.fit(&task, &task.every_row(), &Watch::default()).unwrap();
    // With no tube, the best prediction for each value is the median of its targets, which is that value.
    for (row, value) in model.predict(&task.features, &[0, 1, 2, 3, 4, 5]).unwrap().values.iter().enumerate()
    {
        assert!((value / unit - row as f64).abs() < 0.01, "{value:e} for {row}");
    }
}

/// A code such as 999999999 puts the whole table's fill far from that of the split which holds it out.
#[test]
fn shared_equals_refit_where_an_outlier_makes_the_fill() {
    for (class_count, outlier) in [(0, 1e6), (0, 1e9), (2, 1e6), (3, 1e9)] {
        let mut task = awkward(80, class_count, 33);
        let mut cells = task.features[0].values.to_vec();
        cells[3] = outlier;
        task.features[0] = Feature::numeric("gaps", cells);
        for spec in every_spec(&task).into_iter().filter(|spec| !spec.contains("degree") && *spec != "qda") {
            let (learner, plan) = (build(spec, &task, &Settings::default()).unwrap(), plan("loo", &task));
            let shared = learner.resample(&task, &plan, 3..4, &Watch::default()).unwrap();
            assert_same(
                spec,
                "loo",
                &task,
                &shared,
                &refit(&*learner, &task, &plan, 3..4, &Watch::default()).unwrap(),
            );
        }
    }
}
