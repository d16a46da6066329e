//! Cutting a script into simple commands, operators and the keywords around them.

use std::mem;

use super::heredoc::Heredoc;
use super::reader::Reader;
use super::word::{ends_word, in_name};
use super::{CommandKind, Operator, ParseError, Part, Redirect, Simple, Word, reserve_first};

pub(super) struct Token {
    pub kind: TokenKind,
    /// A `!` stands before it.
    pub negated: bool,
    /// It opens the body of this function.
    pub function: Option<String>,
    /// On a closing keyword, these are the redirects of the whole compound command.
    pub redirects: Vec<Redirect>,
}

pub(super) enum TokenKind {
    Command(CommandKind),
    Operator(Operator),
    Keyword(&'static str),
    For(String, Option<Vec<Word>>),
    /// With the patterns of each arm.
    Case(Word, Vec<Vec<Part>>),
}

const OPERATORS: &[(&str, Operator)] = &[
    ("&&", Operator::And),
    ("||", Operator::Or),
    ("|&", Operator::Pipe),
    ("|", Operator::Pipe),
    (";", Operator::End),
    ("&", Operator::Background),
];
const KEYWORDS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "while", "until", "for", "select", "do", "done", "case",
    "esac", "function", "time", "coproc", "{", "}", "!", "[[",
];

/// Among the closers, a loop that ends with its first command.
const SHORT_LOOP: &str = "";

struct Lexer<'r, 'a> {
    reader: &'r mut Reader<'a>,
    enclosed: bool,
    tokens: Vec<Token>,
    /// The keyword that each open compound command is waiting for.
    closers: Vec<&'static str>,
    /// The number of the token that began each open `case`.
    cases: Vec<usize>,
    /// Each with the numbers of its token and its redirect.
    heredocs: Vec<(Heredoc, usize, usize)>,
    negated: bool,
    function: Option<String>,
    after_command: bool,
}

pub(super) fn read(reader: &mut Reader<'_>, enclosed: bool) -> Result<Vec<Token>, ParseError> {
    let mut lexer = Lexer {
        reader,
        enclosed,
        tokens: Vec::new(),
        closers: Vec::new(),
        cases: Vec::new(),
        heredocs: Vec::new(),
        negated: false,
        function: None,
        after_command: false,
    };
    loop {
        lexer.reader.skip_blanks();
        lexer.end_short_loops()?;
        let may_end = lexer.closers.is_empty();
        match lexer.reader.peek() {
            None if may_end && !enclosed => return Ok(lexer.tokens),
            None => return Err(ParseError::Unclosed("bracket or block")),
            Some(_) if may_end && enclosed && lexer.reader.eat(")") => return Ok(lexer.tokens),
            Some(_) => lexer.token()?,
        }
    }
}

impl Lexer<'_, '_> {
    fn push(&mut self, kind: TokenKind, redirects: Vec<Redirect>) {
        self.after_command = matches!(kind, TokenKind::Command(_));
        self.tokens.push(Token {
            kind,
            negated: mem::take(&mut self.negated),
            function: self.function.take(),
            redirects,
        });
    }

    fn end_command(&mut self) {
        if self.after_command {
            self.push(TokenKind::Operator(Operator::End), Vec::new());
        }
    }

    /// Closes zsh's `for x (a b) command` where its one command ends.
    fn end_short_loops(&mut self) -> Result<(), ParseError> {
        while self.closers.last() == Some(&SHORT_LOOP)
            && self.after_command
            && self.reader.peek().is_none_or(|c| "\n;)}".contains(c))
        {
            self.closers.pop();
            self.closers.push("done");
            self.close("done")?;
        }
        Ok(())
    }

    fn token(&mut self) -> Result<(), ParseError> {
        // A blank line makes no token.
        if self.after_command || self.reader.peek() != Some('\n') {
            self.reader.count_token()?;
        }
        if self.reader.eat("\n") {
            self.end_command();
            return self.heredoc_bodies();
        }
        if let Some(end) = self.reader.eat_any(&[";;&", ";;", ";&"]) {
            self.divide(if end == ";;" { end } else { ";&" });
            return self.case_pattern();
        }
        if self.reader.zsh && self.reader.eat("&|") {
            self.push(TokenKind::Operator(Operator::Background), Vec::new());
            return Ok(());
        }
        if !self.reader.rest().starts_with("&>")
            && let Some((_, operator)) = OPERATORS.iter().find(|(text, _)| self.reader.eat(text))
        {
            self.push(TokenKind::Operator(*operator), Vec::new());
            return Ok(());
        }
        if let Some(sum) = self.arithmetic()? {
            return self.test(vec![sum]);
        }
        let keyword = self.reader.eat_any(&["(", ")"]);
        match keyword.or_else(|| self.eat_keyword(KEYWORDS)) {
            Some(keyword) => self.keyword(keyword),
            None => self.simple(),
        }
    }

    fn eat_keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let word = self.reader.rest().split(ends_word).next()?;
        let keyword = keywords.iter().find(|keyword| **keyword == word)?;
        self.reader.at += word.len();
        Some(keyword)
    }

    fn keyword(&mut self, keyword: &'static str) -> Result<(), ParseError> {
        self.reader.skip_blanks();
        match keyword {
            "!" => self.negated ^= true,
            "time" | "coproc" => drop(self.eat_keyword(&["-p"])),
            "(" => self.open(TokenKind::Keyword(keyword), ")")?,
            "{" => self.open(TokenKind::Keyword(keyword), "}")?,
            "if" => self.open(TokenKind::Keyword(keyword), "fi")?,
            "while" | "until" => self.open(TokenKind::Keyword(keyword), "done")?,
            "for" | "select" => self.for_header()?,
            "case" => self.case_header()?,
            "[[" => self.conditional()?,
            "function" => {
                let name = self.reader.word()?;
                self.eat_empty_brackets();
                self.function(&name)?;
            }
            "then" | "elif" | "else" | "do" => self.divide(keyword),
            _ => self.close(keyword)?,
        }
        Ok(())
    }

    fn open(&mut self, kind: TokenKind, closer: &'static str) -> Result<(), ParseError> {
        self.push(kind, Vec::new());
        self.closers.push(closer);
        self.reader.descend()
    }

    fn divide(&mut self, keyword: &'static str) {
        self.end_command();
        self.push(TokenKind::Keyword(keyword), Vec::new());
    }

    fn close(&mut self, keyword: &'static str) -> Result<(), ParseError> {
        if self.closers.pop() != Some(keyword) {
            return Err(ParseError::Syntax);
        }
        if keyword == "esac" {
            self.cases.pop();
        }
        self.reader.depth -= 1;
        self.end_command();
        self.push_with_redirects(TokenKind::Keyword(keyword))
    }

    fn push_with_redirects(&mut self, kind: TokenKind) -> Result<(), ParseError> {
        let mut redirects = Vec::new();
        while self.redirect(&mut redirects)? {}
        self.push(kind, redirects);
        self.after_command = true;
        Ok(())
    }

    fn test(&mut self, words: Vec<Word>) -> Result<(), ParseError> {
        self.push_with_redirects(TokenKind::Command(CommandKind::Test(words)))
    }

    fn arithmetic(&mut self) -> Result<Option<Word>, ParseError> {
        let start = self.reader.at;
        let parts = self.reader.arithmetic("((")?;
        let range = start..self.reader.at;
        Ok(parts.map(|parts| Word { range, parts }))
    }

    fn conditional(&mut self) -> Result<(), ParseError> {
        let mut words = Vec::new();
        while self.eat_keyword(&["]]"]).is_none() {
            if self.reader.at_word() {
                words.push(self.reader.word()?);
            } else if let Some(operator) = self.reader.eat_any(&["&&", "||", "(", ")", "|"]) {
                let parts = vec![Part::Text {
                    text: operator.into(),
                    quoted: false,
                }];
                let range = self.reader.at - operator.len()..self.reader.at;
                words.push(Word { range, parts });
            } else if self.reader.take_char().is_empty() {
                return Err(ParseError::Unclosed("`[[`"));
            }
        }
        self.test(words)
    }

    fn for_header(&mut self) -> Result<(), ParseError> {
        let (mut variable, mut items) = (String::new(), self.arithmetic()?.map(|sum| vec![sum]));
        if items.is_none() {
            variable.push_str(self.reader.take_while(in_name));
            self.reader.skip_lines();
        }
        if self.reader.zsh && self.reader.eat("(") {
            items = Some(self.reader.array()?);
        } else if self.eat_keyword(&["in"]).is_some() {
            let words = items.insert(Vec::new());
            self.reader.skip_blanks();
            while self.reader.at_word() {
                words.push(self.reader.word()?);
                self.reader.skip_blanks();
            }
        }
        self.reader.skip_blanks();
        self.reader.eat(";");
        let next = self.reader.rest().trim_start().split(ends_word).next();
        if self.reader.zsh && next != Some("do") {
            self.open(TokenKind::For(variable, items), SHORT_LOOP)?;
            self.divide("do");
            return Ok(());
        }
        self.open(TokenKind::For(variable, items), "done")
    }

    fn case_header(&mut self) -> Result<(), ParseError> {
        let subject = self.reader.word()?;
        self.reader.skip_lines();
        self.eat_keyword(&["in"]).ok_or(ParseError::Syntax)?;
        self.cases.push(self.tokens.len());
        self.open(TokenKind::Case(subject, Vec::new()), "esac")?;
        self.case_pattern()
    }

    fn case_pattern(&mut self) -> Result<(), ParseError> {
        self.reader.skip_blanks();
        if self.reader.eat("\n") {
            self.heredoc_bodies()?;
            self.reader.skip_lines();
        }
        if let Some(keyword) = self.eat_keyword(&["esac"]) {
            return self.close(keyword);
        }
        self.reader.eat("(");
        let mut parts = Vec::new();
        self.reader.balanced(&mut parts, '(', ')')?;
        match self.cases.last().map(|&at| &mut self.tokens[at].kind) {
            Some(TokenKind::Case(_, patterns)) => patterns.push(parts),
            _ => return Err(ParseError::Syntax),
        }
        self.push(TokenKind::Keyword("pattern)"), Vec::new());
        Ok(())
    }

    fn eat_empty_brackets(&mut self) -> bool {
        let inside = self.reader.rest().trim_start().strip_prefix('(');
        let after = inside.and_then(|inside| inside.trim_start().strip_prefix(')'));
        if let Some(after) = after {
            self.reader.at = self.reader.source.len() - after.len();
        }
        after.is_some()
    }

    fn function(&mut self, name: &Word) -> Result<(), ParseError> {
        self.function = Some(name.literal().ok_or(ParseError::Syntax)?);
        Ok(())
    }

    fn simple(&mut self) -> Result<(), ParseError> {
        let (mut simple, mut redirects) = (Simple::default(), Vec::new());
        loop {
            if self.redirect(&mut redirects)? {
            } else if !self.reader.at_word() || self.at_closing_brace() {
                break;
            } else if simple.words.is_empty()
                && let Some(assignment) = self.reader.assignment()?
            {
                simple.assignments.push(assignment);
            } else {
                reserve_first(&mut simple.words).push(self.reader.word()?);
            }
        }
        if let [name] = simple.words.as_slice()
            && self.eat_empty_brackets()
        {
            return self.function(name);
        }
        self.push(TokenKind::Command(CommandKind::Simple(simple)), redirects);
        Ok(())
    }

    /// zsh needs no `;` before it.
    fn at_closing_brace(&self) -> bool {
        self.reader.zsh && self.reader.rest().split(ends_word).next() == Some("}")
    }

    /// Skips blanks, and reads a redirect if one follows.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Result<bool, ParseError> {
        let Some((redirect, heredoc)) = self.reader.redirect()? else {
            return Ok(false);
        };
        let place = |heredoc| (heredoc, self.tokens.len(), redirects.len());
        self.heredocs.extend(heredoc.map(place));
        redirects.push(redirect);
        Ok(true)
    }

    fn heredoc_bodies(&mut self) -> Result<(), ParseError> {
        for (heredoc, token, redirect) in mem::take(&mut self.heredocs) {
            let body = heredoc.body(self.reader, self.enclosed)?;
            let redirects = self.tokens.get_mut(token).map(|token| &mut token.redirects);
            let owner = redirects.and_then(|redirects| redirects.get_mut(redirect));
            owner.ok_or(ParseError::Syntax)?.target = body;
        }
        Ok(())
    }
}
