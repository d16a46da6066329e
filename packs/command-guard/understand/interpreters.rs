//! Programs that run source text: from an argument, from their input, or from a file just written.

use super::opaque::DOWNLOAD;
use super::state::Language;
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::effect::{Change, Effect};
use crate::command_guard::options::Options;
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;

impl Tracer<'_> {
    /// The text of a script. That of a file which was there before this call is not known.
    pub(super) fn script_text(&mut self, path: &str, input: &str) -> String {
        match path {
            "-" | "/dev/stdin" => input.to_owned(),
            _ => self.contents(path, None),
        }
    }

    fn in_new_shell(
        &mut self,
        language: Language,
        text: &str,
        args: &[String],
        input: &str,
    ) -> Traced {
        self.in_child(|child| {
            child.state.language = language;
            child.state.arguments = args.to_vec();
            (child.state.exits_on_failure, child.state.exits_on_unset) = (false, false);
            child.source(text, input)
        })
    }

    pub(super) fn bash(&mut self, text: &str) -> Traced {
        self.in_new_shell(Language::Bash, text, &[], "")
    }

    pub(super) fn shell(&mut self, call: Call<'_>) -> Traced {
        let mut options = Options::default();
        let rest = options.read_flags(call.args, "-o -O --rcfile");
        let after = |skipped: usize| rest.get(skipped..).unwrap_or_default();
        let (text, args, input) = match rest.first() {
            _ if options.has("-n --version --help") => return Ok(Outcome::unknown()),
            Some(text) if options.has("-c") => (text.clone(), after(2), call.input),
            Some(path) if !options.has("-s") => (self.script_text(path, call.input), after(1), ""),
            _ => (call.input.to_owned(), rest, ""),
        };
        let strict = [("-e", "set -e\n"), ("-u", "set -u\n")].into_iter();
        let settings: String = strict
            .filter_map(|(flag, set)| options.has(flag).then_some(set))
            .collect();
        self.in_new_shell(Language::Bash, &(settings + &text), args, input)
    }

    /// Runs a file that this call has written.
    pub(super) fn executable(&mut self, path: &str, args: &[String], input: &str) -> Traced {
        let text = self.contents(path, None);
        let first_line = text.lines().next().unwrap_or_default();
        if first_line.starts_with("#!") && !first_line.contains("sh") {
            return self.code(&text);
        }
        self.in_new_shell(Language::Bash, &text, args, input)
    }

    pub(super) fn powershell(&mut self, call: Call<'_>) -> Traced {
        let after = |flags| {
            call.args
                .iter()
                .position(|arg| any_of(flags, arg))
                .map(|at| &call.args[at + 1..])
        };
        let text = match (after("-c|-command"), after("-f|-file")) {
            (Some(words), _) if words != ["-"] => words.join(" "),
            (_, Some([path, ..])) => self.script_text(path, call.input),
            _ => match call.args.last().filter(|arg| arg.contains(' ')) {
                Some(command) => command.clone(),
                None => call.input.to_owned(),
            },
        };
        self.in_new_shell(Language::PowerShell, &text, &[], "")
    }

    pub(super) fn cmd(&mut self, call: Call<'_>) -> Traced {
        let flag = call
            .args
            .iter()
            .position(|arg| any_of("/c|//c|/k|//k", arg));
        let text = match flag.map(|at| &call.args[at + 1..]).unwrap_or_default() {
            [whole] => whole.clone(),
            words => {
                let quoted = |word: &String| {
                    if word.contains(' ') {
                        format!("\"{word}\"")
                    } else {
                        word.clone()
                    }
                };
                words.iter().map(quoted).collect::<Vec<_>>().join(" ")
            }
        };
        self.in_new_shell(Language::Cmd, &text, &[], "")
    }

    /// Python, Node and their like.
    pub(super) fn interpreter(&mut self, call: Call<'_>) -> Traced {
        let (inline, others) = match call.program {
            "python" | "py" => ("-c", "-m -W -X"),
            "perl" | "ruby" => ("-e -E", "-I -M -r"),
            "php" => ("-r", "-d"),
            _ => ("-e --eval -p --print", "-r --require --import --loader"),
        };
        // Whatever follows a module's name belongs to the module.
        if let ["-m", ..] = call
            .args
            .iter()
            .map(String::as_str)
            .take(1)
            .collect::<Vec<_>>()[..]
        {
            return self.run(&call.args[1..], call.input);
        }
        let mut options = Options::default();
        let rest = options.read_flags(call.args, &format!("{inline} {others}"));
        let filters_lines = matches!(call.program, "perl" | "ruby") && options.has("-p -n");
        match (options.value(inline), rest) {
            (_, files) if filters_lines => Ok(self.line_filter(files, options.has("-i"))),
            (Some(code), _) if options.has("-p --print") => self.code(&format!("print({code})")),
            (Some(code), _) => self.code(code),
            (None, [verb, code, ..]) if verb == "eval" => self.code(code),
            (None, [verb, .., address]) if verb == "run" && address.starts_with("http") => {
                self.code(DOWNLOAD)
            }
            (None, []) if options.has("-m -v -V --version") => Ok(Outcome::unknown()),
            (None, []) => self.code(call.input),
            // To PHP, what follows `--` are the arguments of the program on its input.
            (None, _) if call.program == "php" && options.dashes.is_some() => self.code(call.input),
            (None, [path, args @ ..]) => {
                let text = self.script_text(path, call.input);
                let mut outcome = self.code(&text)?;
                // `manage.py` and `artisan` have rules of their own.
                let tool = self.guard.rulebook.tool(paths::file_name(path))?;
                outcome.output += &self.described(&tool, Call { args, ..call })?;
                Ok(outcome)
            }
        }
    }

    fn line_filter(&mut self, files: &[String], in_place: bool) -> Outcome {
        if in_place {
            for path in files {
                self.change(path, Change::Amend(None));
            }
            return Outcome::default();
        }
        Outcome::printing(
            files
                .iter()
                .map(|path| self.contents(path, None))
                .collect::<String>(),
        )
    }

    pub(super) fn note_if_downloaded(&mut self, code: &str) {
        if code.trim_start().starts_with(DOWNLOAD) {
            self.note(Effect::RunDownload);
        }
    }
}
