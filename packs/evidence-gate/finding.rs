//! What the gate has to say about one criterion.

use super::Receipts;
use super::audit::{Check, Doubt};
use crate::shared::checklist::{Criterion, Proof};
use crate::shared::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    NoEvidence,
    Unchecked,
    Doubted(Doubt),
    /// Its evidence was contradicted, and has only stopped naming the command.
    Uncited,
    Waived,
}

impl Kind {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::NoEvidence => "NO EVIDENCE",
            Self::Unchecked => "UNCHECKED",
            Self::Doubted(Doubt::Contradicted) => "CONTRADICTED",
            Self::Doubted(Doubt::NotRun) => "NOT RUN",
            Self::Doubted(Doubt::Stale) => "STALE",
            Self::Doubted(Doubt::Unknown) => "OUTCOME UNKNOWN",
            Self::Uncited => "NO LONGER CITED",
            Self::Waived => "WAIVED",
        }
    }

    pub(super) fn blocks(self, receipts: Receipts) -> bool {
        match self {
            Self::NoEvidence | Self::Unchecked | Self::Doubted(Doubt::Contradicted) => true,
            Self::Doubted(Doubt::NotRun | Doubt::Stale) => receipts == Receipts::Require,
            Self::Doubted(Doubt::Unknown) | Self::Uncited | Self::Waived => false,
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
            Proof::Ticked => return None,
            Proof::Waived(_) | Proof::Struck => Kind::Waived,
            Proof::Evidence(_) | Proof::Children => Kind::Doubted(check?.doubt()?),
        };
        Some(Self {
            file,
            criterion,
            kind,
            check,
        })
    }

    /// What is left of a contradiction once the evidence no longer cites the command.
    pub(super) fn uncited(self) -> Option<Self> {
        let kind = Kind::Uncited;
        (self.kind == Kind::Doubted(Doubt::Contradicted)).then_some(Self { kind, ..self })
    }

    /// The command whose failure contradicts the evidence.
    pub(super) fn failed_command(&self) -> Option<&str> {
        let is_contradicted = self.kind == Kind::Doubted(Doubt::Contradicted);
        self.check
            .filter(|_| is_contradicted)
            .map(|it| &*it.command)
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
