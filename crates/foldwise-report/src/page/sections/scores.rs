//! Model by scheme, as a table and as grouped bars.

use foldwise_core::document::{BASELINE, Cell as Scores};
use foldwise_core::text;

use super::{Section, Subject};
use crate::chart::{Bars, Estimate};
use crate::tables;
use crate::wording::{metric_title, paragraph};

pub fn section(subject: &Subject) -> Section {
    let document = subject.document;
    let mut section = subject.section("scores", &text!("Scores", "模型性能"));
    let (caption, note) = tables::main_caption(document);
    section.table(&caption, &tables::main(document));
    section.note(&note);
    bars(&mut section, subject);
    tables::bootstraps(document, subject.names)
        .iter()
        .for_each(|(caption, grid)| section.table(caption, grid));
    if let Some(test) = &document.test {
        let (caption, grid) = tables::test_file(document, test, subject.names);
        section.table(&caption, &grid);
    }
    let (shown, all) = (subject.detailed.len(), tables::contenders(document, subject.lead).count());
    if shown < all {
        section.note(&text!(
            "Below, the figures of single models and the hardest rows cover the best {shown} of the {all} models.",
            "下文中各模型单独的图表及最难预测的样本，只涉及 {all} 个模型中最好的 {shown} 个。"
        ));
    }
    section
}

fn bars(section: &mut Section, subject: &Subject) {
    let (document, metric) = (subject.document, &subject.document.run.metric);
    let estimate = |scores: &Scores| {
        let estimate = scores.metrics.get(metric)?;
        Some(Estimate { value: estimate.value?, interval: estimate.interval })
    };
    let of_model = |model: &str| -> Vec<_> {
        document.schemes.iter().map(|scheme| document.cell(model, &scheme.cv).and_then(estimate)).collect()
    };
    let models = document.models.iter().filter(|summary| summary.model != BASELINE);
    let mut series: Vec<_> =
        models.map(|summary| subject.series(&summary.model, of_model(&summary.model))).collect();
    series.retain(|series| series.values.iter().any(Option::is_some));
    if series.is_empty() {
        return;
    }
    let levels = of_model(BASELINE).into_iter().map(|level| level.map(|level| level.value)).collect();
    let chart = Bars {
        groups: document.schemes.iter().map(|scheme| subject.say(subject.names.scheme(&scheme.cv))).collect(),
        series,
        reference: (&subject.say(subject.names.model(BASELINE)), levels),
        y_title: &subject.metric_title(),
        error_title: &subject.say(text!("Error bars: 95% confidence intervals", "误差线：95% 置信区间")),
    };
    let mut caption = vec![text!(
        "{metric} of each model under each scheme. Error bars are 95% confidence intervals, and the dashed line is the baseline.",
        "各模型在不同评估方法下的{metric}。误差线为 95% 置信区间，虚线为基线。",
        metric = metric_title(metric)
    )];
    caption.extend((!document.run.higher_is_better).then(|| text!("Lower is better.", "数值越低越好。")));
    caption.extend(tables::open_leaks(document));
    section.figure("scores", &paragraph(caption), chart.draw("scores"));
}
