//! `if`, `&&` and `||`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprIf, ExprLet, parse_quote_spanned};

use super::join::Target;
use super::{Translator, Want, arm, bare, generated};

/// One of the conditions that must all hold for an arm to be taken.
pub enum Condition<'a> {
    /// An expression, or a `let` that the host decides.
    Written(&'a Expr),
    /// A `Val<bool>`, with the span of what it tests.
    Translated(Span, TokenStream),
}

/// The parts of a condition that `&&` joins.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match bare(condition) {
        Expr::Binary(ExprBinary { left, op: BinOp::And(_), right, .. }) => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        other => vec![other],
    }
}

impl Translator<'_> {
    pub(super) fn if_(&mut self, first: &ExprIf) -> TokenStream {
        let is_hosts = |it: &&Expr| matches!(it, Expr::Let(_)) || self.is_constant(it);
        if conjuncts(&first.cond).iter().all(is_hosts) {
            return self.host_if(first);
        }
        let span = first.if_token.span;
        let (after, mut statements, mut this) = (self.open(span, Target::Arms), Vec::new(), first);
        let otherwise = loop {
            let conditions: Vec<_> =
                conjuncts(&this.cond).into_iter().map(Condition::Written).collect();
            let otherwise = this.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
            let want = if otherwise.is_some() { Want::Lifted } else { Want::Plain };
            statements.push(self.alternative(
                after,
                &conditions,
                otherwise.is_none(),
                &mut |translator| {
                    let value = translator.block(&this.then_branch, want);
                    translator.leave(span, after, value)
                },
            ));
            match otherwise {
                Some(Expr::If(next)) => this = next,
                _ => break otherwise,
            }
        };
        let value =
            otherwise.map_or_else(|| quote_spanned!(span=> ()), |it| self.value(it, Want::Lifted));
        let last = self.leave(span, after, value);
        self.close(span, quote!(#(#statements)* #last;))
    }

    /// An `if` that the host decides stays as it is, and its arms may do anything.
    fn host_if(&mut self, it: &ExprIf) -> TokenStream {
        let (mark, if_token) = (self.scope.mark(), it.if_token);
        let (mut conditions, mut prologue) = (Vec::new(), TokenStream::new());
        for condition in conjuncts(&it.cond) {
            conditions.push(match condition {
                Expr::Let(test) => self.host_let(test, &mut prologue),
                constant => quote_spanned!(constant.span()=> (#constant)),
            });
        }
        let want = if it.else_branch.is_some() { Want::Lifted } else { Want::Plain };
        let then = self.block(&it.then_branch, want);
        self.scope.close(mark);
        let then_diverges = std::mem::take(&mut self.diverges);
        let otherwise = it.else_branch.as_ref().map(|(else_token, otherwise)| {
            let otherwise = self.value(otherwise, want);
            quote_spanned!(else_token.span=> #else_token { #otherwise })
        });
        self.diverges &= then_diverges;
        quote_spanned!(if_token.span=> #if_token #(#conditions)&&* { #prologue #then } #otherwise)
    }

    /// The `let` of a condition. What must run once it has matched is added to `prologue`.
    fn host_let(&mut self, test: &ExprLet, prologue: &mut TokenStream) -> TokenStream {
        let (mut pattern, let_token) = ((*test.pat).clone(), test.let_token);
        let subject = self.subject(&test.expr, [&pattern], Want::Plain);
        prologue.extend(self.bind(&mut pattern, super::Kind::Unknown));
        quote_spanned!(let_token.span=> #let_token #pattern = (#subject))
    }

    /// Statements that run `taken`, which jumps away, where all the conditions hold. The other
    /// threads go on after them, or straight to the exit `after` if there is no other alternative.
    pub(super) fn alternative(
        &mut self,
        after: usize,
        conditions: &[Condition],
        is_last: bool,
        taken: &mut dyn FnMut(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let mark = self.scope.mark();
        let statements = match conditions {
            [_, _, ..] if !is_last => {
                let span = conditions[0].span();
                let next = self.open(span, Target::Arms);
                let nested = self.nest(next, conditions, taken);
                let failed = self.leave(span, next, quote!(()));
                let region = self.close(span, quote!(#nested #failed;));
                quote!(#region;)
            }
            _ => self.nest(after, conditions, taken),
        };
        self.scope.close(mark);
        statements
    }

    /// One branch inside another. Threads that fail the first go on, and the rest go to `failed`.
    fn nest(
        &mut self,
        failed: usize,
        conditions: &[Condition],
        taken: &mut dyn FnMut(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let Some((first, rest)) = conditions.split_first() else {
            let taken = taken(self);
            return quote!(#taken;);
        };
        let span = first.span();
        let mut prologue = TokenStream::new();
        let (test, is_hosts) = match first {
            Condition::Written(Expr::Let(test)) => (self.host_let(test, &mut prologue), true),
            Condition::Written(test) => (self.value(test, Want::Operand), false),
            Condition::Translated(_, test) => (test.clone(), false),
        };
        let mut inside = self.nest(failed, rest, taken);
        if !rest.is_empty() && !is_hosts {
            let failed = self.leave(span, failed, quote!(()));
            inside.extend(quote!(#failed;));
        }
        self.diverges = false;
        if is_hosts {
            return quote_spanned!(span=> if #test { #prologue #inside });
        }
        let variables = &self.exits[failed].variables;
        let [branch, carrier] = ["branch", "carrier"].map(|name| generated(name, span));
        let (arm, saved, restore) =
            (arm(), variables.saved(span), variables.restored(quote!(#carrier)));
        quote_spanned! {span=>
            let #branch = __cuvee::Branch::begin(#test, #saved);
            if #branch.is_taken() { #arm: { #inside } }
            let ::core::option::Option::Some(#carrier) = #branch.end() else { break #arm };
            #restore
        }
    }

    /// `a && b` or `a || b` as a value. If computing `b` can do no harm, it takes no branch.
    pub(super) fn lazy(&mut self, it: &ExprBinary) -> TokenStream {
        let (ExprBinary { left, right, .. }, span) = (it, it.op.span());
        let is_and = matches!(it.op, BinOp::And(_));
        if self.is_harmless(right) && !self.is_constant(left) {
            let (left, right) = (self.value(left, Want::Operand), self.value(right, Want::Operand));
            let operator = if is_and { quote_spanned!(span=> &) } else { quote_spanned!(span=> |) };
            return quote_spanned!(span=> ((#left) #operator (#right)));
        }
        let branches = self.if_(&match is_and {
            true => parse_quote_spanned!(span=> if (#left) { #right } else { false }),
            false => parse_quote_spanned!(span=> if (#left) { true } else { #right }),
        });
        quote_spanned!(span=> (#branches))
    }
}

impl Condition<'_> {
    fn span(&self) -> Span {
        match self {
            Self::Written(test) => test.span(),
            Self::Translated(span, _) => *span,
        }
    }
}
