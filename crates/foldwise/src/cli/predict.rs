//! `foldwise predict`: a saved model's predictions for new rows, as CSV.

use std::path::{Path, PathBuf};

use clap::Args;
use foldwise_core::{Result, ScoreKind, text, usage_error};
use foldwise_io::{ReadOptions, Source};

use super::options::ReadingOptions;
use super::output::check_output;
use super::{Console, examples, say};
use crate::FittedModel;

#[derive(Args)]
#[command(about = say("Predict rows that have no label with a saved model", "用保存的模型预测没有标签的数据"))]
#[command(after_help = examples(&[
    "fit sample:penguins --model forest --out penguins.model",
    "predict penguins.model sample:penguins --out predictions.csv",
    "predict penguins.model sample:penguins --submission prediction",
]))]
pub struct Arguments {
    #[arg(value_name = "MODEL", help_heading = say("Data", "数据"))]
    #[arg(help = say("A file that foldwise fit saved", "foldwise fit 保存的模型文件"))]
    model: PathBuf,

    #[arg(value_name = "DATA", help_heading = say("Data", "数据"))]
    #[arg(help = say(
        "The rows to predict: a file, - for standard input, or sample:NAME. Columns are matched by name",
        "要预测的数据：文件、- 表示标准输入，或 sample:NAME；各列按列名匹配",
    ))]
    source: PathBuf,

    #[command(flatten)]
    reading: ReadingOptions,

    #[arg(long, value_name = "FILE", help_heading = say("Results", "结果"))]
    #[arg(help = say("The CSV file to write [default: standard output]", "要写入的 CSV 文件 [默认：标准输出]"))]
    out: Option<PathBuf>,

    #[arg(long, value_name = "COLUMN", help_heading = say("Results", "结果"))]
    #[arg(help = say(
        "Write only the identifier and this column, prediction or score:CLASS, under the target's name",
        "只写出标识列和指定的一列（prediction 或 score:类别），后者以目标列的名称命名，可直接提交竞赛",
    ))]
    submission: Option<String>,

    #[arg(long, requires = "out", help_heading = say("Results", "结果"))]
    #[arg(help = say("Replace the file even if it has other columns", "即使该文件的列与预测结果不同也覆盖"))]
    overwrite: bool,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        self.out.as_deref().map_or(Ok(()), refuse_other_formats)?;
        let (model, data) = (FittedModel::open(&self.model)?, self.reading.data(&self.source)?);
        let predicted = match &self.submission {
            Some(answer) => model.submit(&data, answer),
            None => model.predict(&data),
        }?;
        predicted.notes.iter().for_each(|note| console.note(note));
        predicted.findings.iter().for_each(|finding| console.note(&finding.message));
        if predicted.score_kind == ScoreKind::Decision {
            console.note(&text!(
                "The scores are decision values, not probabilities.",
                "得分是决策值，而不是概率。"
            ));
        }
        let Some(out) = &self.out else {
            let mut csv = Vec::new();
            predicted.write_csv(&mut csv).expect("memory takes any write");
            return console.print(csv);
        };
        // A submission has the columns of a competition's own sample, so it cannot be known again.
        let has_same_columns = |path: &Path| {
            let earlier = Source::open(path, &ReadOptions::default());
            self.submission.is_none()
                && earlier.is_ok_and(|earlier| earlier.names() == predicted.table.names())
        };
        check_output(out, &[&self.model, &self.source], self.overwrite, has_same_columns)?;
        foldwise_io::write_atomically(out, |file| predicted.write_csv(file))?;
        let (rows, out) = (predicted.table.rows(), out.display());
        console.note(&text!(
            "Wrote the predictions in {out} (rows: {rows}).",
            "已把 {rows} 行预测结果写入 {out}。"
        ));
        Ok(())
    }
}

fn refuse_other_formats(out: &Path) -> Result<()> {
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["xlsx", "xls", "ods", "parquet", "json", "mat", "gz", "tsv"].contains(&extension.as_str()) {
        return Err(usage_error!(
            "predictions are written as CSV, not as {extension}; end the name in .csv",
            "预测结果以 CSV 格式写出，而不是 {extension}；请把文件名改为以 .csv 结尾"
        ));
    }
    Ok(())
}
