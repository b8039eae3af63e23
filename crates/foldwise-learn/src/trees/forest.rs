//! The random forest: full trees on Poisson-weighted rows, each node choosing among a few features.

use foldwise_core::{Predictions, Result, Row, Spec, Task, Text, text};

use super::Shape;
use super::fitted::Trees;
use super::grove::{Design, Grove};
use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Job, Method, Size, Training, along_path, by_family};

/// More trees than this could overflow the sum of their votes.
const MOST_TREES: usize = 100_000;

#[derive(Clone)]
pub struct Forest {
    shape: Shape,
    trees: usize,
    max_features: MaxFeatures,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum MaxFeatures {
    Sqrt,
    Log2,
    Third,
    Share(f64),
    Count(usize),
}

impl MaxFeatures {
    fn read(value: &str) -> Option<Self> {
        match value {
            "sqrt" => Some(Self::Sqrt),
            "log2" => Some(Self::Log2),
            "third" => Some(Self::Third),
            "all" => Some(Self::Share(1.0)),
            _ if value.contains('.') => {
                value.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0).map(Self::Share)
            }
            _ => value.parse().ok().filter(|count| *count > 0).map(Self::Count),
        }
    }

    fn of(self, features: usize) -> usize {
        let count = match self {
            Self::Sqrt => features.isqrt(),
            Self::Log2 => features.max(1).ilog2() as usize,
            Self::Third => features / 3,
            Self::Share(share) => (share * features as f64) as usize,
            Self::Count(count) => count,
        };
        count.min(features).max(1)
    }

    fn describe(self) -> Text {
        match self {
            Self::Sqrt => text!("the square root of the number of features", " √p 个特征（p 为特征数）"),
            Self::Log2 => text!("log2 of the number of features", " log₂p 个特征（p 为特征数）"),
            Self::Third => text!("a third of the features", "三分之一的特征"),
            Self::Share(share) => text!("a share of {share} of the features", "比例为 {share} 的特征"),
            Self::Count(count) => text!("up to {count} features", "至多 {count} 个特征"),
        }
    }
}

impl Forest {
    fn design(&self, training: &Training) -> Design {
        let draws = self.max_features.of(training.features.len());
        Design { shape: self.shape, budget: None, trees: self.trees, draws, seed: Some(self.seed) }
    }
}

impl Method for Forest {
    type Fitted = Trees;
    const GROUP_POWER: f64 = 1.2;

    fn parse(spec: &mut Spec, task: &Task, settings: &Settings) -> Result<Self> {
        let counts = text!("a whole number from 1 to {MOST_TREES}", " 1 到 {MOST_TREES} 的整数");
        let trees = spec.take("trees", counts, |value| {
            value.parse().ok().filter(|count| (1..=MOST_TREES).contains(count))
        })?;
        let kinds = text!(
            "sqrt, log2, third, all, a count, or a share such as 0.5",
            " sqrt、log2、third、all、个数或比例（如 0.5）"
        );
        let default = if task.classes().is_some() { MaxFeatures::Sqrt } else { MaxFeatures::Third };
        Ok(Self {
            trees: trees.unwrap_or(50),
            max_features: spec.take("max_features", kinds, MaxFeatures::read)?.unwrap_or(default),
            shape: Shape::parse(spec, task)?,
            seed: settings.seed,
        })
    }

    fn built_in_grid(&self, _: &Task) -> Vec<(&'static str, String)> {
        vec![("max_features", "sqrt/0.5/all".into()), ("min_leaf", "1/5".into())]
    }

    fn fit(&self, training: &Training) -> Result<Trees> {
        Grove::new(training, true).fit(self.design(training))
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        Grove::new(&job.whole, true).resample(self.design(&job.whole), job)
    }

    /// A smaller forest is the first trees of a larger one.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        let rows = [training.rows, test].concat();
        let grove = Grove::new(&Training { rows: &rows, ..*training }, true);
        by_family(
            candidates,
            |a, b| a.shape == b.shape && a.max_features == b.max_features,
            |family| {
                let sizes = family.iter().map(|forest| forest.trees).collect();
                along_path(sizes, |sizes| grove.predict_sizes(family[0].design(training), sizes, test.len()))
            },
        )
    }

    fn cost(&self, size: Size) -> Cost {
        let draws = self.max_features.of(size.features as usize) as f64;
        // With many classes, a cut costs more to score, and trees grow deeper.
        let mixture = (size.classes / 2.0).powf(0.35);
        let split = 3.5e-9 * self.trees as f64 * size.rows * size.rows.log2() * (draws + 1.0) * mixture;
        Cost { split, leave_one_out: 15.0 * split }
    }

    fn describe(&self) -> Description {
        let (trees, features) = (self.trees, self.max_features.describe());
        self.shape
            .describe(text!("a random forest", "随机森林"))
            .with("trees", text!("{trees} trees", "{trees} 棵树"))
            .with("", text!("Poisson bootstrap", "泊松自助采样"))
            .with(
                "max_features",
                text!(
                    "each split chosen among {features}",
                    "每次分裂随机选取{features}",
                    features = features
                ),
            )
    }
}
