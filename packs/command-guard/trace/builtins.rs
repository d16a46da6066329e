//! The shell's own commands, and the small programs whose output is easy to foresee.

use std::path::Path;
use std::{env, mem};

use super::state::{Jump, Machine};
use super::symbolic::{self, UNKNOWN};
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::credentials::is_secret_name;
use crate::command_guard::effect::Source;
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths;
use crate::shared::fs::{real, slashed};

pub(super) fn declares(program: &str) -> bool {
    among("export local declare typeset readonly", program)
}

fn line(text: &str) -> Outcome {
    Outcome::success(format!("{text}\n"))
}

fn unescaped(text: &str) -> String {
    text.replace("\\n", "\n")
        .replace("\\t", "\t")
        .replace("\\0", "\n")
}

/// What `date +FORMAT` prints, if that is the same all day, so that a dated name can be compared with existing files.
fn today(args: &[String]) -> Option<String> {
    let [format] = args else { return None };
    let format = format
        .strip_prefix('+')
        .filter(|it| it.contains(['F', 'Y', 'y']))?;
    let is_by_day = format
        .split('%')
        .skip(1)
        .all(|it| it.starts_with(['F', 'Y', 'y', 'm', 'd']));
    is_by_day.then(|| jiff::fmt::strtime::format(format, jiff::Zoned::now().date()).ok())?
}

/// What a short `seq FIRST LAST` prints.
fn counted(args: &[String]) -> Option<String> {
    let [first, last] = args else { return None };
    let numbers = first.parse::<u8>().ok()?..=last.parse().ok().filter(|last| *last <= 24)?;
    Some(
        numbers
            .map(|it| it.to_string())
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

fn echo(args: &[String]) -> Outcome {
    let flags = args
        .iter()
        .take_while(|arg| matches!(&***arg, "-e" | "-n" | "-ne" | "-en"))
        .count();
    let text = args[flags..].join(" ");
    line(&if flags > 0 { unescaped(&text) } else { text })
}

fn printf(args: &[String]) -> Outcome {
    let Some((format, values)) = args
        .split_first()
        .filter(|(format, _)| format.len() * args.len() < 1 << 20)
    else {
        return Outcome::printing(symbolic::filtered(&args.concat()));
    };
    let format = unescaped(format);
    let pieces: Vec<_> = format.split('%').collect();
    let (mut output, mut values) = (String::new(), values.iter().peekable());
    loop {
        output += pieces[0];
        for piece in &pieces[1..] {
            output.extend(values.next().map(String::as_str));
            let conversion = piece.split_once(|c: char| c.is_ascii_alphabetic());
            output.extend(conversion.map(|(_, text)| text));
        }
        if pieces.len() == 1 || values.peek().is_none() {
            return Outcome::printing(output);
        }
    }
}

impl Tracer<'_> {
    pub fn builtin(&mut self, call: Call<'_>) -> Traced<Option<Outcome>> {
        let (args, input) = (call.args, call.input);
        let operand = args.iter().find(|arg| !arg.starts_with('-'));
        let operand = operand.map(String::as_str);
        let first = operand.unwrap_or_default();
        Ok(Some(match call.program {
            "true" | ":" => Outcome::ending(Some(true)),
            "false" => Outcome::ending(Some(false)),
            "test" => Outcome::ending(self.condition(args)),
            "[" => Outcome::ending(
                self.condition(args.split_last().map_or(args, |(_, inside)| inside)),
            ),
            "echo" => echo(args),
            "printf" if args.first().is_none_or(|flag| flag != "-v") => printf(args),
            "pwd" => line(&self.state.cwd),
            "date" if let Some(day) = today(args) => line(&day),
            "basename" => {
                let (name, ending) = (
                    paths::file_name(first),
                    args.get(1).filter(|it| *it != first),
                );
                line(ending.and_then(|it| name.strip_suffix(it)).unwrap_or(name))
            }
            "seq" if let Some(numbers) = counted(args) => line(&numbers),
            "dirname" if let Some(listing) = self.as_listing(first) => {
                line(&self.listing(Source::Folders(listing)))
            }
            "dirname" => line(&dirname(first)),
            "realpath" | "readlink" => line(&self.resolved(operand.unwrap_or(UNKNOWN))),
            "mktemp" => line(&slashed(&env::temp_dir().join("tmp.XXXXXXXXXX"))),
            "which" => self.which(first),
            "command" if matches!(args, [flag, ..] if among("-v -V", flag)) => self.which(first),
            "printenv" | "env" | "set" | "export" | "declare"
                if args.iter().all(|arg| among("-p -0", arg)) =>
            {
                self.environment()
            }
            "printenv" => Outcome::printing(self.variable(first).unwrap_or_default().concat()),
            "getopts" if let [letters, name] = args => {
                Outcome::ending(self.next_flag(letters, name))
            }
            "eval" => self.evaluate(&args.join(" "), input)?,
            "source" | "." => self.source_file(args, input)?,
            "cd" | "pushd" if args == ["-"] => self.go_back(),
            "popd" => self.go_back(),
            "cd" | "pushd" => {
                self.change_folder(&operand.map_or_else(|| self.home(), String::from))
            }
            program if self.changes_state(program, args, input) => Outcome::default(),
            _ => return Ok(None),
        }))
    }

    fn changes_state(&mut self, program: &str, args: &[String], input: &str) -> bool {
        let is_sure = self.state.is_sure();
        self.state.may_have_left |= program == "return" || (program == "exit" && !is_sure);
        match program {
            _ if declares(program) => {
                for arg in args.iter().filter(|_| program == "local") {
                    let name = arg.split('=').next().unwrap_or(arg).to_owned();
                    let earlier = self.state.variables.remove(&name);
                    self.state.hidden.push((name, earlier));
                }
                for (name, value) in args.iter().filter_map(|arg| arg.split_once('=')) {
                    self.state.set(name, value);
                }
                // `export $(cat .env)` may set any variable.
                if let Some(text) = args
                    .iter()
                    .find(|arg| arg.starts_with(symbolic::is_placeholder))
                {
                    self.state.sourced = Some(text.clone());
                }
            }
            "unset" => args.iter().for_each(|name| self.state.set(name, "")),
            "read" | "mapfile" | "readarray" | "getopts" => self.read(args, input),
            "set" => self.set_options(args),
            "trap" => self.set_trap(args),
            "printf" if let [_, name, ..] = args => self.state.set(name, UNKNOWN),
            "shift" => self.shift(args.first().map_or("1", String::as_str)),
            "return" => self.state.returned = self.state.returned.and(Some(is_sure)),
            "exit" => {
                self.state.exited = is_sure;
                self.state.failed = is_sure
                    && matches!(args, [status] if status.parse::<u8>().is_ok_and(|it| it > 0));
            }
            "break" | "continue" if !is_sure || self.state.may_have_jumped.is_none() => {
                self.state.may_have_jumped = self.state.may_have_jumped.and(Some(true));
            }
            "break" => self.state.jump = Some(Jump::Break),
            "continue" => self.state.jump = Some(Jump::Continue),
            _ => return false,
        }
        true
    }

    pub fn set_options(&mut self, args: &[String]) {
        let options = Options::parse(args, "-o");
        let named = options.values("-o");
        self.state.exits_on_failure |= options.has("-e") || named.contains(&"errexit");
        self.state.exits_on_unset |= options.has("-u") || named.contains(&"nounset");
        self.state.traces |= options.has("-x") || named.contains(&"xtrace");
        self.state.exits_on_failure &= !args
            .iter()
            .any(|arg| arg.starts_with('+') && arg.contains(['e', 'o']));
        self.state.traces &= !args
            .iter()
            .any(|arg| arg.starts_with('+') && arg.contains(['x', 'o']));
        if options.dashes.is_some() {
            self.state.arguments = options.operands.into_iter().map(String::from).collect();
        }
    }

    fn read(&mut self, args: &[String], input: &str) {
        let names = Options::parse(args, "-d -n -p -t -u").operands;
        let lines: Vec<_> = input.lines().map(String::from).collect();
        let value = if names.len() == 1 && !lines.is_empty() {
            self.as_one(&lines)
        } else {
            symbolic::filtered(input)
        };
        for name in &names {
            self.state.set(name, &value);
        }
        // In `IFS== read name value`, the first holds no secret.
        if let [name, _, ..] = names[..]
            && self
                .state
                .variables
                .get("IFS")
                .is_some_and(|it| it == &["="])
        {
            self.state.set(name, UNKNOWN);
        }
    }

    pub fn environment(&mut self) -> Outcome {
        match self.state.machine {
            Machine::Here => {}
            Machine::Remote => return Outcome::printing(self.contents("/proc/self/environ", None)),
            Machine::NewContainer(_) => return Outcome::unknown(),
        }
        let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let mut output =
            symbolic::filtered(self.state.sourced.as_deref().unwrap_or_default()) + "\n";
        for name in names.filter(|name| is_secret_name(name)) {
            let value = self.variable(&name).unwrap_or_default().concat();
            output.extend([&name, "=", &value, "\n"]);
        }
        Outcome::printing(output)
    }

    /// Only hookpack's own path is given, since it is the one program that the guard protects.
    /// Scripts are full of "install it if it is missing", so there the answer is looked up.
    fn which(&self, program: &str) -> Outcome {
        match program {
            "hookpack" => Outcome::printing(self.home() + "/.local/bin/hookpack"),
            _ if self.is_in_script()
                && self.state.machine == Machine::Here
                && which::which(program).is_ok() =>
            {
                Outcome::success(UNKNOWN)
            }
            _ => Outcome::unknown(),
        }
    }

    fn resolved(&self, path: &str) -> String {
        match self.on_disk(path) {
            Some(path) => slashed(&real(&path)),
            None => symbolic::filtered(path),
        }
    }

    fn source_file(&mut self, args: &[String], input: &str) -> Traced {
        let text = self.script_text(args.first().map_or("", String::as_str), input);
        // A `return` ends the file.
        let returned = self.state.returned.replace(false);
        let outcome = self.evaluate(&text, "");
        self.state.returned = returned;
        outcome
    }

    fn evaluate(&mut self, text: &str, input: &str) -> Traced {
        if let Some(outcome) = self.source_from_disk(text, input)? {
            return Ok(outcome);
        }
        if !symbolic::is_known(text) {
            let earlier = self.state.sourced.as_deref().unwrap_or_default();
            self.state.sourced = Some(symbolic::filtered(&[earlier, text].concat()));
        }
        if self.state.traces {
            self.show(text);
        }
        self.source(text, input)
    }

    pub fn go_back(&mut self) -> Outcome {
        let earlier = self.state.earlier_folders.pop();
        self.state.cwd = earlier.unwrap_or_else(|| UNKNOWN.into());
        Outcome::default()
    }

    pub fn change_folder(&mut self, path: &str) -> Outcome {
        let is_missing = self.on_disk(path).is_some_and(|folder| !folder.is_dir());
        let may_fail = is_missing && !self.files.mentioned().contains(paths::file_name(path));
        let folder = if symbolic::is_known(path) {
            self.state.absolute(path)
        } else {
            UNKNOWN.into()
        };
        let left = mem::replace(&mut self.state.cwd, folder);
        if may_fail && !self.state.exits_on_failure {
            self.state.stranded.get_or_insert_with(|| left.clone());
        }
        self.state.earlier_folders.push(left);
        Outcome::default()
    }
}

fn dirname(path: &str) -> String {
    match Path::new(path).parent().map(slashed) {
        _ if !symbolic::is_known(path) => UNKNOWN.into(),
        Some(parent) if !parent.is_empty() => parent,
        _ => ".".into(),
    }
}
