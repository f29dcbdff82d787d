//! Tells a program's variables from the constants that the compiler adds beside them.

/// Whether nvcc made this variable, and nothing writes it: a string literal, a table of the maths
/// library, or one of the empty function objects that including a CCCL header leaves behind.
pub(crate) fn is_compiler_constant(name: &str, is_one_byte: bool) -> bool {
    let is_function_object = || {
        name.starts_with("_ZN")
            && name.contains("_INTERNAL_")
            && ["4cuda3std", "6thrust"].iter().any(|namespace| name.contains(namespace))
    };
    name == "$str"
        || name.starts_with("$str$")
        || name.starts_with("__cudart_")
        || is_one_byte && is_function_object()
}
