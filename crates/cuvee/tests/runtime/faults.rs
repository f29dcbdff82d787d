use crate::support::*;
use cuvee::{
    DeviceBuffer, ErrorKind, Graph, Launch, Library, Mailbox, ManagedBuffer, PinnedHostBuffer,
};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn after_a_trap_nothing_succeeds_falsely_and_every_drop_is_quiet() {
    isolated(|| {
        let ([stream, other], kernels) = (streams(), kernels());
        let mut data = DeviceBuffer::from_slice(&stream, &[1_u32; 4]).unwrap();
        let mut host = PinnedHostBuffer::<u32>::zeroed(stream.device(), 4).unwrap();
        let everything = (
            Library::from_bytes(SYMBOLS_FATBIN).unwrap(),
            ManagedBuffer::<u8>::zeroed(stream.device(), 8).unwrap(),
            PinnedHostBuffer::register(stream.device(), vec![0_u8; 5000]).unwrap(),
            Graph::capture(stream.device(), |capture| kernels.add(capture, &mut data, 1)).unwrap(),
            other.record_event().unwrap(),
        );
        let mailbox = Mailbox::new(&stream, 1).unwrap();
        let (sender, receiver) = std::sync::mpsc::channel();
        let hold = Hold::new(&stream);
        kernels.trap(&stream).unwrap();
        data.copy_to_pinned_host_async(&stream, &mut host).unwrap();
        stream.enqueue_host(move || sender.send(()).unwrap()).unwrap();
        drop(hold);

        let lost = ErrorKind::ContextLost;
        assert_fails(mailbox.wait(), lost, &[]);
        assert!(assert_fails(stream.synchronize(), lost, &["context is lost"]).is_context_lost());
        assert_fails(host.try_as_slice(), lost, &[]);
        assert_fails(data.to_vec(&other), lost, &[]);
        assert_fails(kernels.add(&other, &mut data, 1), lost, &[]);
        assert!(receiver.recv().is_err(), "the closure is dropped without being run");
        let unwound = catch_unwind(AssertUnwindSafe(move || {
            let _dropped_while_unwinding = (everything, data, stream, other);
            host[0]
        }));
        assert!(unwound.is_err());
        cuvee::finish_drops();
    });
}

#[test]
fn debug_mode_names_the_kernel_and_its_call_site() {
    in_child(&[("CUVEE_DEBUG", "1")], || {
        let trap = kernels().library.kernel::<fn()>("trap_now").unwrap();
        // SAFETY: it touches no memory.
        let (launched, line) = (unsafe { trap.launch(&stream(), Launch::new(1, 1), ()) }, line!());
        assert_fails(
            launched,
            ErrorKind::ContextLost,
            &["\"trap_now\"", &format!("faults.rs:{line}")],
        );
    });
}

#[test]
fn debug_mode_poisons_new_memory_and_keeps_none() {
    in_child(&[("CUVEE_DEBUG", "1")], || {
        let stream = stream();
        drop(DeviceBuffer::<u8>::zeroed(&stream, 100).unwrap());
        // SAFETY: debug mode has written it.
        let poisoned = unsafe { DeviceBuffer::<u8>::uninit(&stream, 100).unwrap().assume_init() };
        assert_eq!(poisoned.to_vec(&stream).unwrap(), [0xFF; 100]);
        assert_eq!(
            stream.device().memory_usage(),
            cuvee::memory::CacheUsage { used: 100, cached: 0 }
        );
    });
}
