//! Arrays, and the formats of their texels.

use super::*;

/// The kind and the bits of each channel in the driver's plain formats.
const FORMATS: [(CUarray_format, cudaChannelFormatKind, c_int); 8] = [
    (CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8),
    (CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16),
    (CUarray_format_enum_CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32),
    (CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8),
    (CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16),
    (CUarray_format_enum_CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32),
    (CUarray_format_enum_CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16),
    (CUarray_format_enum_CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32),
];

/// The driver's format, and the number of channels.
pub(super) fn format_of(it: cudaChannelFormatDesc) -> Result<(CUarray_format, c_uint)> {
    if it.f > cudaChannelFormatKindNone {
        return Err(crate::missing("packed and compressed formats of texels\0"));
    }
    let channels = match [it.y, it.z, it.w] {
        [0, 0, 0] => 1,
        [y, 0, 0] if y == it.x => 2,
        rest if rest == [it.x; 3] => 4,
        _ => return Err(cudaErrorInvalidChannelDescriptor),
    };
    let known = FORMATS.iter().find(|&&(_, kind, bits)| (kind, bits) == (it.f, it.x));
    Ok((known.ok_or(cudaErrorInvalidChannelDescriptor)?.0, channels))
}

/// The reverse of [`format_of`].
pub(super) fn as_format(format: CUarray_format, channels: c_uint) -> Result<cudaChannelFormatDesc> {
    let known = FORMATS.iter().find(|known| known.0 == format);
    let &(_, f, bits) = known.ok_or(cudaErrorInvalidChannelDescriptor)?;
    let [x, y, z, w] = [0, 1, 2, 3].map(|index| if index < channels { bits } else { 0 });
    Ok(cudaChannelFormatDesc { x, y, z, w, f })
}

/// What the runtime says of an array.
pub(super) struct ArrayInfo {
    pub format: cudaChannelFormatDesc,
    pub extent: cudaExtent,
    flags: c_uint,
}

impl ArrayInfo {
    pub fn of(array: CUarray) -> Result<Self> {
        let it: CUDA_ARRAY3D_DESCRIPTOR = driver!(cuArray3DGetDescriptor(_, array))?;
        let extent = cudaExtent { width: it.Width, height: it.Height, depth: it.Depth };
        Ok(Self { format: as_format(it.Format, it.NumChannels)?, extent, flags: it.Flags })
    }

    pub fn texel_bytes(&self) -> usize {
        let cudaChannelFormatDesc { x, y, z, w, .. } = self.format;
        (x + y + z + w) as usize / 8
    }
}

fn create(
    array: *mut CUarray,
    format: &In<cudaChannelFormatDesc>,
    cudaExtent { width: Width, height: Height, depth: Depth }: cudaExtent,
    Flags: c_uint,
) -> Result {
    let (Format, NumChannels) = format_of(format.get()?)?;
    let descriptor = CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags };
    driver!(cuArray3DCreate(array, &descriptor))
}

calls! {
    bind;

    fn cudaMallocArray(
        array: *mut CUarray, format: In<cudaChannelFormatDesc>, width: usize, height: usize, flags: c_uint,
    ) {
        create(array, &format, cudaExtent { width, height, depth: 0 }, flags)
    }

    fn cudaMalloc3DArray(
        array: *mut CUarray, format: In<cudaChannelFormatDesc>, extent: cudaExtent, flags: c_uint,
    ) {
        create(array, &format, extent, flags)
    }

    fn cudaFreeArray(array: CUarray) {
        if array.is_null() { Ok(()) } else { driver!(cuArrayDestroy(array)) }
    }

    fn cudaGetChannelDesc(format: Out<cudaChannelFormatDesc>, array: CUarray) {
        format.set(ArrayInfo::of(array)?.format)
    }

    fn cudaArrayGetInfo(
        format: Out<cudaChannelFormatDesc>, extent: Out<cudaExtent>, flags: Out<c_uint>, array: CUarray,
    ) {
        let info = ArrayInfo::of(array)?;
        // Each output may be null.
        let _ = (format.set(info.format), extent.set(info.extent), flags.set(info.flags));
        Ok(())
    }
}

/// It returns no status, so the list of symbols lacks it.
#[unsafe(no_mangle)]
extern "C" fn cudaCreateChannelDesc(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    f: cudaChannelFormatKind,
) -> cudaChannelFormatDesc {
    cudaChannelFormatDesc { x, y, z, w, f }
}
