//! The standard macros that have a meaning on the device. Any other is left as it is.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, Macro, Pat, Result, Token, parse_quote_spanned};

use super::scope::Use;
use super::{Translator, Want, bare, refuse};

pub fn arguments(call: &Macro) -> Result<Vec<Expr>> {
    Ok(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?.into_iter().collect())
}

impl Translator<'_> {
    pub(super) fn macro_(&mut self, call: &Macro) -> TokenStream {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let translated = match name.strip_prefix("debug_").unwrap_or(&name) {
            kind @ ("assert" | "assert_eq" | "assert_ne") => self.assert(call, kind, kind != name),
            "print" | "println" => self.print(call, name == "println"),
            "matches" => self.matches(call),
            "vec" => self.vec(call),
            "panic" | "todo" | "unimplemented" | "unreachable" => {
                let message = "a thread cannot stop the device: use `assert!(false, \"why\")`, which makes the launch fail, and give a value or `return`";
                Ok(refuse(&call.path, message))
            }
            "dbg" | "eprint" | "eprintln" => {
                Ok(refuse(&call.path, "the device prints only with `print!` and `println!`"))
            }
            _ => {
                self.note_names(call.tokens.clone());
                Ok(call.to_token_stream())
            }
        };
        translated.unwrap_or_else(Error::into_compile_error)
    }

    /// A macro may do anything to the variables that it is given.
    fn note_names(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.scope.note(&name, Vec::new(), Use::Called),
                TokenTree::Group(group) => self.note_names(group.stream()),
                _ => {}
            }
        }
    }

    fn assert(&mut self, call: &Macro, kind: &str, is_debug: bool) -> Result<TokenStream> {
        let (span, arguments) = (call.path.span(), arguments(call)?);
        let (condition, rest): (Expr, _) = match (kind, &arguments[..]) {
            ("assert", [condition, rest @ ..]) => (condition.clone(), rest),
            ("assert_eq", [a, b, rest @ ..]) => (parse_quote_spanned!(span=> (#a) == (#b)), rest),
            ("assert_ne", [a, b, rest @ ..]) => (parse_quote_spanned!(span=> (#a) != (#b)), rest),
            _ => return Err(Error::new_spanned(call, "there is nothing to assert")),
        };
        let (message, mentions) = match rest.first().map(bare) {
            None => {
                let written = call.delimiter.span().join().source_text();
                let written = written.unwrap_or_else(|| format!("({})", call.tokens));
                let words: Vec<_> = written.split_whitespace().collect();
                (format!("{kind}!{} failed", words.join(" ")).into_token_stream(), None)
            }
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => {
                // The host has the message, and not the values. Naming them keeps them in use.
                let printing = self.format(span, rest, false)?;
                (text.to_token_stream(), Some(quote!(if false { #printing; })))
            }
            Some(other) => return Err(Error::new_spanned(other, "expected a string literal")),
        };
        let condition = self.value(&condition, Want::Operand);
        let is_on = if is_debug { quote!(::core::cfg!(debug_assertions)) } else { quote!(true) };
        Ok(quote_spanned!(span=> if #is_on { __cuvee::assert(#condition, #message); #mentions }))
    }

    fn print(&mut self, call: &Macro, ends_line: bool) -> Result<TokenStream> {
        self.format(call.path.span(), &arguments(call)?, ends_line)
    }

    fn matches(&mut self, call: &Macro) -> Result<TokenStream> {
        let (subject, arm) = call.parse_body_with(|input: ParseStream| {
            let (subject, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let mut arm = Pat::parse_multi_with_leading_vert(input)?.into_token_stream();
            if let Some(if_token) = input.parse::<Option<Token![if]>>()? {
                let guard = input.parse::<Expr>()?;
                arm.extend(quote!(#if_token #guard));
            }
            input.parse::<Option<Token![,]>>()?;
            Ok((subject, arm))
        })?;
        let span = call.path.span();
        let arms = self
            .match_(&parse_quote_spanned!(span=> match (#subject) { #arm => true, _ => false }));
        Ok(quote_spanned!(span=> (#arms)))
    }

    fn vec(&mut self, call: &Macro) -> Result<TokenStream> {
        let (path, inside) = (&call.path, &call.tokens);
        let array = self.value(&syn::parse2(quote!([#inside]))?, Want::Lifted);
        Ok(quote_spanned!(path.span()=> #path! #array))
    }
}
