//! Redirects some of a library's functions, by changing its symbols before anything binds to them.
//!
//! The loader's own hook for bindings misses a program that takes a function's address, or that was
//! built without a PLT. A symbol's value serves every kind of binding, and `dlsym`.

use elf::abi::{PF_R, PF_W, PF_X, PT_LOAD, SHT_DYNSYM, STT_FUNC};
use elf::endian::NativeEndian;
use std::collections::BTreeMap;
use std::path::Path;

/// Addresses of functions, by name.
pub type Functions = BTreeMap<String, usize>;

/// A function's name without its version: nvJitLink's header calls `__nvJitLinkCreate_13_0`.
fn plain_name(symbol: &str) -> &str {
    symbol.trim_start_matches('_').split('_').next().unwrap_or(symbol)
}

/// Points each function for which `wrapper` has an address at that, and gives all the real ones.
///
/// # Safety
///
/// The loader has just mapped this file at `base`, and none of it is in use yet.
pub unsafe fn redirect(
    path: &Path,
    base: usize,
    wrapper: fn(&str) -> Option<usize>,
) -> Option<Functions> {
    let mut file =
        elf::ElfStream::<NativeEndian, _>::open_stream(std::fs::File::open(path).ok()?).ok()?;
    let table = *file.section_headers().iter().find(|it| it.sh_type == SHT_DYNSYM)?;
    let segment = file.segments().iter().find(|it| {
        it.p_type == PT_LOAD && (it.p_vaddr..it.p_vaddr + it.p_memsz).contains(&table.sh_addr)
    });
    let flags = segment?.p_flags;
    let protection = [(PF_R, libc::PROT_READ), (PF_W, libc::PROT_WRITE), (PF_X, libc::PROT_EXEC)]
        .into_iter()
        .fold(0, |all, (flag, protection)| if flags & flag == 0 { all } else { all | protection });

    let (symbols, names) = file.dynamic_symbol_table().ok()??;
    let (mut real, mut changes) = (Functions::new(), Vec::new());
    for (index, symbol) in symbols.iter().enumerate() {
        if symbol.st_symtype() == STT_FUNC && !symbol.is_undefined() {
            let name = plain_name(names.get(symbol.st_name as usize).ok()?);
            real.insert(name.into(), base + symbol.st_value as usize);
            changes.extend(wrapper(name).map(|address| (index, address)));
        }
    }

    let start = base + table.sh_addr as usize;
    // SAFETY: the table lies in a private mapping of the file, which the caller says is not in use.
    // The loader adds `base` to a symbol's value, wrapping as the subtraction does.
    unsafe {
        let page = start - start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let protect =
            |to| libc::mprotect(page as _, start - page + table.sh_size as usize, to) == 0;
        // Pages that have been written may be barred from running again. Asking for both at once
        // finds that out before anything has changed.
        protect(protection | libc::PROT_WRITE).then_some(())?;
        for (index, address) in changes {
            (*(start as *mut libc::Elf64_Sym).add(index)).st_value =
                address.wrapping_sub(base) as u64;
        }
        protect(protection);
    }
    Some(real)
}
