//! `cat`, `tee`, `ls` and `grep`, through which known text stays known.

use crate::command_guard::effect::{Search, Target, Test};
use crate::command_guard::options::{Flag, Options, or_here};
use crate::command_guard::trace::glob::escape;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};

const GREP_VALUED: &str = "-e -f -A -B -C -m -g -t -T -d --regexp --file --include --exclude \
    --exclude-dir --glob --iglob --type --type-not --max-count --context --max-depth";

/// The patterns of a grep as one extended expression.
fn expression(patterns: &[&str], options: &Options<'_>, program: &str) -> String {
    let is_basic = program == "grep" && !options.has("-E -P");
    let extended = |pattern: &&str| match pattern {
        _ if options.has("-F") || program == "fgrep" => regex_lite::escape(pattern),
        _ if is_basic => pattern
            .replace("\\|", "|")
            .replace('(', "\\(")
            .replace(')', "\\)")
            .replace("\\\\", ""),
        _ => (*pattern).to_owned(),
    };
    patterns.iter().map(extended).collect::<Vec<_>>().join("|")
}

/// Whether all that `grep -o` prints is the name before an `=`.
fn matches_names_only(pattern: &str) -> bool {
    let name = pattern
        .trim_end_matches("(?==)")
        .trim_end_matches(['=', '*', '+', '\\']);
    name.starts_with("^[") && name.ends_with(']') || name == "^\\w"
}

pub(super) fn cat(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let mut files = Options::parse(call.args, "").operands;
    if files.is_empty() {
        files.push("-");
    }
    files.retain(|path| *path != "/dev/null");
    Outcome {
        output: files
            .iter()
            .map(|path| tracer.script_text(path, call.input))
            .collect(),
        succeeds: files.is_empty().then_some(true),
    }
}

pub(super) fn tee(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, "");
    for path in &options.operands {
        tracer.write(path, call.input, options.has("-a --append"));
    }
    Outcome::printing(call.input)
}

pub(super) fn ls(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let options = Options::parse(call.args, "");

    let folder = match options.operands[..] {
        [only] if tracer.is_file(only) => {
            return Ok(Outcome::success(format!("{only}\n")));
        }
        _ if options.has("-l -R") => return Ok(Outcome::unknown()),
        [] => ".",
        [only] if tracer.is_dir(only) && !options.has("-d") => only,
        _ => return Ok(Outcome::printing(options.operands.join("\n") + "\n")),
    };
    let mut names = tracer.glob(&format!("{}/*", escape(folder)))?;
    if options.has("-a -A") {
        names.extend(tracer.glob(&format!("{}/.*", escape(folder)))?);
    }
    let names = names.iter().filter_map(|path| path.get(folder.len() + 1..));
    let lines = names
        .filter(|name| !name.ends_with('*'))
        .flat_map(|name| [name, "\n"]);
    Ok(Outcome::printing(lines.collect::<String>()))
}

pub(super) fn grep(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, GREP_VALUED);
    let mut patterns = options.values("-e --regexp");
    let mut files = options.from(0);
    if patterns.is_empty() && !options.has("-f --file") {
        patterns.extend(files.first());
        files = options.from(1);
    }
    let pattern = expression(&patterns, &options, call.program);
    if options.has("--files") {
        return Outcome::printing(files_holding(tracer, "", options.from(0), &options, call));
    }
    if options.has("-l --files-with-matches -L --files-without-match")
        && !options.has("-v")
        && (call.program != "rg" || !options.has("-L"))
    {
        return Outcome::printing(files_holding(tracer, &pattern, files, &options, call));
    }
    let prints_no_text = options
        .has("-q -l -L -c --quiet --silent --count --files-with-matches --files-without-match")
        || (options.has("-o") && matches_names_only(&pattern));
    if prints_no_text {
        return Outcome::unknown();
    }
    let inverted = options.has("-v --invert-match");
    let descends = if call.program.ends_with("grep") {
        options.has("-r -R --recursive")
    } else {
        options.has("-uu -uuu") || (options.has("--hidden") && options.has("--no-ignore -u"))
    };
    // With the lines around a match, any line may be printed.
    let is_digit = |flag: &Flag<'_>| flag.name[1..].parse::<u32>().is_ok();
    let has_context = options.has("-A -B -C --context --after-context --before-context")
        || options.flags.iter().any(is_digit);
    if files.is_empty() && !call.input.is_empty() {
        if has_context && !symbolic::is_known(call.input) {
            return Outcome::printing(call.input);
        }
        return Outcome::printing(tracer.lines_matching(call.input, &pattern, !inverted));
    }
    let (exclude, include): (Vec<_>, Vec<_>) = options
        .values("--include -g --glob --iglob")
        .into_iter()
        .partition(|glob| glob.starts_with('!'));
    let exclude = exclude
        .iter()
        .map(|glob| &glob[1..])
        .chain(options.values("--exclude"));
    let search = Search {
        filters: Vec::from_iter(
            (inverted && !pattern.is_empty()).then(|| (pattern.clone(), false)),
        ),
        pattern: if inverted { String::new() } else { pattern },
        has_context,
        descends: descends && !options.has("-t --type") && include.is_empty(),
        include: include.into_iter().map(String::from).collect(),
        exclude: exclude.map(String::from).collect(),
    };

    Outcome::printing(tracer.all_contents(or_here(files), Some(&search)))
}

/// The names that `grep -l` prints. Where more flags narrow the search, they are not known.
fn files_holding(
    tracer: &mut Tracer<'_>,
    pattern: &str,
    roots: &[&str],
    options: &Options<'_>,
    call: Call<'_>,
) -> String {
    let is_local = roots
        .iter()
        .all(|root| matches!(tracer.target(root), Some(Target::Local(_))));
    if !is_local || options.has("-g -t -T -f --glob --type --exclude --exclude-dir") {
        return UNKNOWN.into();
    }
    let mut tests = Vec::from_iter(Test::any_name(options.values("--include")));
    if !call.program.ends_with("grep") {
        tests.push(Test::not_hidden());
    }
    let holds = Test::Holds(pattern.into());
    if options.has("-L --files-without-match") && call.program.ends_with("grep") {
        tests.extend([Test::Folder, holds].map(|test| Test::Not(Box::new(test))));
    } else {
        tests.push(holds);
    }
    tests.push(Test::Acts);
    tracer.found(roots, 0..usize::MAX, Test::All(tests))
}
