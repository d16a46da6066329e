//! An operator who serves a release, and a user who has no hookpack yet.

use std::env::{self, consts};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::registry::fixture::TestRegistry;
use crate::support::{Ran, Sandbox};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const HOOKPACK: &str = env!("CARGO_BIN_EXE_hookpack");
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn archive_stem() -> String {
    let system = match consts::OS {
        "macos" => "apple-darwin",
        _ => "unknown-linux-musl",
    };
    format!("hookpack-{VERSION}-{}-{system}", consts::ARCH)
}

/// What `.ci/packaging` provides.
pub fn provided(variable: &str) -> PathBuf {
    let path = env::var_os(variable).expect("run this test with .ci/packaging");
    path.into()
}

/// A release whose binary is this shell script, beside archives that an installer must pass over.
pub fn release_of(sandbox: &Sandbox, script: &str) -> PathBuf {
    let stem = archive_stem();
    sandbox.write(format!("{stem}/hookpack"), format!("#!/bin/sh\n{script}\n"));
    for other in [
        format!("hookpack-{VERSION}-aarch64-other"),
        stem.replacen('-', "-server-", 1),
        stem.replace(VERSION, "0.0.1"),
    ] {
        sandbox.write(format!("release/{other}.tar.gz"), "not this one");
    }
    sandbox.sh(&format!(
        "chmod +x {stem}/hookpack && tar -czf release/{stem}.tar.gz {stem} && '{CHECKOUT}/release/assemble' release"
    ));
    sandbox.project.join("release")
}

/// A release that is quick to make, since its binary only hands over to the one under test.
pub fn small_release(sandbox: &Sandbox) -> PathBuf {
    release_of(sandbox, &format!("exec '{HOOKPACK}' \"$@\""))
}

pub fn add_to_registry(sandbox: &Sandbox, release: &Path, site: &Path, how: [&str; 3]) -> Ran {
    let [name, url, key] = how;
    let mut command = sandbox.command("sh");
    command.arg(release.join("add-to-registry.sh")).arg(site);
    sandbox.finish(command.args([name, url, "--key", key]), b"")
}

/// The registry `acme`, with the release's installers in it.
pub fn serve<'a>(operator: &'a Sandbox, release: &Path) -> TestRegistry<'a> {
    let registry = TestRegistry::new(operator, "acme");
    let how = ["acme", &registry.host.url(), &registry.key];
    add_to_registry(operator, release, &registry.dir, how).ok();
    registry
}

/// Someone whose PATH has `~/.local/bin` and the system's folders, with no hookpack in any.
pub struct Newcomer {
    pub sandbox: Sandbox,
    pub bin: PathBuf,
}

impl Newcomer {
    pub fn new() -> Self {
        let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", "git diff --check\n")]);
        let bin = sandbox.home.join(".local/bin");
        Self { sandbox, bin }
    }

    pub fn path(&self) -> String {
        format!("{}:/usr/bin:/bin", self.bin.display())
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("PATH", self.path());
        command
    }

    pub fn finish(&self, command: &mut Command) -> Ran {
        self.sandbox.finish(command, b"")
    }

    pub fn bash(&self, script: &str) -> Ran {
        self.finish(self.command("bash").args(["-c", script]))
    }

    /// The names in `~/.local/bin`, hidden ones too.
    pub fn installed(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.bin).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    /// Doctor fires each gate through a shell, by the command in the settings.
    #[track_caller]
    pub fn assert_gates_work(&self) {
        self.bash("hookpack doctor").ok().says("command-guard");
    }
}
