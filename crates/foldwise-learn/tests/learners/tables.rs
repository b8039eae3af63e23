//! Seeded tables with every trait that makes shared work hard.

use foldwise_core::hash::{below, mix, unit};
use foldwise_core::task::Classes;
use foldwise_core::{Feature, Learner, Plan, Predictions, Target, Task, Watch, scheme};

pub struct Draws(pub u64);

impl Draws {
    pub fn next(&mut self) -> u64 {
        self.0 = mix(self.0, 1);
        self.0
    }

    pub fn below(&mut self, bound: usize) -> usize {
        below(self.next(), bound)
    }

    pub fn normal(&mut self) -> f64 {
        (0..12).map(|_| unit(self.next())).sum::<f64>() - 6.0
    }
}

pub fn classes(labels: Vec<u32>) -> Target {
    let count = labels.iter().max().unwrap() + 1;
    let names = (0..count).map(|class| format!("c{class:02}")).collect();
    Target::Classes(Classes { labels, names, positive: (count == 2).then_some(1) })
}

pub fn category(name: &str, codes: Vec<f64>, levels: usize) -> Feature {
    let levels: Vec<String> = (0..levels).map(|level| format!("l{level:03}")).collect();
    Feature { levels: Some(levels.into()), ..Feature::numeric(name, codes) }
}

/// A target of `class_count` classes, or of numbers if that is 0, that follows `signal` with noise.
fn target(signal: &[f64], class_count: usize, draws: &mut Draws) -> Target {
    let noisy = signal.iter().map(|signal| signal + 0.6 * draws.normal());
    if class_count == 0 {
        return Target::Numbers(noisy.map(|value| (value * 8.0).round() / 4.0).collect());
    }
    let class =
        |value: f64| ((0.5 + value / 4.0) * class_count as f64).clamp(0.0, class_count as f64 - 1.0) as u32;
    classes(noisy.map(class).collect())
}

/// Continuous columns with no tie.
pub fn smooth(rows: usize, class_count: usize, seed: u64) -> Task {
    let mut draws = Draws(seed);
    let columns: Vec<Vec<f64>> = (0..4).map(|_| (0..rows).map(|_| draws.normal()).collect()).collect();
    let signal: Vec<f64> =
        (0..rows).map(|row| columns[0][row] + 0.5 * columns[1][row] * columns[2][row]).collect();
    let in_units = |(place, column): (usize, &Vec<f64>)| {
        Feature::numeric(
            format!("x{place}"),
            column.iter().map(|cell| (cell + 1.0) * (place + 1) as f64).collect(),
        )
    };
    Task::new(columns.iter().enumerate().map(in_units).collect(), target(&signal, class_count, &mut draws))
}

/// Ties, missing cells, a constant column, categories with a level of one row, and duplicate rows.
pub fn awkward(rows: usize, class_count: usize, seed: u64) -> Task {
    let (mut task, mut draws) = (smooth(rows, class_count, seed), Draws(!seed));
    let mut spoil = |feature: usize, change: &dyn Fn(f64, &mut Draws) -> f64| -> Vec<f64> {
        task.features[feature].values.iter().map(|&cell| change(cell, &mut draws)).collect()
    };
    let gaps =
        spoil(0, &|cell, draws| if draws.below(8) == 0 { f64::NAN } else { (cell * 10.0).round() / 10.0 });
    let few = spoil(1, &|cell, _| (cell / 2.0).round());
    let mut levels = spoil(0, &|cell, draws| {
        if draws.below(10) == 0 { f64::NAN } else { (cell + draws.normal()).clamp(0.0, 2.0).floor() }
    });
    levels[1] = 3.0;
    let flags = spoil(3, &|cell, _| f64::from(cell > 4.0));
    task.features = vec![
        Feature::numeric("gaps", gaps),
        Feature::numeric("few", few),
        task.features[2].clone(),
        Feature::numeric("constant", vec![0.1; rows]),
        category("level", levels, 4),
        Feature::numeric("flag", flags),
    ];
    task.subset(&(0..rows as u32).chain([5, 5, 6, 9]).collect::<Vec<_>>())
}

/// An awkward table that also has extreme outliers and, for many classes, a class of one row.
pub fn extreme(rows: usize, class_count: usize, seed: u64) -> Task {
    let mut task = awkward(rows, class_count, seed);
    let mut cells = task.features[2].values.to_vec();
    cells[3] = 1e9;
    task.features[2] = Feature::numeric("outlier", cells);
    match &mut task.target {
        Target::Classes(own) if class_count > 2 => {
            own.labels[2] = own.names.len() as u32;
            own.names.push("single".into());
        }
        Target::Numbers(numbers) => numbers[2] = 500.0,
        _ => {}
    }
    task
}

/// A category with more levels than get an indicator.
pub fn many_levels(rows: usize, class_count: usize, seed: u64) -> Task {
    with_levels(206, rows, class_count, seed)
}

pub fn with_levels(levels: usize, rows: usize, class_count: usize, seed: u64) -> Task {
    let (mut task, mut draws) = (smooth(rows, class_count, seed), Draws(!seed));
    let level = |row: usize| if row < levels { row } else { draws.below(levels) } as f64;
    task.features.push(category("many", (0..rows).map(level).collect(), levels));
    task
}

/// An awkward table with `more` columns of noise.
pub fn wide(rows: usize, more: usize, class_count: usize, seed: u64) -> Task {
    let (mut task, mut draws) = (awkward(rows, class_count, seed), Draws(mix(seed, 2)));
    let rows = task.rows();
    let noise =
        |place| Feature::numeric(format!("noise{place}"), (0..rows).map(|_| draws.normal()).collect());
    task.features.extend((0..more).map(noise));
    task
}

pub fn plan(spec: &str, task: &Task) -> Plan {
    scheme::parse(spec).unwrap().plan(task, 42).unwrap()
}

pub fn resample(learner: &dyn Learner, task: &Task, plan: &Plan) -> foldwise_core::Result<Predictions> {
    learner.resample(task, plan, 0..plan.len(), &Watch::default())
}

pub fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs() / a.abs().max(1.0)).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// Long tails give some left-out rows a large remainder, and some a scale of their own.
pub fn long_tailed(rows: usize, class_count: usize, more_features: usize) -> Task {
    let (mut task, mut draws) = (smooth(rows, class_count, 18), Draws(18));
    let feature =
        |place| Feature::numeric(format!("tail{place}"), (0..rows).map(|_| draws.normal().powi(3)).collect());
    task.features.extend((0..more_features).map(feature));
    task
}

/// No number is missing, so splits differ in scale alone. Some rows are alone in a level or in a rare column.
pub fn complete(rows: usize, class_count: usize, noise: usize) -> Task {
    let mut task = wide(rows, noise, class_count, 24);
    task.features.remove(0);
    let rare = (0..task.rows()).map(|row| if row == 7 { 3.0 } else { f64::from(row == 30) / 100.0 });
    task.features.push(Feature::numeric("rare", rare.collect()));
    task
}
