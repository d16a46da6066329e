//! Making one reply of several packs' replies.

use serde_json::{Map, Value};

use super::reply::{Reply, add_line};

/// The gravest verdict wins. Reasons, context and notices are joined, each under its pack's name.
/// Of the rewrites the last holds, since each pack saw the one before.
pub fn merge<'a>(replies: impl IntoIterator<Item = (&'a str, Reply)>) -> Reply {
    let has_words = |(_, reply): &(&str, Reply)| reply.explanation().is_some();
    let replies: Vec<_> = replies.into_iter().collect();
    let several_speak = replies.iter().filter(|it| has_words(it)).count() > 1;
    let mut merged = Reply::silent();
    for (pack, reply) in replies {
        let signed = |text: String| {
            if several_speak && !text.starts_with(pack) {
                return format!("{pack}: {text}");
            }
            text
        };
        if let Some((verdict, reason)) = reply.verdict {
            merged.verdict = Some(match merged.verdict {
                Some((first, said)) => {
                    (first.max(verdict), format!("{said}\n\n{}", signed(reason)))
                }
                None => (verdict, signed(reason)),
            });
        }
        for (slot, text) in [
            (&mut merged.context, reply.context),
            (&mut merged.notice, reply.notice),
        ] {
            if let Some(text) = text {
                add_line(slot, signed(text));
            }
        }
        merged.new_input = reply.new_input.or(merged.new_input);
        merged.new_output = reply.new_output.or(merged.new_output);
        lay_over(&mut merged.extra, reply.extra);
    }
    merged
}

/// A later script's field wins, unless the earlier one was a refusal.
fn lay_over(under: &mut Map<String, Value>, over: Map<String, Value>) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(old), _) if *old == false || old["behavior"] == "deny" => {}
            (Some(Value::Object(old)), Value::Object(new)) => lay_over(old, new),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::shared::agent::reply::Verdict;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn the_gravest_verdict_wins_and_no_words_are_lost(kinds in prop::collection::vec(0..4usize, 2..5)) {
            let packs = ["a", "b", "c", "d"];
            let reply = |pack: &str, kind: usize| match kind {
                0 => Reply::silent(),
                1 => Reply::ask(format!("why {pack}")),
                2 => Reply::block(format!("why {pack}")),
                _ => Reply::deny(format!("why {pack}")),
            }.with_notice("hello");
            let each = || packs.into_iter().zip(kinds.iter().copied());
            let merged = merge(each().map(|(pack, kind)| (pack, reply(pack, kind))));
            let gravest = [None, Some(Verdict::Ask), Some(Verdict::Block), Some(Verdict::Deny)];
            let (verdict, reason) = merged.verdict.unzip();
            prop_assert_eq!(verdict, gravest[*kinds.iter().max().unwrap()]);
            for (pack, kind) in each() {
                let (why, hello) = (format!("{pack}: why {pack}"), format!("{pack}: hello"));
                prop_assert_eq!(reason.as_ref().is_some_and(|it| it.contains(&why)), kind > 0);
                prop_assert!(merged.notice.as_ref().unwrap().contains(&hello));
            }
        }
    }
}
