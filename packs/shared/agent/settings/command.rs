//! The command by which an entry is known to be hookpack's. The client drops any marker key.

use std::fmt;

/// `hookpack hook PACK...`, bare or by path, with or without flags.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookCommand {
    pub program: String,
    pub packs: Vec<String>,
    pub scope: Option<String>,
    /// Any other flags. Install writes none.
    pub flags: Vec<String>,
}

impl HookCommand {
    /// `None` unless the whole text is such a command, with nothing else for a shell to do.
    pub fn parse(text: &str) -> Option<Self> {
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
        while let Some(word) = words.next() {
            match word.strip_prefix("--scope") {
                Some("") => scope = words.next(),
                Some(value) if value.starts_with('=') => scope = Some(value[1..].to_owned()),
                _ if word.starts_with('-') => flags.push(word),
                _ => packs.push(word),
            }
        }
        (!packs.is_empty()).then_some(Self {
            program,
            packs,
            scope,
            flags,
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
        let words = [&self.program, "hook"]
            .into_iter()
            .chain(self.packs.iter().map(String::as_str))
            .chain(scope)
            .chain(self.flags.iter().map(String::as_str));
        f.write_str(&shlex::try_join(words).map_err(|_| fmt::Error)?)
    }
}
