//! Embeds a dependency's shared library in a program.
//!
//! `cargo install` installs programs and nothing else, so the `cuvee` command carries the libraries
//! that `cuvee run` needs. Cargo's own way to do that, artifact dependencies, is not stable. But a
//! dependency that is both a `cdylib` and an `rlib` is built as both, side by side, and the compiler
//! is told where the `rlib` is.

use proc_macro::TokenStream;
use std::path::Path;

/// The bytes of a dependency's Linux shared library, as `shared_library!(crate_name)`.
///
/// They are empty where Cargo builds none, as in `cargo check`.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    // A macro runs inside the compiler, whose arguments hold `--extern NAME=PATH`.
    let prefix = format!("{name}=");
    let rlib = std::env::args_os().find_map(|argument| {
        Some(argument.to_str()?.strip_prefix(&prefix)?.strip_suffix(".rlib")?.to_owned())
    });
    let library = rlib.and_then(|stem| Path::new(&(stem + ".so")).canonicalize().ok());
    let code = library.map_or("&[]".into(), |path| format!("include_bytes!({path:?})"));
    code.parse().expect("a path prints as a string literal")
}
