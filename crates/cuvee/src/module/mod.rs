//! Loaded code: modules, libraries, their kernels and their symbols.

mod built_in;
mod function;
mod kernel;
mod library;
mod library_ref;
pub(crate) mod load;
mod loaded;
#[allow(clippy::module_inception)]
mod module;
mod names;
mod occupancy;
mod symbol;

pub(crate) use built_in::BuiltIn;
pub use function::Function;
pub use kernel::Kernel;
pub use library::Library;
pub use library_ref::LibraryRef;
pub(crate) use loaded::LoadedCode;
pub use loaded::{FunctionAttributes, Parameter};
pub use module::Module;
pub use occupancy::BestBlock;
pub use symbol::Symbol;

use crate::device::Context;
use crate::memory::{Block, HostUser, Location, SharedAllocation};
use cuvee_image::{Image, Kind};
use std::sync::Arc;

/// Loaded code, tracked as an allocation that spans all addresses. A launch is a shared write of all
/// of it, and a symbol is the range at its own address. So symbols are ordered against launches,
/// graphs keep the code alive, and `unload` waits for the last launch.
fn track_code(
    context: Option<&Arc<Context>>,
    unload: impl FnOnce() + Send + Sync + 'static,
) -> SharedAllocation {
    track(all_addresses(context).released_in_a_lull(unload))
}

/// Like `track_code`, for code that nothing of ours keeps loaded.
fn track_loan(context: Option<&Arc<Context>>) -> SharedAllocation {
    // With a release, `finish_drops` waits for its launches.
    track(all_addresses(context).released_by(|| ()).on_loan())
}

fn track(code: Block) -> SharedAllocation {
    SharedAllocation::of(code, HostUser::NOBODY)
}

/// A read of a symbol gets the errors of the launches that may have written it. That costs each
/// launch that can fail a little, which code without symbols is spared.
fn exempt_unless_it_has_symbols(code: &SharedAllocation, image: &Image) {
    // A variable's state space is a word of its own, while an instruction's follows its name.
    let mut words = image.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'.');
    let declares = |word: &[u8]| {
        let names = |space: &[u8]| word.windows(space.len()).any(|part| part == space);
        word.starts_with(b".") && (names(b".global") || names(b".const"))
    };
    if image.kind() == Kind::Ptx && !words.any(declares) {
        code.provenance.exempt();
    }
}

fn all_addresses(context: Option<&Arc<Context>>) -> Block {
    Block::new(context, Location::Shared, 0, usize::MAX)
}
