//! The bytes of an input, which can be read more than once and need not fit in memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use flate2::read::MultiGzDecoder;
use foldwise_core::table::limits::{UNPACKED_BYTES, check_size};
use foldwise_core::{Error, Result, data_error};

use crate::samples::sample;

/// How much of a file is held at a time.
pub const BLOCK: u64 = 1 << 21;

pub enum Bytes {
    Memory(Cow<'static, [u8]>),
    /// Kept open, so that every pass sees one file even if another takes its name.
    File {
        file: Mutex<File>,
        length: u64,
    },
}

impl Bytes {
    /// Opens a file, a pipe, standard input or a sample.
    pub fn open(source: &Path) -> Result<Self> {
        if let Some(name) = source.to_str().and_then(|source| source.strip_prefix("sample:")) {
            return sample(name).map(|bytes| Self::Memory(bytes.into()));
        }
        if source == Path::new("-") {
            return Self::hold(io::stdin().lock(), 0);
        }
        let file = File::open(source).map_err(cannot_read)?;
        match file.metadata().map_err(cannot_read)? {
            found if found.is_file() && found.len() > BLOCK => {
                Ok(Self::File { length: found.len(), file: file.into() })
            }
            found => Self::hold(file, found.len().min(BLOCK)),
        }
    }

    fn hold(stream: impl Read, expected: u64) -> Result<Self> {
        let mut bytes = Vec::with_capacity(expected as usize);
        stream.take(UNPACKED_BYTES + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
        check_unpacked(bytes.len() as u64).map(|()| Self::Memory(bytes.into()))
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    /// The part of `range` that exists. Bytes that are not in memory are read into `buffer`.
    pub fn slice<'a>(&'a self, range: Range<u64>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let end = range.end.min(self.length());
        let start = range.start.min(end);
        match self {
            Self::Memory(bytes) => Ok(&bytes[start as usize..end as usize]),
            Self::File { file, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                buffer.resize((end - start) as usize, 0);
                file.seek(SeekFrom::Start(start))
                    .and_then(|_| file.read_exact(buffer))
                    .map_err(cannot_read)?;
                Ok(buffer)
            }
        }
    }

    pub fn whole(&self) -> Result<Cow<'_, [u8]>> {
        if let Self::Memory(bytes) = self {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut buffer = Vec::new();
        self.slice(0..self.length(), &mut buffer)?;
        Ok(buffer.into())
    }

    /// The BLAKE3 hash in hexadecimal if it is wanted, and whether the bytes are UTF-8, in one pass.
    pub fn survey(&self, with_hash: bool) -> Result<(Option<String>, bool)> {
        let (mut hasher, mut is_utf8, mut buffer) = (with_hash.then(blake3::Hasher::new), true, Vec::new());
        let mut checked = 0;
        for start in (0..self.length()).step_by(BLOCK as usize) {
            // A character cut by the last block's end is read again with this one.
            let first = if is_utf8 { checked } else { start };
            let block = self.slice(first..start + BLOCK, &mut buffer)?;
            let update =
                if self.length() > BLOCK { blake3::Hasher::update_rayon } else { blake3::Hasher::update };
            if let Some(hasher) = &mut hasher {
                update(hasher, &block[(start - first) as usize..]);
            }
            let valid = if is_utf8 { encoding_rs::Encoding::utf8_valid_up_to(block) } else { 0 };
            is_utf8 &= block.len() - valid < 4;
            checked = first + valid as u64;
        }
        Ok((hasher.map(|hasher| hasher.finalize().to_hex().to_string()), is_utf8 && checked == self.length()))
    }

    /// What these gzipped bytes unpack to.
    pub fn gunzip(&self) -> Result<Self> {
        let packed = self.whole()?;
        let mut bytes = Vec::with_capacity(unpacked_size(MultiGzDecoder::new(&packed[..]), "gzip")? as usize);
        MultiGzDecoder::new(&packed[..]).read_to_end(&mut bytes).map_err(|cause| damaged("gzip", cause))?;
        Ok(Self::Memory(bytes.into()))
    }
}

/// How many bytes `stream` gives, counted without keeping them so that too many cost no memory.
pub fn unpacked_size(stream: impl Read, format: &str) -> Result<u64> {
    let size = io::copy(&mut stream.take(UNPACKED_BYTES + 1), &mut io::sink())
        .map_err(|cause| damaged(format, cause))?;
    check_unpacked(size).map(|()| size)
}

/// Fails if a sparse table is too large once its zeros are written out.
pub fn check_expanded(rows: usize, columns: usize) -> Result<()> {
    check_size(rows, columns)?;
    check_unpacked((rows * columns * size_of::<f64>()) as u64)
}

pub fn check_unpacked(size: u64) -> Result<()> {
    if size <= UNPACKED_BYTES {
        return Ok(());
    }
    Err(data_error!(
        "the content is past the limit of {UNPACKED_BYTES} unpacked bytes; save it as a plain UTF-8 CSV file, which may be larger",
        "解压后的内容超过了 {UNPACKED_BYTES} 字节的上限；请另存为未压缩的 UTF-8 CSV 文件，该格式不受此限"
    ))
}

pub fn damaged(format: &str, cause: impl std::fmt::Display) -> Error {
    data_error!(
        "this {format} file is damaged or cut short ({cause}); copy or save it again",
        "这个 {format} 文件已损坏或不完整（{cause}）；请重新复制或保存"
    )
}

fn cannot_read(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            data_error!("there is no such file; check the path", "文件不存在；请检查路径")
        }
        io::ErrorKind::IsADirectory => {
            data_error!("this is a folder; name a file in it", "这是文件夹；请指定其中的文件")
        }
        _ => data_error!("cannot read the file: {cause}", "无法读取文件：{cause}"),
    }
}
