//! A hook's matcher: a list of names, or else a regular expression. `None` matches everything.

use regex_lite::Regex;

use crate::shared::agent::Event;

/// The names in a matcher that is a plain list. `None` means that the agent takes it for a regex.
pub fn plain_names(matcher: &str) -> Option<impl Iterator<Item = &str>> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_|, -".contains(c);
    (matcher.chars().all(is_plain)).then(|| matcher.split(['|', ',']).map(str::trim))
}

/// The three spellings of "everything" become one.
pub fn normalised(matcher: Option<&str>) -> Option<&str> {
    matcher.filter(|matcher| !matches!(*matcher, "" | "*"))
}

/// Whether the agent would fire a hook with this matcher. Where that cannot be told, it would.
pub fn matches(matcher: Option<&str>, event: &Event) -> bool {
    let (Some(matcher), Some(value)) = (normalised(matcher), event.matched.as_deref()) else {
        return true;
    };
    // Monitor runs bash commands, and so fires the hooks for Bash too.
    // A patch of several files may both write and edit.
    let is_patch = event
        .call()
        .is_some_and(|call| call.tool.written_paths().nth(1).is_some());
    let values = match value {
        "Monitor" => [value, "Bash"],
        _ if is_patch => ["Write", "Edit"],
        _ => [value, value],
    };
    // Compiling a regex costs a quiet hook a tenth of its time, so the common form is read as a list.
    let list = matcher
        .strip_prefix("^(")
        .and_then(|it| it.strip_suffix(")$"));
    let list = list.filter(|it| !it.contains([',', ' ', '(']));
    if list.is_some_and(|names| names.split('|').any(|name| name == value)) {
        return true;
    }
    match plain_names(matcher) {
        Some(mut names) => names.any(|name| values.contains(&name)),
        None => {
            Regex::new(matcher).map_or(true, |regex| values.iter().any(|it| regex.is_match(it)))
        }
    }
}

/// A matcher for everything that any of these matches, and perhaps for more.
pub fn union<'a>(matchers: impl IntoIterator<Item = Option<&'a str>>) -> Option<String> {
    let mut matchers: Vec<&str> = matchers
        .into_iter()
        .map(normalised)
        .collect::<Option<_>>()?;
    matchers.sort_unstable();
    matchers.dedup();
    if let [only] = matchers[..] {
        return Some(only.to_owned());
    }
    let (mut names, mut patterns) = (Vec::new(), Vec::new());
    for matcher in matchers {
        match plain_names(matcher) {
            Some(plain) => names.extend(plain),
            None if is_portable(matcher) => patterns.push(matcher),
            // One pack's bad regex must not switch the others off.
            None => return None,
        }
    }
    let is_covered = |name: &&str| {
        let mut regexes = patterns.iter().filter_map(|it| Regex::new(it).ok());
        regexes.any(|regex| regex.is_match(name))
    };
    names.retain(|name| !is_covered(name));
    names.sort_unstable();
    names.dedup();
    let names = names.join("|");
    Some(match patterns.join("|") {
        patterns if patterns.is_empty() => names,
        patterns if names.is_empty() => patterns,
        patterns => format!("^({names})$|{patterns}"),
    })
}

/// Whether a regex is so simple that JavaScript is sure to read it as we do.
fn is_portable(regex: &str) -> bool {
    let is_simple = |c: char| c.is_ascii_alphanumeric() || "_-|.^$()".contains(c);
    regex.replace(".*", ".").chars().all(is_simple) && Regex::new(regex).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_fires_for_whatever_one_of_its_parts_does() {
        let all = [
            "",
            "Bash",
            "Edit, Write",
            "^(Edit|mcp__.*)$",
            "Note",
            "ote.*",
            "(?!Read)",
            "(a",
        ];
        for tool in [
            "Bash",
            "Monitor",
            "Edit",
            "NotebookEdit",
            "Read",
            "mcp__db__query",
        ] {
            let payload = format!(r#"{{"hook_event_name": "PreToolUse", "tool_name": "{tool}"}}"#);
            let event = Event::parse(payload.as_bytes()).unwrap();
            for (a, b) in all.iter().flat_map(|a| all.map(|b| (*a, b))) {
                let both = union([Some(a), Some(b)]);
                let wanted = matches(Some(a), &event) || matches(Some(b), &event);
                assert!(
                    !wanted || matches(both.as_deref(), &event),
                    "{tool}: {a} {b}"
                );
            }
        }
        assert_eq!(
            union([Some("Read|Bash"), Some("Bash")]).unwrap(),
            "Bash|Read"
        );
        assert_eq!(union([Some("Bash"), Some("(a")]), None);
    }
}
