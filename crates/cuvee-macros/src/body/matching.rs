//! `match`. One on integers and `bool`s becomes a chain of branches, and any other stays on the host.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMatch, Ident, Index, Lit, Pat, Path, RangeLimits};

use super::branch::{Condition, conjuncts};
use super::join::Target;
use super::scope::{Kind, for_each_binding, is_capitalised};
use super::{Translator, Want, bare, generated, refuse};

/// What a pattern says about where it can be matched. The greatest of its parts decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Either,
    /// A constant or a variant, such as `Mode::X`. Beside a number it is a constant.
    ProbablyHost,
    Device,
    Host,
}

fn without_guard(pattern: &Pat) -> (&Pat, Option<&Expr>) {
    match pattern {
        Pat::Guard(guarded) => (&guarded.pat, Some(&guarded.guard)),
        plain => (plain, None),
    }
}

fn is_shouted(name: &Ident) -> bool {
    is_capitalised(name) && !name.to_string().contains(char::is_lowercase)
}

fn side_of_path(path: &Path) -> Side {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    match (names.next().is_some_and(is_shouted), names.next().is_some_and(is_capitalised)) {
        (false, _) => Side::Host,
        (true, true) => Side::ProbablyHost,
        (true, false) => Side::Device,
    }
}

fn side(pattern: &Pat) -> Side {
    let of_all =
        |parts: &mut dyn Iterator<Item = &Pat>| parts.map(side).max().unwrap_or(Side::Host);
    let of_literal = |literal: &Lit| match literal {
        Lit::Bool(_) | Lit::Byte(_) | Lit::Int(_) | Lit::Float(_) => Side::Device,
        _ => Side::Host,
    };
    match pattern {
        Pat::Wild(_) => Side::Either,
        Pat::Ident(it) if is_capitalised(&it.ident) => side_of_path(&it.ident.clone().into()),
        Pat::Ident(it) if it.by_ref.is_some() => Side::Host,
        Pat::Ident(it) => it.subpat.as_ref().map_or(Side::Either, |(_, inner)| side(inner)),
        Pat::Lit(it) => of_literal(&it.lit),
        Pat::Range(it) => match it.start.as_deref().or(it.end.as_deref()) {
            Some(Expr::Lit(end)) => of_literal(&end.lit),
            _ => Side::Device,
        },
        Pat::Path(it) => side_of_path(&it.path),
        Pat::Paren(it) => side(&it.pat),
        Pat::Or(it) => of_all(&mut it.cases.iter()),
        Pat::Tuple(it) => of_all(&mut it.elems.iter()),
        _ => Side::Host,
    }
}

/// The `Val<bool>` that says whether `subject` matches, unless it always does. It adds a `let` for
/// each binding to `bindings`.
fn test(pattern: &Pat, subject: &TokenStream, bindings: &mut TokenStream) -> Option<TokenStream> {
    let span = pattern.span();
    let compare = |method: &str, constant: &dyn ToTokens| {
        let method = Ident::new(method, span);
        quote_spanned!(span=> #subject.#method(__cuvee::Val::constant(#constant)))
    };
    let all =
        |tests: Vec<TokenStream>| (!tests.is_empty()).then(|| quote_spanned!(span=> (#(#tests)&*)));
    match pattern {
        Pat::Wild(_) => None,
        Pat::Paren(it) => test(&it.pat, subject, bindings),
        Pat::Ident(it) if !is_capitalised(&it.ident) => {
            let (mutability, name) = (it.mutability, &it.ident);
            bindings.extend(quote_spanned!(span=> let #mutability #name = #subject;));
            it.subpat.as_ref().and_then(|(_, inner)| test(inner, subject, bindings))
        }
        Pat::Range(it) => {
            let below = if matches!(it.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
            let start = it.start.iter().map(|start| compare("ge", start));
            all(start.chain(it.end.iter().map(|end| compare(below, end))).collect())
        }
        Pat::Tuple(it) => {
            let parts = it.elems.iter().enumerate().filter_map(|(number, part)| {
                let number = Index::from(number);
                test(part, &quote!(#subject.#number), bindings)
            });
            all(parts.collect())
        }
        Pat::Or(it) => {
            let mut inner = TokenStream::new();
            let tests: Vec<_> =
                it.cases.iter().map(|case| test(case, subject, &mut inner)).collect();
            if !inner.is_empty() {
                let message = "on the device, bind the whole of an or-pattern, as in `n @ (1 | 2)`";
                return Some(refuse(it, message));
            }
            let tests = tests.into_iter().collect::<Option<Vec<_>>>()?;
            Some(quote_spanned!(span=> (#(#tests)|*)))
        }
        constant => Some(compare("eq", constant)),
    }
}

impl Translator<'_> {
    pub(super) fn match_(&mut self, it: &ExprMatch) -> TokenStream {
        let arms: Vec<_> = it.arms.iter().map(|arm| without_guard(&arm.pat)).collect();
        let has_guard = arms.iter().any(|(_, guard)| guard.is_some());
        let is_device = match arms.iter().map(|(pattern, _)| side(pattern)).max() {
            Some(Side::Device) => has_guard || !self.is_constant(&it.expr),
            Some(Side::Either) => has_guard,
            _ => false,
        };
        if is_device { self.device_match(it) } else { self.host_match(it) }
    }

    /// Guards stay as they are written, since the host must decide them.
    fn host_match(&mut self, it: &ExprMatch) -> TokenStream {
        let subject = self.subject(&it.expr, it.arms.iter().map(|arm| &arm.pat), Want::Plain);
        let (mut arms, mut all_diverge) = (Vec::new(), true);
        for arm in &it.arms {
            let (mark, mut pattern, attributes) = (self.scope.mark(), arm.pat.clone(), &arm.attrs);
            let prologue = self.bind(&mut pattern, Kind::Unknown);
            let value = self.value(&arm.body, Want::Lifted);
            self.scope.close(mark);
            all_diverge &= std::mem::take(&mut self.diverges);
            arms.push(
                quote_spanned!(arm.body.span()=> #(#attributes)* #pattern => { #prologue #value }),
            );
        }
        self.diverges = all_diverge;
        quote_spanned!(it.match_token.span=> match (#subject) { #(#arms)* })
    }

    fn device_match(&mut self, it: &ExprMatch) -> TokenStream {
        let (span, is_tuple) = (it.match_token.span, matches!(bare(&it.expr), Expr::Tuple(_)));
        let value = self.value(&it.expr, if is_tuple { Want::Lifted } else { Want::Operand });
        let subject = generated("subject", it.expr.span()).into_token_stream();
        let after = self.open(span, Target::Arms);
        let (mut patterns, mut arms) = (Vec::new(), Vec::new());
        for (number, arm) in it.arms.iter().enumerate() {
            let ((pattern, guard), mark) = (without_guard(&arm.pat), self.scope.mark());
            let mut unbound = pattern.clone();
            for_each_binding(&mut unbound, &mut |binding| binding.mutability = None);
            let unknown = guard.map(|_| quote!(if true));
            patterns.push(quote!(#unbound #unknown => {}));

            let mut bindings = TokenStream::new();
            let matches = test(pattern, &subject, &mut bindings);
            self.scope.bind(pattern, Kind::Owned);
            // The arms are exhaustive, so whatever gets to the last one matches it.
            let is_last = number + 1 == it.arms.len();
            let matches =
                matches.filter(|_| !is_last).map(|it| Condition::Translated(pattern.span(), it));
            let guards = guard.filter(|_| !is_last).into_iter().flat_map(conjuncts);
            let conditions: Vec<_> =
                matches.into_iter().chain(guards.map(Condition::Written)).collect();
            let statements = self.alternative(after, &conditions, false, &mut |this| {
                let value = this.value(&arm.body, Want::Lifted);
                this.leave(span, after, value)
            });
            self.scope.close(mark);
            self.diverges = false;
            arms.push(quote!({ #bindings #statements }));
        }
        let chain = self.close(span, quote!(#(#arms)*));
        let host = quote_spanned!(it.expr.span()=> __cuvee::host_of(#subject));
        quote_spanned! {span=> {
            let #subject = #value;
            #[allow(unused_variables)]
            if false { match #host { #(#patterns)* } }
            #chain
        }}
    }
}
