//! Embeds each folder that holds a `pack.toml`, less its Rust, as a table sorted by path.
//!
//! Its hooks and default settings are taken out here, to spare every hook the parsing of `pack.toml`.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use toml::Value;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    for folder in fs::read_dir(".")? {
        let folder = folder?;
        if folder.path().join("pack.toml").is_file() {
            let name = folder.file_name().to_string_lossy().into_owned();
            println!("cargo::rerun-if-changed={name}");
            fs::write(Path::new(&out).join(format!("{name}.rs")), embedded(&name)?)?;
        }
    }
    println!("cargo::rerun-if-changed=lib.rs");
    Ok(())
}

/// The source of an `Embedded`.
fn embedded(pack: &str) -> Result<String, Box<dyn Error>> {
    let manifest: toml::Table = toml::from_slice(&fs::read(Path::new(pack).join("pack.toml"))?)?;
    let hooks = manifest.get("hooks").and_then(Value::as_array);
    let hooks = hooks.into_iter().flatten().map(|hook| {
        let text = |key| hook.get(key).and_then(Value::as_str);
        let timeout = hook.get("timeout").and_then(Value::as_integer);
        Some((text("event")?, text("matcher"), timeout))
    });
    let hooks: Vec<_> = hooks.collect::<Option<_>>().ok_or("a hook has no event")?;
    let defaults = manifest.get("config").and_then(Value::as_table);
    let (files, defaults) = (
        table(pack)?,
        defaults.map_or(String::new(), ToString::to_string),
    );
    Ok(format!(
        "shared::pack::Embedded {{ files: {files}, hooks: &{hooks:?}, defaults: {defaults:?} }}"
    ))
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
