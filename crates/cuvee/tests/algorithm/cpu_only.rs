//! What a call asks of the driver, counted by the CPU device.

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, ErrorKind};
use cuvee_cpu::control::{self, DeviceConfig, Watch};

use crate::process;
use crate::support::stream;

pub fn on_cpu(body: impl FnOnce()) {
    process::in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], body);
}

#[test]
fn a_warm_chain_is_one_launch_whatever_its_length_and_host_values() {
    on_cpu(|| {
        let stream = stream();
        let mut out = DeviceBuffer::<u32>::zeroed(&stream, 50_000).unwrap();
        let mut run = |len: u32, scale: u32| {
            let chain = || range(0..len).rev().map(move |i| i * scale);
            let out = &mut out[..len as usize];
            chain().sum(&stream).unwrap();
            chain().inclusive_sum().write_to(&stream, out).unwrap();
            chain().filter(|x| x.gt(scale)).write_to(&stream, out).unwrap();
        };
        run(20_000, 1);
        let watch = Watch::this_thread();
        run(7, 2);
        run(50_000, 3);
        assert_eq!(watch.count_prefixed("cuLaunchKernel"), 6);
        assert_eq!(watch.count_prefixed("cuModule") + watch.count_prefixed("cuMem"), 0);
    });
}

#[test]
fn a_chain_that_was_loaded_ahead_loads_nothing_when_it_runs() {
    on_cpu(|| {
        let stream = stream();
        let squares = |len: u64| range(0..len).map(|i| i * i);
        let watch = Watch::this_thread();
        squares(0).sum(stream.load_only()).unwrap();
        let loads = watch.count_prefixed("cuModuleLoad");
        assert_eq!(watch.count_prefixed("cuLaunchKernel"), 0);
        assert_eq!(squares(4).sum(&stream).unwrap(), 14);
        assert_eq!(squares(3).sum(stream.deferred()).unwrap().read(&stream).unwrap(), 5);
        assert_eq!(watch.count_prefixed("cuModuleLoad"), loads);
        assert_eq!(watch.count_prefixed("cuMemcpy"), 0);
    });
}

#[test]
fn each_device_gets_the_instructions_that_it_has() {
    on_cpu(|| {
        let total_on = |compute_capability| {
            let ordinal =
                control::add_device(DeviceConfig { compute_capability, ..Default::default() });
            let stream = Device::new(ordinal)?.new_stream()?;
            let sums = range(0..20_000u32).inclusive_sum().collect(&stream)?;
            sums.iter().filter(|sum| sum.lt(11)).sum(&stream)
        };
        for capability in [(9, 0), (8, 6), (7, 5)] {
            assert_eq!(total_on(capability).unwrap(), 20);
        }
        assert_eq!(total_on((7, 0)).unwrap_err().kind(), ErrorKind::Unsupported);
    });
}

#[test]
fn work_that_could_fail_asks_little_of_the_driver() {
    on_cpu(|| {
        let stream = stream();
        let [table, mut y] = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&stream, 1).unwrap());
        let mut run = |rounds| {
            for _ in 0..rounds {
                y.update_with(stream.deferred(), repeat(0).gather(&table), |y, v| y + v).unwrap();
            }
        };
        run(1);
        let watch = Watch::this_thread();
        run(100);
        assert_eq!(watch.count_prefixed("cuEvent") + watch.count_prefixed("cuStream"), 0);
        assert_eq!(watch.count_prefixed("cuMemHost") + watch.count_prefixed("cuMemset"), 0);
        run(2000);
        assert!(watch.count_prefixed("cuEventRecord") < 50);
        assert_eq!(watch.count_prefixed("cuEventSynchronize"), 0);
        stream.synchronize().unwrap();
    });
}

#[test]
fn replays_that_could_fail_are_one_launch_each_in_a_row_or_after_a_wait() {
    on_cpu(|| {
        let stream = stream();
        let [table, mut token, mut y] =
            [(); 3].map(|()| DeviceBuffer::<u32>::zeroed(&stream, 1).unwrap());
        let (mut graph, ()) = cuvee::Graph::capture(stream.device(), |capture| {
            y.update_with(capture.deferred(), token.iter().gather(&table), |y, v| y + v).map(drop)
        })
        .unwrap();
        let watch = Watch::this_thread();
        for round in 0..300 {
            token.copy_from_slice(&stream, &[0]).and_then(|()| graph.replay(&stream)).unwrap();
            if round > 280 {
                y.to_vec(&stream).unwrap();
            }
        }
        assert_eq!(["cuGraphLaunch", "cuLaunch"].map(|it| watch.count_prefixed(it)), [300, 0]);
    });
}

/// Under WDDM a launch would not start before the first query.
#[test]
fn a_wait_for_a_value_asks_the_driver_at_once_where_that_may_hold_launches_back() {
    let settings = [("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_CONCURRENT_MANAGED_ACCESS", "0")];
    process::in_child(&settings, || {
        let stream = stream();
        let mailbox = cuvee::Mailbox::new(&stream, 1).unwrap();
        let (slot, memset) = (mailbox.address(), cuvee::driver::table().unwrap().cuMemsetD32Async);
        // SAFETY: it writes the first four bytes of the slot.
        let status = stream.lend(&cuvee::Uses::new(), |raw| unsafe { memset(slot, 5, 1, raw) });
        cuvee::driver::check("cuMemsetD32Async", status.unwrap()).unwrap();
        // The slot is full before the wait, and cuvee does not know that the stream has finished.
        let other = crate::support::stream();
        other.wait_for(&stream).and_then(|()| other.synchronize()).unwrap();
        let watch = Watch::this_thread();
        assert_eq!(mailbox.wait().unwrap()[0], 5);
        assert_eq!(watch.count_prefixed("cuEventQuery"), 1);
    });
}
