//! Tensor maps, through which kernels use the tensor memory accelerator (TMA).

use super::{Argument, Arguments, Tiling};
use crate::driver::call;
use crate::memory::{AsDeviceSlice, AsDeviceSliceMut, DeviceSlice};
use crate::{Device, Error, ErrorKind, Result, sys};
use std::{fmt, marker::PhantomData, mem::MaybeUninit, ops::Range};

const OPERATION: &str = "TensorMap::new";

/// The bytes of a `CUtensorMap`.
type Descriptor = [u64; 16];

/// Memory, with the description that TMA needs to move tiles of it. From compute capability 9.0.
///
/// `S` is a buffer, a shared slice, or a borrow of any slice. A map that owns its buffer is encoded
/// once, and serves wherever the buffer would. A kernel takes `&map` for a [`TensorIn`] parameter
/// and `&mut map` for a [`TensorOut`], and is ordered as a reader or a writer of all of `S`.
///
/// ```no_run
/// use cuvee::launch::{TensorIn, TensorMap, TensorOut, Tiling};
/// use cuvee::{Device, DeviceBuffer, Launch, Library};
///
/// let device = Device::new(0)?;
/// let stream = device.new_stream()?;
/// // void double_tiles(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to)
/// let double_tiles = Library::from_file("fixtures/tma.fatbin")?
///     .kernel::<fn(TensorIn<f32, 2>, TensorOut<f32, 2>)>("double_tiles")?;
/// let x = DeviceBuffer::<f32>::zeroed(&stream, 640 * 480)?;
/// let mut y = DeviceBuffer::<f32>::zeroed(&stream, x.len())?;
///
/// let tiling = Tiling::new([640, 480], [32, 8]);
/// let from = TensorMap::new(&device, &x, tiling)?;
/// let mut to = TensorMap::new(&device, &mut y, tiling)?;
/// // SAFETY: each block moves one tile of 32 by 8.
/// unsafe { double_tiles.launch(&stream, Launch::new((20, 60), 256), (&from, &mut to)) }?;
/// # Ok::<(), cuvee::Error>(())
/// ```
#[doc(alias = "CUtensorMap", alias = "TMA")]
pub struct TensorMap<S, const RANK: usize> {
    descriptor: Descriptor,
    tiling: Tiling<RANK>,
    /// The addresses that `memory` gave when it was described.
    described: Range<u64>,
    memory: S,
}

/// In a signature, a `const __grid_constant__ CUtensorMap` from which the kernel loads.
#[derive(Debug)]
pub struct TensorIn<T, const RANK: usize>(PhantomData<T>, #[allow(dead_code)] Descriptor);

/// In a signature, a `const __grid_constant__ CUtensorMap` to which the kernel stores or reduces.
/// The tensor's rows must be multiples of 16 bytes.
#[derive(Debug)]
pub struct TensorOut<T, const RANK: usize>(PhantomData<T>, #[allow(dead_code)] Descriptor);

/// What TMA can move: integers of up to 64 bits, floats, and `MaybeUninit` of those.
pub trait TensorElement: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const TYPE: crate::sys::CUtensorMapDataType;
        const IS_FLOAT: bool;
    }
}

macro_rules! elements {
    ($is_float:literal: $($ty:ty => $raw:ident),*) => {$(
        impl TensorElement for $ty {}

        impl sealed::Sealed for $ty {
            const TYPE: sys::CUtensorMapDataType = sys::$raw;
            const IS_FLOAT: bool = $is_float;
        }
    )*};
}

elements!(false:
    u8 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT8,
    i8 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT8,
    u16 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT16,
    i16 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT16,
    u32 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT32,
    i32 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_INT32,
    u64 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_UINT64,
    i64 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_INT64
);
elements!(true:
    f32 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
    f64 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_FLOAT64
);
#[cfg(feature = "half")]
elements!(true:
    half::f16 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
    half::bf16 => CUtensorMapDataType_enum_CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
);

impl<T: TensorElement> TensorElement for MaybeUninit<T> {}

impl<T: TensorElement> sealed::Sealed for MaybeUninit<T> {
    const TYPE: sys::CUtensorMapDataType = T::TYPE;
    const IS_FLOAT: bool = T::IS_FLOAT;
}

impl<S: AsDeviceSlice<Element: TensorElement>, const RANK: usize> TensorMap<S, RANK> {
    /// Describes `memory` as a tensor, which must lie within it.
    #[doc(alias = "cuTensorMapEncodeTiled")]
    pub fn new(device: &Device, memory: S, tiling: Tiling<RANK>) -> Result<Self> {
        let slice = memory.as_device_slice();
        let (descriptor, described) = (encode(device, slice, &tiling)?, addresses(slice));
        Ok(Self { descriptor, tiling, described, memory })
    }

    /// Gives the memory back.
    pub fn into_inner(self) -> S {
        self.memory
    }
}

fn addresses<T>(slice: &DeviceSlice<T>) -> Range<u64> {
    slice.address()..slice.address() + slice.num_bytes() as u64
}

/// `AsDeviceSlice` is a safe trait, so nothing else holds it to its first answer.
fn refuse_unless_described<T>(slice: &DeviceSlice<T>, described: &Range<u64>, to: &mut Arguments) {
    if addresses(slice) != *described {
        let message = "its memory is no longer the slice that it was made for";
        to.refusal = Some(Error::invalid("passing a tensor map", message));
    }
}

fn encode<T: TensorElement, const RANK: usize>(
    device: &Device,
    slice: &DeviceSlice<T>,
    tiling: &Tiling<RANK>,
) -> Result<Descriptor> {
    let invalid = |message| Error::invalid(OPERATION, message);
    tiling.check(slice.address(), slice.len(), size_of::<T>()).map_err(invalid)?;
    if tiling.pads_with_nan && !T::IS_FLOAT {
        return Err(invalid(format!("`{}` has no NaN to pad with", std::any::type_name::<T>())));
    }
    if device.compute_capability()? < (9, 0) {
        let message = "this device has no TMA, which needs compute capability 9.0";
        return Err(Error::new(ErrorKind::Unsupported, OPERATION, message));
    }
    encode_at::<T, RANK>(device, slice.address(), tiling)
}

/// Describes a tensor whose elements are only moved, and which the caller has checked.
pub(crate) fn encode_untyped<const RANK: usize>(
    device: &Device,
    address: u64,
    element_bytes: usize,
    tiling: &Tiling<RANK>,
) -> Result<Descriptor> {
    match element_bytes {
        1 => encode_at::<u8, RANK>(device, address, tiling),
        2 => encode_at::<u16, RANK>(device, address, tiling),
        4 => encode_at::<u32, RANK>(device, address, tiling),
        _ => encode_at::<u64, RANK>(device, address, tiling),
    }
}

fn encode_at<T: TensorElement, const RANK: usize>(
    device: &Device,
    address: u64,
    tiling: &Tiling<RANK>,
) -> Result<Descriptor> {
    let _entered = device.context().enter()?;
    let shape = tiling.shape.map(|side| side as u64);
    let strides = tiling.strides.map(|stride| (stride * size_of::<T>()) as u64);
    let mut map = sys::CUtensorMap::default();
    // SAFETY: each list has an entry for each axis that the driver reads, and it writes only `map`.
    unsafe {
        call!(cuTensorMapEncodeTiled(
            &mut map,
            T::TYPE,
            RANK as u32,
            std::ptr::without_provenance_mut(address as usize),
            shape.as_ptr(),
            strides[1..].as_ptr(),
            tiling.tile.as_ptr(),
            tiling.steps.as_ptr(),
            sys::CUtensorMapInterleave_enum_CU_TENSOR_MAP_INTERLEAVE_NONE,
            tiling.swizzle as u32,
            tiling.l2_fetch as u32,
            tiling.pads_with_nan.into(),
        ))
    }
    .map_err(|error| error.explain(format!("The tensor was {tiling:?}.")))?;
    Ok(map.opaque)
}

impl<S: AsDeviceSlice, const RANK: usize> AsDeviceSlice for TensorMap<S, RANK> {
    type Element = S::Element;

    fn as_device_slice(&self) -> &DeviceSlice<S::Element> {
        self.memory.as_device_slice()
    }
}

impl<S: AsDeviceSliceMut, const RANK: usize> AsDeviceSliceMut for TensorMap<S, RANK> {
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<S::Element> {
        self.memory.as_device_slice_mut()
    }
}

impl<'a, T: 'a, S, const RANK: usize> Argument<'a, TensorIn<T, RANK>> for &'a TensorMap<S, RANK>
where
    S: AsDeviceSlice<Element = T>,
{
    fn push_to(self, arguments: &mut Arguments<'a>) {
        let slice = self.memory.as_device_slice();
        refuse_unless_described(slice, &self.described, arguments);
        arguments.value(self.descriptor).reads(slice);
    }
}

impl<'a, T, S, const RANK: usize> Argument<'a, TensorOut<T, RANK>> for &'a mut TensorMap<S, RANK>
where
    S: AsDeviceSliceMut<Element: crate::Element<T>>,
{
    fn push_to(self, arguments: &mut Arguments<'a>) {
        if let Err(message) = self.tiling.check_for_stores(size_of::<T>()) {
            arguments.refusal = Some(Error::invalid("passing a tensor map", message));
        }
        let slice = self.memory.as_device_slice_mut();
        refuse_unless_described(slice, &self.described, arguments);
        arguments.value(self.descriptor).writes(slice);
    }
}

impl<S: fmt::Debug, const RANK: usize> fmt::Debug for TensorMap<S, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TensorMap").field(&self.memory).field(&self.tiling).finish()
    }
}
