//! Green contexts: a count of multiprocessors, which limits the launches on their streams.
//!
//! All else belongs to the primary context, as it does on a GPU.

use super::*;

const SM: CUdevResourceType = CUdevResourceType_CU_DEV_RESOURCE_TYPE_SM;

pub struct GreenContext {
    device: CUdevice,
    pub multiprocessors: u32,
}

/// A large device is split as compute capability 9.0 is, and a small one anywhere.
fn granule(multiprocessors: u32) -> u32 {
    if multiprocessors >= 32 { 8 } else { 1 }
}

fn resource(smCount: u32, granule: u32) -> CUdevResource {
    let mut resource = CUdevResource { type_: SM, ..Default::default() };
    resource.__bindgen_anon_1.sm =
        CUdevSmResource { smCount, minSmPartitionSize: granule, smCoscheduledAlignment: granule };
    resource
}

fn multiprocessors_of(resource: &CUdevResource) -> Result<CUdevSmResource> {
    require(resource.type_ == SM, INVALID_RESOURCE_TYPE)?;
    // SAFETY: the type says which field is set.
    Ok(unsafe { resource.__bindgen_anon_1.sm })
}

pub fn cuDeviceGetDevResource(
    driver: &mut Locked,
    device: CUdevice,
    answer: Out<CUdevResource>,
    kind: CUdevResourceType,
) -> Result {
    require(kind == SM, INVALID_RESOURCE_TYPE)?;
    let count = driver.device(device)?.config.multiprocessors;
    answer.set(resource(count, granule(count)))
}

pub fn cuDevSmResourceSplitByCount(
    _: &mut Locked,
    groups: Out<CUdevResource>,
    group_count: Out<c_uint>,
    input: In<CUdevResource>,
    remaining: Out<CUdevResource>,
    flags: c_uint,
    least: c_uint,
) -> Result {
    let CUdevSmResource { smCount: all, minSmPartitionSize: granule, .. } =
        multiprocessors_of(&input.get()?)?;
    valid(flags <= 3 && least <= all && granule > 0)?;
    let each = least.max(1).next_multiple_of(granule);
    if groups.is_null() {
        return group_count.set(all / each);
    }
    let count = group_count.as_input().get()?.min(all / each);
    (0..count).try_for_each(|index| groups.set_at(index as usize, resource(each, granule)))?;
    remaining.offer(match all - count * each {
        0 => CUdevResource::default(),
        left => resource(left, granule),
    })?;
    group_count.set(count)
}

/// A descriptor is never destroyed, so its handle is only the count that it stands for.
pub fn cuDevResourceGenerateDesc(
    _: &mut Locked,
    descriptor: Out<CUdevResourceDesc>,
    resources: In<CUdevResource>,
    count: c_uint,
) -> Result {
    valid(count > 0)?;
    let add =
        |total, it: &CUdevResource| multiprocessors_of(it).map(|it| total + it.smCount as usize);
    let total = resources.list(count as usize)?.iter().try_fold(0, add)?;
    descriptor.set(std::ptr::without_provenance_mut(total))
}

pub fn cuGreenCtxCreate(
    driver: &mut Locked,
    green: Out<CUgreenCtx>,
    descriptor: CUdevResourceDesc,
    device: CUdevice,
    flags: c_uint,
) -> Result {
    let most = driver.device(device)?.config.multiprocessors as usize;
    valid(flags == CUgreenCtxCreate_flags_CU_GREEN_CTX_DEFAULT_STREAM)?;
    valid((1..=most).contains(&descriptor.addr()))?;
    let new = GreenContext { device, multiprocessors: descriptor.addr() as u32 };
    green.set_with(|| {
        driver.retain_primary(device)?;
        Ok(driver.green_contexts.add(new).raw())
    })
}

fn green_context(driver: &Driver, green: CUgreenCtx) -> Result<&GreenContext> {
    driver.green_contexts.get(Id::new(green as u64)).map_err(|_| INVALID_CONTEXT)
}

pub fn cuGreenCtxDestroy(driver: &mut Locked, green: CUgreenCtx) -> Result {
    let device = green_context(driver, green)?.device;
    driver.green_contexts.remove(Id::new(green as u64));
    cuDevicePrimaryCtxRelease(driver, device)
}

pub fn cuGreenCtxGetDevResource(
    driver: &mut Locked,
    green: CUgreenCtx,
    answer: Out<CUdevResource>,
    kind: CUdevResourceType,
) -> Result {
    require(kind == SM, INVALID_RESOURCE_TYPE)?;
    let &GreenContext { device, multiprocessors } = green_context(driver, green)?;
    answer.set(resource(multiprocessors, granule(driver.device(device)?.config.multiprocessors)))
}

/// This is the primary context itself, so streams that are made in it have the whole device.
pub fn cuCtxFromGreenCtx(
    driver: &mut Locked,
    context: Out<CUcontext>,
    green: CUgreenCtx,
) -> Result {
    let device = green_context(driver, green)?.device;
    context.set(driver.device(device)?.primary.raw())
}

pub fn cuGreenCtxStreamCreate(
    driver: &mut Locked,
    stream: Out<CUstream>,
    green: CUgreenCtx,
    flags: c_uint,
    priority: c_int,
) -> Result {
    valid(flags == CUstream_flags_enum_CU_STREAM_NON_BLOCKING)?;
    let device = green_context(driver, green)?.device;
    let context = driver.device(device)?.primary;
    driver.check_health(context)?;
    stream.set_with(|| {
        let id = driver.create_stream(context, flags, usable_priority(priority));
        driver.streams[id].green = Id::new(green as u64);
        Ok(id.raw())
    })
}

/// How many blocks of a shape the multiprocessors of a stream hold.
pub(super) fn resident_blocks_on(
    driver: &Driver,
    stream: Id<Stream>,
    id: Id<Function>,
    shape: &Shape,
) -> Result<u64> {
    let on_device = resident_blocks(driver, id, shape)?;
    let green = driver.streams.get(stream).and_then(|it| driver.green_contexts.get(it.green));
    let all = u64::from(device_of_function(driver, id).multiprocessors);
    Ok(green.map_or(on_device, |green| on_device / all * u64::from(green.multiprocessors)))
}
