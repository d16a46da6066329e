//! The format of a rule file. The pack's README describes it for those who write one.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Patterns;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// A person may well want this.
    #[default]
    Ask,
    /// This is never an accident worth allowing.
    Deny,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ToolFile {
    pub format: Option<u32>,
    /// The flags that take a value.
    pub valued: String,
    /// Calls that do nothing, beyond the usual `--help` and `--dry-run`.
    pub harmless: Patterns,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    #[serde(rename = "does")]
    pub uses: Vec<Use>,
    #[serde(rename = "wraps")]
    pub wrappers: Vec<Wrapper>,
    #[serde(rename = "examples")]
    _examples: IgnoredAny,
}

/// A call that is stopped on its words.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Rule {
    pub name: String,
    pub when: Patterns,
    #[serde(default)]
    pub unless: Patterns,
    /// It holds only after such a call, earlier on the command line.
    pub after: Option<Patterns>,
    /// It passes where the command shows its target to be for tests.
    #[serde(default)]
    pub unless_scratch: bool,
    /// It passes where its output is captured, and so never reaches the agent.
    #[serde(default)]
    pub only_if_shown: bool,
    #[serde(default)]
    pub verdict: Verdict,
    pub would: String,
    pub instead: String,
}

/// What a program does with some of its arguments.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Use {
    pub when: Option<Patterns>,
    #[serde(default)]
    pub unless: Patterns,
    pub action: Action,
    /// Operands by number from 1 (`1`, `2..`, `last`), flags, `key=` operands, or `stdin`.
    #[serde(default)]
    pub on: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Delete,
    DeleteTree,
    /// As `DeleteTree`, by a program that expands wildcards itself.
    DeleteMatching,
    Overwrite,
    Edit,
    Print,
    /// As `Print`, but lines come through unchanged, so that `ls | sort` still names files.
    Select,
    /// Prints the names that match these patterns, for which the patterns then stand.
    List,
    Send,
    /// Prints what it fetches from the network, or saves it in the files named.
    Download,
    Query,
    /// As `Query`, on the database file that the first operand names.
    QueryFile,
    /// Reads statements from the files named.
    QueryScript,
    /// Takes the words as further arguments of its own, a call for each line.
    Repeat,
    /// Prints these arguments themselves.
    Echo,
    /// Writes the file that is named first anew, with the text that is named last.
    Write,
    /// Does what the command in `on` does. There, `{-a|-b}` stands for the values of those flags,
    /// and `{-a|-b}...` for the words in them.
    Run,
}

/// How a program runs another.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Wrapper {
    /// The subcommand that does it.
    pub after: String,
    pub unless: Patterns,
    /// How many operands of its own come before the command.
    pub skip: usize,
    /// The command is whatever follows `--`.
    pub dashes: bool,
    /// The words are joined and handed to a shell.
    pub joined: bool,
    /// Each word is handed to a shell of its own.
    pub each: bool,
    /// Flags whose value is handed to a shell.
    pub script: String,
    /// No command follows, so the script's flag may stand anywhere.
    #[serde(rename = "only-script")]
    pub only_script: bool,
    /// Flags that name a file of variables for the command, which is otherwise `.env`.
    pub loads: String,
    /// The container images that run the program of their own name.
    pub images: String,
    /// Flags that name the folder to run in.
    pub folder: String,
    pub place: Place,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Place {
    #[default]
    Here,
    Remote,
    /// Nothing in it can be lost but what is mounted with `-v` or `--mount`.
    NewContainer,
}

impl ToolFile {
    pub fn extend(&mut self, more: Self) {
        self.valued = format!("{} {}", self.valued, more.valued);
        self.harmless.0.extend(more.harmless.0);
        self.rules.extend(more.rules);
        self.uses.extend(more.uses);
        self.wrappers.extend(more.wrappers);
    }
}
