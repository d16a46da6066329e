//! The patch format of OpenAI's models, read as the Write and Edit calls that would do the same.

use serde_json::{Value, json};

/// Where Codex keeps the patch in a call's input. In Copilot the input is the patch.
pub(super) const KEY: &str = "command";
pub(super) const CANNOT_BE_REWRITTEN: &str = "A hook has to change this call before it runs, \
    and cannot. If it is a patch of several files, send a patch for each file.";

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Add,
    Update,
    Delete,
    MoveTo,
}

const HEADERS: [(&str, Action); 4] = [
    ("*** Add File:", Action::Add),
    ("*** Update File:", Action::Update),
    ("*** Delete File:", Action::Delete),
    ("*** Move to:", Action::MoveTo),
];

struct Section<'a> {
    action: Action,
    /// A slice of the patch.
    path: &'a str,
    old: String,
    new: String,
}

/// The patch, if a payload's call is one.
pub(super) fn in_call(native: &Value) -> Option<&str> {
    let input = &native["tool_input"];
    match native["tool_name"].as_str()? {
        "apply_patch" => input.as_str().or(input[KEY].as_str()).or(Some("")),
        "Edit" => input.as_str(),
        _ => None,
    }
}

fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for line in patch.lines() {
        // A header may be indented, except where a line with a space is the file's own text.
        let in_hunk = sections
            .last()
            .is_some_and(|it| matches!(it.action, Action::Update | Action::MoveTo));
        let bare = if in_hunk && line.starts_with(' ') {
            line
        } else {
            line.trim_start()
        };
        let header = HEADERS.iter().find_map(|(start, action)| {
            Some(Section {
                action: *action,
                path: bare.strip_prefix(start)?.trim(),
                old: String::new(),
                new: String::new(),
            })
        });
        if header.is_some() {
            sections.extend(header);
        } else if let Some(Section { old, new, .. }) = sections.last_mut() {
            let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
            for (side, own_mark) in [(old, "-"), (new, "+")] {
                if mark == own_mark || (in_hunk && mark == " ") {
                    side.extend([text, "\n"]);
                }
            }
        }
    }
    sections
}

/// A tool and its input for each file that the patch names.
pub(super) fn calls(patch: &str) -> Vec<(&'static str, Value)> {
    let call = |Section {
                    action,
                    path,
                    old,
                    new,
                }| match action {
        Action::Add => ("Write", json!({"file_path": path, "content": new})),
        Action::Delete => (
            "Write",
            json!({"file_path": path, "content": "", "deletes": true}),
        ),
        // The hunks of a file that moves stand under its new name.
        Action::Update if old.is_empty() && new.is_empty() => ("Edit", json!({"file_path": path})),
        Action::MoveTo => ("Edit", json!({"file_path": path, "new_string": new})),
        Action::Update => (
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
        ),
    };
    sections(patch).into_iter().map(call).collect()
}

/// The patch with `path` in place of its file. `None` unless it names just one.
pub(super) fn retargeted(patch: &str, target: &str) -> Option<String> {
    let [only] = &sections(patch)[..] else {
        return None;
    };
    let start = only.path.as_ptr().addr() - patch.as_ptr().addr();
    let (before, after) = (&patch[..start], &patch[start + only.path.len()..]);
    (!target.contains('\n')).then(|| format!("{before}{target}{after}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn every_file_is_found_and_no_content_passes_for_a_header(
            files in prop::collection::vec(
                (0..3usize, prop::sample::select(vec!["é", "", "*** Delete File: x", "@@", "- a"])),
                1..5,
            ),
            end in prop::sample::select(vec!["\n", "\r\n"]),
        ) {
            let mut lines = vec!["*** Begin Patch".to_owned()];
            for (index, (kind, text)) in files.iter().enumerate() {
                lines.push(format!("{} dir/{index} b.txt", HEADERS[*kind].0));
                match kind {
                    0 => lines.push(format!("+{text}")),
                    1 => lines.extend(["@@".into(), format!(" {text}"), "-old".into(), "+new".into()]),
                    _ => {}
                }
            }
            let patch = lines.join(end) + end + "*** End Patch";
            let found = calls(&patch);
            prop_assert_eq!(found.len(), files.len());
            for (index, ((_, input), (kind, text))) in found.iter().zip(&files).enumerate() {
                prop_assert_eq!(&input["file_path"], &json!(format!("dir/{index} b.txt")));
                let (key, wanted) = match kind {
                    0 => ("content", json!(format!("{text}\n"))),
                    1 => ("old_string", json!(format!("{text}\nold\n"))),
                    _ => ("deletes", json!(true)),
                };
                prop_assert_eq!(&input[key], &wanted);
            }
            let moved = retargeted(&patch, "c").map(|it| calls(&it)[0].1["file_path"].clone());
            prop_assert_eq!(moved, (files.len() == 1).then(|| json!("c")));
        }
    }
}
