//! The cache's key: a hash of everything that decides a compilation's output.

use std::hash::Hash;
use std::path::Path;

use cuvee_image::Architecture;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Program, Toolkit, includes};

/// Changes whenever the same inputs would be compiled or stored differently.
const FORMAT: (&str, u32) = (env!("CARGO_PKG_VERSION"), 3);

/// `None` if some input cannot be known, in which case the result must not be cached.
pub(super) fn of(program: &Program, toolkit: &Toolkit, architecture: Architecture) -> Option<u128> {
    let mut hasher = Xxh3Default::new();
    (FORMAT, architecture, toolkit.include_dirs(), &program.linked_code).hash(&mut hasher);
    identity(toolkit.nvrtc_path())?.hash(&mut hasher);
    if program.needs_linker() {
        identity(toolkit.linker_path()?)?.hash(&mut hasher);
    }
    for unit in program.units() {
        unit.hash(&mut hasher);
        includes::scan(unit, toolkit.include_dirs(), |path, _, text| {
            (path, text).hash(&mut hasher)
        })?;
    }
    Some(hasher.digest128())
}

/// Stands for a library of 100 MB, which is too large to read each time.
fn identity(library: &Path) -> Option<impl Hash> {
    let metadata = library.metadata().ok()?;
    Some((library, metadata.len(), metadata.modified().ok()?, metadata.created().ok()))
}
