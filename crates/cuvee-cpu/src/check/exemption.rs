//! Matching the names that a user exempts from the checks against kernels' symbols.

/// Whether `name` is the symbol, or a C++ name within it, such as `scale` or `filters::scale`.
pub fn names(name: &str, symbol: &str) -> bool {
    let wanted: Vec<_> = name.split("::").collect();
    name == symbol || identifiers(symbol).windows(wanted.len()).any(|parts| parts == wanted)
}

/// The identifiers of a mangled name, each of which follows its length.
fn identifiers(symbol: &str) -> Vec<&str> {
    // nvcc puts a prefix before the mangled name of a `static` kernel.
    let mut rest = symbol.split_once("_Z").map_or("", |(_, mangled)| mangled);
    let mut found = Vec::new();
    while !rest.is_empty() {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_digit());
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let length = rest[..rest.len() - after.len()].parse().ok();
        let (identifier, later) =
            length.and_then(|length| after.split_at_checked(length)).unwrap_or(("", after));
        found.push(identifier);
        rest = later;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_name_matches_whole_identifiers_only() {
        let symbol = "_ZN8filters213scale_and_addIfEEvPT_";
        assert!(!names("scale", symbol) && !names("add", "add_bias") && !names("", "add"));
        assert!(names("add", "add") && names("scale", "_Z5scalePf"));
        assert!(names("scale_and_add", symbol) && names("filters2::scale_and_add", symbol));
    }
}
