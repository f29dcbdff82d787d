//! What a chain has been through, which decides the kernel that it needs.

use crate::algorithm::skeleton::Skeleton;

/// A chain in which every position has an item. Anything can follow it.
#[derive(Clone, Copy, Debug)]
pub enum Exact {}

/// A chain that may have dropped items. What needs their positions, such as `zip`, `enumerate` or
/// a scan, can follow only once it has been collected.
#[derive(Clone, Copy, Debug)]
pub enum Filtered {}

/// A chain that has been scanned. It can be mapped, and then collected, written or scattered.
#[derive(Clone, Copy, Debug)]
pub enum Scanned {}

/// A chain that has been sorted, merged, or worked on by rows or columns. It can be mapped, and then
/// collected or written.
#[derive(Clone, Copy, Debug)]
pub enum Arranged {}

pub trait Kind {
    /// Writes the items to consecutive elements.
    const STORE: Skeleton;
    /// Evaluates the items for their effects.
    const VISIT: Skeleton;
    const MAY_DROP_ITEMS: bool = false;
}

impl Kind for Exact {
    const STORE: Skeleton = Skeleton::Map;
    const VISIT: Skeleton = Skeleton::Map;
}

impl Kind for Filtered {
    const STORE: Skeleton = Skeleton::Select;
    const VISIT: Skeleton = Skeleton::Map;
    const MAY_DROP_ITEMS: bool = true;
}

impl Kind for Scanned {
    const STORE: Skeleton = Skeleton::Scan;
    const VISIT: Skeleton = Skeleton::Scan;
}

/// The call's [`Arrangement`](crate::algorithm::arrangement::Arrangement) takes the place of these.
impl Kind for Arranged {
    const STORE: Skeleton = Skeleton::Map;
    const VISIT: Skeleton = Skeleton::Map;
}

/// [`Exact`] or [`Filtered`]: a chain that can be filtered and reduced.
#[diagnostic::on_unimplemented(
    message = "collect this chain first: a `{Self}` chain can only be mapped and stored",
    label = "put `.collect(stream.deferred())?.iter()` before this"
)]
pub trait Unscanned: Kind {}

impl Unscanned for Exact {}
impl Unscanned for Filtered {}

/// [`Exact`]: a chain whose items know their positions, so that it can be zipped, scanned and grouped.
#[diagnostic::on_unimplemented(
    message = "collect this chain first: the items of a `{Self}` chain have no positions",
    label = "put `.collect(stream.deferred())?.iter()` before this"
)]
pub trait Positioned: Unscanned {}

impl Positioned for Exact {}
