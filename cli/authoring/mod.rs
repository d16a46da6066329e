//! Tools for someone who writes a pack.

pub mod check;
pub mod convert;
pub mod replay;

/// A working script pack with tests: each path with its text, in which `{name}` is the pack's name.
pub const TEMPLATE: [(&str, &str); 5] = [
    ("pack.toml", include_str!("template/pack.toml")),
    ("hook.sh", include_str!("template/hook.sh")),
    ("README.md", include_str!("template/README.md")),
    (
        "tests/denies-sudo.json",
        include_str!("template/tests/denies-sudo.json"),
    ),
    (
        "tests/passes-other-commands.json",
        include_str!("template/tests/passes-other-commands.json"),
    ),
];
