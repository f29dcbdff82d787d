//! Texture and surface objects.

use super::*;

/// The driver's form of a resource, and the format of its texels.
fn of_resource(given: cudaResourceDesc) -> Result<(CUDA_RESOURCE_DESC, cudaChannelFormatDesc)> {
    let mut it = CUDA_RESOURCE_DESC { resType: given.resType, ..Default::default() };
    // SAFETY: the type says which field of the given union is set, and the new one is all zeros.
    let format = unsafe {
        match given.resType {
            cudaResourceTypeArray => {
                it.res.array.hArray = given.res.array.array;
                ArrayInfo::of(given.res.array.array)?.format
            }
            cudaResourceTypeLinear => {
                let (to, from) = (&mut it.res.linear, &given.res.linear);
                (to.devPtr, to.sizeInBytes) = (from.devPtr as u64, from.sizeInBytes);
                (to.format, to.numChannels) = format_of(from.desc)?;
                from.desc
            }
            cudaResourceTypePitch2D => {
                let (to, from) = (&mut it.res.pitch2D, &given.res.pitch2D);
                (to.devPtr, to.pitchInBytes) = (from.devPtr as u64, from.pitchInBytes);
                (to.width, to.height) = (from.width, from.height);
                (to.format, to.numChannels) = format_of(from.desc)?;
                from.desc
            }
            _ => return Err(cudaErrorInvalidValue),
        }
    };
    Ok((it, format))
}

/// The reverse of [`of_resource`].
fn as_resource(given: CUDA_RESOURCE_DESC) -> Result<cudaResourceDesc> {
    let mut it = cudaResourceDesc { resType: given.resType, ..Default::default() };
    // SAFETY: the type says which field of the given union is set, and the new one is all zeros.
    unsafe {
        match given.resType {
            cudaResourceTypeLinear => {
                let (to, from) = (&mut it.res.linear, &given.res.linear);
                (to.devPtr, to.sizeInBytes) = (from.devPtr as _, from.sizeInBytes);
                to.desc = as_format(from.format, from.numChannels)?;
            }
            cudaResourceTypePitch2D => {
                let (to, from) = (&mut it.res.pitch2D, &given.res.pitch2D);
                (to.devPtr, to.pitchInBytes) = (from.devPtr as _, from.pitchInBytes);
                (to.width, to.height) = (from.width, from.height);
                to.desc = as_format(from.format, from.numChannels)?;
            }
            _ => (*it.res.array).array = given.res.array.hArray,
        }
    }
    Ok(it)
}

fn of_sampling(it: cudaTextureDesc, format: cudaChannelFormatDesc) -> Result<CUDA_TEXTURE_DESC> {
    let is_float = format.f == cudaChannelFormatKindFloat;
    let gives_integers = !is_float && it.readMode == cudaReadModeElementType;
    require(
        !gives_integers || it.filterMode == cudaFilterModePoint,
        cudaErrorInvalidFilterSetting,
    )?;
    let can_scale = !is_float && format.x < 32;
    require(can_scale || it.readMode == cudaReadModeElementType, cudaErrorInvalidNormSetting)?;
    let flags = [
        (gives_integers, CU_TRSF_READ_AS_INTEGER),
        (it.normalizedCoords != 0, CU_TRSF_NORMALIZED_COORDINATES),
        (it.sRGB != 0, CU_TRSF_SRGB),
        (it.seamlessCubemap != 0, CU_TRSF_SEAMLESS_CUBEMAP),
    ];
    // The other fields choose among levels of detail, and no array here has more than one.
    Ok(CUDA_TEXTURE_DESC {
        addressMode: it.addressMode,
        filterMode: it.filterMode,
        flags: flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum(),
        borderColor: it.borderColor,
        ..Default::default()
    })
}

calls! {
    bind;

    fn cudaCreateTextureObject(
        handle: *mut CUtexObject, resource: In<cudaResourceDesc>, sampling: In<cudaTextureDesc>,
        view: *const CUDA_RESOURCE_VIEW_DESC,
    ) {
        let (resource, format) = of_resource(resource.get()?)?;
        driver!(cuTexObjectCreate(handle, &resource, &of_sampling(sampling.get()?, format)?, view))
    }

    fn cudaGetTextureObjectResourceDesc(resource: Out<cudaResourceDesc>, handle: CUtexObject) {
        resource.set(as_resource(driver!(cuTexObjectGetResourceDesc(_, handle))?)?)
    }

    fn cudaGetSurfaceObjectResourceDesc(resource: Out<cudaResourceDesc>, handle: CUsurfObject) {
        resource.set(as_resource(driver!(cuSurfObjectGetResourceDesc(_, handle))?)?)
    }

    fn cudaGetTextureObjectTextureDesc(sampling: Out<cudaTextureDesc>, handle: CUtexObject) {
        let (_, format) = of_resource(as_resource(driver!(cuTexObjectGetResourceDesc(_, handle))?)?)?;
        let it: CUDA_TEXTURE_DESC = driver!(cuTexObjectGetTextureDesc(_, handle))?;
        let has = |flag| it.flags & flag != 0;
        sampling.set(cudaTextureDesc {
            addressMode: it.addressMode,
            filterMode: it.filterMode,
            readMode: (format.f != cudaChannelFormatKindFloat && !has(CU_TRSF_READ_AS_INTEGER)).into(),
            normalizedCoords: has(CU_TRSF_NORMALIZED_COORDINATES).into(),
            borderColor: it.borderColor,
            ..Default::default()
        })
    }

    fn cudaDeviceGetTexture1DLinearMaxWidth(
        width: *mut usize, format: In<cudaChannelFormatDesc>, device: c_int,
    ) {
        let (format, channels) = format_of(format.get()?)?;
        driver!(cuDeviceGetTexture1DLinearMaxWidth(width, format, channels, device))
    }

    fn cudaCreateSurfaceObject(handle: *mut CUsurfObject, resource: In<cudaResourceDesc>) {
        driver!(cuSurfObjectCreate(handle, &of_resource(resource.get()?)?.0))
    }
}
