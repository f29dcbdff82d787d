//! Each test runs on PTX, on a fatbin and on a cubin, all from nvcc.

use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, Launch, Library, LibraryRef, Module, driver, sys};
use std::ptr::null_mut;

fn references_are_copied_compared_and_made_from_handles(image: &[u8]) {
    let [first, second] = [(); 2].map(|()| Library::from_bytes(image).unwrap());
    let reference = first.as_ref();
    let copy = reference;
    assert_eq!((copy, copy.cu_library()), (reference, first.cu_library()));
    assert_ne!(reference, second.as_ref());
    // SAFETY: `first` outlives it.
    let borrowed = unsafe { LibraryRef::borrow_raw(first.cu_library().cast()) };
    assert_eq!(borrowed, reference);
    assert!(borrowed.has_kernel("add_bias").unwrap());
}

fn look_ups_agree_with_the_driver(image: &[u8]) {
    let (device, library, table) =
        (device(), Library::from_bytes(image).unwrap(), driver::table().unwrap());
    let raw = library.cu_library();
    assert_eq!(library.kernel_names().unwrap(), ["add_bias"]);
    for absent in ["absent", "", "add\0bias"] {
        assert!(!library.has_kernel(absent).unwrap());
        assert!(!library.has_global(absent, &device).unwrap());
        assert!(!library.has_managed(absent).unwrap());
    }
    assert!(library.has_kernel("add_bias").unwrap() && library.has_managed("visits").unwrap());
    device.bind_to_thread().unwrap();
    let (mut kernel, mut address, mut size): (sys::CUkernel, _, _) = (null_mut(), 0, 0);
    // SAFETY: the library and the outputs are live, and the names are C strings.
    unsafe {
        assert_eq!((table.cuLibraryGetKernel)(&mut kernel, raw, c"add_bias".as_ptr()), 0);
        assert_eq!(
            library.kernel::<fn(*mut i32, i32)>("add_bias").unwrap().function().cu_kernel(),
            Some(kernel)
        );
        for name in [c"counter", c"bias"] {
            assert_eq!((table.cuLibraryGetGlobal)(&mut address, &mut size, raw, name.as_ptr()), 0);
            assert!(library.has_global(name.to_str().unwrap(), &device).unwrap());
            let symbol = library.global(name.to_str().unwrap(), &device).unwrap();
            assert_eq!((symbol.address(), symbol.size(), size), (address, 4, 4));
        }
        assert_eq!(
            (table.cuLibraryGetManaged)(&mut address, &mut size, raw, c"visits".as_ptr()),
            0
        );
    }
    let visits = library.managed("visits").unwrap();
    assert_eq!((visits.address(), visits.size(), size), (address, 4, 4));
}

fn kernels_and_symbols_outlive_their_library(image: &[u8]) {
    let (stream, library) = (stream(), Library::from_bytes(image).unwrap());
    library.global("bias", stream.device()).unwrap().write(&stream, 10).unwrap();
    let [bias, counter] =
        ["bias", "counter"].map(|name| library.global(name, stream.device()).unwrap());
    let (visits, add_bias) = (
        library.managed("visits").unwrap(),
        library.kernel::<fn(*mut i32, i32)>("add_bias").unwrap(),
    );
    drop(library);
    visits.write(&stream, 100).unwrap();
    let mut data = DeviceBuffer::from_slice(&stream, &[1, 2]).unwrap();
    // SAFETY: it touches the first n elements.
    unsafe { add_bias.launch(&stream, Launch::for_elements(2), (&mut data, 2)) }.unwrap();
    drop(add_bias);
    assert_eq!(
        [bias, counter, visits].map(|symbol| symbol.read::<i32>(&stream).unwrap()),
        [10, 8, 101]
    );
    assert_eq!(data.to_vec(&stream).unwrap(), [11, 12]);
}

fn a_module_has_the_same_kernels_and_symbols(image: &[u8]) {
    let stream = stream();
    let module = Module::from_bytes(stream.device(), image).unwrap();
    assert_eq!(module.kernel_names().unwrap(), ["add_bias"]);
    assert_eq!(
        [module.has_kernel("add_bias"), module.has_kernel("absent")].map(Result::unwrap),
        [true, false]
    );
    assert_eq!(
        [module.has_global("visits"), module.has_global("absent")].map(Result::unwrap),
        [true, false]
    );
    let weights = module.global("weights").unwrap();
    weights.write_slice(&stream, &[1.0_f32, 2.0, 3.0, 4.0]).unwrap();
    assert_fails(
        weights.write(&stream, 0.0_f32),
        ErrorKind::InvalidArgument,
        &["weights", "16 bytes", "value 4"],
    );
    assert_fails(weights.read::<[f64; 4]>(&stream), ErrorKind::InvalidArgument, &["value 32"]);
    assert_eq!(weights.read::<[f32; 4]>(&stream).unwrap(), [1.0, 2.0, 3.0, 4.0]);
    assert_fails(module.global("absent"), ErrorKind::NotFound, &["absent"]);
    assert_fails(module.load_function("bias"), ErrorKind::NotFound, &["\"bias\"", "add_bias"]);
}

fn an_unaligned_image_runs_a_kernel_on_spans(image: &[u8]) {
    let (stream, shifted) = (stream(), [&[0], image].concat());
    let library = Library::from_bytes(&shifted[1..]).unwrap();
    drop(shifted);
    let mut data = DeviceBuffer::<i32>::uninit(&stream, 1024).unwrap();
    let mut total = DeviceBuffer::<i32>::zeroed(&stream, 1).unwrap();
    // SAFETY: both stay within their spans, and the first writes every element.
    unsafe {
        library
            .kernel::<fn(*mut [i32])>("number_span")
            .unwrap()
            .launch(&stream, Launch::new(4, 256), (&mut data,))
            .unwrap();
        let sum = library.kernel::<fn(*const [i32], *mut i32)>("sum_span").unwrap();
        sum.launch(&stream, Launch::new(4, 256), (&data.assume_init(), &mut total)).unwrap();
    }
    assert_eq!(total.to_vec(&stream).unwrap(), [1023 * 512]);
}

macro_rules! on_each_format {
    ($($test:ident($ptx:ident, $fatbin:ident, $cubin:ident);)*) => {$(
        mod $test {
            use crate::support::*;

            #[test]
            fn ptx() {
                super::$test($ptx);
            }

            #[test]
            fn fatbin() {
                super::$test($fatbin);
            }

            #[test]
            #[ignore = "needs an sm_90 GPU: the CPU device runs no machine code"]
            fn cubin() {
                super::$test($cubin);
            }
        }
    )*};
}

on_each_format! {
    references_are_copied_compared_and_made_from_handles(SYMBOLS_PTX, SYMBOLS_FATBIN, SYMBOLS_CUBIN);
    look_ups_agree_with_the_driver(SYMBOLS_PTX, SYMBOLS_FATBIN, SYMBOLS_CUBIN);
    kernels_and_symbols_outlive_their_library(SYMBOLS_PTX, SYMBOLS_FATBIN, SYMBOLS_CUBIN);
    a_module_has_the_same_kernels_and_symbols(SYMBOLS_PTX, SYMBOLS_FATBIN, SYMBOLS_CUBIN);
    an_unaligned_image_runs_a_kernel_on_spans(KERNELS_PTX, KERNELS_FATBIN, KERNELS_CUBIN);
}
