//! A justfile's text, as recipes, variables and settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::shared::fs::tidy;
use crate::shared::recipes::files::folder_of;
use crate::shared::recipes::walk::Walk;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token {
    Name(String),
    Text(String),
    /// A command in backticks.
    Command,
    Mark(char),
}

#[derive(Default)]
pub(super) struct Recipe {
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
    /// The tokens of the `[...]` lines above it.
    pub attributes: Vec<Token>,
    pub parameters: Vec<Token>,
    pub dependencies: Vec<Token>,
    /// Each line with its number.
    pub body: Vec<(usize, String)>,
}

#[derive(Default)]
pub(super) struct Justfile {
    pub dir: PathBuf,
    pub recipes: Vec<Recipe>,
    pub variables: HashMap<String, Vec<Token>>,
    pub exported: Vec<String>,
    pub settings: HashMap<String, Vec<Token>>,
    pub aliases: HashMap<String, String>,
    /// Each module's name, and its path if one is given.
    pub modules: HashMap<String, Option<String>>,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Name(name) if name == word)
    }
}

/// The tokens up to the end of a line, or further while a bracket or a string is open; and the rest.
pub(super) fn tokens(mut text: &str) -> (Vec<Token>, &str) {
    let (mut all, mut depth) = (Vec::new(), 0_usize);
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    while let Some(first) = text.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '\n' if depth == 0 => return (all, &text[1..]),
            '\\' if text[1..].starts_with('\n') => length = 2,
            '#' => length = text.find('\n').unwrap_or(text.len()),
            '\'' | '"' | '`' => {
                let (value, rest) = string(text, first);
                all.push(if first == '`' {
                    Token::Command
                } else {
                    Token::Text(value)
                });
                length = text.len() - rest.len();
            }
            _ if first.is_whitespace() => {}
            _ if is_name(first) => {
                length = text.find(|c| !is_name(c)).unwrap_or(text.len());
                all.push(Token::Name(text[..length].to_owned()));
            }
            _ => {
                depth += usize::from("([{".contains(first));
                depth = depth.saturating_sub(usize::from(")]}".contains(first)));
                all.push(Token::Mark(first));
            }
        }
        text = &text[length..];
    }
    (all, text)
}

fn string(text: &str, quote: char) -> (String, &str) {
    let is_triple = text.chars().take(3).eq([quote; 3]);
    let (end, rest) = text.split_at(if is_triple { 3 } else { 1 });
    let (mut value, mut chars) = (String::new(), rest.chars());
    while !chars.as_str().starts_with(end)
        && let Some(next) = chars.next()
    {
        match next {
            '\\' if quote == '"' => {
                value.extend(chars.next().map(|c| if c == 'n' { '\n' } else { c }));
            }
            _ => value.push(next),
        }
    }
    (value, chars.as_str().strip_prefix(end).unwrap_or_default())
}

impl Justfile {
    pub fn read(walk: &Walk, file: &Path) -> Option<Self> {
        let mut justfile = Self {
            dir: folder_of(file).to_owned(),
            ..Self::default()
        };
        justfile.add(walk, file).map(|()| justfile)
    }

    fn add(&mut self, walk: &Walk, file: &Path) -> Option<()> {
        use Token::{Mark, Name, Text};
        let text = walk.read(file)?;
        let (mut rest, mut number, mut attributes) = (text.as_str(), 1, Vec::new());
        let mut imports = Vec::new();
        while !rest.is_empty() {
            if rest.starts_with([' ', '\t']) {
                let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
                if let Some(recipe) = self.recipes.last_mut().filter(|_| !line.trim().is_empty()) {
                    recipe.body.push((number, line.to_owned()));
                }
                (rest, number) = (after, number + 1);
                continue;
            }
            let (found, after) = tokens(rest);
            match found.strip_prefix(&[Mark('@')]).unwrap_or(&found) {
                [] => {}
                [Mark('['), ..] => attributes.extend(found),
                [Name(name), Mark(':'), Mark('='), value @ ..] => {
                    self.variables.insert(name.clone(), value.to_vec());
                }
                [word, Name(name), Mark(':'), Mark('='), value @ ..] => match value {
                    [Name(to)] if word.is("alias") => {
                        drop(self.aliases.insert(name.clone(), to.clone()));
                    }
                    _ if word.is("set") => drop(self.settings.insert(name.clone(), value.to_vec())),
                    _ => {
                        self.exported.push(name.clone());
                        self.variables.insert(name.clone(), value.to_vec());
                    }
                },
                [word, Name(name)] if word.is("set") => {
                    drop(self.settings.insert(name.clone(), Vec::new()));
                }
                [word, .., Text(path)] if word.is("import") => {
                    let path = tidy(&folder_of(file).join(path));
                    if !found.contains(&Mark('?')) || walk.files.exists(&path) {
                        imports.push(path);
                    }
                }
                [word, .., Name(name), Text(path)] if word.is("mod") => {
                    self.modules.insert(name.clone(), Some(path.clone()));
                }
                [word, .., Name(name)] if word.is("mod") && !found.contains(&Mark(':')) => {
                    self.modules.insert(name.clone(), None);
                }
                [Name(name), header @ ..] if header.contains(&Mark(':')) => {
                    let colon = header.iter().position(|token| *token == Mark(':'))?;
                    self.recipes.push(Recipe {
                        name: name.clone(),
                        file: file.to_owned(),
                        line: number,
                        attributes: std::mem::take(&mut attributes),
                        parameters: header[..colon].to_vec(),
                        dependencies: header[colon + 1..].to_vec(),
                        body: Vec::new(),
                    });
                }
                _ => walk.lose_track(),
            }
            number += rest[..rest.len() - after.len()].matches('\n').count();
            rest = after;
        }
        for path in imports {
            walk.once(
                format!("{} imports {}", self.dir.display(), path.display()),
                || self.add(walk, &path),
            );
        }
        Some(())
    }
}
