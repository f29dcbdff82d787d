//! The bindings that are in scope, and which of them a stretch of code may change.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Ident, Pat, PatIdent};

use super::generated;

/// What the spelling tells of a binding's value.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It may be a `&mut`.
    Unknown,
    /// It is no `&mut`.
    Owned,
    /// It is no `&mut`, and needs no lifting.
    Lifted,
    /// It is a host value that follows from constants.
    Constant,
}

/// What code does with a binding that could change it.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It passes it on, which can change only what a `&mut` points to.
    Passed,
    /// It calls it or a method of it, or names it in a macro.
    Called,
    /// It assigns to it, or borrows it mutably.
    Assigned,
}

struct Binding {
    name: Ident,
    is_mut: bool,
    kind: Kind,
}

#[derive(Default)]
pub struct Scope {
    bindings: Vec<Binding>,
    /// Each use so far, with the place of its binding if that is in this body.
    uses: Vec<(Ident, Option<usize>, Use)>,
    /// How many of the bindings are from outside the innermost closure.
    captured: usize,
}

/// A point in the body, from which a scope or a region reaches.
#[derive(Clone, Copy)]
pub struct Mark {
    bindings: usize,
    uses: usize,
}

/// Whether a name in a pattern or a path is that of a constant or a variant, and not of a binding.
pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Shows `visit` each binding of a pattern, in every alternative.
pub fn for_each_binding(pattern: &mut Pat, visit: &mut dyn FnMut(&mut PatIdent)) {
    let parts: Vec<&mut Pat> = match pattern {
        Pat::Ident(binding) => {
            if !is_capitalised(&binding.ident) {
                visit(binding);
            }
            binding.subpat.iter_mut().map(|(_, inner)| &mut **inner).collect()
        }
        Pat::Guard(it) => vec![&mut it.pat],
        Pat::Paren(it) => vec![&mut it.pat],
        Pat::Reference(it) => vec![&mut it.pat],
        Pat::Type(it) => vec![&mut it.pat],
        Pat::Or(it) => it.cases.iter_mut().collect(),
        Pat::Slice(it) => it.elems.iter_mut().collect(),
        Pat::Tuple(it) => it.elems.iter_mut().collect(),
        Pat::TupleStruct(it) => it.elems.iter_mut().collect(),
        Pat::Struct(it) => it.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| for_each_binding(part, visit));
}

impl Scope {
    pub fn mark(&self) -> Mark {
        Mark { bindings: self.bindings.len(), uses: self.uses.len() }
    }

    /// Ends the bindings that were made since the mark.
    pub fn close(&mut self, mark: Mark) {
        self.bindings.truncate(mark.bindings);
    }

    pub fn enter_closure(&mut self) -> (Mark, usize) {
        (self.mark(), std::mem::replace(&mut self.captured, self.bindings.len()))
    }

    pub fn leave_closure(&mut self, (mark, captured): (Mark, usize)) {
        self.close(mark);
        self.captured = captured;
    }

    /// Brings the bindings of a pattern into scope. `kind` is that of the whole value.
    pub fn bind(&mut self, pattern: &Pat, kind: Kind) {
        let whole = if let Pat::Type(typed) = pattern { &*typed.pat } else { pattern };
        let kind = if matches!(whole, Pat::Ident(_)) { kind } else { Kind::Unknown };
        for_each_binding(&mut pattern.clone(), &mut |binding| {
            let is_mut = binding.mutability.is_some() && binding.by_ref.is_none();
            let kind = if binding.by_ref.is_some() { Kind::Unknown } else { kind };
            self.bindings.push(Binding { name: binding.ident.clone(), is_mut, kind });
        });
    }

    fn find(&self, name: &Ident) -> Option<usize> {
        self.bindings.iter().rposition(|binding| binding.name == *name)
    }

    /// The kind of the binding with this name, if it was made in this body.
    pub fn kind(&self, name: &Ident) -> Option<Kind> {
        self.find(name).map(|place| self.bindings[place].kind)
    }

    pub fn note(&mut self, name: &Ident, how: Use) {
        self.uses.push((name.clone(), self.find(name), how));
    }

    /// Statements that show `carrier` each earlier binding that the code since the mark may change.
    ///
    /// Once a function has returned, its parameters matter only through what they point to.
    pub fn visits(&self, mark: Mark, carrier: &Ident, is_function: bool) -> TokenStream {
        // Each name, and whether the binding itself may change.
        let mut changed: Vec<(&Ident, bool)> = Vec::new();
        for (name, place, how) in &self.uses[mark.uses..] {
            let is_own = place.is_some_and(|place| place >= self.captured);
            let is_inner = place.is_some_and(|place| place >= mark.bindings);
            // Carrying what a closure only reads would make it `FnMut`.
            if is_inner || !is_own && *how != Use::Assigned || is_capitalised(name) {
                continue;
            }
            let binding = place.map(|place| &self.bindings[place]);
            let is_mut = binding.is_none_or(|binding| binding.is_mut);
            let itself = is_mut && *how != Use::Passed && !(is_function && is_own);
            if itself || binding.is_some_and(|binding| binding.kind == Kind::Unknown) {
                match changed.iter_mut().find(|(known, _)| *known == name) {
                    Some(known) if !known.1 => *known = (name, itself),
                    Some(_) => {}
                    None => changed.push((name, itself)),
                }
            }
        }
        let visit = |(name, itself): (&Ident, bool)| {
            let (span, gate) = (name.span(), generated("gate", name.span()));
            match itself {
                true => quote_spanned!(span=> #carrier.visit(&mut #name);),
                false => quote_spanned! {span=>
                    if let ::core::option::Option::Some(#gate) = __cuvee::Gate::open() {
                        #gate.pass();
                        #carrier.visit(#name.__lend(#gate));
                    }
                },
            }
        };
        changed.into_iter().map(visit).collect()
    }
}
