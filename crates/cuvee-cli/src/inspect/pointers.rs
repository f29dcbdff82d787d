//! Tells pointers from 64-bit integers, which PTX declares alike.

use std::collections::{HashMap, HashSet};

/// The (kernel, parameter) pairs whose value is converted to a global address, as nvcc does with
/// each pointer that a kernel uses.
pub fn find(ptx: &str) -> HashSet<(&str, &str)> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"_$%.:".contains(c);
    let mut words = ptx.split(is_separator).filter(|word| !word.is_empty());
    let (mut kernel, mut loaded_from, mut pointers) = ("", HashMap::new(), HashSet::new());
    while let Some(word) = words.next() {
        match word {
            ".entry" | ".func" => {
                kernel = words.next().unwrap_or_default();
                loaded_from = HashMap::new();
            }
            "ld.param.u64" | "ld.param.b64" => loaded_from.extend(words.next().zip(words.next())),
            "cvta.to.global.u64" => {
                let parameter = words.nth(1).and_then(|register| loaded_from.get(register));
                pointers.extend(parameter.map(|&parameter| (kernel, parameter)));
            }
            _ => {}
        }
    }
    pointers
}
