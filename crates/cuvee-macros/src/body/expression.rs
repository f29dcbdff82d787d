//! Expressions, and the lifting of host values to the device.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, ExprRange, ExprStruct, Ident, Lit};
use syn::{RangeLimits, UnOp};

use super::constant::{comparison, is_assigning, is_numeric_method, names_constant, owner};
use super::join::Target;
use super::scope::Use;
use super::{Translator, bare, refuse};
use crate::types::is_among;

/// Methods that take `&self` on arrays and `Vec`s, so that calling them changes nothing.
const READING_METHODS: [&str; 4] = ["clone", "is_empty", "iter", "len"];

/// Methods whose result takes its type from where it goes, so that it cannot be probed.
const INFERRED_METHODS: [&str; 4] = ["collect", "into", "product", "sum"];

/// What the place of an expression does with a host value.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    /// It leaves it.
    Plain,
    /// It lifts a number.
    Operand,
    /// It lifts whatever is traceable.
    Lifted,
    /// It lifts a number if its own type is a `Val`, as a field of a struct may be.
    Fitted,
}

impl Translator<'_> {
    /// Translates an expression.
    pub(super) fn value(&mut self, expression: &Expr, want: Want) -> TokenStream {
        if self.is_constant(expression) {
            return self.lift(expression, expression.to_token_stream(), want);
        }
        let span = expression.span();
        let part = if want == Want::Fitted { want } else { Want::Lifted };
        // Each of these lifts its own parts, or has no value.
        match expression {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                let inner = self.value(expr, want);
                quote_spanned!(span=> (#inner))
            }
            Expr::Array(it) => {
                let elements = self.values(&it.elems, part);
                quote_spanned!(span=> [#(#elements),*])
            }
            Expr::Repeat(it) => {
                let (element, len) = (self.value(&it.expr, part), &it.len);
                quote_spanned!(span=> [#element; #len])
            }
            Expr::Tuple(it) => {
                let parts = self.values(&it.elems, part);
                quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Struct(it) => self.struct_(it),
            Expr::Block(it) => match &it.label {
                Some(label) => self.exit(span, Target::Block(label.name.clone()), |this| {
                    this.block(&it.block, Want::Lifted)
                }),
                None => self.block(&it.block, want),
            },
            Expr::Unsafe(it) => {
                let (token, block) = (it.unsafe_token, self.block(&it.block, want));
                quote!(#token #block)
            }
            Expr::Closure(it) => self.closure(it, |_, body| body),
            Expr::If(it) => self.if_(it),
            Expr::Match(it) => self.match_(it),
            Expr::ForLoop(it) => self.for_(it),
            Expr::While(it) => self.while_(it),
            Expr::Loop(it) => self.loop_(it),
            Expr::Break(it) => self.break_(it),
            Expr::Continue(it) => self.continue_(it),
            Expr::Return(it) => self.return_(it),
            Expr::Assign(it) => self.assign(&it.left, &it.right, it.eq_token),
            Expr::Binary(it) if is_assigning(&it.op) => self.assign_with(it),
            Expr::Range(it) => self.range(it),
            Expr::Try(it) => refuse(
                it.question_token,
                "`?` cannot run on the device: test the condition with `if`, and `return` or `assert!`",
            ),
            Expr::Async(_)
            | Expr::Await(_)
            | Expr::TryBlock(_)
            | Expr::Yield(_)
            | Expr::Let(_)
            | Expr::RawAddr(_) => {
                refuse(expression, "this cannot run on the device: do it before the launch")
            }
            _ => {
                let plain = self.plain(expression, want);
                self.lift(expression, plain, want)
            }
        }
    }

    pub(super) fn values<'e>(
        &mut self,
        list: impl IntoIterator<Item = &'e Expr>,
        want: Want,
    ) -> Vec<TokenStream> {
        list.into_iter().map(|expression| self.value(expression, want)).collect()
    }

    /// The expressions whose value may be the host's.
    fn plain(&mut self, expression: &Expr, want: Want) -> TokenStream {
        match expression {
            Expr::Path(_) | Expr::Field(_) => {
                if want != Want::Operand {
                    self.note_root(expression, Use::Passed);
                }
                self.read(expression)
            }
            Expr::Binary(it) => self.binary(it),
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => {
                let (operator, operand) = (it.op, self.value(&it.expr, Want::Operand));
                quote!(#operator #operand)
            }
            Expr::Unary(_) | Expr::Index(_) => self.read(expression),
            Expr::Reference(it) => {
                let place = if it.mutability.is_some() {
                    self.borrow_mut(&it.expr)
                } else {
                    self.read(&it.expr)
                };
                let (and, mutability) = (it.and_token, it.mutability);
                quote!(#and #mutability #place)
            }
            Expr::Cast(it) => {
                let (operand, ty) = (self.value(&it.expr, Want::Operand), &it.ty);
                quote_spanned!(it.as_token.span=> (#operand).cast::<#ty>())
            }
            Expr::Call(it) => self.call(it),
            Expr::MethodCall(it) => self.method_call(it),
            Expr::Macro(it) => self.macro_(&it.mac),
            other => other.to_token_stream(),
        }
    }

    /// Does what is wanted with `tokens`, which are the translation of `expression`.
    fn lift(&self, expression: &Expr, tokens: TokenStream, want: Want) -> TokenStream {
        let (span, is_constant) = (expression.span(), self.is_fixed(expression));
        match (bare(expression), want) {
            (_, Want::Plain) | (Expr::Reference(_), Want::Lifted | Want::Fitted) => tokens,
            _ if self.is_lifted(expression) => tokens,
            (Expr::MethodCall(it), _)
                if is_among(&it.method, &INFERRED_METHODS) && it.args.is_empty() =>
            {
                tokens
            }
            (_, Want::Fitted) => quote_spanned!(span=> __cuvee::Fit::fit(#tokens, #is_constant)),
            (Expr::Lit(it), _) if matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)) => {
                quote_spanned!(span=> __cuvee::Val::constant(#tokens))
            }
            (_, Want::Operand) => {
                quote_spanned!(span=> __cuvee::Probe::new(#tokens, #is_constant).operand())
            }
            (_, Want::Lifted) => {
                quote_spanned!(span=> __cuvee::Probe::new(#tokens, #is_constant).lifted())
            }
        }
    }

    /// Whether a host value is the same in every call, so that it need not be a parameter.
    pub(super) fn is_fixed(&self, expression: &Expr) -> bool {
        self.is_constant(expression) || names_constant(expression)
    }

    /// A number as a `Val`, or a reference to anything else.
    pub(super) fn inspected(&mut self, expression: &Expr) -> TokenStream {
        if self.is_lifted(expression) {
            return self.value(expression, Want::Operand);
        }
        let (place, is_constant) = (self.read(expression), self.is_fixed(expression));
        quote_spanned!(expression.span()=> __cuvee::Probe::new(&(#place), #is_constant).inspected())
    }

    fn binary(&mut self, it: &ExprBinary) -> TokenStream {
        let (operator, span) = (it.op, it.op.span());
        if let Some(method) = comparison(&operator) {
            let (left, right) = (self.inspected(&it.left), self.inspected(&it.right));
            let owner =
                if matches!(operator, BinOp::Eq(_) | BinOp::Ne(_)) { "Equal" } else { "Ordered" };
            let [owner, method] = [owner, method].map(|name| Ident::new(name, span));
            return quote_spanned!(span=> __cuvee::#owner::#method(#left, #right));
        }
        if matches!(operator, BinOp::And(_) | BinOp::Or(_)) {
            return self.lazy(it);
        }
        let (left, right) =
            (self.value(&it.left, Want::Operand), self.value(&it.right, Want::Operand));
        quote!(#left #operator #right)
    }

    fn range(&mut self, it: &ExprRange) -> TokenStream {
        let span = it.limits.span();
        let constructor = match (&it.start, &it.end, it.limits) {
            (Some(_), Some(_), RangeLimits::HalfOpen(_)) => "new",
            (Some(_), Some(_), RangeLimits::Closed(_)) => "inclusive",
            (Some(_), None, _) => "starting_at",
            (None, ..) => return self.open_range(it),
        };
        let ends = self.values(it.start.iter().chain(&it.end).map(|end| &**end), Want::Operand);
        let constructor = Ident::new(constructor, span);
        quote_spanned!(span=> __cuvee::Steps::#constructor(#(#ends),*))
    }

    /// A range that lacks an end stays Rust's own, for whatever it indexes to complete.
    pub(super) fn open_range(&mut self, it: &ExprRange) -> TokenStream {
        let mut end =
            |end: &Option<Box<Expr>>| end.as_ref().map(|end| self.value(end, Want::Operand));
        let (start, limits, end) = (end(&it.start), it.limits, end(&it.end));
        quote!(#start #limits #end)
    }

    fn struct_(&mut self, it: &ExprStruct) -> TokenStream {
        let mut translated = it.clone();
        for field in &mut translated.fields {
            field.colon_token.get_or_insert_default();
            field.expr = Expr::Verbatim(self.value(&field.expr, Want::Fitted));
        }
        if let Some(rest) = &mut translated.rest {
            **rest = Expr::Verbatim(self.value(rest, Want::Plain));
        }
        translated.into_token_stream()
    }

    /// A function of a number type, such as `f32::max`, as the one of its `Val`.
    fn function_of_number(&self, function: &Expr) -> Option<TokenStream> {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = function else { return None };
        if let Some(name) = path.segments.last().filter(|it| is_among(&it.ident, &["min", "max"]))
            && owner(path).is_some_and(|module| module == "cmp")
        {
            return Some(quote_spanned!(name.span()=> __cuvee::Val::#name));
        }
        let (ty, name) =
            (owner(path).filter(|it| self.types.is_number_name(it))?, path.segments.last()?);
        let outer = path.segments.iter().take(path.segments.len() - 2);
        (!names_constant(function))
            .then(|| quote_spanned!(ty.span()=> __cuvee::Val::<#(#outer::)* #ty>::#name))
    }

    fn call(&mut self, it: &ExprCall) -> TokenStream {
        self.note_root(&it.func, Use::Called);
        let (function, want) = match self.function_of_number(&it.func) {
            Some(function) => (function, Want::Operand),
            // A closure cannot take `impl IntoVal`, as a device function does.
            None if self.kind_of_name(&it.func).is_some() => (self.read(&it.func), Want::Lifted),
            None => (self.read(&it.func), Want::Plain),
        };
        let arguments = self.values(&it.args, want);
        quote_spanned!(it.paren_token.span.join()=> #function(#(#arguments),*))
    }

    fn method_call(&mut self, it: &ExprMethodCall) -> TokenStream {
        let ExprMethodCall { receiver, dot_token, method, .. } = it;
        let is_numeric = is_numeric_method(method) && !it.args.is_empty();
        let is_variable = matches!(bare(receiver), Expr::Path(_) | Expr::Field(_));
        if !is_among(method, &READING_METHODS) {
            self.note_root(receiver, Use::Called);
        }
        let is_of_range = is_range(receiver);
        let receiver = match self.is_fixed(receiver) || is_numeric && is_variable {
            true => self.inspected(receiver),
            false => self.read(receiver),
        };
        let mut turbofish = it.turbofish.clone();
        if method == "sum" || method == "product" {
            turbofish.iter_mut().for_each(|types| self.types.map_arguments(types));
        }
        let mut arguments = Vec::new();
        for argument in &it.args {
            arguments.push(match argument {
                _ if is_numeric || is_of_range && method == "step_by" => {
                    self.value(argument, Want::Operand)
                }
                _ if method == "fold" && arguments.is_empty() => self.value(argument, Want::Lifted),
                Expr::Reference(item) if is_of_range && method == "contains" => {
                    self.value(&item.expr, Want::Operand)
                }
                // The method may want host numbers, as in a shape.
                Expr::Tuple(tuple) => {
                    let parts = self.values(&tuple.elems, Want::Plain);
                    quote_spanned!(tuple.span()=> (#(#parts,)*))
                }
                _ => self
                    .function_of_number(argument)
                    .unwrap_or_else(|| self.value(argument, Want::Plain)),
            });
        }
        quote_spanned!(it.paren_token.span.join()=> #receiver #dot_token #method #turbofish(#(#arguments),*))
    }
}

/// Whether it is a range, perhaps reversed or stepped.
fn is_range(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::MethodCall(it) => is_among(&it.method, &["rev", "step_by"]) && is_range(&it.receiver),
        other => matches!(other, Expr::Range(_)),
    }
}
