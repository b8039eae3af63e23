//! Each split's score, as lines and as a table with the sizes.

use foldwise_core::document::{Cell as Scores, SplitScores};
use foldwise_core::table::excerpt;
use foldwise_core::task::pick;
use foldwise_core::wording::series;
use foldwise_core::{Plan, Task, Text, text};

use super::{Section, Subject};
use crate::chart::{Axis, Lines};
use crate::tables;
use crate::wording::{metric_name, metric_title, paragraph};

const MOST_DRAWN: usize = 50;
const MOST_LISTED: usize = 20;

pub fn section(subject: &Subject) -> Section {
    let document = subject.document;
    let mut section = subject.section("folds", &text!("Scores split by split", "各次划分的得分"));
    document.schemes.iter().for_each(|scheme| lines(&mut section, subject, &scheme.cv));
    for (scheme, plan) in document.schemes.iter().zip(subject.plans) {
        let Some(grid) = tables::splits(document, &scheme.cv, subject.names, MOST_LISTED) else { continue };
        let caption = text!(
            "Rows and {metric} of each split ({scheme}).",
            "每次划分的样本数与{metric}（{scheme}）。",
            metric = metric_name(&document.run.metric),
            scheme = subject.names.scheme(&scheme.cv)
        );
        section.table(&paragraph([caption].into_iter().chain(first_only(MOST_LISTED, scheme.splits))), &grid);
        tested_groups(subject.task, plan).iter().for_each(|note| section.note(note));
    }
    section
}

/// Names the group of each split that is drawn, if each tests just one.
fn tested_groups(task: &Task, plan: &Plan) -> Option<Text> {
    let groups = task.groups.as_ref()?;
    let name = |split: usize| {
        let codes = pick(&groups.codes, &plan.test_rows(split));
        let only = codes.first().filter(|first| codes.iter().all(|code| code == *first))?;
        Some(Text::verbatim(format!("{} = {}", split + 1, excerpt(&groups.names[*only as usize]))))
    };
    let names = series((0..plan.len().min(MOST_DRAWN)).map(name).collect::<Option<Vec<_>>>()?);
    Some(text!("The group that each split tests: {names}.", "各次划分测试的分组：{names}。", names = names))
}

fn lines(section: &mut Section, subject: &Subject, cv: &str) {
    let metric = &subject.document.run.metric;
    let models = tables::contenders(subject.document, cv).filter(|scores| scores.splits.len() > 1);
    let points = |scores: &Scores| -> Vec<_> {
        let numbered = (1..).map(f64::from).zip(scores.splits.iter().take(MOST_DRAWN));
        numbered.filter_map(|(number, split)| Some((number, (*split.metrics.get(metric)?)?))).collect()
    };
    let mut series: Vec<_> =
        models.clone().map(|scores| subject.series(&scores.model, points(scores))).collect();
    series.retain(|series| !series.values.is_empty());
    let Some(all) = models.map(|scores| &scores.splits).next().filter(|_| !series.is_empty()) else { return };
    let drawn = &all[..all.len().min(MOST_DRAWN)];
    let y = Axis::covering(
        &subject.metric_title(),
        series.iter().flat_map(|series| &series.values).map(|point| point.1),
    );
    let numbers = (1..=drawn.len()).map(|number| number.to_string()).collect();
    let drawing =
        Lines { series, y, reference: None, dots: true }.over_names(&subject.say(sizes(drawn)), numbers);
    let caption = text!(
        "{metric} on the test rows of each split ({scheme}).",
        "每次划分测试集上的{metric}（{scheme}）。",
        metric = metric_title(metric),
        scheme = subject.names.scheme(cv)
    );
    let caption = paragraph([caption].into_iter().chain(first_only(MOST_DRAWN, all.len())));
    section.figure(&subject.scheme_figure("folds", cv), &caption, drawing);
}

fn sizes(splits: &[SplitScores]) -> Text {
    let sizes = || splits.iter().map(|split| split.test_rows);
    let (least, most) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    let rows = if least == most { most.to_string() } else { format!("{least}–{most}") };
    text!("Split ({rows} test rows each)", "划分序号（每次测试 {rows} 行）")
}

pub(super) fn first_only(shown: usize, splits: usize) -> Option<Text> {
    (splits > shown).then(|| {
        text!("The first {shown} of {splits} splits are shown.", "共 {splits} 次划分，此处为前 {shown} 次。")
    })
}
