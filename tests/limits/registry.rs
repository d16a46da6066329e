//! A pack: 16 MiB packed, 64 MiB unpacked and 2,000 files. An index: 32 MiB.
//!
//! `registry::refusals` has a client refuse what is over. Here it is the publisher that must.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::{Cap, MIB, REFUSAL, WORK};
use crate::registry::fixture::TestRegistry;
use crate::support::{Ran, Sandbox};

fn publish(cap: &Cap, sandbox: &Sandbox, folder: &Path) -> Ran {
    let args = format!(
        "publish '{}' --to ../acme --keys ../acme-keys",
        folder.display()
    );
    cap.run(sandbox, &args)
}

/// `fill` takes a pack's folder up to a limit, and `add` then takes it over.
fn assert_limit(words: &str, fill: impl Fn(&Path), add: impl Fn(&Path)) {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let [within, over] = ["1.0.0", "2.0.0"].map(|version| {
        let rest = "[run]\ncommand = [\"true\"]\n[[hooks]]\nevent = \"Stop\"\n";
        let folder = registry.author("big", version, rest, &[]);
        fill(&folder);
        folder
    });
    add(&over);
    publish(&REFUSAL, &sandbox, &over).fails(words);
    publish(&WORK, &sandbox, &within).ok();
    WORK.run(&sandbox, "install big --registry acme --yes").ok();
    WORK.fire(&sandbox, "big", "Stop", serde_json::json!({}))
        .assert_silent();
}

/// Bytes that gzip cannot shrink.
fn noise(size: usize) -> Vec<u8> {
    let blocks = (0..size / 32).map(|number| Sha256::digest(number.to_le_bytes()));
    blocks.flatten().collect()
}

fn add_one_byte(folder: &Path) {
    fs::write(folder.join("more"), "x").unwrap();
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_files_in_a_pack() {
    let fill = |folder: &Path| {
        (1..2000).for_each(|number| fs::write(folder.join(number.to_string()), "x").unwrap());
    };
    assert_limit("limit of 2000 files", fill, add_one_byte);
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_unpacked_size() {
    let fill = |folder: &Path| {
        let manifest = fs::read(folder.join("pack.toml")).unwrap();
        fs::write(folder.join("zeros"), vec![0; 64 * MIB - manifest.len()]).unwrap();
    };
    assert_limit("limit of 64 MiB unpacked", fill, add_one_byte);
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_packed_size() {
    let write = |size| move |folder: &Path| fs::write(folder.join("noise"), noise(size)).unwrap();
    assert_limit(
        "limit of 16 MiB packed",
        write(16 * MIB - 16_384),
        write(16 * MIB),
    );
}

#[test]
#[ignore = "slow in a debug build"]
fn limit_index_size() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    registry.edit_index(|index| {
        let releases = index["packs"]["lint"].clone();
        let entry_size = releases.to_string().len() + r#""pack-000000":,"#.len();
        let room = 32 * MIB - index.to_string().len();
        for number in 0..room / entry_size {
            index["packs"][format!("pack-{number:06}")] = releases.clone();
        }
    });
    WORK.run(&sandbox, "install lint --registry acme --yes")
        .ok();
    WORK.run(&sandbox, "search pack-100000")
        .ok()
        .says("pack-100000");
    WORK.run(&sandbox, "install pack-lint --registry acme")
        .fails("pack-lint");
}
