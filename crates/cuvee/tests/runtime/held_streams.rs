//! Ordering. Where a test must show that something does not wait, waiting would hang it.

use crate::support::*;
use cuvee::{DeviceBuffer, Launch, Library, ManagedBuffer, PinnedHostBuffer, Stream, Uses};

/// Runs `test` alone, with the kernels loaded and three streams.
#[track_caller]
fn with_streams(test: impl FnOnce(&Kernels, &Stream, &Stream, &Stream)) {
    isolated(|| {
        let [a, b, c] = streams();
        test(kernels(), &a, &b, &c);
    });
}

fn filled(stream: &Stream, value: u32) -> DeviceBuffer<u32> {
    let buffer = DeviceBuffer::from_slice(stream, &[value; 1024]).unwrap();
    stream.synchronize().unwrap();
    buffer
}

#[test]
fn dropped_memory_is_not_overwritten_under_a_reader() {
    with_streams(|kernels, a, b, _| {
        let hold = Hold::new(b);
        // More rounds than the cache lets a stream run ahead, so that it reuses a busy block.
        let mut copies: Vec<_> = (0..32).map(|_| filled(a, 0)).collect();
        for (round, copy) in copies.iter_mut().enumerate() {
            let original = DeviceBuffer::from_slice(a, &[round as u32; 1024]).unwrap();
            kernels.copy(b, &original, copy).unwrap();
        }
        hold.release_soon();
        for (round, copy) in copies.iter().enumerate() {
            assert_eq!(copy.to_vec(b).unwrap(), [round as u32; 1024]);
        }
    });
}

#[test]
fn a_new_buffer_does_not_wait_for_the_reader_of_a_dropped_one() {
    with_streams(|kernels, a, b, _| {
        let (original, mut copy) = (filled(a, 1), filled(a, 0));
        let hold = Hold::new(b);
        kernels.copy(b, &original, &mut copy).unwrap();
        drop(original);
        assert_eq!(filled(a, 2).to_vec(a).unwrap(), [2; 1024]);
        drop(hold);
        assert_eq!(copy.to_vec(b).unwrap(), [1; 1024]);
    });
}

#[test]
fn a_write_waits_for_every_reader() {
    with_streams(|kernels, a, b, c| {
        let (mut data, mut first, mut second) = (filled(a, 1), filled(a, 0), filled(a, 0));
        let (hold_b, hold_c) = (Hold::new(b), Hold::new(c));
        kernels.copy(b, &data, &mut first).unwrap();
        kernels.copy(c, &data, &mut second).unwrap();
        kernels.add(a, &mut data, 1).unwrap();
        drop(hold_b);
        assert_eq!(first.to_vec(b).unwrap(), [1; 1024]);
        assert!(!a.query().unwrap());
        hold_c.release_soon();
        assert_eq!(data.to_vec(a).unwrap(), [2; 1024]);
        assert_eq!(second.to_vec(c).unwrap(), [1; 1024]);
    });
}

#[test]
fn a_read_waits_for_the_writer_even_if_its_stream_is_dropped() {
    with_streams(|kernels, a, _, _| {
        let (mut data, writer) = (filled(a, 1), stream());
        Hold::new(&writer).release_soon();
        kernels.add(&writer, &mut data, 1).unwrap();
        drop(writer);
        assert_eq!(data.to_vec(a).unwrap(), [2; 1024]);
    });
}

#[test]
fn a_reader_does_not_wait_for_another_reader() {
    with_streams(|kernels, a, b, _| {
        let (data, mut copy) = (filled(a, 1), filled(a, 0));
        let _hold = Hold::new(b);
        kernels.copy(b, &data, &mut copy).unwrap();
        assert_eq!(data.to_vec(a).unwrap(), [1; 1024]);
    });
}

#[test]
fn disjoint_halves_do_not_wait_for_each_other() {
    with_streams(|kernels, a, b, _| {
        let mut data = DeviceBuffer::<u32>::zeroed(a, 4096).unwrap();
        let (front, back) = data.split_at_mut(2048);
        let hold = Hold::new(b);
        kernels.add(b, back, 1).unwrap();
        // More ranges than the history keeps apart.
        front.chunks_mut(2).for_each(|pair| kernels.add(a, pair, 2).unwrap());
        assert_eq!(front.to_vec(a).unwrap(), [2; 2048]);
        hold.release_soon();
        assert_eq!(data.to_vec(a).unwrap(), [[2; 2048], [1; 2048]].concat());
    });
}

#[test]
fn work_on_one_half_does_not_renew_an_earlier_use_of_the_whole() {
    with_streams(|kernels, a, b, _| {
        // First that use is known to have finished, and then it has an event.
        for has_finished in [true, false] {
            let mut data = DeviceBuffer::<u32>::zeroed(a, 4096).unwrap();
            if has_finished {
                a.synchronize().unwrap();
            } else {
                drop(a.finished());
            }
            let (front, back) = data.split_at_mut(2048);
            let _hold = Hold::new(a);
            kernels.add(a, front, 1).unwrap();
            kernels.add(b, back, 2).unwrap();
            assert_eq!(back.to_vec(b).unwrap(), [2; 2048]);
        }
    });
}

#[test]
fn after_its_first_crossing_a_stream_is_waited_for_only_up_to_the_conflict() {
    with_streams(|kernels, a, b, _| {
        let mut data = filled(a, 0);
        kernels.add(a, &mut data, 1).unwrap();
        data.to_vec(b).unwrap();
        kernels.add(a, &mut data, 1).unwrap();
        let _hold = Hold::new(a);
        assert_eq!(data.to_vec(b).unwrap(), [2; 1024]);
    });
}

#[test]
fn a_pipeline_finishes_early_chunks_while_later_ones_wait() {
    with_streams(|kernels, up, compute, down| {
        let input = PinnedHostBuffer::from_slice(up.device(), &[1_u32; 1024]).unwrap();
        let mut output = PinnedHostBuffer::<u32>::zeroed(up.device(), 1024).unwrap();
        let mut data = filled(up, 0);
        let mut hold = None;
        for start in (0..1024).step_by(256) {
            let chunk = start..start + 256;
            if start == 768 {
                hold = Some(Hold::new(up));
            }
            data[chunk.clone()].copy_from(up, &input.on_device()[chunk.clone()]).unwrap();
            kernels.add(compute, &mut data[chunk.clone()], 1).unwrap();
            output.on_device_mut()[chunk.clone()].copy_from(down, &data[chunk]).unwrap();
        }
        assert_eq!(output.try_range(..768).unwrap(), [2; 768]);
        hold.unwrap().release_soon();
        assert_eq!(output[..], [2; 1024]);
    });
}

#[test]
fn changing_a_pinned_buffer_waits_for_its_upload() {
    with_streams(|_, a, _, _| {
        let mut host = PinnedHostBuffer::from_slice(a.device(), &[1_u32; 1024]).unwrap();
        let hold = Hold::new(a);
        let uploaded = DeviceBuffer::from_pinned_host(a, &host).unwrap();
        assert_eq!(host[1023], 1, "reading does not wait for a reader");
        hold.release_soon();
        host[1023] = 2;
        assert_eq!(uploaded.to_vec(a).unwrap(), [1; 1024]);
    });
}

#[test]
fn an_upload_has_done_with_a_plain_slice_even_in_pinned_memory() {
    with_streams(|_, a, _, _| {
        for len in [1024, 1 << 20] {
            let mut host = PinnedHostBuffer::from_slice(a.device(), &vec![1_u32; len]).unwrap();
            let hold = Hold::new(a);
            let uploaded = DeviceBuffer::from_slice(a, &host[..]).unwrap();
            host[len - 1] = 2;
            drop(hold);
            assert!(uploaded.to_vec(a).unwrap().iter().all(|&word| word == 1));
        }
    });
}

#[test]
fn an_upload_survives_the_drop_of_its_vector() {
    with_streams(|_, a, _, _| {
        let hold = Hold::new(a);
        let uploads: Vec<_> =
            (0..200_u32).map(|i| DeviceBuffer::from_slice(a, &vec![i; 3000]).unwrap()).collect();
        drop(hold);
        for (i, upload) in uploads.iter().enumerate() {
            assert_eq!(upload.to_vec(a).unwrap(), [i as u32; 3000]);
        }
    });
}

#[test]
fn a_large_copy_that_waits_does_not_hold_up_another() {
    with_streams(|_, a, b, _| {
        let bytes = pattern(70 << 20);
        let hold = Hold::new(b);
        std::thread::scope(|scope| {
            let waiting =
                scope.spawn(|| DeviceBuffer::from_slice(b, &bytes).unwrap().to_vec(b).unwrap());
            std::thread::sleep(std::time::Duration::from_millis(100));
            assert!(DeviceBuffer::from_slice(a, &bytes).unwrap().to_vec(a).unwrap() == bytes);
            drop(hold);
            assert!(waiting.join().unwrap() == bytes);
        });
    });
}

#[test]
fn reading_managed_memory_waits_for_its_writer() {
    with_streams(|kernels, a, _, _| {
        let mut data = ManagedBuffer::from_slice(a.device(), &[1_u32; 1024]).unwrap();
        data.prefetch(a).unwrap();
        Hold::new(a).release_soon();
        kernels.add(a, &mut data, 1).unwrap();
        assert_eq!(data[..], [2; 1024]);
    });
}

#[test]
fn no_drop_waits_for_the_device() {
    with_streams(|kernels, a, _, _| {
        let (stream, library) = (stream(), Library::from_bytes(KERNELS_FATBIN).unwrap());
        let add_to = library.kernel::<fn(*mut u32, u32, u32)>("add_to").unwrap();
        let mut managed = ManagedBuffer::<u32>::zeroed(a.device(), 1024).unwrap();
        let mut registered = PinnedHostBuffer::register(a.device(), vec![0_u32; 1024]).unwrap();
        let mut result = filled(a, 0);
        let hold = Hold::new(&stream);
        // SAFETY: it touches the first n elements.
        unsafe { add_to.launch(&stream, Launch::for_elements(1024), (&mut managed, 5, 1024)) }
            .unwrap();
        kernels.copy(&stream, &managed, &mut registered).unwrap();
        kernels.copy(&stream, &registered, &mut result).unwrap();
        drop((stream.record_event().unwrap(), managed, registered, add_to, library, stream));
        hold.release_soon();
        assert_eq!(result.to_vec(a).unwrap(), [5; 1024]);
        cuvee::finish_drops();
    });
}

#[test]
fn a_symbol_is_ordered_against_launches_on_other_streams() {
    with_streams(|_, a, b, c| {
        let library = Library::from_bytes(SYMBOLS_FATBIN).unwrap();
        let add_bias = library.kernel::<fn(*mut i32, i32)>("add_bias").unwrap();
        let [bias, counter] =
            ["bias", "counter"].map(|name| library.global(name, a.device()).unwrap());
        let mut data = DeviceBuffer::<i32>::zeroed(b, 4).unwrap();
        Hold::new(a).release_soon();
        bias.write(a, 5).unwrap();
        // SAFETY: it touches the first n elements.
        unsafe { add_bias.launch(b, Launch::for_elements(4), (&mut data, 4)) }.unwrap();
        bias.write(c, 6).unwrap();
        assert_eq!(counter.read::<i32>(c).unwrap(), 8);
        assert_eq!(data.to_vec(b).unwrap(), [5; 4]);
    });
}

#[test]
fn shared_writes_wait_for_ordinary_uses_but_not_for_each_other() {
    with_streams(|kernels, a, b, c| {
        let add_to = kernels.library.kernel::<fn(*mut u32, u32, u32)>("add_to").unwrap();
        let pages = filled(a, 1);
        let write_page = |stream: &Stream, page: u64| {
            let address = cuvee::launch::Address(pages.address() + page * 512 * 4);
            // SAFETY: each call writes its own half.
            unsafe {
                let mut uses = Uses::new();
                uses.writes_shared(pages.shared_write());
                add_to.launch_with(stream, Launch::for_elements(512), (address, 1, 512), &uses)
            }
        };
        let hold = Hold::new(a);
        write_page(a, 0).unwrap();
        write_page(b, 1).unwrap();
        b.synchronize().unwrap();
        hold.release_soon();
        assert_eq!(pages.to_vec(c).unwrap(), [2; 1024]);
    });
}

#[test]
fn lent_memory_is_ordered_before_and_after_the_foreign_work() {
    with_streams(|kernels, a, b, c| {
        let (mut from, mut to) = (filled(a, 1), filled(a, 0));
        Hold::new(a).release_soon();
        kernels.add(a, &mut from, 1).unwrap();
        let (source, target, copy) =
            (from.address(), to.address(), cuvee::driver::table().unwrap().cuMemcpyAsync);
        // SAFETY: both ranges are lent.
        let status = b.lend(Uses::new().reads(&from).writes(&mut to), |raw| unsafe {
            copy(target, source, 4096, raw)
        });
        assert_eq!(status.unwrap(), 0);
        from.fill_zero(c).unwrap();
        assert_eq!(to.to_vec(c).unwrap(), [2; 1024]);
    });
}

#[test]
fn a_stream_can_be_told_to_wait_for_another_or_for_an_event() {
    with_streams(|_, a, b, c| {
        let hold = Hold::new(a);
        let event = a.record_event().unwrap();
        b.wait_for(a).unwrap();
        c.wait_event(&event).unwrap();
        let waiters = [b.record_event().unwrap(), c.record_event().unwrap()];
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert!(!event.query().unwrap() && waiters.iter().all(|waiter| !waiter.query().unwrap()));
        drop(hold);
        waiters.iter().for_each(|waiter| waiter.synchronize().unwrap());
        assert!(a.query().unwrap());
    });
}

#[test]
fn dropping_what_the_driver_frees_slowly_stalls_no_other_stream() {
    use cuvee::memory::{ManagedMemory, PinnedMemory, PlainMemory, Resource};
    isolated(|| {
        let ([held, other], device, kernels) = (streams(), device(), kernels());
        let mut data = DeviceBuffer::<u32>::zeroed(&other, 4).unwrap();
        kernels.add(&other, &mut data, 0).unwrap();
        assert_eq!(data.to_vec(&other).unwrap(), [0; 4]);
        let resources = [
            device.managed_memory().unwrap().clone().into_device_resource(),
            Resource::new(ManagedMemory::new(&device).unwrap()).into_device_resource(),
            Resource::new(PinnedMemory::new(&device)).into_device_resource(),
            Resource::new(PlainMemory::new(&device)),
        ];
        let buffers = resources.map(|it| cuvee::Buffer::<u8, _>::uninit_in(&it, 16).unwrap());
        let registered = PinnedHostBuffer::register(&device, vec![0_u8; 16]).unwrap();
        let module = cuvee::Module::from_bytes(&device, KERNELS_PTX).unwrap();
        let watch = cuvee::driver::is_cpu().unwrap().then(cuvee_cpu::control::Watch::process);
        let frees = || {
            let names = ["cuMemFree", "cuMemHostUnregister", "cuModuleUnload"];
            watch.as_ref().map(|watch| names.map(|name| watch.count_prefixed(name)))
        };
        let hold = Hold::new(&held);
        drop((buffers, registered, module));
        // A GPU would hang here if a free had begun, and the CPU device counts them.
        for round in 1..=50 {
            std::thread::sleep(std::time::Duration::from_millis(1));
            kernels.add(&other, &mut data, 1).unwrap();
            assert_eq!(data.to_vec(&other).unwrap(), [round; 4]);
        }
        assert!(frees().is_none_or(|counts| counts == [0; 3]), "{:?}", frees());
        drop(hold);
        cuvee::finish_drops();
        assert!(frees().is_none_or(|counts| counts.iter().all(|&count| count > 0)));
    });
}
