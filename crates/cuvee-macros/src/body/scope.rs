//! The bindings that are in scope, and which of them a stretch of code may change.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Ident, Member, Pat, PatIdent};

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

/// One use of a binding, or of a field of it.
struct Mention {
    name: Ident,
    fields: Vec<Member>,
    /// The place of the binding, if that is in this body.
    place: Option<usize>,
    how: Use,
}

#[derive(Default)]
pub struct Scope {
    bindings: Vec<Binding>,
    uses: Vec<Mention>,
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

    pub fn note(&mut self, name: &Ident, fields: Vec<Member>, how: Use) {
        self.uses.push(Mention { name: name.clone(), fields, place: self.find(name), how });
    }

    /// Statements that show `carrier` each earlier binding that the code since the mark may change.
    ///
    /// Once a function has returned, its parameters matter only through what they point to.
    pub fn visits(&self, mark: Mark, carrier: &Ident, is_function: bool) -> TokenStream {
        let mut visits: Vec<(&Ident, &[Member], Visit)> = Vec::new();
        for Mention { name, fields, place, how } in &self.uses[mark.uses..] {
            if place.is_some_and(|place| place >= mark.bindings) || is_capitalised(name) {
                continue;
            }
            let is_own = place.is_some_and(|place| place >= self.captured);
            let binding = place.map(|place| &self.bindings[place]);
            let is_mut = binding.is_none_or(|binding| binding.is_mut) && *how != Use::Passed;
            let may_point = binding.is_some_and(|binding| binding.kind == Kind::Unknown);
            let has_field = !fields.is_empty() && *how != Use::Assigned;
            if !is_own && *how != Use::Assigned {
                if binding.is_some() && (is_mut || may_point || has_field) {
                    visits.push((name, fields, Visit::Watch));
                }
            } else if is_mut && !(is_function && is_own) {
                visits.push((name, &[], Visit::Carry));
            } else {
                let is_whole = *how != Use::Passed || fields.is_empty();
                visits.extend((may_point && is_whole).then_some((name, &[][..], Visit::Lend)));
                visits.extend(has_field.then_some((name, &fields[..], Visit::Lend)));
            }
        }
        let mut statements = TokenStream::new();
        for (number, &(name, fields, visit)) in visits.iter().enumerate() {
            let covers = |(other, &(own_name, own_fields, own)): (usize, &(_, &[_], _))| {
                let is_earlier = own == visit && other < number;
                own_name == name
                    && (own == Visit::Carry && (visit != own || is_earlier)
                        || own == Visit::Lend && visit == Visit::Watch
                        || is_earlier && are_same(own_fields, fields))
            };
            if !visits.iter().enumerate().any(covers) {
                statements.extend(visit.statement(carrier, name, fields));
            }
        }
        statements
    }
}

fn are_same(a: &[Member], b: &[Member]) -> bool {
    quote!(#(#a)*).to_string() == quote!(#(#b)*).to_string()
}

/// How a carrier is shown a place.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Carry,
    /// If it is a `&mut`, what that points to is carried.
    Lend,
    /// A change to it is refused. To carry what a closure only reads would make that `FnMut`.
    Watch,
}

impl Visit {
    fn statement(self, carrier: &Ident, name: &Ident, fields: &[Member]) -> TokenStream {
        let (span, gate) = (name.span(), generated("gate", name.span()));
        let place = quote_spanned!(span=> #name #(.#fields)*);
        match self {
            Self::Carry => quote_spanned!(span=> #carrier.visit(&mut #place);),
            Self::Lend => quote_spanned! {span=>
                if let ::core::option::Option::Some(#gate) = __cuvee::Gate::open() {
                    #gate.pass();
                    #carrier.visit(#place.__lend(#gate));
                }
            },
            Self::Watch => quote_spanned! {span=>
                #carrier.visit(&mut __cuvee::Probe::new(&#place, false).watched());
            },
        }
    }
}
