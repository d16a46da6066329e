//! Links the binary to start quickly on Linux, since a hook runs before every tool call.
//!
//! Relocating a position-independent binary of this size and loading `libgcc_s` together cost more
//! than the hook's own work. The price is that the program's own code is not moved by ASLR.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native =
        variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    if !is_native || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    if let Some(archive) = static_unwinder() {
        for arg in ["-Wl,--whole-archive", &archive, "-Wl,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={arg}");
        }
    }
}

fn static_unwinder() -> Option<String> {
    let answer = Command::new("cc")
        .arg("-print-file-name=libgcc_eh.a")
        .output()
        .ok()?;
    let path = String::from_utf8(answer.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_file().then_some(path)
}
