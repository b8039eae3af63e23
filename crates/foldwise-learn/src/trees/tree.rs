//! The decision tree: CART, grown best cut first up to a budget of cuts.

use foldwise_core::{Predictions, Result, Row, Spec, Task, text};

use super::fitted::Trees;
use super::grove::{Design, Grove};
use super::{Shape, limit};
use crate::Settings;
use crate::description::Description;
use crate::method::{Cost, Job, Method, Size, Training, along_path, by_family};

/// The default budget, for each class after the first.
const SPLITS_PER_CLASS: usize = 20;

#[derive(Clone)]
pub struct Tree {
    shape: Shape,
    max_splits: Option<usize>,
}

impl Tree {
    fn design(&self, training: &Training) -> Design {
        Design {
            shape: self.shape,
            budget: self.max_splits,
            trees: 1,
            draws: training.features.len(),
            seed: None,
        }
    }
}

fn default_splits(task: &Task) -> usize {
    SPLITS_PER_CLASS * task.classes().map_or(1, |classes| classes.names.len().max(2) - 1)
}

impl Method for Tree {
    type Fitted = Trees;
    const HAS_RULES: bool = true;
    const GROUP_POWER: f64 = 1.2;

    fn parse(spec: &mut Spec, task: &Task, _: &Settings) -> Result<Self> {
        let max_splits = limit(spec, "max_splits")?.unwrap_or(Some(default_splits(task)));
        Ok(Self { shape: Shape::parse(spec, task)?, max_splits })
    }

    fn built_in_grid(&self, task: &Task) -> Vec<(&'static str, String)> {
        let sizes =
            [2, 5, 10, 20, 40, 100].map(|twentieths| (default_splits(task) * twentieths / 20).to_string());
        vec![("max_splits", sizes.join("/") + "/none"), ("min_leaf", "1/5".into())]
    }

    fn fit(&self, training: &Training) -> Result<Trees> {
        Grove::new(training, false).fit(self.design(training))
    }

    fn resample(&self, job: &Job) -> Result<Predictions> {
        Grove::new(&job.whole, false).resample(self.design(&job.whole), job)
    }

    /// A smaller tree is the start of a larger one, so one growth serves every budget.
    fn predict_grid(candidates: &[Self], training: &Training, test: &[Row]) -> Vec<Result<Predictions>> {
        let grove = Grove::new(training, false);
        by_family(
            candidates,
            |a, b| a.shape == b.shape,
            |family| {
                let budgets = family.iter().map(|tree| tree.max_splits.unwrap_or(usize::MAX)).collect();
                along_path(budgets, |budgets| {
                    grove.predict_budgets(family[0].design(training), budgets, test)
                })
            },
        )
    }

    fn cost(&self, size: Size) -> Cost {
        let depth =
            1.5 * self.max_splits.map_or(size.rows, |splits| size.rows.min(splits as f64)).log2().max(1.0);
        let split = 2.5e-9 * size.rows * size.features * depth;
        Cost { split, leave_one_out: 30.0 * split }
    }

    fn describe(&self) -> Description {
        let size = match self.max_splits {
            Some(splits) => {
                text!("grown best-first to at most {splits} splits", "按最优优先生长，最多分裂 {splits} 次")
            }
            None => text!("no limit on splits", "不限分裂次数"),
        };
        self.shape.describe(text!("a CART decision tree", "CART 决策树")).with("max_splits", size)
    }
}
