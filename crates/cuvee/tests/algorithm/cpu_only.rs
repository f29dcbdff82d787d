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
