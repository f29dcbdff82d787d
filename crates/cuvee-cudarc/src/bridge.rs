//! One stream, as both libraries know it.

use crate::sealed::Key;
use crate::{ToCudarc, ToCuvee};
use cudarc::driver::CudaStream;
use cuvee::{Device, Result, Stream, Uses};
use std::sync::Arc;

/// One of cudarc's streams, through which the two libraries lend each other memory.
///
/// Keep it between calls, since algorithms keep their scratch memory with its stream.
#[derive(Clone, Debug)]
pub struct Bridge {
    theirs: Arc<CudaStream>,
    ours: Arc<Stream>,
}

impl Bridge {
    /// A bridge over this stream, which it keeps alive.
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self> {
        let context = stream.context();
        let (raw, ordinal) = (context.cu_ctx().cast(), context.ordinal());
        let device = match context.is_primary() {
            // This shares its caches and compiled kernels with the rest of the program.
            true => Device::new(ordinal)?,
            // SAFETY: the context lives as long as its owner.
            false => unsafe {
                Device::borrow_raw_with_owner(raw, context.cu_device(), ordinal, context.clone())
            },
        };
        if device.cu_ctx() != raw.cast() {
            let message = "cuvee and cudarc have loaded different drivers; to test both on the CPU \
                           device, start the program with `cuvee run`";
            return Err(cuvee::Error::new(cuvee::ErrorKind::Unsupported, "Bridge::new", message));
        }
        // SAFETY: the stream is of that context, and lives as long as its owner.
        let ours = unsafe {
            Stream::borrow_raw_with_owner(stream.cu_stream().cast(), &device, stream.clone())
        };
        Ok(Self { theirs: stream.clone(), ours })
    }

    /// The stream, for cuvee's calls.
    ///
    /// A kernel's error, such as a stray index, comes back from cuvee's next wait on it. cudarc's
    /// own waits and copies know nothing of such errors.
    pub fn stream(&self) -> &Arc<Stream> {
        &self.ours
    }

    /// The stream, for cudarc's calls.
    pub fn cudarc_stream(&self) -> &Arc<CudaStream> {
        &self.theirs
    }

    /// Gives `work` cuvee's buffers as `CudaView`s and `CudaViewMut`s, for any of cudarc's calls.
    ///
    /// Those calls may go to any stream of the bridge's `CudaContext`, unless its event tracking is
    /// off: then they must use the bridge's own. The buffers can be dropped at once afterwards.
    pub fn with_cudarc<'a, B: ToCudarc<'a>, R>(
        &self,
        buffers: B,
        work: impl FnOnce(B::Views<'_>) -> R,
    ) -> Result<R> {
        let mut uses = Uses::new();
        let places = buffers.declare(&mut uses, Key)?;
        self.ours.lend(&uses, |_| {
            // The loans end in here, also on a panic, which puts their work on the lent stream.
            let mut loans = places;
            work(B::views(&mut loans, &self.theirs, Key))
        })
    }

    /// Gives `work` the stream, and cudarc's slices as `&DeviceSlice`s and `&mut DeviceSlice`s, for
    /// any algorithm or kernel on any of cuvee's streams.
    ///
    /// A graph that captures one of them can be replayed only until `work` returns.
    pub fn with_cuvee<'a, S: ToCuvee<'a>, R>(
        &'a self,
        slices: S,
        work: impl FnOnce(&Stream, S::Views<'_>) -> Result<R>,
    ) -> Result<R> {
        work(&self.ours, S::views(&mut slices.borrow(self, Key)?, Key))
    }
}
