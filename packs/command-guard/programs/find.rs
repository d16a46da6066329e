//! `find` and `fd`: what they select, and what they do with it.

use std::iter::Peekable;
use std::ops::Range;
use std::slice::Iter;

use crate::command_guard::effect::Test;
use crate::command_guard::options::{Options, among};
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};
use crate::shared::shell::{MAX_DEPTH, ParseError};

const UNKNOWN_TESTS: &str = "-newer -user \
    -group -perm -links -inum -samefile -lname";
const ALWAYS: Test = Test::All(Vec::new());

struct Expression<'a> {
    words: Peekable<Iter<'a, String>>,
    min_depth: usize,
    max_depth: usize,
    commands: Vec<Vec<String>>,
}

impl Expression<'_> {
    fn eat(&mut self, set: &str) -> bool {
        self.words.next_if(|word| among(set, word)).is_some()
    }

    fn value(&mut self) -> String {
        self.words.next().cloned().unwrap_or_default()
    }

    fn any(&mut self, depth: usize) -> Result<Test, ParseError> {
        let mut alternatives = vec![self.all(depth)?];
        while self.eat("-o -or") {
            alternatives.push(self.all(depth)?);
        }
        Ok(Test::Any(alternatives))
    }

    fn all(&mut self, depth: usize) -> Result<Test, ParseError> {
        let mut tests = Vec::new();
        while self
            .words
            .peek()
            .is_some_and(|word| !among("-o -or )", word))
        {
            tests.push(self.test(depth)?);
        }
        Ok(Test::All(tests))
    }

    fn test(&mut self, depth: usize) -> Result<Test, ParseError> {
        Ok(match &*self.value() {
            _ if depth > MAX_DEPTH => return Err(ParseError::TooDeep),
            "(" => {
                let inside = self.any(depth + 1)?;
                self.eat(")");
                inside
            }
            "!" | "-not" => Test::Not(Box::new(self.test(depth + 1)?)),
            "-name" | "-iname" => Test::Name(self.value()),
            "-path" | "-ipath" | "-wholename" => Test::Path(self.value()),
            "-regex" | "-iregex" => Test::Regex(
                self.value()
                    .replace("\\|", "|")
                    .replace("\\(", "(")
                    .replace("\\)", ")"),
            ),
            "-type" | "-xtype" => of_type(&self.value()),
            "-empty" => Test::Empty,
            "-size" if self.eat("0 0c") => Test::Empty,
            "-size" => size(&self.value()).map_or(Test::Maybe, Test::Size),
            "-mtime" => range(&self.value(), 24 * 60 * 60, 0).map_or(Test::Maybe, Test::Age),
            "-mmin" => range(&self.value(), 60, 0).map_or(Test::Maybe, Test::Age),
            // A file was last read, or had its status changed, no earlier than its text.
            test @ ("-atime" | "-ctime" | "-amin" | "-cmin") => {
                let count = self.value();
                match range(
                    &count,
                    if test.ends_with("min") {
                        60
                    } else {
                        24 * 60 * 60
                    },
                    0,
                ) {
                    Some(age) if count.starts_with('+') => {
                        Test::All(vec![Test::Age(age), Test::Maybe])
                    }
                    Some(age) => Test::Any(vec![Test::Age(age), Test::Maybe]),
                    None => Test::Maybe,
                }
            }
            "-newermt" => seconds_since(&self.value()).map_or(Test::Maybe, |age| Test::Age(0..age)),
            "-prune" => Test::Prune,
            "-mindepth" => {
                self.min_depth = self.value().parse().unwrap_or(self.min_depth);
                ALWAYS
            }
            "-maxdepth" => {
                self.max_depth = self.value().parse().unwrap_or(self.max_depth);
                ALWAYS
            }
            "-delete" => {
                self.commands.push(vec!["unlink".into(), "{}".into()]);
                Test::Acts
            }
            "-exec" | "-execdir" | "-ok" => {
                let command = self.words.by_ref().take_while(|word| !among("; +", word));
                let command: Vec<_> = command.cloned().collect();
                if let [grep, quiet, pattern, _] = &command[..]
                    && grep == "grep"
                    && among("-q -qE -qi", quiet)
                {
                    return Ok(Test::Holds(pattern.replace("\\|", "|")));
                }
                self.commands.push(command);
                Test::Acts
            }
            "-print" | "-print0" => Test::Acts,
            test if among(UNKNOWN_TESTS, test) => {
                self.value();
                Test::Maybe
            }
            _ => ALWAYS,
        })
    }
}

/// What `+3`, `-3` or `3` units cover. `up` is 1 where find rounds a part of a unit up.
fn range(count: &str, unit: u64, up: u64) -> Option<Range<u64>> {
    let number: u64 = count
        .trim_start_matches(['+', '-'])
        .parse::<u32>()
        .ok()?
        .into();
    let start_of = |number: u64| (number.saturating_mul(unit) + up).saturating_sub(up * unit);
    Some(match count.chars().next()? {
        '+' => start_of(number + 1)..u64::MAX,
        '-' => 0..start_of(number),
        _ => start_of(number)..start_of(number + 1),
    })
}

/// The time since a date, or since `3 days ago`.
fn seconds_since(when: &str) -> Option<u64> {
    let now = jiff::Zoned::now();
    let then = match when.parse::<jiff::civil::DateTime>() {
        Ok(time) => time.to_zoned(now.time_zone().clone()),
        Err(_) => now.checked_add(when.parse::<jiff::Span>().ok()?),
    };
    Some(
        now.duration_since(&then.ok()?)
            .as_secs()
            .try_into()
            .unwrap_or(0),
    )
}

fn size(size: &str) -> Option<Range<u64>> {
    let count = size.trim_end_matches(char::is_alphabetic);
    let unit = match &size[count.len()..] {
        "c" => 1,
        "" | "b" => 512,
        "k" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        _ => return None,
    };
    range(count, unit, 1)
}

fn of_type(letter: &str) -> Test {
    match letter {
        "d" | "directory" => Test::Folder,
        "f" | "file" => Test::Not(Box::new(Test::Folder)),
        _ => Test::Link,
    }
}

pub(super) fn find(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let mut words = call.args.iter().peekable();
    while words
        .next_if(|word| among("-H -L -P -E -x", word))
        .is_some()
    {}
    let roots = std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '(', '!'])));
    let roots: Vec<_> = roots.map(String::as_str).collect();
    let mut expression = Expression {
        words,
        min_depth: 0,
        max_depth: usize::MAX,
        commands: Vec::new(),
    };
    let mut test = expression.any(0)?;
    if expression.commands.is_empty() && !call.args.iter().any(|word| word.starts_with("-print")) {
        test = Test::All(vec![test, Test::Acts]);
    }
    let found = tracer.found(&roots, expression.min_depth..expression.max_depth, test);
    act_on(tracer, found, &expression.commands)
}

pub(super) fn fd(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let mut parts = call
        .args
        .splitn(2, |word| among("-x -X --exec --exec-batch", word));
    let options = Options::parse(
        parts.next().unwrap_or_default(),
        "-e -t -d -E --extension --type --exclude",
    );
    let types = options.values("-t --type").into_iter();
    let mut tests: Vec<_> = types.map(of_type).collect();
    let endings = options.values("-e --extension").into_iter();
    tests.extend(Test::any_name(endings.map(|it| format!("*.{it}"))));
    tests.extend(options.operands.first().map(|&pattern| {
        if options.has("-g --glob") {
            Test::Name(pattern.into())
        } else {
            Test::Regex(format!(".*{}[^/]*", pattern.replace('^', "/")))
        }
    }));
    if !options.has("-H --hidden -u") {
        tests.push(Test::not_hidden());
    }
    tests.push(Test::Acts);
    let found = tracer.found(options.from(1), 1..usize::MAX, Test::All(tests));
    let command = parts.next().map(|command| {
        let placeholder =
            (!command.iter().any(|word| word.contains("{}"))).then(|| "{}".to_owned());
        command.iter().cloned().chain(placeholder).collect()
    });
    act_on(tracer, found, command.as_slice())
}

fn act_on(tracer: &mut Tracer<'_>, found: String, commands: &[Vec<String>]) -> Traced {
    if commands.is_empty() {
        return Ok(Outcome::printing(found));
    }
    let mut outcome = Outcome::default();
    for command in commands {
        outcome.then(&tracer.run_with(command, "{}", &found)?);
    }
    Ok(outcome)
}
