//! Reading, borrowing and assigning places: variables, fields, elements and what `*` reaches.
//!
//! An element may be in registers or in memory. The methods that these expansions call tell which.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprIndex, ExprUnary, Lit, Member, Token, UnOp};

use super::scope::Use;
use super::{Translator, Want, bare, generated};

/// One step from a variable towards a place in it.
enum Step<'a> {
    Field(&'a Member),
    /// With the name of the index, which has been computed.
    Index(Span, TokenStream),
    Deref(Span),
}

/// What `*` is applied to, if the expression is a dereference.
fn pointer(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some(expr),
        _ => None,
    }
}

/// Writes `value` at the end of `steps`. `operator` is an assigning one, or else it is `=`.
fn write(
    place: TokenStream,
    steps: &[Step],
    operator: Option<&TokenStream>,
    value: &TokenStream,
) -> TokenStream {
    let within = |span, rest| {
        let element = generated("element", span);
        let change = write(quote_spanned!(span=> (*#element)), rest, operator, value);
        quote_spanned!(span=> |#element| { #change; })
    };
    match (steps, operator) {
        ([], Some(operator)) => quote!(#place #operator #value),
        ([], None) => quote_spanned!(place.span()=> #place = #value),
        ([Step::Field(member), rest @ ..], _) => {
            write(quote_spanned!(member.span()=> #place.#member), rest, operator, value)
        }
        ([Step::Index(span, index)], None) => {
            quote_spanned!(*span=> #place.__store(#index, #value))
        }
        ([Step::Index(span, index), rest @ ..], _) => {
            let change = within(*span, rest);
            match rest {
                [Step::Index(..), ..] => quote_spanned!(*span=> #place.__enter(#index, #change)),
                _ => quote_spanned!(*span=> #place.__update(#index, #change)),
            }
        }
        ([Step::Deref(span)], None) => quote_spanned!(*span=> #place.__assign(#value)),
        ([Step::Deref(_), rest @ ..], _) if matches!(rest, [Step::Index(..), ..]) => {
            write(place, rest, operator, value)
        }
        ([Step::Deref(span), rest @ ..], _) => {
            let change = within(*span, rest);
            quote_spanned!(*span=> #place.__modify(#change))
        }
    }
}

impl Translator<'_> {
    /// Notes a use of the variable that a place is in, if it is in one.
    pub(super) fn note_root(&mut self, mut place: &Expr, how: Use) {
        let mut fields = Vec::new();
        loop {
            place = match bare(place) {
                Expr::Path(it) if let Some(name) = it.path.get_ident() => {
                    return self.scope.note(name, fields, how);
                }
                Expr::Field(it) => {
                    fields.insert(0, it.member.clone());
                    &it.base
                }
                // What is read from an element is a copy, which no method can change.
                Expr::Index(it) if how == Use::Assigned => &it.expr,
                other
                    if how == Use::Assigned
                        && let Some(pointer) = pointer(other) =>
                {
                    pointer
                }
                _ => return,
            };
        }
    }

    /// An expression that can be copied from or borrowed, but not always changed.
    pub(super) fn read(&mut self, place: &Expr) -> TokenStream {
        match bare(place) {
            _ if self.is_constant(place) => place.to_token_stream(),
            Expr::Path(path) => path.to_token_stream(),
            Expr::Field(it) => {
                let (base, dot, member) = (self.read(&it.base), it.dot_token, &it.member);
                quote!(#base #dot #member)
            }
            Expr::Index(it) => self.element(it, "read"),
            other => match pointer(other) {
                Some(pointer) => {
                    let pointer = self.read(pointer);
                    quote_spanned!(other.span()=> (*__cuvee::Probe::new(&#pointer, false).referent()))
                }
                None => self.value(place, Want::Plain),
            },
        }
    }

    fn element(&mut self, it: &ExprIndex, method: &str) -> TokenStream {
        let base = match bare(&it.expr) {
            Expr::Index(outer) if !self.is_constant(&it.expr) => self.element(outer, "entered"),
            base => self.read(pointer(base).unwrap_or(&it.expr)),
        };
        let (span, index, is_constant) =
            (it.bracket_token.span.join(), self.index(&it.index), self.is_fixed(&it.expr));
        let method = syn::Ident::new(method, span);
        quote_spanned!(span=> (*__cuvee::Probe::new(#base.__at(#index), #is_constant).#method()))
    }

    fn index(&mut self, index: &Expr) -> TokenStream {
        match bare(index) {
            Expr::Lit(it) if matches!(&it.lit, Lit::Int(number) if number.suffix().is_empty()) => {
                quote_spanned!(it.span()=> __cuvee::Val::<usize>::constant(#it))
            }
            Expr::Range(it) if it.end.is_none() => self.open_range(it),
            _ => self.value(index, Want::Operand),
        }
    }

    /// The operand of `&mut`.
    pub(super) fn borrow_mut(&mut self, place: &Expr) -> TokenStream {
        self.note_root(place, Use::Assigned);
        match bare(place) {
            Expr::Field(it) => {
                let (base, dot, member) = (self.borrow_mut(&it.base), it.dot_token, &it.member);
                quote!(#base #dot #member)
            }
            Expr::Index(it) => {
                let (base, index) = (self.borrow_mut(&it.expr), self.index(&it.index));
                quote_spanned!(it.bracket_token.span.join()=> (*#base.__at_mut(#index)))
            }
            other => match pointer(other) {
                Some(pointer) => {
                    let pointer = self.borrow_mut(pointer);
                    quote_spanned!(other.span()=> (*#pointer))
                }
                None => self.read(place),
            },
        }
    }

    /// `place = value`.
    pub(super) fn assign(&mut self, place: &Expr, value: &Expr, equals: Token![=]) -> TokenStream {
        let (span, value) = (equals.span, self.value(value, Want::Lifted));
        let mut stores = Vec::new();
        let pattern = self.destructure(place, &mut stores);
        quote_spanned!(span=> { let #pattern = #value; #(#stores)* })
    }

    /// A pattern that names the parts of an assigned value. `stores` gets what puts them in place.
    fn destructure(&mut self, place: &Expr, stores: &mut Vec<TokenStream>) -> TokenStream {
        let span = place.span();
        match bare(place) {
            Expr::Infer(_) | Expr::Range(_) => place.to_token_stream(),
            Expr::Tuple(it) => {
                let parts: Vec<_> =
                    it.elems.iter().map(|part| self.destructure(part, stores)).collect();
                quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Array(it) => {
                let parts: Vec<_> =
                    it.elems.iter().map(|part| self.destructure(part, stores)).collect();
                quote_spanned!(span=> [#(#parts),*])
            }
            _ => {
                let name = generated(&format!("value_{}", stores.len()), span);
                let value = quote_spanned!(span=> __cuvee::Probe::new(#name, false).assigned());
                stores.push(self.store(place, None, &value));
                name.into_token_stream()
            }
        }
    }

    /// `place += value` and its kin. As with Rust's numbers, the value is computed first.
    pub(super) fn assign_with(&mut self, it: &ExprBinary) -> TokenStream {
        let (value, name) =
            (self.value(&it.right, Want::Operand), generated("value", it.right.span()));
        let store = self.store(&it.left, Some(&it.op.to_token_stream()), &name.to_token_stream());
        quote_spanned!(it.op.span()=> { let #name = #value; #store })
    }

    fn store(
        &mut self,
        place: &Expr,
        operator: Option<&TokenStream>,
        value: &TokenStream,
    ) -> TokenStream {
        self.note_root(place, Use::Assigned);
        let (mut steps, mut indices) = (Vec::new(), TokenStream::new());
        let root = self.steps(place, &mut steps, &mut indices);
        let write = write(root, &steps, operator, value);
        quote_spanned!(place.span()=> #indices #write;)
    }

    /// The root of a place. It adds the steps from there, and statements that compute their indices.
    fn steps<'a>(
        &mut self,
        place: &'a Expr,
        steps: &mut Vec<Step<'a>>,
        indices: &mut TokenStream,
    ) -> TokenStream {
        let place = bare(place);
        let base = match place {
            Expr::Field(it) => &it.base,
            Expr::Index(it) => &it.expr,
            _ if let Some(pointer) = pointer(place) => pointer,
            _ => return self.read(place),
        };
        let root = self.steps(base, steps, indices);
        steps.push(match place {
            Expr::Field(it) => Step::Field(&it.member),
            Expr::Index(it) => {
                let (name, index) = (
                    generated(&format!("index_{}", steps.len()), it.index.span()),
                    self.index(&it.index),
                );
                indices.extend(quote!(let #name = #index;));
                // rustc puts an error on a generated name down to the attribute, and not one on a block.
                Step::Index(
                    it.bracket_token.span.join(),
                    quote_spanned!(it.index.span()=> { #name }),
                )
            }
            _ => Step::Deref(place.span()),
        });
        root
    }
}
