//! Telling an edit of the logic from one of comments or layout, without keeping the text.

use serde::{Deserialize, Serialize};

use crate::shared::agent::{ChangeKind, Tool};
use crate::shared::text::stable_hash;

/// A longer replacement is taken for a change of logic unread, in bytes.
const MAX_REPLACEMENT: usize = 64 << 10;
/// How lines start that leave alone what the code works out: comments, imports, debugging and versions.
const IDLE_STARTS: &str = "//|#|/*|* |*/|-- |<!--|\"\"\"|import |from |use |using |print(|puts |console.log(\
    |println!|eprintln!|dbg!|fmt.Print|__version__|VERSION";
/// How lines of code start that have no punctuation to tell them from prose.
const CODE_STARTS: &str = "assert |elif |elsif |if |raise |return |unless |while ";

/// Hashes of the logic that an edit took out, and of the logic that it put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogicSwap(u64, u64);

impl LogicSwap {
    /// `None` unless the call replaces one piece of text with another.
    pub(super) fn of(tool: &Tool) -> Option<Self> {
        let Tool::Edit(changes) = tool else {
            return None;
        };
        match &changes.first().filter(|_| changes.len() == 1)?.kind {
            ChangeKind::Replace { old, new, .. } if old.len() + new.len() <= MAX_REPLACEMENT => {
                Some(Self(logic_of(old), logic_of(new)))
            }
            _ => None,
        }
    }

    pub(crate) fn changes_nothing(self) -> bool {
        self.0 == self.1
    }

    pub(crate) fn undoes(self, earlier: Self) -> bool {
        self == Self(earlier.1, earlier.0)
    }
}

fn logic_of(text: &str) -> u64 {
    let is_prose = |line: &str| {
        line.split(' ').count() > 4
            && !CODE_STARTS.split('|').any(|it| line.starts_with(it))
            && !line.contains(['(', '{', '[', '=', ';', '<', '>', '+', '*', '/'])
    };
    let lines = text.lines().map(str::trim);
    let lines = lines
        .filter(|line| !IDLE_STARTS.split('|').any(|it| line.starts_with(it)) && !is_prose(line));
    let code = lines.filter_map(|line| line.split(" // ").next()?.split("  # ").next());
    // Formatters add and take away all of these.
    let is_layout = |c: &char| c.is_whitespace() || ",;'\"".contains(*c);
    stable_hash(
        code.flat_map(str::chars)
            .filter(|c| !is_layout(c))
            .collect::<String>(),
    )
}
