//! The laws of the merge, on generated files in any layout.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::{Entry, Footprint, HookCommand, Settings, merge};

const EVENTS: [&str; 3] = ["Stop", "PreToolUse", "PostToolUse"];
const PACKS: [&str; 3] = ["a", "b", "c"];

fn entries_of(pack: &str) -> Vec<Entry> {
    let skip = PACKS.iter().position(|name| *name == pack).unwrap();
    let entry = |event: &&str| Entry {
        event: (*event).into(),
        matcher: event.contains("Tool").then(|| "Bash|\"Read\"".into()),
        command: HookCommand::parse(&format!("hookpack hook {pack}")).unwrap(),
        timeout: Some(30),
        fail_closed: skip == 1,
    };
    EVENTS.iter().skip(skip).map(entry).collect()
}

fn set(
    file: Option<&str>,
    pack: &str,
    wanted: &[Entry],
    footprint: &mut Footprint,
) -> Option<String> {
    let merged = merge(
        file.map(str::as_bytes),
        wanted,
        |name| name == pack,
        footprint,
    )
    .unwrap();
    *footprint = toml::from_str(&toml::to_string(footprint).unwrap()).unwrap();
    merged
}

fn gap() -> impl Strategy<Value = &'static str> + Clone {
    prop::sample::select(vec![
        "", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    ", " \n ", "\t", "\r",
    ])
}

fn container(
    brackets: &'static str,
    items: impl Strategy<Value = Vec<String>>,
) -> impl Strategy<Value = String> {
    (items, prop::collection::vec((gap(), gap()), 6), gap()).prop_map(move |(items, gaps, last)| {
        let spaced = items
            .iter()
            .zip(gaps)
            .map(|(item, (before, after))| format!("{before}{item}{after}"));
        format!(
            "{}{}{last}{}",
            &brackets[..1],
            spaced.collect::<Vec<_>>().join(","),
            &brackets[1..]
        )
    })
}

fn object(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let member = |(name, value): (&'static str, BoxedStrategy<String>)| {
        prop::option::of(
            (gap(), value).prop_map(move |(gap, value)| format!("\"{name}\":{gap}{value}")),
        )
    };
    let some = members.into_iter().map(member).collect::<Vec<_>>();
    container(
        "{}",
        some.prop_map(|some| some.into_iter().flatten().collect::<Vec<_>>())
            .prop_shuffle(),
    )
    .boxed()
}

fn array(element: BoxedStrategy<String>) -> BoxedStrategy<String> {
    container("[]", prop::collection::vec(element, 0..3)).boxed()
}

fn any_value() -> BoxedStrategy<String> {
    let scalars = vec![
        "null",
        "1E+3",
        "-0.10",
        "true",
        r#""command""#,
        r#""é🦀\"}],\\""#,
        r#""echo hookpack hook a""#,
    ];
    let scalar = prop::sample::select(scalars).prop_map(String::from);
    scalar
        .prop_recursive(2, 6, 2, |inner| {
            prop_oneof![array(inner.clone()), object(vec![("hooks", inner)])]
        })
        .boxed()
}

fn document() -> impl Strategy<Value = Option<String>> {
    let handler = object(vec![("type", any_value()), ("command", any_value())]);
    let group = prop_oneof![
        object(vec![("matcher", any_value()), ("hooks", array(handler))]),
        any_value()
    ]
    .boxed();
    let mut events = EVENTS.map(|event| (event, array(group.clone()))).to_vec();
    events.push(("Other", any_value()));
    let root = object(vec![
        ("hooks", object(events)),
        ("model", any_value()),
        ("env", any_value()),
    ]);
    let body = prop_oneof![9 => root, 1 => Just(String::new())];
    let text = (
        prop::sample::select(vec!["", "\u{feff}"]),
        gap(),
        body,
        gap(),
    );
    prop::option::weighted(
        0.95,
        text.prop_map(|(bom, before, body, after)| format!("{bom}{before}{body}{after}")),
    )
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut rest = long.bytes();
    short.bytes().all(|byte| rest.any(|other| other == byte))
}

fn user_values(text: &str) -> [Value; 3] {
    let document: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    [
        &document["model"],
        &document["env"],
        &document["hooks"]["Other"],
    ]
    .map(Value::clone)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn install_only_inserts_and_uninstall_undoes_it_in_any_order(
        original in document(),
        removal_order in Just(PACKS).prop_shuffle(),
    ) {
        let (mut file, mut footprint) = (original.clone(), Footprint::default());
        for pack in PACKS {
            let before = file.clone().unwrap_or_default();
            file = set(file.as_deref(), pack, &entries_of(pack), &mut footprint);
            let after = file.as_deref().unwrap();
            prop_assert!(is_subsequence(&before, after));
            prop_assert_eq!(user_values(&before), user_values(after));
            let found = Settings::parse(after.as_bytes()).unwrap().entries();
            let own: Vec<_> = found.iter().filter(|entry| entry.command.packs[0] == pack).collect();
            prop_assert!(own.len() == entries_of(pack).len() && entries_of(pack).iter().all(|entry| own.contains(&entry)));
            prop_assert_eq!(&set(Some(after), pack, &entries_of(pack), &mut footprint), &file);
        }
        for pack in removal_order {
            file = set(file.as_deref(), pack, &[], &mut footprint);
        }
        prop_assert_eq!(file, original);
        prop_assert!(footprint.is_empty());
    }

    #[test]
    fn changing_an_entry_and_changing_it_back_restores_the_bytes(original in document()) {
        let mut footprint = Footprint::default();
        let installed = set(original.as_deref(), "a", &entries_of("a"), &mut footprint);
        let tuned = |entry| Entry { timeout: Some(630), fail_closed: true, ..entry };
        let wanted: Vec<_> = entries_of("a").into_iter().map(tuned).collect();
        let changed = set(installed.as_deref(), "a", &wanted, &mut footprint);
        let found = Settings::parse(changed.as_ref().unwrap().as_bytes()).unwrap().entries();
        prop_assert!(found.len() == wanted.len() && wanted.iter().all(|entry| found.contains(entry)));
        prop_assert_eq!(set(changed.as_deref(), "a", &entries_of("a"), &mut footprint), installed);
    }

    #[test]
    fn a_damaged_file_is_accepted_only_if_it_is_still_json(original in document(), at: prop::sample::Index, byte: u8) {
        let mut bytes = original.unwrap_or_default().into_bytes();
        bytes.insert(at.index(bytes.len() + 1), byte);
        if let Ok(Some(merged)) = merge(Some(&bytes), &entries_of("a"), |_| true, &mut Footprint::default()) {
            let strict = serde_json::from_str::<serde::de::IgnoredAny>(merged.trim_start_matches('\u{feff}'));
            prop_assert!(strict.is_ok());
        }
    }
}

#[test]
fn only_a_whole_hook_command_is_ours() {
    for ours in [
        "hookpack hook a",
        "hookpack hook a b",
        "  hookpack  hook a --scope user ",
        "'/opt/my tools (x)/hookpack' hook a --scope=local",
        "\"$HOME/.cargo/bin/hookpack\" hook --scope user a",
        r"C:\Tools\hookpack.exe hook a",
    ] {
        assert_eq!(
            HookCommand::parse(ours)
                .map(|command| command.packs[0].clone())
                .as_deref(),
            Some("a"),
            "{ours}"
        );
    }
    for theirs in [
        "echo 'hookpack hook a'",
        "hookpack hook a && ./mine.sh",
        "hookpack hook a|tee log",
        "hookpack hook a 2>/dev/null",
        "BIN=/usr/bin/hookpack hook a",
        "./mine.sh;/bin/hookpack hook a",
        "\"$(which x)/hookpack\" hook a",
        "my-hookpack hook a",
        "hookpack verify",
    ] {
        assert_eq!(HookCommand::parse(theirs), None, "{theirs}");
    }
}

#[test]
fn doubled_and_exec_form_entries_become_one_plain_entry() {
    let handler = r#"{"type":"command","command":"hookpack","args":["hook","c","--scope","user"],"statusMessage":"Hi"}"#;
    let group = format!(r#"{{"matcher":"Bash|\"Read\"","hooks":[{handler}]}}"#);
    let file = format!(r#"{{"hooks":{{"PostToolUse":[{group},{group}]}}}}"#);
    let merged = set(
        Some(&file),
        "c",
        &entries_of("c"),
        &mut Footprint::default(),
    )
    .unwrap();
    let kept =
        r#"[{"type":"command","command":"hookpack hook c","statusMessage":"Hi","timeout":30}]}]}}"#;
    assert!(
        merged.ends_with(kept) && merged.matches("hookpack").count() == 1,
        "{merged}"
    );
}
