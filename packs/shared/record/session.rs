//! What a session is, kept beside its record so that listing sessions reads no record.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Activity, Record};
use crate::shared::agent::{Event, EventKind};
use crate::shared::fs::real;
use crate::shared::git::Checkout;
use crate::shared::secrets;
use crate::shared::state::{Home, Stored};

const TASK_CHARS: usize = 200;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// The agent's name, as `--agent` takes it.
    pub agent: String,
    /// The projects that it worked in, the first one first. A worktree is one of its own.
    pub roots: Vec<PathBuf>,
    /// The same folders in their main checkouts, which outlast a worktree.
    projects: Vec<PathBuf>,
    /// The branch at its latest prompt or stop.
    pub branch: Option<String>,
    /// The start of its first prompt, with secrets masked.
    pub task: Option<String>,
    pub started: Timestamp,
    /// When it last had a prompt or a stop, or entered a project.
    pub active: Timestamp,
    /// How long the record was by then, in bytes.
    pub(super) recorded: u64,
}

impl Stored for Session {
    const NAME: &'static str = "session";
}

impl Session {
    /// `None` if no hook has seen it, or its state has been removed.
    pub fn named(home: &Home, id: &str) -> anyhow::Result<Option<Self>> {
        let session: Self = home.session(id).load()?;
        Ok(Some(session).filter(|it| !it.roots.is_empty()))
    }

    /// Every session that is remembered.
    pub fn all(home: &Home) -> anyhow::Result<Vec<Self>> {
        let mut all = Vec::new();
        for folder in home.sessions().children()? {
            all.push(folder.load::<Self>()?);
        }
        all.retain(|it| !it.roots.is_empty());
        Ok(all)
    }

    /// Whether it worked in the project whose main checkout has this real path, below it or in a worktree.
    pub fn worked_in(&self, project: &Path) -> bool {
        self.projects.iter().any(|own| own.starts_with(project))
    }

    /// Whether it worked in the project at `root` or below it, leaving other worktrees aside.
    pub fn worked_under(&self, root: &Path) -> bool {
        let root = real(root);
        self.roots.iter().any(|own| real(own).starts_with(&root))
    }
}

impl Record<'_> {
    /// Appends what came of an event, and keeps the [`Session`] up to date.
    pub(super) fn append_for(self, event: &Event, activity: Activity) -> anyhow::Result<()> {
        let folder = self.home.session(self.session);
        let known: Session = folder.load()?;
        if self.end().0 < known.recorded {
            self.append(None, Activity::Gap)?;
        }
        let is_milestone = match &activity {
            Activity::Prompt => true,
            Activity::Answered(answer) => answer.at_stop,
            _ => false,
        };
        self.append(event.subagent_id.clone(), activity)?;
        let root = PathBuf::from(&*self.root.to_string_lossy());
        if !is_milestone && known.roots.contains(&root) && self.end().0 >= known.recorded {
            return Ok(());
        }
        let user = self.home.user_dir();
        // It is only shown to people, so it is not worth a process.
        let branch = Checkout::of_project(self.root, user).and_then(Checkout::branch_on_file);
        folder.update(|session: &mut Session| {
            session.active = Timestamp::now();
            if session.roots.is_empty() {
                session.id = self.session.to_owned();
                event.agent().name().clone_into(&mut session.agent);
                session.started = session.active;
            }
            if !session.roots.contains(&root) {
                let project = Checkout::in_main_checkout(self.root, user);
                session.projects.push((*project.to_string_lossy()).into());
                session.roots.push(root);
            }
            if session.task.is_none() && matches!(event.kind, EventKind::Prompt { .. }) {
                let prompt = event.message.as_deref();
                session.task = prompt.map(|text| secrets::excerpt(text.trim(), TASK_CHARS));
            }
            session.branch = branch;
            session.recorded = self.end().0;
        })
    }
}
