//! `foldwise check`: how a file was read, and what would bias an evaluation.

use std::path::PathBuf;

use clap::Args;
use foldwise_core::Result;
use foldwise_report::terminal;

use super::options::{DataOptions, TestSheetOption};
use super::{Console, examples, say};
use crate::check;

#[derive(Args)]
#[command(about = say(
    "Show how a file is read, what would bias an evaluation, and which scheme suits it",
    "显示文件的读取结果、可能使评估产生偏差的问题，以及合适的评估方法",
))]
#[command(after_help = examples(&["check sample:penguins", "check sample:diabetes --json"]))]
pub struct Arguments {
    #[command(flatten)]
    data: DataOptions,

    #[command(flatten)]
    test_sheet: TestSheetOption,

    #[arg(long, value_name = "FILE", help_heading = say("Data", "数据"))]
    #[arg(help = say(
        "Audit DATA and this file as a training and a test set",
        "把 DATA 和该文件当作训练集和测试集，检查两者之间的泄漏和差异",
    ))]
    test: Option<PathBuf>,

    #[arg(long, help_heading = say("Results", "结果"))]
    #[arg(help = say("Print JSON in place of the tables", "输出 JSON，而不是表格"))]
    json: bool,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let test = self.test.map(|path| self.test_sheet.data(path, &self.data.reading)).transpose()?;
        let found = check(&self.data.into_data()?, test.as_ref())?;
        if self.json {
            return console.print_json(&found);
        }
        let mut screen = console.screen();
        terminal::check(&mut screen, &found);
        console.print(screen.finish())
    }
}
