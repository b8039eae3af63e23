//! Findings from setting each model's training score beside its test score.

use super::schemes::gap;
use super::wording::figure;
use crate::document::{Claim, Document, Estimate, ModelSummary};
use crate::wording::series;
use crate::{Finding, FindingCode, Metric, Text, text};

/// The least fall in accuracy or R² from training to test rows that is called overfitting.
const OVERFIT: f64 = 0.1;

/// The least rise that is worth a finding, however many rows make it significant.
const RISE: f64 = 0.02;

struct Pair<'a> {
    model: &'a ModelSummary,
    metric: &'a str,
    training: f64,
    test: f64,
}

pub(super) fn findings(document: &Document, claim: &Claim) -> impl Iterator<Item = Finding> + use<> {
    let pairs: Vec<Pair> =
        document.models.iter().filter_map(|model| distinct(document, claim, model)).collect();
    // A forest's trees are grown until they fit their rows, and the average does not suffer for it.
    let by_design =
        |pair: &Pair| pair.model.family.as_deref() == Some("forest") && claim.beats_baseline == Some(true);
    let overfit = scores(pairs.iter().filter(|pair| pair.training - pair.test > OVERFIT && !by_design(pair)));
    let above = scores(pairs.iter().filter(|pair| pair.test - pair.training > RISE));
    let overfit = overfit.map(|scores| {
        let message = text!(
            "Training scores are far above test scores ({scores}): part of what was learned is noise. Report the test scores; a simpler model, fewer features or more rows may raise them.",
            "训练得分远高于测试得分（{scores}），说明模型学到了部分噪声。请报告测试得分；改用更简单的模型、减少特征或增加样本可能使其提高。",
            scores = scores
        );
        Finding { code: FindingCode::Overfit, columns: Vec::new(), message }
    });
    let above = above.map(|scores| {
        let message = text!(
            "Test scores are above training scores by more than chance ({scores}), so the test rows are easier than the rest. Check how they were chosen, and compare with shuffled k-fold.",
            "测试得分高于训练得分，且超出随机波动（{scores}），说明测试行比其余行更容易。请检查测试集的选取方式，并与随机打乱的 K 折交叉验证对照。",
            scores = scores
        );
        Finding { code: FindingCode::TestAboveTrain, columns: Vec::new(), message }
    });
    overfit.into_iter().chain(above)
}

/// The model's two scores, if they differ by more than their noise.
fn distinct<'a>(document: &Document, claim: &Claim, summary: &'a ModelSummary) -> Option<Pair<'a>> {
    let training = summary.training.as_ref()?;
    let test = document.cell(&summary.model, &claim.cv)?.metrics.get(&training.metric)?;
    let on_training =
        Estimate { value: Some(training.value), interval: training.interval, ..Estimate::default() };
    let is_exact = training.interval.is_none() && training.value == 1.0;
    let is_distinct = is_exact || gap(&on_training, test).is_some_and(|(spread, noise)| spread > noise);
    let pair = Pair { model: summary, metric: &training.metric, training: training.value, test: test.value? };
    is_distinct.then_some(pair)
}

/// "accuracy, training → test: tree 0.981 → 0.702".
fn scores<'a>(pairs: impl Iterator<Item = &'a Pair<'a>>) -> Option<Text> {
    let mut pairs = pairs.peekable();
    let label = Metric::parse(pairs.peek()?.metric).ok()?.label();
    let one = |pair: &Pair| {
        Text::verbatim(format!("{} {} → {}", pair.model.model, figure(pair.training), figure(pair.test)))
    };
    let all = series(pairs.map(one));
    Some(text!("{label}, training → test: {all}", "{label}，训练 → 测试：{all}", label = label, all = all))
}
