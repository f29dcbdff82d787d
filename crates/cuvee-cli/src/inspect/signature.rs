//! The Rust type to start from for a kernel's parameter.

/// A type of `size` bytes whose alignment divides `place`, when nothing else is known.
pub fn of_bytes(size: usize, place: usize) -> String {
    let word = 1 << (size | place | 8).trailing_zeros();
    match size / word {
        1 => format!("u{}", word * 8),
        count => format!("[u{}; {count}]", word * 8),
    }
}

pub fn of_ptx_type(name: &str) -> String {
    match name.split_at_checked(1) {
        Some(("s", bits)) => format!("i{bits}"),
        Some(("b", bits)) => format!("u{bits}"),
        _ => name.into(),
    }
}

pub fn demangle(name: &str) -> Option<String> {
    // The demangler would also read a plain name such as `f` as a type.
    let mangled = Some(name).filter(|name| name.starts_with("_Z"))?;
    cpp_demangle::Symbol::new(mangled).ok()?.demangle().ok()
}

/// The types in the last parentheses of a demangled name.
pub fn parameters_of(declaration: &str) -> Vec<&str> {
    let Some(text) = declaration.strip_suffix(')') else { return Vec::new() };
    let (mut types, mut depth, mut end) = (Vec::new(), 0, text.len());
    for (place, character) in text.char_indices().rev() {
        match character {
            '(' | ',' if depth == 0 => {
                types.push(text[place + 1..end].trim());
                end = place;
                if character == '(' {
                    break;
                }
            }
            ')' | '>' => depth += 1,
            '(' | '<' => depth -= 1,
            _ => {}
        }
    }
    types.into_iter().rev().filter(|name| !name.is_empty()).collect()
}

/// `None` for a structure, whose fields a name does not give.
pub fn of_cpp_type(name: &str, size: usize) -> Option<String> {
    let span = name.strip_prefix("cuda::std::").and_then(|name| name.split_once("span<"));
    if let Some((_, arguments)) = span.filter(|_| size == 16) {
        let (access, element) = pointee(arguments.rsplit_once(',')?.0);
        return Some(format!("*{access} [{element}]"));
    }
    if let Some(target) = name.trim_end_matches(" restrict").strip_suffix('*') {
        let (access, element) = pointee(target);
        return Some(format!("*{access} {element}"));
    }
    scalar(name).map(Into::into)
}

fn pointee(name: &str) -> (&'static str, &'static str) {
    let (access, name) = name.strip_suffix(" const").map_or(("mut", name), |name| ("const", name));
    (access, if name.ends_with('*') { "u64" } else { scalar(name).unwrap_or("_") })
}

fn scalar(name: &str) -> Option<&'static str> {
    Some(match name {
        "bool" | "unsigned char" => "u8",
        "char" | "signed char" => "i8",
        "short" => "i16",
        "unsigned short" => "u16",
        "int" => "i32",
        "unsigned int" => "u32",
        "long" | "long long" => "i64",
        "unsigned long" | "unsigned long long" => "u64",
        "__half" => "half::f16",
        "__nv_bfloat16" => "half::bf16",
        "float" => "f32",
        "double" => "f64",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_name_gives_the_rust_types() {
        let name = "_Z1kIfLi4EEvPKT_P3Rowj4PairIidEN4cuda3std3__44spanIKiLm18446744073709551615EEE";
        let declaration = demangle(name).unwrap();
        let types = parameters_of(&declaration).into_iter().map(|name| of_cpp_type(name, 16));
        assert_eq!(
            types.map(Option::unwrap_or_default).collect::<Vec<_>>(),
            ["*const f32", "*mut _", "u32", "", "*const [i32]"]
        );
    }

    #[test]
    fn bytes_become_words_that_fit_their_size_and_place() {
        let types = [(4, 0), (8, 4), (24, 16), (3, 0)].map(|(size, place)| of_bytes(size, place));
        assert_eq!(types, ["u32", "[u32; 2]", "[u64; 3]", "[u8; 3]"]);
    }
}
