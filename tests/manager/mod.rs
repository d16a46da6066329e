//! The package manager: everything around `install`.

mod authoring;
mod config;
mod dispatch;
mod doctor;
mod hook;
mod init;
mod install;
mod interruptions;
mod journey;
mod log;
#[cfg(target_os = "linux")]
mod managed;
mod manual;
mod overrule;
mod placed_files;
mod report;
mod scopes;
mod scripts;
mod teams;
mod unsigned;
mod versions;

const SETTINGS: &str = ".claude/settings.json";
const MANIFEST: &str = ".claude/hookpack.toml";
const LOCK: &str = ".claude/hookpack.lock";
const GATES: &str = "evidence-gate verify-gate command-guard";

/// A user's settings, with a hook of their own.
const OWN_SETTINGS: &str = r#"{
	"model": "opus",
	"hooks": {
		"Stop": [
			{ "hooks": [{ "type": "command", "command": "./notify.sh" }] }
		]
	}
}
"#;

/// The end of a `pack.toml` for a script that runs at Stop.
const RUNS_AT_STOP: &str = "[run]\ncommand = [\"sh\", \"run.sh\"]\n[[hooks]]\nevent = \"Stop\"\n";

/// Snapshots what a run printed, less keys, digests, ports and times.
macro_rules! shows {
    ($ran:expr, @$snapshot:literal) => {
        insta::with_settings!({filters => vec![
            (r"RW[A-Za-z0-9+/]{54}", "[KEY]"),
            (r"[0-9a-f]{64}", "[SHA256]"),
            (r"127\.0\.0\.1:\d+", "[HOST]"),
            (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "[TIME]"),
            (r"session[ -]session-?\d*|session-\d+", "[SESSION]"),
            (r"\d+\.\d s", "[SECONDS]"),
        ]}, { insta::assert_snapshot!($ran.to_string(), @$snapshot) })
    };
}
use shows;
