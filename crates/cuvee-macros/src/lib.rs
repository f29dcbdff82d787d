//! The macros of [cuvee](https://docs.rs/cuvee). Use them from `cuvee::kernel`.
//!
//! They are only sugar. Each turns Rust's control flow into calls of `cuvee::kernel::control`, and
//! what comes out is ordinary Rust over `Val`s, which records a kernel when it runs. The kernel is
//! checked afterwards, so no guarantee rests on the macros.

#![forbid(unsafe_code)]

mod body;
mod device;
mod kernel;
mod options;
mod traceable;
mod types;

use proc_macro::TokenStream;

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a function a kernel, and declares a function of the same name that launches it.
///
/// The launching function takes a stream and then the kernel's arguments. `name::check()` checks the
/// kernel without a device, and `name::definition()` gives it for other uses.
///
/// | Option | Meaning |
/// |---|---|
/// | `threads = 256`, `threads = (16, 16)` | the shape of each block. The default is 256 |
/// | `resident_blocks = 2` | use few enough registers that so many blocks fit on a multiprocessor |
/// | `crate = path` | where cuvee is, if not at `::cuvee` |
///
/// `docs/kernel-language.md` says what the body may hold.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(kernel::expand(options.into(), item.into()))
}

/// Makes a function, an `impl` block, a trait or a struct one that kernels can use.
///
/// Numbers in its signatures and fields become `Val`s, and bodies mean what that of a kernel means.
/// A function is inlined at each call. The only option is `crate = path`.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(device::expand(options.into(), item.into()))
}

/// Lets a `Pod` struct be in the buffers of kernels and algorithms, as `traceable!` does.
///
/// For `Point` it declares `PointVal`, which device code sees in its place. If cuvee is not at
/// `::cuvee`, add `#[traceable(crate = path)]`.
#[proc_macro_derive(Traceable, attributes(traceable))]
pub fn derive_traceable(item: TokenStream) -> TokenStream {
    finish(traceable::expand(item.into()))
}

/// What `on_device!` expands to: the path of cuvee, a `;` and a closure.
#[doc(hidden)]
#[proc_macro]
pub fn closure(input: TokenStream) -> TokenStream {
    finish(device::expand_closure(input.into()))
}
