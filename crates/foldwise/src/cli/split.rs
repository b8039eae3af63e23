//! `foldwise split`: the splits alone, shown, and written as a fold file or as one file for each side.

use std::path::PathBuf;

use clap::Args;
use foldwise_core::table::listing;
use foldwise_core::{Result, text};
use foldwise_report::terminal;

use super::options::{DataOptions, SeedOption, parsed};
use super::{Console, examples, naming, say};
use crate::SplitOptions;
use crate::split::split_with;

#[derive(Args)]
#[command(about = say(
    "Split the data, and write a fold file or training, validation and test files",
    "划分数据，写出划分文件，或训练集、验证集和测试集文件",
))]
#[command(after_help = examples(&[
    "split sample:iris --out parts",
    "split sample:wine --cv holdout:validation=0.2,test=0.2 --out parts",
    "split sample:diabetes --cv kfold:k=5 --out folds.csv",
]))]
#[command(mut_arg("features", |option| option.hide(true)), mut_arg("drop", |option| option.hide(true)))]
pub struct Arguments {
    #[command(flatten)]
    data: DataOptions,

    #[arg(long, value_name = "SPEC", help_heading = say("Splitting", "划分"))]
    #[arg(help = naming(
        foldwise_core::scheme::names(),
        "A scheme, one of {}; may be repeated [default: holdout:test=0.2]",
        "划分方法：{}；可重复给出 [默认：holdout:test=0.2]",
    ))]
    cv: Vec<String>,

    #[arg(long, value_name = "DIR", help_heading = say("Results", "结果"))]
    #[arg(help = say(
        "The folder to write to, or a name ending in .csv for the fold file [default: nothing is written]",
        "输出文件夹；以 .csv 结尾则表示划分文件本身 [默认：不写出文件]",
    ))]
    out: Option<PathBuf>,

    #[arg(long, value_name = "folds|files", requires = "out", help_heading = say("Results", "结果"))]
    #[arg(help = say(
        "A fold file, or a file of rows for each side [default: files for one split, folds for several]",
        "写出划分文件（folds），或每个部分各一个数据文件（files）[默认：单次划分为 files，多次为 folds]",
    ))]
    write: Option<String>,

    #[arg(long, requires = "out", help_heading = say("Results", "结果"))]
    #[arg(help = say(
        "Replace files that foldwise did not write, or that were changed since",
        "覆盖并非 foldwise 写出或已被修改的文件",
    ))]
    overwrite: bool,

    #[arg(long, help_heading = say("Results", "结果"))]
    #[arg(help = say("Print JSON, with the rows of every split, in place of the table", "输出含每次划分行号的 JSON，而不是表格"))]
    json: bool,

    #[command(flatten)]
    seed: SeedOption,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = parsed(&self.write)?;
        let options = SplitOptions { cv: self.cv, seed: self.seed.seed };
        let splits = split_with(&self.data.into_data()?, &options, self.json)?;
        let document = self.json.then(|| splits.splitting.document()).transpose()?;
        let written = self.out.map(|out| splits.save(&out, output, self.overwrite)).transpose()?;
        if let Some(document) = document {
            console.print_json(&document)?;
        } else {
            let mut screen = console.screen();
            terminal::splitting(&mut screen, &splits.splitting);
            console.print(screen.finish())?;
        }
        match written {
            Some(paths) => {
                let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
                console.note(&text!("Wrote {paths}", "已写出 {paths}", paths = listing(&paths)));
            }
            None if self.json => {}
            None => console.note(&text!(
                "Nothing was written; add --out DIR for that.",
                "未写出文件；如需写出，请加上 --out 文件夹。"
            )),
        }
        Ok(())
    }
}
