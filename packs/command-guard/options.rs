//! A program's arguments, sorted into flags and operands.
//!
//! A set of flags is written as one string, such as `"-r -R --recursive"`.

#[derive(Debug, Default)]
pub(super) struct Options<'a> {
    pub flags: Vec<Flag<'a>>,
    pub operands: Vec<&'a str>,
    /// The numbers of the operands that follow an unknown flag, and so may be its value.
    pub doubtful: Vec<usize>,
    /// How many operands stand before `--`.
    pub dashes: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Flag<'a> {
    pub name: String,
    /// For a flag that is not known to take one, the operand after it.
    pub value: Option<&'a str>,
}

pub(super) fn among(set: &str, name: &str) -> bool {
    set.split_ascii_whitespace().any(|member| member == name)
}

/// Most programs work on the current folder when given no path.
pub(super) fn or_here<'a>(paths: &'a [&'a str]) -> &'a [&'a str] {
    if paths.is_empty() { &["."] } else { paths }
}

fn is_flag(arg: &str) -> bool {
    arg.len() > 1 && arg.starts_with('-')
}

/// Never a value: one letter may take a value under one subcommand and none under another.
fn is_long_flag(arg: &str) -> bool {
    arg.starts_with("--") && !arg.contains(char::is_whitespace)
}

impl<'a> Options<'a> {
    /// `valued` are the flags that take a value.
    pub fn parse(args: &'a [String], valued: &str) -> Self {
        let mut options = Self::default();
        let mut rest = args;
        while let [operand, after @ ..] = options.read_flags(rest, valued) {
            options.operands.push(operand);
            rest = after;
        }
        options
    }

    /// Reads the flags that come next, and returns what follows them.
    pub fn read_flags(&mut self, mut args: &'a [String], valued: &str) -> &'a [String] {
        while let [arg, rest @ ..] = args
            && self.dashes.is_none()
            && is_flag(arg)
        {
            args = rest;
            let next = rest.first().map(String::as_str);
            if arg == "--" {
                self.dashes = Some(self.operands.len());
            } else if self.read_flag(arg, valued) && !next.is_some_and(is_long_flag) {
                self.set_last_value(next);
                args = rest.get(1..).unwrap_or_default();
            } else if next.is_some_and(|next| !is_flag(next)) && self.set_last_value(next) {
                self.doubtful.push(self.operands.len());
            }
        }
        args
    }

    fn set_last_value(&mut self, value: Option<&'a str>) -> bool {
        let flag = self.flags.last_mut().filter(|flag| flag.value.is_none());
        flag.map(|flag| flag.value = value).is_some()
    }

    /// Whether the next argument is this flag's value.
    fn read_flag(&mut self, arg: &'a str, valued: &str) -> bool {
        let mut add = |name: String, value| self.flags.push(Flag { name, value });
        let (name, value) = arg
            .split_once('=')
            .map_or((arg, None), |(n, v)| (n, Some(v)));
        let takes_value = among(valued, name);
        let is_setting = value.is_some() && !arg.get(..2).is_some_and(|first| among(valued, first));
        if arg.starts_with("--") || takes_value || is_setting || name.len() == 2 {
            // In `cut -d=`, the sign is the value.
            add(
                name.to_owned(),
                if name.len() == 2 && value == Some("") {
                    Some("=")
                } else {
                    value
                },
            );
            return takes_value && value.is_none();
        }
        // `-destroy` is one flag to some programs and a bundle to others, so it counts as both.
        add(name.to_owned(), value);
        for (at, letter) in arg
            .char_indices()
            .skip(1)
            .take_while(|(_, c)| c.is_ascii_alphanumeric())
        {
            let (name, attached) = (format!("-{letter}"), &arg[at + 1..]);
            if among(valued, &name) {
                add(name, (!attached.is_empty()).then_some(attached));
                return attached.is_empty();
            }
            add(name, value);
        }
        false
    }

    pub fn has(&self, set: &str) -> bool {
        self.flags.iter().any(|flag| among(set, &flag.name))
    }

    pub fn values(&self, set: &str) -> Vec<&'a str> {
        let flags = self.flags.iter().filter(|flag| among(set, &flag.name));
        flags.filter_map(|flag| flag.value).collect()
    }

    pub fn value(&self, set: &str) -> Option<&'a str> {
        self.values(set).pop()
    }

    /// The operands from number `first` on, counting from 0.
    pub fn from(&self, first: usize) -> &[&'a str] {
        self.operands.get(first..).unwrap_or_default()
    }

    /// Whether the call only says what it would do, in the way that most programs have.
    pub fn only_describes(&self) -> bool {
        let cancelled = |value: &&str| matches!(*value, "none" | "false");
        self.has("--help -help --dry-run --dryrun --what-if -WhatIf -whatif")
            && !self.values("--dry-run").iter().any(cancelled)
    }
}
