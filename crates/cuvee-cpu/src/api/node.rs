//! Adding nodes to a graph, and changing them there or in an instance.

use super::*;
use std::sync::Arc;

/// What a caller says that a node does.
pub(super) enum Description {
    Empty,
    Kernel(In<CUDA_KERNEL_NODE_PARAMS>),
    Copy(In<CUDA_MEMCPY3D>),
    Fill(In<CUDA_MEMSET_NODE_PARAMS>),
    Host(In<CUDA_HOST_NODE_PARAMS>),
    Child(Id<Graph>),
    Conditional(Out<CUDA_CONDITIONAL_NODE_PARAMS>),
    Record(Id<Event>),
    Wait(Id<Event>),
    Allocate(Out<CUDA_MEM_ALLOC_NODE_PARAMS>),
    Free(CUdeviceptr),
}

impl Description {
    /// Reads the form that serves all types of node. Each type's part of it starts as the type's
    /// own structure does.
    fn of_any(pointer: Out<CUgraphNodeParams>) -> Result<Self> {
        let part = pointer.at_byte(std::mem::offset_of!(CUgraphNodeParams, __bindgen_anon_1));
        let copy = part.at_byte(std::mem::offset_of!(CUDA_MEMCPY_NODE_PARAMS, copyParams));
        let handle = part.cast::<u64>().as_input();
        Ok(match pointer.as_input().get()?.type_ {
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_EMPTY => Self::Empty,
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_KERNEL => Self::Kernel(part.cast().as_input()),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEMCPY => Self::Copy(copy.cast().as_input()),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEMSET => Self::Fill(part.cast().as_input()),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_HOST => Self::Host(part.cast().as_input()),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_GRAPH => Self::Child(Id::new(handle.get()?)),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_EVENT_RECORD => {
                Self::Record(Id::new(handle.get()?))
            }
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_WAIT_EVENT => {
                Self::Wait(Id::new(handle.get()?))
            }
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEM_ALLOC => Self::Allocate(part.cast()),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_MEM_FREE => Self::Free(handle.get()?),
            CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_CONDITIONAL => Self::Conditional(part.cast()),
            other if other < CUgraphNodeType_enum_CU_GRAPH_NODE_TYPE_CONDITIONAL => {
                let lacking = "the CPU device has no semaphore or batched-value nodes";
                return Err(NOT_SUPPORTED.because(lacking));
            }
            _ => return Err(INVALID_VALUE),
        })
    }

    /// Checks it, and makes the task of a node of this graph.
    fn into_task(
        self,
        driver: &mut Locked,
        context: Id<Context>,
        graph: Id<Graph>,
    ) -> Result<Arc<Task>> {
        let work = match self {
            Self::Empty => Work::Nothing,
            Self::Kernel(pointer) => kernel_work(driver, context, &pointer)?,
            Self::Copy(pointer) => transfer_work(driver, box_copy(driver, &pointer.get()?)?)?,
            Self::Fill(pointer) => {
                let it = pointer.get()?;
                valid([1, 2, 4].contains(&it.elementSize))?;
                let element = &it.value.to_le_bytes()[..it.elementSize as usize];
                transfer_work(driver, fill_of(it.dst, it.pitch, element, [it.width, it.height])?)?
            }
            Self::Host(pointer) => {
                let it = pointer.get()?;
                Work::Host(HostFunction::Plain(it.fn_.ok_or(INVALID_VALUE)?, it.userData as usize))
            }
            Self::Child(child) => Work::Child(clone_of(driver, child)?),
            Self::Conditional(pointer) => conditional_work(driver, pointer)?,
            Self::Record(event) | Self::Wait(event) if event == Id::NULL => {
                return Err(INVALID_VALUE);
            }
            Self::Record(event) => usable_event(driver, event).map(|_| Work::Record(event))?,
            Self::Wait(event) => usable_event(driver, event).map(|_| Work::Wait(event))?,
            Self::Allocate(pointer) => {
                let mut it = pointer.as_input().get()?;
                let device = device_at(driver, it.poolProps.location)?;
                valid(it.bytesize > 0)?;
                require(it.bytesize <= driver.device(device)?.free(), OUT_OF_MEMORY)?;
                let allocation = driver.allocate(context, Kind::Graph, it.bytesize)?;
                // It has its address now, and lives from each launch on.
                driver.memory.discard(allocation.start);
                it.dptr = allocation.start;
                pointer.set(it)?;
                Work::Allocate(allocation)
            }
            Self::Free(start) => free_work(driver, graph, start)?,
        };
        Ok(Arc::new(Task { work, bounds: driver.memory.bounds.clone() }))
    }
}

fn kernel_work(
    driver: &mut Locked,
    context: Id<Context>,
    pointer: &In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result<Work> {
    let uses = thread::replace_declared_uses(Vec::new());
    let it = pointer.get()?;
    let function = Id::new(if it.func.is_null() { it.kern as u64 } else { it.func as u64 });
    let (grid, block) =
        ([it.gridDimX, it.gridDimY, it.gridDimZ], [it.blockDimX, it.blockDimY, it.blockDimZ]);
    let shape = Shape::new(grid, block, it.sharedMemBytes);
    let values = Parameters::Pointers([it.kernelParams, it.extra].map(|list| pointer.follow(list)));
    prepare_launch(driver, context, function, shape, values, uses)
}

fn transfer_work(driver: &Driver, transfer: Transfer) -> Result<Work> {
    valid(transfer.len()? > 0)?;
    transfer.validate_for_node(driver).map(|()| Work::Transfer(transfer))
}

/// A node's free of what this graph, or another, allocates.
pub(super) fn free_work(driver: &Driver, graph: Id<Graph>, start: CUdeviceptr) -> Result<Work> {
    let graph = driver.graph(graph)?;
    if graph.allocations().any(|it| it.start == start) {
        return valid(!graph.frees(start)).map(|()| Work::CapturedFree(start));
    }
    let allocation = driver.memory.find(start);
    valid(allocation.is_some_and(|it| it.start == start && it.kind == Kind::Graph))?;
    Ok(Work::Free(start))
}

fn add(
    driver: &mut Locked,
    node: Out<CUgraphNode>,
    id: Id<Graph>,
    (dependencies, count): (In<CUgraphNode>, usize),
    description: Description,
) -> Result {
    let context = driver.current()?;
    indices_of(driver.graph(id)?, &dependencies, count)?;
    node.set_with(|| {
        let task = description.into_task(driver, context, id)?;
        // Loading a kernel lets go of the lock, so the graph is looked up again.
        let after = indices_of(driver.graph(id)?, &dependencies, count)?;
        let graph = &mut driver.graphs[id];
        let branch = graph.branch_after(&after, context);
        Ok(graph.push(task, after, branch).raw())
    })
}

/// The task that is to take the place of a node's, which must be of the same type.
fn replacement(
    driver: &mut Locked,
    graph: Id<Graph>,
    (old, context): (Arc<Task>, Id<Context>),
    description: Description,
) -> Result<Arc<Task>> {
    valid(!matches!(
        description,
        Description::Allocate(_) | Description::Free(_) | Description::Conditional(_)
    ))?;
    let mut new = description.into_task(driver, context, graph)?;
    if node_type(&new.work) != node_type(&old.work) {
        driver.destroy_child_of(&new);
        return Err(INVALID_VALUE);
    }
    // These two are attributes of the node, which its parameters do not hold.
    if let (Work::Kernel(old), Some(Task { work: Work::Kernel(new), .. })) =
        (&old.work, Arc::get_mut(&mut new))
    {
        new.shape.cooperative = old.shape.cooperative;
        new.shape.cluster = new.shape.cluster.or(old.shape.cluster);
    }
    Ok(new)
}

fn task_and_context(graph: &Graph, node: Id<Node>) -> Result<(Arc<Task>, Id<Context>)> {
    let node = &graph.nodes[graph.index_of(node)?];
    Ok((node.task.clone(), graph.branches[node.branch]))
}

fn set(driver: &mut Locked, node: Id<Node>, description: Description) -> Result {
    let (graph, _) = driver.find_node(node)?;
    let old = task_and_context(&driver.graphs[graph], node)?;
    let new = replacement(driver, graph, old, description)?;
    let (graph, index) = driver.find_node(node)?;
    let old = std::mem::replace(&mut driver.graphs[graph].nodes[index].task, new);
    driver.destroy_child_of(&old);
    Ok(())
}

fn set_in_instance(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    description: Description,
) -> Result {
    let Runnable { graph, source, .. } = runnable(driver, id)?;
    let (source, old) = (*source, task_and_context(graph, node)?);
    driver.graph(source)?;
    let new = match (description, &old.0.work) {
        (Description::Child(child), Work::Embedded(was)) => {
            let child = driver.snapshot(child)?;
            valid(difference(was, &child).is_none())?;
            Task::unbounded(Work::Embedded(child))
        }
        (description, _) => replacement(driver, source, old, description)?,
    };
    let graph = &mut runnable(driver, id)?.graph;
    graph.index_of(node).map(|index| graph.nodes[index].task = new)
}

/// Writes the calls of each type of node: the one that adds it, and the two that change it.
/// Some name a context after the description, which one address space makes needless.
macro_rules! node_calls {
    ($(
        $add:ident $(, $set:ident, $set_in_instance:ident)?: $variant:ident($ty:ty) $unused:tt;
    )*) => {$(
        node_calls!(@add $add $variant $ty, $unused);
        $(node_calls!(@set $set $set_in_instance $variant $ty, $unused);)?
    )*};
    (@add $add:ident $variant:ident $ty:ty, [$($unused:ty)?]) => {
        pub fn $add(
            driver: &mut Locked,
            node: Out<CUgraphNode>,
            graph: Id<Graph>,
            dependencies: In<CUgraphNode>,
            count: usize,
            given: $ty,
            $(_: $unused)?
        ) -> Result {
            add(driver, node, graph, (dependencies, count), Description::$variant(given))
        }
    };
    (@set $set:ident $set_in_instance:ident $variant:ident $ty:ty, [$($unused:ty)?]) => {
        pub fn $set(driver: &mut Locked, node: Id<Node>, given: $ty) -> Result {
            set(driver, node, Description::$variant(given))
        }

        pub fn $set_in_instance(
            driver: &mut Locked,
            id: Id<Runnable>,
            node: Id<Node>,
            given: $ty,
            $(_: $unused)?
        ) -> Result {
            set_in_instance(driver, id, node, Description::$variant(given))
        }
    };
}

node_calls! {
    cuGraphAddKernelNode, cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams:
        Kernel(In<CUDA_KERNEL_NODE_PARAMS>) [];
    cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams:
        Copy(In<CUDA_MEMCPY3D>) [CUcontext];
    cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams:
        Fill(In<CUDA_MEMSET_NODE_PARAMS>) [CUcontext];
    cuGraphAddHostNode, cuGraphHostNodeSetParams, cuGraphExecHostNodeSetParams:
        Host(In<CUDA_HOST_NODE_PARAMS>) [];
    cuGraphAddEventRecordNode, cuGraphEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent:
        Record(Id<Event>) [];
    cuGraphAddEventWaitNode, cuGraphEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent:
        Wait(Id<Event>) [];
    cuGraphAddChildGraphNode: Child(Id<Graph>) [];
    cuGraphAddMemAllocNode: Allocate(Out<CUDA_MEM_ALLOC_NODE_PARAMS>) [];
    cuGraphAddMemFreeNode: Free(CUdeviceptr) [];
}

pub fn cuGraphExecChildGraphNodeSetParams(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    child: Id<Graph>,
) -> Result {
    set_in_instance(driver, id, node, Description::Child(child))
}

pub fn cuGraphAddEmptyNode(
    driver: &mut Locked,
    node: Out<CUgraphNode>,
    graph: Id<Graph>,
    dependencies: In<CUgraphNode>,
    count: usize,
) -> Result {
    add(driver, node, graph, (dependencies, count), Description::Empty)
}

pub fn cuGraphAddNode(
    driver: &mut Locked,
    node: Out<CUgraphNode>,
    graph: Id<Graph>,
    dependencies: In<CUgraphNode>,
    _: In<CUgraphEdgeData>,
    count: usize,
    given: Out<CUgraphNodeParams>,
) -> Result {
    add(driver, node, graph, (dependencies, count), Description::of_any(given)?)
}

pub fn cuGraphNodeSetParams(
    driver: &mut Locked,
    node: Id<Node>,
    given: Out<CUgraphNodeParams>,
) -> Result {
    set(driver, node, Description::of_any(given)?)
}

pub fn cuGraphExecNodeSetParams(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    given: Out<CUgraphNodeParams>,
) -> Result {
    set_in_instance(driver, id, node, Description::of_any(given)?)
}
