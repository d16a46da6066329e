//! The command by which an entry is known to be hookpack's. The client drops any marker key.

use std::fmt;

use crate::shared::agent::Agent;

/// Stands for all the packs in the scope's lock, in an entry that must not change when they do.
pub const EVERY_PACK: &str = "@all";
/// Stands for the project's packs, in a local entry that runs them for a session in a subfolder.
pub const RELAY: &str = "@project";
/// How the message of a fallback begins.
pub(super) const DID_NOT_RUN: &str = "hookpack did not run";

/// `hookpack hook PACK...`, bare or by path, with or without flags.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookCommand {
    pub program: String,
    pub packs: Vec<String>,
    pub scope: Option<String>,
    pub agent: Option<Agent>,
    /// Any other flags. Install writes none.
    pub flags: Vec<String>,
    /// What the shell runs after `||`, if hookpack is missing or crashes.
    pub fallback: Option<String>,
}

impl HookCommand {
    /// `None` unless the whole text is such a command, with nothing else for a shell to do.
    pub fn parse(text: &str) -> Option<Self> {
        let split = text
            .split_once(" || ")
            .filter(|(hook, rest)| is_fallback(hook, rest));
        let (text, fallback) = split.map_or((text, None), |(hook, rest)| (hook, Some(rest)));
        if !text.contains("hookpack") || has_shell_syntax(text) {
            return None;
        }
        let mut words = shlex::split(text)?.into_iter();
        // In a Windows path, a backslash separates rather than escapes.
        let program = words.next().filter(|program| {
            Self::names_hookpack(program)
                || text
                    .split_whitespace()
                    .next()
                    .is_some_and(Self::names_hookpack)
        })?;
        if program.split('/').next()?.contains('=') || words.next()? != "hook" {
            return None;
        }
        let (mut packs, mut scope, mut flags) = (Vec::new(), None, Vec::new());
        let mut agent = None;
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').unzip();
            let mut value = || attached.map(String::from).or_else(|| words.next());
            match flag.unwrap_or(&word) {
                "--scope" => scope = value(),
                "--agent" => agent = Some(value()?.parse().ok()?),
                _ if word.starts_with('-') => flags.push(word),
                _ => packs.push(word),
            }
        }
        (!packs.is_empty()).then_some(Self {
            program,
            packs,
            scope,
            agent,
            flags,
            fallback: fallback.map(String::from),
        })
    }

    pub fn names(&self, pack: &str) -> bool {
        self.packs.iter().any(|named| named == pack)
    }

    pub fn names_hookpack(program: &str) -> bool {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        name == "hookpack" || name.eq_ignore_ascii_case("hookpack.exe")
    }
}

/// Whether `rest` is a fallback as install writes it. Any other is the user's own.
fn is_fallback(hook: &str, rest: &str) -> bool {
    let message = rest
        .strip_prefix("echo '")
        .and_then(|it| it.strip_suffix('\''));
    message.is_some_and(|it| it.contains(DID_NOT_RUN) && !it.contains('\''))
        || (rest == "exit 2" && hook.contains("--agent"))
}

/// Whether a shell would find an operator, a comment or a substitution in the text.
fn has_shell_syntax(text: &str) -> bool {
    let mut quote = None;
    let mut chars = text.trim().chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(chars.next()),
            (None, '\'' | '"') => quote = Some(c),
            (_, '$') if chars.peek() == Some(&'(') => return true,
            (_, '`') | (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '#' | '\n') => return true,
            _ => {}
        }
    }
    false
}

impl fmt::Display for HookCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = self.scope.iter().flat_map(|scope| ["--scope", scope]);
        // PowerShell takes a line that starts with a quote for a string, so the root stays outside.
        let (root, program) = match self.program.split_once('/') {
            Some((drive, rest)) if drive.trim_start_matches(char::is_alphabetic) == ":" => {
                (&self.program[..=drive.len()], rest)
            }
            _ => ("", self.program.as_str()),
        };
        f.write_str(root)?;
        let words = [program, "hook"]
            .into_iter()
            .chain(self.packs.iter().map(String::as_str))
            .chain(scope)
            .chain(self.agent.into_iter().flat_map(|it| ["--agent", it.name()]))
            .chain(self.flags.iter().map(String::as_str));
        f.write_str(&shlex::try_join(words).map_err(|_| fmt::Error)?)?;
        self.fallback
            .iter()
            .try_for_each(|it| write!(f, " || {it}"))
    }
}

#[cfg(test)]
mod tests {
    use super::HookCommand;

    #[test]
    fn a_windows_path_with_a_space_does_not_start_with_a_quote() {
        let entry = HookCommand::parse("'C:/My Tools/hookpack.exe' hook undo").unwrap();
        let text = entry.to_string();
        assert_eq!(text, "C:/'My Tools/hookpack.exe' hook undo");
        assert_eq!(HookCommand::parse(&text), Some(entry));
    }
}
