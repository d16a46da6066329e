//! What a pack wants of an event, and the order in which packs get it.

use hookpack_packs::internal::agent::matcher;
use hookpack_packs::internal::pack::{GUARD, Hook};
use hookpack_packs::protocol::vocabulary::default_timeout;
use hookpack_packs::{Builtin, ConfigFile};
use hookpack_registry::PackManifest;

/// The packs that can hold an agent back.
pub const GATES: [&str; 3] = [GUARD, "verify-gate", "evidence-gate"];

/// The order in which built-in packs run. Script packs come before all of them, by name.
///
/// on-edit comes before a call's end is recorded, so that what it rewrites counts as that call's.
/// The guard follows every pack that can rewrite a call, and so judges the call that will be made.
/// undo follows the guard, and so takes no snapshot for a call that is denied.
/// evidence-gate follows verify-gate, and so knows how the check went.
const RUNNING_ORDER: &[&str] = &[
    "on-edit",
    "tool-rewrite",
    GUARD,
    "undo",
    "verify-gate",
    "evidence-gate",
    "output-trim",
    "file-notes",
    "session-memory",
    "notify",
];

pub fn running_order(pack: &str) -> (Option<usize>, &str) {
    (RUNNING_ORDER.iter().position(|it| *it == pack), pack)
}

/// The order in which an entry names its packs. An older hookpack runs only the first, so the guard
/// and the gates lead.
pub fn naming_order(pack: &str) -> (bool, bool, (Option<usize>, &str)) {
    let order = running_order(pack);
    (pack != GUARD, order.0.is_none(), order)
}

/// One hook of one pack, with what the user's config makes of it.
pub struct Subscription {
    pub pack: String,
    pub event: String,
    pub matcher: Option<String>,
    pub timeout: Option<u64>,
    pub fail_closed: bool,
}

impl Subscription {
    pub fn new(pack: &str, hook: Hook, code: Option<(&Builtin, &ConfigFile)>) -> Self {
        let options = code.map(|(code, config)| code.entry_options(config, &hook.event));
        let options = options.unwrap_or_default();
        Self {
            pack: pack.to_owned(),
            matcher: matcher::normalised(hook.matcher.as_deref()).map(String::from),
            event: hook.event,
            timeout: options.timeout.or(hook.timeout),
            fail_closed: options.fail_closed,
        }
    }

    /// How long the pack may take.
    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or_else(|| default_timeout(&self.event))
    }
}

pub fn hooks_in(pack: &PackManifest) -> Vec<Hook> {
    let hook = |hook: &hookpack_registry::Hook| Hook {
        event: hook.event.clone(),
        matcher: hook.matcher.clone(),
        timeout: hook.timeout,
    };
    pack.hooks.iter().map(hook).collect()
}
