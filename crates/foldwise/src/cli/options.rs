//! The groups of options that several commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::BoolishValueParser;
use foldwise_core::task::Roles;
use foldwise_core::{Error, Result};
use foldwise_io::ReadOptions;
use foldwise_learn::Settings;

use super::{naming, say};
use crate::Data;

/// How to read a file.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = say("Reading", "读取"))]
pub struct ReadingOptions {
    #[arg(long, value_name = "NAME")]
    #[arg(help = say(
        "The sheet of a workbook [default: the one that holds the table]",
        "工作簿中的工作表 [默认：存放数据表的那一张]",
    ))]
    pub sheet: Option<String>,

    #[arg(long, value_name = "NAME")]
    #[arg(help = say("The text encoding, such as gbk [default: detected]", "文本编码，如 gbk [默认：自动识别]"))]
    pub encoding: Option<String>,

    #[arg(long, value_name = "CHAR")]
    #[arg(help = say(
        "What parts the cells: one character, tab or space [default: detected]",
        "单元格之间的分隔符：单个字符、tab 或 space [默认：自动识别]",
    ))]
    pub separator: Option<String>,

    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help = say("Whether the first row names the columns [default: detected]", "首行是否为列名 [默认：自动识别]"))]
    pub header: Option<bool>,

    #[arg(long, value_name = ".|,")]
    #[arg(help = say("The decimal mark [default: detected]", "小数点符号 [默认：自动识别]"))]
    pub decimal: Option<char>,

    #[arg(long, value_name = "ORDER")]
    #[arg(help = say(
        "dmy, mdy or ymd, for dates that could be read either way",
        "日期有歧义时年月日的顺序：dmy、mdy 或 ymd",
    ))]
    pub date_order: Option<String>,
}

/// The data, and the role of each column.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = say("Data", "数据"))]
pub struct DataOptions {
    #[arg(value_name = "DATA")]
    #[arg(help = naming(
        foldwise_io::sample_names().into_iter(),
        "A file, - for standard input, or sample:NAME ({})",
        "数据文件；- 表示标准输入；或内置样例 sample:NAME（{}）",
    ))]
    pub source: PathBuf,

    #[arg(long, value_name = "COL", value_delimiter = ',')]
    #[arg(help = say(
        "The column to predict, by name or by number from 1 [default: the last]",
        "要预测的列，用列名或从 1 起的序号 [默认：最后一列]",
    ))]
    pub target: Vec<String>,

    #[arg(long, value_name = "KIND")]
    #[arg(help = say(
        "classification or regression [default: from the target's values]",
        "classification（分类）或 regression（回归）[默认：按目标列的取值判断]",
    ))]
    pub task: Option<String>,

    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    #[arg(help = say(
        "The class that precision and recall are about [default: one that means yes, else the rarer]",
        "正类，即精确率和召回率所针对的类别 [默认：表示“是”的类别，否则取较少的一类]",
    ))]
    pub positive: Option<String>,

    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    #[arg(help = say(
        "The columns that models may use [default: all but the target, group, time and identifiers]",
        "模型可用的列 [默认：目标、分组、时间和标识列以外的所有列]",
    ))]
    pub features: Vec<String>,

    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    #[arg(help = say("Columns to leave out", "不使用的列"))]
    pub drop: Vec<String>,

    #[arg(long, value_name = "COL")]
    #[arg(help = say(
        "Keep rows that share this column's value, such as a patient, on one side of every split",
        "该列取值相同的行（如同一位患者）在每次划分中都位于同一侧",
    ))]
    pub group: Option<String>,

    #[arg(long, value_name = "COL")]
    #[arg(help = say("Train only on rows that are earlier by this column", "只用按该列时间更早的行来训练"))]
    pub time: Option<String>,

    #[command(flatten)]
    pub reading: ReadingOptions,
}

/// Where the table of `--test` is in its file.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = say("Reading", "读取"))]
pub struct TestSheetOption {
    #[arg(long, value_name = "NAME", requires = "test")]
    #[arg(help = say("The sheet of the --test workbook [default: as --sheet]", "--test 工作簿中的工作表 [默认：同 --sheet]"))]
    test_sheet: Option<String>,
}

impl TestSheetOption {
    /// The table at `path`, to be read as the training data is.
    pub fn data(&self, path: PathBuf, reading: &ReadingOptions) -> Result<Data> {
        let mut data = reading.data(path)?;
        data.read.sheet = self.test_sheet.clone().or(data.read.sheet);
        Ok(data)
    }
}

/// The seed of every random choice.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = say("General", "通用"))]
pub struct SeedOption {
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    #[arg(help = say("The seed of every random choice", "随机种子"))]
    pub seed: u64,
}

impl ReadingOptions {
    /// The table at `source`, to be read with these options.
    pub fn data(&self, source: impl Into<PathBuf>) -> Result<Data> {
        let read = ReadOptions {
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            separator: self.separator.clone(),
            header: self.header,
            decimal: self.decimal,
            ..ReadOptions::default()
        };
        let roles = Roles { date_order: parsed(&self.date_order)?, ..Roles::default() };
        Ok(Data { read, roles, ..Data::new(source) })
    }
}

impl DataOptions {
    /// The table and the roles of its columns.
    pub fn into_data(self) -> Result<Data> {
        let data = self.reading.data(self.source)?;
        let Self { target, positive, features, drop, group, time, .. } = self;
        let roles =
            Roles { target, task: parsed(&self.task)?, positive, features, drop, group, time, ..data.roles };
        Ok(Data { roles, ..data })
    }
}

/// Reads an option's value here and not in clap, so that a refusal keeps both its languages.
pub fn parsed<T: FromStr<Err = Error>>(typed: &Option<String>) -> Result<Option<T>> {
    typed.as_deref().map(str::parse).transpose()
}

/// Preprocessing and tuning, for every model.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = say("Inside each training set", "在每个训练集内部"))]
pub struct ModelOptions {
    #[arg(long, value_name = "HOW")]
    #[arg(help = say(
        "standard, minmax or none; trees and forests need no scaling [default: standard]",
        "特征缩放：standard（标准化）、minmax（归一化）或 none；决策树和随机森林无需缩放 [默认：standard]",
    ))]
    scale: Option<String>,

    #[arg(long, value_name = "HOW")]
    #[arg(help = say(
        "Fill missing cells with the mean or median, or drop their rows; trees and forests need no filling [default: mean]",
        "缺失值处理：mean（均值）、median（中位数）或 drop（删除该行）；决策树和随机森林无需填补 [默认：mean]",
    ))]
    impute: Option<String>,

    #[arg(long, value_name = "HOW")]
    #[arg(help = say(
        "Even out the classes: none, weights or oversample [default: none]",
        "类别平衡：none、weights（加权）或 oversample（过采样）[默认：none]",
    ))]
    balance: Option<String>,

    #[arg(long, value_name = "K")]
    #[arg(help = say("Keep the K features with the highest F statistic", "只保留 F 统计量最大的 K 个特征"))]
    select: Option<usize>,

    #[arg(long, value_name = "NAME")]
    #[arg(help = say(
        "The metric that ranks and tunes models, such as f1, auc or mae [default: accuracy; balanced_accuracy for very uneven classes; rmse]",
        "用于排序和调参的指标，如 f1、auc、mae [默认：accuracy；类别很不均衡时为 balanced_accuracy；回归为 rmse]",
    ))]
    metric: Option<String>,

    #[arg(long)]
    #[arg(help = say("Tune the keys left unset over each model's built-in grid", "对每个模型未指定的参数，按内置网格调参"))]
    tune: bool,

    #[arg(long, value_name = "SPEC")]
    #[arg(help = say("The scheme that tunes a grid [default: kfold:k=5]", "调参所用的内层评估方法 [默认：kfold:k=5]"))]
    inner: Option<String>,

    #[arg(long, value_name = "N")]
    #[arg(help = say("Try only N candidates of a larger grid, drawn at random", "网格较大时，只随机尝试其中 N 组参数"))]
    grid_sample: Option<usize>,
}

impl ModelOptions {
    /// The settings of every model.
    pub fn into_settings(self, seed: u64) -> Result<Settings> {
        let Self { select, metric, tune, inner, grid_sample, .. } = self;
        Ok(Settings {
            scale: choice("--scale", &self.scale)?,
            impute: choice("--impute", &self.impute)?,
            balance: choice("--balance", &self.balance)?,
            select,
            inner,
            metric,
            tune,
            grid_sample,
            seed,
        })
    }
}

fn choice<T: FromStr<Err = Error> + Default>(option: &str, typed: &Option<String>) -> Result<T> {
    Ok(parsed(typed).map_err(|error| error.within(option))?.unwrap_or_default())
}
