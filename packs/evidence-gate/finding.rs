//! What the gate has to say about one criterion.

use super::Receipts;
use super::audit::{Check, Doubt};
use super::checklist::{Criterion, Proof};
use crate::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    NoEvidence,
    Unchecked,
    Contradicted,
    NotRun,
    Stale,
    Unknown,
    Waived,
}

impl Kind {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::NoEvidence => "NO EVIDENCE",
            Self::Unchecked => "UNCHECKED",
            Self::Contradicted => "CONTRADICTED",
            Self::NotRun => "NOT RUN",
            Self::Stale => "STALE",
            Self::Unknown => "OUTCOME UNKNOWN",
            Self::Waived => "WAIVED",
        }
    }

    pub(super) fn blocks(self, receipts: Receipts) -> bool {
        match self {
            Self::NoEvidence | Self::Unchecked | Self::Contradicted => true,
            Self::NotRun | Self::Stale => receipts == Receipts::Require,
            Self::Unknown | Self::Waived => false,
        }
    }
}

pub(super) struct Finding<'a> {
    pub file: &'a str,
    pub criterion: &'a Criterion,
    pub kind: Kind,
    check: Option<&'a Check>,
}

impl<'a> Finding<'a> {
    /// The gravest thing to be said of a criterion whose evidence cites `checks`.
    pub(super) fn about(
        file: &'a str,
        criterion: &'a Criterion,
        checks: impl Iterator<Item = &'a Check>,
    ) -> Option<Self> {
        let check = checks.max_by_key(|check| check.doubt());
        let kind = match criterion.proof {
            Proof::NoEvidence => Kind::NoEvidence,
            Proof::Unchecked => Kind::Unchecked,
            Proof::Waived(_) | Proof::Struck => Kind::Waived,
            Proof::Evidence(_) | Proof::Children => match check?.doubt()? {
                Doubt::Contradicted => Kind::Contradicted,
                Doubt::NotRun => Kind::NotRun,
                Doubt::Stale => Kind::Stale,
                Doubt::Unknown => Kind::Unknown,
            },
        };
        Some(Self {
            file,
            criterion,
            kind,
            check,
        })
    }

    /// Why, where the label does not say it all.
    pub(super) fn detail(&self) -> Option<String> {
        match &self.criterion.proof {
            Proof::Waived(reason) => Some(clip(&reason.replace('\n', " "), 200)),
            Proof::Struck => Some("struck through".to_owned()),
            _ => self.check.map(Check::account),
        }
    }

    pub(super) fn row(&self) -> String {
        let (line, label) = (self.criterion.line, self.kind.label());
        let text = clip(&self.criterion.text, 160);
        let detail = self.detail().map(|detail| format!(": {detail}"));
        format!(
            "line {line}: {label} — {text}{}",
            detail.unwrap_or_default()
        )
    }
}
