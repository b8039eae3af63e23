//! The output folder: the report, the figures, and the results in every format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldwise_core::document::Evaluation;
use foldwise_core::{Lang, Result, Watch, fold_file, usage_error};
use foldwise_report::export::{self, Rasteriser};
use foldwise_report::{Report, json};
use rayon::prelude::*;

use crate::folder::{Folder, Staged};

const FIGURES: &str = "figures/";

type Writer = fn(&Contents, &mut dyn Write) -> io::Result<()>;

/// Every file but the figures.
const FILES: [(&str, Writer); 8] = [
    ("predictions.csv", |run, file| export::predictions_csv(run.evaluation, file)),
    ("results.xlsx", |run, file| whole(export::workbook(&run.evaluation.document, run.lang), file)),
    ("results.json", |run, file| whole(json(&run.evaluation.document, run.lang), file)),
    ("results.csv", |run, file| export::results_csv(&run.evaluation.document, run.lang, file)),
    ("table.md", |run, file| file.write_all(export::markdown(&run.evaluation.document, run.lang).as_bytes())),
    ("table.tex", |run, file| file.write_all(export::latex(&run.evaluation.document, run.lang).as_bytes())),
    ("folds.csv", folds),
    ("report.html", |run, file| whole(run.report.html(), file)),
];

/// How to [`save`] an evaluation.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// The language of the report and the tables.
    pub lang: Lang,
    /// Also write each figure as a PNG of 300 dots per inch.
    pub png: bool,
    /// Replace files that foldwise did not write, or that were changed since.
    pub overwrite: bool,
    /// The command that made the evaluation, for the report to quote.
    pub command: Option<String>,
    /// Files that are never replaced, even with `overwrite`.
    pub inputs: Vec<PathBuf>,
    /// Stops the writing when asked to.
    pub watch: Watch,
}

struct Contents<'a> {
    evaluation: &'a Evaluation,
    report: Report,
    lang: Lang,
}

/// Writes the report, its figures and the result files into `folder`, which is made if need be.
///
/// Nothing is replaced until every file is complete, so a failure leaves earlier results whole. So does a run that was
/// stopped, unless `overwrite` is set.
///
/// ```
/// use foldwise::{CompareOptions, Data, SaveOptions};
/// let evaluation = foldwise::compare(&Data::new("sample:iris"), &CompareOptions::default())?;
/// # let temporary = tempfile::tempdir().unwrap();
/// # let folder = temporary.path();
/// foldwise::save(&evaluation, folder, &SaveOptions::default())?;
/// assert!(folder.join("figures/scores.svg").exists());
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub fn save(evaluation: &Evaluation, folder: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
    evaluation.check()?;
    let report = Report::new(evaluation, options.lang, options.command.as_deref());
    let figures = figure_files(&report, options.png)?;
    let contents = Contents { evaluation, report, lang: options.lang };
    let mut folder = Folder::open(folder.as_ref(), options.overwrite, &options.inputs)?;
    folder.claim(FILES.iter().map(|(name, _)| *name).chain(figures.iter().map(|(name, _)| name.as_str())))?;
    if evaluation.document.run.interrupted && folder.replaces_any() && !options.overwrite {
        return Err(usage_error!(
            "the run was stopped, so it does not replace earlier results; choose another folder, or set overwrite",
            "本次运行已中断，不会覆盖先前的结果；请另选文件夹，或设置 overwrite"
        ));
    }
    let stage = |name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        let mut file = folder.stage(name)?;
        write(&mut file).map_err(|cause| file.error(&cause))?;
        options.watch.check().map(|()| file)
    };
    let results = FILES.par_iter().map(|(name, write)| stage(name, &|file| write(&contents, file)));
    let figures = figures.par_iter().map(|(name, bytes)| stage(name, &|file| file.write_all(bytes)));
    let staged: Vec<Staged> = results.chain(figures).collect::<Result<_>>()?;
    folder.commit(staged, |name| name.starts_with(FIGURES))
}

/// Refuses a folder that [`save`] would refuse, before a long run is spent on it.
pub(crate) fn check_folder(folder: &Path, options: &SaveOptions) -> Result<()> {
    Folder::open(folder, options.overwrite, &options.inputs)?.claim(FILES.iter().map(|(name, _)| *name))
}

fn figure_files(report: &Report, with_png: bool) -> Result<Vec<(String, Vec<u8>)>> {
    let figures: Vec<_> = report.figures().collect();
    let path = |name: &str, extension: &str| format!("{FIGURES}{name}.{extension}");
    let mut files: Vec<_> =
        figures.iter().map(|figure| (path(&figure.name, "svg"), figure.svg.clone().into())).collect();
    if with_png {
        let rasteriser = Rasteriser::default();
        let drawn: Vec<_> = figures.par_iter().map(|figure| rasteriser.png(&figure.svg)).collect();
        for (figure, png) in figures.iter().zip(drawn) {
            files.push((path(&figure.name, "png"), png?));
        }
    }
    Ok(files)
}

fn whole(bytes: Result<impl AsRef<[u8]>>, file: &mut dyn Write) -> io::Result<()> {
    file.write_all(bytes.map_err(io::Error::other)?.as_ref())
}

fn folds(run: &Contents, file: &mut dyn Write) -> io::Result<()> {
    let Evaluation { document, table, task, plans, .. } = run.evaluation;
    let named: Vec<_> = document.schemes.iter().map(|scheme| scheme.cv.as_str()).zip(plans).collect();
    fold_file::write(file, table, task, &named)
}
