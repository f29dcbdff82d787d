//! What a runtime can tell a driver that checks programs.

use crate::CUdeviceptr;

/// A range of memory, and what is about to be done to it.
///
/// These optional entry points serve a checker:
///
/// - `cuveeSetLiveBytes(block, capacity, live)`: work queued from now on may touch only the first
///   `live` bytes of the block, and they are unwritten. Zero means freed.
/// - `cuveeDeclareUses(uses, count)`: what the arguments of this thread's next launch point to.
/// - `cuveeHostAccess(access)`: the host is about to touch the range.
/// - `cuveeReportMissing(call)`: the program made a call that its runtime does not implement.
/// - `cuveeLastReport(text, capacity)`: the finding behind the last error, cut to fit and ended by
///   a NUL; empty if there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaredUse {
    /// Where the range starts.
    pub address: CUdeviceptr,
    /// How long it is.
    pub bytes: usize,
    /// Whether it may be written as well as read.
    pub writes: bool,
}
