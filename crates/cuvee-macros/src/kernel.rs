//! `#[kernel]`: a struct that holds the definition, and a function that launches it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericParam, Ident, ItemFn, Pat, Result, ReturnType, Safety, Signature};

use crate::body::{self, Parameter, generated};
use crate::options::Options;
use crate::types::{Types, is_among, name_of};

/// The types of the parameters that say which threads work together. They take no argument.
const TEAMS: [&str; 3] = ["Block", "Grid", "Warp"];

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let Options { cuvee, threads, resident_blocks } = Options::parse(options, true)?;
    let ItemFn { attrs, vis, mut sig, block, .. } = syn::parse2(item)?;
    check_signature(&sig)?;
    let types = Types::new(cuvee.clone()).within(&mut sig.generics);
    let api = quote!(#cuvee::kernel);
    let [signature, stream, packed] =
        ["signature", "stream", "packed"].map(|name| generated(name, Span::call_site()));

    let (mut parameters, mut arguments, mut packing) = (Vec::new(), Vec::new(), Vec::new());
    for (number, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a kernel cannot take `self`"));
        };
        let ty = types.slice(&input.ty).unwrap_or_else(|| (*input.ty).clone());
        let name = match &*input.pat {
            Pat::Ident(binding) => binding.ident.clone(),
            _ => format_ident!("argument_{number}", span = Span::mixed_site()),
        };
        let label = name.unraw().to_string();
        let value = quote_spanned!(input.pat.span()=> #signature.parameter::<#ty>(#label));
        parameters.push(Parameter { pattern: &input.pat, ty: Some(&input.ty), value: Some(value) });
        if name_of(&ty).is_some_and(|name| is_among(name, &TEAMS)) {
            continue;
        }
        let argument = quote!(#api::Argument<'__launch, #ty>);
        let host = if types.is_number(&ty) { ty.to_token_stream() } else { quote!(impl #argument) };
        arguments.push(quote!(#name: #host));
        packing.push(quote!(<_ as #argument>::pack(#name, &mut #packed);));
    }
    let body = body::function(&types, &parameters, &block, &mut ReturnType::Default);

    let Signature { ident: name, generics, .. } = &sig;
    let (label, declared, bounds) =
        (name.unraw().to_string(), &generics.params, &generics.where_clause);
    let given: Vec<_> = declared.iter().filter_map(generic_name).collect();
    let definition = quote!(#name::definition::<#(#given),*>());
    let threads = threads.map_or_else(|| quote!(256), ToTokens::into_token_stream);
    let resident_blocks = resident_blocks.iter();
    let lints = attrs.iter().filter(|it| {
        ["allow", "warn", "deny", "expect"].iter().any(|lint| it.path().is_ident(lint))
    });
    let others = attrs.iter().filter(|it| !it.path().is_ident("expect"));
    let about = format!("The kernel that [`{label}()`] launches.");
    let define = quote_spanned!(name.span()=> new(#label, #threads, |#signature| #body));
    Ok(quote! {
        #[doc = #about]
        #[allow(non_camel_case_types, dead_code)]
        #[derive(Debug)]
        #vis struct #name {}

        #[allow(dead_code)]
        impl #name {
            /// The kernel, to check, print or launch.
            #(#lints)*
            #[must_use]
            pub fn definition<#declared>() -> #api::Definition #bounds {
                #api::Definition::#define #(.resident_blocks(#resident_blocks))*
            }

            /// Checks the kernel, without a device.
            ///
            /// # Errors
            ///
            /// If it would be refused.
            pub fn check<#declared>() -> #cuvee::Result<#api::Report> #bounds {
                #definition.check()
            }
        }

        #(#others)*
        #[allow(dead_code, clippy::too_many_arguments, clippy::extra_unused_lifetimes)]
        #[track_caller]
        #vis fn #name<'__launch, #declared>(
            #stream: impl #api::Queue,
            #(#arguments),*
        ) -> #cuvee::Result<()> #bounds {
            let mut #packed = #api::Packed::new();
            #(#packing)*
            #definition.queue(#api::Queue::options(&#stream), &mut #packed)
        }
    })
}

fn generic_name(parameter: &GenericParam) -> Option<&Ident> {
    match parameter {
        GenericParam::Type(it) => Some(&it.ident),
        GenericParam::Const(it) => Some(&it.ident),
        GenericParam::Lifetime(_) => None,
    }
}

fn check_signature(signature: &Signature) -> Result<()> {
    let refuse = |tokens: &dyn ToTokens, message| Err(Error::new_spanned(tokens, message));
    if let ReturnType::Type(_, ty) = &signature.output {
        return refuse(ty, "a kernel returns nothing: write its results to a `&mut [T]`");
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return refuse(token, "a kernel is safe to launch: put an `unsafe` block in its body");
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return refuse(lifetime, "a kernel has no lifetimes: its arguments last for the launch");
    }
    body::check_qualifiers(signature)
}
