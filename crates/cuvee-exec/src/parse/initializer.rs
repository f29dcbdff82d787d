//! Variables that outlive a thread, and the values that they start with.

use super::declaration::{Declarator, Shape};
use super::lexer::{Cursor, Kind, Token};
use super::module::SharedVariable;
use super::{Number, Parsed, Symbol, Type, Variable, VariableSpace};
use crate::limits;

/// Bytes of an address, which is known only once the module is linked.
#[derive(Debug)]
pub(crate) struct Relocation {
    pub offset: usize,
    pub bytes: usize,
    pub symbol: Symbol,
    pub addend: u64,
    pub shift: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Initializer {
    /// Offsets and the bytes there. Gaps are not stored, so a short text never takes much memory.
    pub pieces: Vec<(usize, Vec<u8>)>,
    pub relocations: Vec<Relocation>,
}

pub(super) enum Static {
    Variable(Variable, Initializer),
    Shared(SharedVariable),
}

type Resolve<'r> = &'r dyn Fn(&str) -> Option<Symbol>;

struct Reader<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    resolve: Resolve<'c>,
    ty: Type,
    result: Initializer,
}

impl<'a> Cursor<'a> {
    /// One name of a `.global`, `.const` or `.shared` declaration.
    pub fn static_variable(
        &mut self,
        space: &str,
        shape: Shape,
        resolve: Resolve<'_>,
    ) -> Parsed<(Token<'a>, Static)> {
        let Declarator { name, mut bounds, mut bytes, .. } = self.declarator(shape)?;
        let align = shape.align;
        if space == ".shared" {
            if bytes > limits::SHARED_BYTES {
                return Err(self.too_large(name, "shared memory", limits::SHARED_BYTES));
            }
            let variable = SharedVariable { name: name.text.into(), bytes, align };
            return Ok((name, Static::Shared(variable)));
        }
        let mut result = Initializer::default();
        if self.eat("=") {
            bounds.extend((shape.vector > 1).then_some(shape.vector));
            let mut reader = Reader { cursor: self, resolve, ty: shape.ty, result };
            bytes = bytes.max(reader.value(&bounds, 0)?);
            result = reader.result;
            if bytes > limits::VARIABLE_BYTES {
                return Err(self.too_large(name, "a variable", limits::VARIABLE_BYTES));
            }
        }
        let space = match space {
            ".const" => VariableSpace::Const,
            _ if shape.managed => VariableSpace::Managed,
            _ => VariableSpace::Global,
        };
        let variable = Variable { name: name.text.into(), space, size: bytes, align };
        Ok((name, Static::Variable(variable, result)))
    }
}

impl Reader<'_, '_> {
    /// Reads the value of an array with these bounds at `offset`, and returns the bytes it covers.
    fn value(&mut self, bounds: &[usize], offset: usize) -> Parsed<usize> {
        let [bound, inner @ ..] = bounds else { return self.element(offset) };
        let stride = inner.iter().product::<usize>() * self.ty.bytes();
        self.cursor.expect("{")?;
        let mut count = 0;
        while !self.cursor.at("}") {
            let room =
                if *bound == 0 && inner.iter().all(|&n| n != 0) { usize::MAX } else { *bound };
            if count == room || offset + count * stride > limits::VARIABLE_BYTES {
                return Err(self.cursor.expected("`}`, since the array is full"));
            }
            self.value(inner, offset + count * stride)?;
            count += 1;
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.expect("}")?;
        Ok(count * stride)
    }

    fn element(&mut self, offset: usize) -> Parsed<usize> {
        let bytes = self.ty.bytes();
        if self.cursor.next.kind == Kind::Word {
            self.address(offset, 0)?;
            return Ok(bytes);
        }
        let mut value = self.cursor.constant()?;
        // `0xff00(x)` picks one byte of `x`.
        if let Number::Integer(mask @ 1..) = value
            && self.cursor.eat("(")
        {
            let shift = mask.trailing_zeros();
            value = Number::Integer(match self.cursor.next.kind {
                Kind::Word => self.address(offset, shift).map(|()| 0)?,
                _ => (self.cursor.integer()? & mask) >> shift,
            });
            self.cursor.expect(")")?;
        }
        let bits = u128::from(value.bits_as(self.ty)).to_le_bytes();
        match self.result.pieces.last_mut() {
            Some((start, piece)) if *start + piece.len() == offset => piece.extend(&bits[..bytes]),
            _ => self.result.pieces.push((offset, bits[..bytes].to_vec())),
        }
        Ok(bytes)
    }

    fn address(&mut self, offset: usize, shift: u32) -> Parsed {
        let mut name = self.cursor.advance();
        if name.text == "generic" && self.cursor.eat("(") {
            name = self.cursor.take(Kind::Word, "a variable")?;
            self.cursor.expect(")")?;
        }
        let Some(symbol @ (Symbol::Variable(_) | Symbol::Function(_))) = (self.resolve)(name.text)
        else {
            let message = format!("`{:.80}` is not a global variable or a function", name.text);
            return Err(self.cursor.error(name.offset, message));
        };
        let (addend, bytes) = (self.cursor.addend()?, self.ty.bytes().min(8));
        self.result.relocations.push(Relocation { offset, bytes, symbol, addend, shift });
        Ok(())
    }
}
