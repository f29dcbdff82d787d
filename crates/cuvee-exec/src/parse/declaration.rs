//! Declarations of variables, registers and parameters.

use super::lexer::{Cursor, Kind, Token};
use super::{Parsed, Type};
use crate::limits;

/// What comes between a state space and the names: `.align 16 .v4 .f32`.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub ty: Type,
    pub vector: usize,
    pub align: usize,
    pub managed: bool,
}

/// One declared name with its array bounds.
pub(super) struct Declarator<'a> {
    pub name: Token<'a>,
    pub shape: Shape,
    /// The bounds, outermost first. An empty pair of brackets is 0.
    pub bounds: Vec<usize>,
    pub bytes: usize,
}

impl<'a> Cursor<'a> {
    pub fn shape(&mut self) -> Parsed<Shape> {
        let (mut ty, mut vector, mut align, mut managed, mut pointer) = (None, 1, 1, false, false);
        while self.next.kind == Kind::Directive {
            let token = self.advance();
            match token.text {
                ".align" => {
                    let value = self.count("an alignment", 1 << 16)?;
                    if !value.is_power_of_two() {
                        let message = format!("the alignment {value} is not a power of two");
                        return Err(self.error(token.offset, message));
                    }
                    // After `.ptr`, it describes what is pointed to.
                    align = if pointer { align } else { value };
                }
                ".attribute" => {
                    self.expect("(")?;
                    managed |= self.at(".managed");
                    let has_arguments = self.at(".unified");
                    self.skip_past(")")?;
                    if has_arguments {
                        self.expect(")")?;
                    }
                }
                ".v2" => vector = 2,
                ".v4" => vector = 4,
                ".ptr" => pointer = true,
                ".global" | ".shared" | ".const" | ".local" if pointer => {}
                name => {
                    let unknown =
                        || self.error(token.offset, format!("`{name:.80}` is not a type"));
                    ty = Some(Type::named(&name[1..]).ok_or_else(unknown)?);
                }
            }
        }
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        Ok(Shape { ty, vector, align: align.max(ty.bytes() * vector), managed })
    }

    pub fn declarator(&mut self, shape: Shape) -> Parsed<Declarator<'a>> {
        let name = self.take(Kind::Word, "a name")?;
        let (mut bounds, mut bytes) = (Vec::new(), shape.ty.bytes() * shape.vector);
        while self.eat("[") {
            let open = bounds.is_empty() && self.at("]");
            let bound = if open { 0 } else { self.integer()? as usize };
            self.expect("]")?;
            bounds.push(bound);
            bytes = bytes.saturating_mul(bound.max(1));
            if bytes > limits::VARIABLE_BYTES || bounds.len() > limits::NESTING {
                return Err(self.too_large(name, "a variable", limits::VARIABLE_BYTES));
            }
        }
        let bytes = if bounds.contains(&0) { 0 } else { bytes };
        Ok(Declarator { name, shape, bounds, bytes })
    }

    #[cold]
    pub fn too_large(&self, name: Token<'_>, what: &str, limit: usize) -> Box<super::ParseError> {
        let message = format!("`{:.80}` exceeds the limit of {limit} bytes for {what}", name.text);
        self.error(name.offset, message)
    }
}
