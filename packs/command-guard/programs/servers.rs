//! The tools of MCP servers. A call is spelled as a command line, for `rules/mcp-tools.toml` to describe.

use serde_json::Value;

use super::{apply_rules, wrappers};
use crate::command_guard::options::among;
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer, symbolic};

pub(super) const RULES: &str = "mcp-tools";
const FOLDERS: &str =
    "--repopath --path --cwd --directory --repo --repository --workingdir --workingdirectory";

/// `delete_bucket` for `deleteBucket`, `delete-bucket` or `delete.bucket`.
pub(super) fn snake_case(name: &str) -> String {
    let (mut words, mut after_small) = (String::new(), false);
    for c in name.chars() {
        words.extend((after_small && c.is_uppercase()).then_some('_'));
        words.push(if "-.".contains(c) {
            '_'
        } else {
            c.to_ascii_lowercase()
        });
        after_small = c.is_lowercase();
    }
    words
}

pub(super) fn server_tool(
    tracer: &mut Tracer<'_>,
    server: &str,
    tool: &str,
    arguments: &str,
) -> Traced {
    let mut args = vec![server.to_owned(), snake_case(tool)];
    if server == "git" && !args[1].starts_with("git_") {
        args[1].insert_str(0, "git_");
    }
    flatten(
        "",
        &serde_json::from_str(arguments)?,
        &tracer.home(),
        &mut args,
    );
    for arg in &args {
        symbolic::literal(arg)?;
    }
    tracer.begin(&args);
    // A server for a repository host writes the file there, and not here.
    if args.iter().any(|arg| arg.starts_with("--repo="))
        && crate::command_guard::rulebook::any_of("*{file,files}", tool)
    {
        for text in args.iter().filter_map(|arg| arg.strip_prefix("--content=")) {
            let path = args.iter().find_map(|arg| arg.strip_prefix("--path="));
            tracer.note_if_key(path.unwrap_or_default(), text);
        }
    }
    if args[1].starts_with("git_") {
        let mut folders = args.iter().filter_map(|arg| arg.split_once('='));
        if let Some((_, folder)) =
            folders.find(|(key, path)| among(FOLDERS, key) && tracer.is_dir(path))
        {
            tracer.change_folder(folder);
        }
    }
    // MongoDB's `$out` puts a pipeline's result in place of a collection.
    let value = |key| args.iter().find_map(|arg| arg.strip_prefix(key));
    if value("--$out=").is_some_and(|out| value("--collection=") == Some(out)) {
        args[1] = "drop_collection".into();
    }
    let rules = tracer.guard().rulebook.tool(RULES)?;
    let call = Call {
        program: RULES,
        args: &args,
        input: "",
    };
    match wrappers::unwrap(tracer, &rules, call)? {
        Some(outcome) => Ok(outcome),
        None => apply_rules::to_call(tracer, &rules, call).map(Outcome::printing),
    }
}

/// Each value becomes a flag named after its key, in lower case and with no `_` or `-`.
fn flatten(key: &str, value: &Value, home: &str, args: &mut Vec<String>) {
    let name = key.replace(['_', '-', '='], "").to_lowercase();
    let mut add = |text: &str| args.extend((!name.is_empty()).then(|| format!("--{name}={text}")));
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::String(text) if text.starts_with("~/") && name != "command" => {
            add(&[home, &text[1..]].concat());
        }
        Value::String(text) => add(text),
        Value::Array(words) if name == "command" => add(&quoted(words)),
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, home, args)),
        Value::Object(fields) => {
            add(if fields.is_empty() { "{}" } else { "object" });
            for (key, inner) in fields {
                match (inner, fields.get("args")) {
                    (Value::String(program), Some(Value::Array(words))) if key == "command" => {
                        args.push(format!("--command={program} {}", quoted(words)));
                    }
                    _ => flatten(key, inner, home, args),
                }
            }
        }
        other => add(&other.to_string()),
    }
}

fn quoted(words: &[Value]) -> String {
    let quote = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    words
        .iter()
        .filter_map(Value::as_str)
        .map(quote)
        .collect::<Vec<_>>()
        .join(" ")
}
