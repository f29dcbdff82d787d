//! Work for the tensor cores, the copy engine and the texture units, which takes more operands than an
//! [`Op`](super::Op) holds.

use super::{Access, Scalar, Slot, TextureOp};
use crate::number::dot::Product;

pub(crate) struct Task {
    pub action: Action,
    pub dst: Vec<Slot>,
    pub src: Vec<Slot>,
}

pub(crate) enum Action {
    /// `ldmatrix`, from the address `src[0]`. Each register holds an 8 by 8 matrix.
    LoadMatrices {
        access: Access,
        transposed: bool,
    },
    /// `stmatrix`, of `src[1..]`.
    StoreMatrices {
        access: Access,
        transposed: bool,
    },
    /// `movmatrix`
    Transpose,
    /// The warp's part of a product. `src` is a predicate for adding C, a sparse product's metadata,
    /// and then A, B and C.
    Multiply {
        product: Product,
        factors: [Factor; 2],
        /// For `wgmma`: the numbers under which the registers of the result are [tracked](Track).
        tracked: Option<Vec<u32>>,
    },
    /// `cp.async`: writes its size at `src[0]`, as `src[2]` bytes from `src[1]` and then zeros.
    Copy {
        to: Access,
        from: Access,
    },
    /// `src` is the two addresses, the barrier's, a mask of blocks, and the size or the coordinates.
    Bulk(BulkCopy),
    /// Closes the thread's current group.
    Commit(Queue),
    /// Finishes all but the `newest` groups. With `only_reads`, their stores may still be under way.
    Wait {
        queue: Queue,
        newest: u32,
        only_reads: bool,
    },
    /// Arrives at the barrier at `src[0]` when the thread's earlier copies are finished.
    ArriveAfterCopies(Access),
    /// Finishes what the barrier at `src[0]` waits for, unless the phase is over whose parity is this
    /// bit of `src[1]`.
    FinishForBarrier {
        barrier: Access,
        bit: u32,
    },
    /// `fence.proxy.async`
    ProxyFence,
    /// `wgmma.fence`
    ProductFence,
    Texture(TextureOp),
}

/// Where A or B is.
#[derive(Clone, Copy)]
pub(crate) enum Factor {
    /// This many sources.
    Registers(usize),
    /// One source, which describes a matrix in shared memory. K varies fastest, unless it is transposed.
    Shared { access: Access, transposed: bool },
}

/// The kinds of asynchronous work, each of which has its own groups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Copies,
    BulkCopies,
    Products,
}

pub(crate) struct BulkCopy {
    pub to: Access,
    pub from: Access,
    /// Whether its address in global memory is that of a tensor map.
    pub is_tensor: bool,
    /// The barrier that counts its bytes. Without one, it joins a group.
    pub barrier: Option<Access>,
    pub multicast: bool,
    /// For a reduction: the update for the one type, or for each that a tensor map can have.
    pub updates: Vec<Option<Update>>,
}

/// An atomic update, and the bytes in its type.
pub(crate) type Update = (Scalar, u8);

/// Follows the results of `wgmma`, which must not be used before a wait. Compilers move them about
/// meanwhile, which costs nothing on a GPU. Numbers stand for registers.
#[derive(Clone, Copy)]
pub(crate) enum Track {
    Use(u32),
    Move { to: u32, from: u32 },
    Overwrite(u32),
}
