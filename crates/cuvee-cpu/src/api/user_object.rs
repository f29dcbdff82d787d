//! Objects of the program's that graphs keep alive.

use super::*;
use std::sync::Arc;

fn check_count(count: c_uint) -> Result {
    valid((1..=c_int::MAX as c_uint).contains(&count))
}

fn references(driver: &mut Driver, id: Id<UserReferences>) -> Result<&mut UserReferences> {
    driver.user_objects.get_mut(id).map_err(|_| INVALID_VALUE)
}

pub fn cuUserObjectCreate(
    driver: &mut Locked,
    handle: Out<CUuserObject>,
    data: *mut c_void,
    destroy: CUhostFn,
    count: c_uint,
    flags: c_uint,
) -> Result {
    let (destroy, data) = (destroy.ok_or(INVALID_VALUE)?, data as usize);
    check_count(count)?;
    valid(flags == CUuserObject_flags_enum_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)?;
    driver.user_objects.retain(|it| it.object.strong_count() > 0);
    handle.set_with(|| {
        // SAFETY: the entry point's caller vouches that any thread may make this call.
        let object = Arc::new(UserObject(Some(Box::new(move || unsafe { destroy(data as _) }))));
        let new =
            UserReferences { object: Arc::downgrade(&object), held: Some((object, count.into())) };
        Ok(driver.user_objects.add(new).raw())
    })
}

pub fn cuUserObjectRetain(driver: &mut Locked, id: Id<UserReferences>, count: c_uint) -> Result {
    check_count(count)?;
    let UserReferences { object, held } = references(driver, id)?;
    held.get_or_insert((object.upgrade().ok_or(INVALID_VALUE)?, 0)).1 += u64::from(count);
    Ok(())
}

pub fn cuUserObjectRelease(driver: &mut Locked, id: Id<UserReferences>, count: c_uint) -> Result {
    check_count(count)?;
    let held = &mut references(driver, id)?.held;
    let (_, left) = held.as_mut().ok_or(INVALID_VALUE)?;
    *left = left.checked_sub(count.into()).ok_or(INVALID_VALUE)?;
    held.take_if(|(_, left)| *left == 0);
    Ok(())
}

pub fn cuGraphRetainUserObject(
    driver: &mut Locked,
    graph: Id<Graph>,
    id: Id<UserReferences>,
    count: c_uint,
    flags: c_uint,
) -> Result {
    let moves = CUuserObjectRetain_flags_enum_CU_GRAPH_USER_OBJECT_MOVE;
    check_count(count).and(valid(flags <= moves))?;
    driver.graph(graph)?;
    let object = references(driver, id)?.object.upgrade().ok_or(INVALID_VALUE)?;
    if flags == moves {
        cuUserObjectRelease(driver, id, count)?;
    }
    driver.graphs[graph].objects.entry(id.0).or_insert((object, 0)).1 += u64::from(count);
    Ok(())
}

pub fn cuGraphReleaseUserObject(
    driver: &mut Locked,
    graph: Id<Graph>,
    id: Id<UserReferences>,
    count: c_uint,
) -> Result {
    check_count(count)?;
    driver.graph(graph)?;
    let objects = &mut driver.graphs[graph].objects;
    let (_, left) = objects.get_mut(&id.0).ok_or(INVALID_VALUE)?;
    *left = left.checked_sub(count.into()).ok_or(INVALID_VALUE)?;
    objects.retain(|_, (_, left)| *left > 0);
    Ok(())
}
