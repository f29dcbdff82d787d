use std::fmt::Debug;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use cuvee::{Device, DeviceBuffer, DeviceSlice, Error, ErrorKind, Stream};
use fastrand::Rng;

pub fn stream() -> Arc<Stream> {
    Device::new(0).unwrap().new_stream().unwrap()
}

pub fn upload<T: Pod>(stream: &Stream, host: &[T]) -> DeviceBuffer<T> {
    DeviceBuffer::from_slice(stream, host).unwrap()
}

/// Lengths around those of a vector, a warp's tile and a block's.
pub const LENGTHS: [usize; 12] = [0, 1, 2, 5, 31, 129, 512, 1023, 1025, 4096, 8193, 20_011];

/// Random bits, so floats include NaNs, infinities and subnormals.
pub fn random<T: Pod>(rng: &mut Rng, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    if size_of::<T>() > 0 {
        rng.fill(bytemuck::cast_slice_mut(&mut values));
    }
    values
}

/// Random values, all equal, few distinct, or in runs, by turns.
pub fn distributed<T: Pod>(rng: &mut Rng, len: usize, turn: usize) -> Vec<T> {
    let pool = random::<T>(rng, len.max(3));
    let run = rng.usize(2..700);
    let pick = |i: usize| match turn % 5 {
        0 | 1 => i,
        2 => rng.usize(..3),
        3 => i / run,
        _ => 0,
    };
    (0..len).map(pick).map(|i| pool[i]).collect()
}

/// Calls `check` with the same values on the host and the device, for every awkward length, both
/// at the start of a buffer and at an odd offset into one.
pub fn for_each_input<T: Pod>(stream: &Stream, mut check: impl FnMut(&[T], &DeviceSlice<T>)) {
    let mut rng = Rng::with_seed(size_of::<T>() as u64);
    let cases = LENGTHS.into_iter().flat_map(|len| [(len, 0), (len, 1 + len % 3)]);
    for (turn, (len, offset)) in cases.enumerate() {
        // Shown only if the test fails.
        println!("{len} of {} at offset {offset}", std::any::type_name::<T>());
        let host = distributed::<T>(&mut rng, offset + len, turn);
        check(&host[offset..], &upload(stream, &host)[offset..]);
    }
}

/// Compares bits, and names the first difference.
#[track_caller]
pub fn assert_holds<T: Pod + Debug>(
    stream: &Stream,
    device: &DeviceSlice<T>,
    expected: impl IntoIterator<Item = T>,
) {
    let (found, expected) = (device.to_vec(stream).unwrap(), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (i, (found, expected)) in found.iter().zip(&expected).enumerate() {
        let same = bytemuck::bytes_of(found) == bytemuck::bytes_of(expected);
        assert!(same, "element {i} is {found:?}, and should be {expected:?}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, cause: &str) {
    let error = result.err().expect("this should be refused");
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(error.to_string().contains(cause), "{error}");
}

/// The map `x * scale + shift`. Composing these is associative, and does not commute.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
}

cuvee::traceable!(Affine as pub AffineVal { scale: u32, shift: u32 });

impl Affine {
    pub const DOUBLE: Self = Self { scale: 2, shift: 7 };

    /// With an odd scale, so that no product of scales forgets the maps before it.
    pub fn odd(self) -> Self {
        Self { scale: self.scale | 1, ..self }
    }

    pub fn then(self, next: Self) -> Self {
        let shift = self.shift.wrapping_mul(next.scale).wrapping_add(next.shift);
        Self { scale: self.scale.wrapping_mul(next.scale), shift }
    }
}

impl AffineVal {
    pub fn odd(self) -> Self {
        Self { scale: self.scale | 1, ..self }
    }

    pub fn then(self, next: Self) -> Self {
        Self { scale: self.scale * next.scale, shift: self.shift * next.scale + next.shift }
    }
}

/// Eleven bytes, with fields that straddle words.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Packed {
    pub flag: i8,
    pub id: u64,
    pub level: i16,
}

cuvee::traceable!(Packed as pub PackedVal { flag: i8, id: u64, level: i16 });
