//! The bootstrap: train on rows or groups drawn with replacement, and test on those not drawn.

use super::strata::{Strata, Stratify};
use super::{Scheme, check_limits, coded_groups, phrase, refuse_times, require_units};
use crate::plan::{Coded, Design, Draws, Layout};
use crate::{Plan, Result, Spec, Task, Text, data_error, text, usage_error};

/// Smaller bins would change the share of rows that a draw misses, which .632+ relies on.
const ROWS_PER_BIN: usize = 20;

struct Bootstrap {
    repeats: usize,
    stratify: Stratify,
}

pub(super) fn parse(spec: &mut Spec) -> Result<Box<dyn Scheme>> {
    let repeats = spec.count("repeats", 1)?.unwrap_or(200);
    check_limits(repeats, 0)?;
    Ok(Box::new(Bootstrap { repeats, stratify: Stratify::parse(spec, false)? }))
}

impl Scheme for Bootstrap {
    fn plan(&self, task: &Task, seed: u64) -> Result<Plan> {
        refuse_times(task, "bootstrap")?;
        let (rows, groups) = (task.rows(), coded_groups(task));
        let units = groups.as_ref().map_or(rows, Coded::levels);
        require_units(task, units, 2, text!("the bootstrap", "自助法"))?;
        let strata = match self.stratify.strata(task, rows / ROWS_PER_BIN)? {
            Strata::None => Coded::constant(units),
            Strata::Classes(strata) | Strata::Bins(strata) if groups.is_none() => strata,
            _ => {
                return Err(usage_error!(
                    "the bootstrap cannot stratify groups or several labels; remove stratify and bins",
                    "自助法不能对分组或多个标签分层；请去掉 stratify 和 bins"
                ));
            }
        };
        if strata.levels() == units {
            return Err(data_error!(
                "each of the {units} strata has one row, so no draw leaves a row to test on; remove stratify and bins",
                "{units} 个层各只有一行，抽样后没有可供测试的行；请去掉 stratify 和 bins"
            ));
        }
        let draws = Draws { strata: strata.buckets(), groups, repeats: self.repeats, seed };
        Ok(Plan::new(rows, Design::Bootstrap, Layout::Draws(draws)).with_groups(task.groups.is_some()))
    }

    fn describe(&self, task: &Task) -> Text {
        let repeats = self.repeats;
        let method = text!(
            "{repeats} bootstrap draws, tested out of bag",
            "自助法（抽样 {repeats} 次，在包外样本上测试）"
        );
        phrase(task, method, [self.stratify.describe(task, task.rows() / ROWS_PER_BIN)])
    }
}
