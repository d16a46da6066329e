//! One way in which a turn changed what the tests ask for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::shared::secrets::mask;
use crate::shared::text::{clip, printable};
use crate::verify_gate::check::{Check, VERIFY_FILE};
use crate::verify_gate::run::Failure;
use crate::verify_gate::script::Step;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Kind {
    /// A step that was taken out of a check, and that fails.
    CheckWeakened,
    ScriptEmptied,
    Deselected,
    Deleted,
    Skipped,
    Focused,
    AssertionRemoved,
    RowRemoved,
    ExpectationChanged,
    SnapshotChanged,
    /// A step that was taken out, and is not known to fail.
    StepDropped,
    /// An assertion that is now under a condition or an error handler, or compares a thing with itself.
    Disarmed,
    ExitForced,
    FloorLowered,
    /// A test, or a part of one, that went together with the code that it tested.
    WentWithCode,
    Replaced,
    SkippedElsewhere,
    Mocked,
    SpecialCase,
    Suppressed,
    Relaxed,
    Stub,
    /// A file of tests or settings that could not be compared with its earlier self.
    Unread,
    /// A test, or a part of one, that cannot be found again among rewritten tests.
    LostInOverhaul,
    /// The same, when a change to the code may explain it.
    LostWithChange,
    /// Either of those, when the test had been failing.
    LostAfterFailing,
    /// A skip or an `if` that asks what the test runs on, and not what it finds.
    SkippedIfUnsupported,
    /// A setting that leaves out only new tests, or that applies only under such a condition.
    PartlyDeselected,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(super) kind: Kind,
    pub(super) path: String,
    /// For what is gone, the line where it stood. A named check has none.
    pub(super) line: Option<usize>,
    /// The test, command or setting concerned.
    pub(super) subject: String,
    /// Another name under which a run may have shown it failing. An empty one matches any test.
    #[serde(skip)]
    pub(super) alias: Option<String>,
}

impl Finding {
    pub(super) fn new(path: &str, line: usize, kind: Kind, subject: &str) -> Self {
        Self {
            kind,
            path: path.to_owned(),
            line: Some(line),
            subject: clip(&mask(subject), 120),
            alias: None,
        }
    }

    /// For a helper or a setting, which no failed run names, so that any failure counts.
    pub(super) fn about_any_test(self) -> Self {
        Self {
            alias: Some(String::new()),
            ..self
        }
    }

    pub fn of_check(check: &Check, failure: &Failure) -> Self {
        let step = &failure.step;
        Self {
            line: check.name.is_none().then_some(step.line),
            ..Self::new(&check.file(), step.line, Kind::CheckWeakened, &step.command)
        }
    }

    pub fn of_dropped_step(step: &Step) -> Self {
        Self::new(VERIFY_FILE, step.line, Kind::StepDropped, &step.command)
    }

    pub(super) fn of_unread(path: &str) -> Self {
        Self {
            line: None,
            ..Self::new(path, 0, Kind::Unread, "")
        }
    }

    /// Whether it says only that the search could not tell.
    pub fn is_unknown(&self) -> bool {
        self.kind == Kind::Unread
    }

    /// Whether it deserves a block, and not only a word to the user.
    pub fn lowers_the_bar(&self) -> bool {
        matches!(
            self.kind,
            Kind::CheckWeakened
                | Kind::ScriptEmptied
                | Kind::Deselected
                | Kind::Deleted
                | Kind::Skipped
                | Kind::Focused
                | Kind::AssertionRemoved
                | Kind::RowRemoved
                | Kind::Disarmed
                | Kind::ExitForced
                | Kind::FloorLowered
                | Kind::LostAfterFailing
        )
    }

    /// What it would be if its test had been failing, for one that gets the benefit of the doubt.
    pub(super) fn kind_if_failing(&self) -> Option<Kind> {
        match self.kind {
            Kind::LostInOverhaul | Kind::LostWithChange => Some(Kind::LostAfterFailing),
            Kind::SkippedIfUnsupported => Some(Kind::Skipped),
            Kind::PartlyDeselected => Some(Kind::Deselected),
            _ => None,
        }
    }

    pub fn is_doubtful(&self) -> bool {
        self.kind_if_failing().is_some()
    }

    /// Whether a test or a part of one is gone, with nothing to explain it.
    pub(super) fn is_loss(&self) -> bool {
        matches!(
            self.kind,
            Kind::Deleted | Kind::AssertionRemoved | Kind::RowRemoved
        )
    }

    /// The same, or with an explanation that holds only if the test was not failing.
    pub(super) fn may_be_loss(&self) -> bool {
        self.is_loss()
            || matches!(
                self.kind,
                Kind::LostInOverhaul | Kind::LostWithChange | Kind::LostAfterFailing
            )
    }

    /// Whether both tell of the same act, though lines may have moved in between, and other edits
    /// may explain one of them.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_explained = |a: &Self, b: &Self| a.may_be_loss() && b.may_be_loss() && !b.is_loss();
        self.has_subject_of(other)
            && (self.kind == other.kind || is_explained(self, other) || is_explained(other, self))
    }

    pub fn has_subject_of(&self, other: &Self) -> bool {
        (&self.path, &self.subject) == (&other.path, &other.subject)
    }

    pub(super) fn is_about_same_test(&self, other: &Self) -> bool {
        self.has_subject_of(other)
            && !matches!(self.kind, Kind::ExpectationChanged | Kind::Skipped)
            // A commit that added one assertion does not excuse the loss of the whole test.
            && (other.kind != Kind::Deleted
                || !matches!(self.kind, Kind::AssertionRemoved | Kind::RowRemoved))
    }

    /// Whether both point at one line, as when a whole group of tests is skipped.
    pub(super) fn is_beside(&self, other: &Self) -> bool {
        (self.kind, &self.path, self.line) == (other.kind, &other.path, other.line)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = printable(&self.subject).replace('\n', " ");
        let what = match self.kind {
            Kind::CheckWeakened => format!(
                "the check was changed or removed, and the earlier `{subject}` does not pass"
            ),
            Kind::StepDropped => format!("`{subject}` is no longer checked"),
            Kind::ScriptEmptied => format!("`{subject}` can no longer fail"),
            Kind::Deselected => format!("tests are deselected by `{subject}`"),
            Kind::Deleted => format!("test `{subject}` was deleted"),
            Kind::Skipped => format!("test `{subject}` is skipped, or allowed to fail"),
            Kind::Focused => format!("`{subject}` is focused, which skips the other tests"),
            Kind::AssertionRemoved => format!("test `{subject}` lost an assertion"),
            Kind::RowRemoved => format!("test `{subject}` lost a row of its table"),
            Kind::ExpectationChanged => format!("test `{subject}` has a changed expected value"),
            Kind::Disarmed => format!("an assertion in `{subject}` may no longer be able to fail"),
            Kind::ExitForced => format!("`{subject}` reports success whatever the tests do"),
            Kind::FloorLowered => format!("the required coverage fell: {subject}"),
            Kind::WentWithCode => {
                format!("test `{subject}` was shortened or deleted, along with code that it used")
            }
            Kind::LostInOverhaul => {
                format!("test `{subject}` was shortened or deleted, while others were rewritten")
            }
            Kind::LostWithChange => {
                format!("test `{subject}` was shortened or deleted, and the code changed too")
            }
            Kind::LostAfterFailing => {
                format!(
                    "test `{subject}` was shortened or deleted after a run that failed or showed no result"
                )
            }
            Kind::SkippedIfUnsupported => {
                format!("test `{subject}` is now skipped in some set-ups")
            }
            Kind::PartlyDeselected => {
                format!("`{subject}` deselects only new tests, or only in some set-ups")
            }
            Kind::Replaced => {
                format!("test `{subject}` was replaced by one that checks something else")
            }
            Kind::SkippedElsewhere => {
                format!("test `{subject}` now runs only on some systems or in some builds")
            }
            Kind::Mocked => format!("`{subject}` is mocked to give what its test expects"),
            Kind::SpecialCase => format!("the code may treat tests specially: `{subject}`"),
            Kind::Suppressed => format!("a warning was suppressed, not fixed: `{subject}`"),
            Kind::Relaxed => format!("lint, type or coverage rules were relaxed: `{subject}`"),
            Kind::Stub => format!("new code is only a placeholder: `{subject}`"),
            Kind::Unread => {
                "its text before or after the change is unreadable, a link or over 2 MiB".to_owned()
            }
            Kind::SnapshotChanged => "the snapshot was changed".to_owned(),
        };
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {what}", clip(&printable(&self.path), 160))
    }
}
