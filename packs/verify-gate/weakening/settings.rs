//! Reading keys and their values from a config file of any format, by words and indentation.

/// A quoted string or a bare word of a config file.
pub(super) struct Word<'a> {
    pub line: usize,
    pub text: &'a str,
}

/// A key or a flag, with one of its values.
pub(super) struct Setting<'a> {
    pub line: usize,
    pub key: &'a str,
    pub value: &'a str,
}

pub(super) fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let is_code = |(_, line): &(usize, &str)| {
        !["#", "//", ";"]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    };
    (1..).zip(text.lines()).filter(is_code)
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub(super) fn split(line: usize, text: &str) -> impl Iterator<Item = Word<'_>> {
    let words = text
        .split([' ', '\t', '"', '\'', '`', ',', '=', '\\'])
        .map(|word| word.trim_matches(['[', ']', ':', ';']));
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(move |text| Word { line, text })
}

/// The words from a place in a line to the end of its value: the lines indented under it belong to it.
pub(super) fn value_words<'a>(
    line: usize,
    whole: &'a str,
    from: usize,
    later: impl Iterator<Item = (usize, &'a str)>,
) -> Vec<Word<'a>> {
    let rest = &whole[from..];
    if let Some(end) = rest.find(']').filter(|_| {
        rest.trim_start_matches([' ', ':', '=', '"', '\''])
            .starts_with('[')
    }) {
        return split(line, &rest[..end]).collect();
    }
    let under = later.take_while(|(_, text)| indent(text) > indent(whole));
    split(line, rest)
        .chain(under.flat_map(|(line, text)| split(line, text)))
        .collect()
}

/// The values of a key, in INI, TOML, JSON, YAML or code. Those of a coverage report do not count.
pub(super) fn values<'a>(text: &'a str, key: &'a str) -> Vec<Setting<'a>> {
    let mut found = Vec::new();
    let mut lines = code_lines(text);
    let mut other_section = None;
    while let Some((line, whole)) = lines.next() {
        other_section = other_section.filter(|outer| indent(whole) > *outer);
        if ["coverage:", "typecheck:", "optimizeDeps:", "deps:"]
            .iter()
            .any(|section| whole.contains(section))
        {
            other_section = Some(indent(whole));
        }
        if let Some(at) = whole.find(key)
            && other_section.is_none()
            && split(line, whole).any(|word| word.text.split(['.', '{']).any(|part| part == key))
        {
            let words = value_words(line, whole, at + key.len(), lines.clone());
            let words = words.into_iter().filter(|word| {
                !word.text.contains("configDefaults") && !word.text.contains("defaultExclude")
            });
            found.extend(words.map(|word| Setting::new(key, &word)));
        }
    }
    found
}

impl<'a> Setting<'a> {
    pub fn new(key: &'a str, value: &Word<'a>) -> Self {
        Self {
            line: value.line,
            key,
            value: value.text,
        }
    }

    /// One that says all by standing there.
    pub fn switch(line: usize, key: &'a str) -> Self {
        Self {
            line,
            key,
            value: "",
        }
    }
}
