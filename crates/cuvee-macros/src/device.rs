//! `#[device]` and `on_device!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Block, Error, Expr, FnArg, ImplItem, Item, ItemStruct, Pat, Path, PathArguments, Result,
};
use syn::{Signature, Stmt, Token, TraitItem, parse_quote, parse_quote_spanned};

use crate::body::{self, Parameter};
use crate::options::Options;
use crate::types::Types;

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let types = Types::new(Options::parse(options, false)?.cuvee);
    let mut item: Item = syn::parse2(item)?;
    match &mut item {
        Item::Fn(it) => function(&types, &mut it.sig, Some(&mut it.block), true)?,
        Item::Struct(it) => return Ok(structure(&types, it)),
        Item::Impl(it) => {
            let types = types.within(&mut it.generics);
            // The arguments of a trait are operands, as in `Mul<f32>`. Those of a struct are not.
            if let Some(last) = it.trait_.as_mut().and_then(|(path, _)| path.segments.last_mut())
                && let PathArguments::AngleBracketed(arguments) = &mut last.arguments
            {
                types.map_arguments(arguments);
            }
            types.map(&mut it.self_ty);
            for member in &mut it.items {
                match member {
                    ImplItem::Fn(f) => {
                        function(&types, &mut f.sig, Some(&mut f.block), it.trait_.is_none())?
                    }
                    ImplItem::Type(alias) => _ = types.map(&mut alias.ty),
                    _ => {}
                }
            }
        }
        Item::Trait(it) => {
            let types = types.within(&mut it.generics);
            for member in &mut it.items {
                if let TraitItem::Fn(f) = member {
                    function(&types, &mut f.sig, f.default.as_mut(), false)?;
                }
            }
        }
        _ => {
            let message = "#[device] applies to a function, an impl block, a trait or a struct";
            return Err(Error::new_spanned(item, message));
        }
    }
    Ok(item.into_token_stream())
}

/// Translates a function. Unless a trait fixes its signature, callers may pass it host numbers.
fn function(
    types: &Types,
    signature: &mut Signature,
    block: Option<&mut Block>,
    takes_host_numbers: bool,
) -> Result<()> {
    body::check_qualifiers(signature)?;
    let (types, written) = (types.within(&mut signature.generics), signature.inputs.clone());
    let (cuvee, mut parameters) = (&types.cuvee, Vec::new());
    let receiver = signature.receiver().map(|receiver| {
        let (mutability, name) = (&receiver.mutability, &receiver.self_token);
        Pat::Ident(syn::PatIdent {
            attrs: Vec::new(),
            by_ref: None,
            mutability: *mutability,
            ident: (*name).into(),
            subpat: None,
        })
    });
    parameters.extend(receiver.iter().map(|pattern| Parameter { pattern, ty: None, value: None }));
    for pair in signature.inputs.iter_mut().zip(&written) {
        let (FnArg::Typed(input), FnArg::Typed(written)) = pair else { continue };
        let (ty, mut value) = (&written.ty, None);
        match &mut *input.pat {
            Pat::Ident(binding) if takes_host_numbers && types.is_number(ty) => {
                let name = &binding.ident;
                value =
                    Some(quote_spanned!(name.span()=> __cuvee::IntoVal::<#ty>::into_val(#name)));
                binding.mutability = None;
                *input.ty = parse_quote_spanned!(ty.span()=> impl #cuvee::kernel::IntoVal<#ty>);
            }
            _ => _ = types.map(&mut input.ty),
        }
        parameters.push(Parameter { pattern: &written.pat, ty: Some(ty), value });
    }
    match block {
        Some(block) => {
            let body = body::function(&types, &parameters, block, &mut signature.output);
            block.stmts = vec![Stmt::Expr(Expr::Verbatim(body), None)];
        }
        None => _ = types.map_output(&mut signature.output),
    }
    Ok(())
}

/// Gives a struct the device's types for its fields, and lets it change in branches and loops.
fn structure(types: &Types, item: &mut ItemStruct) -> TokenStream {
    let types = types.within(&mut item.generics);
    let (cuvee, mut generics) = (&types.cuvee, item.generics.clone());
    for field in &mut item.fields {
        types.map(&mut field.ty);
        let ty = &field.ty;
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #cuvee::kernel::Carry));
    }
    let (name, members) = (&item.ident, item.fields.members());
    let (declared, given, bounds) = generics.split_for_impl();
    quote! {
        #item

        impl #declared #cuvee::kernel::Carry for #name #given #bounds {
            fn carry(&mut self, _carrier: &mut #cuvee::kernel::Carrier) {
                #(_carrier.visit(&mut self.#members);)*
            }
        }
    }
}

pub fn expand_closure(input: TokenStream) -> Result<TokenStream> {
    let parser = |input: ParseStream| {
        let (cuvee, _) = (input.parse::<Path>()?, input.parse::<Token![;]>()?);
        let (closure, _) = (input.parse::<Expr>()?, input.parse::<Option<Token![,]>>()?);
        Ok((cuvee, closure))
    };
    let (cuvee, closure) = parser.parse2(input)?;
    match body::bare(&closure) {
        Expr::Closure(closure) => Ok(body::outermost_closure(&Types::new(cuvee), closure)),
        other => {
            Err(Error::new_spanned(other, "expected a closure, as in `on_device!(|x| x + 1)`"))
        }
    }
}
