//! Finding out which program a command runs, and handing it to the code or the rules that know it.

use std::mem;

use super::opaque::{self, DOWNLOAD};
use super::state::Language;
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::effect::Effect;
use crate::command_guard::options::among;
use crate::command_guard::paths;

const MOST_MENTIONED: usize = 64 << 10;
const GNU_ON_MACOS: &str = "grm gcp gmv gln gcat gtee gfind gxargs ggrep gtar gchmod gchown gdd \
    gshred gtruncate ghead gtail gsed gtimeout";

/// `prisma` for `./node_modules/.bin/prisma.cmd` or `prisma@5`, and `python` for `python3.12`.
fn program_name(word: &str) -> String {
    let name = paths::file_name(word).to_lowercase();
    let name = name.split('@').next().unwrap_or_default();
    match name.split_once('.') {
        Some((stem, "exe" | "cmd" | "bat" | "com")) => program_name(stem),
        Some(("mkfs", _)) => "mkfs".into(),
        _ if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => {
            "python".into()
        }
        _ if among(GNU_ON_MACOS, name) => name[1..].into(),
        _ => name.into(),
    }
}

impl Tracer<'_> {
    pub(super) fn run(&mut self, words: &[String], input: &str) -> Traced {
        let Some((first, args)) = words.split_first() else {
            return Ok(Outcome::default());
        };
        if self.guard.config.allows(words) {
            return Ok(Outcome::unknown());
        }
        if first.contains(DOWNLOAD) && !first.contains('/') {
            self.note(Effect::RunDownload);
        }
        if let Some(outcome) = self.function(first, args, input)? {
            return Ok(outcome);
        }
        if first.contains('/') && self.written.contains_key(&self.state.absolute(first)) {
            return self.executable(first, args, input);
        }
        let program = &program_name(first);
        let outcome = self.deeper(|tracer| {
            tracer.dispatch(Call {
                program,
                args,
                input,
            })
        })?;
        if !matches!(&**program, "cd" | "echo" | "ls") && self.mentioned.len() < MOST_MENTIONED {
            self.mentioned
                .extend(args.iter().flat_map(|arg| [arg, " "]));
        }
        Ok(outcome)
    }

    /// Runs a command on behalf of another, which has named it in words of its own.
    pub(super) fn run_as(&mut self, program: &[&str], args: &[String], input: &str) -> Traced {
        let words = program
            .iter()
            .map(|word| (*word).to_owned())
            .chain(args.iter().cloned());
        let language = mem::replace(&mut self.state.language, Language::Bash);
        let outcome = self.run(&words.collect::<Vec<_>>(), input);
        self.state.language = language;
        outcome
    }

    fn function(&mut self, name: &str, args: &[String], input: &str) -> Traced<Option<Outcome>> {
        // It is taken out while it runs, so that recursion ends.
        let Some(body) = self.state.functions.remove(name) else {
            return Ok(None);
        };
        let outer = mem::replace(&mut self.state.arguments, args.to_vec());
        let returned = self.state.returned.replace(false);
        let outcome = self.deeper(|tracer| tracer.command(&body, input))?;
        (self.state.arguments, self.state.returned) = (outer, returned);
        self.state.functions.insert(name.to_owned(), body);
        Ok(Some(Outcome::printing(outcome.output)))
    }

    fn dispatch(&mut self, call: Call<'_>) -> Traced {
        let in_dialect = match self.state.language {
            Language::Bash => None,
            Language::PowerShell => self.cmdlet(call)?,
            Language::Cmd => self.cmd_builtin(call)?,
        };
        if let Some(outcome) = in_dialect {
            return Ok(outcome);
        }
        if !opaque::is_known(call.program) {
            return Ok(Outcome::unknown());
        }
        if let Some(outcome) = self.builtin(call)? {
            return Ok(outcome);
        }
        let tool = self.guard.rulebook.tool(call.program)?;
        if let Some(outcome) = self.unwrap(&tool, call)? {
            return Ok(outcome);
        }
        let described = self.described(&tool, call)?;
        let mut outcome = self
            .with_own_grammar(call)?
            .unwrap_or_else(|| Outcome::printing(""));
        outcome.output += &described;
        if outcome.output.is_empty() && outcome.succeeds.is_none() {
            outcome = Outcome::unknown();
        }
        Ok(outcome)
    }

    /// The programs whose arguments say more than a rule file can describe.
    fn with_own_grammar(&mut self, call: Call<'_>) -> Traced<Option<Outcome>> {
        Ok(Some(match call.program {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => self.shell(call)?,
            "pwsh" | "powershell" => self.powershell(call)?,
            "cmd" => self.cmd(call)?,
            "python" | "py" | "node" | "bun" | "deno" | "tsx" | "ruby" | "perl" | "php" => {
                self.interpreter(call)?
            }
            "git" => self.git(call),
            "find" => self.find(call)?,
            "fd" | "fdfind" => self.fd(call)?,
            "xargs" | "parallel" => self.xargs(call)?,
            "ls" => self.ls(call)?,
            "cat" => self.cat(call),
            "tee" => self.tee(call),
            "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => self.grep(call),
            "cp" | "mv" | "install" | "ln" | "scp" => self.copy(call),
            "rsync" => self.rsync(call),
            "robocopy" => self.robocopy(call),
            "tar" | "zip" => self.archive(call),
            "chmod" | "chown" | "chgrp" => self.permissions(call),
            _ => return Ok(None),
        }))
    }
}
