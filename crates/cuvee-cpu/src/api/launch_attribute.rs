//! The launch attributes of streams and kernel nodes. All but two are hints, which are only kept.

use super::*;
use std::sync::Arc;

fn read(
    attributes: &Attributes,
    id: CUlaunchAttributeID,
    value: Out<CUlaunchAttributeValue>,
) -> Result {
    value.at_byte(0).cast().set(attributes.get(&id).copied().unwrap_or([0; _]))
}

fn write(
    attributes: &mut Attributes,
    id: CUlaunchAttributeID,
    value: &In<CUlaunchAttributeValue>,
) -> Result {
    attributes.insert(id, value.cast().get()?);
    Ok(())
}

fn stream_attributes(
    driver: &mut Driver,
    stream: Id<Stream>,
    id: CUlaunchAttributeID,
) -> Result<&mut Attributes> {
    valid(matches!(
        id,
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
            | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
            | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_PRIORITY
            | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
            | CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
    ))?;
    driver.stream(stream).map(|stream| &mut driver.streams[stream].attributes)
}

pub fn cuStreamGetAttribute(
    driver: &mut Locked,
    stream: Id<Stream>,
    id: CUlaunchAttributeID,
    value: Out<CUlaunchAttributeValue>,
) -> Result {
    read(stream_attributes(driver, stream, id)?, id, value)
}

pub fn cuStreamSetAttribute(
    driver: &mut Locked,
    stream: Id<Stream>,
    id: CUlaunchAttributeID,
    value: In<CUlaunchAttributeValue>,
) -> Result {
    write(stream_attributes(driver, stream, id)?, id, &value)
}

pub fn cuStreamCopyAttributes(driver: &mut Locked, to: Id<Stream>, from: Id<Stream>) -> Result {
    let (to, from) = (driver.stream(to)?, driver.stream(from)?);
    driver.streams[to].attributes = driver.streams[from].attributes.clone();
    Ok(())
}

pub fn cuGraphKernelNodeGetAttribute(
    driver: &mut Locked,
    node: Id<Node>,
    id: CUlaunchAttributeID,
    value: Out<CUlaunchAttributeValue>,
) -> Result {
    let node = driver.node(node)?;
    let Work::Kernel(Launch { shape, .. }) = &node.task.work else { return Err(INVALID_VALUE) };
    match id {
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_COOPERATIVE => {
            value.at_byte(0).cast().set(c_int::from(shape.cooperative))
        }
        CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            value.at_byte(0).cast().set(shape.cluster.unwrap_or_default())
        }
        _ => read(&node.attributes, id, value),
    }
}

pub fn cuGraphKernelNodeSetAttribute(
    driver: &mut Locked,
    node: Id<Node>,
    id: CUlaunchAttributeID,
    value: In<CUlaunchAttributeValue>,
) -> Result {
    let (graph, index) = driver.find_node(node)?;
    let Task { work: Work::Kernel(launch), bounds } = &*driver.graphs[graph].nodes[index].task
    else {
        return Err(INVALID_VALUE);
    };
    let mut shape = launch.shape;
    apply_attribute(&mut shape, id, value.get()?)?;
    let function = driver.modules.get(launch.module)?.functions[launch.index];
    let shape = checked_shape(driver, function, shape)?;
    let work = Work::Kernel(Launch { shape, addresses: Default::default(), ..launch.clone() });
    let task = Arc::new(Task { work, bounds: bounds.clone() });
    let node = &mut driver.graphs[graph].nodes[index];
    node.task = task;
    write(&mut node.attributes, id, &value)
}
