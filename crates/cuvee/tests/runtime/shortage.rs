//! What happens to the cache when something runs out of memory.

use crate::support::*;
use cuvee::algorithm::Reduce;
use cuvee::interop::GrowableBuffer;
use cuvee::memory::{Cache, DriverPool, PinnedMemory, PlainMemory, Resource};
use cuvee::{
    Buffer, DeviceBuffer, ErrorKind, Graph, Library, ManagedBuffer, Module, Result, Stream, sys,
};
use cuvee_cpu::control::Watch;

/// Calls that take device memory without being allocations, each with the driver call that does.
type Need = (&'static str, fn(&Stream) -> Result<()>);

const NEEDS: [Need; 9] = [
    ("cuMemHostAlloc", |stream| {
        let uncached = Resource::new(PinnedMemory::new(stream.device()));
        Buffer::<u8, _>::uninit_in(&uncached, 64 << 20).map(drop)
    }),
    ("cuMemAllocManaged", |stream| {
        let mut managed = ManagedBuffer::<u32>::zeroed(stream.device(), 4)?;
        kernels().add(stream, &mut managed, 1)?;
        assert_eq!(managed.try_as_slice()?, [1; 4]);
        Ok(())
    }),
    ("cuLibraryLoadData", |_| Library::from_bytes(SYMBOLS_PTX).map(drop)),
    ("cuModuleLoadDataEx", |stream| Module::from_bytes(stream.device(), KERNELS_PTX).map(drop)),
    ("cuLaunchKernelEx", |stream| {
        let sum = DeviceBuffer::from_slice(stream, &[1_i16, 2, 3])?.iter().sum(stream)?;
        assert_eq!(sum, 6);
        Ok(())
    }),
    ("cuGraphInstantiateWithFlags", graph),
    ("cuGraphLaunch", graph),
    ("cuStreamCreateWithPriority", |stream| stream.device().new_stream().map(drop)),
    ("cuCtxSetLimit", |stream| {
        stream.device().set_stack_size(stream.device().stack_size()? + 4096)
    }),
];

fn graph(stream: &Stream) -> Result<()> {
    let mut data = DeviceBuffer::<u32>::zeroed(stream, 4)?;
    let mut many =
        |capture: &Stream| (0..500).try_for_each(|_| kernels().add(capture, &mut data, 1));
    Graph::capture(stream.device(), |capture| many(capture))?.0.replay(stream)?;
    assert_eq!(data.to_vec(stream)?, [500; 4]);
    Ok(())
}

/// Leaves `bytes` in the cache, with work that the runtime has not seen finish.
fn fill_cache(stream: &Stream, bytes: usize) {
    DeviceBuffer::<u8>::uninit(stream, bytes).unwrap()[..8].fill_zero(stream).unwrap();
}

#[test]
fn cpu_only_any_call_that_runs_out_gives_the_cache_back_and_tries_again() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], || {
        let stream = stream();
        kernels();
        for (call, need) in NEEDS {
            fill_cache(&stream, 256 << 20);
            let watch = Watch::this_thread();
            watch.fail_next(call, sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY);
            need(&stream).unwrap_or_else(|error| panic!("{call}: {error}"));
            assert_eq!(watch.failed_call(), Some(call));
            assert!(stream.device().memory_usage().cached <= 4 << 20, "{call}");
        }
    });
}

#[test]
fn alone_a_full_device_with_a_large_cache_refuses_nothing() {
    isolated(|| {
        let (stream, table) = (stream(), cuvee::driver::table().unwrap());
        let device = stream.device();
        kernels();
        let mut taken = Vec::new();
        for (call, need) in NEEDS {
            fill_cache(&stream, device.memory_info().unwrap().total * 15 / 80);
            // Another library takes all the rest, and knows nothing of the cache.
            let take = |bytes| {
                let mut address = 0;
                // SAFETY: the call only writes its answer.
                let status =
                    device.with_context(|| unsafe { (table.cuMemAlloc)(&mut address, bytes) });
                (status.unwrap() == 0).then_some(address)
            };
            for power in (20..36).rev() {
                taken.extend(std::iter::from_fn(|| take(1 << power)));
            }
            need(&stream).unwrap_or_else(|error| panic!("{call}: {error}"));
            println!("{call}: {:?}", device.memory_usage());
            for address in taken.drain(..) {
                // SAFETY: nothing uses it.
                let status = device.with_context(|| unsafe { (table.cuMemFree)(address) });
                assert_eq!(status.unwrap(), 0);
            }
        }
    });
}

#[test]
fn an_impossible_size_is_refused_with_every_cache_intact() {
    in_child(&[("CUVEE_DEBUG", "")], || {
        let (stream, device, impossible) = (stream(), device(), 1 << 41);
        let own = std::sync::Arc::new(Cache::new(PlainMemory::new(&device), 1 << 30));
        let resources = [
            device.memory().unwrap().clone(),
            device.pinned_memory().clone().into_device_resource(),
            Resource::from_arc(own.clone()),
            Resource::new(PlainMemory::new(&device)),
            Resource::new(PinnedMemory::new(&device)).into_device_resource(),
            Resource::new(DriverPool::new(&device, 0).unwrap()),
        ];
        for resource in &resources {
            drop(Buffer::<u8, _>::uninit_on(resource, &stream, 8 << 20).unwrap());
        }
        let usage = || [device.memory_usage(), device.pinned_memory_usage(), own.usage()];
        let before = usage();
        assert!(before.iter().all(|usage| usage.cached >= 8 << 20), "{before:?}");
        for resource in &resources {
            let refused = Buffer::<u8, _>::uninit_on(resource, &stream, impossible);
            assert_fails(refused, ErrorKind::OutOfMemory, &[&impossible.to_string()]);
        }
        let mut growable = GrowableBuffer::<u8>::new(&device, impossible).unwrap();
        assert_fails(growable.reserve(impossible), ErrorKind::OutOfMemory, &[]);
        assert_eq!(usage(), before);
    });
}
