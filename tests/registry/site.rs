//! The static site that `publish` writes.

use super::fixture::{TestRegistry, respond};
use crate::support::Sandbox;

fn page(registry: &TestRegistry, path: &str) -> String {
    String::from_utf8(registry.read(path)).unwrap()
}

#[test]
fn a_page_says_what_a_pack_does_and_how_to_get_it() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    for version in ["1.1.0", "1.0.0", "2.0.0-beta"] {
        let rest = "[run]\ncommand = [\"sh\", \"a.sh\"]\n[[hooks]]\nevent = \"PostToolUse\"\nmatcher = \"Edit\"";
        let readme = format!("\u{feff}# Lint\r\n\r\nAbout **{version}**.\r\n");
        registry.publish(registry.author(
            "lint",
            version,
            rest,
            &[("a.sh", ""), ("README.md", &readme)],
        ));
    }
    assert!(page(&registry, "index.html").contains(r#"<a href="catalogue/lint.html">lint</a>"#));
    let shown = page(&registry, "catalogue/lint.html");
    for words in [
        "<h2 id=\"readme-lint\">Lint</h2>",
        "<strong>1.1.0</strong>",
        "2.0.0-beta",
        "PostToolUse <code class=\"matcher\"><span>Edit</span></code>",
        "Runs its own code",
        "hookpack install lint --registry packs",
        &registry.key,
    ] {
        assert!(shown.contains(words), "no {words} in {shown}");
    }

    registry.operate("yank lint@1.1.0 --in").ok();
    let shown = page(&registry, "catalogue/lint.html");
    assert!(shown.contains("<strong>1.0.0</strong>") && shown.contains("yanked"));
}

#[test]
fn a_publishers_text_stays_text() {
    const MARKUP: &str = r#""><img src=x onerror=a()>"#;
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let manifest = format!(
        "name = 'index'\nversion = '1.0.0'\ndescription = '{MARKUP}'\n\
         [run]\ncommand = ['sh', '-c', '{MARKUP}']\n[[hooks]]\nevent = 'PreToolUse'\nmatcher = '{MARKUP}'"
    );
    registry.publish(registry.author(
        "index",
        "1.0.0",
        "",
        &[("pack.toml", &manifest), ("README.md", MARKUP)],
    ));
    // On its own page: the description, command, matcher and README, and each again among the files.
    for (path, times) in [("index.html", 1), ("catalogue/index.html", 8)] {
        let shown = page(&registry, path);
        assert!(!shown.contains("<img"));
        assert_eq!(shown.matches("&lt;img").count(), times);
    }
}

#[test]
fn a_visitor_can_read_a_free_packs_files_and_follow_its_links() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish_script("other", "1.0.0", "");
    let readme = "[script](./my%20hook.sh) [beside](../other/README.md#use) [gone](gone.md)";
    let files = [("my hook.sh", "echo the-code"), ("README.md", readme)];
    registry.publish(registry.author("free", "1.0.0", "", &files));
    let sold = registry.author("sold", "1.0.0", "", &files);
    registry
        .operate(&format!("publish '{}' --licensed --to", sold.display()))
        .ok();

    let free = page(&registry, "catalogue/free.html");
    let links = r##"<a href="#file-my+hook.sh">script</a> <a href="other.html">beside</a> gone"##;
    assert!(free.contains(links), "{free}");
    assert!(free.contains(r#"<pre id="file-my+hook.sh"><code>echo the-code"#));
    assert!(!free.contains("licence key"));
    let sold = page(&registry, "catalogue/sold.html");
    assert!(!sold.contains("the-code") && sold.contains("This pack needs a licence key."));
}

#[test]
fn the_shop_is_named_on_the_page_at_login_and_in_a_refusal() {
    const SHOP: &str = "https://shop.example.com/hooks";
    let sandbox = Sandbox::with_repo(&[]);
    let registry = TestRegistry::new(&sandbox, "acme");
    let sold = registry.author("sold", "1.0.0", "", &[]);
    registry
        .operate(&format!("publish '{}' --licensed --to", sold.display()))
        .ok();
    let refused = registry.operate("registry refresh --shop-url javascript:a()");
    assert_eq!(refused.says("https://").code, 2);
    registry
        .operate(&format!("registry refresh --shop-url {SHOP}"))
        .ok();
    registry.operate("registry refresh").ok();

    assert!(page(&registry, "catalogue/sold.html").contains(&format!("href=\"{SHOP}\"")));
    sandbox.run("login").fails("no licence key").says(SHOP);
    registry.host.intercept(|asked, stream| {
        let refused = asked.path.ends_with(".tar.gz");
        refused
            .then(|| respond(stream, 401, "Hookpack-Refusal: missing\r\n", b""))
            .is_some()
    });
    sandbox.run("install sold --registry acme").fails(SHOP);
}

#[test]
fn the_first_step_is_the_registrys_own_installer_if_it_has_one() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    assert!(!page(&registry, "index.html").contains("install.sh"));
    sandbox.write(registry.dir.join("install.sh"), "");
    sandbox
        .run(&format!("registry pages '{}'", registry.dir.display()))
        .ok();
    let shown = page(&registry, "index.html");
    assert!(shown.find("URL/install.sh").unwrap() < shown.find("hookpack install PACK").unwrap());
}

#[test]
fn search_reads_keywords_and_readmes_and_ranks() {
    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    registry.publish(registry.author(
        "aa",
        "1.0.0",
        "",
        &[("README.md", "Feeds a WALRUS and ponies.")],
    ));
    registry.publish(registry.author("bb", "1.0.0", "keywords = ['walruses', 'finch']", &[]));
    let found = |query: &str| {
        let rows = sandbox.run(&format!("search {query} --json")).json();
        let names = rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(found("walrus"), "bb aa");
    assert_eq!(found("pony zebra"), "aa");
    assert_eq!(found("Finches"), "bb");
    for query in ["destructive commands", "'rm -rf'", "secrets"] {
        assert!(
            found(query).starts_with("command-guard"),
            "{query}: {}",
            found(query)
        );
    }
}
