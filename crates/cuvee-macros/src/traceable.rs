//! `#[derive(Traceable)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Result};

use crate::options::Options;

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput { attrs, vis, ident, generics, data } = syn::parse2(item)?;
    let options = attrs.iter().find(|attribute| attribute.path().is_ident("traceable"));
    let options = options.map(|it| it.parse_args()).transpose()?.unwrap_or_default();
    let Options { cuvee, .. } = Options::parse(options, false)?;
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = data else {
        return Err(Error::new_spanned(ident, "only a struct with named fields can be Traceable"));
    };
    if !generics.params.is_empty() {
        return Err(Error::new_spanned(generics, "a Traceable struct cannot be generic"));
    }
    let (names, types): (Vec<_>, Vec<_>) =
        fields.named.iter().map(|it| (&it.ident, &it.ty)).unzip();
    let symbolic = format_ident!("{ident}Val");
    Ok(quote!(#cuvee::traceable!(#ident as #vis #symbolic { #(#names: #types),* });))
}
