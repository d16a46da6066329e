//! Programs that have no rules, and are told by a flag which file to write.

use crate::command_guard::effect::{Change, Effect, Target};
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths::head;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::{Call, Tracer};

const FLAGS: &str = "-o -out -output --out --output --outfile --out-file --outFile --output-file --outputFile --output-path --result-file";
/// To these, `-o` is a switch.
const OTHER_MEANING: &str = "od strings nm unzip xclip xsel lsof stat column join jest pytest";

pub(super) fn note_output(tracer: &mut Tracer<'_>, call: Call<'_>) {
    let options = Options::parse(call.args, FLAGS);
    if options.only_describes()
        || options.has("--check --append")
        || among(OTHER_MEANING, call.program)
    {
        return;
    }
    for name in options.values(FLAGS) {
        // A file that is also the input is edited, as by `sort -o list list`.
        let is_input = call.args.iter().filter(|arg| arg.ends_with(name)).count() > 1;
        let Some(path) = tracer.on_disk(name).filter(|it| it.is_file() && !is_input) else {
            continue;
        };
        let text = head(&path);
        if !text.contains('\0')
            && !crate::command_guard::paths::says_generated(&text)
            && !any_of("*.{min.*,map,css}", name)
        {
            let (target, change) = (Target::Local(path), Change::Generate);
            tracer.note(Effect::Write { target, change });
        }
    }
}
