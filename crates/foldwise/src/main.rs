//! The `foldwise` command.

use std::process::ExitCode;

/// Takes memory from the system in large pages. Asking for small ones costs a short run up to a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    foldwise::cli::main()
}
