//! Filling, one-hot encoding and scaling, fitted on training rows.

mod coded;
mod column;
mod encoder;
mod summary;

use foldwise_core::{Text, text};

pub use coded::Coded;
pub use column::{count_levels, unseating};
pub use encoder::{Encoder, Encoders, MOST_LEVELS, Term};
pub use summary::{Summary, rounded};

use crate::{Impute, Scale, Settings};

/// How a model's input is prepared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preprocessing {
    pub scale: Scale,
    pub impute: Impute,
}

impl Preprocessing {
    pub fn new(settings: &Settings) -> Self {
        Self { scale: settings.scale, impute: settings.impute }
    }

    pub fn describe(self) -> Text {
        let scaled = match self.scale {
            Scale::Standard => text!("standardised", "标准化"),
            Scale::MinMax => text!("min-max scaled", "最小-最大归一化"),
            Scale::None => text!("unscaled", "未缩放"),
        };
        let filled = match self.impute {
            Impute::Mean => text!(" with any missing value filled by the mean", "，缺失值以均值填补"),
            Impute::Median => text!(" with any missing value filled by the median", "，缺失值以中位数填补"),
            Impute::Drop => Text::default(),
        };
        text!("{scaled} features{filled}", "{scaled}的特征{filled}", scaled = scaled, filled = filled)
    }
}
