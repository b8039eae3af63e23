//! Inside the models: what tuning chose, which features matter, and a tree's rules.

use foldwise_core::document::{Importance, ModelSummary};
use foldwise_core::{Text, text};

use super::{Section, Subject};
use crate::chart::{Estimate, Intervals};
use crate::plain::shorten;
use crate::tables;
use crate::wording::{metric_name, paragraph};

const MOST_FEATURES: usize = 15;
const WIDEST_FEATURE: usize = 32;
const MOST_RULE_LINES: usize = 200;

pub fn section(subject: &Subject) -> Section {
    let document = subject.document;
    let mut section = subject.section("models", &text!("Inside the models", "模型的参数与解释"));
    if let Some(grid) = tables::tuning(document, subject.names) {
        section.table(&text!("Tuning inside each training set", "在每个训练集内部调参的结果"), &grid);
        section.note(&text!(
            "The inner score is the one that the chosen values won with, so it is optimistic. Report the test score.",
            "内层得分是参数胜出时的得分，因而偏于乐观。应报告的是测试得分。"
        ));
    }
    for model in document.models.iter().filter(|model| !model.importance.is_empty()) {
        importance(&mut section, subject, model);
    }
    for model in &document.models {
        let Some(rules) = &model.rules else { continue };
        section.heading(&text!(
            "{model}: rules fitted on all rows",
            "{model}：用全部数据拟合得到的规则",
            model = subject.names.model(&model.model)
        ));
        let start = |rules: &str| rules.lines().take(MOST_RULE_LINES).collect::<Vec<_>>().join("\n");
        section.code(&Text { en: start(&rules.en), zh: start(&rules.zh) });
        if rules.en.lines().count() > MOST_RULE_LINES {
            section.note(&text!("The rules go on in results.json.", "其余规则见 results.json。"));
        }
    }
    section
}

fn importance(section: &mut Section, subject: &Subject, model: &ModelSummary) {
    let row = |feature: &Importance| {
        let interval = feature.sd.map(|sd| [feature.value - sd, feature.value + sd]);
        (
            shorten(&feature.feature, WIDEST_FEATURE).into_owned(),
            Estimate { value: feature.value, interval },
            true,
        )
    };
    let metric = metric_name(&subject.document.run.metric);
    let chart = Intervals {
        rows: model.importance.iter().take(MOST_FEATURES).map(row).collect(),
        x_title: &subject.say(text!(
            "Worsening of {metric} (± SD)",
            "{metric}变差的幅度（± 标准差）",
            metric = metric
        )),
    };
    let caption = text!(
        "{model}: permutation importance, or how much worse the {metric} gets when a feature is shuffled among held-out rows. Error bars are one standard deviation over splits.",
        "{model}的置换重要性，即在测试集中打乱某个特征后{metric}变差的幅度。误差线为各次划分之间的一个标准差。",
        model = subject.names.model(&model.model),
        metric = metric
    );
    let first = text!(
        "The {MOST_FEATURES} most important features are shown.",
        "图中为最重要的 {MOST_FEATURES} 个特征。"
    );
    let caption =
        paragraph([caption].into_iter().chain((model.importance.len() > MOST_FEATURES).then_some(first)));
    section.figure(&subject.model_figure("importance", &model.model), &caption, chart.draw());
}
