//! Which public types may change threads. It is all checked by compiling.

use cuvee::interop::{self, dlpack, ipc, nccl, nvtx};
use cuvee::{algorithm, graph, launch, memory, module};

macro_rules! send_and_sync {
    ($($ty:ty),* $(,)?) => {
        const _: () = {
            const fn check<T: Send + Sync + ?Sized>() {}
            $(check::<$ty>();)*
        };
    };
}

/// If a type had either trait, more than one implementation would apply and inference would fail.
macro_rules! neither {
    ($($ty:ty),* $(,)?) => {
        const _: () = {
            trait Ambiguous<Choice> {
                const CHECK: () = ();
            }
            impl<T> Ambiguous<u8> for T {}
            impl<T: Send> Ambiguous<u16> for T {}
            impl<T: Sync> Ambiguous<u32> for T {}
            $(let () = <$ty as Ambiguous<_>>::CHECK;)*
        };
    };
}

send_and_sync! {
    cuvee::Attribute<u32>, cuvee::ContextLimit, cuvee::Device, cuvee::Error, cuvee::ErrorKind,
    cuvee::Event, cuvee::Finished, cuvee::MemoryInfo, cuvee::Stream, cuvee::SyncPolicy,
    cuvee::driver::Version, cuvee::sys::Table, cuvee::sys::LoadError,

    memory::Block, memory::Cache<memory::PlainMemory>, memory::CacheUsage, memory::Counts,
    memory::DeviceBuffer<u8>, memory::DeviceSlice<u8>, memory::DriverPool, memory::Head,
    memory::Limit<memory::PlainMemory>, memory::Location, memory::Mailbox, memory::Managed,
    memory::ManagedBuffer<u8>, memory::ManagedMemory, memory::OnDevice, memory::Pinned,
    memory::PinnedHostBuffer<u8>, memory::PinnedMemory, memory::Pitched, memory::PlainMemory,
    memory::RegisterError<Vec<u8>>, memory::Resource<memory::Pinned>, memory::SharedSlice<u8>,
    memory::Statistics<memory::PlainMemory>, memory::Tail<memory::Head>,

    module::BestBlock, module::Function, module::FunctionAttributes, module::Kernel<fn(*mut u8)>,
    module::Library, module::LibraryRef, module::Module, module::Parameter, module::Symbol,

    launch::Address, launch::Arguments, launch::Dim3, launch::L2Fetch, launch::Launch,
    launch::Swizzle, launch::TensorIn<u8, 1>, launch::TensorMap<memory::DeviceBuffer<u8>, 1>,
    launch::TensorOut<u8, 1>, launch::Tiling<1>, launch::Uses, launch::Writable<u8>,

    graph::Adopted<u8>, graph::Capture, graph::Graph, graph::Scratch, graph::Sequence,
    graph::EditableLaunch, cuvee::Partition,

    cuvee::texture::Array<u8>, cuvee::texture::Sampling, cuvee::texture::Surface<u8>,
    cuvee::texture::Texture<u8>, interop::BorrowedSlice<u8>, interop::external::Exported,
    interop::external::Semaphore,

    algorithm::Deferred, algorithm::DeviceScalar<u8>, algorithm::DeviceVec<u8>, algorithm::Exact,
    algorithm::Filtered, algorithm::Iter<u8>, algorithm::LoadOnly,
    algorithm::Map<algorithm::Iter<u8>, fn(), algorithm::Exact>, algorithm::Scanned,
    algorithm::Side,

    interop::DataType, interop::GrowableBuffer<u8>, dlpack::Abi, dlpack::Export,
    dlpack::ManagedTensor, dlpack::ffi::DLDevice, dlpack::ffi::DLPackVersion, ipc::EventHandle,
    ipc::MemoryHandle, ipc::SharedEvent, nccl::AbortHandle, nccl::Communicator, nccl::Group,
    nccl::Library, nccl::Reduction, nccl::UniqueId,
}

#[cfg(feature = "compile")]
send_and_sync! {
    cuvee::compile::Architecture, cuvee::compile::Cache, cuvee::compile::Compiled,
    cuvee::compile::Program, cuvee::compile::Toolkit,
}

// Each is a place in the trace that its own thread is writing.
neither!(algorithm::Val<u8>, algorithm::Lookup<u8>, algorithm::Maybe<algorithm::Val<u8>>);

// It ends a range that its own thread began.
neither!(nvtx::Range);

// C structures of raw pointers. `ManagedTensor` is their owner.
neither!(
    dlpack::ffi::DLTensor,
    dlpack::ffi::DLManagedTensor,
    dlpack::ffi::DLManagedTensorVersioned
);

// A buffer follows its elements and its properties, as a `Vec` does.
neither!(memory::DeviceBuffer<*const u8>, memory::Buffer<u8, memory::Pinned, (*const u8, ())>);
