//! The structures that gather a device's and a function's attributes.

use super::*;

/// Sets each field to what `$get` gives for its attribute.
macro_rules! fill {
    ($it:ident from $get:ident { $($field:ident $([$index:literal])? = $attribute:ident;)* }) => {
        $($it.$field $([$index])? = $get($attribute)? as _;)*
    };
}

calls! {
    start;

    /// The fields that are left at zero describe what the CPU device lacks, such as mipmaps.
    fn cudaGetDeviceProperties(properties: Out<cudaDeviceProp>, device: c_int) {
        let mut it = cudaDeviceProp::default();
        driver!(cuDeviceGetName(it.name.as_mut_ptr(), it.name.len() as c_int, device))?;
        it.uuid = driver!(cuDeviceGetUuid(_, device))?;
        it.totalGlobalMem = driver!(cuDeviceTotalMem(_, device))?;
        let get = |attribute| -> Result<c_int> { driver!(cuDeviceGetAttribute(_, attribute, device)) };
        fill!(it from get {
            sharedMemPerBlock = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK;
            regsPerBlock = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK;
            warpSize = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_WARP_SIZE;
            memPitch = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_PITCH;
            maxThreadsPerBlock = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
            maxThreadsDim[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X;
            maxThreadsDim[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y;
            maxThreadsDim[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z;
            maxGridSize[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X;
            maxGridSize[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y;
            maxGridSize[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z;
            totalConstMem = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY;
            major = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
            minor = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
            textureAlignment = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT;
            texturePitchAlignment = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT;
            multiProcessorCount = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
            integrated = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_INTEGRATED;
            canMapHostMemory = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY;
            maxTexture1D = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH;
            maxTexture2D[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH;
            maxTexture2D[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT;
            maxTexture3D[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH;
            maxTexture3D[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT;
            maxTexture3D[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH;
            maxTextureCubemap = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH;
            maxTexture1DLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH;
            maxTexture1DLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS;
            maxTexture2DLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH;
            maxTexture2DLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT;
            maxTexture2DLayered[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS;
            maxTextureCubemapLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH;
            maxTextureCubemapLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS;
            maxSurface1D = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH;
            maxSurface2D[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH;
            maxSurface2D[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT;
            maxSurface3D[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH;
            maxSurface3D[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT;
            maxSurface3D[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH;
            maxSurfaceCubemap = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH;
            maxSurface1DLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH;
            maxSurface1DLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS;
            maxSurface2DLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH;
            maxSurface2DLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT;
            maxSurface2DLayered[2] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS;
            maxSurfaceCubemapLayered[0] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH;
            maxSurfaceCubemapLayered[1] = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS;
            surfaceAlignment = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT;
            concurrentKernels = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS;
            ECCEnabled = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_ECC_ENABLED;
            pciBusID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID;
            pciDeviceID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID;
            pciDomainID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID;
            asyncEngineCount = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT;
            unifiedAddressing = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING;
            memoryBusWidth = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH;
            l2CacheSize = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
            persistingL2CacheMaxSize = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE;
            maxThreadsPerMultiProcessor = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
            streamPrioritiesSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED;
            globalL1CacheSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED;
            localL1CacheSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED;
            sharedMemPerMultiprocessor = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR;
            regsPerMultiprocessor = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR;
            managedMemory = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY;
            hostNativeAtomicSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED;
            pageableMemoryAccess = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS;
            concurrentManagedAccess = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
            computePreemptionSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED;
            canUseHostPointerForRegisteredMem = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM;
            cooperativeLaunch = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH;
            sharedMemPerBlockOptin = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
            maxBlocksPerMultiProcessor = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR;
            accessPolicyMaxWindowSize = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE;
            reservedSharedMemPerBlock = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK;
            hostRegisterSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED;
            memoryPoolsSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;
            memoryPoolSupportedHandleTypes = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES;
            ipcEventSupported = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED;
            clusterLaunch = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH;
        });
        properties.set(it)
    }
}

calls! {
    bind;

    fn cudaFuncGetAttributes(attributes: Out<cudaFuncAttributes>, function: *const c_void) {
        let (mut it, function) = (cudaFuncAttributes::default(), registration::function(function)?);
        let get = |attribute| -> Result<c_int> { driver!(cuFuncGetAttribute(_, attribute, function)) };
        fill!(it from get {
            sharedSizeBytes = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
            constSizeBytes = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES;
            localSizeBytes = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
            maxThreadsPerBlock = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
            numRegs = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NUM_REGS;
            ptxVersion = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_PTX_VERSION;
            binaryVersion = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_BINARY_VERSION;
            cacheModeCA = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CACHE_MODE_CA;
            maxDynamicSharedSizeBytes = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            preferredShmemCarveout = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
            clusterDimMustBeSet = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET;
            requiredClusterWidth = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
            requiredClusterHeight = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT;
            requiredClusterDepth = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH;
            clusterSchedulingPolicyPreference = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE;
            nonPortableClusterSizeAllowed = CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
        });
        attributes.set(it)
    }
}
