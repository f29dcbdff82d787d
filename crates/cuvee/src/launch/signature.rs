//! Kernel signatures, and holding them against the loaded code.

use super::{Argument, Arguments};
use crate::module::Parameter;
use crate::{Error, ErrorKind, Result};

/// A function type of up to 24 parameters, such as `fn(f32, *const f32, *mut f32, u32)`.
pub trait Signature {
    /// The bytes of each parameter.
    const SIZES: &'static [usize];

    /// The name of each parameter's type.
    fn type_names() -> Vec<&'static str>;
}

/// A tuple with an [`Argument`] for each parameter of the signature `S`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tuple of arguments for `{S}`")]
pub trait ArgumentList<'a, S> {
    /// Adds each in turn.
    fn push_all(self, arguments: &mut Arguments<'a>);
}

macro_rules! signatures {
    ([$($P:ident $A:ident)*] $($NextP:ident $NextA:ident $($rest:ident)*)?) => {
        impl<$($P),*> Signature for fn($($P),*) {
            const SIZES: &'static [usize] = &[$(size_of::<$P>()),*];

            fn type_names() -> Vec<&'static str> {
                vec![$(std::any::type_name::<$P>()),*]
            }
        }

        impl<'a, $($P, $A: Argument<'a, $P>),*> ArgumentList<'a, fn($($P),*)> for ($($A,)*) {
            #[inline(always)]
            #[allow(non_snake_case, unused_variables)]
            fn push_all(self, arguments: &mut Arguments<'a>) {
                let ($($A,)*) = self;
                $($A.push_to(arguments);)*
            }
        }

        signatures!(@next [$($P $A)*] $($NextP $NextA $($rest)*)?);
    };
    (@next [$($done:ident)*] $P:ident $A:ident $($rest:ident)*) => {
        signatures!([$($done)* $P $A] $($rest)*);
    };
    (@next [$($done:ident)*]) => {};
}

signatures!([]
    P0 A0 P1 A1 P2 A2 P3 A3 P4 A4 P5 A5 P6 A6 P7 A7 P8 A8 P9 A9 P10 A10 P11 A11 P12 A12 P13 A13
    P14 A14 P15 A15 P16 A16 P17 A17 P18 A18 P19 A19 P20 A20 P21 A21 P22 A22 P23 A23
);

/// Holds the sizes given, whose types may be named, against a kernel's parameters.
#[inline]
pub(crate) fn check_signature(
    kernel: &str,
    parameters: &[Parameter],
    sizes: &[usize],
    types: &[&str],
) -> Result<()> {
    if parameters.iter().map(|parameter| parameter.size).eq(sizes.iter().copied()) {
        return Ok(());
    }
    Err(mismatch(kernel, parameters, sizes, types))
}

#[cold]
fn mismatch(kernel: &str, parameters: &[Parameter], sizes: &[usize], types: &[&str]) -> Error {
    let expected: Vec<_> = parameters.iter().map(|parameter| parameter.size).collect();
    let message = match expected.iter().zip(sizes).position(|(expected, given)| expected != given) {
        Some(index) if expected.len() == sizes.len() => {
            let given =
                types.get(index).map_or("the argument".to_owned(), |name| format!("`{name}`"));
            let (number, has, size) = (index + 1, expected[index], sizes[index]);
            format!("parameter {number} of {kernel:?} has {has} bytes, and {given} has {size}")
        }
        _ => format!("{kernel:?} has {} parameters, and was given {}", expected.len(), sizes.len()),
    };
    Error::new(ErrorKind::SignatureMismatch, "checking a kernel's parameters", message)
        .explain(format!("Their sizes in bytes are {expected:?}, and those given are {sizes:?}."))
}
