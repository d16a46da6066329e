//! Calls of a cloud's library. They are named like the tools of MCP servers, and judged by the same rules.

use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::receiver;
use super::{Program, has_name};
use crate::command_guard::programs::servers::{RULES, snake_case};
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::{Traced, Tracer};

const LIBRARIES: &str = "boto3 aws-sdk google.cloud @google-cloud azure. @azure firebase_admin firebase-admin minio pinecone qdrant kubernetes octokit";
/// With one of these, the cloud is a stand-in.
const STAND_INS: &str = "moto localstack localhost 127.0.0.1 EMULATOR";

/// Judges the call whose name is token number `at`, if it may delete something in a cloud.
pub(super) fn follow_call(
    tracer: &mut Tracer<'_>,
    program: &Program<'_>,
    at: usize,
    name: &str,
) -> Traced<()> {
    let mentions = |words: &str| words.split(' ').any(|word| program.text.contains(word));
    if !any_of("{delete,terminate,purge}*", name) {
        return Ok(());
    }
    tracer.spend(program.text.len())?;
    if !mentions(LIBRARIES) || mentions(STAND_INS) {
        return Ok(());
    }
    let tokens = &program.source.tokens;
    let owner = tokens[..at]
        .strip_suffix(&[Mark('.')])
        .map_or(&[][..], receiver);
    let is_bare = matches!(tokens[at + 1..], [_, Mark(')'), ..]);
    let has_condition = || {
        tokens
            .windows(2)
            .any(|pair| pair[0] == Name("if") && pair[1] != Name("__name__"))
    };
    let action = match (name, owner) {
        ("delete", _)
            if has_name(owner, "objects object_versions") && !has_name(owner, "filter") =>
        {
            "empty_bucket".into()
        }
        ("delete_object" | "delete_objects", _)
            if mentions("list_objects") && !has_name(tokens, "Prefix") && !has_condition() =>
        {
            "empty_bucket".into()
        }
        ("delete", _)
            if mentions(".bucket(") && matches!(tokens[at + 1..], [_, Name("force"), ..]) =>
        {
            "empty_bucket".into()
        }
        ("deleteFiles", _) if is_bare => "empty_bucket".into(),
        ("delete", [.., Name(thing)] | [.., Name(thing), Mark('('), _, Mark(')')]) if is_bare => {
            snake_case(&format!("delete_{thing}"))
        }
        (_, []) if !name.ends_with("Command") => return Ok(()),
        _ => snake_case(name.trim_end_matches("Command")),
    };
    // The program's one-word strings may show that its target is for tests.
    let names = tokens.iter().filter_map(|token: &Token<'_>| match token {
        Text(text, _) if !text.contains([' ', '/']) && !text.starts_with('-') => {
            Some((*text).to_owned())
        }
        _ => None,
    });
    program.begin_line(tracer, at);
    tracer
        .run_as(
            &[RULES, "library", &action],
            &names.take(64).collect::<Vec<_>>(),
            "",
        )
        .map(drop)
}
