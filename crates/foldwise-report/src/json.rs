//! A document as JSON in one language.

use foldwise_core::text::to_json;
use foldwise_core::{Lang, Result, data_error};
use serde::Serialize;

/// `document` as indented JSON, with each of its sentences in `lang`.
pub fn json(document: &impl Serialize, lang: Lang) -> Result<String> {
    to_json(document, lang)
        .map(|json| json + "\n")
        .map_err(|cause| data_error!("cannot write JSON: {cause}", "无法写出 JSON：{cause}"))
}
