//! The names visible inside a function.

use std::collections::HashMap;

use super::lexer::Token;
use super::{Label, Register, Symbol};

#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// `width` consecutive registers: more than one for a vector or a 128-bit register.
    Registers {
        first: Register,
        width: u32,
    },
    Symbol(Symbol),
}

#[derive(Clone, Copy)]
struct Entry {
    binding: Binding,
    /// How many names a parameterised declaration such as `%r<8>` makes.
    count: u32,
    depth: usize,
}

/// A name, and whether it is the prefix of a parameterised declaration.
type Key<'a> = (&'a str, bool);

#[derive(Default)]
struct Block<'a> {
    /// What this block declared, and what that hid.
    declared: Vec<(Key<'a>, Option<Entry>)>,
    labels: HashMap<&'a str, Label>,
    /// Uses of names that may yet turn out to be labels, with their indices.
    pending: Vec<(Token<'a>, u32)>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    names: HashMap<Key<'a>, Entry>,
    innermost: Block<'a>,
    outer: Vec<Block<'a>>,
    /// What each use of a label refers to, once its block has closed.
    pub labels: Vec<Label>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.innermost));
    }

    pub fn close(&mut self) {
        let block = std::mem::replace(&mut self.innermost, self.outer.pop().unwrap_or_default());
        for (key, hidden) in block.declared {
            match hidden {
                Some(entry) => self.names.insert(key, entry),
                None => self.names.remove(&key),
            };
        }
        for (name, index) in block.pending {
            match block.labels.get(name.text) {
                Some(label) => self.labels[index as usize] = label.clone(),
                None => self.innermost.pending.push((name, index)),
            }
        }
    }

    /// A name that was used and never declared.
    pub fn first_unresolved(&self) -> Option<Token<'a>> {
        self.innermost.pending.first().map(|&(name, _)| name)
    }

    /// Declares `name`, or `count` numbered names. Returns false if this block has it already.
    pub fn declare(&mut self, name: &'a str, count: Option<u32>, binding: Binding) -> bool {
        let (key, depth) = ((name, count.is_some()), self.outer.len());
        let hidden = self.names.insert(key, Entry { binding, count: count.unwrap_or(1), depth });
        self.innermost.declared.push((key, hidden));
        hidden.is_none_or(|hidden| hidden.depth != depth)
    }

    pub fn find(&self, name: &'a str) -> Option<Binding> {
        let plain = self.names.get(&(name, false)).map(|entry| (entry.depth, entry.binding));
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).take(10).count();
        let numbered = (name.len() - digits..name.len()).find_map(|split| {
            let entry = self.names.get(&(&name[..split], true))?;
            let number = name[split..].parse().ok().filter(|&number: &u32| number < entry.count)?;
            let Binding::Registers { first, width } = entry.binding else { return None };
            let first = Register { id: first.id + number * width, ..first };
            Some((entry.depth, Binding::Registers { first, width }))
        });
        numbered.into_iter().chain(plain).max_by_key(|found| found.0).map(|found| found.1)
    }

    /// Returns false if this block has the label already.
    pub fn define_label(&mut self, name: &'a str, label: Label) -> bool {
        self.innermost.labels.insert(name, label).is_none()
    }

    pub fn use_label(&mut self, name: Token<'a>) -> u32 {
        let index = self.labels.len() as u32;
        self.labels.push(Label::Prototype);
        self.innermost.pending.push((name, index));
        index
    }
}
