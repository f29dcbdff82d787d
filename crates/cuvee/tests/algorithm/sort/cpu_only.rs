//! What only the CPU device can stage or count.

use bytemuck::Pod;
use cuvee::algorithm::Number;
use cuvee::{Device, DeviceBuffer};
use cuvee_cpu::control::{self, DeviceConfig, Watch};
use fastrand::Rng;

use super::{SCALES, check_briefly};
use crate::cpu_only::on_cpu;
use crate::support::{assert_holds, random, upload};

#[test]
fn older_gpus_sort_with_their_own_instructions_and_less_shared_memory() {
    on_cpu(|| {
        for compute_capability in [(7, 5), (8, 6)] {
            let config =
                DeviceConfig { compute_capability, check_unwritten: true, ..Default::default() };
            let stream = Device::new(control::add_device(config)).unwrap().new_stream().unwrap();
            check_briefly::<f32, ()>(&stream, false);
            check_briefly::<u64, [u32; 4]>(&stream, true);
        }
    });
}

/// What a sort of this many items allocates, over the size of the items.
fn scratch_share<K: Number, V: Pod>(len: usize) -> f64 {
    // A device this small has no pages, so it caches exactly the blocks that were dropped.
    let small = control::add_device(DeviceConfig { memory: 128 << 20, ..Default::default() });
    let stream = Device::new(small).unwrap().new_stream().unwrap();
    let mut keys = DeviceBuffer::<K>::zeroed(&stream, len).unwrap();
    let mut values = DeviceBuffer::<V>::zeroed(&stream, len).unwrap();
    keys.sort_by_key(&stream, &mut values).unwrap();
    stream.device().memory_usage().cached as f64 / (keys.num_bytes() + values.num_bytes()) as f64
}

#[test]
fn a_sort_needs_one_copy_of_its_data_and_five_per_cent() {
    on_cpu(|| {
        let shares = [
            scratch_share::<u8, u8>(1 << 22),
            scratch_share::<u32, ()>(1 << 20),
            scratch_share::<u64, u32>(1 << 19),
        ];
        assert!(shares.iter().all(|share| (1.0..=1.05).contains(share)), "{shares:?}");
    });
}

#[test]
fn a_sort_that_was_loaded_ahead_neither_loads_nor_waits() {
    on_cpu(|| {
        let ordinal = control::add_device(DeviceConfig::default());
        let stream = Device::new(ordinal).unwrap().new_stream().unwrap();
        let mut keys = upload(&stream, &random::<u32>(&mut Rng::with_seed(5), SCALES[2]));
        let before = keys.to_vec(&stream).unwrap();
        keys.sort(stream.load_only()).unwrap();
        keys.argsort(stream.load_only()).unwrap();
        keys.top_k(stream.load_only(), 5).unwrap();
        assert_holds(&stream, &keys, before);

        let watch = Watch::device(ordinal);
        let _held = control::hold(stream.cu_stream());
        for len in SCALES {
            keys[..len].argsort(&stream).unwrap();
            keys[..len].top_k(&stream, 5).unwrap();
            keys[..len].sort(&stream).unwrap();
        }
        assert_eq!(watch.count_prefixed("cuModuleLoad") + watch.count_prefixed("cuLibraryLoad"), 0);
    });
}
