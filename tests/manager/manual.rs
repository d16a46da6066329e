//! What the manual shows cannot drift from the product.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use crate::support::{Agent, Sandbox};

const INTRO: &str = "# Commands

This page is `hookpack --help`. The exit status is 0 when done, 1 on a failure or a problem found, and 2
on wrong usage; `hook` alone always exits 0. Nothing prompts unless stdin is a terminal. Colour follows
`NO_COLOR`. For `hookpack-server`, see [running a registry](running-a-registry.md).
";

/// Adds the help of `command` and of each command beneath it.
fn describe(sandbox: &Sandbox, command: &str, page: &mut String) {
    let help = sandbox.run(&format!("{command} -h")).ok().stdout;
    let is_global = |line: &&str| {
        !command.is_empty()
            && ["-C <DIR>", "-h, --help"]
                .iter()
                .any(|flag| line.trim_start().starts_with(flag))
    };
    let own: Vec<_> = help
        .lines()
        .filter(|line| !is_global(line))
        .map(str::trim_end)
        .collect();
    let own = format!("{}\n\n", own.join("\n").trim_end())
        .replace("Options:\n\n", "")
        .replace("hookpack.exe", "hookpack");
    let depth = "#".repeat(command.matches(' ').count().max(1) + 1);
    writeln!(
        page,
        "\n{depth} hookpack{command}\n\n```text\n{}\n```",
        own.trim_end()
    )
    .unwrap();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
    {
        describe(sandbox, &format!("{command} {name}"), page);
    }
}

#[test]
fn the_page_of_commands_matches_the_help() {
    let mut page = INTRO.to_owned();
    describe(&Sandbox::new(), "", &mut page);
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/commands.md is stale; run this test with UPDATE_DOCS=1"
    );
}

#[test]
fn the_example_pack_works_as_the_page_has_it() {
    let page = include_str!("../../docs/writing-a-pack.md");
    let (_, example) = page.split_once("## An example").unwrap();
    let parts: Vec<_> = example
        .split("\n## ")
        .next()
        .unwrap()
        .split("```")
        .collect();
    let sandbox = Sandbox::with_repo(&[]);
    for [words, block] in parts.as_chunks().0 {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => drop(sandbox.sh(&format!("set -e\n{commands}"))),
            (_, text) => sandbox.write(words.rsplit('`').nth(1).unwrap(), text),
        }
    }
    let agent = Agent::in_turn(&sandbox, "");
    agent.write("fine.py", "print(1)\n").assert_silent();
    agent
        .write("a.py", "breakpoint()\n")
        .assert_blocks("a.py still has a breakpoint()");
}
