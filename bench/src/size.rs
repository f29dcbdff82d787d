//! Sizes as case names spell them.

use anyhow::{Context, Result};

/// Reads `1000`, `2^20`, `4KiB`, `16MiB` or `1GiB`.
pub fn parse(text: &str) -> Result<usize> {
    let size = match text.strip_prefix("2^") {
        Some(exponent) => exponent.parse().ok().and_then(|exponent| 2usize.checked_pow(exponent)),
        None => {
            [("KiB", 10), ("MiB", 20), ("GiB", 30), ("", 0)].iter().find_map(|(unit, shift)| {
                text.strip_suffix(unit)?.parse::<usize>().ok()?.checked_mul(1 << shift)
            })
        }
    };
    size.filter(|&size| size > 0)
        .with_context(|| format!("{text} is not a positive size such as 1000, 2^20 or 16MiB"))
}
