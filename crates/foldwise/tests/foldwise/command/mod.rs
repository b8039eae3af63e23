//! The command as a user runs it, in a folder of its own.

mod browser;
mod chromium;
mod compare;
mod crossing;
mod later_files;
mod manual;
mod model;
mod out_folder;
mod plain_text;
mod records;
mod related_rows;
mod split;
mod usage;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use foldwise_core::hash::{mix, unit};
use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run commands in.
struct Desk(TempDir);

/// What a command left behind.
#[derive(Debug)]
struct Run {
    status: Option<i32>,
    output: String,
    errors: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `foldwise` with `arguments`, split as a shell would, in an English locale.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_foldwise"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("LANGUAGE").env("LC_ALL", "en_US.UTF-8");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// The standard output of a command that must succeed.
    fn succeed(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "foldwise {arguments}\n{}", run.errors);
        run.output
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json"))).unwrap()
    }
}

impl From<Output> for Run {
    fn from(done: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: done.status.code(), output: text(done.stdout), errors: text(done.stderr) }
    }
}

/// A fixed number from 0 to 1 for each row and column.
fn noise(row: usize, column: u64) -> f64 {
    unit(mix(mix(7, column), row as u64))
}

/// A CSV file of two features and a target, in which the first feature half tells the class.
fn classes_csv(rows: usize, header: [&str; 3], classes: &[impl AsRef<str>]) -> String {
    let quoted = |words: &str| format!("\"{}\"", words.replace('"', "\"\""));
    let mut file = header.map(quoted).join(",") + "\n";
    for row in 0..rows {
        let class = row % classes.len();
        let (telling, idle) = (class as f64 + 1.6 * noise(row, 0), noise(row, 1));
        writeln!(file, "{telling:.4},{idle:.4},{}", quoted(classes[class].as_ref())).unwrap();
    }
    file
}
