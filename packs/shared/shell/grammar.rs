//! Nesting tokens into a tree, by having tree-sitter-bash parse their outline.

use std::collections::HashMap;

use tree_sitter::{Node, Parser};

use super::token::{Token, TokenKind};
use super::{Command, CommandKind, ListBuilder, Operator, ParseError, Script};

pub(super) fn assemble(tokens: Vec<Token>) -> Result<Script, ParseError> {
    let is_flat =
        |token: &Token| matches!(token.kind, TokenKind::Command(_) | TokenKind::Operator(_));
    if tokens.iter().all(is_flat) {
        let mut builder = ListBuilder::default();
        tokens
            .into_iter()
            .try_for_each(|token| add(&mut builder, token))?;
        return builder.finish();
    }
    let (outline, mut lowering) = Lowering::of(tokens);
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .expect("the grammar suits this tree-sitter");
    let tree = parser
        .parse(outline, None)
        .filter(|tree| !tree.root_node().has_error());
    lowering.script(&children(
        tree.as_ref().ok_or(ParseError::Syntax)?.root_node(),
    ))
}

fn add(builder: &mut ListBuilder, token: Token) -> Result<(), ParseError> {
    let redirects = token.redirects;
    match token.kind {
        TokenKind::Command(kind) => builder.command(
            named(token.function, Command { kind, redirects }),
            token.negated,
        ),
        TokenKind::Operator(operator) => builder.operator(operator),
        _ => Err(ParseError::Syntax),
    }
}

/// tree-sitter takes only some commands as a function's body, so it is not shown functions.
fn named(function: Option<String>, command: Command) -> Command {
    match function {
        Some(name) => CommandKind::Function {
            name,
            body: Box::new(command),
        }
        .into(),
        None => command,
    }
}

fn spelling(kind: &TokenKind) -> &'static str {
    match kind {
        TokenKind::Command(_) => "command",
        TokenKind::Operator(Operator::Background | Operator::End) => ";",
        // The builder sorts out precedence, and tree-sitter is slow on long pipelines.
        TokenKind::Operator(_) => "&&",
        TokenKind::Keyword(keyword) => keyword,
        TokenKind::For(..) => "for name in items ;",
        TokenKind::Case(_) => "case subject in",
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

struct Lowering {
    tokens: Vec<Option<Token>>,
    /// The number of the token that starts or ends at each offset of the outline.
    numbers: HashMap<usize, usize>,
}

impl Lowering {
    fn of(tokens: Vec<Token>) -> (String, Self) {
        let (mut outline, mut numbers) = (String::new(), HashMap::new());
        for (number, token) in tokens.iter().enumerate() {
            numbers.insert(outline.len(), number);
            outline.push_str(spelling(&token.kind));
            numbers.insert(outline.len(), number);
            outline.push(' ');
        }
        let tokens = tokens.into_iter().map(Some).collect();
        (outline, Self { tokens, numbers })
    }

    fn take(&mut self, offset: usize) -> Result<Token, ParseError> {
        let number = self.numbers.get(&offset).ok_or(ParseError::Syntax)?;
        self.tokens[*number].take().ok_or(ParseError::Syntax)
    }

    fn script(&mut self, nodes: &[Node<'_>]) -> Result<Script, ParseError> {
        let mut builder = ListBuilder::default();
        // A long `&&` chain is a deep tree, so it is unrolled without recursion.
        let mut pending: Vec<Node<'_>> = nodes.iter().rev().copied().collect();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "list" => pending.extend(children(node).into_iter().rev()),
                "command" if node.child_count() > 1 => return Err(ParseError::Syntax),
                "command" | ";" | "&&" => add(&mut builder, self.take(node.start_byte())?)?,
                _ if node.is_named() => {
                    let (command, negated) = self.compound(node)?;
                    builder.command(command, negated)?;
                }
                _ => {}
            }
        }
        builder.finish()
    }

    fn compound(&mut self, node: Node<'_>) -> Result<(Command, bool), ParseError> {
        let opener = self.take(node.start_byte())?;
        let parts = children(node);
        let (&last, head) = parts.split_last().ok_or(ParseError::Syntax)?;
        let kind = match opener.kind {
            TokenKind::Keyword("(") => CommandKind::Subshell(self.script(head)?),
            TokenKind::Keyword("{") => CommandKind::Group(self.script(head)?),
            TokenKind::Keyword("if") => self.conditional(head)?,
            TokenKind::Keyword("while" | "until") => CommandKind::While {
                condition: self.script(head)?,
                body: self.script(&children(last))?,
            },
            TokenKind::For(variable, items) => CommandKind::For {
                variable,
                items,
                body: self.script(&children(last))?,
            },
            TokenKind::Case(subject) => {
                let arms = head.iter().filter(|part| part.kind() == "case_item");
                let arms = arms.map(|arm| self.script(&children(*arm)[1..]));
                let arms = arms.collect::<Result<_, _>>()?;
                CommandKind::Case { subject, arms }
            }
            _ => return Err(ParseError::Syntax),
        };
        let redirects = self.take(node.end_byte())?.redirects;
        Ok((
            named(opener.function, Command { kind, redirects }),
            opener.negated,
        ))
    }

    fn conditional(&mut self, parts: &[Node<'_>]) -> Result<CommandKind, ParseError> {
        let first_clause = parts
            .iter()
            .position(|part| part.kind().ends_with("_clause"));
        let (own, clauses) = parts.split_at(first_clause.unwrap_or(parts.len()));
        let (mut branches, mut otherwise) = (vec![self.branch(own)?], Script::default());
        for clause in clauses {
            match clause.kind() {
                "elif_clause" => branches.push(self.branch(&children(*clause))?),
                _ => otherwise = self.script(&children(*clause))?,
            }
        }
        Ok(CommandKind::If {
            branches,
            otherwise,
        })
    }

    fn branch(&mut self, parts: &[Node<'_>]) -> Result<(Script, Script), ParseError> {
        let then = parts.iter().position(|part| part.kind() == "then");
        let (condition, body) = parts.split_at(then.ok_or(ParseError::Syntax)?);
        Ok((self.script(condition)?, self.script(body)?))
    }
}
