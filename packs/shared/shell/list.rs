//! Assembling commands and the operators between them into a script.

use std::mem;

use super::{Command, Joint, List, ParseError, Pipeline, Script, reserve_first};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Pipe,
    And,
    Or,
    /// `;` or a line end.
    End,
    Background,
}

#[derive(Default)]
pub(crate) struct ListBuilder {
    script: Script,
    list: List,
    pipeline: Pipeline,
    after_command: bool,
}

impl ListBuilder {
    pub(crate) fn command(&mut self, command: Command, negated: bool) -> Result<(), ParseError> {
        if mem::replace(&mut self.after_command, true) {
            return Err(ParseError::Syntax);
        }
        self.pipeline.negated ^= negated;
        reserve_first(&mut self.pipeline.commands).push(command);
        Ok(())
    }

    pub(crate) fn operator(&mut self, operator: Operator) -> Result<(), ParseError> {
        if !mem::take(&mut self.after_command) {
            return Err(ParseError::Syntax);
        }
        if operator != Operator::Pipe {
            reserve_first(&mut self.list.pipelines).push(mem::take(&mut self.pipeline));
        }
        match operator {
            Operator::Pipe => {}
            Operator::And => self.pipeline.joint = Joint::And,
            Operator::Or => self.pipeline.joint = Joint::Or,
            Operator::End | Operator::Background => {
                self.list.background = operator == Operator::Background;
                self.script.lists.push(mem::take(&mut self.list));
            }
        }
        Ok(())
    }

    pub(crate) fn after_command(&self) -> bool {
        self.after_command
    }

    pub(crate) fn finish(mut self) -> Result<Script, ParseError> {
        if !self.pipeline.commands.is_empty() || !self.list.pipelines.is_empty() {
            self.operator(Operator::End)?;
        }
        Ok(self.script)
    }
}
