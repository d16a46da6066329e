//! `hookpack completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::output;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hookpack completions bash > ~/.local/share/bash-completion/completions/hookpack"
)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> ExitCode {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::Cli::command(),
            "hookpack",
            &mut script,
        );
        output::line(String::from_utf8_lossy(&script).trim_end());
        ExitCode::SUCCESS
    }
}
