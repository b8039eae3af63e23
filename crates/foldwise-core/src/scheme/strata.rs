//! What a split keeps in proportion (classes, bins of a number, or labels), and the keys that say so.

use crate::plan::Coded;
use crate::task::Classes;
use crate::{Result, Spec, Target, Task, Text, data_error, text, usage_error};

const DEFAULT_BINS: usize = 10;

pub(super) enum Strata<'a> {
    None,
    Classes(Coded),
    Bins(Coded),
    Labels(&'a [(String, Vec<bool>)]),
}

/// The keys `stratify` and `bins`.
pub(super) struct Stratify {
    pub wanted: bool,
    /// Whether the user asked for it, in which case it must be obeyed or refused.
    pub asked: bool,
    /// Whether classes that are like names go unstratified, unless it was asked for.
    passes_over_names: bool,
    bins: Option<usize>,
}

impl Stratify {
    pub fn parse(spec: &mut Spec, by_default: bool) -> Result<Self> {
        let (given, bins) = (spec.flag("stratify")?, spec.count("bins", 2)?);
        if given == Some(false) && bins.is_some() {
            return Err(usage_error!(
                "bins has no use with stratify=false",
                "stratify=false 时不能指定 bins"
            ));
        }
        let asked = given == Some(true) || bins.is_some();
        Ok(Self { wanted: asked || given.unwrap_or(by_default), asked, passes_over_names: false, bins })
    }

    /// A hold-out would send every name that has a single row to training.
    pub fn for_holdout(self) -> Self {
        Self { passes_over_names: !self.asked, ..self }
    }

    /// The strata of `task`. Unless the user gave their number, there are at most `most_bins` bins.
    pub fn strata<'a>(&self, task: &'a Task, most_bins: usize) -> Result<Strata<'a>> {
        let (name, rows) = (&task.target_name, task.rows());
        Ok(match (&task.target, self.bins) {
            _ if !self.applies_to(task) => Strata::None,
            (Target::Numbers(_), Some(bins)) if bins > rows => {
                return Err(data_error!(
                    "{rows} rows cannot fill {bins} bins",
                    "{rows} 行数据无法分成 {bins} 个区间"
                ));
            }
            (Target::Numbers(numbers), _) => Strata::Bins(equal_count_bins(numbers, self.bins(most_bins))),
            (_, Some(_)) => {
                return Err(usage_error!(
                    "bins is for a numeric target, and \"{name}\" is read as classes; remove it, or give --task regression",
                    "bins 只适用于数值型目标，而“{name}”被当作类别；请去掉它，或指定 --task regression"
                ));
            }
            (Target::Classes(classes), None) => Strata::Classes(Coded::new(&classes.labels)),
            (Target::Labels(columns), None) => Strata::Labels(columns),
        })
    }

    pub fn describe(&self, task: &Task, most_bins: usize) -> Option<Text> {
        let bins = self.bins(most_bins);
        match task.target {
            _ if !self.applies_to(task) => None,
            Target::Classes(_) => Some(text!("stratified by class", "按类别分层")),
            Target::Numbers(_) if bins < 2 => None,
            Target::Numbers(_) => Some(text!(
                "stratified by {bins} equal-count bins of the target",
                "按目标值的 {bins} 个等频区间分层"
            )),
            Target::Labels(_) => Some(text!("stratified on all labels at once", "对所有标签同时分层")),
        }
    }

    fn applies_to(&self, task: &Task) -> bool {
        self.wanted && !(self.passes_over_names && task.classes().is_some_and(Classes::are_like_names))
    }

    fn bins(&self, most_bins: usize) -> usize {
        self.bins.unwrap_or(most_bins.clamp(1, DEFAULT_BINS))
    }
}

/// Reads `shuffle` and `repeats`, which only a shuffle makes different from one another.
pub(super) fn shuffle_and_repeats(spec: &mut Spec) -> Result<(Option<bool>, usize)> {
    let (repeats, shuffle) = (spec.count("repeats", 1)?.unwrap_or(1), spec.flag("shuffle")?);
    if shuffle == Some(false) && repeats > 1 {
        return Err(usage_error!(
            "with shuffle=false all {repeats} repeats would be the same; remove one of the two keys",
            "shuffle=false 时 {repeats} 次重复完全相同；请去掉其中一个键"
        ));
    }
    Ok((shuffle, repeats))
}

/// Equal numbers share a bin, so ties can make the bins uneven and fewer.
fn equal_count_bins(numbers: &[f64], bins: usize) -> Coded {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let tops: Vec<f64> = (1..bins).map(|bin| sorted[(bin * sorted.len()).div_ceil(bins) - 1]).collect();
    let bin_of = |number: &f64| tops.partition_point(|top| top < number) as u32;
    Coded::new(&numbers.iter().map(bin_of).collect::<Vec<_>>())
}
