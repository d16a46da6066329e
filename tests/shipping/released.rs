//! The release that `.ci/packaging` builds, fetched with the real tools over loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::fixture::{HOOKPACK, Newcomer, VERSION, add_to_registry, archive_stem, provided};
use super::installers::Installer;
use crate::registry::fixture::{Host, TestRegistry};
use crate::support::Sandbox;

fn release() -> PathBuf {
    provided("HOOKPACK_TEST_RELEASE")
}

struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(sandbox: &Sandbox, site: &Path) -> Self {
        let mut command = sandbox.command(Path::new(HOOKPACK).with_file_name("hookpack-server"));
        command.arg("serve").arg(site).arg("--listen=127.0.0.1:0");
        let mut server = Self {
            process: command.stderr(Stdio::piped()).spawn().unwrap(),
            url: String::new(),
        };
        let log = BufReader::new(server.process.stderr.as_mut().unwrap());
        let address = log.lines().find_map(|line| {
            let entry: Value = serde_json::from_str(&line.ok()?).ok()?;
            entry["address"].as_str().map(String::from)
        });
        server.url = format!("http://{}", address.expect("hookpack-server did not start"));
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "run with .ci/packaging"]
fn hookpack_server_serves_both_installers() {
    let operator = Sandbox::new();
    let registry = TestRegistry::new(&operator, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    let server = Server::start(&operator, &registry.dir);
    // By name, since a static binary has to bring its own resolver.
    let url = server.url.replace("127.0.0.1", "localhost");
    let how = ["acme", &url, &registry.key];
    add_to_registry(&operator, &release(), &registry.dir, how).ok();
    for (installer, path) in [
        (Installer::Sh, "install"),
        (Installer::PowerShell, "install.ps1"),
    ] {
        let user = Newcomer::new();
        user.finish(&mut installer.piped(&user, &format!("{url}/{path}")))
            .ok();
        user.bash("hookpack install && hookpack install lint --yes")
            .ok();
        user.assert_gates_work();
    }
}

#[test]
#[ignore = "run with .ci/packaging"]
fn the_archive_carries_the_licences() {
    let (sandbox, stem) = (Sandbox::new(), archive_stem());
    sandbox.sh(&format!("tar -xzf '{}/{stem}.tar.gz'", release().display()));
    for (file, words) in [
        ("LICENSE-MIT", "The hookpack authors"),
        ("LICENSE-APACHE", "Apache License"),
        ("THIRD-PARTY-NOTICES", "======== rustls "),
        ("THIRD-PARTY-NOTICES", "Mozilla Public License"),
    ] {
        assert!(sandbox.read(format!("{stem}/{file}")).contains(words));
    }
}

/// Serves what `npm pack` wrote, as an npm registry would.
fn npm_registry(sandbox: &Sandbox) -> Host {
    let host = Host::serve(&sandbox.project);
    sandbox.sh(&format!("cp '{}'/*.tgz .", release().display()));
    for file in sandbox.sh("ls").lines() {
        let text = sandbox.sh(&format!("tar -xzOf {file} package/package.json"));
        let mut manifest: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(manifest.get("scripts"), None);
        manifest["dist"] = json!({"tarball": format!("{}/{file}", host.url())});
        let name = manifest["name"].as_str().unwrap();
        let listing = json!({
            "name": name,
            "dist-tags": {"latest": VERSION},
            "versions": {VERSION: manifest},
        });
        sandbox.write(name.replace('/', "%2f"), listing.to_string());
    }
    host
}

/// Runs a script with `tool` at hand, and this host as the only npm registry.
fn with_tool(user: &Newcomer, tool: &Path, host: &Host, script: &str) -> Command {
    let mut command = user.command("bash");
    let folder = tool.parent().unwrap().display();
    command
        .args(["-c", script])
        .env("PATH", format!("{}:{folder}", user.path()))
        .env("NPM_CONFIG_REGISTRY", host.url())
        .env("NPM_CONFIG_UPDATE_NOTIFIER", "false")
        .env("DO_NOT_TRACK", "1");
    command
}

fn leaves_a_native_binary(tool: &Path, start: &str) {
    let (publisher, user) = (Sandbox::new(), Newcomer::new());
    let host = npm_registry(&publisher);
    let run = |args| {
        user.finish(&mut with_tool(
            &user,
            tool,
            &host,
            &format!("{start} {args}"),
        ))
    };
    assert_eq!(run("instal").code, 2);
    run("install").fails("--yes");
    run("install --yes").ok().says("Copied hookpack");
    run("install --scope user").ok();
    let settings = user.sandbox.read("../home/.claude/settings.json");
    assert!(settings.contains("/.local/bin/hookpack hook"), "{settings}");
    let binary = fs::read(user.bin.join("hookpack")).unwrap();
    assert!(binary.starts_with(b"\x7fELF"));
    user.bash("rm -rf ~/.npm ~/.bun \"${TMPDIR:?}\"/*; hookpack trust")
        .ok();
    user.assert_gates_work();
}

#[test]
#[ignore = "run with .ci/packaging"]
fn npx_leaves_a_native_binary() {
    leaves_a_native_binary(&which::which("npx").unwrap(), "npx --yes hookpack");
}

#[test]
#[ignore = "run with .ci/packaging"]
fn bunx_leaves_a_native_binary() {
    leaves_a_native_binary(&provided("HOOKPACK_TEST_BUN"), "bun x --bun hookpack");
}

#[test]
#[ignore = "run with .ci/packaging"]
fn a_global_npm_install_is_never_the_hook() {
    let (publisher, user) = (Sandbox::new(), Newcomer::new());
    let (host, npm) = (npm_registry(&publisher), which::which("npm").unwrap());
    let run = |script| {
        let script = format!("export NPM_CONFIG_PREFIX=~/npm PATH=~/npm/bin:$PATH; {script}");
        user.finish(&mut with_tool(&user, &npm, &host, &script))
    };
    run("npm install --global hookpack && hookpack install --yes").fails("npm's launcher");
    run("rm -r ~/npm/lib/node_modules/hookpack/node_modules && hookpack list")
        .fails("optional dependencies");
    run("npm uninstall --global hookpack && hookpack install").ok();
    user.assert_gates_work();
}
