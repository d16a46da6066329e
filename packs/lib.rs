//! The hook packs built into hookpack, and the protocol that they speak.

mod shared;

#[path = "file-notes/mod.rs"]
mod file_notes;
#[path = "notify/mod.rs"]
mod notify;
#[path = "on-edit/mod.rs"]
mod on_edit;
#[path = "output-trim/mod.rs"]
mod output_trim;
#[path = "tool-rewrite/mod.rs"]
mod tool_rewrite;
mod undo;

#[path = "command-guard/mod.rs"]
pub mod command_guard;
#[path = "evidence-gate/mod.rs"]
pub mod evidence_gate;
#[path = "session-memory/mod.rs"]
pub mod session_memory;
#[path = "verify-gate/mod.rs"]
pub mod verify_gate;

pub use shared::pack::{Builtin, ConfigFile, ConfigProblem, Context, EntryOptions};

macro_rules! builtin {
    ($name:literal, $pack:ty) => {
        Builtin::new::<$pack>($name, include!(concat!(env!("OUT_DIR"), "/", $name, ".rs")))
    };
}

static ALL: &[Builtin] = &[
    builtin!("command-guard", command_guard::CommandGuard),
    builtin!("evidence-gate", evidence_gate::EvidenceGate),
    builtin!("file-notes", file_notes::FileNotes),
    builtin!("lock-in", shared::pack::FilesOnly),
    builtin!("notify", notify::Notify),
    builtin!("on-edit", on_edit::OnEdit),
    builtin!("output-trim", output_trim::OutputTrim),
    builtin!("session-memory", session_memory::SessionMemory),
    builtin!("tool-rewrite", tool_rewrite::ToolRewrite),
    builtin!("undo", undo::Undo),
    builtin!("verify-gate", verify_gate::VerifyGate),
];

impl Builtin {
    pub fn all() -> &'static [Self] {
        ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|pack| pack.name() == name)
    }
}

/// Asking the `git` program, without changing the repository.
pub mod git {
    pub use crate::shared::git::{ask, ask_text};
}

/// An [`Event`](protocol::Event) in, a [`Reply`](protocol::Reply) out, and where state lives.
pub mod protocol {
    pub use crate::shared::agent::{Event, MAX_PAYLOAD, Outcome, PayloadError, Reply};
    pub use crate::shared::state::{Home, Scope, StateDir, Stored, hook_root, project_root};

    /// Made-up payloads, for trying a hook without an agent.
    pub mod sample {
        pub use crate::shared::agent::sample::{complete, read, stop};
    }

    /// The events and tools by name, and how matchers work.
    pub mod vocabulary {
        pub use crate::shared::agent::vocabulary::{
            Matched, default_timeout, events, plain_names, tools,
        };
    }
}

/// Small helpers for the words that people and agents read.
pub mod text {
    pub use crate::shared::text::{clip, closest, count, printable};
}

/// Not API. It serves hookpack's own binaries, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::on_edit::proposed_rules;
    pub use crate::shared::*;

    pub mod notify {
        pub use crate::notify::{Messenger, SUBCOMMAND};
    }

    pub mod undo {
        pub use crate::undo::{
            NAME, Plan, Request, accept, clear, clear_all, history, link_fault, take_back,
        };
    }
}
