//! `foldwise compare`: evaluate models under resampling schemes.

use std::path::PathBuf;

use clap::Args;
use foldwise_core::Result;

use super::options::{DataOptions, ModelOptions, SeedOption, TestSheetOption, parsed};
use super::results::ResultOptions;
use super::{Console, examples, naming, progress, say};
use crate::{CompareOptions, compare};

#[derive(Args)]
#[command(about = say(
    "Evaluate models under resampling schemes, and say which is best and how far to trust it",
    "用多种评估方法比较模型，指出哪个最好以及结论有多可信",
))]
#[command(after_help = examples(&[
    "compare sample:iris",
    "compare sample:breast_cancer --out results",
    "compare sample:penguins --target sex --group island --cv loo",
    "compare sample:wine --model knn:k=1/5/15 --model lda --cv kfold:k=5",
]))]
pub struct Arguments {
    #[command(flatten)]
    data: DataOptions,

    #[command(flatten)]
    test_sheet: TestSheetOption,

    #[command(flatten)]
    evaluation: EvaluationOptions,

    #[command(flatten)]
    settings: ModelOptions,

    #[command(flatten)]
    results: ResultOptions,

    #[command(flatten)]
    seed: SeedOption,
}

#[derive(Args)]
#[command(next_help_heading = say("Evaluation", "评估"))]
struct EvaluationOptions {
    #[arg(long, value_name = "SPEC")]
    #[arg(help = naming(
        foldwise_learn::model_names(),
        "A model, such as svm or knn:k=3; give it again for more. Values joined by / are tuned. One of {} [default: five that suit the task]",
        "模型，如 svm 或 knn:k=3，可多次给出；用 / 连接的多个取值会自动调参。可选 {} [默认：适合该任务的五个]",
    ))]
    model: Vec<String>,

    #[arg(long, value_name = "SPEC")]
    #[arg(help = naming(
        foldwise_core::scheme::names(),
        "A scheme, such as kfold:k=5,repeats=3; give it again for more. One of {} [default: 5 hold-outs, 10 folds and leave-one-out]",
        "评估方法，如 kfold:k=5,repeats=3，可多次给出。可选 {} [默认：5 次留出法（holdout）、10 折交叉验证（kfold）和留一法（loo）]",
    ))]
    cv: Vec<String>,

    #[arg(long, value_name = "FILE")]
    #[arg(help = say("Score the best model once on this separate file", "在该独立测试文件上对最优模型评估一次"))]
    test: Option<PathBuf>,

    #[arg(long)]
    #[arg(help = say("Measure each feature's permutation importance", "计算每个特征的置换重要性"))]
    importance: bool,

    #[arg(long)]
    #[arg(help = say("Show each tree, fitted on all rows, as rules", "以规则的形式显示用全部数据拟合的决策树"))]
    rules: bool,

    #[arg(long)]
    #[arg(help = say("Fit every split from nothing, with no shared work", "每次划分都从头拟合，不共享计算"))]
    refit: bool,

    #[arg(long)]
    #[arg(help = say("Skip the findings that need extra fits", "跳过需要额外拟合的检查"))]
    no_audit: bool,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let asked = self.evaluation;
        let test = asked.test.map(|path| self.test_sheet.data(path, &self.data.reading)).transpose()?;
        let data = self.data.into_data()?;
        let options = CompareOptions {
            models: asked.model.iter().map(|spec| spec.as_str().into()).collect(),
            cv: asked.cv,
            settings: self.settings.into_settings(self.seed.seed)?,
            paired_test: parsed(&self.results.paired_test)?.unwrap_or_default(),
            refit: asked.refit,
            audit: !asked.no_audit,
            importance: asked.importance,
            rules: asked.rules,
            test,
            watch: progress::stopped_by_ctrl_c(),
            ..CompareOptions::default()
        };
        let evaluate = || progress::showing(&options.watch, console.lang, || compare(&data, &options));
        self.results.deliver(console, options.inputs(&data), options.watch.clone(), evaluate)
    }
}
