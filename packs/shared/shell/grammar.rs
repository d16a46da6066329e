//! Nesting tokens into a tree. `token` has matched each opener with its closer, and bounded the depth.

use super::token::{Token, TokenKind};
use super::{Arm, Command, CommandKind, ListBuilder, ParseError, Script};

type Tokens = std::vec::IntoIter<Token>;

pub(super) fn assemble(tokens: Vec<Token>) -> Result<Script, ParseError> {
    Ok(script(&mut tokens.into_iter(), &[])?.script)
}

/// A script, with the keyword that ended it and the token that held that keyword.
struct Section {
    script: Script,
    end: Option<(&'static str, Token)>,
}

/// Reads up to one of the keywords in `ends` or, if there are none, to the last token.
fn script(tokens: &mut Tokens, ends: &[&str]) -> Result<Section, ParseError> {
    let mut builder = ListBuilder::default();
    let end = loop {
        let Some(token) = tokens.next() else {
            break ends.is_empty().then_some(None).ok_or(ParseError::Syntax)?;
        };
        let mut command = match token.kind {
            TokenKind::Keyword(word) if ends.contains(&word) => break Some((word, token)),
            TokenKind::Operator(operator) => {
                builder.operator(operator)?;
                continue;
            }
            TokenKind::Command(kind) => Command {
                kind,
                redirects: token.redirects,
            },
            opener => compound(opener, tokens)?,
        };
        if let Some(name) = token.function {
            let body = Box::new(command);
            command = CommandKind::Function { name, body }.into();
        }
        builder.command(command, token.negated)?;
    };
    let script = builder.finish()?;
    Ok(Section { script, end })
}

fn compound(opener: TokenKind, tokens: &mut Tokens) -> Result<Command, ParseError> {
    // Those of the last keyword read, which is the closing one.
    let mut redirects = Vec::new();
    let mut until = |ends: &[&str]| {
        let Section { script, end } = script(tokens, ends)?;
        let (keyword, token) = end.ok_or(ParseError::Syntax)?;
        redirects = token.redirects;
        Ok::<_, ParseError>((script, keyword))
    };
    let kind = match opener {
        TokenKind::Keyword("(") => CommandKind::Subshell(until(&[")"])?.0),
        TokenKind::Keyword("{") => CommandKind::Group(until(&["}"])?.0),
        TokenKind::Keyword("if") => {
            let (mut branches, mut next) = (Vec::new(), "elif");
            while next == "elif" {
                let ((condition, _), body) = (until(&["then"])?, until(&["elif", "else", "fi"])?);
                branches.push((condition, body.0));
                next = body.1;
            }
            let otherwise = if next == "else" {
                until(&["fi"])?.0
            } else {
                Script::default()
            };
            CommandKind::If {
                branches,
                otherwise,
            }
        }
        TokenKind::Keyword(word @ ("while" | "until")) => CommandKind::While {
            until: word == "until",
            condition: until(&["do"])?.0,
            body: until(&["done"])?.0,
        },
        TokenKind::For(variable, items) if until(&["do"])?.0.lists.is_empty() => {
            let body = until(&["done"])?.0;
            CommandKind::For {
                variable,
                items,
                body,
            }
        }
        TokenKind::Case(subject, patterns) => {
            let (mut arms, mut patterns) = (Vec::new(), patterns.into_iter());
            while until(&["pattern)", "esac"])?.1 != "esac" {
                let (body, end) = until(&[";;", ";&", "esac"])?;
                arms.push(Arm {
                    patterns: patterns.next().ok_or(ParseError::Syntax)?,
                    body,
                    goes_on: end == ";&",
                });
                if end == "esac" {
                    break;
                }
            }
            CommandKind::Case { subject, arms }
        }
        _ => return Err(ParseError::Syntax),
    };
    Ok(Command { kind, redirects })
}
