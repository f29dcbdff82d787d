//! Operands, with their names resolved.

use super::function::FunctionParser;
use super::lexer::{Kind, Token};
use super::scope::Binding;
use super::{Number, Operand, Parsed, Register, Symbol, vocabulary};

impl<'a> FunctionParser<'_, 'a> {
    /// Operands up to and including `close`. In a call, parentheses enclose a list.
    pub fn operands(&mut self, close: &str, is_call: bool) -> Parsed<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        if self.cursor.eat(close) {
            return Ok(operands);
        }
        loop {
            let mut operand = self.operand(is_call)?;
            if self.cursor.eat("|") {
                operand = Operand::Pair(Box::new([operand, self.operand(false)?]));
            }
            operands.push(operand);
            if !self.cursor.eat(",") {
                return self.cursor.expect(close).map(|()| operands);
            }
        }
    }

    pub fn predicate(&mut self) -> Parsed<Register> {
        match self.scopes.find(self.cursor.next.text) {
            Some(Binding::Registers { first, width: 1 }) if first.bits == 1 => {
                self.cursor.advance();
                Ok(first)
            }
            _ => Err(self.cursor.expected("a predicate register")),
        }
    }

    fn enclosed(&mut self, close: &str) -> Parsed<Vec<Operand<'a>>> {
        self.cursor.descend()?;
        self.cursor.advance();
        let operands = self.operands(close, false)?;
        self.cursor.ascend();
        Ok(operands)
    }

    fn operand(&mut self, is_call: bool) -> Parsed<Operand<'a>> {
        let next = self.cursor.next;
        Ok(match next.text {
            "{" => Operand::Vector(self.enclosed("}")?),
            "(" if is_call => Operand::List(self.enclosed(")")?),
            "[" => {
                let mut parts = self.enclosed("]")?.into_iter();
                let empty = || self.cursor.error(next.offset, "the address is empty".into());
                match (parts.next().ok_or_else(empty)?, parts.next()) {
                    (map, Some(Operand::Vector(at))) => Operand::Indexed([vec![map], at].concat()),
                    (base, _) => Operand::Address(Box::new(base)),
                }
            }
            "!" => {
                self.cursor.advance();
                match self.cursor.next.kind {
                    Kind::Word => Operand::Not(self.predicate()?),
                    _ => Operand::Number(Number::Integer(u64::from(self.cursor.integer()? == 0))),
                }
            }
            "_" => {
                self.cursor.advance();
                Operand::Sink
            }
            // Only `vmad` negates a register, and it is not implemented.
            "-" if self.cursor.precedes_name() => {
                self.cursor.advance();
                let name = self.cursor.advance();
                Operand::List(vec![self.named(name)?])
            }
            "(" | "+" | "-" | "~" | "WARP_SZ" => Operand::Number(self.cursor.constant()?),
            _ if next.kind == Kind::Number => Operand::Number(self.cursor.constant()?),
            _ => {
                let name = self.cursor.take(Kind::Word, "an operand")?;
                self.named(name)?
            }
        })
    }

    fn named(&mut self, name: Token<'a>) -> Parsed<Operand<'a>> {
        let (stem, selector) = name.text.split_once('.').unwrap_or((name.text, ""));
        let binding = self.scopes.find(stem).or_else(|| {
            let &(symbol, declared_at) = self.contents.names.get(stem)?;
            (declared_at <= self.definition.offset).then_some(Binding::Symbol(symbol))
        });
        Ok(match binding {
            Some(Binding::Registers { first, width: 1 }) if selector.is_empty() => {
                match self.cursor.addend()? {
                    0 => Operand::Register(first),
                    offset => Operand::Sum(first, offset),
                }
            }
            Some(Binding::Registers { first, width: 1 }) => Operand::Selected(first, selector),
            Some(Binding::Registers { first, width }) => {
                let element = |index| Operand::Register(Register { id: first.id + index, ..first });
                let index =
                    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&s| s == selector);
                match index.map(|index| index as u32 % 4) {
                    None if selector.is_empty() => {
                        Operand::Vector((0..width).map(element).collect())
                    }
                    Some(index) if index < width => element(index),
                    _ => {
                        let message = format!("`{stem:.80}` has no element `{selector:.80}`");
                        return Err(self.cursor.error(name.offset, message));
                    }
                }
            }
            Some(Binding::Symbol(symbol)) => {
                if matches!(symbol, Symbol::Shared(_)) {
                    self.parsed.uses.push(symbol);
                }
                Operand::Symbol(symbol, self.cursor.addend()?)
            }
            None if vocabulary::is_special_register(name.text) => Operand::Special(name.text),
            None => Operand::Label(self.scopes.use_label(name)),
        })
    }
}
