//! The verdict in plain words, and the findings that only the scores can show.

mod leak;
mod schemes;
mod training;
mod wording;

pub use leak::{Inquiry, price};

use self::wording::{against_baseline, against_previous_row, against_rivals, figure, score};
use crate::document::{BASELINE, Claim, Document, Leak, TestScores};
use crate::task::{ColumnKind, Role};
use crate::wording::paragraph;
use crate::{Finding, FindingCode, Metric, Text, text};

/// Completes a `document` that has its scores and its claim, given what came of each suspected leak.
pub fn conclude(document: &mut Document, metric: Metric, inquiries: Vec<Inquiry>) {
    document.verdict.scheme_effect = schemes::effect(document);
    let mut grave: Vec<(&Inquiry, &Leak)> = inquiries
        .iter()
        .filter_map(|inquiry| Some((inquiry, inquiry.leak.as_ref().filter(|leak| leak.matters)?)))
        .collect();
    grave.sort_by(|a, b| metric.gain(a.1.closed.value).total_cmp(&metric.gain(b.1.closed.value)));

    let mut sentences: Vec<Text> =
        grave.iter().map(|(inquiry, leak)| inquiry.headline(leak, metric)).collect();
    let unpriced = inquiries.iter().filter(|inquiry| inquiry.leak.is_none() && inquiry.suspect.is_large());
    sentences.extend(unpriced.map(|inquiry| {
        let caution = text!("The scores below may be too good:", "下列得分可能偏高：");
        paragraph([caution, inquiry.suspect.evidence.clone()])
    }));
    sentences.extend(on_the_scores(document, metric, !grave.is_empty()));
    document.verdict.sentences = sentences;

    let mut findings: Vec<Finding> = inquiries.iter().map(|inquiry| inquiry.finding(metric)).collect();
    findings.extend(
        document.verdict.scheme_effect.as_ref().and_then(|effect| schemes::finding(document, effect)),
    );
    if let Some(claim) = &document.verdict.claim {
        let closed = || {
            grave
                .first()
                .and_then(|(inquiry, leak)| no_better(&leak.closed, metric, &inquiry.suspect.closing))
        };
        let cv = &claim.cv;
        findings.extend(no_better(claim, metric, &text!("Under {cv}", "在 {cv} 下")).or_else(closed));
        findings.extend(training::findings(document, claim));
    }
    findings.append(&mut document.findings);
    findings.sort_by_key(|finding| finding.code);
    document.findings = findings;
    document.leaks = inquiries.into_iter().filter_map(|inquiry| inquiry.leak).collect();
}

fn on_the_scores(document: &Document, metric: Metric, leaking: bool) -> Vec<Text> {
    let stopped = document.run.interrupted.then(|| {
        text!(
            "The run was stopped; this covers only what had finished.",
            "运行已中断；以下结论仅涵盖已完成的部分。"
        )
    });
    let Some(claim) = &document.verdict.claim else {
        let none = text!(
            "No model other than the baseline has a value of {label}, so none can be called best.",
            "除基线外，没有任何模型得到{label}的值，因此无法评出最佳模型。",
            label = metric.label()
        );
        return stopped.into_iter().chain([none]).collect();
    };
    let corrected = claim.corrected.map(figure).map(|corrected| {
        text!(
            "Allowing for its having been picked as the best, expect about {corrected}.",
            "考虑到它是择优选出的，校正后的预期得分约为 {corrected}。"
        )
    });
    let best = paragraph([winner(document, claim, metric, leaking)].into_iter().chain(corrected));
    let effect = document.verdict.scheme_effect.as_ref().map(schemes::sentence);
    let caution = overlap_caution(document);
    let test = document.test.as_ref().and_then(|test| on_the_test_file(test, metric));
    let test = test.map(|test| paragraph([test].into_iter().chain(caution)));
    [stopped, Some(best), test, effect].into_iter().flatten().collect()
}

/// Dates that merely interleave, as they do after any random split, are no overlap of rows.
fn overlap_caution(document: &Document) -> Option<Text> {
    let is_time = |name: &String| {
        document.data.columns.iter().any(|column| {
            column.name == *name && (column.role == Role::Time || column.kind == ColumnKind::Date)
        })
    };
    let overlaps =
        || document.findings.iter().filter(|finding| finding.code == FindingCode::TrainTestOverlap);
    overlaps().next().map(|_| match overlaps().all(|finding| finding.columns.iter().any(is_time)) {
        true => text!(
            "The two files cover the same time, so that may be too good for later rows.",
            "两个文件的时间范围有交叉，用于预测未来时该得分可能偏高。"
        ),
        false => {
            text!("That may be too good, because the two files overlap.", "两个文件有重叠，该得分可能偏高。")
        }
    })
}

fn winner(document: &Document, claim: &Claim, metric: Metric, leaking: bool) -> Text {
    let Claim { cv, best, .. } = claim;
    let under_scheme = document.results.iter().filter(|cell| cell.cv == *cv && cell.model != BASELINE);
    let rivals = under_scheme.filter(|cell| cell.value(&document.run.metric).is_some()).count() - 1;
    let setting = match leaking {
        true => text!("With the leak open, under {cv},", "保留泄漏时，在 {cv} 下，"),
        false => text!("Under {cv},", "在 {cv} 下，"),
    };
    let score = score(metric, claim.value, claim.interval);
    let lead = match rivals {
        0 => text!("{best} has {score}.", "{best} 的{score}。", score = score),
        _ => text!("the best model is {best}, with {score}.", "最佳模型是 {best}，{score}。", score = score),
    };
    let others = [against_previous_row(claim), against_rivals(claim, rivals)];
    paragraph(
        [setting, lead, against_baseline(claim, metric)].into_iter().chain(others.into_iter().flatten()),
    )
}

fn on_the_test_file(test: &TestScores, metric: Metric) -> Option<Text> {
    let (model, rows, estimate) = (&test.model, test.rows, test.metrics.get(&metric.to_string())?);
    Some(text!(
        "Fitted on all the data and scored once on the {rows} rows of the test file, {model} has {score}.",
        "用全部数据训练后，在测试文件的 {rows} 行上评估一次，{model} 的{score}。",
        score = score(metric, estimate.value?, estimate.interval)
    ))
}

fn no_better(claim: &Claim, metric: Metric, setting: &Text) -> Option<Finding> {
    let (best, value, baseline) = (&claim.best, figure(claim.value), figure(claim.baseline?));
    let fact = match claim.guess {
        Some(guess) => text!(
            "{setting}, {best} is not shown to beat {guess}, though its {label} is {value} and the baseline's {baseline}.",
            "{setting}，虽然 {best} 的{label}为 {value}、基线为 {baseline}，但没有证据表明它胜过{guess}。",
            setting = setting,
            guess = wording::guess(guess),
            label = metric.label()
        ),
        None => text!(
            "{setting}, no model is shown to beat a baseline that ignores the features: {label} is {value} for {best} and {baseline} for the baseline.",
            "{setting}，没有任何模型显著优于不使用特征的基线：{best} 的{label}为 {value}，基线为 {baseline}。",
            setting = setting,
            label = metric.label()
        ),
    };
    let advice = text!(
        "Do not report it as predictive; more rows or better features are needed.",
        "请勿据此声称模型具有预测能力；需要更多样本或更好的特征。"
    );
    let message = paragraph([fact, advice]);
    let code = FindingCode::NoBetterThanBaseline;
    (claim.beats_baseline == Some(false)).then_some(Finding { code, columns: Vec::new(), message })
}
