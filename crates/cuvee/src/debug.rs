//! `CUVEE_DEBUG`.

use std::sync::LazyLock;

/// The byte that new memory is filled with. All ones are a NaN in every float type.
pub(crate) const POISON: u8 = 0xFF;

/// Whether to wait after each launch, poison new memory and bypass the caches.
#[inline]
pub(crate) fn is_on() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("CUVEE_DEBUG").is_some_and(|value| !value.is_empty() && value != "0")
    });
    *ON
}
