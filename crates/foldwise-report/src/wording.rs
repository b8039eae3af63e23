//! Names and sentences that the terminal, the page and the exports share.

use foldwise_core::document::{BASELINE, Document, Leak, SchemeSummary};
use foldwise_core::table::{excerpt, listing};
use foldwise_core::task::DataSummary;
pub use foldwise_core::wording::{joined, paragraph};
use foldwise_core::{Finding, Metric, Spec, Text, text};

use crate::plain::shorten;

/// What models and schemes are called.
#[derive(Clone, Copy)]
pub enum Names<'a> {
    /// Their specs, which can be typed again.
    Typed,
    /// Their names in a textbook, for a paper.
    Formal(&'a Document),
}

impl Names<'_> {
    /// The methods give each model's settings, so a name has them only to tell two models apart.
    pub fn model(self, model: &str) -> Text {
        let Self::Formal(document) = self else { return Text::verbatim(model) };
        let summary = document.models.iter().find(|summary| summary.model == model);
        let Some(name) = summary.and_then(|summary| summary.title.clone()) else {
            return Text::verbatim(model);
        };
        let keys = model.split_once(':').map_or("", |(_, keys)| keys);
        let alike = document.models.iter().filter(|other| other.title.as_ref() == Some(&name));
        if alike.count() > 1 && !keys.is_empty() {
            let keys = keys.replace(',', ", ");
            text!("{name} ({keys})", "{name}（{keys}）", name = name)
        } else if document.results.iter().any(|scores| scores.model == model && scores.tuning.is_some()) {
            text!("{name} (tuned)", "{name}（调参）", name = name)
        } else {
            name
        }
    }

    /// Two schemes that would share a name keep their specs.
    pub fn scheme(self, cv: &str) -> Text {
        let Self::Formal(document) = self else { return Text::verbatim(cv) };
        let name_of = |scheme| textbook_scheme(scheme, document.data.group.is_some());
        let name = document.schemes.iter().find(|scheme| scheme.cv == cv).and_then(name_of);
        let alike = document.schemes.iter().filter(|scheme| name_of(scheme) == name).count();
        name.filter(|_| alike == 1).unwrap_or_else(|| Text::verbatim(cv))
    }
}

fn textbook_scheme(scheme: &SchemeSummary, grouped: bool) -> Option<Text> {
    let mut spec: Spec = scheme.cv.parse().ok()?;
    let (splits, repeats) = (scheme.splits, spec.count("repeats", 1).ok()?.unwrap_or(1));
    let folds = splits / repeats;
    Some(match (spec.name.as_str(), repeats) {
        ("holdout", 1) => text!("Hold-out", "留出法"),
        ("holdout", _) => text!("{repeats} hold-outs", "{repeats} 次留出法"),
        ("kfold", 1) => text!("{folds}-fold CV", "{folds} 折交叉验证"),
        ("kfold", _) => text!("{repeats} × {folds}-fold CV", "{repeats} 次 {folds} 折交叉验证"),
        ("loo", _) if grouped => text!("Leave-one-group-out", "留一组法"),
        ("loo", _) => text!("Leave-one-out", "留一法"),
        ("lpo", _) => text!("Leave-p-out", "留 p 法"),
        ("bootstrap", _) => text!("Bootstrap", "自助法"),
        ("time", _) => text!("Forward in time", "按时间向前验证"),
        ("column" | "file", _) => text!("Given folds", "给定的划分"),
        _ => return None,
    })
}

/// A metric's name inside a sentence.
pub fn metric_name(metric: &str) -> Text {
    Metric::parse(metric).map_or_else(|_| Text::verbatim(metric), Metric::label)
}

/// A metric's name at the head of a column or an axis.
pub fn metric_title(metric: &str) -> Text {
    let mut name = metric_name(metric);
    if let Some(first) = name.en.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    name
}

/// What was read, in a few sentences: the size, the target, and what was left out.
pub fn data_sentences(data: &DataSummary) -> Vec<Text> {
    let mut sentences = vec![size(data), target(data)];
    if let Some(group) = &data.group {
        sentences.push(text!("Rows are grouped by \"{group}\".", "按“{group}”分组。"));
    }
    if let Some(time) = &data.time {
        sentences.push(text!("Rows are ordered by \"{time}\".", "按“{time}”排定时间先后。"));
    }
    if data.rows_read > data.rows {
        let (count, read) = (data.rows_read - data.rows, data.rows_read);
        sentences.push(text!(
            "Of {read} rows read, {count} had missing values and were set aside.",
            "共读取 {read} 行，其中 {count} 行因有缺失值而未使用。"
        ));
    }
    if !data.ignored.is_empty() {
        let columns = listing(&data.ignored.iter().map(|ignored| &ignored.column).collect::<Vec<_>>());
        sentences.push(text!("Left out: {columns}.", "未使用的列：{columns}。", columns = columns));
    }
    sentences
}

fn size(data: &DataSummary) -> Text {
    let source = match (&data.file, &data.sheet) {
        (Some(file), Some(sheet)) => text!("{file}, sheet \"{sheet}\"", "{file}（工作表“{sheet}”）"),
        (Some(file), None) => Text::verbatim(file),
        (None, _) => text!("Data", "数据"),
    };
    let (rows, features, missing) = (data.rows, data.features.len(), data.missing_cells);
    let mut counts = vec![text!("{rows} rows", "{rows} 行")];
    counts.extend((features > 0).then(|| counted(features, "feature", "个特征")));
    if missing > 0 {
        counts.push(counted(missing, "missing cell", "个缺失值"));
    }
    let counts = joined(counts, ", ", "，");
    text!("{source}: {counts}.", "{source}：{counts}。", source = source, counts = counts)
}

/// A count with its noun, which takes an s in English unless there is one.
pub fn counted(count: usize, noun: &str, chinese: &str) -> Text {
    let plural = if count == 1 { "" } else { "s" };
    text!("{count} {noun}{plural}", "{count} {chinese}")
}

fn target(data: &DataSummary) -> Text {
    let target = &data.target;
    let mut parts = vec![text!(
        "Target \"{target}\", {task}",
        "目标列“{target}”，{task}任务",
        task = data.task.describe()
    )];
    if !data.classes.is_empty() {
        let each: Vec<_> =
            data.classes.iter().map(|(name, rows)| format!("{} ({rows})", shorten(name, 28))).collect();
        let count = each.len();
        parts.push(text!("{count} classes: {each}", "{count} 个类别：{each}", each = listing(&each)));
    }
    if let Some(positive) = data.positive.as_deref().map(excerpt) {
        parts.push(text!("positive class \"{positive}\"", "正类为“{positive}”"));
    }
    sentence(joined(parts, "; ", "；"))
}

/// `words` with a full stop at the end, if they lack one.
pub fn sentence(words: Text) -> Text {
    Text {
        en: format!("{}.", words.en.trim_end_matches('.')),
        zh: format!("{}。", words.zh.trim_end_matches('。')),
    }
}

/// A finding's code, as documents spell it.
pub fn finding_code(finding: &Finding) -> String {
    let code = serde_json::to_value(finding.code).unwrap_or_default();
    code.as_str().unwrap_or_default().to_owned()
}

/// That preprocessing saw no test row, which can be said of built-in models only.
pub fn preprocessing(document: &Document) -> Option<Text> {
    let families = || document.models.iter().filter_map(|model| model.family.as_deref());
    let fitted_here = families().any(|family| family != BASELINE);
    let has_trees = families().any(|family| matches!(family, "tree" | "forest"));
    fitted_here.then(|| match has_trees {
        true => text!(
            "Preprocessing was fitted on each split's training rows; trees and forests need no scaling or filling.",
            "预处理只在每次划分的训练集上拟合；决策树和随机森林无需缩放或填补。"
        ),
        false => text!("Preprocessing was fitted on each split's training rows.", "预处理只在每次划分的训练集上拟合。"),
    })
}

/// The columns of a suspected leak, or what it is when it has none.
pub fn leak_name(leak: &Leak) -> Text {
    if leak.columns.is_empty() { text!("duplicate rows", "重复行") } else { listing(&leak.columns) }
}
