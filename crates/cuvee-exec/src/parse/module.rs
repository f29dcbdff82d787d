//! A parsed module, and what it tells about itself.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::function::FunctionParser;
use super::initializer::Initializer;
use super::lexer::Cursor;
use super::{Body, ParseError, Symbol, top_level};
use crate::limits;

/// A PTX module. Cloning it is cheap.
#[derive(Clone)]
pub struct Module(Arc<(String, Contents)>);

/// A kernel's signature and launch bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// Its name, mangled if the source's was.
    pub name: String,
    /// Its parameters, in order.
    pub params: Vec<Param>,
    /// The end of its last parameter.
    pub param_bytes: usize,
    /// The shared memory that it and the functions it calls declare.
    pub static_shared_bytes: usize,
    /// The local memory that each thread needs for the kernel's own body.
    pub local_bytes: usize,
    /// `.maxntid`: a block may have as many threads as this shape.
    pub max_threads: Option<[u32; 3]>,
    /// `.reqntid`: the shape that a block must have.
    pub required_threads: Option<[u32; 3]>,
    /// `.reqnctapercluster`: the shape that a cluster must have.
    pub required_cluster: Option<[u32; 3]>,
    /// `.maxnreg`.
    pub max_registers: Option<u32>,
}

/// A kernel's parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// Its name in the PTX.
    pub name: String,
    /// Its offset among the parameter bytes.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
    /// Its PTX type, or its elements': `u64`, `f32`, `b8`.
    pub ty: &'static str,
    /// Whether it is an array, as a struct passed by value is.
    pub is_array: bool,
}

/// A variable that lives as long as its module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Where it lives.
    pub space: VariableSpace,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
}

/// Where a [`Variable`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableSpace {
    /// `__device__`
    Global,
    /// `__constant__`
    Const,
    /// `__managed__`
    Managed,
}

#[derive(Clone, Debug)]
pub(crate) struct SharedVariable {
    pub name: String,
    /// 0 for the dynamic array.
    pub bytes: usize,
    pub align: usize,
}

/// What is needed to parse a function again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    /// Where its `.entry` or `.func` is.
    pub offset: usize,
    /// The indices that the first variables declared inside it have.
    pub first_variable: u32,
    pub first_shared: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub line: u32,
    pub definition: Option<Definition>,
    /// The function that this is another name for.
    pub alias: Option<u32>,
    pub is_kernel: bool,
    /// The functions and shared variables that its body names.
    pub uses: Vec<Symbol>,
    pub calls_indirectly: bool,
    pub address_taken: bool,
}

impl Function {
    pub fn is_defined(&self) -> bool {
        self.definition.is_some() || self.alias.is_some()
    }
}

#[derive(Default)]
pub(crate) struct Contents {
    pub version: (u32, u32),
    pub target: String,
    pub kernels: Vec<Kernel>,
    /// Each kernel's function.
    pub entries: Vec<u32>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub initializers: Vec<Initializer>,
    /// Variables that are declared `.extern` and never defined.
    pub undefined: HashSet<u32>,
    pub shared: Vec<SharedVariable>,
    /// Names at module scope, each with the offset at which it became visible.
    pub names: HashMap<String, (Symbol, usize)>,
    pub kernel_indices: HashMap<String, usize>,
    pub files: HashMap<u32, String>,
}

impl Contents {
    /// Whether a `.file` is part of a library, so that the line that called into it says more.
    pub fn is_library_file(&self, file: u32) -> bool {
        let in_headers = |path: &String| path.split(['/', '\\']).any(|part| part == "include");
        self.files.get(&file).is_some_and(in_headers)
    }
}

impl Module {
    /// Parses PTX, up to its first NUL if it has one.
    ///
    /// # Errors
    ///
    /// Gives the line and column of bad syntax, an unknown operation, an undeclared name, or
    /// something past the [`limits`].
    pub fn parse(text: &[u8]) -> Result<Self, ParseError> {
        if text.len() > limits::MODULE_BYTES {
            let (size, limit) = (text.len(), limits::MODULE_BYTES);
            let message = format!("{size} bytes exceed the limit of {limit} for a module");
            return Err(ParseError { line: 1, column: 1, message });
        }
        let text = std::ffi::CStr::from_bytes_until_nul(text).map_or(text, |text| text.to_bytes());
        let text = String::from_utf8_lossy(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text));
        let contents = top_level::parse(&text).map_err(|error| *error)?;
        Ok(Self(Arc::new((text.into_owned(), contents))))
    }

    /// The PTX version that it declares, major and minor.
    pub fn version(&self) -> (u32, u32) {
        self.contents().version
    }

    /// Its target, such as `sm_90a`.
    pub fn target(&self) -> &str {
        &self.contents().target
    }

    /// The number in its target, such as 90.
    pub fn sm(&self) -> u32 {
        self.target().trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(u32::MAX)
    }

    /// Its kernels, in the order of the text.
    pub fn kernels(&self) -> &[Kernel] {
        &self.contents().kernels
    }

    /// The index of the kernel with this name.
    pub fn kernel_index(&self, name: &str) -> Option<usize> {
        self.contents().kernel_indices.get(name).copied()
    }

    /// Every global, constant and managed variable that it declares, those inside functions too.
    pub fn variables(&self) -> &[Variable] {
        &self.contents().variables
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.0.1
    }

    /// The body of a function, if the module defines it.
    pub(crate) fn body(&self, function: u32) -> Option<Body<'_>> {
        let (text, contents) = &*self.0;
        let function = &contents.functions[function as usize];
        let definition = function.definition?;
        let mut cursor = Cursor::new(text, definition.offset, function.line);
        let header = cursor.function_header().ok()?;
        let parser = FunctionParser::new(&mut cursor, contents, definition, true);
        parser.parse(&header).ok().map(|parsed| parsed.body)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module")
            .field("target", &self.target())
            .field("kernels", &self.kernels().len())
            .finish_non_exhaustive()
    }
}
