//! Buffers in and out, for the tests of views, teams and launches.

use std::sync::Arc;

use cuvee::{Device, DeviceBuffer, Pod, Result, Stream};

/// Lengths on both sides of a vector, a warp and a block.
pub const LENGTHS: [usize; 8] = [0, 1, 3, 4, 33, 255, 256, 1001];

pub fn stream() -> Arc<Stream> {
    Device::new(0).unwrap().new_stream().unwrap()
}

/// Numbers below 1000, which are the same at each run.
pub fn numbers(len: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| random.u32(..1000)).collect()
}

pub fn floats(len: usize) -> Vec<f32> {
    numbers(len).into_iter().map(|number| number as f32).collect()
}

pub fn upload<T: Pod>(stream: &Stream, values: &[T]) -> DeviceBuffer<T> {
    DeviceBuffer::from_slice(stream, values).unwrap()
}

/// What `launch` leaves in `len` zeros.
#[track_caller]
pub fn output<T: Pod>(
    stream: &Stream,
    len: usize,
    launch: impl FnOnce(&mut DeviceBuffer<T>) -> Result<()>,
) -> Vec<T> {
    let mut buffer = DeviceBuffer::zeroed(stream, len).unwrap();
    launch(&mut buffer).unwrap();
    buffer.to_vec(stream).unwrap()
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("it should have failed").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
