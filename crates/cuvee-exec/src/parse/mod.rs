//! PTX text to a [`Module`].
//!
//! A module keeps its text and only a summary of each function, so its size stays near the text's.
//! A body is parsed again when a kernel that needs it is first used.

mod body;
mod constant;
mod declaration;
mod function;
mod initializer;
mod lexer;
mod module;
mod operand;
mod scope;
mod syntax;
mod top_level;
mod types;
mod usage;
mod vocabulary;

pub(crate) use module::Contents;
pub use module::{Kernel, Module, Param, Variable, VariableSpace};
pub(crate) use syntax::{Body, Instruction, Label, Number, Operand, Position, Register, Symbol};
pub(crate) use types::{Class, Type};
pub(crate) use usage::Reach;

/// Why a text is not a PTX module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// The character in that line, from 1.
    pub column: u32,
    /// What is wrong there.
    pub message: String,
}

impl std::fmt::Display for ParseError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PTX line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T = ()> = Result<T, Box<ParseError>>;
