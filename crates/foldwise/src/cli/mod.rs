//! The command line: arguments in, one file per command, an exit status out.

mod check;
mod compare;
mod completions;
mod console;
mod fit;
mod language;
mod options;
mod output;
mod predict;
mod progress;
mod results;
mod score;
mod split;
mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgAction, Parser, Subcommand};
use foldwise_core::{ErrorKind, Lang, Result, data_error};
use rayon::ThreadPoolBuilder;

use console::Console;
pub use language::of_locale as language_of_locale;
use language::{examples, naming, say};

const MOST_THREADS: i64 = 1024;

/// The status by which shells know that Ctrl-C ended a program.
const INTERRUPTED: u8 = 130;

#[derive(Parser)]
#[command(name = "foldwise", bin_name = "foldwise", version, max_term_width = 100)]
#[command(disable_help_flag = true, disable_version_flag = true, disable_help_subcommand = true)]
#[command(about = say(
    "Finds the best model for a table of data, and how far to trust its score",
    "为一张数据表找出最好的模型，并说明其得分有多可信",
))]
#[command(subcommand_help_heading = say("Commands", "命令"), next_help_heading = say("General", "通用"))]
#[command(after_help = examples(&["compare sample:iris", "compare --help"]))]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    #[arg(long, global = true, display_order = 900, value_name = "en|zh", value_parser = language::parse)]
    #[arg(help = say("The language of the output [default: from the locale]", "输出所用的语言 [默认：随系统语言]"))]
    lang: Option<Lang>,

    #[arg(long, global = true, display_order = 901, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    #[arg(help = say(
        "Threads to use, which never changes a result [default: all cores]",
        "使用的线程数，不影响结果 [默认：全部核心]",
    ))]
    threads: Option<u16>,

    #[arg(short, long, global = true, display_order = 902, action = ArgAction::Help)]
    #[arg(help = say("Show this help", "显示本帮助"))]
    help: Option<bool>,

    #[arg(short = 'V', long, display_order = 903, action = ArgAction::Version)]
    #[arg(help = say("Show the version", "显示版本"))]
    version: Option<bool>,
}

#[derive(Subcommand)]
enum Command {
    Compare(Box<compare::Arguments>),
    Split(Box<split::Arguments>),
    Check(Box<check::Arguments>),
    Score(Box<score::Arguments>),
    Fit(Box<fit::Arguments>),
    Predict(Box<predict::Arguments>),
    Completions(completions::Arguments),
}

impl Command {
    fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Compare(arguments) => arguments.run(console),
            Self::Split(arguments) => arguments.run(console),
            Self::Check(arguments) => arguments.run(console),
            Self::Score(arguments) => arguments.run(console),
            Self::Fit(arguments) => arguments.run(console),
            Self::Predict(arguments) => arguments.run(console),
            Self::Completions(arguments) => arguments.run(console),
        }
    }
}

/// Runs the command on `args`, the first of which is the program's name, and returns its exit status.
///
/// The status is 0 when done, 1 for bad data or a failed run, 2 for bad usage and 130 after Ctrl-C.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    // A pool of our own, because the global one would not survive a fork of the Python process.
    run_on(ThreadPoolBuilder::new(), args.into_iter().map(Into::into).collect())
}

/// Runs the command as the whole process, whose main thread then works in the pool for good.
pub fn main() -> ExitCode {
    run_on(ThreadPoolBuilder::new().use_current_thread(), std::env::args_os().collect()).into()
}

fn run_on(pool: ThreadPoolBuilder, args: Vec<OsString>) -> u8 {
    let lang = language::choose(&args);
    let arguments = match Arguments::try_parse_from(&args) {
        Ok(arguments) => arguments,
        Err(error) => return usage::explain(&error, lang),
    };
    let console = Console::new(arguments.lang.unwrap_or(lang), &args);
    let pool = pool.num_threads(arguments.threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|cause| data_error!("cannot start threads: {cause}", "无法启动线程：{cause}"));
    let Err(error) = pool.and_then(|pool| pool.install(|| arguments.command.run(&console))) else { return 0 };
    console.complain(&error.message);
    match error.kind {
        ErrorKind::Data => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Interrupted => INTERRUPTED,
    }
}
