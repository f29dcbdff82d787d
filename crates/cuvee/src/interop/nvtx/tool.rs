//! NVTX's way of attaching a tool: its library is shown tables of slots, and puts its functions there.

use crate::external::SharedLibrary;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};
use std::sync::{LazyLock, OnceLock};

/// The modules CORE, CUDA, OPENCL, CUDART, CORE2 and SYNC, which count from 1.
const MODULES: usize = 6;
/// As many as the largest module has, so that a tool finds every slot that it knows.
const SLOTS: usize = 16;

/// Places in the module CORE.
const MARK: usize = 2;
const RANGE_PUSH: usize = 9;
const RANGE_POP: usize = 11;

static FUNCTIONS: [[AtomicPtr<c_void>; SLOTS]; MODULES] =
    [const { [const { AtomicPtr::new(null_mut()) }; SLOTS] }; MODULES];

/// For each module, the addresses of its slots between two null entries.
type Table = [Option<&'static AtomicPtr<c_void>>; SLOTS + 1];
static TABLES: LazyLock<[Table; MODULES]> = LazyLock::new(|| {
    let table =
        |slots: &'static [_; SLOTS]| std::array::from_fn(|i| slots.get(i).filter(|_| i > 0));
    FUNCTIONS.each_ref().map(table)
});

/// The proof that a tool has filled its slots.
#[derive(Debug)]
pub(super) struct Tool(());

impl Tool {
    #[inline]
    pub fn attached() -> Option<&'static Self> {
        static TOOL: OnceLock<Option<Tool>> = OnceLock::new();
        TOOL.get_or_init(Self::attach).as_ref()
    }

    /// As NVTX does, this carries on without a tool whose library does not load.
    fn attach() -> Option<Self> {
        type Initialise = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
        let path = std::env::var_os("NVTX_INJECTION64_PATH").filter(|path| !path.is_empty())?;
        let library = SharedLibrary::open(path.as_ref()).ok()?;
        // SAFETY: this is the entry point's signature, and the tables are laid out as NVTX's.
        let status = unsafe {
            library.function::<Initialise>("InitializeInjectionNvtx2").ok()?(export_table)
        };
        (status != 0).then_some(Self(()))
    }

    /// # Safety
    ///
    /// `F` is the type of the function in that slot.
    unsafe fn function<F>(&self, slot: usize) -> Option<F> {
        let function = FUNCTIONS[0][slot].load(Acquire);
        // SAFETY: the caller's promise.
        (!function.is_null()).then(|| unsafe { std::mem::transmute_copy(&function) })
    }

    pub fn mark(&self, name: &CStr) {
        type Mark = unsafe extern "C" fn(*const c_char);
        // SAFETY: this is the type of `nvtxMarkA`, and the name outlives the call.
        unsafe { self.function::<Mark>(MARK).map(|mark| mark(name.as_ptr())) };
    }

    pub fn push(&self, name: &CStr) {
        type Push = unsafe extern "C" fn(*const c_char) -> c_int;
        // SAFETY: this is the type of `nvtxRangePushA`, and the name outlives the call.
        unsafe { self.function::<Push>(RANGE_PUSH).map(|push| push(name.as_ptr())) };
    }

    pub fn pop(&self) {
        // SAFETY: this is the type of `nvtxRangePop`.
        unsafe { self.function::<unsafe extern "C" fn() -> c_int>(RANGE_POP).map(|pop| pop()) };
    }
}

#[repr(C)]
struct Callbacks {
    size: usize,
    module_table: unsafe extern "C" fn(c_uint, *mut *const Table, *mut c_uint) -> c_int,
}

#[repr(C)]
struct VersionInfo {
    size: usize,
    version: u32,
    reserved: u32,
    note_tools_version: extern "C" fn(u32),
}

extern "C" fn export_table(id: u32) -> *const c_void {
    extern "C" fn ignore(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), module_table };
    static VERSION_INFO: VersionInfo = VersionInfo {
        size: size_of::<VersionInfo>(),
        version: 3,
        reserved: 0,
        note_tools_version: ignore,
    };
    match id {
        1 => ptr::from_ref(&CALLBACKS).cast(),
        3 => ptr::from_ref(&VERSION_INFO).cast(),
        _ => ptr::null(),
    }
}

unsafe extern "C" fn module_table(
    module: c_uint,
    table: *mut *const Table,
    len: *mut c_uint,
) -> c_int {
    let Some(found) = TABLES.get((module as usize).wrapping_sub(1)) else { return 0 };
    // SAFETY: the tool passes places for the answers that it wants, and null for the others.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = found);
        len.as_mut().into_iter().for_each(|len| *len = SLOTS as c_uint);
    }
    1
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Mutex;

    static HEARD: Mutex<Vec<String>> = Mutex::new(Vec::new());

    unsafe extern "C" fn push(name: *const c_char) -> c_int {
        // SAFETY: NVTX passes a C string.
        HEARD.lock().unwrap().push(unsafe { CStr::from_ptr(name) }.to_str().unwrap().to_owned());
        0
    }

    #[test]
    fn a_tool_is_called_through_the_slots_that_it_fills_and_no_others() {
        let (mut table, mut len) = (ptr::null(), 0);
        // SAFETY: this is what a tool does, with the numbers of nvtxTypes.h.
        unsafe {
            let get = (*export_table(1).cast::<Callbacks>()).module_table;
            assert_eq!([0, 7, 1].map(|module| get(module, &mut table, &mut len)), [0, 0, 1]);
            assert_eq!(len, 16);
            **table.cast::<*mut *mut c_void>().add(9) = push as *mut c_void;
        }
        let tool = Tool(());
        tool.mark(c"unheard");
        tool.push(c"heard");
        tool.pop();
        assert_eq!(*HEARD.lock().unwrap(), ["heard"]);
    }
}
