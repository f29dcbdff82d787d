//! `for`, `while` and `loop`. Each is a `for` over some passes, on the device or unrolled.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, ExprForLoop, ExprLoop, ExprWhile, Label, Meta, Pat, Stmt};
use syn::{parse_quote, parse_quote_spanned};

use super::branch::conjuncts;
use super::join::Target;
use super::scope::Kind;
use super::{Translator, Want, arm, bare, generated, refuse};

pub fn is_unroll(attribute: &Attribute) -> bool {
    attribute.path().is_ident("unroll")
}

/// Whether a loop is marked `#[unroll]`, to be written out in full as it is recorded.
fn is_unrolled(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| is_unroll(it) && matches!(it.meta, Meta::Path(_)))
}

/// What `#[unroll(4)]` adds to a loop's body.
fn unroll_by(attributes: &[Attribute], passes: &Ident) -> Option<TokenStream> {
    let mark = attributes.iter().find(|it| is_unroll(it) && !matches!(it.meta, Meta::Path(_)))?;
    Some(match mark.parse_args::<Expr>() {
        Ok(rounds) => quote_spanned!(rounds.span()=> #passes.unroll_by::<{ #rounds }>();),
        Err(error) => error.into_compile_error(),
    })
}

impl Translator<'_> {
    pub(super) fn for_(&mut self, it: &ExprForLoop) -> TokenStream {
        let (span, items) = (it.for_token.span, self.value(&it.expr, Want::Plain));
        let source = match is_unrolled(&it.attrs) {
            true => quote_spanned!(it.expr.span()=> __cuvee::OnHost::new(#items)),
            false => quote_spanned!(it.expr.span()=> __cuvee::Probe::new(#items, false).passes()),
        };
        let kind =
            if matches!(bare(&it.expr), Expr::Range(_)) { Kind::Lifted } else { Kind::Unknown };
        let passes = generated("passes", span);
        let repeat =
            self.repeat(span, &it.attrs, it.label.as_ref(), Some((&it.pat, kind)), &it.body);
        // A `match` keeps the temporaries of the items alive, as Rust's own `for` does.
        quote_spanned!(span=> match #source { mut #passes => #repeat })
    }

    pub(super) fn while_(&mut self, it: &ExprWhile) -> TokenStream {
        let mut body = it.body.clone();
        let mut statements = Vec::new();
        for condition in conjuncts(&it.cond) {
            if let Expr::Let(test) = condition {
                let message = "`while let` cannot run on the device: test a number with `while`, \
                               or go through a host iterator with `for`";
                return refuse(test.let_token, message);
            }
            statements.push(parse_quote_spanned!(condition.span()=> if !(#condition) { break; }));
        }
        statements.push(Stmt::Expr(
            Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: it.body.clone() }),
            None,
        ));
        body.stmts = statements;
        self.endless(it.while_token.span, &it.attrs, it.label.as_ref(), &body)
    }

    pub(super) fn loop_(&mut self, it: &ExprLoop) -> TokenStream {
        self.endless(it.loop_token.span, &it.attrs, it.label.as_ref(), &it.body)
    }

    fn endless(
        &mut self,
        span: Span,
        attributes: &[Attribute],
        label: Option<&Label>,
        body: &Block,
    ) -> TokenStream {
        let source = match is_unrolled(attributes) {
            true => quote_spanned!(span=> __cuvee::OnHost::endless()),
            false => quote_spanned!(span=> __cuvee::OnDevice::new(__cuvee::Forever)),
        };
        let (passes, repeat) =
            (generated("passes", span), self.repeat(span, attributes, label, None, body));
        quote_spanned!(span=> { let mut #passes = #source; #repeat })
    }

    /// Goes through `passes`. Only a loop that has a pattern for its items can run out of them.
    fn repeat(
        &mut self,
        span: Span,
        attributes: &[Attribute],
        label: Option<&Label>,
        item: Option<(&Pat, Kind)>,
        body: &Block,
    ) -> TokenStream {
        let label = label.map(|label| label.name.clone());
        self.exit(span, Target::Loop(label.clone()), |this| {
            let (mark, variables) = (this.scope.mark(), this.watch());
            let (mut pattern, kind) = item
                .map_or_else(|| (parse_quote!(()), Kind::Owned), |(it, kind)| (it.clone(), kind));
            let prologue = this.bind_item(&mut pattern, kind);
            let body = this.exit(span, Target::Pass(label), |this| this.block(body, Want::Plain));
            this.scope.close(mark);
            this.diverges = item.is_none();

            let [passes, next] = ["passes", "next"].map(|name| generated(name, span));
            let (arm, definition) = (arm(), this.define(&variables, false));
            let saved = variables.visit(quote_spanned!(span=> #passes.saver()));
            let restore = variables.restored(quote_spanned!(span=> #passes.restorer()));
            let unroll = unroll_by(attributes, &passes);
            let after = match item {
                Some(_) => quote!(if !__cuvee::is_reachable() { break #arm; } #restore),
                None => quote!(break #arm),
            };
            quote_spanned! {span=> {
                #definition
                while let ::core::option::Option::Some(#next) = #passes.next(#saved) {
                    #unroll
                    #restore
                    let #pattern = #next;
                    #prologue
                    #arm: { #body }
                }
                #after
            }}
        })
    }
}
