//! Launches.

use super::*;
use cuvee_exec::Kernel;

type Pointers = In<*mut c_void>;

/// A launch's arguments.
pub(super) enum Parameters {
    /// A pointer to each, or else the list of extras that holds them all.
    Pointers([Pointers; 2]),
    Bytes(Vec<u8>),
}

/// A function, from its own handle or from that of a library's kernel.
pub(super) fn function_or_kernel(
    driver: &mut Locked,
    id: Id<Function>,
    context: Id<Context>,
) -> Result<Id<Function>> {
    if driver.functions.get(id).is_ok() {
        Ok(id)
    } else {
        function_in(driver, Id::new(id.0), context)
    }
}

pub(super) fn read_shape(pointer: &In<CUlaunchConfig>) -> Result<Shape> {
    let config = pointer.get()?;
    let grid = [config.gridDimX, config.gridDimY, config.gridDimZ];
    let block = [config.blockDimX, config.blockDimY, config.blockDimZ];
    let mut shape = Shape::new(grid, block, config.sharedMemBytes);
    for attribute in pointer.follow(config.attrs).list(config.numAttrs as usize)? {
        apply_attribute(&mut shape, attribute.id, attribute.value)?;
    }
    Ok(shape)
}

pub(super) fn apply_attribute(
    shape: &mut Shape,
    id: CUlaunchAttributeID,
    value: CUlaunchAttributeValue,
) -> Result {
    match id {
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_COOPERATIVE => {
            // SAFETY: the attribute's id says which field is set.
            shape.cooperative = unsafe { value.cooperative } != 0;
        }
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            // SAFETY: as above.
            let cluster = unsafe { value.clusterDim };
            shape.cluster = Some([cluster.x, cluster.y, cluster.z]);
        }
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT
        | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT
        | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => {
            return Err(
                NOT_SUPPORTED.because(format!("the CPU device lacks launch attribute {id}"))
            );
        }
        // The rest are hints, or allow an overlap that nothing may rely on.
        _ => valid(
            id <= CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING,
        )?,
    }
    Ok(())
}

/// The cluster that the launch or the function asks for.
pub(super) fn cluster_of(
    driver: &Driver,
    id: Id<Function>,
    shape: &Shape,
) -> Result<Option<[u32; 3]>> {
    let side = |axis| attribute_of(driver, id, CLUSTER_WIDTH + axis).map(|side| side as u32);
    let required = Some([side(0)?, side(1)?, side(2)?]).filter(|&sides| sides != [0; 3]);
    let Some(cluster) = shape.cluster.or(required) else { return Ok(None) };
    let fits = (1..=largest_cluster(driver, id)?).contains(&volume(cluster))
        && required.is_none_or(|required| required == cluster)
        && (0..3).all(|axis| shape.grid[axis].is_multiple_of(cluster[axis]));
    require(fits, INVALID_CLUSTER_SIZE).map(|()| Some(cluster))
}

pub(super) fn is_within(sides: [u32; 3], most: [u32; 3]) -> bool {
    (0..3).all(|axis| (1..=most[axis]).contains(&sides[axis]))
}

/// The shape with its cluster, if the function can be launched in it.
pub(super) fn checked_shape(driver: &Driver, id: Id<Function>, shape: Shape) -> Result<Shape> {
    valid(is_within(shape.grid, MAX_GRID) && is_within(shape.block, MAX_BLOCK))?;
    valid(driver.kernel_of(id)?.required_threads.is_none_or(|required| required == shape.block))?;
    let resident = resident_blocks(driver, id, &shape)?;
    valid(resident > 0)?;
    require(!shape.cooperative || volume(shape.grid) <= resident, COOPERATIVE_LAUNCH_TOO_LARGE)?;
    Ok(Shape { cluster: cluster_of(driver, id, &shape)?, ..shape })
}

fn read_parameters(kernel: &Kernel, parameters: Parameters) -> Result<Vec<u8>> {
    let [list, extra] = match parameters {
        Parameters::Pointers(pointers) => pointers,
        Parameters::Bytes(mut bytes) => {
            bytes.resize(kernel.param_bytes, 0);
            return Ok(bytes);
        }
    };
    valid(list.is_null() || extra.is_null())?;
    let mut bytes = vec![0; kernel.param_bytes];
    if extra.is_null() {
        for (index, parameter) in kernel.params.iter().enumerate() {
            let value = list.follow(list.at(index)?.cast::<u8>()).list(parameter.size)?;
            bytes[parameter.offset..][..parameter.size].copy_from_slice(&value);
        }
        return Ok(bytes);
    }
    let (mut buffer, mut size) = (std::ptr::null_mut(), 0);
    for index in (0..).step_by(2) {
        match (extra.at(index)? as usize).try_into() {
            Ok(CU_LAUNCH_PARAM_END_AS_INT) => break,
            Ok(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) => buffer = extra.at(index + 1)?.cast::<u8>(),
            Ok(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) => {
                size = extra.follow(extra.at(index + 1)?.cast()).get()?
            }
            _ => return Err(INVALID_VALUE),
        }
    }
    require(size <= bytes.len(), LAUNCH_OUT_OF_RESOURCES)?;
    bytes[..size].copy_from_slice(&extra.follow(buffer).list(size)?);
    Ok(bytes)
}

/// Checks a launch, and takes a copy of its arguments.
pub(super) fn prepare_launch(
    driver: &mut Locked,
    context: Id<Context>,
    id: Id<Function>,
    shape: Shape,
    parameters: Parameters,
    uses: Vec<DeclaredUse>,
) -> Result<Work> {
    let id = function_or_kernel(driver, id, context)?;
    let parameters = read_parameters(driver.kernel_of(id)?, parameters)?;
    let Function { module, index, .. } = driver.functions[id];
    require(driver.modules[module].context == context, INVALID_HANDLE)?;
    let shape = checked_shape(driver, id, shape)?;
    let program = driver.modules[module].program.clone();
    program.prepare(index).map_err(|fault| {
        let failure = failure_of(&fault);
        driver.explain(&failure);
        driver.warn_once(&fault.to_string());
        failure
    })?;
    let addresses = Default::default();
    Ok(Work::Kernel(Launch { module, program, index, shape, parameters, addresses, uses }))
}

pub(super) fn launch(
    driver: &mut Locked,
    id: Id<Function>,
    shape: Shape,
    stream: Id<Stream>,
    parameters: Parameters,
) -> Result {
    let uses = thread::replace_declared_uses(Vec::new());
    let stream = driver.stream(stream)?;
    let context = driver.streams[stream].context;
    if driver.streams[stream].capture.is_none() {
        wait_for_drains(driver, context);
    }
    let work = prepare_launch(driver, context, id, shape, parameters, uses)?;
    if shape.cooperative {
        let id = function_or_kernel(driver, id, context)?;
        let resident = resident_blocks_on(driver, stream, id, &shape)?;
        require(volume(shape.grid) <= resident, COOPERATIVE_LAUNCH_TOO_LARGE)?;
    }
    driver.submit(stream, work).map(drop)
}

pub fn cuLaunchKernel(
    driver: &mut Locked,
    id: Id<Function>,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    x: c_uint,
    y: c_uint,
    z: c_uint,
    shared_bytes: c_uint,
    stream: Id<Stream>,
    list: Pointers,
    extra: Pointers,
) -> Result {
    let shape = Shape::new([grid_x, grid_y, grid_z], [x, y, z], shared_bytes);
    launch(driver, id, shape, stream, Parameters::Pointers([list, extra]))
}

pub fn cuLaunchCooperativeKernel(
    driver: &mut Locked,
    id: Id<Function>,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    x: c_uint,
    y: c_uint,
    z: c_uint,
    shared_bytes: c_uint,
    stream: Id<Stream>,
    list: Pointers,
) -> Result {
    let shape = Shape::new([grid_x, grid_y, grid_z], [x, y, z], shared_bytes);
    let no_extra = list.follow(std::ptr::null());
    launch(
        driver,
        id,
        Shape { cooperative: true, ..shape },
        stream,
        Parameters::Pointers([list, no_extra]),
    )
}

pub fn cuLaunchKernelEx(
    driver: &mut Locked,
    config: In<CUlaunchConfig>,
    id: Id<Function>,
    list: Pointers,
    extra: Pointers,
) -> Result {
    let stream = Id::new(config.get()?.hStream as u64);
    launch(driver, id, read_shape(&config)?, stream, Parameters::Pointers([list, extra]))
}
