//! Output files that appear whole or not at all, and never in the place of the input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use atomic_write_file::AtomicWriteFile;
use foldwise_core::{Error, Result, data_error, usage_error};

/// A file that replaces whatever is at its path only once it is committed.
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<Destination>,
}

enum Destination {
    Replacement(AtomicWriteFile, Writeback),
    /// A pipe or a device such as `/dev/stdout`, which a rename would destroy.
    Stream(File),
}

impl AtomicFile {
    /// Starts the file at `path`. Dropping it uncommitted leaves no trace.
    pub fn create(path: &Path) -> Result<Self> {
        let destination = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            File::options().write(true).open(path).map(Destination::Stream)
        } else {
            AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))
                .map(|file| Destination::Replacement(file, Writeback::default()))
        };
        let destination = destination.map_err(|cause| cannot_write(path, &cause))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::with_capacity(1 << 18, destination) })
    }

    /// The error to report when writing to this file fails.
    pub fn error(&self, cause: &io::Error) -> Error {
        cannot_write(&self.path, cause)
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> Result<()> {
        let committed = match self.writer.into_inner() {
            Ok(Destination::Replacement(file, mut writeback)) => {
                writeback.wait().and_then(|()| file.commit())
            }
            Ok(Destination::Stream(_)) => Ok(()),
            Err(unflushed) => Err(unflushed.into_error()),
        };
        committed.map_err(|cause| cannot_write(&self.path, &cause))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Replacement(file, writeback) => {
                writeback.keep_up(file.as_file(), bytes.len())?;
                file.write(bytes)
            }
            Self::Stream(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Has a large file reach the disk while it is written, so that its commit has little to wait for.
#[derive(Default)]
struct Writeback {
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Writeback {
    const STEP: usize = 4 << 20;

    fn keep_up(&mut self, file: &File, written: usize) -> io::Result<()> {
        self.unsynced += written;
        if self.unsynced >= Self::STEP && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = file.try_clone()?;
            (self.unsynced, self.syncing) =
                (0, Some(thread::Builder::new().spawn(move || file.sync_data())?));
        }
        Ok(())
    }

    /// The system reports a failed write to one sync only, so no outcome may be dropped.
    fn wait(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |syncing| syncing.join().expect("syncing does not panic"))
    }
}

/// Writes the file at `path` whole, or leaves what was there.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    write(&mut file).map_err(|cause| file.error(&cause))?;
    file.commit()
}

/// Fails if `output` is the file `input`, under whatever name.
pub fn refuse_overwrite(input: &Path, output: &Path) -> Result<()> {
    match (fs::canonicalize(input), fs::canonicalize(output)) {
        (Ok(read), Ok(written)) if read == written => {
            let output = output.display();
            Err(usage_error!(
                "writing {output} would overwrite the input; choose another path with --out",
                "写入 {output} 会覆盖输入文件；请用 --out 另选路径"
            ))
        }
        _ => Ok(()),
    }
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let path = path.display();
    data_error!(
        "cannot write {path}: {cause}; check that its folder exists and that no other program has it open",
        "无法写入 {path}：{cause}；请确认所在文件夹存在，且文件未被其他程序占用"
    )
}
