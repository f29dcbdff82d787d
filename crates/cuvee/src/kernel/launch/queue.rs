//! Where a kernel is queued, and with which options.

use cuvee_ir::Target;

use crate::kernel::cache;
use crate::{Device, DeviceSlice, Dim3, Launch, Pod, Result, Stream};

/// The first argument of a kernel's launch: a stream, in any form that an algorithm
/// [takes](crate::algorithm::Submit), or one with [`LaunchOptions`].
///
/// A launch never waits, so `stream.deferred()` is the same as `&stream`. With `stream.load_only()`
/// the kernel is compiled for these arguments, and not run.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot be queued on `{Self}`",
    note = "the first argument is `&stream`, or a stream with options such as `stream.grid(..)`"
)]
pub trait Queue {
    /// The stream, with the options that it has so far.
    fn options(&self) -> LaunchOptions<'_>;
}

/// A stream, and how the next kernel is to be launched on it. The options combine freely.
///
/// ```
/// # let stream = cuvee::Device::new(0)?.new_stream()?;
/// let queue = stream.grid((64, 32)).overlap_previous();
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "the options apply to the kernel that this is passed to"]
pub struct LaunchOptions<'a> {
    pub(super) stream: &'a Stream,
    pub(super) shape: GridOptions,
    pub(super) overlaps_previous: bool,
    pub(super) only_loads: bool,
    pub(super) newest: Target,
    pub(super) prefetched: Option<&'a DeviceSlice<u8>>,
}

/// The options that bear on the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GridOptions {
    pub grid: Option<Dim3>,
    pub cluster: Option<Dim3>,
    pub is_cooperative: bool,
}

impl<'a> LaunchOptions<'a> {
    /// No options: the kernel chooses its own grid.
    #[inline]
    pub fn new(stream: &'a Stream) -> Self {
        let (shape, newest) = (GridOptions::default(), Target::Sm90a);
        Self {
            stream,
            shape,
            overlaps_previous: false,
            only_loads: false,
            newest,
            prefetched: None,
        }
    }

    /// Launches so many blocks along each axis. A grid of no blocks does nothing.
    ///
    /// A kernel needs this if it works out its share from its block's index by itself.
    #[inline]
    pub fn grid(mut self, blocks: impl Into<Dim3>) -> Self {
        self.shape.grid = Some(blocks.into());
        self
    }

    /// Groups the blocks as [`Launch::cluster`] does. A grid that the kernel chooses is rounded up
    /// to whole clusters.
    #[inline]
    pub fn cluster(mut self, blocks: impl Into<Dim3>) -> Self {
        self.shape.cluster = Some(blocks.into());
        self
    }

    /// Runs all blocks at once, as [`Launch::cooperative`] does. A grid that the kernel chooses is
    /// cut to what the device holds.
    #[inline]
    pub fn cooperative(mut self) -> Self {
        self.shape.is_cooperative = true;
        self
    }

    /// Lets the blocks be scheduled before the previous kernel on the stream has ended, as
    /// [`Launch::overlap_previous`] does. They wait for it before they touch memory.
    #[inline]
    pub fn overlap_previous(self) -> Self {
        Self { overlaps_previous: true, ..self }
    }

    /// Makes the kernel start by asking for `memory` to be brought into the L2 cache, for itself or
    /// for a later one. It does not wait for that, and asks even before a kernel that it
    /// [overlaps](Self::overlap_previous) has ended. Before compute capability 9.0 it does nothing.
    ///
    /// The kernel's blocks share the asking, so megabytes hold up a kernel that has only a few.
    #[inline]
    pub fn prefetch<T: Pod>(self, memory: &'a DeviceSlice<T>) -> Self {
        Self { prefetched: memory.cast().ok(), ..self }
    }

    /// Compiles the kernel for these arguments and options, and runs nothing.
    #[inline]
    pub fn load_only(self) -> Self {
        Self { only_loads: true, ..self }
    }

    /// Uses no instruction that is newer than `target`, so that one GPU can test what others run.
    #[inline]
    pub fn at_most(self, target: Target) -> Self {
        Self { newest: target, ..self }
    }

    /// The stream that it queues on.
    #[inline]
    pub fn stream(self) -> &'a Stream {
        self.stream
    }

    /// The instruction set of a kernel with tiles that is launched with these options.
    pub fn tile_target(self) -> Result<Target> {
        target(self.stream.device(), self.newest, true)
    }

    /// The same, but for the grid, which a function that launches several kernels chooses itself.
    pub(crate) fn without_grid(self) -> Self {
        Self { shape: GridOptions::default(), ..self }
    }
}

/// The newest instruction set up to `newest` that a kernel can use on a device.
pub(super) fn target(device: &Device, newest: Target, has_tiles: bool) -> Result<Target> {
    let is_hopper = has_tiles && device.compute_capability()? == (9, 0);
    Ok(newest.min(if is_hopper { Target::Sm90a } else { cache::target_of(device)? }))
}

impl Queue for LaunchOptions<'_> {
    #[inline]
    fn options(&self) -> LaunchOptions<'_> {
        *self
    }
}

impl GridOptions {
    #[inline]
    pub fn apply(self, launch: Launch) -> Launch {
        let launch = self.cluster.map_or(launch, |cluster| launch.cluster(cluster));
        if self.is_cooperative { launch.cooperative() } else { launch }
    }
}

/// Options for the kernels of [`kernel`](crate::kernel).
impl Stream {
    /// This stream with [`LaunchOptions::grid`].
    #[inline]
    pub fn grid(&self, blocks: impl Into<Dim3>) -> LaunchOptions<'_> {
        LaunchOptions::new(self).grid(blocks)
    }

    /// This stream with [`LaunchOptions::cluster`].
    #[inline]
    pub fn cluster(&self, blocks: impl Into<Dim3>) -> LaunchOptions<'_> {
        LaunchOptions::new(self).cluster(blocks)
    }

    /// This stream with [`LaunchOptions::cooperative`].
    #[inline]
    pub fn cooperative(&self) -> LaunchOptions<'_> {
        LaunchOptions::new(self).cooperative()
    }

    /// This stream with [`LaunchOptions::overlap_previous`].
    #[inline]
    pub fn overlap_previous(&self) -> LaunchOptions<'_> {
        LaunchOptions::new(self).overlap_previous()
    }
}
