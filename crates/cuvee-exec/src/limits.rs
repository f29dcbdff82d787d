//! Sizes past which a module or a launch is refused.

/// Bytes of PTX text in a module.
pub const MODULE_BYTES: usize = 1 << 30;
/// Depth of nested blocks, initialisers and expressions.
pub const NESTING: usize = 64;
/// Bytes in an instruction's name and modifiers.
pub const OPCODE_BYTES: usize = 256;
/// Calls in the call graphs of a module's kernels, summed over the kernels.
pub const CALL_GRAPH_EDGES: usize = 1 << 26;
/// Shared variables in a kernel.
pub const SHARED_VARIABLES: usize = 4096;
/// Bytes in one global or constant variable.
pub const VARIABLE_BYTES: usize = 1 << 36;
/// Bytes of a kernel's parameters.
pub const PARAM_BYTES: usize = 32_764;
/// Bytes of static and dynamic shared memory in a block.
pub const SHARED_BYTES: usize = 1 << 20;
/// Bytes of local memory in a thread, over all its calls.
pub const STACK_BYTES: usize = 512 << 10;
/// Depth of calls in a thread.
pub const CALL_DEPTH: u32 = 4096;
/// Registers that a thread holds at once, over all its calls.
pub const LIVE_REGISTERS: usize = 1 << 17;
/// Entries of jump tables in a function, counted at each jump.
pub const JUMP_TABLE_ENTRIES: usize = 1 << 20;
/// Threads in a block.
pub const BLOCK_THREADS: u32 = 1024;
/// Blocks in a cluster.
pub const CLUSTER_BLOCKS: u32 = 16;
/// Blocks in a cooperative launch.
pub const COOPERATIVE_BLOCKS: u64 = 8192;
/// Grids that kernels have launched, and that wait to run.
pub const WAITING_GRIDS: usize = 1 << 16;
/// Bytes that one launch prints; further output is dropped, as on a GPU whose buffer is full.
pub const PRINTED_BYTES: usize = 64 << 20;
/// Bytes of global memory for which the check for races remembers a launch's accesses at one time.
pub const RACE_WINDOW_BYTES: usize = 16 << 20;
/// Bytes of host memory that the check takes for the accesses in that window.
pub const RACE_RECORD_BYTES: usize = 128 << 20;
/// Reads by a warp of buffers that the launch has not yet written, which each host thread remembers
/// for the check for races. Most such buffers are inputs, and will never be written.
pub const EARLY_READS: u32 = 4096;
/// Asynchronous copies and products that a cluster has under way. Past this, the oldest finishes early.
pub const UNFINISHED_OPERATIONS: usize = 4096;
/// The same, for the accesses of at most 16 bytes that they make to shared memory.
pub const UNFINISHED_PIECES: usize = 1 << 20;
