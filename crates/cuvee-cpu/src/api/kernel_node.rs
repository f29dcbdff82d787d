//! Graphs of kernels that are built, and changed, node by node.

use super::*;
use std::sync::Arc;

pub fn cuGraphCreate(driver: &mut Locked, graph: Out<CUgraph>, flags: c_uint) -> Result {
    valid(flags == 0)?;
    let empty = Graph { nodes: Vec::new(), branches: vec![driver.current()?] };
    graph.set_with(|| Ok(driver.graphs.add(empty).raw()))
}

fn index_of(graph: &Graph, node: Id<Node>) -> Result<usize> {
    graph.nodes.iter().position(|it| node_handle(it) == node).ok_or(INVALID_VALUE)
}

fn kernel_task(
    driver: &mut Locked,
    context: Id<Context>,
    pointer: &In<CUDA_KERNEL_NODE_PARAMS>,
    uses: Vec<DeclaredUse>,
) -> Result<Arc<Task>> {
    let it = pointer.get()?;
    let function = Id::new(if it.func.is_null() { it.kern as u64 } else { it.func as u64 });
    let (grid, block) =
        ([it.gridDimX, it.gridDimY, it.gridDimZ], [it.blockDimX, it.blockDimY, it.blockDimZ]);
    let shape = Shape::new(grid, block, it.sharedMemBytes);
    let values = [it.kernelParams, it.extra].map(|list| pointer.follow(list));
    let work = prepare_launch(driver, context, function, shape, values, uses)?;
    Ok(Arc::new(Task { work, bounds: driver.memory.bounds.clone() }))
}

pub fn cuGraphAddKernelNode(
    driver: &mut Locked,
    node: Out<CUgraphNode>,
    id: Id<Graph>,
    dependencies: In<CUgraphNode>,
    count: usize,
    parameters: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    let context = driver.current()?;
    let task = kernel_task(driver, context, &parameters, Vec::new())?;
    let graph = known(&driver.graphs, id)?;
    let index = |raw| index_of(graph, Id::new(raw as u64));
    let after = dependencies.list(count)?.into_iter().map(index).collect::<Result<_>>()?;
    node.set_with(|| {
        // On a branch of its own, it waits for its dependencies and nothing else.
        let Graph { nodes, branches } = &mut driver.graphs[id];
        if !nodes.is_empty() || branches[0] != context {
            branches.push(context);
        }
        let new = Node { task, after, branch: branches.len() - 1 };
        let handle = node_handle(&new).raw();
        nodes.push(new);
        Ok(handle)
    })
}

pub fn cuGraphExecKernelNodeSetParams(
    driver: &mut Locked,
    id: Id<Runnable>,
    node: Id<Node>,
    parameters: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    let uses = thread::replace_declared_uses(Vec::new());
    let Runnable { graph, source, .. } = known(&driver.runnables, id)?;
    let index = index_of(known(&driver.graphs, *source)?, node)?;
    let old = graph.nodes.get(index).filter(|old| matches!(old.task.work, Work::Kernel(_)));
    let context = graph.branches[old.ok_or(INVALID_VALUE)?.branch];
    driver.runnables[id].graph.nodes[index].task = kernel_task(driver, context, &parameters, uses)?;
    Ok(())
}
