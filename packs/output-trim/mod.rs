//! Cuts long shell output down to its errors, its start and its end, and keeps the whole on disk.

mod content;
mod excerpt;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::PathBuf;

use anyhow::Context as _;
use serde::Deserialize;

use crate::shared::agent::{Event, EventKind, Exit, Reply, Tool, ToolResult};
use crate::shared::fs::fingerprint;
use crate::shared::pack::Context;
use crate::shared::pack::Pack;
use crate::shared::shell::CommandName;

/// An excerpt gains little by being longer than this, whatever `max-chars` allows.
const MAX_EXCERPT: usize = 5000;
/// A failure's digest comes on top of its output, so it is shorter.
const MAX_ADDED: usize = 2500;
/// Room for an error and both ends, even where the heading takes all of `max-chars`.
const MIN_EXCERPT: usize = 200;

pub(crate) struct OutputTrim;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    max_chars: usize,
    content: Vec<CommandName>,
}

impl Pack for OutputTrim {
    type Config = Config;

    fn react(event: &Event, context: &Context, config: &Config) -> anyhow::Result<Reply> {
        let Some(Tool::Shell { command, .. }) = event.call().map(|call| &call.tool) else {
            return Ok(Reply::silent());
        };
        let trimmer = Trimmer {
            event,
            context,
            config,
            command,
        };
        match &event.kind {
            // A replacement would hide that the command is still running, and where its output goes.
            EventKind::AfterTool(_, result) if result.unfinished => Ok(Reply::silent()),
            EventKind::AfterTool(_, result) if result.replaceable => trimmer.replace(result),
            EventKind::AfterTool(_, result) if matches!(result.exit, Exit::Failed(_)) => {
                trimmer.add_digest(result)
            }
            _ => Ok(Reply::silent()),
        }
    }
}

struct Trimmer<'a> {
    event: &'a Event,
    context: &'a Context,
    config: &'a Config,
    command: &'a str,
}

impl Trimmer<'_> {
    fn is_long_log(&self, length: usize) -> bool {
        length > self.config.max_chars && !content::is_asked_for(self.command, &self.config.content)
    }

    fn replace(&self, result: &ToolResult) -> anyhow::Result<Reply> {
        let kept = result.full_output.as_ref().and_then(|path| {
            let size = path
                .metadata()
                .ok()
                .filter(std::fs::Metadata::is_file)?
                .len();
            Some((path, usize::try_from(size).ok()?))
        });
        let length = kept.map_or_else(|| result.output.chars().count(), |(_, size)| size);
        if !self.is_long_log(length) {
            return Ok(Reply::silent());
        }
        let heading = "output-trim kept the errors, start and end.";
        let text = if let Some((path, _)) = kept {
            let log =
                File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
            let heading = format!("{heading} Full output: {}", path.display());
            self.under(&heading, log, MAX_EXCERPT)?
        } else {
            let saved = self.save(&result.output)?;
            let label = match &result.full_output {
                Some(lost) => format!("{} is gone, so this is only the first part", lost.display()),
                None => "Full output".to_owned(),
            };
            let heading = format!("{heading} {label}: {}", saved.display());
            self.under(&heading, Cursor::new(&result.output), MAX_EXCERPT)?
        };
        if text.chars().count() >= length {
            return Ok(Reply::silent());
        }
        Ok(Reply::silent().with_new_output(text))
    }

    /// The client lets no hook replace a failure's output.
    fn add_digest(&self, failure: &ToolResult) -> anyhow::Result<Reply> {
        let (output, lost) = (failure.output.as_str(), failure.cut_chars);
        if !self.is_long_log(output.chars().count().saturating_add(lost)) {
            return Ok(Reply::silent());
        }
        let label = if lost == 0 {
            "Full output"
        } else {
            "The client cut it first, maybe its real end too; to see it all, run the command \
             with its output sent to a file. What is left"
        };
        let heading = format!(
            "output-trim: a digest of the failed command's output. {label}: {}",
            self.save(output)?.display()
        );
        let digest = self.under(&heading, Cursor::new(output), MAX_ADDED)?;
        Ok(Reply::silent().with_context(digest))
    }

    /// A heading and an excerpt of at most `most` characters, which together fit `max-chars`.
    fn under(&self, heading: &str, log: impl Read + Seek, most: usize) -> anyhow::Result<String> {
        let room = self
            .config
            .max_chars
            .saturating_sub(heading.chars().count() + 1);
        let excerpt = excerpt::excerpt(log, room.clamp(MIN_EXCERPT, most));
        Ok(format!(
            "{heading}\n{}",
            excerpt.context("cannot read the output")?
        ))
    }

    /// Named by content, so that a command run over and over costs one file.
    fn save(&self, output: &str) -> anyhow::Result<PathBuf> {
        let folder = self.context.home.session(&self.event.session_id);
        let name = format!("output-{}.txt", &fingerprint(output)[..12]);
        folder.write(&name, output.as_bytes())?;
        Ok(folder.path().join(name))
    }
}
