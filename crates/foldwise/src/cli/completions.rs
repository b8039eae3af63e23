//! `foldwise completions`: a script that teaches a shell the commands and options.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use foldwise_core::Result;

use super::{Console, examples, say};

#[derive(Args)]
#[command(about = say("Print a completion script for a shell", "输出 shell 的自动补全脚本"))]
#[command(after_help = examples(&["completions bash", "completions powershell"]))]
pub struct Arguments {
    #[arg(help = say("The shell to write for", "所用的 shell"))]
    shell: Shell,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Arguments::command(), "foldwise", &mut script);
        console.print(script)
    }
}
