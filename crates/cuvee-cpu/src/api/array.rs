//! Arrays.

use super::*;
use cuvee_exec::{Channel, Texels};

/// The most texels along each axis.
pub(super) const MAX_PLANE: [usize; 3] = [131_072, 65_536, 1];
pub(super) const MAX_VOLUME: [usize; 3] = [16_384; 3];
pub(super) const MAX_LAYERED: [usize; 3] = [32_768, 32_768, 2048];

/// Texels of a format, with no address yet. An axis of size 0 is one that they lack.
pub(super) fn texels_of(
    format: CUarray_format,
    channels: c_uint,
    size: [usize; 3],
    most: [usize; 3],
) -> Result<Texels> {
    let channel = match format {
        CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT8 => Channel::Unsigned(1),
        CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT16 => Channel::Unsigned(2),
        CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT32 => Channel::Unsigned(4),
        CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT8 => Channel::Signed(1),
        CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT16 => Channel::Signed(2),
        CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT32 => Channel::Signed(4),
        CUarray_format_enum_CU_AD_FORMAT_HALF => Channel::Float(2),
        CUarray_format_enum_CU_AD_FORMAT_FLOAT => Channel::Float(4),
        0..CUarray_format_enum_CU_AD_FORMAT_FLOAT => return Err(INVALID_VALUE),
        _ => {
            let why = format!("the CPU device lacks array format {format:#x}");
            return Err(NOT_SUPPORTED.because(why));
        }
    };
    valid([1, 2, 4].contains(&channels) && size[0] > 0)?;
    valid((0..3).all(|axis| size[axis] <= most[axis]))?;
    let size = size.map(|side| side.max(1) as u32);
    let texels = Texels { address: 0, size, pitch: 0, channel, channels: channels as u8 };
    Ok(Texels { pitch: u64::from(size[0]) * texels.texel_bytes(), ..texels })
}

pub fn cuArray3DCreate(
    driver: &mut Locked,
    array: Out<CUarray>,
    descriptor: In<CUDA_ARRAY3D_DESCRIPTOR>,
) -> Result {
    array.set_with(|| create(driver, descriptor.get()?))
}

pub fn cuArrayCreate(
    driver: &mut Locked,
    array: Out<CUarray>,
    descriptor: In<CUDA_ARRAY_DESCRIPTOR>,
) -> Result {
    let CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = descriptor.get()?;
    let flat = CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth: 0, Format, NumChannels, Flags: 0 };
    array.set_with(|| create(driver, flat))
}

fn create(driver: &mut Driver, descriptor: CUDA_ARRAY3D_DESCRIPTOR) -> Result<CUarray> {
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags } = descriptor;
    let context = driver.current()?;
    if Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING) != 0 {
        return Err(NOT_SUPPORTED.because("the CPU device has no sparse or deferred arrays"));
    }
    let (is_layered, is_cube) =
        (Flags & CUDA_ARRAY3D_LAYERED != 0, Flags & CUDA_ARRAY3D_CUBEMAP != 0);
    valid(!is_cube || Width == Height && if is_layered { Depth % 6 == 0 } else { Depth == 6 })?;
    valid(if is_layered { Depth > 0 } else { Height > 0 || Depth == 0 })?;
    let most = match Depth {
        0 => MAX_PLANE,
        _ if is_layered || is_cube => MAX_LAYERED,
        _ => MAX_VOLUME,
    };
    let texels = texels_of(Format, NumChannels, [Width, Height, Depth], most)?;
    let bytes = texels.pitch * u64::from(texels.size[1]) * u64::from(texels.size[2]);
    let address = allocate_now(driver, Kind::Device, bytes.try_into().map_err(|_| OUT_OF_MEMORY)?)?;
    let texels = Texels { address, ..texels };
    Ok(driver.arrays.add(Array { context, descriptor, texels }).raw())
}

pub fn cuArrayDestroy(driver: &mut Locked, array: Id<Array>) -> Result {
    let address = driver.arrays.get(array)?.texels.address;
    free_now(driver, address, |kind| *kind == Kind::Device, "cuArrayDestroy")?;
    driver.arrays.remove(array);
    Ok(())
}

pub fn cuArray3DGetDescriptor(
    driver: &mut Locked,
    descriptor: Out<CUDA_ARRAY3D_DESCRIPTOR>,
    array: Id<Array>,
) -> Result {
    descriptor.set(driver.arrays.get(array)?.descriptor)
}

pub fn cuArrayGetDescriptor(
    driver: &mut Locked,
    descriptor: Out<CUDA_ARRAY_DESCRIPTOR>,
    array: Id<Array>,
) -> Result {
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, .. } =
        driver.arrays.get(array)?.descriptor;
    valid(Depth == 0)?;
    descriptor.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
}
