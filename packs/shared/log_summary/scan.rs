//! One pass over a log, keeping a bounded number of the lines that may be worth showing.

use std::collections::{HashMap, VecDeque};

use super::kind::{Kind, is_file_heading};

const HEAD_LINES: usize = 30;
const TAIL_LINES: usize = 60;
const LINES_BEFORE_ERROR: usize = 3;
const LINES_BEFORE_FAILURE: usize = 15;
/// How many lines after a fault still belong to it.
const REACH: usize = 40;
const FAILURES_RECALLED: usize = 20;
/// A shorter line could end the name of a test by chance.
const MIN_NAME_BYTES: usize = 8;
const MAX_SHAPES: usize = 50_000;
const MAX_OF_A_SHAPE: u32 = 30;
const MAX_OF_A_KIND: usize = 1_000;

#[derive(Debug, Clone)]
pub(super) struct Line {
    /// From 0, not counting blank lines.
    pub number: usize,
    /// How many lines before it are more than clutter.
    pub substance: usize,
    pub text: String,
    pub kind: Kind,
    pub shape: u64,
    /// How far it is from the fault that it belongs to.
    pub distance: Option<usize>,
    /// It is part of the report of a named test's failure.
    pub in_report: bool,
}

#[derive(Default)]
pub(super) struct Scan {
    pub total: usize,
    substance: usize,
    pub kept: Vec<Line>,
    pub tail: VecDeque<Line>,
    /// Each shape of line, with its kind and how often it came.
    pub shapes: HashMap<u64, (Kind, u32)>,
    kept_of_kind: HashMap<(Kind, bool), usize>,
    last_fault: Option<usize>,
    in_report: bool,
    /// The indentation of the warning or test output that is going on.
    aside: Option<usize>,
    heading: Option<Line>,
    /// The first lines that named a failed test.
    failures: Vec<String>,
}

/// A hash that lines share when they differ only in their numbers. Zero stays apart: `0 failed`.
fn shape(text: &str) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    let mut in_number = false;
    for &byte in text.as_bytes() {
        let is_digit = byte.is_ascii_digit();
        if !(is_digit && in_number) {
            let byte = if is_digit { byte.min(b'1') } else { byte };
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
        in_number = is_digit;
    }
    hash
}

impl Scan {
    pub fn push(&mut self, text: String) {
        let trimmed = text.trim_start();
        let shape = shape(trimmed);
        let (mut kind, seen) = self.count(shape, trimmed);
        let is_value = kind == Kind::Plain && self.awaits_value();
        if is_value {
            kind = Kind::Comparison;
        } else if kind == Kind::Failure && self.failures.len() < FAILURES_RECALLED {
            self.failures.push(trimmed.to_owned());
        } else if kind == Kind::Plain && self.names_failure(trimmed) {
            kind = Kind::Failure;
        }
        let kind = self.in_context(kind, text.len() - trimmed.len());
        if trimmed.starts_with("--> ") {
            self.promote_previous();
        }
        let number = self.total;
        self.total += 1;
        self.follow_faults(kind, number);
        let line = Line {
            number,
            substance: self.substance,
            kind,
            shape,
            distance: self.last_fault.map(|fault| number - fault),
            in_report: self.in_report,
            text,
        };
        self.substance += usize::from(kind != Kind::Clutter);
        if seen <= MAX_OF_A_SHAPE || is_value {
            if kind == Kind::Plain && is_file_heading(&line.text) {
                self.heading = Some(line.clone());
            }
            if matches!(kind, Kind::Failure | Kind::Error) {
                self.keep_lead_up(&line);
            }
            if number < HEAD_LINES || !matches!(kind, Kind::Progress | Kind::Clutter) {
                self.keep(line.clone());
            }
        }
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    fn count(&mut self, shape: u64, text: &str) -> (Kind, u32) {
        if let Some((kind, seen)) = self.shapes.get_mut(&shape) {
            *seen = seen.saturating_add(1);
            return (*kind, *seen);
        }
        let first = (Kind::of(text), 1);
        if self.shapes.len() < MAX_SHAPES {
            self.shapes.insert(shape, first);
        }
        first
    }

    /// Whether the last line was a label in a report, such as `Expected:`, with its value yet to come.
    fn awaits_value(&self) -> bool {
        self.tail.back().is_some_and(|line| {
            line.in_report && line.kind == Kind::Comparison && line.text.ends_with(':')
        })
    }

    /// Some runners head a report with the bare name of a test that they listed as failed before.
    fn names_failure(&self, text: &str) -> bool {
        text.len() >= MIN_NAME_BYTES && self.failures.iter().any(|failure| failure.ends_with(text))
    }

    /// What is indented under a warning or a test's own output is part of it, whatever it says.
    fn in_context(&mut self, kind: Kind, indent: usize) -> Kind {
        let stands_alone = matches!(kind, Kind::Failure | Kind::Tally | Kind::Progress);
        if !stands_alone && self.aside.is_some_and(|outer| indent > outer) {
            return Kind::Aside;
        }
        self.aside = (kind == Kind::Aside).then_some(indent);
        kind
    }

    fn follow_faults(&mut self, kind: Kind, number: usize) {
        let out_of_reach = self.last_fault.is_some_and(|fault| number - fault > REACH);
        if out_of_reach || matches!(kind, Kind::Progress | Kind::Aside) {
            (self.last_fault, self.in_report) = (None, false);
        }
        if matches!(kind, Kind::Failure | Kind::Error) {
            self.last_fault = Some(number);
            self.in_report |= kind == Kind::Failure;
        }
    }

    /// An arrow to a place in the code shows that the line before it was a diagnostic.
    fn promote_previous(&mut self) {
        let Some(line) = self.tail.back_mut() else {
            return;
        };
        if matches!(line.kind, Kind::Plain | Kind::Mention | Kind::Comparison) {
            (line.kind, line.distance) = (Kind::Error, Some(0));
            self.last_fault = Some(line.number);
            let line = line.clone();
            self.keep(line);
        }
    }

    /// Some runners give the file, or the reason, before they say that something failed.
    fn keep_lead_up(&mut self, fault: &Line) {
        let count = if fault.kind == Kind::Failure {
            LINES_BEFORE_FAILURE
        } else {
            LINES_BEFORE_ERROR
        };
        let before = self.tail.iter().rev().take(count);
        let before = before.take_while(|line| line.kind != Kind::Progress);
        let mut lead_up: Vec<Line> = before.cloned().collect();
        for line in &mut lead_up {
            line.distance = Some(4 + fault.number - line.number);
        }
        if fault.text.starts_with(' ')
            && let Some(mut heading) = self.heading.take()
        {
            (heading.kind, heading.distance) = (Kind::Location, Some(1));
            lead_up.push(heading);
        }
        for line in lead_up {
            self.keep(line);
        }
    }

    fn keep(&mut self, line: Line) {
        let class = (line.kind, line.distance.is_some());
        let kept = self.kept_of_kind.entry(class).or_default();
        if *kept < MAX_OF_A_KIND {
            *kept += 1;
            self.kept.push(line);
        }
    }
}
