use crate::support::*;
use bytemuck::{Pod, Zeroable};
use cuvee::launch::Signature;
use cuvee::{Arguments, DeviceBuffer, ErrorKind, Kernel, Launch, Mailbox, Uses, attributes};

fn kernel<S: Signature>(name: &str) -> Kernel<S> {
    kernels().library.kernel(name).unwrap()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Affine {
    scale: f64,
    offset: f32,
    n: u32,
}

#[test]
fn a_struct_goes_by_value() {
    let stream = stream();
    let mut data = DeviceBuffer::from_slice(&stream, &[1.0, 2.0, 3.0]).unwrap();
    let arguments = (Affine { scale: 2.0, offset: 0.5, n: 2 }, &mut data);
    // SAFETY: it touches the first n elements.
    unsafe {
        kernel::<fn(Affine, *mut f64)>("affine").launch(&stream, Launch::for_elements(3), arguments)
    }
    .unwrap();
    assert_eq!(data.to_vec(&stream).unwrap(), [2.5, 4.5, 3.0]);
}

#[test]
fn spans_carry_their_length_and_an_output_may_be_uninitialised() {
    let stream = stream();
    let (number, sum) =
        (kernel::<fn(*mut [i32])>("number_span"), kernel::<fn(*const [i32], *mut i32)>("sum_span"));
    let mut numbers = DeviceBuffer::<i32>::uninit(&stream, 1000).unwrap();
    let mut total = DeviceBuffer::<i32>::zeroed(&stream, 1).unwrap();
    // SAFETY: both stay within their spans, and the first writes every element.
    unsafe {
        number.launch(&stream, Launch::new(4, 256), (&mut numbers,)).unwrap();
        sum.launch(&stream, Launch::new(4, 256), (&numbers.assume_init()[990..], &mut total))
            .unwrap();
    }
    assert_eq!(total.to_vec(&stream).unwrap(), [(990..1000).sum::<i32>()]);
}

#[test]
fn none_is_a_null_pointer() {
    let (stream, is_null) = (stream(), kernel::<fn(*const i32, *mut i32)>("is_null"));
    let [present, mut answers] =
        [1, 2].map(|len| DeviceBuffer::<i32>::zeroed(&stream, len).unwrap());
    // SAFETY: it writes one element.
    unsafe {
        is_null.launch(&stream, Launch::new(1, 1), (None, &mut answers[..1])).unwrap();
        is_null
            .launch(&stream, Launch::new(1, 1), (Some(&*present), Some(&mut answers[1..])))
            .unwrap();
    }
    assert_eq!(answers.to_vec(&stream).unwrap(), [1, 0]);
}

#[test]
fn one_buffer_can_be_several_parameters() {
    let (stream, saxpy) = (stream(), kernel::<fn(f32, *const f32, *mut f32, u32)>("saxpy"));
    let mut data = DeviceBuffer::from_slice(&stream, &[1.0, 2.0]).unwrap();
    let both = data.aliased();
    // SAFETY: each thread reads and writes only its own element.
    unsafe { saxpy.launch(&stream, Launch::for_elements(2), (2.0, both, both, 2)) }.unwrap();
    assert_eq!(data.to_vec(&stream).unwrap(), [3.0, 6.0]);
}

#[test]
fn memory_behind_a_table_is_declared_and_ordered() {
    let ([a, b], sum_table) = (streams(), kernel::<fn(*const u64, u32, *mut u32)>("sum_table"));
    let rows: Vec<_> =
        (1..=20_u32).map(|row| DeviceBuffer::from_slice(&a, &[row]).unwrap()).collect();
    let table =
        DeviceBuffer::from_slice(&b, &rows.iter().map(|row| row.address()).collect::<Vec<_>>())
            .unwrap();
    let mut total = DeviceBuffer::<u32>::zeroed(&b, 1).unwrap();
    let mut uses = Uses::new();
    for row in &rows {
        uses.reads(row);
    }
    // SAFETY: it reads the table and the first word of each row.
    unsafe { sum_table.launch_with(&b, Launch::for_elements(20), (&table, 20, &mut total), &uses) }
        .unwrap();
    drop(rows);
    assert_eq!(total.to_vec(&a).unwrap(), [210]);
}

#[test]
fn dynamic_shared_memory_goes_up_to_the_devices_limit() {
    let (stream, reverse) = (stream(), kernel::<fn(*mut u32, u32)>("reverse_shared"));
    let limit = stream.device().attribute(attributes::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN).unwrap();
    let run = |bytes: usize| {
        let values: Vec<u32> = (0..bytes as u32 / 4).collect();
        let mut data = DeviceBuffer::from_slice(&stream, &values)?;
        // SAFETY: it touches n words of the buffer and of shared memory.
        unsafe {
            reverse.launch(
                &stream,
                Launch::new(1, 256).shared_bytes(bytes),
                (&mut data, values.len() as u32),
            )
        }?;
        data.to_vec(&stream).map(|reversed| reversed.iter().eq(values.iter().rev()))
    };
    assert!([1024, 48 << 10, (48 << 10) + 4, limit].iter().all(|&bytes| run(bytes).unwrap()));
    assert_fails(
        run(limit + 4),
        ErrorKind::InvalidArgument,
        &[&(limit + 4).to_string(), &limit.to_string()],
    );
}

#[test]
fn a_launch_over_nothing_does_nothing() {
    let stream = stream();
    kernels().add(&stream, &mut DeviceBuffer::<u32>::zeroed(&stream, 0).unwrap(), 1).unwrap();
    // SAFETY: no block runs.
    unsafe { kernel::<fn()>("trap_now").launch(&stream, Launch::new((4, 0), 32), ()) }.unwrap();
    assert!(stream.synchronize().is_ok());
}

#[test]
fn a_wrong_signature_is_an_error_that_names_kernel_and_parameter() {
    let (library, kind) = (&kernels().library, ErrorKind::SignatureMismatch);
    assert_fails(
        library.kernel::<fn(*mut u32, u32)>("add_to"),
        kind,
        &["add_to", "3 parameters", "given 2"],
    );
    assert_fails(library.kernel::<fn(*mut u32, u32, u32, u32)>("add_to"), kind, &["given 4"]);
    assert_fails(
        library.kernel::<fn(u32, u32, u32)>("add_to"),
        kind,
        &["parameter 1", "8 bytes", "`u32` has 4"],
    );
    assert_fails(
        library.kernel::<fn([f64; 3], *mut f64)>("affine"),
        kind,
        &["affine", "16 bytes", "has 24"],
    );
}

#[test]
fn wrong_run_time_arguments_are_an_error_and_the_context_lives() {
    let (stream, add_to) = (stream(), kernels().library.load_function("add_to").unwrap());
    let mut data = DeviceBuffer::<u32>::zeroed(&stream, 1).unwrap();
    // SAFETY: it touches the first n elements, if it runs.
    let launch =
        |arguments: &Arguments<'_>| unsafe { add_to.launch(&stream, Launch::new(1, 1), arguments) };
    assert_fails(
        launch(Arguments::new().output(&mut data)),
        ErrorKind::SignatureMismatch,
        &["add_to", "given 1"],
    );
    let wide = launch(Arguments::new().output(&mut data).value(1_u64).value(1_u32));
    assert_fails(wide, ErrorKind::SignatureMismatch, &["parameter 2"]);
    launch(Arguments::new().output(&mut data).bytes(&5_u32.to_ne_bytes()).value(1_u32)).unwrap();
    assert_eq!(data.to_vec(&stream).unwrap(), [5]);
}

#[test]
fn a_shape_that_the_device_refuses_is_an_error_that_gives_the_limit() {
    let (stream, add_to) = (stream(), kernel::<fn(*mut u32, u32, u32)>("add_to"));
    let mut data = DeviceBuffer::<u32>::zeroed(&stream, 1).unwrap();
    // SAFETY: with n = 0 it touches nothing.
    let mut launch = |launch| unsafe { add_to.launch(&stream, launch, (&mut data, 1, 0)) };
    let kind = ErrorKind::InvalidArgument;
    assert_fails(launch(Launch::new(1, 2048)), kind, &["add_to", "2048", "1024 threads"]);
    assert_fails(launch(Launch::new(1, 0)), kind, &["from 1 to"]);
    assert_fails(launch(Launch::new((1, 70_000), 1)), kind, &["70000", "65535"]);
    assert_fails(launch(Launch::for_elements(usize::MAX)), kind, &["more than a grid holds"]);
    assert_eq!(data.to_vec(&stream).unwrap(), [0]);
}

#[test]
fn a_kernel_reports_its_parameters_attributes_and_occupancy() {
    let (device, affine) = (device(), kernels().library.load_function("affine").unwrap());
    let layout: Vec<_> =
        affine.parameters().unwrap().unwrap().iter().map(|p| (p.offset, p.size)).collect();
    assert_eq!(layout, [(0, 16), (16, 8)]);
    let attributes = affine.attributes(&device).unwrap();
    assert_eq!((attributes.max_threads_per_block, attributes.static_shared_bytes), (1024, 0));
    let best = affine.best_block(&device, 0).unwrap();
    let each = affine.max_active_blocks(&device, best.threads, 0).unwrap();
    assert_eq!(best.blocks, each * device.multiprocessor_count().unwrap());
    let hungry = affine.max_active_blocks(&device, 32, 60 << 10).unwrap();
    assert!((1..affine.max_active_blocks(&device, 32, 0).unwrap()).contains(&hungry));
}

#[test]
fn a_mailbox_gets_what_a_kernel_wrote_or_says_that_none_did() {
    let (stream, add_to) = (stream(), kernel::<fn(*mut u32, u32, u32)>("add_to"));
    for value in 1..4 {
        let mailbox = Mailbox::new(&stream, 1).unwrap();
        let slot = cuvee::launch::Address(mailbox.address());
        // SAFETY: it touches the slot's first four bytes.
        unsafe { add_to.launch(&stream, Launch::new(1, 1), (slot, value, 1)) }.unwrap();
        assert_eq!(mailbox.wait().unwrap()[..2], [value.into(), 0]);
    }
    assert_fails(
        Mailbox::new(&stream, 1).unwrap().wait(),
        ErrorKind::InvalidArgument,
        &["without writing"],
    );
}
