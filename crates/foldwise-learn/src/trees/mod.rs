//! Decision trees and random forests, for classes and for numbers.
//!
//! Both work on the ranks of the raw values, which are sorted once for all splits: scaling cannot
//! change a tree, and missing cells go to the better side of each cut. A tree is a forest of one that
//! takes every row and every feature.

mod bagging;
mod bins;
mod commons;
mod criterion;
mod cut;
mod descent;
mod draws;
mod fitted;
mod forest;
mod grove;
mod growth;
mod items;
mod outing;
mod panels;
mod ranks;
mod removal;
mod rescoring;
mod screen;
mod search;
mod shortlist;
mod tree;
mod twig;
mod votes;

use foldwise_core::{Result, Spec, Task, Text, text};

use crate::description::Description;
pub use forest::Forest;
pub use tree::Tree;

/// The keys that trees and forests have in common.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    impurity: Impurity,
    /// The fewest training rows in a leaf; in a forest, a row counts as often as it was drawn.
    min_leaf: usize,
    max_depth: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Impurity {
    Gini,
    Entropy,
    SquaredError,
}

impl Shape {
    fn parse(spec: &mut Spec, task: &Task) -> Result<Self> {
        let impurities: &[_] = match task.classes() {
            Some(_) => &[("gini", Impurity::Gini), ("entropy", Impurity::Entropy)],
            None => &[("squared_error", Impurity::SquaredError)],
        };
        Ok(Self {
            max_depth: limit(spec, "max_depth")?.flatten(),
            min_leaf: spec.count("min_leaf", 1)?.unwrap_or(1),
            impurity: spec.choice("criterion", impurities)?.unwrap_or(impurities[0].1),
        })
    }

    fn describe(self, name: Text) -> Description {
        let impurity = match self.impurity {
            Impurity::Gini => text!("Gini impurity", "基尼指数"),
            Impurity::Entropy => text!("entropy", "信息熵"),
            Impurity::SquaredError => text!("squared error", "平方误差"),
        };
        let rows = self.min_leaf;
        Description::new(name)
            .with("criterion", impurity)
            .with("max_depth", self.max_depth.map(|depth| text!("depth at most {depth}", "最大深度 {depth}")))
            .with(
                "min_leaf",
                (rows > 1).then(|| text!("at least {rows} rows per leaf", "每个叶结点至少 {rows} 个样本")),
            )
            .on(None)
    }
}

/// Takes a key whose value is a count or `none`.
fn limit(spec: &mut Spec, key: &'static str) -> Result<Option<Option<usize>>> {
    spec.take(key, text!("a whole number of at least 1, or none", "不小于 1 的整数或 none"), |value| {
        if value.eq_ignore_ascii_case("none") {
            Some(None)
        } else {
            value.parse().ok().filter(|&count| count > 0).map(Some)
        }
    })
}
