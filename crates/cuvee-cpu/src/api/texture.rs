//! Texture and surface objects.

use super::*;
use cuvee_exec::{AddressMode, Channel, Sampler, Texels, Texture};
use std::sync::Arc;

/// The most texels of linear memory, as one row and as several.
const MAX_LINEAR: [usize; 3] = [1 << 30, 1, 1];
const MAX_PITCHED: [usize; 3] = [131_072, 65_000, 1];

fn texels_in(driver: &Driver, resource: CUDA_RESOURCE_DESC) -> Result<Texels> {
    let texels = match resource.resType {
        CUresourcetype_enum_CU_RESOURCE_TYPE_ARRAY => {
            // SAFETY: the type says which field is set.
            let array = unsafe { resource.res.array.hArray };
            return Ok(driver.arrays.get(Id::new(array as u64))?.texels);
        }
        CUresourcetype_enum_CU_RESOURCE_TYPE_LINEAR => {
            // SAFETY: as above.
            let it = unsafe { resource.res.linear };
            let row = |len| texels_of(it.format, it.numChannels, [len, 0, 0], MAX_LINEAR);
            Texels { address: it.devPtr, ..row(it.sizeInBytes / row(1)?.pitch as usize)? }
        }
        CUresourcetype_enum_CU_RESOURCE_TYPE_PITCH2D => {
            // SAFETY: as above.
            let it = unsafe { resource.res.pitch2D };
            let dense =
                texels_of(it.format, it.numChannels, [it.width, it.height, 0], MAX_PITCHED)?;
            let pitch = it.pitchInBytes as u64;
            valid(pitch >= dense.pitch && it.pitchInBytes.is_multiple_of(TEXTURE_PITCH_ALIGNMENT))?;
            Texels { address: it.devPtr, pitch, ..dense }
        }
        _ => return Err(INVALID_VALUE),
    };
    valid(driver.memory.find_live(texels.address).is_some())?;
    if !texels.address.is_multiple_of(PITCH_ALIGNMENT as u64) {
        let why = format!("a texture's address must be a multiple of {PITCH_ALIGNMENT}");
        return Err(INVALID_VALUE.because(why));
    }
    Ok(texels)
}

fn sampler_of(it: CUDA_TEXTURE_DESC, channel: Channel) -> Result<Sampler> {
    if it.flags & (CU_TRSF_SRGB | CU_TRSF_SEAMLESS_CUBEMAP) != 0 {
        return Err(NOT_SUPPORTED.because("the CPU device has no sRGB or seamless textures"));
    }
    // In the order of `CUaddress_mode`.
    let modes = [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border];
    let [x, y, z] = it.addressMode.map(|mode| modes.get(mode as usize).ok_or(INVALID_VALUE));
    let is_float = matches!(channel, Channel::Float(_));
    let normalized_values = it.flags & CU_TRSF_READ_AS_INTEGER == 0 && channel.bytes() < 4;
    let interpolates = it.filterMode == CUfilter_mode_enum_CU_TR_FILTER_MODE_LINEAR;
    valid(it.filterMode <= CUfilter_mode_enum_CU_TR_FILTER_MODE_LINEAR)?;
    Ok(Sampler {
        address_modes: [*x?, *y?, *z?],
        interpolates: interpolates && (is_float || normalized_values),
        normalized_coordinates: it.flags & CU_TRSF_NORMALIZED_COORDINATES != 0,
        normalized_values,
        border: it.borderColor.map(f32::to_bits),
    })
}

/// What an object was made from. A surface has no sampling.
#[derive(Clone, Copy)]
pub struct TextureRequest(CUDA_RESOURCE_DESC, Option<CUDA_TEXTURE_DESC>);

// SAFETY: its pointers are handles, which are only given back.
unsafe impl Send for TextureRequest {}

fn add(driver: &mut Driver, request: TextureRequest) -> Result<u64> {
    let texels = texels_in(driver, request.0)?;
    let mut sampler = request.1.map(|it| sampler_of(it, texels.channel)).transpose()?;
    // Past linear memory lie zeros, whatever the border is.
    if let (Some(sampler), CUresourcetype_enum_CU_RESOURCE_TYPE_LINEAR) =
        (&mut sampler, request.0.resType)
    {
        sampler.border = [0; 4];
    }
    let (context, handle) = (driver.current_mut()?, Id::<Texture>::fresh().0);
    Arc::make_mut(&mut context.textures).insert(handle, Texture { texels, sampler });
    context.texture_requests.insert(handle, request);
    Ok(handle)
}

/// A launch takes its context's objects only when it starts, so this waits for those in the queues.
fn remove(driver: &mut Locked, handle: u64, call: &str) -> Result {
    let context = driver.current()?;
    if handle != 0 {
        drain(driver, context, call);
        let context = driver.contexts.get_mut(context)?;
        context.texture_requests.remove(&handle).ok_or(INVALID_VALUE)?;
        Arc::make_mut(&mut context.textures).remove(&handle);
    }
    Ok(())
}

pub fn cuTexObjectCreate(
    driver: &mut Locked,
    handle: Out<CUtexObject>,
    resource: In<CUDA_RESOURCE_DESC>,
    sampling: In<CUDA_TEXTURE_DESC>,
    view: In<CUDA_RESOURCE_VIEW_DESC>,
) -> Result {
    if !view.is_null() {
        return Err(NOT_SUPPORTED.because("the CPU device has no resource views for textures"));
    }
    handle.set_with(|| add(driver, TextureRequest(resource.get()?, Some(sampling.get()?))))
}

pub fn cuSurfObjectCreate(
    driver: &mut Locked,
    handle: Out<CUsurfObject>,
    resource: In<CUDA_RESOURCE_DESC>,
) -> Result {
    let resource = resource.get()?;
    valid(resource.resType == CUresourcetype_enum_CU_RESOURCE_TYPE_ARRAY)?;
    handle.set_with(|| add(driver, TextureRequest(resource, None)))
}

pub fn cuTexObjectDestroy(driver: &mut Locked, handle: CUtexObject) -> Result {
    remove(driver, handle, "cuTexObjectDestroy")
}

pub fn cuSurfObjectDestroy(driver: &mut Locked, handle: CUsurfObject) -> Result {
    remove(driver, handle, "cuSurfObjectDestroy")
}

fn request_of(driver: &mut Driver, handle: u64) -> Result<TextureRequest> {
    driver.current_mut()?.texture_requests.get(&handle).copied().ok_or(INVALID_VALUE)
}

pub fn cuTexObjectGetResourceDesc(
    driver: &mut Locked,
    resource: Out<CUDA_RESOURCE_DESC>,
    handle: CUtexObject,
) -> Result {
    resource.set(request_of(driver, handle)?.0)
}

pub use self::cuTexObjectGetResourceDesc as cuSurfObjectGetResourceDesc;

pub fn cuTexObjectGetTextureDesc(
    driver: &mut Locked,
    sampling: Out<CUDA_TEXTURE_DESC>,
    handle: CUtexObject,
) -> Result {
    sampling.set(request_of(driver, handle)?.1.ok_or(INVALID_VALUE)?)
}

pub fn cuDeviceGetTexture1DLinearMaxWidth(
    driver: &mut Locked,
    width: Out<usize>,
    format: CUarray_format,
    channels: c_uint,
    device: CUdevice,
) -> Result {
    driver.device(device)?;
    texels_of(format, channels, [1, 0, 0], MAX_LINEAR).and_then(|_| width.set(MAX_LINEAR[0]))
}

/// The answer to an attribute that is a limit of textures or surfaces.
pub(super) fn texture_limit(attribute: CUdevice_attribute) -> Option<usize> {
    Some(match attribute {
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH => MAX_PLANE[0],
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT => MAX_PLANE[1],
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH => MAX_VOLUME[0],
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT => MAX_VOLUME[1],
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH => MAX_VOLUME[2],
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => {
            MAX_LAYERED[0]
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT => {
            MAX_LAYERED[1]
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => {
            MAX_LAYERED[2]
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH => 1 << 28,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH => {
            MAX_PITCHED[0]
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => {
            MAX_PITCHED[1]
        }
        _ => return None,
    })
}
