//! `foldwise fit`: one model, fitted on every row and saved.

use std::path::PathBuf;

use clap::Args;
use foldwise_core::{Result, text};
use foldwise_report::{Screen, number, terminal};

use super::options::{DataOptions, ModelOptions, SeedOption};
use super::output::check_output;
use super::{Console, examples, progress, say};
use crate::{Fit, FitOptions, FittedModel, fit};

#[derive(Args)]
#[command(about = say("Fit one model on all rows and save it", "用全部数据拟合一个模型并保存"))]
#[command(after_help = examples(&[
    "fit sample:penguins --model forest --out penguins.model",
    "fit sample:iris --model tree:max_depth=2/3/4 --rules --out iris.model",
]))]
pub struct Arguments {
    #[command(flatten)]
    data: DataOptions,

    #[arg(long, value_name = "SPEC", help_heading = say("Model", "模型"))]
    #[arg(help = say(
        "The model, such as forest, or svm:c=0.1/1/10 to tune it first",
        "模型，如 forest；写成 svm:c=0.1/1/10 则先调参",
    ))]
    model: String,

    #[command(flatten)]
    settings: ModelOptions,

    #[arg(long, value_name = "MODEL", help_heading = say("Results", "结果"))]
    #[arg(help = say("The file to save the model in", "保存模型的文件"))]
    out: PathBuf,

    #[arg(long, help_heading = say("Results", "结果"))]
    #[arg(help = say("Replace the file even if it is not a model", "即使该文件不是模型文件也覆盖"))]
    overwrite: bool,

    #[arg(long, help_heading = say("Results", "结果"))]
    #[arg(help = say("Print a tree as rules in the data's own units", "把决策树按数据本身的单位输出为规则"))]
    rules: bool,

    #[arg(long, help_heading = say("Results", "结果"))]
    #[arg(help = say("Print JSON in place of the summary", "输出 JSON，而不是摘要"))]
    json: bool,

    #[command(flatten)]
    seed: SeedOption,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let data = self.data.into_data()?;
        check_output(&self.out, data.path().as_slice(), self.overwrite, FittedModel::is_at)?;
        let options = FitOptions {
            model: self.model,
            settings: self.settings.into_settings(self.seed.seed)?,
            rules: self.rules,
            watch: progress::stopped_by_ctrl_c(),
        };
        let fitted = progress::showing(&options.watch, console.lang, || fit(&data, &options))?;
        fitted.model.save(&self.out)?;
        if self.json {
            console.print_json(&fitted)?;
        } else {
            console.print(summary(console.screen(), &fitted))?;
        }
        let out = self.out.display();
        console.note(&text!("Saved the model in {out}.", "模型已保存到 {out}。"));
        Ok(())
    }
}

fn summary(mut screen: Screen, fitted: &Fit) -> String {
    terminal::data(&mut screen, &fitted.data);
    terminal::findings(&mut screen, &fitted.findings);
    screen.gap();
    let rows = fitted.data.rows;
    screen.line(&text!(
        "Fitted on all {rows} rows: {model}.",
        "已用全部 {rows} 行拟合：{model}。",
        model = fitted.model.describe()
    ));
    if let Some(choice) = &fitted.choice {
        let (keys, score) = (&choice.keys, number::short(choice.inner_score));
        screen.line(&text!(
            "Tuning chose {keys}. Its inner score, {score}, is optimistic; foldwise compare gives the score to report.",
            "调参选中了 {keys}。其内层得分 {score} 偏乐观；可用于报告的得分请用 foldwise compare 获得。"
        ));
    }
    if let Some(rules) = &fitted.rules {
        screen.gap();
        screen.block(rules);
    }
    screen.finish()
}
