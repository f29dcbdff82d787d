//! Fixed facts about a GPU.

use super::Device;
use crate::{Result, sys};

/// Names a fact of type `T` about a GPU. The constants are in [`attributes`].
#[derive(Clone, Copy, Debug)]
pub struct Attribute<T> {
    raw: sys::CUdevice_attribute,
    convert: fn(i32) -> T,
}

impl<T> Attribute<T> {
    #[inline]
    pub(crate) fn of(self, context: &super::Context) -> Result<T> {
        context.attribute(self.raw).map(self.convert)
    }
}

macro_rules! attributes {
    ($($ty:ty: $convert:expr => { $($(#[$doc:meta])* $name:ident = $raw:ident,)* })*) => {$($(
        $(#[$doc])*
        pub const $name: Attribute<$ty> = Attribute { raw: sys::$raw, convert: $convert };
    )*)*};
}

/// What [`Device::attribute`] can be asked.
pub mod attributes {
    use super::{Attribute, sys};

    attributes! {
        u32: |value| value as u32 => {
            /// The 9 of compute capability 9.0.
            COMPUTE_CAPABILITY_MAJOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            /// The 0 of compute capability 9.0.
            COMPUTE_CAPABILITY_MINOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            /// Streaming multiprocessors.
            MULTIPROCESSOR_COUNT = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            /// Threads in a warp.
            WARP_SIZE = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_WARP_SIZE,
            /// The most threads in a block.
            MAX_THREADS_PER_BLOCK = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            /// The most threads resident on a multiprocessor.
            MAX_THREADS_PER_MULTIPROCESSOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            /// The most blocks resident on a multiprocessor.
            MAX_BLOCKS_PER_MULTIPROCESSOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
            /// The most threads along a block's x axis.
            MAX_BLOCK_DIM_X = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            /// The most threads along a block's y axis.
            MAX_BLOCK_DIM_Y = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            /// The most threads along a block's z axis.
            MAX_BLOCK_DIM_Z = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
            /// The most blocks along a grid's x axis.
            MAX_GRID_DIM_X = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            /// The most blocks along a grid's y axis.
            MAX_GRID_DIM_Y = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            /// The most blocks along a grid's z axis.
            MAX_GRID_DIM_Z = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
            /// The most 32-bit registers that a block can use.
            MAX_REGISTERS_PER_BLOCK = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
            /// The 32-bit registers of a multiprocessor.
            MAX_REGISTERS_PER_MULTIPROCESSOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            /// The peak clock, in kHz.
            CLOCK_RATE = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
            /// The peak memory clock, in kHz.
            MEMORY_CLOCK_RATE = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
            /// The width of the memory bus, in bits.
            GLOBAL_MEMORY_BUS_WIDTH = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
            /// Copy engines that run beside kernels.
            ASYNC_ENGINE_COUNT = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT,
            /// The PCI domain.
            PCI_DOMAIN_ID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
            /// The PCI bus.
            PCI_BUS_ID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
            /// The PCI slot.
            PCI_DEVICE_ID = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID,
        }
        usize: |value| value as usize => {
            /// The most bytes of static shared memory in a block.
            MAX_SHARED_MEMORY_PER_BLOCK = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
            /// The most bytes of static and dynamic shared memory in a block.
            MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            /// Bytes of shared memory on a multiprocessor.
            MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            /// Bytes of constant memory.
            TOTAL_CONSTANT_MEMORY = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY,
            /// Bytes of L2 cache.
            L2_CACHE_SIZE = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
            /// The largest pitch of a 2-D copy, in bytes.
            MAX_PITCH = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAX_PITCH,
        }
        bool: |value| value != 0 => {
            /// Whether it shares its memory with the host.
            INTEGRATED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_INTEGRATED,
            /// Whether its memory corrects errors.
            ECC_ENABLED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_ECC_ENABLED,
            /// Whether it has managed memory.
            MANAGED_MEMORY = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
            /// Whether the host can touch managed memory while kernels run.
            CONCURRENT_MANAGED_ACCESS = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
            /// Whether it can register host memory.
            HOST_REGISTER_SUPPORTED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
            /// Whether it reaches ordinary host memory through the host's own page tables.
            PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
            /// Whether it reaches registered host memory at the host's address.
            CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
            /// Whether it has stream-ordered memory pools.
            MEMORY_POOLS_SUPPORTED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
            /// Whether it can reserve addresses and map memory into them.
            VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
            /// Whether it has cooperative launches.
            COOPERATIVE_LAUNCH = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
            /// Whether it has thread block clusters.
            CLUSTER_LAUNCH = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH,
            /// Whether it has the tensor memory accelerator.
            TENSOR_MAP_ACCESS_SUPPORTED = CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED,
        }
    }
}

impl Device {
    /// A fact about the GPU. The driver is asked only once.
    ///
    /// ```
    /// use cuvee::{Device, attributes};
    /// assert_eq!(Device::new(0)?.attribute(attributes::WARP_SIZE)?, 32);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "cuDeviceGetAttribute")]
    #[inline]
    pub fn attribute<T>(&self, attribute: Attribute<T>) -> Result<T> {
        attribute.of(self.context())
    }

    /// The major and minor version of the architecture: `(9, 0)` on an H100.
    pub fn compute_capability(&self) -> Result<(u32, u32)> {
        self.context().compute_capability()
    }

    /// How many streaming multiprocessors it has.
    pub fn multiprocessor_count(&self) -> Result<u32> {
        self.attribute(attributes::MULTIPROCESSOR_COUNT)
    }
}

impl super::Context {
    pub fn compute_capability(&self) -> Result<(u32, u32)> {
        let major = attributes::COMPUTE_CAPABILITY_MAJOR.of(self)?;
        Ok((major, attributes::COMPUTE_CAPABILITY_MINOR.of(self)?))
    }
}
