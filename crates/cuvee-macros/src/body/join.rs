//! Regions that threads leave by jumps, and the jumps themselves.
//!
//! Each region defines a macro that shows a carrier the variables that the region may change.
//! Hygiene makes it name the same variables at every jump, whatever shadows them there.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprBreak, ExprContinue, ExprReturn, Ident, Lifetime};

use super::scope::Mark;
use super::{Translator, Want, arm, generated, refuse};

/// Which jumps go to an exit.
pub enum Target {
    /// None of the user's: it is where the arms of an `if` or a `match` meet.
    Arms,
    Function,
    /// `break` with this label.
    Block(Lifetime),
    /// `break` in a loop, which may have a label.
    Loop(Option<Lifetime>),
    /// `continue` in one.
    Pass(Option<Lifetime>),
}

pub struct Exit {
    target: Target,
    join: Ident,
    pub variables: Variables,
    is_used: bool,
}

/// The macro that visits the variables of a region.
#[derive(Clone)]
pub struct Variables {
    name: Ident,
    start: Mark,
}

impl Variables {
    /// An expression that shows `carrier` the variables, and then gives it.
    pub fn visit(&self, carrier: TokenStream) -> TokenStream {
        let name = &self.name;
        quote!(#name!(#carrier))
    }

    /// A statement in which `carrier` gives the variables their values.
    pub fn restored(&self, carrier: TokenStream) -> TokenStream {
        let visit = self.visit(carrier);
        quote!(let _ = #visit;)
    }

    pub fn saved(&self, span: Span) -> TokenStream {
        self.visit(quote_spanned!(span=> __cuvee::Carrier::saving()))
    }
}

impl Translator<'_> {
    /// Starts to watch which variables change.
    pub(super) fn watch(&mut self) -> Variables {
        self.regions += 1;
        Variables { name: format_ident!("__variables_{}", self.regions), start: self.scope.mark() }
    }

    /// Defines the macro, for what has changed since it was named.
    pub(super) fn define(&self, variables: &Variables, is_function: bool) -> TokenStream {
        let (name, carrier) = (&variables.name, generated("carrier", Span::call_site()));
        let visits = self.scope.visits(variables.start, &carrier, is_function);
        let body = match visits.is_empty() {
            true => quote!($carrier),
            false => quote!({ let mut #carrier = $carrier; #visits #carrier }),
        };
        quote!(macro_rules! #name { ($carrier:expr) => { #body }; })
    }

    /// Begins an exit, and gives its place.
    pub(super) fn open(&mut self, span: Span, target: Target) -> usize {
        let variables = self.watch();
        let join = generated(&format!("join_{}", self.regions), span);
        self.exits.push(Exit { target, join, variables, is_used: false });
        self.exits.len() - 1
    }

    /// Ends the innermost exit. It gives the expression in which `statements` run, all of whose
    /// threads jump away, and whose value is what they bring to this exit.
    pub(super) fn close(&mut self, span: Span, statements: TokenStream) -> TokenStream {
        let Exit { target, join, variables, is_used } = self.exits.pop().expect("an exit is open");
        let definition = self.define(&variables, matches!(target, Target::Function));
        let [value, carrier] = ["value", "carrier"].map(|name| generated(name, span));
        let (arm, restore) = (arm(), variables.restored(quote!(#carrier)));
        self.diverges = !is_used;
        if !is_used {
            return quote_spanned! {span=> {
                #[allow(unused_macros)]
                #definition
                let #join = __cuvee::Join::<()>::begin();
                #arm: { #statements }
                #join.end();
                break #arm
            }};
        }
        quote_spanned! {span=> {
            #definition
            let mut #join = __cuvee::Join::begin();
            #arm: { #statements }
            let ::core::option::Option::Some((#value, #carrier)) = #join.end() else { break #arm };
            #restore
            #value
        }}
    }

    /// An expression that the user's jumps can leave. If none does, it takes no region.
    pub(super) fn exit(
        &mut self,
        span: Span,
        target: Target,
        value: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let exit = self.open(span, target);
        let value = value(self);
        if !self.exits[exit].is_used {
            self.exits.pop();
            return value;
        }
        let statements = self.leave(span, exit, value);
        self.close(span, statements)
    }

    /// Takes the threads that are here to an exit, with a value that has just been translated.
    pub(super) fn leave(&mut self, span: Span, exit: usize, value: TokenStream) -> TokenStream {
        if std::mem::replace(&mut self.diverges, true) {
            return quote_spanned!(span=> { #value });
        }
        self.exits[exit].is_used = true;
        let Exit { join, variables, .. } = &self.exits[exit];
        let (arm, result, saved) = (arm(), generated("result", span), variables.saved(span));
        quote_spanned!(span=> { let #result = #value; #join.leave(#result, #saved); break #arm })
    }

    fn jump(
        &mut self,
        span: Span,
        value: Option<&Expr>,
        want: Want,
        is_meant: impl Fn(&Target) -> bool,
    ) -> TokenStream {
        let Some(exit) = self.exits.iter().rposition(|exit| is_meant(&exit.target)) else {
            let message = "there is no loop or label around this, within its function or closure";
            return refuse(Ident::new("jump", span), message);
        };
        let value = value.map_or_else(|| quote_spanned!(span=> ()), |it| self.value(it, want));
        self.leave(span, exit, value)
    }

    pub(super) fn break_(&mut self, jump: &ExprBreak) -> TokenStream {
        self.jump(
            jump.break_token.span,
            jump.expr.as_deref(),
            Want::Lifted,
            |target| match target {
                Target::Block(label) => jump.label.as_ref() == Some(label),
                Target::Loop(label) => jump.label.is_none() || jump.label == *label,
                _ => false,
            },
        )
    }

    pub(super) fn continue_(&mut self, jump: &ExprContinue) -> TokenStream {
        self.jump(jump.continue_token.span, None, Want::Plain, |target| {
            matches!(target, Target::Pass(label) if jump.label.is_none() || jump.label == *label)
        })
    }

    pub(super) fn return_(&mut self, jump: &ExprReturn) -> TokenStream {
        let is_function = |target: &Target| matches!(target, Target::Function);
        self.jump(jump.return_token.span, jump.expr.as_deref(), self.result, is_function)
    }
}
