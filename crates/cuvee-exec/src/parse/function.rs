//! A function's header, and the storage that it and its body declare.

use std::collections::HashMap;

use super::declaration::{Declarator, Shape};
use super::initializer::Static;
use super::lexer::{Cursor, Kind, Token};
use super::module::Definition;
use super::scope::{Binding, Scopes};
use super::syntax::Formal;
use super::{Body, Contents, Kernel, Param, ParseError, Parsed, Register, Symbol};
use crate::limits;

/// Parameters, each with whether it is declared as a register.
type Formals<'a> = Vec<(Declarator<'a>, bool)>;

pub(super) struct Header<'a> {
    pub name: Token<'a>,
    pub kernel: Option<Kernel>,
    params: Formals<'a>,
    results: Formals<'a>,
}

impl<'a> Cursor<'a> {
    pub fn function_header(&mut self) -> Parsed<Header<'a>> {
        let is_kernel = self.advance().text == ".entry";
        let results = if is_kernel { Vec::new() } else { self.formals()? };
        let name = self.take(Kind::Word, "a function's name")?;
        let params = self.formals()?;
        let mut kernel = Kernel { name: name.text.into(), ..Kernel::default() };
        while self.next.kind == Kind::Directive {
            self.function_directive(&mut kernel)?;
        }
        for (param, _) in params.iter().filter(|_| is_kernel) {
            let Shape { ty, align, .. } = param.shape;
            let (offset, size) = (kernel.param_bytes.next_multiple_of(align), param.bytes);
            let (name, is_array) = (param.name.text.into(), !param.bounds.is_empty());
            kernel.params.push(Param { name, offset, size, align, ty: ty.name, is_array });
            kernel.param_bytes = offset + size;
            if kernel.param_bytes > limits::PARAM_BYTES {
                return Err(self.too_large(param.name, "parameters", limits::PARAM_BYTES));
            }
        }
        Ok(Header { name, kernel: is_kernel.then_some(kernel), params, results })
    }

    fn formals(&mut self) -> Parsed<Formals<'a>> {
        let mut formals = Vec::new();
        if !self.eat("(") || self.eat(")") {
            return Ok(formals);
        }
        loop {
            let is_register = self.eat(".reg");
            if !is_register {
                self.expect(".param")?;
            }
            let shape = self.shape()?;
            formals.push((self.declarator(shape)?, is_register));
            if !self.eat(",") {
                return self.expect(")").map(|()| formals);
            }
        }
    }

    fn function_directive(&mut self, kernel: &mut Kernel) -> Parsed {
        let directive = self.advance();
        match directive.text {
            ".maxntid" => kernel.max_threads = Some(self.extents()?),
            ".reqntid" => kernel.required_threads = Some(self.extents()?),
            ".reqnctapercluster" => kernel.required_cluster = Some(self.extents()?),
            ".maxnreg" => kernel.max_registers = Some(self.count32("a register count")?),
            ".minnctapersm"
            | ".maxnctapersm"
            | ".maxclusterrank"
            | ".abi_preserve"
            | ".abi_preserve_control" => drop(self.count32("a count")?),
            ".noreturn" | ".explicitcluster" => {}
            ".pragma" => self.skip_past(";")?,
            other => {
                let message = format!("`{other:.80}` is not a directive for a function");
                return Err(self.error(directive.offset, message));
            }
        }
        Ok(())
    }

    fn extents(&mut self) -> Parsed<[u32; 3]> {
        let mut extents = [1; 3];
        for (axis, extent) in extents.iter_mut().enumerate() {
            if axis == 0 || self.eat(",") {
                *extent = self.count32("an extent")?;
            }
        }
        Ok(extents)
    }

    #[cold]
    pub fn defined_twice(&self, name: Token<'_>) -> Box<ParseError> {
        self.error(name.offset, format!("`{:.80}` is defined twice", name.text))
    }
}

#[derive(Default)]
pub(super) struct ParsedFunction<'a> {
    pub body: Body<'a>,
    pub statics: Vec<Static>,
    pub uses: Vec<Symbol>,
    pub addresses_taken: Vec<u32>,
    pub calls_indirectly: bool,
}

pub(super) struct FunctionParser<'p, 'a> {
    pub cursor: &'p mut Cursor<'a>,
    pub contents: &'p Contents,
    /// Its counters advance as the body declares variables.
    pub definition: Definition,
    /// False on the first pass, which only checks the instructions.
    pub keep_instructions: bool,
    pub scopes: Scopes<'a>,
    pub parsed: ParsedFunction<'a>,
    /// The frame bytes that the open blocks use.
    pub frame_top: u32,
    next_register: u32,
    /// The place to report for the latest `.loc`, and for each earlier one.
    pub source: Option<(u32, u32)>,
    pub sources: HashMap<[u32; 3], (u32, u32)>,
    /// A bit for each byte that the next load uses, if a pragma has said so.
    pub used_bytes: Option<u64>,
}

impl<'p, 'a> FunctionParser<'p, 'a> {
    pub fn new(
        cursor: &'p mut Cursor<'a>,
        contents: &'p Contents,
        definition: Definition,
        keep_instructions: bool,
    ) -> Self {
        Self {
            cursor,
            contents,
            definition,
            keep_instructions,
            scopes: Scopes::default(),
            parsed: ParsedFunction::default(),
            frame_top: 0,
            next_register: 0,
            used_bytes: None,
            source: None,
            sources: HashMap::new(),
        }
    }

    pub fn parse(mut self, header: &Header<'a>) -> Parsed<ParsedFunction<'a>> {
        if let Some(kernel) = &header.kernel {
            for ((declarator, _), param) in header.params.iter().zip(&kernel.params) {
                let symbol = Symbol::Param(param.offset as u32);
                self.declare(declarator.name, None, Binding::Symbol(symbol))?;
            }
        } else {
            self.parsed.body.results = self.declare_formals(&header.results)?;
            self.parsed.body.params = self.declare_formals(&header.params)?;
        }
        self.block()?;
        if let Some(name) = self.scopes.first_unresolved() {
            return Err(self
                .cursor
                .error(name.offset, format!("`{:.80}` is not declared", name.text)));
        }
        self.parsed.body.labels = self.scopes.labels;
        let mut seen = std::collections::HashSet::new();
        self.parsed.uses.retain(|&symbol| seen.insert(symbol));
        self.parsed.uses.shrink_to_fit();
        Ok(self.parsed)
    }

    fn declare_formals(&mut self, formals: &Formals<'a>) -> Parsed<Vec<Formal>> {
        let declare = |(declarator, is_register): &(Declarator<'a>, bool)| {
            let (offset, bytes) = self.reserve(declarator)?;
            let register = if *is_register {
                if bytes as usize != declarator.shape.ty.bytes().min(8) {
                    let message = "a register parameter must be a scalar of at most 64 bits".into();
                    return Err(self.cursor.error(declarator.name.offset, message));
                }
                Some(self.declare_registers(declarator.name, declarator.shape, None)?)
            } else {
                self.declare(
                    declarator.name,
                    None,
                    Binding::Symbol(Symbol::Frame { offset, bytes }),
                )?;
                None
            };
            Ok(Formal { place: offset..offset + bytes, register })
        };
        formals.iter().map(declare).collect()
    }

    /// Makes room in the frame, and returns its offset and size.
    pub fn reserve(&mut self, declarator: &Declarator<'a>) -> Parsed<(u32, u32)> {
        let offset = (self.frame_top as usize).next_multiple_of(declarator.shape.align);
        if offset + declarator.bytes > limits::STACK_BYTES {
            return Err(self.cursor.too_large(
                declarator.name,
                "local memory",
                limits::STACK_BYTES,
            ));
        }
        self.frame_top = (offset + declarator.bytes) as u32;
        let body = &mut self.parsed.body;
        body.frame_bytes = body.frame_bytes.max(self.frame_top);
        body.frame_align = body.frame_align.max(declarator.shape.align as u32);
        Ok((offset as u32, declarator.bytes as u32))
    }

    pub fn declare(&mut self, name: Token<'a>, count: Option<u32>, binding: Binding) -> Parsed {
        let fresh = self.scopes.declare(name.text, count, binding);
        if fresh { Ok(()) } else { Err(self.cursor.defined_twice(name)) }
    }

    pub fn declare_registers(
        &mut self,
        name: Token<'a>,
        shape: Shape,
        count: Option<u32>,
    ) -> Parsed<Register> {
        let width = shape.vector as u32 * shape.ty.bits.div_ceil(64);
        let first = Register { id: self.next_register, bits: shape.ty.bits.min(64) };
        let end = count.unwrap_or(1).checked_mul(width).and_then(|n| n.checked_add(first.id));
        self.next_register =
            end.ok_or_else(|| self.cursor.error(name.offset, "too many registers".into()))?;
        self.declare(name, count, Binding::Registers { first, width })?;
        Ok(first)
    }
}
