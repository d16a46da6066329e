//! Turning words into arguments: substitutions, splitting, braces, `~` and globs.

use std::env;

use super::glob::{self, escape};
use super::state::Language;
use super::symbolic::UNKNOWN;
use super::{Traced, Tracer};
use crate::shared::shell::{Part, Word};

/// The arguments that one word gives, as globs in which whatever was quoted is escaped.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    open: Option<String>,
}

impl Fields {
    fn push(&mut self, glob: &str) {
        self.open.get_or_insert_default().push_str(glob);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    fn push_values(&mut self, values: &[String], quoted: bool) {
        for (number, value) in values.iter().enumerate() {
            if number > 0 {
                self.close();
            }
            if quoted {
                self.push(&escape(value));
                continue;
            }
            for (number, piece) in value.split([' ', '\t', '\n']).enumerate() {
                if number > 0 {
                    self.close();
                }
                if !piece.is_empty() {
                    self.push(&glob::escape_only(piece, "\\{}~"));
                }
            }
        }
    }
}

impl Tracer<'_> {
    pub(super) fn words(&mut self, words: &[Word]) -> Traced<Vec<String>> {
        let mut args = Vec::new();
        for word in words {
            // In `export A=$b`, the value is neither split nor globbed.
            let declares = args
                .first()
                .is_some_and(|first: &String| super::builtins::declares(first));
            if declares {
                let text = self.text(&word.parts)?;
                args.push(text.replacen("=~/", &format!("={}/", self.home()), 1));
            } else {
                self.expand(word, &mut args)?;
            }
        }
        Ok(args)
    }

    fn expand(&mut self, word: &Word, args: &mut Vec<String>) -> Traced<()> {
        let mut fields = Fields::default();
        for part in &word.parts {
            match part {
                Part::Text {
                    text,
                    quoted: false,
                } => fields.push(text),
                Part::Parameter { quoted, .. } | Part::Substitution { quoted, .. } => {
                    fields.push_values(&self.values(part)?, *quoted);
                }
                _ => fields.push_values(&self.values(part)?, true),
            }
        }
        fields.close();
        for field in fields.done {
            for alternative in glob::braces(&field) {
                self.spend(alternative.len())?;
                let pattern = self.with_glob_home(alternative);
                args.extend(self.glob(&pattern)?);
            }
        }
        Ok(())
    }

    fn with_glob_home(&self, pattern: String) -> String {
        // Bash also expands the `~` of `of=~/disk`.
        let start = pattern
            .find("=~/")
            .filter(|_| !pattern.starts_with('-'))
            .map_or(0, |at| at + 1);
        match pattern[start..].strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                format!("{}{}{rest}", &pattern[..start], escape(&self.home()))
            }
            Some(rest) if start == 0 && rest.starts_with(|c: char| c.is_ascii_lowercase()) => {
                let (user, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                match user {
                    _ if env::var("USER").is_ok_and(|own| own == user) => {
                        escape(&self.home()) + below
                    }
                    "root" => format!("/{rest}"),
                    _ => pattern,
                }
            }
            _ => pattern,
        }
    }

    /// A word that is neither split nor globbed.
    pub(super) fn text(&mut self, parts: &[Part]) -> Traced<String> {
        let mut text = String::new();
        for part in parts {
            text += &self.values(part)?.join(" ");
        }
        Ok(text)
    }

    /// As [`Self::text`], with a leading `~` expanded.
    pub(super) fn path(&mut self, word: &Word) -> Traced<String> {
        self.path_from(&word.parts)
    }

    pub(super) fn path_from(&mut self, parts: &[Part]) -> Traced<String> {
        let text = self.text(parts)?;
        Ok(match parts.first() {
            _ if self.state.language != Language::Bash => self.with_home(&text.replace('\\', "/")),
            Some(Part::Text { quoted: false, .. }) => self.with_home(&text),
            _ => text,
        })
    }

    fn values(&mut self, part: &Part) -> Traced<Vec<String>> {
        let values = match part {
            Part::Text { text, .. } => vec![text.clone()],
            Part::Parameter { name, modifier, .. } => self.parameter(name, modifier.as_ref())?,
            Part::Substitution { script, .. } => {
                let unset = self.unset.take();
                let output = self.in_child(|child| child.script(script, ""))?.output;
                self.files.capture(&output);
                self.unset = unset;
                let output = output.trim_end_matches('\n');
                match self.state.language {
                    Language::PowerShell => output.split('\n').map(String::from).collect(),
                    _ => vec![output.to_owned()],
                }
            }
            Part::Process(script) => {
                let output = self.in_child(|child| child.script(script, ""))?.output;
                vec![format!("\n{output}")]
            }
            Part::Arithmetic(inside) => {
                let sum = self.text(inside)?;

                let value = self.arithmetic(&sum).filter(|_| !self.state.skips_rounds);
                vec![value.map_or(UNKNOWN.into(), |value| value.to_string())]
            }
            Part::Array(words) => self.words(words)?,
        };
        self.spend(values.iter().map(|value| value.len() + 1).sum())?;
        Ok(values)
    }
}
