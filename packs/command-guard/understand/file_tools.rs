//! The client's own tools for files: Read, Grep, Write and Edit.

use std::path::Path;

use super::Tracer;
use super::glob::braces;
use crate::command_guard::effect::{Change, Effect, Search, Target};
use crate::command_guard::paths;
use crate::shared::agent::{ChangeKind, FileChange, Tool};
use crate::shared::fs::{MAX_DOCUMENT, read_text};

impl Tracer<'_> {
    pub(super) fn file_tool(&mut self, tool: &Tool) {
        match tool {
            Tool::Read { path } => {
                let path = self.tool_path("Read", path);
                self.reveal(&path, None);
            }
            Tool::Grep {
                pattern,
                path,
                glob,
                shows_content: true,
            } => {
                let path = self.tool_path("Grep", path.as_deref().unwrap_or(Path::new(".")));
                // It skips ignored files, unless a glob asks for them. Outside git, none is ignored.
                let include: Vec<_> = glob
                    .iter()
                    .filter(|glob| !glob.starts_with('!'))
                    .flat_map(|glob| braces(glob))
                    .collect();
                let search = Search {
                    pattern: pattern.clone(),
                    descends: path.trim_end_matches('/') == self.home()
                        || self
                            .on_disk(&path)
                            .is_some_and(|path| paths::work_tree(&path).is_none()),
                    include,
                    exclude: Vec::new(),
                };
                self.reveal(&path, Some(search));
            }
            Tool::Edit(changes) => changes.iter().for_each(|change| self.edit(change)),
            _ => {}
        }
    }

    fn edit(&mut self, FileChange { path, kind }: &FileChange) {
        let is_write = matches!(kind, ChangeKind::Write(_));
        let path = self.tool_path(if is_write { "Write" } else { "Edit" }, path);
        let change = match kind {
            ChangeKind::Write(text) if text.trim().is_empty() => {
                Change::Replace(Some(text.clone()))
            }
            ChangeKind::Write(text) => Change::Author(text.clone()),
            ChangeKind::Replace { old, new, every } => {
                // The result shows the lines around the edit.
                self.reveal(&path, None);
                let times = if *every { usize::MAX } else { 1 };
                Change::Amend(
                    self.settings_text(&path)
                        .map(|text| text.replacen(old, new, times)),
                )
            }
            ChangeKind::Amend => Change::Amend(None),
        };
        self.change(&path, change);
    }

    fn tool_path(&mut self, tool: &str, path: &Path) -> String {
        let path = paths::text(path);
        self.begin(&[tool, &path]);
        self.with_home(&path)
    }

    fn reveal(&mut self, path: &str, search: Option<Search>) {
        if let Some(target) = self.target(path) {
            self.note(Effect::Reveal { target, search });
        }
    }

    /// Only for the client's settings does the judge need to know what an edit leaves.
    fn settings_text(&self, path: &str) -> Option<String> {
        match self.target(path)? {
            Target::Local(file) if paths::file_name(path).contains("settings") => {
                read_text(&file, MAX_DOCUMENT).ok()?
            }
            _ => None,
        }
    }
}
