//! Making conditional handles and nodes.

use super::*;
use std::sync::{Arc, Weak};

const ASSIGN_DEFAULT: c_uint = 1;

pub fn cuGraphConditionalHandleCreate(
    driver: &mut Locked,
    handle: Out<CUgraphConditionalHandle>,
    graph: Id<Graph>,
    context: Id<Context>,
    default: c_uint,
    flags: c_uint,
) -> Result {
    valid(flags <= ASSIGN_DEFAULT && driver.contexts.get(context).is_ok())?;
    driver.graph(graph)?;
    driver.conditions.retain(|condition| condition.strong_count() > 0);
    handle.set_with(|| {
        let default = (flags == ASSIGN_DEFAULT).then_some(default);
        let condition = Arc::new(Condition { value: 0.into(), default });
        let id = driver.conditions.add(Arc::downgrade(&condition));
        driver.graphs[graph].conditions.push(condition);
        Ok(id.0)
    })
}

/// A new node's work, with empty bodies whose handles go to the caller.
pub(super) fn conditional_work(
    driver: &mut Locked,
    pointer: Out<CUDA_CONDITIONAL_NODE_PARAMS>,
) -> Result<Work> {
    let mut it = pointer.as_input().get()?;
    let most_bodies = match it.type_ {
        CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_IF => 2,
        CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_WHILE => 1,
        CUgraphConditionalNodeType_enum_CU_GRAPH_COND_TYPE_SWITCH => u16::MAX.into(),
        _ => 0,
    };
    let context = Id::new(it.ctx as u64);
    valid((1..=most_bodies).contains(&it.size) && driver.contexts.get(context).is_ok())?;
    let condition = driver.conditions.get(Id::new(it.handle)).ok().and_then(Weak::upgrade);
    let condition = condition.ok_or(INVALID_VALUE)?;
    let empty = Graph { branches: vec![context], ..Graph::default() };
    let bodies: Vec<_> = (0..it.size).map(|_| driver.graphs.add(empty.clone())).collect();
    // The list stays where it is for as long as the node lives.
    it.phGraph_out = bodies.as_ptr().cast_mut().cast();
    pointer.set(it)?;
    Ok(Work::Conditional(Conditional { condition, kind: it.type_, bodies }))
}
