//! Moves a short result out of a long buffer by a kernel, which starts sooner than the driver's copy.

use std::sync::Arc;

use bytemuck::Pod;

use super::parts::VECTOR_BYTES;
use crate::kernel::raw::build::{self, block_index, thread_index};
use crate::kernel::raw::{Kernel, Read, Type, Write, parameters};
use crate::{Device, DeviceBuffer, Launch, Result, Stream};

parameters!(pub(super) Shrink from ShrinkArguments { from: Read, to: Write, bytes: usize });

pub(super) fn load(device: &Arc<Device>) -> Result<Kernel<Shrink>> {
    Kernel::load(device, &(), "cuvee_shrink", |Shrink { from, to, bytes }| {
        let thread = block_index().mul_wide(build::block_size()) + thread_index().cast(Type::U64);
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
    })
}

/// A copy of a buffer that was allocated on `stream`.
pub(super) fn copy<T: Pod>(stream: &Stream, from: &DeviceBuffer<T>) -> Result<DeviceBuffer<T>> {
    let (mover, bytes) = (load(stream.device())?, from.num_bytes());
    let shape = Launch::for_elements(bytes.div_ceil(VECTOR_BYTES as usize));
    // SAFETY: both buffers start at a whole vector, and the kernel copies exactly their bytes.
    unsafe {
        DeviceBuffer::<T>::uninit(stream, from.len())?.init_with(stream, |to| {
            mover.launch(
                stream,
                shape,
                ShrinkArguments { from: from.untyped(), to: to.untyped_mut(), bytes },
            )
        })
    }
}
