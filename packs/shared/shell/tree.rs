//! The syntax tree.

use std::ops::Range;

/// Lists that run one after another: they are parted by `;`, `&` or a line end.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Script {
    pub lists: Vec<List>,
}

/// Pipelines joined by `&&` and `||`.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct List {
    pub pipelines: Vec<Pipeline>,
    /// It ends in `&`.
    pub background: bool,
}

/// One command, or several joined by `|`.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Pipeline {
    pub joint: Joint,
    /// It begins with `!`.
    pub negated: bool,
    pub commands: Vec<Command>,
}

/// What stands before a pipeline in its list.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joint {
    #[default]
    First,
    And,
    Or,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum CommandKind {
    Simple(Simple),
    /// `[[ ... ]]` or `(( ... ))`, with the words inside.
    Test(Vec<Word>),
    Subshell(Script),
    Group(Script),
    /// Each condition with its body, and the `else` part, which may be empty.
    If {
        branches: Vec<(Script, Script)>,
        otherwise: Script,
    },
    While {
        /// It is an `until` loop, which runs while the condition fails.
        until: bool,
        condition: Script,
        body: Script,
    },
    /// `for` or `select`. With no `in` there are no items; an arithmetic loop has no variable.
    For {
        variable: String,
        items: Option<Vec<Word>>,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Box<Command>,
    },
}

/// One choice of a `case`.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Arm {
    /// What stands before the `)`, with an unquoted `|` between the patterns.
    pub patterns: Vec<Part>,
    pub body: Script,
    /// It ends in `;&` or `;;&`, so later arms may run too.
    pub goes_on: bool,
}

/// `NAME=value program argument...`; either part may be missing.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Assignment {
    pub name: String,
    /// `+=`.
    pub appends: bool,
    pub value: Word,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Redirect {
    /// The number before the operator.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RedirectKind {
    /// `<` and `<>`.
    Read,
    /// `>`, `>|` and `&>`.
    Write,
    /// `>>` and `&>>`.
    Append,
    /// `2>&1` and the like.
    Duplicate,
    /// A heredoc or a here-string: the target is the input itself.
    Text,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Word {
    /// Where it stands in the source, in bytes, quotes included.
    pub range: Range<usize>,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    /// Text without its quotes and escapes. Unquoted, it may hold globs, braces and `~`.
    Text { text: String, quoted: bool },
    /// `$name` or `${name...}`.
    Parameter {
        name: String,
        modifier: Option<Modifier>,
        quoted: bool,
    },
    /// `$(...)` or backquotes.
    Substitution { script: Script, quoted: bool },
    /// `<(...)` or `>(...)`.
    Process(Script),
    /// `$((...))`, with the expansions inside it.
    Arithmetic(Vec<Part>),
    /// The `(a b)` of an array's assignment.
    Array(Vec<Word>),
}

/// What follows the name in `${name:-operand}`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Modifier {
    /// Such as `:-` or `%%`; `[` for a subscript, and empty for any form that has no name here.
    pub operator: &'static str,
    pub operand: Vec<Part>,
}

impl Word {
    /// The word's text, if it holds no expansion. Globs, braces and `~` stay as written.
    pub(crate) fn literal(&self) -> Option<String> {
        let text = self.parts.iter().map(|part| match part {
            Part::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        text.collect()
    }

    /// The word's text, if it has no quote, escape or expansion.
    pub(crate) fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Text { text, quoted }] if !quoted => Some(text),
            _ => None,
        }
    }
}

impl From<CommandKind> for Command {
    fn from(kind: CommandKind) -> Self {
        let redirects = Vec::new();
        Self { kind, redirects }
    }
}

impl Script {
    /// Every pipeline in the order that they begin, less those inside words, such as `$(...)`.
    pub(crate) fn pipelines(&self) -> Vec<&Pipeline> {
        let mut all = Vec::new();
        for pipeline in self.lists.iter().flat_map(|list| &list.pipelines) {
            all.push(pipeline);
            let nested = pipeline
                .commands
                .iter()
                .flat_map(|command| command.kind.scripts());
            all.extend(nested.flat_map(Self::pipelines));
        }
        all
    }

    /// Every simple command in the order written, less those inside words.
    pub(crate) fn simple_commands(&self) -> Vec<&Simple> {
        let pipelines = self.lists.iter().flat_map(|list| &list.pipelines);
        let commands = pipelines.flat_map(|pipeline| &pipeline.commands);
        let simple = commands.flat_map(|command| match &command.kind {
            CommandKind::Simple(simple) => vec![simple],
            kind => kind
                .scripts()
                .into_iter()
                .flat_map(Self::simple_commands)
                .collect(),
        });
        simple.collect()
    }
}

impl CommandKind {
    /// The scripts that a compound command is made of.
    pub(crate) fn scripts(&self) -> Vec<&Script> {
        match self {
            CommandKind::Simple(_) | CommandKind::Test(_) => Vec::new(),
            CommandKind::Function { body, .. } => body.kind.scripts(),
            CommandKind::Subshell(body)
            | CommandKind::Group(body)
            | CommandKind::For { body, .. } => vec![body],
            CommandKind::While {
                condition, body, ..
            } => vec![condition, body],
            CommandKind::Case { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
            CommandKind::If {
                branches,
                otherwise,
            } => {
                let parts = branches.iter().flat_map(|(test, body)| [test, body]);
                parts.chain([otherwise]).collect()
            }
        }
    }
}

/// Most lists in a tree hold one item, and a first push would make room for four.
pub(super) fn reserve_first<T>(items: &mut Vec<T>) -> &mut Vec<T> {
    items.reserve_exact(usize::from(items.is_empty()));
    items
}

/// Adds text to a word, joining it to the text before it where the quoting is the same.
pub(crate) fn push_text(parts: &mut Vec<Part>, more: &str, is_quoted: bool) {
    match parts.last_mut() {
        Some(Part::Text { text, quoted }) if *quoted == is_quoted => text.push_str(more),
        _ => reserve_first(parts).push(Part::Text {
            text: more.to_owned(),
            quoted: is_quoted,
        }),
    }
}
