//! What `publish` would never write, made with a test registry's own keys.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use hookpack_registry::Digest;
use serde_json::Value;
use tar::{EntryType, Header};

use super::fixture::TestRegistry;
use crate::support::Sandbox;

pub const ARCHIVE: &str = "packs/lint/1.0.0.tar.gz";
pub const INSTALL: &str = "install lint --registry acme --yes";

/// A registry named acme that holds lint 1.0.0.
pub fn with_lint(sandbox: &Sandbox) -> TestRegistry<'_> {
    let registry = TestRegistry::new(sandbox, "acme");
    registry.publish_script("lint", "1.0.0", "true");
    registry
}

/// Installing lint fails with these words, and changes neither the project nor the store.
#[track_caller]
pub fn assert_refused(sandbox: &Sandbox, words: &str) {
    let before = sandbox.snapshot();
    sandbox.run(INSTALL).fails(words);
    assert_eq!(sandbox.snapshot(), before);
    assert!(!sandbox.hookpack_home().join("store").exists());
}

impl TestRegistry<'_> {
    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.dir.join(path)).unwrap()
    }

    pub fn write(&self, path: &str, bytes: &[u8]) {
        fs::write(self.dir.join(path), bytes).unwrap();
    }

    pub fn key_file(&self, role: &str) -> PathBuf {
        self.keys.join(format!("{role}.key"))
    }

    pub fn signature(&self, role: &str, path: &str, bytes: &[u8]) -> Vec<u8> {
        let text = fs::read_to_string(self.key_file(role)).unwrap();
        let key = minisign::SecretKey::from_unencrypted_box(text.into()).unwrap();
        let comment = format!("hookpack {path}");
        minisign::sign(None, &key, bytes, Some(&comment), None)
            .unwrap()
            .to_bytes()
    }

    pub fn index_path(&self) -> String {
        let signature = String::from_utf8(self.read("index.minisig")).unwrap();
        let comment = signature.lines().nth(2).unwrap();
        comment.rsplit(' ').next().unwrap().to_owned()
    }

    /// Changes the current index, and signs it again.
    pub fn edit_index(&self, change: impl FnOnce(&mut Value)) {
        let path = self.index_path();
        let mut index = serde_json::from_slice(&self.read(&path)).unwrap();
        change(&mut index);
        let bytes = serde_json::to_vec(&index).unwrap();
        self.write(&path, &bytes);
        self.write("index.minisig", &self.signature("index", &path, &bytes));
    }

    /// Puts other bytes in place of lint 1.0.0, and has the index vouch for them.
    pub fn list_archive(&self, bytes: &[u8]) {
        self.write(ARCHIVE, bytes);
        self.edit_index(|index| {
            let release = index["packs"]["lint"]
                .as_array_mut()
                .unwrap()
                .last_mut()
                .unwrap();
            release["sha256"] = Digest::of(bytes).to_string().into();
            release["size"] = bytes.len().into();
        });
    }

    /// As `list_archive`, with the root key's signature too.
    pub fn sign_archive(&self, bytes: &[u8]) {
        self.list_archive(bytes);
        self.write(
            &format!("{ARCHIVE}.minisig"),
            &self.signature("root", ARCHIVE, bytes),
        );
    }
}

/// An archive of lint 1.0.0 with these entries too, each as a path, a kind and the size it claims.
pub fn archive_with(entries: &[(&str, EntryType, u64)]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    let mut append = |path: &str, kind, size, body: &[u8]| {
        let mut header = Header::new_gnu();
        // Set as bytes, since `set_path` refuses the paths that matter here.
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o644);
        header.set_size(size);
        header.set_cksum();
        let mut block = [header.as_bytes(), body].concat();
        block.resize(block.len().next_multiple_of(512), 0);
        gzip.write_all(&block).unwrap();
    };
    let manifest = b"name = \"lint\"\nversion = \"1.0.0\"\ndescription = \"Lints\"\n";
    append(
        "pack.toml",
        EntryType::Regular,
        manifest.len() as u64,
        manifest,
    );
    for &(path, kind, size) in entries {
        append(path, kind, size, b"");
    }
    gzip.finish().unwrap()
}
