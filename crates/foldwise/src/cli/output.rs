//! The one file that `fit` or `predict` writes, and what it may replace.

use std::fs;
use std::path::Path;

use foldwise_core::{Result, usage_error};

/// Fails if writing `output` would replace an input, or without `overwrite` a file that is not an earlier output.
pub fn check_output(
    output: &Path,
    inputs: &[&Path],
    overwrite: bool,
    is_earlier_output: impl FnOnce(&Path) -> bool,
) -> Result<()> {
    inputs.iter().try_for_each(|input| foldwise_io::refuse_overwrite(input, output))?;
    let holds_something = fs::metadata(output).is_ok_and(|found| found.is_file() && found.len() > 0);
    if holds_something && !overwrite && !is_earlier_output(output) {
        let output = output.display();
        return Err(usage_error!(
            "{output} holds something else; choose another path with --out, or replace it with --overwrite",
            "{output} 中已有其他内容；请用 --out 另选路径，或加 --overwrite 覆盖"
        ));
    }
    // Finding out now that the folder is missing saves a long fit. A pipe may be opened only once.
    if !output.exists() {
        foldwise_io::AtomicFile::create(output)?;
    }
    Ok(())
}
