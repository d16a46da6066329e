//! The parameters of a PowerShell cmdlet.

use crate::command_guard::effect::Test;

const VALUED: &[&str] = &[
    "path",
    "literalpath",
    "filepath",
    "destination",
    "filter",
    "include",
    "exclude",
    "value",
    "pattern",
    "newname",
    "childpath",
    "outfile",
    "erroraction",
    "ea",
    "encoding",
    "itemtype",
    "totalcount",
    "tail",
    "head",
    "depth",
    "uri",
    "method",
    "body",
    "headers",
    "infile",
];

/// Parameter names ignore case, and may be cut short.
pub(super) struct Parameters<'a> {
    pub named: Vec<(String, Vec<&'a str>)>,
    pub positional: Vec<&'a str>,
}

impl<'a> Parameters<'a> {
    pub fn of(args: &'a [String]) -> Self {
        let (mut named, mut positional) = (Vec::<(String, Vec<&str>)>::new(), Vec::new());
        let mut wants_value = false;
        for arg in args {
            match (arg.strip_prefix('-'), named.last_mut()) {
                (Some(name), _) if name.starts_with(char::is_alphabetic) => {
                    let (name, value) = name
                        .split_once(':')
                        .map_or((name, None), |(name, value)| (name, Some(value)));
                    let name = name.to_lowercase();
                    wants_value = name.len() > 1
                        && VALUED.iter().any(|full| full.starts_with(&name))
                        && name != "file"
                        && value.is_none();
                    named.extend((value != Some("FALSE")).then(|| (name, Vec::from_iter(value))));
                }
                (_, Some((name, values))) if wants_value => {
                    values.push(arg);
                    // These take a list, whose commas are gone by now.
                    wants_value = matches!(&**name, "include" | "exclude");
                }
                _ => positional.push(arg.as_str()),
            }
        }
        Self { named, positional }
    }

    pub fn has(&self, full: &str) -> bool {
        self.named.iter().any(|(name, _)| full.starts_with(name))
    }

    pub fn values(&self, full: &str) -> Vec<&'a str> {
        let chosen = self.named.iter().filter(|(name, _)| full.starts_with(name));
        chosen
            .flat_map(|(_, values)| values.iter().copied())
            .collect()
    }

    /// The value given by name, or else the next positional one.
    pub fn take(&mut self, names: &[&str]) -> Option<&'a str> {
        let by_name = names.iter().find_map(|name| self.values(name).pop());
        by_name.or_else(|| (!self.positional.is_empty()).then(|| self.positional.remove(0)))
    }

    pub fn take_path(&mut self) -> Option<&'a str> {
        self.take(&["path", "literalpath", "filepath"])
    }

    /// The name tests of `-Filter`, `-Include` and `-Exclude`.
    pub fn name_tests(&self) -> Vec<Test> {
        let any = |full| Test::any_name(self.values(full));
        let excluded = any("exclude").map(|test| Test::Not(Box::new(test)));
        [any("filter"), any("include"), excluded]
            .into_iter()
            .flatten()
            .collect()
    }
}
