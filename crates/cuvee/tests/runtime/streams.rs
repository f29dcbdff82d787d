use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, PinnedHostBuffer};
use std::sync::mpsc::channel;
use std::time::Duration;

#[test]
fn a_stream_keeps_its_priority_within_the_range() {
    let device = device();
    let most_urgent = *device.stream_priorities().unwrap().start();
    assert!(most_urgent < 0);
    assert_eq!(stream().priority().unwrap(), 0);
    assert_eq!(device.new_stream_with_priority(-1000).unwrap().priority().unwrap(), most_urgent);
}

#[test]
fn events_time_the_work_between_them() {
    let stream = stream();
    let start = stream.record_event().unwrap();
    stream.enqueue_host(|| std::thread::sleep(Duration::from_millis(20))).unwrap();
    let end = stream.record_event().unwrap();
    assert!(end.elapsed_since(&start).unwrap() >= Duration::from_millis(15));
    assert!(end.query().unwrap());
    assert_eq!(start.elapsed_since(&end).unwrap(), Duration::ZERO);
}

#[test]
fn an_event_that_was_never_recorded_is_finished_but_has_no_time() {
    let event = device().new_event().unwrap();
    assert!(event.query().unwrap());
    assert_fails(event.elapsed_since(&event), ErrorKind::Driver, &["must be recorded"]);
}

#[test]
fn a_host_closure_reads_what_earlier_work_on_its_stream_wrote() {
    let stream = stream();
    let data = DeviceBuffer::from_slice(&stream, &[1_u32, 2, 3]).unwrap();
    let mut host = PinnedHostBuffer::zeroed(stream.device(), 3).unwrap();
    data.copy_to_pinned_host_async(&stream, &mut host).unwrap();
    let (sender, receiver) = channel();
    stream.enqueue_host(move || sender.send(host.to_vec()).unwrap()).unwrap();
    assert_eq!(receiver.recv().unwrap(), [1, 2, 3]);
}

#[test]
fn a_host_closure_may_drop_every_handle_but_not_call_the_driver() {
    let [stream, other] = streams();
    let buffer = DeviceBuffer::<u32>::zeroed(&other, 8).unwrap();
    let handles =
        (other.record_event().unwrap(), PinnedHostBuffer::<u8>::zeroed(other.device(), 8).unwrap());
    let (sender, receiver) = channel();
    let closure = move || {
        let calls = [
            other.synchronize(),
            buffer.to_vec(&other).map(drop),
            DeviceBuffer::<u8>::uninit(&other, 1).map(drop),
        ];
        drop((buffer, handles, other));
        sender.send(calls).unwrap();
    };
    stream.enqueue_host(closure).unwrap();
    for call in receiver.recv().unwrap() {
        assert_fails(call, ErrorKind::InHostClosure, &["another thread"]);
    }
    stream.synchronize().unwrap();
}

#[test]
fn a_panic_in_a_host_closure_leaves_the_stream_working() {
    let stream = stream();
    stream.enqueue_host(|| panic!("on purpose")).unwrap();
    assert_eq!(DeviceBuffer::from_slice(&stream, &[4]).unwrap().to_vec(&stream).unwrap(), [4]);
}

#[test]
fn the_default_stream_is_ordered_against_the_others() {
    let (legacy, stream) = (device().default_stream(), stream());
    let mut data = DeviceBuffer::from_slice(&stream, &[1_u32; 1000]).unwrap();
    kernels().add(&legacy, &mut data, 1).unwrap();
    kernels().add(&stream, &mut data, 1).unwrap();
    assert_eq!(data.to_vec(&legacy).unwrap(), [3; 1000]);
}

#[test]
fn thousands_of_operations_between_two_streams_stay_in_order() {
    let streams: [_; 2] = streams();
    let mut data = DeviceBuffer::<u32>::zeroed(&streams[0], 64).unwrap();
    for step in 0..3000 {
        kernels().add(&streams[step / 100 % 2], &mut data, 1).unwrap();
    }
    assert_eq!(data.to_vec(&streams[0]).unwrap(), [3000; 64]);
}

#[test]
fn a_thousand_launches_on_one_stream_all_run() {
    let [stream, _second] = streams();
    let mut data = DeviceBuffer::<u32>::zeroed(&stream, 8).unwrap();
    (0..1000).for_each(|_| kernels().add(&stream, &mut data, 1).unwrap());
    assert_eq!(data.to_vec(&stream).unwrap(), [1000; 8]);
}
