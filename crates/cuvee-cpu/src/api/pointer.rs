//! What a pointer is.

use super::*;

/// Writes one attribute of an address. Outside every allocation, it writes the default, if any.
fn write_attribute(
    value: &Out<c_void>,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
    allocation: Option<&Allocation>,
) -> Result {
    let wide = |of: &dyn Fn(&Allocation) -> u64| value.cast().set(allocation.map_or(0, of));
    let narrow = |of: &dyn Fn(&Allocation) -> u32| value.cast().set(allocation.map_or(0, of));
    let flag = |of: &dyn Fn(&Allocation) -> bool| narrow(&|it| of(it).into());
    match attribute {
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_RANGE_SIZE
            if allocation.is_none() =>
        {
            Ok(())
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_CONTEXT => {
            wide(&|it| if matches!(it.kind, Kind::Pooled(..)) { 0 } else { it.context.0 })
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MEMORY_TYPE => {
            narrow(&|it| match it.is_page_locked() {
                true => CUmemorytype_enum_CU_MEMORYTYPE_HOST,
                false => CUmemorytype_enum_CU_MEMORYTYPE_DEVICE,
            })
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_DEVICE_POINTER => wide(&|_| address),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_HOST_POINTER => {
            let is_visible = allocation.is_none_or(Allocation::is_host_visible);
            value.cast().set(if is_visible { address } else { 0 })
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => {
            flag(&|it| it.is_managed() || it.is_synchronous)
        }
        // No address is given out again for a long while, so it serves as the buffer's number.
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_BUFFER_ID
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => wide(&|it| it.start),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_IS_MANAGED => flag(&Allocation::is_managed),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => {
            value.cast().set(allocation.map_or(NO_ORDINAL, |it| it.device))
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE => {
            flag(&|it| it.kind == Kind::Device && shared_pages::SUPPORTED)
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MAPPING_SIZE
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_RANGE_SIZE => wide(&|it| it.len as u64),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MAPPED => flag(&|_| true),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES => wide(&|_| 0),
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE
        | CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => {
            flag(&|_| false)
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => {
            narrow(&|_| CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
        }
        CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => {
            wide(&|it| if let Kind::Pooled(pool, _) = it.kind { pool.0 } else { 0 })
        }
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuPointerGetAttribute(
    driver: &mut Locked,
    value: Out<c_void>,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    let allocation = driver.memory.find_live(address).ok_or(INVALID_VALUE)?;
    let asks_for_host = attribute == CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_HOST_POINTER;
    valid(!asks_for_host || allocation.is_host_visible())?;
    write_attribute(&value, attribute, address, Some(allocation))
}

pub fn cuPointerGetAttributes(
    driver: &mut Locked,
    count: c_uint,
    attributes: In<CUpointer_attribute>,
    values: In<*mut c_void>,
    address: CUdeviceptr,
) -> Result {
    valid(count > 0)?;
    (0..count as usize).try_for_each(|index| {
        let value = values.follow_to_output(values.at(index)?);
        write_attribute(&value, attributes.at(index)?, address, driver.memory.find_live(address))
    })
}

pub fn cuPointerSetAttribute(
    driver: &mut Locked,
    value: In<c_void>,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    valid(attribute == CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)?;
    let start = driver.memory.find_live(address).ok_or(INVALID_VALUE)?.start;
    let allocation = driver.memory.get_mut(start).ok_or(INVALID_VALUE)?;
    allocation.is_synchronous = value.cast::<c_uint>().get()? != 0;
    Ok(())
}
