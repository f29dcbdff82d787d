//! Rust's format strings, as far as the device's `printf` can follow them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Expr, ExprLit, Ident, Lit, LitStr, Result, parse_quote};

use super::{Translator, bare, generated};

/// Takes `prefix` off the front of `text`, if it is there.
fn eat(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn number(text: &mut &str) -> Option<u16> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let number = digits.parse().ok()?;
    *text = rest;
    Some(number)
}

/// The `Style` for what follows the colon of a placeholder, if the device has it.
fn style(mut text: &str) -> Option<TokenStream> {
    let text = &mut text;
    let option = |value: Option<TokenStream>| match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    };
    let is_left =
        eat(text, "<").then(|| quote!(true)).or_else(|| eat(text, ">").then(|| quote!(false)));
    let (has_plus, is_alternate, has_zeros) = (eat(text, "+"), eat(text, "#"), eat(text, "0"));
    let width = number(text).unwrap_or(0);
    let precision = if eat(text, ".") { Some(number(text)?) } else { None };
    let (is_left, precision) = (option(is_left), option(precision.map(|digits| quote!(#digits))));
    let kind = match text.trim_end_matches('?') {
        "" => ' ',
        kind @ ("x" | "X" | "o" | "e" | "E") => kind.chars().next()?,
        _ => return None,
    };
    Some(quote!(__cuvee::Style {
        is_left: #is_left, has_plus: #has_plus, is_alternate: #is_alternate, has_zeros: #has_zeros,
        width: #width, precision: #precision, kind: #kind,
    }))
}

/// The text before each placeholder with what is in its braces, and then the text after the last.
fn split(format: &LitStr) -> Result<(Vec<(String, String)>, String)> {
    let (whole, mut pieces, mut text) = (format.value(), Vec::new(), String::new());
    let mut rest = whole.as_str();
    while let Some(next) = rest.chars().next() {
        if eat(&mut rest, "{{") || eat(&mut rest, "}}") {
            text.push(next);
        } else if next == '{'
            && let Some((inside, after)) = rest[1..].split_once('}')
        {
            pieces.push((std::mem::take(&mut text), inside.into()));
            rest = after;
        } else if next == '{' || next == '}' {
            return Err(Error::new_spanned(
                format,
                "a brace has no partner: double it to print it",
            ));
        } else {
            text.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    Ok((pieces, text))
}

impl Translator<'_> {
    /// A block that prints, from the arguments of `print!`.
    pub(super) fn format(
        &mut self,
        span: Span,
        arguments: &[Expr],
        ends_line: bool,
    ) -> Result<TokenStream> {
        let format = match arguments.first().map(bare) {
            None => LitStr::new("", span),
            Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => format.clone(),
            Some(other) => return Err(Error::new_spanned(other, "expected a string literal")),
        };
        let fail = |message: String| Error::new_spanned(&format, message);
        // Each value, with its name if it has one, and whether it is printed.
        let mut values: Vec<_> = (arguments.iter().skip(1))
            .map(|argument| match argument {
                Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                    (Some(quote!(#left).to_string()), (**right).clone(), false)
                }
                other => (None, other.clone(), false),
            })
            .collect();
        let name_of = |place: usize| generated(&format!("value_{place}"), span);
        let ((pieces, mut last), mut unnamed, mut calls) = (split(&format)?, 0.., Vec::new());
        for (text, inside) in pieces {
            let (name, after_colon) = inside.split_once(':').unwrap_or((&inside, ""));
            let given = values.iter().position(|(known, ..)| known.as_deref() == Some(name));
            let place = match (name.parse().ok().or(given), syn::parse_str::<Ident>(name)) {
                (Some(place), _) => place,
                (_, Ok(mut variable)) => {
                    variable.set_span(format.span());
                    values.push((Some(name.into()), parse_quote!(#variable), false));
                    values.len() - 1
                }
                _ if name.is_empty() => unnamed.next().unwrap_or_default(),
                _ => usize::MAX,
            };
            values.get_mut(place).ok_or_else(|| fail(format!("`{{{inside}}}` has no value")))?.2 =
                true;
            let style = style(after_colon).ok_or_else(|| {
                fail(format!("the device cannot print `{{{inside}}}`: it has `<`, `>`, `+`, `#`, `0`, a width and a precision in digits, and `x`, `X`, `o`, `e` and `E`"))
            })?;
            let value = name_of(place);
            calls.push(quote_spanned!(span=> .text(#text).value(#value, #style)));
        }
        if let Some((_, unused, _)) = values.iter().find(|(.., is_printed)| !is_printed) {
            return Err(Error::new_spanned(unused, "the format has no place for this"));
        }
        last.extend(ends_line.then_some('\n'));
        let names = (0..values.len()).map(name_of);
        let values: Vec<_> = values.iter().map(|(_, value, _)| self.inspected(value)).collect();
        Ok(quote_spanned! {span=>
            match (#(#values,)*) {
                (#(#names,)*) => __cuvee::Printer::begin() #(#calls)* .text(#last).finish(),
            }
        })
    }
}
