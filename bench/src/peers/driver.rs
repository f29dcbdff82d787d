//! The bare driver, with nothing added but a destructor for each handle.
//!
//! Nothing here orders work or keeps memory alive. A race leaves the device idle before it drops
//! a contender's state or checks its result.

use std::ffi::{CStr, CString, c_void};
use std::ops::{Deref, DerefMut};
use std::ptr::null_mut;

use anyhow::Result;
pub use cudarc::driver::sys;

/// Calls an entry point, and returns early if it fails.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: every caller passes live handles, and ranges within live allocations.
        unsafe { $crate::peers::driver::sys::$function($($argument),*) }.result()?
    };
}
pub(crate) use call;

macro_rules! handle {
    ($name:ident($raw:ty), $destroy:ident) => {
        pub struct $name(pub $raw);

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: the handle is owned, and not used again.
                let _ = unsafe { sys::$destroy(self.0) };
            }
        }
    };
}

handle!(Stream(sys::CUstream), cuStreamDestroy_v2);
handle!(Event(sys::CUevent), cuEventDestroy_v2);
handle!(Graph(sys::CUgraphExec), cuGraphExecDestroy);
handle!(Template(sys::CUgraph), cuGraphDestroy);
handle!(Memory(sys::CUdeviceptr), cuMemFree_v2);
handle!(Module(sys::CUmodule), cuModuleUnload);
handle!(HostMemory(*mut c_void), cuMemFreeHost);

impl Stream {
    pub fn new() -> Result<Self> {
        let mut stream = null_mut();
        call!(cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32));
        Ok(Self(stream))
    }

    pub fn synchronize(&self) -> Result<()> {
        call!(cuStreamSynchronize(self.0));
        Ok(())
    }

    /// Makes later work on `next` wait for the work so far on this stream.
    pub fn hand_over(&self, event: &Event, next: &Self) -> Result<()> {
        call!(cuEventRecord(event.0, self.0));
        call!(cuStreamWaitEvent(next.0, event.0, 0));
        Ok(())
    }

    pub fn capture(&self, work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        self.record(work)?.instantiate()
    }

    pub fn record(&self, work: impl FnOnce() -> Result<()>) -> Result<Template> {
        let mut graph = null_mut();
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        call!(cuStreamBeginCapture_v2(self.0, mode));
        let outcome = work();
        call!(cuStreamEndCapture(self.0, &mut graph));
        outcome.and(Ok(Template(graph)))
    }
}

impl Template {
    pub fn instantiate(&self) -> Result<Graph> {
        let mut executable = null_mut();
        call!(cuGraphInstantiateWithFlags(&mut executable, self.0, 0));
        Ok(Graph(executable))
    }
}

impl Event {
    pub fn new() -> Result<Self> {
        Self::with(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    pub fn timed() -> Result<Self> {
        Self::with(sys::CUevent_flags::CU_EVENT_DEFAULT)
    }

    fn with(flags: sys::CUevent_flags) -> Result<Self> {
        let mut event = null_mut();
        call!(cuEventCreate(&mut event, flags as u32));
        Ok(Self(event))
    }
}

impl Memory {
    /// Full of a pattern that no case expects, so that an unwritten result is a wrong one.
    pub fn poisoned(bytes: usize) -> Result<Self> {
        let mut address = 0;
        call!(cuMemAlloc_v2(&mut address, bytes.max(1)));
        call!(cuMemsetD8_v2(address, 0xaa, bytes));
        call!(cuCtxSynchronize());
        Ok(Self(address))
    }

    pub fn holding<T: Copy>(values: &[T]) -> Result<Self> {
        let memory = Self::poisoned(size_of_val(values))?;
        call!(cuMemcpyHtoD_v2(memory.0, values.as_ptr().cast(), size_of_val(values)));
        call!(cuCtxSynchronize());
        Ok(memory)
    }

    /// The first `len` values.
    pub fn read<T: Copy + Default + Send>(&self, len: usize) -> Result<Vec<T>> {
        let mut values = crate::data::resident(len, T::default());
        call!(cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), self.0, size_of_val(&*values)));
        Ok(values)
    }
}

/// A device's default pool, told to keep freed memory as a caching allocator does.
pub struct KeepingPool(sys::CUmemoryPool);

impl KeepingPool {
    pub fn of(device: sys::CUdevice) -> Result<Self> {
        let (mut pool, mut everything) = (null_mut(), u64::MAX);
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        call!(cuDeviceGetDefaultMemPool(&mut pool, device));
        call!(cuMemPoolSetAttribute(pool, threshold, (&raw mut everything).cast()));
        Ok(Self(pool))
    }

    pub fn trim(&self) -> Result<()> {
        // The pool can release only what the host has seen freed.
        call!(cuCtxSynchronize());
        call!(cuMemPoolTrimTo(self.0, 0));
        Ok(())
    }
}

impl HostMemory {
    pub fn new(bytes: usize) -> Result<Self> {
        let mut address = null_mut();
        call!(cuMemHostAlloc(&mut address, bytes, 0));
        Ok(Self(address))
    }
}

/// Pinned memory that reads as a slice.
pub struct Pinned<T>(*mut [T], #[expect(dead_code, reason = "owns the slice")] HostMemory);

impl<T: Copy> Pinned<T> {
    pub fn holding(values: &[T]) -> Result<Self> {
        let memory = HostMemory::new(size_of_val(values))?;
        let start = memory.0.cast::<T>();
        // SAFETY: the new allocation is aligned, and as large as `values`.
        unsafe { start.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(Self(std::ptr::slice_from_raw_parts_mut(start, values.len()), memory))
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is owned and initialised.
        unsafe { &*self.0 }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the memory is owned and initialised.
        unsafe { &mut *self.0 }
    }
}

pub struct Kernel(sys::CUfunction, #[expect(dead_code, reason = "owns the function")] Module);

impl Kernel {
    pub fn load(name: &CStr) -> Result<Self> {
        let (mut module, text) = (null_mut(), CString::new(super::KERNELS)?);
        call!(cuModuleLoadData(&mut module, text.as_ptr().cast()));
        Self::of(Module(module), name)
    }

    pub fn of(module: Module, name: &CStr) -> Result<Self> {
        let mut function = null_mut();
        call!(cuModuleGetFunction(&mut function, module.0, name.as_ptr()));
        Ok(Self(function, module))
    }

    pub fn launch<const N: usize>(
        &self,
        stream: &Stream,
        (blocks, threads): (u32, u32),
        mut arguments: [u64; N],
    ) -> Result<()> {
        let mut pointers = pointers_to(&mut arguments);
        let list = pointers.as_mut_ptr();
        call!(cuLaunchKernel(self.0, blocks, 1, 1, threads, 1, 1, 0, stream.0, list, null_mut()));
        Ok(())
    }
}

/// Arguments as the driver takes them. A 32-bit parameter reads the low half of its word.
pub fn pointers_to<const N: usize>(arguments: &mut [u64; N]) -> [*mut c_void; N] {
    arguments.each_mut().map(|argument| std::ptr::from_mut(argument).cast())
}
