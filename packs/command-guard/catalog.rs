//! Every rule by name, for `hookpack guard rules` and for checking the user's settings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::checks;
use super::config::Config;
use super::rulebook::{OPT_IN, Rulebook, Verdict, wildcard};
use crate::shared::pack::Context;

#[derive(Debug, Serialize)]
pub struct ListedRule {
    pub name: String,
    /// `ask`, `deny` or `off`, with the user's settings.
    pub answer: &'static str,
    /// Completes "it would ...".
    pub would: String,
}

/// The pack's rules and the user's own, in the order of their names.
pub fn rules(context: &Context) -> anyhow::Result<Vec<ListedRule>> {
    // A faulty setting keeps its default, as it does in the hook.
    let (config, _): (Config, _) = context.builtin.config(&context.config);
    let rulebook = Rulebook::new(context, &config.tools);
    let mut rules = BTreeMap::new();
    let mut add = |name: &str, default: Verdict, would: &str, is_on: bool| {
        rules.entry(name.to_owned()).or_insert_with(|| ListedRule {
            name: name.to_owned(),
            answer: match config.verdict(name, default).filter(|_| is_on) {
                Some(Verdict::Ask) => "ask",
                Some(Verdict::Deny) => "deny",
                None => "off",
            },
            would: would.to_owned(),
        });
    };
    for check in checks::ALL {
        add(check.name, check.verdict, check.would, true);
    }
    for file in rulebook.names()? {
        for rule in &rulebook.tool(&file)?.rules {
            let is_on = file != OPT_IN || config.opts_into(&rule.name);
            add(&rule.name, rule.verdict, &rule.would, is_on);
        }
    }
    Ok(rules.into_values().collect())
}

/// Whether an entry of `on`, `off` or `ask` covers a rule.
pub fn rule_matches(pattern: &str, rule: &str) -> bool {
    wildcard(pattern, rule)
}
