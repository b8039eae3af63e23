//! Only splitting: the splits of a table, for models that are fitted elsewhere.

mod save;

use std::path::PathBuf;
use std::sync::Arc;

use foldwise_core::audit::{self, Suspect};
use foldwise_core::document::{Planned, Splitting};
use foldwise_core::task::refuse_totals;
use foldwise_core::{Finding, FindingCode, Result, Table, scheme, usage_error};
use foldwise_io::Source;

pub use save::SplitOutput;

use crate::{Data, Settings, schemes};

const DEFAULT_SCHEME: &str = "holdout:test=0.2";

/// Leaks and totals are sought in all the columns, which a large file is split without reading.
const MOST_AUDITED_CELLS: usize = 2_000_000;

/// How to split.
#[derive(Clone, Debug)]
pub struct SplitOptions {
    /// The specs of the schemes; `holdout:test=0.2` when empty.
    pub cv: Vec<String>,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for SplitOptions {
    fn default() -> Self {
        Self { cv: Vec::new(), seed: Settings::default().seed }
    }
}

/// Splits, and the input that they can be [saved](Self::save) from.
pub struct Splits {
    /// The plans, and what was found on the way.
    pub splitting: Splitting,
    input: Origin,
    /// The files that were read, which no output may replace.
    paths: Vec<PathBuf>,
}

/// Most splits need a column or two, so a file's other columns are read only on demand.
enum Origin {
    File(Box<Source>),
    Memory(Arc<Table>),
}

/// Splits `data` under each scheme of `options`.
///
/// ```
/// use foldwise::{Data, SplitOptions, split};
/// let options = SplitOptions { cv: vec!["kfold:k=5".into()], ..SplitOptions::default() };
/// let splits = split(&Data::new("sample:iris"), &options)?;
/// assert_eq!(splits.splitting.schemes[0].plan.split(0).test.len(), 30);
/// # Ok::<(), foldwise_core::Error>(())
/// ```
pub fn split(data: &Data, options: &SplitOptions) -> Result<Splits> {
    split_with(data, options, true)
}

/// As [`split`]. The file's hash is shown only in the document, so a caller that makes none can spare it.
pub(crate) fn split_with(data: &Data, options: &SplitOptions, with_hash: bool) -> Result<Splits> {
    if !data.roles.features.is_empty() || !data.roles.drop.is_empty() {
        return Err(usage_error!(
            "split keeps every column, so it takes neither --features nor --drop",
            "split 会保留所有列，因此不接受 --features 和 --drop"
        ));
    }
    let specs = if options.cv.is_empty() { &[DEFAULT_SCHEME.to_owned()] } else { &options.cv[..] };
    let data = &schemes::settle_roles(data, specs)?;
    let (loaded, source) = data.load_for_split(with_hash)?;
    // The columns that were read are dropped here, which a large file needs the room of.
    let input = source.map_or(Origin::Memory(loaded.table), |source| Origin::File(Box::new(source)));
    let (task, seed) = (loaded.task, options.seed);
    let paths = data.path().map(PathBuf::from).into_iter().chain(schemes::files(specs)).collect();
    let mut planned = Vec::new();
    for cv in specs {
        let scheme = scheme::parse(cv)?;
        let plan = schemes::plan_lazily(cv, &|| input.table(), &task, seed)?;
        planned.push(Planned { cv: cv.clone(), description: scheme.describe(&task), plan });
    }
    let mut splitting =
        Splitting { data: loaded.data, task, seed, schemes: planned, findings: loaded.findings };
    splitting.findings.extend(scheme::rare_class(&splitting.task, &splitting.plans()));
    if let Some(table) = input.small_table(splitting.data.rows_read) {
        refuse_totals(&table).map_err(|error| table.origin.blame(error))?;
        splitting.findings.extend(suspects(data, table, &splitting).unwrap_or_default());
    }
    splitting.findings.sort_by_key(|finding| finding.code);
    Ok(Splits { splitting, input, paths })
}

/// The groups, times and copies that the splits cut through, if `table` could be modelled.
fn suspects(data: &Data, table: Arc<Table>, splitting: &Splitting) -> Option<Vec<Finding>> {
    let loaded = data.load_from(table).ok()?;
    let is_cut = |suspect: &&Suspect| {
        suspect.code != FindingCode::TargetLeak
            && splitting.schemes.iter().any(|scheme| suspect.leaks_under(&scheme.plan))
    };
    Some(audit::suspects(loaded.subject(data)).iter().filter(is_cut).map(Suspect::finding).collect())
}

impl Origin {
    /// All the columns, unless with this many `rows` they are too large to audit.
    fn small_table(&self, rows: usize) -> Option<Arc<Table>> {
        let columns = match self {
            Self::File(source) => source.names().len(),
            Self::Memory(table) => table.columns.len(),
        };
        (rows * columns <= MOST_AUDITED_CELLS).then(|| self.table().ok())?
    }

    fn table(&self) -> Result<Arc<Table>> {
        match self {
            Self::File(source) => source.table().map(Arc::new),
            Self::Memory(table) => Ok(Arc::clone(table)),
        }
    }
}
