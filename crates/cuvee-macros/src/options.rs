//! What stands in the parentheses of an attribute.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{Expr, Path, Result, parse_quote};

pub struct Options {
    /// The path of the `cuvee` crate.
    pub cuvee: Path,
    pub threads: Option<Expr>,
    pub resident_blocks: Option<Expr>,
}

impl Options {
    pub fn parse(tokens: TokenStream, is_kernel: bool) -> Result<Self> {
        let mut this = Self { cuvee: parse_quote!(::cuvee), threads: None, resident_blocks: None };
        let parser = syn::meta::parser(|option| {
            match option.path.get_ident().map(ToString::to_string).as_deref() {
                Some("crate") => this.cuvee = option.value()?.parse()?,
                Some("threads") if is_kernel => this.threads = Some(option.value()?.parse()?),
                Some("resident_blocks") if is_kernel => {
                    this.resident_blocks = Some(option.value()?.parse()?);
                }
                _ if is_kernel => {
                    return Err(option.error("expected `threads`, `resident_blocks` or `crate`"));
                }
                _ => return Err(option.error("expected `crate`")),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(this)
    }
}
