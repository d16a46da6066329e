//! The guard's whole analysis, of the same text as bash and as PowerShell. Nothing is run.
#![no_main]

mod project;

use hookpack_packs::command_guard::explain;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let context = project::context("command-guard");
    for powershell in [false, true] {
        let explanation = explain(&context, context.root(), command, powershell);
        for finding in explanation.iter().flat_map(|it| &it.findings) {
            assert!(!finding.to_string().is_empty());
        }
    }
});
