//! Embeds each folder that holds a `pack.toml`, less its Rust, as a table sorted by path.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    for folder in fs::read_dir(".")? {
        let folder = folder?;
        if folder.path().join("pack.toml").is_file() {
            let name = folder.file_name().to_string_lossy().into_owned();
            println!("cargo::rerun-if-changed={name}");
            fs::write(Path::new(&out).join(format!("{name}.rs")), table(&name)?)?;
        }
    }
    println!("cargo::rerun-if-changed=lib.rs");
    Ok(())
}

fn table(pack: &str) -> Result<String, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(pack) {
        let entry = entry?;
        let is_rust = entry.path().extension().is_some_and(|end| end == "rs");
        if entry.file_type().is_file() && !is_rust {
            let path = entry.path().strip_prefix(pack)?;
            paths.push(path.to_string_lossy().replace('\\', "/"));
        }
    }
    paths.sort();
    let mut table = String::from("&[");
    for path in paths {
        let source = format!("/{pack}/{path}");
        let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?}))");
        writeln!(table, "({path:?}, {text}),")?;
    }
    Ok(table + "]")
}
