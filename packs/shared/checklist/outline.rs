//! The document's sections and lists, and how far each claim of done reaches among them.

use super::checkbox::{self, words};
use super::markdown::{Kind, Line};
use super::status::{self, Key, Value};
use crate::shared::text::{is_among, stable_hash};

/// An index into [`Outline::scopes`]. A scope always comes after its parent.
pub(crate) type ScopeId = usize;
const DOCUMENT: ScopeId = 0;
/// The level of a line of text that stands in for a heading.
pub(crate) const BELOW_HEADINGS: usize = 7;

/// Headings over facts about the section around them.
const SUMMARIES: &str = "document executive info information meta metadata overview summary";
/// A word of a heading that introduces the whole document.
const INTRODUCTIONS: &str = "about context glance intro introduction overview progress summary";
const STEPS: &str = "milestone phase stage step task";
/// The last word of a line whose sentence goes on, so that the next line only quotes a status.
const RUNS_ON: &str = "add as be is like of read reads say says set the to use with write";
/// Headings over work that is for another time, with their words run together.
const LATER: &str = "backlog deferred followup followups future futureconsiderations futureenhancements \
    futurefeatures futureideas futureimprovements futureplans futuretasks futurework ideas later nextsteps \
    nicetohave nicetohaves nongoals notinscope optional optionalenhancements outofscope postlaunch postmvp \
    stretch stretchgoals";

/// The document, a section or a list item.
#[derive(Default)]
struct Scope {
    parent: ScopeId,
    claim: Option<u64>,
    has_criteria: bool,
    /// If it has no criteria, a claim in it can only be meant for its parent.
    describes_parent: bool,
    /// The document's first heading, which may be its title or only the first of its parts.
    is_first: bool,
    /// It comes before every criterion, and every heading but the title.
    is_opening: bool,
    /// Its heading or its status is about the work as a whole, as `Setup` would not be.
    introduces: bool,
    /// A heading such as `Project status`.
    is_overall: bool,
    /// A status heading, which speaks for its parent unless another one there disagrees.
    is_status: bool,
    has_open_status_heading: bool,
    /// Its heading puts it off to another time.
    is_for_later: bool,
}

/// What holds for the criteria of a scope.
#[derive(Default, Clone, Copy)]
pub(crate) struct Standing {
    /// The widest claim that governs them.
    pub claim: Option<u64>,
    /// A heading between them and that claim says that they are for another time.
    pub is_for_later: bool,
}

struct Section {
    level: usize,
    scope: ScopeId,
}

pub(crate) struct Outline {
    scopes: Vec<Scope>,
    sections: Vec<Section>,
    /// The scope whose status is expected on the next line.
    awaited: Option<ScopeId>,
    /// The last section with a status other than done.
    last_open: ScopeId,
    /// No criterion, and no heading of a part, has come since the last horizontal rule.
    in_footer: bool,
    /// There has been a criterion, or a heading other than the title.
    has_parts: bool,
    /// A claim that is the document's last word, unless a criterion follows it.
    closing: Option<u64>,
}

impl Outline {
    pub(crate) fn new(front_matter: &str) -> Self {
        // An indented key belongs to some other key.
        let mut keys = front_matter
            .lines()
            .filter(|line| !line.starts_with([' ', '\t', '#', '-']));
        let claim = keys.find(|line| matches!(status::stated(line), Some((_, Value::Done))));
        Self {
            scopes: vec![Scope {
                claim: claim.map(stable_hash),
                ..Scope::default()
            }],
            sections: Vec::new(),
            awaited: None,
            last_open: DOCUMENT,
            in_footer: false,
            has_parts: false,
            closing: None,
        }
    }

    pub(crate) fn section(&self) -> ScopeId {
        self.sections.last().map_or(DOCUMENT, |last| last.scope)
    }

    pub(crate) fn add_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            ..Scope::default()
        });
        self.scopes.len() - 1
    }

    pub(crate) fn add_criterion(&mut self, scope: ScopeId) {
        self.scopes[scope].has_criteria = true;
        (self.awaited, self.in_footer, self.closing) = (None, false, None);
        self.has_parts = true;
    }

    pub(crate) fn pass_rule(&mut self) {
        self.in_footer = true;
    }

    pub(crate) fn open_section(&mut self, level: usize, heading: &str) {
        let is_first = self.sections.is_empty();
        // Only the title, if that, comes before it.
        let opens = !self.has_parts;
        while self.sections.pop_if(|last| last.level >= level).is_some() {}
        let parent = self.section();
        let scope = self.add_scope(parent);
        self.sections.push(Section { level, scope });

        let unnumbered = heading.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let (key, own) = status::stated(unnumbered).unzip();
        let is_step = words(heading).any(|word| is_among(word, STEPS));
        self.scopes[parent].has_open_status_heading |= own == Some(Value::Open);
        self.awaited = (own == Some(Value::Below)).then_some(scope);
        let section = &mut self.scopes[scope];
        section.is_status = own.is_some();
        section.is_first = is_first && level == 1 && !is_step;
        section.introduces = words(heading).any(|word| is_among(word, INTRODUCTIONS));
        section.is_opening = opens && (!is_step || section.introduces);
        section.is_overall = key == Some(Key::OverallStatus);
        section.is_for_later = !section.is_first && is_for_later(unnumbered);
        let is_summary = words(unnumbered).all(|w| is_among(w, SUMMARIES));
        section.describes_parent = level == BELOW_HEADINGS || is_summary;
        self.has_parts |= !section.is_first;
        self.in_footer &= is_summary || own.is_some();
        if own.or_else(|| status::after_title(heading)) == Some(Value::Done) {
            self.claim(scope, heading, false);
        }
    }

    fn claim(&mut self, scope: ScopeId, line: &str, is_overall: bool) {
        let claim = Some(stable_hash(line));
        self.scopes[scope].claim = claim;
        let in_section = scope == self.section();
        if is_overall || self.scopes[scope].is_overall || (self.in_footer && in_section) {
            self.closing = claim;
        }
    }

    /// Reads `lines[at]`, which is no part of a criterion, for a status. Says whether it is one.
    pub(crate) fn read_status(&mut self, scope: ScopeId, lines: &[Line], at: usize) -> bool {
        let line = &lines[at];
        let awaited = self.awaited.take();
        if line.kind == Kind::Code || (line.kind == Kind::Wrapped && runs_on(&lines[..at])) {
            return false;
        }
        let stated = status::stated(&line.text);
        let claimed = match stated {
            _ if is_only_row_and_done(lines, at) => Some(scope),
            Some((Key::Phase, _)) if line.kind == Kind::TableHead => None,
            Some((key, Value::Done)) if is_one_of_several(key, lines, at) => None,
            Some((key, Value::Done)) => {
                self.scopes[scope].describes_parent |= key == Key::OverallStatus;
                self.scopes[scope].introduces |= key == Key::WorkStatus;
                Some(scope)
            }
            Some((_, Value::Below)) => {
                self.awaited = Some(scope);
                None
            }
            Some((_, Value::Open)) => {
                self.last_open = self.section();
                None
            }
            None => awaited.filter(|_| is_lone_claim(line, lines.get(at + 1))),
        };
        if let Some(scope) = claimed {
            let is_overall = matches!(stated, Some((Key::OverallStatus, _)));
            self.claim(scope, &line.text, is_overall);
        }
        stated.is_some()
    }

    /// One for each scope.
    pub(crate) fn standings(mut self) -> Vec<Standing> {
        for id in (1..self.scopes.len()).rev() {
            let (earlier, rest) = self.scopes.split_at_mut(id);
            let (scope, parent) = (&rest[0], &mut earlier[rest[0].parent]);
            parent.has_criteria |= scope.has_criteria;
            let is_title =
                (scope.is_first || (scope.is_opening && scope.introduces)) && self.last_open <= id;
            let speaks_for_parent = (scope.is_status && !parent.has_open_status_heading)
                || ((scope.describes_parent || is_title) && !scope.has_criteria);
            if speaks_for_parent {
                parent.claim = parent.claim.or(scope.claim);
            }
        }
        self.scopes[DOCUMENT].claim = self.scopes[DOCUMENT].claim.or(self.closing);
        let mut standings: Vec<Standing> = Vec::with_capacity(self.scopes.len());
        for scope in &self.scopes {
            let outer = standings.get(scope.parent).copied().unwrap_or_default();
            standings.push(Standing {
                claim: outer.claim.or(scope.claim),
                is_for_later: outer.claim.is_some()
                    && scope.claim.is_none()
                    && (outer.is_for_later || scope.is_for_later),
            });
        }
        standings
    }
}

/// `Next steps (for your team)`, `Ideas for later` or `Phase 4 (optional)`, but not `Optional fields`.
fn is_for_later(heading: &str) -> bool {
    let parts = heading.split(['(', ')', ':', '/', '&', ',', '—', '–']);
    let mut parts = parts
        .flat_map(|it| it.split(" - "))
        .flat_map(|it| it.split(" for "));
    parts.any(|part| is_among(&words(part).take(4).collect::<String>(), LATER))
}

/// The level of the heading that `lines[at]` is. `**Phase 2**` above a status does for one.
pub(crate) fn heading_level(lines: &[Line], at: usize) -> Option<usize> {
    let line = &lines[at];
    let is_step = || {
        let mut words = words(&line.text);
        words.next().is_some_and(|word| is_among(word, STEPS))
            && words.next().is_some_and(|word| word.parse::<u8>().is_ok())
    };
    let has_status = || {
        lines
            .get(at + 1)
            .is_some_and(|next| status::stated(&next.text).is_some())
    };
    match line.kind {
        Kind::Heading(level) => Some(level),
        Kind::Paragraph if line.indent == 0 && is_step() && has_status() => Some(BELOW_HEADINGS),
        _ => None,
    }
}

fn runs_on(before: &[Line]) -> bool {
    before.last().is_some_and(|line| {
        let last = line
            .text
            .trim_end_matches(':')
            .rsplit(checkbox::is_decoration)
            .next();
        last.is_some_and(|word| is_among(word, RUNS_ON))
    })
}

/// Whether the next or previous bullet gives the same key another value, as in a legend.
fn is_one_of_several(key: Key, lines: &[Line], at: usize) -> bool {
    let mut around = lines.iter().take(at + 2).skip(at.saturating_sub(1));
    lines[at].kind == Kind::Bullet
        && around.any(|line| {
            (line.kind, line.indent) == (Kind::Bullet, lines[at].indent)
                && status::stated(&line.text) == Some((key, Value::Open))
        })
}

fn is_only_row_and_done(lines: &[Line], at: usize) -> bool {
    let is_row = |line: &Line| line.kind == Kind::TableRow;
    matches!(&lines[..=at], [.., head, row] if head.kind == Kind::TableHead && is_row(row)
        && !lines.get(at + 1).is_some_and(is_row)
        && status::table_says_done(&head.text, &row.text))
}

fn is_lone_claim(line: &Line, next: Option<&Line>) -> bool {
    let legend_goes_on = next.is_some_and(|next| {
        !matches!(next.kind, Kind::Heading(_))
            && !next.text.ends_with(':')
            && checkbox::checkbox(&next.text).is_none()
            && status::opens_with_other(&next.text)
    });
    line.kind != Kind::TableHead && status::stands_for_done(&line.text) && !legend_goes_on
}
