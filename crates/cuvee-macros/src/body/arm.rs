//! The label of an arm.
//!
//! Whether some code is an arm of its own is known only once it has been translated. So all arms
//! are first written with one label, and numbered at the end, because rustc warns of shadowed labels.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use syn::Lifetime;

const NAME: &str = "__arm";

pub fn arm() -> Lifetime {
    Lifetime::new(&format!("'{NAME}"), Span::mixed_site())
}

/// Gives each label the depth of its arm, for tokens that are in so many.
pub fn number_arms(tokens: TokenStream, depth: usize) -> TokenStream {
    let (mut tokens, mut numbered) = (tokens.into_iter().peekable(), Vec::new());
    let mut begins_arm = false;
    while let Some(token) = tokens.next() {
        numbered.push(match token {
            TokenTree::Ident(name) if name == NAME => {
                begins_arm =
                    matches!(tokens.peek(), Some(TokenTree::Punct(it)) if it.as_char() == ':');
                let depth = depth + usize::from(begins_arm);
                Ident::new(&format!("{NAME}_{depth}"), name.span()).into()
            }
            TokenTree::Group(group) => {
                let depth = depth + usize::from(std::mem::take(&mut begins_arm));
                let mut copy = Group::new(group.delimiter(), number_arms(group.stream(), depth));
                copy.set_span(group.span());
                copy.into()
            }
            other => other,
        });
    }
    numbered.into_iter().collect()
}
