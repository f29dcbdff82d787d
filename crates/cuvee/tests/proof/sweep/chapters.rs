//! The programs that are swept. Each is short, as a sweep's time grows with the square of that.
//!
//! They hold streams, so that work is in flight when the failure comes.

use super::handed_back::Watched;
use crate::model::{StreamKind, assert_same, copy_through_array, hold_briefly, sum, words};
use crate::support::{KERNELS_PTX, SYMBOLS_PTX};
use cuvee::algorithm::prelude::*;
use cuvee::interop::dlpack::{Abi, Export};
use cuvee::interop::{BorrowedSlice, GrowableBuffer, external, ipc};
use cuvee::memory::{Cache, DriverPool, Limit, Pitched, PlainMemory, Resource, Statistics};
use cuvee::*;
use cuvee_cpu::control::{DeviceConfig, add_device};
use std::sync::Arc;

fn two_streams(device: &Arc<Device>) -> Result<[Arc<Stream>; 2]> {
    Ok([device.new_stream()?, StreamKind::Borrowed.on(device)?])
}

#[track_caller]
fn expect(stream: &Stream, slice: &DeviceSlice<u32>, expected: &[u32]) -> Result<()> {
    let mut found = Watched(vec![0; slice.len()]);
    slice.copy_to_slice(stream, &mut found)?;
    assert_same(&slice, &found, expected);
    Ok(())
}

pub fn devices(device: &Arc<Device>) -> Result<()> {
    let second = Device::new(add_device(DeviceConfig::default()))?;
    assert_eq!((second.name()?, second.compute_capability()?), (device.name()?, (9, 0)));
    assert_ne!(second.uuid()?, device.uuid()?);
    second.set_sync_policy(SyncPolicy::BlockingSync)?;
    device.set_stack_size(2048)?;
    assert_eq!(device.stack_size()?, 2048);
    assert!(device.stream_priorities()?.contains(&device.new_stream()?.priority()?));
    // A primary context keeps its caches for good, so this takes nothing from them.
    let (here, there) = (device.new_stream()?, second.new_stream()?);
    let plain = Resource::new(PlainMemory::new(&second));
    hold_briefly(&here)?;
    let near = DeviceBuffer::from_slice(&here, &[1, 2])?;
    let far = Buffer::<u32, _>::uninit_in(&plain, 2)?.into_copy_of(&there, &near)?;
    expect(&here, &DeviceBuffer::copy_of(&here, &far)?, &[1, 2])
}

pub fn resources(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(100, 1));
    let pool = Resource::new(DriverPool::new(device, 0)?);
    let small_cache = Cache::new(PlainMemory::new(device), 512);
    let adaptors = Resource::new(Limit::new(Statistics::new(small_cache), 1 << 20));
    let shared_pool = Resource::new(DriverPool::default_of(device)?);
    let mut last = DeviceBuffer::from_slice(&own, &data)?;
    for resource in [&pool, &shared_pool, &adaptors] {
        // A new handle has yet to learn which stream it names.
        for stream in [&own, &StreamKind::Borrowed.on(device)?] {
            hold_briefly(stream)?;
            last =
                Buffer::<u32, _>::uninit_on(resource, stream, 100)?.into_copy_of(stream, &last)?;
        }
    }
    device.trim()?;
    expect(&borrowed, &last, &data)
}

pub fn host_memory(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(1000, 2));
    let mut pinned = PinnedHostBuffer::from_slice(device, &data)?;
    let mut managed = ManagedBuffer::<u32>::zeroed(device, 1000)?;
    let mut registered = PinnedHostBuffer::register(device, Watched(vec![0; 1000]))?;
    hold_briefly(&own)?;
    let uploaded = DeviceBuffer::copy_of(&own, &pinned)?;
    managed.on_device_mut().copy_from(&borrowed, &uploaded)?;
    managed.prefetch(&own)?;
    registered.on_device_mut().copy_from(&borrowed, &managed)?;
    pinned.try_as_mut_slice()?.fill(0);
    assert_same(&"managed", managed.try_as_slice()?, &data);
    assert_same(&"registered", registered.try_as_slice()?, &data);
    hold_briefly(&own)?;
    registered.on_device_mut().copy_from(&own, &uploaded)
}

pub fn copies(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(140_000, 3));
    hold_briefly(&own)?;
    let mut large = DeviceBuffer::from_slice(&own, &Watched(data.clone()))?;
    expect(&borrowed, &large, &data)?;
    let corner = Pitched { width: 2, height: 2, from_pitch: 2, to_pitch: 10 };
    large.copy_2d_from_slice(&borrowed, &[1, 2, 3, 4], corner)?;
    large[1..11].fill_zero(&own)?;
    let mut found = [0; 4];
    large.copy_2d_to_slice(&own, &mut found, Pitched { from_pitch: 10, to_pitch: 2, ..corner })?;
    assert_eq!(found, [1, 0, 0, 4]);
    assert_same(&"the tail", &large[20..].to_vec(&own)?, &data[20..]);
    large.copy_ranges_within(&own, &[RangeCopy { from: 30, to: 1, len: 2 }])?;
    expect(&borrowed, &large[..3], &[1, data[30], data[31]])
}

pub fn streams(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(10, 4));
    let start = own.record_event()?;
    let mut last = DeviceBuffer::from_slice(&own, &data)?;
    for kind in [StreamKind::Urgent, StreamKind::Legacy, StreamKind::PerThread] {
        hold_briefly(&own)?;
        last = DeviceBuffer::copy_of(&own, &last)?;
        last = DeviceBuffer::copy_of(&*kind.on(device)?, &last)?;
    }
    let (address, memset) = (last.address(), driver::table()?.cuMemsetD32Async);
    hold_briefly(&own)?;
    // SAFETY: it writes the first of the elements that are lent.
    let status =
        own.lend(Uses::new().writes(&mut last), |raw| unsafe { memset(address, 7, 1, raw) });
    driver::check("cuMemsetD32Async", status?)?;
    expect(&borrowed, &last, &[&[7], &data[1..]].concat())?;
    own.enqueue_host(move || drop(last))?;
    borrowed.wait_for(&own)?;
    borrowed.wait_event(&start)?;
    own.record_event()?.elapsed_since(&start)?;
    device.synchronize()?;
    assert!(borrowed.query()?);
    Ok(())
}

pub fn futures(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(10, 5));
    hold_briefly(&own)?;
    let uploaded = DeviceBuffer::from_slice(&own, &data)?;
    let (found, cancelled) = (uploaded.to_vec_async(&borrowed), uploaded.to_vec_async(&own));
    let event = own.record_event()?;
    drop((uploaded, cancelled));
    pollster::block_on(async {
        assert_eq!(found.await?, data);
        (&event).await?;
        (&device.new_event()?).await?;
        (&*own).await
    })
}

pub fn code(device: &Arc<Device>) -> Result<()> {
    let [own, borrowed] = two_streams(device)?;
    let module = Module::from_bytes(device, SYMBOLS_PTX)?;
    let (add_bias, bias) =
        (module.kernel::<fn(*mut u32, u32)>("add_bias")?, module.global("bias")?);
    let library = Library::from_bytes(KERNELS_PTX)?;
    assert!(library.has_kernel("add_to")? && !module.has_global("absent")?);
    let reverse = library.load_function("reverse_shared")?;
    let mut data = DeviceBuffer::from_slice(&own, &[1, 2, 3])?;
    hold_briefly(&own)?;
    bias.write(&own, 10)?;
    // SAFETY: each touches three elements.
    unsafe {
        add_bias.launch(&borrowed, Launch::new(1, 3).cooperative(), (&mut data, 3))?;
        let shape = Launch::for_elements(1).block_size_from_occupancy().shared_bytes(64 << 10);
        reverse.launch(&own, shape, Arguments::new().output(&mut data).value(3))?;
    }
    drop((add_bias, bias, reverse, library));
    assert_eq!(module.global("counter")?.read::<u32>(&own)?, 8);
    expect(&borrowed, &data, &[13, 12, 11])
}

pub fn algorithms(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(4200, 6));
    let odd: Vec<_> = data.iter().copied().filter(|word| word & 1 == 1).collect();
    let all = DeviceBuffer::from_slice(&own, &data)?;
    let kept = all.iter().filter(|word| (word & 1).eq(1)).collect(borrowed.deferred())?;
    hold_briefly(&own)?;
    // Polling for a slow kernel would make thousands of calls that are all alike.
    assert_eq!(kept.iter().sum(own.deferred())?.read(&own)?, sum(&odd));
    assert_eq!(all[..4].iter().sum(&own)?, sum(&data[..4]));
    Ok(())
}

pub fn graphs(device: &Arc<Device>) -> Result<()> {
    let [own, borrowed] = two_streams(device)?;
    let mut input = DeviceBuffer::from_slice(&own, &[1, 2])?;
    let pinned = PinnedHostBuffer::<u32>::zeroed(device, 2)?;
    let (mut graph, mut output) = Graph::capture(device, |capture| {
        let (branch, mut output) = (capture.new_stream()?, capture.adopt(pinned));
        let mut temporary = DeviceBuffer::copy_of(&branch, &input)?;
        temporary[1..].copy_from_slice(capture, &[5])?;
        output.on_device_mut().copy_from(&branch, &temporary)?;
        Ok(output)
    })?;
    hold_briefly(&own)?;
    input.copy_from_slice(&own, &[3, 4])?;
    graph.replay(&borrowed)?;
    assert_eq!(graph.host(&output)?, [3, 5]);
    for start in [0, 1] {
        graph.update(|capture| {
            output.on_device_mut()[..1].copy_from(capture, &input[start..][..1])
        })?;
        hold_briefly(&own)?;
        graph.replay(&own)?;
    }
    assert_eq!(graph.node_count()?, 1);
    drop((graph, input));
    assert_eq!(output.into_buffer().unwrap().try_as_slice()?, [4, 5]);
    Ok(())
}

pub fn loops(device: &Arc<Device>) -> Result<()> {
    let own = device.new_stream()?;
    let mut flags = DeviceBuffer::from_slice(&own, &[1, 1, 0, 0])?;
    let (mut graph, ()) = Graph::capture(device, |capture| {
        capture.while_true(true, |body| {
            let rest = DeviceBuffer::copy_of(&*body.new_stream()?, &flags[1..])?;
            body.if_true(&rest[..1], |inner| flags[3..].copy_from_slice(inner, &[7]))?;
            flags[..2].copy_from(body, &rest[..2]).map(|()| &flags[..1])
        })
    })?;
    hold_briefly(&own)?;
    graph.replay(&own)?;
    drop(graph);
    expect(&own, &flags, &[0, 0, 0, 7])
}

pub fn reports(device: &Arc<Device>) -> Result<()> {
    let [own, borrowed] = two_streams(device)?;
    let (table, mut y) =
        (DeviceBuffer::from_slice(&own, &[0_u32, 2])?, DeviceBuffer::zeroed(&own, 2)?);
    let (mut graph, _) = Graph::capture(device, |capture| {
        y.update_with(capture.deferred(), range(0..2).gather(&table), |y, step| y + step)
    })?;
    hold_briefly(&own)?;
    [&own, &borrowed, &own].into_iter().try_for_each(|stream| graph.replay(stream))?;
    expect(&borrowed, &y, &[0, 6])
}

/// It can fail, so its graphs have a status record.
#[kernel::kernel(threads = 32)]
fn add_entry(grid: kernel::Grid, table: &[u32], at: u32, y: &mut [u32]) {
    for (_, y) in y.cells(grid) {
        *y += table[at];
    }
}

pub fn nested_graphs(device: &Arc<Device>) -> Result<()> {
    let [own, borrowed] = two_streams(device)?;
    let (table, mut y) =
        (DeviceBuffer::from_slice(&own, &[20_u32, 2])?, DeviceBuffer::zeroed(&own, 1)?);
    let mut add = |on: &Stream, at| add_entry(on, &table, at, &mut y);
    let (mut child, launch) = Graph::capture(device, |it| it.editable(|on| add(on, 1)))?;
    let (mut parent, ()) = Graph::capture(device, |capture| child.replay(capture))?;
    child.edit(launch, |on| add(on, 0))?;
    hold_briefly(&own)?;
    parent.replay(&own)?;
    child.replay(&borrowed)?;
    expect(&own, &y, &[22])
}

pub fn textures(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(3, 7));
    let (from, mut to) = (DeviceBuffer::from_slice(&own, &data)?, DeviceBuffer::zeroed(&own, 5)?);
    hold_briefly(&own)?;
    copy_through_array([&borrowed, &own], &from, &mut to[..3])?;
    copy_through_array([&borrowed, &own], &from[..2], &mut to[3..])?;
    expect(&own, &to, &[&data[..], &data[..2]].concat())
}

pub fn other_apis(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], mut buffer) = (two_streams(device)?, crate::model::imported(device, 2)?);
    // SAFETY: the file is the CPU device's semaphore.
    let turns = unsafe { external::Semaphore::import_timeline(device, crate::model::exported(8)) }?;
    hold_briefly(&own)?;
    let address = buffer.address();
    own.lend(Uses::new().writes(&mut buffer), |_| {
        // SAFETY: the element is lent to this stream until the closure returns.
        unsafe { BorrowedSlice::<u32>::new(&own, address, 1) }?.memset(&borrowed, &[7, 0, 0, 0])
    })??;
    turns.publish(&own, 1, &mut buffer)?;
    turns.acquire(&borrowed, 1, &mut buffer)?;
    drop(turns);
    expect(&own, &buffer, &[7, 0])
}

pub fn partitions(device: &Arc<Device>) -> Result<()> {
    // Only a primary context has partitions. It keeps its caches, so this takes nothing from them.
    let (primary, own) = (Device::new(0)?, device.new_stream()?);
    let parts = primary.partition(&[1, 2])?;
    let (first, second) = (parts[0].new_stream()?, parts[2].new_stream()?);
    let plain = Resource::new(PlainMemory::new(&primary));
    hold_briefly(&first)?;
    let mut data = Buffer::<u32, _>::uninit_in(&plain, 2)?.into_zeroed(&first)?;
    let (mut graph, ()) = Graph::capture_for(&parts[2], &graph::Scratch::new(), |capture| {
        data[1..].memset(capture, &[7, 0, 0, 0])
    })?;
    graph.replay(&second)?;
    drop((parts, graph, first, second));
    expect(&own, &DeviceBuffer::copy_of(&own, &data)?, &[0, 7])
}

pub fn interop(device: &Arc<Device>) -> Result<()> {
    let ([own, borrowed], data) = (two_streams(device)?, words(10, 7));
    let mut growable = GrowableBuffer::new(device, 1 << 24)?;
    growable.extend_from_slice(&own, &data)?;
    growable.reserve(1 << 20)?;
    // SAFETY: no other process opens it.
    let (mut shared, _) = unsafe { ipc::shared_buffer::<u32>(device, 10) }?;
    let ready = ipc::SharedEvent::new(device)?;
    hold_briefly(&own)?;
    shared.copy_from(&own, &growable[..])?;
    ready.publish(&own, &mut shared)?;
    let export = Export::new(&own, shared, &[10]).map_err(|(error, _)| error)?;
    // SAFETY: the tensor is made ready on this stream, and nothing else uses its memory.
    let imported = unsafe { export.tensor_on(&borrowed, Abi::Versioned)?.into_buffer(&borrowed) }?;
    expect(&borrowed, &imported, &data)
}
