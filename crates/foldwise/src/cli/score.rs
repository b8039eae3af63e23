//! `foldwise score`: the output of `compare`, for predictions made elsewhere.

use std::path::PathBuf;

use clap::Args;
use foldwise_core::Result;

use super::options::{DataOptions, SeedOption, parsed};
use super::results::ResultOptions;
use super::{Console, examples, progress, say};
use crate::{Data, ScoreOptions, score};

#[derive(Args)]
#[command(about = say(
    "Give the verdict, intervals and report for predictions made elsewhere",
    "为其他软件做出的预测给出结论、置信区间和报告",
))]
#[command(after_help = examples(&[
    "compare sample:iris --cv kfold --out first",
    "score sample:iris --predictions first/predictions.csv --folds first/folds.csv --metric f1",
]))]
pub struct Arguments {
    #[command(flatten)]
    data: DataOptions,

    #[command(flatten)]
    predictions: PredictionOptions,

    #[command(flatten)]
    results: ResultOptions,

    #[command(flatten)]
    seed: SeedOption,
}

#[derive(Args)]
#[command(next_help_heading = say("Predictions", "预测结果"))]
struct PredictionOptions {
    #[arg(long, value_name = "FILE")]
    #[arg(help = say(
        "A table with the columns row and prediction, and perhaps model, cv, split and one score:CLASS per class",
        "含 row 和 prediction 两列的表，还可包含 model、cv、split 以及每个类别一列 score:类别",
    ))]
    predictions: PathBuf,

    #[arg(long, value_name = "FILE")]
    #[arg(help = say("The fold file that the predictions followed", "做预测时所依据的划分文件"))]
    folds: Option<PathBuf>,

    #[arg(long, value_name = "NAME")]
    #[arg(help = say(
        "The metric that ranks the models [default: accuracy, balanced_accuracy or rmse]",
        "用于给模型排序的指标 [默认：accuracy、balanced_accuracy 或 rmse]",
    ))]
    metric: Option<String>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let PredictionOptions { predictions, folds, metric } = self.predictions;
        let inputs =
            [self.data.source.clone(), predictions.clone()].into_iter().chain(folds.clone()).collect();
        let data = self.data.into_data()?;
        let paired_test = parsed(&self.results.paired_test)?.unwrap_or_default();
        let options = ScoreOptions {
            predictions: Data::new(predictions),
            folds,
            metric,
            paired_test,
            seed: self.seed.seed,
        };
        self.results.deliver(console, inputs, progress::stopped_by_ctrl_c(), || score(&data, &options))
    }
}
