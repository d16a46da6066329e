//! The static site that `publish` writes.

use super::fixture::TestRegistry;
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
    for (path, times) in [("index.html", 1), ("catalogue/index.html", 4)] {
        let shown = page(&registry, path);
        assert!(!shown.contains("<img"));
        assert_eq!(shown.matches("&lt;img").count(), times);
    }
}
