//! Translates the body of a function or closure.
//!
//! The result runs once, on the host, through every way of every branch. Each way is an *arm*: a
//! block with a label. `break`, `continue` and `return` record a jump and then leave the
//! innermost arm, and so does any code after which no thread is left.
//!
//! Generated tokens take the span of the user's token that they stand for, so that errors and
//! `Location::caller()` point there. They name cuvee's helpers through the alias `__cuvee`.

mod arm;
mod branch;
mod builtin;
mod constant;
mod expression;
mod format;
mod join;
mod loops;
mod matching;
mod place;
mod scope;
mod statement;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Block, Error, Expr, ExprClosure, Ident, Lifetime, Pat, Result, ReturnType, Signature, Type,
};

use crate::types::Types;
use arm::{arm, number_arms};
use expression::Want;
use join::{Exit, Target};
use scope::{Kind, Scope};

/// A parameter as it is written, and the expression that gives it if it must be bound anew.
pub struct Parameter<'a> {
    pub pattern: &'a Pat,
    pub ty: Option<&'a Type>,
    pub value: Option<TokenStream>,
}

struct Translator<'t> {
    types: &'t Types,
    scope: Scope,
    /// What a jump from here can leave, outermost first.
    exits: Vec<Exit>,
    /// How many regions there have been, which numbers the next one's names.
    regions: usize,
    /// Whether the code since the start of the arm never goes on, as after a `break`.
    diverges: bool,
    /// What the function wants of the values that it returns.
    result: Want,
}

/// The block that stands for the body of a function. It maps `output` too.
pub fn function(
    types: &Types,
    parameters: &[Parameter],
    body: &Block,
    output: &mut ReturnType,
) -> TokenStream {
    let mut this = Translator::new(types);
    let mut prologue = TokenStream::new();
    for Parameter { pattern, ty, value } in parameters {
        this.scope.bind(pattern, ty.map_or(Kind::Unknown, |ty| this.kind_of_type(ty)));
        prologue.extend(value.iter().map(|value| quote!(let #pattern = #value;)));
    }
    let want = if types.map_output(output) { Want::Lifted } else { Want::Plain };
    let is_unit = matches!(output, ReturnType::Default);
    let body = this.frame(body.span(), want, is_unit, |this| this.block(body, want));
    this.with_imports(quote!(#prologue #body))
}

/// The closure that stands for that of `on_device!`.
pub fn outermost_closure(types: &Types, closure: &ExprClosure) -> TokenStream {
    let mut this = Translator::new(types);
    this.closure(closure, |this, body| {
        this.with_imports(quote_spanned!(closure.span()=> __cuvee::unchanging(|| #body)))
    })
}

pub fn check_qualifiers(signature: &Signature) -> Result<()> {
    let found = [
        signature.constness.map(|token| (token.span, "`const`")),
        signature.asyncness.map(|token| (token.span, "`async`")),
        signature.abi.as_ref().map(|abi| (abi.span(), "`extern`")),
    ];
    found.into_iter().flatten().next().map_or(Ok(()), |(span, word)| {
        Err(Error::new(span, format!("device code cannot be {word}: leave that out")))
    })
}

/// A local name that no name of the user's can meet.
pub fn generated(name: &str, span: Span) -> Ident {
    Ident::new(name, span.resolved_at(Span::mixed_site()))
}

/// The expression without the parentheses, visible or not, that are around it.
pub fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expression,
    }
}

/// An expression that is a compile error at these tokens.
fn refuse(tokens: impl ToTokens, message: &str) -> TokenStream {
    let error = Error::new_spanned(tokens, message).into_compile_error();
    quote!((#error))
}

impl<'t> Translator<'t> {
    fn new(types: &'t Types) -> Self {
        let (scope, exits) = (Scope::default(), Vec::new());
        Self { types, scope, exits, regions: 0, diverges: false, result: Want::Plain }
    }

    /// A block of these statements, with the names that they need and without the lints that only
    /// the translation can have set off.
    fn with_imports(&self, statements: TokenStream) -> TokenStream {
        let (cuvee, result) = (&self.types.cuvee, generated("result", Span::call_site()));
        let statements = number_arms(statements, 0);
        quote!({
            #[allow(unused_imports)]
            use #cuvee::kernel::sugar::{self as __cuvee, methods::*};
            #[allow(unreachable_code, unused_braces, unused_labels, unused_mut, unused_parens)]
            #[allow(clippy::complexity, clippy::style, clippy::pedantic, clippy::nursery)]
            #[allow(clippy::never_loop, clippy::diverging_sub_expression)]
            let #result = { #statements };
            #result
        })
    }

    /// The body of a function or closure, which `return` leaves and no other jump can.
    fn frame(
        &mut self,
        span: Span,
        want: Want,
        is_unit: bool,
        body: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let outer = (std::mem::take(&mut self.exits), self.result, self.diverges);
        (self.result, self.diverges) = (want, false);
        let body = self.exit(span, Target::Function, body);
        (self.exits, self.result, self.diverges) = outer;
        self.regions += 1;
        let (arm, done) =
            (arm(), Lifetime::new(&format!("'done_{}", self.regions), Span::mixed_site()));
        match is_unit {
            true => quote_spanned!(span=> #arm: { #body }),
            false => {
                quote_spanned!(span=> #done: { #arm: { break #done (#body); } __cuvee::endless() })
            }
        }
    }

    /// Translates a closure. `wrap` gets its body, which binds the parameters that are `mut`.
    fn closure(
        &mut self,
        closure: &ExprClosure,
        wrap: impl FnOnce(&Self, TokenStream) -> TokenStream,
    ) -> TokenStream {
        if let Some(token) = &closure.asyncness {
            return refuse(token, "device code cannot be `async`");
        }
        let (mut translated, outer) = (closure.clone(), self.scope.enter_closure());
        let mut prologue = TokenStream::new();
        for input in &mut translated.inputs {
            let mut kind = Kind::Unknown;
            if let Pat::Type(typed) = input {
                kind = self.kind_of_type(&typed.ty);
                self.types.map(&mut typed.ty);
            }
            prologue.extend(self.bind_item(input, kind));
        }
        let is_inferred = matches!(closure.output, ReturnType::Default);
        let is_lifted = self.types.map_output(&mut translated.output) || is_inferred;
        let want = if is_lifted { Want::Lifted } else { Want::Plain };
        let span = closure.body.span();
        let body = self.frame(span, want, false, |this| this.value(&closure.body, want));
        self.scope.leave_closure(outer);
        let ExprClosure { lifetimes, capture, inputs_begin, inputs, inputs_end, output, .. } =
            translated;
        let body = wrap(self, quote_spanned!(span=> { #prologue #body }));
        quote!(#lifetimes #capture #inputs_begin #inputs #inputs_end #output #body)
    }
}
