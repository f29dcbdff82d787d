//! Moves a short result out of a long buffer by a kernel, which starts sooner than the driver's copy.

use std::sync::Arc;

use bytemuck::Pod;
use cuvee_ptx::{Kernel, Target, Type};

use super::cache::{self, Generator, Loaded};
use super::kernel::bytes::VECTOR_BYTES;
use crate::{Arguments, Device, DeviceBuffer, Launch, Result, Stream};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Mover;

pub(super) fn load(device: &Arc<Device>) -> Result<Arc<Loaded<()>>> {
    cache::load(device, &Mover)
}

/// A copy of a buffer that was allocated on `stream`.
pub(super) fn copy<T: Pod>(stream: &Stream, from: &DeviceBuffer<T>) -> Result<DeviceBuffer<T>> {
    let (mover, bytes) = (load(stream.device())?, from.num_bytes());
    let shape = Launch::for_elements(bytes.div_ceil(VECTOR_BYTES as usize));
    // SAFETY: both buffers start at a whole vector, and the kernel copies exactly their bytes.
    unsafe {
        DeviceBuffer::<T>::uninit(stream, from.len())?.init_with(stream, |to| {
            let mut arguments = Arguments::new();
            arguments.read(from).write(to).value(bytes as u64);
            mover.function.launch(stream, shape, &arguments)
        })
    }
}

impl Generator for Mover {
    type Facts = ();

    fn generate(&self, target: Target) -> (Kernel, ()) {
        let kernel = Kernel::new("cuvee_shrink", target);
        let (from, to) = (kernel.pointer_parameter(), kernel.pointer_parameter());
        let bytes = kernel.parameter(Type::U64);
        let thread = kernel.block_index().mul_wide(kernel.block_size())
            + kernel.thread_index().cast(Type::U64);
        let has_vector = thread.lt(bytes / VECTOR_BYTES);
        let [source, sink] =
            [from, to].map(|start| start.index(thread, VECTOR_BYTES).when(has_vector));
        // The first threads also take a byte each of what is left over.
        let byte = bytes - bytes % VECTOR_BYTES + thread;
        let [last_source, last_sink] =
            [from, to].map(|start| start.index(byte, 1).when(byte.lt(bytes)));
        let (vector, last) = (source.load_vector(Type::U32, 4), last_source.load(Type::U8));
        sink.store_vector(&vector);
        last_sink.store(last);
        (kernel, ())
    }
}
