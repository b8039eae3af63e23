//! Leave-one-out and leave-p-out: every choice of one or `p` rows, or groups, is tested in turn.

use super::{
    MAX_SPLITS, Scheme, check_limits, coded_groups, count_of_units, phrase, refuse_times, require_units,
};
use crate::plan::{Buckets, Coded, combinations};
use crate::{Plan, Result, Spec, Task, Text, data_error, text};

struct LeaveOut {
    p: usize,
}

pub(super) fn parse_one(_: &mut Spec) -> Result<Box<dyn Scheme>> {
    Ok(Box::new(LeaveOut { p: 1 }))
}

pub(super) fn parse_several(spec: &mut Spec) -> Result<Box<dyn Scheme>> {
    Ok(Box::new(LeaveOut { p: spec.count("p", 1)?.unwrap_or(2) }))
}

impl Scheme for LeaveOut {
    fn plan(&self, task: &Task, _seed: u64) -> Result<Plan> {
        let (p, rows, groups) = (self.p, task.rows(), coded_groups(task));
        refuse_times(task, if p == 1 { "loo" } else { "lpo" })?;
        let units = groups.as_ref().map_or(rows, Coded::levels);
        require_units(task, units, p.saturating_add(1), self.name())?;
        if p > 1 {
            let splits = self.count_splits(task, units)?;
            check_limits(splits, splits.saturating_mul(p * rows / units))?;
        }
        Ok(match groups {
            Some(groups) => Plan::leave_out(groups.buckets(), p).with_groups(true),
            None if p == 1 => Plan::leave_one_out(rows),
            None => Plan::leave_out(Buckets::singles(rows), p),
        })
    }

    fn describe(&self, task: &Task) -> Text {
        phrase(task, self.name(), [])
    }
}

impl LeaveOut {
    fn name(&self) -> Text {
        match self.p {
            1 => text!("leave-one-out cross-validation", "留一法交叉验证"),
            p => text!("leave-{p}-out cross-validation", "留 {p} 法交叉验证"),
        }
    }

    fn count_splits(&self, task: &Task, units: usize) -> Result<usize> {
        let p = self.p;
        let splits = match combinations::count(units, p) {
            Some(splits) if splits <= MAX_SPLITS => return Ok(splits),
            Some(splits) => Text::verbatim(splits),
            None => text!("over 10^19", "超过 10^19"),
        };
        Err(data_error!(
            "leaving {p} of {units} out makes {splits} splits, and the limit is {MAX_SPLITS}; use loo, or kfold with repeats",
            "从 {units}中每次留出 {p} 个会产生 {splits} 次划分，而上限是 {MAX_SPLITS} 次；请改用 loo，或带 repeats 的 kfold",
            units = count_of_units(task, units),
            splits = splits
        ))
    }
}
