use crate::support::*;
use cuvee::{ContextLimit, Device, ErrorKind, SyncPolicy, attributes};

#[test]
fn every_device_describes_itself() {
    let devices = Device::all().unwrap();
    assert_eq!(devices.len(), Device::device_count().unwrap());
    assert_eq!(devices[0], device());
    for (ordinal, device) in devices.iter().enumerate() {
        assert_eq!(device.ordinal(), ordinal);
        assert!(!device.name().unwrap().is_empty());
        assert_ne!(device.uuid().unwrap(), [0; 16]);
        assert!(device.compute_capability().unwrap() >= (5, 0));
        assert!(device.multiprocessor_count().unwrap() > 0);
        assert_eq!(device.attribute(attributes::MAX_THREADS_PER_BLOCK).unwrap(), 1024);
        assert_eq!(device.attribute(attributes::MAX_SHARED_MEMORY_PER_BLOCK).unwrap(), 48 << 10);
        assert!(device.attribute(attributes::COOPERATIVE_LAUNCH).unwrap());
        let memory = device.memory_info().unwrap();
        assert!(0 < memory.free && memory.free <= memory.total);
    }
}

#[test]
fn an_ordinal_past_the_end_is_an_error_that_gives_the_count() {
    let count = Device::device_count().unwrap();
    assert_fails(Device::new(count), ErrorKind::NoDevice, &[&format!("of {count}")]);
    assert_fails(Device::new(usize::MAX), ErrorKind::NoDevice, &[]);
}

#[test]
fn each_limit_is_its_own() {
    isolated(|| {
        let device = device();
        let wanted = [
            (ContextLimit::StackSize, 2048),
            (ContextLimit::PrintfFifoSize, 16 << 20),
            (ContextLimit::MallocHeapSize, 32 << 20),
            (ContextLimit::DevRuntimePendingLaunchCount, 4096),
            (ContextLimit::MaxL2FetchGranularity, 128),
            (ContextLimit::PersistingL2CacheSize, 0),
        ];
        for (limit, value) in wanted {
            device.set_limit(limit, value).unwrap();
        }
        assert_eq!(wanted.map(|(limit, _)| (limit, device.limit(limit).unwrap())), wanted);
        let depth = device.limit(ContextLimit::DevRuntimeSyncDepth);
        assert_eq!(depth.is_err(), device.compute_capability().unwrap() >= (9, 0));
    });
}

#[test]
fn work_finishes_under_every_sync_policy() {
    isolated(|| {
        let device = device();
        for policy in
            [SyncPolicy::BlockingSync, SyncPolicy::Spin, SyncPolicy::Yield, SyncPolicy::Auto]
        {
            device.set_sync_policy(policy).unwrap();
            assert_eq!(device.sync_policy().unwrap(), policy);
            let stream = stream();
            let data = cuvee::DeviceBuffer::from_slice(&stream, &[policy as u32]).unwrap();
            assert_eq!(data.to_vec(&stream).unwrap(), [policy as u32]);
            device.synchronize().unwrap();
        }
    });
}

#[test]
fn a_local_value_is_one_for_each_type_and_owner() {
    use std::sync::atomic::{AtomicU8, AtomicU16, Ordering::Relaxed};
    let [first, second] = streams();
    first.local::<AtomicU8>().store(1, Relaxed);
    first.local::<AtomicU16>().store(2, Relaxed);
    assert_eq!(
        (first.local::<AtomicU8>().load(Relaxed), first.local::<AtomicU16>().load(Relaxed)),
        (1, 2)
    );
    assert_eq!(second.local::<AtomicU8>().load(Relaxed), 0);
    assert!(std::ptr::eq(device().local::<AtomicU8>(), device().local::<AtomicU8>()));
}
