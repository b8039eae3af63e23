//! Replaces a folder's files together, and only those that foldwise wrote and nobody has changed.
//!
//! A hidden record in the folder holds the hash of each file that was written there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use foldwise_core::{Error, Result, data_error, usage_error};
use foldwise_io::{AtomicFile, refuse_overwrite, write_atomically};
use rayon::prelude::*;

const RECORD: &str = ".foldwise";
const RECORD_HEADER: &str = "foldwise output, format 1";
const SEPARATOR: &str = "  ";

/// BLAKE3 is fastest on pieces of one power of two, which a `BufWriter` would not give it.
const BLOCK: usize = 1 << 18;

/// An output folder. Claim the names, stage each file, then commit them all.
pub struct Folder<'a> {
    path: &'a Path,
    overwrite: bool,
    inputs: &'a [PathBuf],
    recorded: Vec<Entry>,
    /// The entries of the claimed files that are there now.
    replaced: Vec<Entry>,
}

#[derive(Clone, PartialEq)]
struct Entry {
    name: String,
    hash: blake3::Hash,
}

/// A file being written beside its place. Dropping it leaves no trace.
pub struct Staged {
    name: String,
    file: AtomicFile,
    hasher: blake3::Hasher,
    /// What is not yet hashed and written: at most a block.
    pending: Vec<u8>,
}

impl<'a> Folder<'a> {
    /// Reads the folder's record, and changes nothing. Not even `overwrite` replaces one of `inputs`.
    pub fn open(path: &'a Path, overwrite: bool, inputs: &'a [PathBuf]) -> Result<Self> {
        if let Some(file) = path.ancestors().find(|above| above.exists()).filter(|found| !found.is_dir()) {
            let file = file.display();
            return Err(usage_error!(
                "{file} is a file, but the output needs a folder there; choose another with --out",
                "{file} 是一个文件，而输出需要文件夹；请用 --out 另选位置"
            ));
        }
        let record = fs::read_to_string(path.join(RECORD)).unwrap_or_default();
        if path.join(RECORD).exists() && record.lines().next() != Some(RECORD_HEADER) && !overwrite {
            return Err(not_ours(&path.join(RECORD)));
        }
        let recorded = record.lines().filter_map(Entry::parse).collect();
        Ok(Self { path, overwrite, inputs, recorded, replaced: Vec::new() })
    }

    /// Fails unless each of `names` is free to be written.
    pub fn claim(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        for name in names {
            let path = self.path.join(name.as_ref());
            self.inputs.iter().try_for_each(|input| refuse_overwrite(input, &path))?;
            match self.unchanged(name.as_ref()) {
                Some(entry) => self.replaced.push(entry),
                None if path.symlink_metadata().is_ok() && !self.overwrite => return Err(not_ours(&path)),
                None => {}
            }
        }
        Ok(())
    }

    /// Whether a claimed file holds earlier output.
    pub fn replaces_any(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// The entry of the file `name`, if that is still as foldwise wrote it.
    fn unchanged(&self, name: &str) -> Option<Entry> {
        let is_recorded = self.recorded.iter().any(|entry| entry.name == name);
        let path = Some(self.path.join(name)).filter(|path| is_recorded && path.is_file())?;
        let hash = blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize();
        Some(Entry { name: name.to_owned(), hash }).filter(|entry| self.recorded.contains(entry))
    }

    /// Starts a file that was claimed, making the folders above it.
    pub fn stage(&self, name: &str) -> Result<Staged> {
        let path = self.path.join(name);
        let above = path.parent().unwrap_or(self.path);
        fs::create_dir_all(above).map_err(|cause| {
            let above = above.display();
            data_error!("cannot make the folder {above}: {cause}", "无法创建文件夹 {above}：{cause}")
        })?;
        let file = AtomicFile::create(&path)?;
        Ok(Staged { name: name.to_owned(), file, hasher: blake3::Hasher::new(), pending: Vec::new() })
    }

    /// Puts the files in their places, and removes the earlier files whose names are `outdated`.
    pub fn commit(self, staged: Vec<Staged>, outdated: impl Fn(&str) -> bool) -> Result<()> {
        let finished = staged.into_iter().map(Staged::finish).collect::<Result<Vec<_>>>()?;
        let is_left = |entry: &&Entry| {
            finished.iter().all(|(new, _)| new.name != entry.name) && self.path.join(&entry.name).exists()
        };
        let left: Vec<&Entry> = self.recorded.iter().filter(is_left).collect();
        // The record goes first and knows both old and new, so that it is right wherever a crash falls.
        self.record(
            finished.iter().map(|(entry, _)| entry).chain(&self.replaced).chain(left.iter().copied()),
        )?;
        finished.into_par_iter().try_for_each(|(_, file)| file.commit())?;
        left.into_iter().filter(|entry| outdated(&entry.name)).try_for_each(|entry| self.remove(&entry.name))
    }

    fn record<'e>(&self, mut entries: impl Iterator<Item = &'e Entry>) -> Result<()> {
        write_atomically(&self.path.join(RECORD), |file| {
            writeln!(file, "{RECORD_HEADER}")?;
            entries.try_for_each(|Entry { name, hash }| writeln!(file, "{hash}{SEPARATOR}{name}"))
        })
    }

    fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if self.unchanged(name).is_none()
            || self.inputs.iter().any(|input| refuse_overwrite(input, &path).is_err())
        {
            return Ok(());
        }
        fs::remove_file(path).map_err(|cause| {
            data_error!("cannot remove the earlier {name}: {cause}", "无法删除先前的 {name}：{cause}")
        })
    }
}

impl Entry {
    /// A record may have come from anywhere, so a name that leads out of the folder is not believed.
    fn parse(line: &str) -> Option<Self> {
        let (hash, name) = line.split_once(SEPARATOR)?;
        let inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        inside.then_some(Self { name: name.to_owned(), hash: hash.parse().ok()? })
    }
}

impl Staged {
    /// The error to report when writing to this file fails.
    pub fn error(&self, cause: &io::Error) -> Error {
        self.file.error(cause)
    }

    fn finish(mut self) -> Result<(Entry, AtomicFile)> {
        self.flush().map_err(|cause| self.error(&cause))?;
        Ok((Entry { name: self.name, hash: self.hasher.finalize() }, self.file))
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == BLOCK {
            self.flush()?;
        }
        let taken = bytes.len().min(BLOCK - self.pending.len());
        self.pending.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.hasher.update(&self.pending);
        self.file.write_all(&self.pending)?;
        self.pending.clear();
        self.file.flush()
    }
}

/// The refusal to replace the file at `path`.
pub fn not_ours(path: &Path) -> Error {
    let path = path.display();
    usage_error!(
        "{path} was not written by foldwise, or was changed since; choose another folder, or replace it with --overwrite",
        "{path} 不是 foldwise 写出的文件，或写出后已被修改；请另选文件夹，或用 --overwrite 覆盖"
    )
}
