//! Sizes as case names spell them.

use anyhow::{Context, Result, ensure};

/// The rows and the columns that a size such as `16384x4096` stands for.
pub fn shape(size: usize) -> Result<[usize; 2]> {
    ensure!(size >> 32 != 0, "the size must be a shape, such as 16384x4096");
    Ok([size >> 32, size as u32 as usize])
}

/// The `N` sides of a size such as `64x64x2^16`.
pub fn sides<const N: usize>(text: &str) -> Result<[usize; N]> {
    let sides: Vec<_> = text.split('x').map(parse).collect::<Result<_>>()?;
    sides.try_into().ok().with_context(|| format!("{text} does not have {N} sides"))
}

/// Reads `1000`, `2^20`, `4KiB`, `16MiB` or `1GiB`, or a [`shape`].
pub fn parse(text: &str) -> Result<usize> {
    if let Some((rows, columns)) = text.split_once('x') {
        let [rows, columns] = [u32::try_from(parse(rows)?)?, u32::try_from(parse(columns)?)?];
        return Ok((rows as usize) << 32 | columns as usize);
    }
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
