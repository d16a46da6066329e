//! A change as a diff that is fit to show.

use std::time::Duration;

use similar::TextDiff;

use super::{FileChange, Held, History, shown};
use crate::shared::pack::List;
use crate::shared::secrets::mask;

const MAX_SHOWN_BYTES: u64 = 1 << 20;

impl History {
    /// A unified diff with its secrets masked, or one line in brackets that says why there is none.
    pub fn patch(&self, change: &FileChange) -> String {
        let listed = self.as_listed(&change.path);
        let is_secret = |list| List::of_guard(list).names(&listed);
        if ["secrets", "maybe-secrets"].into_iter().any(is_secret) {
            return "(a file of secrets: not shown)\n".into();
        }
        let versions: Vec<_> = change.versions().collect();
        if let [before, after] = versions[..]
            && before.id == after.id
        {
            return format!("(mode {:o} became {:o})\n", before.mode, after.mode);
        } else if versions.iter().any(|it| it.held == Held::Nowhere) {
            return "(no copy was kept)\n".into();
        }
        let texts = self.contents(&versions, MAX_SHOWN_BYTES).into_iter();
        let texts = texts.map(|it| String::from_utf8(it?).ok().filter(|it| !it.contains('\0')));
        let Some(texts) = texts.collect::<Option<Vec<_>>>() else {
            return "(binary, large or unreadable: not shown)\n".into();
        };
        let before = change.before.as_ref().and(texts.first());
        let after = change.after.as_ref().and(texts.last());
        let name = shown(&change.path);
        let label = |text: Option<_>, side| match text {
            Some(_) => format!("{side}/{}", name.trim_start_matches('/')),
            None => "/dev/null".to_owned(),
        };
        // Each side is masked whole, since a hunk may hold only the middle of a key.
        let [old, new] = [before, after].map(|text| text.map(|it| mask(it)).unwrap_or_default());
        if old == new && before != after && before.and(after).is_some() {
            return "(only a secret changed: not shown)\n".into();
        }
        let mut config = TextDiff::configure();
        let diff = config
            .timeout(Duration::from_secs(2))
            .diff_lines(&old, &new);
        let (from, to) = (label(before, "a"), label(after, "b"));
        diff.unified_diff().header(&from, &to).to_string()
    }
}
