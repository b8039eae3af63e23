//! Prices each suspected leak by evaluating again, on one scheme, with that leak closed.

use foldwise_core::audit::{Suspect, folds_for};
use foldwise_core::plan::Design;
use foldwise_core::scoring::{Assessment, PairedTest, Rules, Trial};
use foldwise_core::verdict::{Inquiry, price};
use foldwise_core::{FindingCode, Result, Task};

use super::Session;
use super::lineup::trial;
use crate::schemes::usual_scheme;

impl Session<'_> {
    /// What came of each of `suspects`, given the verdict's scheme and what it showed.
    ///
    /// Columns that give the target away stay out while the later suspects are priced, since with
    /// them every score is perfect however the rows are split.
    pub(super) fn inquire(
        &self,
        suspects: Vec<Suspect>,
        lead: &Trial,
        shown: &Assessment,
    ) -> Result<Vec<Inquiry>> {
        let mut passes = suspects.iter().filter(|suspect| suspect.is_large()).count()
            + usize::from(self.options.importance);
        let (mut inquiries, mut cleaned) = (Vec::<Inquiry>::new(), None::<(Task, Assessment)>);
        for suspect in suspects {
            let (task, open) =
                cleaned.as_ref().map_or((&self.loaded.task, shown), |(task, open)| (task, open));
            let is_wanted = self.options.audit && self.options.watch.check().is_ok();
            let closing = is_wanted.then(|| suspect.close(task)).flatten();
            let Some((trial, task)) =
                closing.and_then(|task| Some((self.trial_for(&task, &suspect, lead)?, task)))
            else {
                inquiries.push(Inquiry { suspect, leak: None });
                continue;
            };
            let closed = self.evaluate(&task, &[trial], &self.share_of_rest(passes))?.remove(0);
            let is_whole = self.options.watch.check().is_ok();
            let leak = price(&suspect, open, &closed, self.rules.metric).filter(|_| is_whole);
            if suspect.code == FindingCode::TargetLeak {
                cleaned = Some((task, closed));
            }
            passes -= 1;
            let giveaway = inquiries
                .first()
                .filter(|first| first.suspect.code == FindingCode::TargetLeak && cleaned.is_some());
            let suspect = match giveaway {
                Some(first) => suspect.after(&first.suspect),
                None => suspect,
            };
            inquiries.push(Inquiry { suspect, leak });
        }
        Ok(inquiries)
    }

    /// The verdict's own scheme where it can obey the closed `task`, so that only the leak differs.
    fn trial_for(&self, task: &Task, suspect: &Suspect, lead: &Trial) -> Option<Trial> {
        let rules = Rules { test: PairedTest::Auto, ..self.rules };
        let obeys = match lead.plan.design() {
            _ if suspect.code == FindingCode::TargetLeak => true,
            Design::KFold { folds, .. } => folds <= folds_for(task) && task.times.is_none(),
            Design::Holdout { .. } => task.times.is_none(),
            _ => false,
        };
        let trial = |cv: &str| self.pool.run(|| trial(cv, &self.loaded.table, task, rules).ok());
        obeys.then(|| trial(&lead.cv)).flatten().or_else(|| trial(&usual_scheme(task)))
    }
}
