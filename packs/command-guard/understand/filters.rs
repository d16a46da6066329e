//! `cat`, `tee`, `ls` and `grep`, through which known text stays known.

use super::glob::escape;
use super::opaque::{self, UNKNOWN};
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::effect::{Search, Target, Test};
use crate::command_guard::options::Options;
use crate::command_guard::rulebook::finds;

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

impl Tracer<'_> {
    pub(super) fn cat(&mut self, call: Call<'_>) -> Outcome {
        let mut files = Options::parse(call.args, "").operands;
        if files.is_empty() {
            files.push("-");
        }
        files.retain(|path| *path != "/dev/null");
        Outcome {
            output: files
                .iter()
                .map(|path| self.script_text(path, call.input))
                .collect(),
            succeeds: files.is_empty().then_some(true),
        }
    }

    pub(super) fn tee(&mut self, call: Call<'_>) -> Outcome {
        let options = Options::parse(call.args, "");
        for path in &options.operands {
            self.write(path, call.input, options.has("-a --append"));
        }
        Outcome::printing(call.input)
    }

    pub(super) fn ls(&mut self, call: Call<'_>) -> Traced {
        let options = Options::parse(call.args, "");
        let is_folder = |path: &str| self.on_disk(path).is_some_and(|path| path.is_dir());
        let folder = match options.operands[..] {
            [only] if self.on_disk(only).is_some_and(|path| path.is_file()) => {
                return Ok(Outcome {
                    output: format!("{only}\n"),
                    succeeds: Some(true),
                });
            }
            _ if options.has("-l -R") => return Ok(Outcome::unknown()),
            [] => ".",
            [only] if is_folder(only) && !options.has("-d") => only,
            _ => return Ok(Outcome::printing(options.operands.join("\n") + "\n")),
        };
        let mut names = self.glob(&format!("{}/*", escape(folder)))?;
        if options.has("-a -A") {
            names.extend(self.glob(&format!("{}/.*", escape(folder)))?);
        }
        let names = names.iter().filter_map(|path| path.get(folder.len() + 1..));
        let lines = names
            .filter(|name| !name.ends_with('*'))
            .flat_map(|name| [name, "\n"]);
        Ok(Outcome::printing(lines.collect::<String>()))
    }

    pub(super) fn grep(&mut self, call: Call<'_>) -> Outcome {
        let options = Options::parse(call.args, GREP_VALUED);
        let mut patterns = options.values("-e --regexp");
        let mut files = options.from(0);
        if patterns.is_empty() && !options.has("-f --file") {
            patterns.extend(files.first());
            files = options.from(1);
        }
        let pattern = expression(&patterns, &options, call.program);
        if options.has("--files") {
            return Outcome::printing(self.files_holding("", options.from(0), &options, call));
        }
        if options.has("-l --files-with-matches") && !options.has("-v") {
            return Outcome::printing(self.files_holding(&pattern, files, &options, call));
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
        if files.is_empty() && !call.input.is_empty() {
            return Outcome::printing(self.lines_matching(call.input, &pattern, !inverted));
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
            pattern: if inverted { String::new() } else { pattern },
            descends: descends && !options.has("-t --type") && include.is_empty(),
            include: include.into_iter().map(String::from).collect(),
            exclude: exclude.map(String::from).collect(),
        };
        let files = if files.is_empty() { &["."] } else { files };
        Outcome::printing(
            files
                .iter()
                .map(|path| self.contents(path, Some(&search)))
                .collect::<String>(),
        )
    }

    /// The names that `grep -l` prints. Where more flags narrow the search, they are not known.
    fn files_holding(
        &mut self,
        pattern: &str,
        roots: &[&str],
        options: &Options<'_>,
        call: Call<'_>,
    ) -> String {
        let is_local = roots
            .iter()
            .all(|root| matches!(self.target(root), Some(Target::Local(_))));
        if !is_local || options.has("-g -t -T -f --glob --type --exclude --exclude-dir") {
            return UNKNOWN.into();
        }
        let names = options
            .values("--include")
            .into_iter()
            .map(|glob| Test::Name(glob.into()));
        let names: Vec<_> = names.collect();
        let mut tests = Vec::from_iter((!names.is_empty()).then_some(Test::Any(names)));
        if !call.program.ends_with("grep") {
            tests.push(Test::Not(Box::new(Test::Path("*/.*".into()))));
        }
        tests.extend([Test::Holds(pattern.into()), Test::Acts]);
        self.found(roots, 0..usize::MAX, Test::All(tests))
    }

    pub(super) fn lines_matching(&mut self, input: &str, pattern: &str, wanted: bool) -> String {
        if let Some(listing) = self.as_listing(input) {
            let filters = [listing.filters.clone(), vec![(pattern.to_owned(), wanted)]].concat();
            return self.listing(listing.source.clone(), filters);
        }
        let kept = input.lines().filter(|line| {
            // Of `NAME=<unknown>`, the name decides.
            let known = line.split(opaque::is_mark).next().unwrap_or_default();
            (known.is_empty() && !line.is_empty()) || finds(pattern, known) == wanted
        });
        let output: String = kept.flat_map(|line| [line, "\n"]).collect();
        if output.is_empty() {
            UNKNOWN.into()
        } else {
            output
        }
    }
}
