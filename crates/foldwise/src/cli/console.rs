//! Where a command's words go: results to standard output, everything else to standard error.

use std::ffi::OsString;
use std::io::{self, Write};

use foldwise_core::wording::argument;
use foldwise_core::{Lang, Result, Text, data_error, text};
use foldwise_report::Screen;
use serde::Serialize;

/// Lines longer than this are hard to read, however wide the terminal.
const WIDEST_LINE: usize = 110;

/// The two output streams, and the language to write in.
pub struct Console {
    /// The language of everything that the command writes.
    pub lang: Lang,
    /// The command as it could be typed again.
    pub command: String,
}

impl Console {
    pub fn new(lang: Lang, args: &[OsString]) -> Self {
        let words = args.iter().skip(1).map(|word| argument(&word.to_string_lossy()));
        Self { lang, command: words.fold("foldwise".to_owned(), |command, word| format!("{command} {word}")) }
    }

    /// An empty screen that wraps to the terminal. Piped output keeps each sentence on one line.
    pub fn screen(&self) -> Screen {
        let columns = ::console::Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        Screen::new(self.lang, columns.map(|columns| columns.min(WIDEST_LINE)))
    }

    /// Writes a result. A reader that has gone away, as `head` does, is no error.
    pub fn print(&self, result: impl AsRef<[u8]>) -> Result<()> {
        let mut output = io::stdout().lock();
        match output.write_all(result.as_ref()).and_then(|()| output.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(data_error!("cannot write to standard output: {cause}", "无法写入标准输出：{cause}"))
            }
            _ => Ok(()),
        }
    }

    /// Writes a document as JSON, with its sentences in the user's language.
    pub fn print_json(&self, document: &impl Serialize) -> Result<()> {
        self.print(foldwise_report::json(document, self.lang)?)
    }

    /// Tells the user something that is not a result, such as where a file went.
    pub fn note(&self, words: &Text) {
        let mut screen = Screen::new(self.lang, None);
        screen.line(words);
        to_standard_error(&screen.finish());
    }

    /// Tells the user why the command failed.
    pub fn complain(&self, cause: &Text) {
        self.note(&text!("error: {cause}", "错误：{cause}", cause = cause));
    }
}

/// Unlike `eprint!`, does not panic when the stream is closed.
pub fn to_standard_error(words: &str) {
    io::stderr().write_all(words.as_bytes()).ok();
}
