//! The same text as each kind of task file. Every task is followed, and nothing is run.
#![no_main]

use std::env;
use std::path::PathBuf;

use hookpack_packs::internal::recipes::Recipes;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let project = env::var_os("HOOKPACK_FUZZ_PROJECT").expect("run this target with .ci/fuzz");
    let project = PathBuf::from(project);
    for name in [
        "Makefile",
        "justfile",
        "Taskfile.yml",
        "mise.toml",
        "package.json",
    ] {
        let recipes = Recipes::on_disk().with_text(&project.join(name), text);
        for target in recipes.targets(&project).iter().take(4) {
            assert!(target.file.starts_with(&project));
            recipes.follow(&project, &recipes.command(target));
        }
    }
});
