//! The statements inside a function.

use std::borrow::Cow;

use super::function::FunctionParser;
use super::initializer::Static;
use super::lexer::{Kind, Token};
use super::scope::Binding;
use super::{Instruction, Label, Operand, Parsed, Position, Symbol, vocabulary};
use crate::limits;

impl<'a> FunctionParser<'_, 'a> {
    pub fn block(&mut self) -> Parsed {
        self.cursor.descend()?;
        self.cursor.expect("{")?;
        self.scopes.open();
        let frame_top = self.frame_top;
        while !self.cursor.eat("}") {
            match self.cursor.next.text {
                "{" => self.block()?,
                ".loc" => self.location()?,
                ".pragma" => self.pragma()?,
                ";" => self.cursor.skip_past(";")?,
                ".reg" | ".local" | ".param" | ".shared" | ".global" | ".const" | ".extern" => {
                    self.declarations()?;
                }
                _ => self.label_or_instruction()?,
            }
        }
        self.frame_top = frame_top;
        self.scopes.close();
        self.cursor.ascend();
        Ok(())
    }

    fn declarations(&mut self) -> Parsed {
        self.cursor.eat(".extern");
        let space = self.cursor.advance().text;
        let shape = self.cursor.shape()?;
        loop {
            match space {
                ".reg" => {
                    let name = self.cursor.take(Kind::Word, "a register's name")?;
                    let mut count = None;
                    if self.cursor.eat("<") {
                        count = Some(self.cursor.count32("a register count")?);
                        self.cursor.expect(">")?;
                    }
                    self.declare_registers(name, shape, count)?;
                }
                ".local" | ".param" => {
                    let declarator = self.cursor.declarator(shape)?;
                    let (offset, bytes) = self.reserve(&declarator)?;
                    let binding = Binding::Symbol(Symbol::Frame { offset, bytes });
                    self.declare(declarator.name, None, binding)?;
                }
                _ => self.static_variable(space, shape)?,
            }
            if !self.cursor.eat(",") {
                return self.cursor.expect(";");
            }
        }
    }

    fn static_variable(&mut self, space: &str, shape: super::declaration::Shape) -> Parsed {
        let (scopes, contents) = (&self.scopes, self.contents);
        let resolve = |name: &str| match scopes.find(name) {
            Some(Binding::Symbol(symbol)) => Some(symbol),
            _ => contents.names.get(name).map(|entry| entry.0),
        };
        let (name, variable) = self.cursor.static_variable(space, shape, &resolve)?;
        let (counter, symbol): (_, fn(u32) -> Symbol) = match variable {
            Static::Variable(..) => (&mut self.definition.first_variable, Symbol::Variable),
            Static::Shared(_) => (&mut self.definition.first_shared, Symbol::Shared),
        };
        let binding = Binding::Symbol(symbol(*counter));
        *counter += 1;
        self.parsed.statics.push(variable);
        self.declare(name, None, binding)
    }

    fn place(&mut self) -> Parsed<[u32; 3]> {
        let cursor = &mut *self.cursor;
        Ok([
            cursor.count32("a file number")?,
            cursor.count32("a line")?,
            cursor.count32("a column")?,
        ])
    }

    /// `.loc`. Code inlined from a library is reported at the user's line that called it.
    fn location(&mut self) -> Parsed {
        self.cursor.advance();
        let place = self.place()?;
        let mut source = (place[0], place[1]);
        while self.cursor.eat(",") {
            if self.cursor.eat("inlined_at") {
                let caller = self.place()?;
                let caller = self.sources.get(&caller).copied().unwrap_or((caller[0], caller[1]));
                if self.contents.is_library_file(source.0)
                    && !self.contents.is_library_file(caller.0)
                {
                    source = caller;
                }
            } else {
                self.cursor.expect("function_name")?;
                self.cursor.advance();
                self.cursor.addend()?;
            }
        }
        // Line 0 marks code that the compiler moved; the last real line is the best guess.
        if self.keep_instructions && source.1 != 0 {
            self.sources.insert(place, source);
            self.source = Some(source);
        }
        Ok(())
    }

    fn label_or_instruction(&mut self) -> Parsed {
        let position = Position { line: self.cursor.line(), source: self.source };
        let mut guard = None;
        if self.cursor.eat("@") {
            let negated = self.cursor.eat("!");
            guard = Some((self.predicate()?, negated));
        }
        let word = self.cursor.take(Kind::Word, "an instruction, a declaration or `}`")?;
        if guard.is_none() && self.cursor.eat(":") {
            return self.label(word);
        }
        let operation = word.text.split('.').next().unwrap_or_default();
        if !vocabulary::is_operation(operation) {
            let message = format!("`{operation:.80}` is not a PTX instruction");
            return Err(self.cursor.error(word.offset, message));
        }
        let mut opcode = Cow::Borrowed(word.text);
        while self.cursor.next.kind == Kind::Directive {
            opcode.to_mut().push_str(self.cursor.advance().text);
        }
        if opcode.len() > limits::OPCODE_BYTES {
            return Err(self.cursor.too_large(word, "an opcode", limits::OPCODE_BYTES));
        }
        let is_call = operation == "call";
        let mut operands = self.operands(";", is_call)?;
        if let (Some(used), "ld", [Operand::Vector(elements), ..]) =
            (self.used_bytes.take(), operation, &mut operands[..])
        {
            drop_unused(&opcode, used, elements);
        }
        self.note_functions(is_call, &operands);
        if self.keep_instructions {
            self.parsed.body.instructions.push(Instruction { opcode, guard, operands, position });
        }
        Ok(())
    }

    /// Only one pragma matters: a compiler that widens a load says which bytes the source reads.
    fn pragma(&mut self) -> Parsed {
        self.cursor.advance();
        let mask = self.cursor.next.text.trim_matches('"').strip_prefix("used_bytes_mask");
        self.used_bytes = mask.and_then(|mask| match mask.trim().strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => mask.trim().parse().ok(),
        });
        self.cursor.skip_past(";")
    }

    fn note_functions(&mut self, is_call: bool, operands: &[Operand<'a>]) {
        for operand in operands {
            match *operand {
                Operand::Symbol(callee @ Symbol::Function(_), _) if is_call => {
                    self.parsed.uses.push(callee);
                }
                Operand::Symbol(Symbol::Function(index), _) => {
                    self.parsed.addresses_taken.push(index)
                }
                Operand::Register(_) if is_call => self.parsed.calls_indirectly = true,
                _ => {}
            }
        }
    }

    fn label(&mut self, name: Token<'a>) -> Parsed {
        let label = if self.cursor.eat(".branchtargets") {
            let first = self.scopes.labels.len() as u32;
            loop {
                self.scopes.use_label(self.cursor.take(Kind::Word, "a label")?);
                if !self.cursor.eat(",") {
                    break self.cursor.expect(";")?;
                }
            }
            Label::Table(first..self.scopes.labels.len() as u32)
        } else if self.cursor.eat(".callprototype") || self.cursor.eat(".calltargets") {
            self.cursor.skip_past(";")?;
            Label::Prototype
        } else {
            Label::Code(self.parsed.body.instructions.len() as u32)
        };
        let fresh = self.scopes.define_label(name.text, label);
        if fresh { Ok(()) } else { Err(self.cursor.defined_twice(name)) }
    }
}

/// Puts `_` for each element of a load that has no used byte.
fn drop_unused(opcode: &str, used: u64, elements: &mut [Operand<'_>]) {
    let bits = opcode.rsplit(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok());
    let Some(bits @ (8_u32 | 16 | 32 | 64)) = bits.filter(|_| opcode.contains(".v")) else {
        return;
    };
    for (element, first) in elements.iter_mut().zip((0..64).step_by(bits as usize / 8)) {
        if (used >> first).trailing_zeros() >= bits / 8 {
            *element = Operand::Sink;
        }
    }
}
