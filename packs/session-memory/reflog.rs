//! What each line of HEAD's reflog did. Only the reflog tells a commit made from one pulled.

/// What a merge from elsewhere is called: it is a pull by other words.
const REMOTES: [&str; 4] = ["origin", "upstream", "FETCH_HEAD", "@{u"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Move<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// Seconds since 1970.
    pub at: i64,
    pub kind: MoveKind,
    pub subject: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MoveKind {
    Committed,
    Amended,
    Rebased,
    Reset,
    /// HEAD went to commits that were already there, or to a merge of pulled ones.
    Other,
}

impl<'a> Move<'a> {
    /// Reads `OLD NEW NAME <EMAIL> TIME ZONE`, a tab, and `ACTION: SUBJECT`.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (fields, message) = line.split_once('\t')?;
        let (action, mut subject) = message.split_once(": ")?;
        let mut fields = fields.split(' ');
        let kind = match action {
            "commit (amend)" => MoveKind::Amended,
            "reset" => MoveKind::Reset,
            "cherry-pick" if subject == "fast-forward" => MoveKind::Other,
            "commit (merge)" if is_pull(subject) => MoveKind::Other,
            "am" | "cherry-pick" | "commit" | "revert" => MoveKind::Committed,
            _ if action.starts_with("commit (") => MoveKind::Committed,
            _ if action.ends_with("(pick)") || action.ends_with("(continue)") => MoveKind::Rebased,
            _ if is_own_merge(action, subject) => {
                subject = action;
                MoveKind::Committed
            }
            _ => MoveKind::Other,
        };
        Some(Self {
            old: fields.next()?,
            new: fields.next()?,
            at: fields.nth_back(1)?.parse().ok()?,
            kind,
            subject,
        })
    }
}

fn is_pull(subject: &str) -> bool {
    subject.starts_with("Merge remote-tracking") || subject.contains("' of ")
}

fn is_own_merge(action: &str, outcome: &str) -> bool {
    let is_local = |branch: &str| !REMOTES.iter().any(|remote| branch.contains(remote));
    outcome.starts_with("Merge made") && action.strip_prefix("merge ").is_some_and(is_local)
}

#[cfg(test)]
mod tests {
    use super::MoveKind::{Amended, Committed, Other, Rebased};
    use super::*;

    #[test]
    fn only_work_done_here_counts_as_a_commit() {
        for (message, kind) in [
            ("commit (initial): Start", Committed),
            ("commit: fix: a colon", Committed),
            ("commit (amend): Again", Amended),
            ("revert: Revert \"x\"", Committed),
            ("merge topic: Merge made by the 'ort' strategy.", Committed),
            ("pull --rebase (pick): Mine", Rebased),
            ("merge topic: Fast-forward", Other),
            (
                "merge origin/main: Merge made by the 'ort' strategy.",
                Other,
            ),
            ("pull: Merge made by the 'ort' strategy.", Other),
            ("commit (merge): Merge branch 'main' of ../remote", Other),
            ("checkout: moving from main to commit", Other),
        ] {
            let line = format!("a b Some One <one@example.com> 17 +0100\t{message}");
            let found = Move::parse(&line).unwrap();
            assert_eq!(
                (found.old, found.new, found.at, found.kind),
                ("a", "b", 17, kind),
                "{message}"
            );
        }
    }
}
