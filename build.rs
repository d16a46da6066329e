//! Links the binary to start quickly on Linux, since a hook runs before every tool call.
//!
//! Loading, relocating and paging in a binary of this size cost more than the hook's own work.
//! `docs/speed.md` gives the price of each measure.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const HOT_CODE: &str = "cli/hot-code.ld";

fn main() {
    println!("cargo::rerun-if-changed={HOT_CODE}");
    let target = variable("TARGET");
    if !target.ends_with("-linux-gnu") {
        return;
    }
    let script = format!("-T{}/{HOT_CODE}", variable("CARGO_MANIFEST_DIR"));
    if variable("PROFILE") == "release" && linker_takes(&script) {
        link_with(&script);
    }
    if target == variable("HOST") && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        link_with("-no-pie");
        if let Some(archive) = static_unwinder() {
            for arg in ["-Wl,--whole-archive", &archive, "-Wl,--no-whole-archive"] {
                link_with(arg);
            }
        }
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn link_with(arg: &str) {
    println!("cargo::rustc-link-arg-bins={arg}");
}

/// Tries it on an empty program, because mold and gold cannot read the script.
fn linker_takes(arg: &str) -> bool {
    let source = PathBuf::from(variable("OUT_DIR")).join("probe.rs");
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .arg(&source)
        .args(["--out-dir", &variable("OUT_DIR")])
        .args(["--target", &variable("TARGET")])
        .args(flags.split_terminator('\x1f'))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg(format!("-Clink-arg={arg}"));
    fs::write(&source, "fn main() {}").is_ok()
        && rustc.output().is_ok_and(|done| done.status.success())
}

fn static_unwinder() -> Option<String> {
    let answer = Command::new("cc")
        .arg("-print-file-name=libgcc_eh.a")
        .output()
        .ok()?;
    let path = String::from_utf8(answer.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_file().then_some(path)
}
