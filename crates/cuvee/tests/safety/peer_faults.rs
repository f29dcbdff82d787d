//! One GPU faults while another still works on memory that they share.

use crate::support::*;
use cuvee::{Device, DeviceBuffer, ErrorKind, PinnedHostBuffer};
use std::sync::Arc;

#[test]
fn cpu_only_memory_outlives_held_work_that_only_a_lost_context_waited_for() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DEVICES", "2")], || {
        let [doomed, faulting, sound] =
            [0, 0, 1].map(|n| Device::new(n).unwrap().new_stream().unwrap());
        let (kernels, alive) = (kernels(), Arc::new(()));
        let memory = Counted(vec![1; 64], alive.clone());
        let mut host = PinnedHostBuffer::register(doomed.device(), memory).unwrap();

        let hold = cuvee_cpu::control::hold(sound.cu_stream());
        let copy = DeviceBuffer::copy_of(&sound, &host).unwrap();
        host.on_device_mut().fill_zero(&doomed).unwrap();
        kernels.trap(&faulting).unwrap();
        assert_fails(faulting.synchronize(), ErrorKind::ContextLost, &[]);
        drop(host);
        cuvee::finish_drops();
        assert_eq!(Arc::strong_count(&alive), 2, "it was freed under the copy");
        drop(hold);
        assert_eq!(copy.to_vec(&sound).unwrap(), [1; 64]);
    });
}
