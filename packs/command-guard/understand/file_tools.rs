//! The client's own tools for files: Read, Grep, Write and Edit.

use std::fs;
use std::path::Path;

use super::Tracer;
use super::glob::braces;
use crate::command_guard::effect::{Change, Effect, Search, Target};
use crate::command_guard::paths;
use crate::protocol::Tool;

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
            Tool::Write { path, content } => {
                let path = self.tool_path("Write", path);
                let is_blank = content.trim().is_empty();
                let text = content.clone();
                self.change(
                    &path,
                    if is_blank {
                        Change::Replace(Some(text))
                    } else {
                        Change::Author(text)
                    },
                );
            }
            Tool::Edit {
                path,
                old,
                new,
                every,
            } => {
                let path = self.tool_path("Edit", path);
                // The result shows the lines around the edit.
                self.reveal(&path, None);
                let edited = self
                    .settings_text(&path)
                    .map(|text| text.replacen(old, new, if *every { usize::MAX } else { 1 }));
                self.change(&path, Change::Amend(edited));
            }
            Tool::NotebookEdit { path } => {
                let path = self.tool_path("NotebookEdit", path);
                self.change(&path, Change::Amend(None));
            }
            _ => {}
        }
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
                fs::read_to_string(file).ok()
            }
            _ => None,
        }
    }
}
