//! The `foldwise` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    foldwise::cli::main()
}
