//! The entry points through which a runtime tells the checks what only it knows.

use super::*;
use crate::check::Access;
use crate::config::SETTINGS;
use cuvee_exec::Shadow;
use std::sync::Arc;

pub fn cuveeSetLiveBytes(
    driver: &mut Locked,
    start: CUdeviceptr,
    capacity: usize,
    live: usize,
) -> Result {
    if capacity == 0 {
        return Ok(());
    }
    let end = start.checked_add(capacity as u64).ok_or(INVALID_VALUE)?;
    let allocation = driver.memory.find_live(start).ok_or(INVALID_VALUE)?;
    valid(live <= capacity)?;
    let buffer = start..start + live as u64;
    let is_checked = allocation.written.is_some() && live > 0;
    let written = is_checked.then(|| Arc::new(Shadow::new(buffer.clone())));
    driver.memory.bounds.set(start..end, buffer.end, written);
    Ok(())
}

pub fn cuveeDeclareUses(_: &mut Locked, uses: In<DeclaredUse>, count: usize) -> Result {
    thread::replace_declared_uses(
        uses.list(count)?.into_iter().filter(|it| it.bytes > 0).collect(),
    );
    Ok(())
}

pub fn cuveeHostAccess(driver: &mut Locked, access: In<DeclaredUse>) -> Result {
    let DeclaredUse { address, bytes, writes } = access.get()?;
    // A host function's accesses are in its stream's order, not the host's.
    if bytes == 0 || thread::IN_HOST_FUNCTION.get() {
        return Ok(());
    }
    driver.check_host_access(address..address.saturating_add(bytes as u64), Access::of(writes))
}

pub fn cuveeLastReport(_: &mut Locked, text: Out<c_char>, capacity: usize) -> Result {
    text.set_text(thread::last_report().as_deref().unwrap_or(""), capacity)
}

pub fn cuveeReportMissing(driver: &mut Locked, call: In<c_char>) -> Result {
    let call = call.text()?;
    let report = format!("the CPU device does not implement {call}");
    // A program that copes without the call says so by exempting it.
    if SETTINGS.as_ref().is_ok_and(|settings| settings.device.exempts(call)) {
        driver.warn_once(&report);
    } else {
        driver.report_unsupported(&report);
    }
    Err(NOT_SUPPORTED.because(report))
}
