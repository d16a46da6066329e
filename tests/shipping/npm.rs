//! `install` when the binary lies in `node_modules`, laid out as npx leaves it.

use super::fixture::{HOOKPACK, Newcomer};
use crate::support::Ran;

const NPX: &str = "PATH=~/cache/node_modules/.bin:$PATH hookpack";

fn with_npx() -> Newcomer {
    let user = Newcomer::new();
    user.bash(&format!(
        "mkdir -p ~/cache/node_modules/{{.bin,native}} && cd ~/cache/node_modules &&
        cp '{HOOKPACK}' native/ && ln -s ../native/hookpack .bin/"
    ))
    .ok();
    user
}

fn npx(user: &Newcomer, args: &str) -> Ran {
    user.bash(&format!("{NPX} {args}"))
}

fn put_version(user: &Newcomer, folder: &str, version: &str) {
    user.bash(&format!(
        "mkdir -p {folder} && cd {folder} && printf '#!/bin/sh\necho hookpack {version}' >hookpack && chmod +x hookpack"
    ))
    .ok();
}

#[test]
fn the_copy_needs_consent_and_outlasts_the_cache() {
    let user = with_npx();
    let before = user.sandbox.snapshot();
    npx(&user, "install").fails("--yes");
    npx(&user, "install --dry-run --yes")
        .ok()
        .says("Would copy");
    assert!(!user.bin.exists());
    assert_eq!(user.sandbox.snapshot(), before);

    npx(&user, "install --yes").ok().says("Copied hookpack");
    assert_eq!(user.installed(), ["hookpack"]);
    npx(&user, "install").ok().says("Up to date");
    npx(&user, "doctor").ok();
    user.bash("rm -r ~/cache").ok();
    user.assert_gates_work();
}

#[test]
fn doctor_never_sends_path_into_the_cache() {
    let user = with_npx();
    user.sandbox.run("install").ok();
    npx(&user, "doctor")
        .fails("not on PATH")
        .says("offers to make a lasting copy");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked() {
    let user = with_npx();
    let answer = |word| {
        user.bash(&format!(
            "echo {word} | script -qec '{NPX} install' /dev/null"
        ))
    };
    answer("n").fails("[y/N]").says("nothing was changed");
    assert!(!user.bin.exists());
    answer("y").ok().says("Copied hookpack");
}

#[test]
fn off_path_the_project_scope_stops_and_the_local_one_names_the_copy() {
    let user = with_npx();
    let run = |args| user.bash(&format!("HOOKPACK_INSTALL_DIR=~/tools {NPX} {args}"));
    run("install --yes").fails("[ROOT]/home/tools is not on PATH");
    assert!(!user.sandbox.exists(".claude/settings.json"));

    run("install --scope local").ok();
    run("upgrade --scope local").ok();
    npx(&user, "upgrade --scope local").fails("offers to make a copy");
    let settings = user.sandbox.read(".claude/settings.local.json");
    assert!(settings.contains("/home/tools/hookpack hook"), "{settings}");
    assert!(!settings.contains("node_modules"), "{settings}");
}

#[test]
fn an_older_binary_is_replaced_and_a_newer_one_kept() {
    let user = with_npx();
    put_version(&user, "~/.local/bin", "999.0.0");
    npx(&user, "install --yes").ok();
    user.bash("hookpack --version").says("999.0.0");

    put_version(&user, "~/.local/bin", "0.0.1");
    npx(&user, "install").fails("over [ROOT]/home/.local/bin/hookpack");
    npx(&user, "install --yes").ok();
    user.assert_gates_work();

    put_version(&user, "~/first", "0.0.1");
    user.bash(&format!("PATH=~/first:$PATH; {NPX} install"))
        .fails("[ROOT]/home/first/hookpack, which is older");
}

#[test]
fn a_global_launcher_may_not_come_first_on_path() {
    let user = with_npx();
    user.bash("mkdir ~/global && ln -s ../cache/node_modules/native/hookpack ~/global/")
        .ok();
    for start in ["hookpack install --yes", "~/.local/bin/hookpack install"] {
        user.bash(&format!("PATH=~/global:$PATH {start}"))
            .fails("[ROOT]/home/global/hookpack is npm's launcher");
    }
    user.bash("PATH=$PATH:~/global ~/global/hookpack install")
        .ok();
    user.bash("PATH=~/global:$PATH hookpack doctor")
        .fails("npm uninstall --global");
    user.assert_gates_work();
}
