//! What every section starts from: the evaluation, the language, and the models to show in detail.

use foldwise_core::document::{Cell as Scores, Document, Evaluation};
use foldwise_core::{Lang, Plan, Predictions, Row, Task, Text, text};

use super::section::Section;
use crate::chart::Series;
use crate::tables;
use crate::wording::{Names, metric_title};

/// More models than this get figures of their own only if they are among the best.
const MOST_DETAILED_MODELS: usize = 8;

const LONGEST_FILE_NAME: usize = 40;

pub struct Subject<'a> {
    pub document: &'a Document,
    pub task: &'a Task,
    pub plans: &'a [Plan],
    pub command: Option<&'a str>,
    pub names: Names<'a>,
    /// The scheme that is shown in detail.
    pub lead: &'a str,
    /// The test rows of each of its splits.
    pub tested: Vec<Row>,
    /// The models shown in detail under it.
    pub detailed: Vec<(&'a Scores, &'a Predictions)>,
    lang: Lang,
}

impl<'a> Subject<'a> {
    pub fn new(evaluation: &'a Evaluation, lang: Lang, command: Option<&'a str>) -> Self {
        let Evaluation { document, task, plans, .. } = evaluation;
        let lead = tables::lead_scheme(document);
        let plan = document.schemes.iter().zip(plans).find(|(scheme, _)| scheme.cv == lead);
        let tested = plan.map_or(Vec::new(), |(_, plan)| {
            (0..plan.len()).flat_map(|split| plan.test_rows(split)).collect()
        });
        let (names, detailed) = (Names::Formal(document), detailed(evaluation, lead));
        Self { document, task, plans, command, names, lead, tested, detailed, lang }
    }

    pub fn section(&self, id: &'static str, title: &Text) -> Section {
        let leak = tables::open_leaks(self.document).next();
        Section::new(id, title, self.lang, leak.map(|_| text!("Suspected leak left open", "保留了疑似泄漏")))
    }

    /// `words` in the language of the report.
    pub fn say(&self, words: Text) -> String {
        words.get(self.lang).to_owned()
    }

    /// The title of an axis of the ranking metric.
    pub fn metric_title(&self) -> String {
        self.say(metric_title(&self.document.run.metric))
    }

    pub fn lead_name(&self) -> Text {
        self.names.scheme(self.lead)
    }

    /// The place of `model` among the models, which picks its colour.
    pub fn style(&self, model: &str) -> usize {
        self.document.models.iter().position(|summary| summary.model == model).unwrap_or(0)
    }

    pub fn series<T>(&self, model: &str, values: Vec<T>) -> Series<T> {
        Series { label: self.say(self.names.model(model)), style: self.style(model), values }
    }

    /// The name of the figure of `kind` for `model`.
    pub fn model_figure(&self, kind: &str, model: &str) -> String {
        figure_name(kind, model, self.document.models.iter().map(|summary| summary.model.as_str()))
    }

    /// The name of the figure of `kind` for the scheme `cv`.
    pub fn scheme_figure(&self, kind: &str, cv: &str) -> String {
        figure_name(kind, cv, self.document.schemes.iter().map(|scheme| scheme.cv.as_str()))
    }
}

fn detailed<'a>(evaluation: &'a Evaluation, lead: &'a str) -> Vec<(&'a Scores, &'a Predictions)> {
    let document = &evaluation.document;
    let gain = |scores: &Scores| {
        let sign = if document.run.higher_is_better { 1.0 } else { -1.0 };
        scores.value(&document.run.metric).map_or(f64::NEG_INFINITY, |value| sign * value)
    };
    let mut best: Vec<_> = tables::contenders(document, lead).collect();
    best.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    best.truncate(MOST_DETAILED_MODELS);
    let all = document.results.iter().zip(&evaluation.predictions);
    let chosen = all.filter(|(scores, _)| best.iter().any(|other| std::ptr::eq(*other, *scores)));
    chosen.filter_map(|(scores, predictions)| Some((scores, predictions.as_ref()?))).collect()
}

/// `kind-name`, with the spec's number before the name when that alone would not tell it from `all`.
fn figure_name<'a>(kind: &str, spec: &str, all: impl Iterator<Item = &'a str> + Clone) -> String {
    let name_of = |spec: &str| {
        let name = spec.chars().take_while(|letter| *letter != ':').filter(char::is_ascii_alphanumeric);
        name.take(LONGEST_FILE_NAME).collect::<String>().to_lowercase()
    };
    let name = name_of(spec);
    if !name.is_empty() && all.clone().filter(|other| name_of(other) == name).count() == 1 {
        return format!("{kind}-{name}");
    }
    let number = 1 + all.take_while(|other| *other != spec).count();
    format!("{kind}-{name}-{number}")
}
