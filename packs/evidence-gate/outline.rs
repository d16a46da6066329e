//! The document's sections and lists, and how far each claim of done reaches among them.

use super::checklist::fingerprint;
use super::markdown::{Kind, Line};
use super::marks::{self, is_among, words};
use super::status::{self, Key, Value};

/// An index into [`Outline::scopes`]. A scope always comes after its parent.
pub(super) type ScopeId = usize;
const DOCUMENT: ScopeId = 0;

/// Headings over facts about the section around them.
const SUMMARIES: &str = "document executive info information meta metadata overview summary";
/// The last word of a line whose sentence goes on, so that the next line only quotes a status.
const RUNS_ON: &str = "add as be is like of read reads say says set the to use with write";

/// The document, a section or a list item.
#[derive(Default)]
struct Scope {
    parent: ScopeId,
    claim: Option<u64>,
    has_criteria: bool,
    /// If it has no criteria, a claim in it can only be meant for its parent.
    describes_parent: bool,
    /// A status heading, which speaks for its parent unless another one there disagrees.
    is_status: bool,
    has_open_status_heading: bool,
}

struct Section {
    level: usize,
    scope: ScopeId,
}

pub(super) struct Outline {
    scopes: Vec<Scope>,
    sections: Vec<Section>,
    /// The scope whose status is expected on the next line.
    awaited: Option<ScopeId>,
}

impl Outline {
    pub(super) fn new(front_matter: &str) -> Self {
        // An indented key belongs to some other key.
        let mut keys = front_matter
            .lines()
            .filter(|line| !line.starts_with([' ', '\t', '#', '-']));
        let claim = keys.find(|line| matches!(status::stated(line), Some((_, Value::Done))));
        Self {
            scopes: vec![Scope {
                claim: claim.map(fingerprint),
                ..Scope::default()
            }],
            sections: Vec::new(),
            awaited: None,
        }
    }

    pub(super) fn section(&self) -> ScopeId {
        self.sections.last().map_or(DOCUMENT, |last| last.scope)
    }

    pub(super) fn add_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            ..Scope::default()
        });
        self.scopes.len() - 1
    }

    pub(super) fn add_criterion(&mut self, scope: ScopeId) {
        self.scopes[scope].has_criteria = true;
        self.awaited = None;
    }

    pub(super) fn open_section(&mut self, level: usize, heading: &str) {
        let is_first = self.sections.is_empty();
        while self.sections.pop_if(|last| last.level >= level).is_some() {}
        let parent = self.section();
        let scope = self.add_scope(parent);
        self.sections.push(Section { level, scope });

        let unnumbered = heading.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let own = status::stated(unnumbered).map(|(_, value)| value);
        let is_step = words(heading).any(|word| is_among(word, "milestone phase stage step task"));
        let is_title = is_first && level == 1 && !is_step;
        self.scopes[parent].has_open_status_heading |= own == Some(Value::Open);
        self.awaited = (own == Some(Value::Below)).then_some(scope);
        let section = &mut self.scopes[scope];
        section.is_status = own.is_some();
        section.describes_parent = is_title || words(unnumbered).all(|w| is_among(w, SUMMARIES));
        if own.or_else(|| status::after_title(heading)) == Some(Value::Done) {
            section.claim = Some(fingerprint(heading));
        }
    }

    /// Reads `lines[at]`, which is no part of a criterion, for a status. Says whether it is one.
    pub(super) fn read_status(&mut self, scope: ScopeId, lines: &[Line], at: usize) -> bool {
        let line = &lines[at];
        let awaited = self.awaited.take();
        if line.kind == Kind::Code || (line.kind == Kind::Wrapped && runs_on(&lines[..at])) {
            return false;
        }
        let stated = status::stated(&line.text);
        let claimed = match stated {
            Some((Key::Phase, _)) if line.kind == Kind::TableHead => None,
            Some((key, Value::Done)) => {
                self.scopes[scope].describes_parent |= key == Key::OverallStatus;
                Some(scope)
            }
            Some((_, Value::Below)) => {
                self.awaited = Some(scope);
                None
            }
            Some((_, Value::Open)) => None,
            None => awaited.filter(|_| is_lone_claim(line, lines.get(at + 1))),
        };
        if let Some(scope) = claimed {
            self.scopes[scope].claim = Some(fingerprint(&line.text));
        }
        stated.is_some()
    }

    /// For each scope, the widest claim that governs it.
    pub(super) fn claims(mut self) -> Vec<Option<u64>> {
        for id in (1..self.scopes.len()).rev() {
            let (earlier, rest) = self.scopes.split_at_mut(id);
            let (scope, parent) = (&rest[0], &mut earlier[rest[0].parent]);
            parent.has_criteria |= scope.has_criteria;
            let speaks_for_parent = (scope.is_status && !parent.has_open_status_heading)
                || (scope.describes_parent && !scope.has_criteria);
            if speaks_for_parent {
                parent.claim = parent.claim.or(scope.claim);
            }
        }
        let mut claims: Vec<Option<u64>> = Vec::with_capacity(self.scopes.len());
        for scope in &self.scopes {
            claims.push(claims.get(scope.parent).copied().flatten().or(scope.claim));
        }
        claims
    }
}

fn runs_on(before: &[Line]) -> bool {
    before.last().is_some_and(|line| {
        let last = line
            .text
            .trim_end_matches(':')
            .rsplit(marks::is_decoration)
            .next();
        last.is_some_and(|word| is_among(word, RUNS_ON))
    })
}

fn is_lone_claim(line: &Line, next: Option<&Line>) -> bool {
    let legend_goes_on = next.is_some_and(|next| {
        !matches!(next.kind, Kind::Heading(_))
            && !next.text.ends_with(':')
            && status::opens_with_other(&next.text)
    });
    line.kind != Kind::TableHead && status::stands_for_done(&line.text) && !legend_goes_on
}
