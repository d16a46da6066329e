//! The operator's commands.

use std::path::Path;
use std::process::Stdio;
use std::{fs, thread};

use hookpack_registry::{Digest, Index, Store};

use super::fixture::TestRegistry;
use super::forgery::{ARCHIVE, INSTALL, with_lint};
use crate::support::Sandbox;

/// Checks the index, and every archive that it lists. Returns how many there are.
fn verified_releases(registry: &TestRegistry) -> usize {
    let index = Index::from_folder(&registry.dir, Some(&registry.key.parse().unwrap())).unwrap();
    let releases = index.names().flat_map(|name| {
        index
            .releases(name)
            .iter()
            .map(move |release| (name, release))
    });
    releases.fold(0, |count, (name, release)| {
        let path = format!("packs/{name}/{}.tar.gz", release.version);
        assert_eq!(Digest::of(&registry.read(&path)), release.sha256);
        assert!(registry.dir.join(path + ".minisig").exists());
        count + 1
    })
}

#[test]
fn the_built_in_packs_publish_as_they_are_less_their_rust() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let packs = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("packs")).unwrap();
    let packs = packs
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.join("pack.toml").exists());
    packs.for_each(|folder| registry.publish(folder));
    assert!(verified_releases(&registry) >= 3);
    sandbox.run("install command-guard --registry acme").ok();
    let listing = sandbox.sh("for a in ../acme/packs/*/*.tar.gz; do tar -tzf $a; done");
    assert!(
        listing.contains("pack.toml") && !listing.contains(".rs\n"),
        "{listing}"
    );
}

#[test]
fn excluded_files_and_secrets_are_left_out() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let secret = sandbox.read(registry.key_file("root"));
    let files = [
        ("kept.txt", ""),
        ("lib/top", ""),
        ("top", ""),
        ("lib/a.log", ""),
        ("lib/tests/a", ""),
        (".git/config", ""),
        (".env", "A=1"),
        ("lib/.env.production", "A=1"),
        ("notes/backup.txt", &secret),
    ];
    registry.publish(registry.author(
        "lint",
        "1.0.0",
        "exclude = ['*.log', 'tests/', '/top']",
        &files,
    ));
    sandbox.run(INSTALL).ok();
    let store = Store::new(sandbox.hookpack_home().join("store"));
    let stored = store
        .open(Digest::of(&registry.read(ARCHIVE)))
        .unwrap()
        .unwrap();
    assert!(
        stored
            .pack()
            .files()
            .keys()
            .eq(["kept.txt", "lib/top", "pack.toml"])
    );
}

#[test]
fn a_release_never_changes_and_a_batch_is_all_or_nothing() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let before = [ARCHIVE, "index.minisig"].map(|path| registry.read(path));
    let publish = "publish ../authored/lint-1.0.0";
    registry
        .operate(&format!("{publish} --to"))
        .ok()
        .says("already published");
    registry
        .operate(&format!("{publish} --licensed --to"))
        .fails("as a free pack");

    registry.author("fresh", "1.0.0", "", &[]);
    for version in ["1.0.0", "1.0.0+again"] {
        registry.author("lint", version, "", &[]);
        let batch = format!("publish ../authored/fresh-1.0.0 ../authored/lint-{version} --to");
        registry
            .operate(&batch)
            .fails("already published, with other contents");
    }
    assert_eq!(
        [ARCHIVE, "index.minisig"].map(|path| registry.read(path)),
        before
    );
    assert!(!registry.dir.join("packs/fresh").exists());
}

#[cfg(unix)]
#[test]
fn a_link_in_a_pack_is_refused() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let folder = registry.author("lint", "1.0.0", "", &[]);
    std::os::unix::fs::symlink(registry.key_file("root"), folder.join("link")).unwrap();
    registry
        .operate("publish ../authored/lint-1.0.0 --to")
        .fails("link is a link");
}

#[test]
fn init_replaces_nothing_and_keeps_keys_out_of_the_site() {
    let sandbox = Sandbox::new();
    let (registry, _other) = (with_lint(&sandbox), TestRegistry::new(&sandbox, "other"));
    registry
        .operate("registry init --no-password")
        .fails("already a registry");
    sandbox
        .run("registry init site --keys new/../site/keys --no-password")
        .fails("inside the registry");
    sandbox
        .run("registry init site --keys keys")
        .fails("--no-password");
    sandbox
        .run("registry refresh site --keys keys")
        .fails("is not a registry");
    assert!(!sandbox.exists("site") && !sandbox.exists("keys"));
    sandbox
        .run("registry refresh ../acme --keys ../other-keys")
        .fails("another key");
    assert_eq!(verified_releases(&registry), 1);
}

#[test]
fn init_keeps_a_folders_own_pages_but_finishes_its_own_work() {
    let sandbox = Sandbox::new();
    let init = "registry init site --keys keys --no-password";
    for page in ["site/index.html", "site/catalogue/lint.html"] {
        sandbox.write(page, "mine");
        let before = sandbox.snapshot();
        sandbox.run(init).fails("would write over it");
        assert_eq!(sandbox.snapshot(), before);
        sandbox.sh("rm -r site");
    }
    sandbox.run(init).ok();
    sandbox.sh("rm site/keys.minisig");
    sandbox.run(init).ok();
}

#[test]
fn a_manifest_stands_for_its_folder() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish(registry.author("lint", "1.0.0", "", &[]).join("pack.toml"));
    sandbox.write(
        "pack.toml",
        "name = 'here'\nversion = '1.0.0'\ndescription = ''",
    );
    registry.publish("pack.toml");
    assert_eq!(verified_releases(&registry), 2);
}

#[test]
fn keys_can_have_passwords_and_refresh_needs_only_the_index_key() {
    let sandbox = Sandbox::new();
    let run = |args: &str, root: &str, index: &str| {
        let variables = [
            ("HOOKPACK_KEY_PASSWORD", root),
            ("HOOKPACK_INDEX_KEY_PASSWORD", index),
        ];
        sandbox.finish(sandbox.hookpack(args).envs(variables), b"")
    };
    sandbox.write(
        "lint/pack.toml",
        "name = 'lint'\nversion = '1.0.0'\ndescription = ''",
    );
    let publish = "publish lint --to site --keys keys";
    run("registry init site --keys keys", "one", "two").ok();
    run(publish, "", "").fails("set HOOKPACK_KEY_PASSWORD");
    run(publish, "two", "two").fails("Wrong password");
    run(publish, "one", "two").ok();

    sandbox.write(
        "job/index.key",
        sandbox.read("keys/index.key").replace('\n', "\r\n"),
    );
    run("registry refresh site --keys job --days 7", "", "two").ok();
    run("publish lint --to site --keys job", "one", "two").fails("root.key is missing");
}

#[test]
fn a_yanked_release_is_passed_over_until_it_is_restored() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    registry.publish_script("lint", "1.1.0", "true");
    registry
        .operate("yank lint@1.2.0 --in")
        .fails("not published here");
    registry.operate("yank lint@1.1.0 --in").ok();
    sandbox.run(INSTALL).ok().says("1.0.0");
    registry.operate("yank lint@1.1.0 --undo --in").ok();
    sandbox.run("upgrade lint --yes").ok().says("1.1.0");
}

#[test]
fn publishers_that_race_all_land_while_a_client_reads() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    thread::scope(|scope| {
        for number in 0..6 {
            let registry = &registry;
            scope
                .spawn(move || registry.publish_script(&format!("pack-{number}"), "1.0.0", "true"));
        }
        for _ in 0..6 {
            sandbox.run(&format!("{INSTALL} --dry-run")).ok();
        }
    });
    assert_eq!(verified_releases(&registry), 7);
}

#[test]
fn a_publish_that_is_killed_leaves_a_valid_registry_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let folders: Vec<_> = (0..40)
        .map(|number| registry.author(&format!("p{number}"), "1.0.0", "", &[]))
        .collect();
    let mut publish = sandbox.hookpack("publish --to ../acme --keys ../acme-keys");
    publish
        .args(folders)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    for milestone in ["packs/p0", "packs/p20", "index/3.json"] {
        let mut child = publish.spawn().unwrap();
        while !registry.dir.join(milestone).exists() && child.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(matches!(verified_releases(&registry), 1 | 41));
        sandbox.run(&format!("{INSTALL} --dry-run")).ok();
    }
    assert!(publish.status().unwrap().success());
    assert_eq!(verified_releases(&registry), 41);
}

#[test]
fn commits_within_one_second_get_different_etags_from_a_web_server() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let [first, second] = [(); 2].map(|()| {
        registry.operate("registry refresh").ok();
        registry
            .dir
            .join("index.minisig")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    });
    assert!(second.duration_since(first).unwrap().as_secs() >= 1);
}
