//! Something about the data or the scores that the user should know before trusting a result.

use serde::{Deserialize, Serialize};

use crate::Text;

/// The kind of a [`Finding`]. Documents spell it in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingCode {
    /// A column gives the target away.
    TargetLeak,
    /// Rows come in groups that the splits cut through.
    PossibleGroups,
    /// Rows follow one another in time, and the splits train on later ones.
    TimeOrder,
    /// Copies of a row fall on both sides of a split.
    DuplicateRows,
    /// A given training file and test file share rows, groups or time.
    TrainTestOverlap,
    /// A test file has a class that the training file lacks.
    UnseenClass,
    /// A column is distributed differently in a test file.
    ShiftedColumn,
    /// No model can be told from the baseline.
    NoBetterThanBaseline,
    /// The choice of scheme moves the scores by more than noise.
    SplitSensitive,
    /// A model scores far higher on its training rows.
    Overfit,
    /// A model scores higher on test rows than on its training rows.
    TestAboveTrain,
    /// The classes are very uneven.
    Imbalance,
    /// A class has too few rows to reach every split.
    RareClass,
    /// Rows without a target were set aside.
    MissingTarget,
    /// A target of whole numbers may be of the other kind: amounts and not classes, or the reverse.
    TargetKind,
    /// Labels that differ only in spelling were merged.
    SimilarLabels,
    /// A column of numbers holds stray text.
    TextInNumbers,
    /// A number such as 999 seems to stand for a missing value.
    MissingCode,
    /// An identifier column was left out.
    IdColumn,
    /// A column has a single value.
    ConstantColumn,
}

/// One thing found, with its evidence and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The kind of finding.
    pub code: FindingCode,
    /// The columns that it concerns.
    pub columns: Vec<String>,
    /// The evidence, and what to do.
    pub message: Text,
}
