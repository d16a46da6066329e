//! Finding out which program a command runs, and starting it.

use std::mem;

use super::state::Language;
use super::symbolic::DOWNLOAD;
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::effect::Effect;
use crate::command_guard::options::among;
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;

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
        _ if name.starts_with("docker-credential-") || name.starts_with("git-credential-") => {
            "credential-helper".into()
        }
        _ if among(GNU_ON_MACOS, name) => name[1..].into(),
        _ => name.into(),
    }
}

impl Tracer<'_> {
    pub fn run(&mut self, words: &[String], input: &str) -> Traced {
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
        let program = &program_name(first);
        let mut call = Call {
            program: first,
            args,
            input,
        };
        let mut script = None;
        if first.contains(['/', '\\']) || any_of("*.{py,js,mjs,ts,ps1,bat,cmd}", first) {
            script = (self.programs.script)(self, call)?;
        }
        call.program = program;
        let outcome = match script {
            // `./gradlew` and `./manage.py` have rules of their own.
            Some(outcome) if self.guard.rulebook.tool(program)?.rules.is_empty() => outcome,
            _ => self.deeper(|tracer| (tracer.programs.by_name)(tracer, call))?,
        };
        if !matches!(&**program, "cd" | "echo" | "ls") {
            self.files.mention(args);
        }
        if program == "exec" && !args.is_empty() {
            self.state.exited |= self.state.is_sure();
        }
        Ok(outcome)
    }

    /// Runs the bash command that does the same as the current one, such as `rm` for `del`.
    pub fn run_as(&mut self, program: &[&str], args: &[String], input: &str) -> Traced {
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
        let Some(function) = self.state.functions.remove(name) else {
            return Ok(None);
        };
        let outer = mem::replace(&mut self.state.arguments, args.to_vec());
        let returned = self.state.returned.replace(false);
        let hidden = mem::take(&mut self.state.hidden);
        let lines = mem::replace(&mut self.lines, function.lines.clone());
        let had_left = mem::take(&mut self.state.may_have_left);
        let mut outcome = self.deeper(|tracer| tracer.command(&function.body, input))?;
        outcome.succeeds = outcome.succeeds.filter(|_| !self.state.may_have_left);
        self.state.may_have_left |= had_left;
        self.lines = lines;
        let own = mem::replace(&mut self.state.hidden, hidden);
        self.state.restore(own);
        (self.state.arguments, self.state.returned) = (outer, returned);
        self.state.functions.insert(name.to_owned(), function);
        Ok(Some(outcome))
    }

    pub fn in_new_shell(
        &mut self,
        language: Language,
        text: &str,
        args: &[String],
        input: &str,
    ) -> Traced {
        self.in_child(|child| {
            child.state.start_shell(language, args);
            child.source(text, input)
        })
    }

    pub fn bash(&mut self, text: &str) -> Traced {
        self.in_new_shell(Language::Bash, text, &[], "")
    }

    /// Runs a command with `item` in place of each `placeholder`.
    pub fn run_with(&mut self, command: &[String], placeholder: &str, item: &str) -> Traced {
        let words: Vec<_> = command
            .iter()
            .map(|word| word.replace(placeholder, item))
            .collect();
        self.in_child(|child| child.run(&words, ""))
    }
}
