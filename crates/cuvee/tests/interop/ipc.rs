//! Memory and events shared with a second process.

use crate::partner::Partner;
use crate::support::*;
use cuvee::ErrorKind;
use cuvee::interop::ipc::{self, EventHandle, MemoryHandle, SharedEvent};

const LEN: usize = 1000;

#[test]
fn two_processes_take_turns_on_held_streams() {
    isolated(|| {
        let (mut partner, kernels) = (Partner::meet(&[]), kernels());
        let [writer, signaller, reader] = streams();
        // SAFETY: the event orders the turns, and the first process outlives the second.
        let (mut data, turn) = unsafe {
            if partner.is_first() {
                let (data, handle) = ipc::shared_buffer::<u32>(&device(), LEN).unwrap();
                let turn = SharedEvent::new(&device()).unwrap();
                partner.send(&handle.to_bytes());
                partner.send(&turn.handle().to_bytes());
                (data, turn)
            } else {
                let data = MemoryHandle::from_bytes(&partner.receive()).unwrap();
                let turn = EventHandle::from_bytes(&partner.receive()).unwrap();
                (data.open::<u32>(&device()).unwrap(), turn.open(&device()).unwrap())
            }
        };
        assert_eq!(data.to_vec(&reader).unwrap(), [0; LEN]);
        partner.rendezvous();

        for round in 1..=4 {
            if partner.is_first() == (round % 2 == 1) {
                let hold = Hold::new(&writer);
                kernels.add(&writer, &mut data, 1).unwrap();
                turn.publish(&signaller, &mut data).unwrap();
                partner.send(&[]);
                hold.release_soon();
            } else {
                partner.receive();
                turn.acquire(&signaller, &mut data).unwrap();
                assert_eq!(data.to_vec(&reader).unwrap(), [round; LEN]);
            }
        }
        partner.rendezvous();
        partner.finish();
    });
}

#[test]
fn another_process_opens_an_empty_buffer_and_is_refused_a_type_that_does_not_fit() {
    isolated(|| {
        let mut partner = Partner::meet(&[]);
        // SAFETY: nothing is written, and the first process outlives the second.
        unsafe {
            if partner.is_first() {
                let shared = [0, 6].map(|len| ipc::shared_buffer::<u8>(&device(), len).unwrap());
                shared.iter().for_each(|(_, handle)| partner.send(&handle.to_bytes()));
                return partner.finish();
            }
            let [empty, six] =
                [(); 2].map(|()| MemoryHandle::from_bytes(&partner.receive()).unwrap());
            assert_eq!(empty.open::<u64>(&device()).unwrap().to_vec(&stream()).unwrap(), []);
            assert_fails(
                six.open::<u32>(&device()),
                ErrorKind::InvalidArgument,
                &["6 bytes", "4-byte"],
            );
            assert_eq!(six.open::<u16>(&device()).unwrap().to_vec(&stream()).unwrap(), [0; 3]);
        }
        cuvee::finish_drops();
    });
}

#[test]
fn bytes_that_are_no_handle_of_that_kind_are_refused() {
    let event = SharedEvent::new(&device()).unwrap();
    let bytes = event.handle().to_bytes();
    assert_eq!(EventHandle::from_bytes(&bytes).unwrap(), event.handle());
    assert_fails(MemoryHandle::from_bytes(&bytes), ErrorKind::InvalidArgument, &["shared memory"]);
    assert_fails(EventHandle::from_bytes(&bytes[1..]), ErrorKind::InvalidArgument, &["80", "79"]);
}

#[test]
fn a_shared_buffer_stays_out_of_the_cache_and_does_not_open_in_its_own_process() {
    isolated(|| {
        // SAFETY: no other process gets the handles.
        unsafe {
            let (data, handle) = ipc::shared_buffer::<u32>(&device(), LEN).unwrap();
            let refusal = handle.open::<u32>(&device()).unwrap_err().to_string();
            assert!(refusal.contains("only in another process"), "{refusal}");
            drop(data);
            assert_fails(
                ipc::shared_buffer::<u32>(&device(), usize::MAX),
                ErrorKind::OutOfMemory,
                &[],
            );
        }
        cuvee::finish_drops();
        assert_eq!(device().memory_usage(), Default::default());
    });
}
