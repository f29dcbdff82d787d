//! What the runtime's tests share. They run unchanged on the CPU device and on a GPU.
#![allow(dead_code)]

mod counted;
mod hold;
mod process;

pub use counted::Counted;
pub use hold::Hold;
pub use process::{in_child, isolated, run_child};

use cuvee::{
    AsDeviceSlice, AsDeviceSliceMut, Device, Error, ErrorKind, Kernel, Launch, Library, Stream,
};
use std::sync::{Arc, LazyLock};

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../../../../../fixtures/", $name))
    };
}

pub const KERNELS_PTX: &[u8] = fixture!("kernels.ptx");
pub const KERNELS_CUBIN: &[u8] = fixture!("kernels.cubin");
pub const KERNELS_FATBIN: &[u8] = fixture!("kernels.fatbin");
pub const SYMBOLS_PTX: &[u8] = fixture!("symbols.ptx");
pub const SYMBOLS_CUBIN: &[u8] = fixture!("symbols.cubin");
pub const SYMBOLS_FATBIN: &[u8] = fixture!("symbols.fatbin");

pub fn device() -> Arc<Device> {
    Device::new(0).unwrap()
}

pub fn stream() -> Arc<Stream> {
    device().new_stream().unwrap()
}

pub fn streams<const N: usize>() -> [Arc<Stream>; N] {
    std::array::from_fn(|_| stream())
}

/// The fixture's library, and the kernels that most tests need.
pub struct Kernels {
    pub library: Library,
    add_to: Kernel<fn(*mut u32, u32, u32)>,
    copy_words: Kernel<fn(*const u32, *mut u32, u32)>,
    trap: Kernel<fn()>,
}

/// Loading waits for the device, so call this before holding a stream.
pub fn kernels() -> &'static Kernels {
    static KERNELS: LazyLock<Kernels> = LazyLock::new(|| {
        let library = Library::from_bytes(KERNELS_FATBIN).unwrap();
        Kernels {
            add_to: library.kernel("add_to").unwrap(),
            copy_words: library.kernel("copy_words").unwrap(),
            trap: library.kernel("trap_now").unwrap(),
            library,
        }
    });
    &KERNELS
}

impl Kernels {
    /// Adds `amount` to each element.
    pub fn add(
        &self,
        stream: &Stream,
        data: &mut (impl AsDeviceSliceMut<Element = u32> + ?Sized),
        amount: u32,
    ) -> cuvee::Result<()> {
        let len = data.as_device_slice().len();
        // SAFETY: it touches the first `len` elements.
        unsafe { self.add_to.launch(stream, Launch::for_elements(len), (data, amount, len as u32)) }
    }

    /// Copies with a kernel.
    pub fn copy(
        &self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = u32> + ?Sized),
        to: &mut (impl AsDeviceSliceMut<Element = u32> + ?Sized),
    ) -> cuvee::Result<()> {
        let len = from.as_device_slice().len();
        assert_eq!(len, to.as_device_slice().len());
        // SAFETY: it touches the first `len` elements of each.
        unsafe { self.copy_words.launch(stream, Launch::for_elements(len), (from, to, len as u32)) }
    }

    /// Loses the context, so it belongs in an `isolated` test.
    pub fn trap(&self, stream: &Stream) -> cuvee::Result<()> {
        // SAFETY: it touches no memory.
        unsafe { self.trap.launch(stream, Launch::new(1, 1), ()) }
    }
}

/// Asserts that `result` is an error of this kind, whose message has each of `words`.
#[track_caller]
pub fn assert_fails<T>(result: cuvee::Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = result else { panic!("it succeeded, where {kind:?} was expected") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
    error
}

/// Bytes in which no two nearby ranges look alike.
pub fn pattern(len: usize) -> Vec<u8> {
    let period: Vec<u8> =
        (0..65_521_u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}
