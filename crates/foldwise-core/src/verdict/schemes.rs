//! How far the choice of scheme moves scores and ranks, against the noise at this size.

use super::wording::figure;
use crate::document::{BASELINE, Cell, Document, Estimate, SchemeEffect};
use crate::{Finding, FindingCode, Text, text};

/// A move under this share of the score is not worth a finding, however many rows make it significant.
const SMALLEST_MOVE: f64 = 0.02;

/// The move of one model between two schemes that is largest against its noise.
pub(super) fn effect(document: &Document) -> Option<SchemeEffect> {
    let cells = || document.results.iter().filter(|cell| cell.model != BASELINE);
    let pairs = cells().enumerate().flat_map(|(place, first)| {
        cells()
            .skip(place + 1)
            .filter(|second| second.model == first.model)
            .map(move |second| (first, second))
    });
    let moved = |(first, second): (&Cell, &Cell)| {
        let (spread, noise) =
            gap(&first.metrics[&document.run.metric], &second.metrics[&document.run.metric])?;
        let (model, schemes) = (first.model.clone(), [first.cv.clone(), second.cv.clone()]);
        Some(SchemeEffect { model, schemes, spread, noise, same_best: true, rank_shift: 0 })
    };
    let excess = |effect: &SchemeEffect| effect.spread / effect.noise;
    let largest = pairs
        .filter_map(moved)
        .reduce(|most, next| if excess(&next) > excess(&most) { next } else { most })?;
    let leaders: Vec<&String> = cells().filter(|cell| cell.best).map(|cell| &cell.model).collect();
    let same_best = leaders.iter().all(|leader| *leader == leaders[0]);
    Some(SchemeEffect { same_best, rank_shift: rank_shift(document), ..largest })
}

/// The distance between two estimates, and the distance that their intervals allow (Newcombe, 1998).
pub(super) fn gap(first: &Estimate, second: &Estimate) -> Option<(f64, f64)> {
    let (lower, upper) = if first.value? <= second.value? { (first, second) } else { (second, first) };
    let noise = (lower.interval?[1] - lower.value?).hypot(upper.value? - upper.interval?[0]);
    Some((upper.value? - lower.value?, noise))
}

fn rank_shift(document: &Document) -> usize {
    let scored = || {
        let models = document.results.iter().filter(|cell| cell.model != BASELINE);
        models.filter_map(|cell| Some((cell, cell.value(&document.run.metric)?)))
    };
    let rank = |(cell, value): (&Cell, f64)| {
        let is_better =
            |other: f64| if document.run.higher_is_better { other > value } else { other < value };
        scored().filter(|(other, score)| other.cv == cell.cv && is_better(*score)).count()
    };
    let shift = |model: &String| {
        let ranks = || scored().filter(|(cell, _)| cell.model == *model).map(rank);
        Some(ranks().max()? - ranks().min()?)
    };
    document.models.iter().filter_map(|summary| shift(&summary.model)).max().unwrap_or(0)
}

pub(super) fn sentence(effect: &SchemeEffect) -> Text {
    let (model, spread, noise) = (&effect.model, figure(effect.spread), figure(effect.noise));
    let scores = if effect.spread > effect.noise {
        text!(
            "The choice of scheme moves {model} by {spread}, beyond the noise at this size ({noise})",
            "换用划分方法会使 {model} 的得分变动 {spread}，超出了该样本量下的随机波动（{noise}）"
        )
    } else {
        text!(
            "The choice of scheme moves scores within the noise at this size ({model}: {spread} against {noise})",
            "换用划分方法引起的得分变动在该样本量的随机波动之内（{model} 的得分相差 {spread}，随机波动可达 {noise}）"
        )
    };
    let ranks = match (effect.same_best, effect.rank_shift) {
        (true, 0) => text!("no rank changes", "排名不变"),
        (true, shift) => text!(
            "the best stays, and other ranks move by up to {shift}",
            "最佳模型不变，其余名次最多变动 {shift} 位"
        ),
        (false, shift) => text!(
            "the best changes, and ranks move by up to {shift}",
            "最佳模型随之改变，名次最多变动 {shift} 位"
        ),
    };
    text!("{scores}; {ranks}.", "{scores}；{ranks}。", scores = scores, ranks = ranks)
}

pub(super) fn finding(document: &Document, effect: &SchemeEffect) -> Option<Finding> {
    let SchemeEffect { model, schemes: [first, second], spread, noise, .. } = effect;
    let value = |cv| document.cell(model, cv)?.value(&document.run.metric);
    let (one, other) = (value(first)?, value(second)?);
    let is_large = spread > noise && *spread > SMALLEST_MOVE * one.abs().max(other.abs());
    let (one, other) = (figure(one), figure(other));
    let message = text!(
        "{model} scores {one} under {first} but {other} under {second}, a gap that chance does not explain. Either the rows are ordered or grouped, or the model needs every training row. Report the scheme that matches how the model will be used, and name it.",
        "{model} 在 {first} 下得分为 {one}，在 {second} 下却为 {other}，差距无法用随机波动解释。可能是各行存在顺序或分组，也可能是模型对训练样本量敏感。请报告与实际使用方式相符的划分方法，并加以注明。"
    );
    is_large.then_some(Finding { code: FindingCode::SplitSensitive, columns: Vec::new(), message })
}
