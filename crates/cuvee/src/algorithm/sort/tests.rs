use super::arrays::Arrays;
use super::key::{Encoding, Order};
use super::radix::Sorter;
use super::sizes::{Items, Limits, Scale};
use crate::kernel::raw::Type;
use crate::{Device, DeviceBuffer};

/// A real sort needs 2^30 keys for this.
#[test]
fn positions_stay_exact_when_the_counts_in_status_words_wrap() {
    let stream = Device::new(0).unwrap().new_stream().unwrap();
    let key = Encoding { ty: Type::U16, order: Order::Ascending };
    let limits = Limits::of(stream.device()).unwrap();
    let mut sorter = Sorter::new(limits, Items::keys(key), Scale::Small);
    sorter.sweep.count_bits = 15;

    let mut rng = fastrand::Rng::with_seed(1);
    let mut host: Vec<u16> = (0..150_000).map(|_| rng.u16(..) & rng.u16(..) & 0x0303).collect();
    let mut keys = DeviceBuffer::from_slice(&stream, &host).unwrap();
    sorter.run(&stream, Arrays::in_place(keys.untyped_mut(), None)).unwrap();
    host.sort_unstable();
    assert!(keys.to_vec(&stream).unwrap() == host);
}
