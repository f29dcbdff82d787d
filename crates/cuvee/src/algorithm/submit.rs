use std::mem::MaybeUninit;
use std::sync::Arc;

use bytemuck::Pod;

use super::results::{LENGTH_WORDS, Results, decode};
use super::{DeviceScalar, DeviceVec, Traceable, shrink};
use crate::graph::Capture;
use crate::kernel::{LaunchOptions, Queue};
use crate::{DeviceBuffer, Result, Stream};

/// What becomes of an algorithm and its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Host,
    Deferred,
    LoadOnly,
}

/// The stream that an algorithm runs on, and where its results go.
///
/// | Argument | A value comes back as | A sequence comes back as |
/// |---|---|---|
/// | `&stream` | `T` | [`DeviceBuffer<T>`] |
/// | [`stream.deferred()`](Stream::deferred) | [`DeviceScalar<T>`] | [`DeviceVec<T>`] |
/// | [`stream.load_only()`](Stream::load_only) | `()` | `()` |
///
/// With `&stream` the host waits only for what it must learn: a value, the length of a filtered
/// sequence, or whether an index was out of range.
///
/// ```
/// # use cuvee::{Device, Stream, algorithm::prelude::*};
/// fn triangle(stream: &Stream, n: u32) -> cuvee::Result<u32> {
///     range(0..n + 1).sum(&stream)
/// }
/// assert_eq!(triangle(&Device::new(0)?.default_stream(), 4)?, 10);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub trait Submit: Copy + sealed::Sealed {
    /// The form of a single value.
    type Scalar<T: Traceable>;
    /// The form of a sequence.
    type Buffer<T: Pod>;

    #[doc(hidden)]
    const MODE: Mode;

    /// The stream.
    fn stream(&self) -> &Stream;

    #[doc(hidden)]
    fn scalar<T: Traceable>(results: &Results) -> Self::Scalar<T>;

    /// A buffer whose length the host knows, and that cannot have failed.
    #[doc(hidden)]
    fn whole<T: Pod>(elements: DeviceBuffer<T>) -> Self::Buffer<T>;

    /// # Safety
    ///
    /// Queued work writes as many elements as length number `slot` of the results says.
    #[doc(hidden)]
    unsafe fn buffer<T: Pod>(
        self,
        elements: DeviceBuffer<MaybeUninit<T>>,
        results: &Results,
        slot: usize,
    ) -> Result<Self::Buffer<T>>;
}

mod sealed {
    pub trait Sealed {}
}

/// Room for an algorithm's output, unless it is only to be loaded.
pub(crate) fn allocate<S: Submit, T: Pod>(
    stream: S,
    len: usize,
) -> Result<DeviceBuffer<MaybeUninit<T>>> {
    DeviceBuffer::<T>::uninit(stream.stream(), if S::MODE == Mode::LoadOnly { 0 } else { len })
}

macro_rules! to_host {
    ($($stream:ty),*) => {$(
        impl sealed::Sealed for $stream {}

        impl Submit for $stream {
            type Scalar<T: Traceable> = T;
            type Buffer<T: Pod> = DeviceBuffer<T>;
            const MODE: Mode = Mode::Host;

            fn stream(&self) -> &Stream {
                self
            }

            fn scalar<T: Traceable>(results: &Results) -> T {
                let Results::Known(words) = results else { unreachable!("the call has waited") };
                decode(words, 0)
            }

            fn whole<T: Pod>(elements: DeviceBuffer<T>) -> DeviceBuffer<T> {
                elements
            }

            unsafe fn buffer<T: Pod>(
                self,
                elements: DeviceBuffer<MaybeUninit<T>>,
                results: &Results,
                slot: usize,
            ) -> Result<DeviceBuffer<T>> {
                // SAFETY: the caller makes the same promise.
                unsafe { self.deferred().buffer(elements, results, slot) }?
                    .cut_to_size(self, shrink::copy)
            }
        }
    )*};
}
to_host!(&Stream, &Arc<Stream>, &Capture);
// So that `&stream` also works where `stream` is a reference, as it does for copies and launches.
to_host!(&&Stream, &&Arc<Stream>, &&Capture);

/// A stream on which algorithms leave their results. [`Stream::deferred`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Deferred<'a>(&'a Stream);

impl sealed::Sealed for Deferred<'_> {}

impl Submit for Deferred<'_> {
    type Scalar<T: Traceable> = DeviceScalar<T>;
    type Buffer<T: Pod> = DeviceVec<T>;
    const MODE: Mode = Mode::Deferred;

    fn stream(&self) -> &Stream {
        self.0
    }

    fn scalar<T: Traceable>(results: &Results) -> DeviceScalar<T> {
        DeviceScalar::of(results.clone(), 0)
    }

    fn whole<T: Pod>(elements: DeviceBuffer<T>) -> DeviceVec<T> {
        elements.into()
    }

    unsafe fn buffer<T: Pod>(
        self,
        elements: DeviceBuffer<MaybeUninit<T>>,
        results: &Results,
        slot: usize,
    ) -> Result<DeviceVec<T>> {
        let len = DeviceScalar::of(results.clone(), slot * LENGTH_WORDS);
        // SAFETY: the caller promises the elements up to the length, and a `DeviceVec` shows no more.
        let elements = unsafe {
            if len.is_replayed() { elements.assume_partly_init() } else { elements.assume_init() }
        };
        Ok(DeviceVec { elements, len })
    }
}

/// A stream on which algorithms are loaded and not run. [`Stream::load_only`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct LoadOnly<'a>(&'a Stream);

impl sealed::Sealed for LoadOnly<'_> {}

impl Submit for LoadOnly<'_> {
    type Scalar<T: Traceable> = ();
    type Buffer<T: Pod> = ();
    const MODE: Mode = Mode::LoadOnly;

    fn stream(&self) -> &Stream {
        self.0
    }

    fn scalar<T: Traceable>(_: &Results) {}

    fn whole<T: Pod>(_: DeviceBuffer<T>) {}

    unsafe fn buffer<T: Pod>(
        self,
        _: DeviceBuffer<MaybeUninit<T>>,
        _: &Results,
        _: usize,
    ) -> Result<()> {
        Ok(())
    }
}

impl Stream {
    /// Makes an algorithm leave its results on the device, with their lengths and errors.
    ///
    /// The host does not wait, so later algorithms can be queued at once, or captured in a graph.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[1.0f32, 3.0])?;
    /// let total = x.iter().sum(stream.deferred())?;
    /// let shares = x.iter().map(|x| x / total.val()).collect(&stream)?;
    /// assert_eq!(shares.to_vec(&stream)?, [0.25, 0.75]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn deferred(&self) -> Deferred<'_> {
        Deferred(self)
    }

    /// Makes an algorithm compile and load its kernels for this stream's device, and run nothing.
    ///
    /// A first call compiles, and loading waits for all work on the device. This moves both to a
    /// time of your choosing. A kernel serves every length and every host value, but belongs to
    /// one chain of types and operations, and to whether each slice starts at a multiple of 16 bytes.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// DeviceBuffer::<f32>::zeroed(&stream, 0)?.iter().sum(stream.load_only())?;
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn load_only(&self) -> LoadOnly<'_> {
        LoadOnly(self)
    }
}

impl<S: Submit> Queue for S {
    #[inline]
    fn options(&self) -> LaunchOptions<'_> {
        let options = LaunchOptions::new(self.stream());
        if S::MODE == Mode::LoadOnly { options.load_only() } else { options }
    }
}
