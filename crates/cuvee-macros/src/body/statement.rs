//! Blocks and their statements.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, Local, Pat, PatIdent, Stmt, Type};

use super::loops::is_unroll;
use super::scope::{Kind, Use, for_each_binding};
use super::{Translator, Want, bare, refuse};
use crate::types::name_of;

/// The attributes of the expressions that can have any as statements.
fn attributes(expression: &Expr) -> &[Attribute] {
    match expression {
        Expr::Block(it) => &it.attrs,
        Expr::Call(it) => &it.attrs,
        Expr::ForLoop(it) => &it.attrs,
        Expr::If(it) => &it.attrs,
        Expr::Loop(it) => &it.attrs,
        Expr::Macro(it) => &it.attrs,
        Expr::Match(it) => &it.attrs,
        Expr::MethodCall(it) => &it.attrs,
        Expr::Unsafe(it) => &it.attrs,
        Expr::While(it) => &it.attrs,
        _ => &[],
    }
}

/// Takes the `&`s from the names in a pattern, and adds a statement for each.
fn strip_references(pattern: &mut Pat, statements: &mut TokenStream) {
    match pattern {
        Pat::Tuple(it) => it.elems.iter_mut().for_each(|part| strip_references(part, statements)),
        Pat::Reference(it) if it.mutability.is_none() => {
            let mut inner = (*it.pat).clone();
            let mut own = TokenStream::new();
            strip_references(&mut inner, &mut own);
            if let Pat::Ident(PatIdent { by_ref: None, subpat: None, ident: name, .. }) = &inner {
                statements.extend(quote_spanned! {name.span()=>
                    #own let #name = *__cuvee::Probe::new(&#name, false).referent();
                });
                *pattern = inner;
            }
        }
        _ => {}
    }
}

impl Translator<'_> {
    pub(super) fn block(&mut self, block: &Block, want: Want) -> TokenStream {
        let (mark, mut statements) = (self.scope.mark(), TokenStream::new());
        let mut diverges = std::mem::take(&mut self.diverges);
        for (number, statement) in block.stmts.iter().enumerate() {
            let is_last = number + 1 == block.stmts.len();
            statements.extend(match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Item(item) => item.to_token_stream(),
                Stmt::Expr(value, None) if is_last => self.attributed(value, want),
                Stmt::Expr(value, semicolon) => {
                    let (value, semicolon) =
                        (self.attributed(value, Want::Plain), semicolon.unwrap_or_default());
                    quote!(#value #semicolon)
                }
                Stmt::Macro(it) => {
                    let (attributes, call, semicolon) =
                        (&it.attrs, self.macro_(&it.mac), it.semi_token);
                    quote!(#(#attributes)* #call #semicolon)
                }
            });
            diverges |= std::mem::take(&mut self.diverges);
        }
        self.scope.close(mark);
        self.diverges = diverges;
        quote_spanned!(block.brace_token.span.join()=> { #statements })
    }

    fn attributed(&mut self, expression: &Expr, want: Want) -> TokenStream {
        let (unroll, others): (Vec<_>, Vec<_>) =
            attributes(expression).iter().partition(|it| is_unroll(it));
        if !unroll.is_empty()
            && !matches!(expression, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))
        {
            return refuse(unroll[0], "#[unroll] applies to a loop");
        }
        let value = self.value(expression, want);
        self.diverges &= !others.iter().any(|attribute| attribute.path().is_ident("cfg"));
        if others.is_empty() { value } else { quote!(#(#others)* { #value }) }
    }

    fn local(&mut self, local: &Local) -> TokenStream {
        let Local { attrs, let_token, semi_token, .. } = local;
        let (mut pattern, mut ty) = match &local.pat {
            Pat::Type(typed) => ((*typed.pat).clone(), Some((*typed.ty).clone())),
            plain => (plain.clone(), None),
        };
        let Some(init) = &local.init else {
            for_each_binding(&mut pattern, &mut |it| it.mutability = Some(Default::default()));
            self.scope.bind(&pattern, Kind::Owned);
            let annotation = ty.iter_mut().map(|ty| {
                self.types.map(ty);
                quote!(: #ty)
            });
            let value = quote_spanned!(pattern.span()=> __cuvee::unassigned());
            return quote!(#(#attrs)* #[allow(unused_assignments)] let #pattern #(#annotation)* = #value;);
        };

        let is_mut =
            matches!(&pattern, Pat::Ident(it) if it.mutability.is_some() && it.by_ref.is_none());
        let stays_on_host = !is_mut
            && self.is_constant(&init.expr)
            && ty.as_ref().is_none_or(|ty| self.types.is_number(ty));
        let kind = match &ty {
            _ if stays_on_host => Kind::Constant,
            Some(ty) => self.kind_of_type(ty),
            None => self.kind_of_value(&init.expr),
        };
        let is_lifted = !stays_on_host && ty.as_mut().map_or(is_mut, |ty| self.types.map(ty));
        let value = self.subject(
            &init.expr,
            [&pattern],
            if is_lifted { Want::Lifted } else { Want::Plain },
        );
        let diverges = self.diverges;
        let otherwise = init.diverge.as_ref().map(|(else_token, block)| {
            let block = self.value(block, Want::Plain);
            quote!(#else_token #block)
        });
        self.diverges = diverges;
        let mut epilogue = TokenStream::new();
        match is_mut {
            true => {
                self.scope.bind(&pattern, if kind == Kind::Unknown { kind } else { Kind::Lifted })
            }
            false => epilogue = self.bind(&mut pattern, kind),
        }
        let value =
            if otherwise.is_some() { quote_spanned!(init.expr.span()=> (#value)) } else { value };
        let ty = ty.iter();
        quote!(#(#attrs)* #let_token #pattern #(: #ty)* = #value #otherwise #semi_token #epilogue)
    }

    /// The value that some patterns are matched against, which a `ref mut` in them may change.
    pub(super) fn subject<'p>(
        &mut self,
        value: &Expr,
        patterns: impl IntoIterator<Item = &'p Pat>,
        want: Want,
    ) -> TokenStream {
        for pattern in patterns {
            for_each_binding(&mut pattern.clone(), &mut |binding| {
                if binding.by_ref.is_some() && binding.mutability.is_some() {
                    self.note_root(value, Use::Assigned);
                }
            });
        }
        self.value(value, want)
    }

    /// Brings a pattern's bindings into scope. Those that are `mut` lose that, and the statements
    /// that it gives bind them anew, lifted to the device.
    pub(super) fn bind(&mut self, pattern: &mut Pat, kind: Kind) -> TokenStream {
        self.scope.bind(pattern, kind);
        let mut names = Vec::new();
        for_each_binding(pattern, &mut |binding| {
            let is_mut = binding.by_ref.is_none() && binding.mutability.take().is_some();
            if is_mut && !names.contains(&binding.ident) {
                names.push(binding.ident.clone());
            }
        });
        let lift = |name: &syn::Ident| quote_spanned!(name.span()=> let mut #name = __cuvee::Probe::new(#name, false).lifted(););
        names.iter().map(lift).collect()
    }

    /// As [`bind`](Self::bind), for an item of a loop or a closure. A list gives values where Rust's
    /// gives references, so `&name` becomes a `*`, which takes either.
    pub(super) fn bind_item(&mut self, pattern: &mut Pat, kind: Kind) -> TokenStream {
        let mut statements = TokenStream::new();
        strip_references(pattern, &mut statements);
        statements.extend(self.bind(pattern, kind));
        statements
    }

    pub(super) fn kind_of_type(&self, ty: &Type) -> Kind {
        match ty {
            _ if self.types.is_number(ty) => Kind::Lifted,
            _ if self.types.slice(ty).is_some() || name_of(ty).is_some() => Kind::Owned,
            Type::Array(_) => Kind::Owned,
            Type::Reference(reference) if reference.mutability.is_none() => Kind::Owned,
            _ => Kind::Unknown,
        }
    }

    fn kind_of_value(&self, value: &Expr) -> Kind {
        match bare(value) {
            _ if self.is_lifted(value) => Kind::Lifted,
            Expr::Array(_) | Expr::Binary(_) | Expr::Closure(_) | Expr::Index(_) | Expr::Lit(_) => {
                Kind::Owned
            }
            Expr::Range(_) | Expr::Repeat(_) | Expr::Struct(_) | Expr::Unary(_) => Kind::Owned,
            _ => Kind::Unknown,
        }
    }
}
