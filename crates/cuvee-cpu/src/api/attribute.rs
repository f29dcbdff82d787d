//! What a device says of itself. Its limits are those of a GPU of its compute capability.

use super::*;
use crate::config::DeviceConfig;

pub(super) const MAX_THREADS: u32 = 1024;
pub(super) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(super) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub(super) const DEFAULT_SHARED_BYTES: usize = 48 << 10;
pub(super) const PITCH_ALIGNMENT: usize = 512;
pub(super) const TEXTURE_PITCH_ALIGNMENT: usize = 32;
pub(super) const MAX_PERSISTING_BYTES: usize = 32_768_000;

/// What one multiprocessor holds at once.
pub(super) struct Multiprocessor {
    pub threads: usize,
    pub blocks: usize,
    pub shared_bytes: usize,
    /// The shared memory that each block costs beyond its own.
    pub reserved_bytes: usize,
    pub has_clusters: bool,
}

impl Multiprocessor {
    pub fn of(config: &DeviceConfig) -> Self {
        let architecture = config.architecture();
        let (threads, blocks, shared_kib) = match architecture {
            ..75 => (2048, 32, 96),
            75..80 => (1024, 16, 64),
            80 => (2048, 32, 164),
            81..=88 => (1536, 16, 100),
            90..110 => (2048, 32, 228),
            _ => (1536, 24, 100),
        };
        let reserved_bytes = if architecture < 80 { 0 } else { 1024 };
        let has_clusters = architecture >= 90;
        Self { threads, blocks, shared_bytes: shared_kib << 10, reserved_bytes, has_clusters }
    }

    pub fn shared_bytes_per_block(&self) -> usize {
        self.shared_bytes - self.reserved_bytes
    }
}

pub fn cuDeviceGetAttribute(
    driver: &mut Locked,
    value: Out<c_int>,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Result {
    value.set(device_attribute(driver, attribute, device)?)
}

pub(super) fn device_attribute(
    driver: &mut Driver,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Result<c_int> {
    let config = &driver.device(device)?.config;
    let limits = Multiprocessor::of(config);
    Ok(match attribute {
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => MAX_THREADS as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => MAX_BLOCK[0] as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => MAX_BLOCK[1] as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => MAX_BLOCK[2] as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => MAX_GRID[0] as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => MAX_GRID[1] as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK => {
            DEFAULT_SHARED_BYTES as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => {
            limits.shared_bytes_per_block() as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => {
            limits.shared_bytes as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK => {
            limits.reserved_bytes as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => {
            limits.threads as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => {
            limits.blocks as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR => 65_536,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_WARP_SIZE => 32,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => {
            TEXTURE_PITCH_ALIGNMENT as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_PITCH => c_int::MAX,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT => PITCH_ALIGNMENT as c_int,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CLOCK_RATE
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => 1_000_000,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => 128,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => 50 << 20,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE => {
            MAX_PERSISTING_BYTES as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE => {
            (128 << 20) - 1
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 2,
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => {
            config.multiprocessors as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => {
            config.compute_capability.0 as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => {
            config.compute_capability.1 as c_int
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID => {
            crate::config::physical_number(device)
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS => {
            config.concurrent_managed_access.into()
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH => limits.has_clusters.into(),
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED => {
            config.memory_pools.into()
        }
        // 1 is also the bit of descriptors among the types of handle.
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES => {
            (config.memory_pools && shared_pages::SUPPORTED).into()
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED => {
            shared_pages::SUPPORTED.into()
        }
        CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GPU_OVERLAP
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR
        | CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT => 1,
        // The rest are features that it lacks, such as mipmaps, and their sizes.
        _ if (1..CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX).contains(&attribute) => {
            texture_limit(attribute).unwrap_or(0) as c_int
        }
        _ => return Err(INVALID_VALUE),
    })
}
